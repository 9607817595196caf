"""Claims about the inside of a network, against brute force in fractions."""

import pickle
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from layered_support import activated, random_network, target_from
from support import TOYS, corners

from cubecut import numeric, plot, proofs
from cubecut.exact import Layer, Network
from cubecut.exact.linear.separation import Inseparable, Separation
from cubecut.runtime import BadInput

RATIONAL = ("relu", "leaky_relu", "step")
N = 4
GATES = {"0.weight": [[1, 1, 0], [0, 0, 1]], "0.bias": [-1, 0], "2.weight": [[1, 1]]}
"""Its units are x1 & x2 and x3."""


def run(network, x, change=lambda number, values: values):
    """The sums and the values of each layer, from 1."""
    sums, values = [None], [[Fraction(max(v, 0) if network.inputs == "01" else v) for v in x]]
    for number, layer in enumerate(network.layers, 1):
        read = np.array([value for source in layer.sources for value in values[source]])
        W, b = (np.vectorize(Fraction, otypes=[object])(each) for each in (layer.W, layer.b))
        sums.append(W @ read + b)
        values.append(change(number, [activated(layer, z) for z in sums[-1]]))
    return sums, values


def some_place(network, seed):
    random = np.random.default_rng(seed)
    layer = int(random.integers(1, len(network.layers)))
    return layer, int(random.integers(1, network.widths[layer] + 1)), random


@pytest.mark.parametrize("seed", range(16))
def test_a_unit_fails_just_where_brute_force_says(seed):
    network = random_network(seed, N, RATIONAL)
    layer, unit, random = some_place(network, seed)
    own = [run(network, x)[0][layer][unit - 1] > 0 for x in corners(N)]
    flipped = random.permutation(1 << N)[: seed % 4]
    concept = target_from([[on != (i in flipped)] for i, on in enumerate(own)])
    found = numeric.inspect(network, concept, inside=f"{layer}.{unit}")
    assert bool(found.proof) == (not len(flipped))
    assert (found.errors.lower, found.errors.upper) == (len(flipped), len(flipped))
    assert f"unit {unit} of hidden layer {layer}" in proofs.check(found.certificate).statement


@pytest.mark.parametrize("kinds", [RATIONAL, ("sigmoid", "tanh")], ids=["kinked", "smooth"])
@pytest.mark.parametrize("seed", range(1, 13))
def test_a_direction_is_found_just_where_one_exists(seed, kinds):
    network = random_network(seed * 3 + (kinds != RATIONAL) + seed % 2, N, kinds)
    layer, _, random = some_place(network, seed)
    H = np.array([run(network, x)[1][layer] for x in corners(N)])
    own = H.astype(float) @ random.normal(size=H.shape[1])
    on = own > np.median(own) + 1e-6 if seed % 3 else random.integers(2, size=1 << N) > 0
    found = numeric.inspect(network, target_from([[bit] for bit in on]), inside=layer)
    points = np.vectorize(int, otypes=[object])(H * 2**320)
    exists = not isinstance(Separation(points, on).least_real_plane(), Inseparable)
    assert found.proof.verdict == ("proved" if exists else "refuted")
    assert proofs.check(found.certificate)
    if exists and found.direction.weight:
        margins = [found.direction.value(h) * (1 if y else -1) for h, y in zip(H, on, strict=True)]
        assert 0 < found.separability.margin * found.direction.weight <= min(margins)
    elif not exists:
        sides = found.separability.witness_ones, found.separability.witness_zeros
        assert [{on[row] for row, _ in side} for side in sides] == [{True}, {False}]
        means = [sum(weight * H[row] for row, weight in side) for side in sides]
        assert abs(means[0] - means[1]).max() <= (0 if kinds == RATIONAL else 1e-6)


@pytest.mark.parametrize("seed", range(12))
def test_an_interchange_fails_just_where_brute_force_says(seed):
    network = random_network(seed, 3, RATIONAL)
    network = network.head(0) if network.readout != "class" else network.heads(slice(0, 1))
    layer, unit, random = some_place(network, seed)
    w = random.integers(-2, 3, network.widths[layer]).astype(object) if seed % 2 else None
    w = w if w is not None and w.any() else np.eye(network.widths[layer], dtype=int)[unit - 1]
    threshold, failures = Fraction(network.readout == "value", 2), 0
    for first, second in product(corners(3), repeat=2):
        given = np.array(run(network, second)[1][layer])

        def change(number, values, given=given):
            step = Fraction(w @ (given - values), int(w @ w)) if number == layer else 0
            return [v + step * int(a) for v, a in zip(values, w, strict=True)] if step else values

        answer = run(network, first, change)[1][-1][0] > threshold
        failures += answer != ((second[0] > 0 and second[1] < 0) != (first[2] > 0))
    part = {"direction": w.tolist()} if seed % 2 else {"units": [unit]}
    readout = network.readout or "logit"
    found = numeric.interchange(
        network, "z ^ x3", z="x1 & ~x2", inside=layer, readout=readout, **part
    )
    assert (found.errors.lower, found.errors.upper, found.errors.of) == (failures, failures, 64)
    assert "pairs" in proofs.check(found.certificate).statement


