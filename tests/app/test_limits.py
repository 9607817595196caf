"""Limits hold, and what they leave open is named. Clocks here are fake, so nothing is timed."""

import gzip
import json
import zipfile
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from cubecut import exact, numeric
from cubecut.numeric.describing import needs
from cubecut.numeric.describing.needs import Needs
from cubecut.runtime import deadline
from cubecut.study import study_run


@pytest.fixture
def clock(monkeypatch):
    """Each look at the time takes a millisecond. Calling it gives the seconds so far."""
    ticks = count()
    monkeypatch.setattr(deadline, "time", SimpleNamespace(monotonic=lambda: next(ticks) / 1000))
    return deadline.time.monotonic


@pytest.mark.parametrize(
    "command",
    [
        "study parity:8 --hidden 40 --epochs 3 --from 0x1234fedc9876abcd0f1e2d3c4b5a6978",
        "train parity:8 --hidden 40 --epochs 3",
        "verify S(7)==6 S(8)==6 max_edges_cut(n=5,k=4)<79",
        "solve parity:4 --all",
    ],
)
def test_all_exact_work_shares_one_limit(command, cubecut, clock):
    result = cubecut(*command.split(), "--time-limit", 0.3)
    assert clock() < 0.5  # each section looks at the clock once more
    assert "undecided" in result.out.lower() or "time limit" in result.err


def test_a_hard_claim_starves_no_easy_one(cubecut, clock):
    claims = cubecut("verify", "S(8) == 6", "S(2) == 2", "--time-limit", 0.3, "--json").json[
        "claims"
    ]
    assert [claim["verdict"] for claim in claims] == ["undecided", "proved"]


def test_a_claim_gets_the_time_that_others_leave(cubecut, clock):
    cubecut("verify", "S(4) == 4")
    needed = clock()
    result = cubecut("verify", "S(4) == 4", *["S(1) == 1"] * 5, "--time-limit", 2.5 * needed)
    assert result.status == 0


def test_an_inspection_says_what_it_left_open():
    network = numeric.starting_network(n=9, hidden=30)
    target = network.threshold_reading().function
    hurried, whole = (numeric.inspect(network, target, time_limit=s) for s in (1e-9, 60))
    assert "whether 30 of the units are needed" in hurried.undecided
    assert (hurried.minimal, hurried.certificate, hurried.correct) == (None, None, whole.correct)
    assert {unit.status for unit in hurried.units} == {None}
    assert (whole.undecided, whole.integer_network.computes(target)) == ((), True)


def test_cut_counts_even_where_the_output_unit_stays_open(cubecut):
    np.savetxt("p.txt", np.random.default_rng(0).integers(-9, 10, (40, 9)), "%d", header="a.x = c")
    (hurried,) = cubecut("cut", "p.txt", "--time-limit", 1e-9, "--json").json["arrangements"]
    (whole,) = cubecut("cut", "p.txt", "--json").json["arrangements"]
    assert hurried["edges_cut"] == whole["edges_cut"]
    assert (hurried["no_output_unit"], whole["output_unit_undecided"]) == (None, None)
    assert "is undecided" in cubecut("cut", "p.txt", "--time-limit", 1e-9).words
    Path("many.txt").write_text("n=24\n" + ("1 " * 25 + "\n") * 129)
    assert "planes on the 24-cube must be from 0 to 128" in cubecut("cut", "many.txt").err


def test_small_files_that_declare_huge_contents_are_refused(cubecut):
    Path("c.json.gz").write_bytes(gzip.compress(b"[") + gzip.compress(b"0," * 10**6) * 120)
    assert "unpacks to more than 32 MiB" in cubecut("check", "c.json.gz").err
    header = {"descr": "<f8", "fortran_order": False, "shape": (30_000_000, 2)}
    with zipfile.ZipFile("n.npz", "w") as archive, archive.open("W1.npy", "w") as stream:
        np.lib.format.write_array_header_1_0(stream, header)
    assert "'W1', of shape (30000000, 2)" in cubecut("inspect", "n.npz", "P12").err


def test_wide_networks_are_drawn(cubecut):
    assert cubecut("study", "P12", "--hidden", 70, "--epochs", 0).status == 0


XOR = {"W1": [[1, 1], [1, 1]], "b1": [1, -1], "w2": [2, -2], "b2": -1}


@pytest.mark.parametrize(
    "more",
    [{"skip": [1, 2]}, {"b3": 0.5}, {"W3": [[1]]}, {"extra": {"w": [1]}}, {"gain": ["1/2", 2]}],
)
def test_an_unused_key_with_weights_is_refused_by_name(more, cubecut):
    Path("n.json").write_text(json.dumps(XOR | more))
    for command in (["inspect", "n.json", "P12"], ["verify", "computes(n.json, P12)"]):
        assert f"the key '{next(iter(more))}" in cubecut(*command).err
    assert cubecut("cut", "n.json").status == 0


def test_metadata_is_no_weight():
    more = {
        "note": [1, 2],
        "author": "me",
        "epochs": 100,
        "weight_decay": 0.01,
        "lossHistory": [0.7, 0.3],
        "layers": [2, 2, 1],
        "meta": {"betas": [0.9, 0.999]},
        "input_names": ["a", "b"],
        "converged": True,
    }
    assert exact.Network.from_json(XOR | more, "step").to_json() == XOR | {"activation": "step"}
    assert numeric.as_network(XOR | more).to_json() == XOR


def test_a_count_of_needed_units_is_given_only_when_it_is_decided(monkeypatch):
    monkeypatch.setattr(needs, "needed_units", lambda *_: Needs((), (0, 1)))
    found = study_run(numeric.run_from_checkpoints([XOR], "P12"))
    finding = " ".join(found.finding)
    assert ("is certified" in finding, "With a new output unit," in finding) == (True, False)
    assert found.inspection.needed_network is None


def test_a_wide_sweep_leaves_the_needed_units_open(tmp_path):
    sweep = numeric.sweep("parity:9", hidden=[4, 70], epochs=0, runs=1, workers=1, out=tmp_path)
    assert sweep.to_pandas().planes_needed.isna().tolist() == [False, True]
