"""What is inspected: a network, with all that it is held against."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from cubecut.exact import Network
from cubecut.exact.models.reading import Reading
from cubecut.exact.network_proofs.circuits.circuit import ABLATIONS
from cubecut.exact.solving.solution import Solution
from cubecut.exact.targets.alignment import same_samples
from cubecut.exact.targets.target import Target
from cubecut.numeric.describing.functions import Identity
from cubecut.numeric.runs.checkpoints import run_of_checkpoints
from cubecut.numeric.runs.run import Run
from cubecut.runtime.errors import BadInput, argument, brief, require_choice

_EARLIER_SNAPSHOTS = 7


@dataclass(frozen=True, eq=False)
class Request:
    """The `reading` has its coding and readout settled."""

    reading: Reading
    target: Target
    rows: Target | None = None
    """Those that it was trained on, if they are not the whole target."""
    test: Target | None = None
    own_run: Run | None = None
    """The run that it ends, if that was on this target."""
    start: Network | None = None
    """The network that it began as."""
    epoch: int = 0
    earlier: Mapping[int, Reading] = field(default_factory=dict)
    """Checkpoints before it, by epoch."""
    probe: Sequence[float] | None = None
    solved: Solution | None = None
    """The exact answer to show beside it, if that is known already."""
    wants_exact_answer: bool = False
    """Otherwise `solve` gets only a quick try."""
    command: str | None = None
    file_name: str | None = None
    ablation: str = "zero"
    """What stands in for the units outside a circuit: ``zero``, or their ``mean``."""
    identity: Identity | None = None
    """If no target was given, what is known of the one that was found."""

    def __post_init__(self) -> None:
        require_choice("the ablation", self.ablation, ABLATIONS)
        if self.probe is not None and len(self.probe) != self.target.n:
            raise BadInput(
                f"{argument('probe')} needs {self.target.n} numbers, not {len(self.probe)}"
            )
        if self.probe is not None and not (
            self.network.starts_with_planes and self.trained_on.is_listable
        ):
            raise BadInput(
                f"{argument('probe')} needs a hidden layer, and rows to find its neighbours among"
            )
        for epoch, earlier in self.earlier.items():
            _require_same_names(epoch, earlier, self.reading)
        outputs = len(self.target.names) - self.kept_heads
        for rows in filter(None, (self.rows, self.test)):
            if (rows.n, len(rows.names)) != (self.target.n, outputs):
                raise BadInput(
                    f"{rows.name} has {rows.n} inputs and then {len(rows.names)} for the target, "
                    f"where {self.target.name} has {self.target.n} and {outputs}"
                )

    @classmethod
    def of(cls, run: Run) -> "Request":
        """Its last network, against all that its heads are to answer."""
        target = run.all_heads
        return cls(
            Reading(run.final),
            target,
            rows=None if same_samples(target, run.data) else run.data,
            test=run.test,
            own_run=run,
            start=run.start if run.has_past else None,
            epoch=run.epochs,
            command=run.command,
        )

    def ending(self, run: Run, *, is_its_task: bool) -> "Request":
        """For the last network of a run. Only on the run's own task is its story told."""
        is_as_trained = (
            self.network.readout == "logit" and self.network.outputs == run.layout.outputs
        )
        is_on_its_rows = not run.watch.kept_heads and same_samples(run.data, self.target)
        has_other_rows = self.rows and not same_samples(self.rows, run.data)
        if has_other_rows or not (is_as_trained and (is_its_task or is_on_its_rows)):
            return replace(self, start=run.start if run.has_past else None)
        own = Request.of(run)
        if is_on_its_rows:
            own = replace(own, target=run.data, rows=None)
        return replace(own, rows=self.rows or own.rows, test=self.test or own.test)

    def with_earlier_snapshots(self) -> "Request":
        """A run on a sample also gets proofs for some snapshots before its last, evenly spread."""
        run = self.own_run
        if run is None or run.sampled_from is None:
            return self
        even = np.linspace(0, run.epochs, _EARLIER_SNAPSHOTS + 1, endpoint=False)[1:]
        epochs = run.snapshot_epochs[np.searchsorted(run.snapshot_epochs, even)]
        earlier = sorted(set(epochs.tolist()) - {run.epochs})
        return replace(self, earlier={epoch: Reading(run.network_at(epoch)) for epoch in earlier})

    def with_reading(self, reading: Reading) -> "Request":
        """Another network in the same place."""
        return replace(self, reading=reading, earlier={}, probe=None)

    @property
    def network(self) -> Network:
        return self.reading.network

    @property
    def is_trained_here(self) -> bool:
        """Then there is no doubt about how to read it."""
        return bool(self.own_run and self.own_run.settings)

    @property
    def may_be_misread(self) -> bool:
        """Could its target show that another reading is meant?"""
        return not (self.is_trained_here or self.identity)

    @property
    def kept_heads(self) -> int:
        """How many of its first outputs belong to an old task, and were not trained."""
        return self.own_run.watch.kept_heads if self.own_run else 0

    @cached_property
    def compared(self) -> Target:
        """What its units are compared on: the target, less any holdout, as the network takes it."""
        target = self.target
        if self.rows and self.rows.held_out_of and not self.kept_heads:
            target = self.rows
        return target.in_coding(self.network.inputs)

    @property
    def trained_on(self) -> Target:
        return self.rows or self.compared

    @cached_property
    def run(self) -> Run | None:
        """Its own, or else one of its checkpoints, if it could have been trained here."""
        if self.own_run:
            return self.own_run
        networks = {epoch: reading.network for epoch, reading in self.earlier.items()}
        with suppress(BadInput):
            run = run_of_checkpoints(networks | {self.epoch: self.network}, self.compared)
            notes = (*self.reading.remarks, *run.notes)
            return replace(run, notes=notes, command=self.command, test=self._test_for(run))
        return None

    def _test_for(self, run: Run) -> Target | None:
        fits = self.test and self.test.is_listable and self.test.is_boolean == run.data.is_boolean
        return self.test if fits else None

    @property
    def moving_run(self) -> Run | None:
        """Its run, unless that has no past."""
        if not (self.own_run or self.earlier):
            return None
        return self.run if self.run and self.run.has_past else None


def _require_same_names(epoch: int, earlier: Reading, last: Reading) -> None:
    """All checkpoints share one target, whose inputs and classes are in the order of the last."""
    for what, own, wanted in (
        ("classes", earlier.classes, last.classes),
        ("inputs", earlier.input_names, last.input_names),
    ):
        if own != wanted:
            raise BadInput(
                f"the checkpoint at epoch {epoch} names its {what} {brief(own)}, and the last "
                f"names them {brief(wanted)}; inspect them one at a time"
            )
