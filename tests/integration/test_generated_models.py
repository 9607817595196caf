"""Random graphs of the operations that are read, through each exporter, on every input.

The reading is taken without the product's own run of the model, so that nothing hides a misreading.
`MODELS=1000` in the environment hunts further.
"""

import io
import os
import random
from itertools import product

import numpy as np
import onnx
import onnxruntime
import pytest
import torch
from operands import agrees
from torch import nn
from torch.nn import functional as F

from cubecut.exact.models.importing import import_model
from cubecut.runtime import BadInput
from cubecut.runtime.options import ModelOptions

pytestmark = pytest.mark.filterwarnings("ignore")
torch.set_num_threads(1)
onnxruntime.set_default_logger_severity(4)
N, MODELS = 4, int(os.environ.get("MODELS", 12))

# Small whole numbers keep these exact in floats, so that their many ties are real.
EXACT = [
    lambda a, b, W: a @ W,
    lambda a, b, W: F.linear(a, W, W[0]),
    lambda a, b, W: a + b,
    lambda a, b, W: 1 - a,
    lambda a, b, W: torch.sub(a, b, alpha=2),
    lambda a, b, W: a * b.sign(),
    lambda a, b, W: a / 2 + W[1],
    lambda a, b, W: a.relu(),
    lambda a, b, W: F.leaky_relu(a, 0.5),
    lambda a, b, W: a.abs() - b.clamp(min=-1),
    lambda a, b, W: torch.maximum(a, b),
    lambda a, b, W: (a > b).float(),
    lambda a, b, W: (a <= 0).float(),
    lambda a, b, W: (a >= W[2]).float() * b,
    lambda a, b, W: (a == b).float() - (a != 1).float(),
    lambda a, b, W: torch.logical_not(a).float(),
    lambda a, b, W: ((a > 0) & ~(b < 0) | (a < -1)).float(),
    lambda a, b, W: ((a > 0) ^ (b > 0)).float(),
    lambda a, b, W: a.bool().float() + b,
    lambda a, b, W: ((a > 0).long() * 3 - (b > 0).long().sum(1, keepdim=True)).float(),
    lambda a, b, W: (a > 0).long() * 3 / 2,
    lambda a, b, W: ((a > 0).long() * 3 // 2).float(),
    lambda a, b, W: torch.where(a > 0, b, -a),
    lambda a, b, W: a.masked_fill(W[0] > 0, 2.0),
    lambda a, b, W: a.double().square().float().clamp(min=1) - a.detach() * a,
    lambda a, b, W: torch.cat([a[:, 2:], b[:, :2]], 1),
    lambda a, b, W: a.flip(1) + b.roll(1, 1),
    lambda a, b, W: a.view(-1, 2, 2).transpose(1, 2).reshape(-1, N),
    lambda a, b, W: (a[:, :, None] * W).sum(1),
    lambda a, b, W: a - b.mean(1, keepdim=True),
    lambda a, b, W: torch.stack(a.split(2, 1)[::-1], 2).flatten(1),
    lambda a, b, W: a[:, [3, 0, 0, 1]] + b[:, :1].expand(-1, N),
    lambda a, b, W: torch.einsum("bi,ji->bj", a, W),
    lambda a, b, W: a + b.sum(0).relu(),
]
SMOOTH = [
    *(
        lambda a, b, W, f=f: f(a)
        for f in (torch.tanh, torch.sigmoid, F.gelu, F.silu, F.elu, F.mish)
    ),
    lambda a, b, W: F.softplus(a) + F.selu(b),
    lambda a, b, W: a.softmax(1) @ W,
    lambda a, b, W: a.view(-1, 2, 2).softmax(1).reshape(-1, N) + b,
    lambda a, b, W: F.layer_norm(a, (N,), W[0], W[1], 0.25),
    lambda a, b, W: F.batch_norm(a, W[0], W[1].abs() + 1, W[2], W[3]),
    lambda a, b, W: a / (b * b + 1).sqrt(),
]
ENDINGS = [
    lambda y: y,
    lambda y: y[:, 0],
    lambda y: y.sigmoid(),
    lambda y: y.log_softmax(1),
    lambda y: y.softmax(-1),
]
DECISIONS = [lambda y: y.argmax(1), lambda y: y > 0, lambda y: (y[:, :1].sigmoid() > 0.5).long()]


class Generated(nn.Module):
    def __init__(self, seed):
        super().__init__()
        draw = random.Random(seed)
        smooth = draw.choices(SMOOTH, k=draw.choice([0, 0, 1, 2]))
        self.steps = [(step, draw.random()) for step in draw.choices(EXACT, k=4) + smooth]
        self.ending = draw.choice(ENDINGS if smooth else ENDINGS + DECISIONS * 2)
        weights = np.random.default_rng(seed).integers(-2, 3, (len(self.steps), N, N))
        self.weights = nn.ParameterList(list(torch.tensor(weights).float()))
        self.takes_tokens = draw.random() < 0.25

    def forward(self, x):
        values = [self.weights[0][:, 0][x] + x if self.takes_tokens else x]
        for (step, other), W in zip(self.steps, self.weights, strict=True):
            values.append(step(values[-1], values[int(other * len(values))], W))
        return self.ending(values[-1])


def exported(module, example, route):
    if route == "dynamo":
        return torch.onnx.export(module, (example,), verbose=False).model_proto
    file, axes = io.BytesIO(), {"x": {0: "rows"}}
    options = {"opset_version": route, "input_names": ["x"], "dynamic_axes": axes}
    torch.onnx.export(module, (example,), file, dynamo=False, **options)
    return onnx.load_from_string(file.getvalue())


def outcome(seed, route):
    module = Generated(seed).eval().requires_grad_(False)
    domain = ", ".join(f"{name}:3" for name in "abcd") if module.takes_tokens else None
    given = torch.tensor(list(product((0, 1, 2) if domain else (-1.0, 0.0, 1.0), repeat=N)))
    X = np.eye(3)[given].reshape(len(given), -1) if domain else given.double().numpy()
    model = module
    if route == "live":
        theirs = [module(row[None]).detach().numpy() for row in given]
    else:
        try:
            model = exported(module, given[:1], route)
            session = onnxruntime.InferenceSession(model.SerializeToString())
        except Exception:
            return "not exported"
        name = session.get_inputs()[0].name
        theirs = [session.run(None, {name: row[None].numpy()})[0] for row in given]
    try:
        reading = import_model(model, ModelOptions(domain=domain), N)
    except BadInput:
        return "refused"
    assert agrees(reading, X, theirs), (seed, route)
    reading.run(X)  # the product's own run accepts a right reading
    return "agrees"


@pytest.mark.parametrize("route", ["live", "dynamo", 7, 9, 11, 13, 17, 20])
def test_a_generated_model_is_read_rightly_or_refused(route):
    count = MODELS if route in ("live", "dynamo") else 3 * MODELS
    first = 10_000 * ["live", "dynamo", 7, 9, 11, 13, 17, 20].index(route)
    outcomes = [outcome(seed, route) for seed in range(first, first + count)]
    print(route, {kind: outcomes.count(kind) for kind in set(outcomes)})
    assert outcomes.count("agrees") > outcomes.count("refused")
