"""Reference data, generators of test cases, and a brute force that shares nothing with cubecut."""

import base64
import json
from functools import cache
from itertools import combinations, product
from pathlib import Path

import numpy as np
from hypothesis import strategies as st

from cubecut.exact import BooleanFunction, Plane, Restriction

ROOT = Path(__file__).parent.parent
DATA = ROOT / "examples" / "data"
TOYS, REPORTED = DATA / "toys", ROOT / "tests" / "app" / "reported"
FAULTS = ROOT / "tests" / "app" / "faults"
FROZEN = ROOT / "tests" / "frozen"
RETRAINING = json.loads((DATA / "retraining.json").read_text())
REPRESENTATIONS = json.loads((DATA / "representations.json").read_text())
PATERSON = [
    (1, 1, 1, 3, 3, -4),
    (-2, -2, -2, 3, 3, -1),
    (3, 3, 3, 1, 1, -4),
    (-1, -1, -1, 3, 3, 6),
    (3, 3, 3, 1, 1, 8),
]
RESTRICTIONS = [
    Restriction(max_weight=most, through_origin=origin, nonnegative=nonnegative)
    for most, origin, nonnegative in product((None, 1), (False, True), (False, True))
]
_HEADS = ["0b01-1-110", "0b1-101001", "majority:3"]
# Options of `train` that between them take every branch of the kernels.
VARIANTS = [
    {"activation": "relu", "target": "parity:5", "loss": "hinge", "weight_decay": 0.01},
    {"activation": "relu", "target": "P12", "optimizer": "adam", "shortcuts": True},
    {"activation": "tanh", "target": _HEADS, "optimizer": "adam", "weight_decay": 0.02},
    {"activation": "leaky_relu", "target": _HEADS, "optimizer": "sgd", "shortcuts": True},
    {"target": _HEADS, "shortcuts": True, "loss": "mse"},
    {"target": _HEADS[:2], "optimizer": "sgd", "loss": "hinge", "weight_decay": 0.01},
    {"activation": "relu", "batch": 4, "weight_decay": 0.01},
    {"target": _HEADS, "batch": 3, "optimizer": "adam", "shortcuts": True},
    {"hidden": (5, 3), "target": "parity:5", "weight_decay": 0.01},
    {"hidden": (3, 5, 2), "target": _HEADS, "optimizer": "sgd", "shortcuts": True, "loss": "mse"},
    {"hidden": (2, 3, 6), "target": _HEADS, "batch": 3, "optimizer": "adam", "shortcuts": True},
    {"hidden": (6, 4), "activation": "relu", "loss": "hinge"},
    {"hidden": (4, 1), "activation": "tanh", "target": _HEADS[:2], "optimizer": "adam"},
    {"hidden": (4, 5), "activation": "leaky_relu", "optimizer": "sgd", "target": "P123"},
]


@st.composite
def functions(draw, least=1, most=3, partial=True):
    n = draw(st.integers(least, most))
    targets = st.sampled_from([0, 1, 0, 1, None] if partial and draw(st.booleans()) else [0, 1])
    values = draw(st.lists(targets, min_size=1 << n, max_size=1 << n))
    table = sum(1 << i for i, value in enumerate(values) if value)
    return BooleanFunction(n, table, sum(1 << i for i, value in enumerate(values) if value is None))


def planes(n, numbers=None):
    numbers = st.integers(-4, 4) if numbers is None else numbers
    return st.builds(Plane, st.lists(numbers, min_size=n, max_size=n), numbers)


def corners(n):
    return [x[::-1] for x in product((-1, 1), repeat=n)]


@cache
def sign_patterns(n, restriction=RESTRICTIONS[0]):
    """The sides of all corners, for every allowed plane with weights up to n, ties included."""
    most = restriction.max_weight or n
    weights = np.array(
        list(product(range(0 if restriction.nonnegative else -most, most + 1), repeat=n))
    )
    biases = [0] if restriction.through_origin else range(-n * most - 1, n * most + 2)
    values = weights @ np.array(corners(n)).T
    return np.unique(np.vstack([np.sign(values + b) for b in biases]), axis=0)


