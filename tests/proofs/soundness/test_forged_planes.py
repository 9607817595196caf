"""False statements about planes and networks of steps, each with evidence that has one flaw."""

import base64
import struct
import zlib

import pytest

from .forging import (
    AND,
    FALSE,
    NOT_X1,
    OR,
    TRUE,
    X1,
    XOR,
    XOR_WITNESS,
    about_planes,
    accepted,
    at_least,
    at_most,
    evidence,
    farkas,
    frozen,
    function,
    parity,
    planes,
    steps,
)

# x1 & (x2 | x3) is 2 x1 + x2 + x3 > 0, and no plane with smaller weights.
AND_OR, MIRRORED_AND_OR = function(3, 0xA8), function(3, 0x54)
X1_AND_NOT_X2 = function(2, 0b0010)
CHAINS, COVER = evidence("chains"), evidence("cover")


def one_plane_cuts(f, *rows, **restriction):
    claim = at_most("cut_number", 1, evidence("planes", planes=planes(*rows)))
    return about_planes(f, claim, **restriction)


def one_step_computes(f, hidden, output=(1, 0), **restriction):
    claim = at_most("width", 1, evidence("network", network=steps(hidden, output)))
    return about_planes(f, claim, **restriction)


CONSTRUCTIONS = {
    "an edge is not cut": one_plane_cuts(XOR, (1, 0, 0)),
    "edges are only touched": one_plane_cuts(XOR, (1, 1, 0)),
    "a plane too many": one_plane_cuts(XOR, (1, 0, 0), (0, 1, 0)),
    "a weight too large": one_plane_cuts(AND_OR, (2, 1, 1, -1), max_weight=1),
    "a weight too small": one_plane_cuts(MIRRORED_AND_OR, (-2, 1, 1, -1), max_weight=1),
    "a bias below 0": one_plane_cuts(AND, (1, 1, -1), through_origin=True),
    "a bias above 0": one_plane_cuts(OR, (1, 1, 1), through_origin=True),
    "a negative weight": one_plane_cuts(X1_AND_NOT_X2, (1, -1, -1), nonnegative=True),
    "wrong at a 0": one_step_computes(XOR, [(1, 1, 1)]),
    "wrong at a 1": one_step_computes(XOR, [(1, -1, -1)]),
    "a unit too many": one_step_computes(XOR, [(1, 1, 1), (1, 1, -1)], (2, -2, -1)),
    "a unit that is not allowed": one_step_computes(AND_OR, [(2, 1, 1, -1)], max_weight=1),
    "a short row, whose unit is off wherever x3 is +1": one_step_computes(
        function(3, 0x0E), [(1, 1, 1)], max_weight=1
    ),
    "fewer edges than claimed": about_planes(
        XOR, at_least("max_edges_cut", 3, evidence("planes", planes=planes((1, 0, 0))), k=1)
    ),
    "the middle layer of no planes": about_planes(
        XOR, at_least("max_edges_cut", 2, evidence("middle_layer"), k=0)
    ),
    "the middle layer through the origin": about_planes(
        parity(4),
        at_least("max_edges_cut", 12, evidence("middle_layer"), k=1),
        through_origin=True,
        max_weight=1,
        nonnegative=True,
    ),
}


def needs_two(f, witness, quantity="width", **restriction):
    return about_planes(f, at_least(quantity, 2, witness), **restriction)


