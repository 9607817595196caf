"""Checkpoints get the same effort as a single network, and cost no more than their number."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from cubecut import numeric
from cubecut.exact.network_proofs.circuits import greedy
from cubecut.numeric.inspection import checkpoints, sections
from cubecut.numeric.runs import checkpoints as runs
from cubecut.runtime.deadline import Deadline

OPTIONS = {"activation": "relu", "time_limit": None}


def spare_units(seed, n=4, width=16):
    """Random units, with an output fitted to P12."""
    random = np.random.default_rng(seed)
    W, b = random.normal(size=(width, n)), random.normal(size=width)
    X = (np.arange(1 << n)[:, None] >> np.arange(n) & 1) * 2 - 1
    hidden = np.column_stack([np.maximum(X @ W.T + b, 0), np.ones(len(X))])
    *votes, bias = np.linalg.solve(
        hidden.T @ hidden + np.eye(width + 1) / 50, hidden.T @ -(X[:, 0] * X[:, 1])
    )
    return {"0.weight": W, "0.bias": b, "2.weight": [votes], "2.bias": [bias]}


def test_each_checkpoint_has_the_circuit_that_it_has_alone():
    models = [spare_units(seed) for seed in range(6)]
    alone = [numeric.inspect(model, "P12", n=4, **OPTIONS).circuit for model in models]
    together = numeric.inspect_checkpoints(models, "P12", n=4, **OPTIONS).audits
    assert all(alone)
    for audit, circuit in zip(together.values(), alone, strict=True):
        assert (audit.circuit.places, audit.circuit.lower) == (circuit.places, circuit.lower)


def test_a_search_that_the_clock_cuts_gives_no_circuit_to_compare(monkeypatch):
    class Expiring(Deadline):
        """All its shares run out together, once a search for a circuit begins."""

        is_over = False

        def within(self, _):
            return self

    clock, thin_out, with_earlier = Expiring(), greedy.thin_out, checkpoints.with_earlier

    def late(trials):
        clock.is_over = trials.prover.deadline is clock
        thin_out(trials)

    def work(section):
        return (
            (lambda found, _: with_earlier(found, clock)) if section.work is with_earlier else None
        )

    changed = [replace(each, work=work(each) or each.work) for each in sections._SECTIONS]
    monkeypatch.setattr(sections, "_SECTIONS", changed)
    monkeypatch.setattr(greedy, "thin_out", late)
    series = numeric.inspect_checkpoints([spare_units(0), spare_units(1)], "P12", n=4, **OPTIONS)
    first, last = series.audits.values()
    assert first.proof and first.circuit is None and last.circuit
    assert "the circuits of some checkpoints" in last.to_json()["undecided"]


@pytest.mark.parametrize("count", [1, 2, 7])
def test_events_are_the_same_in_parts_as_at_once(monkeypatch, count):
    models = [spare_units(seed) for seed in range(count)]
    target = numeric.inspect(models[0], "P12", n=4, **OPTIONS).target
    networks = dict(enumerate(numeric.as_network(each, activation="relu") for each in models))
    whole = runs.run_of_checkpoints(networks, target).history
    assert bool(whole.events) == (count > 1)
    for marks in (64, 700):
        monkeypatch.setattr(runs, "_MARKS_AT_ONCE", marks)
        assert runs.run_of_checkpoints(networks, target).history == whole


def test_a_run_that_is_asked_for_is_made_at_any_size(monkeypatch):
    monkeypatch.setattr(runs, "_MOST_MARKS_UNASKED", 0)
    models = [spare_units(seed, n=2) for seed in range(2)]
    assert numeric.run_from_checkpoints(models, "P12", activation="relu").events


def test_many_checkpoints_on_a_large_cube_keep_no_rows(cubecut, tmp_path):
    """Every unit's state at every corner and checkpoint would take 170 MB."""
    for epoch in range(40):
        weights = spare_units(epoch)
        weights["0.weight"] = np.pad(weights["0.weight"], ((0, 0), (0, 14)))
        np.savez(tmp_path / f"epoch{epoch}.npz", **weights)
    files = [f"epoch{epoch}.npz" for epoch in range(40)]
    cubecut("inspect", files[0], "P12", "--n", 18, "--activation", "relu", "--time-limit", 0.1)
    tracemalloc.start()
    result = cubecut("inspect", *files, "P12", "--n", 18, "--activation", "relu", "--time-limit", 1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "40 checkpoints" in result.words and peak < 160e6


def test_a_section_that_runs_out_of_memory_leaves_the_verdict(monkeypatch):
    def too_large(*_):
        return np.zeros(1 << 50)

    every = sections._SECTIONS
    monkeypatch.setattr(sections, "_SECTIONS", [replace(each, work=too_large) for each in every])
    found = numeric.inspect(spare_units(0), "P12", n=4, **OPTIONS)
    answer = found.to_json()
    assert found.proof.certificate and "is proved right" in " ".join(str(found).split())
    assert answer["absent"] == {each.name: "memory ran out" for each in every}
    assert "the section on circuit (for lack of memory)" in answer["undecided"]
