"""The arguments against few sigmoids, and against few steps with shortcuts."""

from itertools import product

import pytest

from cubecut.proofs import Certificate, MalformedCertificate, check
from cubecut.proofs.checker.statement import Function
from cubecut.proofs.checker.widths.rising_encoding import Mirrors, RisingEncoding

from .forging import (
    AND,
    XOR,
    about_width,
    accepted,
    accepts,
    at_least,
    digest,
    evidence,
    frozen,
    function,
    no_heartbeat,
    parity,
    target,
)

ARCHITECTURES = list(product(("step", "relu", "sigmoid"), (False, True)))


def needs(f, count, proof, activation="sigmoid", shortcuts=False):
    return about_width(target(f), activation, at_least("width", count, proof), shortcuts=shortcuts)


def proof_of(name):
    return frozen(f"3-width-{name}")["claims"][0]["evidence"]


def test_terms_prove_their_bound_and_no_more():
    for n, k, shortcuts in product(range(1, 17), range(6), (False, True)):
        document = needs(parity(n), k + 1, evidence("terms"), shortcuts=shortcuts)
        assert accepts(document) == (2 ** (k + shortcuts) < n + 1), (n, k, shortcuts)


def test_terms_need_a_whole_parity():
    assert accepts(needs(function(2, 0b1001), 2, evidence("terms")))
    for f in (AND, function(2, 0b0110, 0b0111), function(3, 0x66)):
        assert not accepts(needs(f, 2, evidence("terms")))


def test_each_kind_speaks_of_its_own_architectures_alone():
    sigmoids = [("sigmoid", False), ("sigmoid", True)]
    for f, count, proof, own in [
        (parity(4), 2, evidence("terms"), sigmoids),
        (function(4, 0x1BE4), 2, proof_of("parallelograms"), sigmoids),
        (parity(6), 3, proof_of("rising"), [("step", True)]),
    ]:
        assert [each for each in ARCHITECTURES if accepts(needs(f, count, proof, *each))] == own


def test_no_forged_tree_of_parallelograms_is_accepted():
    f, (root, *rest) = function(4, 0x1BE4), proof_of("parallelograms")["tree"]
    place = next(i for i, node in enumerate(rest) if isinstance(node, list))

    def claim(*nodes, f=f, count=3, shortcuts=False):
        return needs(f, count, evidence("parallelograms", tree=list(nodes)), shortcuts=shortcuts)

    def with_leaf(leaf):
        return claim(root, *rest[:place], leaf, *rest[place + 1 :])

    leaf, (x, x2), (y, y2) = rest[place], root["on"], root["off"]
    assert accepts(claim(root, *rest)) and accepts(with_leaf([2 * m for m in leaf]))
    forgeries = {
        "three sigmoids": claim(root, *rest, count=4),
        "two with shortcuts": claim(root, *rest, shortcuts=True),
        "no tree": claim(),
        "a leaf alone": claim([]),
        "a case left out": claim(root, *rest[:-1]),
        "a leaf too many": claim(root, *rest, rest[-1]),
        "no multipliers": with_leaf([0] * len(leaf)),
        "negative multipliers": with_leaf([-m for m in leaf]),
        "a leaf that does not cancel": with_leaf([leaf[0] + 1, *leaf[1:]]),
        "sides exchanged": claim({"on": [y, y2], "off": [x, x2]}, *rest),
        "another target at a 1": claim(root, *rest, f=function(4, 0x1BE4 ^ 1 << x2)),
        "another target at a 0": claim(root, *rest, f=function(4, 0x1BE4 ^ 1 << y2)),
        "a don't-care": claim(root, *rest, f=function(4, 0x1BE4, 0xFFFF ^ 1 << y)),
        "a corner outside": claim(root | {"on": [x, x2 + 16]}, *rest),
    }
    assert accepted(forgeries) == []


@pytest.mark.parametrize(("on", "off"), [([1, 2], [0, 0]), ([1, 1], [0, 3]), ([1, 2], [3, 3])])
def test_corners_with_different_sums_make_no_parallelogram(on, off):
    document = needs(XOR, 3, evidence("parallelograms", tree=[{"on": on, "off": off}]))
    assert "have different sums" in check(Certificate(document)).reason


def test_a_node_has_two_corners_of_each_target_and_a_leaf_one_multiplier_for_each_factor():
    root, *rest = proof_of("parallelograms")["tree"]
    for tree in (
        [root | {"on": [*root["on"], 2]}, *rest],
        [root | {"on": [-1, 2]}, *rest],
        [root, *rest[:-1], [*rest[-1], 1]],
    ):
        with pytest.raises(MalformedCertificate):
            check(Certificate(needs(function(4, 0x1BE4), 3, evidence("parallelograms", tree=tree))))


def test_every_way_to_mirror_must_be_ruled_out():
    def without_units(f, *mirrors):
        entries = [{"mirror": m, "steps": [[[], [1]]]} for m in mirrors]
        return needs(f, 1, evidence("rising", mirrors=entries), "step", True)

    assert accepts(without_units(XOR, 0)) and accepts(without_units(parity(3), 0, 7))
    forgeries = {
        "no mirror": without_units(XOR),
        "an odd parity has two kinds": without_units(parity(3), 0),
        "a mirror without a falling edge": without_units(AND, 0, 1, 2, 3),
        "that mirror left out": without_units(AND, 1, 2, 3),
        "a mirror past the last": without_units(XOR, 4),
        "a mirror counted from the end": without_units(XOR, -1),
        "one unit more": needs(parity(6), 4, proof_of("rising"), "step", True),
    }
    assert accepted(forgeries) == []


def test_a_mirror_moves_each_corner():
    mirrors = Mirrors(Function.read(function(3, 0x16, 0xB7)))
    sides = mirrors.sides
    for mirror, corner in product(range(8), repeat=2):
        found = [side >> corner & 1 for side in sides[mirror]]
        assert found == [side >> (corner ^ mirror) & 1 for side in (0x16, 0xA1)]
        assert mirrors.settled_by(mirror) == {sides[mirror], sides[mirror ^ 7][::-1]}


def test_the_cnfs_by_rising_edges_keep_every_clause():
    for n, sides, k, start in [
        (4, (0x6996, 0x9669), 3, "fa604c2cbcc1bf22"),
        (3, (0x16, 0xA1), 2, "05738ce6faaf02ce"),
    ]:
        assert digest(RisingEncoding(n, sides, k, no_heartbeat)).startswith(start)
