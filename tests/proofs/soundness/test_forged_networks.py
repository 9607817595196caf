"""False statements about layered networks and widths, each with evidence that has one flaw."""

from itertools import product

import pytest

from .forging import (
    AND,
    FALSE,
    TRUE,
    X1,
    XOR,
    XOR_WITNESS,
    about_network,
    about_width,
    accepted,
    accepts,
    at_least,
    at_most,
    evidence,
    frozen,
    function,
    layer,
    network,
    right,
    target,
    wrong,
)

BOUND, LIST = 0, -1


def constant(*outputs, readout="logit"):
    return network(layer("linear", [0], *((0, 0, y) for y in outputs)), readout=readout)


def constant_is_xor(*trees):
    """It is right at (-1, -1) and (+1, +1)."""
    return about_network(target(XOR), constant(-1), right(*trees))


TREES = {
    "no tree": constant_is_xor(),
    "an empty tree": constant_is_xor([]),
    "a split without leaves": constant_is_xor([1]),
    "a tree that ends after the one corner that is right": constant_is_xor([1, 2, BOUND]),
    "a tree that ends one leaf early": about_network(
        target(AND), constant(-1), right([1, BOUND, 2, BOUND])
    ),
    "a second split in place of a leaf": about_network(
        target(AND), constant(-1), right([1, BOUND, 1])
    ),
    "a bound that fails": constant_is_xor([BOUND]),
    "a listed corner that fails": constant_is_xor([LIST]),
    "one tree, and the second output is wrong": about_network(
        target(FALSE, XOR), constant(-1, -1), right([LIST])
    ),
    "no tree for the wrong output": about_network(
        target(FALSE, FALSE, XOR), constant(-1, -1, -1), right([LIST], [LIST])
    ),
}
READOUTS = {
    "0 as a 1": about_network(target(TRUE), constant(0), right([LIST])),
    "0 as wrong for a 0": about_network(target(FALSE), constant(0), wrong([1, 1])),
    "1 as wrong for a 1": about_network(target(TRUE), constant(1, readout="value"), wrong([1, 1])),
    "wrong at a don't-care": about_network(target(function(2, 0, 1)), constant(1), wrong([1, 1])),
    "wrong in the middle of an edge": about_network(
        target(AND), network(layer("linear", [0], (1, 1, -1))), wrong([0, 1])
    ),
    "a tie for the later class": about_network(
        target(TRUE), constant(0, 0, readout="class"), right([LIST])
    ),
    "an output without a target": about_network(target(FALSE), constant(-1, -1), right([LIST])),
    "a class alone": about_network(target(XOR), constant(0, readout="class"), right([LIST])),
    "a class alone, for all corners": about_network(
        target(TRUE), constant(0, readout="class"), right([LIST])
    ),
    "a corner of no class": about_network(
        target(XOR, FALSE), constant(1, 0, readout="class"), right([LIST])
    ),
    "a corner of no class, with a don't-care": about_network(
        target(function(2, 0b0111), function(2, 0, 0b0111)),
        constant(1, 0, readout="class"),
        right([LIST]),
    ),
    "a corner of two classes": about_network(
        target(TRUE, TRUE), constant(1, 0, readout="class"), wrong([1, 1])
    ),
    "a class without an output": about_network(
        target(TRUE, FALSE, FALSE), constant(1, 0, readout="class"), right([LIST])
    ),
    "a last layer whose step is ignored": about_network(
        target(FALSE),
        network(layer("step", [0], (0, 0, 1), denominator=4), readout="value"),
        right([BOUND]),
    ),
    "a negative denominator": about_network(
        target(TRUE), network(layer("linear", [0], (0, 0, 1), denominator=-1)), right([LIST])
    ),
    "a layer that is read twice, and counted once": about_network(
        target(X1), network(layer("linear", [0, 0], (-2, 1, 0))), right([LIST])
    ),
}


def width_at_most(bound, activation, *layers, outputs=(XOR,), readout="logit"):
    proof = evidence("network", network=network(*layers, readout=readout), precision=8)
    return about_width(target(*outputs), activation, at_most("width", bound, proof))


AND_STEP = layer("step", [0], (1, 1, -1))
TWO_STEPS = layer("step", [0], (1, 1, 1), (1, 1, -1))
TOO_NARROW = {
    "a wrong network": width_at_most(1, "step", AND_STEP, layer("linear", [1], (1, 0))),
    "a unit too many": width_at_most(1, "step", TWO_STEPS, layer("linear", [1], (1, -1, 0))),
    "shortcuts": width_at_most(1, "step", AND_STEP, layer("linear", [1, 0], (-4, 1, 1, 1))),
    "a second hidden layer": width_at_most(
        1, "step", AND_STEP, TWO_STEPS, layer("linear", [2], (1, -1, 0))
    ),
    "XOR as the largest of three outputs": width_at_most(
        1,
        "relu",
        layer("relu", [0], (1, 1, 2)),
        layer("linear", [1], (-1, 1), (0, 0), (1, -3)),
        outputs=(function(2, 0b0001), XOR, AND),
        readout="class",
    ),
    "a unit that is an absolute value": width_at_most(
        1,
        "relu",
        layer("leaky_relu", [0], (1, -1, 0), slope=[-1, 1]),
        layer("linear", [1], (1, -1)),
    ),
}


