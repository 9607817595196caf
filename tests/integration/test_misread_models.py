"""Models that were once proved right and are wrong, or were refused and are ordinary."""

from dataclasses import replace

import numpy as np
import onnx
import pytest
import torch
from sklearn.neural_network import MLPClassifier
from support import FAULTS, TOYS
from torch import nn

from cubecut import formats, numeric
from cubecut.runtime import BadInput

pytestmark = pytest.mark.filterwarnings("ignore")
AND, XOR, DICE = "x1 & x2", "x1 ^ x2", ("--domain", "a:3, b:3")
CLASSES = ("--inputs", "01", "--readout", "class")


@pytest.mark.parametrize(
    ("name", "arguments", "right", "inputs"),
    [
        ("dice", ("a + b + 2", *DICE), 9, 9),
        ("dice", ("max(a + b, 2)", *DICE), 1, 9),
        ("zipmap", (XOR,), 0, 4),
        ("zipmap", (f"~({XOR})",), 4, 4),
        ("softmax11", (AND, "--inputs", "pm1", "--readout", "logit"), 3, 4),
        ("unsqueeze11", (AND, "--inputs", "pm1", "--readout", "logit"), 2, 4),
        ("gates", ("0xfffcfff0", *CLASSES), 32, 32),
        ("gates_deep", ("0x03839f1f", *CLASSES), 32, 32),
        ("separator", ("a > b", "--domain", "a:150, b:150, s:151, s == 150"), 22500, 22500),
    ],
)
def test_the_score_is_the_models_own(cubecut, name, arguments, right, inputs):
    outcome = cubecut("inspect", FAULTS / f"{name}.onnx", *arguments, "--json")
    assert outcome.status == (right < inputs)
    run = outcome.json["live_run"]
    assert (run["correct"], run["inputs"], run["differences"]) == (right, inputs, 0)


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("dice", ("a + b", *DICE), "has the class 0, and the model's classes are 2, 3, 4, 5, 6"),
        ("dice", DICE, "give a target"),
        ("zipmap", (), "give a target"),
        ("argmax_axis", (XOR,), "over all the values of one row"),
        ("norm_in_training", (AND,), "in training mode"),
        ("int_div", ("x1", "--n", 16), "it is not read for values of the type int64"),
    ],
)
def test_refusals(cubecut, name, arguments, cause):
    outcome = cubecut("inspect", FAULTS / f"{name}.onnx", *arguments)
    assert outcome.status == 2 and cause in outcome.err


def test_verify_matches_labels_too(cubecut):
    assert cubecut("verify", f"computes({FAULTS / 'zipmap.onnx'}, {XOR})").status == 1
    assert cubecut("verify", f"computes({FAULTS / 'dice.onnx'}, a + b + 2)", *DICE).status == 0


def test_a_model_that_narrows_its_floats_runs_in_the_narrower(cubecut):
    outcome = cubecut("inspect", FAULTS / "double_to_single.onnx", AND, "--json").json
    assert outcome["proof"]["holds_in"] == [] and outcome["live_run"]["differences"] == 1


@pytest.mark.parametrize("name", ["rnn_relu", "thresholded"])
def test_what_exporters_write_is_read(cubecut, name):
    outcome = cubecut("inspect", FAULTS / f"{name}.onnx", "--json")
    assert outcome.status == 0 and outcome.json["live_run"]["correct"] == 16


def test_attention_by_einsum(cubecut):
    domain = "--domain", "a:10, b:10, c:10"
    assert cubecut("inspect", TOYS / "max3-heads.onnx", "max(a, b, c)", *domain).status == 0


class Net(nn.Module):
    def __init__(self, function, **parts):
        super().__init__()
        self.function = function
        for name, part in parts.items():
            setattr(self, name, part)

    def forward(self, x):
        return self.function(self, x)


def all_true(n):
    """Its sum is 2 where all of n inputs are true, and at most -2 elsewhere."""
    layer = nn.Linear(n, 1)
    layer.load_state_dict({"weight": torch.full((1, n), 2.0), "bias": torch.tensor([2.0 - 2 * n])})
    return layer


def test_logical_not_of_a_number_at_one_input_in_2_to_the_50():
    model = Net(lambda m, x: torch.logical_not(m.a(x).relu()).float() - 0.5, a=all_true(50))
    found = numeric.inspect(model, "1", n=50, inputs="pm1")
    assert found.proof.counterexample == (1,) * 50


def test_a_module_that_overrides_train():
    class Switching(Net):
        def train(self, mode=True):
            self.sign = 1 if mode else -1
            return super().train(mode)

    model = Switching(lambda m, x: m.sign * m.a(x), a=all_true(2)).train()
    assert numeric.inspect(model, f"~({AND})").proof
    assert (model.training, model.sign) == (True, 1)


@pytest.mark.parametrize("n", [10, 50])
def test_a_hook_that_acts_at_one_input_gets_no_verdict(n):
    model = nn.Sequential(all_true(n))
    model.register_forward_hook(lambda part, args, y: -y if (y > 0).any() else None)
    with pytest.raises(BadInput, match="hook"):
        numeric.inspect(model, f"[{n}; {','.join('1' * n)}]")


