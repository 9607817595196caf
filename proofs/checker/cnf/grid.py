"""Planes on a grid, and the clauses that break their symmetries.

Solutions are compared by their on-values, plane by plane and point by point, off before on.
Whatever turns solutions into solutions cannot make the least one less.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import combinations, pairwise

from cubecut.proofs.checker.cnf.formula import MOST_POINTS_REMEMBERED, Formula, Point, grid_points


class GridFormula(Formula):
    """Planes on a grid. `blocks` holds the sizes of runs of inputs, from x1 on."""

    def __init__(self, blocks: Sequence[int], k: int, heartbeat: Callable[[], None]) -> None:
        super().__init__(heartbeat)
        self.blocks = blocks
        self._number = {point: x for x, point in enumerate(grid_points(blocks))}
        self.units = [self._unit(blocks) for _ in range(k)]

    def _part(self, steps: Iterable[tuple[int, int]]) -> None:
        """Some plane is on at one end of each step, and off at the other."""
        for x, y in steps:
            parts = [self._variable() for _ in self.units]
            for part, on in zip(parts, self.units, strict=True):
                self.clauses += [[-part, on[x], on[y]], [-part, -on[x], -on[y]]]
            self.clauses.append(parts)

    def _fall(self, x: int, y: int) -> None:
        """Some plane is on at x, and off at y."""
        falls = [self._variable() for _ in self.units]
        for fall, on in zip(falls, self.units, strict=True):
            self.clauses += [[-fall, on[x]], [-fall, -on[y]]]
        self.clauses.append(falls)

    def _least_of_unordered(self, keeps: Callable[[list[int]], bool]) -> None:
        """For planes that can be negated, reordered, and moved by any symmetry that `keeps` all."""
        self.clauses += [[-on[0]] for on in self.units]
        for earlier, later in pairwise(self.units):
            self._sort(later, earlier)
        for image in filter(keeps, self._symmetries()):
            self._least_under(image, 1, planes=2)
            self._least_under(image, -1, planes=1)

    def _least_under(self, image: list[int], sign: int, *, planes: int) -> None:
        """The image of the least solution, negated if `sign` is -1, is a solution and no less."""
        first = self.units[:planes]
        self._sort(
            [sign * on[x] for on in first for x in image], [value for on in first for value in on]
        )

    def _steps(self) -> Iterator[tuple[int, int]]:
        for point, x in self._number.items():
            for j, size in enumerate(self.blocks):
                if point[j] < size:
                    yield x, self._number[(*point[:j], point[j] + 1, *point[j + 1 :])]

    def _symmetries(self) -> Iterable[list[int]]:
        is_small = len(self._number) <= MOST_POINTS_REMEMBERED
        return (_small_symmetries if is_small else _symmetries)(tuple(self.blocks))


def _symmetries(blocks: Point) -> Iterator[list[int]]:
    """Some affine maps of the grid onto itself, which turn planes into planes."""
    axes, number = range(len(blocks)), {point: x for x, point in enumerate(grid_points(blocks))}

    def image(mirrored: set[int], swapped: dict[int, int]) -> list[int]:
        def move(point: Point) -> Iterator[int]:
            for j, size in enumerate(blocks):
                count = point[swapped.get(j, j)]
                yield size - count if j in mirrored else count

        return [number[tuple(move(point))] for point in number]

    for mirrored in [*({j} for j in axes), *(set(axes) - {j} for j in axes), set(axes)]:
        yield image(mirrored, {})
    for i, j in combinations(axes, 2):
        if blocks[i] == blocks[j]:
            yield image(set(), {i: j, j: i})
            yield image({i, j}, {i: j, j: i})


@cache
def _small_symmetries(blocks: Point) -> list[list[int]]:
    return list(_symmetries(blocks))
