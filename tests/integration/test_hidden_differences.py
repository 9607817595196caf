"""Models that differ from a plain reading where no sample of their inputs would show it."""

import numpy as np
import onnx
import pytest
import torch
from onnx import TensorProto, helper, numpy_helper
from sklearn.neural_network import MLPClassifier
from torch import nn

from cubecut import numeric
from cubecut.runtime import BadInput

pytestmark = pytest.mark.filterwarnings("ignore")
N = 40
RARE = torch.tensor([1.0, *np.random.default_rng(0).choice([-1.0, 1.0], N - 1)]).float()
SQUARE = np.array([[0, 0], [0, 1], [1, 0], [1, 1]], float)


class Ended(nn.Module):
    """Its `ending` gets 2 x1, and a sum that is above 0 at `RARE` alone."""

    def __init__(self, ending):
        super().__init__()
        self.ending, self.weights = ending, nn.Parameter(RARE[:, None])

    def forward(self, x):
        return self.ending(2 * x[:, :1], x @ self.weights - (N - 1))


def against_x1(model):
    return numeric.inspect(model, "x1", n=N, inputs="pm1")


def onnx_model(nodes, **stored):
    x = helper.make_tensor_value_info("x", TensorProto.FLOAT, [1, 2])
    tensors = [numpy_helper.from_array(np.array(each), name) for name, each in stored.items()]
    outputs = [helper.make_empty_tensor_value_info("y")]
    graph = helper.make_graph(nodes, "model", [x], outputs, tensors)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)


def labelled(labels):
    """It answers with the second label where x1 is 1."""
    nodes = [
        helper.make_node("Gemm", ["x", "W", "b"], ["scores"]),
        helper.make_node("ArgMax", ["scores"], ["place"], axis=1),
        helper.make_node("Gather", ["labels", "place"], ["y"]),
    ]
    return onnx_model(nodes, W=np.float32([[0, 2], [0, 0]]), b=np.float32([0, -1]), labels=labels)


@pytest.mark.parametrize(
    ("ending", "cause"),
    [
        (lambda y, rare: torch.where((-rare).sqrt().isnan(), -y, y), "isnan"),
        (lambda y, rare: y - 9 * ((rare > 0).int() == 2**32 + 1).float(), "overflow int32"),
        (lambda y, rare: y if len(y) > 1 else -y, "Rounding does not explain"),
    ],
)
def test_a_model_that_is_wrong_at_one_input_or_alone_is_refused(ending, cause):
    model = Ended(ending)
    assert model(RARE[None]) < 0
    with pytest.raises(BadInput, match=cause):
        against_x1(model)


@pytest.mark.parametrize("ending", [lambda y, _: y.squeeze(), lambda y, _: y.squeeze()[:, None]])
def test_a_model_may_lose_its_axes_or_fail_on_a_single_row(ending):
    assert against_x1(Ended(ending)).proof.holds_in == ("float32",)


def test_steps_that_cancel_after_a_sigmoid_count_in_floats():
    model = Ended(lambda y, rare: (y - 1.9999 * rare.relu()).sigmoid() + 1e4 - 1e4 > 0.5)
    assert not model(RARE[None])
    assert against_x1(model).proof.holds_in == ()


def test_onnx_tests_for_nan_only_as_a_guard_of_the_same_value():
    def guarded(otherwise):
        nodes = [
            helper.make_node("Sqrt", ["x"], ["root"]),
            helper.make_node("IsNaN", ["root"], ["is_nan"]),
            helper.make_node("Where", ["is_nan", "zero", otherwise], ["y"]),
        ]
        return onnx_model(nodes, zero=np.float32(0))

    assert "inverse_root" in [
        each.activation for each in numeric.as_network(guarded("root")).layers
    ]
    with pytest.raises(BadInput, match="IsNaN"):
        numeric.as_network(guarded("x"))


def test_an_exponent_may_add_an_axis():
    nodes = [
        helper.make_node("Pow", ["x", "two"], ["squares"]),
        helper.make_node("ReduceMean", ["squares"], ["y"], axes=[1]),
    ]
    network = numeric.as_network(onnx_model(nodes, two=np.float32([[[2]]])))
    assert network(np.array([[1.0, 3.0]])).tolist() == [[1, 9]]


def test_labels_that_differ_in_case_alone_are_not_taken_for_one():
    y = np.array(["a", "a", "A", "A"])
    model = MLPClassifier((4,), solver="lbfgs", random_state=0).fit(SQUARE, y)
    with pytest.raises(BadInput, match="spelled too alike"):
        numeric.inspect(model, (SQUARE, y))


def test_a_method_that_was_replaced_is_code_that_was_not_read():
    X = np.random.default_rng(0).choice([-1.0, 1.0], (400, N))
    model = MLPClassifier((), solver="lbfgs", random_state=0).fit(X, X[:, 0] > 0)
    assert against_x1(model).proof
    own = model.predict
    model.predict = lambda rows: own(rows) & (rows @ RARE.numpy() < N)
    with pytest.raises(BadInput, match="own code cannot be read"):
        against_x1(model)


def test_checkpoints_must_label_their_classes_alike():
    with pytest.raises(BadInput, match=r"epoch 0 names its classes \(1, 0\)"):
        numeric.inspect_checkpoints([labelled([1, 0]), labelled([0, 1])], "x1", n=2, inputs="01")


def test_check_names_the_labels_that_a_certificate_lacks(cubecut, tmp_path):
    plain, swapped, proof = (tmp_path / name for name in ("a.onnx", "b.onnx", "proof.json"))
    onnx.save(labelled([0, 1]), plain)
    onnx.save(labelled([1, 0]), swapped)
    assert (
        cubecut("inspect", plain, "x1", "--n", 2, "--inputs", "01", "--certificate", proof).status
        == 0
    )
    assert "labels" not in cubecut("check", proof, "--model", plain).out.replace(str(tmp_path), "")
    assert "labels 1, 0" in " ".join(cubecut("check", proof, "--model", swapped).out.split())
