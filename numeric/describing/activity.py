"""Which hidden units switch, and which have a sum above 0 always, or never."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from cubecut.exact import BooleanFunction, Network
from cubecut.exact.domains import Domain
from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.geometry.coding import Coding
from cubecut.exact.geometry.cube import Flags
from cubecut.exact.network_proofs.branch_and_bound.costs import SECOND, Budget
from cubecut.exact.network_proofs.branch_and_bound.relaxation import rounding_errors
from cubecut.exact.network_proofs.prover import Prover
from cubecut.exact.targets.target import Target
from cubecut.proofs.checker.outputs import MAX_OUTPUTS
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import GaveUp

_CLEARLY, _WORK_FOR_A_LAYER, _ROUNDS, _MOST_ENTRIES = 1e-9, SECOND / 4, 12, 1 << 22


@dataclass
class _Sides:
    """For each unit of a layer: was it seen on, and off, and is it known to do nothing else?"""

    on: Flags
    off: Flags
    is_settled: Flags

    @classmethod
    def of(cls, sums: Floats, errors: Floats | float) -> "_Sides":
        """A sum that rounding may have tipped shows neither side."""
        slack = np.maximum(_CLEARLY * abs(sums).max(axis=0), errors)
        on, off = (sums > slack).any(axis=0), (sums < -slack).any(axis=0)
        return cls(on, off, np.zeros_like(on))

    @property
    def words(self) -> list[str | None]:
        steady = np.where(self.is_settled, np.where(self.on, "always", "never"), "")
        return [word or None for word in np.where(self.on & self.off, "switches", steady).tolist()]


def activities(network: Network, X: Floats, domain: Domain, deadline: Deadline) -> list[str | None]:
    """For each hidden unit, where None is undecided. X has some inputs of the domain.

    That a unit never switches is proved.
    """
    own = network.in_coding(Coding.SIGNS)
    errors = rounding_errors(own)
    extremes, first_sums = _extremes(own, domain)
    corners = np.vstack([Coding.SIGNS.rows(X), extremes[: _MOST_ENTRIES // sum(own.widths)]])
    words = []
    for number, (sums, _) in enumerate(own.sums(corners), 1):
        if number not in own.hidden_numbers:
            continue
        if number == 1:
            sums = np.vstack([sums, np.where(np.isnan(first_sums), sums[0], first_sums)])
        sides = _Sides.of(sums, errors[number - 1])
        with suppress(GaveUp):
            _settle(network, number, sides, domain, deadline)
        words += sides.words
    return words


def activities_on_rows(network: Network, X: Floats) -> list[str | None]:
    """Where X has all the inputs. Only the first layer's signs are exact, and settle a unit."""
    words = []
    for number, (sums, _) in enumerate(network.sums(X), 1):
        if number not in network.hidden_numbers:
            continue
        sides = _Sides.of(sums, 0)
        if number == 1:
            times_on = network.codes(X).sum(axis=0)
            sides = _Sides(times_on > 0, times_on < len(X), np.ones(len(times_on), bool))
        words += sides.words
    return words


def _extremes(network: Network, domain: Domain) -> tuple[Floats, Floats]:
    """The corners at which the first layer's sums are least and largest, and those two sums.

    A sum is NaN where no corner was found.
    """
    first = network.layers[0]
    W = first.weights[: _MOST_ENTRIES // network.n // 2]
    found, sums = [], np.full((2, first.width), np.nan)
    for own, forms in zip(sums, (W, -W), strict=True):
        corners = domain.lowest_corners(np.zeros(W.shape, np.int8), forms)
        inside = np.flatnonzero(domain.contains(corners))
        own[inside] = (corners * W).sum(axis=1)[inside] + first.biases[inside]
        found.append(corners[inside])
    return np.vstack(found).astype(float), sums


def _settle(
    network: Network, number: int, sides: _Sides, domain: Domain, deadline: Deadline
) -> None:
    """The open units become the outputs of a network, whose targets are constants."""
    budget = Budget(_WORK_FOR_A_LAYER)
    for _ in range(_ROUNDS):
        units = np.flatnonzero(~(sides.on & sides.off) & ~sides.is_settled)[:MAX_OUTPUTS]
        if not len(units):
            return
        last = replace(network.layers[number - 1].with_units(units), activation="linear")
        sums = replace(network, layers=(*network.layers[: number - 1], last), readout="logit")
        constants = tuple(BooleanFunction(1, 0b11 if on else 0) for on in sides.on[units])
        proof = Prover(sums, Target(domain, (0,), constants), deadline, budget=budget).decide()
        if proof:
            sides.is_settled[units] = True
        elif proof.counterexample:
            failing = units[np.array(proof.failing) - 1]
            sides.off[failing] |= sides.on[failing]
            sides.on[failing] = True
        else:
            return
