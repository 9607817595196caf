"""A network of any depth. Its weights are doubles or fractions, and either is taken exactly."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cubecut.exact.model.coding import Coding
from cubecut.exact.networks.activations import (
    ACTIVATIONS,
    DEFAULT_SLOPE,
    Activation,
    Floats,
)
from cubecut.runtime.errors import BadInput, counted, require_choice, require_integer

READOUTS = ("logit", "value", "class")
MAX_WEIGHTS, MAX_LAYERS, MAX_WEIGHT = 1 << 23, 64, 1e15

Unit = tuple[int, int]
"""A hidden unit's layer and its place there, both from 1."""


@dataclass(frozen=True, eq=False, repr=False)
class Layer:
    """A row of `W` for each unit. It reads the `sources`, joined in that order; 0 is the inputs.

    The arrays hold doubles, or else Python's integers and fractions.
    """

    W: NDArray[Any]
    b: NDArray[Any]
    activation: str
    sources: tuple[int, ...]
    slope: float | Fraction = DEFAULT_SLOPE

    @cached_property
    def weights(self) -> Floats:
        return np.asarray(self.W, float)

    @cached_property
    def biases(self) -> Floats:
        return np.asarray(self.b, float)

    @cached_property
    def operation(self) -> Activation:
        return ACTIVATIONS[self.activation].with_slope(float(self.slope))

    @property
    def width(self) -> int:
        return len(self.b)

    def __repr__(self) -> str:
        return f"Layer({self.width} {self.activation})"


