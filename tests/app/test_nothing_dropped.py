"""Change any one number of a file: the reading changes, the answer names it, or it is refused."""

import re
from pathlib import Path

import numpy as np
import pytest
from support import REPORTED

from cubecut import formats, numeric
from cubecut.runtime import BadInput

RANDOM = np.random.default_rng(0)
NORM = ("weight", "bias", "running_mean", "running_var")
SHAPES = {"0.weight": (3, 2), "0.bias": (3,), "3.weight": (1, 3), "3.bias": (1,)}
MODELS = {
    "plain": SHAPES,
    "batch norm": SHAPES | {f"1.{name}": (3,) for name in NORM},
    "a norm named like a step": {"a.weight": (3, 2), "b.weight": (1, 3)}
    | {f"steps.{name}": (3,) for name in NORM},
    "a threshold": SHAPES | {"step.threshold": (1,)},
    "a scaler": SHAPES | {"mean": (2,), "std": (2,)},
    "a counter": SHAPES | {"epoch": ()},
    "from scratch": {"W1": (2, 3), "b1": (3,), "W2": (3, 1), "b2": (1,)},
    "a list": dict(
        zip(map("arr_{}".format, range(5)), [(2, 3), (3,), (3,), (3, 1), (1,)], strict=True)
    ),
}
TABLES = {
    "t.csv": "a,b,y\n0,0,0\n0,1,1\n1,0,1\n",
    "bare.csv": "0,0,0\n0,1,1\n1,0,1\n",
    "points.csv": "u,v,y\n0.5,1,0\n2,1.5,1\n",
    "t.arff": "@relation r\n@attribute a {0,1}\n@attribute y {0,1}\n@data\n0,0\n1,1\n",
    **{name: (REPORTED / name).read_text() for name in ("xor.cnf", "carry.blif", "xor.data")},
}


def reading_of(tensors):
    np.savez("net.npz", **tensors)
    epsilon = 1e-5 if any(name.endswith("running_var") for name in tensors) else None
    try:
        reading = formats.read_network("net.npz", activation="relu", epsilon=epsilon)
    except BadInput:
        return None
    return reading.network.to_layered_json(), " ".join(reading.remarks)


@pytest.mark.parametrize("kind", MODELS)
def test_every_number_of_a_model_counts(kind, cubecut):
    tensors = {name: RANDOM.uniform(0.5, 1, shape) for name, shape in MODELS[kind].items()}
    before = reading_of(tensors)
    assert before or kind not in ("plain", "batch norm", "from scratch")
    for name, tensor in tensors.items():
        for place in np.ndindex(tensor.shape):
            changed = np.array(tensor)
            changed[place] += 2**-40
            after = reading_of(tensors | {name: changed})
            assert after is None or after != before or name in after[1], (name, place)


def table_of(name, text):
    Path(name).write_text(text)
    try:
        data = formats.read_target(name)
    except BadInput:
        return None
    return data.X.tolist(), data.y.tolist(), data.echo


@pytest.mark.parametrize("name", TABLES)
def test_every_cell_of_a_table_counts(name, cubecut):
    text = TABLES[name]
    before, start = table_of(name, text), text.find("@data") + 1
    assert before
    for cell in re.compile(r"(?<![\w.])[0-9][0-9.]*").finditer(text, start):
        for other in ("?", "O", "7", "", "0" if cell[0] != "0" else "1"):
            changed = text[: cell.start()] + other + text[cell.end() :]
            # The last clause of a CNF needs no closing 0.
            is_the_same = name == "xor.cnf" and changed == text.removesuffix("0\n") + "\n"
            assert table_of(name, changed) != before or is_the_same, changed


def test_a_batch_norm_is_not_folded_in_doubles():
    norm = {"weight": [1.0], "bias": [0.0], "running_mean": [0.0], "running_var": [5.0]}
    weights = {"0.weight": [[1, 2, -3]], "3.weight": [[2]], "3.bias": [-1]}
    weights |= {f"1.{name}": values for name, values in norm.items()}
    options = {"activation": "step", "inputs": "01"}
    assert numeric.inspect(weights, "0x0e", **options).proof
    assert numeric.inspect(weights, "0x8e", **options).proof.input == (1, 1, 1)


def test_of_many_checkpoints_the_last_and_the_change_are_decided():
    def at(epoch):
        return {"0.weight": np.eye(2, 30), "2.weight": [[2, 3 * (epoch < 217)]], "2.bias": [-1]}

    checkpoints = {epoch: at(epoch) for epoch in range(300)}
    found = numeric.inspect_checkpoints(checkpoints, "x1", n=30, activation="relu", time_limit=3)
    assert found.final.proof and found.audits[217].proof and found.audits[216].proof.counterexample
    assert {216, 217, 299} <= found.around_changes(30).audits.keys()
