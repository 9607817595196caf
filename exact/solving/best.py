"""The best bounds so far, each with evidence that the checker has accepted."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from cubecut.exact.evidence import certify
from cubecut.exact.evidence.certify import Json
from cubecut.exact.evidence.quantities import CUT, WIDTH, Bounds
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.plane import Plane
from cubecut.exact.linear.separation import UNRESTRICTED
from cubecut.exact.network_proofs.statements import layered_certificate
from cubecut.exact.networks.network import Network
from cubecut.exact.networks.stated import network_json
from cubecut.exact.sat.splitting import Workplace
from cubecut.exact.targets.target import Target
from cubecut.proofs import Certificate, Restriction
from cubecut.proofs.checker.widths.architecture import PLAIN, Architecture
from cubecut.runtime import progress
from cubecut.runtime.deadline import NEVER, Deadline

_SIGMOID_PRECISION = 64


def has_cut_number(target: Target, architecture: Architecture) -> bool:
    """Only for steps without shortcuts, under one output, does the cut number bound the width."""
    return architecture == PLAIN and len(target.outputs) == 1 and target.n <= cube.MAX_INPUTS


class BestBounds:
    """Offers are about the `outputs`. Poorer ones, and those against the restriction, are ignored.

    With a cut number, the claims are about one function of all inputs. Otherwise, or if `layered`
    asks for it, they are about the architecture and the inputs that the target depends on.
    """

    def __init__(
        self,
        target: Target,
        architecture: Architecture = PLAIN,
        restriction: Restriction = UNRESTRICTED,
        deadline: Deadline = NEVER,
        workplace: Workplace | None = None,
        *,
        layered: bool = False,
    ) -> None:
        self.architecture = architecture
        self.restriction = restriction
        self.deadline = deadline
        self.workplace = workplace
        self.has_cut_number = has_cut_number(target, architecture) and not layered
        self.target = Target.of(target.functions[0]) if self.has_cut_number else target.reduced
        self.outputs = self.target.outputs
        self.n = len(self.target.positions)
        self.quantities = (CUT, WIDTH) if self.has_cut_number else (WIDTH,)
        self.planes: tuple[Plane, ...] = ()
        self.network: Network | None = None
        self._verifier = certify.Verifier(self._certificate([]))
        self._upper: dict[str, Json] = {}
        trivial = {"kind": "chains"} if self.has_cut_number else {}
        self._lower = {
            quantity: self._verifier.accept(certify.at_least(quantity, 0, trivial))
            for quantity in self.quantities
        }

    def bounds(self, quantity: str) -> Bounds:
        upper = self._upper.get(quantity, {}).get("at_most")
        return Bounds(self._lower[quantity]["at_least"], upper)

    @property
    def statement(self) -> str:
        return self._verifier.statement

    def is_open(self, quantity: str, k: int) -> bool:
        """Is it still unknown whether k planes or units suffice?"""
        bounds = self.bounds(quantity)
        return bounds.lower <= k and (bounds.upper is None or k < bounds.upper)

    def would_improve(self, k: int) -> bool:
        """Would a network with k hidden units be the best so far?"""
        return self.network is None or k < self.network.width

    @contextmanager
    def without_time_limit(self) -> Iterator[None]:
        deadline = self.deadline
        self.deadline = NEVER
        try:
            yield
        finally:
            self.deadline = deadline

    def offer_lower(self, quantity: str, bound: int, evidence: Json) -> None:
        if bound <= self.bounds(quantity).lower:
            return
        claim = certify.at_least(quantity, bound, evidence)
        self._lower[quantity] = self._verifier.accept(claim, self.deadline)
        width_follows = quantity == CUT and not self.restriction.through_origin
        if width_follows and bound >= self.bounds(WIDTH).lower:
            claim = certify.at_least(WIDTH, bound, {"kind": "cut_number"})
            self._lower[WIDTH] = self._verifier.accept(claim)
        self._report()

    def offer_upper(self, quantity: str, bound: int, evidence: Json) -> bool:
        """An equal bound is taken too, so that a construction can replace a mere count."""
        upper = self.bounds(quantity).upper
        if upper is not None and bound > upper:
            return False
        claim = certify.at_most(quantity, bound, evidence)
        self._upper[quantity] = self._verifier.accept(claim, self.deadline)
        self._report()
        return True

    def offer_planes(self, planes: Sequence[Plane]) -> None:
        """They cut every required edge."""
        evidence = certify.planes_evidence(planes)
        if self._allows(planes) and self.offer_upper(CUT, len(planes), evidence):
            self.planes = tuple(planes)

    def offer_network(self, network: Network | None) -> None:
        if network is None or not self.would_improve(network.width):
            return
        units = network.planes
        evidence = self._network_evidence(network, units)
        if self._allows(units) and self.offer_upper(WIDTH, len(units), evidence):
            self.network = network
            if self.has_cut_number and not any(map(_meets_a_corner, units)):
                self.offer_planes(units)

    def lower_evidence(self, quantity: str) -> Json:
        evidence: Json = self._lower[quantity]["evidence"]
        return evidence

    @property
    def width_rests_on(self) -> str:
        """The quantity whose evidence gives the width its lower bound."""
        return CUT if self.lower_evidence(WIDTH).get("kind") == "cut_number" else WIDTH

    def certificate(self, quantities: Sequence[str]) -> Certificate:
        claims = []
        if CUT not in quantities and self.width_rests_on == CUT:
            claims.append(self._lower[CUT])
        for quantity in quantities:
            claims += [side[quantity] for side in (self._lower, self._upper) if quantity in side]
        return self._certificate(claims)

    def _certificate(self, claims: list[Json]) -> Certificate:
        if self.has_cut_number:
            return certify.certificate(self.outputs[0], claims, self.restriction)
        subject = {"architecture": self.architecture.to_json()}
        return layered_certificate(self.target, subject, claims)

    def _network_evidence(self, network: Network, units: Sequence[Plane]) -> Json:
        if self.has_cut_number:
            (output,) = network.layers[-1].planes
            return certify.network_evidence(units, output)
        precision = _SIGMOID_PRECISION if self.architecture.activation == "sigmoid" else 1
        return {"kind": "network", "precision": precision, "network": network_json(network)}

    def _allows(self, planes: Sequence[Plane]) -> bool:
        if not self.restriction:
            return True
        return all(self.restriction.allows(**plane.to_json()) for plane in planes)

    def _report(self) -> None:
        parts = (f"{name.replace('_', ' ')} {self.bounds(name)}" for name in self.quantities)
        progress.report(", ".join(parts))


def _meets_a_corner(plane: Plane) -> bool:
    """With integer weights, the values at all corners have one parity, and odd ones are not 0."""
    is_integer = all(weight.denominator == 1 for weight in plane.w)
    if is_integer and (sum(plane.w) + plane.b) % 2 == 1:
        return False
    return bool(plane.tie_mask)
