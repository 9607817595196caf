"""Several hidden layers. The deep cases of `VARIANTS` hold their gradients and kernels."""

import json
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cubecut import exact, numeric, plot
from cubecut.exact import Layer, Network
from cubecut.exact.geometry.hidden_layer import code_text
from cubecut.numeric import Run, Sweep
from cubecut.numeric.training.layout import Layout, parameters_of
from cubecut.runtime import BadInput

CORNERS = np.array(exact.corners(3), float)
QUICK = {"hidden": (4, 3), "optimizer": "adam", "lr": 0.1, "epochs": 200}


@pytest.fixture(scope="module")
def run():
    return numeric.train("P123", **QUICK)


def obstacles(run):
    return {obstacle.kind: obstacle.text for obstacle in numeric.inspect(run).obstacles}


@pytest.mark.parametrize("shortcuts", [False, True])
@pytest.mark.parametrize("hidden", [(1,), (3, 1), (2, 5, 4)])
def test_a_layout_and_its_network_agree(hidden, shortcuts):
    layout = Layout(3, hidden, 2, shortcuts=shortcuts, inputs="pm1")
    parameters = np.random.default_rng(0).normal(size=layout.size)
    network = layout.network(parameters)
    assert (Layout.of(network), network.size) == (layout, layout.size)
    assert np.array_equal(parameters_of(network), parameters)
    assert np.allclose(layout.logits(parameters, CORNERS).T, network(CORNERS))
    as_steps = network.threshold_reading()(CORNERS)
    assert np.allclose(layout.logits(parameters, CORNERS, as_steps=True).T, as_steps)


@pytest.mark.parametrize("target", ["P12", "P123", "circle"])
def test_the_defaults_learn_in_two_layers(target):
    assert numeric.train(target, hidden=(12, 6)).solved_at.sigmoid is not None


def test_events_are_the_first_layers_and_the_threshold_reading_is_of_all(run):
    networks = list(map(run.network_at, range(run.epochs + 1)))
    codes = [list(map(code_text, network.codes(CORNERS))) for network in networks]
    changes = {
        (epoch, tuple(CORNERS[row]), before, after)
        for epoch in range(1, len(codes))
        for row, (before, after) in enumerate(zip(codes[epoch - 1], codes[epoch], strict=True))
        if before != after
    }
    assert changes and {(e.epoch, e.corner, e.before, e.after) for e in run.events} == changes
    wrong = [
        epoch
        for epoch, network in enumerate(networks)
        if not network.threshold_reading().computes(run.data.function)
    ]
    assert run.solved_at.threshold == wrong[-1] + 1
    assert "code of layer 1 before" in run.table().columns


def test_its_networks_as_checkpoints_give_the_same_history(run):
    again = numeric.run_from_checkpoints(list(map(run.network_at, range(run.epochs + 1))), "P123")
    assert again.history == run.history


def test_it_resumes_with_its_own_layers_alone(run, tmp_path):
    path = run.save(tmp_path / "run.json")
    longer = numeric.train("P123", resume=path, hidden="4,3", epochs=50)
    assert longer.to_text() == numeric.train("P123", **QUICK | {"epochs": 250}).to_text()
    assert Run.load(path).to_json()["hidden_layers"] == [4, 3]
    with pytest.raises(BadInput, match="keeps its settings"):
        numeric.train("P123", resume=path, hidden=7)


