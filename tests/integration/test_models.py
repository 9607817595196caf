"""Real PyTorch and scikit-learn models, held against their own predictions."""

import copy
from pathlib import Path

import numpy as np
import pandas
import pytest
import torch
from safetensors.torch import save_file
from sklearn.neural_network import MLPClassifier, MLPRegressor
from support import RETRAINING
from torch import nn

from cubecut import exact, formats, numeric
from cubecut.numeric.api.networks import reading_of
from cubecut.numeric.training.layout import parameters_of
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
    expected = logits.numpy()
    networks = [
        numeric.as_network(model),
        numeric.as_network(model.state_dict(), activation=activation),
    ]
    networks += [
        formats.read_network(path, activation=activation).network for path in tmp_path.iterdir()
    ]
    assert all(np.allclose(each(X), expected, rtol=1e-12) for each in networks)


def test_a_pickled_module_is_not_loaded(cubecut):
    torch.save(nn.Linear(2, 1), "whole.pt")
    result = cubecut("inspect", "whole.pt", "P12")
    assert (result.status, "state_dict()" in result.err) == (2, True)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("activation", ["logistic", "tanh", "relu"])
def test_scikit_learn(activation):
    corners, y = exact.boolean_function("P123").arrays()
    model = MLPClassifier((3,), activation, solver="lbfgs", random_state=1).fit(corners > 0, y)
    assert np.allclose(
        numeric.as_network(model).probabilities(X)[:, 0], model.predict_proba(X)[:, 1], rtol=1e-9
    )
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
    found = cubecut(
        "inspect", "checkpoints", "P23", "--activation", "sigmoid", "--out", "page", "--json"
    ).json
    assert [event["epoch"] for event in found["events"]] == [400, 500, 500, 550]
    assert found["assumed"]["inputs"] == "pm1"
    ours = numeric.train("P23", init=RETRAINING["start"], epochs=600).final
    assert np.allclose(
        parameters_of(numeric.Network.from_json(found["final"])),
        parameters_of(ours),
        rtol=0,
        atol=1e-12,
    )
    assert cubecut("report", "page").status == 0


@pytest.mark.parametrize("target", ["P123", "0x016b", "majority:7", "0x2265b1f5"])
def test_an_exact_network_runs_in_pytorch(target):
    solution = exact.solve(target)
    corners, y = solution.function.arrays()
    model = numeric.sharpen(solution.network).to_torch()
    assert (model(torch.tensor(corners).double())[:, 0] > 0.5).tolist() == (y > 0).tolist()


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_scikit_learn_says_how_to_read_its_outputs():
    def read(kind, y):
        model = kind(hidden_layer_sizes=(4, 3), max_iter=20, random_state=0).fit(frame, y)
        found = reading_of(model)
        assert found.input_names == ("c", "a", "b")
        return found.network.readout, found.classes, found.network(X), model.predict(frame)

    frame = pandas.DataFrame(X, columns=["c", "a", "b"])
    readout, classes, ours, theirs = read(MLPClassifier, np.resize(["y", "z", "x"], len(X)))
    assert (readout, [classes[i] for i in ours.argmax(1)]) == ("class", theirs.tolist())
    readout, classes, ours, theirs = read(MLPClassifier, np.where(X[:, 0] > 0, "even", "odd"))
    assert (readout, [classes[int(z > 0)] for z in ours[:, 0]]) == ("logit", theirs.tolist())
    readout, classes, ours, theirs = read(MLPClassifier, X[:, :2] > 0)
    assert (readout, classes, (ours > 0).tolist()) == ("logit", (), (theirs > 0).tolist())
    readout, classes, ours, theirs = read(MLPRegressor, X[:, :2])
    assert (readout, classes, np.allclose(ours, theirs, rtol=1e-12)) == ("value", (), True)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_a_classifier_with_a_rule_of_its_own():
    class Cautious(MLPClassifier):
        def predict(self, X):
            return self.predict_proba(X)[:, 1] > 0.99

    with pytest.raises(BadInput, match="Rounding does not explain"):
        numeric.as_network(Cautious(max_iter=20, random_state=0).fit(X, X[:, 0] > 0))
