"""The main job: solve a function exactly, train a network on it, and compare the two."""

import contextlib
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from cubecut import exact, findings, numeric
from cubecut.exact.solving.constructions import parallel_network
from cubecut.exact.solving.solve import DEFAULT_TIME_LIMIT
from cubecut.formats import read_network, read_target
from cubecut.formats.networks import SUFFIXES
from cubecut.numeric.comparison.diagnosis import Obstacle
from cubecut.numeric.data import DataLike, Rng
from cubecut.numeric.representation import ProbeDistances, Separability
from cubecut.numeric.training.settings import default_hidden
from cubecut.runtime.errors import BadInput, GaveUp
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
        no_solution = dict.fromkeys(["cut_number", "width", "planes", "network"])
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
    origin = Origin.of(source, time_limit)
    data = origin.widened(as_data(target))
    unseen = None if test is None else as_data(test)
    trial: dict[str, Any] = {
        **options,
        "epochs": 0 if options.get("epochs") is None else min(options["epochs"], 0),
    }
    train_from(origin, data, **trial)  # refuses bad options before the long part
    solution = exact.solve(data.function, time_limit=time_limit) if data.function else None
    if solution and options.get("hidden") is None:
        width = solution.width
        enough = (
            width.upper
            if solution.network and width.upper and width.upper <= 2 * data.n
            else width.lower
        )
        options["hidden"] = max(data.n, enough, origin.width)
    return study_run(
        train_from(origin, data, **options), solution=solution, test=unseen, probe=probe
    )


def study_run(
    run: numeric.Run,
    *,
    solution: exact.Solution | None = None,
    test: DataLike | None = None,
    probe: Sequence[float] | None = None,
) -> Study:
    """Compare a run that exists. `solution` is shown beside it, if there is one."""
    found = numeric.inspect(run, test=test, solution=solution)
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


@dataclass(frozen=True)
class Origin:
    """The network that training starts from, and the task that it was made for, if known."""

    network: exact.ThresholdNetwork | numeric.Network | None = None
    task: numeric.Dataset | None = None

    @classmethod
    def of(cls, source: Any, time_limit: float | None = DEFAULT_TIME_LIMIT) -> "Origin":
        if isinstance(source, str | os.PathLike):
            if os.path.isdir(source):
                source = Path(source, "run.json")
            if Path(source).suffix.lower() in SUFFIXES or (
                os.path.isfile(source) and not Path(source).suffix
            ):
                file = read_network(source)
                source = file.run or file.network
        if source is None or isinstance(source, numeric.Network):
            return cls(source)
        if isinstance(source, numeric.Run):
            return cls(source.final, source.data)
        if isinstance(source, exact.ThresholdNetwork):
            return cls(source, numeric.dataset(source.function))
        task = as_data(source)
        if task.function is None:
            raise BadInput(
                f"{task.name} has no exact solution to start from; give a run that learned it"
            )
        return cls(_exact_network(task.function, time_limit), task)

    @property
    def width(self) -> int:
        return self.network.width if self.network else 0

    def widened(self, data: numeric.Dataset) -> numeric.Dataset:
        """Of the source's and the target's numbers of inputs, the larger holds."""
        return numeric.dataset(data, n=max(data.n, self.network.n)) if self.network else data


def _exact_network(
    function: exact.BooleanFunction, time_limit: float | None
) -> exact.ThresholdNetwork:
    """For a parity, the textbook's equally spaced planes, whether or not fewer would do."""
    used = [j for j in range(function.n) if function.uses(j)]
    face = function.on_face([0 if j in used else -1 for j in range(function.n)]) if used else None
    if face and face.requires_every_edge and (textbook := parallel_network(face)):
        return textbook.padded(used, function.n)
    if network := exact.solve(function, time_limit=time_limit).network:
        return network
    raise BadInput(f"no exact network for {function.label} was found to start from")


def train_from(
    origin: Origin,
    data: numeric.Dataset,
    *,
    hidden: int | None = None,
    rng: Rng = 0,
    loss: str | None = None,
    optimizer: str | None = None,
    lr: float | None = None,
    epochs: int | None = None,
    backend: str | None = None,
    **start_options: Any,
) -> numeric.Run:
    if hidden is None:
        hidden = max(origin.width, default_hidden(data))
    start = numeric.starting_network(
        origin.network, n=data.n, hidden=hidden, rng=rng, **start_options
    )
    old_task = origin.task if origin.task and (origin.task.function or not data.function) else None
    return numeric.train(
        data,
        init=start,
        loss=loss,
        optimizer=optimizer,
        lr=lr,
        epochs=epochs,
        old_task=old_task,
        backend=backend,
    )
