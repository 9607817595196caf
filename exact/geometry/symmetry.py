"""Symmetries of the cube, and canonical forms of functions under them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.geometry import cube
from cubecut.exact.geometry.function import BooleanFunction, signs_of
from cubecut.exact.geometry.plane import Plane
from cubecut.runtime.errors import BadInput, require_integer

MAX_CANONICAL_INPUTS = 10
CLASSES = ("np", "npn")


@dataclass(frozen=True)
class Symmetry:
    """New input j is old input `order[j]` (both from 0), times `signs[j]`."""

    order: tuple[int, ...]
    signs: tuple[int, ...]
    negates_output: bool = False

    def __post_init__(self) -> None:
        if sorted(self.order) != list(range(len(self.signs))) or not set(self.signs) <= {-1, 1}:
            raise BadInput("a symmetry needs a permutation of 0..n-1, and n signs of -1 or +1")

    @classmethod
    def of_corner_map(cls, old: NDArray[np.intp]) -> "Symmetry":
        """The one that gives each corner i what corner `old[i]` had."""
        first, n = int(old[0]), len(old).bit_length() - 1
        order = tuple((int(old[1 << j]) ^ first).bit_length() - 1 for j in range(n))
        return cls(order, tuple(-1 if first >> j & 1 else 1 for j in order))

    def apply(self, function: BooleanFunction) -> BooleanFunction:
        n = require_integer("the number of inputs", function.n, len(self.order), len(self.order))
        old = (cube.corners(n) * self.signs > 0) @ (1 << np.array(self.order))
        table = function.zeros if self.negates_output else function.table
        moved = (cube.to_mask(cube.to_flags(n, mask)[old]) for mask in (table, function.dont_care))
        return BooleanFunction(n, next(moved), next(moved))

    def move(self, plane: Plane) -> Plane:
        """The plane in the new inputs. Its unit is not negated."""
        weights = [sign * plane.w[old] for old, sign in zip(self.order, self.signs, strict=True)]
        return Plane(weights, plane.b)

    def then(self, other: "Symmetry") -> "Symmetry":
        order = tuple(self.order[j] for j in other.order)
        signs = (sign * self.signs[j] for j, sign in zip(other.order, other.signs, strict=True))
        return Symmetry(order, tuple(signs), self.negates_output != other.negates_output)

    def inverse(self) -> "Symmetry":
        order = tuple(self.order.index(j) for j in range(len(self.order)))
        return Symmetry(order, tuple(self.signs[j] for j in order), self.negates_output)


@dataclass(frozen=True)
class CanonicalForm:
    """`symmetry.apply(f)` is `function`."""

    function: BooleanFunction
    symmetry: Symmetry


def least_in_class(start: BooleanFunction, classes: str) -> CanonicalForm:
    """A table's top 2^j bits depend only on the signs and on the first j inputs chosen.

    So inputs are chosen one at a time, and only the choices that keep those bits least go on.
    """
    n = require_integer(
        "the number of inputs for a canonical form", start.n, 1, MAX_CANONICAL_INPUTS
    )
    identity = tuple(range(n))
    # (table, don't-cares) -> (order, mask of the negated old inputs, whether the output is negated)
    states = {(start.table, start.dont_care): (identity, 0, False)}
    if classes == "npn":
        states.setdefault((start.zeros, start.dont_care), (identity, 0, True))
    for j in range(n):
        for (table, dont_care), (_, negated, output) in list(states.items()):
            flipped = negate_input(n, table, j), negate_input(n, dont_care, j)
            states.setdefault(flipped, (identity, negated | 1 << j, output))
    for j in range(n):
        choices = {}
        for (table, dont_care), (order, negated, output) in states.items():
            for i in range(j, n):
                swapped = list(order)
                swapped[i], swapped[j] = order[j], order[i]
                masks = swap_inputs(n, table, j, i), swap_inputs(n, dont_care, j, i)
                choices[masks] = (tuple(swapped), negated, output)
        shift = (1 << n) - (2 << j)
        tops = {masks: (masks[0] >> shift, masks[1] >> shift) for masks in choices}
        least = min(tops.values())
        states = {masks: how for masks, how in choices.items() if tops[masks] == least}
    ((masks, (order, negated, output)),) = states.items()
    signs = tuple(-1 if negated >> old & 1 else 1 for old in order)
    return CanonicalForm(BooleanFunction(n, *masks), Symmetry(order, signs, output))


def negate_input(n: int, mask: int, j: int) -> int:
    upper = mask & cube.upper_face(n, j)
    return upper >> (1 << j) | (mask ^ upper) << (1 << j)


def swap_inputs(n: int, mask: int, low: int, high: int) -> int:
    distance = (1 << high) - (1 << low)
    moving = (mask ^ mask >> distance) & cube.upper_face(n, low) & ~cube.upper_face(n, high)
    return mask ^ moving ^ moving << distance


def interchangeable(function: BooleanFunction, low: int, high: int, sign: int = 1) -> bool:
    """Does the function stay the same when x_low and sign * x_high trade places?"""
    n = function.n
    for mask in (function.table, function.dont_care):
        mask = negate_input(n, mask, high) if sign < 0 else mask
        if swap_inputs(n, mask, low, high) != mask:
            return False
    return True


@cache
def corner_maps(n: int) -> NDArray[np.intp]:
    """All 2^n n! symmetries of a small cube: each row says where every corner goes."""
    numbers = np.arange(1 << n)
    moved = (cube.corners(n) > 0) @ (1 << np.array(list(permutations(range(n))))).T
    return np.asarray(moved.T[:, None, :] ^ numbers[:, None]).reshape(-1, 1 << n)


def stabiliser(*functions: BooleanFunction) -> NDArray[np.intp]:
    """The rows of `corner_maps` that keep each function, or turn it into its complement."""
    maps = corner_maps(functions[0].n)
    for values in map(signs_of, functions):
        images = values[maps]
        maps = maps[(images == values).all(axis=1) | (images == -values).all(axis=1)]
    return maps


@dataclass(frozen=True)
class CanonicalUnits:
    """Row i of `tables` has the values of the given unit `order[i]`, after the `symmetry`.

    Equal sets of units are equal here, whatever moved them.
    """

    tables: tuple[tuple[int, ...], ...]
    layers: tuple[int, ...]
    symmetry: Symmetry = field(compare=False)
    order: tuple[int, ...] = field(compare=False)


def canonical_units(
    tables: NDArray[np.int64],
    maps: NDArray[np.intp],
    *,
    are_splits: bool,
    layers: Sequence[int] | None = None,
) -> CanonicalUnits:
    """The least image of a set of units under a group of `corner_maps`.

    A unit is its row of `tables`: a whole number, at least 0, at each corner. A split has no
    orientation, so it is turned to be off at corner 0. Units are ordered by their `layers`, and
    then as truth tables are, from the last corner down.
    """
    count, corners = tables.shape
    if not count:
        return CanonicalUnits((), (), Symmetry.of_corner_map(maps[0]), ())
    layers = layers or [1] * count
    # Big-endian numbers sort as their bytes do.
    digit = np.min_scalar_type(max(tables.max(), *layers)).newbyteorder(">")
    images = np.empty((len(maps), count, 1 + corners), digit)
    images[:, :, 0] = layers
    images[:, :, :0:-1] = tables.astype(digit)[:, maps].swapaxes(0, 1)
    if are_splits:
        images[:, :, 1:] ^= images[:, :, -1:]
    units = images.view(f"S{images[0, 0].nbytes}")[:, :, 0]
    least = np.sort(units, axis=1).view(f"S{images[0].nbytes}").argmin()
    order = np.argsort(units[least], kind="stable")
    return CanonicalUnits(
        tuple(map(tuple, images[least, order, :0:-1].tolist())),
        tuple(sorted(layers)),
        Symmetry.of_corner_map(maps[least]),
        tuple(order.tolist()),
    )
