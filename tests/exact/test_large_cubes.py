"""S(n) for cubes whose corners cannot be listed."""

import random

import pytest
from support import FROZEN

from cubecut import exact
from cubecut.export import export
from cubecut.proofs import check
from cubecut.runtime.errors import BadInput


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("S(100) <= 80", "proved"),
        ("S(100) > 80", "refuted"),
        ("S(100) <= 79", "undecided"),
        ("S(100) >= 13", "proved"),
        ("S(100) >= 14", "undecided"),
        ("6 <= S(21) <= 17", "proved"),
        ("S(n=26) <= 21", "proved"),
        ("S(512) <= 410", "proved"),
        ("S(100, max_weight=1) <= 80", "undecided"),
        ("S(100, nonnegative=true) <= 100", "proved"),
        ("S(100, through_origin=true) <= 84", "proved"),
    ],
)
def test_a_large_cube_is_decided_by_sums_and_chains(claim, verdict):
    decision = exact.verify(claim)
    assert decision.verdict == verdict
    assert check(decision.certificate)


def test_equal_parts_are_stated_once():
    evidence = exact.verify("S(106) <= 85").certificate.document["claims"][1]["evidence"]
    assert {(part["inputs"], part["copies"]) for part in evidence["parts"]} == {(10, 10), (6, 1)}


def test_the_planes_shown_cut_sampled_edges():
    rng, planes = random.Random(0), exact.verify("S(27) <= 22").planes
    assert len(planes) == 22
    for j in list(range(27)) * 4:
        x = rng.choices((-1, 1), k=27)
        values = [(sum(w * side for w, side in zip(p.w, x, strict=True)) + p.b, p) for p in planes]
        assert any(value * (value - 2 * p.w[j] * x[j]) < 0 for value, p in values)
    assert exact.verify("S(27) >= 6").planes == ()


@pytest.mark.parametrize("claim", ["S(513) <= 500", "S(100, faces=2) <= 80"])
def test_what_is_out_of_reach_is_refused(claim):
    with pytest.raises(BadInput):
        exact.verify(claim)


@pytest.mark.parametrize(("to", "why"), [("lean", "inputs for Lean"), ("dimacs", "no clausal")])
def test_an_export_of_a_large_sum_says_why_not(tmp_path, to, why):
    path = exact.save_certificate(exact.verify("S(100) <= 80").certificate, tmp_path / "s.json")
    with pytest.raises(BadInput, match=why):
        export(path, to, out=tmp_path / "out")


def test_a_small_sum_is_written_out_for_lean(tmp_path):
    export(FROZEN / "certificate-4-planes-sum.json", "lean", out=tmp_path)
    assert "⟨[0, 0, 1, 1, 0], -1⟩" in (tmp_path / "certificate-4-planes-sum.lean").read_text(
        "utf-8"
    )
