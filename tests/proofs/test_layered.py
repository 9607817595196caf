"""No change to a certificate about a network makes the checker accept something false."""

import copy
import gc
import json
import random
from collections import Counter
from dataclasses import replace
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from face_bounds import lower_bound, random_hints
from layered_support import (
    own_answers,
    random_network,
    spoiled,
    target_from,
    true_answers,
    true_outputs,
)
from support import FROZEN, corners

from cubecut import proofs
from cubecut.exact import Layer, Network
from cubecut.exact.domains import Cube
from cubecut.exact.network_proofs.prover import Prover
from cubecut.exact.network_proofs.statements import layered_certificate, network_json
from cubecut.exact.notation.outputs import target_of
from cubecut.proofs.checker.arithmetic.series import sigmoid_between
from cubecut.proofs.checker.networks import network as stated_networks
from cubecut.runtime.deadline import NEVER


def accepts(document):
    try:
        return proofs.check(proofs.Certificate(document)).valid
    except proofs.MalformedCertificate:
        return False


def stated_network(fields, n):
    layers = (
        Layer(
            np.array(layer["W"], object) * Fraction(1, layer["denominator"]),
            np.array(layer["b"], object) * Fraction(1, layer["denominator"]),
            layer["activation"],
            tuple(layer["from"]),
            Fraction(*layer.get("slope", (0, 1))),
        )
        for layer in fields["layers"]
    )
    return Network(tuple(layers), n, fields["inputs"], fields["readout"])


def is_true(document):
    target = document["target"]
    network = stated_network(document["network"], target["n"])

    def is_right_at(x, units=None):
        corner = sum(1 << i for i, j in enumerate(target["support"]) if x[j - 1] > 0)
        wanted = [bool(int(each["table"], 16) >> corner & 1) for each in target["outputs"]]
        return true_answers(network, x, units)[-len(wanted) :] == wanted

    def holds(claim):
        if claim["claim"] == "wrong":
            return not is_right_at(claim["input"])
        units = set(map(tuple, claim["units"])) if "units" in claim else None
        return all(is_right_at(x, units) for x in corners(target["n"]))

    return all(map(holds, document["claims"]))


def places(node):
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


