"""The words of a verdict say what was checked, and the CNFs are those that the format defines."""

import hashlib
import json
from pathlib import Path

import pytest

from cubecut.proofs import Certificate, Restriction, check
from cubecut.proofs.checker.certificate import VERSION
from cubecut.proofs.checker.planes.encoding import Encoding
from cubecut.proofs.checker.planes.grid_encoding import GridEncoding
from cubecut.proofs.checker.statement import Function, Problem
from cubecut.proofs.checker.widths.shared_encoding import SharedEncoding

from .forging import (
    AND,
    FROZEN,
    X1,
    XOR,
    XOR_WITNESS,
    about_network,
    about_planes,
    about_width,
    accepts,
    at_least,
    at_most,
    digest,
    evidence,
    frozen,
    function,
    layer,
    network,
    no_heartbeat,
    parity,
    right,
    statement,
    steps,
    target,
)

STATEMENTS = json.loads((Path(__file__).parent / "statements.json").read_text())


def test_the_frozen_certificates_prove_what_they_always_did():
    for name, words in STATEMENTS.items():
        assert check(Certificate.load(FROZEN / f"certificate-{name}.json")).statement == words


def test_the_newest_version_holds_all_that_the_others_do():
    for path in FROZEN.glob("certificate-*.json"):
        stored, document = Certificate.load(path), json.loads(path.read_text())
        if document["version"] == 2 and document.get("network", {}).get("inputs") == "01":
            for claim in document["claims"]:
                if claim["claim"] == "wrong":
                    claim["input"] = [max(x, 0) for x in claim["input"]]
        verdict = check(Certificate(document | {"version": VERSION}))
        assert verdict and verdict == check(stored), path.name


def test_no_frozen_evidence_proves_more_than_the_exact_answer():
    for name, words in STATEMENTS.items():
        document = frozen(name)
        if " is exactly " in words and " is at " not in words:
            for claim in document["claims"]:
                side, step = ("at_least", 1) if "at_least" in claim else ("at_most", -1)
                claims = [*document["claims"], claim | {side: claim[side] + step}]
                assert not accepts(document | {"claims": claims}), (name, side)


CORNERS, NOT_CONSTANT = evidence("corners"), evidence("not_constant")
IDENTITY = network(layer("linear", [0], (1, 0)))
STEP = evidence(
    "network",
    network=network(layer("step", [0], (1, 0)), layer("linear", [1], (1, 0))),
    precision=1,
)
NO_PLANES = {"claim": "planes_cut", "planes": [], "edges": 0}
PHRASES = [
    (
        "For the 2-input function 0x6 (a parity: 1 where an odd number of its inputs are true): "
        "the width (fewest hidden units of a threshold network that computes it) is exactly 2.",
        about_planes(
            XOR,
            at_least("width", 2, XOR_WITNESS),
            at_least("width", 1, NOT_CONSTANT),
            at_most("width", 2, CORNERS),
            at_most("width", 3, CORNERS),
        ),
    ),
    ("computes it) is at most 1.", about_planes(AND, at_most("width", 1, CORNERS))),
    (
        "is right at exactly 1 of 3 specified corners.",
        about_planes(
            function(2, 0b0110, 0b0111),
            {"claim": "network_right", "network": steps([], [0]), "corners": 1},
        ),
    ),
    (
        "counting only planes with nonnegative weights: the planes",
        about_planes(AND, NO_PLANES, nonnegative=True),
    ),
    (
        "{-1,+1}^n), with integer weights of size at most 2: the planes",
        about_planes(AND, NO_PLANES, through_origin=True, max_weight=2),
    ),
    (
        "counting only planes with nonnegative weights, and any output unit: no 2",
        frozen("1-blocks") | {"restriction": {"nonnegative": True}},
    ),
    (
        "For the 9-input function 0x00000000... (SHA-256 "
        + hashlib.sha256(function(9, 1)["table"].encode()).hexdigest(),
        about_planes(function(9, 1), NO_PLANES),
    ),
    (
        "it is right wherever a target is specified in exact arithmetic, by",
        about_network(
            target(X1, function(1, 0, 0b01)),
            network(layer("linear", [0], (1, 0), (1, 0))),
            right([-1]),
        ),
    ),
    (
        "it is right wherever a target is specified in exact arithmetic.",
        about_network(target(function(1, 0, 0)), IDENTITY, right([0])),
    ),
    ("and the 1-1 linear network (SHA", about_network(target(X1), IDENTITY, right([-1]))),
    (
        "is at least 0 and at most 1.",
        about_width(
            target(X1),
            "step",
            at_most("width", 1, STEP),
            at_most("width", 2, STEP),
            at_least("width", 0, {}),
        ),
    ),
    (
        "is at least 2.",
        about_width(
            target(XOR),
            "relu",
            at_least("width", 2, XOR_WITNESS),
            at_least("width", 1, XOR_WITNESS),
        ),
    ),
]


def test_a_statement_names_its_scope_and_its_best_bounds():
    for phrase, document in PHRASES:
        assert phrase in statement(document)


CNFS = list(map(json.loads, (FROZEN / "certificate-1-cnfs.jsonl").read_text().splitlines()))
SMALL_CNFS = [case for case in CNFS if case["function"]["n"] <= 4 and case["k"] <= 3]


@pytest.mark.parametrize("kind", ["clausal", "grid"])
def test_the_small_frozen_cnfs_keep_every_clause(kind):
    """A clause too many is a false proof in waiting. Other tests hold these against brute force."""
    for case in SMALL_CNFS:
        restriction = Restriction.read(case.get("restriction", {}))
        problem = Problem(Function.read(case["function"]), restriction, no_heartbeat)
        question = problem, case["quantity"], case["k"]
        if kind == "grid" and "blocks" in case:
            assert digest(GridEncoding(*question, case["blocks"])) == case["sha256"], case
        elif kind == "clausal" and "blocks" not in case:
            assert digest(Encoding(*question)) == case["sha256"], case


GRID_CNFS = [
    (parity(6), "cut_number", 2, [3, 2, 1], "90b93f482ae00535"),
    (parity(4), "width", 3, [2, 2], "8f33b599136d5a42"),
    (parity(6), "width", 1, [2, 2, 1, 1], "28188e972ea64ca6"),
    (function(4, 0x016B), "width", 2, [1, 3], "49b52a4a75185051"),
    (parity(2), "width", 9, [2], "04b6e7b112c51a4f"),
]


def test_the_cnfs_of_larger_blocks_keep_every_clause():
    for f, *question, start in GRID_CNFS:
        problem = Problem(Function.read(f), Restriction(), no_heartbeat)
        assert digest(GridEncoding(problem, *question)).startswith(start), question


SHARED_CNFS = [
    ([function(3, 0x66), function(3, 0x3C)], False, 3, "766f1e300d4678cc"),
    ([function(3, 0x86, 0xAF), function(3, 0xE8)], False, 2, "87ea3ec1f5d35065"),
    ([function(3, 0x86, 0xAF), function(3, 0xE8)], True, 1, "78c1968a0d85feb8"),
    ([parity(2)], True, 2, "edea694d31c99f8c"),
]


def test_the_cnfs_of_shared_steps_keep_every_clause():
    for outputs, shortcuts, k, start in SHARED_CNFS:
        formula = SharedEncoding(list(map(Function.read, outputs)), shortcuts, k, no_heartbeat)
        assert digest(formula).startswith(start), (outputs, shortcuts, k)
