from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import planes

from cubecut import exact, numeric
from cubecut.exact import Network
from cubecut.exact.models.graphs import blocks, tensors
from cubecut.exact.models.graphs.graph import Graph
from cubecut.exact.models.graphs.passes import finished
from cubecut.numeric.api.networks import reading_of
from cubecut.runtime import BadInput
from cubecut.runtime.options import ModelOptions

RNG = np.random.default_rng(0)
W, B, V, C, X = (RNG.normal(size=shape) for shape in [(2, 2), 2, (2, 2), 2, (9, 2)])
XOR = numeric.sharpen(exact.solve("P12").network).network


def test_square_layouts_follow_the_source():
    expected = np.tanh(X @ W.T + B) @ V.T + C
    keras = [W.T, B, V.T, C]
    state = {"2.bias": C, "2.weight": V, "0.bias": B, "0.weight": W}
    named = {
        "hidden2out.weight": V,
        "hidden2out.bias": C,
        "in2hidden.weight": W,
        "in2hidden.bias": B,
    }
    columns = numeric.as_network(keras, activation="tanh", layout="columns")
    assert np.allclose(columns(X), expected, rtol=1e-13)
    for model in (state, named, {"epoch": 3, "state_dict": state}):
        layers = ["in2hidden", "hidden2out"] if model is named else None
        network = numeric.as_network(model, activation="tanh", layers=layers)
        assert np.allclose(network(X), expected, rtol=1e-13)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ([W, B * np.nan, V, C], "layer 1.*nan"),
        ({"a.weight": W, "b.weight": V}, "do not tell"),
        ({"0.weight": W, "1.running_mean": B, "2.weight": V}, "running_mean"),
        ("model.pt", "model.pt"),
        ({"0.weight": W, "1.weight": B, "1.bias": B, "2.weight": V}, "'1'.* no linear layer"),
        ({"conv.weight": np.ones((2, 1, 3)), "fc.weight": V}, "'conv'"),
        ({"fc1.weight": W, "fc2.weight": V, "temperature": 2}, "'temperature'"),
        ({"fc1.weight": W, "fc2.weight": np.ones((1, 4))}, "skip connections"),
        ({"fc1.weight": W, "fc2.weight": V[:1], "lin.weight": W[:1]}, "do not tell"),
        ({"fc1.weight": W, "fc2.weight": V, "skip.weight": W}, "beside other layers"),
        ({"teacher": {"0.weight": W}, "student": {"0.weight": V}}, "both 'teacher' and 'student'"),
        ({"0.weight": W, "0.bias": np.ones(3)}, "bias of shape"),
        ({"0.weight": W * 1j}, "real numbers"),
        ({"0.weight": [[0.0] * 10**5] * 10**5}, "number of weights"),
        ({"0.weight": np.broadcast_to(0.0, (10**6, 10**6))}, "number of weights"),
        ({"W1": W, "b1": B, "w2": V, "b2": [0]}, "each output needs"),
    ],
)
def test_refusals(model, message):
    with pytest.raises(BadInput, match=message):
        numeric.as_network(model, activation="sigmoid")


def state_of(**shapes):
    rng = np.random.default_rng(1)
    return {f"{name}.weight": rng.normal(size=shape) for name, shape in shapes.items()}


def weights_of(network):
    return [layer.W.tolist() for layer in network.layers]


@pytest.mark.parametrize(
    "names",
    [
        ("0", "2", "10"),
        ("module.net.0", "module.net.3", "module.net.6"),
        ("fc1", "fc2", "fc10"),
        ("input", "hidden", "output"),
        ("layers.0", "layers.1", "head"),
        ("encoder.0", "encoder.2", "decoder.0"),
    ],
)
def test_square_layers_go_by_their_names_and_a_note_says_so(names):
    state = state_of(**dict.fromkeys(names, (2, 2)))
    for keys in (sorted(state), sorted(state, reverse=True)):
        found = reading_of({key: state[key] for key in keys}, ModelOptions(activation="relu"))
        assert weights_of(found.network) == [matrix.tolist() for matrix in state.values()]
        assert found.assumed["layers"] == list(names)


def test_shapes_that_fit_one_way_need_no_names_and_no_note():
    found = reading_of(state_of(a=(1, 4096), b=(4096, 64)), ModelOptions(activation="sigmoid"))
    assert (found.network.name, found.assumed) == ("64-4096-1 sigmoid", {})
    assert (found.notes, found.network.readout) == ((), None)


def test_two_heads_are_not_the_logits_of_one_classifier():
    state = state_of(body=(4, 2), total=(1, 4), carry=(1, 4))
    network = numeric.as_network(state, activation="relu")
    hidden = np.maximum(X @ state["body.weight"].T, 0)
    heads = np.vstack([state["total.weight"], state["carry.weight"]])
    assert np.allclose(network(X), hidden @ heads.T)
    assert (network.readout, network.has_short_form) == ("logit", False)


