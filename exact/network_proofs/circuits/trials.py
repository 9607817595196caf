"""Tries sets of hidden units in doubles: at known corners first, and then with the prover."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from cubecut.exact.geometry.arrays import Floats, Signs
from cubecut.exact.geometry.coding import Coding
from cubecut.exact.network_proofs.branch_and_bound.costs import CALL, SECOND, Budget, Costs
from cubecut.exact.network_proofs.branch_and_bound.suspects import Wrong
from cubecut.exact.network_proofs.prover import Prover
from cubecut.exact.network_proofs.scores import corners_with_target, first_sample
from cubecut.exact.network_proofs.statements import HELD_DENOMINATOR
from cubecut.exact.networks import readouts
from cubecut.exact.networks.layer import joined
from cubecut.exact.networks.network import Held, Network, Unit
from cubecut.proofs.checker.networks.subsets import adds_up
from cubecut.runtime import progress
from cubecut.runtime.errors import BadInput, GaveUp

_WORK_FOR_A_TRY, _WORK_FOR_MEANS, _FIRST_TRIED = SECOND / 2, SECOND / 10, 256


class Sample:
    """Corners, with their targets and the values that no ablation changes."""

    def __init__(self, trials: "Trials", corners: Signs) -> None:
        self.corners, self.wanted = corners, trials.prover.target.at(corners)
        layers = trials.network.sums(corners.astype(float))
        self.values = [corners.astype(float), *(next(layers)[1] for _ in range(trials.depth))]


class Trials:
    """`sufficient` lists ever smaller sets of units that doubles find right on every input.

    A method raises `GaveUp` once the `budget` is spent.
    """

    def __init__(self, prover: Prover, ablation: str) -> None:
        own = prover.network.in_coding(Coding.SIGNS)
        layers = tuple(each.with_weights(each.weights, each.biases) for each in own.layers)
        self.prover, self.network = prover, replace(own, layers=layers)
        self.depth = min(own.hidden_numbers, default=0)
        self.adds_up = adds_up(prover.judge.network)
        self.budget, self.sufficient = Budget(), list[list[Unit]]()
        corners = first_sample(own, prover.target)
        self.usual, self.hard = Sample(self, corners), Sample(self, corners[:1])
        self.by_strength = by_strength(self.network, corners)
        self.held: Held | None = None
        self.means: str | None = None
        if ablation == "mean":
            affordable = int(_WORK_FOR_MEANS / Costs.of(self.network).corner)
            corners, is_listed = corners_with_target(prover.target, affordable)
            self.held = self._means_at(corners.astype(float))
            self.means = "listed" if is_listed else "sampled"
        prover.held = self.held

    def _means_at(self, corners: Floats) -> Held:
        totals = [np.zeros(width) for width in self.network.widths]
        for part in np.array_split(corners, len(corners) // _FIRST_TRIED + 1):
            for total, (_, values) in zip(totals[1:], self.network.sums(part), strict=True):
                total += values.sum(axis=0)
        means = [np.round(each / max(len(corners), 1) * HELD_DENOMINATOR) for each in totals]
        if not all(np.isfinite(each).all() for each in means):
            raise BadInput("the units' means are too large for doubles")
        return [each / HELD_DENOMINATOR for each in means]

    @property
    def best(self) -> list[Unit]:
        return self.sufficient[-1] if self.sufficient else self.by_strength

    def spend(self, work: float) -> None:
        self.budget.spent += work
        self.budget.require_some_left()
        self.prover.deadline.poll()

    def outputs(self, units: Collection[Unit], sample: Sample) -> Floats:
        kept, first = self.network.masks(units), self.depth + 1
        values = [each[:, own] for each, own in zip(sample.values, kept, strict=False)]
        work = 0.0
        for layer in self.network.ablated_layers(kept, self.held, first):
            values.append(layer.operation(layer.sums(joined(values, layer.sources))))
            work += CALL / 3 + len(sample.corners) * (0.1 * layer.size + 2 * sum(layer.W.shape))
        self.spend(work + 300 * len(units))
        return values[-1]

    def worst_corner(self, units: Collection[Unit]) -> Signs | None:
        """Of the known corners at which these units are wrong."""
        for sample in (self.hard, self.usual):
            values, readout = self.outputs(units, sample), self.network.readout
            is_right = readouts.are_right(values, readout, sample.wanted).all(axis=1)
            if not is_right.all():
                margins = np.where(
                    is_right, np.inf, readouts.margins(values, readout, sample.wanted)
                )
                corner: Signs = sample.corners[margins.argmin()]
                if sample is self.usual and len(self.hard.corners) < _FIRST_TRIED:
                    self.learn([corner])
                return corner
        return None

    def may_suffice(self, units: Collection[Unit]) -> bool:
        return self.worst_corner(units) is None

    def suffice(self, units: list[Unit]) -> bool:
        """On every input. If so they are noted, and otherwise a counterexample is."""
        if not self.may_suffice(units):
            return False
        if len(units) >= len(self.best):
            return True
        progress.report(f"trying a circuit of {len(units)} units")
        own = Budget(_WORK_FOR_A_TRY)
        try:
            self.prover.require_plausible(units, own)
            self.sufficient.append(list(units))
        except Wrong as wrong:
            self.learn([wrong.corner, *wrong.others])
        except GaveUp:
            pass
        self.spend(own.spent + 10 * CALL + 10 * self.network.size)
        return self.best == units

    def learn(self, corners: list[Signs] | Signs) -> None:
        self.hard = Sample(self, np.vstack([self.hard.corners, *corners]))


def by_strength(network: Network, corners: Signs | Floats) -> list[Unit]:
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
