"""What can come of a question to the SAT solver, besides a solution."""

from dataclasses import dataclass

from cubecut.exact.evidence.certify import Json
from cubecut.exact.linear.separation import UNRESTRICTED
from cubecut.proofs import Restriction

Model = set[int]
"""The variables that are true."""


@dataclass(frozen=True)
class Refuted:
    """`evidence` holds under `restriction`, which may be weaker than the one asked for."""

    evidence: Json
    restriction: Restriction = UNRESTRICTED


class Abandoned:
    """This attempt cannot lead to a bound."""


class ProofTooLarge(Abandoned):
    """The solver finds no solution, but has no proof within the checker's limits."""

    REASON = "the SAT solver finds no solution, but its proof is past the checker's limits"
