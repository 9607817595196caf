"""Weights on the demands that bound a covering search well. Any weights are sound."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cubecut.proofs.checker.conditions.listing import Flags, Integers
from cubecut.runtime.deadline import Deadline

_FINE, _COARSE = 720_720, 6
_MOST_DIFFERENT_WEIGHTS = 12
_MOST_ENTRIES_OF_A_PROGRAM = 10**6


def demand_weights(
    passes: Flags,
    needs: Sequence[int],
    symmetries: Sequence[Sequence[int]],
    k: int,
    deadline: Deadline,
) -> list[int]:
    """The dual of the fractional cover, rounded, unless equal weights give as good a bound."""
    equal = np.ones(len(needs), np.int64)

    def bound(weights: Integers) -> float:
        return float(weights @ needs / max((passes @ weights).max(initial=0), 1))

    if not passes.size or not passes.any(axis=0).all() or bound(equal) > k:
        return [1] * len(needs)
    shares = _dual(passes, needs, _orbits(len(needs), symmetries), deadline)
    weights = np.rint(shares * _FINE).astype(np.int64)
    if bound(weights) <= k and len(set(weights.tolist())) > _MOST_DIFFERENT_WEIGHTS:
        weights = np.rint(shares * _COARSE).astype(np.int64)  # each weight slows the search
    chosen: list[int] = max(equal, weights, key=bound).tolist()
    return chosen


def _orbits(count: int, symmetries: Sequence[Sequence[int]]) -> Integers:
    """For each demand, the number of its orbit."""
    least = np.arange(count)
    while True:
        lower = np.min([least, *(least[list(each)] for each in symmetries)], axis=0)
        if (lower == least).all():
            return np.unique(least, return_inverse=True)[1]
        least = lower


def _dual(
    passes: Flags, needs: Sequence[int], orbits: Integers, deadline: Deadline
) -> NDArray[np.float64]:
    """Weights of up to 1, alike on each orbit."""
    from scipy.optimize import linprog

    members = [orbits == orbit for orbit in range(orbits.max() + 1)]
    rows = np.unique(np.array([passes[:, each].sum(axis=1) for each in members]).T, axis=0)
    if rows.size > _MOST_ENTRIES_OF_A_PROGRAM:
        return np.ones(len(needs))
    deadline.poll()
    found = linprog(-np.bincount(orbits, needs), rows, np.ones(len(rows)))
    if not found.success:
        return np.ones(len(needs))
    return np.asarray(found.x.clip(0)[orbits] / found.x.max(), np.float64)
