"""A model is called what its owner calls it, and never by a wrong kind."""

import pytest

from cubecut import exact, numeric

torch = pytest.importorskip("torch")
nn = torch.nn
TOKENS = "a:3, b:3, c:3"


class Sequence(nn.Module):
    def __init__(self, body, width, spare=None):
        super().__init__()
        self.embedding, self.body, self.spare = nn.Embedding(3, 4), body, spare
        self.head = nn.Linear(width, 2)

    def forward(self, tokens):
        states = self.body(self.embedding(tokens))
        return self.head((states[0] if isinstance(states, tuple) else states)[:, -1])


def recurrent(kind, width=6, **options):
    return Sequence(kind(4, 6, batch_first=True, **options), width)


def transformer():
    layer = nn.TransformerEncoderLayer(4, 2, 8, batch_first=True)
    return Sequence(nn.TransformerEncoder(layer, 2), 4)


MODELS = {
    "an LSTM of 6 units": lambda: recurrent(nn.LSTM),
    "a bidirectional GRU of 6 units": lambda: recurrent(nn.GRU, 12, bidirectional=True),
    "an RNN of 2 layers of 6 units": lambda: recurrent(nn.RNN, num_layers=2),
    "a transformer of 2 attention layers": transformer,
    "an MLP of 4 ReLU units": lambda: Sequence(nn.ReLU(), 4, spare=nn.LSTM(4, 6)),
}


@pytest.mark.parametrize("name", MODELS)
def test_a_module_is_named_by_its_kind(name):
    network = numeric.as_network(MODELS[name]().eval(), domain=TOKENS)
    assert network.description == f"{name} over 3 tokens"


def test_an_lstm_keeps_its_name_in_onnx_and_gets_a_true_one_without_its_model(tmp_path):
    pytest.importorskip("onnxruntime")
    path, tokens = tmp_path / "lstm.onnx", torch.zeros((1, 3), dtype=torch.long)
    torch.onnx.export(recurrent(nn.LSTM).eval(), (tokens,), path, dynamo=False)
    network = numeric.as_network(path, domain=TOKENS)
    assert repr(network) == "Network(LSTM of 6 units over 3 tokens)"
    saved = exact.Network.load(network.save(tmp_path / "lstm.json"))
    assert saved.full_name.endswith(" sigmoid/tanh units and products over 9 inputs")
    assert "LSTM" not in network.only(network.hidden_units).full_name


def test_a_layer_norm_leaves_the_sizes():
    model = nn.Sequential(nn.Linear(3, 8), nn.LayerNorm(8), nn.ReLU(), nn.Linear(8, 1))
    assert numeric.as_network(model).description == "a 3-8-1 ReLU network with layer norms"
