"""Bounds on the edges that planes cut in a whole cube, from its facets.

Every edge of the n-cube lies on n - 1 of the 2n facets, and a plane of the cube is one of each.
"""

from cubecut.proofs.checker.fields import Json, Rejected, integer, record
from cubecut.proofs.checker.statement import Function, Problem, Restriction


def averaged(most: int, face: int, n: int) -> int:
    """The most edges of the n-cube, given the most of each face with that many inputs."""
    for m in range(face + 1, n + 1):
        most = 2 * m * most // (m - 1)
    return most


def on_faces(problem: Problem, edges: int, evidence: Json) -> tuple[Problem, int]:
    """A face, and a count of its edges that is out of reach only if `edges` are in the cube."""
    record(evidence, "this evidence", ["kind", "inputs", "at_most", "evidence"])
    face = integer(evidence["inputs"], "the inputs of a face", 1, problem.function.n - 1)
    most = integer(evidence["at_most"], "at_most", 0)
    if (total := averaged(most, face, problem.function.n)) >= edges:
        raise Rejected(f"averaging allows {total} edges, not fewer than {edges}")
    return whole_cube(problem, face, problem.restriction.without("through_origin")), most + 1


def whole_cube(problem: Problem, n: int, restriction: Restriction) -> Problem:
    """All of its edges count, so that a bound holds whichever are required."""
    return Problem(Function(n, None), restriction, problem.heartbeat)
