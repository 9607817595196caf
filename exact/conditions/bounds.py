"""The best bounds on a problem so far, each with a claim that the checker has accepted."""

from collections.abc import Callable, Sequence

from cubecut.exact.conditions.realising import Coefficients
from cubecut.exact.evidence.certify import Json, Verifier, certificate_about, own_evidence
from cubecut.exact.evidence.quantities import Bounds
from cubecut.exact.geometry.plane import Plane
from cubecut.exact.sat.splitting import Workplace
from cubecut.proofs import Certificate, Restriction
from cubecut.proofs.checker.conditions.claims import read_problem
from cubecut.proofs.checker.conditions.conditions import Conditions
from cubecut.proofs.checker.conditions.listed import KnownLists
from cubecut.runtime import progress
from cubecut.runtime.deadline import Deadline

FEWEST = "fewest"
Stating = Callable[[int], list[Json]]
"""For a user's own problem: the nodes of its conditions on k planes."""


class BestCount:
    """`fields` state the problem. An own one gains its conditions as each k comes up."""

    quantities = (FEWEST,)

    def __init__(
        self,
        fields: Json,
        restriction: Restriction,
        deadline: Deadline,
        workplace: Workplace | None = None,
        stating: Stating | None = None,
    ) -> None:
        self.deadline, self.workplace, self.restriction = deadline, workplace, restriction
        self._stating = stating
        self._fields = fields | {"conditions": []} if stating else fields
        self._verifier = Verifier(self._certificate([]))
        with own_evidence():
            self.problem = read_problem(self._fields, restriction)
        self._conditions: dict[int, Conditions] = {}
        self.lists: KnownLists = {}
        self._refutations: dict[int, Json] = {}
        self._solution: Json | None = None
        self.coefficients: Sequence[Coefficients] = ()

    def conditions(self, k: int) -> Conditions:
        """The checker's own. Raises `MalformedCertificate` if they are past its limits."""
        if k not in self._conditions:
            if self._stating and all(each["k"] != k for each in self._fields["conditions"]):
                self._fields["conditions"].append({"k": k, "nodes": self._stating(k)})
            self._conditions[k] = self.problem.conditions(k)
        return self._conditions[k]

    def bounds(self, quantity: str = FEWEST) -> Bounds:
        lower = self.problem.first
        while lower in self._refutations:
            lower += 1
        return Bounds(lower, self._solution["k"] if self._solution else None)

    def is_open(self, quantity: str, k: int) -> bool:
        """Is it unknown whether exactly k planes do, and would that matter?"""
        upper = self.bounds().upper
        return k not in self._refutations and (upper is None or k < upper)

    def is_refuted(self, k: int) -> bool:
        return k in self._refutations

    def offer_refutation(self, k: int, evidence: Json) -> None:
        if self.is_open(FEWEST, k):
            claim = {"claim": "unsolvable", "k": k, "evidence": evidence}
            self._refutations[k] = self._verifier.accept(claim, self.deadline)
            progress.report(str(self.bounds()))

    def offer_planes(self, k: int, planes: Sequence[Coefficients]) -> None:
        """They meet the conditions. They are ignored if their weights are too large."""
        if self.restriction.through_origin:
            planes = [[*plane[:-1], 0] for plane in planes]
        fields = [{"w": plane[:-1], "b": plane[-1]} for plane in planes]
        are_allowed = all(self.restriction.allows(plane[:-1], plane[-1]) for plane in planes)
        if are_allowed and self.is_open(FEWEST, k):
            claim = {"claim": "solved", "k": k, "planes": fields}
            self._solution = self._verifier.accept(claim, self.deadline)
            self.coefficients = planes
            progress.report(str(self.bounds()))

    @property
    def planes(self) -> tuple[Plane, ...]:
        return tuple(Plane(plane[:-1], plane[-1]) for plane in self.coefficients)

    @property
    def has_claims(self) -> bool:
        return bool(self._refutations or self._solution)

    @property
    def statement(self) -> str:
        return self._verifier.statement if self.has_claims else ""

    def certificate(self) -> Certificate | None:
        """None if nothing has been proved."""
        claims = [self._refutations[k] for k in sorted(self._refutations)]
        claims += [self._solution] if self._solution else []
        return self._certificate(claims) if claims else None

    def _certificate(self, claims: list[Json]) -> Certificate:
        return certificate_about({"problem": self._fields}, claims, self.restriction)
