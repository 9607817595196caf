"""CaDiCaL in short slices, with a proof that carries hints.

python-sat's wrapper gives DRAT only, and answers Ctrl-C by jumping out of the solver. The same
CaDiCaL writes LRAT if told so before tracing starts, so this module makes those calls itself.
"""

import tempfile
from collections.abc import Iterable, Sequence

import pysolvers
from pysat.solvers import Cadical195

from cubecut.exact.sat.traces import Trace

_CLAUSES_TIMES_CONFLICTS = 5 * 10**8
_CONFLICTS_IN_A_SLICE = range(200, 4001)


def conflicts_in_a_slice(clauses: int) -> int:
    wanted = _CLAUSES_TIMES_CONFLICTS // (clauses + 1)
    return min(max(wanted, _CONFLICTS_IN_A_SLICE[0]), _CONFLICTS_IN_A_SLICE[-1])


class Solver:
    """The `assumed` literals go in first, so that no step of a proof derives one of them."""

    def __init__(
        self, clauses: Iterable[list[int]], assumed: Sequence[int] = (), *, with_proof: bool
    ) -> None:
        self._wrapper = wrapper = Cadical195()
        if with_proof:
            wrapper.configure({"lrat": 1, "binary": 0})
            wrapper.prfile = tempfile.TemporaryFile()  # noqa: SIM115 - the wrapper closes it
            wrapper.prfp = pysolvers.cadical195_tracepr(wrapper.cadical, wrapper.prfile)
        self.conflicts = 0
        self._clause_count, self._assumed = 0, len(assumed)
        self.add([literal] for literal in assumed)
        self.add(clauses)

    def add(self, clauses: Iterable[list[int]]) -> None:
        for clause in clauses:
            pysolvers.cadical195_add_cl(self._wrapper.cadical, clause)
            self._clause_count += 1

    def run(self) -> bool | None:
        """Satisfiable or not; None if one slice of conflicts did not tell."""
        conflicts = conflicts_in_a_slice(self._clause_count)
        self._wrapper.conf_budget(conflicts)
        status = pysolvers.cadical195_solve_lim(self._wrapper.cadical, [], 0)
        self.conflicts += 0 if status else conflicts
        return None if status == 0 else bool(status > 0)

    def true_variables(self) -> set[int]:
        model = pysolvers.cadical195_model(self._wrapper.cadical) or []
        return {literal for literal in model if literal > 0}

    def consequences(self, literals: Sequence[int]) -> int | None:
        """How many literals follow from these by propagation; None if a contradiction does."""
        is_open, implied = pysolvers.cadical195_propagate(self._wrapper.cadical, literals, 0, 0)
        return len(implied) if is_open else None

    def trace(self) -> Trace:
        """What it has derived, once it has found the CNF unsatisfiable."""
        pysolvers.flushpr(self._wrapper.prfp)
        return Trace(self._wrapper.prfile, self._clause_count, self._assumed)
