"""`Study` and `LayeredStudy`: the forms in which a run's findings are shown."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from cubecut import exact
from cubecut.exact.api.minima_views import minima_of, minimum_view, solution_view
from cubecut.exact.notation.samples import TaskLike, as_target
from cubecut.numeric.answers.presentation import Evidence
from cubecut.numeric.answers.sentences import Answer
from cubecut.numeric.inspection.hidden_space import ProbeDistances, Separability
from cubecut.numeric.inspection.request import Request
from cubecut.numeric.inspection.result import Findings, Obstacle
from cubecut.numeric.inspection.sections import inspect_request
from cubecut.numeric.views.forwarding import Forwarded
from cubecut.numeric.views.inspection import (
    Audit,
    Checkpoints,
    FindingsView,
    Inspection,
    audit_view,
    checkpoints_view,
    inspection_view,
)
from cubecut.numeric.views.runs import LayeredRun, Run, RunLike, as_run, run_view
from cubecut.proofs import Certificate
from cubecut.runtime.deadline import OPTIONAL_TIME_LIMIT, Deadline
from cubecut.runtime.files import PathLike
from cubecut.study.folder import study_folder, write_study

Exact = exact.Solution | exact.Minimum


class AnyStudy(FindingsView):
    headline = Forwarded[list[Answer]](holder="_account")
    details = Forwarded[list[str]](holder="_account")
    evidence = Forwarded[dict[str, Evidence]](holder="_account")
    undecided = Forwarded[tuple[str, ...]](holder="_found")

    @property
    def is_trained(self) -> bool:
        """False for a lone imported network."""
        return self._found.subject.moving_run is not None

    def file_of(self, certificate: Certificate | None) -> str | None:
        return self._account.file_of(certificate)

    def save(self, folder: PathLike) -> tuple[Path, ...]:
        """Write the run, the certificates, the figures and ``report.html`` into a folder.

        They replace an earlier study's, all at once. Any other file of those names is refused.
        """
        return write_study(self._account, study_folder(Path(folder), "study"))


@dataclass(frozen=True, eq=False, repr=False)
class Study(AnyStudy):
    """A run beside the exact answer.

    `solution` is None for points. They have `separability` instead, unless that took too long.
    """

    run: Run | LayeredRun
    inspection: Inspection
    obstacles: tuple[Obstacle, ...]
    solution: exact.Solution | None
    separability: Separability | None
    probe: ProbeDistances | None
    seconds_left: float = OPTIONAL_TIME_LIMIT
    """What remains of the time limit, for the exact work that figures need."""
    series: Checkpoints | None = None
    """A proof for some earlier networks of a run on a sample."""
    model: Findings | None = None

    audit = Forwarded[Audit](holder="inspection")

    @property
    def as_steps(self) -> Audit | None:
        """That of its threshold reading, if it has one."""
        return _as_steps(self._found)

    @property
    def answer(self) -> Exact | None:
        """What `solve` says: of steps if it has a threshold reading, or else of its own units."""
        answer = self._found.answer
        return self.solution or (solution_view(answer) if answer else None)

    @classmethod
    def of(
        cls,
        run: RunLike,
        solved: Exact | None,
        deadline: Deadline,
        test: TaskLike | None = None,
        probe: Sequence[float] | None = None,
        audit: Audit | None = None,
    ) -> "Study | LayeredStudy":
        """As `study_run`. The network is audited anew, whatever `audit` holds."""
        own = as_run(run).with_test(None if test is None else as_target(test))
        subject = replace(
            Request.of(own), probe=probe, solved=minima_of(solved) if solved else None
        )
        return study_view(inspect_request(subject, deadline))

    def __repr__(self) -> str:
        found = self._found
        return f"Study({self.run.data.name}: {found.correct} of {found.scores.compared.of})"


@dataclass(frozen=True, eq=False, repr=False)
class LayeredStudy(AnyStudy):
    """That of a `LayeredRun`. It has all that a `Study` has."""

    run: LayeredRun
    audit: Audit
    as_steps: Audit | None
    series: Checkpoints | None
    model: Findings | None = None

    inspection = Forwarded[Inspection](holder="_study")
    obstacles = Forwarded[tuple[Obstacle, ...]](holder="_study")
    solution = Forwarded[exact.Solution | None](holder="_study")
    separability = Forwarded[Separability | None](holder="_study")
    probe = Forwarded[ProbeDistances | None](holder="_study")
    seconds_left = Forwarded[float](holder="_study")

    @cached_property
    def _study(self) -> Study:
        return _study(self._found, self.run)

    @property
    def answer(self) -> exact.Minimum | None:
        """What `solve` says: of steps if it has a threshold reading, or else of its own units."""
        return minimum_view(self._found.answer) if self._found.answer else None

    @classmethod
    def of(
        cls, run: RunLike, solved: Exact | None, deadline: Deadline, *, follows: bool = False
    ) -> "Study | LayeredStudy":
        """As `study_run`. If it `follows` a run on a sample, earlier networks get proofs too."""
        subject = replace(Request.of(as_run(run)), solved=minima_of(solved) if solved else None)
        subject = subject.with_earlier_snapshots() if follows else subject
        return study_view(inspect_request(subject, deadline))

    def __repr__(self) -> str:
        score = self.audit.score
        return f"LayeredStudy({score.name}: {score.correct} of {score.of})"


def study_view(found: Findings) -> Study | LayeredStudy:
    assert found.subject.own_run
    run = run_view(found.subject.own_run)
    if isinstance(run, Run):
        return _study(found, run)
    return LayeredStudy(run, audit_view(found), _as_steps(found), _series(found), found)


def _study(found: Findings, run: Run | LayeredRun) -> Study:
    solved = solution_view(found.solved) if found.solved else None
    return Study(
        run=run,
        inspection=inspection_view(found),
        obstacles=found.obstacles,
        solution=solved if isinstance(solved, exact.Solution) else None,
        separability=found.separability,
        probe=found.probe,
        seconds_left=found.seconds_left,
        series=_series(found),
        model=found,
    )


def _as_steps(found: Findings) -> Audit | None:
    return audit_view(found.as_steps) if found.as_steps else None


def _series(found: Findings) -> Checkpoints | None:
    return checkpoints_view(found) if found.earlier else None
