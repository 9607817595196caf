"""Where a network's weights stand in the vector that the kernels train, for one hidden layer."""

from dataclasses import dataclass, replace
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


class Weights(NamedTuple):
    """`W2` and the shortcuts `S` have a row for each output. Without shortcuts, S is empty."""

    W1: Floats
    b1: Floats
    W2: Floats
    b2: Floats
    S: Floats


@dataclass(frozen=True)
class Layout:
    """The parameters are the `Weights` in their order, by rows. Each output is a logit."""

    n: int
    width: int
    outputs: int = 1
    activation: str = DEFAULT_ACTIVATION
    shortcuts: bool = False
    inputs: str | None = None
    """The coding of corners."""

    @classmethod
    def of(cls, network: Network) -> "Layout":
        if not network.has_one_hidden_layer:
            raise BadInput(
                f"the network is {network.name}, and training needs one hidden layer; "
                "inspect takes any shape"
            )
        hidden = network.layers[0]
        if network.readout == "class" or float(hidden.slope) != DEFAULT_SLOPE:
            what = "a class readout" if network.readout == "class" else "a slope of its own"
            raise BadInput(f"the network has {what}, which is not trained here")
        sizes = network.n, hidden.width, network.outputs
        return cls(*sizes, hidden.activation, network.has_shortcuts, network.inputs)

    @property
    def operation(self) -> Activation:
        return ACTIVATIONS[self.activation]

    @property
    def size(self) -> int:
        return self.width * (self.n + 1) + self.outputs * (self.width + 1 + self.n * self.shortcuts)

    @property
    def is_plain(self) -> bool:
        """Has it one output, which reads the hidden units alone?"""
        return self.outputs == 1 and not self.shortcuts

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

    def weights(self, parameters: Floats) -> Weights:
        """Views into the vector, which may go on with an optimiser's moments."""
        b1 = self.width * self.n
        W2 = b1 + self.width
        b2 = W2 + self.outputs * self.width
        S = b2 + self.outputs
        return Weights(
            parameters[:b1].reshape(self.width, self.n),
            parameters[b1:W2],
            parameters[W2:b2].reshape(self.outputs, self.width),
            parameters[b2:S],
            parameters[S : self.size].reshape(self.outputs, self.n * self.shortcuts),
        )

    def layers(self, parameters: Floats) -> tuple[Layer, Layer]:
        W1, b1, W2, b2, S = self.weights(parameters[: self.size].copy())
        last = Layer(np.hstack([S, W2]), b2, "linear", (0, 1) if self.shortcuts else (1,))
        return Layer(W1, b1, self.activation, (0,)), last

    def network(self, parameters: Floats) -> Network:
        return Network(self.layers(parameters), self.n, self.inputs, "logit")

    def to_json(self, parameters: Floats) -> dict[str, Any]:
        """As its network's, which a sweep has no time to build for each row."""
        if self.is_plain:
            return short_json(self.layers(parameters), self.inputs)
        return self.network(parameters).to_json()

    def logits(self, parameters: Floats, X: Floats, *, as_steps: bool = False) -> Floats:
        """A row for each output, and a column for each row of X, rounded as in training."""
        weights = self.weights(parameters)
        z = X @ weights.W1.T
        z += weights.b1
        operation = ACTIVATIONS["step"] if as_steps else self.operation
        return outputs_of(weights, X, operation(z))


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
    hidden, last = (network.with_logits() or network).layers
    columns = network.columns(last)
    shortcuts = last.weights[:, columns.get(0, slice(0))]
    parts = hidden.weights, hidden.biases, last.weights[:, columns[1]], last.biases, shortcuts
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
