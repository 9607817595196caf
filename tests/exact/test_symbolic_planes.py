"""Planes from SymPy's equations."""

import random
from fractions import Fraction

import pytest
from sympy import Eq, Ne, sqrt, symbols

from cubecut import exact
from cubecut.exact import Plane, planes_from
from cubecut.runtime.errors import BadInput

x, y, z = symbols("x y z")


def test_it_undoes_equation():
    rng = random.Random(0)
    for _ in range(20):
        *w, b = (Fraction(rng.randint(-2, 2), rng.randint(1, 3)) for _ in range(4))
        assert planes_from(exact.equation(Plane(w, b)), "x1 x2 x3") == [Plane(w, b)]


@pytest.mark.parametrize(
    ("symbolic", "text"),
    [
        (Eq(2 * (x + y), z - 1), "2x + 2y = z - 1"),
        (x + y >= 2, "x + y >= 2"),
        (x + y <= 0, "x + y <= 0"),
        (x < 0.1 * y, "x < 0.1y"),
        (x - z, "x - z = 0"),
    ],
)
def test_it_agrees_with_text(symbolic, text):
    assert planes_from(symbolic) == planes_from(text)


def test_an_equation_without_inputs_needs_names():
    assert planes_from(exact.equation(Plane([0, 0], 3)), [x, y]) == [Plane([0, 0], 3)]


def test_names_give_the_order():
    assert planes_from(Eq(x + 2 * z, 1), [z, y, x]) == [Plane([2, 0, 1], -1)]


@pytest.mark.parametrize(
    ("stated", "advice"),
    [
        (Eq(x * y, 1), "not linear"),
        (Eq(1 / x, 1), "not linear"),
        (Eq(sqrt(2) * x, 1), "no integer or fraction"),
        (Ne(x, 1), "no equation"),
        (x + y == 1, "write Eq"),
        (Eq(x + z, 1), "z is none of the names"),
    ],
)
def test_what_is_no_plane_is_refused(stated, advice):
    with pytest.raises(BadInput, match=advice):
        planes_from(stated, [x, y])
