"""Sections, angles and equations of planes, in fractions and through SymPy."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.geometry import cube
from cubecut.exact.geometry.numbers import Exact, exact_number
from cubecut.exact.geometry.plane import Plane, same_dimension
from cubecut.runtime.errors import BadInput, require_integer

MAX_SECTION_INPUTS = 12
Point = tuple[Exact, ...]


def section(plane: Plane) -> tuple[Point, ...]:
    """The vertices of the plane's intersection with the solid cube, for up to 12 inputs.

    In the 3-cube they go around the polygon. A plane that only touches gives the corners that it
    touches; one that misses, or has w = 0, gives none.

    >>> len(section(Plane([1, 1, 1], 0)))
    6
    """
    n = require_integer("the number of inputs for a section", plane.n, 1, MAX_SECTION_INPUTS)
    if not any(plane.w):
        return ()
    points: list[Point] = list(plane.ties)
    for j in range(n):
        for number in cube.members(cube.edges_along(n, j, *plane.sides)):
            x = cube.corner(n, number)
            crossing = exact_number(-1 - Fraction(plane.value(x)) / plane.w[j])
            points.append((*x[:j], crossing, *x[j + 1 :]))
    return _around(points, plane) if n == 3 and len(points) > 3 else tuple(sorted(points))


def _around(points: list[Point], plane: Plane) -> tuple[Point, ...]:
    """Order a convex polygon: out along one side of the chord between its extremes, and back."""
    dropped = next(j for j, weight in enumerate(plane.w) if weight)
    u, v = (j for j in range(3) if j != dropped)
    first, *middle, last = sorted(points, key=lambda point: (point[u], point[v]))

    def is_left(p: Point) -> bool:
        return (last[u] - first[u]) * (p[v] - first[v]) > (last[v] - first[v]) * (p[u] - first[u])

    back = [point for point in reversed(middle) if is_left(point)]
    return (first, *(point for point in middle if not is_left(point)), last, *back)


def angle(first: Plane, second: Plane) -> Any:
    """The exact angle between two normals, in degrees, as a SymPy number.

    >>> angle(Plane([1, 1, 0], 1), Plane([0, 1, 1], 1))
    60
    """
    import sympy

    same_dimension([first, second])
    if not (any(first.w) and any(second.w)):
        raise BadInput("a plane with w = 0 has no normal, and so no angle")
    u, v = sympy.Matrix(first.w), sympy.Matrix(second.w)
    return sympy.acos(u.dot(v) / sympy.sqrt(u.dot(u) * v.dot(v))) * 180 / sympy.pi


def equation(plane: Plane, names: Sequence[str] | None = None) -> Any:
    """The plane as a SymPy equation.

    >>> equation(Plane([1, "1/2"], -1))
    Eq(x1 + x2/2 - 1, 0)
    """
    import sympy

    symbols = map(sympy.Symbol, names or cube.default_names(plane.n))
    terms = [sympy.Rational(w) * symbol for w, symbol in zip(plane.w, symbols, strict=True)]
    return sympy.Eq(sympy.Add(*terms, sympy.Rational(plane.b)), 0, evaluate=False)


def degrees_between(u: NDArray[np.float64], v: NDArray[np.float64]) -> float | None:
    """None if either vector is zero. This form stays accurate for tiny angles."""
    if not (u.any() and v.any()):
        return None
    u, v = u / math.hypot(*u), v / math.hypot(*v)
    return math.degrees(2 * math.atan2(math.hypot(*(u - v)), math.hypot(*(u + v))))
