"""Chain counting (O'Neil 1971): the most edges that one plane can cut, for any n.

Negate inputs until the weights are nonnegative. Each of the n! paths that climb from the lowest
corner to the highest then crosses the plane at most once, and an edge above level j lies on
j! (n-1-j)! of them. That is least for the middle level, all of whose edges one plane does cut.
"""

from math import comb

from cubecut.proofs.checker.fields import Json, Rejected, record
from cubecut.proofs.checker.statement import Problem


def most_for_one_plane(n: int) -> int:
    return n * comb(n - 1, (n - 1) // 2)


def cannot_cut(problem: Problem, k: int, edges: int) -> None:
    most = min(k * most_for_one_plane(problem.function.n), problem.function.required_count)
    if most >= edges:
        raise Rejected(f"chain counting lets {k} planes cut {most} edges, not fewer than {edges}")


def middle_layer(problem: Problem, k: int, edges: int, evidence: Json) -> None:
    """The plane x1 + ... + xn = c between the middle levels cuts at least `edges`; k >= 1."""
    record(evidence, "this evidence", ["kind"])
    function = problem.function
    if function.required_count < function.edge_count or problem.restriction.through_origin:
        raise Rejected("the middle layer counts only for parity, and with a free bias")
    if (layer := most_for_one_plane(function.n)) < edges:
        raise Rejected(f"the middle layer has {layer} edges, not {edges}")
