from fractions import Fraction

from hypothesis import given
from hypothesis import strategies as st
from support import planes

from cubecut import exact
from cubecut.exact import Network, Plane


def area(polygon):
    return Fraction(
        sum(
            p[0] * q[1] - p[1] * q[0]
            for p, q in zip(polygon, polygon[1:] + polygon[:1], strict=True)
        ),
        2,
    )


@given(
    st.lists(planes(2), min_size=4, max_size=4),
    planes(4),
    st.lists(st.integers(-99, 99), min_size=2, max_size=2),
)
def test_cells_tile_the_window_and_polygons_bound_the_ones(lines, output, point):
    network = Network.of_planes(lines, output)
    found = exact.arrangement(network)
    left, right, bottom, top = found.window
    assert sum(area(cell.vertices) for cell in found.cells) == (right - left) * (top - bottom)
    assert sum(map(area, found.polygons)) == sum(
        area(cell.vertices) for cell in found.cells if cell.output
    )
    for cell in found.cells:
        centre = [Fraction(sum(column), len(column)) for column in zip(*cell.vertices, strict=True)]
        assert network.code(centre) == cell.code
        assert network.output.is_on(map(int, cell.code)) == cell.output
    generic = [point[0] + Fraction(1, 101), point[1] + Fraction(1, 10007)]
    assert network.code(generic) in {cell.code for cell in found.cells}


def test_a_triangle():
    network = Network.of_planes(
        [Plane([1, 0]), Plane([0, 1]), Plane([-2, -3], 1)], Plane([2, 2, 2], -5)
    )
    found = exact.arrangement(network)
    assert (len(found.cells), [cell.code for cell in found.cells if not cell.clipped]) == (
        7,
        ["111"],
    )
    assert found.polygons == (((0, 0), (Fraction(1, 2), 0), (0, Fraction(1, 3))),)
