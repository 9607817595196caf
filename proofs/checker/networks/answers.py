"""The answers that a network gives in exact arithmetic, at corners and over faces.

An answer is guessed, and the rule that accepts says whether the guess holds or fails. What it
leaves in doubt may be either. So a poor guess, or too few bits, can only leave more in doubt.
"""

from collections.abc import Callable

import numpy as np

from cubecut.proofs.checker.arithmetic.enclosures import Enclosure
from cubecut.proofs.checker.arithmetic.functions import TooCoarse
from cubecut.proofs.checker.arithmetic.integers import Array, Flags
from cubecut.proofs.checker.networks.bulk import Evaluator
from cubecut.proofs.checker.networks.composites import WITHOUT_STRIPS
from cubecut.proofs.checker.networks.demands import Demands
from cubecut.proofs.checker.networks.domain import Domain
from cubecut.proofs.checker.networks.effort import Effort, Planner
from cubecut.proofs.checker.networks.faces import FaceBounds
from cubecut.proofs.checker.networks.network import Network
from cubecut.proofs.checker.networks.rulings import margins_over, ruled

_BITS_LOST = 18
"""To rounding in a bound, at most about. A face gets more bits only where that may matter."""
Attempt = Callable[[Array, int], tuple[Demands, Enclosure]]
"""From corners or faces, and the bits, to a guess and its margins."""


class Answers:
    """It has a column for each output, but for two classes only that of the second."""

    def __init__(self, network: Network, heartbeat: Callable[[], None]) -> None:
        self.network, self.evaluator = network, Evaluator(network, heartbeat)
        self.planner = Planner(network, is_noisy=False)
        self.outputs = np.arange(network.widths[-1])
        self.has_classes = network.readout == "class"
        self.width = 1 if self.has_classes and len(self.outputs) == 2 else len(self.outputs)
        self.has_bounds = not any(
            layer.products is not None or layer.activation in (*WITHOUT_STRIPS, "softmax")
            for layer in network.layers
        )

    def at(self, corners: Array) -> tuple[Flags, Flags]:
        """For each corner and column: may the answer be 1, and may it be 0?"""

        def attempt(corners: Array, bits: int) -> tuple[Demands, Enclosure]:
            outputs = self.evaluator.outputs(corners, bits)
            guess = self._guess(len(corners), outputs)
            return guess, guess.margins(outputs)

        effort = self.planner.at(len(corners))
        return self._tried(corners, attempt, effort, effort.tries)

    def on(self, domain: Domain, faces: Array) -> tuple[Flags, Flags]:
        """The same, for somewhere in each face."""

        def attempt(faces: Array, bits: int) -> tuple[Demands, Enclosure]:
            bounds = FaceBounds(self.evaluator.layers(bits), domain, faces, self.network.inputs)
            ranges = None
            if self.has_classes and self.width > 1:
                ranges = bounds.of_outputs(np.eye(self.width, dtype=np.int64)[None])
            guess = self._guess(len(faces), ranges)
            return guess, margins_over(bounds, guess, self.outputs, None, bits)

        effort = self.planner.over(len(domain.forms) > 0, False)
        return self._tried(faces, attempt, effort, effort.tries if self.has_bounds else ())

    def _guess(self, count: int, outputs: Enclosure | None) -> Demands:
        """That every head answers 1, or that the class is the one that seems to lead."""
        ones = np.ones((count, len(self.outputs)), bool)
        if self.has_classes:
            leaders = 0 if outputs is None else outputs.centre.array.argmax(axis=1)[:, None]
            ones &= self.outputs == leaders
        return Demands(self.network, ones, ~ones, None)

    def _tried(
        self, places: Array, attempt: Attempt, effort: Effort, tries: tuple[int, ...]
    ) -> tuple[Flags, Flags]:
        """At first any answer may be given. Each try rules some out."""
        ones, zeros = np.ones((2, len(places), len(self.outputs)), bool)
        is_open = np.ones(len(places), bool)
        for bits in tries:
            for rows in effort.batches(self.network, bits, is_open):
                try:
                    guess, margins = attempt(places[rows], bits)
                except TooCoarse:
                    continue
                holds, fails = ruled(margins, guess, self.outputs)
                ones[rows], zeros[rows] = self._possible(guess, holds, fails)
                is_open[rows] = (ones[rows] & zeros[rows]).any(axis=1)
                if not places[rows].all():
                    is_open[rows] &= (_is_near(margins, bits) & guess.is_asked).any(axis=1)
        return ones[:, -self.width :], zeros[:, -self.width :]

    def _possible(self, guess: Demands, holds: Flags, fails: Flags) -> tuple[Flags, Flags]:
        """A class may be the answer unless another one beats it for certain."""
        if not self.has_classes:
            return ~fails, ~holds
        ones = np.where(guess.is_asked, ~holds, ~fails.any(axis=1, keepdims=True))
        return ones, ~ones | (ones.sum(axis=1, keepdims=True) > 1)


def _is_near(margins: Enclosure, bits: int) -> Flags:
    """Does a range end so near 0 that rounding may have put it across?"""
    nearer_end = np.minimum(abs(margins.low.array), abs(margins.high.array))
    return np.asarray(nearer_end <= margins.radius.array >> min(bits - _BITS_LOST, 62))
