"""Functions whose values are irrational, applied to enclosures."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, cached_property
from math import isqrt

import numpy as np

from cubecut.proofs.checker.arithmetic import series
from cubecut.proofs.checker.arithmetic.enclosures import Enclosure
from cubecut.proofs.checker.arithmetic.integers import ONE, ZERO, Integers
from cubecut.proofs.checker.arithmetic.pooled import Pooled

MAX_CURVE_BITS = 272
_SPARE_BITS = 4
_TABLE_BITS, _LAST_KNOT = 26, 24
"""Beyond 24, each curve here is within e^-24 < 2^-26 of its limit: one unit of the table."""
_KNOT_BITS = 7
_FEWEST_FOR_THE_TABLE, _MOST_BITS_FOR_THE_TABLE = 512, 30
"""These decide only where the table is quicker than the series."""
_DIGIT_BITS = 11
_MOST_DEFECT = Fraction(1, 4)


class TooCoarse(Exception):
    """An enclosure reaches outside the domain of a function."""


@dataclass(frozen=True)
class Curve:
    """A function that `between` bounds at any point, as those of `series` do.

    The size of its slope is at most `steepest`. That of its second derivative is at most
    `curvature`, except at 0. Beyond -24 and beyond 24, it moves by less than 2^-26.
    """

    between: Callable[[int, int], tuple[int, int]]
    steepest: Fraction
    curvature: Fraction

    def at(self, x: Enclosure) -> Enclosure:
        """Its value at a point nearby, widened by as much as it can move from there."""
        are_many = x.centre.array.size >= _FEWEST_FOR_THE_TABLE
        is_bulk = isinstance(x, Pooled) or (are_many and x.bits <= _MOST_BITS_FOR_THE_TABLE)
        bits = _TABLE_BITS if is_bulk else min(x.bits + _SPARE_BITS, MAX_CURVE_BITS)
        x = x.in_units(Fraction(1, 1 << bits))
        if is_bulk:
            centre, error = self._interpolated(x.centre)
            nearby = replace(x, centre=centre, radius=error)
        else:
            low, high = np.frompyfunc(self.between, 2, 2)(x.centre.array.astype(object), bits)
            nearby = Enclosure.between(Integers.of(low), Integers.of(high), x.unit, x.bits)
        return nearby.widened(x.exactly(x.radius) * self.steepest)

    def _interpolated(self, x: Integers) -> tuple[Integers, Integers]:
        """Between knots h apart, it is within curvature * h^2 / 8 of its chord."""
        heights, rises, error = self._table
        end, places = _LAST_KNOT << _TABLE_BITS, _TABLE_BITS - _KNOT_BITS
        knot, past_it = (x.clipped(-end, end) + Integers.of(end)).split(places)
        height, rise = _looked_up(heights, knot), _looked_up(rises, knot)
        return height + (rise * past_it >> places), error

    @cached_property
    def _table(self) -> tuple[Integers, Integers, Integers]:
        """Its height at each knot, its rise to the next, and the error of a value from these."""
        last = _LAST_KNOT << _KNOT_BITS
        spacing = 1 << (_TABLE_BITS - _KNOT_BITS)
        bounds = [self.between(knot * spacing, _TABLE_BITS) for knot in range(-last, last + 2)]
        lows = np.array([low for low, _ in bounds])
        # curvature * h^2 / 8 in units of the table, rounded up
        sag = self.curvature * spacing**2 // (8 << _TABLE_BITS) + 1
        # One more for rounding the chord, and one for the tails.
        error = max(high - low for low, high in bounds) + sag + 2
        return Integers.of(lows), Integers.of(np.diff(lows)), Integers.of(error)


# The slope is s (1 - s) <= 1/4, and the second derivative at most 1 / (6 sqrt 3) < 1/10.
SIGMOID = Curve(series.sigmoid_between, Fraction(1, 4), Fraction(1, 10))
# Both derivatives have the size e^-|x| <= 1.
DECAY = Curve(series.decay_between, Fraction(1), Fraction(1))
# The density is at most 1 / sqrt(2 pi) < 2/5, and its slope at most 1 / sqrt(2 pi e) < 1/4.
NORMAL = Curve(series.normal_between, Fraction(2, 5), Fraction(1, 4))
# The slope has the size sigmoid(-|x|) <= 1/2, and the sigmoid's slope is at most 1/4.
SOFT_KINK = Curve(series.soft_kink_between, Fraction(1, 2), Fraction(1, 4))


def decay(x: Enclosure) -> Enclosure:
    """e^-x, for x from 0 on. If it is pooled: the product of that for each group of x's digits."""
    if not isinstance(x, Pooled):
        return DECAY.at(x)
    x = x.in_units(Fraction(1, 1 << x.bits))
    length, fine = x.bits + x.bits.bit_length(), x.bits // 2
    rest, t = x.centre.clipped(0, (1 << length) - 1).split(fine)
    # For the last digits, e^-t is within t^2 / 2 of 1 - t, and t^2 is below one unit.
    product = Pooled(Integers.of(1 << x.bits) - t, ONE, x.unit, x.bits)
    for place in range(fine, length, _DIGIT_BITS):
        rest, digit = rest.split(_DIGIT_BITS)
        lows, error = _decays(place, x.bits)
        product *= Pooled(_looked_up(lows, digit), error, x.unit, x.bits)
    # Its slope is at most 1 in size. The clip is past x = bits, where e^-x is below one unit.
    return product.widened(x.exactly(x.radius + ONE))


