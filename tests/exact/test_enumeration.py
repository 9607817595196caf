from itertools import combinations, islice, permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import functions, planes, required_edges, sign_patterns

from cubecut import exact
from cubecut.exact import BooleanFunction, Plane
from cubecut.exact.enumeration import threshold
from cubecut.exact.enumeration.classes import Representatives
from cubecut.runtime import BadInput

COUNTS = {
    1: (4, 3, 2, 1),
    2: (14, 5, 3, 1),
    3: (104, 10, 6, 2),
    4: (1882, 27, 15, 3),
    5: (94572, 119, 63, 5),
    6: (15028134, 1113, 567, 9),
    7: (8378070864, 29375, 14755, 18),
}


@pytest.mark.parametrize("n", COUNTS)
def test_reference_counts(n):
    total, np_classes, npn_classes, largest = COUNTS[n]
    assert tuple(vars(exact.count_threshold_functions(n)).values()) == (
        total,
        np_classes,
        npn_classes,
    )
    for classes, count in (("np", np_classes), ("npn", npn_classes)):
        members = list(exact.threshold_functions(n, classes=classes))
        assert (len(members), sum(f.size for f in members), max(max(f.w) for f in members)) == (
            count,
            total,
            largest,
        )


def test_the_list_is_that_of_a_brute_force():
    listed = list(exact.threshold_functions(4))
    assert sorted(f.plane.split for f in listed) == sorted(
        set((sign_patterns(4) > 0) @ (1 << np.arange(16)))
    )
    for f in listed[::7]:
        (share,) = exact.count_cuts(f.plane).per_plane
        assert (share.k, share.e, share.edges, share.ties) == (f.k, f.e, f.edges, 0)


@pytest.mark.parametrize(("n", "step"), [(4, 1), (6, 9), (8, 37)])
def test_batched_weights_agree_with_the_plain_search(n, step):
    for f in islice(exact.threshold_functions(n, classes="np"), 0, 3000, step):
        assert exact.identify(f.function).plane == f.plane


def test_a_fractional_optimum_falls_back_to_branching():
    plane = Plane.from_quota([7, 6, 6, 4, 4, 4, 2, 3], 25)
    table = np.array([[plane.is_on(x) for x in exact.corners(8).tolist()]])
    weights, biases = threshold._simplest(Representatives(table))
    assert Plane(weights[0], biases[0]) == plane


def test_filters():
    wanted = [f for f in exact.threshold_functions(4) if max(map(abs, f.w)) <= 2 and f.edges == 10]
    assert list(exact.threshold_functions(4, max_weight=2, edges=10)) == wanted
    assert exact.count_threshold_functions(4, max_weight=2, edges=10).functions == len(wanted) > 0


def test_limits_are_refused_before_iterating():
    for arguments in ({"n": 9, "classes": "np"}, {"n": 7}, {"n": 3, "classes": "p"}):
        with pytest.raises(BadInput):
            exact.threshold_functions(**arguments)


def test_reference_solutions():
    found = exact.all_solutions("P123")
    assert [(kind.count, len(kind.classes)) for kind in (found.cut, found.network)] == [
        (209, 13),
        (62, 5),
    ]
    assert all(
        member.network.computes(exact.boolean_function("P123")) for member in found.network.classes
    )
    assert sum(bool(member.network) for member in found.cut.classes) == 5
    found = exact.all_solutions("parity:4")
    assert (found.cut.count, found.network.count) == (2575541, 12404)


SPLITS = [f.plane for f in exact.threshold_functions(3) if f.k and not f.plane.split & 1]


def networks_of(f, k):
    parting = (
        s
        for s in combinations(SPLITS, k)
        if all(any((p.split >> x ^ p.split >> y) & 1 for p in s) for x, y in required_edges(f))
    )
    return [s for s in parting if exact.output_unit(s, f)]


@settings(max_examples=15)
@given(functions(3, 3))
def test_solutions_agree_with_trying_every_set(f):
    found, solution = exact.all_solutions(f), exact.solve(f)
    assert (found.cut.planes, found.network.planes) == (
        solution.cut_number.lower,
        solution.width.lower,
    )
    if found.cut.planes < 3:
        assert found.cut.count == sum(
            exact.count_cuts(s, f).complete for s in combinations(SPLITS, found.cut.planes)
        )
        assert found.network.count == len(networks_of(f, found.network.planes))


@settings(max_examples=15)
@given(st.lists(planes(3), min_size=1, max_size=4))
def test_the_nearest_solution_is_nearest(hidden):
    f = BooleanFunction(3, 0x6A)
    have = [plane.split for plane in hidden] + [0] * (2 - len(hidden))
    distances = [
        sum(
            min((d := (p.split ^ split).bit_count()), 8 - d)
            for p, split in zip(s, chosen, strict=True)
        )
        for s in networks_of(f, 2)
        for chosen in permutations(have, 2)
    ]
    nearest = exact.nearest_solution(hidden, f)
    assert nearest.crossings == min(distances)
    assert exact.output_unit([match.plane for match in nearest.matches], f)


def test_each_class_of_networks_comes_with_its_network():
    f = exact.boolean_function("P123")
    classes = exact.all_solutions(f).network.classes
    assert all(isinstance(member.network, exact.Network) for member in classes)
    assert all(member.network.computes(f) for member in classes)
    assert exact.nearest_solution(classes[1].planes, f).solution_class == classes[1]
