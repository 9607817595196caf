"""What the solver returns: proved bounds, and the constructions that reach the upper ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from cubecut.exact.evidence.quantities import CUT, WIDTH, Bounds
from cubecut.exact.geometry.coding import Coding
from cubecut.exact.geometry.function import BooleanFunction, of_sides
from cubecut.exact.geometry.numbers import json_number
from cubecut.exact.geometry.plane import Plane
from cubecut.exact.networks.network import Network
from cubecut.exact.networks.shallow import answer_json
from cubecut.exact.targets.target import Target
from cubecut.proofs import Certificate, MalformedCertificate, Restriction, check
from cubecut.proofs.checker.core import read_problem
from cubecut.proofs.checker.widths.architecture import PLAIN, Architecture
from cubecut.runtime.deadline import NEVER, Deadline
from cubecut.runtime.errors import BadInput
from cubecut.runtime.latex import formula
from cubecut.runtime.screen import Printable
from cubecut.runtime.table import Table, Tabular


@dataclass(frozen=True, repr=False, kw_only=True)
class Solution(Printable, Tabular):
    """Bounds that the checker has accepted, on the width and on any cut number."""

    target: Target
    architecture: Architecture
    restriction: Restriction
    width: Bounds
    cut_number: Bounds | None
    """Only steps without shortcuts, under one output, have one."""
    planes: tuple[Plane, ...]
    """Those that reach the cut number's upper bound. Without one, the network's hidden units."""
    network: Network | None
    """If none was built, the width's upper bound comes from counting corners, or is missing."""
    certificate: Certificate
    statement: str
    """What the checker has verified, in its own words."""
    stopped: str | None
    """Why a gap remains."""
    banzhaf: tuple[Fraction, ...] | None = None
    """The normalised Banzhaf indices of a voting game, if they were counted within the limits."""

    @property
    def settled(self) -> bool:
        return self.width.settled and (self.cut_number is None or self.cut_number.settled)

    @property
    def meaning(self) -> str:
        """Of the width, in words."""
        if self.cut_number:
            return "fewest hidden units of a threshold network"
        shared = ", shared by all outputs" if len(self.target.outputs) > 1 else ""
        return f"fewest units in {self.architecture}{shared}"

    @property
    def subject(self) -> BooleanFunction | Target:
        """What the certificate is about."""
        has_table = self.cut_number and self.target.is_boolean
        return self.target.functions[0] if has_table else self.target

    @property
    def function(self) -> BooleanFunction | None:
        """The target's truth table, if it has one output."""
        return self.target.function

    def equations(self, names: Sequence[str] | None = None) -> list[str]:
        if self.network is None:
            return []
        return self.network.equations(names or self.subject.input_names)

    def table(self) -> Table:
        names = self.subject.input_names
        rows = [(f"width ({self.meaning})", str(self.width), formula(self.equations, names))]
        title = self.target.echo
        if self.cut_number:
            planes = formula([plane.equation for plane in self.planes], names)
            rows.insert(0, ("cut number (fewest planes)", str(self.cut_number), planes))
            title = str(self.subject)
        return Table(["quantity", "value", "reached by"], rows, title)

    def to_json(self) -> dict[str, Any]:
        stated: dict[str, Any]
        if self.cut_number:
            stated = {
                "function": self.subject.to_json() if self.target.is_boolean else None,
                "n": self.target.n,
                "restriction": self.restriction.to_json(),
            }
        else:
            stated = self.target.to_json() | {"architecture": self.architecture.to_json()}
        if self.banzhaf or self.target.game:
            stated["banzhaf"] = self.banzhaf and list(map(json_number, self.banzhaf))
        return stated | {
            "cut_number": self.cut_number.to_json() if self.cut_number else None,
            "width": self.width.to_json(),
            "planes": [plane.to_json() for plane in self.planes],
            "network": self.network and answer_json(self.network),
            "why_unsettled": self.stopped,
        }

    def __repr__(self) -> str:
        if self.cut_number is None:
            return f"Solution({self.target.name}: width {self.width} for {self.architecture})"
        return f"Solution({self.target.name}: cut number {self.cut_number}, width {self.width})"


def solution_in_certificate(certificate: Certificate, deadline: Deadline = NEVER) -> Solution:
    """Check a certificate with a cut number that `solve` wrote, and read the result back."""
    try:
        verdict = check(certificate, heartbeat=deadline.poll)
        problem = read_problem(certificate)
        n, ones, zeros = problem.function.n, problem.function.ones, problem.function.zeros
    except MalformedCertificate as error:
        raise BadInput(str(error)) from error
    if verdict.statement is None:
        raise BadInput(f"the certificate is rejected: {verdict.reason}")
    cut_number, cut = _best_claims(certificate, CUT)
    width, built = _best_claims(certificate, WIDTH)
    network = Network.from_json(built["network"], "step", n) if "network" in built else None
    return Solution(
        target=Target.of(of_sides(n, ones, zeros)),
        architecture=PLAIN,
        restriction=problem.restriction,
        width=width,
        cut_number=cut_number,
        planes=tuple(Plane(**fields) for fields in cut.get("planes", ())),
        network=network and replace(network, inputs=Coding.SIGNS, readout="logit"),
        certificate=certificate,
        statement=verdict.statement,
        stopped=None if cut_number.settled and width.settled else "the certificate proves no more",
    )


def _best_claims(certificate: Certificate, quantity: str) -> tuple[Bounds, dict[str, Any]]:
    """The bounds, and the evidence for the upper one."""
    claims = [claim for claim in certificate.document["claims"] if claim["claim"] == quantity]
    lower = max((claim.get("at_least", 0) for claim in claims), default=0)
    uppers = [claim for claim in claims if "at_most" in claim]
    if not uppers:
        return Bounds(lower, None), {}
    least = min(uppers, key=lambda claim: claim["at_most"])
    return Bounds(lower, least["at_most"]), least["evidence"]
