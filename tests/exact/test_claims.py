import contextlib
import operator

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cubecut import exact
from cubecut.exact import Bounds
from cubecut.exact.claims.language import parse_claim
from cubecut.proofs import check
from cubecut.runtime import BadInput

XOR = '{"W1": [[1, 1], [1, 1]], "b1": [1, -1], "w2": [2, -2], "b2": %s}'
VERDICTS = {
    "max_edges_cut(n=3, k=2) < 12": "proved",
    "max_edges_cut(k=2, n=3) < 10": "refuted",
    "max_edges_cut(majority:3, 1) = 6": "proved",
    "S(4) == 4": "proved",
    "s(4) ≠ 4": "refuted",
    "2 < S(3) <= 3": "proved",
    "width(0x016b) <= 2": "refuted",
    "cut_number(0x016b) <= 2": "proved",
    "width(P1,2,10) > 3": "refuted",
    "width((x1 ^ x2) & x3) >= 2": "proved",
    "cuts([x1 = 0, x2 = 0], P12)": "proved",
    'cuts([{"w": [1], "b": 0, "inputs": "01"}], x1)': "refuted",
    "cuts([x1 + x2 = 0, x1 = x2], P12)": "refuted",
    'edges_cut([{"w": [0.1, 0.2], "b": -0.3}], P12) == 0': "proved",
    "admits_output([x1 = 0, x2 = 0], P12)": "refuted",
    "not admits_output([x1 = 0, x2 = 0], P12)": "proved",
    "admits_output([x + y = 1/2, x + y = -1/2], P12)": "proved",
    f"computes({XOR % -0.5}, P12)": "proved",
    f"computes({XOR % -2}, P12)": "refuted",
}


@pytest.mark.parametrize("claim", VERDICTS)
def test_verdicts_come_with_certificates(claim):
    decision = exact.verify(claim)
    assert decision.verdict == VERDICTS[claim]
    assert check(decision.certificate)


def test_counterexamples():
    assert exact.count_cuts(exact.verify("max_edges_cut(3, 2) < 10").planes).edges_cut == 10
    assert exact.verify("width(P123) > 3").network.computes(exact.boolean_function("P123"))


def test_open_questions_stay_undecided():
    for claim in ("S(7) == 6", "width(parity:6) < 6", "max_edges_cut(7, 5) == 440"):
        assert exact.verify(claim, time_limit=0.3).verdict == "undecided"


def test_a_bound_on_weights_leaves_a_fractional_bias_alone():
    claim = "admits_output([x1 + x2 = 1/2, x1 + x2 = -1/2], P12)"
    assert exact.verify(claim, restriction=exact.Restriction(max_weight=1))


def test_a_restriction_changes_the_verdict_and_the_statement():
    claim = "cut_number(x1 & (x2 | x3)) == 1"
    assert exact.verify(claim)
    decision = exact.verify(claim, restriction=exact.Restriction(max_weight=1))
    assert decision.verdict == "refuted"
    assert "integer weights of size at most 1" in check(decision.certificate).statement


RELATIONS = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    ">=": operator.ge,
}
small, relations = st.integers(0, 6), st.sampled_from(list(RELATIONS))


@settings(max_examples=300)
@given(small, relations, relations, small, small, small | st.none())
def test_bounds_decide_exactly_when_all_their_values_agree(left, before, after, right, lower, gap):
    values = range(lower, 20 if gap is None else lower + gap + 1)
    answers = {RELATIONS[before](left, v) and RELATIONS[after](v, right) for v in values}
    claim = parse_claim(f"{left} {before} S(3) {after} {right}")
    assert claim.comparison.truth(Bounds(lower, None if gap is None else lower + gap)) == (
        answers.pop() if len(answers) == 1 else None
    )


@pytest.mark.parametrize(
    "claim",
    [
        "S(4)",
        "cuts([x2 = 0, xl = 5], 0xa)",
        "cuts([x2 = 0, x3 = 0, y = 9], 0x66)",
        "cuts([x1 + x1x2 = 1, x1 + x1x2 = -1], P12)",
        "cuts([y = 0], x1)",
        "cuts([x = 0, z = 0], P12)",
        'cuts({"planes": [{"w": [1], "b": 0}], "inputs": "0/1"}, x1)',
        "max_edges_cut(0110, 1) > 4",
        "max_edges_cut(P1,2,3) > 1",
        "S(4) == 4.5",
        "S(1000) > 1",
        "T(3) == 3",
        "S(3) == 3 and S(4) == 3",
        "cuts([x1 = 0], P12) == 1",
        "cuts([x3 = 0], P12)",
        "cuts([], P12)",
        "max_edges_cut(3) < 4",
        "max_edges_cut(n=40, k=2) > 1",
        "computes({}, P12)",
        "cuts(" + "[{" * 9000 + ", P12)",
    ],
    ids=lambda claim: claim[:30],
)
def test_bad_claims(claim):
    with pytest.raises(BadInput, match="in the claim"):
        exact.verify(claim)


@settings(max_examples=400)
@given(
    st.sampled_from(list(VERDICTS)),
    st.integers(0, 70),
    st.text('()[]{},=<x019-"/. e', max_size=3),
    st.integers(0, 3),
)
def test_fuzzed_claims_parse_or_are_refused(claim, position, inserted, removed):
    with contextlib.suppress(BadInput):
        assert parse_claim(
            claim[:position] + inserted + claim[position + removed :]
        ).comparison.accepts(1) in (True, False)
