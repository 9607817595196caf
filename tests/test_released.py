"""What earlier releases promised. The frozen files were written by those releases."""

import hashlib
import json
import shutil
from dataclasses import make_dataclass

import pandas
import pytest
from support import FROZEN

from cubecut import numeric
from cubecut.numeric.storage import sweeps
from cubecut.proofs.checker.planes.encoding import Encoding
from cubecut.proofs.checker.planes.grid_encoding import GridEncoding
from cubecut.proofs.checker.statement import Function, Problem, Restriction

CNFS = list(map(json.loads, (FROZEN / "certificate-1-cnfs.jsonl").read_text().splitlines()))


@pytest.mark.parametrize("case", CNFS, ids=lambda case: case["sha256"][:8])
def test_the_checker_builds_the_cnfs_that_stored_proofs_refute(case):
    restriction = Restriction.read(case.get("restriction", {}))
    problem = Problem(Function.read(case["function"]), restriction, lambda: None)
    question = problem, case["quantity"], case["k"]
    formula = GridEncoding(*question, case["blocks"]) if "blocks" in case else Encoding(*question)
    text = json.dumps([formula.variables, formula.clauses])
    assert hashlib.sha256(text.encode()).hexdigest() == case["sha256"]


def test_a_half_finished_sweep_resumes(cubecut):
    shutil.copytree(FROZEN / "sweep-1-unfinished", "out")
    grid = "--from random --from P12 --jitter 0.1 --lr 5 --epochs 40 --runs 3 --workers 1"
    assert cubecut("sweep", "P12", "P23", *grid.split(), "--out", "out").status == 0
    expected = FROZEN / "sweep-1-unfinished-expected.csv"
    found, wanted = (pandas.read_csv(path) for path in ("out/rows.csv", expected))
    assert found.final[:6].equals(wanted.final[:6])
    # The other rows are computed here, and another kind of machine may round otherwise.
    wanted = wanted.drop(columns="final")
    pandas.testing.assert_frame_equal(found[wanted.columns], wanted)


def test_a_half_finished_sweep_of_version_2_resumes(cubecut):
    shutil.copytree(FROZEN / "sweep-2-unfinished", "out")
    grid = "--from random --from P12 --activation relu --jitter 0.1 --batch 2 --epochs 40 --runs 3"
    assert cubecut("sweep", "P23", *grid.split(), "--workers", 1, "--out", "out").status == 0
    expected = FROZEN / "sweep-2-unfinished-expected.csv"
    found, wanted = (pandas.read_csv(path) for path in ("out/rows.csv", expected))
    assert found.final[:3].equals(wanted.final[:3])
    pandas.testing.assert_frame_equal(found.drop(columns="final"), wanted.drop(columns="final"))


def test_the_network_file_without_a_version():
    path = FROZEN / "network-W1.json"
    assert numeric.Network.load(path).to_json() == json.loads(path.read_text())


def test_a_new_field_of_a_class_changes_no_file(monkeypatch):
    wider = make_dataclass(
        "Plan", [("warmup", int, 0)], bases=(sweeps.Plan,), frozen=True, kw_only=True
    )
    monkeypatch.setattr(sweeps, "Plan", wider)
    plan = numeric.Sweep.load(FROZEN / "sweep-3").plan
    assert plan.warmup == 0
    stored = json.loads((FROZEN / "sweep-3/sweep.json").read_text())
    assert json.loads(json.dumps(sweeps.plan_document(plan))) == stored
    path = FROZEN / "run-3-gates.json"
    run = numeric.Run.load(path)
    for part in (run, run.settings, run.history, *run.events):
        vars(part)["warmup"] = 0
    assert run.to_text() == path.read_text()