def altered(document, chance):
    document = copy.deepcopy(document)
    for _ in range(chance.choice([1, 1, 2, 3])):
        parent, key = chance.choice(list(places(document)))
        value = parent[key]
        if isinstance(value, int):
            parent[key] = chance.choice([value + 1, value - 1, -value, 0, 3 * value, value // 2])
        elif isinstance(value, str) and value.startswith("0x"):
            parent[key] = f"0x{int(value, 16) ^ 1 << chance.randrange(4):0{len(value) - 2}x}"
        elif isinstance(value, str):
            parent[key] = chance.choice(["relu", "step", "sigmoid", "tanh", "01", "value", "right"])
        elif isinstance(value, list) and value:
            parent[key] = chance.choice([value[:-1], value[1:], value[::-1], value + value[-1:]])
    return document


@pytest.mark.parametrize(
    "path", sorted(FROZEN.glob("certificate-2-right*.json")), ids=lambda p: p.stem
)
@pytest.mark.integration
def test_frozen_certificates_open_and_no_alteration_proves_a_falsehood(path):
    document, chance = json.loads(path.read_text()), random.Random(0)
    assert accepts(document) and is_true(document)
    passed = [each for each in (altered(document, chance) for _ in range(400)) if accepts(each)]
    assert 0 < len(passed) < 300
    assert all(map(is_true, passed))


def random_tree(free, width, chance):
    if free and chance.random() < 0.8:
        j = chance.choice(free)
        rest = [other for other in free if other != j]
        return [j, *random_tree(rest, width, chance), *random_tree(rest, width, chance)]
    return [chance.choice([0, -1, random_hints(len(free), width, chance)])]


@pytest.mark.parametrize("seed", range(30))
def test_no_tree_proves_a_network_that_is_wrong_at_one_corner(seed):
    network, chance = random_network(seed, 3), random.Random(seed)
    target = target_from(spoiled(own_answers(network), seed % 8, network.readout))
    for _ in range(12):
        count = chance.choice([1, network.outputs])
        trees = [random_tree([1, 2, 3], network.widths[1], chance) for _ in range(count)]
        evidence = {"kind": "branching", "precision": chance.choice([1, 3, 30]), "trees": trees}
        claim = {"claim": "right", "evidence": evidence}
        assert not accepts(
            layered_certificate(target, {"network": network_json(network)}, [claim]).document
        )


def target_on_a_support(network, units, chance):
    """Mostly what these units answer, with don't-cares. And the corners where they then fail."""
    support = sorted(chance.sample(range(network.n), chance.randint(1, network.n)))
    answers = {tuple(x): true_answers(network, x, units) for x in corners(network.n)}
    wanted = {tuple(x[j] for j in support): row for x, row in answers.items()}
    for key, row in wanted.items():
        kept = [chance.random() < 0.7 for _ in row]
        kept = kept[:1] * len(row) if network.readout == "class" else kept
        wanted[key] = [int(a) if keep else None for a, keep in zip(row, kept, strict=True)]
    wrong = {
        x
        for x, row in answers.items()
        for a, b in zip(row, wanted[tuple(x[j] for j in support)], strict=True)
        if b not in (None, a)
    }

    def text(column, values):
        mask = sum((value in values) << i for i, value in enumerate(column))
        return f"0x{mask:0{max(len(column) // 4, 1)}x}"

    outputs = [
        {"n": len(support), "table": text(column, [1]), "specified": text(column, [0, 1])}
        for column in zip(*(wanted[tuple(x)] for x in corners(len(support))), strict=True)
    ]
    return {"n": network.n, "support": [j + 1 for j in support], "outputs": outputs}, wrong


@pytest.mark.parametrize("first", range(0, 120, 30))
def test_claims_on_a_support_with_dont_cares_and_dropped_units(first):
    outcomes = Counter()
    for seed in range(first, first + 30):
        network, chance = random_network(seed, 3), random.Random(seed)
        units = {unit for unit in network.hidden_units if seed % 2 or chance.random() < 0.6}
        target, wrong = target_on_a_support(network, units, chance)
        head = {"format": "cubecut-certificate", "version": 2, "target": target}
        head["network"] = network_json(network)
        for _ in range(4):
            width, count = sum(i == 1 for i, _ in units), chance.choice([1, network.outputs])
            trees = [random_tree([1, 2, 3], width, chance) for _ in range(count)]
            precision = chance.choice([1, 3, 30])
            evidence = {"kind": "branching", "precision": precision, "trees": trees}
            claim = {"claim": "right", "units": list(map(list, units)), "evidence": evidence}
            outcomes[accepts(head | {"claims": [claim]}), bool(wrong)] += 1
            x = chance.choice(corners(3))
            claim = {"claim": "wrong", "input": list(x), "precision": precision}
            assert not (seed % 2 and accepts(head | {"claims": [claim]})) or tuple(x) in wrong
    assert set(outcomes) == {(True, False), (False, False), (False, True)}


@pytest.mark.parametrize("seed", range(120))
def test_a_bound_is_below_every_corner_of_its_face(seed):
    """Slopes may be negative or steep, and the kept units may leave a layer empty."""
    network, chance = random_network(seed, 4), random.Random(seed)
    slope = chance.choice([-1.5, 0.25, 3.5])
    network = replace(network, layers=tuple(replace(each, slope=slope) for each in network.layers))
    units = {unit for unit in network.hidden_units if seed % 2 or chance.random() < 0.5}
    stated = stated_networks.Network.read(network_json(network), 4, lambda: None).only(units)
    bits = chance.choice([3, 6, 22, 40])
    face = [chance.choice([-1, 0, 0, 1]) for _ in range(4)]
    weights = [chance.randint(-2, 2) for _ in range(network.outputs)]
    inside = [x for x in corners(4) if all(a in (0, b) for a, b in zip(face, x, strict=True))]
    least = min(np.dot(weights, true_outputs(network, x, units)) for x in inside)
    for hints in (None, *(random_hints(face.count(0), stated.widths[1], chance) for _ in range(3))):
        assert lower_bound(stated, face, weights, hints, bits) <= least + Fraction(1, 2**250)


@pytest.mark.parametrize("bits", [1, 2, 8, 48, 256])
def test_the_sigmoid_is_enclosed_tightly(bits):
    chance = random.Random(bits)
    with mpmath.workprec(900):
        for size in (0, 1, 1 << bits, 4 << bits, bits << bits, 999 << bits):
            for x in (size, -size, *(chance.randint(-size, size) for _ in range(8))):
                low, high = sigmoid_between(x, bits)
                true = 2**bits / (1 + mpmath.exp(mpmath.mpf(-x) / 2**bits))
                assert low <= true <= high <= low + 2


def test_a_listing_frees_each_batch_at_once():
    """Arrays in a cycle of references would wait for the collector, and fill the memory."""
    network = Network.chain(
        [(np.full((8, 16), 0.3), np.ones(8)), (np.ones((1, 8)), np.ones(1))], "relu"
    )
    network = replace(network, inputs="pm1", readout="logit")
    judge = Prover(network, target_of("1", 16), NEVER).judge
    judge.at(Cube(16).sample(4096, np.random.default_rng(0)))
    gc.collect()
    gc.disable()
    try:
        judge.at(Cube(16).sample(4096, np.random.default_rng(1)))
        assert gc.collect() == 0
    finally:
        gc.enable()
