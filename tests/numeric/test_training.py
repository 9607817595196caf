import json
import tracemalloc
from itertools import product

import numpy as np
import pytest
from support import DATA, FROZEN, REPRESENTATIONS, RETRAINING, assert_holds_all_of

from cubecut import exact, formats, numeric
from cubecut.exact import Network
from cubecut.numeric import Run
from cubecut.numeric.runs.curves import mean_loss
from cubecut.numeric.training import engine, history, numba_kernel
from cubecut.numeric.training.layout import parameters_of
from cubecut.runtime import BadInput

BACKENDS = ["numpy", "numba"]
METHODS = list(product(["bce", "mse"], ["gd", "sgd", "adam"]))


def unordered(entries, keys):
    return sorted(json.dumps([entry[key] for key in keys]) for entry in entries)


def test_the_exact_start_is_equation_nine():
    start = numeric.starting_network(exact.solve("P12").network, n=3, hidden=3)
    assert start.to_json() == RETRAINING["start"] | {"inputs": "pm1"}


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("target", ["P23", "P123"])
def test_retraining_reference(target, backend):
    run, expected = (
        numeric.train(target, init=RETRAINING["start"], backend=backend),
        RETRAINING[target],
    )
    found = run.to_json()
    for kind in ("events", "output_flips"):
        assert unordered(found[kind], expected[kind][0]) == unordered(
            expected[kind], expected[kind][0]
        )
    assert found["solved_at"] == expected["solved_at"]
    assert (
        abs(parameters_of(run.final) - parameters_of(Network.from_json(expected["final"]))).max()
        < 1e-9
    )


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("name", REPRESENTATIONS)
def test_representations_reference(name, backend):
    expected = REPRESENTATIONS[name]
    options = {key: expected[key] for key in ("loss", "optimizer", "lr", "epochs")}
    run = numeric.train(
        formats.read_target(DATA / expected["data"]),
        init=expected["start"],
        backend=backend,
        **options,
    )
    assert (
        abs(parameters_of(run.final) - parameters_of(Network.from_json(expected["final"]))).max()
        < 1e-6
    )
    values = numeric.hidden_values(run.final, [probe["x"] for probe in expected["probes"]])
    assert np.allclose(values.hidden, [probe["hidden"] for probe in expected["probes"]], atol=6e-5)
    assert np.allclose(values.outputs, [probe["output"] for probe in expected["probes"]], atol=6e-5)
    assert vars(numeric.inspect(run).correct) == expected.get(
        "correct", {"sigmoid": 4, "threshold": 4}
    )


def test_plateau_plane_event_and_old_task(p123_run):
    assert [(p.start, p.end) for p in p123_run.plateaus] == [(746, 8997)]
    assert [(e.epoch, e.unit, e.kind) for e in p123_run.plane_events] == [(8997, 3, "enters")]
    old, forgotten = exact.boolean_function("P12", n=3), p123_run.forgotten_at
    assert numeric.inspect(p123_run.network_at(forgotten.sigmoid - 1), old).correct.sigmoid == 8
    assert numeric.inspect(p123_run.network_at(forgotten.sigmoid), old).correct.sigmoid < 8
    assert forgotten.threshold == 492
    assert p123_run.curves.old_threshold[[0, -1]].tolist() == [8, 4]


@pytest.mark.parametrize(("bias", "epoch"), [(-1, 894), (-2, 1457), (-6, None)])
def test_the_idle_bias_decides_how_long_building_takes(bias, epoch):
    start = numeric.starting_network(exact.solve("P12").network, n=3, hidden=3, idle_bias=bias / 4)
    assert numeric.train("P123", init=start, epochs=40000).solved_at.threshold == epoch


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("loss", ["bce", "mse"])
def test_a_step_follows_finite_differences(loss, backend):
    run = numeric.train(
        "circle:20", hidden=3, loss=loss, optimizer="gd", lr=1, epochs=1, backend=backend
    )
    start = parameters_of(run.start)

    def value(parameters):
        return mean_loss(run.layout.network(parameters)(run.data.X)[:, 0], run.data.y, loss)

    slopes = [
        (value(start + step) - value(start - step)) / 2e-6 for step in 1e-6 * np.eye(len(start))
    ]
    assert np.allclose(start - parameters_of(run.final), slopes, atol=1e-8)


@pytest.mark.parametrize(("loss", "optimizer"), METHODS)
@pytest.mark.parametrize("target", ["0b01-1-110", "moons:13"])
def test_the_back_ends_agree(target, loss, optimizer):
    plain, fast = (
        numeric.train(target, hidden=5, loss=loss, optimizer=optimizer, epochs=200, backend=b)
        for b in BACKENDS
    )
    assert np.allclose(plain.snapshots, fast.snapshots, rtol=0, atol=1e-10)
    assert plain.history == fast.history


