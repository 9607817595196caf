"""PyTorch modules and checkpoints, held against their own forward pass."""

import argparse
import copy
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import save_file
from support import ROOT
from torch import nn
from torch.nn import functional as F
from torch.nn.utils import parametrizations, prune

from cubecut import formats, numeric
from cubecut.numeric.api.networks import reading_of
from cubecut.runtime import BadInput

torch.set_num_threads(1)  # on a busy machine, its threads only wait for each other

X = np.random.default_rng(0).normal(size=(30, 3))


@pytest.fixture(autouse=True)
def seeded(tmp_path, monkeypatch):
    torch.manual_seed(0)
    monkeypatch.chdir(tmp_path)


class Net(nn.Module):
    def __init__(self, function, **parts):
        super().__init__()
        self.function = function
        for name, part in parts.items():
            setattr(self, name, part)

    def forward(self, x, unused=None):
        return self.function(self, x)


def mlp(activation=nn.ReLU, outputs=1):
    layers = nn.Linear(3, 5), activation(), nn.Linear(5, 4, bias=False), activation()
    return nn.Sequential(*layers, nn.Linear(4, outputs))


def norm(width):
    layer = nn.BatchNorm1d(width)
    for tensor in (layer.weight, layer.bias, layer.running_mean, layer.running_var):
        tensor.data.uniform_(0.5, 2)
    return layer


def square(function):
    return Net(function, c=nn.Linear(3, 3), b=nn.Linear(3, 3), a=nn.Linear(3, 3))


def agrees(network, model):
    outputs = copy.deepcopy(model).double().eval()(torch.tensor(X))
    outputs = torch.column_stack(outputs if isinstance(outputs, tuple) else [outputs])
    return network(X).shape == outputs.shape and np.allclose(
        network(X), outputs.detach(), rtol=1e-9, atol=1e-12
    )


def in_place(m, x):
    """`skip` is `h` itself, and changes with it."""
    skip = h = m.a(x).relu()
    h += m.b(h).relu()
    return m.c(h + skip)


def recurrent(kind):
    cell = getattr(nn, kind)(1, 4, batch_first=True)
    return Net(lambda m, x: m.b(m.cell(x[..., None])[0][:, -1]), cell=cell, b=nn.Linear(4, 1))


KINDS = [nn.ReLU, nn.Sigmoid, nn.Tanh, nn.GELU, nn.SiLU, nn.ELU, nn.SELU, nn.Mish, nn.Softplus]
KINDS += [nn.PReLU, lambda: nn.LeakyReLU(0.3, True), lambda: nn.GELU("tanh")]
MODELS = {
    **{f"activation {i}": lambda kind=kind: mlp(kind, 3) for i, kind in enumerate(KINDS)},
    "one layer": lambda: nn.Linear(3, 2),
    "declared backwards": lambda: square(lambda m, x: m.c(m.b(m.a(x).relu()).tanh())),
    "residual": lambda: square(lambda m, x: m.c((h := m.a(x).relu()) + m.b(h).relu() - x / 2)),
    "shortcut": lambda: square(lambda m, x: m.b(F.relu(m.a(x.view(x.size(0), -1)))) + m.c(x)),
    "shared": lambda: square(lambda m, x: m.a(m.a(m.a(x).relu()).relu())),
    "steps": lambda: square(lambda m, x: m.b((m.a(x) > 0).to(x.dtype))[:, 0]),
    "heads": lambda: square(lambda m, x: (m.b(h := m.a(x).relu()), m.c(h)[:, 1:])),
    "joined": lambda: Net(
        lambda m, x: m.b(torch.cat([m.a(x).relu(), x], dim=1)), a=nn.Linear(3, 3), b=nn.Linear(6, 1)
    ),
    "matrices": lambda: Net(
        lambda m, x: torch.relu(x @ m.W.T + m.b) @ m.v,
        **{k: nn.Parameter(torch.randn(s)) for k, s in {"W": (4, 3), "b": 4, "v": 4}.items()},
    ),
    "normalised": lambda: nn.Sequential(
        norm(3), nn.Linear(3, 4), norm(4), nn.ReLU(), norm(4), nn.Dropout(), nn.Linear(4, 1)
    ),
    "changed in place": lambda: square(in_place),
    "clamped": lambda: square(lambda m, x: m.b(m.a(x).clamp(min=0))),
    "gated": lambda: square(lambda m, x: m.c(F.silu(m.a(x)) * m.b(x) ** 2)),
    "signs": lambda: square(lambda m, x: m.b(m.a(x).sign())),
    "layer norm": lambda: nn.Sequential(nn.Linear(3, 3), nn.LayerNorm(3), mlp()),
    "rms norm": lambda: nn.Sequential(nn.Linear(3, 3), nn.RMSNorm(3, 1e-6), mlp()),
    **{kind: lambda kind=kind: recurrent(kind) for kind in ("RNN", "GRU", "LSTM")},
    "wide": lambda: nn.Sequential(nn.Linear(3, 4096), nn.ReLU(), nn.Linear(4096, 1)),
    "parallel": lambda: nn.DataParallel(mlp()),
    "weight norm": lambda: nn.Sequential(parametrizations.weight_norm(nn.Linear(3, 2).double())),
}


