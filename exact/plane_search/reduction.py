"""Ways to shrink the search: equal weights inside blocks, and symmetries among the planes."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.geometry import cube
from cubecut.exact.linear.units import grid_sums

MAX_POINTS = 1 << 14
Blocks = tuple[tuple[int, ...], ...]
Rows = NDArray[np.int64]
"""Planes as rows of integers: the weights, then the bias."""


@dataclass(frozen=True)
class Reduction:
    """`blocks` partitions the inputs (from 0). A plane has one weight for each block.

    With a `symmetry`, planes come in orbits: the next plane's weight j is this plane's weight
    `symmetry[j]`, counted from 1, and negated if that number is negative.
    """

    blocks: Blocks
    through_origin: bool = False
    symmetry: tuple[int, ...] = ()

    @property
    def sizes(self) -> tuple[int, ...]:
        return tuple(map(len, self.blocks))

    @property
    def n(self) -> int:
        return sum(self.sizes)

    @property
    def point_count(self) -> int:
        return prod(size + 1 for size in self.sizes)

    @property
    def is_usable(self) -> bool:
        """With even blocks alone, some corners lie on every plane through the origin."""
        avoids_ties = not self.through_origin or any(size % 2 for size in self.sizes)
        return avoids_ties and self.point_count <= MAX_POINTS

    @property
    def order(self) -> int:
        """How many planes make an orbit."""
        return len(self.orbit(np.arange(1, len(self.blocks) + 2)[None]))

    def points(self) -> Rows:
        """The sums of the blocks' inputs at each point of the grid, and a 1 for the bias."""
        sums = grid_sums(self.sizes)
        return np.column_stack([sums, np.ones(len(sums), np.int64)])

    def number(self, points: Rows) -> NDArray[np.intp]:
        """Which rows of `points()` these are."""
        counts = (points[..., : len(self.blocks)] + self.sizes) // 2
        radices = np.cumprod([1, *(size + 1 for size in self.sizes[:-1])])
        return np.asarray(counts @ radices)

    def point_of_corner(self) -> NDArray[np.intp]:
        corners = cube.corners(self.n)
        return self.number(np.column_stack([corners[:, b].sum(axis=1) for b in self.blocks]))

    def orbit(self, rows: Rows) -> list[Rows]:
        """Planes or points in the blocks' coordinates, and then their images in turn."""
        identity = np.arange(1, len(self.blocks) + 2)
        step = power = np.array([*self.symmetry, identity[-1]]) if self.symmetry else identity
        images = [rows]
        while (power != identity).any():
            images.append(rows[..., abs(power) - 1] * np.sign(power))
            power = power[abs(step) - 1] * np.sign(step)
        return images

    def expand(self, rows: Rows) -> Rows:
        """From one weight for each block to one for each input."""
        block_of = {j: number for number, block in enumerate(self.blocks) for j in block}
        return rows[:, [*(block_of[j] for j in range(self.n)), -1]]

    def contract(self, rows: Rows) -> Rows:
        """From one weight for each input to that of each block's first."""
        return rows[:, [*(block[0] for block in self.blocks), -1]]

    def __str__(self) -> str:
        parts = ["blocks " + ",".join(map(str, self.sizes))]
        if self.through_origin:
            parts.append("through the origin")
        if self.symmetry:
            parts.append("symmetry " + ",".join(map(str, self.symmetry)))
        return "; ".join(parts)


def runs(sizes: Sequence[int]) -> Blocks:
    """Blocks of these sizes, from the first input on."""
    ends = np.cumsum(sizes).tolist()
    return tuple(tuple(range(end - size, end)) for size, end in zip(sizes, ends, strict=True))


def equal_columns(planes: Sequence[Sequence[object]], n: int) -> Blocks:
    """The coarsest blocks that these planes' weights obey."""
    blocks: dict[tuple[object, ...], list[int]] = {}
    for j in range(n):
        blocks.setdefault(tuple(plane[j] for plane in planes), []).append(j)
    return tuple(map(tuple, blocks.values()))
