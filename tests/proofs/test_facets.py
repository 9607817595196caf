"""Upper bounds on the most edges, from faces."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import RESTRICTIONS, brute_most_edges, functions

from cubecut import exact
from cubecut.exact.evidence import certify
from cubecut.proofs import MalformedCertificate, check
from cubecut.proofs.checker.planes import cuts, extension, facets

MOST = {(3, 1): 6, (3, 2): 10, (4, 1): 12, (4, 2): 24, (4, 3): 30, (5, 2): 54, (5, 3): 70}


def accepts(function, k, most, evidence, restriction=RESTRICTIONS[0]):
    claim = certify.at_most("max_edges_cut", most, evidence, k=k)
    try:
        return check(certify.certificate(function, [claim], restriction)).valid
    except MalformedCertificate:
        return False


def on_faces(inputs, most, kind="cover"):
    return {"kind": "facets", "inputs": inputs, "at_most": most, "evidence": {"kind": kind}}


def test_averaging():
    assert [facets.averaged(*a) for a in [(70, 5, 6), (78, 5, 6), (78, 5, 7), (184, 6, 7)]] == [
        168,
        187,
        436,
        429,
    ]
    parity = exact.boolean_function("parity:6")
    assert accepts(parity, 3, 168, on_faces(5, 70))
    assert not accepts(parity, 3, 167, on_faces(5, 70))
    assert not accepts(parity, 3, 167, on_faces(5, 69))
    assert not accepts(parity, 3, 192, on_faces(6, 192))


@pytest.mark.parametrize(("n", "k"), MOST)
def test_extension_is_tight_where_the_cover_search_knows_the_answer(n, k):
    parity = exact.boolean_function(f"parity:{n}")
    assert accepts(parity, k, MOST[n, k], {"kind": "extension"})
    assert not accepts(parity, k, MOST[n, k] - 1, {"kind": "extension"})


def test_every_plane_of_the_4_cube_is_among_the_extensions_of_its_facet():
    for split in cuts.splits(4).tolist():
        lower, upper = split & 255, split >> 8
        rest = extension._cuts(3, np.array([upper], np.uint64))[0, 0], (lower ^ upper) << 32
        assert rest in set(zip(*extension._extensions(3, lower).tolist(), strict=True))


@settings(max_examples=40)
@given(functions(3, 4), st.integers(1, 2), st.sampled_from(RESTRICTIONS))
def test_no_evidence_from_faces_undercuts_the_truth(f, k, restriction):
    most = brute_most_edges(f, k, restriction)
    averages = itertools.starmap(on_faces, itertools.product(range(1, f.n), range(13)))
    uncut = {"kind": "uncut", "evidence": {"kind": "cover"}}
    for evidence in [{"kind": "extension"}, uncut, *averages] if most else []:
        assert not accepts(f, k, most - 1, evidence, restriction)


@pytest.mark.integration
def test_verify_bounds_larger_cubes():
    assert exact.verify("max_edges_cut(n=7, k=3) <= 392", time_limit=600)
    decision = exact.verify("max_edges_cut(n=6, k=4) < 192", time_limit=600)
    assert (decision.verdict, "184..191" in decision.finding) == ("proved", True)
    assert "at most 191" in check(decision.certificate).statement
    restricted = exact.Restriction(through_origin=True)
    assert exact.verify("max_edges_cut(n=6, k=3) <= 168", restriction=restricted, time_limit=600)
