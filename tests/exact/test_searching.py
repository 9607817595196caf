import json
import signal
import subprocess
import sys
import time
from itertools import islice

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from support import DATA, PATERSON, brute_most_edges, brute_width, functions

from cubecut import exact, proofs
from cubecut.exact import Plane
from cubecut.exact.geometry.function import parity
from cubecut.exact.plane_search import numba_kernel, numpy_kernel, polish, walk
from cubecut.exact.plane_search.portfolio import WALK_SETTINGS, Portfolio
from cubecut.exact.plane_search.reduction import Reduction, runs
from cubecut.exact.plane_search.trial import SearchProblem, Trial
from cubecut.exact.sat import attempt
from cubecut.runtime import BadInput
from cubecut.runtime.deadline import NEVER
from cubecut.runtime.parallel.workers import Runner

UNREACHABLE = 10**9


@st.composite
def trials(draw):
    sizes = draw(st.sampled_from([(1, 1, 1), (3, 1, 1), (2, 2, 1), (1, 2, 1, 1)]))
    f = draw(functions(sum(sizes), sum(sizes)))
    assume(f.edges_required)
    network = draw(st.booleans())
    symmetry = ()
    if not network and draw(st.booleans()):
        order = draw(st.permutations(range(len(sizes))))
        order = order if [sizes[j] for j in order] == list(sizes) else range(len(sizes))
        symmetry = tuple((j + 1) * draw(st.sampled_from([1, -1])) for j in order)
    reduction = Reduction(runs(sizes), not network and draw(st.booleans()), symmetry)
    problem = SearchProblem(f, reduction.order * draw(st.integers(1, 2)), UNREACHABLE, network)
    settings, seed = draw(st.sampled_from(WALK_SETTINGS)), draw(st.integers(0, 99))
    return Trial(problem, (reduction,), settings, None, seed, 0, NEVER)


@given(trials())
def test_a_walk_counts_what_the_whole_cube_counts_and_small_weights_keep_the_splits(trial):
    candidate, f = trial(), trial.problem.function
    rough = polish.planes_of(candidate)
    small = polish.small_planes(rough, candidate.reduction)
    assert [plane.split for plane in rough] == [plane.split for plane in small]
    assert not any(plane.ties for plane in rough + small)
    assert not (trial.route[0].through_origin and any(plane.b for plane in small))
    if candidate.vote:
        wrong = exact.Network.of_planes(small, polish.output_of(candidate)).mistakes(f)
        assert candidate.score == f.specified.bit_count() - wrong.bit_count()
    else:
        assert candidate.score == exact.count_cuts(small, f).edges_cut


def on_both_kernels(trial):
    for kernel in (numpy_kernel, numba_kernel):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(walk, "kernel", lambda kernel=kernel: kernel.advance)
            candidate = trial()
        yield candidate.score, candidate.planes.tolist()


@given(trials())
def test_both_kernels_take_the_same_steps(trial):
    plain, compiled = on_both_kernels(trial)
    assert plain == compiled


@pytest.mark.parametrize("sizes", [(1,) * 10, (16, 1, 1, 1, 1)])
def test_nothing_overflows_16_bits_with_many_constraints_or_many_inputs(sizes):
    problem = SearchProblem(parity(sum(sizes)), 2, UNREACHABLE)
    plain, compiled = on_both_kernels(
        Trial(problem, (Reduction(runs(sizes)),), WALK_SETTINGS[1], None, 0, 0, NEVER)
    )
    assert plain == compiled
    assert plain[0] == exact.count_cuts([Plane(w, b) for *w, b in plain[1]]).edges_cut


def test_every_route_counts_rightly_those_by_way_of_a_facet_too():
    portfolio = Portfolio(
        SearchProblem(parity(7), 5, 448), np.random.default_rng(0), NEVER, effort=10**6
    )
    candidates = list(islice(portfolio.candidates(Runner(1, None)), 90))
    assert any(np.count_nonzero(candidate.planes[-1]) == 1 for candidate in candidates)
    for candidate in candidates:
        assert candidate.score == exact.count_cuts(polish.planes_of(candidate)).edges_cut


@settings(max_examples=30)
@given(functions(), st.integers(1, 2))
def test_small_optima_are_reached(f, k):
    most = brute_most_edges(f, k)
    assert exact.search(f, k, goal=most, workers=1).edges_cut == most


@settings(max_examples=30)
@given(functions(), st.integers(1, 3))
def test_a_network_is_found_or_ruled_out_as_brute_force_says(f, k):
    found = exact.search(f, k, network=True, workers=1)
    assert found.outcome == ("reached" if brute_width(f) <= k else "impossible")
    assert found.network.computes(f) == (found.outcome == "reached")


@pytest.mark.parametrize(("n", "k", "edges"), [(6, 5, 192), (7, 5, 440), (10, 8, 5120)])
def test_records_are_matched_from_nothing(n, k, edges):
    found = exact.search(n, k, goal=edges, workers=1)
    assert (found.outcome, found.edges_cut, len(found.planes)) == ("reached", edges, k)
    assert max(abs(weight) for plane in found.planes for weight in plane.w) < 40
    assert proofs.check(found.certificate).statement == found.statement


@pytest.mark.integration
def test_the_result_depends_on_the_seed_and_not_on_the_workers():
    one, two = (
        exact.search(9, 6, goal=2266, blocks=[5, 1, 1, 1, 1], rng=3, workers=w) for w in (1, 2)
    )
    assert one.planes == two.planes
    assert exact.search(6, 5, rng=1).planes != exact.search(6, 5, rng=2).planes