@cache
def _decays(place: int, bits: int) -> tuple[Integers, Integers]:
    """For each digit in this place a lower bound, and how far below the truth any of them is."""
    bounds = [series.decay_between(digit << place, bits) for digit in range(1 << _DIGIT_BITS)]
    lows = Integers.of([low for low, _ in bounds])
    return lows, Integers.of(max(high - low for low, high in bounds))


def _looked_up(table: Integers, places: Integers) -> Integers:
    return table.arranged(lambda entries: entries.take(places.array.T).T)


def reciprocal(x: Enclosure) -> Enclosure:
    """1 / x, for x above 0."""
    if isinstance(x, Pooled):
        # For x y = 1 + d it is y / (1 + d), and |1 / (1 + d) - 1| <= |d| / (1 - 1/4) <= 3|d| / 2.
        y = _near_reciprocal(x, x.bits - 1)
        return _corrected(y, x * y - 1, Fraction(3, 2))
    x = _positive(x.narrow)
    places = x.bits + x.high.bound.bit_length()  # so that each quotient has `bits` digits
    whole = Integers.of(1 << places)
    low, high = whole // x.high, -(-whole // x.low)
    return Enclosure.between(low, high, Fraction(1, whole.bound * x.unit), x.bits)


def inverse_root(x: Enclosure) -> Enclosure:
    """1 / sqrt(x), for x above 0."""
    if isinstance(x, Pooled):
        # For x y^2 = 1 + d it is y / sqrt(1 + d). That factor is convex in d, so it is farthest
        # from 1, for the size of d, at d = -1/4: by (sqrt(4/3) - 1) 4|d| < 5|d| / 8.
        y = _near_root(_near_reciprocal(x, 2 * x.bits - 2))
        return _corrected(y, x * y * y - 1, Fraction(5, 8))
    largest = int(_positive(x).high.bound * x.unit)
    places = x.bits + largest.bit_length() // 2 + 1  # so that each result has `bits` digits
    square = Integers.of(x.unit.denominator << 2 * places)
    low = _root(square // x.high.times(x.unit.numerator))
    high = _root(square // x.low.times(x.unit.numerator)) + ONE
    return Enclosure.between(low, high, Fraction(1, 1 << places), x.bits)


def _near_reciprocal(x: Pooled, bits: int) -> Pooled:
    """Exact numbers, none below 0, near 1 / x. The largest has about so many bits."""
    x = x.narrow
    least = int(x.centre.array.min(initial=x.centre.bound))
    if least <= 0:
        raise TooCoarse
    whole = 1 << (bits + least.bit_length() - 1)
    found = (Integers.of(whole) // x.centre).measured
    return Pooled(found, ZERO, Fraction(1, whole * x.unit), x.bits)


def _near_root(x: Pooled) -> Pooled:
    """Exact numbers, none below 0, that are near the roots if the unit is a power of two."""
    half, is_odd = divmod(x.unit.numerator.bit_length() - x.unit.denominator.bit_length(), 2)
    return Pooled(_root(x.centre << is_odd), ZERO, Fraction(2) ** half, x.bits)


def _corrected(guess: Pooled, defect: Enclosure, factor: Fraction) -> Enclosure:
    """For a truth within guess * factor * |defect| of the guess, if no defect is above 1/4."""
    worst = defect.exactly((defect.centre.peaks + defect.radius).measured)
    if worst.centre.bound * worst.unit > _MOST_DEFECT:
        raise TooCoarse
    return guess.widened(guess.exactly(guess.centre.peaks) * worst * factor)


def lengths(columns: Enclosure) -> Enclosure:
    """For each column, an exact number above 0 that is about its length."""
    near = columns.narrow.centre
    found = _root((near * near).sum(0)) + ONE
    return replace(columns.narrow, centre=found, radius=ZERO)


def _root(numbers: Integers) -> Integers:
    """Rounded down."""
    return Integers.of(np.frompyfunc(isqrt, 1, 1)(numbers.array))


def _positive(x: Enclosure) -> Enclosure:
    if (x.low.array <= 0).any():
        raise TooCoarse
    return x
