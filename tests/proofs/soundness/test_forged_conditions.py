"""No false relation, symmetry or gap in the evidence gives a bound on a problem."""

import copy
import json
import random

import pytest
from support import FROZEN

from cubecut.proofs import Certificate, MalformedCertificate, check

SKEW = json.loads((FROZEN / "certificate-4-problem-skew.json").read_text())
LAST_REFUTATION = 2


def verdict_on(document):
    try:
        return check(Certificate(document))
    except MalformedCertificate as error:
        return type("Malformed", (), {"valid": False, "reason": str(error), "statement": None})


def altered(**changes):
    document = copy.deepcopy(SKEW)
    evidence = document["claims"][LAST_REFUTATION]["evidence"]
    for key, more in changes.items():
        evidence[key] += more
    return verdict_on(document)


def test_the_frozen_certificate_holds():
    assert verdict_on(SKEW).statement.endswith("(a skew cover) is exactly 3.")


@pytest.mark.parametrize(
    ("relation", "cause"),
    [
        ([[0, 1]], "do not add up"),
        ([[0, 1], [1, -1]], "do not add up"),
        ([[0, 1], [0, -1]], "different forms"),
        ([[0, 0]], "other than 0"),
        ([], "a relation needs"),
        ([[-1, 1]], "at least 0"),
    ],
)
def test_a_relation_that_is_none(relation, cause):
    assert cause in altered(relations=[relation]).reason


@pytest.mark.parametrize(
    ("planes", "coefficients", "cause"),
    [
        ([1, 2], [4, 2, 3, 1], "does not map"),
        ([1, 1], [1, 2, 3, 4], "once each"),
        ([1, 2], [1, 1, 3, 4], "once each"),
        ([1, 2], [0, 2, 3, 4], "once each"),
    ],
)
def test_a_symmetry_that_is_none(planes, coefficients, cause):
    symmetry = {"planes": planes, "coefficients": coefficients, "length": 9}
    assert cause in altered(symmetries=[symmetry]).reason


@pytest.mark.parametrize("form", [[0, 0, 0, 0], [2, 0, 0, 0], [-1, 0, 0, 0], [1, 0, 0, 0]])
def test_a_form_that_is_0_or_stands_twice(form):
    assert "normalised" in altered(forms=[form]).reason


@pytest.mark.parametrize("missing", range(3))
def test_a_lower_bound_needs_every_smaller_number(missing):
    claims = [claim for k, claim in enumerate(SKEW["claims"]) if k != missing]
    statement = verdict_on(SKEW | {"claims": claims}).statement
    assert "is exactly" not in statement and "at least 3" not in statement


def test_the_refutation_proves_nothing_of_a_problem_that_has_a_solution():
    plain = {key: value for key, value in SKEW["problem"].items() if key != "skew"}
    assert not verdict_on(SKEW | {"problem": plain}).valid
    more = copy.deepcopy(SKEW)
    more["claims"][LAST_REFUTATION]["k"] = 3
    assert not verdict_on(more).valid


@pytest.mark.parametrize("seed", range(20))
def test_moved_planes_are_rejected_unless_they_still_cover(seed):
    chance, document = random.Random(seed), copy.deepcopy(SKEW)
    planes = document["claims"][-1]["planes"]
    chance.choice(planes)["w"][chance.randrange(3)] += chance.choice([-2, -1, 1, 2])
    corners = [[1 if x >> j & 1 else -1 for j in range(3)] for x in range(8)]
    values = [[sum(map(int.__mul__, p["w"], x)) + p["b"] for p in planes] for x in corners]
    covers = all(0 in row for row in values) and all(0 not in p["w"] for p in planes)
    assert verdict_on(document).valid == covers
