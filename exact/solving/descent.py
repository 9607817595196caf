"""Training as a source of proposals: many small networks at once, in doubles."""

from collections.abc import Generator

import numpy as np

from cubecut.exact.networks.activations import ACTIVATIONS, Floats, sigmoid
from cubecut.proofs.checker.networks.architecture import Architecture

_NETWORKS, _SLICES, _STEPS_IN_A_SLICE = 32, 10, 100
_LEAST_MARGIN = 0.05


def trained(
    X: Floats, signs: Floats, architecture: Architecture, k: int, rng: np.random.Generator
) -> Generator[None, None, tuple[Floats, Floats] | None]:
    """Both layers of a network that seems right, each with a row for a unit and the bias last.

    `signs` has a column for each output, with 0 for a don't-care. The method is Adam.
    """
    points = np.vstack([X.T, np.ones(len(X))])
    direct = points if architecture.shortcuts else points[-1:]
    wanted, operation = signs.T, ACTIVATIONS[architecture.activation]
    layers = [
        rng.normal(size=(_NETWORKS, k, len(points))),
        rng.normal(size=(_NETWORKS, len(wanted), k)),
        np.zeros((_NETWORKS, len(wanted), len(direct))),
    ]
    rates = np.geomspace(0.03, 0.3, _NETWORKS)[:, None, None]
    means, squares = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    for step in range(1, _SLICES * _STEPS_IN_A_SLICE + 1):
        hidden, votes, affine = layers
        values = operation(hidden @ points)
        margins = (votes @ values + affine @ direct) * wanted
        if step % _STEPS_IN_A_SLICE == 0:
            least = np.where(wanted, margins, np.inf).min(axis=(1, 2))
            best = least.argmax()
            if least[best] > _LEAST_MARGIN:
                return hidden[best], np.hstack([votes[best], affine[best]])
            yield
        errors = wanted * sigmoid(-margins)
        slopes = np.ones_like(values)
        operation.pull_back(slopes, values)
        pulls = ((votes.mT @ errors) * slopes) @ points.T, errors @ values.mT, errors @ direct.T
        for layer, pull, mean, square in zip(layers, pulls, means, squares, strict=True):
            mean += (pull - mean) / min(step, 10)
            square += (pull**2 - square) / min(step, 100)
            layer += rates * mean / (np.sqrt(square) + 1e-9)
    return None
