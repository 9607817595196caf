import random
from collections import Counter
from math import comb

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import RESTRICTIONS, brute_cut_number, brute_most_edges, brute_width, functions

from cubecut import exact
from cubecut.exact import BooleanFunction, Restriction
from cubecut.exact.evidence import constructions
from cubecut.exact.geometry.symmetry import corner_maps
from cubecut.exact.solving.solution import solution_in_certificate
from cubecut.exact.solving.solve import solve_target
from cubecut.exact.targets.target import Target
from cubecut.proofs import Certificate, check
from cubecut.proofs.checker.widths.architecture import PLAIN
from cubecut.runtime.deadline import NEVER


def assert_certified(solution):
    f = solution.function
    assert solution.statement == check(solution.certificate).statement
    stored = Certificate.from_bytes(solution.certificate.to_bytes())
    reread = solution_in_certificate(stored)
    assert (reread.function, reread.cut_number, reread.width) == (
        f,
        solution.cut_number,
        solution.width,
    )
    assert len(solution.planes) == solution.cut_number.upper
    assert exact.count_cuts(solution.planes, f).complete
    if solution.network:
        assert solution.network.computes(f)
        assert solution.network.width == solution.width.upper


def graph_confirms(planes):
    return all(cut_by for _, _, cut_by in exact.cube_graph(planes).edges(data="cut_by"))


def class_representatives(n):
    seen = np.zeros(1 << (1 << n), bool)
    for table in range(len(seen)):
        if not seen[table]:
            images = (table >> corner_maps(n) & 1) @ (1 << np.arange(1 << n))
            seen[images] = seen[len(seen) - 1 - images] = True
            yield BooleanFunction(n, table)


@pytest.mark.parametrize(
    ("n", "table"),
    [
        (3, {(0, 0): 1, (1, 1): 5, (2, 2): 7, (3, 3): 1}),
        (4, {(0, 0): 1, (1, 1): 14, (2, 2): 128, (2, 3): 32, (3, 3): 46, (4, 4): 1}),
    ],
)
def test_reference_tables(n, table):
    solutions = list(map(exact.solve, class_representatives(n)))
    for solution in solutions:
        assert solution.settled
        assert_certified(solution)
        assert not solution.network.ties
        assert max((abs(w) for plane in solution.network.planes for w in plane.w), default=0) <= 3
    assert Counter((s.cut_number.upper, s.width.upper) for s in solutions) == table


@settings(max_examples=150)
@given(functions(), st.sampled_from(RESTRICTIONS))
def test_the_solver_agrees_with_brute_force(f, restriction):
    solution = exact.solve(f, restriction=restriction)
    assert_certified(solution)
    assert solution.cut_number.settled
    assert solution.cut_number.lower == brute_cut_number(f, restriction)
    assert min(solution.width.lower, 4) == brute_width(f, restriction)
    assert solution.width.lower > 3 or solution.settled
    assert ("counting only" in check(solution.certificate).statement) == bool(restriction)


@settings(max_examples=10)
@given(functions(5, 5))
def test_five_inputs_are_settled_whatever_the_symmetry(f):
    solution = exact.solve(f)
    other = exact.solve(exact.canonical_form(f).function)
    assert solution.settled
    assert (solution.cut_number, solution.width) == (other.cut_number, other.width)
    assert_certified(solution)


def test_a_six_input_function():
    solution = exact.solve("0x414c343c1027c4d1")
    assert (str(solution.cut_number), str(solution.width)) == ("4", "4")


def test_an_input_that_only_dont_cares_reveal_stays():
    f = exact.boolean_function(([[0, 0, 0], [1, 1, 0], [0, 1, 1], [1, 0, 1]], [0, 0, 1, 1]))
    solution = exact.solve(f)
    assert (str(solution.cut_number), str(solution.width)) == ("0", "1")
    assert solution.network.planes == (exact.Plane([0, 0, 1]),)


def test_unused_inputs_drop_out():
    solution = exact.solve("P2,9,14")
    assert (solution.settled, solution.width.upper) == (True, 3)
    assert_certified(solution)


