"""Convolutional modules as their users have them: live, and from both of PyTorch's exporters."""

import numpy as np
import onnx
import pytest
import torch
from torch import nn

from cubecut import numeric
from cubecut.runtime import BadInput

pytestmark = pytest.mark.filterwarnings("ignore")
torch.set_num_threads(1)
MODES = ("zeros", "circular", "reflect", "replicate")


def with_statistics(norm):
    for each in (norm.running_mean, norm.running_var, norm.weight, norm.bias):
        each.data.uniform_(0.5, 2)
    return norm


def in_every_mode(convolution, norm):
    parts = [convolution(2, 4, 3, padding=1, padding_mode="circular"), with_statistics(norm(4))]
    for mode in MODES:
        parts += [nn.Tanh(), convolution(4, 4, 2, padding="same", padding_mode=mode, groups=2)]
    parts += [nn.ReLU(), with_statistics(norm(4)), convolution(4, 3, 2, 2, 2, dilation=2)]
    return nn.Sequential(*parts, convolution(3, 2, 1, padding="valid", bias=False)).eval()


def agrees(network, model, shape):
    grids = torch.randn(20, *shape)
    return np.allclose(
        network(grids.flatten(1).numpy()), model(grids).detach().flatten(1), atol=1e-5
    )


@pytest.mark.parametrize(
    ("convolution", "norm", "shape"),
    [(nn.Conv1d, nn.BatchNorm1d, (2, 5)), (nn.Conv2d, nn.BatchNorm2d, (2, 2, 3))],
)
def test_every_padding_live_and_exported(convolution, norm, shape, tmp_path):
    torch.manual_seed(0)
    model, path = in_every_mode(convolution, norm), tmp_path / "model.onnx"
    assert agrees(numeric.as_network(model, shape=shape), model, shape)
    for dynamo in (False, True):
        torch.onnx.export(model, (torch.zeros(2, *shape),), path, dynamo=dynamo, verbose=False)
        assert agrees(numeric.as_network(path), model, shape)


def test_pooling_live_and_exported(tmp_path):
    pools = nn.MaxPool2d((1, 2)), nn.AvgPool2d(2, 1), nn.Tanh(), nn.AdaptiveAvgPool2d(1)
    model, path = nn.Sequential(nn.Conv2d(1, 2, 2), *pools).eval(), tmp_path / "model.onnx"
    assert agrees(numeric.as_network(model, shape=(1, 4, 5)), model, (1, 4, 5))
    torch.onnx.export(model, (torch.zeros(1, 1, 4, 5),), path, dynamo=False)
    assert agrees(numeric.as_network(path), model, (1, 4, 5))


def with_kernel(convolution, kernel, bias):
    convolution.weight.data = torch.tensor(kernel).float().reshape(convolution.weight.shape)
    convolution.bias.data = torch.tensor(bias).float()
    return convolution


def life(**padding):
    """One unit is on in a crowd, and the other where too few cells live."""
    kernels = [[1, 1, 1, 1, 0, 1, 1, 1, 1], [-1] * 9]
    first = with_kernel(nn.Conv2d(1, 2, 3, **padding), kernels, [-3, 3])
    return nn.Sequential(first, nn.ReLU(), with_kernel(nn.Conv2d(2, 1, 1), [-2, -2], [1]))


def life_on_a_torus(height, width):
    steps = [(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1) if down or right]
    cells = np.arange(1, height * width + 1).reshape(height, width)
    around = np.stack([np.roll(cells, step, (0, 1)).ravel() for step in steps], axis=1)
    sums = (" + ".join(f"2*x{each}" for each in own) for own in around)
    return [f"5 <= x{cell} + {own} <= 7" for cell, own in enumerate(sums, 1)]


def test_the_only_grid_that_fits_is_taken_and_named():
    found = numeric.inspect(life(), life_on_a_torus(3, 3)[4], inputs="01")
    assert (found.proof.verdict, found.proof.holds_in) == ("proved", ("float32",))
    text = " ".join(str(found).split())
    assert "9-2-1 ReLU convolutional network" in text
    assert "its input of shape 1x3x3 are numbered in row-major order" in text


def test_a_choice_of_grids_is_left_to_the_user():
    model, targets = life(padding=1, padding_mode="circular"), life_on_a_torus(3, 4)
    with pytest.raises(BadInput, match="several shapes; give shape='1x3x4' or shape='1x4x3'"):
        numeric.inspect(model, targets, inputs="01")
    for shape, verdict in [("1x3x4", "proved"), ((1, 4, 3), "refuted")]:
        assert numeric.inspect(model, targets, inputs="01", shape=shape).proof.verdict == verdict
    with pytest.raises(BadInput, match="does not run on a batch of inputs of shape 3x4"):
        numeric.as_network(model, shape="3x4")
    with pytest.raises(BadInput, match=r"kernels of a convolution.*pass the live model"):
        numeric.as_network(model.state_dict(), activation="relu")


def test_a_batch_is_not_taken_for_channels():
    assert numeric.as_network(nn.Conv1d(3, 3, 2), n=12).shape == [12, 9]


def test_a_file_for_grids_of_any_size_needs_its_shape(tmp_path):
    path, axes = tmp_path / "life.onnx", {"x": {0: "batch", 2: "height", 3: "width"}}
    model, example = life(padding=1, padding_mode="circular"), (torch.zeros(1, 1, 4, 4),)
    torch.onnx.export(model, example, path, dynamo=False, input_names=["x"], dynamic_axes=axes)
    with pytest.raises(BadInput, match=r"shape 1x\?x\?; give all sizes"):
        numeric.as_network(path)
    with pytest.raises(BadInput, match=r"records its shape as 1x\?x\?, not 2x2x2"):
        numeric.as_network(path, shape="2x2x2")
    assert agrees(numeric.as_network(onnx.load(path), shape="1x2x5"), model, (1, 2, 5))


def test_two_weights_on_one_cell_are_not_added_up():
    """On a ring of two cells, both neighbours are one. They cancel, but may swallow the third."""
    ring = nn.Conv1d(1, 1, 3, padding=1, padding_mode="circular")
    for size, holds_in in [(4, ("float32",)), (2**30, ())]:
        model = with_kernel(ring, [size, 1, -size], [0])
        proof = numeric.inspect(model, ["x1", "x2"], inputs="pm1").proof
        assert (proof.verdict, proof.holds_in) == ("proved", holds_in)
    network = numeric.as_network(with_kernel(ring, [2.0**40, 0, 2.0**-40], [0]), n=2)
    assert {2.0**40, 2.0**-40} <= set(network.layers[-1].weights.ravel())


def test_zeros_around_a_grid_take_no_layer():
    model = nn.Sequential(nn.ZeroPad2d(1), *life(padding=1))
    assert numeric.as_network(model, shape="1x2x2").widths == [4, 32, 16]


def test_tokens_may_pass_through_a_convolution():
    class Net(nn.Module):
        def __init__(self):
            super().__init__()
            self.table, self.kernels = nn.Embedding(3, 2), nn.Parameter(torch.randn(2, 2, 2))

        def forward(self, tokens):
            earlier = nn.functional.pad(self.table(tokens).mT, (1, 0))
            return nn.functional.conv1d(earlier, self.kernels).relu().mean(-1)

    model, tokens = Net(), torch.randint(3, (20, 3))
    network = numeric.as_network(model, domain="a:3, b:3, c:3")
    assert np.allclose(network(np.eye(3)[tokens].reshape(20, 9)), model(tokens).detach(), atol=1e-6)