def test_a_named_reduction_is_obeyed(cubecut):
    arguments = "--blocks", "6,1,1,1,1", "--symmetry", "pairs", "--through-origin", "--json"
    planes = cubecut("search", 10, 8, *arguments, "--workers", 1).json["planes"]
    assert all(len(set(plane["w"][:6])) == 1 and plane["b"] == 0 for plane in planes)
    weights = [plane["w"] for plane in planes]
    assert all([*w[:6], *(-v for v in w[6:])] in weights for w in weights)


def test_a_start_is_never_made_worse_and_is_improved(cubecut):
    start = [Plane(w) for w in PATERSON]
    kept = exact.search(6, 5, start=start, time_limit=1e-9).planes
    assert [plane.split for plane in kept] == [plane.split for plane in start]
    assert kept[-1] == Plane([2, 2, 2, 1, 1, 5])
    assert exact.search(6, 5, start=start[:4], workers=1).found_with.startswith("blocks")
    assert cubecut("search", 6, 5, "--start", DATA / "paterson.json", "--out", "a.json").status == 0
    assert cubecut("search", 6, 5, "--start", "a.json", "--json").json["found_with"] == "the start"


def test_exit_statuses(cubecut):
    missed = cubecut("search", 4, 3, "--goal", 31, "--time-limit", 0.5, "--workers", 1, "--json")
    assert (missed.status, missed.json["outcome"]) == (3, "missed")
    assert cubecut("search", 4, 3, "--time-limit", 0.1, "--workers", 1).status == 0
    assert cubecut("search", 4, 3, "--goal", 30).status == 0
    assert cubecut("search", 4, 3, "--goal", 32, "--blocks", "2,2").status == 1
    assert cubecut("search", 4, 2, "--function", "0x016b").status == 0
    assert cubecut("search", 4, 3, "--function", "0x016b", "--network").status == 0
    none = cubecut("search", 6, 5, "--network", "--blocks", "3,2,1", "--out", "none.json")
    assert none.status == 1
    assert "that structure only" in none.words
    assert "that structure only" in cubecut("check", "none.json").words


def test_a_refutation_without_a_checkable_proof_is_no_verdict(monkeypatch):
    monkeypatch.setattr(attempt, "_MOST_CONFLICTS_TRACED", -1)
    found = exact.search(6, 5, network=True, blocks=[2, 1, 1, 1, 1], workers=1)
    assert found.outcome == "missed"
    assert "past the checker's limits" in found.stopped
    assert "at least" not in found.statement


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_the_best_so_far_survives_an_interruption(tmp_path, ending):
    out = tmp_path / "best.json"
    command = [sys.executable, "-m", "cubecut", "search", "7", "5", "--out", out, "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        while not out.exists() or '"at_least": 440' not in out.read_text():
            assert process.poll() is None
            time.sleep(0.05)
        process.send_signal(ending)
        printed = process.stdout.read()
    assert "at least 440" in proofs.check(exact.load_certificate(out)).statement
    if ending == signal.SIGINT:
        assert json.loads(printed)["why_missed"] == "stopped by Ctrl-C"


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"blocks": [3, 2]}, "add up to 5"),
        ({"blocks": [6, 0]}, "at least 1"),
        ({"goal": 193}, "from 0 to 192"),
        ({"goal": 1, "network": True}, "a goal counts edges"),
        ({"symmetry": "pairs"}, "name the blocks"),
        ({"blocks": [3, 2, 1], "symmetry": "pairs"}, "orbits of 2"),
        ({"blocks": [3, 2, 1], "symmetry": [2, 1, 3]}, "one size"),
        ({"blocks": [3, 2, 1], "symmetry": [1, 1, 3]}, "each of 1 to 3"),
        ({"blocks": [4, 2], "through_origin": True}, "must be odd"),
        ({"blocks": [3, 3], "through_origin": True, "network": True}, "no symmetry"),
        ({"start": [Plane([1] * 6)] * 6}, "more than 5"),
        ({"start": [Plane([1] * 5)]}, "5 inputs"),
        ({"start": [Plane(PATERSON[0])], "blocks": [4, 2]}, "differ inside a block"),
        ({"rng": -1}, "seed"),
    ],
)
def test_bad_requests(options, complaint):
    with pytest.raises(BadInput, match=complaint):
        exact.search(6, 5, **options)


def test_solve_gets_upper_bounds_from_the_search():
    rng = np.random.default_rng(0)
    planes = [Plane(rng.integers(-9, 10, 9), 0.5) for _ in range(3)]
    f = exact.Network.of_planes(planes, Plane([1, 1, 1], -1.5)).function
    assert exact.solve(f).width.upper <= 3


def test_a_search_stops_at_its_proved_upper_bound(cubecut, monkeypatch):
    monkeypatch.setattr("cubecut.exact.plane_search.search._SECONDS_TO_STALL", 0.05)
    result = cubecut("search", 5, 3, "--workers", 1, "--time-limit", 600, "--out", "c.json")
    assert (result.status, "at most 70 can be cut, so this is the most" in result.out) == (0, True)
    assert "is exactly 70" in cubecut("check", "c.json", "--json").json["statement"]
    again = exact.search(5, 3, goal=70, out="c.json", workers=1)
    assert (again.upper_bound, again.kept) == (80, "70 edges cut")
    assert exact.search(9, 1, workers=1, time_limit=600).upper_bound == 630
