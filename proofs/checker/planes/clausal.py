"""Clausal evidence: which CNF it must refute. The checker builds that CNF itself."""

from functools import partial

from cubecut.proofs.checker import cube
from cubecut.proofs.checker.cnf.formula import MAX_CLAUSES, Formula
from cubecut.proofs.checker.cnf.refutation import read_keys, refutes
from cubecut.proofs.checker.fields import (
    Json,
    MalformedCertificate,
    array,
    record,
    tag,
    within_limit,
)
from cubecut.proofs.checker.planes import farkas
from cubecut.proofs.checker.planes.encoding import Encoding
from cubecut.proofs.checker.planes.grid_encoding import GridEncoding
from cubecut.proofs.checker.statement import Problem


def too_few(problem: Problem, quantity: str, k: int, evidence: Json) -> None:
    refutes(formula(problem, quantity, k, evidence), evidence, problem.heartbeat)


def too_few_in_blocks(
    problem: Problem, quantity: str, k: int, blocks: list[int], evidence: Json
) -> None:
    tag(evidence, "this evidence", "kind", ["grid"])
    read_keys(evidence)
    refutes(GridEncoding(problem, quantity, k, blocks), evidence, problem.heartbeat)


def formula(problem: Problem, quantity: str, k: int, evidence: Json) -> Formula:
    """The CNF that evidence of the kind `clausal` or `grid` refutes."""
    if k < 0:
        raise MalformedCertificate("a clausal proof needs a bound of at least 1")
    if evidence["kind"] == "clausal":
        return _cube_formula(problem, quantity, k, evidence)
    read_keys(evidence)
    return GridEncoding(problem, quantity, k, [1] * problem.function.n)


def _cube_formula(problem: Problem, quantity: str, k: int, evidence: Json) -> Encoding:
    """The CNF, with a clause for each plane and each pattern that is shown to be impossible."""
    read_keys(evidence, "impossible")
    encoding = Encoding(problem, quantity, k)
    n = problem.function.n
    witnesses = array(evidence.get("impossible", []), "impossible")
    within_limit(len(encoding.clauses) + k * len(witnesses), MAX_CLAUSES, "the number of clauses")
    for witness in witnesses:
        on, off = farkas.read_sides(n, record(witness, "a witness", ["on", "off"]))
        farkas.inseparable(on, off, partial(cube.coordinates, n), problem.restriction)
        encoding.forbid([corner for corner, _ in on], [corner for corner, _ in off])
    return encoding
