"""Claims about planes that are given: what they cut, and what is computed from them."""

from abc import abstractmethod
from dataclasses import dataclass, replace

from cubecut.exact.claims.arguments import one_target
from cubecut.exact.claims.claim import Claim, Statement
from cubecut.exact.claims.decision import Decision
from cubecut.exact.claims.lookup import Lookup
from cubecut.exact.evidence import certify
from cubecut.exact.evidence.quantities import Bounds
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.cuts import Cuts, cuts_of, require_countable, settle_sides
from cubecut.exact.geometry.function import BooleanFunction
from cubecut.exact.geometry.hidden_layer import steps_json
from cubecut.exact.geometry.plane import Plane, same_dimension
from cubecut.exact.linear.units import Witness, fit_output
from cubecut.exact.networks.network import Network
from cubecut.exact.sat.splitting import Workplace
from cubecut.proofs import Restriction
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import BadInput, GaveUp, brief


@dataclass(frozen=True)
class _Measured:
    value: int
    finding: str
    certified: certify.Json
    """The claim of a certificate that says so."""
    network: Network | None = None


@dataclass(frozen=True)
class _PlanesClaim(Claim):
    function: BooleanFunction
    planes: tuple[Plane, ...]
    reading: str

    @classmethod
    def read(cls, statement: Statement, lookup: Lookup) -> Claim:
        given, parts = given_and_targets(statement)
        function = lookup.function(one_target(parts))
        planes, reading = lookup.planes(given, function)
        same_dimension(planes, function.n)
        return cls(statement, function, tuple(planes), reading)

    @abstractmethod
    def _measure(self, planes: list[certify.Json], deadline: Deadline) -> _Measured:
        """`planes` are the same ones, as the certificate states them."""

    def _decide(
        self, restriction: Restriction, deadline: Deadline, place: Workplace | None
    ) -> Decision:
        function, reading = self.function, self.reading
        planes = certify.planes_json(
            [_whole_bias(p) if restriction.max_weight else p for p in self.planes]
        )
        for number, plane in enumerate(planes, 1):
            if not restriction.allows(**plane):
                raise BadInput(
                    f"in the claim {brief(self.text)}: plane {number} is not one of the "
                    f"{restriction}"
                )
        try:
            require_countable(len(planes), function.n)
            settle_sides(self.planes, deadline)
            found = self._measure(planes, deadline)
            proposed = certify.certificate(function, [found.certified], restriction)
            certificate = certify.checked(proposed, deadline)
        except GaveUp as reason:
            return self._decision(None, str(reason), None, function=function, reading=reading)
        return self._decision(
            self.comparison.accepts(found.value),
            found.finding,
            certificate,
            network=found.network,
            bounds=Bounds(found.value, found.value) if self.is_quantity else None,
            function=function,
            reading=reading,
        )


class EdgesCutClaim(_PlanesClaim):
    """edges_cut(PLANES, TARGET)"""

    is_quantity = True

    def _measure(self, planes: list[certify.Json], deadline: Deadline) -> _Measured:
        return _edges_cut(cuts_of(self.planes, self.function, deadline), planes)


class CutsClaim(_PlanesClaim):
    """cuts(PLANES, TARGET)"""

    def _measure(self, planes: list[certify.Json], deadline: Deadline) -> _Measured:
        cuts = cuts_of(self.planes, self.function, deadline)
        return replace(_edges_cut(cuts, planes), value=cuts.complete)


class AdmitsOutputClaim(_PlanesClaim):
    """admits_output(PLANES, TARGET)"""

    def _measure(self, planes: list[certify.Json], deadline: Deadline) -> _Measured:
        found = fit_output(self.planes, self.function, deadline)
        if isinstance(found, Witness):
            finding = f"no output unit exists: the codes have equal sums over {found}"
            evidence = {"kind": "farkas", **found.to_json()}
            certified = {"claim": "no_output_unit", "planes": planes, "evidence": evidence}
            return _Measured(False, finding, certified)
        network = Network.of_planes(self.planes, found, self.function.n)
        finding = f"the output unit {network.equations()[-1]} computes {self.function.label}"
        score = _network_score(network, planes, self.function)
        return replace(score, finding=finding, network=network)


@dataclass(frozen=True)
class StepsClaim(_PlanesClaim):
    """computes(NETWORK, TARGET), for one layer of steps on the whole cube."""

    network: Network

    def _measure(self, planes: list[certify.Json], deadline: Deadline) -> _Measured:
        return _network_score(self.network, planes, self.function)


def given_and_targets(statement: Statement) -> tuple[str, tuple[str, ...]]:
    values = statement.arguments.values
    if len(values) < 2:
        raise BadInput("two arguments are needed: the planes or network, and the function")
    return values[0], values[1:]


def _edges_cut(cuts: Cuts, planes: list[certify.Json]) -> _Measured:
    finding = f"the planes cut {cuts.edges_cut} of {cuts.edges_required} required edges"
    if cuts.uncut:
        finding += f", and miss {cube.edge_text(cuts.uncut[0])}"
    certified = {"claim": "planes_cut", "planes": planes, "edges": cuts.edges_cut}
    return _Measured(cuts.edges_cut, finding, certified)


def _whole_bias(plane: Plane) -> Plane:
    """The same sides with an integer bias, where clearing its fraction would enlarge w."""
    if plane.b.denominator == 1 or any(weight.denominator > 1 for weight in plane.w):
        return plane
    return Plane.from_quota(plane.w, plane.quota)


def _network_score(
    network: Network, planes: list[certify.Json], function: BooleanFunction
) -> _Measured:
    wrong, specified = network.mistakes(function), function.specified.bit_count()
    right = specified - wrong.bit_count()
    finding = f"read as steps, the network is right at {right} of {specified} corners"
    if wrong:
        finding += (
            f", and wrong at {cube.corner_text(cube.corner(function.n, next(cube.members(wrong))))}"
        )
    (output,) = certify.planes_json([network.output])
    steps = steps_json([Plane(**plane) for plane in planes], Plane(**output))
    certified = {"claim": "network_right", "network": steps, "corners": right}
    return _Measured(not wrong, finding, certified)
