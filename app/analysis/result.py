"""Comparing a run with the exact answer, within one time limit."""

import contextlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from cubecut import exact, numeric
from cubecut.analysis import findings, headline
from cubecut.analysis.account import EXACT, LEARNED, NEEDED, Account, Evidence, evidence_for
from cubecut.exact.api.minima_views import minimum_view, solution_view
from cubecut.exact.networks.targets import Target
from cubecut.exact.solving.solve import excess, solve_target
from cubecut.numeric.comparison import audit as audits
from cubecut.numeric.comparison.answers import Answer
from cubecut.numeric.comparison.diagnosis import Obstacle, obstacles_of
from cubecut.numeric.comparison.hidden_space import (
    ProbeDistances,
    Separability,
    distances_from,
    separability_of,
)
from cubecut.numeric.comparison.inspection import AUDIT_SHARE, inspect_run, subject_of
from cubecut.numeric.comparison.series import Series
from cubecut.numeric.training.source import SOLVED_AS
from cubecut.proofs.checker.networks.architecture import Architecture
from cubecut.runtime.deadline import OPTIONAL_TIME_LIMIT, Deadline
from cubecut.runtime.errors import GaveUp, listed
from cubecut.runtime.table import Table

Exact = exact.Solution | exact.Minimum


def solve_first(data: numeric.Dataset, deadline: Deadline) -> exact.Solution | None:
    if not data.function:
        return None
    target = Target.of(data.function)
    found = solution_view(
        solve_target(target, Architecture(), exact.Restriction(), _most_of(deadline))
    )
    assert isinstance(found, exact.Solution)
    return found


def solve_for(run: numeric.Run | numeric.LayeredRun, deadline: Deadline) -> Exact | None:
    """The minimum for its ReLUs, or for the steps that its sigmoids stand for."""
    if isinstance(run, numeric.Run) and run.shape.has_steps:
        return solve_first(run.data, deadline)
    target, units = run.all_heads.target, SOLVED_AS.get(run.shape.activation)
    if not (target and units) or excess(target):
        return None
    architecture = Architecture(units, run.shape.shortcuts)
    return minimum_view(
        solve_target(target, architecture, exact.Restriction(), _most_of(deadline), layered=True)
    )


def _most_of(deadline: Deadline) -> Deadline:
    """A hard function takes all the time that it gets, so some is kept for the comparison."""
    left = deadline.seconds_left
    return deadline.within(max(0.75 * left, left - OPTIONAL_TIME_LIMIT))


def beside(found: numeric.Audit, solved: Exact | None, deadline: Deadline) -> numeric.Audit:
    """With the minimum for its own architecture: that which is `solved`, or a quick try."""
    if isinstance(solved, exact.Minimum) and solved.architecture == audits.architecture_for(
        found.network
    ):
        return replace(found, minimum=solved)
    return audits.with_minimum(
        found, deadline.within(min(deadline.seconds_left, OPTIONAL_TIME_LIMIT))
    )