def test_the_compiled_sigmoid_is_accurate():
    z = np.concatenate([np.linspace(-40, 40, 2001), [-690, -300, 300, 1e9]])
    assert np.allclose(
        list(map(numba_kernel._sigmoid, z)),
        1 / (1 + np.exp(-z)),
        rtol=5e-16 + 1e-16 * abs(z.clip(max=0)),
        atol=0,
    )


def test_events_are_those_of_looking_at_every_epoch(monkeypatch):
    monkeypatch.setattr(engine, "_BLOCK_BYTES", 1)
    run = numeric.train("0b0110-001", optimizer="adam", lr=0.4, epochs=300, hidden=5, rng=0)
    X, y = run.data.X, run.data.y
    networks = list(map(run.network_at, range(301)))
    readings = [network.threshold_reading() for network in networks]
    crossings = {
        (e, x, readings[e - 1].code(x), readings[e].code(x))
        for e in range(1, 301)
        for x in product((-1, 1), repeat=3)
        if readings[e - 1].code(x) != readings[e].code(x)
    }
    assert {(e.epoch, e.corner, e.before, e.after) for e in run.events} == crossings != set()
    inside = np.array([[plane.meets_cube for plane in reading.planes] for reading in readings])
    assert [[e.epoch - 1, e.unit - 1] for e in run.plane_events] == np.argwhere(
        inside[1:] != inside[:-1]
    ).tolist()
    wrong = [e for e, network in enumerate(networks) if ((network(X)[:, 0] > 0) != y).any()]
    assert run.solved_at.sigmoid == wrong[-1] + 1 < 300


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("optimizer", ["gd", "adam"])
def test_saving_loading_and_continuing_changes_nothing(optimizer, backend, tmp_path):
    options = {"optimizer": optimizer, "backend": backend, "old_task": "P12", "rng": 1}
    whole, part = (
        numeric.train("P123", epochs=900, **options),
        numeric.train("P123", epochs=333, **options),
    )
    resumed = Run.load(part.save(tmp_path / "run.json")).resume(567)
    assert resumed.history == whole.history
    assert np.array_equal(resumed.snapshots, whole.snapshots)
    assert np.array_equal(parameters_of(whole.network_at(333)), parameters_of(part.final))


def test_memory_hardly_grows_with_epochs():
    def peak(epochs):
        tracemalloc.start()
        numeric.train("P12", epochs=epochs)
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(1)
    assert peak(2_000_000) < 1.5 * peak(50_000)


def test_an_oscillating_run_caps_its_events_and_says_so(monkeypatch):
    options = {"optimizer": "sgd", "lr": 8.0, "epochs": 3000, "hidden": 2}
    whole = numeric.train("P123", **options)
    monkeypatch.setattr(history, "MAX_EVENTS", 5)
    capped = numeric.train("P123", **options)
    assert capped.events == whole.events[:5]
    assert capped.events_capped_at == min(
        kind[5].epoch
        for kind in (whole.events, whole.output_flips, whole.plane_events)
        if len(kind) > 5
    )
    assert (capped.solved_at, capped.plateaus) == (whole.solved_at, whole.plateaus)


@pytest.mark.parametrize("backend", BACKENDS)
def test_divergence_stops_with_a_message(backend):
    run = numeric.train("P12", lr=1e300, backend=backend)
    assert run.stopped.startswith("diverged")
    assert (run.epochs, numeric.diagnose(run)[0].kind) == (0, "diverged")


def test_the_defaults_learn_the_circle():
    assert all(numeric.train("circle", rng=seed).solved_at.sigmoid for seed in range(3))


def test_rows_are_trained_in_their_own_coordinates():
    rows = ([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
    run = numeric.train(rows, init=exact.solve("P12").network, epochs=0)
    assert (run.final.inputs, run.solved_at.threshold) == ("01", 0)
    assert numeric.inspect(run.final, "P12").units[0].exact_plane == exact.Plane([1, 1], 1)


@pytest.mark.parametrize("path", sorted(FROZEN.glob("run-1-*.json")), ids=lambda path: path.stem)
def test_frozen_runs_open_whole(path, tmp_path):
    run = Run.load(path)
    again = run.save(tmp_path / "again.json").read_text()
    assert_holds_all_of(json.loads(again), json.loads(path.read_text()))
    assert Run.load(tmp_path / "again.json").to_text() == again
    assert run.events
    if run.settings:
        again = numeric.train(run.data, init=run.start, epochs=run.epochs, **vars(run.settings))
        assert np.allclose(again.snapshots, run.snapshots, rtol=0, atol=1e-9)


@pytest.mark.parametrize(
    "damage",
    [
        {"version": 2},
        {"version": 4},
        {"snapshots": [[0.0]]},
        {"history": {}},
        {"settings": {"lr": 1}},
        {"data": 3},
        {"snapshot_epochs": []},
    ],
)
def test_damaged_runs_are_refused(damage, tmp_path):
    path = tmp_path / "run.json"
    path.write_text(json.dumps(json.loads((FROZEN / "run-1-cube.json").read_text()) | damage))
    with pytest.raises(BadInput, match=r"run\.json: .*(damaged|unknown)"):
        Run.load(path)