@pytest.mark.parametrize("n", range(1, 7))
def test_parity_from_nothing(n, monkeypatch):
    monkeypatch.delattr(constructions, "_published_planes")
    decision = exact.verify(f"S({n}) == {min(n, 5)}")
    assert decision.verdict == "proved"
    assert graph_confirms(decision.planes)


def test_a_time_limit_leaves_certified_bounds():
    f = BooleanFunction(9, random.Random(0).getrandbits(512))
    for limit in (1e-9, 0.5):
        solution = exact.solve(f, time_limit=limit)
        assert not solution.settled
        assert "time limit" in solution.stopped
        assert_certified(solution)


def test_cuts_of_blocks_add_up_but_give_no_width():
    assert [len(exact.slicing_planes(n)) for n in (5, 6, 7, 10, 11, 12, 16, 20)] == [
        5,
        5,
        6,
        8,
        9,
        10,
        13,
        16,
    ]
    assert all(graph_confirms(exact.slicing_planes(n)) for n in (6, 7, 10))
    assert exact.verify("S(20) <= 16")
    solution = exact.solve("parity:12", time_limit=1)
    assert (solution.cut_number.upper, solution.width.upper) == (10, 12)


@pytest.mark.parametrize(
    ("n", "most"),
    [
        (3, [6, 10, 12, 12]),
        (4, [12, 24, 30, 32]),
        pytest.param(5, [30, 54, 70, 78, 80], marks=pytest.mark.integration),
    ],
)
def test_most_edges(n, most):
    results = [exact.max_edges_cut(n, k, time_limit=900) for k in range(1, len(most) + 1)]
    assert [(r.edges.lower, r.edges.upper) for r in results] == list(zip(most, most, strict=True))
    assert [exact.count_cuts(r.planes).edges_cut for r in results] == most


@pytest.mark.parametrize("n", [6, 7, 12, 101])
def test_one_plane_by_chain_counting(n):
    found, half = exact.max_edges_cut(n, 1), (n + 1) // 2
    assert str(found.edges) == str(half * comb(n, half))
    assert check(found.certificate)
    assert n > 20 or exact.count_cuts(found.planes).edges_cut == found.edges.lower


@settings(max_examples=30)
@given(
    functions(2, 4), st.integers(1, 2), st.sampled_from([*RESTRICTIONS, Restriction(max_weight=2)])
)
def test_most_edges_agree_with_brute_force(f, k, restriction):
    found = exact.max_edges_cut(f, k, restriction=restriction)
    assert str(found.edges) == str(brute_most_edges(f, k, restriction))
    assert check(found.certificate)


@pytest.mark.parametrize(
    "options", [{}, {"shortcuts": True}, {"activation": "relu"}, {"activation": "sigmoid"}]
)
def test_every_architecture_gives_a_solution_whose_network_can_be_called(options):
    found, X = exact.solve("P2,4", **options), exact.corners(4)
    assert isinstance(found, exact.Solution)
    assert (found.cut_number is None) == bool(options)
    assert ((found.network(X) > 0) == (found.target.signs > 0)).all()


def test_steps_can_be_certified_as_any_other_architecture():
    target = Target.of(exact.boolean_function("0x016b"))
    found = [solve_target(target, PLAIN, Restriction(), NEVER, layered=f) for f in (False, True)]
    assert ["architecture" in minima.certificate.document for minima in found] == [False, True]
    assert [str(minima.width) for minima in found] == ["3", "3"]
    assert [check(minima.certificate).statement for minima in found] == [m.statement for m in found]


def test_given_planes_may_have_weights_of_any_size():
    """A `Network` would refuse these."""
    big = 10**30
    planes = [exact.Plane([big, big + 1], big), exact.Plane([big, big + 1], -big)]
    assert exact.output_unit(planes).network.computes(exact.boolean_function("P12"))
    assert exact.search(2, 2, network=True, start=planes, workers=1).outcome == "reached"
