import itertools
import json
from collections import Counter
from functools import cache

import numpy as np
import pytest
from support import ROOT

from cubecut import exact, proofs
from cubecut.exact.atlases.classes import npn_classes
from cubecut.exact.sat.attempt import Effort, ask_rising, finish
from cubecut.exact.sat.outcomes import Refuted
from cubecut.exact.solving import cases
from cubecut.exact.solving.sigmoids import largest_parity_face, parallelogram_tree
from cubecut.runtime import BadInput
from cubecut.runtime.deadline import NEVER

ARCHITECTURES = list(itertools.product(("step", "relu", "sigmoid"), (False, True)))
ADDER = ["x1 ^ x3", "x2 ^ x4 ^ (x1 & x3)", "x2 & x4 | x1 & x3 & (x2 | x4)"]
MULTIPLIER = ["x1 & x3", "(x1 & x4) ^ (x2 & x3)", "x2 & x4 & ~(x1 & x3)", "x1 & x2 & x3 & x4"]


def solved(target, activation="step", shortcuts=False, **options):
    found = exact.solve(target, activation=activation, shortcuts=shortcuts, **options)
    verdict = proofs.check(proofs.Certificate.from_bytes(found.certificate.to_bytes()))
    assert verdict.statement == found.statement
    if found.network and found.target.n <= 12:
        X = exact.corners(found.target.n)
        signs = found.target.at(X)
        assert ((found.network(X) > 0) == (signs > 0))[signs != 0].all()
        assert found.network.widths[1] == found.width.upper
    return found


@pytest.mark.parametrize(
    ("activation", "shortcuts", "widths"),
    [
        ("relu", False, [2, 3, 3, 4]),
        ("step", True, [1, 1, 2, 2, 3, 3, 4]),
        ("sigmoid", False, [2, 2, 3, 3]),
        ("sigmoid", True, [1, 1, 2, 2]),
    ],
)
def test_parity(activation, shortcuts, widths):
    found = [solved(f"parity:{n}", activation, shortcuts) for n in range(2, 2 + len(widths))]
    assert [(f.width.lower, f.width.upper) for f in found] == [(k, k) for k in widths]


@pytest.mark.parametrize(
    ("targets", "plain", "with_shortcuts"),
    [
        (["a ^ b", "a & b"], 2, 1),
        (["xor:3", "majority:3"], 3, 1),
        (ADDER, 4, 2),
        (MULTIPLIER, 4, 1),
        (["P12", "P23"], 4, 2),
        (["P12", "P123"], 4, 2),
        (["P12", "P23", "P123"], 5, 3),
        (["P12", "P13", "P23"], 5, 3),
    ],
)
def test_shared_outputs(targets, plain, with_shortcuts):
    assert str(solved(targets).width) == str(plain)
    assert str(solved(targets, shortcuts=True).width) == str(with_shortcuts)


@pytest.mark.parametrize(
    ("n", "options", "by_width"),
    [
        (3, {"activation": "relu"}, {0: 1, 1: 5, 2: 7, 3: 1}),
        (3, {"shortcuts": True}, {0: 6, 1: 8}),
        (4, {"activation": "relu"}, {0: 1, 1: 14, 2: 146, 3: 61}),
        (4, {"shortcuts": True}, {0: 15, 1: 174, 2: 33}),
    ],
)
@pytest.mark.integration
def test_atlases(n, options, by_width, tmp_path):
    found = exact.atlas(n, out=tmp_path, workers=1, **options)
    assert (found.by_width, found.undecided, found.checked) == (by_width, 0, found.classes)
    assert exact.Atlas.load(tmp_path) == found
    with pytest.raises(BadInput):
        exact.atlas(n, out=tmp_path, workers=1)


def test_the_frozen_atlas_opens():
    found = exact.Atlas.load(ROOT / "tests/frozen/atlas-2")
    assert (found.by_width, found.architecture.activation) == ({0: 1, 1: 5, 2: 8}, "sigmoid")


@pytest.mark.parametrize("table", ["0672", "06b1", "07b6", "16ac", "179a", "1bd8", "1be4"])
def test_the_hardest_classes_for_sigmoids(table):
    width = 2 if table == "179a" else 3
    assert str(solved(f"0x{table}", "sigmoid").width) == str(width)
    assert str(solved(f"0x{table}", "sigmoid", True).width) == str(width - 1)


@pytest.mark.integration
def test_every_function_of_four_inputs_has_its_sigmoid_width(tmp_path):
    found = exact.atlas(4, activation="sigmoid", out=tmp_path / "atlas", workers=1)
    assert found.by_width == {0: 1, 1: 14, 2: 200, 3: 7}


