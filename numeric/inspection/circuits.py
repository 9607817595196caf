"""The sections on circuits: of the whole network, of each head, and in integers."""

from contextlib import suppress
from dataclasses import replace

from cubecut.exact.network_proofs.branch_and_bound.costs import SECOND
from cubecut.exact.network_proofs.circuits.circuit import Circuit, find_circuit
from cubecut.exact.network_proofs.circuits.imperfect import find_imperfect_circuit
from cubecut.exact.network_proofs.circuits.integers import in_integers, why_not_rounded
from cubecut.exact.network_proofs.prover import Prover
from cubecut.exact.network_proofs.scores import first_sample
from cubecut.exact.networks.excerpt import Excerpt
from cubecut.numeric.describing.basis import Basis
from cubecut.numeric.inspection.result import NO_CUBE, DoesNotApply, Inspection
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import GaveUp

MOST_HEADS, CIRCUITS_OF_HEADS = 12, "the circuits of single outputs"
ROUNDING_FAILS = "no output was found that makes the rounded units right"
_SHARE_OF_THE_LIMIT, _MOST_WORK, _WORK_FOR_A_GLANCE = 0.25, 30 * SECOND, SECOND
_SHARE_FOR_OTHERS, _LEAST_FOR_OTHERS = 1 / 150, SECOND / 5


def _work_within(deadline: Deadline) -> float:
    """It follows from the time limit and not from the clock, so a busy machine finds the same."""
    return min(_SHARE_OF_THE_LIMIT * deadline.seconds * SECOND, _MOST_WORK)


def _work_for_others(deadline: Deadline) -> float:
    """Other circuits are a side question, which a long time limit may settle."""
    return min(max(_SHARE_FOR_OTHERS * deadline.seconds * SECOND, _LEAST_FOR_OTHERS), _MOST_WORK)


def with_circuit(
    found: Inspection, deadline: Deadline, *, is_thorough: bool = True, with_others: bool = False
) -> Inspection:
    prover, proof = found.prover, found.proof
    if proof is None:
        raise DoesNotApply(NO_CUBE)
    if not (prover and proof):
        raise DoesNotApply("it is sought only in a network that is proved right")
    prover.deadline = deadline
    work = _work_within(deadline) if is_thorough else _WORK_FOR_A_GLANCE
    if found.target.is_boolean and not found.target.support:  # a constant has no mechanism
        is_thorough, work = False, _WORK_FOR_A_GLANCE / 4
    ablation, more = found.request.ablation, _work_for_others(deadline) if with_others else 0
    circuit = find_circuit(
        prover, proof, ablation, work, is_thorough=is_thorough, work_for_others=more
    )
    return _with_marks(replace(found, proof=circuit.proof), circuit)


def with_any_circuit(found: Inspection, deadline: Deadline) -> Inspection:
    """A network that is wrong somewhere gets one too, once its errors are counted."""
    prover, errors = found.prover, found.errors
    if not (prover and errors and errors.upper):
        return with_circuit(found, deadline, with_others=True)
    found.require_true_target()
    if not (errors.is_exact and found.network.parts):
        raise DoesNotApply("it is sought among hidden units, once the errors are counted exactly")
    prover.deadline, ablation = deadline, found.request.ablation
    work = _work_within(deadline)
    circuit = find_imperfect_circuit(prover, errors, ablation, work, _work_for_others(deadline))
    return _with_marks(found, circuit)


def _with_marks(found: Inspection, circuit: Circuit) -> Inspection:
    found, kept = replace(found, circuit=circuit), circuit.places
    marked = [
        replace(unit, in_circuit=place in kept, in_every_circuit=circuit.is_in_every(place))
        for unit, place in zip(found.units, found.network.hidden_units, strict=True)
    ]
    if circuit.is_cut_short:
        found = found.left_open("whether a smaller circuit will do")
    bases = {"in_circuit": Basis("proved", "circuit"), "in_every_circuit": Basis("proved")}
    return found.with_units(dict(enumerate(marked)), **bases)


def _circuit_of(found: Inspection) -> Circuit:
    if found.right_circuit is None:
        raise DoesNotApply("it has no circuit that is right")
    return found.right_circuit


def with_circuits_of_heads(found: Inspection, deadline: Deadline) -> Inspection:
    circuit, network, heads = _circuit_of(found), found.network, {}
    if network.readout == "class" or not 1 < network.outputs <= MOST_HEADS:
        raise DoesNotApply(f"they are sought for 2 to {MOST_HEADS} separate heads")
    if circuit.is_cut_short:
        raise GaveUp("the circuit of all heads is open")
    if not circuit.is_finished:
        raise DoesNotApply("the search for the circuit of all heads did not finish")
    work = _work_within(deadline) / network.outputs
    with suppress(GaveUp):
        for output in deadline.polling(range(network.outputs)):
            head, target = network.head(output), found.target.only(slice(output, output + 1))
            prover = Prover(head, target, deadline.share(2 / (network.outputs - output + 1)))
            if proof := prover.decide(first_sample(head, target)):
                own = find_circuit(
                    prover, proof, circuit.ablation, work, is_thorough=True, known=circuit.places
                )
                # Sizes stand side by side only if each has had the same effort.
                if not own.is_cut_short and len(own) <= len(circuit):
                    heads[output + 1] = own
    found = replace(found, circuit=replace(circuit, by_output=heads))
    return found if len(heads) == network.outputs else found.left_open(CIRCUITS_OF_HEADS)


def with_integer_circuit(found: Inspection, deadline: Deadline) -> Inspection:
    circuit, target = _circuit_of(found), found.target.reduced
    assert found.prover
    alone = Excerpt.of(found.network, circuit.places, found.prover.held)
    if reason := why_not_rounded(alone.network, target):
        raise DoesNotApply(reason)
    if (result := in_integers(alone, target, deadline)) is None:
        raise DoesNotApply(ROUNDING_FAILS)
    own, proof = result
    circuit = replace(
        circuit, integer_network=own.network, integer_units=own.units, integer_proof=proof
    )
    return replace(found, circuit=circuit)
