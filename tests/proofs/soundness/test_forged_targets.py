"""Certificates whose target is arithmetic, or the answers of another network."""

import itertools
import math
import operator
import random

import numpy as np
import pytest

from cubecut.proofs.checker.networks.domain import Domain
from cubecut.proofs.checker.networks.expressions import Expression, Undefined

from .forging import (
    OR,
    about_network,
    accepted,
    accepts,
    evidence,
    frozen,
    layer,
    network,
    no_heartbeat,
    right,
    statement,
    target,
    wrong,
)

LISTED, BOUNDED, SAME = right([-1]), right([0]), {"claim": "right", "evidence": evidence("same")}
HIDDEN = layer("relu", [0], (1, 1, 0), (1, 1, -1))
XOR_NET = network(HIDDEN, layer("linear", [1], (2, -4, -1)), inputs="01")
OR_NET = network(HIDDEN, layer("linear", [1], (2, 0, -1)), inputs="01")
NEVER_ON = network(layer("linear", [0], (0, 0, -1)))
ALWAYS_ON = network(layer("linear", [0], (0, 0, 1)))
X1, X2 = ["input", 1], ["input", 2]


def held_against(wanted, net, *claims):
    return about_network({"n": 2} | wanted, net, *claims) | {"version": 4}


def two(first, second, *claims):
    return held_against({"answers_of": second}, first, *claims)


def arithmetic(tree, net, *claims):
    return held_against({"expression": tree, "bits": [0]}, net, *claims)


def errors(lower, upper, proof=LISTED["evidence"], **more):
    counts = {"in_all": [lower, upper], "by_output": [[lower, upper]]}
    return {"claim": "errors", **counts, "evidence": proof, **more}


def test_the_sentences_speak_of_two_networks():
    assert "the two agree on all 2^2 inputs" in statement(two(XOR_NET, XOR_NET, LISTED))
    assert "differ at exactly 1 of the 2^2 inputs" in statement(two(XOR_NET, OR_NET, errors(1, 1)))
    assert "the two differ at the input (1,1)" in statement(two(XOR_NET, OR_NET, wrong([1, 1])))
    part = statement(two(XOR_NET, OR_NET, LISTED | {"units": [[1, 1]]}))
    assert "every hidden unit in the first set to 0" in part


def test_a_network_agrees_with_itself_without_a_tree():
    assert statement(two(XOR_NET, XOR_NET, SAME)).endswith("2^2 inputs in exact arithmetic.")
    assert accepts(two(XOR_NET, XOR_NET, errors(0, 0, SAME["evidence"])))


def test_no_false_claim_about_two_networks_is_accepted():
    in_floats = {"claim": "right_in", "format": "float16"}
    forged = {
        "listed": two(XOR_NET, OR_NET, LISTED),
        "bounded": two(XOR_NET, OR_NET, right([1, 0, 0])),
        "a target that varies on the face": two(NEVER_ON, XOR_NET, BOUNDED),
        "the other way": two(ALWAYS_ON, XOR_NET, BOUNDED),
        "where they agree": two(XOR_NET, OR_NET, wrong([1, 0])),
        "too few": two(XOR_NET, OR_NET, errors(0, 0)),
        "too many": two(XOR_NET, OR_NET, errors(2, 2)),
        "a mixed face as wrong": two(NEVER_ON, XOR_NET, errors(4, 4, BOUNDED["evidence"])),
        "other weights": two(XOR_NET, OR_NET, SAME),
        "another coding": two(XOR_NET, XOR_NET | {"inputs": "pm1"}, SAME),
        "another readout": two(XOR_NET, XOR_NET | {"readout": "value"}, SAME),
        "a part as the whole": two(XOR_NET, XOR_NET, SAME | {"units": [[1, 1]]}),
        "its count": two(XOR_NET, XOR_NET, errors(0, 0, SAME["evidence"], units=[])),
        "rounded as exact": two(XOR_NET, XOR_NET, in_floats | {"evidence": SAME["evidence"]}),
        "no margin": two(XOR_NET, XOR_NET, SAME, in_floats | {"evidence": evidence("margin")}),
        "a table": held_against(target(OR), XOR_NET, SAME),
        "an old version": two(XOR_NET, XOR_NET, LISTED) | {"version": 3},
        "two kinds": held_against({"answers_of": OR_NET} | target(OR), OR_NET, LISTED),
    }
    assert accepted(forged) == []


def test_an_answer_in_doubt_is_neither_right_nor_wrong():
    """Its logit is tanh(1) - tanh(1), which no enclosure tells from 0."""
    twins = layer("tanh", [0], (0, 0, 1), (0, 0, 1))
    tied = network(twins, layer("linear", [1], (1, -1, 0)))
    for constant in (NEVER_ON, ALWAYS_ON):
        assert accepts(two(constant, tied, errors(0, 4)))
        for claim in (LISTED, BOUNDED, wrong([1, 1]), errors(1, 4), errors(0, 3)):
            assert not accepts(two(constant, tied, claim))


@pytest.mark.parametrize("tree", [[-1], [0], [1, 0, 0], [1, 2, 0, 0, 2, 0, 0]])
def test_only_inputs_where_the_given_network_is_right_count(tree):
    wanted, proof = {"where_right": XOR_NET, "of": target(OR)}, right(tree)["evidence"]
    exact = [k for k in range(5) if accepts(held_against(wanted, NEVER_ON, errors(k, k, proof)))]
    assert exact == [2] or (not exact and len(tree) in (1, 3) and tree != [-1])
    assert not accepts(held_against(wanted, NEVER_ON, SAME))