@dataclass(frozen=True, eq=False, repr=False)
class Analysis(Account):
    """A run beside the exact answer.

    `solution` is None for points. They have `separability` instead, unless that took too long.
    """

    run: numeric.Run
    inspection: numeric.Inspection
    obstacles: tuple[Obstacle, ...]
    solution: exact.Solution | None
    separability: Separability | None
    probe: ProbeDistances | None
    seconds_left: float = OPTIONAL_TIME_LIMIT
    """What remains of the time limit, for the exact work that figures need."""
    series: Series | None = None
    """A proof for each checkpoint of an imported run."""

    @classmethod
    def of(
        cls,
        run: numeric.Run,
        solved: Exact | None,
        deadline: Deadline,
        test: numeric.Dataset | None = None,
        probe: Sequence[float] | None = None,
        audit: numeric.Audit | None = None,
    ) -> Self:
        on_points = run.data.function is None
        share = deadline.within(deadline.seconds_left / 2) if on_points else deadline
        solution = solved if isinstance(solved, exact.Solution) else None
        own = audit or audits.audit(subject_of(run), share.within(AUDIT_SHARE * share.seconds_left))
        found = inspect_run(run, test, solution, share, own)
        if audit is None:  # last, since a minimum that stays open takes all of its share
            found = replace(found, audit=beside(own, solved, share))
        run, separability = replace(run, test=found.test), None
        if on_points:
            with contextlib.suppress(GaveUp):
                separability = separability_of(run.final, run.data, deadline)
        distances = None if probe is None else distances_from(run.final, probe, run.data.X)
        obstacles = obstacles_of(run, found, deadline) if run.settings else ()
        return cls(run, found, obstacles, solution, separability, distances, deadline.seconds_left)

    @property
    def answer(self) -> Exact | None:
        """What `solve` says, of steps for sigmoids, and otherwise of the network's own units."""
        audit = None if self.run.shape.has_steps else self.inspection.audit
        return self.solution or (audit.minimum if audit else None)

    @property
    def is_trained(self) -> bool:
        """False for a lone imported network."""
        return self.run.settings is not None or len(self.run.snapshots) > 1

    @property
    def audit(self) -> numeric.Audit:
        assert self.inspection.audit
        return self.inspection.audit

    @property
    def headline(self) -> list[Answer]:
        found = self.inspection
        first = (
            [headline.did_it_learn(self.run, found.correct, found.scores_elsewhere)]
            if self.is_trained
            else headline.how_it_scores(found.scores)
        )
        return [*first, *self.audit.answers, *headline.inspected_as_steps(found, self.solution)]

    @property
    def evidence(self) -> dict[str, Evidence]:
        found, answer = self.inspection, self.answer
        solved = [(EXACT, answer.certificate, answer.statement)] if answer else []
        return evidence_for(
            self.audit,
            *solved,
            (LEARNED, found.certificate, found.statements.get(found.network.width)),
            (NEEDED, found.needed_certificate, found.statements.get(found.units_needed)),
        )

    @property
    def details(self) -> list[str]:
        found, sentences = self.inspection, list(self.audit.details)
        if self.is_trained:
            sentences += findings.about_training(self.run)
        if self.series:
            sentences += self.series.summary
        sentences += [*findings.about_changes(found), *findings.about_geometry(found)]
        if self.solution:
            sentences += findings.about_solution(self.solution)
        if self.separability is not None:
            sentences.append(f"In hidden space the classes are {self.separability}.")
        if self.undecided:
            sentences.append(
                f"Left undecided when the time for exact analysis ran out: "
                f"{listed(self.undecided)}. A larger --time-limit may settle it."
            )
        return sentences

    @property
    def undecided(self) -> tuple[str, ...]:
        is_open = self.run.data.function is None and self.separability is None
        return self.inspection.undecided + ("separability in hidden space",) * is_open

    def table(self) -> Table:
        return self._titled(self.inspection.table())

    def to_json(self) -> dict[str, Any]:
        is_points = self.run.data.function is None
        no_solution = dict.fromkeys(["cut_number", "width", "planes", "network"] * is_points)
        return {
            **(self.answer.to_json() if self.answer else no_solution),
            **(self.run.to_json() if self.is_trained else {}),
            **self.inspection.to_json(),
            **(self.series.to_json() if self.series else {}),
            "undecided": list(self.undecided),
            "lines": list(map(asdict, numeric.unit_lines(self.run.final).units)),
            "obstacles": list(map(asdict, self.obstacles)),
            "separability": None if self.separability is None else self.separability.to_json(),
            "probe": self.probe and self.probe.nearest().to_json(),
        }

    def __repr__(self) -> str:
        data = self.run.data
        return f"{type(self).__name__}({data.name}: {self.inspection.correct} of {len(data)})"
