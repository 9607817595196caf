"""Arrays of real numbers that are known to lie within a radius of a centre.

Each operation encloses its true result, for any numbers within its operands. Factors are first
rounded to `bits` binary digits, and the radius grows by what that loses. Numbers that fit are not
rounded. So `bits` decides how tight an enclosure is, and never whether it holds.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, reduce
from math import gcd, lcm
from typing import Any, Self

import numpy as np

from cubecut.proofs.checker.arithmetic.integers import ONE, ZERO, Array, Integers

_BITS_IN_A_SUM = 60
"""A sum of two such numbers still fits a machine integer. Any number would be sound."""


@dataclass(frozen=True, eq=False)
class Enclosure:
    """Each number is within `radius` * `unit` of `centre` * `unit`.

    The `radius` broadcasts to the centre's shape, so that many rows can share it.
    """

    centre: Integers
    radius: Integers
    unit: Fraction
    bits: int

    @classmethod
    def of(cls, numerators: Integers, denominator: int, bits: int) -> "Enclosure":
        """These fractions: exactly if they fit, and otherwise rounded to a power of two."""
        if numerators.bound.bit_length() > bits:
            common = gcd(denominator, int(np.gcd.reduce(numerators.array, axis=None)))
            numerators = (numerators // Integers.of(common)).measured
            denominator //= common
        if numerators.bound.bit_length() <= bits:
            return cls(numerators, ZERO, Fraction(1, denominator), bits)
        # Each fraction is below 2^(exponent + bits) in size.
        exponent = numerators.bound.bit_length() - denominator.bit_length() + 1 - bits
        exact = cls(numerators, ZERO, Fraction(1, denominator), bits)
        return exact.in_units(Fraction(2) ** exponent)

    @classmethod
    def between(cls, low: Integers, high: Integers, unit: Fraction, bits: int) -> "Enclosure":
        return cls(low + high, high - low, unit * Fraction(1, 2), bits)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.centre.shape

    @cached_property
    def low(self) -> Integers:
        return self.centre - self.radius if self.radius.bound else self.centre

    @cached_property
    def high(self) -> Integers:
        return self.centre + self.radius if self.radius.bound else self.centre

    def exactly(self, centre: Integers) -> Self:
        """These numbers, in the same unit."""
        return type(self)(centre, ZERO, self.unit, self.bits)

    @property
    def lower(self) -> "Enclosure":
        return self.exactly(self.low)

    @property
    def upper(self) -> "Enclosure":
        return self.exactly(self.high)

    @cached_property
    def size(self) -> "Enclosure":
        """An upper bound on the size of each number."""
        return self.exactly(abs(self.centre) + self.radius)

    def arranged(self, layout: Callable[[Array], Array]) -> "Enclosure":
        """`layout` may pick, repeat or move entries, and must make no new ones."""
        radius = self.radii.arranged(layout) if self.radius.bound else ZERO
        return Enclosure(self.centre.arranged(layout), radius, self.unit, self.bits)

    def __getitem__(self, index: Any) -> "Enclosure":
        return self.arranged(lambda array: array[index])

    def columns(self, places: Array | slice) -> "Enclosure":
        return self[:, places]

    @cached_property
    def transposed(self) -> "Enclosure":
        return self.arranged(np.matrix_transpose)

    @cached_property
    def radii(self) -> Integers:
        """One for each number."""
        return self.radius.arranged(lambda array: np.broadcast_to(array, self.shape))

    def in_units(self, unit: Fraction) -> "Enclosure":
        ratio = Fraction(self.unit, unit)
        centre, radius = self.centre.times(ratio.numerator), self.radius.times(ratio.numerator)
        if ratio.denominator == 1:
            return Enclosure(centre, radius, unit, self.bits)
        divisor = Integers.of(ratio.denominator)
        whole = (centre // divisor).measured
        is_rounded = Integers.of((whole * divisor).array != centre.array)
        rounded_up = -(-radius // divisor)
        return Enclosure(whole, (rounded_up + is_rounded).measured, unit, self.bits)

    def _coarser(self, places: int) -> Self:
        if places <= 0:
            return self
        # The radius is rounded up, and gains 1 for rounding the centre down.
        radius = ONE - (-self.radius >> places)
        return type(self)(self.centre >> places, radius, self.unit * (1 << places), self.bits)

    @property
    def narrow(self) -> Self:
        """With at most `bits` digits. If it cached itself, its arrays would be freed late."""
        fits = max(self.centre.bound, self.radius.bound).bit_length() <= self.bits
        return self if fits else self._narrowed

    @cached_property
    def _narrowed(self) -> Self:
        tight = type(self)(self.centre.measured, self.radius.measured, self.unit, self.bits)
        digits = max(tight.centre.bound, tight.radius.bound).bit_length()
        return tight._coarser(digits - self.bits)

    def _operand(self, other: "Operand") -> "Enclosure":
        if not isinstance(other, Enclosure):
            return Enclosure.of(Integers.of(other.numerator), other.denominator, self.bits)
        return other if other.bits == self.bits else replace(other, bits=self.bits)

    def __neg__(self) -> "Enclosure":
        return type(self)(-self.centre, self.radius, self.unit, self.bits)

    def __add__(self, other: "Operand") -> "Enclosure":
        a, b = aligned([self, self._operand(other)])
        return Enclosure(a.centre + b.centre, _added(a.radius, b.radius), a.unit, self.bits)

    def __sub__(self, other: "Operand") -> "Enclosure":
        return self + -other

    def __mul__(self, other: "Operand") -> "Enclosure":
        a, b = self.narrow, self._operand(other).narrow
        # (a + r)(b + s) - ab = r (b + s) + a s
        radius = a.radius * b.size.centre if a.radius.bound else ZERO
        if b.radius.bound:
            radius = _added(radius, abs(a.centre) * b.radius)
        return Enclosure(a.centre * b.centre, radius, a.unit * b.unit, self.bits)

    def __matmul__(self, other: "Enclosure") -> "Enclosure":
        return self._product(other, abs)

    def through(self, weights: "Enclosure") -> "Enclosure":
        """As `@`, but quicker: all rows share one bound on what the weights' rounding does."""
        return self._product(weights, _largest_in_columns)

    def _product(self, other: "Enclosure", sizes: Callable[[Integers], Integers]) -> "Enclosure":
        a, b = self.narrow, self._operand(other).narrow
        radius = ZERO
        if a.radius.bound:
            in_rows = a.radius + Integers.of(np.zeros((1, a.shape[-1]), np.int64))
            radius = in_rows @ b.size.centre
        if b.radius.bound:
            radius = _added(radius, sizes(a.centre) @ b.radii)
        return Enclosure(a.centre @ b.centre, radius, a.unit * b.unit, self.bits)

    def sum(self, axis: int) -> "Enclosure":
        """The axis stays, with length 1."""
        return Enclosure(self.centre.sum(axis), self.radii.sum(axis), self.unit, self.bits)

    def sums_from(self, starts: Array) -> "Enclosure":
        """For each start, the sum of the columns from there to the next. They rise from 0."""
        centre, radius = self.centre.sums_from(starts), self.radii.sums_from(starts)
        return type(self)(centre, radius, self.unit, self.bits)

    def signed(self, signs: Array) -> "Enclosure":
        """Times -1, 0 or +1, with nothing rounded."""
        factors = Integers.of(signs)
        radius = self.radius if signs.all() else self.radius * abs(factors)
        return Enclosure(self.centre * factors, radius, self.unit, self.bits)

    @property
    def positive_part(self) -> "Enclosure":
        """max(x, 0), which moves no further than x does."""
        return type(self)(self.centre.maximum(ZERO), self.radius, self.unit, self.bits)

    def at_most(self, other: "Operand") -> "Enclosure":
        """min(x, other), which moves no further than the one of them that moves most."""
        a, b = aligned([self, self._operand(other)])
        return Enclosure(a.centre.minimum(b.centre), a.radius.maximum(b.radius), a.unit, self.bits)

    def at_least(self, other: "Operand") -> "Enclosure":
        return -(-self).at_most(-other)

    def widened(self, by: "Operand") -> "Enclosure":
        """It also holds every number that is no further from one of these than the size of `by`."""
        size = self._operand(by).size
        return self + Enclosure(ZERO, size.centre, size.unit, self.bits)

    def meet(self, other: "Enclosure") -> "Enclosure":
        """For two enclosures of the same numbers."""
        a, b = aligned([self, other])
        return Enclosure.between(a.low.maximum(b.low), a.high.minimum(b.high), a.unit, self.bits)

    def hull(self, axis: int) -> "Enclosure":
        """From the least to the largest along an axis, which goes."""
        low = self.low.arranged(lambda array: array.min(axis))
        high = self.high.arranged(lambda array: array.max(axis))
        return Enclosure.between(low, high, self.unit, self.bits)

    def in_parts_of(self, scale: int | None) -> "Enclosure":
        """For numbers that are known to be multiples of 1 / scale: both ends move in to one."""
        if scale is None or not self.radius.bound or self.unit * scale >= 1:
            return self
        ratio = self.unit * scale
        divisor = Integers.of(ratio.denominator)
        low = -(-self.low.times(ratio.numerator) // divisor).measured
        high = (self.high.times(ratio.numerator) // divisor).measured
        return Enclosure.between(low, high, Fraction(1, scale), self.bits)


Operand = Enclosure | Fraction | int


def aligned(parts: Sequence[Enclosure]) -> Sequence[Enclosure]:
    """In one unit. Digits that lie far below the largest number are rounded away first."""
    if all(part.unit == parts[0].unit for part in parts):
        return parts
    extents = [(part.centre.bound + part.radius.bound) * part.unit for part in parts]
    kept = max(_BITS_IN_A_SUM, 2 * parts[0].bits)
    parts = [
        part._coarser((max(extents) // part.unit).bit_length() - kept) if extent else part
        for part, extent in zip(parts, extents, strict=True)
    ]
    units = [part.unit for part, extent in zip(parts, extents, strict=True) if extent]
    unit = reduce(_common_unit, units or [parts[0].unit])
    return [
        part.in_units(unit) if extent else replace(part, unit=unit)
        for part, extent in zip(parts, extents, strict=True)
    ]


def joined(parts: Sequence[Enclosure], axis: int) -> Enclosure:
    parts = aligned(parts)
    centre = Integers.joined([part.centre for part in parts], axis)
    radius = Integers.joined([part.radii for part in parts], axis)
    return Enclosure(centre, radius, parts[0].unit, parts[0].bits)


def stacked(parts: Sequence[Enclosure]) -> Enclosure:
    """Along a new first axis."""
    return joined([part[None] for part in parts], 0)


def _common_unit(a: Fraction, b: Fraction) -> Fraction:
    return Fraction(gcd(a.numerator, b.numerator), lcm(a.denominator, b.denominator))


def _added(radius: Integers, other: Integers) -> Integers:
    if radius.bound and other.bound:
        return radius + other
    return radius if radius.bound else other


def _largest_in_columns(numbers: Integers) -> Integers:
    axes = tuple(range(len(numbers.shape) - 1))
    return abs(numbers).arranged(lambda array: array.max(axes, keepdims=True, initial=0))
