"""Is there a plane with these points on and those off? Which is the simplest?

The unknowns are the positive and negative parts of w and b. A point of the program is
(sum of |w|, |b|, w, b, the parts), so its lexicographic order is that of simplest planes.
"""

import heapq
import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import count

import numpy as np

from cubecut.exact.geometry.cube import MAX_INPUTS, Flags
from cubecut.exact.geometry.hidden_layer import values_at
from cubecut.exact.geometry.plane import Plane
from cubecut.exact.linear.simplex import Integers, Vertex
from cubecut.proofs import Restriction
from cubecut.runtime.deadline import NEVER, Deadline

UNRESTRICTED = Restriction()
_WORKING_SET = 64
_MOST_BRANCHINGS = 400

Bound = tuple[int, int, int]
"""(coordinate, sign, least): sign * point[coordinate] >= least."""


@dataclass(frozen=True)
class Inseparable:
    """Row numbers with multipliers, under which on and off points have one total and one sum.

    Both are empty if a real plane exists, and only bounds on the weights rule it out.
    """

    on: tuple[tuple[int, int], ...]
    off: tuple[tuple[int, int], ...]

    @classmethod
    def of(cls, pairs: list[tuple[int, int]], on: Flags) -> "Inseparable":
        return cls(
            on=tuple(pair for pair in pairs if on[pair[0]]),
            off=tuple(pair for pair in pairs if not on[pair[0]]),
        )


@dataclass(frozen=True)
class Fit:
    """An integer plane. `least` says that it is proved to be the simplest."""

    plane: Plane
    least: bool


