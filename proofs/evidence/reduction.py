"""Easier problems, whose lower bounds hold for the given one: a face, or fewer restrictions."""

from dataclasses import replace

from cubecut.proofs.fields import Json, MalformedCertificate, array, integer, record, shown
from cubecut.proofs.statement import RESTRICTIONS, Function, Problem


def reduce(problem: Problem, evidence: Json) -> Problem:
    return _face(problem, evidence) if evidence["kind"] == "face" else _relaxed(problem, evidence)


def _face(problem: Problem, evidence: Json) -> Problem:
    """Fixing inputs turns a solution into one for the face. Their terms join the bias."""
    function = problem.function
    record(evidence, "this evidence", ["kind", "face", "evidence"])
    face = [
        integer(entry, "an entry of the face", -1, 1)
        for entry in array(evidence["face"], "the face", function.n)
    ]
    if 0 not in face:
        raise MalformedCertificate("the face leaves no input free")
    sides = _on_face(function.ones, face), _on_face(function.zeros, face)
    restriction = problem.restriction.without("through_origin")
    return replace(problem, function=Function(face.count(0), sides), restriction=restriction)


def _on_face(corners: int, face: list[int]) -> int:
    # From the last input down, each block of bits is a lower half and an upper half.
    blocks = [f"{corners:0{1 << len(face)}b}"[::-1]]
    for fixed in reversed(face):
        half = len(blocks[0]) // 2
        starts = {-1: [0], 1: [half], 0: [0, half]}[fixed]
        blocks = [block[start : start + half] for block in blocks for start in starts]
    return int("".join(blocks)[::-1], 2)


def _relaxed(problem: Problem, evidence: Json) -> Problem:
    record(evidence, "this evidence", ["kind", "drop", "evidence"])
    for key in array(evidence["drop"], "drop"):
        if key not in RESTRICTIONS:
            raise MalformedCertificate(f"{shown(key)} is not a restriction that could be dropped")
    return replace(problem, restriction=problem.restriction.without(*evidence["drop"]))
