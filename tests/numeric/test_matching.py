"""Units are matched whatever their order, scale and sign, and each gets the change that it had."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import TOYS

from cubecut import exact, numeric
from cubecut.exact import Network
from cubecut.exact.targets.target import Target
from cubecut.numeric.describing.changes import LayerPair, behaviours
from cubecut.numeric.describing.splits import splits_of
from cubecut.numeric.differences.matching import matched
from cubecut.runtime.deadline import NEVER

SIGN_REVERSED = {"sigmoid": (-1, 1), "step": (-1, 1), "tanh": (-1, 0), "square": (1, 0)}
"""With its plane reversed, a unit's value v becomes this multiple of v, plus this constant."""


def pairs_of(a, b):
    old, new, _ = behaviours(a, b, Target.answers_of(a))
    return matched(old, new, NEVER)


def random_arrays(random, widths):
    sizes = zip(widths[1:], widths, strict=False)
    return [(random.normal(size=size), random.normal(size=size[0])) for size in sizes]


def toy(name):
    return numeric.as_network(TOYS / f"{name}.npz", activation="relu")


def arrays_of(network):
    return [(layer.weights.copy(), layer.biases.copy()) for layer in network.layers]


def disguised(arrays, activation, random):
    """The same function, and for each hidden layer the old unit that stands in each place."""
    arrays, orders = list(arrays), []
    for k in range(len(arrays) - 1):
        (W, b), (V, c) = arrays[k : k + 2]
        order, scale = random.permutation(len(b)), np.ones(len(b))
        gain, shift = np.ones(len(b)), np.zeros(len(b))
        if activation == "relu":
            scale = gain = np.exp(random.normal(size=len(b)))
        else:
            is_reversed = random.random(len(b)) < 0.5
            scale[is_reversed] = -1
            gain[is_reversed], shift[is_reversed] = SIGN_REVERSED[activation]
        arrays[k] = (W * scale[:, None])[order], (b * scale)[order]
        arrays[k + 1] = (V / gain)[:, order], c - V / gain @ shift
        orders.append(order)
    return arrays, orders


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.sampled_from(["relu", *SIGN_REVERSED]), st.sampled_from([5, 24]))
def test_a_disguised_copy_has_all_units_kept_at_no_angle(seed, activation, n):
    random = np.random.default_rng(seed)
    arrays = random_arrays(random, [n, *random.integers(3, 7, random.integers(1, 4)), 2])
    copy, orders = disguised(arrays, activation, random)
    a, b = Network.chain(arrays, activation, "pm1"), Network.chain(copy, activation, "pm1")
    X = random.choice([-1.0, 1.0], (20, n))
    assert np.allclose(a(X), b(X))
    pairs = pairs_of(a, b.in_coding("01") if seed % 2 else b)
    assert {(pair.change, pair.angle_degrees or 0) for pair in pairs} == {("kept", 0)}
    assert all(orders[0][pair.b - 1] == pair.a - 1 for pair in pairs if pair.layer == 1)


def test_near_twins_that_change_places_are_told_apart():
    before = toy("before")
    order = np.arange(32)
    order[[4, 23]] = 23, 4
    (W, b), (V, c) = arrays_of(before)
    pairs = pairs_of(before, Network.chain([(W[order], b[order]), (V[:, order], c)], "relu"))
    assert [(pair.b - 1, pair.angle_degrees) for pair in pairs] == [(k, 0) for k in order]


def test_a_steeper_sigmoid_is_kept():
    arrays = random_arrays(np.random.default_rng(1), [6, 5, 1])
    steep = [(20 * arrays[0][0], 20 * arrays[0][1]), arrays[1]]
    pairs = pairs_of(Network.chain(arrays, "sigmoid"), Network.chain(steep, "sigmoid"))
    assert {(pair.change, pair.angle_degrees) for pair in pairs} == {("kept", 0)}


def test_a_reversed_relu_is_another_unit():
    a, b = (Network.of_weights([[s, s]], [0], [1], 0, activation="relu") for s in (1, -1))
    assert [pair.change for pair in pairs_of(a, b)] == ["dropped", "recruited"]


def test_a_light_fine_tuning_keeps_most_units_in_their_places():
    pairs = pairs_of(toy("before"), toy("after"))
    assert all(pair.a == pair.b for pair in pairs)
    assert [pair.a for pair in pairs if pair.change != "kept"] == [1, 2, 8, 11]


def test_two_seeds_are_matched_by_what_their_units_do():
    pairs = pairs_of(toy("before"), toy("before-other-seed"))
    assert sum(pair.a == pair.b for pair in pairs) < 8
    assert Counter(pair.change for pair in pairs)["kept"] > 20


def test_pruned_units_are_dropped_and_have_no_partner():
    whole = toy("parity30-deep")
    gone = [(1, 2), (1, 40), (2, 7)]
    pruned = whole.only([unit for unit in whole.hidden_units if unit not in gone])
    pairs = pairs_of(whole, pruned)
    alone = [(pair.layer, pair.a, pair.change) for pair in pairs if pair.b is None]
    assert alone[:2] == [(1, 2, "dropped"), (1, 40, "dropped")]
    assert [(layer, change) for layer, _, change in alone[2:]] == [(2, "dropped")]
    added = [(pair.b_layer, pair.b, pair.change) for pair in pairs_of(pruned, whole) if not pair.a]
    assert added[:2] == [(1, 2, "recruited"), (1, 40, "recruited")]


def test_a_unit_that_nothing_reads_any_more_is_dropped():
    a, b = (Network.of_weights([[1, 0], [0, 1]], [0, 0], [1, vote], 0) for vote in (1, 0))
    assert [(pair.b, pair.change) for pair in pairs_of(a, b)] == [(1, "kept"), (2, "dropped")]


def test_a_unit_that_is_on_at_one_corner_of_many_is_not_idle():
    W = np.ones((1, 40))
    a, b = (Network.of_weights(W, [bias], [1], 0, activation="relu") for bias in (-39, -41))
    assert [pair.change for pair in pairs_of(a, b)] == ["dropped"]


def test_at_different_depths_the_layers_are_found():
    arrays = random_arrays(np.random.default_rng(2), [5, 4, 1])
    passing_on = (np.eye(5), np.ones(5))  # x + 1, which a ReLU leaves as it is
    first = (arrays[0][0], arrays[0][1] - arrays[0][0].sum(axis=1))
    deeper = Network.chain([passing_on, first, arrays[1]], "relu")
    pairs = pairs_of(Network.chain(arrays, "relu"), deeper)
    assert [(p.a, p.b_layer, p.b, p.change) for p in pairs] == [
        *((k, 2, k, "kept") for k in range(1, 5)),
        *((None, 1, k, "recruited") for k in range(1, 6)),
    ]


@pytest.mark.parametrize("n", [2, 3, 4, 7])
def test_the_masks_of_a_sweep_give_the_same_changes(n):
    random, target = np.random.default_rng(n), Target.of(exact.boolean_function(f"parity:{n}"))
    start = random_arrays(random, [n, 200, 1])
    end = [(W + 0.3 * random.normal(size=W.shape), b) for W, b in start]
    before, after = (
        splits_of(each[0][0][None], each[0][1][None], target)[0] for each in (start, end)
    )
    (old,), (new,), _ = behaviours(
        *(Network.chain(each, "sigmoid") for each in (start, end)), target
    )
    layers = LayerPair(old, new)
    changes = [layers.change(unit, unit) for unit in range(200)]
    assert changes == after.changes_since(before)
    assert set(changes) >= {"kept", "turned", "dropped"}
