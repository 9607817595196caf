from dataclasses import replace
from fractions import Fraction
from unittest.mock import Mock

import numpy as np
import pytest
from face_bounds import lower_bound
from layered_support import (
    own_answers,
    random_network,
    spoiled,
    target_from,
    true_answers,
    true_margin,
)
from support import TOYS, corners

from cubecut import numeric, proofs
from cubecut.exact import Layer, Network
from cubecut.exact.domains import Condition, Cube
from cubecut.exact.network_proofs import sharing
from cubecut.exact.network_proofs.branch_and_bound import branching, forest, squares
from cubecut.exact.network_proofs.branch_and_bound.costs import SECOND, Budget
from cubecut.exact.network_proofs.branch_and_bound.relaxation import Relaxer
from cubecut.exact.network_proofs.circuits.circuit import find_circuit
from cubecut.exact.network_proofs.prover import Prover
from cubecut.exact.network_proofs.scores import tally
from cubecut.exact.notation.outputs import target_of
from cubecut.proofs.checker.networks.branching import read_hints
from cubecut.proofs.checker.networks.squares import equations_on
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.parallel.workers import Runner


@pytest.fixture(params=["listing", "bounding"])
def method(request, monkeypatch):
    if request.param == "bounding":
        monkeypatch.setattr(branching, "_LISTED_FOR_BOUNDS", 0)
        for module in (branching, forest):
            monkeypatch.setattr(module, "_BEFORE_LISTING", 1e9)


@pytest.mark.parametrize("seed", range(40))
def test_verdicts_scores_and_circuits_agree_with_brute_force(seed, method):
    network = random_network(seed, 4)
    answers, least = own_answers(network), min(true_margin(network, x) for x in corners(4))
    prover = Prover(network, target_from(answers), Deadline(20))
    counts, proof = tally(prover, 256), prover.decide()
    if least < Fraction(1, 2**200) and {"sigmoid", "tanh"} & set(network.activations):
        assert proof.verdict != "refuted"  # an enclosure cannot settle a tie
        return
    assert proof.verdict == "proved" and proof.margin <= least + Fraction(1, 2**250)
    assert counts.right.tolist() == counts.asked.tolist()
    circuit = find_circuit(prover, proof, "zero", SECOND / 20, is_thorough=True)
    units = {(unit.layer, unit.unit) for unit in circuit.units}
    assert [true_answers(network, x, units) for x in corners(4)] == answers
    assert proofs.check(prover.attested(proof).certificate)

    corner = seed % 16
    prover = Prover(network, target_from(spoiled(answers, corner, network.readout)), Deadline(20))
    refutation = prover.decide()
    assert (refutation.verdict, refutation.counterexample) == ("refuted", corners(4)[corner])
    assert tally(prover, 256).right[-1] == 15
    assert proofs.check(refutation.certificate)


def chain(activation, W1, b1, w2, b2):
    arrays = [(np.array(W1, float), np.array(b1, float)), (np.array([w2], float), np.array([b2]))]
    layers = Network.chain(arrays, activation).layers
    return Network(layers, len(W1[0]), "pm1", "logit")


def test_one_wrong_input_among_2_to_the_64_is_found():
    needle = np.random.default_rng(0).choice([-1, 1], 64)
    needle[0] = 1
    network = chain("relu", [np.eye(64)[0], needle], [0, -63], [2, -3], -1.0)
    proof = Prover(network, target_of("x1", 64), Deadline(20)).decide()
    assert (proof.verdict, proof.counterexample) == ("refuted", tuple(needle))


@pytest.mark.parametrize("activation", ["sigmoid", "tanh", "step"])
def test_weak_inputs_do_not_stop_a_proof(activation):
    W1 = np.random.default_rng(1).normal(0, 0.01, (2, 50))
    W1[:, [6, 41]] = 4
    network = chain(activation, W1, [4, -4], [4, -4], -2.0)
    proof = Prover(network, target_of("x7 ^ x42", 50), Deadline(20)).decide()
    assert "of x7, x42, among 50 inputs" in proofs.check(proof.certificate).statement
    assert proof and proof.margin > 1


