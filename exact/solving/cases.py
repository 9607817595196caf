"""Do k ReLUs suffice? A search through the cases of the checker's `cases`, with backjumping.

Each case adds linear inequalities. If they have no solution, their contradiction is a leaf, and a
split that no leaf below it uses is dropped. If they have one, the search splits on a corner at
which that network is wrong, and of those on the one that was in most contradictions.
"""

import math
from collections.abc import Generator
from dataclasses import dataclass
from typing import Any

import numpy as np

from cubecut.exact.geometry import cube
from cubecut.exact.geometry.function import BooleanFunction, signs_of
from cubecut.exact.linear.simplex import Integers

MOST_NODES = 400_000
_SLICE = 250
_GREEDY_PIVOTS = 40
_SAFE = 1 << 26


@dataclass(frozen=True)
class CaseTree:
    """`nodes` are as in a certificate. `uses` has a bit for each corner whose case it needs."""

    nodes: list[Any]
    uses: int


@dataclass(frozen=True)
class Found:
    """The weights and the bias of each unit of a network that is right."""

    units: Integers


@dataclass(frozen=True)
class _Basis:
    """Rays, and last the point, over `scale`. A ray loosens its row, or is free if that is -1."""

    vectors: Integers
    scale: int
    rows: Integers


class Cases:
    """Row number `corner << k | units` is the inequality for that set of units at that corner."""

    def __init__(self, function: BooleanFunction, shortcuts: bool, k: int, positive: int) -> None:
        n, self._k = function.n, k
        self._points = np.column_stack([cube.corners(n), np.ones(1 << n, np.int64)])
        self._signs = signs_of(function).astype(int)
        self._votes = np.where(np.arange(k) < positive, 1, -1)
        self._affine = self._points if shortcuts else self._points[:, -1:]
        sets = np.arange(1 << k)[:, None] >> np.arange(k) & 1
        hidden = np.einsum("su,xj->xsuj", sets * self._votes, self._points).reshape(1 << n + k, -1)
        rows = np.hstack([hidden, self._affine.repeat(1 << k, axis=0)])
        self._rows = rows * self._signs.repeat(1 << k)[:, None]
        first = (1 << positive) - 1
        self._own = np.where(self._signs > 0, first, (1 << k) - 1 - first).tolist()
        self._blame, self._nodes = np.zeros(1 << n, int), 0

    def search(self) -> Generator[None, None, CaseTree | Found | None]:
        """None if the tree would be too large."""
        size = self._rows.shape[1]
        start = _Basis(np.eye(size + 1, size, dtype=np.int64), 1, np.full(size, -1))
        sure = [x for x in np.flatnonzero(self._signs).tolist() if not self._own[x]]
        return self._visit(start, np.array([r for x in sure for r in self._case(x, 0)], int))

    def _case(self, x: int, own: int) -> list[int]:
        return [x << self._k | s for s in range(1 << self._k) if s & self._own[x] == own]

    def _visit(
        self, basis: _Basis, rows: Integers
    ) -> Generator[None, None, CaseTree | Found | None]:
        self._nodes += 1
        if self._nodes > MOST_NODES:
            return None
        if self._nodes % _SLICE == 0:
            yield
        solved = _solved(basis, self._rows[rows], rows)
        if isinstance(solved, dict):
            return self._leaf(solved)
        point, count = solved.vectors[-1], self._k * self._points.shape[1]
        units = point[:count].reshape(self._k, self._points.shape[1])
        sums = self._points @ units.T
        margins = (np.maximum(sums, 0) @ self._votes + self._affine @ point[count:]) * self._signs
        (wrong,) = np.nonzero((margins <= 0) & (self._signs != 0))
        if not wrong.size:
            return Found(units)
        x = int(wrong[self._blame[wrong].argmax()])
        active, trees = cube.to_mask(sums[x] > 0) & self._own[x], {}
        cases = [own for own in range(1 << self._k) if not own & ~self._own[x]]
        for own in sorted(cases, key=lambda own: (own ^ active).bit_count()):
            tree = yield from self._visit(solved, np.append(rows, self._case(x, own)))
            if not (isinstance(tree, CaseTree) and tree.uses >> x & 1):
                return tree
            trees[own] = tree
        nodes, uses = [x], 0
        for own in cases:
            nodes += trees[own].nodes
            uses |= trees[own].uses
        return CaseTree(nodes, uses ^ 1 << x)

    def _leaf(self, multipliers: dict[int, int]) -> CaseTree:
        divisor = math.gcd(*multipliers.values())
        triples, uses = [], 0
        for row, multiplier in sorted(multipliers.items()):
            x, units = divmod(row, 1 << self._k)
            triples += [x, units, multiplier // divisor]
            uses |= bool(self._own[x]) << x
            self._blame[x] += 1
        return CaseTree([triples], uses)


def _solved(basis: _Basis, rows: Integers, labels: Integers) -> _Basis | dict[int, int]:
    """A point at which each row is at least 1, or multipliers under which the rows cancel.

    Unlike `Vertex` it has no objective and keeps to machine integers, which makes it several times
    as fast. After some greedy pivots, Bland's rule ends any cycle.
    """
    vectors, scale, tight = basis.vectors, basis.scale, basis.rows.copy()
    pivots = 0
    while len(rows) and (shortfalls := scale - rows @ vectors[-1]).max() > 0:
        pivots += 1
        is_greedy = pivots <= _GREEDY_PIVOTS
        row = shortfalls.argmax() if is_greedy else _first(shortfalls > 0, labels)
        slopes = vectors @ rows[row]
        slopes[-1] = -shortfalls[row]
        if (free := (tight < 0) & (slopes[:-1] != 0)).any():
            i = free.argmax()
        elif slopes.max() > 0:
            i = slopes.argmax() if is_greedy else _first(slopes[:-1] > 0, tight)
        else:
            pairs = zip(tight.tolist(), slopes.tolist(), strict=False)
            return {int(labels[row]): scale} | {label: -slope for label, slope in pairs if slope}
        slope = int(slopes[i])
        ray = vectors[i] if slope > 0 else -vectors[i]
        vectors = (vectors * abs(slope) - slopes[:, None] * ray) // scale
        vectors[i], scale, tight[i] = ray, abs(slope), labels[row]
        if vectors.dtype != object and max(abs(vectors).max(), scale) > _SAFE:
            vectors = vectors.astype(object)
    return _Basis(vectors, scale, tight)


def _first(allowed: cube.Flags, labels: Integers) -> np.intp:
    (places,) = np.nonzero(allowed)
    return np.intp(places[labels[places].argmin()])
