"""Where a network's weights stand in the vector that the kernels train."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from cubecut.exact import Layer, Network
from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.networks.activations import (
    ACTIVATIONS,
    DEFAULT_ACTIVATION,
    DEFAULT_SLOPE,
    Activation,
)
from cubecut.exact.networks.short_form import short_json
from cubecut.exact.targets.target import Target
from cubecut.runtime.errors import BadInput, counted, require_choice


class Affine(NamedTuple):
    """A hidden layer's weights, with a row for each unit."""

    W: Floats
    b: Floats


class Weights(NamedTuple):
    """Those of the first hidden layer, and of the outputs, which read the last one.

    `W2` and the shortcuts `S` have a row for each output. Without shortcuts, S is empty.
    """

    W1: Floats
    b1: Floats
    W2: Floats
    b2: Floats
    S: Floats


@dataclass(frozen=True)
class Layout:
    """The parameters are W and b of each hidden layer, and then W2, b2 and S, all by rows.

    Each layer reads the one before, and each output is a logit.
    """

    n: int
    hidden: tuple[int, ...]
    """The width of each hidden layer."""
    outputs: int = 1
    activation: str = DEFAULT_ACTIVATION
    shortcuts: bool = False
    inputs: str | None = None
    """The coding of corners."""

    @classmethod
    def of(cls, network: Network) -> "Layout":
        if obstacle := _why_not_trained(network):
            raise BadInput(f"the network {obstacle}; inspect takes any network")
        sizes = network.n, tuple(network.shape[1:-1]), network.outputs
        return cls(*sizes, network.activations[0], network.has_shortcuts, network.inputs)

    @property
    def width(self) -> int:
        """The number of its hidden units."""
        return sum(self.hidden)

    @property
    def is_deep(self) -> bool:
        return len(self.hidden) > 1

    @property
    def of_first_layer(self) -> str:
        """Words to follow a plane or a code. Events are about the first hidden layer."""
        return " of layer 1" if self.is_deep else ""

    @property
    def operation(self) -> Activation:
        return ACTIVATIONS[self.activation]

    @cached_property
    def hidden_size(self) -> int:
        """How many parameters come before those of the outputs."""
        return sum(width * (read + 1) for read, width in pairwise((self.n, *self.hidden)))

    @property
    def size(self) -> int:
        return self.hidden_size + self.outputs * (self.hidden[-1] + 1 + self.n * self.shortcuts)

    @property
    def is_plain(self) -> bool:
        """Has it one hidden layer, and one output, which reads that alone?"""
        return self.outputs == 1 and not self.shortcuts and not self.is_deep

    @property
    def has_steps(self) -> bool:
        """Do the kernels follow its threshold reading? They do for units that go from 0 to 1."""
        return self.operation.levels == (0, 1)

    @property
    def readings(self) -> dict[str, str]:
        """The name of each field of `SigmoidAndThreshold` that the kernels follow."""
        names = {"sigmoid": f"{self.operation.label} network"}
        if self.has_steps:
            names["threshold"] = "threshold reading"
        return names

    def hidden_weights(self, parameters: Floats) -> list[Affine]:
        """Views into the vector, for each hidden layer."""
        layers, start = [], 0
        for read, width in pairwise((self.n, *self.hidden)):
            biases = start + width * read
            W = parameters[start:biases].reshape(width, read)
            layers.append(Affine(W, parameters[biases : biases + width]))
            start = biases + width
        return layers

    def weights(self, parameters: Floats) -> Weights:
        """Views into the vector, which may go on with an optimiser's moments."""
        b2 = self.hidden_size + self.outputs * self.hidden[-1]
        S = b2 + self.outputs
        return Weights(
            *self.hidden_weights(parameters)[0],
            parameters[self.hidden_size : b2].reshape(self.outputs, self.hidden[-1]),
            parameters[b2:S],
            parameters[S : self.size].reshape(self.outputs, self.n * self.shortcuts),
        )

    def layers(self, parameters: Floats) -> tuple[Layer, ...]:
        own, depth = parameters[: self.size].copy(), len(self.hidden)
        hidden = (
            Layer(W, b, self.activation, (source,))
            for source, (W, b) in enumerate(self.hidden_weights(own))
        )
        *_, W2, b2, S = self.weights(own)
        sources = (0, depth) if self.shortcuts else (depth,)
        return *hidden, Layer(np.hstack([S, W2]), b2, "linear", sources)

    def network(self, parameters: Floats) -> Network:
        return Network(self.layers(parameters), self.n, self.inputs, "logit")

    def to_json(self, parameters: Floats) -> dict[str, Any]:
        """As its network's, which a sweep has no time to build for each row."""
        if self.is_plain:
            return short_json(self.layers(parameters), self.inputs)
        return self.network(parameters).to_json()

    def logits(self, parameters: Floats, X: Floats, *, as_steps: bool = False) -> Floats:
        """A row for each output, and a column for each row of X, rounded as in training."""
        operation = ACTIVATIONS["step"] if as_steps else self.operation
        values = X
        for layer in self.hidden_weights(parameters):
            values = operation(sums_of(layer, values))
        return outputs_of(self.weights(parameters), X, values)


