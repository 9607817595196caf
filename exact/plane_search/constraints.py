"""Cutting edges and computing a function, as one covering problem on a reduction's grid.

A *constraint* is a pair of points that planes should part, and weighs as much as the edges or
corners that it stands for. An edge's constraint has the edge's ends. A corner's constraint pairs it
with an *anchor*, an extra point that every plane leaves off (for target 1) or on (for target 0).
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.geometry import cube
from cubecut.exact.geometry.function import BooleanFunction
from cubecut.exact.plane_search.reduction import Blocks, Reduction, Rows

ANCHOR_VALUES = (-1, 1)


@dataclass(frozen=True)
class Constraints:
    """`ends[constraint, image]` is a pair of rows of `points`, whose last two are the anchors.

    Under a symmetry, one plane stands for its orbit, and meets a constraint if it parts any of its
    images.
    """

    points: Rows
    ends: NDArray[np.uint32]
    weight: NDArray[np.int32]


@lru_cache(maxsize=64)
def edge_constraints(function: BooleanFunction, reduction: Reduction) -> Constraints:
    points, count = reduction.points(), reduction.point_count
    keys, weight = _required_steps(function, reduction.blocks)
    orbit = reduction.orbit(points[np.column_stack(np.divmod(keys, count))])
    ends = np.sort(np.stack([reduction.number(image) for image in orbit], axis=1), axis=2)
    names = ends @ [count, 1]
    if reduction.through_origin:  # such a plane cuts an edge together with the opposite one
        names = np.minimum(names, (count - 1 - ends) @ [1, count])
    _, first, group = np.unique(names.min(axis=1), return_index=True, return_inverse=True)
    total = np.zeros(len(first), np.int32)
    np.add.at(total, group, weight)
    return Constraints(_with_anchors(points), ends[first].astype(np.uint32), total)


@lru_cache(maxsize=16)
def _required_steps(
    function: BooleanFunction, blocks: Blocks
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Each step of the grid as lower * points + upper, and how many required edges take it.

    Only this visits the whole cube, and all symmetries of the blocks share it.
    """
    grid = Reduction(blocks)
    point_of, steps = grid.point_of_corner(), []
    for j in range(function.n):
        lower = np.flatnonzero(cube.to_flags(function.n, function.required_along(j)))
        steps.append(point_of[lower] * grid.point_count + point_of[lower | 1 << j])
    return np.unique(np.concatenate(steps), return_counts=True)


@lru_cache(maxsize=64)
def corner_constraints(function: BooleanFunction, reduction: Reduction) -> Constraints:
    points, point_of = reduction.points(), reduction.point_of_corner()
    pairs, weights = [], []
    for anchor, corners in enumerate((function.table, function.zeros), len(points)):
        found, weight = np.unique(point_of[cube.to_flags(function.n, corners)], return_counts=True)
        pairs.append(np.column_stack([found, np.full(len(found), anchor)]))
        weights.append(weight)
    ends = np.concatenate(pairs)[:, None].astype(np.uint32)
    return Constraints(_with_anchors(points), ends, np.concatenate(weights).astype(np.int32))


def _with_anchors(points: Rows) -> Rows:
    return np.vstack([points, np.zeros((len(ANCHOR_VALUES), points.shape[1]), np.int64)])