@dataclass(frozen=True, eq=False, repr=False)
class LayeredNetwork:
    """Layers are numbered from 1, and the last is linear. Calling it gives that layer's values.

    `inputs` is the coding of corners, ``pm1`` or ``01``. By the `readout`, an answer is 1 where an
    output is above 0 (``logit``) or above 1/2 (``value``), or it is the largest output
    (``class``), and of equal ones the first. Either is None where the network's source does not
    say.
    """

    layers: tuple[Layer, ...]
    n: int
    inputs: str | None = None
    readout: str | None = None

    def __post_init__(self) -> None:
        if self.inputs is not None:
            object.__setattr__(self, "inputs", Coding.named(self.inputs))
        if self.readout is not None:
            require_choice("the readout", self.readout, READOUTS)
        require_integer("the number of inputs", self.n, 1)
        require_integer("the number of layers", len(self.layers), 1, MAX_LAYERS)
        weights = sum(layer.W.size + layer.b.size for layer in self.layers)
        require_integer("the number of weights", weights, 0, MAX_WEIGHTS)
        for number, layer in enumerate(self.layers, 1):
            try:
                _require_sound(layer, self.widths[:number])
            except BadInput as error:
                raise BadInput(f"layer {number}: {error}") from None
        if self.layers[-1].activation != "linear" or not self.outputs:
            raise BadInput("the last layer must be linear, with at least one unit")

    @classmethod
    def chain(
        cls,
        arrays: Sequence[tuple[NDArray[Any], NDArray[Any]]],
        activation: str,
        inputs: str | None = None,
    ) -> "LayeredNetwork":
        """From each layer's W and b, where each reads the one before."""
        kinds = [activation] * (len(arrays) - 1) + ["linear"]
        layers = (Layer(W, b, kinds[i], (i,)) for i, (W, b) in enumerate(arrays))
        return cls(tuple(layers), arrays[0][0].shape[1], inputs)

    @classmethod
    def of_steps(cls, network: Any) -> "LayeredNetwork":
        """From a `ThresholdNetwork`."""
        planes, output = network.planes, network.output
        W1 = np.array([plane.w for plane in planes], object).reshape(len(planes), network.n)
        hidden = W1, np.array([plane.b for plane in planes], object)
        last = np.array([output.w], object).reshape(1, len(planes)), np.array([output.b], object)
        return replace(cls.chain([hidden, last], "step", Coding.SIGNS), readout="logit")

    @property
    def widths(self) -> list[int]:
        """Of the inputs, and of each layer."""
        return [self.n, *(layer.width for layer in self.layers)]

    @property
    def outputs(self) -> int:
        return self.layers[-1].width

    @property
    def coding(self) -> Coding:
        """How it takes a corner."""
        return Coding(self.inputs or Coding.SIGNS)

    @property
    def hidden_layers(self) -> tuple[Layer, ...]:
        return self.layers[:-1]

    @property
    def has_one_hidden_layer(self) -> bool:
        return len(self.layers) == 2 and 1 in self.layers[1].sources

    @property
    def has_shortcuts(self) -> bool:
        """Does a layer other than the first read the inputs?"""
        return any(0 in layer.sources for layer in self.layers[1:])

    @property
    def has_only_steps(self) -> bool:
        return self.activations == ["step"]

    @property
    def hidden_units(self) -> list[Unit]:
        return [(i, j + 1) for i, width in enumerate(self.widths[1:-1], 1) for j in range(width)]

    @property
    def activations(self) -> list[str]:
        """Those of the hidden layers, each once."""
        return list(dict.fromkeys(layer.activation for layer in self.hidden_layers))

    @property
    def is_provable(self) -> bool:
        return all(layer.operation.is_provable for layer in self.layers)

    def columns(self, layer: Layer) -> dict[int, slice]:
        """For each source of one of its layers, where that stands in the layer's W."""
        widths, start, found = self.widths, 0, {}
        for source in layer.sources:
            end = start + widths[source]
            found[source] = slice(start, end)
            start = end
        return found

    def sums(self, X: Floats) -> Iterator[tuple[Floats, Floats]]:
        """For each layer in turn, its sums and its values: a row for each row of X."""
        values = [X]
        for layer in self.layers:
            z = joined(values, layer.sources) @ layer.weights.T
            z += layer.biases
            values.append(layer.operation(z))
            yield z, values[-1]

    def rows(self, X: ArrayLike) -> Floats:
        """X as a matrix with one column for each input."""
        rows = np.atleast_2d(np.asarray(X, float))
        if rows.ndim != 2 or rows.shape[1] != self.n:
            raise BadInput(
                f"the network has {counted(self.n, 'input')}, and X has shape {rows.shape}"
            )
        return rows

    def __call__(self, X: ArrayLike) -> Floats:
        rows = self.rows(X)
        step = max((1 << 18) // max(self.widths), 1)
        parts = (rows[first : first + step] for first in range(0, max(len(rows), 1), step))
        return np.vstack([list(self.sums(part))[-1][1] for part in parts])

    def only(self, units: Collection[Unit]) -> "LayeredNetwork":
        """With every other hidden unit set to 0, which is to remove it."""
        kept = [np.ones(self.n, bool), *(np.zeros(width, bool) for width in self.widths[1:])]
        kept[-1][:] = True
        for number, unit in units:
            kept[number][unit - 1] = True
        layers = (
            replace(layer, W=layer.W[rows][:, joined(kept, layer.sources)], b=layer.b[rows])
            for layer, rows in zip(self.layers, kept[1:], strict=True)
        )
        return replace(self, layers=tuple(layers))

    def among(self, positions: Sequence[int], n: int) -> "LayeredNetwork":
        """The network that reads these of n inputs, from 0 and rising, and ignores the others."""
        read = [np.isin(np.arange(n), positions), *(np.ones(w, bool) for w in self.widths[1:])]
        require_integer("the number of weights", n * sum(self.widths[1:]), 0, MAX_WEIGHTS)
        layers = []
        for layer in self.layers:
            columns = joined(read, layer.sources)
            W = np.zeros((layer.width, len(columns)), layer.W.dtype)
            W[:, columns] = layer.W
            layers.append(replace(layer, W=W))
        return replace(self, layers=tuple(layers), n=n)

    def head(self, output: int) -> "LayeredNetwork":
        """With that output alone, from 0."""
        return self.heads(slice(output, output + 1))

    def heads(self, outputs: slice) -> "LayeredNetwork":
        """With those outputs alone, each a head of its own."""
        last = self.layers[-1]
        last = replace(last, W=last.W[outputs], b=last.b[outputs])
        readout = None if self.readout == "class" else self.readout
        return replace(self, layers=(*self.hidden_layers, last), readout=readout)

    def with_activation(self, activation: str) -> "LayeredNetwork":
        """In every hidden layer."""
        hidden = (replace(layer, activation=activation) for layer in self.hidden_layers)
        return replace(self, layers=(*hidden, self.layers[-1]))

    def in_coding(self, inputs: str | None) -> "LayeredNetwork":
        """In doubles, the network that does the same on corners coded so.

        One whose coding is unknown adopts it, and None makes the coding unknown.
        """
        if None in (self.inputs, inputs) or self.inputs == inputs:
            return replace(self, inputs=inputs)
        layers = []
        for layer in self.layers:
            W, b = layer.weights.copy(), layer.biases
            if 0 in layer.sources:
                on_inputs = W[:, self.columns(layer)[0]]
                total = on_inputs.sum(axis=1)
                b = b - total if inputs == Coding.BITS else b + total / 2
                on_inputs *= 2 if inputs == Coding.BITS else 0.5
            layers.append(replace(layer, W=W, b=b))
        return replace(self, layers=tuple(layers), inputs=inputs)

    @property
    def kind(self) -> str:
        """Its activations, in words."""
        return "/".join(ACTIVATIONS[name].label for name in self.activations)

    @property
    def _sizes(self) -> str:
        return "-".join(map(str, self.widths))

    def __str__(self) -> str:
        return f"{self._sizes} {self.kind}".strip()

    def __repr__(self) -> str:
        return f"LayeredNetwork({self._sizes} {'/'.join(self.activations)}".strip() + ")"


def joined(arrays: Sequence[NDArray[Any]], sources: Sequence[int]) -> NDArray[Any]:
    if len(sources) == 1:
        return arrays[sources[0]]
    return np.concatenate([arrays[source] for source in sources], axis=-1)


def _require_sound(layer: Layer, widths: list[int]) -> None:
    require_choice("the activation", layer.activation, ACTIVATIONS)
    for source in layer.sources:
        require_integer("a layer that it reads", source, 0, len(widths) - 1)
    if not layer.sources or len(set(layer.sources)) < len(layer.sources):
        raise BadInput("it must read one or more different layers")
    expected = len(layer.b), sum(widths[source] for source in layer.sources)
    if layer.b.ndim != 1 or layer.W.shape != expected:
        raise BadInput(
            f"W has shape {layer.W.shape} and b {layer.b.shape}, where a row for each unit, with "
            f"{counted(expected[1], 'weight')}, is expected"
        )
    for name, array in (("W", layer.W), ("b", layer.b), ("the slope", np.array(layer.slope))):
        if not (is_sound := np.asarray(abs(array) < MAX_WEIGHT)).all():
            position = "".join(f"[{i}]" for i in np.argwhere(~is_sound)[0])
            raise BadInput(f"{name}{position} must be a finite number below {MAX_WEIGHT:g} in size")
