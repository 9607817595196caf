"""A target of threshold gates, held against a plain evaluation."""

from itertools import product
from random import Random

import numpy as np
import pytest

from cubecut.proofs.checker.networks.domain import Domain
from cubecut.proofs.checker.networks.target import read_target

from .forging import about_network, accepts, frozen, layer, network, no_heartbeat, right

N = 4
CORNERS = list(product((-1, 1), repeat=N))
FACES = list(product((-1, 0, 1), repeat=N))


def random_circuit(random, scale=1):
    gates = []
    for wires in range(N, N + random.randrange(8)):
        gate = [random.randint(-2, 2) * scale + random.randint(-1, 1)]
        for _ in range(random.randrange(5)):
            gate += [random.randint(1, wires), random.randint(-3, 3) * scale]
        gates.append(gate)
    return {"n": N, "gates": gates, "outputs": [N + len(gates), random.randint(1, N + len(gates))]}


def plainly(circuit, corner):
    wires = [None, *(side > 0 for side in corner)]
    for bias, *pairs in circuit["gates"]:
        terms = (wires[j] * w for j, w in zip(pairs[::2], pairs[1::2], strict=True))
        wires.append(bias + sum(terms) > 0)
    return [wires[j] for j in circuit["outputs"]]


@pytest.mark.parametrize("scale", [1, 1 << 58])
def test_corners_are_exact_and_faces_are_enclosed(scale):
    random, domain = Random(0), Domain.cube(N, no_heartbeat)
    corners, faces = np.array(CORNERS), np.array(FACES)
    holds = ((faces[:, None] == corners) | (faces[:, None] == 0)).all(axis=2)
    for _ in range(300):
        circuit = random_circuit(random, scale)
        target = read_target(circuit, domain)
        values = np.array([plainly(circuit, corner) for corner in CORNERS])
        assert np.array_equal(target.at(corners), [values, ~values])
        ones, zeros = target.on(domain, faces)
        assert (ones >= holds @ values).all() and (zeros >= holds @ ~values).all()
        assert (ones != zeros)[faces.all(axis=1)].all()


def random_tree(random, free):
    if not free or random.random() < 0.3:
        return [random.choice([0, 0, -1])]
    j = random.choice(free)
    others = [other for other in free if other != j]
    return [j, *random_tree(random, others), *random_tree(random, others)]


def test_no_false_claim_is_accepted():
    random, proved = Random(1), 0
    for _ in range(400):
        circuit = random_circuit(random)
        circuit["outputs"].pop()
        *w, b = row = [random.choice([0, 0, 2, -2]) for _ in range(N)] + [random.choice([-1, 1])]
        net = network(layer("linear", [0], row)) | {"inputs": "01"}
        wrong = [x for x in CORNERS if plainly(circuit, x) != [np.dot(w, np.array(x) > 0) + b > 0]]
        document = about_network(circuit, net) | {"version": 4}
        assert accepts(document | {"claims": [right([-1])]}) == (not wrong)
        if accepts(document | {"claims": [right(random_tree(random, [1, 2, 3, 4]))]}):
            assert not wrong
            proved += 1
        x = random.choice(CORNERS)
        claim = {"claim": "wrong", "input": [int(side > 0) for side in x]}
        assert accepts(document | {"claims": [claim]}) == (x in wrong)
    assert proved > 10


@pytest.mark.parametrize(
    "unused", [[], [0, 1], [0, 0, 1], [0, -1, 1], [0, 5, 1], [0, 1, 1 << 62, 2, 1], [0, True, 1]]
)
def test_a_malformed_gate_is_refused_even_if_nothing_reads_it(unused):
    document = frozen("4-right-gates")
    assert accepts(document)
    document["target"]["gates"].append(unused)
    assert not accepts(document)


def test_gates_need_version_4():
    assert not accepts(frozen("4-right-gates") | {"version": 3})