def wide_gates(n=24):
    """The same two units among others that are not read, with weak weights on all other inputs."""
    random = np.random.default_rng(0)
    W = random.normal(size=(6, n)) / 100
    W[:2, :3] = [[2, 2, 0], [0, 0, 2]]
    hidden = Layer(W, np.array([-2, 0, 0, 0, 0, 0.0]), "relu", (0,))
    output = Layer(np.array([[1, 1, 0.1, 0.1, 0, 0]]), np.array([-0.5]), "linear", (1,))
    return Network((hidden, output), n, "pm1", "logit")


def test_claims_are_proved_on_more_inputs_than_can_be_listed():
    network = wide_gates()
    assert numeric.inspect(network, "x1 & x2", inside=(1, 1)).proof
    probe = numeric.inspect(network, "x1 & x2 | x3", inside=1)
    assert probe.direction.w[0] > 0 and probe.direction.w[1] > 0
    assert not numeric.separability(network, "x1 ^ x2", inside=1)
    for part in ({"units": [1]}, {"direction": [0.5, 0, 0, 0, 0, 0]}):
        found = numeric.interchange(network, "z | x3", z="x1 & x2", inside=1, **part)
        assert "on all 2^48 pairs" in proofs.check(found.certificate).statement
    wrong = numeric.interchange(network, "z | x3", z="x1 & x2", inside=1, units=[2])
    assert wrong.proof.verdict == "refuted"
    assert pickle.loads(pickle.dumps(wrong)).errors.lower == wrong.errors.lower >= 1


def test_a_rare_input_that_spoils_every_direction_is_found():
    """Its one unit is on where x1 is, unless all 30 inputs are true."""
    first = Layer(np.array([np.eye(30)[0], np.ones(30)]), np.array([0, -29.0]), "relu", (0,))
    second = Layer(np.array([[1.0, -2.0]]), np.zeros(1), "relu", (1,))
    output = Layer(np.ones((1, 1)), np.zeros(1), "linear", (2,))
    found = numeric.separability(Network((first, second, output), 30, "pm1"), "x1")
    assert found.proof.verdict == "refuted"
    assert found.X[found.witness_ones[0][0]].tolist() == [1] * 30


def test_inputs_that_sigmoids_cannot_tell_apart_rule_out_a_direction():
    network = Network.of_weights([[1.5, 0], [-0.3, 0]], [0.1, 0.2], [1, 1], 0, "pm1")
    assert numeric.separability(network, "x2").proof.verdict == "refuted"


def test_a_concept_may_be_a_number_of_tokens():
    options = {"inside": 1, "activation": "relu", "domain": "a:13, b:13"}
    found = numeric.interchange(
        TOYS / "mod13.npz", "z", z="(a+b) % 13", units=range(1, 97), **options
    )
    assert "the class (a' + b') % 13" in found.proof.statement
    assert found.proof and proofs.check(found.certificate)
    assert numeric.inspect(TOYS / "mod13.npz", "a < 5", **options).direction


def test_a_concept_that_is_a_comparison_stays_a_truth_value():
    pair = {"0.weight": [[-1, 1]], "2.weight": [[-1], [1]], "2.bias": [0.5, 0]}
    options = {"domain": "a:1bits, b:1bits", "inputs": "01", "activation": "relu"}
    assert numeric.inspect(pair, "a < b", **options).proof
    assert numeric.interchange(pair, "z", z="a < b", inside=1, units=[1], **options).proof


def test_names_are_those_of_the_model_or_name_every_input():
    run = numeric.train("a & b | c", hidden=2, epochs=1)
    assert numeric.inspect(run, "b & c", inside="1.1").target.reduced.positions == (1, 2)
    with pytest.raises(BadInput, match="which of its inputs 'd' is"):
        numeric.inspect(run, "d & e", inside="1.1")
    assert numeric.inspect(GATES, "a & b & (c | ~c)", inside="1.1", activation="relu").proof


