"""One run of local search on one reduction.

Planes have small integer weights, and odd values at all points. Moves add even values, so no tie
arises.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.plane_search import numpy_kernel
from cubecut.exact.plane_search.constraints import ANCHOR_VALUES, Constraints
from cubecut.exact.plane_search.numpy_kernel import MOST_URGENT, RAISE_EVERY, State, Terrain
from cubecut.exact.plane_search.reduction import Reduction, Rows
from cubecut.runtime.compiled import has_numba
from cubecut.runtime.deadline import Deadline

# With 20 inputs, a value and a move's shift together still fit 16 bits.
_LIMIT = 256
_MOVES, _MOST_SETS, _SHIFTS_HELD = 128, 8, 1 << 22
_MEAN_URGENCY, _NOISE, _NOISE_LENGTH = 40, 5, 1024
_LEAST_STRIDE = 1.3
_EFFORT_BETWEEN_POLLS = 1 << 20


@dataclass(frozen=True)
class WalkSettings:
    """How a walk behaves.

    A constraint's base urgency is its weight to the power `greed`. While unmet it gains `growth`
    times that at each raise, and all sink after every `memory` raises. Moves change weights by
    between `finest` and `boldest` times the largest weight allowed.
    """

    steps: int
    greed: float
    growth: float
    memory: int
    finest: float
    boldest: float


@dataclass(frozen=True)
class Vote:
    """An output unit: on where the hidden units that are on reach `quota` in `strength`."""

    strength: tuple[int, ...]
    quota: int


@cache
def kernel() -> Callable[..., int]:
    if not has_numba():
        return numpy_kernel.advance
    from cubecut.exact.plane_search import numba_kernel

    return numba_kernel.advance


class Walker:
    """Holds what all walks of `k` planes with one reduction and settings have in common."""

    def __init__(
        self,
        constraints: Constraints,
        reduction: Reduction,
        k: int,
        settings: WalkSettings,
        rng: np.random.Generator,
        max_weight: int | None = None,
    ) -> None:
        self._limit = min(max_weight or _LIMIT, _LIMIT)
        self.reduction, self.settings, self._rng = reduction, settings, rng
        self._points, self._k = constraints.points, max(k // reduction.order, 1)
        count, images, _ = constraints.ends.shape
        self.effort_of_step = 150 + count * images * (8 + self._k) // self._k
        base = constraints.weight**settings.greed
        base = np.minimum(base * _MEAN_URGENCY / base.mean(), MOST_URGENT)
        moves = self._random_moves()
        self._terrain = Terrain(
            axes=_small(constraints.points.T),
            ends=constraints.ends,
            weight=constraints.weight,
            need=np.ones(count, np.int16),
            strength=np.ones(self._k, np.int16),
            base=_small(np.ceil(base)),
            growth=_small(np.ceil(base * settings.growth)),
            limits=_small([*[self._limit] * len(reduction.blocks), self._limit * reduction.n]),
            moves=_small(moves),
            shifts=_small(constraints.points.astype(np.float32) @ moves.astype(np.float32)),
            noise=_small(rng.integers(_NOISE, size=_NOISE_LENGTH + _MOVES)),
        )

    def walk(
        self, start: Rows, vote: Vote | None, steps: int, goal: int, deadline: Deadline
    ) -> tuple[int, Rows]:
        """The best score met, and its planes. Planes that `start` lacks are drawn at random."""
        terrain = self._terrain if vote is None else self._terrain_for(vote)
        planes = _small(np.vstack([self._fitted(start), self._random_planes()])[: self._k])
        values = _small(planes @ self._points.T)
        values[:, -len(ANCHOR_VALUES) :] = ANCHOR_VALUES
        given = _small(numpy_kernel.meets(values, terrain.ends) * terrain.strength[:, None])
        held = _small(given.sum(axis=0))
        state = State(planes, values, given, held, terrain.base.copy(), planes.copy())
        best = int(terrain.weight[held >= terrain.need].sum())
        choices = self._k, len(terrain.moves), _NOISE_LENGTH
        calm_every = RAISE_EVERY * self.settings.memory
        stride = _EFFORT_BETWEEN_POLLS // self.effort_of_step + 1
        for first in range(0, steps, stride):
            if best >= goal or deadline.is_over:
                break
            size = min(stride, steps - first)
            draws = np.column_stack(
                [self._rng.integers(c, size=size, dtype=np.int32) for c in choices]
            )
            best = kernel()(terrain, state, draws, first, calm_every, best, goal)
        orbits = np.vstack(self.reduction.orbit(state.best_planes.astype(np.int64)))
        return best, self.reduction.expand(orbits)

    def _terrain_for(self, vote: Vote) -> Terrain:
        wants_on = self._terrain.ends[:, 0, 1] == len(self._points) - len(ANCHOR_VALUES)
        need = np.where(wants_on, vote.quota, sum(vote.strength) - vote.quota + 1)
        return self._terrain._replace(need=_small(need), strength=_small(vote.strength))

    def _random_moves(self) -> Rows:
        rng, settings, reduction = self._rng, self.settings, self.reduction
        sets = min(_MOST_SETS, _SHIFTS_HELD // (reduction.point_count * _MOVES))
        shape = (sets, len(reduction.blocks) + 1, _MOVES)
        reach = np.append(np.power(reduction.sizes, -0.5), 0 if reduction.through_origin else 0.7)
        size = settings.finest * (settings.boldest / settings.finest) ** rng.random(
            (sets, 1, _MOVES)
        )
        luck = rng.random(shape) + (reach == 0)[:, None]
        moving = (luck < min(3 / len(reduction.blocks), 0.6)) | (luck == luck.min(1, keepdims=True))
        if self._limit < _LIMIT:
            return self._bounded_moves(np.maximum(size * self._limit, _LEAST_STRIDE) * moving)
        moves = rng.normal(size=shape) * size * reach[:, None] * moving * _LIMIT
        moves[:, :, 0] = 0
        return np.asarray(2 * np.rint(moves.clip(-2 * _LIMIT, 2 * _LIMIT) / 2), np.int64)

    def _bounded_moves(self, spread: Floats) -> Rows:
        """Small weights must change by odd steps too. Another coordinate then makes up for it."""
        moves = np.rint(self._rng.normal(size=spread.shape) * spread).astype(np.int64)
        moves = moves.clip(-2 * self._limit, 2 * self._limit)
        sizes = np.array([*self.reduction.sizes, int(not self.reduction.through_origin)])
        moves[:, sizes == 0] = 0
        sets, places = np.nonzero(np.einsum("c,scm->sm", sizes, moves) % 2)
        columns = self._rng.choice(np.flatnonzero(sizes % 2), len(sets))
        moves[sets, columns, places] += self._rng.choice([-1, 1], len(sets))
        moves[:, :, 0] = 0
        return moves

    def _random_planes(self) -> Rows:
        shape = (self._k, len(self.reduction.blocks) + 1)
        if self._limit < _LIMIT:
            return self._odd(self._rng.integers(-self._limit, self._limit + 1, size=shape))
        rows = self._rng.integers(-_LIMIT, _LIMIT, size=shape)
        return self._odd(rows // 4 * 2)

    def _fitted(self, start: Rows) -> Rows:
        """Planes in the blocks' coordinates, scaled up to the limits, so that little is lost."""
        rows = self.reduction.contract(start)
        if self._limit < _LIMIT:
            return self._odd(rows.clip(-self._terrain.limits, self._terrain.limits))
        room = self._terrain.limits - 2
        fill = (abs(rows) / room).max(axis=1, keepdims=True, initial=1e-9)
        is_ready = (fill > 0.25) & (abs(rows) <= room + 2).all(axis=1, keepdims=True)
        scaled = 2 * np.rint(rows / fill / 2).astype(np.int64)
        return self._odd(np.where(is_ready, rows, scaled))

    def _odd(self, rows: Rows) -> Rows:
        """Nudge each plane whose values are even."""
        sizes = self.reduction.sizes
        if self.reduction.through_origin:
            rows[:, -1] = 0
            column = max(j for j, size in enumerate(sizes) if size % 2)
        else:
            column = -1
        is_even = (rows @ [*sizes, 1]) % 2 == 0
        rows[:, column] += is_even * np.where(rows[:, column] > 0, -1, 1)
        return rows


def _small(numbers: object) -> numpy_kernel.Small:
    return np.ascontiguousarray(numbers, np.int16)
