"""A network of any depth. Its weights are doubles or fractions, and either is taken exactly."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.geometry.coding import Coding
from cubecut.exact.networks.activations import ACTIVATIONS
from cubecut.exact.networks.layer import Layer, require_sound
from cubecut.runtime.errors import BadInput, counted, naming, require_choice, require_integer

READOUTS = ("logit", "value", "class")
MAX_WEIGHTS, MAX_LAYERS = 1 << 23, 256

Unit = tuple[int, int]
"""A hidden unit's place among the hidden layers, and its place in that layer, both from 1."""


Held = Sequence[Floats]
"""A constant for each value of the inputs, and of each layer. Those of hidden units count."""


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
        require_integer("the number of weights", self.size, 0, MAX_WEIGHTS)
        for number, layer in enumerate(self.layers, 1):
            with naming(f"layer {number}"):
                require_sound(layer, self.widths[:number])
                read = (source and self.layers[source - 1].is_auxiliary for source in layer.sources)
                if layer.products is not None and not all(read):
                    raise BadInput("with products, it must read auxiliary layers alone")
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
    def shape(self) -> list[int]:
        """The number of its inputs, of each hidden layer's units, and of its outputs."""
        return [self.n, *(layer.width for layer in self.hidden_layers), self.outputs]

    @property
    def size(self) -> int:
        """The number of its weights and biases."""
        return sum(layer.size for layer in self.layers)

    @property
    def outputs(self) -> int:
        return self.layers[-1].width

    @property
    def coding(self) -> Coding:
        """How it takes a corner."""
        return Coding(self.inputs or Coding.SIGNS)

    @property
    def hidden_layers(self) -> tuple[Layer, ...]:
        return tuple(self.layers[number - 1] for number in self.hidden_numbers)

    @property
    def hidden_numbers(self) -> list[int]:
        """The numbers of the layers that have hidden units."""
        return [i for i, layer in enumerate(self.layers[:-1], 1) if not layer.is_auxiliary]

    @property
    def has_auxiliary_layers(self) -> bool:
        return any(layer.is_auxiliary for layer in self.layers)

    @property
    def starts_with_planes(self) -> bool:
        """Is its first layer one of hidden units? Each of those is a plane over the inputs."""
        return self.hidden_numbers[:1] == [1]

    @property
    def has_one_hidden_layer(self) -> bool:
        return len(self.layers) == 2 and self.starts_with_planes and 1 in self.layers[1].sources

    @property
    def has_shortcuts(self) -> bool:
        """Does a layer other than the first read the inputs?"""
        return any(0 in layer.sources for layer in self.layers[1:])

    @property
    def has_only_steps(self) -> bool:
        return self.activations == ["step"] and not self.has_auxiliary_layers

    @property
    def hidden_units(self) -> list[Unit]:
        return [(i, j + 1) for i, width in enumerate(self.shape[1:-1], 1) for j in range(width)]

    @property
    def activations(self) -> list[str]:
        """Those of the hidden layers, each once."""
        return list(dict.fromkeys(layer.activation for layer in self.hidden_layers))

    @property
    def is_provable(self) -> bool:
        return all(layer.operation.is_provable for layer in self.layers)

    @property
    def without_bounds(self) -> list[str]:
        """Those of its operations that a proof can only list, in words."""
        names = [each.operation.label for each in self.layers if not each.operation.has_strips]
        if any(layer.products is not None for layer in self.layers):
            names.append("products")
        return list(dict.fromkeys(name.replace("_", " ") for name in names))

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
            z = layer.sums(joined(values, layer.sources))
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

    def only(self, units: Collection[Unit], held: Held | None = None) -> "LayeredNetwork":
        """Without the other hidden units, whose values are 0, or else those that are `held`."""
        return replace(self, layers=tuple(self.ablated_layers(self.masks(units), held)))

    def masks(self, units: Collection[Unit]) -> list[NDArray[np.bool_]]:
        """For the inputs and for each layer, which values remain beside these hidden units."""
        hidden = self.hidden_numbers
        kept = [np.full(width, number not in hidden) for number, width in enumerate(self.widths)]
        for layer, unit in units:
            kept[hidden[layer - 1]][unit - 1] = True
        return kept

    def ablated_layers(
        self, kept: list[NDArray[np.bool_]], held: Held | None, first: int = 1
    ) -> Iterator[Layer]:
        """From the layer with the number `first` on. Constants enter the biases in doubles."""
        for layer, own in zip(self.layers[first - 1 :], kept[first:], strict=True):
            part, is_read = layer.with_units(own), joined(kept, layer.sources)
            if held is not None:
                constants = joined(held, layer.sources) * ~is_read
                part = part.with_weights(part.weights, part.biases + part.weights @ constants)
            yield replace(part, W=part.W[:, is_read])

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
        readout = None if self.readout == "class" else self.readout
        return replace(self.with_last(self.layers[-1].with_units(outputs)), readout=readout)

    def with_last(self, layer: Layer) -> "LayeredNetwork":
        """With this in place of its output layer."""
        return replace(self, layers=(*self.layers[:-1], layer))

    def with_activation(self, activation: str) -> "LayeredNetwork":
        """In every hidden layer."""
        hidden = self.hidden_numbers
        layers = (
            replace(layer, activation=activation) if number in hidden else layer
            for number, layer in enumerate(self.layers, 1)
        )
        return replace(self, layers=tuple(layers))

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
            layers.append(layer.with_weights(W, b))
        return replace(self, layers=tuple(layers), inputs=inputs)

    @property
    def kind(self) -> str:
        """Its activations, in words."""
        return "/".join(ACTIVATIONS[name].label for name in self.activations)

    @property
    def _sizes(self) -> str:
        return "-".join(map(str, self.shape))

    def __str__(self) -> str:
        return f"{self._sizes} {self.kind}".strip()

    def __repr__(self) -> str:
        return f"LayeredNetwork({self._sizes} {'/'.join(self.activations)}".strip() + ")"


def joined(arrays: Sequence[NDArray[Any]], sources: Sequence[int]) -> NDArray[Any]:
    if len(sources) == 1:
        return arrays[sources[0]]
    return np.concatenate([arrays[source] for source in sources], axis=-1)
