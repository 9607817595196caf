"""The checker's one home of each activation.

`at` encloses its values, and suits sums that are known closely. `strip` suits a wide range of sums.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from cubecut.proofs.checker.arithmetic.enclosures import Enclosure, aligned, stacked
from cubecut.proofs.checker.arithmetic.functions import MAX_CURVE_BITS, SIGMOID
from cubecut.proofs.checker.arithmetic.integers import ONE, ZERO, Flags, Integers
from cubecut.proofs.checker.fields import Rejected

_LAST_KNOT = 8
"""A sigmoid's strip has a knot at each half, up to this on either side. Any knots would do."""
_WIDEST_SLOPED = 8
_SAG = SIGMOID.curvature * Fraction(1, 8)
"""Between knots h apart, a curve is within curvature * h^2 / 8 of its chord."""
_OF_A_LEAK = 3
"""Roundings: of the slope to the format, of the sum, and of their product."""

LIBRARY_ROUNDINGS = 16
"""What is assumed of a library's sigmoid or other curve: it errs by so many unit roundoffs."""


@dataclass(frozen=True)
class Strip:
    """Over a range of sums z, a unit's value lies in `values`, and also in slope * z + offset."""

    values: Enclosure
    slope: Enclosure
    offset: Enclosure


class Activation(ABC):
    steepest: Fraction | None = None
    """The largest size of its slope; None if it jumps, or has no largest."""
    roundings: int | None = None
    """In floats, its value is off by at most this many times the unit roundoff, as a share of the
    size that `reach` gives. None if nothing is assumed of that."""

    @abstractmethod
    def at(self, z: Enclosure) -> Enclosure: ...

    def strip(self, z: Enclosure) -> Strip:
        raise Rejected("such units have no bounds over a face, so it must be listed")

    def bends(self, z: Enclosure) -> Flags:
        """Where a narrower range of sums would give a thinner strip."""
        return np.asarray((z.low.array <= 0) & (z.high.array >= 0) & (z.low.array < z.high.array))

    def reach(self, z: Enclosure) -> Enclosure:
        """Its values over a wide range of sums."""
        return self.strip(z).values

    def scale(self, of_sums: int | None) -> int | None:
        """If its sums are multiples of 1 / `of_sums`, its values are multiples of 1 / this."""
        return None


@dataclass(frozen=True)
class Kinked(Activation):
    """z above 0, and `leak` times z below: ReLU, leaky ReLU, or linear."""

    leak: Fraction

    def __post_init__(self) -> None:
        object.__setattr__(self, "steepest", max(Fraction(1), abs(self.leak)))
        object.__setattr__(self, "roundings", 0 if self.leak in (0, 1) else _OF_A_LEAK)

    def at(self, z: Enclosure) -> Enclosure:
        if self.leak == 1:
            return z
        if self.leak == 0:
            return z.positive_part
        return z.positive_part - (-z).positive_part * self.leak

    def strip(self, z: Enclosure) -> Strip:
        """With the slope of the chord."""
        z = z.narrow
        above, below = z.high.maximum(ZERO), (-z.low).maximum(ZERO)
        chord = _share(above, above + below, z.bits)
        if self.leak:
            chord = (chord * (1 - self.leak) + self.leak).narrow
        return self.strip_with(z, chord.exactly(chord.centre))

    def strip_with(self, z: Enclosure, slope: Enclosure) -> Strip:
        """The graph is straight between the ends of the range and the kink."""
        kink = z.exactly(z.low.maximum(ZERO).minimum(z.high))
        points = stacked([z.lower, kink, z.upper])
        heights = self.at(points)
        return Strip(heights.hull(0), slope, (heights - points * slope).hull(0))

    def scale(self, of_sums: int | None) -> int | None:
        return of_sums and of_sums * self.leak.denominator


