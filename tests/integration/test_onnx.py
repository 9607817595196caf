"""ONNX models from real exporters, held against ONNX Runtime."""

from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
import skl2onnx
import torch
from scipy.special import expit, softmax
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from torch import nn
from torch.nn import functional as F

from cubecut import formats, numeric
from cubecut.numeric.api.networks import reading_of
from cubecut.runtime import BadInput

pytestmark = pytest.mark.filterwarnings("ignore")
X = np.random.default_rng(0).normal(size=(30, 3)).astype("float32")


@pytest.fixture(autouse=True)
def seeded(tmp_path, monkeypatch):
    torch.manual_seed(0)
    monkeypatch.chdir(tmp_path)


def run(model, rows):
    session = onnxruntime.InferenceSession(model.SerializeToString())
    return session.run(None, {session.get_inputs()[0].name: rows})


def ended(network):
    ending = {"logit": expit, "class": lambda z: softmax(z, 1), None: np.asarray}[network.readout]
    return ending(network(X))


class Everything(nn.Module):
    def __init__(self):
        super().__init__()
        self.a, self.norm = nn.Linear(3, 400), nn.BatchNorm1d(400)
        self.b, self.c, self.d = nn.Linear(400, 3, bias=False), nn.Linear(6, 3), nn.Linear(3, 3)
        self.norm.running_var.uniform_(0.5, 2)
        self.norm.running_mean.normal_()

    def forward(self, x):
        x = x.view(x.size(0), -1)
        h = F.silu(self.b(F.gelu(self.norm(self.a(2 * x - 1))))) + x
        h = F.leaky_relu(self.c(torch.cat([F.mish(h), (x > 0).float()], 1)), 0.2)
        y = self.d(F.elu(h.tanh()).relu())
        return y[:, 0].sigmoid(), y[:, 1:].sigmoid()


@pytest.mark.parametrize(
    "options",
    [
        {"dynamo": True},
        {"dynamo": True, "dynamic_shapes": ({0: "rows"},)},
        {"dynamo": False, "opset_version": 13},
        {"dynamo": False, "input_names": ["x"], "dynamic_axes": {"x": {0: "rows"}}},
    ],
)
def test_exports_from_pytorch(options):
    torch.onnx.export(Everything().eval(), (torch.tensor(X),), "a.onnx", **options)
    model = onnx.load("a.onnx")
    for network in (formats.read_network("a.onnx").network, numeric.as_network(model)):
        assert np.allclose(ended(network), np.column_stack(run(model, X)), atol=1e-5)


@pytest.mark.parametrize("shape", [(3,), (1, 3)])
def test_an_export_for_one_row_keeps_its_weights(shape):
    module = nn.Sequential(nn.Linear(3, 3), nn.ReLU(), nn.Linear(3, 3), nn.Softmax(-1))
    torch.onnx.export(module, (torch.zeros(shape),), "a.onnx", dynamo=False)
    network = formats.read_network("a.onnx").network
    assert [(layer.W.tolist(), layer.b.tolist()) for layer in network.layers] == [
        (part.weight.tolist(), part.bias.tolist()) for part in module[::2]
    ]
    assert network.readout == "class"


@pytest.mark.parametrize("labels", [[5, 7], ["a", "b", "c"]])
def test_classifiers_from_scikit_learn(labels):
    fitted = make_pipeline(StandardScaler(), MLPClassifier((4, 3), max_iter=20, random_state=0))
    model = skl2onnx.to_onnx(fitted.fit(X, np.resize(labels, len(X))), X)
    found = reading_of(model)
    theirs = np.array([[row[label] for label in labels] for row in run(model, X)[1]])
    assert found.classes == tuple(labels)
    assert np.allclose(ended(found.network), theirs[:, -found.network.outputs :], atol=1e-5)


def test_a_regressor_from_scikit_learn():
    model = skl2onnx.to_onnx(MLPRegressor(hidden_layer_sizes=4, max_iter=5).fit(X, X[:, 0]), X)
    assert np.allclose(numeric.as_network(model)(X), run(model, X)[0], atol=1e-5)


def written(body, inputs="float[N,2] x"):
    return onnx.parser.parse_model(
        f'<ir_version: 9, opset_import: ["": 20]> g ({inputs}) => (float[N,2] y) '
        f"<float[2,2] W = {{1, 2, 3, 4}}, int64[2] s = {{2, -1}}> {{ {body} }}"
    )


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (written("h = MatMul(x, W) y = Sin(h)"), r"Sin \(y\)"),
        (written("h = MatMul(x, W) y = Div(h, x)"), r"Div \(y\)"),
        (written("y = MatMul(W, x)"), "no answer for each"),
        (written("y = Gemm<transA = 1>(x, W)"), "no answer for each"),
        (written("y = Softmax<axis = 0>(x)"), "one row"),
        (written("y = Cast<to = 3>(x)"), "Cast"),
        (written("y = own.Relu(x)"), r"own\.Relu"),
        (written("y = Relu(h) h = Relu(x)"), "too early"),
        (written("h = Reshape(x, s) y = Softmax(h)"), "the model gives"),
        (written("y = Add(x, z)", "float[N,2] x, float[N,2] z"), "2 inputs"),
        (written("y = Relu(x)", "float[1000000000,2] x"), "number of values"),
    ],
)
def test_refusals_name_the_operation(model, message):
    with pytest.raises(BadInput, match=message):
        numeric.as_network(model)


def test_damaged_files():
    model = written("y = MatMul(x, W)")
    Path("cut.onnx").write_bytes(model.SerializeToString()[:-9])
    with pytest.raises(BadInput, match="not an ONNX file"):
        formats.read_network("cut.onnx")
    W = model.graph.initializer[0]
    W.data_location = W.EXTERNAL
    W.external_data.add(key="location", value="../W.data")
    Path("inner").mkdir(), Path("W.data").write_bytes(bytes(16))
    Path("inner/a.onnx").write_bytes(model.SerializeToString())
    with pytest.raises(BadInput, match="cannot be loaded"):
        formats.read_network("inner/a.onnx")
    W.dims[:] = 10**6, 10**6
    with pytest.raises(BadInput, match="number of weights"):
        numeric.as_network(model)
