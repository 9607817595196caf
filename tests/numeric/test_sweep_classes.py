import json
import shlex

import pytest
from support import FROZEN

from cubecut import numeric, plot
from cubecut.exact.network_proofs.circuits.classes import CircuitClasses
from cubecut.numeric.sweeps import classes, launch

RELUS = {"activation": "relu", "hidden": 4, "epochs": 1500, "runs": 24, "workers": 1}


@pytest.fixture(scope="module")
def relus(tmp_path_factory):
    return numeric.sweep("P123", out=tmp_path_factory.mktemp("relus"), **RELUS)


def test_a_rows_class_is_that_of_the_integer_circuit_of_its_replay(relus):
    rows, named = relus.to_pandas(), CircuitClasses(relus.targets[0])
    assert rows.solution_class.notna().equals(rows.solved_sigmoid.notna())
    for row, name in rows.solution_class.dropna()[:6].items():
        circuit = numeric.inspect(relus.replay(row).final, "P123").circuit.integer_network
        assert named.name(named.form(circuit)) == name


def test_the_summary_table_and_figure_count_the_classes(relus):
    counts = relus.to_pandas().solution_class.value_counts().to_dict()
    (group,) = relus.to_json()["groups"]
    assert (group["classes"], group["classified"], group["without_class"]) == (counts, 24, 0)
    commonest = next(iter(group["classes"]))
    assert counts[commonest] > 1 and f"{counts[commonest]}  {commonest}" in str(relus)
    assert relus.table().rows[0][-1] == len(counts)
    bars = {each.get_label(): each[0].get_width() for each in plot.classes(relus).containers}
    assert bars[commonest] == pytest.approx(100 * counts[commonest] / 24)
    assert sum(bars.values()) == pytest.approx(100)


def test_a_large_sweep_classifies_its_first_runs_and_says_so(relus, tmp_path, monkeypatch):
    monkeypatch.setattr(classes, "_ALWAYS_CLASSIFIED", 10)
    monkeypatch.setattr(classes, "_MOST_FORMS_KEPT", 0)
    monkeypatch.setattr(launch, "_MOST_IN_CHUNK", 7)
    classes._verdicts_for.cache_clear()
    sweep = numeric.sweep("P123", out=tmp_path, **RELUS)
    found = sweep.to_pandas().solution_class
    assert found[:10].equals(relus.to_pandas().solution_class[:10]) and found[10:].isna().all()
    assert "each group's first 10 runs" in " ".join(str(sweep).split())


@pytest.mark.parametrize("folder", ["it's a folder", "./-out"])
@pytest.mark.integration
def test_the_command_in_the_summary_replays_the_failed_row(cubecut, folder):
    flags = "P123 --activation relu --hidden 8 --hidden 3 --epochs 1500 --runs 3 --seed 2"
    flags += " --workers 1"
    text = cubecut("sweep", *flags.split(), "--out", folder).out
    (command,) = (line.strip() for line in text.splitlines() if "cubecut replay" in line)
    sweep = numeric.Sweep.load(folder)
    rows, failed = sweep.to_pandas(), sweep.to_json()["failed"]
    assert failed["command"] == command
    assert failed["row"] == rows.index[rows.solved_sigmoid.isna()][0] > 0
    row = rows.loc[failed["row"]]
    assert (failed["group"], failed["seed"]) == (row.group, row.seed)
    replayed = cubecut(*shlex.split(command)[1:], "--json").json
    assert replayed["final"] == json.loads(row.final)
    assert replayed["correct"]["sigmoid"] == row.correct_sigmoid < 8
    assert f"sweep.replay({failed['row']})" in str(sweep)


def test_a_threshold_reading_is_named_only_if_no_network_fails(tmp_path):
    sweep = numeric.sweep("P123", hidden=2, lr=2.0, runs=1, seed=3, workers=1, out=tmp_path)
    assert sweep.failed.reading == "threshold" and "whose threshold reading" in str(sweep)


def test_no_row_is_named_if_none_fails(tmp_path):
    sweep = numeric.sweep("x1 & x2", runs=2, epochs=3000, lr=2.0, workers=1, out=tmp_path)
    assert sweep.to_json()["failed"] is None and "replay" not in str(sweep)


@pytest.mark.parametrize("version", [1, 2, 3])
def test_stored_sweeps_name_a_failed_row(version):
    sweep = numeric.Sweep.load(FROZEN / f"sweep-{version}")
    rows = sweep.to_pandas()
    assert sweep.failed.row == rows.index[rows.solved_sigmoid.isna()][0]
