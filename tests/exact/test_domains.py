"""Domains, wide targets and the listed operations, against brute force."""

from itertools import combinations, product

import numpy as np
import pytest
from support import TOYS, corners

from cubecut import numeric, proofs
from cubecut.exact.notation import domains
from cubecut.runtime import BadInput

CONDITIONS = {
    "sum <= 2": lambda u: sum(u) <= 2,
    "2 <= sum <= 4, x1 + x2 == 1": lambda u: 2 <= sum(u) <= 4 and u[0] + u[1] == 1,
    "3*x1 - 2*x2 + x5 > 0": lambda u: 3 * u[0] - 2 * u[1] + u[4] > 0,
    "a:3, b:4": lambda u: sum(u[:3]) == sum(u[3:]) == 1,
    "a:3bits, b:4bits, a < b": lambda u: np.dot(u[:3], [1, 2, 4]) < np.dot(u[3:], [1, 2, 4, 8]),
}


def inside(text):
    return {x for x in corners(7) if CONDITIONS[text]([int(v > 0) for v in x])}


@pytest.mark.parametrize("text", CONDITIONS)
def test_a_domain_counts_lists_samples_and_bounds_its_corners(text):
    domain, wanted, random = domains.domain_of(text, 7), inside(text), np.random.default_rng(0)
    assert domain.size == len(wanted)
    assert set(map(tuple, domain.corners(domain.whole).tolist())) == wanted
    assert set(map(tuple, domain.sample(3000, random).tolist())) == wanted
    forms = random.normal(size=(1, 20, 7))
    least, most = domain.extent(domain.whole[None], forms)
    values = np.array(list(wanted)) @ forms[0].T
    assert (least[0] <= values.min(0) + 1e-9).all() and (most[0] >= values.max(0) - 1e-9).all()


@pytest.mark.parametrize("is_listed", [True, False])
@pytest.mark.parametrize("text", CONDITIONS)
def test_the_verdict_is_about_the_domain_alone(text, is_listed, monkeypatch):
    monkeypatch.setattr(domains, "MAX_LISTED", 1 << 20 if is_listed else 0)
    random, X = np.random.default_rng(1), np.array(list(inside(text)))
    W, votes = random.integers(-3, 4, (4, 7)), random.integers(-3, 4, (1, 4))
    least = int((np.maximum((X > 0) @ W.T, 0) @ votes.T).min())
    for bias in (1 - least, -least):
        weights = {"0.weight": W, "2.weight": votes, "2.bias": [bias]}
        options = {"domain": text, "activation": "relu", "inputs": "01", "time_limit": 3}
        proof = numeric.inspect(weights, "sum >= 0", **options).proof
        assert proof.verdict == ("proved" if bias + least > 0 else "refuted")
        assert proofs.check(proof.certificate) and (proof or proof.counterexample in inside(text))


def test_a_sparse_domain_of_200_inputs_needs_no_listing():
    weights = {"0.weight": np.ones((1, 200)), "0.bias": [-12], "2.weight": [[1]]}
    options = {"activation": "relu", "inputs": "01"}
    assert numeric.inspect(weights, "0", domain="sum <= 12", **options).proof
    assert sum(numeric.inspect(weights, "0", domain="sum <= 13", **options).proof.input) == 13
    with pytest.raises(BadInput, match="no input meets"):
        numeric.inspect(weights, "0", domain="sum > 200", **options)


@pytest.mark.parametrize("text", ["a > b", "a + b", "a - b + 7", "a + 1 == b", "2*a + b"])
def test_a_large_domain_has_the_targets_of_a_small_one(text, monkeypatch):
    domain = domains.domain_of("a:3bits, b:3bits", 6)
    listed = domains.arithmetic_target(text, domain, 5)
    monkeypatch.setattr(domains, "MAX_LISTED", 0)
    built, X = domains.arithmetic_target(text, domain, 5), np.array(corners(6), np.int8)
    assert not built.columns and (built.at(X) == listed.at(X)).all()
    numbers = (listed.at(X) > 0) @ (1 << np.arange(len(listed.names)))
    assert numbers.tolist() == [
        eval(text, {"a": a, "b": b}) for b, a in product(range(8), repeat=2)
    ]


@pytest.mark.integration
def test_a_comparison_of_16_bits_each():
    powers = 2.0 ** np.arange(16)
    options = {"domain": "a:16bits, b:16bits", "activation": "relu", "inputs": "01"}
    weights = {"0.weight": [np.r_[powers, -powers]], "2.weight": [[1]]}
    assert numeric.inspect(weights, "a > b", **options).proof
    values = numeric.inspect(weights, "a >= b", **options).proof.variables
    assert values["a"] == values["b"]


@pytest.mark.parametrize(
    ("name", "target", "options"),
    [
        (
            "mod13-square",
            lambda a, b: (a + b) % 13,
            {"domain": "a:13,b:13", "activation": "square"},
        ),
        ("parity12-gelu", "P123", {"n": 12, "activation": "gelu"}),
        ("adder8", "a + b", {"domain": "a:8bits, b:8bits"}),
        (
            "all-ands",
            [f"x{i} & x{j}" for i, j in combinations(range(1, 25), 2)],
            {"domain": "sum <= 2", "inputs": "01"},
        ),
    ],
)
def test_the_toys_are_proved(name, target, options):
    weights = dict(np.load(TOYS / f"{name}.npz"))
    found = numeric.inspect(weights, target, time_limit=6, **{"activation": "relu"} | options)
    assert found.proof and found.circuit and len(found.finding) < 10
    assert proofs.check(found.proof.certificate)
