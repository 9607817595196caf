"""The checker's sentence accounts for every layer, and gives inputs by their variables."""

import random
import re
from collections import Counter

import pytest

from cubecut.proofs import Certificate, check

from .forging import (
    X1,
    about_network,
    evidence,
    function,
    layer,
    network,
    parity,
    right,
    statement,
    target,
)

KINDS = ("relu", "step", "sign", "sigmoid", "tanh", "gelu", "square", "linear")
ALWAYS = function(1, 0b11)


def said(wanted, net, *claims, **more):
    return statement(about_network(wanted, net, *claims) | {"version": 3} | more)


def test_relus_that_are_called_auxiliary_are_named():
    """4-bit parity needs 3 ReLUs, so no network with just one computes it."""
    rows = [(1, 1, 1, 1, bias) for bias in (4, 2, 0, -2)]
    net = network(
        layer("relu", [0], *rows, auxiliary=True),
        layer("relu", [1], (1, -2, 2, -2, 0)),
        layer("linear", [2], (1, -1)),
    )
    text = said(target(parity(4)), net, right([-1]), right([-1], units=[[1, 1]]))
    assert "with 4 auxiliary relu units in 1 layer and 1 hidden relu unit in 1 layer" in text
    assert "but 1 (layer.unit: 1.1) and all auxiliary layers kept" in text
    assert "4-1-1" not in text


@pytest.mark.parametrize("seed", range(40))
def test_no_flag_hides_a_layer(seed):
    chance, layers, width = random.Random(seed), [], 1
    for source in range(chance.randint(1, 5)):
        rows = [[1] * (width + 1)] * chance.randint(1, 3)
        flags, width = {}, len(rows)
        if layers and "auxiliary" in layers[-1] and chance.random() < 0.5:
            flags["products"] = [[0, 0]] * width
        if chance.random() < 0.5:
            flags["auxiliary"] = True
        if chance.random() < 0.3:
            flags["norm"] = {"variances": [2] * width, "shifts": [0] * width, "denominator": 1}
        if chance.random() < 0.3:
            flags["folded"] = {"roundings": 2, "span": 1, "constants": [0] * width}
        layers.append(layer(chance.choice(KINDS), [source], *rows, **flags))
    skips = [0] if seed % 2 else []
    last = layer("linear", [len(layers), *skips], [0] * (width + len(skips)) + [1])
    text = said(target(ALWAYS), network(*layers, last), right([-1]))
    if len(layers) > 4 or any("auxiliary" in each for each in layers):
        named, stated = Counter(), Counter()
        for count, kind in re.findall(r"(\d+) (?:hidden|auxiliary) (\w+) unit", text):
            named[kind] += int(count)
        for each in layers:
            stated[each["activation"]] += len(each["b"])
        assert named == stated
    else:
        widths, kinds = re.search(r"the 1-([\d-]+)-1 (\S+) network", text).groups()
        assert widths.split("-") == [str(len(each["b"])) for each in layers]
        assert set(kinds.split("/")) == {each["activation"] for each in layers}
    assert ("products" in text) == any("products" in each for each in layers)
    assert ("norms" in text) == any("norm" in each for each in layers)
    assert ("skip connections" in text) == bool(skips)


@pytest.mark.parametrize(("slope", "words"), [([1, 4], "0.25"), ([10**9 + 1, 10**9], "about 1")])
def test_a_rounded_slope_does_not_pass_for_a_straight_line(slope, words):
    net = network(layer("leaky_relu", [0], (1, 0), slope=slope), layer("linear", [1], (1, 0)))
    assert f"leaky_relu (slope {words})" in said(target(X1), net, right([-1]))


def test_a_float_claim_says_what_it_takes_for_granted():
    net = network(layer("tanh", [0], (1, 0)), layer("linear", [1], (1, 0)))
    claim = {"claim": "right_in", "format": "float32", "evidence": evidence("margin")}
    text = said(target(X1), net, right([-1]), claim, claim | {"then": "sigmoid"})
    start = (
        "float32 (not TF32), with its sums in any order, with tanh accurate to 16 unit roundoffs"
    )
    assert f"{start}, with no function after its outputs, it is right" in text
    assert f"{start}, through a last sigmoid, it is right" in text


def test_inputs_are_given_by_their_variables():
    variables = [
        {"name": "a", "kind": "token", "size": 5},
        {"name": "b", "kind": "bits", "size": 2},
    ]
    domain = {"variables": variables, "conditions": [], "corners": ["0x01"], "is_listed": False}
    net = network(layer("linear", [0], (0, 0, 0, -2, 0, 0, 0, 0, 1)), inputs="01")
    document = about_network(target(ALWAYS, n=8), net) | {"version": 3, "domain": domain}

    def verdict(claim):
        return check(Certificate(document | {"claims": [claim]}))

    wrong = verdict({"claim": "wrong", "input": [0, 0, 0, 1, 0, 1, 0, 1]})
    assert "it is wrong at the input a = 3, b = (1,0), x8=1 in exact" in wrong.statement
    outside = verdict({"claim": "wrong", "input": [1, 0, 0, 1, 0, 1, 0, 1]})
    assert "a = (1,0,0,1,0), b = (1,0), x8=1 is not in the domain" in outside.reason
    assert "right where a = 3, b = (" in verdict(right([-1])).reason
    assert "right where a in {1, 2, 3, 4}, b = (0,*)" in verdict(right([1, 6, 0, 0, 0])).reason
