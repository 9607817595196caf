"""Arithmetic and the answers of a network as targets, against brute force."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from layered_support import own_answers, random_network, target_from, true_answers
from support import TOYS, corners

from cubecut import exact, numeric, proofs
from cubecut.exact import Layer, Network
from cubecut.exact.network_proofs.branch_and_bound import branching, counting, forest
from cubecut.exact.network_proofs.errors import count_errors
from cubecut.exact.network_proofs.prover import Prover
from cubecut.exact.notation import domains
from cubecut.exact.targets.target import Target
from cubecut.runtime.deadline import NEVER
from cubecut.runtime.errors import BadInput

RATIONAL = ("relu", "leaky_relu", "step")
XOR = {"0.weight": [[1, 1], [1, 1]], "0.bias": [0, -1], "2.weight": [[2, -4]], "2.bias": [-1]}


@pytest.fixture(params=["listing", "bounding"])
def method(request, monkeypatch):
    monkeypatch.setattr(domains, "MAX_LISTED", 0)
    if request.param == "bounding":
        monkeypatch.setattr(branching, "_LISTED_FOR_BOUNDS", 0)
        for module in (counting, forest):
            monkeypatch.setattr(module, "_BEFORE_LISTING", 1e9)


def like(network, seed):
    """Another architecture, with the same outputs."""
    others = (random_network(k, network.n, RATIONAL) for k in range(seed + 100, 1000))
    return next(b for b in others if (b.outputs, b.readout) == (network.outputs, network.readout))


def assert_wrong_at(network, target, expected):
    proof = Prover(network, target, NEVER).decide()
    assert proof.counterexample in expected if expected else proof
    errors = count_errors(Prover(network, target, NEVER), NEVER)
    assert (errors.lower, errors.upper) == (len(expected), len(expected))
    assert sorted(tuple(x) for batch in errors.batches() for x in batch.tolist()) == sorted(
        expected
    )
    assert proofs.check(proof.certificate) and proofs.check(errors.certificate)


@pytest.mark.parametrize("seed", range(9))
def test_two_networks_differ_where_brute_force_says(seed, method):
    a = random_network(seed, 4, RATIONAL)
    b = like(a, seed)
    expected = [x for x in corners(4) if true_answers(a, x) != true_answers(b, x)]
    assert_wrong_at(a, Target.answers_of(b), expected)


@pytest.mark.parametrize("seed", range(4))
def test_a_network_agrees_with_a_scaled_copy(seed, method):
    a = replace(random_network(seed, 4, RATIONAL), readout="logit")
    *hidden, last = a.layers
    copy = replace(a, layers=(*hidden, Layer(2 * last.W, 2 * last.b, "linear", last.sources)))
    assert_wrong_at(a, Target.answers_of(copy), [])


@pytest.mark.parametrize("seed", range(6))
def test_broken_inputs_are_those_of_brute_force(seed, method):
    a = random_network(seed, 4, RATIONAL)
    b, teacher = like(a, seed), like(a, seed + 50)
    expected = [
        x
        for x in corners(4)
        if true_answers(a, x) == true_answers(teacher, x) != true_answers(b, x)
    ]
    whole = Target.answers_of(teacher) if seed % 2 else target_from(own_answers(teacher))
    assert_wrong_at(b, whole.where_right(a), expected)


@pytest.mark.parametrize(
    "text", ["(a * b) % 4", "max(a, b) >> 1", "a // b % 4 if b else 3", "abs(a - b) & 3"]
)
def test_errors_on_arithmetic_are_those_of_brute_force(text, method):
    nets = (random_network(seed, 5, RATIONAL) for seed in range(len(text), 99))
    network = next(net for net in nets if net.outputs == 2 and net.readout != "class")
    expected = []
    for x in corners(5):
        bits = [int(side > 0) for side in x]
        value = eval(text, {"a": bits[0] + 2 * bits[1] + 4 * bits[2], "b": bits[3] + 2 * bits[4]})
        if true_answers(network, x) != [value % 2 == 1, value // 2 == 1]:
            expected.append(x)
    target = domains.arithmetic_target(text, domains.domain_of("a:3bits, b:2bits", 5), 2)
    assert target.oracle
    assert_wrong_at(network, target, expected)


def test_a_domain_may_be_far_too_large_to_list():
    powers = 2.0 ** np.arange(40)
    weights = {"0.weight": [np.r_[powers, -powers]], "2.weight": [[1]]}
    options = {"domain": "a:40bits, b:40bits", "activation": "relu", "inputs": "01"}
    proof = numeric.inspect(weights, "a * a > b * b + a * b", time_limit=2, **options).proof
    a, b = proof.variables.values()
    assert (a > b) != (a * a > b * b + a * b)
    assert "(a * a) > ((b * b) + (a * b))" in proofs.check(proof.certificate).statement
    with pytest.raises(BadInput, match="divides by 0"):
        numeric.inspect(weights, "a // (b % 3) > 1", **options)


def test_tokens_beyond_a_million_inputs_have_their_classes():
    domain = domains.domain_of("a:64, b:64, c:64, d:64", 256)
    target = domains.arithmetic_target("max(a, b, c, d)", domain, 64, range(64))
    tokens = np.array(list(product((0, 17, 63), repeat=4)))
    wanted = target.at(np.eye(64)[tokens].reshape(-1, 256))
    assert (wanted == 2 * np.eye(64)[tokens.max(axis=1)] - 1).all()


@pytest.fixture
def xor(tmp_path):
    np.savez(tmp_path / "xor.npz", **XOR)
    return tmp_path / "xor.npz"


def test_identical_networks_agree_without_any_search():
    path = TOYS / "parity40-three-layers.npz"
    decision = exact.verify(f"agree({path}, {path})", activation="relu")
    assert decision.verdict == "proved"
    assert decision.certificate.document["claims"][0]["evidence"] == {"kind": "same"}


def test_a_target_is_read_by_its_own_options_and_the_answer_names_the_rest(xor):
    found = exact.solve(xor, read_as="activation=relu inputs=01")
    assert found.target.function.table == 0x6
    assert "on 0/1 inputs. Assumed, as xor.npz does not say: logits" in found.target.reading
    assert exact.solve(xor, read_as="activation=relu").target.function.table != 0x6
    with pytest.raises(BadInput, match="read_as='activation=relu'"):
        exact.solve(xor)
    for text in ("relu", "domain=a:2", "slope=steep", "inputs=01 inputs=pm1"):
        with pytest.raises(BadInput, match="read_as"):
            exact.solve(xor, read_as=text)
    with pytest.raises(BadInput, match="for a network that is the target"):
        exact.solve("P12", read_as="activation=relu")


def test_an_inspection_against_a_network_has_a_minimum_and_matches_both_files(xor, tmp_path):
    steps = {"0.weight": [[1, -1], [-1, 1]], "0.bias": [-1, -1], "2.weight": [[1, 1]]}
    np.savez(tmp_path / "steps.npz", **steps)
    found = numeric.inspect(steps, xor, activation="step", read_as="activation=relu inputs=01")
    assert found.proof and found.minimum.width.lower == 2
    assert "xor.npz does not say: logits" in " ".join(found.certificate.document["notes"])
    checked = proofs.check_file(exact.save_certificate(found.certificate, tmp_path / "c.json"))
    assert "first" in exact.match_model(checked, tmp_path / "steps.npz", activation="step").finding
    assert "second" in exact.match_model(checked, xor, activation="relu").finding
    assert not exact.match_model(checked, xor, activation="step")


def test_a_run_keeps_a_wide_network_as_its_target(tmp_path):
    teacher = Network((Layer(np.arange(24.0)[None], np.zeros(1), "linear", (0,)),), 24)
    run = numeric.train(teacher, hidden=2, epochs=2, sample=20)
    again = numeric.Run.load(run.save(tmp_path / "run.json"))
    X = np.random.default_rng(0).choice([-1, 1], (50, 24))
    assert ((again.sampled_from.at(X) > 0) == (teacher(X) > 0)).all()


def test_a_rounded_copy_is_counted_exactly_on_a_billion_inputs():
    read = numeric.as_network(TOYS / "nearly30.npz", activation="relu", inputs="pm1")
    whole = replace(read, readout="logit")
    layers = tuple(replace(layer, W=np.round(layer.W * 64) / 64) for layer in whole.layers)
    rounded = replace(whole, layers=layers)
    errors = count_errors(Prover(rounded, Target.answers_of(whole), NEVER), NEVER)
    X = np.vstack(list(errors.batches())).astype(float)
    assert errors.lower == errors.upper == len(X) == 930  # by a plain listing in doubles
    assert (whole.answers(X) != rounded.answers(X)).all()


def test_on_the_command_line_the_target_follows_against(cubecut, xor):
    np.savez("or.npz", **XOR | {"2.weight": [[2, 0]]})
    options = "--activation", "relu", "--inputs", "01", "--certificate", "c.json", "--json"
    done = cubecut("inspect", "or.npz", "--against", xor, *options)
    assert (done.status, done.json["errors"]["lower"]) == (1, 1)
    assert (
        "the two differ at exactly 1 of" in cubecut("check", "c.json", "--json").json["statement"]
    )
    refused = cubecut("export", "c.json", "--to", "lean", "--out", "lean")
    assert refused.status == 2 and len(refused.err.splitlines()) == 1
