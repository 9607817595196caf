"""Files of trained networks that need no other library to write."""

import gzip
import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from support import FROZEN

from cubecut import exact, formats, numeric
from cubecut.runtime import BadInput

LAYERED = FROZEN / "network-2.json"
IN_VERSION_3 = LAYERED.read_text().replace('"version": 2', '"version": 3')
XOR = [([[6, -7], [-9, 8]], [-3, -4]), ([[10, 11]], [-5])]


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(text, name="net.txt", **options):
    Path(name).write_text(text, "utf-8")
    return formats.read_network(name, **options)


def arrays_of(network):
    return [(layer.W.tolist(), layer.b.tolist()) for layer in network.layers]


def test_the_layered_format_is_read_and_written_back():
    network = formats.read_network(LAYERED).network
    assert network.layers[-1].W[0, 2] == Fraction(-8, 3)
    assert np.allclose(network([[0, 0], [0, 1], [1, 1]])[:, 0], [0, 0.9, 2 / 15])
    assert exact.save_network(network, "copy.json").read_text() == IN_VERSION_3


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 2', '"version": 5', '"version": 2'),
        ('"inputs"', '"input"', "'input' is unknown"),
        ('"slope"', '"alpha"', "layer 2: the key 'alpha'"),
        ("[0, 2]", "[0, 3]", "layer 3: a layer that it reads"),
        (', "from": [0, 2]', "", "layer 3: W has shape"),
        ('"relu"', '"maxout"', "layer 1: the activation"),
        ('"linear"', '"relu"', "last layer must be linear"),
        ("[-1.0]", "[NaN]", r"layer 1: b\[0\]"),
        ("[-1.0]", "[true]", "layer 1: in b"),
        ('"b": [-0.5]', '"b": [-0.5], "b": [1]', "'b' occurs twice"),
        ('"value"', "[]", "the readout"),
    ],
)
def test_a_faulty_layered_file(old, new, message):
    with pytest.raises(BadInput, match=message):
        read(LAYERED.read_text().replace(old, new), "net.json")


def test_a_certificate_holds_its_network(cubecut):
    assert cubecut("inspect", LAYERED, "xor:2", "--certificate", "proof.json").status == 0
    Path("proof.json.gz").write_bytes(gzip.compress(Path("proof.json").read_bytes()))
    for name in ("proof.json", "proof.json.gz"):
        found = formats.read_network(name).network.to_layered_json()
        assert found == json.loads(IN_VERSION_3.replace("0.25", '"1/4"'))


PASTED = [
    '{"W1": [[6,-7],[-9,8]], "b1": [-3,-4], "w2": [[10,11]], "b2": [-5]}',
    '{"2.weight": [[10,11]], "2.bias": [-5], "0.weight": [[6,-7],[-9,8]], "0.bias": [-3,-4]}',
    "{'W1': [[6,-7],[-9,8]], 'b1': [-3,-4], 'w2': [10,11], 'b2': -5, 'inputs': '01'}",
    """>>> model.state_dict()
    OrderedDict([('0.weight', tensor([[ 6., -7.],
            [-9.,  8.]], device='cuda:0')), ('0.bias', tensor([-3., -4.], dtype=torch.float16)),
            ('2.weight', tensor([[1.0000e+01, 1.1000e+01]])), ('2.bias', tensor([-5.]))])""",
    """```
    hidden.weight Parameter containing:
    tensor([[ 6., -7.], [-9.,  8.]], requires_grad=True)
    hidden.bias torch.Size([2]) tensor([-3., -4.], grad_fn=<CloneBackward0>)
    out.weight: [[10. 11.]]
    out.bias: [-5.]
    ```""",
    "W1 = tensor([[6,-7],[-9,8]])\nb1 = tensor([-3,-4])\nw2 = tensor([[10,11]])\nb2 = tensor(-5.)",
    "tensor([[6., -7.], [-9., 8.]])\ntensor([-3., -4.])\ntensor([[10., 11.]])\ntensor([-5.])",
    """[array([[6., -9.], [-7., 8.]], dtype=float32), array([-3., -4.], dtype=float32),
    array([[10.], [11.]], dtype=float32), array([-5.], dtype=float32)]""",
]


