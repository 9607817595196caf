"""Networks that are right in exact arithmetic, and wrong as they run."""

import numpy as np
import pytest

from cubecut.proofs import Certificate, MalformedCertificate, check

from .forging import (
    X1,
    about_network,
    accepted,
    accepts,
    evidence,
    function,
    layer,
    network,
    right,
    target,
)

ALWAYS = function(1, 0b11)
LISTED, BOUNDED = (evidence("branching", trees=[[leaf]]) for leaf in (-1, 0))


def right_in(name, net, wanted=X1, proof=LISTED, n=1, **more):
    claim = {"claim": "right_in", "format": name, "evidence": proof, **more}
    return about_network(target(wanted, n=n), net, right([-1]), claim) | {"version": 3}


def test_a_last_function_keeps_just_its_own_readout():
    """After a sigmoid, the classes 30 and 35 tie. After a softmax, a single logit is always 1."""
    networks = {
        "logit": network(layer("linear", [0], (1, 0))),
        "value": network(layer("linear", [0], (1, 4), denominator=8), readout="value"),
        "class": network(layer("linear", [0], (0, 30), (5, 30)), readout="class"),
    }
    claims = {
        (last, readout): right_in("float32", net, then=last)
        for last in ("sigmoid", "tanh", "softmax")
        for readout, net in networks.items()
    }
    assert accepted(claims) == [("sigmoid", "logit"), ("tanh", "logit"), ("softmax", "class")]


def leaky(slope, z, vote, bias):
    hidden = layer("leaky_relu", [0], (0, z[0]), denominator=z[1], slope=slope)
    return network(hidden, layer("linear", [1], (vote, bias)))


def normed(span, roundings=8):
    norm = {"variances": [1 << 14], "shifts": [0], "denominator": 1}
    folded = {"roundings": roundings, "span": span, "constants": [0]}
    hidden = layer("relu", [0], [10000] * 8 + [0], norm=norm, folded=folded)
    return network(hidden, layer("linear", [1], (-1, 2000)))


@pytest.mark.parametrize(
    ("net", "n"),
    [
        (leaky([1 << 17, 1], (-1, 1024), 1, 1000), 1),
        (leaky([1, 1 << 15], (-8000, 1), -1, 0), 1),
        (normed(14), 8),
        (network(layer("linear", [0], (0, 70000))), 1),
        (network(layer("linear", [0], (1 << 12, (1 << 12) + 1), denominator=1 << 12)), 1),
    ],
    ids=["a huge slope", "a tiny slope", "a sum before its norm", "a huge bias", "a lost bit"],
)
def test_what_half_precision_cannot_hold(net, n):
    assert accepts(right_in("float32", net, ALWAYS, n=n))
    for proof in (LISTED, BOUNDED, evidence("margin")):
        assert not accepts(right_in("float16", net, ALWAYS, proof, n))


def test_a_norm_must_own_up_to_its_span_and_its_roundings():
    for net in (normed(0), normed(13), normed(14, roundings=1)):
        assert not accepts(right_in("float32", net, ALWAYS, n=8))


@pytest.mark.parametrize("seed", range(20))
def test_no_accepted_sum_loses_its_sign_in_any_of_some_orders(seed):
    random = np.random.default_rng(seed)
    w = random.integers(1 << 10, 1 << 12, 6) * random.choice([-1, 1], 6)
    verdicts = []
    for margin in (1, 4, 16, 64, 256, 1024):
        terms = [*-abs(w), int(abs(w).sum()) + margin]
        net = network(layer("linear", [0], [*w.tolist(), terms[-1]], denominator=64))
        verdicts.append(accepts(right_in("float16", net, ALWAYS, n=6)))
        orders = random.permuted(np.tile(np.float16(np.array(terms) / 64), (50, 1)), axis=1)
        assert not verdicts[-1] or (orders.cumsum(axis=1, dtype=np.float16)[:, -1] > 0).all()
    assert verdicts == sorted(verdicts) and verdicts[-1] and not verdicts[0]


def test_a_tower_of_squares_is_refused_at_once():
    tower = [layer("square", [i], (1, 0)) for i in range(1, 12)]
    net = network(layer("square", [0], (0, 1 << 3250)), *tower, layer("linear", [12], (1, 0)))
    with pytest.raises(MalformedCertificate, match="the length of a value"):
        check(Certificate(about_network(target(ALWAYS), net, right([-1]))))
