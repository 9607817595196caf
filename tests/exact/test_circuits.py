"""Circuits, their lower bounds and their integer forms, against brute force."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from layered_support import own_answers, random_network, target_from, true_answers
from support import DATA, TOYS, corners

from cubecut import numeric, proofs
from cubecut.exact import Network
from cubecut.exact.network_proofs.branch_and_bound.costs import SECOND
from cubecut.exact.network_proofs.circuits.circuit import find_circuit
from cubecut.exact.network_proofs.circuits.integers import in_integers
from cubecut.exact.network_proofs.circuits.rounding import rounded
from cubecut.exact.network_proofs.prover import Prover
from cubecut.exact.networks import readouts
from cubecut.exact.networks.excerpt import Excerpt
from cubecut.exact.notation.samples import as_target
from cubecut.runtime.deadline import Deadline


def one_layer(seed):
    random = np.random.default_rng(seed)
    readout = ["logit", "value", "class"][seed % 3]
    shapes = [(7, 5), (1 + 2 * (seed % 3 == 2), 8)]
    rows = [random.normal(size=shape) for shape in shapes]
    rows = [np.round(1.5 * each) if seed % 2 else each for each in rows]
    kind = ["relu", "step", "leaky_relu"][seed // 3 % 3]
    network = Network.chain([(each[:, 1:], each[:, 0]) for each in rows], kind, "pm1")
    layers = tuple(replace(layer, slope=0.25) for layer in network.layers)
    return replace(network, layers=layers, readout=readout)


def circuit_of(network, ablation="zero"):
    prover = Prover(network, target_from(own_answers(network)), Deadline(30))
    return prover, find_circuit(prover, prover.decide(), ablation, SECOND, is_thorough=True)


def is_right(network, units):
    return [true_answers(network, x, set(units)) for x in corners(network.n)] == own_answers(
        network
    )


@pytest.mark.parametrize("seed", range(18))
def test_one_layer_is_settled_and_no_larger_bound_passes(seed):
    prover, circuit = circuit_of(network := one_layer(seed))
    assert circuit.is_smallest and is_right(network, circuit.places)
    for count in range(len(circuit)):
        assert not any(is_right(network, few) for few in combinations(network.hidden_units, count))
    document = circuit.proof.certificate.document
    assert proofs.check(proofs.Certificate(document))
    for claim in prover.claims:
        if claim["claim"] == "needs":
            assert not prover.needs(claim["at_least"] + 1, claim["evidence"])


@pytest.mark.parametrize("seed", range(12))
def test_a_lower_bound_holds_at_any_depth(seed):
    network = random_network(seed, 3, ("relu", "step"), 3)
    _, circuit = circuit_of(network)
    fewer = combinations(network.hidden_units, max(circuit.lower - 1, 0))
    assert not (circuit.lower and any(is_right(network, few) for few in fewer))


@pytest.mark.parametrize("seed", range(0, 12, 2))
def test_mean_ablation_holds_the_others_at_their_means(seed):
    network, X = one_layer(seed), np.array(corners(4), float)
    _, circuit = circuit_of(network, "mean")
    hidden = next(network.sums(X))[1]
    kept = np.isin(range(1, 8), [unit.unit for unit in circuit.units])
    outputs = network.layers[1].sums(np.where(kept, hidden, hidden.mean(axis=0)))
    answers = readouts.answers(outputs, network.readout)
    assert answers.tolist() == own_answers(network)
    assert "held at a constant" in proofs.check(circuit.proof.certificate).statement


@pytest.mark.parametrize(
    ("path", "n", "size", "lower", "rounded_size"),
    [
        (TOYS / "parity20.npz", 20, 3, 3, 3),
        (TOYS / "parity30-deep.npz", 30, 7, 2, 5),
        (DATA / "grokked-40.npz", 40, 7, 2, 4),
    ],
)
@pytest.mark.integration
def test_the_toys(path, n, size, lower, rounded_size):
    found = numeric.inspect(dict(np.load(path)), "P123", n=n, activation="relu", time_limit=30)
    circuit, network = found.circuit, found.circuit.integer_network
    assert len(circuit) <= size and circuit.lower >= lower
    assert len(network.hidden_units) <= rounded_size and not network.layers[0].weights[:, 3:].any()
    X = np.pad(corners(3), ((0, 0), (0, n - 3)), constant_values=1)
    assert ((network(X)[:, 0] > 0) == (X.prod(axis=1) < 0)).all()
    assert proofs.check(circuit.integer_proof.certificate)
    assert ("smallest" in " ".join(found.finding)) == (circuit.lower == len(circuit))
    assert set(circuit.integer_units) <= circuit.places
    first = found.network.in_coding(network.coding).layers[0].weights
    for row, (_, unit) in zip(network.layers[0].weights, circuit.integer_units, strict=False):
        assert row @ first[unit - 1] >= 0.9 * np.linalg.norm(row) * np.linalg.norm(first[unit - 1])


def test_twins_and_spare_units_leave_the_numbers_of_the_others():
    rows = [[1, 0], [1, 1], [1, 1], [0, 1], [-1, -1]]
    whole = Network.of_weights(rows, [0] * 5, [0, -1, -1, 0, -2], 1, activation="relu")
    excerpt = Excerpt.of(whole, [(1, 2), (1, 3), (1, 5)])
    circuit, _ = in_integers(excerpt, as_target("P12"), Deadline(30))
    assert circuit.equations(["a", "b"])[:2] == ["h2 = relu(a + b)", "h5 = relu(-a - b)"]


def test_each_head_has_a_circuit():
    adder = {"0.weight": [[1, 1], [1, 1]], "0.bias": [0, -1], "2.weight": [[2, -4], [0, 2]]}
    adder["2.bias"] = [-1, -1]
    found = numeric.inspect(adder, ["x1 ^ x2", "x1 & x2"], activation="relu", inputs="01")
    assert {k: own.places for k, own in found.circuit.by_output.items()} == {
        1: {(1, 1), (1, 2)},
        2: {(1, 2)},
    }


@pytest.mark.parametrize("seed", range(10))
def test_noisy_multiples_of_small_integers_are_recognised(seed):
    random = np.random.default_rng(seed)
    integers = np.r_[1, random.integers(-3, 4, 5)]
    found = rounded(0.37 * integers + random.normal(0, 0.003, 6))
    assert found.integers.tolist() == integers.tolist()
    assert found.scale == pytest.approx(0.37, abs=0.01) and found.error < 0.02
