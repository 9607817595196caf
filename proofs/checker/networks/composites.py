"""Activations that are put together from a few curves. They have values, and no strips."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from cubecut.proofs.checker.arithmetic import series
from cubecut.proofs.checker.arithmetic.enclosures import Enclosure
from cubecut.proofs.checker.arithmetic.functions import (
    DECAY,
    NORMAL,
    SIGMOID,
    SOFT_KINK,
    decay,
    inverse_root,
    reciprocal,
)
from cubecut.proofs.checker.arithmetic.integers import Array, Integers
from cubecut.proofs.checker.networks.activations import LIBRARY_ROUNDINGS, Activation

_SELU_SCALE = Fraction("1.0507009873554804934193349852946")
_SELU_ALPHA = Fraction("1.6732632423543772848170429916717")
"""These two, and the 0.044715 below, are part of the activations' definitions in PyTorch."""


@dataclass(frozen=True)
class Rectifier(Activation):
    """A smooth relative of the ReLU. Its slope is at most 2 in size, and its value at 0 below 1.

    The steepest is SELU, with scale * alpha < 1.76. The highest at 0 is softplus, with log 2.
    """

    function: Callable[[Enclosure], Enclosure]

    steepest, roundings = Fraction(2), LIBRARY_ROUNDINGS

    def at(self, z: Enclosure) -> Enclosure:
        return self.function(z)

    def reach(self, z: Enclosure) -> Enclosure:
        return (z * 0).widened(z.size * 2 + 1)


def _gelu_by_tanh(z: Enclosure) -> Enclosure:
    """z (1 + tanh(u)) / 2 = z sigmoid(2u), for u = sqrt(2 / pi) (z + 0.044715 z^3)."""
    low, high = map(Integers.of, series.inverse_root_of_two_pi(z.bits))
    # 2 sqrt(2 / pi) = 4 / sqrt(2 pi)
    factor = Enclosure.between(low, high, Fraction(4, 1 << z.bits), z.bits)
    return z * SIGMOID.at((z + z * z * z * Fraction("0.044715")) * factor)


def _mish(z: Enclosure) -> Enclosure:
    """z tanh(log(1 + e^z)) = z (2 / (1 + s^2) - 1), for s = sigmoid(-z)."""
    s = SIGMOID.at(-z)
    return z * (reciprocal(s * s + 1) * 2 - 1)


def _elu(z: Enclosure, alpha: Fraction = Fraction(1)) -> Enclosure:
    return z.positive_part + (DECAY.at((-z).positive_part) - 1) * alpha


class Square(Activation):
    roundings = 1

    def at(self, z: Enclosure) -> Enclosure:
        return z * z

    def reach(self, z: Enclosure) -> Enclosure:
        return z * z

    def scale(self, of_sums: int | None) -> int | None:
        return of_sums and of_sums**2


class InverseRoot(Activation):
    """Where its sum is not above 0, the network is neither right nor wrong."""

    def at(self, z: Enclosure) -> Enclosure:
        return inverse_root(z)


@dataclass(frozen=True)
class Softmax(Activation):
    """Over each of the `groups` of units, which stand side by side and have these sizes."""

    groups: tuple[int, ...]

    def at(self, z: Enclosure) -> Enclosure:
        """Its values at the centres, from which a group's largest is taken so that none overflows.

        The slopes of a value p have sizes that add up to 2 p (1 - p) <= 1/2. So it moves by at most
        half the largest radius in its group.
        """
        group = np.repeat(np.arange(len(self.groups)), self.groups)
        starts = np.cumsum([0, *self.groups[:-1]])

        def largest(array: Array) -> Array:
            return np.array([part.max(1) for part in np.split(array, starts[1:], 1)])[group].T

        powers = decay(z.exactly(z.centre.arranged(largest) - z.centre))
        shares = powers * reciprocal(powers.sums_from(starts)).columns(group)
        return shares.widened(z.exactly(z.radii.arranged(largest)) * Fraction(1, 2))


WITHOUT_STRIPS: dict[str, Activation] = {
    "gelu": Rectifier(lambda z: z * NORMAL.at(z)),
    "gelu_tanh": Rectifier(_gelu_by_tanh),
    "silu": Rectifier(lambda z: z * SIGMOID.at(z)),
    "softplus": Rectifier(lambda z: z.positive_part + SOFT_KINK.at(z)),
    "mish": Rectifier(_mish),
    "elu": Rectifier(_elu),
    "selu": Rectifier(lambda z: _elu(z, _SELU_ALPHA) * _SELU_SCALE),
    "square": Square(),
    "inverse_root": InverseRoot(),
}
