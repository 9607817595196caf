"""Deciding a claim. Both "proved" and "refuted" come with a certificate that has been checked."""

from dataclasses import dataclass, replace
from typing import Any

from cubecut.exact.api.geometry import output_unit_for
from cubecut.exact.claims.language import Claim
from cubecut.exact.evidence import certify
from cubecut.exact.evidence.quantities import CUT, WIDTH, Bounds
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.cuts import cuts_of, require_countable, settle_sides
from cubecut.exact.geometry.function import BooleanFunction
from cubecut.exact.geometry.hidden_layer import steps_json
from cubecut.exact.geometry.plane import Plane
from cubecut.exact.models.reading import Reading
from cubecut.exact.network_proofs.assumptions import require_no_guess
from cubecut.exact.network_proofs.prover import Proof
from cubecut.exact.network_proofs.verdict import verdict_of
from cubecut.exact.networks.network import Network
from cubecut.exact.networks.shallow import answer_json
from cubecut.exact.sat.splitting import Workplace
from cubecut.exact.solving.most_edges import bound_most_edges
from cubecut.exact.solving.solution import Solution
from cubecut.exact.solving.solve import solve_target
from cubecut.exact.targets.target import Target
from cubecut.proofs import Certificate, Restriction
from cubecut.runtime.compiled import one_thread
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import BadInput, GaveUp, counted, require_integer

_VERDICTS = {True: "proved", False: "refuted", None: "undecided"}


@dataclass(frozen=True, repr=False)
class Decision:
    """`verdict` is ``proved``, ``refuted`` or ``undecided``; `finding` says what holds, in words.

    `planes` or `network` is the construction that decided it, if one did: for a refuted claim, the
    counterexample. The certificate of an undecided claim holds the bounds that were reached.
    """

    claim: str
    verdict: str
    finding: str
    certificate: Certificate | None
    planes: tuple[Plane, ...] = ()
    network: Network | None = None
    function: BooleanFunction | None = None
    """The function that the claim names, as it was understood."""
    reading: str = ""
    """How the claim's planes or network were understood."""
    target: Target | None = None
    """In place of `function`, where the claim is about layered networks."""
    proof: Proof | None = None
    solution: Solution | None = None
    """For the width of any architecture but plain steps."""

    @property
    def construction(self) -> list[str]:
        if self.network:
            return self.network.equations(self.target.input_names if self.target else None)
        return list(map(str, self.planes))

    @property
    def echo(self) -> str:
        subject = self.function or self.target
        return subject.echo if subject else ""

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    def to_json(self) -> dict[str, Any]:
        return {
            "claim": self.claim,
            "verdict": self.verdict,
            "finding": self.finding,
            "reading": self.reading,
            "function": self.function and self.function.to_json(),
            "planes": [plane.to_json() for plane in self.planes],
            "network": self.network and answer_json(self.network),
            "proof": None if self.proof is None else self.proof.to_json(),
        } | (subject.to_json() if (subject := self.solution or self.target) else {})

    def __repr__(self) -> str:
        return f"Decision({self.verdict}: {self.finding})"


def decide(
    claim: Claim, restriction: Restriction, deadline: Deadline, place: Workplace | None
) -> Decision:
    if claim.layered and isinstance(claim.subject, Target):
        return _layered(claim, claim.layered, claim.subject, restriction, deadline, place)
    if isinstance(claim.subject, Target):
        return _minimum(claim, claim.subject, restriction, deadline, place)
    named = claim.subject if claim.name != "S" else None
    function = named if isinstance(named, BooleanFunction) else None
    return replace(
        _decided(claim, restriction, deadline, place), function=function, reading=claim.reading
    )


def _decided(
    claim: Claim, restriction: Restriction, deadline: Deadline, place: Workplace | None
) -> Decision:
    if claim.name == "max_edges_cut":
        return _most_edges(claim, restriction, deadline, place)
    assert isinstance(claim.subject, BooleanFunction)
    if claim.name in ("S", "cut_number", "width"):
        require_integer("the number of inputs", claim.subject.n, 1, cube.MAX_INPUTS)
        return _minimum(claim, Target.of(claim.subject), restriction, deadline, place)
    try:
        return _given_planes(claim, claim.subject, restriction, deadline)
    except GaveUp as reason:
        return Decision(claim.text, "undecided", str(reason), None)


def _finding(what: str, bounds: Bounds, restriction: Restriction, stopped: str | None) -> str:
    scope = f", counting only {restriction}" if restriction else ""
    return f"{what} is {bounds}{scope}" + (f" ({stopped})" if stopped else "")