def _why_not_trained(network: Network) -> str | None:
    hidden, last = network.layers[:-1], network.layers[-1]
    is_chain = all(layer.sources == (source,) for source, layer in enumerate(hidden))
    if not hidden:
        return "has no hidden layer to train"
    if network.has_auxiliary_layers or not is_chain or set(last.sources) - {0} != {len(hidden)}:
        wanted = "dense layers alone, that each read the one before"
        return f"is {network.description}, and training needs {wanted}"
    if len(network.activations) > 1:
        return f"has {network.kind} units, and training needs one activation"
    if network.readout == "class":
        return "has a class readout, which is not trained here"
    if any(float(layer.slope) != DEFAULT_SLOPE for layer in hidden):
        return "has a slope of its own, which is not trained here"
    return None


def widths_text(widths: Sequence[int]) -> str:
    """As the option `hidden` takes them."""
    return ",".join(map(str, widths))


def sums_of(layer: Affine, read: Floats) -> Floats:
    sums = read @ layer.W.T
    sums += layer.b
    return sums


def outputs_of(weights: Weights, X: Floats, hidden: Floats) -> Floats:
    """Head by head, so that one head rounds alike whatever stands beside it."""
    logits = np.empty((len(weights.b2), len(X)))
    for head in range(len(logits)):
        logits[head] = hidden @ weights.W2[head] + weights.b2[head]
    if weights.S.size:
        logits += weights.S @ X.T
    return logits


def parameters_of(network: Network) -> Floats:
    """For a network that has a `Layout`."""
    *hidden, last = (network.with_logits() or network).layers
    columns = network.columns(last)
    parts = [part for layer in hidden for part in (layer.weights, layer.biases)]
    parts += last.weights[:, columns[len(hidden)]], last.biases
    parts.append(last.weights[:, columns.get(0, slice(0))])
    return np.concatenate([part.ravel() for part in parts])


def as_trainable(network: Network, outputs: int) -> tuple[Network, tuple[str, ...]]:
    """With a logit for each of so many outputs of a target, and a note if that changed it."""
    if outputs == 1 and network.outputs == 2 and network.readout in (None, "class"):
        network, note = replace(network, readout="class"), "Its two logits became their difference."
    elif network.readout == "value":
        note = "Its outputs were lowered by 1/2, so that they are logits."
    else:
        return replace(network, readout=network.readout or "logit"), ()
    return network.with_logits() or network, (note,)


def require_trainable(activation: str) -> None:
    if activation == "step":
        raise BadInput(
            "a step has no gradient, so it cannot be trained; train sigmoids, whose threshold "
            "reading has steps"
        )
    trainable = [name for name, each in ACTIVATIONS.items() if each.is_trainable]
    require_choice("the activation to train", activation, trainable)


def require_inputs(network: Network, target: Target) -> None:
    if network.n != target.n:
        raise BadInput(
            f"the network has {counted(network.n, 'input')} (the length of W1's rows), "
            f"and {target.name} has {target.n}"
        )
