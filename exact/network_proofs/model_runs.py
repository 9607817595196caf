"""The model itself, held against the verdict on our reading of it."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from cubecut.exact.geometry.arrays import Floats, Signs
from cubecut.exact.geometry.coding import Coding
from cubecut.exact.geometry.cube import Flags
from cubecut.exact.models.reading import Reading
from cubecut.exact.network_proofs.branch_and_bound.costs import Budget
from cubecut.exact.network_proofs.branch_and_bound.suspects import Suspects
from cubecut.exact.network_proofs.prover import Proof, Prover
from cubecut.exact.network_proofs.scores import exactly_right, first_sample
from cubecut.exact.networks import readouts
from cubecut.exact.networks.network import Network
from cubecut.exact.targets.target import Point, Target
from cubecut.runtime.deadline import NEVER, Deadline
from cubecut.runtime.errors import BadInput, GaveUp, argument, counted

_MOST_WORK, _MOST_ROWS, _ROWS_AT_ONCE = 1 << 38, 1 << 22, 1 << 12
_PROBES, _LEAST_MARGINS, _WALKS = 128, 32, 4
_NEAR = 1e-6


@dataclass(frozen=True)
class LiveRun:
    """The model itself on so many `inputs`, which may be all, and at how many it is right.

    At `differences` of them, rounding makes it right where its reading is wrong in exact
    arithmetic, or the reverse. `first` is the first of those, as the network takes it.
    """

    inputs: int
    correct: int
    differences: int
    first: Point | None
    is_complete: bool

    def sentence(self, reading: Reading, target: Target) -> str:
        inputs = counted(self.inputs, target.noun)
        where = f"all {inputs}" if self.is_complete else f"{inputs} that were picked to test it"
        if self.first is None:
            return f"The model itself was run on {where}, and scored the same at each."
        return (
            f"Run in {reading.number_format} on {where}, the model itself is right at "
            f"{self.correct}. That differs from exact arithmetic at {self.differences} of them, "
            f"first at {target.in_coding(reading.network.inputs).text(self.first)}."
        )


def require_no_misreading(reading: Reading, target: Target) -> None:
    """A first look, before any work on the network. The model is refused if it differs."""
    if reading.run and target.is_on_corners:
        sample = first_sample(reading.network, target)
        reading.run(reading.network.coding.rows(sample[:: max(len(sample) // _PROBES, 1)]))


def live_run(
    reading: Reading,
    target: Target,
    prover: Prover | None,
    proof: Proof | None,
    deadline: Deadline,
    *,
    is_brief: bool = False,
) -> LiveRun | None:
    """On every input if they can be listed in time, and otherwise where it is likeliest to differ.

    Real points have no `prover` and no `proof`. None, if the model cannot be run.
    """
    if reading.run is None:
        return None
    network, runs = reading.network, _Runs(reading, target, prover, bool(proof))
    count = target.row_count
    can_list = count <= _MOST_ROWS and count * network.size <= _MOST_WORK
    if can_list and (reading.unread or not is_brief):
        with suppress(GaveUp):
            return runs.on(*_all_rows(network, target), deadline, is_complete=True)
    if reading.unread:
        raise BadInput(
            f"{reading.unread} cannot be read, and the model has too many inputs to run it on all "
            f"within {argument('time_limit')}; pass a model that is made of plain layers"
        )
    if proof is None:
        X, wanted = target.arrays()
        return runs.on(X[:_ROWS_AT_ONCE], wanted[:_ROWS_AT_ONCE], NEVER, is_complete=False)
    corners = _telling_corners(network, target, proof, deadline)
    return runs.on(network.coding.rows(corners), target.at(corners), NEVER, is_complete=False)


def _all_rows(network: Network, target: Target) -> tuple[Floats, Signs]:
    if target.is_listable:
        return target.in_coding(network.inputs).arrays()
    corners = target.corners()
    return network.coding.rows(corners), target.at(corners)


@np.errstate(all="ignore")
def _telling_corners(network: Network, target: Target, proof: Proof, deadline: Deadline) -> Signs:
    """The counterexample, and the least margins of a sample and of a local search."""
    sample = first_sample(network, target)
    on_signs = network.in_coding(Coding.SIGNS)
    suspects = Suspects(on_signs, target, lambda rows: np.zeros(len(rows), bool), Budget(np.inf))
    closest = sample[np.argsort(suspects.margins(sample), kind="stable")[:_LEAST_MARGINS]]
    with suppress(GaveUp):
        for corner in closest[:_WALKS]:
            suspects.walk(corner, target.domain.whole, deadline)
    stated = np.array([proof.counterexample] if proof.counterexample else [], np.int8)
    corners = np.vstack([stated.reshape(-1, target.n), suspects.closest, closest, sample[:_PROBES]])
    return np.asarray(np.unique(corners, axis=0))


@dataclass(frozen=True)
class _Runs:
    reading: Reading
    target: Target
    prover: Prover | None
    is_proved: bool

    def on(self, X: Floats, wanted: Signs, deadline: Deadline, *, is_complete: bool) -> LiveRun:
        run, readout = self.reading.run, self.reading.network.readout
        assert run
        is_right, differs = np.ones(len(X), bool), np.zeros(len(X), bool)
        for first in range(0, len(X), _ROWS_AT_ONCE):
            if first:  # a few inputs are always run
                deadline.poll()
            part = slice(first, first + _ROWS_AT_ONCE)
            is_right[part] = readouts.are_right(run(X[part]), readout, wanted[part]).all(axis=1)
            differs[part] = is_right[part] != self._exactly(X[part], wanted[part], is_right[part])
        point = next((self.target.point(row) for row in X[differs][:1]), None)
        return LiveRun(len(X), int(is_right.sum()), int(differs.sum()), point, is_complete)

    def _exactly(self, X: Floats, wanted: Signs, as_run: Flags) -> Flags:
        """Where the reading is right. The checker is asked where doubles and the model disagree."""
        if self.is_proved:
            return np.ones(len(X), bool)
        network = self.reading.network
        values = network(X)
        is_right = np.array(readouts.are_right(values, network.readout, wanted).all(axis=1))
        is_near = readouts.gaps(values, network.readout) < _NEAR
        doubtful = is_near | (is_right != as_run)
        if self.prover and network.is_provable and doubtful.any():
            corners = np.where(X[doubtful] > 0, np.int8(1), np.int8(-1))
            is_right[doubtful] = as_run[doubtful]
            with suppress(GaveUp):
                is_right[doubtful] = exactly_right(self.prover, corners, as_run[doubtful, None])[
                    :, 0
                ]
        return is_right
