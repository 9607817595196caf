"""`Run` and `LayeredRun`: the two forms in which a run is shown."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, Self, TypeVar, cast

from cubecut.exact import LayeredNetwork
from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.targets.target import Target
from cubecut.numeric.answers.document import run_json
from cubecut.numeric.runs.curves import Curves
from cubecut.numeric.runs.run import Plateau, TrainingRun
from cubecut.numeric.storage.runs import load_run, save_run
from cubecut.numeric.training.history import (
    Epochs,
    Event,
    History,
    OutputFlip,
    PlaneEvent,
    SigmoidAndThreshold,
)
from cubecut.numeric.training.layout import Layout
from cubecut.numeric.training.settings import Settings
from cubecut.numeric.training.watch import Watch
from cubecut.numeric.views.dataset import Dataset, dataset_view
from cubecut.numeric.views.forwarding import Forwarded
from cubecut.numeric.views.network import Network, network_view
from cubecut.numeric.views.task import Task, task_view
from cubecut.runtime.errors import BadInput
from cubecut.runtime.files import PathLike
from cubecut.runtime.table import Table, Tabular

Data = TypeVar("Data", Dataset, Task)
Net = TypeVar("Net", Network, LayeredNetwork)


@dataclass(frozen=True, eq=False, repr=False)
class AnyRun(Tabular, Generic[Data, Net]):
    """Epoch e is the state after e updates.

    `data` has the rows that it trains on, and `test` others to score on. If they are a sample, it
    was `sampled_from` a larger target. `stopped` says why training ended early, if it did.

    The optimiser's state is kept at `snapshot_epochs`: 64 for each doubling of the epoch, so memory
    hardly grows. A run made of imported checkpoints has no `settings`, and only those epochs.
    """

    data: Data
    start: Net
    settings: Settings | None
    snapshot_epochs: Epochs
    snapshots: Floats
    history: History
    old_task: Data | None = None
    stopped: str | None = None
    command: str | None = None
    test: Data | None = None
    notes: tuple[str, ...] = ()
    sampled_from: Task | None = None
    every_epoch: bool = True

    epochs = Forwarded[int]()
    events = Forwarded[tuple[Event, ...]]()
    output_flips = Forwarded[tuple[OutputFlip, ...]]()
    plane_events = Forwarded[tuple[PlaneEvent, ...]]()
    events_capped_at = Forwarded[int | None]()
    solved_at = Forwarded[SigmoidAndThreshold]()
    forgotten_at = Forwarded[SigmoidAndThreshold]()
    plateaus = Forwarded[tuple[Plateau, ...]]()
    curves = Forwarded[Curves]()
    shape = Forwarded[Layout]("layout")
    watch = Forwarded[Watch]()

    @cached_property
    def model(self) -> TrainingRun:
        return TrainingRun(**{f.name: _behind(getattr(self, f.name)) for f in fields(self)})

    @property
    def task(self) -> Task:
        """What it is to learn: its rows, with those that were held out or not drawn."""
        return task_view(self.model.target)

    @property
    def all_heads(self) -> Task:
        """`task`, behind the old one if that keeps heads of its own."""
        return task_view(self.model.all_heads)

    @cached_property
    def final(self) -> Net:
        return self.network_at(self.epochs)

    def network_at(self, epoch: int) -> Net:
        """The network at any epoch, replayed from the snapshot before it."""
        return cast(Net, _shown(self.model.network_at(epoch), self.model))

    def seen_at(self, epochs: Iterable[int]) -> Self:
        """With snapshots at these epochs and at its end instead, and so with `curves` at those."""
        return cast(Self, run_view(self.model.seen_at(epochs)))

    def resume(self, epochs: int, *, until_proved: bool = False) -> Self:
        """Train for that many more epochs. The result is what one longer run would have given.

        With `until_proved`, it stops sooner once a short search finds it right on every input.
        """
        return cast(Self, run_view(self.model.resume(epochs, until_proved=until_proved)))

    def table(self) -> Table:
        """The events."""
        return self.model.table()

    def to_json(self) -> dict[str, Any]:
        """What happened, as commands print it. `save` writes the whole run."""
        return run_json(self.model)

    def save(self, path: PathLike) -> Path:
        return save_run(self.model, path)

    @classmethod
    def load(cls, path: PathLike) -> "Run | LayeredRun":
        return run_view(load_run(path))

    @classmethod
    def of(cls, record: "RunLike") -> "Run | LayeredRun":
        return run_view(as_run(record))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.model.summary})"


@dataclass(frozen=True, eq=False, repr=False)
class Run(AnyRun[Dataset, Network]):
    """A run of a `Network`: up to 512 sigmoid or ReLU units, with one output and no shortcuts."""


@dataclass(frozen=True, eq=False, repr=False)
class LayeredRun(AnyRun[Task, LayeredNetwork]):
    """A run of any other network, or on a sample of a cube. It has all that a `Run` has."""


RunLike = Run | LayeredRun | TrainingRun


def run_view(run: TrainingRun) -> Run | LayeredRun:
    shown = {field.name: getattr(run, field.name) for field in fields(run)}
    for name in ("data", "start", "old_task", "test", "sampled_from"):
        shown[name] = shown[name] and _shown(shown[name], run)
    view = Run(**shown) if run.has_w1_form else LayeredRun(**shown)
    vars(view)["model"] = run
    return view


def as_run(run: RunLike) -> TrainingRun:
    if isinstance(run, Run | LayeredRun):
        return run.model
    if not isinstance(run, TrainingRun):
        raise BadInput(f"this takes a run, such as numeric.train gives, not a {type(run).__name__}")
    return run


def _shown(part: Target | LayeredNetwork, run: TrainingRun) -> object:
    if isinstance(part, Target):
        return dataset_view(part) if run.has_w1_form else task_view(part)
    return network_view(part) if run.has_w1_form else part


def _behind(part: Any) -> Any:
    if isinstance(part, Dataset):
        return part.model
    return part.layered if isinstance(part, Network) else part
