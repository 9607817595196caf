"""The checker's arrays against Python's own integers and fractions, at the edges of their range."""

import operator
import random
from fractions import Fraction

import mpmath
import numpy as np
import pytest

from cubecut.proofs.checker.arithmetic import functions
from cubecut.proofs.checker.arithmetic.enclosures import Enclosure, joined
from cubecut.proofs.checker.arithmetic.integers import Integers
from cubecut.proofs.checker.networks.composites import WITHOUT_STRIPS, Softmax

EDGES = [0, 1, 20, 26, 27, 31, 32, 52, 53, 54, 61, 62, 63, 64, 200]


def numbers(chance, shape, bits):
    """Mostly next to the largest size, where a lost carry shows."""
    top = 1 << bits
    picks = [top, top - 1, -top, 1 - top, 0, 1, chance.randint(-top, top)]
    return np.array(chance.choices(picks, k=int(np.prod(shape))), object).reshape(shape)


def agrees(found, wanted):
    return found.array.tolist() == wanted.tolist() and abs(wanted).max(initial=0) <= found.bound


@pytest.mark.parametrize("bits", EDGES)
def test_integers_are_never_rounded_and_never_overflow(bits):
    chance = random.Random(bits)
    for other in EDGES:
        a, b = numbers(chance, (3, 4), bits), numbers(chance, (3, 4), other)
        x, y = Integers.of(a), Integers.of(b)
        for operation in (operator.add, operator.sub, operator.mul):
            assert agrees(operation(x, y), operation(a, b))
        assert agrees(x.maximum(y), np.maximum(a, b)) and agrees(x.minimum(y), np.minimum(a, b))
        assert agrees(x // (abs(y) + Integers.of(1)), a // (abs(b) + 1))
        assert agrees(x >> other, a >> other) and agrees(-x, -a)
        assert agrees(x.sum(1), a.sum(1, keepdims=True))
        assert agrees(Integers.joined([x, y], 0), np.vstack([a, b]))


@pytest.mark.parametrize("terms", [1, 2, 3, 64, 1025])
def test_matrix_products_are_exact_on_both_sides_of_2_to_the_53(terms):
    chance = random.Random(terms)
    for total in (51, 52, 53, 54, 55, 62, 63, 64, 110):
        for share in (0, 1, 2):
            bits = total - (terms - 1).bit_length()
            first = bits * share // 2
            a, b = numbers(chance, (2, terms), first), numbers(chance, (terms, 2), bits - first)
            a[0], b[:, 0] = (1 << first) + 1, (1 << bits - first) + 1  # all terms odd, and large
            assert agrees(Integers.of(a) @ Integers.of(b), a @ b)


def enclosure(chance, shape, bits):
    """And some numbers that it holds, mostly at its ends."""
    centre = numbers(chance, shape, chance.choice([2, 20, 60, 70]))
    radius = abs(numbers(chance, chance.choice([shape, (1,)]), chance.choice([0, 3, 50])))
    radius *= chance.randrange(2)
    unit = Fraction(chance.choice([1, 3, 1 << 70]), chance.choice([1, 10, 1 << 40, 1 << 300]))
    sides = np.array(chance.choices([-1, 1, Fraction(1, 3)], k=centre.size)).reshape(shape)
    found = Enclosure(Integers.of(centre), Integers.of(radius), unit, bits)
    return found, (centre + sides * radius) * unit


def holds(found, wanted):
    low, high = (end.array.astype(object) * found.unit for end in (found.low, found.high))
    return found.shape == wanted.shape and ((low <= wanted) & (wanted <= high)).all()


@pytest.mark.parametrize("bits", [2, 22, 30, 64])
def test_every_operation_encloses_its_true_result(bits):
    chance = random.Random(bits)
    for _ in range(150):
        (x, a), (y, b) = (enclosure(chance, (3, 3), bits) for _ in "xy")
        for operation in (operator.add, operator.sub, operator.mul, operator.matmul):
            assert holds(operation(x, y), operation(a, b))
        assert holds(x.through(y), a @ b) and holds(x.narrow, a) and holds(x.in_units(y.unit), a)
        assert holds(x.at_most(y), np.minimum(a, b)) and holds(x.at_least(y), np.maximum(a, b))
        assert holds(x.positive_part, np.maximum(a, 0)) and holds(x.widened(y), a - b)
        assert holds(x.sum(1), a.sum(1, keepdims=True)) and holds(x.hull(0), a[1])
        assert holds(joined([x, y], 1), np.hstack([a, b])) and holds(x.meet(x.narrow), a)
        assert holds(x * Fraction(-1, 3), a / -3)
        numerators, denominator = numbers(chance, (3,), 70), chance.choice([1, 7, 1 << 90])
        found = Enclosure.of(Integers.of(numerators), denominator, bits)
        assert holds(found, numerators * Fraction(1, denominator))


def oracle(function, points):
    def at(x):
        with mpmath.workprec(700):
            y = function(mpmath.mpf(x.numerator) / x.denominator)
            return Fraction(int(mpmath.nint(mpmath.ldexp(y, 600))), 1 << 600)

    return np.frompyfunc(at, 1, 1)(points)


FUNCTIONS = {
    "sigmoid": (functions.SIGMOID.at, lambda x: 1 / (1 + mpmath.exp(-x)), -40),
    "decay": (functions.DECAY.at, lambda x: mpmath.exp(-x), 1),
    "normal": (functions.NORMAL.at, mpmath.ncdf, -40),
    "reciprocal": (functions.reciprocal, lambda x: 1 / x, 1),
    "inverse root": (functions.inverse_root, lambda x: 1 / mpmath.sqrt(x), 1),
}


@pytest.mark.parametrize(("bits", "count"), [(22, 600), (22, 20), (64, 20), (272, 6)])
@pytest.mark.parametrize("name", FUNCTIONS)
def test_functions_are_enclosed_tightly(name, bits, count):
    enclose, function, least = FUNCTIONS[name]
    chance, unit = random.Random(bits), Fraction(1, 1 << 16)
    sizes = (chance.choice([2, 6, 40]) for _ in range(count))
    centre = np.array([[chance.randint(max(least, -s) << 16, s << 16) for s in sizes]], object)
    found = enclose(Enclosure(Integers.of(centre), Integers.of(0), unit, bits))
    assert holds(found, oracle(function, centre * unit))
    assert found.radius.measured.bound * found.unit < Fraction(256, 1 << bits)
    wide = enclose(Enclosure(Integers.of(centre), Integers.of(999), unit, bits))
    assert all(holds(wide, oracle(function, (centre + step) * unit)) for step in (-999, 999))


def _elu(x, alpha=1):
    return x if x > 0 else alpha * mpmath.expm1(x)


ACTIVATIONS = {
    "gelu": lambda x: x * mpmath.ncdf(x),
    "gelu_tanh": lambda x: (
        x / 2 * (1 + mpmath.tanh(mpmath.sqrt(2 / mpmath.pi) * (x + 44715 * x**3 / 10**6)))
    ),
    "silu": lambda x: x / (1 + mpmath.exp(-x)),
    "softplus": lambda x: mpmath.log1p(mpmath.exp(x)),
    "mish": lambda x: x * mpmath.tanh(mpmath.log1p(mpmath.exp(x))),
    "elu": _elu,
    "square": lambda x: x * x,
}


@pytest.mark.parametrize(("bits", "count"), [(22, 600), (30, 20), (64, 12)])
@pytest.mark.parametrize("name", ACTIVATIONS)
def test_activations_without_strips_are_enclosed(name, bits, count):
    chance, unit = random.Random(bits), Fraction(1, 1 << 16)
    sizes = (chance.choice([0, 1, 6, 40]) << 16 for _ in range(count))
    centre = np.array([[chance.randint(-size, size) for size in sizes]], object)
    for radius in (0, 999):
        sums = Enclosure(Integers.of(centre), Integers.of(radius), unit, bits)
        found = WITHOUT_STRIPS[name].at(sums)
        for step in (-radius, radius):
            assert holds(found, oracle(ACTIVATIONS[name], (centre + step) * unit))
        assert radius or found.radius.measured.bound * found.unit < Fraction(1, 1 << bits - 20)


@pytest.mark.parametrize("bits", [22, 30, 64])
def test_a_softmax_is_enclosed_group_by_group(bits):
    chance, unit = random.Random(bits), Fraction(1, 1 << 10)
    centre = np.array([[chance.randint(-s, s) for _ in range(5)] for s in (9, 999, 99999)], object)
    found = Softmax((2, 3)).at(Enclosure(Integers.of(centre), Integers.of(3), unit, bits))
    powers = oracle(mpmath.exp, (centre + np.array([3, -3, 3, -3, -3])) * unit)
    groups = [part / part.sum(axis=1, keepdims=True) for part in (powers[:, :2], powers[:, 2:])]
    assert holds(found, np.hstack(groups))