def test_a_hook_that_only_watches_is_shown_to_be_idle():
    model = nn.Sequential(all_true(2))
    model.register_forward_hook(lambda part, args, y: None)
    assert numeric.inspect(model, AND).proof


def test_a_large_domain_is_probed_at_its_least_margin():
    seen = []
    model = Net(lambda m, x: (seen.append(x), m.a(x))[1] - 2.5, a=all_true(40))
    assert numeric.inspect(model, "0", n=40).proof
    assert any(type(x) is torch.Tensor and (x == 1).all(axis=1).any() for x in seen)


def test_only_the_domain_is_probed():
    seen = []
    model = Net(lambda m, x: (seen.append(x), m.a(x))[1], a=all_true(30))
    assert numeric.inspect(model, "0", domain="sum <= 20", inputs="01").proof
    rows = torch.vstack([x for x in seen if type(x) is torch.Tensor and x.shape[1:] == (30,)])
    assert set(rows.ravel().tolist()) == {0, 1} and rows.sum(axis=1).max() <= 20


def test_a_misreading_at_one_input_is_found_by_the_full_run(monkeypatch):
    """Here the table is made to read a `Greater` that never holds."""
    from cubecut.exact.models.onnx.table import OPERATIONS

    model = onnx.parser.parse_model(
        '<ir_version: 9, opset_import: ["": 17]> g (float[N,14] x) => (float[N,1] y) '
        "<float c = {13}, float d = {-100}, int64[1] axes = {1}> "
        "{ s = ReduceSum(x, axes) g = Greater(s, c) y = Cast<to = 1>(g) }"
    )
    assert numeric.inspect(model, f"[14; {','.join('1' * 14)}]").proof
    row = OPERATIONS["Greater"]

    def misread(call):
        return row.rule(replace(call, operands=[call[0], np.array(50)]))

    monkeypatch.setitem(OPERATIONS, "Greater", replace(row, rule=misread))
    with pytest.raises(BadInput, match="Rounding does not explain"):
        numeric.inspect(model, "0", n=14)


@pytest.mark.parametrize("labels", [(0, 1), (False, True), (1, 2), ("no", "yes"), ("L", "H")])
def test_two_labels_of_a_live_classifier(labels):
    X = np.array([[-1, -1], [1, -1], [-1, 1], [1, 1]])
    y = np.array(labels)[[0, 0, 0, 1]]
    model = MLPClassifier((4,), solver="lbfgs", random_state=0).fit(X, y)
    assert numeric.inspect(model, AND).proof and numeric.inspect(model, (X, y)).proof


def test_the_labels_of_a_live_classifier_on_tokens():
    pairs = [(a, b) for a in range(3) for b in range(3)]
    X, y = np.eye(3)[pairs].reshape(9, 6), [a + b + 2 for a, b in pairs]
    model = MLPClassifier((16,), solver="lbfgs", random_state=0, max_iter=999).fit(X, y)
    assert numeric.inspect(model, "a + b + 2", domain="a:3, b:3").proof
    assert numeric.inspect(model, lambda a, b: a + b + 2, domain="a:3, b:3").proof
    with pytest.raises(BadInput, match="the model's classes are 2, 3, 4, 5, 6"):
        numeric.inspect(model, "a + b", domain="a:3, b:3")


def test_a_classifier_of_several_labels_through_onnx():
    import skl2onnx

    X = np.float32([[-1, -1], [1, -1], [-1, 1], [1, 1]])
    model = MLPClassifier((4,), solver="lbfgs", random_state=0).fit(X, np.c_[X > 0, X[:, 0] < 0])
    exported = skl2onnx.to_onnx(model, X, options={"zipmap": False})
    assert "Binarizer" in {node.op_type for node in exported.graph.node}
    assert numeric.inspect(exported, ["x1", "x2", "~x1"]).proof


@pytest.mark.parametrize("dynamo", [True, False])
def test_one_hot_through_both_exporters(tmp_path, dynamo):
    layer = nn.Linear(6, 1, bias=False)
    layer.weight.data[0] = torch.tensor([0.0, 1, 2, 0, -1, -2])
    model = Net(lambda m, x: m.a(nn.functional.one_hot(x, 3).flatten(1).float()), a=layer).eval()
    torch.onnx.export(model, (torch.zeros(1, 2).long(),), tmp_path / "m.onnx", dynamo=dynamo)
    read = formats.read_network(tmp_path / "m.onnx", domain="a:3, b:3")
    assert numeric.inspect(read, "a > b", domain="a:3, b:3").proof


def test_a_label_that_would_change_its_meaning_is_refused(tmp_path):
    X, y = np.array([[-1, -1], [1, -1], [-1, 1], [1, 1]]), np.array([0, 0, 0, 1])
    model = MLPClassifier((4,), solver="lbfgs", random_state=0).fit(X, y + 1)
    np.savetxt(tmp_path / "and.csv", np.c_[X, y], "%d", ",")
    for target in ((X, y), formats.read_target(tmp_path / "and.csv")):
        with pytest.raises(BadInput, match="the model's classes are 1"):
            numeric.inspect(model, target)
