"""Values and bounds of layered networks agree with exact arithmetic."""

import random
import re
from fractions import Fraction
from functools import cache
from itertools import combinations_with_replacement, product

import pytest
from face_bounds import lower_bound, random_hints

from cubecut.proofs.checker.arithmetic.enclosures import Enclosure
from cubecut.proofs.checker.arithmetic.integers import Integers
from cubecut.proofs.checker.arithmetic.series import sigmoid_between
from cubecut.proofs.checker.networks.activations import Kinked, Sigmoid, Step
from cubecut.proofs.checker.networks.network import Network

from . import truth
from .forging import (
    about_network,
    accepts,
    function,
    layer,
    network,
    no_heartbeat,
    right,
    statement,
    target,
    wrong,
)

N = 3
CORNERS = truth.corners(N)
KINKED, SMOOTH = ("step", "relu", "leaky_relu", "linear"), ("sigmoid", "tanh")
TINY = Fraction(1, 10**50)  # more than the error of `truth.sigmoid`


def random_network(chance, activations, depth):
    """Its weights are small, so that ties are common."""
    readout = chance.choice(["logit", "value", "class"])
    widths, layers = [N], []
    for activation in [*chance.choices(activations, k=depth), "linear"]:
        sources = chance.sample(range(len(widths)), chance.randint(1, min(len(widths), 2)))
        if chance.random() < 0.6 and len(layers) not in sources:  # otherwise that layer is unused
            sources[0] = len(layers)
        read = sum(widths[source] for source in sources)
        widths.append(chance.randint(2 if readout == "class" else 1, 3))
        rows = [[chance.randint(-2, 2) for _ in range(read + 1)] for _ in range(widths[-1])]
        layers.append(layer(activation, sources, *rows, denominator=chance.choice([1, 1, 2, 3])))
        if activation == "leaky_relu":
            layers[-1]["slope"] = chance.choice([[-3, 2], [1, 4], [3, 1]])
    return network(*layers, inputs=chance.choice(["pm1", "01"]), readout=readout)


def answers_and_margin(net, x, units):
    outputs = truth.outputs(net, x, units)
    if net["readout"] == "class":
        best, second, *_ = sorted(outputs, reverse=True)
        return [i == outputs.index(best) for i in range(len(outputs))], best - second
    threshold = Fraction(1, 2) if net["readout"] == "value" else 0
    return [y > threshold for y in outputs], min(abs(y - threshold) for y in outputs)


def target_of(rows):
    tables = [sum(on << x for x, on in enumerate(column)) for column in zip(*rows, strict=True)]
    return target(*(function(N, table) for table in tables))


