"""Output units over many hidden units: HiGHS proposes, and integers confirm either answer.

One program serves both. It looks for weighted codes of the two targets whose sums are closest. If
the sums meet, the codes that it used are a witness, whose multipliers are solved for again in
integers. If they stay apart, its dual is a plane, which is rounded and tested at every code.
"""

import math

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.geometry.cube import Flags
from cubecut.exact.geometry.hidden_layer import values_at
from cubecut.exact.geometry.plane import Plane, padded
from cubecut.exact.linear.separation import Inseparable
from cubecut.exact.linear.simplex import Integers
from cubecut.runtime.deadline import Deadline

_SURPLUS = 3
_MOST_ENTRIES = 1 << 22
_NOISE = 1e-9
_ROUNDINGS = 12

Floats = NDArray[np.float64]


def propose_output(codes: Flags, targets: Flags, deadline: Deadline) -> Plane | Inseparable | None:
    """None if the program is too large, or its answer does not hold exactly."""
    count, units = codes.shape
    if units > _SURPLUS * count:  # a few of so many units will mostly do
        chosen = np.random.default_rng(0).permutation(units)[: _SURPLUS * count]
        if isinstance(found := propose_output(codes[:, chosen], targets, deadline), Plane):
            return padded(found, chosen.tolist(), units)
    signs = np.where(targets, 1, -1)
    batch = _SURPLUS * codes.shape[1]
    # Few codes matter, so the program starts with a sample, and gains those that it gets wrong.
    working = np.sort(np.random.default_rng(0).permutation(len(codes))[:batch])
    while len(working) * codes.shape[1] <= _MOST_ENTRIES:
        ones = np.ones((len(working), 1), np.int64)
        rows = np.hstack([2 * codes[working] - ones, ones]) * signs[working, None]
        if (answer := _closest_sums(rows, deadline)) is None:
            return None
        gap, multipliers, normal = answer
        if gap < _NOISE:
            used = multipliers > _NOISE
            return _witness(rows[used], working[used], targets, deadline)
        plane = np.append(2 * normal[:-1], normal[-1] - normal[:-1].sum()) / gap
        margins = signs * (np.einsum("cu,u->c", codes, plane[:-1]) + plane[-1])
        short = np.setdiff1d(np.flatnonzero(margins < 0.5), working)
        if not short.size:
            return _rounded(plane, codes, signs, deadline)
        working = np.append(working, short[np.argsort(margins[short], kind="stable")[: batch // 2]])
    return None


def _closest_sums(rows: Integers, deadline: Deadline) -> tuple[float, Floats, Floats] | None:
    """The least 1-norm of a mean of the rows; its multipliers; and a normal with that margin."""
    from scipy import sparse
    from scipy.optimize import linprog

    deadline.poll()
    count, size = rows.shape
    slack = sparse.eye_array(size)
    found = linprog(
        np.append(np.zeros(count), np.ones(2 * size)),
        A_eq=sparse.block_array([[rows.T, slack, -slack], [np.ones((1, count)), None, None]]),
        b_eq=np.append(np.zeros(size), 1),
        method="highs-ds",
        options={"time_limit": deadline.seconds_left, "presolve": False},
    )
    deadline.poll()
    return (found.fun, found.x[:count], -found.eqlin.marginals[:-1]) if found.success else None


def _rounded(plane: Floats, codes: Flags, signs: Integers, deadline: Deadline) -> Plane | None:
    for power in deadline.polling(range(_ROUNDINGS)):
        *w, b = (round(weight * 2**power) for weight in plane.tolist())
        if (values_at(Plane(w, b), codes) * signs > 0).all():
            return Plane(w, b).with_integers()
    return None


def _witness(
    rows: Integers, numbers: NDArray[np.intp], targets: Flags, deadline: Deadline
) -> Inseparable | None:
    multipliers = dependency(rows.T, deadline)
    if not multipliers or min(multipliers) < 0 or (np.array(multipliers, object) @ rows).any():
        return None
    pairs = sorted((row, m) for row, m in zip(numbers.tolist(), multipliers, strict=True) if m)
    return Inseparable.of(pairs, targets)


def dependency(matrix: Integers, deadline: Deadline) -> list[int] | None:
    """Coprime integers, not all 0, under which the columns cancel, by Bareiss's elimination."""
    rest, pivot_rows, divisor = matrix.astype(object), [], 1
    while rest.shape[1] and (candidates := np.flatnonzero(rest[:, 0])).size:
        deadline.poll()
        row, rest = rest[candidates[0]], np.delete(rest, candidates[0], axis=0)
        rest = (rest[:, 1:] * row[0] - rest[:, :1] * row[1:]) // divisor
        divisor = row[0]
        pivot_rows.append(row.tolist())
    if not rest.shape[1]:
        return None
    solution = [abs(divisor)] + [0] * (rest.shape[1] - 1)
    for pivot, *others in reversed(pivot_rows):
        solution.insert(0, -sum(map(int.__mul__, others, solution)) // pivot)
    common = math.gcd(*solution)
    return [value // common for value in solution]
