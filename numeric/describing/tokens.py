"""How units respond to tokens."""

from collections.abc import Sequence

import numpy as np

from cubecut.exact.domains import Variable
from cubecut.exact.geometry.arrays import Floats, Signs
from cubecut.exact.geometry.coding import Coding
from cubecut.exact.targets.target import Target

MAIN_SHARE, _FEWEST_TOKENS, _MOST_COMPARED = 0.8, 5, 8


def responses(sums: Floats, X: Floats, token: Variable) -> Floats:
    """For each unit and each value of the token, its mean sum at the rows of X that have it."""
    has_it = X[:, token.places] > 0
    counts = has_it.sum(axis=0)
    means = sums.T @ has_it / np.maximum(counts, 1)
    return np.asarray(np.where(counts > 0, means, sums.mean(axis=0)[:, None]))


def cyclic_tokens(target: Target, X: Floats) -> list[Variable]:
    """Those in which the target goes round, as far as the rows of X show.

    A step to the token's next value, and from its last to its first, must always turn the class
    by the same amount, as in (a + b) % 13, or always do what one step of another token does,
    forwards or back, as in a == b.
    """
    tokens = [token for token in target.domain.tokens if token.size >= _FEWEST_TOKENS]
    corners = Coding.SIGNS.rows(X).astype(np.int8)
    before = target.at(corners) if tokens else corners

    def is_cyclic(token: Variable) -> bool:
        after = target.at(_stepped(corners, token, 1))
        if _are_equal(before, after) is not False:  # it is not seen to matter
            return False
        if _is_turned(before, after):
            return True
        others = [other for other in tokens if other != token and other.size == token.size]
        moves = [(other, step) for other in others[:_MOST_COMPARED] for step in (1, -1)]
        return any(_are_equal(after, target.at(_stepped(corners, *move))) for move in moves)

    return list(filter(is_cyclic, tokens))


def _stepped(corners: Signs, token: Variable, step: int) -> Signs:
    moved = corners.copy()
    moved[:, token.places] = np.roll(corners[:, token.places], step, axis=1)
    return moved


def _are_equal(first: Signs, second: Signs) -> bool | None:
    """Where both have a target. None if that is nowhere."""
    has_both = (first != 0) & (second != 0)
    return bool((first == second)[has_both].all()) if has_both.any() else None


def _is_turned(before: Signs, after: Signs) -> bool:
    """Does each class become the one that is a fixed number further round?"""
    has_both = before.all(axis=1) & after.all(axis=1)
    old, new = before[has_both] > 0, after[has_both] > 0
    if old.shape[1] == 1:
        return bool((old != new).all())
    if not len(old) or (old.sum(axis=1) != 1).any() or (new.sum(axis=1) != 1).any():
        return False
    old, new = old.argmax(axis=1), new.argmax(axis=1)
    return len(set((new - old) % (max(old.max(), new.max()) + 1))) == 1


def main_frequencies(by_token: Sequence[Floats]) -> list[int | None]:
    """For each unit, how often its `responses` go round, if one such wave has most of the power."""
    sizes = {each.shape[1] for each in by_token}
    if len(sizes) > 1:
        return [None] * len(by_token[0])
    (size,) = sizes
    powers = (abs(np.fft.rfft(np.array(by_token))) ** 2).sum(axis=0)[:, 1:]
    if size % 2 == 0:
        powers[:, -1] /= 2  # every other frequency stands for its negative too
    has_one = powers.max(axis=1) > MAIN_SHARE * powers.sum(axis=1) + 1e-20
    return [k or None for k in np.where(has_one, powers.argmax(axis=1) + 1, 0).tolist()]
