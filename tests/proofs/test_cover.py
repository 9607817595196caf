import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import RESTRICTIONS, brute_most_edges, functions

from cubecut import exact
from cubecut.proofs import check
from cubecut.proofs.checker.fields import Rejected
from cubecut.proofs.checker.planes import cover, cuts
from cubecut.proofs.checker.statement import Function, Problem


def test_the_list_of_splits_is_that_of_all_planes():
    assert [len(cuts.splits(n)) for n in range(1, 6)] == [4, 14, 104, 1882, 94572]
    assert set(cuts.splits(4).tolist()) == {
        unit.plane.split for unit in exact.threshold_functions(4)
    }


def assert_tight(f, k, restriction):
    problem = Problem(Function(f.n, (f.table, f.zeros)), restriction, lambda: None)
    most = brute_most_edges(f, k, restriction)
    cover.cannot_cut(problem, k, most + 1)
    with pytest.raises(Rejected):
        cover.cannot_cut(problem, k, most)


@settings(max_examples=80)
@given(functions(2, 4), st.integers(1, 2), st.sampled_from(RESTRICTIONS))
def test_the_search_agrees_with_brute_force(f, k, restriction):
    assert_tight(f, k, restriction)


@pytest.mark.parametrize("restriction", RESTRICTIONS[1:], ids=str)
@pytest.mark.parametrize("table", ["0x6996", "0x6997", "0x6186"])
def test_symmetries_lose_no_solution(table, restriction):
    assert_tight(exact.boolean_function(table), 3, restriction)


@pytest.mark.parametrize(
    ("name", "statement"),
    [
        ("paterson-6", "at most 5"),
        ("soiffer-10", "at most 8"),
        pytest.param("parity-5", "exactly 5", marks=pytest.mark.integration),
        pytest.param("parity-6", "exactly 5", marks=pytest.mark.integration),
    ],
)
def test_shipped_certificates(name, statement):
    certificate = exact.shipped_certificate(name)
    assert check(certificate).statement.endswith(f"is {statement}.")
    assert ("credit" in certificate.document) == (not name.startswith("parity"))
