"""The steps of `numpy_kernel`, compiled. The loops over moves run in 16-bit vector lanes."""

import numpy as np
from numba import int16, int32, uint32
from numpy.typing import NDArray

from cubecut.exact.plane_search.numpy_kernel import Small, State, Terrain
from cubecut.runtime.compiled import compiled

# These repeat numpy_kernel's, because Numba's cache would miss a change in another file.
_RAISE_EVERY = 8
_MOST_URGENT = 4000
_LANE_ROOM = 32767


def _nothing() -> int:
    return 0


def _without_runtime() -> dict[str, bool]:
    """Calls then count no references to the many arrays, which saves a quarter of the time.

    The option is private to Numba, so it is tried first.
    """
    try:
        compiled(_nrt=False)(_nothing)()
    except Exception:
        return {}
    return {"_nrt": False}


_compiled = compiled(nogil=True, **_without_runtime())


def advance(
    terrain: Terrain,
    state: State,
    draws: NDArray[np.int32],
    first_step: int,
    calm_every: int,
    best: int,
    goal: int,
) -> int:
    lanes = terrain.moves.shape[2]
    constraints, scores = np.zeros(len(terrain.ends) + 1, np.uint32), np.zeros(lanes, np.int32)
    scratch = constraints, scores, np.zeros(lanes, np.int16), np.zeros(lanes, np.int16)
    return _steps(terrain, state, draws, first_step, calm_every, best, goal, *scratch)


@_compiled
def _steps(
    t: Terrain,
    s: State,
    draws: NDArray[np.int32],
    first_step: int,
    calm_every: int,
    best: int,
    goal: int,
    constraints: NDArray[np.uint32],
    scores: NDArray[np.int32],
    partial: Small,
    flags: Small,
) -> int:
    for row in range(len(draws)):
        p, chosen, place = uint32(draws[row, 0]), uint32(draws[row, 1]), uint32(draws[row, 2])
        for lane in range(len(scores)):
            scores[lane] = t.noise[uint32(place + lane)]
        _score(t, s, p, chosen, constraints, scores, partial, flags)
        move = _best_move(t, s, p, chosen, scores, flags)
        if move:
            score = _take(t, s, p, chosen, move)
            if score > best:
                best = score
                for plane in range(len(s.planes)):
                    for j in range(len(t.limits)):
                        s.best_planes[plane, j] = s.planes[plane, j]
            if best >= goal:
                break
        if (first_step + row) % _RAISE_EVERY == 0:
            _raise_urgency(t, s, (first_step + row) % calm_every == 0)
    return best


@_compiled
def _score(
    t: Terrain,
    s: State,
    p: int,
    chosen: int,
    constraints: NDArray[np.uint32],
    scores: NDArray[np.int32],
    partial: Small,
    flags: Small,
) -> None:
    """`partial` and `flags` come and go as zeros."""
    lanes, images, shifts = len(scores), t.ends.shape[1], t.shifts
    count = uint32(0)
    for candidate in range(len(t.ends)):
        constraints[count] = candidate
        is_open = s.held[candidate] - s.given[p, candidate] < t.need[candidate]
        count = uint32(count + uint32(is_open))
    room = _LANE_ROOM
    for position in range(count):
        constraint = constraints[position]
        lack = t.need[constraint] - s.held[constraint] + s.given[p, constraint]
        gain = int16(s.urgency[constraint] * min(lack, t.strength[p]))
        if gain > room:
            _pour(partial, scores)
            room = _LANE_ROOM
        room -= gain
        for image in range(images):
            x, y = t.ends[constraint, image, 0], t.ends[constraint, image, 1]
            at_x, at_y = s.values[p, x], s.values[p, y]
            if images == 1:
                for lane in range(lanes):
                    signs = (at_x + shifts[chosen, x, lane]) ^ (at_y + shifts[chosen, y, lane])
                    partial[lane] += gain if int16(signs) < 0 else 0
            else:
                for lane in range(lanes):
                    signs = (at_x + shifts[chosen, x, lane]) ^ (at_y + shifts[chosen, y, lane])
                    flags[lane] |= signs
        if images > 1:
            for lane in range(lanes):
                partial[lane] += gain if flags[lane] < 0 else 0
                flags[lane] = 0
    _pour(partial, scores)


@_compiled
def _pour(partial: Small, scores: NDArray[np.int32]) -> None:
    for lane in range(len(scores)):
        scores[lane] += partial[lane]
        partial[lane] = 0


@_compiled
def _best_move(
    t: Terrain, s: State, p: int, chosen: int, scores: NDArray[np.int32], flags: Small
) -> int:
    """The first with the highest score, among those that stay within the limits."""
    for j in range(len(t.limits)):
        weight, limit = s.planes[p, j], t.limits[j]
        for lane in range(len(scores)):
            moved = weight + t.moves[chosen, j, lane]
            flags[lane] |= (limit - moved) | (limit + moved)
    top = int32(-1)
    for lane in range(len(scores)):
        score = int32(scores[lane] | flags[lane] >> 15)
        scores[lane], flags[lane], top = score, 0, max(top, score)
    move = 0
    while scores[move] < top:
        move += 1
    return move


@_compiled
def _take(t: Terrain, s: State, p: int, chosen: int, move: int) -> int:
    """Make the move, and give the score of the constraints that are now met."""
    values, ends, strength = s.values, t.ends, t.strength[p]
    for j in range(len(t.limits)):
        change = t.moves[chosen, j, move]
        if change:
            s.planes[p, j] += change
            for x in range(values.shape[1]):
                values[p, x] += change * t.axes[j, x]
    for constraint in range(len(ends)):
        s.held[constraint] -= s.given[p, constraint]
        s.given[p, constraint] = 0
    for image in range(ends.shape[1]):
        for constraint in range(len(ends)):
            s.given[p, constraint] |= (
                values[p, ends[constraint, image, 0]] ^ values[p, ends[constraint, image, 1]]
            )
    score = int32(0)
    for constraint in range(len(ends)):
        gives = int16(strength & s.given[p, constraint] >> 15)
        held = int16(s.held[constraint] + gives)
        s.given[p, constraint], s.held[constraint] = gives, held
        score = int32(score + (t.weight[constraint] & -int32(held >= t.need[constraint])))
    return int(score)


@_compiled
def _raise_urgency(t: Terrain, s: State, then_calm: bool) -> None:
    for constraint in range(len(t.ends)):
        raised = int16(
            s.urgency[constraint]
            + (t.growth[constraint] & -int16(s.held[constraint] < t.need[constraint]))
        )
        s.urgency[constraint] = min(raised, int16(_MOST_URGENT))
    if then_calm:
        for constraint in range(len(t.ends)):
            s.urgency[constraint] -= s.urgency[constraint] - t.base[constraint] + 7 >> 3