WITNESSES = {
    "no corners": needs_two(AND, farkas({}, {})),
    "multipliers of 0": needs_two(AND, farkas({3: 0}, {0: 0})),
    "a negative multiplier": needs_two(AND, farkas({3: 1}, {1: 1, 2: 1, 0: -1})),
    "unequal totals": needs_two(OR, farkas({1: 1, 2: 1}, {})),
    "unequal totals, through the origin": needs_two(
        OR, farkas({1: 1, 2: 1}, {}), through_origin=True
    ),
    "a larger sum": needs_two(X1, farkas({1: 1}, {0: 1})),
    "a smaller sum": needs_two(NOT_X1, farkas({0: 1}, {1: 1})),
    "a smaller sum, which the output unit makes up for": needs_two(
        NOT_X1, farkas({0: 1}, {1: 1}), nonnegative=True
    ),
    "unequal sums in the last input": needs_two(AND, farkas({3: 1}, {1: 1})),
    "a 0 among the corners that are on": needs_two(FALSE, XOR_WITNESS),
    "a 1 among the corners that are off": needs_two(TRUE, XOR_WITNESS),
    "a don't-care among the corners": needs_two(function(2, 0b0110, 0b0111), XOR_WITNESS),
    "three units": about_planes(XOR, at_least("width", 3, XOR_WITNESS)),
    "cuts, where no edge is required": needs_two(
        function(4, 0x8001, 0x9009), farkas({0: 1, 15: 1}, {3: 1, 12: 1}), "cut_number"
    ),
    "no output unit for AND": about_planes(
        AND,
        {
            "claim": "no_output_unit",
            "planes": planes((1, 0, 0), (0, 1, 0)),
            "evidence": XOR_WITNESS,
        },
    ),
}

ORIGIN_CUTS = at_least("cut_number", 2, COVER)
INFERENCES = {
    "a width from no cut number": about_planes(FALSE, at_least("width", 1, evidence("cut_number"))),
    "a width above the cut number": about_planes(
        XOR, at_least("cut_number", 2, CHAINS), at_least("width", 3, evidence("cut_number"))
    ),
    "a width from an upper bound": about_planes(
        AND,
        at_most("cut_number", 2, evidence("planes", planes=planes((1, 1, -1)))),
        at_least("width", 2, evidence("cut_number")),
    ),
    "a width from cuts through the origin": about_planes(
        AND, ORIGIN_CUTS, at_least("width", 2, evidence("cut_number")), through_origin=True
    ),
    "a face whose planes must still meet the origin": about_planes(
        function(3, 0xE8),
        at_least("cut_number", 2, evidence("face", COVER, face=[1, 0, 0])),
        through_origin=True,
    ),
    "a 0 outside the cube": about_planes(
        function(1, 0b0011, 0b1111), at_least("width", 1, evidence("not_constant"))
    ),
    "an extension of fewer planes than claimed": about_planes(
        parity(4), at_most("max_edges_cut", 12, evidence("extension"), k=2)
    ),
    "an extension of as many planes as inputs": about_planes(
        parity(3), at_most("max_edges_cut", 11, evidence("extension"), k=3)
    ),
    "a false claim after a true one": about_planes(
        XOR, at_least("cut_number", 2, CHAINS), at_least("cut_number", 3, CHAINS)
    ),
    "two bounds with evidence for one": about_planes(
        XOR, at_most("width", 2, evidence("corners"), at_least=3)
    ),
}


def x1_needs_two_planes(restriction=None, **proof):
    """The CNF is 1: [-1], 2: [-3, 1, 2], 3: [-3, -1, -2], 4: [3], and -1, 2, 3 satisfies it.

    A restriction puts one clause before these.
    """
    claim = at_least("cut_number", 2, evidence("clausal", **proof))
    return about_planes(X1, claim, **(restriction or {}))


def block(*numbers):
    return base64.b64encode(zlib.compress(struct.pack(f"<{len(numbers)}i", *numbers))).decode()


def case(assume, hints):
    """Its one step derives the empty clause."""
    return {"assume": assume, "packed": [block(0, *hints, 0)]}


