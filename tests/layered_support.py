"""Random layered networks, and their answers by a brute force that shares nothing with cubecut."""

from fractions import Fraction

import mpmath
import numpy as np
from support import corners

from cubecut.exact import BooleanFunction, Layer, Network
from cubecut.exact.domains import Cube
from cubecut.exact.targets.target import Target

KINDS = ("relu", "leaky_relu", "step", "sigmoid", "tanh")


def random_network(seed, n, kinds=KINDS, widest=5):
    """With small whole weights for every third seed, so that ties occur."""
    random = np.random.default_rng(seed)
    readout = random.choice(["logit", "value", "class"])
    widths = [n, *random.integers(1, widest + 1, random.integers(1, 4))]
    widths.append(random.integers(1, 3) + (readout == "class"))
    layers = []
    for number, width in enumerate(widths[1:], 1):
        sources = [number - 1] + [s for s in range(number - 1) if random.random() < 0.25]
        weights = random.normal(size=(width, sum(widths[s] for s in sources) + 1))
        weights = np.round(weights * 1.5) if seed % 3 == 0 else weights
        kind = "linear" if number == len(widths) - 1 else str(random.choice(kinds))
        layers.append(Layer(weights[:, 1:], weights[:, 0], kind, tuple(sources), 0.25))
    return Network(tuple(layers), n, str(random.choice(["pm1", "01"])), str(readout))


def activated(layer, z):
    if layer.activation in ("sigmoid", "tanh"):
        with mpmath.workprec(400):
            x = mpmath.mpf(z.numerator) / z.denominator
            y = mpmath.tanh(x) if layer.activation == "tanh" else 1 / (1 + mpmath.exp(-x))
            return Fraction(int(y * 2**300), 2**300)
    slopes = {"relu": 0, "leaky_relu": Fraction(layer.slope), "linear": 1}
    if layer.activation == "step":
        return Fraction(z > 0)
    return z if z > 0 else z * slopes[layer.activation]


def true_outputs(network, x, units=None):
    values = [[Fraction(max(v, 0) if network.inputs == "01" else v) for v in x]]
    for number, layer in enumerate(network.layers, 1):
        read = [value for source in layer.sources for value in values[source]]
        sums = [
            Fraction(b) + sum(Fraction(w) * value for w, value in zip(row, read, strict=True))
            for row, b in zip(layer.W.tolist(), layer.b.tolist(), strict=True)
        ]
        is_whole = units is None or number == len(network.layers)
        values.append(
            [
                activated(layer, z) * (is_whole or (number, j) in units)
                for j, z in enumerate(sums, 1)
            ]
        )
    return values[-1]


def true_answers(network, x, units=None):
    outputs = true_outputs(network, x, units)
    if network.readout == "class":
        return [i == outputs.index(max(outputs)) for i in range(len(outputs))]
    return [z > Fraction(network.readout == "value", 2) for z in outputs]


def true_margin(network, x):
    outputs = true_outputs(network, x)
    if network.readout == "class":
        return sorted(outputs)[-1] - sorted(outputs)[-2]
    return min(abs(z - Fraction(network.readout == "value", 2)) for z in outputs)


def target_from(answers):
    n = len(answers).bit_length() - 1
    tables = (
        sum(int(a) << i for i, a in enumerate(column)) for column in zip(*answers, strict=True)
    )
    return Target(Cube(n), tuple(range(n)), tuple(BooleanFunction(n, table) for table in tables))


def own_answers(network):
    return [true_answers(network, x) for x in corners(network.n)]


def spoiled(answers, corner, readout):
    """With another target at one corner."""
    row = answers[corner]
    other = row[1:] + row[:1] if readout == "class" else [not row[0], *row[1:]]
    return [*answers[:corner], other, *answers[corner + 1 :]]
