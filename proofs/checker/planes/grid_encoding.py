"""The CNF for k planes that each give equal weights to the inputs inside each block.

Such a plane sees only how many inputs of each block are +1: a point of a grid. Blocks of one input
each restrict nothing. Unlike `encoding`, this CNF knows no other restriction. In return it breaks
the problem's symmetries: if there is a solution, then the least one satisfies it, where solutions
are compared by their on-values, plane by plane and point by point, off before on.

A solution under a restriction is one without it too. Its biases, the output unit's included, can
then be lowered until no tie is left, so that every unit can be negated. Constant units count as
planes, and pad a solution with fewer. The order of variables and clauses is part of the format.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import combinations, pairwise
from math import prod

from cubecut.proofs.checker import cube
from cubecut.proofs.checker.cnf.formula import (
    MAX_CLAUSES,
    MOST_POINTS_REMEMBERED,
    Formula,
    Point,
    grid_points,
)
from cubecut.proofs.checker.fields import within_limit
from cubecut.proofs.checker.statement import Problem

MAX_INPUTS = 16
MAX_PLANES = 12
_MOST_UNITS_FOR_SUMS = 8


def estimated_clauses(blocks: Sequence[int], k: int) -> int:
    points = prod(size + 1 for size in blocks)
    output = (1 << 2 * min(k, _MOST_UNITS_FOR_SUMS)) + (points + 2 * k << k)
    return k * points**2 + output + 16 * points * len(blocks) ** 2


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


class GridEncoding(GridFormula):
    def __init__(self, problem: Problem, quantity: str, k: int, blocks: Sequence[int]) -> None:
        function = problem.function
        within_limit(function.n, MAX_INPUTS, "the number of inputs for a grid proof")
        within_limit(k, MAX_PLANES, "the number of planes for a grid proof")
        within_limit(estimated_clauses(blocks, k), MAX_CLAUSES, "the estimated number of clauses")
        super().__init__(blocks, k, problem.heartbeat)
        self._corners = _corners_at_points(function.n, blocks)
        if quantity == "width":
            self._compute(function.ones, function.zeros)
        else:
            self._cut(function.n, function.required)

    def _cut(self, n: int, required: int) -> None:
        """Some plane parts the ends of each step of the grid that a required edge takes."""
        steps = [
            (x, y)
            for x, y in self._steps()
            if cube.edges_between(n, self._corners[x], self._corners[y]) & required
        ]
        self._part(steps)
        edges = set(map(frozenset, steps))
        self._least_of_unordered(
            lambda image: {frozenset((image[x], image[y])) for x, y in steps} == edges
        )

    def _compute(self, ones: int, zeros: int) -> None:
        """On-values are a solution if some output unit with u1 >= u2 >= .. >= 0 completes them.

        Negating and reordering its hidden units brings any network to that form. Padding has u = 0.
        """
        wants_on = {x for x, corners in enumerate(self._corners) if corners & ones}
        wants_off = {x for x, corners in enumerate(self._corners) if corners & zeros}
        for step in self._steps():  # the output falls only if some unit does
            for x, y in (step, step[::-1]):
                if x in wants_on and y in wants_off:
                    self._fall(x, y)
        units = list(enumerate(self.units))
        for code, answer in enumerate(self._ordered_output(len(units))):
            # With no units on but the code's, the output is at most the code's; and the reverse.
            for x in sorted(wants_on):
                self.clauses.append([on[x] for p, on in units if not code >> p & 1] + [answer])
            for x in sorted(wants_off):
                self.clauses.append([-on[x] for p, on in units if code >> p & 1] + [-answer])
        for image in self._symmetries():
            moved = {image[x] for x in wants_on}, {image[x] for x in wants_off}
            if moved == (wants_on, wants_off):
                self._least_under(image, 1, planes=2)
            elif moved == (wants_off, wants_on):  # negating every unit keeps the output weights
                self._least_under(image, -1, planes=2)

    def _ordered_output(self, k: int) -> list[int]:
        """The output for each code.

        It never falls if a unit turns on, or an earlier one instead.
        """
        if k <= _MOST_UNITS_FOR_SUMS:
            output = self._unit([1] * k)
        else:
            output = [self._variable() for _ in range(1 << k)]
        for code, answer in enumerate(output):
            for p in range(k):
                if not code >> p & 1:
                    self.clauses.append([-answer, output[code | 1 << p]])
                    if code >> p + 1 & 1:
                        self.clauses.append([-answer, output[code ^ 3 << p]])
        return output


def _corners_at_points(n: int, blocks: Sequence[int]) -> list[int]:
    """For each point of the grid, in order, the corners that have its counts."""
    sets, faces = [cube.all_corners(n)], iter(cube.upper_faces(n))
    for size in blocks:
        with_count = [cube.all_corners(n)]
        for _ in range(size):
            upper = next(faces)
            with_count = [
                same & ~upper | fewer & upper for fewer, same in pairwise([0, *with_count, 0])
            ]
        sets = [earlier & level for level in with_count for earlier in sets]
    return sets
