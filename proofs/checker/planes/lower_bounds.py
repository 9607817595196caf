"""Which evidence may show that planes, or steps under one output, are too few."""

from typing import Any

from cubecut.proofs.checker.cnf.refutation import refutes
from cubecut.proofs.checker.fields import Json, Rejected, integer, record, tag, within_limit
from cubecut.proofs.checker.planes import chains, clausal, cover, facets, farkas, reduction
from cubecut.proofs.checker.statement import Problem

MAX_NESTING = 6


def range_text(lower: int | None, upper: int | None) -> str:
    bounds = {"at least": lower, "at most": upper}
    sides = [f"{side} {bound}" for side, bound in bounds.items() if bound is not None]
    return f"exactly {lower}" if lower == upper else " and ".join(sides)


def read_bound(claim: Json, *more_keys: str) -> tuple[str, int, Any]:
    side = "at_most" if "at_most" in claim else "at_least"
    record(claim, "the claim", ["claim", side, "evidence", *more_keys])
    return side, integer(claim[side], side, 0), claim["evidence"]


def too_few(problem: Problem, quantity: str, k: int, evidence: Any, depth: int = 0) -> None:
    """Verify that `k` planes cannot cut every required edge, or `k` units compute the function."""
    within_limit(depth, MAX_NESTING, "the nesting of evidence")
    kinds = ["face", "relaxed", "clausal", "grid", "farkas", "chains", "cover"]
    if quantity == "width":
        kinds.append("not_constant")
    kind = tag(evidence, "this evidence", "kind", kinds)
    if kind in ("face", "relaxed"):
        easier = reduction.reduce(problem, evidence)
        too_few(easier, quantity, k, evidence["evidence"], depth + 1)
    elif kind in ("clausal", "grid"):
        refutes(clausal.formula(problem, quantity, k, evidence), evidence, problem.heartbeat)
    elif kind == "farkas":
        farkas.needs_two(problem, quantity, k, evidence)
    elif kind == "not_constant":
        farkas.needs_one(problem, k, evidence)
    elif k < 0:  # "at least 0" needs no argument
        record(evidence, "this evidence", ["kind"])
    else:
        if quantity == "width":
            require_width_follows_cuts(problem)
        cannot_cut(problem, k, problem.function.required_count, evidence)


def cannot_cut(problem: Problem, k: int, edges: int, evidence: Any, depth: int = 0) -> None:
    """Verify that `k` planes cut fewer than `edges` required edges."""
    within_limit(depth, MAX_NESTING, "the nesting of evidence")
    searches = {
        "chains": chains.cannot_cut,
        "cover": cover.cannot_cut,
        "extension": facets.cannot_extend,
    }
    kind = tag(evidence, "this evidence", "kind", [*searches, "relaxed", "facets", "uncut"])
    if kind == "relaxed":
        cannot_cut(reduction.reduce(problem, evidence), k, edges, evidence["evidence"], depth + 1)
    elif kind == "facets":
        face, too_many = facets.on_faces(problem, edges, evidence)
        cannot_cut(face, k, too_many, evidence["evidence"], depth + 1)
    elif kind == "uncut":
        record(evidence, "this evidence", ["kind", "evidence"])
        if edges < problem.function.required_count:
            raise Rejected("a bound on the cut number shows only that one edge stays uncut")
        too_few(problem, "cut_number", k, evidence["evidence"], depth + 1)
    else:
        record(evidence, "this evidence", ["kind"])
        searches[kind](problem, k, edges)


def require_width_follows_cuts(problem: Problem) -> None:
    if problem.restriction.through_origin:
        raise Rejected("through the origin, a tie can part two corners without cutting their edge")
