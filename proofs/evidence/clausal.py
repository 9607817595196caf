"""Clausal proofs: reverse unit propagation with hints, on a CNF that the checker builds."""

from functools import partial

from cubecut.proofs import cube
from cubecut.proofs.encoding import MAX_CLAUSES, Encoding
from cubecut.proofs.evidence import farkas
from cubecut.proofs.fields import Json, MalformedCertificate, Rejected, array, record, within_limit
from cubecut.proofs.statement import Problem

MAX_LITERALS_VISITED = 10**9
Step = tuple[list[int], list[int]]


def refutes(problem: Problem, quantity: str, k: int, evidence: Json) -> None:
    if k < 0:
        raise MalformedCertificate("a clausal proof needs a bound of at least 1")
    encoding = formula(problem, quantity, k, evidence)
    clauses, steps = encoding.clauses, _read_steps(evidence["steps"], encoding, problem)
    if not steps or steps[-1][0]:
        raise Rejected("the proof does not end with the empty clause")
    for number, (clause, hints) in enumerate(steps, 1):
        problem.heartbeat()
        _propagate(clause, hints, clauses, number)
        clauses.append(clause)


def formula(problem: Problem, quantity: str, k: int, evidence: Json) -> Encoding:
    """The CNF, with a clause for each plane and each pattern that is shown to be impossible."""
    record(evidence, "this evidence", ["kind", "steps"], ["impossible"])
    encoding = Encoding(problem, quantity, k)
    n = problem.function.n
    witnesses = array(evidence.get("impossible", []), "impossible")
    within_limit(len(encoding.clauses) + k * len(witnesses), MAX_CLAUSES, "the number of clauses")
    for witness in witnesses:
        on, off = farkas.read_sides(n, record(witness, "a witness", ["on", "off"]))
        farkas.inseparable(on, off, partial(cube.coordinates, n), problem.restriction)
        encoding.forbid([corner for corner, _ in on], [corner for corner, _ in off])
    return encoding


def _read_steps(value: object, encoding: Encoding, problem: Problem) -> list[Step]:
    sizes = [0, *map(len, encoding.clauses)]
    steps = []
    visits = 0
    for number, step in enumerate(array(value, "steps"), 1):
        problem.heartbeat()
        clause, hints = (array(part, f"step {number}") for part in array(step, f"step {number}", 2))
        if set(map(type, clause + hints)) - {int} or 0 in clause:
            raise MalformedCertificate(f"step {number} must hold integers other than 0")
        if max(map(abs, clause), default=0) > encoding.variables:
            raise Rejected(f"step {number} has a variable that the CNF does not")
        if hints and not 0 < min(hints) <= max(hints) < len(sizes):
            raise Rejected(f"step {number} cites a clause that does not come before it")
        visits += sum(map(sizes.__getitem__, hints))
        sizes.append(len(clause))
        steps.append((clause, hints))
    within_limit(visits, MAX_LITERALS_VISITED, "the number of literals to visit")
    return steps


def _propagate(clause: list[int], hints: list[int], clauses: list[list[int]], step: int) -> None:
    """If the clause were false, the hinted clauses would force a contradiction."""
    false = set(clause)
    for hint in hints:
        left = set(clauses[hint - 1]) - false
        if not left:
            return
        if len(left) > 1:
            raise Rejected(f"step {step}: clause {hint} has {len(left)} literals left, not one")
        false.add(-left.pop())
    raise Rejected(f"step {step}: its hints reach no contradiction")
