"""False claims about the inside of a network."""

from itertools import product

import pytest

from .forging import (
    AND,
    OR,
    XOR,
    about_network,
    accepted,
    accepts,
    evidence,
    frozen,
    function,
    layer,
    network,
    right,
    statement,
    target,
)

LIST = -1
GATES = network(layer("relu", [0], (1, 1, -1), (1, 1, 1)), layer("linear", [1], (-4, 1, 0)))
"""Its units are on for AND and for OR, and it computes XOR."""
CURVES = network(layer("sigmoid", [0], (1, 2, 0)), layer("linear", [1], (1, 0)))
CORNERS = [[-1, -1], [1, -1], [-1, 1], [1, 1]]


def inside(wanted, net, about, *claims, layers=(1,), **fields):
    stated = {"about": about, "layers": list(layers), **fields}
    return about_network(wanted, net, *claims) | {"version": 4, "inside": stated}


def no_direction(wanted, net, rows, weights, *, place=None, **more):
    proof = evidence("balance", weights=weights, **more)
    claim = {"claim": "no_direction", "inputs": [CORNERS[i] for i in rows], "evidence": proof}
    return inside(target(wanted), net, "values", claim, **(place or {}))


def test_a_unit_or_a_direction_has_just_one_function():
    for table in range(16):
        wanted = target(function(2, table))
        for unit, own in ((1, 0b1000), (2, 0b1110)):
            assert accepts(inside(wanted, GATES, "unit", right([LIST]), unit=unit)) == (
                table == own
            )
        for more, own in (({}, 0b0001), ({"sums": True}, 0b0000)):
            claimed = inside(wanted, GATES, "direction", right([LIST]), w=[1, -1], b=1, **more)
            assert accepts(claimed) == (table == own)


@pytest.mark.parametrize("net", [GATES, CURVES], ids=["relu", "sigmoid"])
def test_no_weights_rule_out_a_direction_that_exists(net):
    inverses = [{}, {"inverse": [[0] * 4] * 2, "denominator": 1}]
    inverses += [{"inverse": [[1, -1, 1, -1], [k, 1, 1, 1]], "denominator": 4} for k in (-1, 1)]
    for weights, more, wanted in product(product((1, 2, 50), repeat=4), inverses, (AND, OR)):
        assert not accepts(no_direction(wanted, net, range(4), list(weights), **more))


def test_true_weights_are_accepted_for_their_own_place_alone():
    assert accepts(no_direction(XOR, GATES, range(4), [1] * 4, place={"sums": True}))
    assert accepts(no_direction(XOR, GATES, range(4), [1] * 4, place={"layers": [0]}))
    assert not accepts(no_direction(XOR, GATES, range(4), [1] * 4))


BLIND = network(layer("sigmoid", [0], (1, 0, 0)), layer("linear", [1], (1, 0)))
X2 = function(2, 0b1100)
SAME = {"claim": "right", "evidence": {"kind": "same"}}
FORGERIES = {
    "a weight of 0": no_direction(AND, GATES, [0, 3], [0, 0]),
    "a negative weight": no_direction(AND, GATES, [1, 2], [1, -1]),
    "two alike inputs with one target": no_direction(AND, BLIND, [0, 2], [1, 1]),
    "inputs that a shortcut tells apart": no_direction(
        X2, BLIND, [0, 2], [1, 1], place={"layers": [1, 0]}
    ),
    "a don't-care as a 0": no_direction(function(2, 0b0100, 0b1110), BLIND, [0, 2], [1, 1]),
    "values, which have no network": inside(target(function(2, 0)), GATES, "values", right([LIST])),
    "a part of what was built": inside(
        target(function(2, 0)), GATES, "direction", right([LIST], units=[]), w=[1, 1], b=0
    ),
    "the outputs as a layer inside": inside(
        target(XOR), GATES, "unit", right([LIST]), layers=[2], unit=1
    ),
    "a direction as the network itself": inside(
        {"n": 2, "answers_of": GATES}, GATES, "direction", SAME, w=[1, 1], b=0
    ),
    "an older version": inside(target(AND), GATES, "unit", right([LIST]), unit=1) | {"version": 3},
}


def test_no_forgery_is_accepted():
    assert accepts(no_direction(X2, BLIND, [0, 2], [1, 1]))
    assert accepted(FORGERIES) == []


def test_corrected_weights_prove_nothing_of_another_target():
    document = frozen("4-inside-values")
    assert "no linear form" in statement(document)
    for table in (0b1000, 0b1100, 0b1110, 0b0011):
        assert not accepts(document | {"target": target(function(2, table))})


def test_an_interchange_takes_each_input_from_its_own_side():
    document = frozen("4-inside-interchange")
    assert "on all 2^6 pairs" in statement(document)
    for a, b, c in product((1, 4), (2, 5), (3, 6)):
        tree = ["or", ["input", c], ["and", ["input", a], ["input", b]]]
        forged = document | {"target": document["target"] | {"expression": tree}}
        assert accepts(forged) == ((a, b, c) == (4, 5, 3))
    for part in ({"units": [2]}, {"units": [1, 2]}, {"w": [1, 1]}, {"w": [0, 0]}, {"units": []}):
        assert not accepts(document | {"inside": {"about": "interchange", "layers": [1]} | part})
    assert accepts(document | {"inside": {"about": "interchange", "layers": [1], "w": [-3, 0]}})
    assert not accepts(document | {"target": document["target"] | {"n": 7}})
