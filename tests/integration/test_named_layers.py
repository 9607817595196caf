"""Layers as a PyTorch module names them, against the module's own values."""

import numpy as np
import pytest
import torch
from support import corners
from torch import nn

from cubecut import exact, numeric
from cubecut.runtime import BadInput

X = torch.tensor(np.array(corners(4)), dtype=torch.float32)


class Named(nn.Module):
    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.first = nn.Sequential(nn.Linear(4, 6), nn.ReLU(inplace=True))
        self.second, self.norm, self.curve = nn.Linear(6, 5), nn.LayerNorm(5), nn.Tanh()
        self.out = nn.Linear(5, 1)

    def forward(self, x):
        return self.out(self.curve(self.norm(self.second(self.first(x)))))


def function_of(flags):
    return exact.BooleanFunction(4, sum(int(on) << i for i, on in enumerate(flags)))


@torch.no_grad()
def test_a_name_means_what_that_part_gives():
    model = Named().eval()
    normed = model.norm(model.second(model.first(X)))
    for name, values in [
        ("first.0", model.first[0](X)),
        ("first", model.first(X)),
        ("norm", normed),
        ("curve", normed.tanh()),
    ]:
        assert numeric.inspect(model, function_of(values[:, 2] > 0), inside=f"{name}.3").proof
        concept = values[:, 0] - values[:, 1] > (values[:, 0] - values[:, 1]).mean()
        plane = numeric.inspect(model, function_of(concept), inside=name).direction
        assert [plane.is_on(h) for h in values.tolist()] == concept.tolist()
    assert not numeric.separability(model, "x1 ^ x2", inside=model.first[0])


@torch.no_grad()
@pytest.mark.parametrize("name", ["first.0", "first", "curve"])
def test_an_interchange_is_that_of_a_hook(name):
    model, w = Named().eval(), torch.tensor([1.0, -2, 0, 0.5, 1, 3])[: 5 if name == "curve" else 6]
    model.out.bias -= model(X).median() + 1e-3
    first, second = X.repeat_interleave(16, 0), X.repeat(16, 1)
    part, seen = model.get_submodule(name), []
    with part.register_forward_hook(lambda _part, _x, h: seen.append(h.clone())):
        model(second)
    with part.register_forward_hook(
        lambda _part, _x, h: h + ((seen[0] - h) @ w)[:, None] * w / (w @ w)
    ):
        answers = model(first)[:, 0] > 0
    failures = int((answers != ((second[:, 0] > 0) & (first[:, 1] > 0))).sum())
    found = numeric.interchange(model, "z & x2", z="x1", inside=name, direction=w)
    assert found.errors.lower == found.errors.upper == failures


class Branching(nn.Module):
    """The first unit is x1. It decides the answer, but not by way of `drop`."""

    def __init__(self):
        super().__init__()
        self.first, self.act, self.drop = nn.Linear(2, 2, bias=False), nn.ReLU(), nn.Dropout()
        self.first.weight.data = torch.eye(2)

    def forward(self, x):
        h = self.act(self.first(x))
        return h + self.drop(h) / 8 - 0.5


def test_a_part_on_one_branch_does_not_stand_for_the_layer_in_an_interchange():
    model, options = Branching().eval(), {"z": "x1", "units": [1], "head": 1}
    assert numeric.interchange(model, "z", inside="act", **options).proof
    with pytest.raises(BadInput, match="does not act on the module as"):
        numeric.interchange(model, "z", inside="drop", **options)


def test_a_name_that_could_mean_two_things_is_refused():
    torch.manual_seed(0)
    shared = nn.ReLU()
    model = nn.Sequential(nn.Linear(4, 5), shared, nn.Linear(5, 5), shared, nn.Linear(5, 1))
    with pytest.raises(BadInput, match="does not run just once"):
        numeric.inspect(model, "x1", inside=shared)
    with pytest.raises(BadInput, match="also another hidden layer"):
        numeric.inspect(model, "x1", inside="2")
    with pytest.raises(BadInput, match="no inner layer"):
        numeric.inspect(model, "x1", inside="4")
    assert numeric.inspect(model, "x1", inside=2, inputs="pm1").proof.verdict != "undecided"


class Recurrent(nn.Module):
    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.rnn, self.out = nn.RNN(1, 2, batch_first=True), nn.Linear(2, 1)

    def forward(self, x):
        return self.out(self.rnn(x[:, :, None])[0][:, -1])


def test_a_step_of_a_recurrent_unit_is_named_as_a_circuit_names_it():
    found = numeric.inspect(Recurrent(), "x1", inside="3.2", n=3)
    assert "unit 2 of hidden layer 3 is a value of unit 1.2." in found.to_json()["notes"][-1]
    assert "count apart" in str(found)
