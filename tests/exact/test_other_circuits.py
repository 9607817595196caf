"""Whether a circuit is the only one, and what is in every circuit, against brute force."""

import json
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from layered_support import own_answers, random_network, target_from, true_answers
from support import FROZEN, TOYS, corners

from cubecut import exact, formats, numeric, plot, proofs
from cubecut.exact import Layer, Network
from cubecut.exact.network_proofs.branch_and_bound.costs import SECOND
from cubecut.exact.network_proofs.circuits.circuit import find_circuit
from cubecut.exact.network_proofs.circuits.searches import evidence_at
from cubecut.exact.network_proofs.prover import Prover
from cubecut.exact.networks.parts import Grouping, Head
from cubecut.proofs.checker.networks.subsets import Sets
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import BadInput

HEADS = TOYS / "max3-heads.onnx"
TOKENS = "a:10, b:10, c:10"


def small(seed):
    """Of one hidden layer for an even seed. Every third has ties."""
    if seed % 2:
        return random_network(seed, 3, ("relu", "step"), 2)
    rows = [np.random.default_rng(seed).normal(size=shape) for shape in [(6, 4), (1, 7)]]
    rows = [np.round(1.5 * each) if seed % 3 == 0 else each for each in rows]
    network = Network.chain([(each[:, 1:], each[:, 0]) for each in rows], "relu", "pm1")
    return replace(network, readout="logit")


def first_mistakes(network):
    """For each set of units, a corner at which it is wrong, or None."""
    units, wanted = network.hidden_units, own_answers(network)
    sets = (frozenset(s) for size in range(len(units) + 1) for s in combinations(units, size))
    pairs = list(zip(corners(network.n), wanted, strict=True))
    return {s: next((x for x, y in pairs if true_answers(network, x, s) != y), None) for s in sets}


def prover_of(network):
    return Prover(network, target_from(own_answers(network)), Deadline(60))


@pytest.mark.parametrize("seed", range(20))
def test_a_small_network_is_settled(seed):
    network = small(seed)
    every = [units for units, corner in first_mistakes(network).items() if corner is None]
    prover = prover_of(network)
    circuit = find_circuit(
        prover, prover.decide(), "zero", SECOND, is_thorough=True, work_for_others=3 * SECOND
    )
    others = circuit.others
    assert circuit.is_smallest and len(circuit) == min(map(len, every))
    assert others.is_only == (sum(len(units) == len(circuit) for units in every) == 1)
    assert (set(others.in_every), others.undecided) == (frozenset.intersection(*every), ())
    assert set(map(frozenset, others.circuits)) <= set(every) - {frozenset(circuit.places)}
    assert others.proof is None or proofs.check(others.proof.certificate)


@pytest.mark.parametrize("seed", range(8))
def test_the_checker_accepts_just_what_is_true(seed):
    network = small(seed)
    mistakes, prover, units = first_mistakes(network), prover_of(network), network.hidden_units
    every = [np.array(x) for x in corners(network.n)]

    def verdicts(claim, parts, sets):
        some = [mistakes[each] or every[0] for each in sets.among(units)]
        yield claim(parts, evidence_at("each", list(map(np.array, some))))
        if seed % 2 == 0 and seed % 3:
            yield claim(parts, evidence_at("subsets", every, [0] * len(every)))

    cases = [(prover.has_in_every, [u], Sets(len(units) - 1, needed=(u,))) for u in units]
    cases += [(prover.has_only, s, Sets(len(s), but=s)) for s in mistakes if 0 < len(s) < 3]
    for claim, parts, sets in cases:
        is_true = all(mistakes[each] is not None for each in sets.among(units))
        assert set(verdicts(claim, parts, sets)) == {is_true}


def test_a_unit_that_only_cancels_another_is_not_in_every_circuit():
    hidden, votes = [[1, 0], [0, 1], [0, 1]], [[2, 5, -5]]
    weights = {"0.weight": hidden, "2.weight": votes, "2.bias": [-1]}
    found = numeric.inspect(weights, "x1", n=2, activation="relu", inputs="pm1")
    assert all(unit.correct_without < 4 for unit in found.units)
    assert [unit.in_every_circuit for unit in found.units] == [True, False, False]
    said = " ".join(found.finding)
    assert "It has 3, and 1 suffices" in said
    assert "it is the only one of its size, and unit 1 is in every circuit." in said
    assert "in every circuit" in found.table().columns


