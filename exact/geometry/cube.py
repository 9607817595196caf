"""Corners of the cube {-1,+1}^n, and sets of them.

Corner number i has x_j = +1 where bit j-1 of i is set. A set of corners is an integer with bit i
for corner i, called a mask, or an array of 2^n flags.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from cubecut.runtime.errors import require_integer

MAX_INPUTS = 20
MAX_COUNTED_INPUTS = 24

Corner = tuple[int, ...]
Edge = tuple[Corner, Corner]
Flags = NDArray[np.bool_]


def corners(n: int) -> NDArray[np.int8]:
    """All corners in order, one in each row.

    >>> corners(2).tolist()
    [[-1, -1], [1, -1], [-1, 1], [1, 1]]
    """
    return coordinates(n, np.arange(1 << require_integer("n", n, 1, MAX_INPUTS)))


def coordinates(n: int, numbers: NDArray[np.integer]) -> NDArray[np.int8]:
    as_bytes = numbers.astype("<u8").reshape(-1, 1).view(np.uint8)
    return np.unpackbits(as_bytes, axis=1, count=n, bitorder="little").astype(np.int8) * 2 - 1


def corner(n: int, number: int) -> Corner:
    return tuple(1 if number >> j & 1 else -1 for j in range(n))


def corner_number(x: Sequence[int]) -> int:
    return sum(1 << j for j, value in enumerate(x) if value > 0)


def corner_text(x: Sequence[int]) -> str:
    return "(" + ",".join(f"{value:+d}" for value in x) + ")"


def edge_text(edge: Edge) -> str:
    return "-".join(map(corner_text, edge))


def default_names(n: int) -> tuple[str, ...]:
    return tuple(f"x{j}" for j in range(1, n + 1))


def everywhere(n: int) -> int:
    return (1 << (1 << n)) - 1


def to_mask(flags: Flags) -> int:
    return int.from_bytes(np.packbits(flags, axis=None, bitorder="little").tobytes(), "little")


def to_flags(n: int, mask: int) -> Flags:
    packed = np.frombuffer(mask.to_bytes(((1 << n) + 7) // 8, "little"), np.uint8)
    return np.unpackbits(packed, count=1 << n, bitorder="little").view(np.bool_)


def members(mask: int) -> Iterator[int]:
    """The corner numbers in a mask, lazily and in order."""
    bits = f"{mask:b}"[::-1]
    position = -1
    while (position := bits.find("1", position + 1)) >= 0:
        yield position


@lru_cache(maxsize=256)
def upper_face(n: int, j: int) -> int:
    """The mask of the corners at which input j, counted from 0, is +1."""
    mask = everywhere(j) << (1 << j)
    for higher in range(j + 1, n):
        mask |= mask << (1 << higher)
    return mask


def edges_along(n: int, j: int, some: int, others: int) -> int:
    """The lower ends of the edges along input j that have one end in each mask."""
    step = 1 << j
    return ((some & others >> step) | (others & some >> step)) & upper_face(n, j) >> step


def count_edges(n: int, some: int, others: int) -> int:
    return sum(edges_along(n, j, some, others).bit_count() for j in range(n))


def subset_sums(weights: Sequence[int], start: int = 0) -> list[int]:
    """start + w.x at every corner, in order."""
    values = [start]
    for weight in weights:
        values = [value - weight for value in values] + [value + weight for value in values]
    return values


def subcube(term: str) -> int:
    """The mask of the corners that fit a 0, 1 or - for each input, x1 first."""
    mask = 1
    for j, entry in enumerate(term):
        mask = (mask if entry != "1" else 0) | (mask << (1 << j) if entry != "0" else 0)
    return mask


def natural_order(name: str) -> list[tuple[int, str]]:
    """A sort key under which a2 comes before a10."""
    parts = re.split("([0-9]+)", name)
    return [(len(part) if position % 2 else 0, part) for position, part in enumerate(parts)]
