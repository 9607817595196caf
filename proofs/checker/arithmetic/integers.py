"""Arrays of integers that never overflow and are never rounded.

Each array carries a `bound` on the size of its entries, as a Python integer. An operation first
works out the bound of its result, and only then chooses how to compute: in 64-bit integers if the
bound fits, and otherwise in Python's integers.

This is the checker's only use of doubles. A sum of products runs in them if the sizes of all its
terms add up to less than 2^53. Then every product and every partial sum is an integer that a double
holds, so nothing is rounded, in any order of summation. Larger numbers are cut into halves first.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Flags = NDArray[np.bool_]
MACHINE_LIMIT = 1 << 62
"""int64 holds sizes below 2^63, so this leaves a bit to spare."""
DOUBLE_LIMIT = 1 << 53
"""A double has 53 binary digits, so it holds every integer up to this."""
_BITS_IN_A_PIECE = 20
"""About what halving ends with. It only guesses which of two exact ways is quicker."""


class Grid(NamedTuple):
    """Column units[i, j] is the sum over k of column left[i, k] times column right[j, k]."""

    units: Array
    left: Array
    right: Array


def _held(array: Array, bound: int) -> Array:
    return array.astype(np.int64 if bound < MACHINE_LIMIT else object, copy=False)


class Integers:
    """An array with at least one axis. No entry is larger in size than `bound`."""

    def __init__(self, array: Array, bound: int) -> None:
        self.array, self.bound = _held(array, bound), bound

    @classmethod
    def of(cls, values: "Array | Sequence[Any] | int") -> "Integers":
        array = values if isinstance(values, np.ndarray) else np.array(values, object, ndmin=1)
        return cls(array, max(int(array.max(initial=0)), -int(array.min(initial=0))))

    @cached_property
    def measured(self) -> "Integers":
        """The same entries, with the least bound."""
        return Integers.of(self.array)

    @cached_property
    def peaks(self) -> "Integers":
        """No less than the largest size along the first axis, which stays, with length 1."""
        least = self.array.min(0, keepdims=True, initial=0)
        return Integers.of(np.maximum(self.array.max(0, keepdims=True, initial=0), -least))

    @cached_property
    def transposed(self) -> "Integers":
        return Integers(self.array.T, self.bound)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.array.shape

    def arranged(self, layout: Callable[[Array], Array]) -> "Integers":
        """`layout` may pick, repeat or move entries, and must make no new ones."""
        return Integers(layout(self.array), self.bound)

    @classmethod
    def joined(cls, parts: Sequence["Integers"], axis: int) -> "Integers":
        bound = max(part.bound for part in parts)
        return cls(np.concatenate([_held(part.array, bound) for part in parts], axis), bound)

    def _with(self, other: "Integers", operation: Callable[..., Array], bound: int) -> "Integers":
        largest = max(bound, self.bound, other.bound)
        return Integers(operation(_held(self.array, largest), _held(other.array, largest)), bound)

    def __add__(self, other: "Integers") -> "Integers":
        return self._with(other, np.add, self.bound + other.bound)

    def __sub__(self, other: "Integers") -> "Integers":
        return self._with(other, np.subtract, self.bound + other.bound)

    def __mul__(self, other: "Integers") -> "Integers":
        return self._with(other, np.multiply, self.bound * other.bound)

    def __floordiv__(self, positive: "Integers") -> "Integers":
        return self._with(positive, np.floor_divide, self.bound)

    def maximum(self, other: "Integers") -> "Integers":
        return self._with(other, np.maximum, max(self.bound, other.bound))

    def minimum(self, other: "Integers") -> "Integers":
        return self._with(other, np.minimum, max(self.bound, other.bound))

    def times(self, factor: int) -> "Integers":
        return self if factor == 1 else self * Integers.of(factor)

    def __rshift__(self, places: int) -> "Integers":
        """Divided by 2^places, and rounded down."""
        enough = min(places, self.bound.bit_length())
        return Integers(self.array >> enough, -(-self.bound >> enough))

    def __lshift__(self, places: int) -> "Integers":
        bound = self.bound << places
        return Integers(_held(self.array, bound) << places, bound) if bound and places else self

    def split(self, places: int) -> tuple["Integers", "Integers"]:
        """High and low, where high * 2^places + low gives these, and 0 <= low < 2^places."""
        mask = (1 << places) - 1
        return self >> places, Integers(_held(self.array, max(self.bound, mask)) & mask, mask)

    def clipped(self, least: int, most: int) -> "Integers":
        bound = max(abs(least), abs(most))
        return Integers(_held(self.array, max(self.bound, bound)).clip(least, most), bound)

    def __neg__(self) -> "Integers":
        return Integers(-self.array, self.bound)

    def __abs__(self) -> "Integers":
        return self._sizes

    @cached_property
    def _sizes(self) -> "Integers":
        return Integers(abs(self.array), self.bound)

    def sum(self, axis: int) -> "Integers":
        """The axis stays, with length 1."""
        bound = self.bound * max(self.shape[axis], 1)
        return Integers(_held(self.array, bound).sum(axis, keepdims=True), bound)

    def sums_from(self, starts: Array) -> "Integers":
        """For each start, the sum of the columns from there to the next. They rise from 0."""
        bound = self.bound * int(np.diff(starts, append=self.shape[1]).max())
        groups = np.split(_held(self.array, bound), starts[1:], 1)
        return Integers(np.array([group.sum(1) for group in groups]).T, bound)

    def paired(self, other: "Integers", grids: Sequence[Grid], terms: int) -> "Integers":
        """Sums of so many products of a column of these with one of the other's.

        The `grids` name each column of the result once.
        """
        bound = self.bound * other.bound * terms
        largest = max(bound, self.bound, other.bound)
        width = sum(grid.units.size for grid in grids)
        is_reused = width * terms > 2 * (self.shape[1] + other.shape[1])  # that repays converting
        are_doubles = largest < DOUBLE_LIMIT and is_reused
        a, b = (x._doubles if are_doubles else _held(x.array, largest) for x in (self, other))
        found = _held(np.empty((width, len(a)), np.int64), largest)
        for units, left, right in grids:
            found[units] = np.einsum("ikr,jkr->ijr", a.T[left], b.T[right])
        return Integers(found.T, bound)

    def __matmul__(self, other: "Integers") -> "Integers":
        """Both have at least two axes."""
        terms = self.shape[-1]
        bound = self.bound * other.bound * terms
        if max(bound, self.bound, other.bound) < DOUBLE_LIMIT:
            return Integers((self._doubles @ other._doubles).astype(np.int64), bound)
        if self._pieces * other._pieces > terms:  # adding them up would cost more than it saves
            return self._with(other, np.matmul, bound)
        if self.bound >= other.bound:
            high, weight, low = self.halves
            return (high @ other).times(weight) + low @ other
        high, weight, low = other.halves
        return (self @ high).times(weight) + self @ low

    @cached_property
    def _doubles(self) -> Array:
        return self.array.astype(np.float64)

    @property
    def _pieces(self) -> int:
        return self.bound.bit_length() // _BITS_IN_A_PIECE + 1

    @cached_property
    def halves(self) -> tuple["Integers", int, "Integers"]:
        """High, weight and low, where high * weight + low gives these numbers."""
        places = self.bound.bit_length() // 2
        high, low = self.split(places)
        return high, 1 << places, low


ZERO, ONE = Integers.of(0), Integers.of(1)
