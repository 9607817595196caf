"""The main job: solve a function exactly, train a network on it, and compare the two."""

import contextlib
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from cubecut import exact, findings, numeric
from cubecut.exact.solving.solve import DEFAULT_TIME_LIMIT
from cubecut.formats import read_source, read_target
from cubecut.numeric.comparison.diagnosis import Obstacle
from cubecut.numeric.data import DataLike
from cubecut.numeric.origins import Origin
from cubecut.numeric.representation import ProbeDistances, Separability
from cubecut.runtime.errors import GaveUp
from cubecut.runtime.files import PathLike
from cubecut.runtime.table import Table, Tabular

__all__ = ["Study", "study", "study_run"]
_SEPARABILITY_SECONDS = 20


@dataclass(frozen=True, eq=False, repr=False)
class Study(Tabular):
    """A run beside the exact answer.

    `solution` is None for points. They have `separability` instead, unless that took too long.
    """

    run: numeric.Run
    inspection: numeric.Inspection
    obstacles: tuple[Obstacle, ...]
    solution: exact.Solution | None
    separability: Separability | None
    probe: ProbeDistances | None

    @property
    def is_trained(self) -> bool:
        """False for a lone imported network."""
        return self.run.settings is not None or len(self.run.snapshots) > 1

    @property
    def finding(self) -> list[str]:
        """What happened, in a few sentences."""
        found, sentences = self.inspection, list[str]()
        if self.solution:
            sentences += findings.about_solution(self.solution)
        elif found.data.function is None:
            sentences.append(findings.NOT_ON_CUBE)
        sentences += findings.about_scores(found)
        if self.is_trained:
            sentences += findings.about_training(self.run)
        sentences += [*findings.about_changes(found), *findings.about_geometry(found)]
        if self.separability is not None:
            sentences.append(f"In hidden space the classes are {self.separability}.")
        return sentences

    def table(self) -> Table:
        return replace(self.inspection.table(), title=" ".join(self.finding))

    def to_json(self) -> dict[str, Any]:
        is_points = self.run.data.function is None
        no_solution = dict.fromkeys(["cut_number", "width", "planes", "network"] * is_points)
        return {
            **(self.solution.to_json() if self.solution else no_solution),
            **(self.run.to_json() if self.is_trained else {}),
            **self.inspection.to_json(),
            "lines": list(map(asdict, numeric.unit_lines(self.run.final).units)),
            "obstacles": list(map(asdict, self.obstacles)),
            "separability": None if self.separability is None else self.separability.to_json(),
            "probe": self.probe and self.probe.nearest().to_json(),
        }

    def save(self, folder: PathLike) -> tuple[Path, ...]:
        """Write the run, the certificates, the figures and ``report.html`` into a folder."""
        from cubecut.report.folder import write_folder

        return write_folder(self, Path(folder))

    def __repr__(self) -> str:
        return f"Study({self.run.data.name}: {self.inspection.correct} of {len(self.run.data)})"


def study(
    target: DataLike | PathLike,
    *,
    source: Any = None,
    test: DataLike | PathLike | None = None,
    probe: Sequence[float] | None = None,
    time_limit: float | None = DEFAULT_TIME_LIMIT,
    **options: Any,
) -> Study:
    """Solve `target`, train on it, and compare.

    Training starts from an exact solution of `source`, or from `source` itself if that is a run or
    a network, or else at random. It is padded with idle units up to `hidden`: by default the larger
    of n and the target's width. `options` are those of `numeric.starting_network` and
    `numeric.train`.

    >>> study("P23", source="P12", epochs=600).run.solved_at.threshold
    525
    """
    source = read_source(source) if isinstance(source, str | os.PathLike) else source
    origin = Origin.of(source, time_limit)
    data = origin.widened(as_data(target))
    unseen = None if test is None else origin.widened(as_data(test))
    # A run of no epochs refuses bad options before the long part.
    trial: dict[str, Any] = options | {"epochs": min(options.get("epochs") or 0, 0)}
    origin.train(data, **trial)
    solution = exact.solve(data.function, time_limit=time_limit) if data.function else None
    if solution and options.get("hidden") is None:
        options["hidden"] = max(origin.default_hidden(data), _width_to_train(solution))
    return study_run(origin.train(data, **options), solution=solution, test=unseen, probe=probe)


def _width_to_train(solution: exact.Solution) -> int:
    """While the width is undecided, the upper bound, unless that is a crude one."""
    lower, upper = solution.width.lower, solution.width.upper
    return upper if upper is not None and upper <= 2 * solution.function.n else lower


def study_run(
    run: numeric.Run,
    *,
    solution: exact.Solution | None = None,
    test: DataLike | None = None,
    probe: Sequence[float] | None = None,
) -> Study:
    """Compare a run that exists. `solution` is shown beside it, if there is one."""
    found = numeric.inspect(run, test=test, solution=solution)
    run = replace(run, test=found.test)
    separability = None
    if run.data.function is None:
        with contextlib.suppress(GaveUp):
            separability = numeric.separability(
                run.final, run.data, time_limit=_SEPARABILITY_SECONDS
            )
    distances = None if probe is None else numeric.probe_distances(run.final, probe, run.data.X)
    obstacles = numeric.diagnose(run, found) if run.settings else ()
    return Study(run, found, obstacles, solution, separability, distances)


def as_data(target: DataLike | PathLike) -> numeric.Dataset:
    return read_target(target) if isinstance(target, str | os.PathLike) else numeric.dataset(target)
