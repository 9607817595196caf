"""The CNF for k planes that each give equal weights to the inputs inside each block.

Such a plane sees only how many inputs of each block are +1: a point of a grid. Blocks of one input
each restrict nothing. Unlike `encoding`, this CNF knows no other restriction. In return it breaks
the problem's symmetries: if there is a solution, then the least one satisfies it, in the order of
`cnf.grid`.

A solution under a restriction is one without it too. Its biases, the output unit's included, can
then be lowered until no tie is left, so that every unit can be negated. Constant units count as
planes, and pad a solution with fewer. The order of variables and clauses is part of the format.
"""

from collections.abc import Sequence
from itertools import pairwise
from math import prod

from cubecut.proofs.checker import cube
from cubecut.proofs.checker.cnf.formula import MAX_CLAUSES
from cubecut.proofs.checker.cnf.grid import GridFormula
from cubecut.proofs.checker.fields import within_limit
from cubecut.proofs.checker.statement import Problem

MAX_INPUTS = 16
MAX_PLANES = 12
_MOST_UNITS_FOR_SUMS = 8
"""With more, the output unit goes without its 4^k clauses. Leaving clauses out is sound."""


def estimated_clauses(blocks: Sequence[int], k: int) -> int:
    """It serves only to refuse a CNF before it is built."""
    points, codes = prod(size + 1 for size in blocks), 1 << k
    of_the_planes = k * points**2  # a unit has two for each pair of points
    of_the_output_unit = (1 << min(k, _MOST_UNITS_FOR_SUMS)) ** 2  # the same, with codes as points
    of_the_codes = codes * (points + 2 * k)  # one for each point, and two for each unit
    # Each of about blocks^2 symmetries compares a few rows of on-values, at three clauses a point.
    of_the_symmetries = 16 * points * len(blocks) ** 2
    return of_the_planes + of_the_output_unit + of_the_codes + of_the_symmetries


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
                    if (code >> (p + 1)) & 1:
                        exchanged = code ^ (0b11 << p)  # unit p is on instead of the next
                        self.clauses.append([-answer, output[exchanged]])
        return output


def _corners_at_points(n: int, blocks: Sequence[int]) -> list[int]:
    """For each point of the grid, in order, the corners that have its counts."""
    sets, faces = [cube.all_corners(n)], iter(cube.upper_faces(n))
    for size in blocks:
        with_count = [cube.all_corners(n)]
        for _ in range(size):
            upper = next(faces)
            with_count = [
                (same & ~upper) | (fewer & upper) for fewer, same in pairwise([0, *with_count, 0])
            ]
        sets = [earlier & level for level in with_count for earlier in sets]
    return sets
