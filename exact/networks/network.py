"""A network of any depth. Its weights are doubles or fractions, and either is taken exactly."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cubecut.exact.geometry import cube
from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.geometry.coding import Coding
from cubecut.exact.geometry.function import BooleanFunction
from cubecut.exact.geometry.numbers import NumberLike
from cubecut.exact.geometry.plane import Plane, same_dimension
from cubecut.exact.networks import readouts, steps
from cubecut.exact.networks.activations import ACTIVATIONS, DEFAULT_ACTIVATION, sigmoid
from cubecut.exact.networks.documents import is_layered, layered_json, layers_from_json
from cubecut.exact.networks.equations import equations_of
from cubecut.exact.networks.layer import (
    MAX_LAYERS,
    MAX_WEIGHTS,
    Layer,
    columns_of,
    joined,
    require_modest_weights,
    require_sound,
)
from cubecut.exact.networks.names import NetworkNames, Origin, names_of, with_article
from cubecut.exact.networks.parts import Head, Part, heads_among, units_among
from cubecut.exact.networks.parts import Unit as Unit
from cubecut.exact.networks.short_form import short_json, short_layers
from cubecut.proofs.checker.widths.architecture import PLAIN, Architecture
from cubecut.runtime.errors import (
    BadInput,
    brief,
    counted,
    listed,
    naming,
    require_choice,
    require_integer,
)
from cubecut.runtime.files import PathLike, read_json, reading
from cubecut.runtime.latex import formula
from cubecut.runtime.outputs import JSON, save_as

READOUTS = ("logit", "value", "class")
_CORNERS_AT_ONCE, _MOST_WEIGHTS_PRINTED = 1 << 16, 4096

Held = Sequence[Floats]
"""A constant for each value of the inputs, and of each layer. Those of its parts count."""


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """Layers are numbered from 1, and the last is linear. Calling it gives that layer's values,
    which are logits: a row for each row of X, and a column for each output.

    `inputs` is the coding of corners, ``pm1`` or ``01``. By the `readout`, an answer is 1 where an
    output is above 0 (``logit``) or above 1/2 (``value``), or it is the largest output
    (``class``), and of equal ones the first. Either is None where the network's source does not
    say.

    >>> xor = Network.of_planes([Plane([1, 1], 1), Plane([1, 1], -1)], Plane([2, -2], -1))
    >>> xor([1, -1]).tolist(), xor.code((1, -1)), xor.function.table_text
    ([[1.0]], '10', '0x6')
    """

    layers: tuple[Layer, ...]
    n: int
    inputs: str | None = None
    readout: str | None = None
    origin: Origin | None = None
    """For its name alone. No file holds it, and a network with other units has none."""

    def __post_init__(self) -> None:
        are_listed = isinstance(self.layers, Sequence)
        if not are_listed or not all(isinstance(layer, Layer) for layer in self.layers):
            raise BadInput("a Network takes Layers; see Network.of_weights and Network.of_planes")
        object.__setattr__(self, "layers", tuple(self.layers))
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
                if not (layer.W.dtype == object and self.has_only_steps):  # signs need no doubles
                    require_modest_weights(layer)
                if layer.products is not None and not all(map(self._is_kept, layer.sources)):
                    raise BadInput(
                        "with products, it must read auxiliary layers alone, and no heads"
                    )
        if self.layers[-1].activation != "linear" or not self.outputs:
            raise BadInput("the last layer must be linear, with at least one unit")

    def _is_kept(self, number: int) -> bool:
        """Is that a layer which every circuit has whole?"""
        layer = self.layers[number - 1]
        return number > 0 and layer.is_auxiliary and not layer.has_heads

    @classmethod
    def chain(
        cls,
        arrays: Sequence[tuple[NDArray[Any], NDArray[Any]]],
        activation: str,
        inputs: str | None = None,
    ) -> "Network":
        """From each layer's W and b, where each reads the one before."""
        kinds = [activation] * (len(arrays) - 1) + ["linear"]
        layers = (Layer(W, b, kinds[i], (i,)) for i, (W, b) in enumerate(arrays))
        return cls(tuple(layers), arrays[0][0].shape[1], inputs)

    @classmethod
    def of_planes(
        cls,
        planes: Sequence[Plane],
        outputs: Plane | Sequence[Plane],
        n: int | None = None,
        architecture: Architecture = PLAIN,
    ) -> "Network":
        """One hidden layer, by default of steps, with exact weights over -1/+1 inputs.

        An output is a plane over the hidden units, and with shortcuts then over the inputs, if it
        lists them. `n` is needed only when there is no hidden unit.
        """
        n = same_dimension(planes, n)
        outputs = [outputs] if isinstance(outputs, Plane) else outputs
        if not isinstance(outputs, Sequence) or not all(isinstance(o, Plane) for o in outputs):
            raise BadInput(f"each output must be a Plane(w, b), not {brief(outputs)}")
        sources, columns = (
            ((1, 0), len(planes) + n) if architecture.shortcuts else ((1,), len(planes))
        )
        for output in outputs:
            if output.n not in (len(planes), columns):
                units = counted(len(planes), "hidden unit")
                raise BadInput(f"the output has {counted(output.n, 'weight')}, for {units}")
        hidden = Layer.of_planes(planes, n, architecture.activation, (0,))
        last = Layer.of_planes(outputs, columns, "linear", sources)
        return cls((hidden, last), n, Coding.SIGNS, "logit")

    @classmethod
    def of_weights(
        cls,
        W1: Iterable[Iterable[NumberLike]],
        b1: Iterable[NumberLike],
        w2: Iterable[NumberLike],
        b2: NumberLike,
        inputs: str | None = None,
        activation: str = DEFAULT_ACTIVATION,
    ) -> "Network":
        """One hidden layer, with a row of `W1` for each unit, under one logit."""
        fields = {"W1": W1, "b1": b1, "w2": w2, "b2": b2, "inputs": inputs, "readout": "logit"}
        return cls.from_json(fields, activation)

    @classmethod
    def from_json(
        cls, document: Any, activation: str = DEFAULT_ACTIVATION, n: int = 0
    ) -> "Network":
        """From either form. A short one may leave the `activation` open, and without units `n`."""
        if is_layered(document):
            layers = layers_from_json(document)
        else:
            stated = document.get("activation") if isinstance(document, Mapping) else None
            layers = short_layers(document, stated or activation, n)
        return cls(layers, layers[0].W.shape[1], document.get("inputs"), document.get("readout"))

    @classmethod
    def load(cls, path: PathLike) -> "Network":
        """From cubecut's own JSON. `formats.read_network` reads any file."""
        with reading(path) as file:
            return cls.from_json(read_json(file))

    def save(self, path: PathLike) -> Path:
        return save_as(JSON, path, json.dumps(self.to_layered_json()) + "\n")

    def to_json(self) -> dict[str, Any]:
        """In the short form if it has that, and otherwise layered."""
        return (
            short_json(self.layers, self.inputs) if self.has_short_form else self.to_layered_json()
        )

    def to_layered_json(self) -> dict[str, Any]:
        return layered_json(self.layers, self.inputs, self.readout)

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
    def has_tied_units(self) -> bool:
        """Does some hidden unit have values at several steps or positions?"""
        return any(layer.is_tied for layer in self.layers[:-1])

    @property
    def starts_with_planes(self) -> bool:
        """Is its first layer one of hidden units? Each of those is a plane over the inputs."""
        return self.hidden_numbers[:1] == [1] and not self.has_tied_units

    @property
    def has_one_hidden_layer(self) -> bool:
        return len(self.layers) == 2 and self.starts_with_planes and 1 in self.layers[1].sources

    @property
    def has_shortcuts(self) -> bool:
        """Does a layer other than the first read the inputs?"""
        return any(0 in layer.sources for layer in self.layers[1:])

    @property
    def has_short_form(self) -> bool:
        """Is it just one hidden layer under one logit, which W1, b1, w2 and b2 can state?"""
        is_plain = not any(layer.norm or layer.folding for layer in self.layers)
        has_one_logit = self.outputs == 1 and self.readout in (None, "logit")
        return self.has_one_hidden_layer and has_one_logit and is_plain and not self.has_shortcuts

    @property
    def has_threshold_reading(self) -> bool:
        """Is each of its hidden units a step, or a smoothed one?"""
        levels = [layer.operation.levels for layer in self.hidden_layers]
        return bool(levels) and None not in levels and not self.has_auxiliary_layers

    @property
    def has_only_steps(self) -> bool:
        return self.activations == ["step"] and not self.has_auxiliary_layers

    @cached_property
    def owners(self) -> dict[int, list[Part]]:
        """For each layer of hidden units or of heads, by number: the part that has each value."""
        found: dict[int, list[Part]] = {}
        depth = 0
        for number, layer in enumerate(self.layers[:-1], 1):
            if layer.grouping and (layer.has_heads or layer.is_tied):
                found[number] = layer.grouping.parts
                depth = max(depth, layer.grouping.layer) if layer.is_tied else depth
            elif not layer.is_auxiliary:
                depth += 1
                found[number] = [(depth, unit) for unit in range(1, layer.width + 1)]
        return found

    @property
    def parts(self) -> list[Part]:
        """Its hidden units, and then its heads of attention."""
        return [*self.hidden_units, *self.attention_heads]

    @property
    def hidden_units(self) -> list[Unit]:
        """Each once, however many steps or positions it has."""
        return units_among(set().union(*self.owners.values()))

    @property
    def attention_heads(self) -> list[Head]:
        return heads_among(set().union(*self.owners.values()))

    @cached_property
    def last_values(self) -> dict[Part, tuple[int, list[int]]]:
        """For each part, the last layer in which it has values, and their places there, from 0."""
        found: dict[Part, tuple[int, list[int]]] = {}
        for number, owners in self.owners.items():
            own: dict[Part, tuple[int, list[int]]] = {part: (number, []) for part in owners}
            for place, part in enumerate(owners):
                own[part][1].append(place)
            found |= own
        return found

    @property
    def activations(self) -> list[str]:
        """Those of the hidden layers, each once."""
        return list(dict.fromkeys(layer.activation for layer in self.hidden_layers))

    @property
    def is_provable(self) -> bool:
        return all(layer.operation.is_provable for layer in self.layers)

    @property
    def why_unprovable(self) -> str:
        return f"there are no proofs for {' and '.join(self.activations)} units"

    @property
    def without_bounds(self) -> list[str]:
        """Those of its operations that a proof can only list, in words."""
        names = [each.operation.label for each in self.layers if not each.operation.has_strips]
        if any(layer.products is not None for layer in self.layers):
            names.append("products")
        return list(dict.fromkeys(name.replace("_", " ") for name in names))

    def columns(self, layer: Layer) -> dict[int, slice]:
        """For each source of one of its layers, where that stands in the layer's W."""
        return columns_of(layer, self.widths)

    def sums(self, X: Floats) -> Iterator[tuple[Floats, Floats]]:
        """For each layer in turn, its sums and its values: a row for each row of X."""
        values = [X]
        for layer in self.layers:
            z = layer.sums(joined(values, layer.sources))
            values.append(layer.operation(z))
            yield z, values[-1]

    def rows(self, X: ArrayLike) -> Floats:
        """X as a matrix with one column for each input."""
        try:
            rows = np.atleast_2d(np.asarray(X, float))
        except (TypeError, ValueError, OverflowError):
            raise BadInput("X must be a regular array of numbers that fit a double") from None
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

    def probabilities(self, X: ArrayLike) -> Floats:
        """The softmax of its classes, or else the sigmoid of each logit."""
        if self.readout == "class":
            return ACTIVATIONS["softmax"](self(X))
        return sigmoid(self(X))

    def answers(self, X: ArrayLike) -> cube.Flags:
        """A column for each answer, and for two classes that of the second. Steps are exact."""
        if self.has_only_steps:
            return steps.step_answers(self.layers, self.readout, self.rows(X))
        found = readouts.answers(self(X), self.readout)
        return found[:, 1:] if (self.readout, self.outputs) == ("class", 2) else found

    def hidden(self, X: ArrayLike) -> Floats:
        """The values of the last hidden layer: one row for each row of X."""
        if not self.hidden_layers:
            raise BadInput(f"the {self.full_name} has no hidden layer")
        return [values for _, values in self.sums(self.rows(X))][-2]

    def codes(self, X: ArrayLike | None = None) -> cube.Flags:
        """Which units of the first layer are on, exactly: at each row of X, or else each corner."""
        rows = self.coding.rows(cube.corners(self.n)) if X is None else X
        return self.layers[0].is_on(self.rows(rows))

    def code(self, x: Iterable[NumberLike]) -> str:
        """Which of its `planes` are on at a -1/+1 corner, or at any exact point. h1 comes first."""
        point = tuple(x)
        return "".join(str(int(plane.is_on(point))) for plane in self.planes)

    @property
    def width(self) -> int:
        """The number of its hidden units."""
        return sum(layer.width for layer in self.hidden_layers)

    @cached_property
    def planes(self) -> tuple[Plane, ...]:
        """Those of the first layer's units, over -1/+1 inputs."""
        return tuple(map(self.plane, range(self.layers[0].width)))

    def plane(self, unit: int) -> Plane:
        """One of the `planes`, from 0."""
        plane = Plane(self.layers[0].W[unit], self.layers[0].b[unit])
        return plane.from_01() if self.coding is Coding.BITS else plane

    @property
    def output(self) -> Plane:
        """Its one output, as a plane over the values that it reads."""
        if self.outputs > 1:
            raise BadInput(f"the network has {self.outputs} outputs; see layers[-1].planes")
        return self.layers[-1].planes[0]

    @property
    def W1(self) -> Floats:
        return self._short_form[0].weights

    @property
    def b1(self) -> Floats:
        return self._short_form[0].biases

    @property
    def w2(self) -> Floats:
        return np.asarray(self._short_form[1].weights[0])

    @property
    def b2(self) -> float:
        return float(self._short_form[1].biases[0])

    @property
    def _short_form(self) -> tuple[Layer, ...]:
        if not self.has_short_form:
            raise BadInput(f"the {self.full_name} has no W1, b1, w2 and b2; see its layers")
        return self.layers

    @cached_property
    def function(self) -> BooleanFunction:
        """What a network of steps with one answer computes on the cube."""
        require_integer("the number of inputs", self.n, 1, cube.MAX_COUNTED_INPUTS)
        if not self.has_only_steps or self.answers(np.zeros(self.n)).shape[1] > 1:
            raise BadInput(f"for what the {self.full_name} computes, see numeric.inspect")
        size, parts = 1 << self.n, []
        for first in range(0, size, _CORNERS_AT_ONCE):
            corners = cube.coordinates(
                self.n, np.arange(first, min(first + _CORNERS_AT_ONCE, size))
            )
            parts.append(self.answers(self.coding.rows(corners))[:, 0])
        return BooleanFunction(self.n, cube.to_mask(np.concatenate(parts)))

    def mistakes(self, function: BooleanFunction) -> int:
        """The mask of the specified corners at which a network of steps is wrong."""
        if function.n != self.n:
            raise BadInput(f"the network has {self.n} inputs, and {function.label} {function.n}")
        return (self.function.table ^ function.table) & function.specified

    def computes(self, function: BooleanFunction) -> bool:
        return not self.mistakes(function)

    @property
    def ties(self) -> tuple[tuple[int | None, cube.Corner], ...]:
        """Each unit (from 1; None for the output) and corner at which a sum of steps is 0."""
        hidden = [(unit, x) for unit, plane in enumerate(self.planes, 1) for x in plane.ties]
        last, codes = self._short_form[1], self.codes().astype(float)
        is_tied = ~(last.is_on(codes) | last.with_weights(-last.W, -last.b).is_on(codes))
        return (
            *hidden,
            *((None, cube.corner(self.n, i)) for i in np.flatnonzero(is_tied).tolist()),
        )

    def threshold_reading(self) -> "Network":
        """With a step in place of each sigmoid or tanh."""
        if not self.has_threshold_reading:
            raise BadInput("only sigmoid and tanh units have a threshold reading")
        if self.has_only_steps:
            return self
        return replace(self, layers=tuple(steps.as_steps(self.layers, self.widths)), origin=None)

    def with_logits(self) -> "Network | None":
        """The same answers, each 1 where one output is above 0. None for more than two classes."""
        if self.readout in (None, "logit"):
            return self
        last = steps.as_logits(self.layers[-1], self.readout)
        return None if last is None else replace(self.with_last(last), readout="logit")

    def only(self, parts: Collection[Part], held: Held | None = None) -> "Network":
        """Without its other parts, whose values are 0, or else those that are `held`."""
        layers = self.ablated_layers(self.masks(parts), held)
        return replace(self, layers=tuple(layers), origin=None)

    def masks(self, parts: Collection[Part]) -> list[NDArray[np.bool_]]:
        """For the inputs and for each layer, which values remain beside these parts."""
        kept, chosen = [np.ones(width, bool) for width in self.widths], set(parts)
        for number, owners in self.owners.items():
            kept[number] = np.fromiter(map(chosen.__contains__, owners), bool, len(owners))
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

    def among(self, positions: Sequence[int], n: int) -> "Network":
        """The network that reads these of n inputs, from 0 and rising, and ignores the others."""
        read = [np.isin(np.arange(n), positions), *(np.ones(w, bool) for w in self.widths[1:])]
        require_integer("the number of weights", n * sum(self.widths[1:]), 0, MAX_WEIGHTS)
        layers = []
        for layer in self.layers:
            columns = joined(read, layer.sources)
            W = np.zeros((layer.width, len(columns)), layer.W.dtype)
            W[:, columns] = layer.W
            layers.append(replace(layer, W=W))
        return replace(self, layers=tuple(layers), n=n, origin=None)

    def head(self, output: int) -> "Network":
        """With that output alone, from 0."""
        return self.heads(slice(output, output + 1))

    def heads(self, outputs: slice) -> "Network":
        """With those outputs alone, each a head of its own."""
        readout = None if self.readout == "class" else self.readout
        return replace(self.with_last(self.layers[-1].with_units(outputs)), readout=readout)

    def with_last(self, layer: Layer) -> "Network":
        """With this in place of its output layer."""
        return replace(self, layers=(*self.layers[:-1], layer))

    def with_activation(self, activation: str) -> "Network":
        """In every hidden layer."""
        hidden = self.hidden_numbers
        layers = (
            replace(layer, activation=activation) if number in hidden else layer
            for number, layer in enumerate(self.layers, 1)
        )
        return replace(self, layers=tuple(layers), origin=None)

    def in_coding(self, inputs: str | None) -> "Network":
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

    @cached_property
    def _names(self) -> NetworkNames:
        return names_of(self.layers, self.shape, self.kind, self.origin or Origin())

    @property
    def name(self) -> str:
        """For a label, as ``3-4-1 ReLU`` or ``LSTM``."""
        return self._names.short

    @property
    def full_name(self) -> str:
        """For a sentence, as ``3-4-1 ReLU network`` or ``LSTM of 6 units over 10 tokens``."""
        return self._names.full

    @property
    def description(self) -> str:
        """Its full name with an article, and with what its sizes leave out."""
        unlisted = {each.activation for each in self.layers if each.is_auxiliary} - {"linear"}
        others = "layer norms" if "inverse_root" in unlisted else "nonlinear auxiliary layers"
        features = {"shortcuts": self.has_shortcuts, others: bool(unlisted)}
        present = [name for name, is_present in features.items() if is_present]
        text = with_article(self.full_name)
        return f"{text} with {listed(present)}" if present and self._names.has_sizes else text

    def equations(self, names: Sequence[str] | None = None) -> list[str]:
        """One for each unit, with its weights as the exact numbers that they are."""
        return equations_of(self.layers, names or cube.default_names(self.n))

    @property
    def _is_printed_in_full(self) -> bool:
        """Trained weights would take 17 digits each."""
        arrays = [array for layer in self.layers for array in (layer.W, layer.b)]
        are_short = all(each.dtype == object or (each % 1 == 0).all() for each in arrays)
        is_plain = not self.has_auxiliary_layers and not any(layer.norm for layer in self.layers)
        is_small = self.size <= _MOST_WEIGHTS_PRINTED
        return is_small and are_short and is_plain and self.readout in (None, "logit")

    def _repr_latex_(self) -> str | None:
        if not self._is_printed_in_full:
            return None
        lines = formula(self.equations, cube.default_names(self.n)).lines
        body = r" \\ ".join(line.replace(" = ", " &= ", 1) for line in lines)
        return rf"$\begin{{aligned}} {body} \end{{aligned}}$"

    def __str__(self) -> str:
        return "\n".join(self.equations()) if self._is_printed_in_full else self.full_name

    def __repr__(self) -> str:
        if not self._names.has_sizes:
            return f"Network({self.full_name.removeprefix('network of ')})"
        sizes = "-".join(map(str, self.shape))
        return f"Network({sizes} {'/'.join(self.activations)}".strip() + ")"


def save_network(network: Network, path: PathLike) -> Path:
    """As layered JSON, which `formats.read_network` reads."""
    if not isinstance(network, Network):
        raise BadInput(f"save_network takes a Network and then a path, not {brief(network)} first")
    return network.save(path)
