"""On which side of a plane a point lies, decided exactly."""

from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.geometry.cube import Flags


def exact_signs(X: Floats, W: NDArray[Any], b: NDArray[Any]) -> Floats:
    """The side, -1, 0 or +1, of each plane (a column) on which each row of X lies.

    Doubles settle each sign that lies outside their rounding error; fractions do the rest. W and
    b, or all three arrays, may have one more axis in front, for separate problems.
    """
    weights, biases = np.asarray(W, float), np.asarray(b, float)
    values = X @ weights.mT
    values += biases[..., None, :]
    signs: Floats = np.sign(values)
    sizes, rounding = np.abs(values, out=values), (X.shape[-1] + 2) * 2.0**-52
    reach = max(X.max(initial=0), -X.min(initial=0)) * abs(weights).sum(axis=-1) + abs(biases)
    if sizes.min(initial=np.inf) > reach.max(initial=0) * rounding + 1e-300:
        return signs  # as is usual, none is even within the largest error
    may_round = ~_is_never_rounded(W, b, reach) | (X % 1 != 0).any()
    if not may_round.any():
        return signs
    error = (abs(X) @ abs(weights.mT) + abs(biases[..., None, :])) * rounding + 1e-300
    unsure = ~(sizes > error) & (may_round & ((W != 0).any(axis=-1) | (b != 0)))[..., None, :]
    X = np.broadcast_to(X, (*signs.shape[:-1], X.shape[-1]))
    for *problem, row, unit in np.argwhere(unsure).tolist():
        pairs = zip(W[*problem, unit].tolist(), X[*problem, row].tolist(), strict=True)
        value = sum(Fraction(w) * Fraction(x) for w, x in pairs) + Fraction(b[*problem, unit])
        signs[*problem, row, unit] = (value > 0) - (value < 0)
    return signs


@np.errstate(all="ignore")
def _is_never_rounded(W: NDArray[Any], b: NDArray[Any], reach: Floats) -> Flags:
    """For each plane, at whole inputs: some power of 2 makes its sums integers below 2^52."""
    numbers = np.concatenate([W, b[..., None]], axis=-1)
    doubles, shift = np.asarray(numbers, float), 52 - np.frexp(reach)[1]
    is_whole = (np.ldexp(doubles, shift[..., None]) % 1 == 0) & (numbers == doubles)
    return np.asarray(is_whole.all(axis=-1) & (shift >= 0) & np.isfinite(reach))
