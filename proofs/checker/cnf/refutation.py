"""Refuting a CNF: reverse unit propagation with hints, in one piece or case by case.

A long proof is packed in blocks, of which one at a time is unpacked. Only its clauses are kept.
"""

import base64
import zlib
from array import array as int_array
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from cubecut.proofs.checker.cnf.formula import Formula
from cubecut.proofs.checker.fields import (
    Json,
    MalformedCertificate,
    Rejected,
    array,
    integers,
    record,
    within_limit,
)

MAX_LITERALS_VISITED = 10**10
MAX_LITERALS_KEPT = 10**8
_LITERALS_FOR_A_CLAUSE = 16
"""The memory that keeping a clause takes beside its literals, counted in literals of 4 bytes."""
MAX_BLOCK_BYTES = 16 << 20
MAX_CASES, MAX_ASSUMED = 100_000, 256
Clause = Sequence[int]
Step = tuple[Clause, Sequence[int]]


def read_keys(evidence: Json, *optional: str) -> None:
    record(
        evidence, "this evidence", ["kind", "cases" if "cases" in evidence else "steps"], optional
    )


def cases_of(evidence: Json) -> Iterator[tuple[list[int], Iterator[Step]]]:
    """The literals that each case assumes, and its steps."""
    if "steps" in evidence:
        yield [], _listed_steps(evidence["steps"])
        return
    within_limit(len(array(evidence["cases"], "cases")), MAX_CASES, "the number of cases")
    for case in evidence["cases"]:
        record(case, "a case", ["assume", "packed"])
        assumed = integers(case["assume"], "assume")
        within_limit(len(assumed), MAX_ASSUMED, "the number of literals that a case assumes")
        yield assumed, _packed_steps(array(case["packed"], "packed"))


def are_twins(first: Sequence[int], second: Sequence[int]) -> bool:
    """Do two cases differ just in the sign of their last literal?"""
    return bool(first and second) and [*first[:-1], -first[-1]] == list(second)


def refutes(formula: Formula, evidence: Json, heartbeat: Callable[[], None]) -> None:
    _require_cover(assumed for assumed, _ in cases_of(evidence))
    clauses: list[Clause] = [(), *formula.clauses]  # numbered from 1
    sizes = list(map(len, clauses))
    visits = 0
    for case, (assumed, steps) in enumerate(cases_of(evidence), 1):
        where = f"case {case}, " if assumed else ""
        _require_literals(assumed, formula, f"case {case}")
        clauses[len(formula.clauses) + 1 :] = [[literal] for literal in assumed]
        sizes[len(formula.clauses) + 1 :] = [1] * len(assumed)
        kept, clause = 0, None
        for number, (clause, hints) in enumerate(steps, 1):
            heartbeat()
            step = f"{where}step {number}"
            _require_literals(clause, formula, step)
            if hints and not 0 < min(hints) <= max(hints) < len(clauses):
                raise Rejected(f"{step} cites a clause that does not come before it")
            kept += len(clause) + _LITERALS_FOR_A_CLAUSE
            visits += sum(map(sizes.__getitem__, hints)) + len(hints) + len(clause)
            within_limit(kept, MAX_LITERALS_KEPT, "the number of literals to keep")
            within_limit(visits, MAX_LITERALS_VISITED, "the number of literals to visit")
            _propagate(clause, hints, clauses, step)
            clauses.append(clause)
            sizes.append(len(clause))
        if clause is None or len(clause):
            raise Rejected(f"{where}the proof does not end with the empty clause")


def _require_cover(cases: Iterable[list[int]]) -> None:
    """Twins in a row join into the case above them. All must join into that with no literal."""
    waiting: list[list[int]] = []
    for assumed in cases:
        while waiting and are_twins(waiting[-1], assumed):
            assumed = waiting.pop()[:-1]
        waiting.append(assumed)
    if waiting != [[]]:
        raise Rejected("the cases do not cover all assignments, as the leaves of one tree would")


def _require_literals(literals: Clause, formula: Formula, owner: str) -> None:
    if 0 in literals:
        raise MalformedCertificate(f"{owner} must hold integers other than 0")
    if max(map(abs, literals), default=0) > formula.variables:
        raise Rejected(f"{owner} has a variable that the CNF does not")


def _propagate(clause: Clause, hints: Sequence[int], clauses: list[Clause], step: str) -> None:
    """If the clause were false, the hinted clauses would force a contradiction."""
    false = set(clause)
    for hint in hints:
        left = 0
        for literal in clauses[hint]:
            if literal not in false:
                if left and left != literal:
                    count = len(set(clauses[hint]) - false)
                    raise Rejected(f"{step}: clause {hint} has {count} literals left, not one")
                left = literal
        if not left:
            return
        false.add(-left)
    raise Rejected(f"{step}: its hints reach no contradiction")


def _listed_steps(value: object) -> Iterator[Step]:
    for number, step in enumerate(array(value, "steps"), 1):
        clause, hints = (array(part, f"step {number}") for part in array(step, f"step {number}", 2))
        if set(map(type, clause + hints)) - {int}:
            raise MalformedCertificate(f"step {number} must hold integers other than 0")
        yield clause, hints


def _packed_steps(blocks: list[object]) -> Iterator[Step]:
    for block in blocks:
        numbers = _unpacked(block)
        ends = np.flatnonzero(numbers == 0).tolist()
        if len(ends) % 2 or ends[-1:] != [len(numbers) - 1]:
            raise MalformedCertificate("a packed block must hold whole steps")
        compact, start = int_array("i", numbers.astype(np.intc).tobytes()), 0
        for middle, end in zip(ends[::2], ends[1::2], strict=True):
            yield compact[start:middle], compact[middle + 1 : end].tolist()
            start = end + 1


def _unpacked(block: object) -> np.typing.NDArray[np.int32]:
    if not isinstance(block, str):
        raise MalformedCertificate("a packed block must be text")
    stream = zlib.decompressobj()
    try:
        data = stream.decompress(base64.b64decode(block, validate=True), MAX_BLOCK_BYTES)
        if not stream.eof or stream.unused_data:
            raise ValueError(f"it is cut off, or past the limit of {MAX_BLOCK_BYTES >> 20} MiB")
        return np.frombuffer(data, "<i4")
    except (ValueError, zlib.error) as error:
        raise MalformedCertificate(f"a packed block is damaged: {error}") from None