class Step(Activation):
    """1 above 0, and otherwise 0."""

    roundings = 0

    def at(self, z: Enclosure) -> Enclosure:
        low, high = Integers.of(z.low.array > 0), Integers.of(z.high.array > 0)
        if (low.array == high.array).all():
            return Enclosure(low, ZERO, Fraction(1), z.bits)
        return Enclosure.between(low, high, Fraction(1), z.bits)

    def strip(self, z: Enclosure) -> Strip:
        values = self.at(z)
        return Strip(values, values.exactly(values.centre * ZERO), values)

    def scale(self, of_sums: int | None) -> int:
        return 1


class Sign(Step):
    """+1 above 0, -1 below, and 0 at 0."""

    def at(self, z: Enclosure) -> Enclosure:
        return super().at(z) - super().at(-z)


@dataclass(frozen=True)
class Sigmoid(Activation):
    """s * sigmoid(s z) - (s - 1), which is the sigmoid for a `stretch` s of 1, and tanh for 2."""

    stretch: int

    def __post_init__(self) -> None:
        object.__setattr__(self, "steepest", self.stretch**2 * SIGMOID.steepest)
        object.__setattr__(self, "roundings", LIBRARY_ROUNDINGS)

    def at(self, z: Enclosure) -> Enclosure:
        sigmoids = SIGMOID.at(z * self.stretch)
        if z.bits >= MAX_CURVE_BITS:  # a tie may hang on this
            sigmoids = sigmoids.meet(Enclosure.between(ZERO, ONE, Fraction(1), z.bits))
        return self._stretched(sigmoids)

    def _stretched(self, sigmoids: Enclosure) -> Enclosure:
        return sigmoids if self.stretch == 1 else sigmoids + sigmoids - 1

    def strip(self, z: Enclosure) -> Strip:
        """Between knots h apart, the sigmoid is within h^2/80 of its chord, and within its rise.

        Over a wide range it looks like a step, and gets the slope 0.
        """
        x = z * self.stretch
        halves = np.arange(-2 * _LAST_KNOT, 2 * _LAST_KNOT + 1).reshape(-1, 1, 1)
        inner = Enclosure.of(Integers.of(halves), 2, z.bits).at_least(x.lower).at_most(x.upper)
        knots = stacked([x.lower, *(inner[i] for i in range(len(halves))), x.upper])
        heights = SIGMOID.at(knots)
        # For a gap of 16 the sag is above 1, and so above any rise. Wider gaps can count as 16.
        gaps = (knots[1:] - knots[:-1]).at_most(2 * _LAST_KNOT)
        slack = (gaps * gaps * _SAG).at_most(heights[1:] - heights[:-1])
        rise, span = aligned([heights[-1] - heights[0], x.upper - x.lower])
        is_sloped = (span - _WIDEST_SLOPED).centre.array <= 0
        slope = _share(rise.centre, span.centre, z.bits).signed(is_sloped)
        offsets = heights - knots * slope
        ends = stacked([offsets[:-1], offsets[1:]]).hull(0)
        values = stacked([heights[0].lower.positive_part, heights[-1].upper.at_most(1)]).hull(0)
        offset = self._stretched(ends.widened(slack).hull(0))
        return Strip(self._stretched(values), slope * self.stretch**2, offset)

    def bends(self, z: Enclosure) -> Flags:
        return np.asarray(z.low.array < z.high.array)

    def reach(self, z: Enclosure) -> Enclosure:
        return self._stretched(Enclosure.between(ZERO, ONE, Fraction(1), z.bits) + z * 0)


WITH_STRIPS: dict[str, Activation] = {
    "step": Step(),
    "sign": Sign(),
    "relu": Kinked(Fraction(0)),
    "sigmoid": Sigmoid(1),
    "tanh": Sigmoid(2),
    "linear": Kinked(Fraction(1)),
}
"""Those that have no slope of their own, as a leaky ReLU has."""


def _share(part: Integers, whole: Integers, bits: int) -> Enclosure:
    """An exact number from 0 to 1 that is about part / whole. Any would do for a slope."""
    one = 1 << bits - 1
    found = part.maximum(ZERO).times(one) // whole.maximum(ONE)
    return Enclosure(found.minimum(Integers.of(one)).measured, ZERO, Fraction(1, one), bits)
