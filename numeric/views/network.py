"""`Network`: one hidden layer of sigmoids or ReLUs under one output, as W1, b1, w2 and b2."""

import json
from collections.abc import Sized
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cubecut.exact import LayeredNetwork, Plane, ThresholdNetwork
from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.geometry.coding import Coding
from cubecut.exact.geometry.cube import Flags
from cubecut.exact.geometry.hidden_layer import network_fields
from cubecut.exact.networks import steps
from cubecut.exact.networks.activations import sigmoid
from cubecut.exact.networks.layer import MAX_WEIGHT
from cubecut.numeric.inspection.hidden_space import hidden_of
from cubecut.numeric.storage.networks import parameters_json
from cubecut.numeric.training.layout import MAX_W1_UNITS, W1_ACTIVATIONS, Layout, require_inputs
from cubecut.numeric.views.dataset import Dataset
from cubecut.runtime.errors import BadInput, require_choice, require_integer
from cubecut.runtime.files import PathLike, read_json, reading
from cubecut.runtime.outputs import write_file


@dataclass(frozen=True, eq=False, repr=False, init=False)
class Network:
    """Sigmoid hidden units (or ReLU) and a sigmoid output.

    `inputs` is the coding, ``pm1`` or ``01``, that the network expects on the cube. If it is None,
    the network takes data as it comes.
    """

    W1: Floats
    b1: Floats
    w2: Floats
    b2: float
    inputs: str | None
    activation: str

    def __init__(
        self,
        W1: ArrayLike,
        b1: ArrayLike,
        w2: ArrayLike,
        b2: float,
        inputs: str | None = None,
        activation: str = "sigmoid",
    ) -> None:
        Coding.named(inputs or Coding.SIGNS)
        require_choice("the activation", activation, W1_ACTIVATIONS)
        arrays = {
            key: finite_array(key, value)
            for key, value in zip(("W1", "b1", "w2", "b2"), (W1, b1, w2, b2), strict=True)
        }
        shape = arrays["W1"].shape
        if len(shape) != 2 or not 1 <= shape[0] <= MAX_W1_UNITS or not shape[1]:
            raise BadInput(
                f"W1 needs a row for each of 1 to {MAX_W1_UNITS} hidden units, not shape {shape}"
            )
        for key, expected in (("b1", shape[:1]), ("w2", shape[:1]), ("b2", ())):
            if arrays[key].shape != expected:
                raise BadInput(f"{key} has shape {arrays[key].shape}, where W1 asks for {expected}")
        fields = {**arrays, "b2": float(arrays["b2"]), "inputs": inputs, "activation": activation}
        for key, value in fields.items():
            object.__setattr__(self, key, value)

    @classmethod
    def from_json(cls, fields: Any) -> "Network":
        if isinstance(fields, dict) and isinstance(fields.get("W1"), Sized):
            require_integer("the number of rows of W1", len(fields["W1"]), 1, MAX_W1_UNITS)
        W1, b1, w2, b2 = network_fields(fields)
        return cls(W1, b1, w2, b2, fields.get("inputs"), fields.get("activation", "sigmoid"))

    @classmethod
    def load(cls, path: PathLike) -> "Network":
        with reading(path) as file:
            return cls.from_json(read_json(file))

    def to_json(self) -> dict[str, Any]:
        return parameters_json(self._layout, self.parameters, as_w1=True)

    def save(self, path: PathLike) -> Path:
        return write_file(path, json.dumps(self.to_json()) + "\n")

    @property
    def n(self) -> int:
        return int(self.W1.shape[1])

    @property
    def width(self) -> int:
        return len(self.b1)

    @property
    def _layout(self) -> Layout:
        return Layout(self.n, self.width, activation=self.activation, inputs=self.inputs)

    @cached_property
    def layered(self) -> LayeredNetwork:
        """The same weights. Its output is the logit."""
        return self._layout.network(self.parameters)

    @property
    def parameters(self) -> Floats:
        """W1 by rows, then b1, w2 and b2."""
        return np.concatenate([self.W1.ravel(), self.b1, self.w2, [self.b2]])

    def with_parameters(self, parameters: Floats) -> "Network":
        """The same shape with other numbers."""
        return network_view(self._layout.network(finite_array("parameters", parameters)))

    def hidden(self, X: ArrayLike) -> Floats:
        """The hidden values: one row for each row of X."""
        return hidden_of(self.layered, self.rows(X))

    def logits(self, X: ArrayLike) -> Floats:
        return np.asarray(self._layout.logits(self.parameters, self.rows(X))[0])

    def __call__(self, X: ArrayLike) -> Floats:
        """The output, between 0 and 1, for each row of X."""
        return sigmoid(self.logits(X))

    def codes(self, X: ArrayLike) -> Flags:
        """Which units are on at each row of X, decided exactly."""
        return steps.codes(self.layered, self.rows(X))

    def threshold_outputs(self, X: ArrayLike) -> Flags:
        """The answers with each sigmoid replaced by a step, decided exactly."""
        return steps.step_answers(self.layered.with_activation("step"), self.rows(X))[:, 0]

    def threshold_reading(self) -> ThresholdNetwork:
        """The same weights as fractions. A network over 0/1 inputs is moved to -1/+1."""
        return ThresholdNetwork(steps.first_planes(self.layered), Plane(self.w2, self.b2))

    def in_coding(self, inputs: str | None) -> "Network":
        """The network that does the same on inputs coded otherwise. Without a coding, adopt it."""
        return self if inputs == self.inputs else network_view(self.layered.in_coding(inputs))

    def rows(self, X: ArrayLike) -> Floats:
        """X as a matrix with one column for each input."""
        return finite_rows(self.layered, X)

    def require_fit(self, data: Dataset) -> None:
        require_inputs(self.layered, data.model)

    def aligned(self, data: Dataset) -> Dataset:
        """The data in this network's coding. It must have as many inputs."""
        self.require_fit(data)
        return data.in_coding(self.inputs)

    def __repr__(self) -> str:
        return f"Network({self.n}-{self.width}-1, {self.activation})"


def network_view(network: LayeredNetwork) -> Network:
    """Of a network that is in the form with W1."""
    hidden, last = network.layers
    weights = hidden.weights, hidden.biases, last.weights[0], last.biases[0]
    return Network(*weights, network.inputs, hidden.activation)


def finite_rows(network: LayeredNetwork, X: ArrayLike) -> Floats:
    return network.rows(finite_array("X", X, np.inf))


def finite_array(name: str, value: ArrayLike, limit: float = MAX_WEIGHT) -> Floats:
    try:
        array = np.array(value, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise BadInput(f"{name} must be a regular array of numbers that fit a double") from None
    if not (within := abs(array) < limit).all():
        position = "".join(f"[{i}]" for i in np.argwhere(~within)[0])
        bound = f" below {limit:g} in size" if limit < np.inf else ""
        raise BadInput(
            f"{name}{position} is {array[~within].flat[0]:g}; it must be a finite number{bound}"
        )
    array.setflags(write=False)
    return array