@pytest.mark.parametrize("name", MODELS)
def test_a_module_is_read_by_what_it_does(name):
    model = MODELS[name]()
    assert agrees(numeric.as_network(model, domain="bits:3bits"), model)


@pytest.mark.parametrize("kind", [torch.float32, torch.float16, torch.bfloat16])
def test_weights_are_kept_as_stored(kind):
    model = mlp().to(kind)
    torch.save(model.state_dict(), "a.bin")
    save_file(model.state_dict(), "a.safetensors")
    files = [formats.read_network(path, activation="relu").network for path in Path().iterdir()]
    for network in (numeric.as_network(model), *files):
        assert [layer.W.tolist() for layer in network.layers] == [
            part.weight.tolist() for part in model[::2]
        ]
    assert model[0].weight.dtype == kind


@pytest.mark.parametrize(
    ("ending", "readout"),
    [(nn.Identity(), None), (nn.Sigmoid(), "logit"), (nn.LogSoftmax(1), "class")],
)
def test_the_ending_gives_the_readout(ending, readout):
    model = mlp(outputs=2)
    network = numeric.as_network(nn.Sequential(model, ending))
    assert (network.readout, agrees(network, model)) == (readout, True)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (nn.Sequential(mlp(outputs=2), nn.Softmax(0)), "softmax"),
        (nn.Sequential(nn.Linear(3, 3), nn.Hardtanh(), mlp()), r"Hardtanh \(1\)"),
        (nn.Sequential(nn.Conv1d(1, 1, 1), mlp()), "give the shape of one input"),
        (nn.Sequential(nn.BatchNorm1d(3, track_running_stats=False), mlp()), "on the batch"),
        (nn.LazyLinear(2), "no weights yet"),
        (square(lambda m, x: m.a(x) / m.b(x)), "div"),
        (square(lambda m, x: m.a(x) if x.sum() > 0 else x), "cannot be traced"),
        (square(lambda m, x: F.dropout(m.a(x))), "at random"),
        (square(lambda m, x: m.b(m.a(x).view(3, -1).reshape(-1, 1, 3)).view(3, -1)), "shape"),
    ],
)
def test_refusals_name_the_cause(model, message):
    with pytest.raises(BadInput, match=message):
        numeric.as_network(model)


