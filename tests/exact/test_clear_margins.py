"""A network that can be listed, and has a clear margin, is always decided."""

from dataclasses import replace

import numpy as np
import pytest
from layered_support import spoiled, target_from
from support import FAULTS, corners

from cubecut import numeric
from cubecut.exact import Layer, Network
from cubecut.exact.network_proofs.prover import Prover
from cubecut.runtime.deadline import NEVER

N, CLEAR = 7, 1e-3
KINDS = ("relu", "leaky_relu", "sigmoid", "tanh", "gelu", "silu", "softplus", "elu", "square")


def hard_network(seed):
    """Where x1 and x2 are true, large terms cancel in each output, so those rows need more bits.

    For odd seeds the first output wins at all those rows, so they ask less than the others do.
    """
    random = np.random.default_rng(seed)
    readout = str(random.choice(["class", "class", "logit", "value"]))
    layers, read = [], N
    for source in range(random.integers(1, 3)):
        kind = str(random.choice(KINDS))
        layers.append(Layer(random.normal(size=(5, read)), random.normal(size=5), kind, (source,)))
        read = 5
    large = np.zeros((3, N))
    large[:2, :2], large[2, :2] = 2.0 ** random.integers(8, 16) * random.uniform(1, 2), 1
    layers.append(Layer(large, -large[:, 0], "relu", (0,)))
    outputs = random.integers(2, 5)
    votes = np.zeros((outputs, 8))
    votes[:, :5] = random.normal(size=(outputs, 5))
    votes[:, 5:7] = np.outer(random.uniform(1, 2, outputs), [1, -1])
    votes[0, 7] = 20 * (seed % 2)
    last = Layer(votes, random.normal(size=outputs), "linear", (len(layers) - 1, len(layers)))
    return Network((*layers, last), N, str(random.choice(["pm1", "01"])), readout)


def answers_and_margin(network):
    outputs = network(network.coding.rows(np.array(corners(N))))
    if network.readout == "class":
        ranked = np.sort(outputs, axis=1)
        return (outputs == ranked[:, -1:]).tolist(), (ranked[:, -1] - ranked[:, -2]).min()
    outputs -= (network.readout == "value") / 2
    return (outputs > 0).tolist(), abs(outputs).min()


def test_a_listable_network_with_a_clear_margin_is_always_decided():
    tried = 0
    for seed in range(60):
        network = hard_network(seed)
        answers, margin = answers_and_margin(network)
        if margin < CLEAR:
            continue
        tried += 1
        proof = Prover(network, target_from(answers), NEVER).decide()
        assert proof.verdict == "proved", (seed, proof.reason)
        other = target_from(spoiled(answers, seed, network.readout))
        assert Prover(network, other, NEVER).decide().counterexample == corners(N)[seed], seed
    assert tried >= 40


def test_an_undecided_input_is_given_by_its_variables():
    """2 sigmoid(z) - 1 - tanh(z/2) is 0, which no enclosure shows."""
    z = np.zeros((1, 40))
    z[0, 3] = 1
    layers = (
        Layer(z, np.ones(1), "sigmoid", (0,)),
        Layer(z / 2, np.ones(1) / 2, "tanh", (0,)),
        Layer(np.hstack([z - 1, [[2, -1]]]), np.zeros(1), "linear", (0, 1, 2)),
    )
    network = replace(Network(layers, 40), inputs="01")
    proof = numeric.inspect(network, "a + b < 0", domain="a:20, b:20", time_limit=None).proof
    assert proof.verdict == "undecided"
    assert proof.reason.startswith("at a = 3, b = ")


@pytest.mark.integration
def test_gates_that_need_more_bits_at_some_inputs_are_proved(cubecut):
    options = ["--inputs", "01", "--readout", "class", "--json"]
    answer = cubecut("inspect", FAULTS / "gates.onnx", "0xfffcfff0", *options).json
    assert answer["proof"]["verdict"] == "proved"
