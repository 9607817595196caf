"""Activations between integers. A layer's scales say what those integers stand for.

Each has an `outline` over a range of sums: points whose convex hull holds its graph there.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

Point = tuple[int, int]
Range = tuple[list[int], list[int]]
"""For each unit of a layer, a lower and an upper bound."""
_LAST_KNOT = 8


@dataclass(frozen=True)
class Kinked:
    """The sum times one slope up to 0, and another above: ReLU, leaky ReLU, or linear."""

    below: int
    above: int

    def at(self, sums: list[int]) -> list[int]:
        below, above = self.below, self.above
        if (below, above) == (0, 1):
            return [z if z > 0 else 0 for z in sums]
        return [z * (above if z > 0 else below) for z in sums]

    def values(self, low: list[int], high: list[int]) -> Range:
        if low == high:
            exact = self.at(low)
            return exact, exact
        heights = [[y for _, y in self.outline(a, b)] for a, b in zip(low, high, strict=True)]
        return list(map(min, heights)), list(map(max, heights))

    def outline(self, low: int, high: int) -> list[Point]:
        ends = [(z, z * (self.above if z > 0 else self.below)) for z in (low, high)]
        return [*ends, (0, 0)] if low < 0 < high else ends


@dataclass(frozen=True)
class Step:
    """`one` above 0, and otherwise 0."""

    one: int

    def values(self, low: list[int], high: list[int]) -> Range:
        return [self.one * (z > 0) for z in low], [self.one * (z > 0) for z in high]

    def outline(self, low: int, high: int) -> list[Point]:
        ends = [(z, self.one * (z > 0)) for z in (low, high)]
        return [*ends, (0, 0), (0, self.one)] if low <= 0 < high else ends


@dataclass(frozen=True)
class Sigmoid:
    """s * sigmoid(s z) - (s - 1), which is the sigmoid for a `stretch` s of 1, and tanh for 2.

    Sums and values are in parts of `one`, a multiple of 2^(precision + 1). The sigmoid is taken on
    a grid of 2^-precision, and ranges are rounded outwards to it.
    """

    one: int
    precision: int
    stretch: int

    @property
    def grid(self) -> int:
        return (self.one >> self.precision) // self.stretch

    def values(self, low: list[int], high: list[int]) -> Range:
        grid, bits = self.grid, self.precision
        return (
            self._scaled([sigmoid_between(z // grid, bits)[0] for z in low]),
            self._scaled([sigmoid_between(-(-z // grid), bits)[1] for z in high]),
        )

    def outline(self, low: int, high: int) -> list[Point]:
        """Between knots h apart, the graph is within h^2/80 of its chord, since |sigmoid''| < 1/10.

        As it rises, it is also within its whole rise.
        """
        grid, bits = self.grid, self.precision
        first, last = low // grid, -(-high // grid)
        halves = range(-_LAST_KNOT << bits, (_LAST_KNOT << bits) + 1, 1 << (bits - 1))
        sums, heights = [], []
        for a, b in pairwise([first, *(knot for knot in halves if first < knot < last), last]):
            (a_low, a_high), (b_low, b_high) = sigmoid_between(a, bits), sigmoid_between(b, bits)
            slack = min(-(-((b - a) ** 2) // (80 << bits)), b_high - a_low)
            sums += [a * grid, a * grid, b * grid, b * grid]
            heights += [a_low - slack, a_high + slack, b_low - slack, b_high + slack]
        return list(zip(sums, self._scaled(heights), strict=True))

    def _scaled(self, sigmoids: list[int]) -> list[int]:
        factor, shift = (self.one >> self.precision) * self.stretch, (self.stretch - 1) * self.one
        return [value * factor - shift for value in sigmoids]


Activation = Kinked | Step | Sigmoid


@lru_cache(maxsize=1 << 19)
def sigmoid_between(x: int, bits: int) -> tuple[int, int]:
    """Bounds on 1 / (1 + e^-x), with x and the bounds in parts of 2^bits.

    For 0 <= x <= N, (1 - x/N)^N <= e^-x <= (1 + x/N)^-N. N is a power of two, and each squaring is
    rounded outwards.
    """
    whole = 1 << bits
    if x < 0:
        low, high = sigmoid_between(-x, bits)
        return whole - high, whole - low
    if x > bits * whole:  # e^-x < 2^-bits
        return whole - 1, whole
    squarings = bits + 4
    places = 2 * squarings
    one, part = 1 << places, x << (places - bits - squarings)
    low, high = one - part, -(-one * one // (one + part))
    for _ in range(squarings):
        low, high = low * low >> places, -(-high * high >> places)
    return whole * one // (one + high), -(-whole * one // (one + low))
