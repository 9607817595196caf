"""Enclosures for many rows at once, in which each column has one radius for all its rows.

So only the centres cost time. They stay within a machine's words, since each unit is a power of
two and long products are rounded. As with any enclosure, that can make it wider, and never false.
"""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, reduce
from operator import add, mul

import numpy as np

from cubecut.proofs.checker.arithmetic.blocks import Blocks, Pairs, as_slice
from cubecut.proofs.checker.arithmetic.enclosures import Enclosure, Operand
from cubecut.proofs.checker.arithmetic.integers import MACHINE_LIMIT, ZERO, Array, Flags, Integers

Bilinear = Callable[[Integers, Integers], Integers]
_BITS_IN_A_SUM = 58
"""A sum of a few such numbers still fits a machine integer. Any number would be sound."""
_BITS_IN_A_PIECE, _SPARE_BITS, _NEGLIGIBLE, _NOISY = 20, 4, 64, 8
"""These decide only how quick and how tight long products and sums are."""
_LEAST_SAVING = 8
"""Looking weights up is quicker than a matrix product, if only one input in so many is 1."""


class Pooled(Enclosure):
    """Its centre has two axes. It is quickest if each column lies in one stretch of memory."""

    @classmethod
    def holding(cls, x: Enclosure) -> "Pooled":
        if not _is_power(x.unit):
            x = x.in_units(_power(_exponent(x.unit) + _length(x) - min(2 * x.bits, _BITS_IN_A_SUM)))
        radius = x.radius.peaks if len(x.radius.shape) > 1 else x.radius
        return cls(x.centre, radius, x.unit, x.bits)

    def _operand(self, other: Operand) -> "Pooled":
        other = super()._operand(other)
        return other if isinstance(other, Pooled) else Pooled.holding(other)

    @cached_property
    def radii(self) -> Integers:
        """One row."""
        return self.radius.arranged(lambda array: np.broadcast_to(array, (1, self.shape[-1])))

    def arranged(self, layout: Callable[[Array], Array]) -> Enclosure:
        return self.plain.arranged(layout)

    def sum(self, axis: int) -> Enclosure:
        return self.plain.sum(axis)

    @property
    def plain(self) -> Enclosure:
        return Enclosure(self.centre, self.radius, self.unit, self.bits)

    def columns(self, places: Array | slice) -> "Pooled":
        centre = self.centre.arranged(lambda array: array.T[places].T)
        radius = self.radii.arranged(lambda array: array[:, places])
        return Pooled(centre, radius, self.unit, self.bits)

    @cached_property
    def _narrowed(self) -> "Pooled":
        """One pass over the centres serves for their bound, and for their peaks after it."""
        peaks = self.centre.peaks
        centre, radius = Integers(self.centre.array, peaks.bound), self.radius.measured
        places = max(max(centre.bound, radius.bound).bit_length() - self.bits, 0)
        found = Pooled(centre, radius, self.unit, self.bits)._coarser(places)
        found.centre.peaks = -(-peaks >> places)  # rounded up, since a centre below 0 grows
        return found

    def in_units(self, unit: Fraction) -> "Pooled":
        if unit == self.unit:
            return self
        if not (_is_power(unit) and _is_power(self.unit)):
            found = self.plain.in_units(unit)
            return Pooled(found.centre, found.radius.peaks, unit, self.bits)
        places = _exponent(unit) - _exponent(self.unit)
        if places >= 0:
            return self._coarser(places)
        return Pooled(self.centre << -places, self.radius << -places, unit, self.bits)

    def __add__(self, other: Operand) -> "Pooled":
        a, b = _aligned([self, self._operand(other)])
        is_widening = not b.centre.bound and b.centre.array.size == 1
        centre = a.centre if is_widening else a.centre + b.centre
        return Pooled(centre, a.radius + b.radius, a.unit, self.bits)

    def __mul__(self, other: Operand) -> "Pooled":
        a, b = self.narrow, self._operand(other).narrow
        return a._bilinear(b, b.centre.peaks, b.radius, mul, terms=1)

    def in_blocks(self, weights: "Weights") -> "Pooled":
        """The matrix product."""
        b, blocks = weights.matrix, weights.blocks
        return self.narrow._bilinear(b, abs(b.centre), weights.radii, blocks.product, blocks.terms)

    def affine(self, weights: "Weights", biases: "Pooled") -> "Pooled":
        return self.in_blocks(weights) + biases

    def paired(self, other: "Pooled", pairs: Pairs) -> "Pooled":
        """The sums of products that the `pairs` name."""
        b = other.narrow
        return self.narrow._bilinear(b, b.centre.peaks, b.radii, pairs.product, pairs.terms)

    def _bilinear(
        self, other: Enclosure, sizes: Integers, radii: Integers, product: Bilinear, terms: int
    ) -> "Pooled":
        """Each entry of `product` is a sum of up to `terms` products, with a factor from each side.

        `sizes` and `radii` bound those of the other's centres and radii.
        """
        a, b, unit = self.centre, other.centre, self.unit * other.unit
        # (a + r)(b + s) - ab = r (b + s) + a s
        radius = product(self.radii, sizes + radii) if self.radius.bound else ZERO
        if radii.bound:
            radius += product(a.peaks, radii)
        bound = a.bound * b.bound * terms
        if bound < MACHINE_LIMIT:
            return Pooled(product(a, b), radius.measured, unit, self.bits)
        # Each product of two pieces is exact. Its last digits go, which loses less than 1.
        dropped = bound.bit_length() - min(self.bits + _SPARE_BITS, _BITS_IN_A_SUM)
        parts, lost = [], 0
        for (x, p), (y, q) in itertools.product(_pieces(a), _pieces(b)):
            most = -(-(x.bound * y.bound * terms << (p + q)) >> dropped)
            if most <= _NEGLIGIBLE:  # this product is left out, and all of it is lost
                lost += most
                continue
            part, places = product(x, y), dropped - p - q
            parts.append(part >> places if places > 0 else part << -places)
            lost += 1
        radius = Integers.of(lost) - (-radius >> dropped)
        return Pooled(reduce(add, parts), radius.measured, unit * (1 << dropped), self.bits)