def test_batch_normalisation_is_folded_aloud():
    statistics = {"weight": C, "bias": B, "running_mean": -C, "running_var": B**2}
    state = {"0.weight": W, **{f"1.{k}": v for k, v in statistics.items()}, "3.weight": V}
    found = reading_of(state | {"1.num_batches_tracked": 7}, ModelOptions(activation="relu"))
    hidden = np.maximum((X @ W.T + C) / np.sqrt(B**2 + 1e-5) * C + B, 0)
    assert np.allclose(found.network(X), hidden @ V.T)
    assert found.assumed["epsilon"] == 1e-5 and "1.num_batches_tracked" in found.notes[-1]


def test_what_a_source_records_is_not_overruled():
    checkpoint = {"activation": "ReLU", "model": {"0.weight": W, "2.weight": V}}
    assert reading_of(checkpoint).network.activations == ["relu"]
    with pytest.raises(BadInput, match="records its activation as 'relu'"):
        numeric.as_network(checkpoint, activation="tanh")


def test_the_slope_of_a_leaky_relu_is_stated_or_asked_for():
    fields = {"W1": [[1]], "b1": [0], "w2": [1], "b2": 0, "activation": "leaky_relu"}
    assert numeric.as_network(fields | {"slope": 0.25})([-1]) == -0.25
    with pytest.raises(BadInput, match="give `slope`"):
        reading_of(fields)
    with pytest.raises(BadInput, match="the slope must be a finite number"):
        numeric.as_network(fields | {"slope": 1e300})


def exactly(network, x):
    values = [list(map(Fraction, x))]
    for layer in network.layers:
        read = [value for source in layer.sources for value in values[source]]
        sums = exact_array(layer.W) @ np.array(read) + exact_array(layer.b)
        values.append(np.maximum(sums, 0) if layer.activation == "relu" else sums)
    return list(values[-1])


exact_array = np.frompyfunc(Fraction, 1, 1)


@given(st.lists(st.tuples(st.integers(0, 7), st.integers(0, 9), st.integers(0, 9)), max_size=9))
def test_no_operation_on_a_graph_rounds_a_weight(steps):
    graph, w, b = Graph(2), exact_array(W), exact_array(B)
    values = [(tensors.inputs_of(graph, (1, 2)), exact_array(X[0]))]
    for kind, i, j in steps:
        (x, at_x), (y, at_y) = values[~i % len(values)], values[~j % len(values)]
        if kind == 0:
            values.append((blocks.dense(x, W, B), w @ at_x + b))
        elif kind == 1:
            values.append((tensors.activation(x, "relu"), np.maximum(at_x, 0)))
        elif kind == 2:
            values.append((tensors.add(x, y), at_x + at_y))
        elif kind == 3:
            values.append((tensors.subtract(x, y), at_x - at_y))
        elif kind == 4:
            values.append((tensors.multiply(B, x), b * at_x))
        elif kind == 5:
            values.append((tensors.subtract(B, x), b - at_x))
        elif kind == 6:
            values.append((tensors.divide(x, np.array(10)), at_x / 10))
        else:
            middle = tensors.rearranged([x, y], lambda *places: np.hstack(places)[:, 1:3])
            values.append((middle, np.r_[at_x[1], at_y[0]]))
    found = finished(graph, [values[-1][0]]).reading
    assert (exactly(found.network, X[0]), found.notes) == (list(values[-1][1]), ())


def test_relu_has_geometry_but_no_threshold_reading():
    found = numeric.inspect(
        Network.of_weights([[1, -1], [-1, 1]], [-1, -1], [2, 2], -1, activation="relu"), "P12"
    )
    assert (vars(found.correct), found.cuts.complete) == ({"sigmoid": 4, "threshold": None}, True)
    assert (found.units[0].status, found.units[0].exact_plane) == (None, exact.Plane([1, -1], -1))


def test_a_better_reading_is_pointed_out():
    bare = XOR.in_coding("01").in_coding(None)
    assert "inputs='01'" in numeric.inspect(bare, "P12", inputs="pm1").hints[0]
    assert "complement" in numeric.inspect(XOR, "~(x1 ^ x2)").hints[0]
    assert numeric.inspect(bare, "P12", inputs="01").hints == ()


def test_checkpoints_give_the_events_between_them(p123_run):
    run = numeric.run_from_checkpoints(
        {e: p123_run.network_at(e) for e in (9000, 0, 500, 8998)}, "P123"
    )
    assert [event.epoch for event in run.events] == [500, 500, 8998, 8998, 8998, 9000]
    assert vars(run.solved_at) == {"sigmoid": 8998, "threshold": 9000}
    with pytest.raises(BadInput, match="no checkpoint at epoch 7"):
        run.network_at(7)


@given(st.lists(planes(4), min_size=5, max_size=5), planes(5, st.integers(-30, 30)))
def test_a_sharpened_network_is_right_by_its_margin(hidden, output):
    network = exact.Network.of_planes(hidden, output)
    sharp, (corners, y) = numeric.sharpen(network), network.function.arrays()
    assert (sharp.network(corners)[:, 0] * (2 * y - 1)).min() >= sharp.margin > 0
