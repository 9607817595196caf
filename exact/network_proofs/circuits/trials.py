"""Tries sets of parts in doubles: at known corners first, and then with the prover."""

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
from cubecut.exact.networks.network import Held, Network
from cubecut.exact.networks.parts import Part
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
    """`sufficient` lists ever smaller sets of parts that doubles find right on every input.

    A method raises `GaveUp` once the `budget` is spent.
    """

    is_refuted_by_a_corner = True
    """Does one wrong corner show that some parts are no circuit?"""

    def __init__(self, prover: Prover, ablation: str) -> None:
        own = prover.network.in_coding(Coding.SIGNS)
        layers = tuple(each.with_weights(each.weights, each.biases) for each in own.layers)
        self.prover, self.network = prover, replace(own, layers=layers)
        self.depth = min(own.owners, default=0)
        self.adds_up = adds_up(prover.judge.network)
        self.budget, self.sufficient = Budget(), list[list[Part]]()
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
    def best(self) -> list[Part]:
        return self.sufficient[-1] if self.sufficient else self.by_strength

    def spend(self, work: float) -> None:
        self.budget.spent += work
        self.budget.require_some_left()
        self.prover.deadline.poll()

    def outputs(self, parts: Collection[Part], sample: Sample) -> Floats:
        kept, first = self.network.masks(parts), self.depth + 1
        values = [each[:, own] for each, own in zip(sample.values, kept, strict=False)]
        work = 0.0
        for layer in self.network.ablated_layers(kept, self.held, first):
            values.append(layer.operation(layer.sums(joined(values, layer.sources))))
            work += CALL / 3 + len(sample.corners) * (0.1 * layer.size + 2 * sum(layer.W.shape))
        self.spend(work + 300 * len(parts))
        return values[-1]

    def worst_corner(self, parts: Collection[Part]) -> Signs | None:
        """Of the known corners at which these units are wrong."""
        for sample in (self.hard, self.usual):
            values, readout = self.outputs(parts, sample), self.network.readout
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

    def may_suffice(self, parts: Collection[Part]) -> bool:
        return self.worst_corner(parts) is None

    def suffice(self, parts: list[Part]) -> bool:
        """As `is_circuit`, but known corners will do for a set that is no smaller than the best."""
        return self.may_suffice(parts) if len(parts) >= len(self.best) else self.is_circuit(parts)

    def is_circuit(self, parts: list[Part]) -> bool:
        """By doubles, on every input. It notes a new best set, or else a counterexample."""
        if not self.may_suffice(parts):
            return False
        progress.report(f"trying a circuit of {len(parts)} parts")
        own, is_right = Budget(min(_WORK_FOR_A_TRY, self.budget.limit)), False
        try:
            self.prover.require_plausible(parts, own)
            is_right = True
        except Wrong as wrong:
            self.learn([wrong.corner, *wrong.others])
        except GaveUp:
            pass
        if is_right and len(parts) < len(self.best):
            self.sufficient.append(list(parts))
        self.budget.spent += own.spent + 10 * CALL + 10 * self.network.size
        return is_right

    def certify(self, parts: list[Part], prover: Prover) -> None:
        """Have that prover claim that they are a circuit. Raises `GaveUp` if it cannot."""
        try:
            prover.certify(parts)
        except Wrong:
            raise GaveUp("doubles have erred") from None

    def learn(self, corners: list[Signs] | Signs) -> None:
        self.hard = Sample(self, np.vstack([self.hard.corners, *corners]))


def by_strength(network: Network, corners: Signs | Floats) -> list[Part]:
    """By the size of a part's values, times the weights on its paths to the outputs."""
    values = [abs(value).mean(axis=0) for _, value in network.sums(corners[:512].astype(float))]
    widths = network.widths
    reach = [np.zeros(width) for width in widths[:-1]] + [np.ones(network.outputs)]
    for number, layer in reversed(list(enumerate(network.layers, 1))):
        paths = reach[number] @ abs(layer.weights)
        if layer.products is not None:
            np.add.at(paths, layer.products, reach[number][:, None, None])
        for source, columns in network.columns(layer).items():
            reach[source] += paths[columns]
    shares = dict.fromkeys(network.parts, 0.0)
    for number, owners in network.owners.items():
        strengths = values[number - 1] * reach[number]
        for part, share in zip(owners, strengths / max(strengths.sum(), 1e-300), strict=True):
            shares[part] += share
    return sorted(shares, key=lambda part: -shares[part])
