"""The record of one training run."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from cubecut.exact import Network
from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.models.files.networks import run_file
from cubecut.exact.network_proofs.branch_and_bound.costs import SECOND, Budget
from cubecut.exact.network_proofs.branch_and_bound.suspects import Wrong
from cubecut.exact.network_proofs.prover import Prover
from cubecut.exact.networks.layer import MAX_WEIGHT
from cubecut.exact.targets.alignment import joined, ordered_like
from cubecut.exact.targets.target import Target
from cubecut.numeric.runs.curves import Curves
from cubecut.numeric.storage.runs import run_fields, run_text
from cubecut.numeric.training.engine import Block, blocks, is_landmark, is_snapshot, marks_of
from cubecut.numeric.training.history import (
    PLATEAU_SHARE,
    Epochs,
    Event,
    History,
    OutputFlip,
    PlaneEvent,
    SigmoidAndThreshold,
)
from cubecut.numeric.training.layout import Layout
from cubecut.numeric.training.sampling import at_sample, rejoined
from cubecut.numeric.training.settings import Settings
from cubecut.numeric.training.watch import Watch
from cubecut.runtime import progress
from cubecut.runtime.compiled import one_thread
from cubecut.runtime.deadline import NEVER
from cubecut.runtime.errors import BadInput, GaveUp, require_integer
from cubecut.runtime.files import PathLike, read_json, reading
from cubecut.runtime.options import MAX_EPOCHS
from cubecut.runtime.outputs import JSON, save_as
from cubecut.runtime.screen import Printable
from cubecut.runtime.table import Table, Tabular

_SHORTEST_PLATEAU = 20
# Where a run stops must not depend on a clock, so the search for a proof is bounded in size.
_WORK_FOR_A_PROOF = SECOND / 2


@dataclass(frozen=True)
class Plateau:
    """No corner crosses a first-layer plane between these epochs, and `start` is unsolved."""

    start: int
    end: int


@dataclass(frozen=True, eq=False, repr=False)
class Run(Printable, Tabular):
    """A network in training, its settings and its events. Epoch e is the state after e updates.

    The optimiser's state is kept at `snapshot_epochs`: 64 for each doubling of the epoch, so memory
    hardly grows. A run made of imported checkpoints has no `settings`, and only those epochs.
    """

    data: Target
    """The rows that it trains on."""
    start: Network
    settings: Settings | None
    snapshot_epochs: Epochs
    snapshots: Floats
    history: History
    old_task: Target | None = None
    stopped: str | None = None
    """Why training ended early, if it did."""
    command: str | None = None
    """The command line that made this run, if one did."""
    test: Target | None = None
    """Rows to score on, beside those that were trained on."""
    notes: tuple[str, ...] = ()
    """What had to be assumed about an imported network."""
    sampled_from: Target | None = None
    """The target, if `data` is a sample of its rows."""
    every_epoch: bool = True
    """False if the network was too large for that, and was looked at only at its snapshots."""

    @property
    def epochs(self) -> int:
        return int(self.snapshot_epochs[-1])

    @cached_property
    def layout(self) -> Layout:
        return Layout.of(self.start)

    @cached_property
    def final(self) -> Network:
        return self.layout.network(self.snapshots[-1])

    @property
    def has_past(self) -> bool:
        """False for a lone imported network."""
        return self.settings is not None or len(self.snapshots) > 1

    @cached_property
    def watch(self) -> Watch:
        old = self.old_task
        if old and not old.is_listable:
            old = at_sample(old, self.data.arrays()[0])
        return Watch(self.data, old, self.layout, self.every_epoch)

    @cached_property
    def target(self) -> Target:
        """What it is to learn: its rows, with those that were held out or not drawn."""
        return self.sampled_from or rejoined(self.data, self.test)

    @cached_property
    def all_heads(self) -> Target:
        """`target`, behind the old task if that keeps heads of its own."""
        if self.old_task is None or not self.watch.kept_heads:
            return self.target
        return joined([self.old_task, self.target])

    @property
    def noun(self) -> str:
        """For one of the rows that it trains on."""
        return "row" if self.sampled_from else self.data.noun

    def with_test(self, test: Target | None) -> Self:
        if test is None:
            return self
        if test.n != self.data.n:
            raise BadInput(
                f"{test.name} has {test.n} inputs, and {self.target.name} has {self.data.n}"
            )
        if len(test.names) != len(self.data.names) or not test.is_listable:
            raise BadInput(
                f"{test.name} needs rows for each output of {self.target.name}, and no others"
            )
        return replace(self, test=ordered_like(test, self.data.input_names))

    @property
    def events(self) -> tuple[Event, ...]:
        return self.history.events

    @property
    def output_flips(self) -> tuple[OutputFlip, ...]:
        return self.history.output_flips

    @property
    def plane_events(self) -> tuple[PlaneEvent, ...]:
        return self.history.plane_events

    @property
    def events_capped_at(self) -> int | None:
        """From this epoch on, some events were not kept. `solved_at` and plateaus stay exact."""
        return self.history.capped_at

    @property
    def solved_at(self) -> SigmoidAndThreshold:
        """The epoch from which every sample is right until the end; None if there is none."""
        return self.history.solved_at

    @property
    def forgotten_at(self) -> SigmoidAndThreshold:
        """The first epoch at which the old task scores lower than at the start."""
        return self.history.forgotten_at

    @property
    def plateaus(self) -> tuple[Plateau, ...]:
        """The waits without a crossing that begin unsolved and take at least 5% of the run."""
        if not (self.settings and self.every_epoch):
            return ()  # between snapshots, anything may have happened
        solved = min(
            (e for e in vars(self.solved_at).values() if e is not None), default=self.epochs
        )
        shortest = max(PLATEAU_SHARE * self.epochs, _SHORTEST_PLATEAU)
        lulls = (*self.history.lulls, (self.history.last_crossing or 0, self.epochs))
        return tuple(Plateau(a, b) for a, b in lulls if a < solved and b - a >= shortest)

    def network_at(self, epoch: int) -> Network:
        """The network at any epoch, replayed from the snapshot before it."""
        return self.layout.network(self._state_at(epoch))

    def _state_at(self, epoch: int) -> Floats:
        require_integer("the epoch", epoch, int(self.snapshot_epochs[0]), self.epochs)
        index = int(np.searchsorted(self.snapshot_epochs, epoch, side="right")) - 1
        state, before = self.snapshots[index], int(self.snapshot_epochs[index])
        if before < epoch:
            if self.settings is None:
                raise BadInput(
                    f"there is no checkpoint at epoch {epoch}; the one before is at {before}"
                )
            for block in blocks(self.watch, self.settings, state, before, int(epoch)):
                state = block.path[-1]
        return np.array(state)

    def seen_at(self, epochs: Iterable[int]) -> Self:
        """With snapshots at these epochs and at its end instead, and so with `curves` at those."""
        at = np.array(sorted({*epochs, self.epochs}))
        return replace(self, snapshot_epochs=at, snapshots=np.array(list(map(self._state_at, at))))

    def resume(self, epochs: int, *, until_proved: bool = False) -> Self:
        """Train for that many more epochs. The result is what one longer run would have given.

        With `until_proved`, it stops sooner once a short search finds it right on every input.
        """
        last = self.epochs + require_integer("the number of epochs", epochs, 0, MAX_EPOCHS)
        if self.settings is None:
            raise BadInput(
                "imported checkpoints cannot be resumed; train from the last one instead"
            )
        watch, history, stopped = self.watch, self.history, None
        kept = is_snapshot(watch, self.snapshot_epochs[:-1])
        at, states = [self.snapshot_epochs[:-1][kept]], [self.snapshots[:-1][kept]]
        for block in blocks(watch, self.settings, self.snapshots[-1], self.epochs, last):
            rows = self._sound_rows(block)
            if until_proved and (proved := self._first_proved(block, rows)) is not None:
                rows, last = proved + 1, int(block.epochs[proved])
            elif rows < len(block.epochs):
                stopped = (
                    f"diverged: a weight passed {MAX_WEIGHT:g} "
                    f"{'at' if self.every_epoch else 'by'} epoch {block.epochs[rows]}; "
                    f"try a learning rate below {self.settings.lr:g}"
                )
            if block.marks is not None:
                history = history.extended(watch, block.epochs[:rows], block.marks[:rows])
            keep = is_snapshot(watch, block.epochs[:rows])
            keep[-1] = is_last = stopped is not None or block.epochs[rows - 1] == last
            if keep.any():
                at.append(block.epochs[:rows][keep])
                states.append(block.path[:rows][keep])
            if is_last:
                break
            progress.report(f"epoch {block.epochs[-1]} of {last}", block.epochs[-1] / max(last, 1))
        snapshot_epochs, snapshots = np.concatenate(at), np.vstack(states)
        if not self.every_epoch:
            history = History().extended(watch, snapshot_epochs, marks_of(watch, snapshots))
        return replace(
            self,
            snapshot_epochs=snapshot_epochs,
            snapshots=snapshots,
            history=history,
            stopped=stopped,
            command=None,
        )

    def _sound_rows(self, block: Block) -> int:
        """How many of its states come before the first that has diverged."""
        path = block.path
        if -MAX_WEIGHT < path.min() <= path.max() < MAX_WEIGHT:
            return len(path)
        sound = (abs(path[:, : self.layout.size]) < MAX_WEIGHT).all(1) & np.isfinite(path).all(1)
        return len(path) if sound.all() else int(sound.argmin())

    def _first_proved(self, block: Block, rows: int) -> int | None:
        landmarks = np.flatnonzero(is_landmark(block.epochs[1:rows])) + 1
        return next((int(row) for row in landmarks if self._seems_right(block.path[row])), None)

    @one_thread()
    def _seems_right(self, state: Floats) -> bool:
        """In doubles, which only steer: the proof that counts is made of the final network."""
        samples, target = self.watch.samples, self.all_heads
        if not target.is_boolean or samples.score(self.layout, state) < len(samples):
            return False
        try:
            prover = Prover(self.layout.network(state), target, NEVER)
            prover.require_plausible(None, Budget(_WORK_FOR_A_PROOF))
        except (Wrong, GaveUp):
            return False
        return True

    @cached_property
    def curves(self) -> Curves:
        return Curves.of(self.watch, self.snapshot_epochs, self.snapshots, self.settings, self.test)

    def table(self) -> Table:
        """The events."""
        data, count = self.data, len(self.watch.samples)
        before = f"code{self.layout.of_first_layer} before"
        columns = ["epoch", data.noun, before, "after", f"right as steps, of {count}"]
        rows = [(e.epoch, data.text(e.corner), e.before, e.after, e.correct) for e in self.events]
        shown = len(columns) - (not self.layout.has_steps)
        return Table(columns[:shown], [row[:shown] for row in rows])

    def to_json(self) -> dict[str, Any]:
        """What happened. `save` writes the whole run."""
        old_task = self.old_task and {
            "name": self.old_task.name,
            "forgotten_at": asdict(self.forgotten_at),
            "keeps_its_head": self.watch.kept_heads > 0,
        }
        return (self.sampled_from or self.data).to_json() | {
            "samples": self.data.row_count,
            "inputs": self.data.coding,
            "hidden_layers": list(self.layout.hidden),
            "shortcuts": self.layout.shortcuts,
            "every_epoch": self.every_epoch,
            "settings": self.settings and asdict(self.settings),
            "epochs": self.epochs,
            "stopped": self.stopped,
            "events": [vars(event).copy() for event in self.events],
            "output_flips": [vars(flip).copy() for flip in self.output_flips],
            "plane_events": [vars(event).copy() for event in self.plane_events],
            "events_capped_at": self.events_capped_at,
            "plateaus": list(map(asdict, self.plateaus)),
            "solved_at": asdict(self.solved_at),
            "old_task": old_task,
            "notes": list(self.notes),
            "final": self.final.to_json(),
        }

    def to_text(self) -> str:
        """What its file holds."""
        return run_text(vars(self), self.final)

    def save(self, path: PathLike) -> Path:
        return save_as(JSON, path, self.to_text())

    @classmethod
    def load(cls, path: PathLike) -> "Run":
        """From its file, or from a study's folder."""
        with reading(run_file(path)) as file:
            return cls.from_json(read_json(file))

    @classmethod
    def from_json(cls, document: Any) -> "Run":
        """From the document in its file."""
        try:
            run = cls(**run_fields(document))
            _require_consistent(run)
        except BadInput:
            raise
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
            cause = f"{error} is missing" if isinstance(error, KeyError) else error
            raise BadInput(f"the run is damaged: {cause}") from None
        return run

    def __repr__(self) -> str:
        sizes = "-".join(map(str, self.start.widths))
        return f"Run({self.data.name}, {sizes}, {self.epochs} epochs, {len(self.events)} events)"


