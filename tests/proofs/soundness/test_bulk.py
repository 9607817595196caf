"""The quick way for many corners, against fractions and against the plain way."""

import operator
import random
from fractions import Fraction
from itertools import product

import mpmath
import numpy as np
import pytest

from cubecut.proofs.checker.arithmetic import functions
from cubecut.proofs.checker.arithmetic.blocks import Pairs
from cubecut.proofs.checker.arithmetic.enclosures import Enclosure
from cubecut.proofs.checker.arithmetic.integers import Integers
from cubecut.proofs.checker.arithmetic.pooled import FewOnes, Pooled, Weights, side_by_side
from cubecut.proofs.checker.networks.bulk import Evaluator
from cubecut.proofs.checker.networks.composites import Softmax
from cubecut.proofs.checker.networks.effort import POOLED_BITS
from cubecut.proofs.checker.networks.network import ACTIVATIONS, Network

from .forging import layer, network, no_heartbeat
from .test_arithmetic import FUNCTIONS, enclosure, holds, numbers, oracle


def pooled(chance, shape, bits):
    found, true = enclosure(chance, shape, bits)
    return Pooled.holding(found), true


def weights_of(matrix, denominator, bits):
    exact = Enclosure(Integers.of(matrix), Integers.of(0), Fraction(1, denominator), bits)
    return Weights(Pooled.holding(exact), matrix != 0).to(bits)


@pytest.mark.parametrize("bits", [2, *POOLED_BITS])
def test_every_operation_encloses_its_true_result(bits):
    chance = random.Random(bits)
    for _ in range(40):
        (x, a), (y, b) = (pooled(chance, (3, 4), bits) for _ in "xy")
        plain, c = enclosure(chance, (3, 4), bits)
        for operation in (operator.add, operator.sub, operator.mul):
            assert holds(operation(x, y), operation(a, b))
            assert holds(operation(x, plain), operation(a, c))
            assert holds(operation(plain, x), operation(c, a))
        assert holds(x.in_units(y.unit), a) and holds(x.in_units(plain.unit), a)
        assert holds(x.widened(y), a - b) and holds(x * Fraction(-1, 3), a / -3)
        assert holds(side_by_side([x, y]), np.hstack([a, b])) and holds(x[::-1], a[::-1])
        left, right = np.array(chance.choices(range(4), k=60)).reshape(2, 2, 15)
        assert holds(x.paired(y, Pairs(left, right)), (a[:, left] * b[:, right]).sum(axis=2))
        left, right = np.array(chance.choices([[0, 3], [2, 1]], k=12)).reshape(2, 6, 2)
        assert holds(x.paired(y, Pairs(left, right)), (a[:, left] * b[:, right]).sum(axis=2))
        assert (abs(x.narrow.centre.array) <= x.narrow.centre.peaks.array).all()
        assert holds(x.sum(0), a.sum(0, keepdims=True))
        assert holds(x.columns(left[0]), a[:, left[0]])
        assert holds(x.sums_from(np.array([0, 1])), np.add.reduceat(a, [0, 1], 1))


@pytest.mark.parametrize("bits", POOLED_BITS)
def test_the_digits_that_a_long_product_drops_are_in_its_radius(bits):
    chance, places = random.Random(bits), np.arange(40)[None]
    for _ in range(40):
        a, b = (
            np.array([[chance.getrandbits(length) for _ in range(40)] for _ in range(4)], object)
            for length in (bits, chance.randint(1, bits))
        )
        x, y = (Pooled(Integers.of(each), Integers.of(0), Fraction(1), bits) for each in (a, b))
        assert holds(x * y, a * b) and holds(x.in_blocks(weights_of(b.T, 1, bits)), a @ b.T)
        assert holds(x.paired(y, Pairs(places, places)), (a * b).sum(axis=1, keepdims=True))


