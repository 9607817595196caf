"""Training beyond one sigmoid output on all rows."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from support import FROZEN, VARIANTS, assert_holds_all_of

from cubecut import exact, numeric
from cubecut.numeric import Run, Sweep
from cubecut.numeric.runs.curves import mean_loss
from cubecut.numeric.storage.sweeps import plan_document
from cubecut.numeric.training.batches import batches
from cubecut.numeric.training.layout import parameters_of
from cubecut.runtime import BadInput

SAMPLED = {"target": "P12", "n": 24, "sample": 200, "activation": "relu", "batch": 16}
WIDE = SAMPLED | {"hidden": 64, "loss": "hinge", "weight_decay": 0.01}
P12 = exact.solve("P12").network


def train(options, **more):
    options = {"target": "circle:19", "hidden": 4} | options | more
    return numeric.train(options.pop("target"), **options)


@pytest.mark.parametrize("backend", ["numpy", "numba"])
@pytest.mark.parametrize("options", [o for o in VARIANTS if "batch" not in o], ids=str)
def test_a_step_follows_finite_differences(options, backend):
    run = train(options, optimizer="gd", lr=1, epochs=1, backend=backend)
    start, how = run.snapshots[0], run.settings

    def value(parameters):
        logits = run.layout.network(parameters)(run.watch.samples.X).T
        penalty = how.weight_decay / 2 * parameters @ parameters
        return mean_loss(logits, run.watch.targets, how.loss) + penalty

    steps = 1e-6 * np.eye(len(start))
    slopes = [(value(start + step) - value(start - step)) / 2e-6 for step in steps]
    assert np.allclose(start - run.snapshots[1], slopes, atol=1e-7)


def test_batches_go_through_the_rows_and_depend_on_seed_and_epoch_alone():
    whole = batches(10, 3, 7, 0, 3000)
    assert all(len(set(one_pass)) == 9 for one_pass in whole.reshape(-1, 9))
    assert all(800 < count < 1000 for count in np.bincount(whole.ravel()))
    assert np.array_equal(batches(10, 3, 7, 100, 105), whole[100:105])
    assert not np.array_equal(batches(10, 3, 8, 0, 3000), whole)


@pytest.mark.parametrize("options", [*VARIANTS[2::2], SAMPLED, WIDE], ids=str)
def test_saving_loading_and_continuing_changes_nothing(options, tmp_path):
    whole, part = (train(options, epochs=epochs, rng=2) for epochs in (700, 333))
    resumed = Run.load(part.save(tmp_path / "run.json")).resume(367)
    assert resumed.to_text() == whole.to_text()
    assert whole.seen_at([333]).snapshots[0].tolist() == part.snapshots[-1].tolist()
    assert whole.every_epoch == (options is not WIDE)


def test_events_and_scores_are_those_of_looking_at_every_epoch():
    targets = ["0b01101-01", "majority:3"]
    run = numeric.train(targets, hidden=2, shortcuts=True, optimizer="adam", lr=0.2, epochs=150)
    X, wanted = run.data.arrays()
    networks, corners = list(map(run.network_at, range(151))), np.array(exact.corners(3), float)
    steps = [network.with_activation("step") for network in networks]
    for reading, series in (("sigmoid", networks), ("threshold", steps)):
        wrong = [e for e, net in enumerate(series) if (np.sign(net(X)) == -wanted).any()]
        assert getattr(run.solved_at, reading) == wrong[-1] + 1 < 150
    answers = np.array([network(corners) > 0 for network in steps])
    flips = {
        (epoch + 1, tuple(corners[row]), head + 1)
        for epoch, row, head in np.argwhere(answers[1:] != answers[:-1]).tolist()
    }
    assert {(flip.epoch, flip.corner, flip.head) for flip in run.output_flips} == flips


@pytest.mark.parametrize("n", [5, 21])
def test_a_sample_holds_different_rows_with_their_targets(n):
    run = numeric.train(["P12", "x1 & x5"], n=n, sample=20, epochs=0, rng=4)
    (X, wanted), (unseen, _) = run.data.arrays(), run.test.arrays()
    assert len(np.unique(np.vstack([X, unseen]), axis=0)) == min(2**n, 1020)
    assert np.array_equal(wanted[:, 0], -X[:, 0] * X[:, 1])
    assert np.array_equal(wanted[:, 1], np.minimum(X[:, 0], X[:, 4]))


def test_a_sparse_parity_is_trained_until_it_is_proved():
    run = train(WIDE, until_proved=True)
    found = numeric.inspect(run)
    assert (found.proof.verdict, found.circuit.support) == ("proved", (1, 2))
    assert run.solved_at.sigmoid <= run.epochs < 20000
    assert run.to_text() == train(WIDE, epochs=run.epochs).to_text()


def test_a_second_head_leaves_the_old_one_as_it_was(p123_run):
    run = numeric.train("P123", init=P12, old_task="P12", second_head=True, hidden=3)
    first, last = run.start.layers[1], run.final.layers[1]
    assert (first.W[0].tolist(), first.b[0]) == (last.W[0].tolist(), last.b[0])
    assert np.array_equal(run.final.layers[0].W, p123_run.final.W1)
    scores = [
        numeric.inspect(run.network_at(epoch), "P12", n=3, head=1).outputs[0].correct
        for epoch in (run.forgotten_at.sigmoid - 1, run.forgotten_at.sigmoid)
    ]
    assert scores[0] == 8 > scores[1]


def test_an_old_task_is_followed_on_its_own_head_among_the_targets():
    run = numeric.train(["P123", "P12"], init=P12, old_task="P12", hidden=4, epochs=3000)
    assert run.history.old_start.sigmoid == 8
    assert run.curves.old_sigmoid[-1] == numeric.inspect(run).outputs[1].correct == 8


def test_rows_in_0_and_1_keep_what_a_start_with_shortcuts_computes():
    start = exact.solve("x1 ^ x2", shortcuts=True).network
    run = numeric.train(([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]), init=start, epochs=0)
    assert (run.final.inputs, run.layout.shortcuts, run.solved_at.threshold) == ("01", True, 0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"activation": "step"}, "no gradient"),
        ({"activation": "gelu"}, "must be one of"),
        ({"n": 40}, "sample=1000"),
        ({"sample": 9}, "from 1 to 8"),
        ({"batch": 9}, "from 1 to 8"),
        ({"batch": 0}, "at least 1"),
        ({"weight_decay": -1}, "zero or positive"),
        ({"hidden": 5000}, "from 1 to 4096"),
        ({"n": 4000, "sample": 10, "hidden": 4000}, "number of weights"),
        ({"second_head": True}, "needs a start"),
        ({"init": P12, "activation": "relu"}, "cannot be relu"),
        ({"target": "circle", "sample": 5}, "holds points"),
        ({"target": "circle", "until_proved": True}, "holds points"),
    ],
)
def test_what_cannot_be_trained_is_refused(options, message):
    with pytest.raises(BadInput, match=message):
        train({"target": "P123"}, **options)


@pytest.mark.parametrize(
    "options",
    [
        {"activation": ["relu", "sigmoid"], "loss": "hinge", "weight_decay": 0.001},
        {"targets": [["P12", "P123"]], "shortcuts": True},
        {"sources": "P12", "second_head": True, "jitter": 0.5, "lr": 1.0},
        {"n": 6, "sample": 50, "batch": 8, "activation": "relu", "hidden": 12},
    ],
    ids=str,
)
def test_a_sweeps_rows_are_those_of_their_replays(options, tmp_path):
    options = {"targets": "P123", "hidden": 4, "runs": 6, "epochs": 1500} | options
    sweep = numeric.sweep(options.pop("targets"), workers=1, out=tmp_path, **options)
    rows = sweep.to_pandas()
    for number, row in rows.astype(object).where(rows.notna(), None).iterrows():
        run = sweep.replay(number)
        curves = run.curves
        assert json.loads(row.final) == run.to_json()["final"]
        assert (row.solved_sigmoid, row.solved_threshold) == tuple(vars(run.solved_at).values())
        assert (row.loss, row.correct_sigmoid) == (curves.loss[-1], curves.sigmoid[-1])
        assert row.correct_old == (run.old_task and curves.old_sigmoid[-1])
        assert row.correct_test == (run.test and curves.test[-1])
        assert row.forgotten_at == run.forgotten_at.sigmoid
    assert sum(group.sigmoid.solved for group in sweep.groups) == rows.solved_sigmoid.count()


@pytest.mark.parametrize("path", sorted(FROZEN.glob("run-2-*.json")), ids=lambda path: path.stem)
def test_frozen_runs_open_whole_and_replay(path):
    run = Run.load(path)
    assert_holds_all_of(json.loads(run.to_text()), json.loads(path.read_text()))
    first = replace(run, snapshot_epochs=run.snapshot_epochs[:1], snapshots=run.snapshots[:1])
    assert np.allclose(first.resume(run.epochs).snapshots, run.snapshots, rtol=0, atol=1e-9)


@pytest.mark.parametrize(
    "damage",
    [
        {"snapshots": ["AAAA"]},
        {"snapshots": [3]},
        {"old_task": None},
        {"data": {"outputs": [], "has_classes": False}},
        {"sampled_from": {"outputs": 1}},
    ],
)
def test_damaged_runs_are_refused(damage, tmp_path):
    path = tmp_path / "run.json"
    path.write_text(json.dumps(json.loads((FROZEN / "run-2-heads.json").read_text()) | damage))
    with pytest.raises(BadInput, match=r"run\.json: .*damaged"):
        Run.load(path)


@pytest.mark.filterwarnings("ignore:the replay ends")
@pytest.mark.parametrize("version", [1, 2, 3])
def test_the_frozen_sweep_opens_whole(version, tmp_path):
    sweep = Sweep.load(shutil.copytree(FROZEN / f"sweep-{version}", tmp_path / "copy"))
    for name, found in (("summary", sweep.to_json()), ("sweep", plan_document(sweep.plan))):
        stored = json.loads((sweep.folder / f"{name}.json").read_text())
        assert_holds_all_of(json.loads(json.dumps(found)), stored)
    for number, final in sweep.to_pandas().final.items():
        found, stored = sweep.replay(number).final, exact.Network.from_json(json.loads(final))
        assert np.allclose(parameters_of(found), parameters_of(stored), rtol=0, atol=1e-9)
