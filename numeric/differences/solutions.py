"""Are two networks that compute one function the same solution? Their integer circuits tell."""

from contextlib import suppress
from dataclasses import replace

from cubecut.exact import Network, Target
from cubecut.exact.network_proofs.branch_and_bound.costs import SECOND
from cubecut.exact.network_proofs.circuits.circuit import find_circuit
from cubecut.exact.network_proofs.circuits.classes import (
    SameSolution,
    same_solution,
    why_not_compared,
)
from cubecut.exact.network_proofs.circuits.integers import (
    IntegerSearch,
    in_integers,
    why_not_rounded,
)
from cubecut.exact.network_proofs.prover import Prover
from cubecut.exact.network_proofs.scores import first_sample
from cubecut.exact.networks.excerpt import Excerpt
from cubecut.numeric.describing.functions import identity_of
from cubecut.numeric.differences.likes import units_like
from cubecut.numeric.differences.result import Difference
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import GaveUp

_WORK_FOR_A_CIRCUIT = 2 * SECOND


def with_same_solution(found: Difference, deadline: Deadline) -> Difference:
    """It is asked on a target on which both are right, or else if they agree everywhere."""
    solved = [e.target for e in found.targets if not (e.errors_a.upper or e.errors_b.upper)]
    if not found.scope.is_on_corners or not (solved or found.agree):
        why = "they are not proved to compute one function on corners"
        return replace(found, absent={**found.absent, "same_solution": why})
    networks = {"A": found.a.network, "B": found.b.network}
    try:
        for label, network in networks.items():  # most that is in the way shows without any unit
            _require_roundable(label, network.only([]), solved[-1] if solved else found.scope)
        target = solved[-1] if solved else _common_function(found, deadline)
        if reason := why_not_compared(target):
            raise GaveUp(reason)
        first = _integer_circuit("A", networks["A"], target, deadline.share(0.5))
        second = _integer_circuit("B", networks["B"], target, deadline)
    except GaveUp as reason:
        return replace(found, same_solution=SameSolution("unknown", reason=str(reason)))
    verdict = _compared(first, second, target)
    if verdict.verdict == "different":  # a wide network holds many circuits
        with suppress(GaveUp):
            verdict = _at_second_sight(networks, first, second, target, deadline) or verdict
    return replace(found, same_solution=verdict)


def _compared(first: Excerpt, second: Excerpt, target: Target) -> SameSolution:
    verdict = same_solution(first.network, second.network, target)
    in_a, in_b = first.in_whole, second.in_whole
    pairs = tuple((in_a[a], in_b[b]) for a, b in verdict.units)
    return replace(verdict, units=pairs, circuit_units=(first.units, second.units))


def _at_second_sight(
    networks: dict[str, Network],
    first: Excerpt,
    second: Excerpt,
    target: Target,
    deadline: Deadline,
) -> SameSolution | None:
    """Do strong units of one network round to the integer circuit of the other?"""
    for label, other in (("B", first), ("A", second)):
        units = units_like(other.network, networks[label], target)
        if not units:
            continue
        search = IntegerSearch(Excerpt.of(networks[label], units), target.reduced, deadline)
        for own, _ in filter(None, map(search.completed, search.candidates())):
            pair = (own, second) if label == "A" else (first, own)
            if verdict := _compared(*pair, target):
                return replace(verdict, rounded_in=label, rounded_units=tuple(units))
    return None


def _common_function(found: Difference, deadline: Deadline) -> Target:
    """A guess, of which each network is then proved."""
    return identity_of(found.a.network, found.scope.domain, deadline).target


def _require_roundable(label: str, circuit: Network, target: Target) -> None:
    if reason := why_not_rounded(circuit, target):
        raise GaveUp(f"{label} gets no integer circuit: {reason}")


def _integer_circuit(label: str, network: Network, target: Target, deadline: Deadline) -> Excerpt:
    target = target.in_coding(network.inputs).reduced
    prover = Prover(network, target, deadline)
    proof = prover.decide(first_sample(network, target))
    if not proof:
        raise GaveUp(proof.reason or "no function of few inputs was found that they compute")
    circuit = find_circuit(prover, proof, "zero", _WORK_FOR_A_CIRCUIT, is_thorough=True)
    alone = Excerpt.of(network, circuit.places)
    _require_roundable(label, alone.network, target)
    if (found := in_integers(alone, target, deadline)) is None:
        raise GaveUp(f"no integer circuit was found in {label}")
    return found[0]