@cache
def networks_and_answers(activations):
    chance, found = random.Random(0), []
    for number in range(24):
        net = random_network(chance, activations, number % 3)
        hidden = [
            [i, j + 1]
            for i, each in enumerate(net["layers"][:-1], 1)
            for j in range(len(each["b"]))
        ]
        units = chance.sample(hidden, len(hidden) * 2 // 3) if number % 4 == 1 else None
        rows, margins = zip(*(answers_and_margin(net, x, units) for x in CORNERS), strict=True)
        found.append((net, {} if units is None else {"units": units}, rows, min(margins)))
    return found


def with_one_wrong(rows, corner, net):
    row = rows[corner]
    changed = [*row[1:], row[0]] if net["readout"] == "class" else [*row[:-1], not row[-1]]
    return target_of([*rows[:corner], changed, *rows[corner + 1 :]])


ALL_CORNERS_BOUNDED = [1, 2, 3, 0, 0, 3, 0, 0, 3, 2, 0, 0, 2, 0, 0]
TREES = [[-1], [0], [2, -1, 3, 0, -1], ALL_CORNERS_BOUNDED]


@pytest.mark.parametrize("activations", [KINKED, KINKED + SMOOTH * 2], ids=["kinked", "smooth"])
def test_no_tree_proves_a_network_that_is_wrong_at_one_corner(activations):
    for number, (net, units, rows, _) in enumerate(networks_and_answers(activations)):
        wanted = with_one_wrong(rows, number * 3 % 8, net)
        for tree, count in zip(TREES, (1, len(rows[0])) * 2, strict=True):
            claim = right(*[tree] * count, precision=1 + number % 5, **units)
            assert not accepts(about_network(wanted, net, claim)), (wanted, net, claim)


@pytest.mark.parametrize("activations", [KINKED, KINKED + SMOOTH * 2], ids=["kinked", "smooth"])
def test_a_stated_margin_is_never_above_the_true_one(activations):
    for net, units, rows, margin in networks_and_answers(activations):
        for tree in TREES:
            text = statement(about_network(target_of(rows), net, right(tree, **units)))
            if activations == KINKED and tree in ([-1], ALL_CORNERS_BOUNDED):
                assert text, (net, tree)
            for stated in re.findall(r"margin of at least (.*)\.$", text or ""):
                assert 0 < Fraction(stated) <= margin + TINY, (net, tree)


@pytest.mark.parametrize("activations", [KINKED, KINKED + SMOOTH * 2], ids=["kinked", "smooth"])
def test_a_network_is_called_wrong_only_where_it_is(activations):
    for number, (net, units, rows, _) in enumerate(networks_and_answers(activations)):
        corner = number * 3 % 8
        if not units:
            wanted = with_one_wrong(rows, corner, net)
            for x in CORNERS[corner % 2 :: 2]:
                is_called_wrong = accepts(about_network(wanted, net, wrong(x, precision=1)))
                if x != CORNERS[corner] or activations == KINKED:
                    assert is_called_wrong == (x == CORNERS[corner]), (wanted, net, x)


def test_a_target_reads_just_the_inputs_of_its_support():
    for support, j, tree in product(([1], [3], [1, 3], [2, 3]), range(N), TREES):
        x_j = network(layer("linear", [0], [int(i == j) for i in range(N + 1)]))
        last_input = function(1, 0b10) if len(support) == 1 else function(2, 0b1100)
        document = about_network(target(last_input, n=N, support=support), x_j, right(tree))
        if j + 1 != support[-1] or tree in ([-1], ALL_CORNERS_BOUNDED):
            assert accepts(document) == (j + 1 == support[-1]), document


@cache
def sums_over_faces(activations, depth):
    """A network, a face, weights for its outputs, and the least of their sum on the face."""
    chance, found = random.Random(depth), []
    for _ in range(40):
        net = random_network(chance, activations, depth)
        face = chance.choices([-1, 0, 0, 0, 1], k=N)
        inside = product(*([fixed] if fixed else [-1, 1] for fixed in face))
        weights = [chance.choice([-2, -1, 1, 2]) for _ in net["layers"][-1]["b"]]
        sums = [truth.value([*weights, 0], truth.outputs(net, x)) for x in inside]
        found += [(net, face, weights, min(sums)), (net, face, [-w for w in weights], -max(sums))]
    return found


@pytest.mark.parametrize("depth", [1, 3])
@pytest.mark.parametrize(
    "activations", [("relu", "leaky_relu"), KINKED + SMOOTH], ids=["relu", "any"]
)
def test_a_bound_is_below_every_corner_of_its_face(activations, depth):
    """With few bits, an error in the last place shows."""
    chance = random.Random(0)
    for net, face, weights, least in sums_over_faces(activations, depth):
        read, bits = Network.read(net, N, no_heartbeat), chance.choice([3, 5, 22, 64])
        for hints in (None, *(random_hints(face.count(0), read.widths[1], chance) for _ in "ab")):
            bound = lower_bound(read, face, weights, hints, bits)
            assert bound <= least + TINY, (net, face, weights, hints)


def test_the_sigmoid_is_enclosed_tightly():
    for bits in (1, 2, 3, 6, 20):
        whole = 2**bits
        for x in [*range(-20, 21), *range(-(bits + 2) * whole, (bits + 2) * whole, whole // 2)]:
            low, high = sigmoid_between(x, bits)
            assert low <= whole * truth.sigmoid(Fraction(x, whole)) <= high <= low + 2, (x, bits)


def test_the_sigmoid_is_enclosed_where_one_rounding_decides():
    """At these points, it is just below a point of the grid."""
    for bits, x in ((12, 3858), (13, 8051), (14, 13845)):
        low, high = sigmoid_between(x, bits)
        assert low <= 2**bits * truth.sigmoid(Fraction(x, 2**bits)) <= high, (x, bits)


ONE = 1 << 12
GRAPHS = {
    "relu": (Kinked(Fraction(0)), lambda z: max(z, 0)),
    "absolute value": (Kinked(Fraction(-3, 2)), lambda z: max(z * Fraction(-3, 2), z)),
    "steep": (Kinked(Fraction(7, 2)), lambda z: min(z * Fraction(7, 2), z)),
    "step": (Step(), lambda z: int(z > 0)),
    "sigmoid": (Sigmoid(1), truth.sigmoid),
    "tanh": (Sigmoid(2), lambda z: 2 * truth.sigmoid(2 * z) - 1),
}
ENDS = [-12 * ONE, -7001, -4100, -1, 0, 1, 3001, 6100, 12 * ONE]


def holds(enclosure, number):
    low, high = (int(end.array.item()) * enclosure.unit for end in (enclosure.low, enclosure.high))
    return low - TINY <= number <= high + TINY


@pytest.mark.parametrize("bits", [4, 22])
@pytest.mark.parametrize("name", GRAPHS)
def test_an_activation_stays_within_its_values_and_its_strip(name, bits):
    activation, graph = GRAPHS[name]
    for low, high in combinations_with_replacement(ENDS, 2):
        sums = Enclosure.between(
            Integers.of([[low]]), Integers.of([[high]]), Fraction(1, ONE), bits
        )
        values, strip = activation.at(sums), activation.strip(sums)
        inside = {*range(low, high, (high - low) // 8 + 1), *(z for z in ENDS if low <= z <= high)}
        for z in (Fraction(z, ONE) for z in inside):
            assert holds(values, graph(z)) and holds(strip.values, graph(z)), (low, high, z)
            slope = int(strip.slope.centre.array.item()) * strip.slope.unit
            assert holds(strip.offset, graph(z) - slope * z), (low, high, z)
