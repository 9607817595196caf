"""Holds our reading of a model against the model itself, which may do more than it shows."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from cubecut.exact.networks.activations import ACTIVATIONS, Floats
from cubecut.exact.networks.domains import Variable
from cubecut.exact.networks.layered import LayeredNetwork, joined
from cubecut.exact.networks.reading import Reading
from cubecut.numeric.importers.arrays import doubles, first_line
from cubecut.runtime.errors import BadInput, require_integer

Forward = Callable[[Floats], Floats]
"""From rows of the network's inputs to the model's outputs, which come after its `ending`."""
PRECISIONS = {"float64": 2.0**-30, "float32": 2.0**-23, "float16": 2.0**-10, "bfloat16": 2.0**-7}
"""Relative errors. Libraries cut corners in activations, so doubles get more than their due."""
_ROWS, _TRIALS, _ALLOWANCE, _MOST_LISTED = 64, 4, 8, 8
_MOST_INPUTS = 1 << 16


def probes(reading: Reading, tokens: Sequence[Variable] = ()) -> Floats:
    """Corners in both codings, and real points that even bfloat16 holds exactly."""
    n = require_integer("the number of inputs", reading.network.n, 1, _MOST_INPUTS)
    rng = np.random.default_rng(0)
    if tokens and reading.takes_indices:
        return np.hstack([np.eye(t.size)[rng.integers(t.size, size=3 * _ROWS)] for t in tokens])
    bits = np.vstack([np.zeros(n), np.ones(n), rng.integers(0, 2, (_ROWS - 2, n))])
    if n <= _MOST_LISTED:
        bits = np.arange(1 << n)[:, None] >> np.arange(n) & 1
    if reading.takes_indices:
        return bits.astype(float)
    return np.vstack([bits, 2 * bits - 1, rng.integers(-96, 97, (_ROWS, n)) / 32])


def as_indices(X: Floats, tokens: Sequence[Variable]) -> Any:
    if not tokens:
        return X.astype(np.int64)
    return np.stack([X[:, token.places].argmax(axis=1) for token in tokens], axis=1)


def run(model: Forward, X: Floats) -> Floats:
    try:
        return model(X)
    except BadInput:
        raise
    except Exception as error:  # the user's code may raise anything
        raise BadInput(
            f"the model fails on rows of {X.shape[1]} numbers ({first_line(error)}), so our "
            "reading of it cannot be checked"
        ) from error


def side_by_side(outputs: Iterable[Any]) -> Floats:
    return np.column_stack([doubles(y, "its output").reshape(len(y), -1) for y in outputs])


def with_model(reading: Reading, model: Forward, number_format: str) -> Reading:
    """So that an inspection can run the model on every input."""

    def outputs(X: Floats) -> Floats:
        """Where an answer differs from ours, that must be due to rounding."""
        theirs, ours = run(model, X), _ended(reading.network(X), reading.ending)
        theirs = theirs.reshape(ours.shape)
        differs = theirs.argmax(axis=1) != ours.argmax(axis=1)
        for threshold in (0, 0.5):
            differs |= ((theirs > threshold) != (ours > threshold)).any(axis=1)
        if differs.any():
            require_same(reading, X[differs], theirs[differs], number_format)
        return theirs - 0.5 if reading.ending == "sigmoid" else theirs

    return replace(reading, run=outputs, number_format=number_format)


@np.errstate(all="ignore")
def require_same(reading: Reading, X: Floats, theirs: Floats, number_format: str) -> None:
    network, ending, precision = reading.network, reading.ending, PRECISIONS[number_format]
    require_integer("the number of units", sum(network.widths), 1, 4 * _MOST_INPUTS)
    ours = _ended(network(X), ending)
    if theirs.size != ours.size or theirs.shape[:1] != (len(X),):
        raise BadInput(
            f"the model gives shape {theirs.shape} for {len(X)} rows, where its layers give "
            f"{ours.shape}"
        )
    theirs, rng = theirs.reshape(ours.shape), np.random.default_rng(0)
    trials = (_ended(_shaken(network, X, precision, rng), ending) for _ in range(_TRIALS))
    spread = np.nan_to_num(np.max([abs(trial - ours) for trial in trials], axis=0), nan=np.inf)
    # Rounding leaves a fixed error at the flat ends of a sigmoid or a softmax.
    floor = np.median(spread, axis=0) + precision * (abs(ours) + (ending != "linear"))
    differs = ~(abs(theirs - ours) <= _ALLOWANCE * (spread + floor)) & ~np.isnan(ours)
    for row, output in np.argwhere(differs)[:1]:
        raise BadInput(
            f"the model gives {theirs[row, output]:.6g} at {place(X[row])}, where its layers give "
            f"{ours[row, output]:.6g}: it does more than they show, as by a hook or its own code"
        )


def place(x: Floats) -> str:
    shown = ", ".join(f"{value:g}" for value in x[:_MOST_LISTED])
    return f"({shown}, ..)" if len(x) > _MOST_LISTED else f"({shown})"


def _ended(logits: Floats, ending: str) -> Floats:
    from scipy.special import log_softmax

    if ending == "log_softmax":
        return np.asarray(log_softmax(logits, 1))
    return ACTIVATIONS[ending](logits)


def _shaken(
    network: LayeredNetwork, X: Floats, precision: float, rng: np.random.Generator
) -> Floats:
    """The outputs, with errors as large as rounding makes them. Short floats add up in singles.

    A step may go either way where its sum is within the largest such error of 0.
    """
    values = [X]
    for layer in network.layers:
        x, W, b = joined(values, layer.sources), layer.weights, layer.biases
        z = layer.sums(x)
        constants = layer.folding.constants if layer.folding else b
        error = precision * np.sqrt(x**2 @ W.T**2 + constants**2 + z**2)
        error += min(precision, PRECISIONS["float32"]) * (abs(x) @ abs(W.T))
        noise = rng.normal(size=z.shape)
        if layer.operation.jumps:
            noise = 4 * np.where(z == 0, np.sign(noise), -np.sign(z)) * (abs(noise) > 0.2)
        values.append(layer.operation(z + error * noise))
    return values[-1]