@pytest.mark.parametrize("bits", POOLED_BITS)
def test_a_product_by_blocks_is_that_with_the_whole_matrix(bits):
    chance, ways = random.Random(bits), set()
    for _ in range(40):
        x, a = pooled(chance, (3, 8), bits)
        block = np.ones((chance.choice([1, 2, 8]), chance.randint(1, 3)), int)
        pattern = np.kron(np.eye(8 // len(block), dtype=int), block)
        matrix = numbers(chance, pattern.shape, chance.choice([1, 40, 70])) * pattern
        denominator = chance.choice([1, 15, 1 << 40])
        weights = weights_of(matrix, denominator, bits)
        ways.add(bool(weights.blocks.are_quicker))
        assert holds(x.in_blocks(weights), a @ matrix * Fraction(1, denominator))
    assert ways == {False, True}


@pytest.mark.parametrize("bits", POOLED_BITS)
def test_rows_with_few_ones_pick_their_weights(bits):
    chance, ways = random.Random(bits), set()
    for _ in range(40):
        is_one = np.zeros((2, 24), bool)
        for row, count in zip(is_one, chance.choice([(1, 1), (2, 2), (2, 1), (3, 3)]), strict=True):
            row[chance.sample(range(24), count)] = True
        matrix = numbers(chance, (24, 4), 70) * np.kron(np.eye(2, dtype=int), np.ones((12, 2), int))
        few = FewOnes.of(is_one)
        ways.add(few is None)
        biases, true = pooled(chance, (1, 4), bits)
        wanted = is_one.astype(object) @ matrix * Fraction(1, 7) + true
        assert few is None or holds(few.affine(weights_of(matrix, 7, bits), biases), wanted)
    assert ways == {False, True}
    assert FewOnes.of(np.arange(24) < np.array([[2], [1], [3]])) is None


@pytest.mark.parametrize("bits", POOLED_BITS)
@pytest.mark.parametrize("name", FUNCTIONS)
def test_functions_are_enclosed(name, bits):
    enclose, function, least = FUNCTIONS[name]
    enclose = functions.decay if name == "decay" else enclose
    chance, unit = random.Random(bits), Fraction(1, 1 << 50)
    sizes = [2, 6, 40, 100] if name == "decay" else [2, 6, 40]
    ranges = [(max(least, -size) << 50, size << 50) for size in sizes]
    centre = np.array([[chance.randint(*ends) for ends in ranges] for _ in range(20)], object)
    centre[0] = 1 << 50
    for radius in (0, 1 << 30, 1 << 47):
        found = enclose(Pooled(Integers.of(centre), Integers.of(radius), unit, bits))
        for step in (-radius, radius):
            assert holds(found, oracle(function, (centre + step) * unit))
        tight = Fraction(1, 1 << 14 if name in ("sigmoid", "normal") else 1 << bits - 12)
        assert radius or found.radius.measured.bound * found.unit < tight


@pytest.mark.parametrize("function", [functions.reciprocal, functions.inverse_root])
@pytest.mark.parametrize(("centre", "radius"), [(0, 0), (-5, 0), (5, 5), (5, 2)])
def test_nothing_is_said_near_a_pole(function, centre, radius):
    x = Pooled(Integers.of(np.array([[centre], [900]])), Integers.of(radius), Fraction(1), 23)
    with pytest.raises(functions.TooCoarse):
        function(x)


@pytest.mark.parametrize("bits", POOLED_BITS)
@pytest.mark.parametrize("kind", [Enclosure, Pooled])
def test_a_softmax_is_enclosed_where_it_is_steepest(kind, bits):
    unit, radius = Fraction(1, 1 << 10), np.array([[9, 9, 0, 50, 3]])
    centre = np.array([[0, 0, 7, 7, -99999], [5, -3000, 800, 1, 2]], object)
    found = Softmax((2, 3)).at(kind(Integers.of(centre), Integers.of(radius), unit, bits))
    for sides in product([-1, 1], repeat=5):
        powers = oracle(mpmath.exp, (centre + sides * radius) * unit)
        parts = powers[:, :2], powers[:, 2:]
        assert holds(found, np.hstack([part / part.sum(axis=1, keepdims=True) for part in parts]))


def random_network(chance, n):
    """With every kind of layer, half of them linear, and weights that are dense or sparse."""
    widths, layers = [n], []
    for number in range(depth := chance.randint(1, 7)):
        is_linear = number == depth - 1 or chance.random() < 0.5
        activation = "linear" if is_linear else chance.choice(ACTIVATIONS)
        sources = sorted({number, chance.randint(0, number)}, reverse=chance.random() < 0.5)
        read, width = sum(widths[source] for source in sources), chance.randint(2, 6)
        top, density = chance.choice([2, 1 << 30]), chance.choice([0, 0.15, 0.15, 1])
        rows = [
            [chance.randint(-top, top) * (chance.random() < density) for _ in range(read + 1)]
            for _ in range(width)
        ]
        more = {"auxiliary": True, "denominator": top * chance.choice([1, 1, 3])}
        if activation == "inverse_root":
            rows = [[*row[:-1], 200 * top] for row in rows]
        if activation == "leaky_relu":
            more["slope"] = [1, 10]
        if activation == "softmax":
            more["groups"] = [1, width - 1]
        if layers and chance.random() < 0.15:  # the sums of the layer before, or nearly
            last = layers[-1]
            sources, width, more["denominator"] = last["from"], widths[-1], last["denominator"]
            rows = [
                [*w, b + chance.choice([0, 0, 0, 1])]
                for w, b in zip(last["W"], last["b"], strict=True)
            ]
            activation, more = "linear", {key: more[key] for key in ("auxiliary", "denominator")}
        elif 0 not in sources and chance.random() < 0.4:
            more["products"] = [chance.choices(range(read), k=4) for _ in rows]
        if chance.random() < 0.15:
            variances, shifts = (chance.choices(range(1, 9), k=width) for _ in "vs")
            more["norm"] = {"variances": variances, "shifts": shifts, "denominator": 3}
        layers.append(layer(activation, sources, *rows, **more))
        widths.append(width)
    return Network.read(network(*layers, inputs=chance.choice(["pm1", "01"])), n, no_heartbeat)


@pytest.mark.parametrize("seed", range(3))
def test_outputs_agree_with_the_plain_evaluation(seed):
    chance, corners = random.Random(seed), np.array(list(product([-1, 1], repeat=4)), np.int8)
    widths = []
    for _ in range(25):
        evaluator = Evaluator(random_network(chance, 4), no_heartbeat)
        plain = evaluator.outputs(corners, 90)
        low, high = (end.array.astype(object) * plain.unit for end in (plain.low, plain.high))
        for bits in POOLED_BITS:
            found = evaluator.outputs(corners, bits)
            assert found.shape == plain.shape
            assert (found.low.array.astype(object) * found.unit <= high).all()
            assert (found.high.array.astype(object) * found.unit >= low).all()
            widths.append(found.radius.measured.bound * found.unit)
    assert np.median(widths) < 1e-5
