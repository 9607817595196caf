"""Embeddings, norms, attention and recurrent cells, live and through ONNX."""

import numpy as np
import pytest
import torch
from support import TOYS
from torch import nn

from cubecut import formats, numeric, proofs
from cubecut.report import write_report
from cubecut.runtime import BadInput


def loaded(model, name):
    weights = np.load(TOYS / f"{name}.npz")
    model.load_state_dict({key: torch.tensor(weights[key]) for key in weights})
    return model.eval()


class Embedded(nn.Module):
    def __init__(self):
        super().__init__()
        shapes = {key: each.shape for key, each in np.load(TOYS / "mod13-embedding.npz").items()}
        self.e = nn.Embedding(*shapes["e.weight"])
        self.l1, self.l2 = (nn.Linear(*shapes[f"l{i}.weight"][::-1]) for i in (1, 2))

    def forward(self, tokens):
        return self.l2(self.l1(self.e(tokens).flatten(1)).relu())


class Transformer(nn.Module):
    def __init__(self):
        super().__init__()
        self.e, self.o = nn.Embedding(2, 16), nn.Linear(16, 1)
        self.p = nn.Parameter(torch.tensor(np.load(TOYS / "majority9-transformer.npz")["p"]))
        self.t = nn.TransformerEncoderLayer(16, 2, 32, 0.0, batch_first=True)

    def forward(self, tokens):
        return self.o(self.t(self.e(tokens) + self.p).mean(1))


class Recurrent(nn.Module):
    def __init__(self, cell):
        super().__init__()
        self.cell, self.o = cell(1, 3, batch_first=True), nn.Linear(3, 1)

    def forward(self, x):
        return self.o(self.cell(x[:, :, None])[0][:, -1])


def normed(norm=nn.LayerNorm, activation=nn.ReLU):
    return nn.Sequential(nn.Linear(12, 32), norm(32), activation(), nn.Linear(32, 1))


TOY_MODELS = {
    "mod13-embedding": (
        Embedded,
        "(a + b) % 13",
        {"domain": "a:13, b:13"},
        torch.zeros(1, 2).long(),
    ),
    "majority9-transformer": (Transformer, "majority:9", {}, torch.zeros(1, 9).long()),
    "parity12-layernorm": (normed, "P123", {"n": 12}, torch.zeros(1, 12)),
}


@pytest.mark.parametrize("route", ["live", "onnx"])
@pytest.mark.parametrize("name", TOY_MODELS)
def test_a_toy_is_proved_and_has_a_page(name, route, tmp_path):
    build, target, options, example = TOY_MODELS[name]
    model = loaded(build(), name)
    if route == "onnx":
        torch.onnx.export(model, (example,), tmp_path / "m.onnx", external_data=False)
        model = formats.read_network(tmp_path / "m.onnx", domain=options.get("domain"))
    found = numeric.inspect(model, target, time_limit=15, **options)
    assert found.proof and found.circuit and proofs.check(found.proof.certificate)
    assert route == "onnx" or found.live_run.differences == 0
    assert "The circuit" in write_report(found, tmp_path / "page.html").read_text("utf-8")


@pytest.mark.parametrize(
    "build",
    [
        lambda: normed(nn.RMSNorm, nn.SiLU),
        lambda: normed(nn.LayerNorm, nn.GELU),
        *(lambda cell=cell: Recurrent(cell) for cell in (nn.RNN, nn.GRU, nn.LSTM)),
    ],
)
def test_a_random_model_is_proved_to_give_its_own_answers(build):
    torch.manual_seed(0)
    model = build().double().eval()
    n = 4 if isinstance(model, Recurrent) else 12
    X = torch.tensor(np.random.default_rng(0).choice([-1.0, 1.0], (60, n)))
    outputs = model(X).detach().numpy()[:, 0]
    found = numeric.inspect(model, (X.numpy(), outputs > 0))
    assert found.proof and found.network(X.numpy())[:, 0] == pytest.approx(outputs, abs=1e-9)


def test_a_state_dict_that_hides_its_wiring_gets_one_line(cubecut):
    outcome = cubecut("inspect", TOYS / "majority9-transformer.npz", "majority:9")
    assert outcome.status == 2 and "pass the live model" in outcome.err


def test_logits_at_every_position_are_not_taken_for_more_classes():
    model = nn.Sequential(nn.Embedding(3, 4), nn.Linear(4, 3))
    with pytest.raises(BadInput, match="3 outputs at each of 2 positions"):
        numeric.inspect(model, "(a + b) % 3", domain="a:3, b:3")


def test_classes_that_a_sigmoid_saturates_do_not_hold_in_floats():
    model = nn.Sequential(nn.Linear(1, 2), nn.Sigmoid())
    model.load_state_dict({"0.weight": torch.tensor([[0.0], [5]]), "0.bias": torch.ones(2) * 30})
    found = numeric.inspect(model, "x1", inputs="pm1", readout="class")
    assert found.proof and found.proof.holds_in == () and found.live_run.differences == 1


def test_an_embedding_of_many_tokens_is_not_taken_for_one_of_bits():
    with pytest.raises(BadInput, match="embeds up to 13 tokens"):
        numeric.inspect(loaded(Embedded(), "mod13-embedding"))
