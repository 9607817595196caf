"""How units respond to tokens."""

from collections.abc import Sequence

import numpy as np

from cubecut.exact.domains import Variable
from cubecut.exact.geometry.arrays import Floats

MAIN_SHARE, _FEWEST_TOKENS = 0.8, 5


def responses(sums: Floats, X: Floats, token: Variable) -> Floats:
    """For each unit and each value of the token, its mean sum at the rows of X that have it."""
    has_it = X[:, token.places] > 0
    counts = has_it.sum(axis=0)
    means = sums.T @ has_it / np.maximum(counts, 1)
    return np.asarray(np.where(counts > 0, means, sums.mean(axis=0)[:, None]))


def main_frequencies(by_token: Sequence[Floats]) -> list[int | None]:
    """For each unit, how often its `responses` go round, if one such wave has most of the power."""
    sizes = {each.shape[1] for each in by_token}
    if len(sizes) > 1 or min(sizes) < _FEWEST_TOKENS:
        return [None] * len(by_token[0])
    (size,) = sizes
    powers = (abs(np.fft.rfft(np.array(by_token))) ** 2).sum(axis=0)[:, 1:]
    if size % 2 == 0:
        powers[:, -1] /= 2  # every other frequency stands for its negative too
    has_one = powers.max(axis=1) > MAIN_SHARE * powers.sum(axis=1) + 1e-20
    return [k or None for k in np.where(has_one, powers.argmax(axis=1) + 1, 0).tolist()]
