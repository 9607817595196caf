from itertools import compress, permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pysat.solvers import Cadical195, Glucose4
from support import FROZEN, brute_cut_number, brute_width, corners, functions

from cubecut import exact, proofs
from cubecut.exact.plane_search.reduction import Reduction, runs
from cubecut.proofs.checker.planes.grid_encoding import GridEncoding
from cubecut.proofs.checker.statement import Function, Problem
from cubecut.proofs.export.dimacs import refutations


def encode(f, quantity, k, blocks):
    problem = Problem(Function(f.n, (f.table, f.zeros)), exact.Restriction(), lambda: None)
    return GridEncoding(problem, quantity, k, blocks)


@settings(max_examples=200)
@given(functions(), st.sampled_from(["cut_number", "width"]), st.integers(0, 3))
def test_single_inputs_as_blocks_restrict_nothing(f, quantity, k):
    exists = (brute_width if quantity == "width" else brute_cut_number)(f) <= k
    assert Glucose4(encode(f, quantity, k, [1] * f.n).clauses).solve() == exists


def test_breaking_symmetries_keeps_the_answers_of_all_4_input_classes(atlas_4):
    for table, row in atlas_4.to_pandas().iterrows():
        f = exact.boolean_function(table)
        for quantity in ("cut_number", "width"):
            for k in {max(row[quantity] - 1, 0), row[quantity]}:
                satisfiable = Glucose4(encode(f, quantity, k, [1] * 4).clauses).solve()
                assert satisfiable == (k == row[quantity]), (table, quantity, k)


@settings(max_examples=150)
@given(st.data(), st.sampled_from([(2, 1), (1, 3), (2, 2), (3, 2, 1), (2, 2, 2), (1, 2, 1, 2)]))
def test_any_network_with_these_blocks_satisfies_the_cnf(data, blocks):
    """Its units come with their mirror images, so that the function has symmetries to break."""
    reduction, small = Reduction(runs(blocks)), st.integers(-3, 3)
    size = len(blocks) + 1
    rows = np.array(
        data.draw(st.lists(st.lists(small, min_size=size, max_size=size), min_size=1, max_size=2))
    )
    mirror = data.draw(st.lists(st.sampled_from([1, -1]), min_size=size, max_size=size))
    planes = [
        exact.Plane(w, b) for *w, b in reduction.expand(np.vstack([rows, rows * mirror])).tolist()
    ]
    top = [data.draw(small) for _ in rows]
    sign = data.draw(st.sampled_from([1, -1]))
    output = exact.Plane([*top, *(sign * u for u in top)], data.draw(small))
    f = exact.Network.of_planes(planes, output).function
    for quantity in ("cut_number", "width"):
        assert Glucose4(encode(f, quantity, len(planes), blocks).clauses).solve()


def least_image(weights):
    """The on-values of planes through the origin, least under all symmetries of the cube."""
    n = weights.shape[1]
    points, signs = np.array(corners(n), float), np.array(corners(n))[: 1 << n - 1, None]
    least = []
    for order in {tuple(map(tuple, weights[:, order])) for order in permutations(range(n))}:
        on = (signs * order) @ points.T > 0
        packed = np.packbits(on ^ on[:, :, :1], axis=2)
        least.append(min(sorted(map(bytes, image)) for image in packed))
    return np.unpackbits([np.frombuffer(plane, np.uint8) for plane in min(least)], axis=1)


@pytest.mark.parametrize(("n", "edges"), [(6, 192), (7, 440)])
def test_the_least_image_of_5_real_planes_breaks_only_the_clauses_of_edges_it_misses(n, edges):
    """The control for S(7) > 5: the very CNF, with every symmetry clause."""
    found = exact.search(
        n, 5, goal=edges, blocks=[n - 4, 1, 1, 1, 1], through_origin=True, workers=1
    )
    encoding = encode(exact.boolean_function(f"parity:{n}"), "cut_number", 5, [1] * n)
    image = least_image(np.array([plane.w for plane in found.planes]))
    assumed = (np.array(encoding.units) * (2 * image.astype(int) - 1)).ravel().tolist()
    is_edge = [len(clause) == 5 and min(clause) > 0 for clause in encoding.clauses]
    assert sum(is_edge) == n << n - 1
    solver = Cadical195([c for c, skip in zip(encoding.clauses, is_edge, strict=True) if not skip])
    assert solver.solve(assumed)
    edge_clauses = compress(encoding.clauses, is_edge)
    assert sum(any(solver.solve([*assumed, v]) for v in clause) for clause in edge_clauses) == edges


@pytest.fixture(scope="module")
def refutation():
    return proofs.Certificate.load(FROZEN / "certificate-1-blocks.json")


def test_the_statement_names_the_blocks_and_claims_no_width(refutation):
    statement = proofs.check(refutation).statement
    assert "(x1..x2, x3); this holds for that structure only" in statement
    assert "at least" not in statement
    (found,) = refutations(refutation)
    assert found.name == "cut_number-at-least-3-in-blocks-2-1"


@pytest.mark.parametrize(
    "change", [{"k": 3}, {"blocks": [1, 1, 1]}, {"blocks": [1, 2]}, {"for": "width"}]
)
def test_a_proof_fits_no_other_claim(refutation, change):
    (claim,) = refutation.document["claims"]
    forged = proofs.Certificate(refutation.document | {"claims": [claim | change]})
    assert not proofs.check(forged)


@pytest.mark.parametrize(
    "change",
    [{"k": 0}, {"k": 13}, {"blocks": [2, 2]}, {"blocks": [3, 0]}, {"blocks": [4, -1]}, {"for": 1}],
)
def test_malformed_claims_are_refused(refutation, change):
    (claim,) = refutation.document["claims"]
    with pytest.raises(proofs.MalformedCertificate):
        proofs.check(proofs.Certificate(refutation.document | {"claims": [claim | change]}))
