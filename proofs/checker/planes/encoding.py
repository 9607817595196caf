"""The CNF that any solution with k planes satisfies. So if it is unsatisfiable, there is none.

A solution with fewer planes is padded with w = 0, b = 0, a unit that is never on. Each method says
which values of its new variables satisfy its clauses. The order of variables and clauses is part
of the certificate format.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise

from cubecut.proofs.checker import cube
from cubecut.proofs.checker.cnf.formula import MAX_CLAUSES, Formula
from cubecut.proofs.checker.fields import within_limit
from cubecut.proofs.checker.statement import Problem

MAX_INPUTS = 8
MAX_PLANES = 8


def _estimated_clauses_of_a_plane(n: int, max_weight: int) -> int:
    """It serves only to refuse a CNF before it is built."""
    corners = 1 << n
    of_the_unit = corners**2  # two for each pair of corners
    # Each corner adds a weight to a total: two clauses for each pair of their values, of which
    # there are about 2 W and 2 W n. This counts twice that, and more for the bar.
    of_the_weights = corners * (n + 2) * (4 * max_weight) ** 2
    return of_the_unit + of_the_weights


class Encoding(Formula):
    def __init__(self, problem: Problem, quantity: str, k: int) -> None:
        super().__init__(problem.heartbeat)
        function, restriction = problem.function, problem.restriction
        n = self.n = function.n
        within_limit(n, MAX_INPUTS, "the number of inputs for a clausal proof")
        within_limit(k, MAX_PLANES, "the number of planes for a clausal proof")
        size = k * _estimated_clauses_of_a_plane(n, restriction.max_weight or 0)
        within_limit(size, MAX_CLAUSES, "the estimated number of clauses")
        for _ in range(k):
            problem.heartbeat()
            self.units.append(self._unit([1] * n))
            self._restrict(self.units[-1], problem)
        # Negating a plane keeps its cuts, and an output unit can make up for it unless there are
        # ties. A nonnegative plane that is on at corner 0 is on everywhere, and padding serves too.
        if not (restriction.through_origin and quantity == "width"):
            self.clauses += [[-unit[0]] for unit in self.units]
        for first, second in pairwise(self.units):  # planes can be listed in any order
            self._sort(first, second)
        strictly = restriction.through_origin and quantity == "cut_number"
        for edge in range(n << n):
            if function.required >> edge & 1:
                self._part(*cube.edge_ends(n, edge), strictly)
        if quantity == "width":
            self._output(function.ones, function.zeros)

    def forbid(self, on: Sequence[int], off: Sequence[int]) -> None:
        """No plane has these corners on and those off. The caller must have verified that."""
        for unit in self.units:
            self.clauses.append([-unit[x] for x in on] + [unit[x] for x in off])

    def _part(self, x: int, y: int, strictly: bool) -> None:
        """Some plane is on at one end of the edge and off at the other, as `parts` says.

        To cut the edge, a plane through the origin must be negative at one end, not merely off.
        It is negative at a corner exactly if it is on at the opposite one.
        """
        choices = []
        for on in self.units:
            parts = self._variable()
            below = [on[-1 - x], on[-1 - y]] if strictly else [-on[x], -on[y]]
            self.clauses += [[-parts, on[x], on[y]], [-parts, *below]]
            choices.append(parts)
        self.clauses.append(choices)

    def _output(self, ones: int, zeros: int) -> None:
        """A threshold unit on the codes gives each specified corner its target."""
        output = self._unit([1] * len(self.units))
        for x in range(1 << self.n):
            if (ones | zeros) >> x & 1:
                for code, answer in enumerate(output):
                    other_code = [
                        -on[x] if code >> p & 1 else on[x] for p, on in enumerate(self.units)
                    ]
                    self.clauses.append([*other_code, answer if ones >> x & 1 else -answer])

    def _restrict(self, on: list[int], problem: Problem) -> None:
        restriction = problem.restriction
        corners = range(1 << self.n)
        if restriction.nonnegative:  # raising an input never turns the unit off
            steps = [(x, x | 1 << j) for x in corners for j in range(self.n) if not x >> j & 1]
            self.clauses += [[-on[lower], on[upper]] for lower, upper in steps]
        if restriction.through_origin:  # w.x and w.(-x) are not both positive
            self.clauses += [[-on[x], -on[-1 - x]] for x in corners[: len(corners) // 2]]
        if restriction.max_weight:
            self._bound_weights(on, restriction.max_weight, problem)

    def _bound_weights(self, on: list[int], most: int, problem: Problem) -> None:
        """The weights as integers. `total[x]` is their sum over the inputs that are +1 at x.

        The unit is on where total[x] exceeds a bar. Through the origin, the bar is the total at the
        opposite corner. Otherwise it is one integer, which need not leave the range of the totals.
        """
        true = self._variable()
        self.clauses.append([true])

        def add(*literals: int) -> None:
            if true not in literals:
                self.clauses.append([literal for literal in literals if literal != -true])

        def number(low: int, high: int) -> tuple[range, Callable[[int], int]]:
            """The values of an integer, and the literal for "it is at least t"."""
            steps = [self._variable() for _ in range(low, high)]
            self.clauses += [[-higher, lower] for lower, higher in pairwise(steps)]
            literals = [true, *steps, -true]
            return range(low, high + 1), lambda t: literals[min(max(t, low), high + 1) - low]

        least = 0 if problem.restriction.nonnegative else -most
        total = [number(least * x.bit_count(), most * x.bit_count()) for x in range(len(on))]
        for x, (_, sum_reaches) in enumerate(total):
            last = x & -x  # the corner with just the lowest of these inputs
            if x != last:
                (firsts, first_reaches), (lasts, last_reaches) = total[x ^ last], total[last]
                for s in firsts:
                    for t in lasts:
                        add(-first_reaches(s), -last_reaches(t), sum_reaches(s + t))
                        add(first_reaches(s + 1), last_reaches(t + 1), -sum_reaches(s + t + 1))
        if problem.restriction.through_origin:
            bars = total[::-1]
        else:
            bars = [number(least * self.n - 1, most * self.n)] * len(on)
        for is_on, (_, reaches), (values, bar_reaches) in zip(on, total, bars, strict=True):
            for t in values:
                add(-is_on, -bar_reaches(t), reaches(t + 1))
                add(is_on, bar_reaches(t + 1), -reaches(t + 1))
