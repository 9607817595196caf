"""A message names the mistake that was made, and not one that follows from it."""

import math
from fractions import Fraction

import pytest
import sympy

from cubecut import exact
from cubecut.exact import BooleanFunction, Network, Plane
from cubecut.runtime.errors import BadInput

ROOT, LINE = sympy.sqrt(2), Plane([1, 1], 0)
UNIT = Network.of_planes([LINE], Plane([1], 0))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Plane.from_quota(255, [128, 127]), "takes the weights first"),
        (lambda: Plane(0, [1, 1]), "takes the weights first"),
        (lambda: Plane([ROOT, 1, 1]), r"sqrt\(2\) is no integer or fraction"),
        (lambda: Plane([1], "sqrt(2)"), "is no integer or fraction"),
        (lambda: Plane([sympy.Symbol("a")]), "holds a symbol"),
        (lambda: Plane([sympy.I]), "is a complex number"),
        (lambda: Plane([[1, 2], [3, 4]]), "is a list, where one number"),
        (lambda: Plane([math.inf]), "is not a finite number"),
        (lambda: Plane.from_quota([math.sqrt(2), 1], 1), "needs integers, not 1.41421"),
        (lambda: Network.of_weights([[ROOT, 1]], [0], [1], 0), "is no integer or fraction"),
        (lambda: Network.of_planes(Plane([1], 0), [LINE]), "a list of planes is expected"),
        (lambda: BooleanFunction(0x96, 3), "takes the number of inputs first"),
        (lambda: exact.count_cuts("P12", [LINE]), "the planes come first"),
        (lambda: exact.boolean_function(UNIT), "2-1-1 step network is given where a function"),
        (lambda: exact.save_network("net.json", UNIT), "a Network and then a path"),
    ],
)
def test_the_cause_is_named(call, cause):
    with pytest.raises(BadInput, match=cause):
        call()


def test_a_float_is_the_fraction_that_it_is():
    assert Plane([math.sqrt(2), sympy.Rational(1, 3)]).w == (Fraction(math.sqrt(2)), Fraction(1, 3))