def test_no_false_claim_about_arithmetic_is_accepted():
    wraps = ["!=", ["*", ["<<", X1, 32], 1 << 32], 0]  # in 64 bits it would be 0
    is_x1 = network(layer("linear", [0], (1, 0, 0)))
    assert accepts(arithmetic(wraps, is_x1, LISTED))
    assert accepts(arithmetic(["if", X1, ["//", 1, X1], 0], is_x1, LISTED))
    deep = X1
    for _ in range(400):
        deep = ["abs", deep]
    trees = {
        "overflow": wraps,
        "division by 0": ["//", 0, X1],
        "a remainder of 0": ["%", 0, X1],
        "a negative power": ["**", 2, ["-", -1, X1]],
        "a negative shift": ["<<", 0, ["-", 0, X1]],
        "a huge exponent": ["*", 0, ["**", 2, 1 << 40]],
        "a tower": ["*", 0, ["**", ["**", ["**", 9, 500], 500], 500]],
        "a bit too many": ["*", 2, X1],
        "below 0": ["*", -2, X1],
        "too deep": ["*", 0, deep],
        "no such input": ["*", 0, ["input", 3]],
        "no such variable": ["*", 0, ["bits", "a"]],
        "code": ["__import__", "os"],
        "a fraction": 0.25,
        "a truth value": False,
        "an operand too many": ["*", 0, X1, X2],
    }
    for claim in (LISTED, BOUNDED, errors(0, 0), SAME):
        assert accepted({key: arithmetic(t, NEVER_ON, claim) for key, t in trees.items()}) == []


def test_the_order_of_bits_is_part_of_the_statement():
    document = frozen("4-right-expression")
    assert accepts(document)
    for change in ({"bits": [1, 0]}, {"bits": [0, 0]}, {"bits": [0, 2]}, {"classes": 2}):
        assert not accepts(document | {"target": document["target"] | change})


def on_a_number(name, tree, net):
    variables = [{"name": name, "kind": "bits", "size": 2}]
    domain = {"variables": variables, "conditions": [], "corners": ["0x0"], "is_listed": False}
    return arithmetic(tree, net, LISTED) | {"domain": domain}


def test_an_expression_cannot_be_worded_as_another():
    """The forged ones would say that XOR is a != a, and that OR is 0 > 0."""
    low, high = ["bits", "a"], ["high_bits", "a"]
    assert accepts(on_a_number("a", [">", high, 0], OR_NET))
    assert not accepts(on_a_number("a", ["!=", low, high], XOR_NET))
    assert not accepts(on_a_number("0", [">", ["bits", "0"], 0], OR_NET))


PLAIN = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "max": max,
    "min": min,
    "gcd": math.gcd,
}
VARIABLES = [{"name": "a", "kind": "bits", "size": 2}, {"name": "t", "kind": "token", "size": 3}]
LEAVES = [["bits", "a"], ["high_bits", "a"], ["token", "t"], ["sum"], X2]
NUMBERS = [-3, -1, 0, 1, 2, 70, 2**31, 2**62 - 1, -(2**62), 2**63, -(2**63), 2**70]


def random_tree(rng, depth, leaves):
    if not depth or rng.random() < 0.15:
        return rng.choice(rng.choice([leaves, NUMBERS]))
    sign = rng.choice([*PLAIN, "abs", "if", "and", "or"])
    operands = {"abs": 1, "if": 3}.get(sign, 2)
    return [sign, *(random_tree(rng, depth - 1, leaves) for _ in range(operands))]


def in_python(tree, x):
    if isinstance(tree, int):
        return tree
    if tree in LEAVES:
        values = x[0] + 2 * x[1], 2 * x[0] + x[1], x[2:].index(1), sum(x), x[1]
        return values[LEAVES.index(tree)]
    sign, first = tree[0], in_python(tree[1], x)
    if sign == "abs":
        return abs(first)
    if sign == "if":
        return in_python(tree[2] if first else tree[3], x)
    if sign in ("and", "or"):
        return in_python(tree[2], x) if bool(first) == (sign == "and") else first
    second = in_python(tree[2], x)
    if sign in ("**", "<<", ">>") and not 0 <= second <= 512:
        raise ArithmeticError
    return int(PLAIN[sign](first, second))


def test_expressions_have_the_values_of_python_and_their_bounds_hold():
    stated = {"variables": VARIABLES, "conditions": [], "corners": ["0x04"], "is_listed": False}
    domain = Domain.read(stated, 5, no_heartbeat)
    points = [x for x in itertools.product((0, 1), repeat=5) if sum(x[2:]) == 1]
    corners = 2 * np.array(points, np.int8) - 1
    faces = np.array(list(itertools.product((-1, 0, 1), repeat=5)), np.int8)
    holds = (faces[:, None] * corners >= 0).all(axis=2)
    rng, compared = random.Random(0), 0
    for _ in range(600):
        tree = random_tree(rng, 3, [rng.choice(LEAVES[:2]), *LEAVES[2:]])
        expression, values = Expression(tree, domain), []
        for x in points:
            try:
                values.append(in_python(tree, x))
            except ArithmeticError:
                values.append(None)
        is_defined = np.array([value is not None for value in values])
        if not is_defined.all():
            with pytest.raises(Undefined):
                expression.at(corners)
        try:
            found, (low, high, is_known) = expression.at(corners[is_defined]), expression.on(faces)
        except Undefined as error:
            assert "too large" in error.reason
            continue
        assert found.tolist() == [value for value in values if value is not None], tree
        for face, corner in np.argwhere(holds & is_known[:, None]):
            assert is_defined[corner] and int(low[face]) <= values[corner] <= int(high[face]), tree
        compared += 1
    assert compared > 550
