"""The core of the checker. It hands a certificate to its subject, one claim after another."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from cubecut.proofs.checker.certificate import FORMAT, PLAIN, VERSION, VERSIONS, Certificate
from cubecut.proofs.checker.comparisons.claims import ComparisonFindings
from cubecut.proofs.checker.conditions.claims import ProblemFindings
from cubecut.proofs.checker.fields import (
    Json,
    MalformedCertificate,
    Rejected,
    array,
    integer,
    shown,
    tag,
    within_limit,
)
from cubecut.proofs.checker.findings import Findings
from cubecut.proofs.checker.games import GameFindings
from cubecut.proofs.checker.networks.claims import LayeredFindings
from cubecut.proofs.checker.planes.claims import PlaneFindings
from cubecut.proofs.checker.statement import Problem
from cubecut.proofs.checker.widths.claims import WidthFindings

Subject = Callable[[Json, Callable[[], None]], Findings[Any]]
_SUBJECTS: dict[str, Subject] = {
    "comparisons": ComparisonFindings,
    "problem": ProblemFindings,
    "game": GameFindings,
    "function": PlaneFindings,
    "architecture": WidthFindings,
    "network": LayeredFindings,
}
"""By the key that only its certificates have."""


@dataclass(frozen=True)
class Verdict:
    """`statement` is what was verified. If anything fails it is None, and `reason` says why."""

    valid: bool
    statement: str | None
    reason: str | None = None
    conditions: tuple[str, ...] = ()
    """Those of a user's own problem, which the statement refers to."""

    def __bool__(self) -> bool:
        return self.valid


def check(certificate: Certificate, *, heartbeat: Callable[[], None] = lambda: None) -> Verdict:
    """Verify every claim. Raises `MalformedCertificate` for what is no certificate at all.

    Long checks call `heartbeat` now and then; an exception from it abandons the check.
    """
    findings = begin(certificate, heartbeat)
    claims = array(certificate.document["claims"], "claims")
    if not claims:
        raise MalformedCertificate("the certificate claims nothing")
    within_limit(len(claims), findings.most_claims, "the number of claims")
    for number, claim in enumerate(claims, 1):
        try:
            findings.verify(claim)
        except Rejected as rejection:
            return Verdict(False, None, f"claim {number} ({claim['claim']}): {rejection}")
        except MalformedCertificate as error:
            raise MalformedCertificate(f"claim {number}: {error}") from None
    return Verdict(True, str(findings), conditions=tuple(findings.in_full()))


def begin(certificate: Certificate, heartbeat: Callable[[], None] = lambda: None) -> Findings[Any]:
    """What the certificate is about, with no claim verified yet."""
    return _subject(certificate.document)(certificate.document, heartbeat)


def read_problem(certificate: Certificate, heartbeat: Callable[[], None] = lambda: None) -> Problem:
    """The function and the restriction of a certificate about planes."""
    if _subject(certificate.document) is not PlaneFindings:
        raise MalformedCertificate(
            "only a certificate about cutting edges, or plain networks of steps, will do"
        )
    return PlaneFindings(certificate.document, heartbeat).about


def _subject(document: Json) -> Subject:
    tag(document, "a certificate", "format", [FORMAT])
    version = integer(document.get("version"), "the version")
    if version not in VERSIONS:
        raise MalformedCertificate(
            f"format version {shown(version)} is unknown; this cubecut reads up to {VERSION}"
        )
    if not isinstance(document.get("credit", ""), str):
        raise MalformedCertificate("the credit must be text")
    if version == PLAIN:
        return PlaneFindings
    for key, subject in _SUBJECTS.items():
        if key in document:
            return subject
    return LayeredFindings  # it names the key that is missing
