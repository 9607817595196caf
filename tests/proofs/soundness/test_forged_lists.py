"""No weights, false symmetry or gap in a list of planes gives a false bound."""

import copy
import json
import random

import pytest
from support import FROZEN

from cubecut.proofs import Certificate, MalformedCertificate, check

TWICE = json.loads((FROZEN / "certificate-4-problem-listed.json").read_text())
"""All corners of the 3-cube but one, twice each: 3 planes are too few, and 4 will do."""
BOUNDED = json.loads((FROZEN / "certificate-4-planes-listed.json").read_text())
REFUTATION = TWICE["claims"][3]


def objection_to(document):
    try:
        return check(Certificate(document)).reason
    except MalformedCertificate as error:
        return str(error)


def with_evidence(k, **changes):
    claim = REFUTATION | {"k": k, "evidence": REFUTATION["evidence"] | changes}
    return TWICE | {"claims": [claim]}


def test_the_frozen_certificates_hold():
    assert REFUTATION["evidence"]["kind"] == "listed"
    assert check(Certificate(TWICE)).statement.endswith("is exactly 4.")
    assert "is at least 3" in check(Certificate(BOUNDED)).statement


@pytest.mark.parametrize("seed", range(20))
def test_no_weights_prove_a_false_bound(seed):
    chance = random.Random(seed)
    weights = [chance.choice([0, 1, 2, 5, 2**32]) for _ in range(7)]
    assert check(Certificate(with_evidence(3, weights=weights)))
    assert "the search finds 4" in objection_to(with_evidence(4, weights=weights))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"weights": [-1] * 7}, "at least 0"),
        ({"weights": [2**62] * 7}, "at most"),
        ({"weights": [1] * 6}, "7 entries"),
        ({"symmetries": [[0] * 7]}, "no permutation"),
        ({"symmetries": [[-1, 0, 1, 2, 3, 4, 5]]}, "at least 0"),
        ({"symmetries": [[6, 1, 2, 3, 4, 5, 0]]}, "does not map the list"),
        ({"planes": [{"w": [1, 0, 0], "b": -1}]}, "unknown key"),  # a list with planes missing
    ],
)
def test_false_aids(changes, cause):
    assert cause in objection_to(with_evidence(3, **changes))


def test_no_planes_are_not_listed():
    assert "0 planes" in objection_to(with_evidence(0))


def test_the_list_for_small_weights_does_not_serve_larger_ones():
    """The AND of x1 with the OR of x2 and x3 needs a weight of 2."""
    evidence = {"kind": "listed", "weights": [], "symmetries": []}
    document = TWICE | {
        "problem": {"name": "dimension", "function": {"n": 3, "table": "0xa8"}},
        "claims": [{"claim": "unsolvable", "k": 1, "evidence": evidence}],
    }
    assert check(Certificate(document | {"restriction": {"max_weight": 1}}))
    assert "the search finds" in objection_to(document | {"restriction": {"max_weight": 2}})
    assert "only if weights are bounded" in objection_to(document)
    for huge in (10**6, 2**4000):
        assert "past the limit" in objection_to(document | {"restriction": {"max_weight": huge}})


def test_a_cut_number_is_not_overstated():
    document = copy.deepcopy(BOUNDED)
    document["claims"][0]["at_least"] += 1
    assert "the search finds 3" in objection_to(document)
