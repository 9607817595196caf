"""Training as a source of proposals: many small networks at once, in doubles.

At each step, weighted least squares gives the outputs, and Adam moves the hidden layer. A corner
that is wrong gains weight. With the outputs solved for, the descent does not stall where a network
needs large votes on units that are nearly alike, as the smallest ones often do.
"""

from collections.abc import Generator

import numpy as np

from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.networks.activations import ACTIVATIONS
from cubecut.proofs.checker.widths.architecture import Architecture

_MOST_NETWORKS, _FEWEST_NETWORKS, _VALUES_AT_ONCE = 600, 8, 1 << 15
_STEPS, _STEPS_IN_A_SLICE = 400, 20
_RATE, _RIDGE, _LEAST_MARGIN = 0.1, 1e-9, 0.01


def trained(
    X: Floats, signs: Floats, architecture: Architecture, k: int, rng: np.random.Generator
) -> Generator[None, None, tuple[Floats, Floats] | None]:
    """Both layers of a network that seems right, each with a row for a unit and the bias last.

    `signs` has a column for each output, with 0 for a don't-care. The axes of the arrays are the
    networks, then the outputs or the units, and last the corners.
    """
    points, wanted = np.vstack([X.T, np.ones(len(X))]), signs.T
    direct = points if architecture.shortcuts else points[-1:]
    operation = ACTIVATIONS[architecture.activation]
    count = min(max(_VALUES_AT_ONCE // (k * wanted.size), _FEWEST_NETWORKS), _MOST_NETWORKS)
    scales = np.geomspace(0.3, 3, count)[:, None, None]
    growths = rng.permutation(np.geomspace(0.015, 0.1, count))[:, None, None]
    hidden = scales * rng.normal(size=(count, k, len(points)))
    weights = np.tile(abs(wanted), (count, 1, 1))
    mean, square = np.zeros((2, *hidden.shape))
    for step in range(1, _STEPS + 1):
        values = operation(hidden @ points)
        read = np.concatenate([values, np.broadcast_to(direct, (count, *direct.shape))], axis=1)
        last = _least_squares(read, wanted, weights)
        margins = (last @ read) * wanted
        least = np.where(wanted, margins, np.inf).min(axis=(1, 2))
        if least[best := least.argmax()] > _LEAST_MARGIN:
            return hidden[best], last[best]

        slopes = last[:, :, :k].mT @ (weights * wanted * (1 - margins))
        operation.pull_back(slopes, values)
        pull = slopes @ points.T
        mean += (pull - mean) / min(step, 10)
        square += (pull**2 - square) / min(step, 100)
        hidden += _RATE * scales * mean / (np.sqrt(square) + 1e-12)

        weights *= np.exp(-growths * np.tanh(3 * margins))
        weights /= weights.mean(axis=2, keepdims=True) + 1e-100
        if step % _STEPS_IN_A_SLICE == 0:
            yield
    return None


def _least_squares(read: Floats, wanted: Floats, weights: Floats) -> Floats:
    """For each network and output, the weights on what it reads."""
    weighted = read[:, None] * weights[:, :, None]
    normal = weighted @ read.mT[:, None]
    normal += _RIDGE * (1 + normal.max(axis=(2, 3), keepdims=True)) * np.eye(read.shape[1])
    return np.asarray(np.linalg.solve(normal, weighted @ wanted[:, :, None])[..., 0])
