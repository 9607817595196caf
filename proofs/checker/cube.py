"""The cube in Python integers.

A set of corners is an integer with bit i for corner i. A set of edges is an integer with bit
j * 2^n + i for the edge that leaves corner i upwards along input j (counted from 0).
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from cubecut.proofs.checker.fields import within_limit

MAX_INPUTS = 24


class Plane(NamedTuple):
    w: list[int]
    b: int


def all_corners(n: int) -> int:
    within_limit(n, MAX_INPUTS, "the number of inputs")
    return (1 << (1 << n)) - 1


@lru_cache(maxsize=8)
def upper_faces(n: int) -> tuple[int, ...]:
    """For each input, the corners at which it is +1."""
    within_limit(n, MAX_INPUTS, "the number of inputs")
    faces: list[int] = []
    for j in range(n):
        size = 1 << j
        faces = [face | face << size for face in faces] + [all_corners(j) << size]
    return tuple(faces)


def edges_between(n: int, some: int, others: int) -> int:
    """The edges with one end in each of two sets of corners."""
    edges = 0
    for j, upper in enumerate(upper_faces(n)):
        step = 1 << j
        lower_ends = (some & (others >> step)) | (others & (some >> step))
        edges |= (lower_ends & ~upper) << (j << n)
    return edges


def sum_bits(weights: Sequence[int], bias: int) -> int:
    """Enough bits for any value of the sum, sign included."""
    return (sum(map(abs, weights)) + abs(bias) + 1).bit_length() + 1


def where_positive(n: int, sets: Sequence[int], weights: Sequence[int], bias: int) -> int:
    """The corners at which the bias, plus the weight of each set that holds them, is above 0.

    This adds at all corners at once, in two's complement: `digits[d]` is the set of corners whose
    running total has bit d. The total starts at bias - 1, so its sign bit gives the answer.
    """
    everywhere = all_corners(n)
    digits = [everywhere if (bias - 1) >> d & 1 else 0 for d in range(sum_bits(weights, bias))]
    for corners, weight in zip(sets, weights, strict=True):
        if weight:
            carry = 0
            for d, digit in enumerate(digits):
                addend = corners if weight >> d & 1 else 0
                digits[d] = digit ^ addend ^ carry
                carry = (digit & addend) | (carry & (digit ^ addend))
    return everywhere ^ digits[-1]


def above(plane: Plane) -> int:
    """The corners with w.x + b > 0."""
    n = len(plane.w)
    # An input is twice its bit, less 1.
    return where_positive(n, upper_faces(n), [2 * w for w in plane.w], plane.b - sum(plane.w))


def edges_cut(plane: Plane) -> int:
    below = above(Plane([-w for w in plane.w], -plane.b))
    return edges_between(len(plane.w), above(plane), below)


def coordinates(n: int, corner: int) -> list[int]:
    return [1 if corner >> j & 1 else -1 for j in range(n)]


def lowest_member(bits: int) -> int:
    return (bits & -bits).bit_length() - 1


def edge_ends(n: int, edge: int) -> tuple[int, int]:
    j, corner = divmod(edge, 1 << n)
    return corner, corner | 1 << j


def corner_text(n: int, corner: int) -> str:
    return "(" + ",".join(f"{x:+d}" for x in coordinates(n, corner)) + ")"