STEPS = {
    "no steps": x1_needs_two_planes(steps=[]),
    "no empty clause": x1_needs_two_planes(steps=[[[2], [1, 4, 2]]]),
    "no hints": x1_needs_two_planes(steps=[[[], []]]),
    "no contradiction": x1_needs_two_planes(steps=[[[], [1, 4, 2]]]),
    "an unproved lemma": x1_needs_two_planes(steps=[[[1], [4]], [[], [1, 5]]]),
    "the first of two literals": x1_needs_two_planes(steps=[[[], [4, 2, 1]]]),
    "the last of two literals": x1_needs_two_planes(steps=[[[], [4, 3, 1, 2]]]),
    "a satisfied clause as the contradiction": x1_needs_two_planes(steps=[[[], [1, 1]]]),
    "clause number 0": x1_needs_two_planes(steps=[[[], [1, 0]]]),
    "a clause counted from the end": x1_needs_two_planes(steps=[[[], [1, -5]]]),
    "a step that cites itself": x1_needs_two_planes(steps=[[[], [1, 5]]]),
}
CASES = {
    "no cases": x1_needs_two_planes(cases=[]),
    "one of two cases": x1_needs_two_planes(cases=[case([1], [1, 5])]),
    "one case twice": x1_needs_two_planes(cases=[case([1], [1, 5])] * 2),
    "half of the tree": x1_needs_two_planes(cases=[case([1, 2], [1, 5]), case([1, -2], [1, 5])]),
    "cases of different variables": x1_needs_two_planes(
        cases=[case([1], [1, 5]), case([-2], [1, 4, 5, 2])]
    ),
    "twins of different parents": x1_needs_two_planes(
        cases=[case([-1, -2], [1, 4, 6, 2]), case([1, 2], [1, 5]), case([1], [1, 5])]
    ),
    "the literal 0, which is its own twin": x1_needs_two_planes(cases=[case([0], [5])] * 2),
    "a case without steps": x1_needs_two_planes(
        cases=[case([1], [1, 5]), {"assume": [-1], "packed": []}]
    ),
    "an assumption of the case before": x1_needs_two_planes(
        cases=[case([1], [1, 5]), case([-1], [1, 5])]
    ),
    "a clause of the case before": x1_needs_two_planes(cases=[case([1], [1, 5]), case([-1], [6])]),
}


def with_impossible(on, off, **restriction):
    """The hints refute the CNF if the witness's clause forbids the plane x1 = 0."""
    witness = {"on": on, "off": off}
    hints = [2, 6, 5, 3] if restriction else [1, 5, 4, 2]
    return x1_needs_two_planes(restriction, impossible=[witness], steps=[[[], hints]])


IMPOSSIBLE = {
    "an empty pattern": with_impossible([], []),
    "a corner outside the cube": with_impossible([[2, 1]], [[0, 1]]),
    "a possible pattern": with_impossible([[1, 1]], [[0, 1]]),
    "possible through the origin": with_impossible([[1, 1]], [], through_origin=True),
    "possible with nonnegative weights": with_impossible([[1, 1]], [[0, 1]], nonnegative=True),
    "its opposite is impossible": with_impossible([[0, 1]], [[1, 1]], nonnegative=True),
}


def in_blocks(**changes):
    document = frozen("1-blocks")
    return document | {"claims": [document["claims"][0] | changes]}


BLOCKS = {
    "a plane more": in_blocks(k=3),
    "no proof": in_blocks(k=3, evidence=evidence("grid", steps=[])),
    "an input in no block": about_planes(
        function(2, 0b1100),
        {
            "claim": "too_few_in_blocks",
            "for": "width",
            "k": 1,
            "blocks": [1],
            "evidence": evidence("grid", steps=[[[], [3, 1, 6, 5]]]),
        },
    ),
}
FORGERIES = {
    "constructions": CONSTRUCTIONS,
    "witnesses": WITNESSES,
    "inferences": INFERENCES,
    "steps": STEPS,
    "cases": CASES,
    "impossible": IMPOSSIBLE,
    "blocks": BLOCKS,
}


@pytest.mark.parametrize("topic", FORGERIES)
def test_no_forgery_is_accepted(topic):
    assert accepted(FORGERIES[topic]) == []
