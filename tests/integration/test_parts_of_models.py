"""Heads of attention and recurrent units, switched off here and in PyTorch itself."""

from copy import deepcopy

import numpy as np
import pytest
from support import corners

from cubecut import exact, numeric, proofs
from cubecut.exact.networks.parts import Head

torch = pytest.importorskip("torch")
nn = torch.nn
pytestmark = pytest.mark.integration
TOKENS = (torch.tensor(corners(3)) > 0).long()


class Model(nn.Module):
    def __init__(self, body, width, step=lambda body, x: body(x)):
        super().__init__()
        self.embed, self.places = nn.Embedding(2, 8), nn.Parameter(torch.randn(3, 8))
        self.body, self.step, self.out = body, step, nn.Linear(width, 1)

    def forward(self, x):
        return self.out(self.step(self.body, self.embed(x) + self.places).mean(1))


def states(body, x):
    return body(x)[0]


def by_cell(body, x):
    state, every = None, []
    for place in range(3):
        state = body(x[:, place], state)
        every.append(state[0] if isinstance(state, tuple) else state)
    return torch.stack(every, 1)


def by_hand(body, x):
    state = torch.tanh(body[0](x[:, 0]))
    for place in (1, 2):
        state = torch.tanh(body[0](x[:, place]) + body[1](state))
    return state[:, None]


def sharing_values(body, x):
    """Four heads with two keys and values between them, and a gate on their output."""
    q, k, v = (each(x).unflatten(2, (-1, 2)).transpose(1, 2) for each in body[:3])
    k, v = (each[:, [0, 0, 1, 1]] for each in (k, v))
    mixed = nn.functional.scaled_dot_product_attention(q, k, v, is_causal=True)
    return mixed.transpose(1, 2).flatten(2) * x


def one_by_one(body, x):
    heads = []
    for each in body:
        q, k, v = each(x).chunk(3, dim=2)
        heads.append((q @ k.transpose(1, 2)).softmax(2) @ v)
    return torch.cat(heads, 2)


def block():
    return nn.TransformerEncoderLayer(8, 2, 5, 0.0, batch_first=True)


def linears(*shapes):
    return nn.ModuleList(nn.Linear(*shape) for shape in shapes)


MODELS = {
    "encoder": (lambda: Model(nn.Sequential(block(), block()), 8), [5, 5], [2, 2]),
    "attention": (
        lambda: Model(nn.MultiheadAttention(8, 4, batch_first=True), 8, lambda b, x: b(x, x, x)[0]),
        [],
        [4],
    ),
    "grouped": (lambda: Model(linears((8, 8), (8, 4), (8, 4)), 8, sharing_values), [], [4]),
    "one by one": (lambda: Model(linears(*[(8, 6)] * 3), 6, one_by_one), [], [3]),
    "RNN": (lambda: Model(nn.RNN(8, 4, batch_first=True), 4, states), [4], []),
    "GRU": (lambda: Model(nn.GRU(8, 4, 2, batch_first=True), 4, states), [4, 4], []),
    "LSTM": (lambda: Model(nn.LSTM(8, 4, batch_first=True), 4, states), [4], []),
    "both ways": (
        lambda: Model(nn.LSTM(8, 3, batch_first=True, bidirectional=True), 6, states),
        [3, 3],
        [],
    ),
    "cell": (lambda: Model(nn.LSTMCell(8, 4), 4, by_cell), [4], []),
    "by hand": (lambda: Model(linears((8, 4), (4, 4)), 4, by_hand), [4], []),
}


def built(name):
    torch.manual_seed(0)
    return MODELS[name][0]().eval()


def sizes(parts):
    return np.bincount([part[0] for part in parts], minlength=1)[1:].tolist()


def exported(model, folder):
    torch.onnx.export(model, (TOKENS[:1],), folder / "model.onnx", dynamo=False)
    return folder / "model.onnx"


@pytest.mark.parametrize("name", MODELS)
def test_each_part_of_the_model_counts_once(name, tmp_path):
    network = numeric.as_network(built(name), n=3)
    assert [sizes(network.hidden_units), sizes(network.attention_heads)] == list(MODELS[name][1:])
    assert exact.Network.load(network.save(tmp_path / "saved.json")).parts == network.parts


@pytest.mark.parametrize("name", ["encoder", "attention", "one by one", "RNN", "GRU", "LSTM"])
def test_onnx_has_the_same_parts(name, tmp_path):
    network = numeric.as_network(exported(built(name), tmp_path))
    assert [sizes(network.hidden_units), sizes(network.attention_heads)] == list(MODELS[name][1:])


def without_a_head(model):
    model.body[1].self_attn.out_proj.weight[:, :4] = 0
    return Head(2, 1)


def without_a_unit(model):
    model.body[0].linear2.weight[:, 2] = 0
    return 1, 3


def without_a_state(model):
    model.body.weight_hh_l0[:, 1] = 0
    (model.body.weight_ih_l1 if model.body.num_layers > 1 else model.out.weight)[:, 1] = 0
    return 1, 2


@pytest.mark.parametrize(
    ("name", "switch_off"),
    [("encoder", without_a_head), ("encoder", without_a_unit)]
    + [(name, without_a_state) for name in ("RNN", "GRU", "LSTM")],
)
def test_a_part_is_off_as_if_nothing_read_it(name, switch_off):
    model = built(name)
    network, cut = numeric.as_network(model, n=3), deepcopy(model)
    with torch.no_grad():
        part = switch_off(cut)
        wanted = cut(TOKENS).numpy()
    rest = network.only(set(network.parts) - {part})
    assert rest(TOKENS.numpy()) == pytest.approx(wanted, abs=1e-5)
    assert network(TOKENS.numpy()) != pytest.approx(wanted, abs=1e-4)


@pytest.mark.parametrize("ablation", ["zero", "mean"])
@pytest.mark.parametrize("name", ["encoder", "grouped", "LSTM"])
def test_a_trained_model_gets_a_checked_circuit(name, ablation):
    model, wanted = built(name), (TOKENS.sum(1, keepdim=True) > 1).float()
    optimizer = torch.optim.Adam(model.parameters(), 0.03)
    for _ in range(60):
        optimizer.zero_grad()
        nn.functional.binary_cross_entropy_with_logits(model(TOKENS), wanted).backward()
        optimizer.step()
    found = numeric.inspect(model, "majority:3", ablation=ablation)
    assert len(found.units) == sum(MODELS[name][1])
    assert found.circuit.lower <= len(found.circuit) < len(found.network.parts)
    assert all(proofs.check(each.certificate) for each in found.presentation.evidence.values())
    assert "in circuit" in found.describe(full=True)
