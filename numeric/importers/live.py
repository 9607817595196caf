"""Holds our reading of a model against the model itself, which may do more than it shows."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from cubecut.exact.networks.activations import ACTIVATIONS, Floats
from cubecut.exact.networks.layered import LayeredNetwork, joined
from cubecut.exact.networks.reading import Reading
from cubecut.numeric.importers.arrays import doubles, first_line
from cubecut.runtime.errors import BadInput, require_integer

SINGLE, DOUBLE = 2.0**-23, 2.0**-30
"""Relative errors. Libraries cut corners in activations, so doubles get more than their due."""
_ROWS, _TRIALS, _ALLOWANCE, _MOST_LISTED = 64, 4, 8, 8
_MOST_INPUTS = 1 << 16


def probes(n: int) -> Floats:
    """Corners in both codings, and real points that even bfloat16 holds exactly."""
    require_integer("the number of inputs", n, 1, _MOST_INPUTS)
    rng = np.random.default_rng(0)
    bits = np.vstack([np.zeros(n), np.ones(n), rng.integers(0, 2, (_ROWS - 2, n))])
    if n <= _MOST_LISTED:
        bits = np.arange(1 << n)[:, None] >> np.arange(n) & 1
    return np.vstack([bits, 2 * bits - 1, rng.integers(-96, 97, (_ROWS, n)) / 32])


def run(model: Callable[[Floats], Floats], n: int) -> Floats:
    try:
        return model(probes(n))
    except BadInput:
        raise
    except Exception as error:  # the user's code may raise anything
        raise BadInput(
            f"the model fails on rows of {n} numbers ({first_line(error)}), so our reading of it "
            "cannot be checked"
        ) from error


def side_by_side(outputs: Iterable[Any]) -> Floats:
    return np.column_stack([doubles(y, "its output").reshape(len(y), -1) for y in outputs])


def require_same(reading: Reading, theirs: Floats, precision: float) -> None:
    """`theirs` has the model's outputs at the `probes`, which come after its `ending`."""
    network, ending = reading.network, reading.ending
    X = probes(network.n)
    require_integer("the number of units", sum(network.widths), 1, 4 * _MOST_INPUTS)
    ours = _ended(network(X), ending)
    if theirs.size != ours.size or theirs.shape[:1] != (len(X),):
        raise BadInput(
            f"the model gives shape {theirs.shape} for {len(X)} rows, where its layers give "
            f"{ours.shape}"
        )
    theirs, rng = theirs.reshape(ours.shape), np.random.default_rng(0)
    trials = (_ended(_shaken(network, X, precision, rng), ending) for _ in range(_TRIALS))
    spread = np.max([abs(trial - ours) for trial in trials], axis=0)
    # Rounding leaves a fixed error at the flat ends of a sigmoid or a softmax.
    floor = np.median(spread, axis=0) + precision * (abs(ours) + (ending != "linear"))
    differs = ~(abs(theirs - ours) <= _ALLOWANCE * (spread + floor))
    for row, output in np.argwhere(differs)[:1]:
        raise BadInput(
            f"the model gives {theirs[row, output]:.6g} at {place(X[row])}, where its layers give "
            f"{ours[row, output]:.6g}: it does more than they show, as by a hook or its own code"
        )


def place(x: Floats) -> str:
    return f"({', '.join([f'{value:g}' for value in x[:8]] + ['..'] * (len(x) > 8))})"


def _ended(logits: Floats, ending: str) -> Floats:
    from scipy.special import log_softmax, softmax

    choices = {"softmax": softmax, "log_softmax": log_softmax}
    if ending in choices:
        return np.asarray(choices[ending](logits, 1))
    return ACTIVATIONS[ending](logits)


def _shaken(
    network: LayeredNetwork, X: Floats, precision: float, rng: np.random.Generator
) -> Floats:
    """The outputs, with errors as large as rounding makes them. Short floats add up in singles."""
    values = [X]
    for layer in network.layers:
        x, W, b = joined(values, layer.sources), layer.weights, layer.biases
        z = x @ W.T + b
        error = precision * np.sqrt(x**2 @ W.T**2 + b**2 + z**2)
        error += min(precision, SINGLE) * (abs(x) @ abs(W.T))
        z += error * rng.normal(size=z.shape)
        values.append(layer.operation(z))
    return values[-1]
