"""A small set of hidden units that is right on every input by itself."""

from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from cubecut.exact.model.coding import Coding
from cubecut.exact.networks import readouts
from cubecut.exact.networks.activations import Floats
from cubecut.exact.networks.domains import Signs
from cubecut.exact.networks.layered import LayeredNetwork, Unit
from cubecut.exact.networks.targets import Target
from cubecut.exact.proving.prover import Prover
from cubecut.exact.proving.search.costs import SECOND, Budget
from cubecut.exact.proving.search.suspects import Wrong
from cubecut.runtime import progress
from cubecut.runtime.errors import GaveUp

_WORK_FOR_A_TRY = SECOND / 2


@dataclass(frozen=True)
class CircuitUnit:
    """`layer` and `unit` count from 1."""

    layer: int
    unit: int

    def to_json(self) -> dict[str, Any]:
        return {"layer": self.layer, "unit": self.unit}


@dataclass(frozen=True, repr=False)
class Circuit:
    """With all other hidden units set to 0, the network is proved right, by at least `margin`.

    `support` lists the inputs that the target depends on, from 1. The units were dropped greedily,
    so a smaller circuit may exist; `is_finished` is False if time ran out before all were tried.
    """

    units: tuple[CircuitUnit, ...]
    support: tuple[int, ...]
    margin: Fraction | None
    is_finished: bool

    @property
    def places(self) -> set[Unit]:
        return {(unit.layer, unit.unit) for unit in self.units}

    def __len__(self) -> int:
        return len(self.units)

    def __bool__(self) -> bool:
        return True

    def to_json(self) -> dict[str, Any]:
        return {
            "units": [unit.to_json() for unit in self.units],
            "support": list(self.support),
            "finished": self.is_finished,
        }

    def __repr__(self) -> str:
        return f"Circuit({len(self)} units)"


def find_circuit(prover: Prover, corners: Signs, margin: Fraction | None) -> Circuit:
    """For a network that is proved right by `margin`. `corners` are a sample to try units on."""
    whole, deadline = prover.network.hidden_units, prover.deadline
    prover.deadline = deadline.share(0.6)
    pruning = _Pruning(prover, corners)
    with suppress(GaveUp):
        pruning.run()
    is_finished, prover.deadline = not prover.deadline.is_over, deadline
    kept = whole
    for units in pruning.sufficient[:-4:-1]:  # the checker may disagree with doubles at a tie
        with suppress(GaveUp, Wrong):
            kept, margin = sorted(units), prover.certify(units)
            break
        is_finished = False
    support = tuple(j + 1 for j in _support_of(prover.target))
    return Circuit(tuple(CircuitUnit(*unit) for unit in kept), support, margin, is_finished)


def _support_of(target: Target) -> tuple[int, ...]:
    return target.support if target.deciding_inputs is None else target.deciding_inputs


class _Pruning:
    """`sufficient` lists ever smaller sets of units that doubles find right."""

    def __init__(self, prover: Prover, corners: Signs) -> None:
        self.prover, self.corners = prover, corners
        self.network = prover.network.in_coding(Coding.SIGNS)
        self.sufficient: list[list[Unit]] = []

    def run(self) -> None:
        """The shortest of some lists of the strongest units; then drop units, weakest first."""
        kept, size = by_strength(self.network, self.corners), 0
        while size < len(kept) and not self._suffice(kept[:size]):
            size += 1 + size // 4
        kept = kept[:size]
        while (fewer := self._thinned(kept)) != kept:
            kept = fewer

    def _thinned(self, units: list[Unit]) -> list[Unit]:
        waiting, needed, stride = units, list[Unit](), 1
        while waiting:
            if self._suffice(waiting[:-stride] + needed):
                waiting, stride = waiting[:-stride], 2 * stride
            elif stride > 1:
                stride = 1
            else:
                waiting, needed = waiting[:-1], [waiting[-1], *needed]
        return needed

    def _suffice(self, units: list[Unit]) -> bool:
        self.prover.deadline.poll()
        progress.report(f"trying a circuit of {len(units)} units")
        values, wanted = self.network.only(units)(self.corners), self.prover.target.at(self.corners)
        if not readouts.are_right(values, self.network.readout, wanted).all():
            return False
        try:
            self.prover.require_plausible(units, Budget(_WORK_FOR_A_TRY))
        except Wrong as wrong:
            self.corners = np.vstack([self.corners, wrong.corner])
            return False
        except GaveUp:
            return False
        self.sufficient.append(units)
        return True


def by_strength(network: LayeredNetwork, corners: Signs | Floats) -> list[Unit]:
    """By the size of a unit's values, times the weights on its paths to the outputs."""
    values = [abs(value).mean(axis=0) for _, value in network.sums(corners[:512].astype(float))]
    widths = network.widths
    reach = [np.zeros(width) for width in widths[:-1]] + [np.ones(network.outputs)]
    for number, layer in reversed(list(enumerate(network.layers, 1))):
        paths = reach[number] @ abs(layer.weights)
        if layer.products is not None:
            np.add.at(paths, layer.products, reach[number][:, None, None])
        for source, columns in network.columns(layer).items():
            reach[source] += paths[columns]
    strengths = [values[number - 1] * reach[number] for number in network.hidden_numbers]
    shares = [strength / max(strength.sum(), 1e-300) for strength in strengths]
    return sorted(network.hidden_units, key=lambda unit: -shares[unit[0] - 1][unit[1] - 1])
