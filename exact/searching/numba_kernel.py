"""The steps of `numpy_kernel`, compiled. The loops over moves run in 16-bit vector lanes."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numba import int16, int32, njit, uint32
from numpy.typing import NDArray

from cubecut.exact.searching.numpy_kernel import Small, State, Terrain

# These repeat numpy_kernel's, because Numba's cache would miss a change in another file.
_RAISE_EVERY = 8
_MOST_URGENT = 4000
_LANE_ROOM = 32767

Kernel = TypeVar("Kernel", bound=Callable[..., Any])


def _compiled(function: Kernel) -> Kernel:
    """Without Numba's runtime, so that calls count no references to the many arrays."""
    options: dict[str, Any] = {"cache": True, "nogil": True, "_nrt": False}
    return cast(Kernel, njit(**options)(function))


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
    duties, scores = np.zeros(len(terrain.ends) + 1, np.uint32), np.zeros(lanes, np.int32)
    scratch = duties, scores, np.zeros(lanes, np.int16), np.zeros(lanes, np.int16)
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
    duties: NDArray[np.uint32],
    scores: NDArray[np.int32],
    partial: Small,
    flags: Small,
) -> int:
    for row in range(len(draws)):
        p, chosen, place = uint32(draws[row, 0]), uint32(draws[row, 1]), uint32(draws[row, 2])
        for lane in range(len(scores)):
            scores[lane] = t.noise[uint32(place + lane)]
        _score(t, s, p, chosen, duties, scores, partial, flags)
        move = _best_move(t, s, p, chosen, scores, flags)
        if move:
            worth = _take(t, s, p, chosen, move)
            if worth > best:
                best = worth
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
    duties: NDArray[np.uint32],
    scores: NDArray[np.int32],
    partial: Small,
    flags: Small,
) -> None:
    """`partial` and `flags` come and go as zeros."""
    lanes, images, shifts = len(scores), t.ends.shape[1], t.shifts
    count = uint32(0)
    for candidate in range(len(t.ends)):
        duties[count] = candidate
        is_open = s.held[candidate] - s.given[p, candidate] < t.need[candidate]
        count = uint32(count + uint32(is_open))
    room = _LANE_ROOM
    for position in range(count):
        duty = duties[position]
        lack = t.need[duty] - s.held[duty] + s.given[p, duty]
        gain = int16(s.urgency[duty] * min(lack, t.strength[p]))
        if gain > room:
            _pour(partial, scores)
            room = _LANE_ROOM
        room -= gain
        for image in range(images):
            x, y = t.ends[duty, image, 0], t.ends[duty, image, 1]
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
    """Make the move, and give the worth of the duties that are now done."""
    values, ends, strength = s.values, t.ends, t.strength[p]
    for j in range(len(t.limits)):
        change = t.moves[chosen, j, move]
        if change:
            s.planes[p, j] += change
            for x in range(values.shape[1]):
                values[p, x] += change * t.axes[j, x]
    for duty in range(len(ends)):
        s.held[duty] -= s.given[p, duty]
        s.given[p, duty] = 0
    for image in range(ends.shape[1]):
        for duty in range(len(ends)):
            s.given[p, duty] |= values[p, ends[duty, image, 0]] ^ values[p, ends[duty, image, 1]]
    worth = int32(0)
    for duty in range(len(ends)):
        gives = int16(strength & s.given[p, duty] >> 15)
        held = int16(s.held[duty] + gives)
        s.given[p, duty], s.held[duty] = gives, held
        worth = int32(worth + (t.worth[duty] & -int32(held >= t.need[duty])))
    return int(worth)


@_compiled
def _raise_urgency(t: Terrain, s: State, then_calm: bool) -> None:
    for duty in range(len(t.ends)):
        raised = int16(s.urgency[duty] + (t.growth[duty] & -int16(s.held[duty] < t.need[duty])))
        s.urgency[duty] = min(raised, int16(_MOST_URGENT))
    if then_calm:
        for duty in range(len(t.ends)):
            s.urgency[duty] -= s.urgency[duty] - t.base[duty] + 7 >> 3