@pytest.mark.integration
def test_ten_bit_parity_needs_five_steps_with_shortcuts():
    assert str(solved("parity:10", shortcuts=True, time_limit=600).width) == "5"


def as_function(n, answers):
    return exact.BooleanFunction(n, sum(1 << x for x in np.flatnonzero(answers).tolist()))


@pytest.mark.parametrize("seed", range(20))
def test_no_parallelograms_rule_out_what_two_sigmoids_compute(seed):
    """Least squares makes their function as tangled as it can."""
    rng, n = np.random.default_rng(seed), 4 + seed % 2
    X = np.column_stack([exact.corners(n), np.ones(1 << n)])
    first = np.tanh(X @ rng.normal(size=n + 1) * rng.choice([0.2, 1]))
    second = np.tanh(X @ np.linalg.lstsq(X, first)[0] / 3)
    others = X if seed % 3 else np.column_stack([second, X[:, -1]])
    residual = first - others @ np.linalg.lstsq(others, first)[0]
    assert finish(parallelogram_tree(as_function(n, residual > 0))) is None


@pytest.mark.parametrize("seed", range(20))
def test_no_rising_edges_rule_out_what_steps_with_shortcuts_compute(seed):
    rng, n, k = np.random.default_rng(seed), 4 + seed % 3, 1 + seed % 2
    X = np.column_stack([exact.corners(n), np.ones(1 << n)])
    votes = (X @ rng.normal(size=(n + 1, k)) > 0) @ rng.normal(size=k)
    function = as_function(n, votes > X @ np.linalg.lstsq(X, votes)[0])
    assert not isinstance(finish(ask_rising(function, k, Effort(NEVER))), Refuted)


@pytest.mark.parametrize("seed", range(10))
def test_the_largest_parity_face_is_that_of_brute_force(seed):
    rng = np.random.default_rng(seed)
    function = as_function(5, (exact.corners(5).prod(axis=1) > 0) ^ (rng.random(32) < seed / 20))
    faces = (function.on_face(f) for f in itertools.product((-1, 0, 1), repeat=5) if 0 in f)
    found = largest_parity_face(function, NEVER).function
    assert found.requires_every_edge and found.n == max(f.n for f in faces if f.requires_every_edge)


