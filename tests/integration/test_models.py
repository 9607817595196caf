"""Real PyTorch and scikit-learn models, held against their own predictions."""

import copy
from pathlib import Path

import numpy as np
import pandas
import pytest
import torch
from safetensors.torch import save_file
from sklearn.neural_network import MLPClassifier
from support import RETRAINING
from torch import nn

from cubecut import exact, formats, numeric
from cubecut.runtime import BadInput

ACTIVATIONS = {"sigmoid": nn.Sigmoid, "tanh": nn.Tanh, "relu": nn.ReLU}
X = np.random.default_rng(0).normal(size=(30, 3))


@pytest.mark.parametrize("outputs", [1, 2])
@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_modules_and_their_files(activation, outputs, tmp_path):
    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(3, 3), ACTIVATIONS[activation](), nn.Linear(3, outputs))
    torch.save(model.state_dict(), tmp_path / "model.pt")
    save_file(model.state_dict(), tmp_path / "model.safetensors")
    logits = copy.deepcopy(model).double()(torch.tensor(X)).detach()
    expected = logits.sigmoid()[:, 0] if outputs == 1 else logits.softmax(1)[:, 1]
    networks = [
        numeric.as_network(model),
        numeric.as_network(model.state_dict(), activation=activation),
    ]
    networks += [
        formats.read_network(path, activation=activation).network for path in tmp_path.iterdir()
    ]
    assert all(np.allclose(network(X), expected, rtol=1e-12) for network in networks)


class Backwards(nn.Module):
    """Declares its layers in the wrong order, with shapes that fit either way round."""

    def __init__(self, skip=False):
        super().__init__()
        self.b, self.a, self.skip = nn.Linear(2, 2), nn.Linear(2, 2, bias=False), skip

    def forward(self, x):
        x = x.view(x.size(0), -1)
        return self.b(torch.tanh(self.a(x))) + x if self.skip else self.b(torch.tanh(self.a(x)))


def test_a_module_is_read_by_what_it_does():
    model = Backwards().double()
    expected = model(torch.tensor(X[:, :2])).softmax(1)[:, 1].detach()
    assert np.allclose(numeric.as_network(model)(X[:, :2]), expected, rtol=1e-12)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (Backwards(skip=True), "plain chain"),
        (nn.Sequential(nn.Linear(2, 2), nn.Tanh(), nn.Linear(2, 2), nn.Softmax(0)), "softmax"),
        (nn.Sequential(nn.Linear(2, 2), nn.GELU(), nn.Linear(2, 1)), "gelu"),
        (nn.Sequential(nn.Linear(2, 2), nn.Tanh(), nn.LayerNorm(2), nn.Linear(2, 1)), "layernorm"),
        (
            nn.Sequential(nn.Linear(2, 2), nn.Tanh(), nn.Linear(2, 2), nn.Tanh(), nn.Linear(2, 1)),
            "2 hidden layers",
        ),
    ],
)
def test_other_architectures_are_refused(model, message):
    with pytest.raises(BadInput, match=message):
        numeric.as_network(model)


def test_a_pickled_module_is_not_loaded(cubecut):
    torch.save(Backwards(), "whole.pt")
    result = cubecut("inspect", "whole.pt", "P12")
    assert (result.status, "state_dict()" in result.err) == (2, True)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("activation", ["logistic", "tanh", "relu"])
def test_scikit_learn(activation):
    corners, y = exact.boolean_function("P123").arrays()
    model = MLPClassifier((3,), activation, solver="lbfgs", random_state=1).fit(corners > 0, y)
    assert np.allclose(numeric.as_network(model)(X), model.predict_proba(X)[:, 1], rtol=1e-9)
    assert numeric.inspect(model, "P123", inputs="01").correct.sigmoid == 8 * model.score(
        corners > 0, y
    )


def test_a_frames_columns_are_matched_by_name():
    frame = pandas.DataFrame(X, columns=["a", "b", "c"])
    model = MLPClassifier((2,), "tanh", solver="lbfgs", random_state=0).fit(
        frame[["c", "a", "b"]], frame.a > 0
    )
    assert numeric.inspect(model, (frame, frame.a > 0)).correct.sigmoid == len(frame)


def test_training_done_in_pytorch(cubecut):
    model = nn.Sequential(nn.Linear(3, 3), nn.Sigmoid(), nn.Linear(3, 1)).double()
    for parameter, value in zip(model.parameters(), RETRAINING["start"].values(), strict=True):
        parameter.data = torch.tensor(value, dtype=torch.float64).reshape(parameter.shape)
    corners, y = (torch.tensor(array).double() for array in exact.boolean_function("P23").arrays())
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    Path("checkpoints").mkdir()
    for epoch in range(601):
        if epoch % 50 == 0:
            torch.save(model.state_dict(), f"checkpoints/epoch_{epoch}.pt")
        optimizer.zero_grad()
        nn.functional.binary_cross_entropy_with_logits(model(corners)[:, 0], y).backward()
        optimizer.step()
    found = cubecut("inspect", "checkpoints", "P23", "--out", "page", "--json").json
    assert [event["epoch"] for event in found["events"]] == [400, 500, 500, 550]
    assert found["assumed"] == {"activation": "sigmoid", "inputs": "pm1"}
    ours = numeric.train("P23", init=RETRAINING["start"], epochs=600).final
    assert np.allclose(
        numeric.Network.from_json(found["final"]).parameters, ours.parameters, rtol=0, atol=1e-12
    )
    assert cubecut("report", "page").status == 0


@pytest.mark.parametrize("target", ["P123", "0x016b", "majority:7", "0x2265b1f5"])
def test_an_exact_network_runs_in_pytorch(target):
    solution = exact.solve(target)
    corners, y = solution.function.arrays()
    model = numeric.sharpen(solution.network).to_torch()
    assert (model(torch.tensor(corners).double())[:, 0] > 0.5).tolist() == (y > 0).tolist()
