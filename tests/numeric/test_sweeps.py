import json
import os
import signal
import subprocess
import sys
import time
from itertools import product

import numpy as np
import pytest
from scipy.stats import binomtest
from support import VARIANTS

from cubecut import numeric
from cubecut.exact.notation.samples import as_target
from cubecut.numeric import Sweep
from cubecut.numeric.sweeps import launch
from cubecut.numeric.sweeps.batch import train_many
from cubecut.numeric.sweeps.summary import Success
from cubecut.numeric.training.experiment import Experiment
from cubecut.numeric.training.source import Source
from cubecut.runtime import BadInput
from cubecut.runtime.options import Options
from cubecut.runtime.parallel import chunks

GRID = {
    "sources": [None, "P12"],
    "hidden": [2, 3],
    "jitter": 0.3,
    "lr": 2.0,
    "runs": 70,
    "epochs": 1500,
}


def rows_of(folder):
    return (folder / "rows.csv").read_bytes()


@pytest.fixture(scope="module")
def grid(tmp_path_factory):
    return numeric.sweep(
        ["P123", "0b1-101001"], out=tmp_path_factory.mktemp("grid"), workers=1, **GRID
    )


@pytest.mark.parametrize(
    "method",
    [
        *({"loss": a, "optimizer": b} for a, b in product(["bce", "mse"], ["gd", "sgd", "adam"])),
        *VARIANTS,
    ],
    ids=str,
)
def test_the_batch_kernel_matches_the_single_one_exactly_and_numpy_closely(method):
    method = {"optimizer": "gd", "hidden": 4, "epochs": 150} | method
    task = as_target(method.pop("target", "circle:19"))
    method["lr"] = 0.1 if method["optimizer"] == "adam" or "activation" in method else 2.0
    experiment = Experiment.of(task, Source(), Options(backend="numba", **method))
    for seed, ending in list(enumerate(train_many(experiment, range(20))))[::4]:
        fast, plain = (
            numeric.train(task, rng=seed, backend=b, **method) for b in ("numba", "numpy")
        )
        assert np.array_equal(ending.final, fast.snapshots[-1, : len(ending.final)])
        assert np.allclose(fast.snapshots, plain.snapshots, rtol=0, atol=1e-8)
        assert ending.solved_at == fast.solved_at
        assert fast.history == plain.history


@pytest.mark.integration
def test_rows_say_what_inspecting_their_replay_says(grid):
    rows = grid.to_pandas()
    assert rows.solution_class.notna().sum() > 50
    for number, row in rows.astype(object).where(rows.notna(), None)[::13].iterrows():
        run = grid.replay(number)
        found, changes = numeric.inspect(run), [unit.change for unit in numeric.inspect(run).units]
        assert json.loads(row.final) == run.final.to_json()
        assert (row.solved_sigmoid, row.solved_threshold) == (
            run.solved_at.sigmoid,
            run.solved_at.threshold,
        )
        assert (row.correct_sigmoid, row.correct_threshold) == (
            found.correct.sigmoid,
            found.correct.threshold,
        )
        assert (row.planes_needed, row.uncut_edges, row.solution_class) == (
            found.units_needed,
            len(found.cuts.uncut),
            found.solution_class,
        )
        assert (row.turned, row.recruited, row.loss) == (
            changes.count("turned"),
            changes.count("recruited"),
            run.curves.loss[-1],
        )


def test_the_summary_counts_the_rows(grid):
    for group, (_, rows) in zip(grid.groups, grid.to_pandas().groupby("group"), strict=True):
        solved = rows.solved_threshold.dropna()
        assert (group.runs, group.threshold.solved, group.threshold.unsolved) == (
            70,
            len(solved),
            70 - len(solved),
        )
        assert group.classes == rows.solution_class.value_counts().to_dict()
        assert solved.empty or group.threshold.quartiles[1] == solved.quantile(0.5, "lower")
        assert solved.empty or (group.settings["target"], group.settings["hidden"]) != ("P123", 2)


