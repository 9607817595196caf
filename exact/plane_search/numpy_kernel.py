"""The steps of a walk, in plain NumPy. `numba_kernel` takes the very same steps.

A step picks a plane and a set of moves. It scores each move by the urgency of the constraints that
the other planes leave open and the moved plane would meet, adds a little noise, and takes the best.
The first move of each set is to stay. Constraints that stay unmet grow more urgent, which drives
the walk out of local optima; now and then all urgencies sink back towards their base.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Small = NDArray[np.int16]
RAISE_EVERY = 8
MOST_URGENT = 4000


class Terrain(NamedTuple):
    """What a walk does not change.

    The planes that meet a constraint must reach its `need` in `strength`.
    """

    axes: Small  # [coordinate, point]
    ends: NDArray[np.uint32]  # [constraint, image, 2]
    weight: NDArray[np.int32]
    need: Small
    strength: Small
    base: Small
    growth: Small
    limits: Small  # [coordinate]
    moves: Small  # [set, coordinate, move]
    shifts: Small  # [set, point, move]: what a move adds to a plane's value at a point
    noise: Small


class State(NamedTuple):
    planes: Small  # [plane, coordinate]
    values: Small  # [plane, point], never 0
    given: Small  # [plane, constraint]: the plane's strength if it meets the constraint, else 0
    held: Small  # [constraint]: the sum of `given`
    urgency: Small
    best_planes: Small


def advance(
    terrain: Terrain,
    state: State,
    draws: NDArray[np.int32],
    first_step: int,
    calm_every: int,
    best: int,
    goal: int,
) -> int:
    """One step for each row (plane, set, place in the noise) of `draws`. Gives the best score."""
    t, s = terrain, state
    for step, (p, chosen, place) in enumerate(draws.tolist(), first_step):
        lack = t.need - s.held + s.given[p]
        constraints = np.flatnonzero(lack > 0)
        pairs = t.ends[constraints]
        moved = t.shifts[chosen][pairs] + s.values[p][pairs][..., None]
        parted = ((moved[:, :, 0] ^ moved[:, :, 1]) < 0).any(axis=1)
        gains = s.urgency[constraints] * np.minimum(lack[constraints], t.strength[p]).astype(
            np.int32
        )
        scores = np.einsum("d,dm->m", gains, parted) + t.noise[place : place + parted.shape[1]]
        outside = abs(t.moves[chosen] + s.planes[p][:, None]) > t.limits[:, None]
        scores[outside.any(axis=0)] = -1
        if move := int(scores.argmax()):
            s.planes[p] += t.moves[chosen, :, move]
            s.values[p] += t.shifts[chosen, :, move]
            given = meets(s.values[p], t.ends) * t.strength[p]
            s.held[:] += given - s.given[p]
            s.given[p] = given
            if (score := int(t.weight[s.held >= t.need].sum())) > best:
                best, s.best_planes[:] = score, s.planes
                if best >= goal:
                    break
        if step % RAISE_EVERY == 0:
            s.urgency[:] = np.minimum(s.urgency + t.growth * (s.held < t.need), MOST_URGENT)
            if step % calm_every == 0:
                s.urgency[:] -= s.urgency - t.base + 7 >> 3
    return best


def meets(values: Small, ends: NDArray[np.uint32]) -> NDArray[np.bool_]:
    """Which constraints a plane with these values meets, or each of several planes."""
    return np.asarray(((values[..., ends[..., 0]] ^ values[..., ends[..., 1]]) < 0).any(axis=-1))
