"""Nothing in a certificate is ignored or guessed: what the format does not define is refused."""

import gzip
import json

import pytest

from cubecut.proofs import Certificate, MalformedCertificate, check

from .forging import (
    FROZEN,
    X1,
    XOR,
    XOR_WITNESS,
    about_network,
    about_planes,
    about_width,
    accepted,
    accepts,
    at_least,
    at_most,
    evidence,
    farkas,
    frozen,
    function,
    layer,
    network,
    parity,
    right,
    target,
)

NAMES = sorted(path.stem.removeprefix("certificate-") for path in FROZEN.glob("certificate-*.json"))
FAMILIES = ["1", "2-planes", "2-right", "2-width", "3-right", "3-width", "4-planes", "4-right"]
FAMILIES += ["4-game"]
# The lists whose length follows from something else.
SIZED = {"w", "W1", "b1", "w2", "W", "b", "slope", "face", "input", "touches", "support", "trees"}
ROWS_SIZED = {*SIZED, "squares", "on", "off", "units"}


def places(node, path=()):
    """Each entry's parent and key, and the path to it. Of a list, one entry of each type."""
    if isinstance(node, dict):
        keys = list(node)
    else:
        keys = {type(entry): i for i, entry in enumerate(node)}.values()
    for key in keys:
        yield node, key, (*path, key)
        if isinstance(node[key], dict | list):
            yield from places(node[key], (*path, key))


def is_sized(path):
    return path[-2] in ROWS_SIZED if isinstance(path[-1], int) else path[-1] in SIZED


def misspellings(value, path):
    if isinstance(value, dict):
        yield value | {"unknown": 0}
    elif isinstance(value, list) and value and is_sized(path):
        yield from (value[:-1], value + value[-1:] * 2)
    elif isinstance(value, str) and not {"notes", "name"} & set(path):
        yield "unknown"
    elif type(value) is int:
        yield float(value)
    yield None


@pytest.mark.parametrize("family", FAMILIES)
def test_no_unknown_key_or_name_and_no_wrong_type_or_length_is_accepted(family):
    seen = set()
    for name in (name for name in NAMES if name.startswith(family)):
        whole = frozen(name)
        for claim in whole["claims"]:
            document = whole | {"claims": [claim]}
            document.pop("credit", None)
            kind = claim["claim"], claim.get("evidence", {}).get("kind")
            for parent, key, path in places(document):
                place = path, type(parent[key]), kind if path[0] == "claims" else None
                if place not in seen:
                    seen.add(place)
                    value = parent[key]
                    for parent[key] in misspellings(value, path):
                        assert not accepts(document), (name, path, parent[key])
                    parent[key] = value
        assert not accepts(whole | {"unknown": 0}), name


CHAINS = evidence("chains")
ANY_PLANES = at_least("cut_number", 0, CHAINS)
IDENTITY = network(layer("linear", [0], (1, 0)))
ONE_RELU = network(layer("relu", [0], (1, 0)), layer("linear", [1], (1, 0)))


def on_support(support, n=2):
    net = network(layer("linear", [0], [0] * n + [-1]))
    return about_network(target(function(len(support), 0), n=n, support=support), net, right([0]))


def without_targets(net, **claim):
    return about_network(target(function(1, 0, 0)), net, right([0], **claim))


