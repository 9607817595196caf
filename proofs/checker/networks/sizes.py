"""How many corners of the domain lie in a face, counted without listing them."""

import numpy as np

from cubecut.proofs.checker.arithmetic.integers import Array
from cubecut.proofs.checker.fields import within_limit
from cubecut.proofs.checker.networks.domain import Domain

MAX_PARTIAL_SUMS = 1 << 20
_COUNTS_AT_ONCE = 1 << 22


def sizes_of(domain: Domain, faces: Array) -> Array:
    """One for each face, in Python's integers."""
    if domain.rows is not None:
        return np.array([sum(map(len, domain.corners(face))) for face in faces], object)
    if domain.is_cube:
        return np.asarray(1 << (faces == 0).sum(axis=1).astype(object))
    return _by_partial_sums(domain, faces)


def _by_partial_sums(domain: Domain, faces: Array) -> Array:
    """Make the domain's choices in turn. `ways` says, for each row of `sums` and each face, how
    many ways of making the choices so far stay in that face and give the forms these sums."""
    choices = domain.choices(domain.whole)
    # Any order is right. With the heaviest first, most sums are soon decided.
    choices.sort(key=lambda choice: -abs(domain.forms[:, choice[0]]).max())
    gains, lows, highs = domain.gains(choices)
    sums, ways = np.zeros((1, len(domain.forms)), np.int64), np.ones((1, len(faces)), object)
    for depth, (places, options) in enumerate(choices):
        domain.heartbeat()
        steps, step_of = np.unique(gains[depth], axis=0, return_inverse=True)
        within_limit(len(steps) * len(sums), MAX_PARTIAL_SUMS, "the number of partial sums")
        if len(steps) * ways.size > _COUNTS_AT_ONCE:  # so there are several faces
            return np.hstack([_by_partial_sums(domain, half) for half in np.array_split(faces, 2)])
        fixed = faces[:, places]
        fits = np.array([((fixed == option) | (fixed == 0)).all(axis=1) for option in options])
        fitting = [fits[step_of == k].sum(axis=0).astype(object) for k in range(len(steps))]
        sums = np.vstack([sums + step for step in steps])
        ways = np.vstack([ways * count for count in fitting])
        low, high = sums + lows[depth + 1], sums + highs[depth + 1]
        can_meet = ((low <= domain.most) & (high >= domain.least)).all(axis=1)
        # Sums that meet a condition however they go on are all replaced by the least such one.
        is_met = (low >= domain.least) & (high <= domain.most)
        sums = np.where(is_met, domain.least - lows[depth + 1], sums)
        sums, merged = np.unique(sums[can_meet], axis=0, return_inverse=True)
        ways, apart = np.zeros((len(sums), len(faces)), object), ways[can_meet]
        np.add.at(ways, merged, apart)
    return np.asarray(ways.sum(axis=0), object)
