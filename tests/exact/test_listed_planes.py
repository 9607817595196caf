"""Covering with a list of planes: against brute force, against the clauses, and on known values."""

import random
from itertools import combinations_with_replacement, product

import numpy as np
import pytest

from cubecut import exact, proofs
from cubecut.exact.conditions import solve
from cubecut.exact.conditions.bounds import BestCount
from cubecut.proofs.checker.conditions import listing
from cubecut.proofs.checker.conditions.claims import read_problem
from cubecut.proofs.checker.conditions.conditions import TRUE, Conditions
from cubecut.proofs.checker.conditions.covering import Search
from cubecut.proofs.checker.conditions.demands import demands_of
from cubecut.runtime.deadline import NEVER


def finished(work):
    try:
        while True:
            next(work)
    except StopIteration as end:
        return end.value


def function(n, table, specified=None):
    digits = max(1, (1 << n) // 4)
    fields = {"n": n, "table": f"0x{table:0{digits}x}"}
    return fields if specified is None else fields | {"specified": f"0x{specified:0{digits}x}"}


def all_but_one(n):
    return function(n, (1 << (1 << n)) - 2)


def verdict(fields, restriction, k, method, monkeypatch):
    monkeypatch.setattr(solve, "_METHODS", (method,))
    found = solve.exactly(BestCount(fields, restriction, NEVER), k)
    assert found.certificate is None or proofs.check(found.certificate)
    return found.verdict


@pytest.mark.parametrize("seed", range(200))
def test_the_search_agrees_with_brute_force(seed):
    rng = np.random.default_rng(seed)
    count, k = int(rng.integers(4, 10)), int(rng.integers(1, 6))
    passes = rng.random((rng.integers(1, 12), count)) < rng.uniform(0.2, 0.6)
    symmetries = []
    if seed % 2:  # the needs and the weights need not share the list's symmetry
        passes = np.vstack([np.roll(passes[:2], shift, axis=1) for shift in range(count)])
        symmetries = [np.roll(np.arange(count), 1).tolist()]
    passes = np.unique(passes, axis=0)
    needs = rng.integers(1, 3, count) if seed % 3 else np.full(count, rng.integers(1, 3))
    weights = rng.integers(0, 4, count).tolist()
    cover = finished(Search(passes, needs.tolist(), weights, symmetries).cover(k))
    choices = np.array(list(combinations_with_replacement(range(len(passes)), k)))
    assert (cover is not None) == (passes[choices].sum(axis=1) >= needs).all(axis=1).any()
    assert cover is None or (len(cover) == k and (passes[cover].sum(axis=0) >= needs).all())


@pytest.mark.parametrize("seed", range(20))
def test_every_flat_comes_up_once(seed):
    forms = np.random.default_rng(seed).integers(-2, 3, (7, 2 + seed % 3))

    def is_flat(is_zero):
        zeros = forms[np.array(is_zero)]
        rank = np.linalg.matrix_rank(zeros) if len(zeros) else 0
        others = forms[~np.array(is_zero)]
        return all(np.linalg.matrix_rank(np.vstack([zeros, form])) > rank for form in others)

    batches = listing._flats(forms[None], np.ones(1, int), np.zeros(1, int))
    found = sorted(tuple(row) for _, signs in batches for row in (signs == 0).tolist())
    assert found == list(filter(is_flat, product([False, True], repeat=len(forms))))


@pytest.mark.parametrize(("n", "spanned"), [(3, 20), (4, 140), (5, 3254)])
def test_the_largest_sections_of_the_cube_are_the_spanned_planes(n, spanned):
    """OEIS A007847."""
    fields = {"name": "cover", "function": function(n, (1 << (1 << n)) - 1)}
    demands = demands_of(read_problem(fields, exact.Restriction()).conditions(2))
    assert len(finished(listing.listed(demands, None)).passes) == spanned


def random_function(chance, n):
    specified = chance.getrandbits(1 << n) | chance.getrandbits(1 << n)
    ones = chance.getrandbits(1 << n) | chance.getrandbits(1 << n)
    return function(n, ones & specified, specified)


@pytest.mark.parametrize("seed", range(40))
def test_flats_agree_with_the_clauses(seed, monkeypatch):
    chance = random.Random(seed)
    fields = {"name": "cover", "function": random_function(chance, chance.randint(2, 4))}
    fields |= chance.choice([{}, {"times": 2}, {"skew": True}])
    restriction = exact.Restriction(through_origin=seed % 5 == 0)
    for k in (1, 2, 3):
        answer = verdict(fields, restriction, k, solve._with_a_list, monkeypatch)
        assert answer == verdict(fields, restriction, k, solve._with_clauses, monkeypatch)
        assert answer != "undecided"


@pytest.mark.parametrize("seed", range(40))
def test_bounded_weights_agree_with_brute_force(seed, monkeypatch):
    chance = random.Random(seed)
    n, k = chance.choice([(2, 2), (3, 1), (3, 2)])
    name = chance.choice(["cover", "slice", "dimension"])
    fields = {"name": name, "function": random_function(chance, n)}
    restriction = exact.Restriction(
        max_weight=4 - n, through_origin=seed % 5 == 0, nonnegative=seed % 4 == 0
    )
    c = read_problem(fields, restriction).conditions(k)
    grid = product(*[range(n - 4, 5 - n)] * n, range(-6, 7))
    allowed = [plane for plane in grid if restriction.allows(plane[:-1], plane[-1])]
    forms = np.array([atom.form for atom in c.atoms()], int).reshape(-1, n + 1)
    by_signs = {np.sign(forms @ plane).tobytes(): plane for plane in allowed}
    choices = combinations_with_replacement(by_signs.values(), k)
    expected = "found" if any(map(c.are_met_by, choices)) else "none"
    assert verdict(fields, restriction, k, solve._with_a_list, monkeypatch) == expected


def test_a_skew_cover_needs_planes_that_the_corners_do_not_span(monkeypatch):
    fields = {"name": "cover", "function": function(3, 0xFF), "skew": True}
    assert verdict(fields, exact.Restriction(), 3, solve._with_a_list, monkeypatch) == "found"


def test_a_cover_that_misses_the_other_conditions_is_no_answer(monkeypatch):
    fields = {"name": "cover", "function": function(2, 0xF), "essential": True}
    assert verdict(fields, exact.Restriction(), 5, solve._with_a_list, monkeypatch) == "undecided"


@pytest.mark.parametrize(("least", "needs"), [(1, (1,)), (2, ()), (3, ())])
def test_a_count_in_which_one_plane_can_count_twice_is_no_demand(least, needs):
    c = Conditions(2, 3)
    c.require([c.at_least(least, c.weights(0, "==") + c.weights(1, "=="))])
    assert demands_of(c).needs == needs


def test_what_is_asked_of_only_some_planes_is_left_out():
    c = Conditions(3, 3)
    first, second, third = (c.weights(plane, "==") for plane in range(3))
    c.require([first[0], c.some([first[1], second[1]]), c.some([first[1], second[0], third[1]])])
    assert (demands_of(c).admitted, demands_of(c).tests) == (TRUE, ())


@pytest.mark.parametrize(("times", "fewest"), [(1, 4), (2, 5), (3, 7), (4, 9)])
def test_all_corners_of_the_4_cube_but_one(times, fewest):
    fields = {"name": "cover", "function": all_but_one(4), "times": times}
    found = solve.fewest(BestCount(fields, exact.Restriction(), NEVER))
    assert proofs.check(found.certificate).statement.endswith(f"is exactly {fewest}.")


@pytest.mark.integration
def test_weights_of_size_one_need_six_planes_for_the_6_cube():
    assert exact.verify("S(6, max_weight=1) == 6").verdict == "proved"
