"""Which evidence may show that planes, or steps under one output, are too few.

A new kind of evidence is a function, and a line in one of the tables at the end.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from cubecut.proofs.checker.fields import Json, Rejected, record, tag
from cubecut.proofs.checker.findings import require_shallow
from cubecut.proofs.checker.planes import (
    chains,
    clausal,
    cover,
    extension,
    facets,
    farkas,
    reduction,
    slicing,
)
from cubecut.proofs.checker.statement import Problem


@dataclass(frozen=True)
class TooFew:
    """`k` planes cannot cut every required edge, or `k` units cannot compute the function."""

    problem: Problem
    quantity: str
    k: int
    depth: int = 0

    def verify(self, evidence: Any) -> None:
        require_shallow(self.depth)
        kinds = _TOO_FEW_UNITS if self.quantity == "width" else _TOO_FEW_PLANES
        kinds[tag(evidence, "this evidence", "kind", kinds)](self, evidence)


@dataclass(frozen=True)
class CannotCut:
    """`k` planes cut fewer than `edges` required edges."""

    problem: Problem
    k: int
    edges: int
    depth: int = 0

    def verify(self, evidence: Any) -> None:
        require_shallow(self.depth)
        _CANNOT_CUT[tag(evidence, "this evidence", "kind", _CANNOT_CUT)](self, evidence)


def require_width_follows_cuts(problem: Problem) -> None:
    if problem.restriction.through_origin:
        raise Rejected("through the origin, a tie can part two corners without cutting their edge")


def _by_an_easier_problem(goal: TooFew | CannotCut, evidence: Json) -> None:
    easier = reduction.reduce(goal.problem, evidence)
    replace(goal, problem=easier, depth=goal.depth + 1).verify(evidence["evidence"])


def _by_clauses(goal: TooFew, evidence: Json) -> None:
    clausal.too_few(goal.problem, goal.quantity, goal.k, evidence)


def _by_a_list(goal: TooFew, evidence: Json) -> None:
    if goal.quantity == "width":
        require_width_follows_cuts(goal.problem)
    slicing.too_few(goal.problem, goal.k, evidence)


def _by_a_witness(goal: TooFew, evidence: Json) -> None:
    farkas.needs_two(goal.problem, goal.quantity, goal.k, evidence)


def _by_both_targets(goal: TooFew, evidence: Json) -> None:
    farkas.needs_one(goal.problem, goal.k, evidence)


def _by_counting_edges(goal: TooFew, evidence: Json) -> None:
    if goal.k < 0:  # "at least 0" needs no argument
        record(evidence, "this evidence", ["kind"])
        return
    if goal.quantity == "width":
        require_width_follows_cuts(goal.problem)
    CannotCut(goal.problem, goal.k, goal.problem.function.required_count).verify(evidence)


def _by_averaging(goal: CannotCut, evidence: Json) -> None:
    face, too_many = facets.on_faces(goal.problem, goal.edges, evidence)
    CannotCut(face, goal.k, too_many, goal.depth + 1).verify(evidence["evidence"])


def _by_the_cut_number(goal: CannotCut, evidence: Json) -> None:
    record(evidence, "this evidence", ["kind", "evidence"])
    if goal.edges < goal.problem.function.required_count:
        raise Rejected("a bound on the cut number shows only that one edge stays uncut")
    TooFew(goal.problem, "cut_number", goal.k, goal.depth + 1).verify(evidence["evidence"])


def _unaided(method: Callable[[Problem, int, int], None]) -> Callable[[CannotCut, Json], None]:
    """The evidence only names a method, and the checker does all the work."""

    def verify(goal: CannotCut, evidence: Json) -> None:
        record(evidence, "this evidence", ["kind"])
        method(goal.problem, goal.k, goal.edges)

    return verify


_TOO_FEW_PLANES: dict[str, Callable[[TooFew, Json], None]] = {
    "face": _by_an_easier_problem,
    "relaxed": _by_an_easier_problem,
    "clausal": _by_clauses,
    "grid": _by_clauses,
    "listed": _by_a_list,
    "farkas": _by_a_witness,
    "chains": _by_counting_edges,
    "cover": _by_counting_edges,
}
_TOO_FEW_UNITS = _TOO_FEW_PLANES | {"not_constant": _by_both_targets}
_CANNOT_CUT: dict[str, Callable[[CannotCut, Json], None]] = {
    "chains": _unaided(chains.cannot_cut),
    "cover": _unaided(cover.cannot_cut),
    "extension": _unaided(extension.cannot_extend),
    "relaxed": _by_an_easier_problem,
    "facets": _by_averaging,
    "uncut": _by_the_cut_number,
}
