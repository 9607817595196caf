from hypothesis import given
from hypothesis import strategies as st
from support import functions, planes

from cubecut import exact
from cubecut.exact import Plane


@given(functions(1, 5), st.data())
def test_the_rule_the_direct_count_and_the_graph_agree(f, data):
    given_planes = data.draw(st.lists(planes(f.n), min_size=1, max_size=3))
    cuts, graph = exact.count_cuts(given_planes, f), exact.cube_graph(given_planes, f)
    edges = [edge for _, _, edge in graph.edges(data=True)]
    assert cuts.edges_cut == sum(edge["required"] and bool(edge["cut_by"]) for edge in edges)
    assert {frozenset(edge) for edge in cuts.uncut} == {
        frozenset((x, y))
        for x, y, edge in graph.edges(data=True)
        if edge["required"] and not edge["cut_by"]
    }
    for index, share in enumerate(cuts.per_plane):
        on = graph.subgraph(x for x, sides in graph.nodes(data="sides") if sides[index] > 0)
        assert (share.k, share.e) == (len(on), on.number_of_edges())
        assert (
            share.edges
            == f.n * share.k - 2 * share.e - share.touched
            == sum(index in edge["cut_by"] for edge in edges)
        )
        assert share.only == sum(edge["required"] and edge["cut_by"] == (index,) for edge in edges)


def test_a_plane_through_corners_cuts_none_of_their_edges():
    (share,) = exact.count_cuts(Plane([1, 1, 0])).per_plane
    assert (share.ties, share.rule) == (4, "3*2 - 2*1 - 4 = 0")
