"""The least real weights of many monotone functions at once: `simplex` on arrays, in int64.

Over 0/1 inputs u the constraints are w.u >= q where the function is true, w.u <= q - 1 where it is
false, and w, q >= 0. The objective is (sum of w, q, w), lexicographically. Every number that arises
is a minor of a small 0/1 matrix or a short sum of such, far from overflow for up to 8 inputs.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.geometry import cube

Int64 = NDArray[np.int64]


@dataclass(frozen=True)
class Optima:
    """One row for each function. Where `integral`, no integer weights come before these."""

    feasible: cube.Flags
    integral: cube.Flags
    weights: Int64
    quotas: Int64


def least_weights(tables: cube.Flags) -> Optima:
    """`tables` has a row of 2^n flags for each function."""
    count, n = len(tables), tables.shape[1].bit_length() - 1
    # Coordinates are (sum of w, q, w). The functions run along the last axis, which vectorises.
    margins = np.column_stack([np.zeros(1 << n, int), np.full(1 << n, -1), cube.corners(n) > 0])
    constraints = np.vstack([margins, np.eye(n + 2, dtype=int)[1:]])
    start = np.eye(n + 2, dtype=np.int64)[1:]
    start[1:, 0] = 1
    rays = np.repeat(start[:, :, None], count, axis=2)
    point, scale = np.zeros((n + 2, count), np.int64), np.ones(count, np.int64)
    signs = np.vstack([np.where(tables.T, 1, -1), np.ones((n + 1, count), int)]).astype(np.int8)
    running = np.arange(count)
    feasible, points, scales = np.zeros(count, bool), point.copy(), scale.copy()
    while running.size:
        each = np.arange(running.size)
        slack = _values(point) * signs - (signs < 0) * scale.astype(np.int32)
        worst = slack.argmin(axis=0)
        shortfall = -slack[worst, each].astype(np.int64)
        solved = shortfall <= 0
        feasible[running[solved]] = True
        points[:, running[solved]], scales[running[solved]] = point[:, solved], scale[solved]
        slopes = np.einsum("rcf,fc->rf", rays, constraints[worst]) * signs[worst, each]
        goes_on = ~solved & (slopes > 0).any(axis=0)
        running, rays, point, scale, signs, slopes, shortfall = (
            array.compress(goes_on, axis=-1)
            for array in (running, rays, point, scale, signs, slopes, shortfall)
        )
        each = np.arange(running.size)
        leaving = _least_ratio(rays, slopes)
        ray, slope = rays[leaving, :, each].T, slopes[leaving, each]
        rays = (rays * slope - slopes[:, None] * ray) // scale
        rays[leaving, :, each] = ray.T
        point, scale = (point * slope + ray * shortfall) // scale, slope
    integral = feasible & (points % scales == 0).all(axis=0)
    return Optima(feasible, integral, (points[2:] // scales).T, points[1] // scales)


def _values(point: Int64) -> NDArray[np.int32]:
    """w.u - q at every corner, then q and w themselves."""
    n = len(point) - 2
    values = np.empty(((1 << n) + n + 1, point.shape[1]), np.int32)
    values[0], values[1 << n :] = -point[1], point[1:]
    for j in range(n):
        np.add(values[: 1 << j], values[(1 << n) + 1 + j], out=values[1 << j : 2 << j])
    return values


def _least_ratio(rays: Int64, slopes: Int64) -> NDArray[np.intp]:
    """For each function, the ray with a positive slope whose ray / slope comes first."""
    each = np.arange(rays.shape[2])
    best = np.zeros(rays.shape[2], np.intp)
    ray, slope = rays[0], slopes[0]
    for i in range(1, len(rays)):
        difference = rays[i] * slope - ray * slopes[i]
        smaller = difference[(difference != 0).argmax(axis=0), each] < 0
        better = (slopes[i] > 0) & (smaller | (slope <= 0))
        best[better] = i
        ray, slope = np.where(better, rays[i], ray), np.where(better, slopes[i], slope)
    return best
