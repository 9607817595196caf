"""At which inputs can a CNF's other variables be chosen so that all clauses hold?

This is the DPLL search, run at many corners at once: for each literal, a mask has the corners at
which it is true so far. Where the helpers are gates, as in Tseitin's encoding, unit propagation
alone decides every corner.
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence

from cubecut.exact.geometry import cube
from cubecut.runtime.errors import BadInput

Clause = tuple[int, ...]
Masks = dict[int, int]
_MOST_INPUTS_AT_ONCE, _MOST_VISITS, _MOST_BITS = 15, 1 << 22, 1 << 32


def projected(clauses: Sequence[Clause], inputs: Sequence[int]) -> int:
    """The truth table over the variables `inputs`."""
    search, table = _Search(clauses), 0
    n = min(len(inputs), _MOST_INPUTS_AT_ONCE)
    for part, values in enumerate(cube_in_parts(len(inputs), n)):
        true = dict(zip(inputs, values, strict=True))
        true |= {-variable: cube.everywhere(n) ^ mask for variable, mask in true.items()}
        table |= search.satisfiable(true, cube.everywhere(n)) << (part << n)
    return table


def cube_in_parts(n: int, free: int) -> Iterable[list[int]]:
    """For each setting of the later inputs, in order: each input's table over the `free` first."""
    varying = [cube.upper_face(free, j) for j in range(free)]
    for setting in range(1 << n - free):
        yield varying + [cube.everywhere(free) * (setting >> j & 1) for j in range(n - free)]


class _Search:
    def __init__(self, clauses: Sequence[Clause]) -> None:
        self.clauses = [tuple(dict.fromkeys(clause)) for clause in clauses]
        self.containing: dict[int, list[Clause]] = defaultdict(list)
        for clause in self.clauses:
            for literal in clause:
                self.containing[literal].append(clause)
        self.visits = 0

    def satisfiable(self, given: Masks, corners: int) -> int:
        found, waiting = 0, [(given, corners, self.clauses)]
        while waiting:
            true, alive, touched = waiting.pop()
            alive = self._propagate(true, alive & ~found, touched)
            undecided, first_open = 0, Clause()
            for clause in self.clauses if alive else ():
                if unmet := alive & ~self._where_met(clause, true):
                    undecided |= unmet
                    first_open = first_open or clause
            found |= alive & ~undecided
            if undecided:
                waiting += self._cases(true, undecided, first_open)
            self._require_within(len(waiting) * len(true) * corners.bit_length(), _MOST_BITS)
        return found

    def _cases(
        self, true: Masks, corners: int, clause: Clause
    ) -> list[tuple[Masks, int, list[Clause]]]:
        """A literal of an open clause is made false, or true, wherever it has no value yet."""
        unmet = corners & ~self._where_met(clause, true)
        chosen = next(literal for literal in clause if unmet & ~true.get(-literal, 0))
        free = corners & ~true.get(chosen, 0) & ~true.get(-chosen, 0)
        return [
            (true | {literal: true.get(literal, 0) | free}, where, self.containing[-literal])
            for literal, where in ((-chosen, free), (chosen, corners))
        ]

    def _propagate(self, true: Masks, alive: int, touched: list[Clause]) -> int:
        """Add what is forced, and give the corners at which no clause has failed."""
        waiting, is_waiting = deque(touched), set(touched)
        while waiting and alive:
            clause = waiting.popleft()
            is_waiting.discard(clause)
            unmet = alive & ~self._where_met(clause, true)
            has_one = has_two = 0
            for literal in clause if unmet else ():
                free = unmet & ~true.get(-literal, 0)
                has_two |= has_one & free
                has_one |= free
            alive &= ~unmet | has_one
            is_unit = has_one & ~has_two
            for literal in clause if is_unit else ():
                if forced := is_unit & ~true.get(-literal, 0):
                    true[literal] = true.get(literal, 0) | forced
                    new = [each for each in self.containing[-literal] if each not in is_waiting]
                    waiting += new
                    is_waiting.update(new)
        return alive

    def _where_met(self, clause: Clause, true: Masks) -> int:
        self.visits += 1
        self._require_within(self.visits, _MOST_VISITS)
        met = 0
        for literal in clause:
            met |= true.get(literal, 0)
        return met

    @staticmethod
    def _require_within(amount: int, most: int) -> None:
        if amount > most:
            raise BadInput(
                "finding values for its helper variables takes too much work; give the circuit "
                "itself, as AIGER or BLIF"
            )
