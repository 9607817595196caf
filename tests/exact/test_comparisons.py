"""Claims that compare quantities, or range over a class."""

import pytest

from cubecut import exact
from cubecut.exact.comparisons.conjunctions import Conjunctions
from cubecut.proofs import check
from cubecut.proofs.checker.comparisons.classes import FunctionClass
from cubecut.proofs.checker.cube import above
from cubecut.runtime.deadline import NEVER
from cubecut.runtime.errors import BadInput

VERDICTS = {
    "width(P123) > cut_number(P123)": "refuted",
    "not width(P123) > cut_number(P123)": "proved",
    "dimension(P123) - width(P123) = 1": "proved",
    "S(2) < S(3) ≤ 2 * S(1) + 1": "proved",
    "S(2) < S(3) < 2 * S(1) + 1": "refuted",
    "S(2) + 1 != 3": "refuted",
    "S(3, faces=2) < cover(3, skew=true)": "proved",
    "width(f) <= cut_number(f) + 1 for f in functions(3)": "proved",
    "cut_number(g) <= S(2) for g in functions(2)": "proved",
    "cut_number(g) < S(2) for g in functions(2)": "refuted",
    "dimension(f) <= 2 for f in monotone(4)": "proved",
    "dimension(f) <= 1 for f in monotone(4)": "refuted",
    "degree(f) <= width(f) <= 1 for f in threshold(4)": "proved",
    "width(f, max_weight=1) <= 1 for f in threshold(3)": "refuted",
    "cover(f, times=2) <= 2 * cover(f) for f in functions(2)": "proved",
    "dimension(f) >= 1 for f in monotone(2)": "refuted",  # the constant 1 needs no plane
    "dimension(f) >= 0 for f in monotone(2)": "proved",
}


@pytest.mark.parametrize("claim", VERDICTS)
def test_a_verdict_comes_with_one_certificate_that_says_the_same(claim):
    decision = exact.verify(claim)
    assert decision.verdict == VERDICTS[claim]
    assert check(decision.certificate).statement == decision.finding


def test_a_refutation_gives_the_function():
    function = exact.verify("dimension(f) <= 3 for f in functions(3)").function
    assert function.requires_every_edge
    assert f"{function.table:#x}" in exact.verify("dimension(f) < 4 for f in functions(3)").finding


def test_nonnegative_weights_are_not_invariant_under_flips():
    """Each class of threshold functions has a member that one such plane computes."""
    claim = "width(f, nonnegative=true) <= 1 for f in threshold(2)"
    assert exact.verify(claim).function.table in (0b0010, 0b0100, 0b1011, 0b1101)


def test_the_headline_spells_out_the_flags():
    restriction = exact.Restriction(max_weight=1)
    decision = exact.verify("width(f) <= s(2) for f in functions(2)", restriction=restriction)
    assert decision.claim == "width(f, max_weight=1) <= s(2, max_weight=1) for f in functions(2)"
    assert "width(f, max_weight=1) <= cut_number(g1, max_weight=1)" in decision.finding


def test_no_time_leaves_it_undecided():
    decision = exact.verify("dimension(f) <= 9 for f in monotone(5)", time_limit=1e-9)
    assert (decision.verdict, decision.certificate) == ("undecided", None)
    assert "time limit" in decision.finding


@pytest.mark.parametrize("over", [FunctionClass("monotone", 5), FunctionClass("functions", 3)])
def test_the_greedy_planes_compute_the_function(over):
    conjunctions = Conjunctions(over, NEVER)
    for table in over.representatives(flips=False)[1:-1]:
        conjunction = -1
        for plane in conjunctions.planes_for(table, exact.Restriction()):
            conjunction &= above(plane)
        assert conjunction == table


REFUSALS = {
    "width(f) <= 1 for f in threshold(8)": "from 1 to 7",
    "width(f) <= 9 for f in functions(5)": "from 1 to 4",
    "width(f, nonnegative=true) <= 9 for f in threshold(6)": "with nonnegative weights",
    "width(f) <= 1 for f in symmetric(3)": "monotone",
    "not width(f) <= 1 for f in functions(2)": "two readings",
    "width(P12) <= 1 for f in functions(2)": "no quantity is one of f",
    "width(f ^ x1) <= width(f) for f in functions(2)": "whole target",
    "width(f, P12) <= 1 for f in functions(2)": "whole target",
    "width(f, activation=relu) <= 2 for f in functions(2)": "plain steps",
    "degree(f, max_weight=1) <= 2 for f in functions(2)": "no restriction",
    "max_edges_cut(n=3, k=2) <= S(3)": "only with a number",
    "S(3) <= S(3)": "same quantities",
    "S(3) * S(2) <= 9": "expected a form",
    "S(3) S(2)": "expected a form",
    "width(f) for f in functions(2)": "expected a form",
}


@pytest.mark.parametrize("claim", REFUSALS)
def test_what_cannot_be_decided_is_refused(claim):
    with pytest.raises(BadInput, match=REFUSALS[claim]):
        exact.verify(claim)


@pytest.mark.parametrize(
    "quantity",
    ["dimension({})", "cover({}, skew=true)", "degree({})", "width({}, nonnegative=true)"],
)
def test_a_class_has_the_largest_value_that_its_functions_have_one_by_one(quantity):
    def fits(table, most):
        return exact.verify(f"{quantity.format(f'{table:#x}')} <= {most}")

    most = next(most for most in range(5) if all(fits(table, most) for table in range(16)))
    over_class = quantity.format("f") + " <= {} for f in functions(2)"
    assert exact.verify(over_class.format(most))
    assert exact.verify(over_class.format(most - 1)).verdict == "refuted"
