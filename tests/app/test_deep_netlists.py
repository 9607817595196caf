"""Netlists that are too deep for dense layers."""

import json
from pathlib import Path

import numpy as np
import pytest
from support import FAULTS, FROZEN

from cubecut import numeric
from cubecut.exact.files.any_target import target_in
from cubecut.exact.files.lines import Selection
from cubecut.exact.network_proofs.circuits.integers import in_integers
from cubecut.exact.networks.excerpt import Excerpt
from cubecut.exact.networks.layer import Layer
from cubecut.exact.networks.network import Network
from cubecut.numeric import Run
from cubecut.numeric.storage.data import target_from_json, target_json
from cubecut.runtime.deadline import NEVER


def write_chain(last, count=600):
    """Of ANDs, XORs and ORs, which no merging shortens. It ends in the signal `end`."""
    lines = [*(f"INPUT(x{j})" for j in range(30)), "OUTPUT(y)", "g0 = BUF(x0)"]
    for i in range(1, count):
        lines.append(f"g{i} = {('AND', 'XOR', 'OR', 'XOR')[i % 4]}(g{i - 1}, x{i * 7 % 30})")
    Path("c.bench").write_text("\n".join([*lines, f"end = BUF(g{count - 1})", *last]))


def test_a_ripple_adder_adds(cubecut):
    n, random = 300, np.random.default_rng(0)
    ports = f"input [{n - 1}:0] a, input [{n - 1}:0] b, output [{n}:0] s"
    Path("a.v").write_text(f"module m({ports}); assign s = a + b; endmodule")
    target = target_in("a.v", Selection(takes_all=True))
    X = random.random((32, 2 * n)) < np.linspace(0, 1, 32)[:, None]
    assert target.rule.circuit.layered is None

    def numbers(rows):
        return rows.astype(object) @ np.array([1 << j for j in range(rows.shape[1])], object)

    for own in (target, target_from_json({**target.rule.circuit.to_json(), **names_of(target)})):
        assert (numbers(own.at(X) > 0) == numbers(X[:, :n]) + numbers(X[:, n:])).all()
    assert np.array_equal(target.only(slice(5, 7)).at(X), target.at(X)[:, 5:7])


def names_of(target):
    stored = target_json(target)
    return {key: stored[key] for key in ("names", "input_names")}


@pytest.mark.parametrize(
    ("last", "verdict"),
    [
        (["t = AND(end, x0)", "y = OR(t, x0)"], "proved"),
        pytest.param(["y = BUF(end)"], "refuted", marks=pytest.mark.integration),
    ],
)
def test_a_network_is_held_against_a_chain(last, verdict, cubecut):
    write_chain(last)
    layer = {"activation": "linear", "W": [[2] + [0] * 29], "b": [-1]}
    head = {"format": "cubecut-network", "version": 2, "inputs": "01", "readout": "logit"}
    Path("n.json").write_text(json.dumps(head | {"layers": [layer]}))
    answer = cubecut("inspect", "n.json", "c.bench", "--certificate", "c.json")
    assert answer.status == (verdict == "refuted")
    assert "gates" in json.loads(Path("c.json").read_text())["target"]
    assert cubecut("check", "c.json").status == 0
    assert cubecut("export", "c.json", "--to", "lean", "--out", "lean").status == 2


def test_a_run_keeps_its_gates(cubecut):
    write_chain(["y = BUF(end)"])
    target = target_in("c.bench", Selection(takes_all=True))
    X = np.random.default_rng(0).random((64, 30)) < 0.5
    run = numeric.train(target, hidden=1, sample=8, epochs=1, rng=0)
    run.save("run.json")
    for path in (Path("run.json"), FROZEN / "run-3-gates.json"):
        assert json.loads(path.read_text())["version"] == 3
        assert np.array_equal(Run.load(path).sampled_from.at(X), target.at(X))


def test_no_output_of_thousands_of_weights_is_fitted():
    target = target_in(str(FAULTS / "wide.blif"), Selection(takes_all=True))
    output = Layer(np.ones((1, target.n)), np.array([-0.5]), "linear", (0,))
    circuit = Excerpt(Network((output,), target.n, "01", "logit"), ())
    assert in_integers(circuit, target, NEVER) is None
