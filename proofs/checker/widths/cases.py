"""Too few ReLUs: a tree of cases, with a linear contradiction at each leaf.

Scale each unit so that it votes +1 or -1. With sums z, the output is then f = the sum of relu(z)
over the positive units, less that over the negative ones, plus an affine part. A sum of ReLUs is
the largest sum of z over any subset of them. So at a corner with target 1, f > 0 says: for some set
of positive units and every set of negative units, the signed sum of their z plus the affine part is
above 0. At a corner with target 0 it is at most 0, for some negative set and every positive one.

A node names a corner, and has a subtree for each set of the units of that corner's own sign. A leaf
adds up such inequalities, and every unknown cancels.
"""

from operator import add

from cubecut.proofs.checker import cube
from cubecut.proofs.checker.fields import (
    Json,
    MalformedCertificate,
    Rejected,
    array,
    integer,
    integers,
    record,
    within_limit,
)
from cubecut.proofs.checker.statement import Problem

MAX_INPUTS, MAX_UNITS = 8, 8


def too_few_relus(problem: Problem, shortcuts: bool, k: int, evidence: Json) -> None:
    """Tree number p is for p positive units, the first ones. Units with z = 0 pad a network."""
    record(evidence, "this evidence", ["kind", "trees"])
    within_limit(problem.function.n, MAX_INPUTS, "the number of inputs for a tree of cases")
    within_limit(k, MAX_UNITS, "the number of units for a tree of cases")
    for positive, tree in enumerate(array(evidence["trees"], "trees", k + 1)):
        _Tree(problem, shortcuts, k, positive).verify(array(tree, "a tree"))


class _Tree:
    """A set of units is an integer, with the first unit as its lowest bit."""

    def __init__(self, problem: Problem, shortcuts: bool, k: int, positive: int) -> None:
        self.heartbeat, self.shortcuts, self.k = problem.heartbeat, shortcuts, k
        function = problem.function
        positive_units = (1 << positive) - 1
        negative_units = (1 << k) - 1 - positive_units
        sides = ((function.ones, 1, positive_units), (function.zeros, -1, negative_units))
        self.corners = {
            x: ([sign * value for value in (1, *cube.coordinates(function.n, x))], own)
            for corners, sign, own in sides
            for x in range(1 << function.n)
            if corners >> x & 1
        }

    def verify(self, tree: list[object]) -> None:
        """In preorder, with the sets of each node in rising order."""
        waiting: list[dict[int, int]] = [{}]
        for node in tree:
            self.heartbeat()
            if not waiting:
                raise MalformedCertificate("a tree goes on after its last leaf")
            chosen = waiting.pop()
            if isinstance(node, list):
                self._leaf(integers(node, "a leaf"), chosen)
                continue
            if (x := integer(node, "a node of a tree")) in chosen:
                raise MalformedCertificate(f"a tree splits twice on corner {x}")
            _, own = self._corner(x)
            waiting += [chosen | {x: units} for units in range(own, -1, -1) if not units & ~own]
        if waiting:
            raise Rejected("a tree ends before it has covered all cases")

    def _corner(self, x: int) -> tuple[list[int], int]:
        """(1, x), negated for target 0, and the units of its sign."""
        if x not in self.corners:
            raise Rejected(f"corner {x} has no target")
        return self.corners[x]

    def _leaf(self, numbers: list[int], chosen: dict[int, int]) -> None:
        """Triples of a corner, a set of units and a multiplier.

        The output's bias cancels, so a corner with target 1 takes part, and the sum is strict.
        """
        if not numbers or len(numbers) % 3:
            raise MalformedCertificate("a leaf must hold one or more triples")
        affine = [0] * len(self._corner(numbers[0])[0])
        totals = [affine] * self.k
        for x, units, multiplier in zip(numbers[::3], numbers[1::3], numbers[2::3], strict=True):
            point, own = self._corner(x)
            if multiplier < 1 or units >> self.k:
                raise MalformedCertificate(
                    "a leaf needs sets of its units, and positive multipliers"
                )
            if own and units & own != chosen.get(x):
                raise Rejected(f"a leaf uses a set at corner {x} that its case does not give")
            term = [multiplier * value for value in point]
            affine = list(map(add, affine, term))
            totals = [
                list(map(add, total, term)) if units >> u & 1 else total
                for u, total in enumerate(totals)
            ]
        if any(affine if self.shortcuts else affine[:1]) or any(map(any, totals)):
            raise Rejected("the inequalities of a leaf do not cancel")