def needs(bound, activation, outputs, proof, shortcuts=False):
    claim = at_least("width", bound, proof)
    return about_width(target(*outputs), activation, claim, shortcuts=shortcuts)


BOTH_INPUTS = [function(2, 0b1010), function(2, 0b1100)]
ALL_ANSWERS = evidence("answers", corners=[0, 1, 2, 3])
TOO_WIDE = {
    "no evidence": needs(1, "step", [FALSE], {}),
    "four answers and two units": needs(3, "relu", BOTH_INPUTS, ALL_ANSWERS),
    "four answers and shortcuts": needs(1, "relu", BOTH_INPUTS, ALL_ANSWERS, shortcuts=True),
    "three answers and one unit": needs(2, "relu", [AND, function(2, 0b1110)], ALL_ANSWERS),
    "a don't-care as an answer": needs(1, "relu", [TRUE, function(2, 7, 7)], ALL_ANSWERS),
    "a witness against shortcuts": needs(2, "step", [XOR], XOR_WITNESS, shortcuts=True),
    "a witness for another function": needs(2, "sigmoid", [AND], XOR_WITNESS),
    "on a face": needs(2, "step", [AND], evidence("face", XOR_WITNESS, face=[0, 0])),
    "in one output": needs(2, "step", [AND, AND], evidence("output", XOR_WITNESS, output=2)),
    "no refutation": needs(2, "step", [AND], evidence("shared", steps=[])),
    "no chain of cuts": needs(
        2, "step", [AND], evidence("plain", evidence("chains"), **{"for": "cut_number"})
    ),
}

BIAS_CANCELS, UNIT_REMAINS = [0, 0, 1, 1, 0, 1], [0, 1, 1, 1, 1, 1]


def x1_needs_two_relus(*trees):
    return needs(2, "relu", [X1], evidence("cases", trees=list(trees)))


def constant_needs_a_relu(leaf, f=TRUE):
    return needs(1, "relu", [f], evidence("cases", trees=[[leaf]]))


RELU_CASES = {
    "no trees": x1_needs_two_relus(),
    "empty trees": x1_needs_two_relus([], []),
    "one of two cases": x1_needs_two_relus([0, BIAS_CANCELS], [1, BIAS_CANCELS]),
    "a set without a case": x1_needs_two_relus([BIAS_CANCELS], [BIAS_CANCELS]),
    "the set of another case": x1_needs_two_relus(
        [0, BIAS_CANCELS, BIAS_CANCELS], [1, BIAS_CANCELS, BIAS_CANCELS]
    ),
    "a unit's weight remains": x1_needs_two_relus(
        [0, BIAS_CANCELS, UNIT_REMAINS], [1, BIAS_CANCELS, UNIT_REMAINS]
    ),
    "a shortcut's weight remains": needs(
        1, "relu", [X1], evidence("cases", trees=[[BIAS_CANCELS]]), shortcuts=True
    ),
    "the bias remains": constant_needs_a_relu([0, 0, 1]),
    "an empty leaf": constant_needs_a_relu([]),
    "a multiplier of 0": constant_needs_a_relu([0, 0, 0]),
    "a negative multiplier": constant_needs_a_relu([0, 0, 1, 0, 0, -1]),
    "a don't-care as a 0": constant_needs_a_relu(BIAS_CANCELS, function(1, 0b10, 0b10)),
}
FORGERIES = {
    "trees": TREES,
    "readouts": READOUTS,
    "too narrow": TOO_NARROW,
    "too wide": TOO_WIDE,
    "cases of ReLUs": RELU_CASES,
}


@pytest.mark.parametrize("topic", FORGERIES)
def test_no_forgery_is_accepted(topic):
    assert accepted(FORGERIES[topic]) == []


def test_a_lower_bound_holds_only_for_its_architecture():
    """3-bit parity needs 3 steps or 3 ReLUs, but 2 sigmoids, and fewer of any with shortcuts."""
    for name in ("2-width-plain", "2-width-relu", "2-width-shared"):
        document = frozen(name)
        document["claims"] = document["claims"][:1]
        for activation, shortcuts in product(("step", "relu", "sigmoid"), (False, True)):
            other = {"activation": activation, "shortcuts": shortcuts}
            is_own = other == document["architecture"]
            assert accepts(document | {"architecture": other}) == is_own, (name, other)


def test_the_weights_of_every_relu_must_cancel():
    """Another set of units in one inequality leaves just that unit's weights in the sum."""
    document = frozen("2-width-relu")
    for tree in document["claims"][0]["evidence"]["trees"]:
        leaf = next(node for node in tree if isinstance(node, list))
        for place, unit in product(range(1, len(leaf), 3), (0b01, 0b10)):
            leaf[place] ^= unit
            assert not accepts(document), leaf
            leaf[place] ^= unit
