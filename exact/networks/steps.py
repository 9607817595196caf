"""Reading a network with steps for its units, where every sign is decided exactly."""

import math
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.geometry.coding import Coding
from cubecut.exact.geometry.cube import Flags
from cubecut.exact.geometry.plane import Plane
from cubecut.exact.networks import readouts
from cubecut.exact.networks.layer import fractions
from cubecut.exact.networks.network import LayeredNetwork, joined

_SIGNS_AT_ONCE = 1 << 20


def exact_signs(X: Floats, W: NDArray[Any], b: NDArray[Any]) -> Floats:
    """The side, -1, 0 or +1, of each plane (a column) on which each row of X lies.

    Doubles settle each sign that lies outside their rounding error; fractions do the rest. W and
    b, or all three arrays, may have one more axis in front, for separate problems.
    """
    weights, biases = np.asarray(W, float), np.asarray(b, float)
    values = X @ weights.mT
    values += biases[..., None, :]
    signs: Floats = np.sign(values)
    sizes, rounding = np.abs(values, out=values), (X.shape[-1] + 2) * 2.0**-52
    reach = max(X.max(initial=0), -X.min(initial=0)) * abs(weights).sum(axis=-1) + abs(biases)
    if sizes.min(initial=np.inf) > reach.max(initial=0) * rounding + 1e-300:
        return signs  # as is usual, none is even within the largest error
    may_round = ~_is_never_rounded(W, b, reach) | (X % 1 != 0).any()
    if not may_round.any():
        return signs
    error = (abs(X) @ abs(weights.mT) + abs(biases[..., None, :])) * rounding + 1e-300
    unsure = ~(sizes > error) & (may_round & ((W != 0).any(axis=-1) | (b != 0)))[..., None, :]
    X = np.broadcast_to(X, (*signs.shape[:-1], X.shape[-1]))
    for *problem, row, unit in np.argwhere(unsure).tolist():
        pairs = zip(W[*problem, unit].tolist(), X[*problem, row].tolist(), strict=True)
        value = sum(Fraction(w) * Fraction(x) for w, x in pairs) + Fraction(b[*problem, unit])
        signs[*problem, row, unit] = (value > 0) - (value < 0)
    return signs


@np.errstate(all="ignore")
def _is_never_rounded(W: NDArray[Any], b: NDArray[Any], reach: Floats) -> Flags:
    """For each plane, at whole inputs: some power of 2 makes its sums integers below 2^52."""
    numbers = np.concatenate([W, b[..., None]], axis=-1)
    doubles, shift = np.asarray(numbers, float), 52 - np.frexp(reach)[1]
    is_whole = (np.ldexp(doubles, shift[..., None]) % 1 == 0) & (numbers == doubles)
    return np.asarray(is_whole.all(axis=-1) & (shift >= 0) & np.isfinite(reach))


def first_planes(network: LayeredNetwork) -> tuple[Plane, ...]:
    """Those of the first layer's units, over -1/+1 inputs."""
    first = network.layers[0]
    return tuple(first_plane(network, unit) for unit in range(first.width))


def first_plane(network: LayeredNetwork, unit: int) -> Plane:
    """That of one unit of the first layer, from 0, over -1/+1 inputs."""
    first = network.layers[0]
    plane = Plane(first.W[unit], first.b[unit])
    return plane.from_01() if network.coding is Coding.BITS else plane


def codes(network: LayeredNetwork, X: Floats) -> Flags:
    """Which units of the first layer are on at each row of X."""
    first = network.layers[0]
    is_on, step = np.empty((len(X), first.width), bool), _SIGNS_AT_ONCE // (first.width + 1) + 1
    for start in range(0, len(X), step):
        is_on[start : start + step] = exact_signs(X[start : start + step], first.W, first.b) > 0
    return is_on


def threshold_reading(network: LayeredNetwork) -> LayeredNetwork | None:
    """With each smoothed step made sharp. None if some hidden units are of another kind.

    A tanh becomes -1 or +1, which the layers that read it get as 2 step - 1.
    """
    levels = [layer.operation.levels for layer in network.hidden_layers]
    if not levels or None in levels or network.has_auxiliary_layers:
        return None
    if network.has_only_steps:
        return network
    layers = []
    for layer in network.layers:
        W, b = layer.W, layer.b
        for source, columns in network.columns(layer).items():
            low, high = (source and levels[source - 1]) or (0, 1)
            if (low, high) != (0, 1):
                b = fractions(b) + [low * _exact_sum(row) for row in W[:, columns]]
                W = W.copy()
                W[:, columns] *= high - low
        layers.append(replace(layer, W=W, b=b))
    return replace(network, layers=tuple(layers)).with_activation("step")


def with_logits(network: LayeredNetwork) -> LayeredNetwork | None:
    """The same answers, each 1 where one output is above 0. None for more than two classes."""
    last = network.layers[-1]
    if network.readout == "value":
        last = replace(last, b=fractions(last.b) - Fraction(1, 2))
    elif network.readout == "class" and network.outputs == 2:
        W, b = fractions(last.W), fractions(last.b)
        last = last.with_weights(W[1:] - W[:1], b[1:] - b[:1])
    elif network.readout == "class":
        return None
    else:
        return network
    return replace(network.with_last(last), readout="logit")


def step_answers(network: LayeredNetwork, X: Floats) -> Flags:
    """For a network of steps, a column for each answer. Among many classes, doubles choose."""
    logits = with_logits(network)
    values = [X]
    for layer in network.layers[:-1]:
        is_on = exact_signs(joined(values, layer.sources), layer.W, layer.b) > 0
        values.append(is_on.astype(float))
    last = (logits or network).layers[-1]
    read = joined(values, last.sources)
    if logits is None:
        return readouts.answers(read @ last.weights.T + last.biases, network.readout)
    return exact_signs(read, last.W, last.b) > 0


def _exact_sum(values: NDArray[Any]) -> Fraction:
    if values.dtype == object:
        return Fraction(values.sum())
    # Each pass finds what the rounded sums before it have left out.
    total, terms = Fraction(0), values.tolist()
    while rest := math.fsum(terms):
        total += Fraction(rest)
        terms.append(-rest)
    return total