@pytest.mark.parametrize("text", PASTED)
def test_pasted_weights(text):
    found = read(text, activation="sigmoid", layout="rows" if "'w2'" in text else None)
    assert (arrays_of(found.network), found.network.readout) == (XOR, None)
    assert ("as printed" in "".join(found.notes)) != text.startswith('{"')


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0.weight\ntensor([[1., ..., 2.]])", "line 2: '...' leaves numbers out"),
        ("0.weight tensor([[1., 2.]", "is never closed"),
        ("0.weight tensor([[1., 2.]]))", "closes no bracket"),
        ("0.weight tensor([[1., 2.], [3.]])", "not a regular array"),
        ("0.weight tensor([[1-2]])", "no array|more than one|no part"),
        ("0.weight tensor([[1.]]) * 2", "no part of printed weights"),
        ("0.weight tensor([[1.]]) tensor([2.])", "has no name"),
        ("0.weight tensor([[1.]]) 0.weight tensor([[2.]])", "occurs twice"),
        ("0.weight tensor(open('x'))", "more than one array"),
        ("tensor([1.]) tensor([[1.]])", "tensor 1 is no"),
        ("tensor(" + "[" * 5000, "nested too deeply"),
        (" \n", "it is empty"),
        ("[[1, 2], [3, 4]]", "needs the keys"),
        ('{"W1": [[1]], "b1": [0],', "not valid JSON"),
    ],
)
def test_faulty_pasted_weights(text, message):
    with pytest.raises(BadInput, match=message):
        read(text)


def test_a_flat_checkpoint_in_half_precision():
    state = {
        f"model.{2 * i}.{kind}": np.array(array, "float16")
        for i, layer in enumerate(XOR)
        for kind, array in zip(("weight", "bias"), layer, strict=True)
    }
    np.savez("a.npz", **state, epoch=3, activation="relu", **{"optimizer.0.exp_avg": np.ones(2)})
    for name in ("a.npz", "no-suffix"):
        file = formats.read_network(Path("a.npz").rename(name))
        assert (arrays_of(file.network), "activation" in file.assumed) == (XOR, False)
        assert file.network.activations == ["relu"]


def test_checkpoints_of_a_deep_network():
    for epoch in (10, 9):
        np.savez(f"epoch={epoch}-step=7.npz", **{f"fc{i}.weight": epoch * np.eye(2) for i in "123"})
    files = formats.read_checkpoints(".", activation="relu")
    assert {epoch: file.network([1, -1]).tolist() for epoch, file in files.items()} == {
        9: [[729, 0]],
        10: [[1000, 0]],
    }


@pytest.mark.parametrize(
    "suffix", ["npz", "pt", "ckpt", "safetensors", "onnx", "keras", "h5", "pkl"]
)
@pytest.mark.parametrize("content", [b"", b"PK\x03\x04 cut off", b"\x80\x04\x95 no model"])
def test_a_file_that_is_no_model_gets_one_line(suffix, content, cubecut):
    Path(name := f"net.{suffix}").write_bytes(content)
    result = cubecut("inspect", name, "P12")
    assert (result.status, result.err.count("\n"), name in result.err) == (2, 1, True)


def test_the_frozen_network_of_version_3_is_that_of_its_certificate(cubecut):
    certificate = FROZEN / "certificate-3-right-products.json"
    assert cubecut("check", certificate, "--model", FROZEN / "network-3.json").status == 0


def test_the_frozen_network_of_version_4_keeps_its_heads(cubecut):
    certificate = FROZEN / "certificate-4-right-parts.json"
    assert cubecut("check", certificate, "--model", FROZEN / "network-4.json").status == 0


def test_steps_with_weights_beyond_doubles_are_refused_by_an_inspection():
    network = exact.Network.of_planes([exact.Plane([10**400, 1], 1)], exact.Plane([2], -1))
    with pytest.raises(BadInput, match="too large for a double"):
        numeric.inspect(network, "x1", n=2)
