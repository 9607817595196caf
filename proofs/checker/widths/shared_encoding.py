"""The CNF for k steps under several outputs, or under outputs that read the inputs too.

On-values are a solution if planes make them, and output units complete them. Once biases are
lowered until no tie is left, the output units can make up for negated and reordered steps. So, as
in `cnf.grid`, the least solution satisfies this CNF. The order of variables and clauses is
part of the format.
"""

from collections.abc import Callable, Sequence

from cubecut.proofs.checker.cnf.grid import GridFormula
from cubecut.proofs.checker.cnf.refutation import read_keys, refutes
from cubecut.proofs.checker.fields import Json, within_limit
from cubecut.proofs.checker.statement import Function

MAX_INPUTS, MAX_UNITS = 8, 8
MAX_CLAUSES = 5_000_000  # admits 3 steps with shortcuts for 8 inputs


def estimated_clauses(n: int, outputs: int, shortcuts: bool, k: int) -> int:
    """A unit has two for each pair of its points. An output has one for each corner and code."""
    values_read = k + n if shortcuts else k
    corners, codes, points_of_an_output = 1 << n, 1 << k, 1 << values_read
    of_an_output = points_of_an_output**2 + corners * codes
    return k * corners**2 + outputs * of_an_output


class SharedEncoding(GridFormula):
    def __init__(
        self, outputs: Sequence[Function], shortcuts: bool, k: int, heartbeat: Callable[[], None]
    ) -> None:
        n = outputs[0].n
        within_limit(n, MAX_INPUTS, "the number of inputs for a shared proof")
        within_limit(k, MAX_UNITS, "the number of units for a shared proof")
        size = estimated_clauses(n, len(outputs), shortcuts, k)
        within_limit(size, MAX_CLAUSES, "the estimated number of clauses")
        super().__init__([1] * n, k, heartbeat)
        sides = [
            [{x for x in range(1 << n) if side >> x & 1} for side in (output.ones, output.zeros)]
            for output in outputs
        ]
        for ones, zeros in sides:
            heartbeat()
            self._output(ones, zeros, n if shortcuts else 0)
        if not shortcuts:  # corners with different answers need different codes
            self._part(
                step
                for step in self._steps()
                if any(
                    ones.intersection(step) and zeros.intersection(step) for ones, zeros in sides
                )
            )

        def moved(image: Sequence[int]) -> set[frozenset[frozenset[int]]]:
            """Outputs can be negated and reordered too."""
            return {frozenset(frozenset(image[x] for x in side) for side in two) for two in sides}

        unmoved = moved(range(1 << n))
        self._least_of_unordered(lambda image: moved(image) == unmoved)

    def _output(self, ones: set[int], zeros: set[int], inputs: int) -> None:
        """A threshold unit on the code and on that many inputs gives each corner its target."""
        k = len(self.units)
        answers = self._unit([1] * (k + inputs))
        for x in sorted(ones | zeros):
            for code in range(1 << k):
                other_code = [-on[x] if code >> p & 1 else on[x] for p, on in enumerate(self.units)]
                inputs_read = x % (1 << inputs)
                answer = answers[code | (inputs_read << k)]
                self.clauses.append([*other_code, answer if x in ones else -answer])


def too_few_steps(
    outputs: list[Function], shortcuts: bool, k: int, evidence: Json, heartbeat: Callable[[], None]
) -> None:
    read_keys(evidence)
    refutes(SharedEncoding(outputs, shortcuts, k, heartbeat), evidence, heartbeat)
