"""A claim about floating point is about the model as it runs."""

import json

import numpy as np
import pytest
from support import FAULTS

from cubecut import numeric

AND = {"0.weight": [[1, 1]], "0.bias": [0], "2.weight": [[1]], "2.bias": [-1]}


def weights(dtype):
    return {name: np.array(values, dtype) for name, values in AND.items()}


def with_float_claim(path, **claim):
    document = json.loads(path.read_text())
    claim |= {"claim": "right_in", "evidence": {"kind": "margin"}}
    document["claims"][1:] = [claim]
    path.write_text(json.dumps(document))


@pytest.mark.parametrize("dtype", ["float64", "float32", "float16"])
def test_a_claim_names_just_the_format_of_the_model(dtype):
    proof = numeric.inspect(weights(dtype), "x1 & x2", activation="relu").proof
    assert proof.holds_in == (dtype,) and proof.statement.count("run in") == 1
    mixed = weights("float64") | {"2.bias": np.array([-1], dtype)}
    assert numeric.inspect(mixed, "x1 & x2", activation="relu").proof.holds_in == (dtype,)


@pytest.mark.parametrize("activation", ["softplus", "gelu_tanh", "selu"])
def test_no_claim_is_made_for_an_inaccurate_curve(activation):
    double, single = (
        numeric.inspect(weights(dtype), "x1 & x2", activation=activation).proof
        for dtype in ("float64", "float32")
    )
    assert double and "float64" not in double.holds_in and "float64" not in double.statement
    assert single.holds_in == ("float32",)


@pytest.mark.parametrize(
    ("dtype", "activation", "claimed", "objection"),
    [
        ("float32", "relu", "float32", None),
        ("float64", "relu", "float32", None),
        ("float32", "softplus", "float32", None),
        ("float64", "softplus", "float32", "compute softplus less accurately"),
        ("float32", "relu", "float64", "the claim is for float64, and the model runs in float32"),
        ("float16", "relu", "float32", "the model runs in float16"),
        ("float16", "relu", "bfloat16", "the model runs in float16"),
        ("float64", "softplus", "float64", "compute softplus less accurately"),
    ],
)
def test_check_holds_a_claim_against_the_file(
    cubecut, tmp_path, dtype, activation, claimed, objection
):
    np.savez("net.npz", **weights(dtype))
    cubecut("inspect", "net.npz", "x1 & x2", "--activation", activation, "--certificate", "c.json")
    with_float_claim(tmp_path / "c.json", format=claimed)
    assert cubecut("check", "c.json").status == 0
    result = cubecut("check", "c.json", "--model", "net.npz", "--activation", activation)
    assert result.status == (1 if objection else 0)
    assert (objection or "It is about the network in net.npz") in result.words


@pytest.mark.integration
def test_a_claim_must_include_the_last_function(cubecut):
    result = cubecut("check", FAULTS / "no_ending.json", "--model", FAULTS / "no_ending.onnx")
    assert result.status == 1 and "leaves out the model's last sigmoid" in result.words
    cubecut("inspect", FAULTS / "no_ending.onnx", "x1", "--n", 2, "--certificate", "c.json")
    result = cubecut("check", "c.json", "--model", FAULTS / "no_ending.onnx")
    assert result.status == 0 and "run in float32" not in result.words


@pytest.mark.integration
def test_softplus_is_not_right_as_it_runs_in_float64(cubecut):
    words = ["inspect", FAULTS / "softplus64.pt", "x1 & x2", "--activation", "softplus", "--json"]
    proof = cubecut(*words).json["proof"]
    assert (proof["verdict"], proof["holds_in"]) == ("proved", [])
