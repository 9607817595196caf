"""The true answers, by brute force that shares nothing with the checker."""

from decimal import Decimal, localcontext
from fractions import Fraction
from functools import cache
from itertools import combinations_with_replacement, product

import numpy as np

RESTRICTIONS = [
    weights | origin | signs
    for weights in ({}, {"max_weight": 1})
    for origin in ({}, {"through_origin": True})
    for signs in ({}, {"nonnegative": True})
]


def corners(n):
    return [x[::-1] for x in product((-1, 1), repeat=n)]


def value(row, x):
    *weights, bias = row
    return sum(w * entry for w, entry in zip(weights, x, strict=True)) + bias


def targets(f):
    """For each corner 0, 1 or None."""
    table, specified = int(f["table"], 16), int(f.get("specified", "-1"), 16)
    return [table >> x & 1 if specified >> x & 1 else None for x in range(2 ** f["n"])]


def required_edges(f):
    wanted = targets(f)
    edges = [(x, x | 1 << j) for j in range(f["n"]) for x in range(len(wanted)) if not x >> j & 1]
    return [(x, y) for x, y in edges if {wanted[x], wanted[y]} == {0, 1}]


@cache
def sides(n, max_weight=None, through_origin=False, nonnegative=False):
    """A row of -1, 0 and +1 for each allowed plane. Up to 4 inputs, weights up to n give all."""
    most = max_weight or n
    weights = np.array(list(product(range(0 if nonnegative else -most, most + 1), repeat=n)))
    biases = [0] if through_origin else range(-n * most - 1, n * most + 2)
    sums = weights @ np.array(corners(n)).T
    rows = np.vstack([np.sign(sums + b) for b in biases]).astype(np.int8)
    return np.array([np.frombuffer(row, np.int8) for row in sorted(set(map(bytes, rows)))])


def cuts(f, restriction):
    """For each allowed plane, the required edges that it cuts, as bits."""
    signs = sides(f["n"], **restriction)
    found = np.zeros(len(signs), np.int64)
    for i, (x, y) in enumerate(required_edges(f)):
        found[signs[:, x] * signs[:, y] < 0] |= 1 << i
    return np.unique(found)


def most_edges(f, k, restriction):
    each, unions = cuts(f, restriction), np.zeros(1, np.int64)
    for _ in range(k - 1):
        unions = np.unique(unions[:, None] | each)
    return max(int(np.bitwise_count(unions | cut).max()) for cut in each) if k else 0


def cut_number(f, restriction):
    required = len(required_edges(f))
    return next(k for k in range(f["n"] + 1) if most_edges(f, k, restriction) == required)


@cache
def _tables(n, k, **restriction):
    """Of all networks with k steps."""
    if k == 0:
        return np.array([0, 2**2**n - 1])
    units = np.unique(sides(n, **restriction) > 0, axis=0)
    chosen = np.array(list(combinations_with_replacement(units, k)))
    codes = (chosen << np.arange(k)[:, None]).sum(axis=1)
    return np.unique([on[codes] @ (1 << np.arange(2**n)) for on in sides(k) > 0])


def width(f, restriction):
    """None if it is above 2."""
    table, specified = int(f["table"], 16), int(f.get("specified", "-1"), 16)
    fits = [(_tables(f["n"], k, **restriction) & specified == table).any() for k in range(3)]
    return fits.index(True) if any(fits) else None


@cache
def sigmoid(z):
    """To 60 digits."""
    with localcontext(prec=60):
        return Fraction(1 / (1 + (Decimal(-z.numerator) / z.denominator).exp()))


def activate(layer, z):
    match layer["activation"]:
        case "step":
            return Fraction(z > 0)
        case "relu":
            return max(z, Fraction(0))
        case "leaky_relu":
            return z if z > 0 else z * Fraction(*layer["slope"])
        case "sigmoid":
            return sigmoid(z)
        case "tanh":
            return 2 * sigmoid(2 * z) - 1
    return z


def outputs(net, x, units=None):
    """With `units`, all other hidden units are held at 0."""
    values = [[(entry + 1) // 2 if net["inputs"] == "01" else entry for entry in x]]
    for number, layer in enumerate(net["layers"], 1):
        read = [entry for source in layer["from"] for entry in values[source]]
        sums = [value([*w, b], read) for w, b in zip(layer["W"], layer["b"], strict=True)]
        own = [activate(layer, Fraction(z, layer["denominator"])) for z in sums]
        if units is not None and number < len(net["layers"]):
            own = [y if [number, unit] in units else 0 for unit, y in enumerate(own, 1)]
        values.append(own)
    return values[-1]
