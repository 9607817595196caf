from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import LinearConstraint, milp
from support import PATERSON, corners, functions, planes, sign_patterns

from cubecut import exact
from cubecut.exact import BooleanFunction, Plane
from cubecut.exact.linear import separation


def assert_balances(witness, f, point):
    assert all(f(*x) == 1 and m > 0 for x, m in witness.on)
    assert all(f(*x) == 0 and m > 0 for x, m in witness.off)
    on, off = (
        sum(m * np.array([1, *point(x)]) for x, m in side) for side in (witness.on, witness.off)
    )
    assert on[0] > 0
    assert (on == off).all()


def test_simplest_planes_of_all_three_input_splits():
    first = {}
    rows = product(*[range(-2, 3)] * 3, range(-6, 7))
    for *w, b in sorted(rows, key=lambda row: (sum(map(abs, row[:3])), abs(row[3]), row)):
        if not (plane := Plane(w, b)).ties:
            first.setdefault(plane.split, plane)
    assert len(first) == 104
    assert {
        t: found.plane for t in range(256) if (found := exact.identify(BooleanFunction(3, t)))
    } == first
    assert exact.identify(BooleanFunction(3, Plane([2, 2, 3]).split)).plane == Plane([1, 1, 1])


@given(functions(1, 4))
def test_either_answer_comes_with_evidence(f):
    found = exact.identify(f)
    splits = (sign_patterns(f.n) > 0) @ (1 << np.arange(1 << f.n))
    assert bool(found) == (splits & f.specified == f.table).any()
    if found:
        assert found.least
        assert found.plane.split & f.specified == f.table
        assert not found.plane.ties
    else:
        assert_balances(found.witness, f, tuple)


@pytest.mark.parametrize("seed", range(8))
def test_least_sums_agree_with_a_milp_solver(seed):
    rng = np.random.default_rng(seed)
    f = BooleanFunction(9, Plane(rng.uniform(0.3, 1, 9), rng.normal()).split)
    X, y = f.arrays()
    rows = np.column_stack([X, np.ones(len(X))]) * (2 * y[:, None] - 1)
    best = milp(
        [1] * 9 + [0],
        integrality=1,
        bounds=([0] * 9 + [-np.inf], np.inf),
        constraints=LinearConstraint(rows, 1),
    )
    assert exact.identify(f).plane.weight == round(best.fun)


def test_of_two_least_solutions_the_first_is_taken():
    f = BooleanFunction(8, Plane.from_quota([7, 6, 6, 4, 4, 4, 3, 2], 12).split)
    assert exact.identify(f).plane == Plane.from_quota([7, 6, 6, 4, 4, 4, 2, 3], 12)


def test_other_least_weights_are_reported():
    found = exact.identify("[12; 7, 6, 6, 4, 4, 4, 3, 2]")
    assert (found.unique, found.rival) == (False, Plane.from_quota([7, 6, 6, 4, 4, 4, 3, 2], 12))
    assert "not the only ones: also [12; 7, 6, 6, 4, 4, 4, 3, 2]" in str(found)
    assert exact.identify("[51; 49, 48, 3]").unique is True
    assert exact.identify("P12").unique is None


@given(functions(1, 4))
def test_uniqueness_agrees_with_trying_all_weights(f):
    found = exact.identify(f)
    if found:
        X, y = f.arrays()
        weights = np.array(list(product(range(-4, 5), repeat=f.n)))
        weights = weights[abs(weights).sum(axis=1) == found.plane.weight]
        values = weights @ X.T
        fit = values[:, y > 0].min(axis=1, initial=99) > values[:, y == 0].max(axis=1, initial=-99)
        assert found.unique == (fit.sum() == 1)
        if not found.unique:
            assert found.rival.w != found.plane.w
            assert (found.rival.weight, found.rival.ties) == (found.plane.weight, ())
            assert found.rival.split & f.specified == f.table


def test_uniqueness_is_left_open_without_proof(monkeypatch):
    monkeypatch.setattr(separation.Separation, "rival", lambda *_: None)
    found = exact.identify("majority:3")
    assert (found.least, found.unique) == (True, None)
    assert "perhaps not the only ones" in str(found)


def test_a_plane_is_not_called_least_without_proof(monkeypatch):
    monkeypatch.setattr(separation, "_MOST_BRANCHINGS", -1)
    f = BooleanFunction(8, Plane.from_quota([7, 6, 6, 4, 4, 4, 3, 2], 12).split)
    found = exact.identify(f)
    assert (found.least, found.plane.split, found.plane.ties) == (False, f.table, ())


def test_sixteen_inputs():
    f = BooleanFunction(16, Plane(np.random.default_rng(0).normal(size=16), 0.3).split)
    assert exact.identify(f).plane.split == f.table
    spoilt = BooleanFunction(16, f.table ^ 1 << 12345)
    assert_balances(exact.identify(spoilt).witness, spoilt, tuple)


@given(functions(3, 3), st.lists(planes(3), min_size=1, max_size=4))
def test_output_units(f, hidden):
    if found := exact.output_unit(hidden, f):
        assert all(f(*x) in (None, found.network.function(*x)) for x in corners(3))
    else:
        assert_balances(found.witness, f, lambda x: [plane.is_on(x) for plane in hidden])


def test_patersons_planes_admit_no_output_unit():
    hidden = list(map(Plane, PATERSON))
    assert exact.count_cuts(hidden).complete
    assert_balances(
        exact.output_unit(hidden).witness,
        exact.boolean_function("parity:6"),
        lambda x: [p.is_on(x) for p in hidden],
    )
