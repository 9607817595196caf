"""Symmetries of the cube, and canonical forms of functions under them."""

from dataclasses import dataclass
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


def stabiliser(function: BooleanFunction) -> NDArray[np.intp]:
    """The rows of `corner_maps` that keep a function, or turn it into its complement."""
    n = function.n
    values = signs_of(function)
    images = values[corner_maps(n)]
    keeps: cube.Flags = (images == values).all(axis=1) | (images == -values).all(axis=1)
    return corner_maps(n)[keeps]
