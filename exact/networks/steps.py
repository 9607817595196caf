"""Layers of steps: how they come from smooth ones, and what they answer, decided exactly."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from numpy.typing import NDArray

from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.geometry.cube import Flags
from cubecut.exact.networks import readouts
from cubecut.exact.networks.layer import Layer, columns_of, fractions, joined


def as_steps(layers: Sequence[Layer], widths: Sequence[int]) -> Iterator[Layer]:
    """With each smoothed step made sharp.

    A tanh becomes -1 or +1, which the layers that read it get as 2 step - 1.
    """
    for layer in layers:
        W, b = layer.W, layer.b
        for source, columns in columns_of(layer, widths).items():
            low, high = (source and layers[source - 1].operation.levels) or (0, 1)
            if (low, high) != (0, 1):
                b = fractions(b) + [low * _exact_sum(row) for row in W[:, columns]]
                W = W.copy()
                W[:, columns] *= high - low
        yield replace(layer, W=W, b=b, activation="linear" if layer is layers[-1] else "step")


def as_logits(last: Layer, readout: str | None) -> Layer | None:
    """The output layer whose answers are 1 above 0. None for more than two classes."""
    if readout == "value":
        return replace(last, b=fractions(last.b) - Fraction(1, 2))
    if readout != "class":
        return last
    if last.width != 2:
        return None
    W, b = fractions(last.W), fractions(last.b)
    return last.with_weights(W[1:] - W[:1], b[1:] - b[:1])


def step_answers(layers: Sequence[Layer], readout: str | None, X: Floats) -> Flags:
    """A column for each answer. Among many classes, doubles choose."""
    values = [X]
    for layer in layers[:-1]:
        values.append(layer.is_on(joined(values, layer.sources)).astype(float))
    last = layers[-1]
    read = joined(values, last.sources)
    logits = as_logits(last, readout)
    return readouts.answers(last.sums(read), readout) if logits is None else logits.is_on(read)


def _exact_sum(values: NDArray[Any]) -> Fraction:
    if values.dtype == object:
        return Fraction(values.sum())
    # Each pass finds what the rounded sums before it have left out.
    total, terms = Fraction(0), values.tolist()
    while rest := math.fsum(terms):
        total += Fraction(rest)
        terms.append(-rest)
    return total