@pytest.mark.parametrize("seed", range(6))
def test_the_checker_gets_as_much_from_squares_as_doubles_expect(seed):
    """If it got less, proofs would stay right, and hard ones would silently be out of reach."""
    random = np.random.default_rng(seed)
    W1, b1, w2 = random.normal(size=(200, 12)), random.normal(size=200), random.normal(size=200)
    network = chain(["relu", "leaky_relu"][seed % 2], W1, b1, w2, 1000.0)
    relaxer, face = Relaxer(network, Cube(12)), np.array([1, -1] + [0] * 10, np.int8)
    found = squares.bound_on(relaxer, face, np.zeros((0, 11)), np.ones((1, 1, 1)), 0, None)
    judge = Prover(network, target_of("0b11", 1).with_inputs(12), Deadline(20)).judge
    margin = lower_bound(judge.network, face, [1], found.leaf, 30)
    assert float(margin) == pytest.approx(found.bound, abs=0.01)
    (chords,) = relaxer.estimates(face[None], np.ones((1, 1, 1)), np.zeros((1, 1))).bounds
    assert chords < margin <= network(Cube(12).corners(face)).min()


def test_the_stored_weights_decide_where_doubles_round():
    """In doubles the small term is lost, which would make this network the constant 0."""
    hidden = Layer(np.zeros((3, 1)), np.array([1e14, 2.0**-20, 1e14]), "relu", (0,))
    last = Layer(np.array([[1.0, 1, -1]]), np.zeros(1), "linear", (1,))
    network = Network((hidden, last), 1, "pm1", "logit")
    assert not network([[1]]).any()
    prover = Prover(network, target_of("0b11"), Deadline(20))
    assert prover.decide() and tally(prover, 256).right[-1] == 2
    assert Prover(network, target_of("0b00"), Deadline(20)).decide().verdict == "refuted"


def test_a_tie_of_sigmoids_is_undecided():
    network = chain("sigmoid", [[1], [-1]], [0, 0], [1, 1], -1.0)
    proof = Prover(network, target_of("0b00"), Deadline(20)).decide()
    assert proof.verdict == "undecided" and "too near" in proof.reason


def test_targets_are_joined_by_name_and_may_be_sparse():
    target = target_of(["b & c", "a ^ c"])
    assert target.input_names == ("a", "b", "c")
    assert [f.table for f in target.functions] == [0xC0, 0x5A]
    wide = target_of("P3,17,64")
    assert (wide.n, wide.support, wide.outputs[0].table) == (64, (2, 16, 63), 0x69)
    assert target_of("x0 & ~x30").positions == (0, 30)


@pytest.mark.parametrize("seed", range(6))
def test_squares_gain_from_an_equation_and_stay_below_the_truth(seed):
    random = np.random.default_rng(seed)
    W1, b1, w2 = random.normal(size=(20, 12)) + 3, random.normal(size=20), random.normal(size=20)
    network = chain("relu", W1, b1 - seed % 2 * W1.sum(axis=1) / 2, w2, 1000.0)
    network = replace(network, inputs=["pm1", "01"][seed % 2])
    prover = Prover(network, target_of("1", 12), Deadline(20))
    question = prover.question(None, Budget()).within(Condition((1,) * 12, 6, 6))
    judge, face = question.judge, np.array([1, 1] + [0] * 10, np.int8)
    equations = equations_on(judge.domain, face).astype(float)
    found = squares.bound_on(question.relaxer, face, equations, np.ones((1, 1, 1)), 0, None)
    least = question.network(question.target.domain.corners(face)).min()
    chords = judge.over(face[None]).margin
    margin = judge.over(face[None], None, read_hints(found.leaf, face, judge.network)).margin
    assert chords < margin <= least and float(margin) == pytest.approx(found.bound, abs=0.1)
    for _ in range(10):
        factors = np.array(found.leaf["factors"]) * random.normal(1, 0.05, (1, 11))
        other = read_hints(
            found.leaf | {"factors": factors.astype(int).tolist()}, face, judge.network
        )
        assert judge.over(face[None], None, other).margin <= least


def test_any_number_of_workers_gives_one_certificate(monkeypatch):
    monkeypatch.setattr(sharing, "_WORTH_SHARING", 0)
    monkeypatch.setattr(sharing, "_FEWEST_PIECES", 2)
    monkeypatch.setattr(sharing, "_graft", graft := Mock(wraps=sharing._graft))
    weights = dict(np.load(TOYS / "parity30-deep.npz"))
    network = replace(numeric.as_network(weights, activation="relu"), inputs="pm1", readout="logit")
    last = replace(network.layers[-1], b=network.layers[-1].b + 7.7)
    barely = replace(network, layers=(*network.layers[:-1], last))
    proofs_found = []
    for workers in (1, 2):
        with Runner(workers, None) as runner:
            prover = sharing.SharingProver(barely, target_of("P123", 30), Deadline(100), (), runner)
            proofs_found.append(prover.decide())
            assert not sharing.SharingProver(
                barely, target_of("P124", 30), Deadline(100), (), runner
            ).decide()
    first, second = proofs_found
    assert graft.called and first and proofs.check(first.certificate).statement == first.statement
    assert first.certificate.document == second.certificate.document
