"""The plane with the widest margin between two sets of points, as HiGHS proposes it.

The margin is how far every coordinate may move. That favours planes with few weights other than 0.
One program serves either answer: it seeks a weighted mean of each set so that the two are closest,
and its dual is the plane.
"""

from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.geometry.cube import Flags
from cubecut.exact.geometry.plane import Plane
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import GaveUp

_NO_MARGIN, _NO_EXTENT = 1e-7, 1e-12
_AT_ONCE = 128
_FIRST_AXES = 128
"""Of more coordinates, so many of the largest are tried alone first, which is far quicker."""
_KEPT_BY_A_FIT, _KEPT_BY_ROUNDING = 0.999, 0.99
"""Shares of the margin."""
Places = NDArray[np.intp]


@dataclass(frozen=True)
class Widest:
    """The `rows` that hold the plane in place, with their `weights`. Unless the sets are apart,
    the means under those weights meet."""

    w: Floats
    b: float
    is_apart: bool
    rows: Places
    weights: Floats


def widest(points: Floats, on: Flags, deadline: Deadline, earlier: Widest | None = None) -> Widest:
    """An `earlier` fit to some first points is a good start."""
    if not np.isfinite(points).all():
        raise GaveUp("the values are too large for doubles")
    if on.all() or not on.any():
        return Widest(np.zeros(points.shape[1]), 2.0 * on[0] - 1, True, np.arange(0), np.zeros(0))
    start = [*np.flatnonzero(on)[:_AT_ONCE], *np.flatnonzero(~on)[:_AT_ONCE]]
    working = np.union1d(start, earlier.rows if earlier else start).astype(np.intp)
    centre = points.mean(axis=0)
    centred = points - centre
    plain = np.eye(points.shape[1]) / (abs(centred).max(initial=0) or 1)
    largest = abs(centred).max(axis=0).argsort()[::-1][:_FIRST_AXES]
    found = _fitted(centred, plain[:, np.sort(largest)], on, working, deadline)
    if not found.is_apart and len(largest) < len(plain):
        found = _fitted(centred, plain, on, np.union1d(working, found.rows), deadline)
    if not found.is_apart:  # they may yet be apart by a hair, along an axis of little extent
        _, extents, axes = np.linalg.svd(centred[:: len(points) // 4096 + 1], full_matrices=False)
        is_real = extents > _NO_EXTENT * np.linalg.norm(points[:: len(points) // 4096 + 1])
        whitening = axes[is_real].T / extents[is_real]
        whitening /= abs(centred @ whitening).max(initial=0) or 1
        found = _fitted(centred, whitening, on, np.union1d(working, found.rows), deadline)
    return Widest(found.w, found.b - centre @ found.w, found.is_apart, found.rows, found.weights)


def _fitted(points: Floats, axes: Floats, on: Flags, working: Places, deadline: Deadline) -> Widest:
    """Few points matter, so the program gains those that its plane serves worst."""
    signs = np.where(on, 1, -1)
    while True:
        margin, weights, normal, b = _closest_means(
            points[working] @ axes, signs[working], deadline
        )
        w, is_used = axes @ normal, weights > 0
        margins = signs * (points @ w + b)
        short = np.setdiff1d(np.flatnonzero(margins < _KEPT_BY_A_FIT * margin), working)
        if margin < _NO_MARGIN or not len(short):
            return Widest(w, b, margin >= _NO_MARGIN, working[is_used], weights[is_used])
        working = np.append(working, short[margins[short].argsort()[:_AT_ONCE]])


def _closest_means(
    points: Floats, signs: NDArray[np.int64], deadline: Deadline
) -> tuple[float, Floats, Floats, float]:
    """The margin, the points' weights, and the plane's w and b."""
    from scipy.optimize import linprog

    deadline.poll()
    size, rows = points.shape[1], (points * signs[:, None]).T
    found = linprog(
        np.append(np.zeros(len(points)), 1),
        A_ub=np.column_stack([np.vstack([rows, -rows]), -np.ones(2 * size)]),
        b_ub=np.zeros(2 * size),
        A_eq=[[*signs, 0], [*abs(signs), 0]],
        b_eq=[0, 1],
        method="highs-ipm",  # the simplex method can stall where the means meet
        options={"time_limit": deadline.seconds_left},
    )
    deadline.poll()
    if not found.success:
        raise GaveUp("the linear program for a direction failed")
    pulls = found.ineqlin.marginals
    return found.fun, found.x[:-1], pulls[size:] - pulls[:size], -found.eqlin.marginals[0]


def rounded(fit: Widest, points: Floats, on: Flags) -> Plane:
    """The first of ever larger multiples whose whole weights keep nearly all of the margin."""
    if not fit.w.any():
        return Plane([0] * len(fit.w), round(fit.b))
    is_used, signs = fit.w != 0, np.where(on, 1, -1)
    used, unit = points[:, is_used], fit.w / abs(fit.w).max()
    wanted = _KEPT_BY_ROUNDING * (signs * (points @ fit.w + fit.b)).min() / abs(fit.w).sum()
    for step in count():
        w = np.round(unit * max(step + 1, 1.2**step))
        sums = used @ w[is_used]
        b = round(-(sums[on].min() + sums[~on].max()) / 2)
        if (signs * (sums + b)).min() >= wanted * abs(w).sum() or abs(w).max() > 2.0**53:
            return Plane(list(map(int, w)), b).with_integers()
    raise AssertionError
