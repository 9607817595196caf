"""The core of the checker: which evidence may prove which claim, and what was proved, in words."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

from cubecut.proofs.checker import cube
from cubecut.proofs.checker.certificate import FORMAT, VERSIONS, Certificate
from cubecut.proofs.checker.cnf.refutation import refutes
from cubecut.proofs.checker.fields import (
    Json,
    MalformedCertificate,
    Rejected,
    array,
    integer,
    record,
    shown,
    tag,
    within_limit,
)
from cubecut.proofs.checker.networks.claims import LayeredFindings
from cubecut.proofs.checker.planes import chains, clausal, construction, farkas
from cubecut.proofs.checker.planes.lower_bounds import (
    cannot_cut,
    range_text,
    read_bound,
    require_width_follows_cuts,
    too_few,
)
from cubecut.proofs.checker.statement import Function, Problem, Restriction
from cubecut.proofs.checker.widths.claims import WidthFindings

MAX_CLAIMS = 8


@dataclass(frozen=True)
class Verdict:
    """`statement` is what was verified. If anything fails it is None, and `reason` says why."""

    valid: bool
    statement: str | None
    reason: str | None = None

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
    within_limit(len(claims), MAX_CLAIMS, "the number of claims")
    for number, claim in enumerate(claims, 1):
        try:
            findings.verify(claim)
        except Rejected as rejection:
            return Verdict(False, None, f"claim {number} ({claim['claim']}): {rejection}")
        except MalformedCertificate as error:
            raise MalformedCertificate(f"claim {number}: {error}") from None
    return Verdict(True, str(findings))


def begin(
    certificate: Certificate, heartbeat: Callable[[], None] = lambda: None
) -> "PlaneFindings | LayeredFindings | WidthFindings":
    """What the certificate is about, with no claim verified yet."""
    if is_layered(certificate):
        kind = WidthFindings if "architecture" in certificate.document else LayeredFindings
        return kind(certificate.document, heartbeat)
    return PlaneFindings(read_problem(certificate, heartbeat))


def is_layered(certificate: Certificate) -> bool:
    """Is it about anything but planes and plain networks of steps?"""
    return _version(certificate.document) > 1 and "function" not in certificate.document


def _version(document: Json) -> int:
    tag(document, "a certificate", "format", [FORMAT])
    if (version := integer(document.get("version"), "the version")) not in VERSIONS:
        raise MalformedCertificate(
            f"format version {shown(version)} is unknown; this cubecut reads up to {VERSIONS[-1]}"
        )
    if not isinstance(document.get("credit", ""), str):
        raise MalformedCertificate("the credit must be text")
    return version


def read_problem(certificate: Certificate, heartbeat: Callable[[], None] = lambda: None) -> Problem:
    document = certificate.document
    if is_layered(certificate):
        raise MalformedCertificate(
            "it is about a layered network, and only planes and plain networks of steps will do"
        )
    keys = ["format", "version", "function", "claims"]
    record(document, "the certificate", keys, ["restriction", "credit"])
    restriction = Restriction.read(document.get("restriction", {}))
    return Problem(Function.read(document["function"]), restriction, heartbeat)


class PlaneFindings:
    """The claims verified so far."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.lower: dict[str, int] = {}
        self.upper: dict[str, int] = {}
        self.facts: list[str] = []
        self.rules_out_network = False
        edges = f"of the {problem.function.required_count} required edges"
        self.edges = edges
        self.cut_number = f"the cut number (fewest planes that cut all {edges})"
        self.width = "the width (fewest hidden units of a threshold network that computes it)"

    def verify(self, claim: Any) -> None:
        verifiers = {
            "cut_number": self._cut_number,
            "width": self._width,
            "max_edges_cut": self._max_edges_cut,
            "planes_cut": self._planes_cut,
            "network_right": self._network_right,
            "no_output_unit": self._no_output_unit,
            "too_few_in_blocks": self._too_few_in_blocks,
        }
        verifiers[tag(claim, "a claim", "claim", verifiers)](claim)

    def _cut_number(self, claim: Json) -> None:
        side, bound, evidence = read_bound(claim)
        if side == "at_most":
            tag(evidence, "this evidence", "kind", ["planes"])
            construction.cut_at_least(
                self.problem, bound, self.problem.function.required_count, evidence
            )
        else:
            too_few(self.problem, "cut_number", bound - 1, evidence)
        self._note(self.cut_number, side, bound)

    def _width(self, claim: Json) -> None:
        side, bound, evidence = read_bound(claim)
        if side == "at_most":
            kinds = {"network": construction.computes, "corners": construction.unit_per_corner}
            kinds[tag(evidence, "this evidence", "kind", kinds)](self.problem, bound, evidence)
        elif evidence == {"kind": "cut_number"}:
            require_width_follows_cuts(self.problem)
            if (proved := self.lower.get(self.cut_number, 0)) < bound:
                raise Rejected(f"earlier claims give a cut number of {proved}, not of {bound}")
        else:
            too_few(self.problem, "width", bound - 1, evidence)
        self._note(self.width, side, bound)

    def _max_edges_cut(self, claim: Json) -> None:
        side, bound, evidence = read_bound(claim, "k")
        k = integer(claim["k"], "k", 1)
        if side == "at_least":
            kinds = {"planes": construction.cut_at_least, "middle_layer": chains.middle_layer}
            kinds[tag(evidence, "this evidence", "kind", kinds)](self.problem, k, bound, evidence)
        else:
            cannot_cut(self.problem, k, bound + 1, evidence)
        planes = "1 plane cuts" if k == 1 else f"{k} planes cut"
        self._note(f"the most {self.edges} that {planes}", side, bound)

    def _planes_cut(self, claim: Json) -> None:
        record(claim, "the claim", ["claim", "planes", "edges"])
        planes = construction.read_planes(self.problem, claim["planes"])
        claimed = integer(claim["edges"], "edges")
        found = construction.required_edges_cut(self.problem, planes).bit_count()
        if found != claimed:
            raise Rejected(f"the planes cut {found} required edges, not {claimed}")
        self.facts.append(f"the planes {_planes_text(planes)} cut exactly {found} {self.edges}")

    def _network_right(self, claim: Json) -> None:
        record(claim, "the claim", ["claim", "network", "corners"])
        units, output = construction.read_network(self.problem, claim["network"])
        claimed = integer(claim["corners"], "corners")
        specified = self.problem.function.specified_count
        found = specified - construction.wrong_corners(self.problem, units, output).bit_count()
        if found != claimed:
            raise Rejected(f"the network is right at {found} corners, not at {claimed}")
        self.facts.append(
            f"the network with hidden units {_planes_text(units)} and output unit "
            f"{_planes_text([output])} is right at exactly {found} of {specified} specified corners"
        )

    def _no_output_unit(self, claim: Json) -> None:
        record(claim, "the claim", ["claim", "planes", "evidence"])
        planes = construction.read_planes(self.problem, claim["planes"])
        tag(claim["evidence"], "this evidence", "kind", ["farkas"])
        farkas.no_output_unit(self.problem, planes, claim["evidence"])
        self.facts.append(f"no output unit computes it from the planes {_planes_text(planes)}")

    def _too_few_in_blocks(self, claim: Json) -> None:
        encoding = clausal.formula_in_blocks(self.problem, claim)
        refutes(encoding, claim["evidence"], self.problem.heartbeat)
        k, runs = claim["k"], pairwise(accumulate(claim["blocks"], initial=0))
        blocks = ", ".join(f"x{a + 1}..x{b}" if b > a + 1 else f"x{b}" for a, b in runs)
        self.rules_out_network = True
        none = f"no threshold network with {k} or fewer hidden units computes it"
        if claim["for"] == "cut_number":  # the CNF obeys no restriction, so ties are no way out
            none = f"no {k} or fewer planes cut all {self.edges}, and so {none}"
        self.facts.append(
            f"{none}, provided that each plane has equal weights inside each of the blocks "
            f"({blocks}); this holds for that structure only"
        )

    def _note(self, quantity: str, side: str, bound: int) -> None:
        if side == "at_least":
            self.lower[quantity] = max(bound, self.lower.get(quantity, bound))
        else:
            self.upper[quantity] = min(bound, self.upper.get(quantity, bound))

    def __str__(self) -> str:
        parts = [
            f"{quantity} is {range_text(self.lower.get(quantity), self.upper.get(quantity))}"
            for quantity in self.lower | self.upper
        ]
        restriction = self.problem.restriction
        scope = f", counting only {restriction}" if restriction else ""
        if restriction and (self.width in self.lower | self.upper or self.rules_out_network):
            scope += ", and any output unit"
        return f"For {self.problem.function}{scope}: {'; '.join(parts + self.facts)}."


def _planes_text(planes: list[cube.Plane]) -> str:
    return "{" + ", ".join(f"w={plane.w} b={plane.b}" for plane in planes) + "}"
