"""Voting games and inequalities as people write them, and the power of their voters."""

import random
from fractions import Fraction
from itertools import product
from math import comb

import numpy as np
import pytest
import sympy

from cubecut import exact, formats
from cubecut.exact.geometry.coalitions import tally_of
from cubecut.exact.geometry.game import JoinedGame, WeightedGame, table_of
from cubecut.runtime.errors import BadInput, GaveUp


def table(rule, n):
    return sum(bool(rule(*x[::-1])) << i for i, x in enumerate(product((0, 1), repeat=n)))


MEANINGS = {
    "1 <= a + b + c <= 2": lambda a, b, c: 1 <= a + b + c <= 2,
    r"1 \le a + b + c \leq 2": lambda a, b, c: 1 <= a + b + c <= 2,
    "2a + b - c ≥ 1": lambda a, b, c: 2 * a + b - c >= 1,
    "-a + 0.5*b > c - 1/2": lambda a, b, c: -a + b / 2 > c - 1 / 2,
    "a + b + c == 2": lambda a, b, c: a + b + c == 2,
    "a + b + c != 2": lambda a, b, c: a + b + c != 2,
    "x1 + x3 < 2": lambda a, b, c: a + c < 2,
    "F(z, y, x) = 2z + y + x > 2": lambda z, y, x: 2 * z + y + x > 2,
    "not a + b >= 2 and c > 0 or a < 1": lambda a, b, c: (a + b < 2 and c) or not a,
    "[55%; 1, 1, 1] and [65%; 60, 30, 10]": lambda a, b, c: a and (b or c),
    "([2; 1, 1, 0] ∧ [1; 0, 1, 1]) || [1; 0, 0, 1]": lambda a, b, c: (a and b) or c,
    "[2; 1 1 1] & x1 + x2 <= 1": lambda a, b, c: a + b == 1 and c,
}


@pytest.mark.parametrize("text", MEANINGS)
def test_a_text_means_what_it_says(text):
    function = formats.read_function(text)
    assert (function.n, function.table) == (3, table(MEANINGS[text], 3))


def test_an_inequality_says_how_its_inputs_count():
    a, b, c = sympy.symbols("a b c")
    symbolic = exact.boolean_function((a + b + c >= 1) & (a + b + c <= 2))
    assert symbolic == exact.boolean_function("1 <= a + b + c <= 2")
    assert "counts as 1" in symbolic.echo
    assert "counts as 1" in exact.boolean_function("a - b > 0").echo


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("[2; 1, 1] and [2; 1, 1, 1]", "game 2 has 3 weights"),
        ("[1; 1, 1] | [2; 1, 1] and [1; 1, 0]", "notations disagree"),
        ("[1; 1, 1] and a + b > 1", "none of the voters"),
        ("x1x2 + x3 >= 1", "no single input"),
        ("ab + c >= 1", "may be one name or a product"),
        ("a*b + c >= 1", "position 2"),
        ("~a + b >= 1", "position 1"),
        ("a + b >= 1e3", "exponent"),
        ("1 < 2", "no input"),
        ("not " * 5000 + "a > 0", "nesting"),
    ],
)
def test_what_is_unclear_is_refused(text, advice):
    with pytest.raises(BadInput, match=advice):
        exact.boolean_function(text)


def test_power_is_as_its_definition_says():
    function = exact.boolean_function("[4; 3, 2, 1]")
    assert function.banzhaf == (Fraction(3, 5), Fraction(1, 5), Fraction(1, 5))
    assert function.influences == (Fraction(3, 4), Fraction(1, 4), Fraction(1, 4))
    assert function.chow == (Fraction(-1, 4), *function.influences)
    assert exact.boolean_function("P12").chow == (0, 0, 0)
    with pytest.raises(BadInput, match="don't-cares"):
        _ = exact.boolean_function("0b1-00").chow


def test_unused_inputs_have_no_power():
    target = formats.read_target("x3 & ~x37")
    half = Fraction(1, 2)
    assert target.influences == tuple(half * (j in (3, 37)) for j in range(1, 38))
    assert {j: mean for j, mean in enumerate(target.chow) if mean} == {0: -half, 3: half, 37: -half}


def random_game(rng, n, depth, size):
    if depth == 0:
        weights = tuple(rng.randint(-size // 2, size) for _ in range(n))
        return WeightedGame(weights, rng.randint(-size, 3 * size))
    parts = [random_game(rng, n, rng.randrange(depth), size) for _ in range(2)]
    return JoinedGame(rng.random() < 0.5, tuple(parts))


@pytest.mark.parametrize("size", [1, 4, 10**7, 10**20])
def test_counting_by_sums_agrees_with_the_table(size):
    rng = random.Random(size)
    for _ in range(40):
        n = rng.randint(1, 6)
        game = random_game(rng, n, rng.randrange(3), size)
        assert tally_of(game) == exact.BooleanFunction(n, table_of(game)).tally


def test_a_wide_join_has_the_right_targets_and_swings():
    target = formats.read_target(f"30 <= {' + '.join(f'x{j}' for j in range(1, 71))} <= 40")
    assert target.tally.swings == (comb(69, 29) + comb(69, 40),) * 70
    X = target.sample(200, np.random.default_rng(0))
    members = (X > 0).sum(axis=1)
    assert ((target.at(X)[:, 0] > 0) == ((members >= 30) & (members <= 40))).all()


def test_too_many_sums_are_given_up():
    rng = random.Random(0)
    with pytest.raises(GaveUp, match="round the weights"):
        tally_of(WeightedGame(tuple(rng.randrange(10**12) for _ in range(51)), 10**13))


def test_a_truth_value_in_a_sum_is_no_voter():
    with pytest.raises(BadInput, match="is a truth value"):
        exact.boolean_function("a + True >= 2")