@pytest.mark.parametrize("solved", [0, 15, 128])
def test_intervals_are_wilsons(solved):
    assert Success(solved, 128 - solved, None).interval == pytest.approx(
        binomtest(solved, 128).proportion_ci(method="wilson")
    )


def test_results_do_not_depend_on_chunks_or_workers(grid, tmp_path, monkeypatch):
    monkeypatch.setattr(launch, "_MOST_IN_CHUNK", 29)
    numeric.sweep(["P123", "0b1-101001"], out=tmp_path, workers=2, **GRID)
    assert rows_of(tmp_path) == rows_of(grid.folder)


def test_a_full_disk_loses_only_the_chunk_in_flight(grid, tmp_path, monkeypatch):
    written, fsync = [], os.fsync

    def filling(descriptor):
        if len(written) == 4:
            written.append(None)
            raise OSError(28, "No space left on device")
        written.append(fsync(descriptor))

    monkeypatch.setattr(os, "fsync", filling)
    with pytest.raises(BadInput, match="No space left"):
        numeric.sweep(["P123", "0b1-101001"], out=tmp_path, workers=1, **GRID)
    with pytest.raises(BadInput, match="unfinished"):
        Sweep.load(tmp_path)
    redone, write_file = [], chunks.write_file
    monkeypatch.setattr(
        chunks, "write_file", lambda *arguments: redone.append(write_file(*arguments))
    )
    numeric.sweep(["P123", "0b1-101001"], out=tmp_path, workers=1, **GRID)
    assert (len(redone), rows_of(tmp_path)) == (len(grid.groups) - 3, rows_of(grid.folder))


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.integration
def test_an_interrupted_command_resumes(how, cubecut, tmp_path):
    arguments = [
        "sweep",
        "P123",
        "--runs",
        "4000",
        "--epochs",
        "3000",
        "--workers",
        "2",
        "--out",
        "out",
    ]
    process = subprocess.Popen(
        [sys.executable, "-m", "cubecut", *arguments], stderr=subprocess.PIPE
    )
    while not list(tmp_path.glob("out/chunks/*.csv")):
        assert process.poll() is None
        time.sleep(0.01)
    process.send_signal(how)
    errors = process.communicate()[
        1
    ]  # this ends only when the workers, which share the pipe, are gone
    assert (b"Traceback" in errors, (tmp_path / "out/rows.csv").exists()) == (False, False)
    assert cubecut(*arguments, "--json").json["groups"][0]["runs"] == 4000
    assert Sweep.load("out").to_pandas().seed.tolist() == list(range(4000))


def test_another_sweeps_folder_is_refused(grid):
    before = rows_of(grid.folder)
    with pytest.raises(BadInput, match="another sweep, which differs in lr, runs"):
        numeric.sweep(["P123", "0b1-101001"], out=grid.folder, **GRID | {"lr": 1.0, "runs": 5})
    assert rows_of(grid.folder) == before


@pytest.mark.parametrize(
    "options",
    [
        {"lr": [0.1, -1]},
        {"hidden": [3, 1], "sources": "P12"},
        {"jitter": [1, 1]},
        {"runs": 0},
        {"idle_bias": [-1, -2]},
        {"workers": 0},
    ],
)
def test_bad_grids_are_refused_before_anything_is_written(options, tmp_path):
    with pytest.raises(BadInput):
        numeric.sweep("P123", out=tmp_path / "out", **{"runs": 1} | options)
    assert not (tmp_path / "out").exists()


def test_diverging_networks_stop_as_they_would_alone(tmp_path):
    sweep = numeric.sweep("P123", lr=1e17, runs=20, epochs=9, workers=1, out=tmp_path)
    assert sweep.groups[0].diverged == 20
    assert json.loads(sweep.to_pandas().final[3]) == sweep.replay(3).final.to_json()


def test_points_and_the_numpy_back_end(tmp_path):
    sweep = numeric.sweep("circle:30", runs=2, epochs=200, backend="numpy", workers=1, out=tmp_path)
    assert sweep.groups[0].all_edges_cut is None
    assert (
        json.loads(sweep.to_pandas().final[1])
        == numeric.train("circle:30", epochs=200, backend="numpy", rng=1).final.to_json()
    )