class Separation:
    """`points` holds rows of int8 or of Python integers; `on` flags those to turn on."""

    def __init__(
        self,
        points: Integers,
        on: Flags,
        restriction: Restriction = UNRESTRICTED,
        deadline: Deadline = NEVER,
    ) -> None:
        self._points, self._on = points, on
        self._restriction, self._deadline = restriction, deadline
        self._n = points.shape[1]
        self._plane_part = slice(2, self._n + 3)
        # Most points never matter, so pivots look only at a working set, which grows on demand.
        self._labels: list[int] = []
        self._rows = np.zeros((0, self._n + 1), np.result_type(points.dtype, np.int64))
        self._least = np.zeros(0, np.int64)
        self._watch(np.arange(0, len(points), 1 + (len(points) - 1) // _WORKING_SET or 1))

    def least_real_plane(self) -> Plane | Inseparable:
        """The least sum of |w| that keeps |w.x + b| >= 1, ignoring `max_weight`."""
        root = self._optimise(self._origin(), (), thorough=True)
        return root if isinstance(root, Inseparable) else self._plane(root)

    def simplest(self) -> Fit | Inseparable:
        """Best-first branch and bound. Should that run long, settle for a rounded plane."""
        root = self._optimise(self._origin(), (), thorough=True)
        if isinstance(root, Inseparable):
            return root
        most = self._restriction.max_weight
        box = [(2 + j, sign, -most) for j in range(self._n) for sign in (1, -1)] if most else []
        budget = math.inf if most else self._budget
        found = self._branch_and_bound(root, [tuple(box)], budget)
        if found is None:
            return Fit(self._rounded(root), least=False)
        return Fit(found, least=True) if isinstance(found, Plane) else found

    def plane(self, *, simplest: bool) -> Plane | Inseparable:
        found = self.simplest() if simplest else self.least_real_plane()
        return found.plane if isinstance(found, Fit) else found

    def rival(self, least: Plane) -> Plane | Inseparable | None:
        """A plane with other integer weights of no larger sum. None if the search runs long.

        Other weights first differ at some input, upwards or downwards, so these cases cover all.
        """
        root = self._optimise(self._origin(), (), thorough=True)
        assert isinstance(root, Vertex), "there is a plane already"
        shared: list[Bound] = [(0, -1, -int(least.weight))]
        cases: list[tuple[Bound, ...]] = []
        for j, weight in enumerate(map(int, least.w), 2):
            cases += [(*shared, (j, sign, sign * weight + 1)) for sign in (1, -1)]
            shared += [(j, sign, sign * weight) for sign in (1, -1)]
        return self._branch_and_bound(root, cases, self._budget)

    @property
    def _budget(self) -> int:
        return _MOST_BRANCHINGS if self._n <= MAX_INPUTS else 0

    def _branch_and_bound(
        self, root: Vertex, cases: list[tuple[Bound, ...]], budget: float
    ) -> Plane | Inseparable | None:
        """The simplest integer plane within any of the cases. None after `budget` branchings."""
        queue: list[tuple[list[Fraction], int, Vertex, tuple[Bound, ...]]] = []
        tickets = count()

        def consider(start: Vertex, bounds: tuple[Bound, ...]) -> None:
            vertex = self._optimise(start, bounds, thorough=False)
            if isinstance(vertex, Vertex):
                key = [Fraction(value, vertex.scale) for value in vertex.point[: self._n + 3]]
                heapq.heappush(queue, (key, next(tickets), vertex, bounds))

        for case in cases:
            consider(root, case)
        for branchings in count():
            if not queue:
                break
            if branchings > budget:
                return None
            key, _, vertex, bounds = heapq.heappop(queue)
            fractional = [j for j in (0, *range(2, self._n + 2)) if key[j].denominator > 1]
            if fractional:
                j = fractional[0]
                consider(vertex, (*bounds, (j, 1, math.ceil(key[j]))))
                consider(vertex, (*bounds, (j, -1, -math.floor(key[j]))))
            elif self._watch_violated(vertex):
                consider(vertex, bounds)
            else:
                return self._plane(vertex)
        return Inseparable((), ())

    def _origin(self) -> Vertex:
        n, restriction = self._n, self._restriction
        parts = [(j, 1) for j in range(n)] + [
            (j, -1) for j in range(n) if not restriction.nonnegative
        ]
        parts += [] if restriction.through_origin else [(n, 1), (n, -1)]
        rays = np.zeros((len(parts), n + 3 + len(parts)), np.int64)
        for i, (j, sign) in enumerate(parts):
            rays[i, [int(j == n), 2 + j, n + 3 + i]] = 1, sign, 1
        return Vertex.origin(rays)

    def _plane(self, vertex: Vertex) -> Plane:
        *w, b = (Fraction(value, vertex.scale) for value in vertex.point[self._plane_part])
        return Plane(w, b)

    def _optimise(
        self, vertex: Vertex, bounds: tuple[Bound, ...], *, thorough: bool
    ) -> Vertex | Inseparable:
        """The least point within the bounds. Unless `thorough`, only the working set counts."""
        signs = [(j, 1, 0) for j in range(self._n + 3, len(vertex.point))]
        while True:
            self._deadline.poll()
            if violated := self._violated(vertex, [*signs, *bounds]):
                slopes, shortfall, label = violated
                following = vertex.enforce(slopes, shortfall, label)
                if following is None:
                    return self._witness(vertex.contradiction(slopes, label))
                vertex = following
            elif not (thorough and self._watch_violated(vertex)):
                return vertex

    def _violated(
        self, vertex: Vertex, bounds: list[Bound]
    ) -> tuple[Integers, int, int | None] | None:
        point = vertex.point.tolist()
        for j, sign, least in bounds:
            if (shortfall := least * vertex.scale - sign * point[j]) > 0:
                return vertex.rays[:, j] * sign, shortfall, None
        if not self._labels:
            return None
        plane = point[self._plane_part]
        fits = self._rows.dtype != object and sum(map(abs, plane)) + vertex.scale < 1 << 55
        kind = np.int64 if fits else object
        shortfalls = self._least.astype(kind) * vertex.scale - self._rows @ np.array(plane, kind)
        worst = int(shortfalls.argmax())
        if shortfalls[worst] <= 0:
            return None
        slopes = vertex.rays[:, self._plane_part] @ self._rows[worst].astype(object)
        return slopes, int(shortfalls[worst]), self._labels[worst]

    def _watch(self, numbers: Integers) -> None:
        """Each point asks for w.x + b >= 1 or <= -1. Through the origin, ties may be needed."""
        on = self._on[numbers]
        rows = np.column_stack([self._points[numbers], np.ones(len(numbers), np.int64)])
        self._labels += numbers.tolist()
        self._rows = np.vstack([self._rows, np.where(on[:, None], rows, -rows)])
        self._least = np.append(self._least, on | (not self._restriction.through_origin))

    def _watch_violated(self, vertex: Vertex) -> bool:
        """Add the points that the vertex serves worst. False if it serves them all."""
        if len(self._points) <= _WORKING_SET:
            return False
        *w, b = vertex.point[self._plane_part]
        divisor = math.gcd(*w, b) or 1  # `values_at` cancels it
        margins = values_at(Plane(w, b), self._points) * np.where(self._on, 1, -1)
        strict = self._on | (not self._restriction.through_origin)
        short = np.flatnonzero(np.where(strict, margins < -(-vertex.scale // divisor), margins < 0))
        self._watch(short[np.argsort(margins[short], kind="stable")[:_WORKING_SET]])
        return bool(short.size)

    def _witness(self, multipliers: dict[int, int]) -> Inseparable:
        divisor = math.gcd(*multipliers.values()) or 1
        pairs = [(row, weight // divisor) for row, weight in sorted(multipliers.items())]
        return Inseparable.of(pairs, self._on)

    def _rounded(self, root: Vertex) -> Plane:
        """The first of ever larger multiples of the real optimum that survives rounding."""
        optimum = self._plane(root)
        factor = Fraction(1)
        while factor < root.scale and not self._restriction.through_origin:
            self._deadline.poll()
            w = [round(weight * factor) for weight in optimum.w]
            values = self._rows[:, :-1].astype(object) @ np.array(w, object)
            on = self._rows[:, -1] > 0
            least_b, most_b = 1 - values[on].min(), values[~on].min() - 1
            if least_b <= most_b:
                candidate = Plane(w, (least_b + most_b) // 2)
                point = np.array([0, 0, *w, candidate.b], object)
                if self._watch_violated(Vertex(point, root.rays, 1, root.basis)):
                    continue
                return candidate
            factor = Fraction(math.ceil(factor * 1005), 1000)
        return optimum.with_integers()
