"""The classes of functions. The checker lists each one itself, up to symmetries of the inputs.

Every member is the image of a listed table under a permutation of the inputs, and with `flips`,
negations of inputs. A list that is too long only asks for more evidence.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import combinations, product

import numpy as np
from numpy.typing import NDArray

from cubecut.proofs.checker import cube
from cubecut.proofs.checker.fields import (
    Json,
    Rejected,
    integer,
    integers,
    record,
    tag,
    within_limit,
)

Tables = NDArray[np.uint64]
MOST_INPUTS = {"functions": 4, "monotone": 6, "threshold": 7}
MOST_THRESHOLD_INPUTS_WITHOUT_FLIPS = 5
_NOUNS = {"functions": "Boolean", "monotone": "monotone", "threshold": "threshold"}


@dataclass(frozen=True)
class FunctionClass:
    """The functions of x1..xn of one kind, the two constants among them."""

    name: str
    n: int

    @classmethod
    def read(cls, value: object) -> "FunctionClass":
        name = tag(value, "the class", "name", MOST_INPUTS)
        n = integer(record(value, "the class", ["name", "n"])["n"], "n", 1)
        within_limit(n, MOST_INPUTS[name], "the number of the class's inputs")
        return cls(name, n)

    def representatives(self, *, flips: bool) -> tuple[int, ...]:
        """Rising. Without `flips`, no input may be negated."""
        return _LISTS[self.name](self.n, flips)

    def require_member(self, table: int, plane: Json | None) -> None:
        """The `plane` shows a threshold function to be one."""
        if self.name == "monotone" and not _is_monotone(self.n, table):
            raise Rejected("the function is not monotone")
        if self.name == "threshold":
            fields = record(plane, "the plane", ["w", "b"])
            unit = cube.Plane(integers(fields["w"], "w", self.n), integer(fields["b"], "b"))
            if cube.above(unit) != table:
                raise Rejected("the plane does not compute the function")

    def __str__(self) -> str:
        return f"{_NOUNS[self.name]} function f of {self.n} input{'s' if self.n > 1 else ''}"


@cache
def _functions(n: int, flips: bool) -> tuple[int, ...]:
    return _least_of_orbits(n, np.arange(1 << (1 << n), dtype=np.uint64), flips)


@cache
def _monotone(n: int, _flips: bool) -> tuple[int, ...]:
    """A function is monotone if both halves are, and the lower one implies the upper one."""
    tables = np.array([0, 1], np.uint64)
    for j in range(n):
        halves = tables
        tables = np.concatenate([low | halves[halves & low == low] << (1 << j) for low in halves])
    return _least_of_orbits(n, tables, flips=False)  # a flip would leave the class


@cache
def _threshold(n: int, flips: bool) -> tuple[int, ...]:
    """Negate and permute inputs until w1 >= .. >= wn >= 0. The function is then regular."""
    tables = set(_asummable(n, _regular(n)))
    if not flips:
        most = MOST_THRESHOLD_INPUTS_WITHOUT_FLIPS
        within_limit(n, most, "with nonnegative weights, the number of the class's inputs")
        for j in range(n):
            tables |= set(_flipped(n, np.array(list(tables), np.uint64), j).tolist())
    return tuple(sorted(tables))


_LISTS: dict[str, Callable[[int, bool], tuple[int, ...]]] = {
    "functions": _functions,
    "monotone": _monotone,
    "threshold": _threshold,
}


def _is_monotone(n: int, table: int) -> bool:
    return not any(table << (1 << j) & ~table & up for j, up in enumerate(cube.upper_faces(n)))


def _least_of_orbits(n: int, tables: Tables, flips: bool) -> tuple[int, ...]:
    """The symmetries keep the set of `tables`. No image is below an orbit's least, so it stays."""
    # Exchanging each input in turn with itself or an earlier one gives every permutation.
    choices = product(*(range(j + 1) for j in range(n)))
    orders = [[(i, j) for j, i in enumerate(choice) if i < j] for choice in choices]
    orders.sort(key=len)  # for speed: single exchanges leave few tables
    for exchanges, negated in product(orders, range(1 << n if flips else 1)):
        images = tables
        for i, j in exchanges:
            images = _exchanged(n, images, i, j)
        for j in range(n):
            if negated >> j & 1:
                images = _flipped(n, images, j)
        tables = tables[tables <= images]
    return tuple(sorted(tables.tolist()))


def _exchanged(n: int, tables: Tables, i: int, j: int) -> Tables:
    """With the inputs i < j exchanged."""
    faces = cube.upper_faces(n)
    return _swapped(tables, faces[i] & ~faces[j], (1 << j) - (1 << i))


def _flipped(n: int, tables: Tables, j: int) -> Tables:
    return _swapped(tables, cube.all_corners(n) ^ cube.upper_faces(n)[j], 1 << j)


def _swapped(tables: Tables, corners: int, distance: int) -> Tables:
    """Each of the `corners` changes places with the one whose number is `distance` higher."""
    differ = (tables ^ tables >> distance) & corners
    return np.asarray(tables ^ differ ^ differ << distance, np.uint64)


def _regular(n: int) -> list[int]:
    """The functions that stay on if an input rises, or a true input moves one place towards x1."""

    def height(x: int) -> int:
        return sum(n - j for j in range(n) if x >> j & 1)

    tables = [0]
    for x in sorted(range(1 << n), key=height, reverse=True):  # both moves gain height
        raised = {x | 1 << j for j in range(n)} - {x}
        moved = {x ^ 0b11 << j for j in range(n - 1) if x >> j & 0b11 == 0b10}
        needed = sum(1 << y for y in raised | moved)
        tables += [table | 1 << x for table in tables if table & needed == needed]
    return tables


def _asummable(n: int, tables: list[int]) -> list[int]:
    """Those without a + b = c + d, a and b on, c and d off. Every plane's function is one."""
    on = np.array([[table >> x & 1 for table in tables] for x in range(1 << n)], bool)
    pairs_by_sum: dict[tuple[int, int], list[tuple[int, int]]] = {}
    for x, y in combinations(range(1 << n), 2):
        # A sum of corners is given by the inputs that are +1 in both, and in either.
        pairs_by_sum.setdefault((x & y, x | y), []).append((x, y))
    is_summable = np.zeros(len(tables), bool)
    for pairs in pairs_by_sum.values():
        first, second = on[np.array(pairs).T]
        is_summable |= (first & second).any(axis=0) & (~first & ~second).any(axis=0)
    return [table for table, fails in zip(tables, is_summable, strict=True) if not fails]
