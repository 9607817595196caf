"""`search` with a bound on the weights."""

import pytest

from cubecut import exact
from cubecut.proofs import check
from cubecut.runtime.errors import BadInput


@pytest.mark.parametrize(
    "options", [{}, {"network": True}, {"blocks": [1, 1, 1], "through_origin": True}]
)
def test_the_planes_obey_the_bound_and_the_certificate_states_it(options):
    found = exact.search(3, 3, max_weight=1, **options)
    assert found.outcome == "reached"
    assert all(weight in (-1, 0, 1) for plane in found.planes for weight in plane.w)
    assert "size at most 1" in check(found.certificate).statement


def test_the_bound_can_cost_edges():
    found = exact.search("x1 & (x2 | x3)", 1, max_weight=1, goal=4)
    assert found.edges_cut == 4
    assert exact.search("x1 & (x2 | x3)", 1, max_weight=2).edges_cut == 5


def test_a_start_past_the_bound_is_refused():
    with pytest.raises(BadInput, match="plane 1 of the start"):
        exact.search(3, 2, max_weight=1, start=[exact.Plane([2, 1, 1], 1)])
