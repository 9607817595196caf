"""Easier problems, whose lower bounds hold for the given one: a face, or fewer restrictions."""

from dataclasses import replace

import numpy as np

from cubecut.proofs.checker.fields import Json, MalformedCertificate, array, integer, record, shown
from cubecut.proofs.checker.statement import RESTRICTIONS, Function, Problem


def reduce(problem: Problem, evidence: Json) -> Problem:
    return on_face(problem, evidence) if evidence["kind"] == "face" else _relaxed(problem, evidence)


def on_face(problem: Problem, evidence: Json) -> Problem:
    """Fixing inputs turns a solution into one for the face. Their terms join the bias."""
    function = problem.function
    record(evidence, "this evidence", ["kind", "face", "evidence"])
    face = [
        integer(entry, "an entry of the face", -1, 1)
        for entry in array(evidence["face"], "the face", function.n)
    ]
    if 0 not in face:
        raise MalformedCertificate("the face leaves no input free")
    sides = _sliced(function.ones, face), _sliced(function.zeros, face)
    restriction = problem.restriction.without("through_origin")
    return replace(problem, function=Function(face.count(0), sides), restriction=restriction)


def _sliced(corners: int, face: list[int]) -> int:
    """Lay the bits out as a 2 x 2 x .. array, last input first, and slice it."""
    n = len(face)
    packed = np.frombuffer(corners.to_bytes((1 << n) // 8 + 1, "little"), np.uint8)
    bits = np.unpackbits(packed, count=1 << n, bitorder="little").reshape((2,) * n)
    index_of: dict[int, int | slice] = {-1: 0, 0: slice(None), 1: 1}
    kept = bits[tuple(index_of[side] for side in reversed(face))]
    return int.from_bytes(np.packbits(kept, axis=None, bitorder="little").tobytes(), "little")


def _relaxed(problem: Problem, evidence: Json) -> Problem:
    record(evidence, "this evidence", ["kind", "drop", "evidence"])
    for key in array(evidence["drop"], "drop"):
        if key not in RESTRICTIONS:
            raise MalformedCertificate(f"{shown(key)} is not a restriction that could be dropped")
    return replace(problem, restriction=problem.restriction.without(*evidence["drop"]))
