"""Networks that can only be listed: their counts, and what is said where they are too large."""

from dataclasses import replace

import numpy as np
import pytest
from support import corners

from cubecut import proofs
from cubecut.exact import Network
from cubecut.exact.network_proofs.errors import count_errors
from cubecut.exact.network_proofs.prover import Prover
from cubecut.exact.notation.outputs import target_of
from cubecut.runtime.deadline import NEVER, Deadline


def chain(layers, activation):
    return replace(Network.chain(layers, activation), inputs="pm1", readout="logit")


@pytest.mark.parametrize(("seed", "activation"), list(enumerate(["gelu", "silu", "square"])))
def test_a_count_agrees_with_doubles(seed, activation):
    random, X = np.random.default_rng(seed), np.array(corners(12))
    shapes = [(9, 12), (7, 9), (1, 7)]
    network = chain([(random.normal(size=s), random.normal(size=s[0])) for s in shapes], activation)
    logits = network(X)[:, 0]
    assert abs(logits).min() > 1e-9
    wrong = int(((logits > 0) != (X[:, 0] > 0)).sum())
    errors = count_errors(Prover(network, target_of("x1", 12), NEVER), NEVER)
    assert errors.lower == errors.upper == wrong and proofs.check(errors.certificate)


def test_margins_below_every_quick_try_are_still_decided():
    """Its output is (x1 + x2 + 2^-70 x3)^2 - 4, so the last term decides wherever x1 = x2."""
    first = np.array([[1, 1, 2.0**-70, *[0] * 7]])
    network = chain([(first, np.zeros(1)), (np.ones((1, 1)), np.array([-4.0]))], "square")
    errors = count_errors(Prover(network, target_of("0", 10), NEVER), NEVER)
    assert errors.lower == errors.upper == 1 << 8


def test_a_rare_error_is_found_among_too_many_inputs_to_list():
    """It answers 1 just where the first 14 inputs are true."""
    first = np.array([[1.0] * 14 + [0] * 36])
    network = chain([(first, np.array([-13.0])), (np.ones((1, 1)), np.array([-0.5]))], "gelu")
    proof = Prover(network, target_of("0", 50), Deadline(600)).decide()
    assert proof.verdict == "refuted" and proof.counterexample[:14] == (1,) * 14