OUT_OF_RANGE = {
    "no claims": about_planes(XOR),
    "a later version": about_planes(XOR, ANY_PLANES) | {"version": 5},
    "a network in version 1": frozen("2-right-wrong") | {"version": 1},
    "a missing key": about_planes(XOR, {"claim": "width", "at_most": 2}),
    "no inputs": about_planes(function(0, 0), ANY_PLANES),
    "a 1 at a don't-care": about_planes(function(2, 0b0110, 0b0011), ANY_PLANES),
    "a corner outside the cube": about_planes(function(1, 0b0110), ANY_PLANES),
    "a table of another size": about_planes({"n": 3, "table": "0x6"}, ANY_PLANES),
    "parity with don't-cares": about_planes(parity(2) | {"specified": "0x7"}, ANY_PLANES),
    "a largest weight of 0": about_planes(XOR, ANY_PLANES, max_weight=0),
    "a restriction that is text": about_planes(XOR, ANY_PLANES, nonnegative="no"),
    "a negative bound": about_planes(XOR, at_least("cut_number", -1, CHAINS)),
    "a face at -2": about_planes(XOR, at_least("width", 0, evidence("face", CHAINS, face=[0, -2]))),
    "a face at 2": about_planes(XOR, at_least("width", 0, evidence("face", CHAINS, face=[0, 2]))),
    "a face that is a corner": about_planes(
        XOR, at_least("width", 0, evidence("face", CHAINS, face=[1, 1]))
    ),
    "a negative corner": about_planes(XOR, at_least("width", 2, farkas({1: 1, 2: 1}, {-4: 1}))),
    "a facet larger than the cube": about_planes(
        XOR, at_most("max_edges_cut", 12, evidence("facets", CHAINS, inputs=3, at_most=6), k=1)
    ),
    "a facet without inputs": about_planes(
        XOR, at_most("max_edges_cut", 4, evidence("facets", CHAINS, inputs=0, at_most=0), k=1)
    ),
    "a block of -1 inputs": about_planes(
        XOR, frozen("1-blocks")["claims"][0] | {"blocks": [3, -1]}
    ),
    "no outputs": about_width(target(X1) | {"outputs": []}, "step", at_least("width", 0, {})),
    "one target for three classes": without_targets(
        network(layer("linear", [0], (1, 0), (1, 0), (1, 0)), readout="class")
    ),
    "input 0 in the support": on_support([0]),
    "an input past the last": on_support([3]),
    "an input twice": on_support([1, 1]),
    "a support out of order": on_support([2, 1]),
    "one output with too many inputs": about_width(
        target(X1, XOR), "step", at_least("width", 0, {})
    ),
    "output 0": about_width(
        target(XOR), "step", at_least("width", 2, evidence("output", XOR_WITNESS, output=0))
    ),
    "a denominator of 0": without_targets(network(layer("linear", [0], (1, 0), denominator=0))),
    "a slope over 0": without_targets(
        network(layer("leaky_relu", [0], (1, 0), slope=[1, 0]), layer("linear", [1], (1, 0)))
    ),
    "a layer counted from the end": without_targets(network(layer("linear", [-1], (1, 0)))),
    "a layer that reads itself": without_targets(network(layer("linear", [1], (1, 0)))),
    "a layer that reads nothing": without_targets(network(layer("linear", [], (0,)))),
    "a precision of 0": without_targets(IDENTITY, precision=0),
    "an input as a hidden unit": without_targets(ONE_RELU, units=[[0, 1]]),
    "an output as a hidden unit": without_targets(ONE_RELU, units=[[2, 1]]),
    "unit 0": without_targets(ONE_RELU, units=[[1, 0]]),
    "a unit past the last": without_targets(ONE_RELU, units=[[1, 2]]),
    "a split on one input twice": about_network(target(X1), IDENTITY, right([1, 1, 0, 0, 0])),
    "a split on an input past the last": about_network(target(X1), IDENTITY, right([2, 0, 0])),
    "a leaf of no known kind": about_network(target(X1), IDENTITY, right([-2, 0, 0])),
}


def test_no_value_outside_its_range_is_accepted():
    assert accepted(OUT_OF_RANGE) == []


@pytest.mark.parametrize(("kind", "n"), [("cover", 6), ("extension", 7)])
def test_a_search_refuses_a_cube_whose_edges_do_not_fit_its_words(kind, n):
    claim = at_most("max_edges_cut", 0, evidence(kind), k=n)
    with pytest.raises(MalformedCertificate, match="past the limit of 5"):
        check(Certificate(about_planes(parity(n), claim)))


def test_bytes_that_have_no_single_reading_are_refused():
    for data in (b'{"n": 1, "n": 2}', b'{"n": 1.0}', b"[]", b"{", gzip.compress(b"{}")[:-9]):
        with pytest.raises(MalformedCertificate):
            Certificate.from_bytes(data)


def test_a_certificate_survives_writing_and_packing():
    document = frozen("2-right-squares")
    data = Certificate(document).to_bytes()
    assert json.loads(data) == Certificate.from_bytes(gzip.compress(data)).document == document
