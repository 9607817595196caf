"""SymPy conditions mean what they say, or are refused."""

import operator
import random
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
import sympy

from cubecut import exact
from cubecut.exact.conditions.symbols import nodes_of
from cubecut.proofs import Restriction
from cubecut.proofs.checker.conditions.own import OwnProblem
from cubecut.runtime.deadline import NEVER
from cubecut.runtime.errors import BadInput


def on_one_line(points):
    return exact.find_planes(2, 1, lambda planes: [sympy.Eq(planes[0].value(x), 0) for x in points])


@pytest.mark.parametrize("number", [float, np.float32, sympy.Float])
def test_rounded_points_are_not_proved_to_be_off_their_line(number):
    with pytest.raises(BadInput, match="may be rounded"):
        on_one_line([(number(j / 10), number((j + 1) / 10)) for j in (1, 2, 3)])


def test_exact_points_are_taken_in_any_form():
    assert on_one_line([("0.1", "1/5"), (Fraction(1, 5), sympy.Rational(3, 10)), ("0.3", "0.4")])
    assert on_one_line([(0.5, 1.0), np.array([1.5, 2]), iter([2, 2.5])])
    assert not on_one_line([(Fraction(j / 10), Fraction((j + 1) / 10)) for j in (1, 2, 3)])


def test_a_divisor_is_refused_even_if_it_cancels():
    def at_a_pole(planes):
        (w,), b = planes[0].w, planes[0].b
        return [(b**2 + b * w) / b > 0, sympy.Eq(b, 0)]

    with pytest.raises(BadInput, match="is not linear"):
        exact.find_planes(1, 1, at_a_pole)


RELATIONS = {
    sympy.Gt: operator.gt,
    sympy.Ge: operator.ge,
    sympy.Lt: operator.lt,
    sympy.Le: operator.le,
    sympy.Eq: operator.eq,
    sympy.Ne: operator.ne,
}
CONNECTIVES = [
    (3, sympy.And, lambda *parts: all(parts)),
    (3, sympy.Or, lambda *parts: any(parts)),
    (1, sympy.Not, operator.not_),
    (2, sympy.Implies, operator.le),
    (3, sympy.Xor, lambda *parts: sum(parts) % 2 == 1),
    (3, sympy.Equivalent, lambda *parts: len(set(parts)) == 1),
    (3, sympy.ITE, lambda test, then, otherwise: then if test else otherwise),
    (4, lambda *parts: exact.at_least(2, parts), lambda *parts: sum(parts) >= 2),
    (4, lambda *parts: exact.at_least(3, parts), lambda *parts: sum(parts) >= 3),
]
LINES = list(product([-1, 1], range(-2, 3)))


def drawn(rng, plane, depth):
    """A condition, and its truth for each of the `LINES`. Few forms, so that parts repeat."""
    if not depth:
        x, relation = rng.choice([-1, 0, 1]), rng.choice(list(RELATIONS))
        return relation(plane.value([x]), 0), [RELATIONS[relation](w * x + b, 0) for w, b in LINES]
    count, connective, meaning = rng.choice(CONNECTIVES)
    parts = [drawn(rng, plane, rng.randrange(depth)) for _ in range(count)]
    conditions, truths = zip(*parts, strict=True)
    return connective(*conditions), list(map(meaning, *truths))


@pytest.mark.parametrize("seed", range(40))
def test_every_connective_is_read_as_python_evaluates_it(seed):
    expected = []

    def stating(planes):
        condition, truths = drawn(random.Random(seed), planes[0], 3)
        expected[:] = truths
        return exact.at_least(1, [condition])  # it may have become a constant

    stated = [{"k": 1, "nodes": nodes_of(stating, 1, 1, NEVER)}]
    c = OwnProblem({"name": "own", "n": 1, "conditions": stated}, Restriction()).conditions(1)
    assert [c.are_met_by([line]) for line in LINES] == expected