@pytest.mark.parametrize("activation", ["sigmoid", "relu"])
def test_a_widened_start_computes_what_it_did(activation):
    old = numeric.train("P12", hidden=(3, 2), activation=activation, epochs=50)
    start = numeric.train("P123", source=old, hidden=(5, 4), epochs=0).start
    assert start.shape == [3, 5, 4, 1]
    assert np.allclose(start(CORNERS), old.final(CORNERS[:, :2]))
    for given in ({"source": old}, {"init": old.final}):
        assert numeric.train("P12", epochs=0, **given).layout.hidden == (3, 2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"hidden": (12, 0)}, "units in layer 2 must be from 1 to 4096, not 0"),
        ({"hidden": "12,,6"}, "commas between them, not '12,,6'"),
        ({"hidden": (3, 2.5)}, "layer 2 must be a whole number"),
        ({"hidden": ()}, "hidden layers must be from 1 to 16, not 0"),
        ({"hidden": (2,) * 17}, "hidden layers must be from 1 to 16, not 17"),
        ({"hidden": (10**20, 2)}, "units in layer 1 must be from 1 to 4096"),
        ({"hidden": (1000, 1000)}, "number of weights"),
        ({"hidden": (4, 3), "source": "P12"}, "has 1 hidden layer, so hidden cannot be 4,3"),
    ],
)
def test_bad_layers_are_refused(options, message):
    with pytest.raises(BadInput, match=message):
        numeric.train("P123", **options)


def test_a_start_that_cannot_be_trained_is_refused(run):
    first, second, last = run.final.layers
    skipping = Layer(np.ones((1, 7)), last.b, "linear", (1, 2))
    for layers, message in (
        ((first, replace(second, activation="tanh"), last), "needs one activation"),
        ((first, second, skipping), "each read the one before"),
    ):
        with pytest.raises(BadInput, match=message):
            numeric.train("P123", init=replace(run.final, layers=layers))
    with pytest.raises(BadInput, match="has 4,3 hidden units, so hidden cannot be 8,2"):
        numeric.train("P123", source=run, hidden=(8, 2))


def test_a_diagnosis_says_which_layer_is_at_fault(run):
    narrow = numeric.train("P123", **QUICK | {"hidden": (2, 6)})
    assert "No plane of the first layer cuts" in obstacles(narrow)["uncut_edges"]
    first, second, last = run.final.layers
    blank = second.with_weights(0 * second.W, 0 * second.b), last.with_weights(0 * last.W, last.b)
    start = replace(run.final, layers=(first, *blank))
    found = obstacles(numeric.train("P123", init=start, epochs=1))
    assert list(found) == ["twin_units", "later_layers"]
    assert "Units 1, 2 and 3 of layer 2" in found["twin_units"]


def test_dead_units_are_counted_in_every_layer():
    arrays = [
        (np.eye(2), np.zeros(2)),
        (np.eye(2), np.array([0, -9.0])),
        (np.eye(1, 2), np.ones(1)),
    ]
    run = numeric.train("P12", init=Network.chain(arrays, "relu", "pm1"), epochs=1)
    assert obstacles(run)["dead_units"].startswith("1 ReLU of 4 ended up off")


@pytest.mark.integration
def test_a_sweep_takes_a_tuple_for_layers_and_replays_them(tmp_path):
    options = QUICK | {"hidden": [(4, 3), 3]}
    numeric.sweep("P123", runs=5, workers=1, out=tmp_path, **options)
    sweep = Sweep.load(tmp_path)
    assert [group.settings["hidden"] for group in sweep.groups] == ["4,3", 3]
    row, again = sweep.to_pandas().loc[2], sweep.replay(2)
    assert json.loads(row.final) == again.final.to_json()
    assert row.correct_threshold == again.curves.threshold[-1]


@pytest.mark.parametrize("draw", [plot.hidden_space, plot.spaces])
def test_a_figure_of_hidden_space_is_of_the_last_layer(draw):
    run = numeric.train("circle:19", hidden=(3, 2), epochs=50)
    figure = draw(run, "circle:19", ax=Figure().add_subplot()).figure
    panels = {ax.get_title(): ax for ax in figure.findobj(Axes)}
    lines = panels["hidden space of layer 2"].lines
    drawn = np.vstack([line.get_xydata() for line in lines if line.get_linestyle() == "None"])
    assert sorted(drawn.tolist()) == sorted(run.final.hidden(run.data.X).tolist())
