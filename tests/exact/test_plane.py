import json
from fractions import Fraction

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from support import corners, planes

from cubecut import exact
from cubecut.exact import Network, Plane
from cubecut.exact.notation.planes import planes_of, read_equation
from cubecut.proofs.checker import cube as checker_cube
from cubecut.runtime import BadInput

WILD = (
    st.integers(-2, 2)
    | st.fractions(-2, 2, max_denominator=3)
    | st.integers(-2, 2).map(lambda k: k * 10**40)
)


@given(st.integers(1, 6).flatmap(lambda n: planes(n, WILD)))
def test_sides_agree_with_plain_evaluation_and_with_the_checker(plane):
    values = [plane.value(x) for x in corners(plane.n)]
    assert plane.split == sum(1 << i for i, value in enumerate(values) if value > 0)
    assert plane.ties == tuple(
        x for x, value in zip(corners(plane.n), values, strict=True) if value == 0
    )
    assert plane.meets_cube == (min(values) < 0 < max(values))
    assert checker_cube.above(checker_cube.Plane(**plane.with_integers().to_json())) == plane.split


@given(planes(3, WILD))
def test_an_equation_reads_back(plane):
    assert planes_of([read_equation(str(plane))], ["x1", "x2", "x3"])[0] == [plane]


@given(planes(4))
def test_the_forms_for_zero_one_inputs(plane):
    assert Plane.from_quota(plane.w, plane.quota).split == plane.split
    for x in corners(4):
        u = [(value + 1) // 2 for value in x]
        assert plane.is_on(x) == (plane.value(u) - plane.b >= plane.quota)
        assert plane.from_01().is_on(x) == plane.is_on(u)


@given(planes(3))
def test_a_section_is_a_convex_polygon_on_the_plane(plane):
    points = exact.section(plane)
    assert all(plane.value(p) == 0 and sorted(map(abs, p))[1:] == [1, 1] for p in points)
    if plane.meets_cube:
        assert len(points) == len(plane.ties) + exact.count_cuts(plane).edges_cut
        turns = set()
        for p, q, r in zip(points, points[1:] + points[:1], points[2:] + points[:2], strict=True):
            p, q, r = map(sympy.Matrix, (p, q, r))
            turns.add(sympy.sign((q - p).cross(r - q).dot(sympy.Matrix(plane.w))))
        assert turns in ({1}, {-1})


def test_exact_angles():
    assert exact.angle(Plane([1, 1, 0], 1), Plane([0, 1, 1], -1)) == 60
    assert (
        exact.angle(Plane([1, 1, 1]), Plane([1, 1, -1]))
        == sympy.acos(sympy.Rational(1, 3)) * 180 / sympy.pi
    )


def test_numbers_are_taken_exactly():
    assert Plane(["0.1", 0.1], 0).w == (Fraction(1, 10), Fraction(0.1))
    assert Plane(["0.1", "0.2"], "-0.3").ties == ((1, 1),)
    for bad in (float("nan"), True, None, "one"):
        with pytest.raises(BadInput):
            Plane([bad])


@given(st.lists(planes(3, WILD), min_size=2, max_size=2), planes(2, WILD))
def test_a_network_on_the_whole_cube_agrees_with_single_points(hidden, output):
    network = Network.of_planes(hidden, output)
    for x in corners(3):
        assert network.function(*x) == output.is_on([int(plane.is_on(x)) for plane in hidden])
    reread = Network.from_json(json.loads(json.dumps(network.to_json())))
    assert (reread.planes, reread.output, reread.has_only_steps) == (tuple(hidden), output, True)
    tied = {x for unit, x in network.ties if unit is None}
    assert tied == {x for x in corners(3) if output.value(map(int, network.code(x))) == 0}


def test_notebooks_get_equations():
    assert Plane([1, "-1/2"], 3)._repr_latex_() == r"$x_{1} - \frac{1}{2} x_{2} + 3 = 0$"
    assert "y &= [2h_{1} - 2h_{2} - 1 > 0]" in exact.solve("P12").network._repr_latex_()