def _minimum(
    claim: Claim,
    target: Target,
    restriction: Restriction,
    deadline: Deadline,
    place: Workplace | None,
) -> Decision:
    quantity = WIDTH if claim.name == "width" else CUT
    found = solve_target(
        target,
        claim.architecture,
        restriction,
        deadline,
        place,
        enough=lambda bounds: claim.truth(bounds) is not None,
        quantities=[quantity],
    )
    if quantity == CUT and found.cut_number:
        bounds, what = found.cut_number, "cut number (fewest planes)"
    else:
        bounds, what = found.width, f"width ({found.meaning})"
    finding = _finding(f"the {what} of {target.name}", bounds, restriction, found.stopped)
    decision = Decision(claim.text, _VERDICTS[claim.truth(bounds)], finding, found.certificate)
    if claim.truth(Bounds(bounds.lower, None)) is not None:  # the lower bound alone decides it
        found = replace(found, planes=(), network=None)
    if found.cut_number is None:
        return replace(decision, target=target, solution=found, network=found.network)
    if quantity == CUT:
        return replace(decision, planes=found.planes)
    return replace(decision, network=found.network)


def _most_edges(
    claim: Claim, restriction: Restriction, deadline: Deadline, place: Workplace | None
) -> Decision:
    subject = claim.subject
    assert not isinstance(subject, Target)
    found = bound_most_edges(
        subject, claim.k, restriction, deadline, lambda b: claim.truth(b) is not None, place
    )
    edges = (
        f"edges of the {subject}-cube"
        if isinstance(subject, int)
        else f"required edges of {subject.label}"
    )
    what = f"the most {edges} cut by {counted(claim.k, 'plane')}"
    constructive = claim.truth(Bounds(0, found.edges.upper)) is None
    return Decision(
        claim.text,
        _VERDICTS[claim.truth(found.edges)],
        _finding(what, found.edges, restriction, found.stopped),
        found.certificate,
        found.planes if constructive else (),
    )


def _given_planes(
    claim: Claim, function: BooleanFunction, restriction: Restriction, deadline: Deadline
) -> Decision:
    planes = certify.planes_json(
        [_whole_bias(p) if restriction.max_weight else p for p in claim.planes]
    )
    for number, plane in enumerate(planes, 1):
        if not restriction.allows(**plane):
            raise BadInput(f"in {claim.name}(..), plane {number} is not one of the {restriction}")
    require_countable(len(planes), function.n)
    settle_sides(claim.planes, deadline)
    network = None
    if claim.name in ("cuts", "edges_cut"):
        cuts = cuts_of(claim.planes, function, deadline)
        value = cuts.complete if claim.name == "cuts" else cuts.edges_cut
        finding = f"the planes cut {cuts.edges_cut} of {cuts.edges_required} required edges"
        finding += f", and miss {cube.edge_text(cuts.uncut[0])}" if cuts.uncut else ""
        stated = {"claim": "planes_cut", "planes": planes, "edges": cuts.edges_cut}
    elif claim.steps:
        value, finding, stated = _network_score(claim.steps, planes, function)
    else:
        found = output_unit_for(claim.planes, function, deadline)
        if network := found.network:
            value, _, stated = _network_score(network, planes, function)
            finding = f"the output unit {network.equations()[-1]} computes {function.label}"
        else:
            assert found.witness
            value = False
            finding = f"no output unit exists: the codes have equal sums over {found.witness}"
            evidence = {"kind": "farkas", **found.witness.to_json()}
            stated = {"claim": "no_output_unit", "planes": planes, "evidence": evidence}
    certificate = certify.checked(certify.certificate(function, [stated], restriction), deadline)
    return Decision(
        claim.text, _VERDICTS[claim.accepts(value)], finding, certificate, network=network
    )


@one_thread()
def _layered(
    claim: Claim,
    reading: Reading,
    target: Target,
    restriction: Restriction,
    deadline: Deadline,
    place: Workplace | None,
) -> Decision:
    network = reading.network
    if restriction:
        raise BadInput(f"a claim about a {network.name} network takes no restriction on planes")
    _, proof, as_run, _ = verdict_of(reading, target, deadline, place.runner if place else None)
    require_no_guess(reading, target, proof, deadline)
    truth = None if proof.verdict == "undecided" else claim.accepts(bool(proof))
    finding = proof.finding(network, target)
    if as_run and as_run.differences:
        finding += f". {as_run.sentence(reading, target)}".removesuffix(".")
    return Decision(
        claim.text,
        _VERDICTS[truth],
        finding,
        proof.certificate,
        reading=claim.reading,
        target=target,
        proof=proof,
    )


def _whole_bias(plane: Plane) -> Plane:
    """The same sides with an integer bias, where clearing its fraction would enlarge w."""
    if plane.b.denominator == 1 or any(weight.denominator > 1 for weight in plane.w):
        return plane
    return Plane.from_quota(plane.w, plane.quota)


def _network_score(
    network: Network, planes: list[certify.Json], function: BooleanFunction
) -> tuple[int, str, certify.Json]:
    wrong, specified = network.mistakes(function), function.specified.bit_count()
    right = specified - wrong.bit_count()
    finding = f"read as steps, the network is right at {right} of {specified} corners"
    if wrong:
        finding += (
            f", and wrong at {cube.corner_text(cube.corner(function.n, next(cube.members(wrong))))}"
        )
    (output,) = certify.planes_json([network.output])
    steps = steps_json([Plane(**plane) for plane in planes], Plane(**output))
    return (
        not wrong,
        finding,
        {"claim": "network_right", "network": steps, "corners": right},
    )