def required_edges(f):
    targets = [f(*x) for x in corners(f.n)]
    pairs = combinations(range(1 << f.n), 2)
    return [
        (x, y) for x, y in pairs if (x ^ y).bit_count() == 1 and {targets[x], targets[y]} == {0, 1}
    ]


def brute_most_edges(f, k, restriction=RESTRICTIONS[0]):
    edges = required_edges(f)
    cuts = {
        sum(1 << i for i, (x, y) in enumerate(edges) if signs[x] * signs[y] < 0)
        for signs in sign_patterns(f.n, restriction).tolist()
    }
    unions = np.zeros(1, np.int64)
    for _ in range(k - 1):
        unions = np.unique(unions[:, None] | list(cuts))
    return max(int(np.bitwise_count(unions | cut).max()) for cut in (cuts if k else [0]))


def brute_cuts_in_blocks(f, k, blocks):
    """Do k planes cut all required edges, if each treats corners with equal block sums alike?"""
    sums = np.add.reduceat(corners(f.n), np.cumsum([0, *blocks[:-1]]), axis=1).tolist()
    alike = [sums.index(point) for point in sums]
    splits = {tuple(on) for on in sign_patterns(f.n) > 0 if (on == on[alike]).all()}
    return any(
        all(any(on[x] != on[y] for on in chosen) for x, y in required_edges(f))
        for chosen in combinations(splits, min(k, f.n))
    )


def brute_cut_number(f, restriction=RESTRICTIONS[0]):
    return next(
        k for k in range(f.n + 1) if brute_most_edges(f, k, restriction) == len(required_edges(f))
    )


@cache
def computable(n, k, restriction=RESTRICTIONS[0]):
    """The truth tables of all networks with at most k <= 3 hidden units."""
    if k == 0:
        return np.array([0, (1 << (1 << n)) - 1])
    units = np.unique(sign_patterns(n, restriction) > 0, axis=0)
    codes = np.array(list(combinations(np.vstack([units, 0 * units[:3]]), k)))
    codes = np.unique((codes << np.arange(k)[:, None]).sum(axis=1), axis=0)
    outputs = np.unique(sign_patterns(k) > 0, axis=0)
    return np.unique([output[codes] @ (1 << np.arange(1 << n)) for output in outputs])


def brute_width(f, restriction=RESTRICTIONS[0]):
    """For up to 3 inputs. 4 stands for "more than 3"."""
    specified = (1 << (1 << f.n)) - 1 - f.dont_care
    return next(
        (k for k in range(4) if (computable(f.n, k, restriction) & specified == f.table).any()), 4
    )


def assert_holds_all_of(written, stored):
    """A document of today has every fact of one that a release stored, in today's form."""
    if isinstance(stored, dict) and "W1" in stored:
        hidden = {"W": stored["W1"], "b": stored["b1"]}
        hidden["activation"] = stored.get("activation", written["layers"][0]["activation"])
        stored = {"layers": [hidden, {"W": [stored["w2"]], "b": [stored["b2"]]}]}
    elif isinstance(stored, dict) and "outputs" in written and "outputs" not in stored:
        written = written | written["outputs"][0]
    if isinstance(stored, dict):
        for key in stored.keys() - {"version", "exact", "n"}:
            assert_holds_all_of(written[key], stored[key])
    elif isinstance(stored, list):
        for pair in zip(written, stored, strict=True) if isinstance(written, list) else ():
            assert_holds_all_of(*pair)
        if isinstance(written, str):  # doubles, packed
            assert np.frombuffer(base64.b64decode(written), "<f8").tolist() == stored
        assert isinstance(written, list | str)
    else:
        assert written == stored