def test_without_work_nothing_is_claimed_of_other_circuits():
    prover = prover_of(small(2))
    circuit = find_circuit(
        prover, prover.decide(), "zero", SECOND, is_thorough=True, work_for_others=1
    )
    others = circuit.others
    assert (others.is_only, others.in_every, others.proof) == (None, (), None)
    assert {circuit.is_in_every(part) for part in circuit.places} == {None}


def test_two_of_four_heads_suffice(tmp_path):
    pytest.importorskip("onnxruntime")
    found = numeric.inspect(HEADS, "max(a, b, c)", domain=TOKENS)
    circuit = found.to_json()["circuit"]
    pairs = [[h["head"] for h in each["heads"]] for each in (circuit, circuit["others"]["another"])]
    assert pairs[0] != pairs[1] and all(pair in ([1, 2], [2, 3], [3, 4]) for pair in pairs)
    assert (circuit["lower"], circuit["others"]["only"]) == (2, False)
    assert [head.in_every_circuit for head in found.attention_heads] == [False] * 4
    assert "It has 4 heads of attention, and 2 suffice" in " ".join(found.finding)
    assert found.table().columns[0] == "head" and len(found.table().rows) == 4
    assert "the output of every head set to 0 but 2 (layer.head: 1." in found.proof.statement
    assert plot.circuit(found).get_yticklabels()[0].get_text() == f"head {pairs[0][0]}"

    document = found.certificate.document
    layers = document["network"]["layers"]
    (grouping,) = (layer["grouping"] for layer in layers if "grouping" in layer)
    for is_about in (True, False):
        path = tmp_path / "proof.json"
        path.write_text(json.dumps(document | {"claims": document["claims"][:1]}))
        checked = proofs.check_file(path)
        assert bool(exact.match_model(checked, HEADS)) == is_about
        grouping["numbers"].reverse()


def test_products_may_not_read_a_head():
    pytest.importorskip("onnxruntime")
    network = formats.read_network(HEADS, domain=TOKENS).network
    first = next(each for each in network.layers if each.products is not None).sources[0] - 1
    heads = Grouping("heads", 1, np.ones(network.layers[first].width, int))
    layers = list(network.layers)
    layers[first] = replace(layers[first], grouping=heads)
    with pytest.raises(BadInput, match="no heads"):
        replace(network, layers=tuple(layers))


def test_the_frozen_claims_fail_for_other_parts():
    document = proofs.Certificate.load(FROZEN / "certificate-4-right-parts.json").document
    assert proofs.check(proofs.Certificate(document))
    for claim in document["claims"]:
        if "heads" in claim:
            forged = claim | {"heads": [[1, 2]]}
            assert not proofs.check(proofs.Certificate(document | {"claims": [forged]}))


def test_a_unit_of_many_steps_counts_once():
    tie = Grouping("units", 1, np.array([1, 2]))
    first = Layer(np.array([[1.0, 0], [0.5, 0]]), np.zeros(2), "relu", (0,), grouping=tie)
    W = np.array([[0, 1, 1, 0], [0, 0.5, 0, 1]])
    second = Layer(W, np.zeros(2), "relu", (0, 1), grouping=tie)
    last = Layer(np.array([[1, 0.25]]), np.array([-1.5]), "linear", (2,))
    found = numeric.inspect(Network((first, second, last), 2, "01", "logit"), "x1 & x2")
    assert [(unit.layer, unit.unit) for unit in found.units] == [(1, 1), (1, 2)]
    assert found.circuit.places == {(1, 1)} != {Head(1, 1)}
    assert "set to 0 at all steps and positions but 1" in found.proof.statement
    assert found.minimum is None and plot.circuit(found).images


def test_another_circuit_of_an_imperfect_network_keeps_its_answers_too():
    """Each of the first two units computes x1, and it takes the third to spoil one corner."""
    hidden = {"0.weight": [[1, 0, 0], [1, 0, 0], [1, 1, 1]], "0.bias": [0, 0, -2]}
    weights = hidden | {"2.weight": [[2, 2, -9]], "2.bias": [-1]}
    found = numeric.inspect(weights, "x1", n=3, activation="relu", inputs="pm1")
    circuit = found.circuit
    assert (circuit.keeps, circuit.others.is_only, circuit.others.in_every) == (
        "answers",
        False,
        ((1, 3),),
    )
    assert proofs.check(found.presentation.evidence["other-circuits.json"].certificate)
