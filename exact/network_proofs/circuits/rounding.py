"""The small integers that a unit's weights are near."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.geometry.arrays import Floats

SIMPLE, _LARGEST = 0.03, 48


class Rounded(NamedTuple):
    """The row is near `scale` times the `integers`. `error` is the distance over its length."""

    integers: NDArray[np.int64]
    scale: float
    error: float


def rounded(row: Floats, price: float = SIMPLE) -> Rounded:
    """For weights, and last a bias. Larger integers must save this `price` in error, for each 1.

    >>> rounded(np.array([1.04, -1.03, 0.01, 2.1])).integers.tolist()
    [1, -1, 0, 2]
    """
    largest, length = abs(row[:-1]).max(initial=0), np.linalg.norm(row)
    if largest <= 1e-6 * length:
        constant = np.r_[np.zeros(len(row) - 1), np.sign(row[-1])].astype(np.int64)
        return Rounded(
            constant, float(abs(row[-1])), float(np.linalg.norm(row[:-1]) / (length or 1))
        )
    sizes = np.arange(1, _LARGEST + 1)
    candidates = np.round(row * sizes[:, None] / largest)
    for _ in range(2):  # the largest weight is only a first guess at the scale
        scales = candidates @ row / (candidates**2).sum(axis=1)
        candidates = np.round(row / scales[:, None])
    scales = candidates @ row / (candidates**2).sum(axis=1)
    errors = np.linalg.norm(row - scales[:, None] * candidates, axis=1) / length
    best = (errors + price * sizes).argmin()
    integers = candidates[best].astype(np.int64)
    divisor = np.gcd.reduce(integers)
    return Rounded(integers // divisor, float(scales[best] * divisor), float(errors[best]))