def require_run(run: object) -> None:
    if not isinstance(run, Run):
        raise BadInput(f"this takes a run, such as numeric.train gives, not a {type(run).__name__}")


def _require_consistent(run: Run) -> None:
    """The compiled kernel trusts these shapes."""
    size, epochs = run.layout.size, run.snapshot_epochs
    size = run.settings.state_size(size) if run.settings else size
    if (
        epochs.ndim != 1
        or run.snapshots.shape != (len(epochs), size)
        or not np.isfinite(run.snapshots).all()
    ):
        raise ValueError("its snapshots do not fit its network")
    if epochs[0] < 0 or (np.diff(epochs) <= 0).any():
        raise ValueError("its epochs are out of order")
    for target in filter(None, (run.data, run.old_task, run.test, run.sampled_from)):
        if target.n != run.layout.n or len(target.names) > run.layout.outputs:
            raise ValueError(f"{target.name} does not fit its network")
    if len(run.all_heads.names) != run.layout.outputs or not run.layout.operation.is_trainable:
        raise ValueError("its network does not fit its task")
    if run.settings and run.settings.batch:
        require_integer("the batch", run.settings.batch, 1, len(run.watch.samples))
    dated: list[Event | OutputFlip | PlaneEvent] = [
        *run.history.events,
        *run.history.output_flips,
        *run.history.plane_events,
    ]
    for event in dated:
        require_integer("an event's epoch", event.epoch, int(epochs[0]), run.epochs)