def _pieces(numbers: Integers) -> list[tuple[Integers, int]]:
    """Each times 2 to its exponent, they add up to the numbers."""
    length = numbers.bound.bit_length()
    if length <= _BITS_IN_A_PIECE:
        return [(numbers, 0)]
    high, _, low = numbers.halves
    return [(high, length // 2), (low, 0)]


class Weights:
    """A matrix for `Pooled.in_blocks`. Each entry that is not marked as used is exactly 0."""

    def __init__(self, matrix: Pooled, is_used: Flags) -> None:
        self.matrix, self.is_used = matrix, is_used

    def to(self, bits: int) -> "Weights":
        return Weights(replace(self.matrix, bits=bits).narrow, self.is_used)

    @cached_property
    def blocks(self) -> Blocks:
        return Blocks(self.is_used)

    @cached_property
    def radii(self) -> Integers:
        return self.matrix.radii * Integers.of(self.is_used)


class FewOnes:
    """A matrix of 0s and 1s, as tokens give. Row i has its ones at the `places` in row i."""

    def __init__(self, places: Array) -> None:
        self.places = places

    @classmethod
    def of(cls, is_one: Flags) -> "FewOnes | None":
        """None unless the rows have equally many ones, and so few that this is quicker."""
        rows, width = is_one.shape
        count = np.count_nonzero(is_one[0])
        if not 0 < _LEAST_SAVING * count <= width or np.count_nonzero(is_one) != rows * count:
            return None
        places = np.flatnonzero(is_one).reshape(rows, count) - width * np.arange(rows)[:, None]
        return cls(places) if ((places >= 0) & (places < width)).all() else None

    def affine(self, weights: Weights, biases: Pooled) -> Pooled:
        """The matrix product plus a row of biases: it adds one row of weights for each one."""
        (matrix, biases), (rows, count) = _aligned([weights.matrix, biases]), self.places.shape
        bound = biases.centre.bound + count * matrix.centre.bound
        total = Integers(biases.centre.array.T.repeat(rows, axis=1), bound)
        terms = np.zeros(matrix.shape[1], int)
        for places in self.places.T:
            columns = np.flatnonzero(weights.is_used[places.min() : places.max() + 1].any(axis=0))
            total.array[as_slice(columns)] += matrix.centre.array.T[columns].take(places, axis=1)
            terms[columns] += 1
        radius = biases.radii + matrix.radii * Integers.of(terms)
        return Pooled(total.transposed, radius, matrix.unit, matrix.bits)


def side_by_side(parts: Sequence[Pooled]) -> Pooled:
    if len(parts) == 1:
        return parts[0]
    parts = _aligned(parts)
    centre = Integers.joined([part.centre for part in parts], 1)
    radius = Integers.joined([part.radii for part in parts], 1)
    return Pooled(centre, radius, parts[0].unit, parts[0].bits)


def _aligned(parts: Sequence[Pooled]) -> list[Pooled]:
    """In the finest of their units, unless a number would be too long, or its last digits noise."""
    present = [part for part in parts if _length(part)] or parts
    finest = min(_exponent(part.unit) for part in present)
    highest = max(_exponent(part.unit) + _length(part) for part in present)
    noise = [_exponent(part.unit) for part in parts if part.radius.bound > _NOISY]
    unit = _power(max(finest, highest - _BITS_IN_A_SUM, *noise))
    return [part.in_units(unit) if _length(part) else replace(part, unit=unit) for part in parts]


def _length(x: Enclosure) -> int:
    return (x.centre.bound + x.radius.bound).bit_length()


def _is_power(unit: Fraction) -> bool:
    return unit.numerator.bit_count() == unit.denominator.bit_count() == 1


def _exponent(unit: Fraction) -> int:
    """Its logarithm if it is a power of two, and otherwise within 1 of that."""
    return unit.numerator.bit_length() - unit.denominator.bit_length()


def _power(exponent: int) -> Fraction:
    return Fraction(1 << exponent) if exponent >= 0 else Fraction(1, 1 << -exponent)