@pytest.mark.parametrize("kind", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize(
    "hook",
    [
        lambda part, args, y: y * torch.tensor([0, 1, 1, 1, 1]),
        lambda part, args, y: y * 1.01,
        lambda part, args, y: y + (args[0] == torch.tensor([1, -1, 1])).all(1, keepdim=True),
    ],
)
def test_a_hook_that_changes_the_result(hook, kind):
    model = mlp(nn.Tanh).to(kind)
    model[0].register_forward_hook(hook)
    with pytest.raises(BadInput, match="a hook changes"):
        numeric.as_network(model)


def test_a_compiled_module():
    model = mlp()
    assert agrees(numeric.as_network(torch.compile(model, backend="eager")), model)


def test_a_replaced_forward():
    model = mlp()
    model[1].forward = torch.tanh
    assert agrees(numeric.as_network(model), model)


def test_a_hook_that_only_watches_sees_real_tensors():
    model, seen = nn.Sequential(mlp()), []
    model[0].register_forward_hook(lambda part, args, y: seen.append(type(y)))
    assert "hooks" in reading_of(model).without_target().unread
    assert set(seen) == {torch.Tensor}


def test_pruned_weights_are_those_of_the_next_pass():
    model = mlp()
    prune.l1_unstructured(model[0], "weight", 0.5)
    model[0].weight_orig.data += 1
    expected = model[0].weight_orig * model[0].weight_mask
    assert numeric.as_network(model).layers[0].W.tolist() == expected.tolist()


def test_the_module_is_left_as_it_was():
    def forward(m, x):
        m.hidden = m.body(x)
        m.log.append(1)
        return m.hidden * torch.tensor(2.0)

    inner = Net(forward, body=nn.Sequential(norm(3), mlp()), log=[])
    inner.register_forward_hook(lambda part, args, y: part.body[0].running_var.mul_(1) is None or y)
    model = nn.Sequential(inner)
    inner.body[1].eval()
    before = copy.deepcopy(model.state_dict()), set(vars(inner)), set(vars(model))
    modes, addresses = (
        [p.training for p in model.modules()],
        [p.data_ptr() for p in model.buffers()],
    )
    notes = " ".join(reading_of(model).notes)
    assert "evaluation mode" in notes
    torch.testing.assert_close(model.state_dict(), before[0], rtol=0, atol=0)
    assert (set(vars(inner)), set(vars(model)), inner.log) == (*before[1:], [])
    assert [p.training for p in model.modules()] == modes
    assert [p.data_ptr() for p in model.buffers()] == addresses


@pytest.mark.parametrize("name", ["a.pt", "a.pth", "a.ckpt", "a.bin", "a.pth.tar", "checkpoint"])
@pytest.mark.parametrize("key", ["model", "state_dict", "model_state_dict", "weights"])
def test_checkpoints(name, key):
    model = nn.DataParallel(nn.Sequential(nn.Linear(3, 3), norm(3), nn.ReLU(), *mlp()))
    optimiser = torch.optim.Adam(model.parameters())
    model(torch.tensor(X).float()).sum().backward()
    optimiser.step()
    others = {"optimizer": optimiser.state_dict(), "epoch": 3, "loss": np.float64(0.1)}
    torch.save({key: model.state_dict(), "args": argparse.Namespace(lr=1), **others}, name)
    assert agrees(formats.read_network(name, activation="relu", epsilon=1e-5).network, model)


class Touching:
    def __reduce__(self):
        return np.save, ("touched.npy", 1)


def test_a_checkpoint_runs_no_code():
    torch.save({"model": mlp().state_dict(), "extra": Touching()}, "a.pt")
    assert "were not opened" in formats.read_network("a.pt", activation="relu").notes[0]
    assert not Path("touched.npy").exists()


def test_a_tensor_that_declares_more_than_it_stores():
    torch.save({"0.weight": torch.zeros(1).expand(10**6, 10**6)}, "a.pt")
    with pytest.raises(BadInput, match="number of weights"):
        formats.read_network("a.pt")


@pytest.mark.parametrize(
    "printed",
    [
        lambda m: str(m.state_dict()),
        lambda m: str(dict(m.named_parameters())),
        lambda m: str(list(m.parameters())),
        lambda m: "\n".join(f"{name} {p.shape} {p}" for name, p in m.named_parameters()),
        lambda m: "\n".join(f"{name}: {p.numpy()}" for name, p in m.state_dict().items()),
    ],
)
def test_weights_as_printed(printed):
    model = mlp().double()
    for parameter in model.parameters():
        parameter.data = (parameter.data * 8).round() / 4
    Path("pasted.txt").write_text(printed(model))
    assert agrees(formats.read_network("pasted.txt", activation="relu").network, model)


def identity_then(ending, outputs=1):
    """Its logits are x1 / 4: above 0, but not above 1/2."""
    model = nn.Sequential(nn.Linear(1, outputs, bias=False), ending)
    model[0].weight.data[:, 0] = torch.tensor([-0.25, 0.25][-outputs:])
    return model


def test_a_readout_is_about_the_outputs_after_a_last_sigmoid(cubecut):
    model = identity_then(nn.Sigmoid())
    assert numeric.inspect(model, "x1", readout="value").proof
    found = numeric.inspect(model, "0b00", readout="value")
    assert found.proof.verdict == "refuted" and not found.hints
    assert "before the model's last sigmoid" in " ".join(found.to_json()["notes"])
    torch.onnx.export(model.eval(), (torch.ones(1, 1),), "model.onnx", verbose=False)
    assert "refuted" in cubecut("verify", "computes(model.onnx, 0b00)", "--readout", "value").words


@pytest.mark.parametrize(
    ("model", "target", "options"),
    [
        (identity_then(nn.Tanh()), "x1", {"readout": "value"}),
        (identity_then(nn.Softmax(1), 2), ["0b00", "0b00"], {"readout": "value"}),
        (identity_then(nn.Softmax(1), 2), "x1", {"head": 2}),
    ],
)
def test_logits_do_not_stand_in_for_outputs_that_differ_from_them(model, target, options):
    with pytest.raises(BadInput, match="the model ends in"):
        numeric.inspect(model, target, **options)


def test_the_example_on_sparse_parity(cubecut, monkeypatch):
    """It memorises first, and ends with a few units that are proved right by themselves."""
    monkeypatch.setattr(sys, "argv", ["sparse_parity.py", "out"])
    audits = runpy.run_path(ROOT / "examples/sparse_parity.py", run_name="__main__")[
        "series"
    ].audits
    early = audits[50]
    scores = early.scores
    assert scores.on_rows.correct > 900 and scores.total.correct < 0.6 * scores.total.of
    assert early.proof.verdict == "refuted"
    assert min(len(each.circuit) for each in audits.values() if each.circuit) <= 12
    assert "it is right on all 2^40 inputs" in cubecut("check", "out/proof.json").words
    assert Path("out/sparse-parity.png").exists()
