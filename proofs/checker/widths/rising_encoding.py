"""The CNFs for k steps with shortcuts, by rising edges. They have no variables for the output.

Mirror inputs until no shortcut has a negative weight, and negate units until none has a negative
vote. Where the output then falls along a rising edge, some unit turns off. Each way to mirror has
a CNF, which asks no more of a unit than that it is monotone in each input, in either direction. As
in `cnf.grid`, the least solution satisfies it. The order of variables and clauses is part of
the format.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise

from cubecut.proofs.checker import cube
from cubecut.proofs.checker.cnf.grid import GridFormula
from cubecut.proofs.checker.cnf.refutation import refutes
from cubecut.proofs.checker.fields import Json, Rejected, array, integer, record, within_limit
from cubecut.proofs.checker.statement import Function, Problem

MAX_INPUTS, MAX_UNITS = 12, 8
Sides = tuple[int, int]
"""The corners with target 1, and those with target 0."""


class Mirrors:
    """Way number m mirrors the inputs whose bits are set in m."""

    def __init__(self, function: Function) -> None:
        within_limit(function.n, MAX_INPUTS, "the number of inputs for a proof by rising edges")
        self.sides: list[Sides] = [(function.ones, function.zeros)]
        for j, upper in enumerate(cube.upper_faces(function.n)):
            self.sides += [
                (_mirrored(ones, j, upper), _mirrored(zeros, j, upper))
                for ones, zeros in self.sides
            ]

    def settled_by(self, mirror: int) -> set[Sides]:
        """Negating the output, the units and all inputs keeps the signs of all weights."""
        ones, zeros = self.sides[-1 - mirror]
        return {self.sides[mirror], (zeros, ones)}


def _mirrored(corners: int, j: int, upper: int) -> int:
    return (corners & upper) >> (1 << j) | (corners & ~upper) << (1 << j)


class RisingEncoding(GridFormula):
    def __init__(self, n: int, sides: Sides, k: int, heartbeat: Callable[[], None]) -> None:
        within_limit(k, MAX_UNITS, "the number of units for a proof by rising edges")
        super().__init__([1] * n, k, heartbeat)
        ones, zeros = sides
        falling = [(x, y) for x, y in self._steps() if (ones >> x) & (zeros >> y) & 1]
        for x, y in falling:
            self._fall(x, y)
        for earlier, later in pairwise(self.units):
            self._sort(later, earlier)
        edges = set(falling)
        for image in self._symmetries():
            heartbeat()
            if {(image[x], image[y]) for x, y in falling} == edges:
                self._least_under(image, 1, planes=2)

    def _unit(self, sizes: Sequence[int]) -> list[int]:
        self._heartbeat()
        on = [self._variable() for _ in self._number]
        rises = [self._variable() for _ in sizes]
        for x, y in self._steps():
            rise = rises[(y - x).bit_length() - 1]  # a step along input j adds 2^j
            self.clauses += [-on[y], on[x], rise], [on[y], -on[x], -rise]
        return on


def too_few_steps(problem: Problem, k: int, evidence: Json) -> None:
    record(evidence, "this evidence", ["kind", "mirrors"])
    n, mirrors = problem.function.n, Mirrors(problem.function)
    left = set(mirrors.sides)
    for entry in array(evidence["mirrors"], "mirrors"):
        record(entry, "an entry of mirrors", ["mirror"], ["steps", "cases"])
        record(entry, "an entry of mirrors", ["mirror", "cases" if "cases" in entry else "steps"])
        mirror = integer(entry["mirror"], "a mirror", 0, (1 << n) - 1)
        formula = RisingEncoding(n, mirrors.sides[mirror], k, problem.heartbeat)
        refutes(formula, entry, problem.heartbeat)
        left -= mirrors.settled_by(mirror)
    if left:
        first = next(mirror for mirror, sides in enumerate(mirrors.sides) if sides in left)
        raise Rejected(f"way number {first} to mirror the inputs is not ruled out")