@pytest.mark.parametrize("seed", range(12))
def test_no_lower_bound_passes_a_random_networks_width(seed):
    """Whatever k units compute, with some targets hidden, needs no more than k."""
    rng = np.random.default_rng(seed)
    activation, shortcuts = ARCHITECTURES[seed % 4]
    X, k, outputs = exact.corners(4), 1 + seed % 3, 1 + (activation == "step") * (seed // 4)
    for _ in range(4):
        sums = X @ rng.normal(size=(4, k)) + rng.normal(size=k)
        hidden = np.maximum(sums, 0) if activation == "relu" else sums > 0
        logits = hidden @ rng.normal(size=(k, outputs))
        logits += shortcuts * X @ rng.normal(size=(4, outputs)) / 4
        rows = rng.random(16) < 0.9
        found = solved((X[rows], (logits > np.median(logits, axis=0))[rows]), activation, shortcuts)
        assert found.width.settled and found.width.upper <= k


@cache
def threshold_functions(n):
    """A row of answers for each. Weights up to 3 give all of them, for n <= 4."""
    sums = np.array(list(itertools.product(range(-3, 4), repeat=n))) @ exact.corners(n).T
    return np.unique(np.vstack([sums > bar for bar in range(-13, 13)]), axis=0)


@cache
def tables_within_reach(k, shortcuts):
    """For each layer of k steps on the 3-cube, which truth tables an output unit can make."""
    planes = threshold_functions(3)
    layers = itertools.combinations(planes[~planes[:, 0]], k)
    codes = np.array(
        [sum(on << p for p, on in enumerate(each)) + np.zeros(8, int) for each in layers]
    )
    codes += shortcuts * np.arange(8) << k
    tables = np.packbits(threshold_functions(k + 3 * shortcuts)[:, codes], 2, bitorder="little")
    reach = np.zeros((len(codes), 256), bool)
    reach[np.arange(len(codes)), tables[..., 0]] = True
    return np.unique(reach, axis=0)


@pytest.mark.parametrize("seed", range(24))
def test_shared_steps_against_brute_force(seed):
    """Each output has its own don't-cares, and may be constant or repeat another."""
    rng, shortcuts = np.random.default_rng(seed), bool(seed % 2)
    free = np.bitwise_and.reduce(rng.integers(256, size=(1 + seed % 3, 2 + seed % 4)))
    tables = rng.choice([0, 255, 0x66, 0x96, *rng.integers(256, size=8)], len(free)) & ~free
    fitting = (np.arange(256)[:, None] & ~free == tables).astype(int)
    sizes = range(2) if shortcuts else range(1, 4)
    enough = [k for k in sizes if (tables_within_reach(k, shortcuts) @ fitting).all(axis=1).any()]
    functions = [
        exact.BooleanFunction(3, int(t), int(f)) for t, f in zip(tables, free, strict=True)
    ]
    width = solved(functions, shortcuts=shortcuts).width
    assert width.settled
    assert enough == [k for k in sizes if k >= width.lower]


def test_laws_between_architectures():
    for table in npn_classes(3).tables.tolist():
        function = exact.BooleanFunction(3, table)
        width = {each: solved(function, *each).width.upper for each in ARCHITECTURES}
        assert all(width[kind, True] <= width[kind, False] for kind, _ in ARCHITECTURES)
        assert width["sigmoid", False] <= min(width["step", False], width["step", True] + 1)
        assert solved([function, function]).width.upper == width["step", False]


def test_the_fast_pivots_agree_with_the_exact_separation():
    rng, answers = np.random.default_rng(0), Counter()
    for _ in range(200):
        X = exact.corners(4)[rng.random(16) < 0.6]
        y = rng.random(len(X)) < 0.5
        rows = np.column_stack([X, np.ones(len(X), int)]) * np.where(y, 1, -1)[:, None]
        start = cases._Basis(np.eye(6, 5, dtype=np.int64), 1, np.full(5, -1))
        found = cases._solved(start, rows, np.arange(len(X)))
        assert isinstance(found, dict) != bool(exact.identify((X, y)))
        answers[isinstance(found, dict)] += 1
    assert min(answers[True], answers[False]) > 10


def test_unused_inputs_cost_nothing():
    found = solved(["x3 ^ x37", "x3 & x37"], "relu")
    assert (str(found.width), found.network.widths) == ("2", [37, 2, 2])


def test_a_short_limit_gives_checked_bounds():
    found = exact.solve("parity:12", shortcuts=True, time_limit=0.5)
    assert not found.settled and proofs.check(found.certificate)


@pytest.mark.parametrize(
    ("target", "options", "words"),
    [
        ("P12", {"activation": "gelu"}, "step, relu"),
        ("P12", {"activation": "tanh"}, "same minimum as sigmoids"),
        ("P12", {"shortcuts": "no"}, "true or false"),
        (
            "P12",
            {"shortcuts": True, "restriction": exact.Restriction(max_weight=1)},
            "only for steps",
        ),
        ("parity:17", {"activation": "relu"}, "up to 16 inputs"),
        (["x1"] * 33, {}, "up to 32 outputs"),
    ],
)
def test_refusals(target, options, words):
    with pytest.raises(BadInput, match=words):
        exact.solve(target, **options)


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("width(parity:4, activation=relu) == 3", "proved"),
        ("width(parity:4, shortcuts=true) > 2", "refuted"),
        ("width(P1,2, 'P1,2,3', Shortcuts = False, activation='step') <= 3", "refuted"),
        ("width(parity:4, activation=sigmoid) == 3", "proved"),
    ],
)
def test_claims(claim, verdict):
    decision = exact.verify(claim)
    assert decision.verdict == verdict and proofs.check(decision.certificate)


def test_commands(cubecut, tmp_path):
    found = cubecut("solve", "P12", "P123", "--shortcuts", "--out", "c.json", "--json").json
    assert found["width"] == {"lower": 2, "upper": 2} and found["cut_number"] is None
    assert "exactly 2" in cubecut("check", "c.json", "--json").json["statement"]
    (tmp_path / "net.json").write_text(json.dumps(found["network"]))
    seen = cubecut("inspect", tmp_path / "net.json", "P12", "P123", "--json").json
    assert (seen["proof"]["verdict"], seen["minimum"]["lower"]) == ("proved", 2)
    assert cubecut("verify", "width(P123) = 1", "--shortcuts").status == 0
    assert cubecut("solve", "parity:6", "--activation", "sigmoid", "--time-limit", 1).status == 3
    assert cubecut("solve", "P12", "--activation", "relu", "--all").status == 2
    assert cubecut("verify", "width(P12, relu) = 2").status == 2
    assert cubecut("atlas", "5", "--shortcuts", "--out", "a").status == 2
