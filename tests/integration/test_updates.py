"""Training, update by update, against PyTorch's autograd and optimisers."""

from itertools import product

import numpy as np
import pytest
import torch
from support import VARIANTS
from torch.nn import functional

from cubecut import exact, numeric
from cubecut.numeric.training.batches import batches
from cubecut.numeric.training.settings import OPTIMIZERS

torch.set_num_threads(1)  # on a busy machine, its threads only wait for each other

ACTIVATIONS = {
    "sigmoid": torch.sigmoid,
    "relu": torch.relu,
    "tanh": torch.tanh,
    "leaky_relu": functional.leaky_relu,
}
LOSSES = {
    "bce": lambda z, y: functional.binary_cross_entropy_with_logits(z, y, reduction="none"),
    "mse": lambda z, y: (torch.sigmoid(z) - y) ** 2,
    "hinge": lambda z, y: torch.relu(1 - (2 * y - 1) * z),
}
WIDE = {"target": "P123", "n": 40, "sample": 1000, "hidden": 1000, "activation": "relu"}


def in_pytorch(run):
    """The final layers. Heads that the run keeps are left out of the loss and the optimiser."""
    start = run.start
    how, (*hidden, last), kept = run.settings, start.layers, run.watch.kept_heads
    arrays = [*(a for layer in hidden for a in (layer.W, layer.b)), last.W[kept:], last.b[kept:]]
    *inner, W2, b2 = parameters = [torch.tensor(a, requires_grad=True) for a in arrays]
    kind = torch.optim.Adam if how.optimizer == "adam" else torch.optim.SGD
    optimizer = kind(parameters, lr=how.lr, weight_decay=how.weight_decay)
    X, wanted = (torch.tensor(a, dtype=torch.float64) for a in run.watch.target.arrays())
    steps = [[s] for s in range(len(X))] if how.optimizer == "sgd" else [slice(None)]
    steps = steps * run.epochs
    if how.batch:
        steps = batches(len(X), how.batch, how.batch_seed, 0, run.epochs).tolist()
    for rows in steps:
        values = X[rows]
        for layer, W, b in zip(hidden, inner[::2], inner[1::2], strict=True):
            values = ACTIVATIONS[layer.activation](values @ W.T + b)
        logits = (torch.cat([X[rows], values], 1) if 0 in last.sources else values) @ W2.T + b2
        losses = LOSSES[how.loss](logits, (wanted[rows] > 0).double())
        optimizer.zero_grad()
        (losses * wanted[rows].abs()).mean().backward()
        optimizer.step()
    *inner, W2, b2 = (parameter.detach().numpy() for parameter in parameters)
    return *inner, np.vstack([last.W[:kept], W2]), np.append(last.b[:kept], b2)


@pytest.mark.parametrize("backend", ["numpy", "numba"])
@pytest.mark.parametrize(
    "options",
    [
        *VARIANTS,
        *(
            {"hidden": (5, 3), "loss": loss, "optimizer": optimizer}
            for loss, optimizer in product(LOSSES, OPTIMIZERS)
        ),
        {"target": "P123", "n": 40, "sample": 1000, "hidden": (64, 32), "activation": "tanh"},
        {
            "target": "P123",
            "source": numeric.train("P12", hidden=(3, 2), epochs=0),
            "hidden": (4, 3),
            "second_head": True,
            "weight_decay": 0.01,
        },
        WIDE | {"loss": "hinge", "batch": 32, "weight_decay": 0.01},
        {
            "target": "P123",
            "init": exact.solve("P12").network,
            "old_task": "P12",
            "second_head": True,
            "weight_decay": 0.01,
        },
    ],
    ids=lambda options: " ".join(options),
)
def test_the_updates_are_pytorchs(options, backend):
    options = {"target": "circle:19", "hidden": 4, "lr": 0.05} | options
    run = numeric.train(options.pop("target"), epochs=80, rng=3, backend=backend, **options)
    final = run.final
    ours = [array for layer in final.layers for array in (layer.W, layer.b)]
    assert abs(run.snapshots[-1] - run.snapshots[0]).max() > 0.01
    for found, expected in zip(ours, in_pytorch(run), strict=True):
        assert np.allclose(found, expected, rtol=0, atol=1e-9)