def test_a_result_does_not_pass_for_one_about_the_whole_network():
    found = numeric.inspect(GATES, "x1 & x2", inside="1.1", activation="relu")
    assert repr(found) == "Inspection(unit 1 of hidden layer 1 of 3-2-1 ReLU on x1 & x2, proved)"
    with pytest.raises(BadInput, match="about a whole network"):
        plot.proof(found)


def test_an_interchange_past_the_limits_is_refused():
    wide = {"0.weight": np.ones((2049, 2)), "2.weight": np.ones((1, 2049))}
    with pytest.raises(BadInput, match="join the two runs"):
        numeric.interchange(wide, "z", z="x1", inside=1, units=[1], activation="relu")


def test_an_interchange_that_cannot_be_built_in_time_is_undecided():
    options = {"inside": 1, "activation": "relu", "time_limit": 1e-9}
    found = numeric.interchange(GATES, "z", z="x1", direction=[1, 2], **options)
    assert (found.proof.verdict, found.errors) == ("undecided", None)
    assert "Undecided" in str(found) and found.to_json()["errors"] is None


def test_a_sum_counts_the_inputs_of_its_own_side():
    found = numeric.interchange(
        GATES, "z == 2 or x3", z="sum - x3", inside=1, units=[1], activation="relu"
    )
    assert found.proof


def test_a_refutation_does_not_rest_on_the_coding():
    weights = {"0.weight": [[1, 1], [0, 1]], "0.bias": [-0.5, 0], "2.weight": [[1, 1]]}
    options = {"inside": "1.1", "activation": "relu"}
    with pytest.raises(BadInput, match=r"proved with .*01.*false with the default"):
        numeric.inspect(weights, "x1 | x2", **options)
    assert numeric.inspect(weights, "x1 | x2", inputs="pm1", **options).errors.lower == 2


@pytest.mark.parametrize(
    "target, options, cause",
    [
        ("x1", {"inside": 2}, "hidden layer must be from 1 to 1"),
        ("x1", {"inside": "1.3"}, "unit of hidden layer 1 must be from 1 to 2"),
        ("x1", {"inside": 1.1}, "as text"),
        ("x1", {"inside": "fc"}, "takes a hidden layer as 2"),
        (None, {"inside": 1}, "needs a target"),
        (["x1", "x2"], {"inside": 1}, "one output"),
        ("x1", {"inside": 1, "head": 1}, "no use"),
        ("b & c", {"inside": "1.1"}, "which of its inputs 'b' is"),
        ("b & x3", {"inside": 1}, "which of its inputs 'b' is"),
        ("2b + c >= 3", {"inside": 1}, "which of its inputs 'b' is"),
        ("b & c", {"inside": 1, "domain": "sum <= 2"}, "which of its inputs 'b' is"),
        (lambda x: None, {"inside": 1, "domain": "sum <= 2"}, "no target at any input"),
        ("0x8", {"inside": 1}, "the target has 2"),
    ],
)
def test_a_bad_place_or_concept_is_refused(target, options, cause):
    with pytest.raises(BadInput, match=cause):
        numeric.inspect(GATES, target, activation="relu", **options)


@pytest.mark.parametrize(
    "target, options, cause",
    [
        ("z | x3", {"z": "x1"}, "either units or a direction"),
        ("z | x3", {"z": "x1", "units": []}, "number of units"),
        ("z | x3", {"z": "x1", "direction": [0, 0]}, "not all 0"),
        ("z | x3", {"z": "x1", "units": [1], "unit": "x2"}, "unit is no option"),
        ("z | y", {"z": "x1", "units": [1]}, "y is none of"),
        ("z | x4", {"z": "x1", "units": [1]}, "x4 is no input"),
        ("z | x3x4", {"z": "x1", "units": [1]}, "x4 is no input"),
        ("z | X_4", {"z": "x1", "units": [1]}, "x4 is no input"),
        ("z | x\N{SUBSCRIPT FOUR}", {"z": "x1", "units": [1]}, "x4 is no input"),
        ("z | x3", {"z": "x0", "units": [1]}, "has x0"),
        ("x1 | x3", {"x1": "x2", "units": [1]}, "is taken"),
        ("x3", {"units": [1]}, "needs a concept"),
    ],
)
def test_a_bad_interchange_is_refused(target, options, cause):
    with pytest.raises(BadInput, match=cause):
        numeric.interchange(GATES, target, inside=1, activation="relu", **options)
