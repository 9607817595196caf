"""A layered network as a certificate states it."""

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from decimal import Context
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from cubecut.proofs.checker.arithmetic.integers import Array, Flags, Integers
from cubecut.proofs.checker.fields import (
    MAX_INTEGER_BITS,
    Json,
    MalformedCertificate,
    array,
    digest,
    integer,
    integers,
    record,
    shown,
    tag,
    within_limit,
)
from cubecut.proofs.checker.networks.activations import WITH_STRIPS, Activation, Kinked
from cubecut.proofs.checker.networks.composites import WITHOUT_STRIPS, Softmax

_FIXED = WITH_STRIPS | WITHOUT_STRIPS
_OPTIONS = {"leaky_relu": "slope", "softmax": "groups"}
ACTIVATIONS = (*_FIXED, *_OPTIONS)
MAX_LAYERS, MAX_WEIGHTS, MAX_SCALE_BITS = 256, 1 << 23, 1 << 16
MAX_PRODUCT_BITS = 1 << 21
_BITS_OF_A_CURVE = 64
"""What the limit on lengths counts for a value of the activations below."""
_BOUNDED = ("step", "sign", "sigmoid", "tanh", "softmax", "inverse_root")
_READOUTS = {
    "logit": "answers 1 where an output is above 0",
    "value": "answers 1 where an output is above 1/2",
    "class": "answers with its largest output, and of equal ones the first",
}


class Head(NamedTuple):
    """A head of attention, with both numbers from 1. Its `kind` tells it from a hidden unit."""

    layer: int
    head: int
    kind: str = "head"


Part = tuple[int, int] | Head
"""What a claim keeps or switches off as a whole. A hidden unit is its layer and its number."""


@dataclass(frozen=True)
class Grouping:
    """For each value, its part: a head if the layer is auxiliary, and otherwise a hidden unit."""

    layer: int
    numbers: Array


@dataclass(frozen=True)
class Norm:
    """Each sum is divided by the root of its variance, and then its shift is added."""

    variances: Integers
    shifts: Integers
    denominator: int


@dataclass(frozen=True)
class Folding:
    """In the model, each sum takes more `roundings`, for constant factors and terms that the layer
    holds in its weights. The sizes of those terms add up to `constants`, and no value on the way
    is more than 2^`span` times larger or smaller than it ends up."""

    roundings: int
    span: int
    constants: Integers


@dataclass(frozen=True)
class Held:
    """A constant for each value of a part: a row of numerators for each such layer, by number."""

    values: dict[int, Integers]
    denominator: int


@dataclass(frozen=True)
class Layer:
    """For each layer that it reads, weights with a column for each unit. These, the one row of
    `biases` and the constants of a `folding` are over `denominator`."""

    weights: dict[int, Integers]
    biases: Integers
    denominator: int
    activation: str
    operation: Activation
    is_auxiliary: bool
    """Its values are steps on the way, and count as no hidden units."""
    norm: Norm | None
    folding: Folding | None
    products: Array | None
    """For each unit, pairs of places among the values that it reads. Its sum has their products."""
    grouping: Grouping | None

    @property
    def width(self) -> int:
        return self.biases.shape[1]

    @property
    def has_parts(self) -> bool:
        return not self.is_auxiliary or self.grouping is not None

    def only(self, own: Flags, read: list[Flags]) -> "Layer":
        """With these of its units, which read these of each layer's."""

        def kept(row: Integers) -> Integers:
            return row.arranged(lambda entries: entries[:, own])

        weights = {
            source: kept(Integers(matrix.array[read[source]], matrix.bound))
            for source, matrix in self.weights.items()
        }
        norm, folding, grouping = self.norm, self.folding, self.grouping
        return replace(
            self,
            weights=weights,
            biases=kept(self.biases),
            norm=norm and Norm(kept(norm.variances), kept(norm.shifts), norm.denominator),
            folding=folding and replace(folding, constants=kept(folding.constants)),
            products=None if self.products is None or not own.any() else self.products[own],
            grouping=grouping and Grouping(grouping.layer, grouping.numbers[own]),
        )

    def holding(self, held: Held, read: list[Flags]) -> "Layer":
        """Its biases take in the constants of the units that are not `read`."""
        biases = self.biases.times(held.denominator)
        for source in self.weights.keys() & held.values.keys():
            constants = held.values[source] * Integers.of(~read[source])
            biases += constants @ self.weights[source]
        weights = {source: each.times(held.denominator) for source, each in self.weights.items()}
        denominator = self.denominator * held.denominator
        return replace(self, weights=weights, biases=biases, denominator=denominator, folding=None)

    def __str__(self) -> str:
        if self.activation != "leaky_relu" or not isinstance(self.operation, Kinked):
            return self.activation
        slope = self.operation.leak
        digits = Context(6).divide(slope.numerator, slope.denominator).normalize()
        return f"leaky_relu (slope {'' if Fraction(digits) == slope else 'about '}{digits:f})"


@dataclass(frozen=True)
class Network:
    """Layers count from 1, and 0 stands for the inputs."""

    n: int
    layers: list[Layer]
    inputs: str
    readout: str
    stated: Json

    @classmethod
    def read(cls, value: object, n: int, heartbeat: Callable[[], None]) -> "Network":
        fields = record(value, "the network", ["inputs", "readout", "layers"])
        entries = array(fields["layers"], "layers")
        integer(len(entries), "the number of layers", 1, MAX_LAYERS)
        layers: list[Layer] = []
        for entry in entries:
            layer = _read_layer(entry, [n, *(earlier.width for earlier in layers)], heartbeat)
            # Products name values by their places, so no claim may take any of those away.
            are_kept = (i > 0 and not layers[i - 1].has_parts for i in layer.weights)
            if layer.products is not None and not all(are_kept):
                raise MalformedCertificate(
                    "a layer with products must read auxiliary layers alone, and no heads"
                )
            layers.append(layer)
        if layers[-1].activation != "linear" or not layers[-1].width:
            raise MalformedCertificate("the last layer must be linear, with at least one unit")
        inputs = tag(fields, "the network", "inputs", ["pm1", "01"])
        network = cls(n, layers, inputs, tag(fields, "the network", "readout", _READOUTS), fields)
        within_limit(network.size, MAX_WEIGHTS, "the number of weights")
        bits = sum(layer.denominator.bit_length() for layer in layers)
        within_limit(bits, MAX_SCALE_BITS, "the number of bits in the layers' denominators")
        within_limit(_longest_value(layers), MAX_PRODUCT_BITS, "the length of a value, in bits,")
        return network

    @cached_property
    def widths(self) -> list[int]:
        return [self.n, *(layer.width for layer in self.layers)]

    @property
    def hidden(self) -> list[int]:
        """The numbers of the layers that have hidden units."""
        return [i for i, layer in enumerate(self.layers[:-1], 1) if not layer.is_auxiliary]

    @property
    def auxiliary(self) -> list[int]:
        """The numbers of all other layers before the last."""
        return [i for i, layer in enumerate(self.layers[:-1], 1) if layer.is_auxiliary]

    @cached_property
    def owners(self) -> dict[int, list[Part]]:
        """For each layer of hidden units or of heads, by number: the part that has each value.

        A hidden layer without a grouping has a unit for each value, in a new layer of units.
        """
        found: dict[int, list[Part]] = {}
        depth = 0
        for number, layer in enumerate(self.layers[:-1], 1):
            own = layer.grouping
            if own and layer.is_auxiliary:
                found[number] = [Head(own.layer, head) for head in own.numbers.tolist()]
            elif own:
                depth = max(depth, own.layer)
                found[number] = [(own.layer, unit) for unit in own.numbers.tolist()]
            elif not layer.is_auxiliary:
                depth += 1
                found[number] = [(depth, unit) for unit in range(1, layer.width + 1)]
        return found

    @cached_property
    def parts(self) -> list[Part]:
        """Its hidden units in their order, and then its heads."""
        return sorted(set().union(*self.owners.values()), key=lambda part: (len(part), part))

    @property
    def heads(self) -> list[Head]:
        return [part for part in self.parts if isinstance(part, Head)]

    @property
    def has_tied_units(self) -> bool:
        return any(self.layers[number - 1].grouping for number in self.hidden)

    @cached_property
    def size(self) -> int:
        matrices = (matrix for layer in self.layers for matrix in layer.weights.values())
        return sum(self.widths[1:]) + sum(matrix.array.size for matrix in matrices) + self.products

    @property
    def products(self) -> int:
        return sum(len(each.products.flat) for each in self.layers if each.products is not None)

    def read_held(self, value: object) -> Held:
        fields = record(value, "held", ["values", "denominator"])
        rows = zip(self.owners, array(fields["values"], "values", len(self.owners)), strict=True)
        values = {number: read_matrix([row], "values", self.widths[number]) for number, row in rows}
        return Held(values, integer(fields["denominator"], "the denominator", 1, 1 << 64))

    def only(self, parts: Collection[Part], held: Held | None = None) -> "Network":
        """Without its other parts, whose values are 0, or else those that are `held`."""
        kept, chosen = [np.ones(width, bool) for width in self.widths], set(parts)
        for number, owners in self.owners.items():
            kept[number] = np.array([part in chosen for part in owners], bool)
        layers = [layer.holding(held, kept) if held else layer for layer in self.layers]
        layers = [layer.only(own, kept) for layer, own in zip(layers, kept[1:], strict=True)]
        return replace(self, layers=layers)

    def __str__(self) -> str:
        return (
            f"{self._architecture} (SHA-256 {digest(self.stated)}), which takes "
            f"{'-1/+1' if self.inputs == 'pm1' else '0/1'} inputs and "
            f"{_READOUTS[self.readout]}"
        )

    @property
    def _architecture(self) -> str:
        """Every layer is accounted for. Only for a few plain ones does a row of widths do that."""
        features = []
        if any(layer.products is not None for layer in self.layers):
            features.append("products of two values")
        if any(layer.norm for layer in self.layers):
            features.append("batch norms")
        if any(list(layer.weights) != [i] for i, layer in enumerate(self.layers)):
            features.append("skip connections")
        if self.has_tied_units:
            units = _counted(len(self.parts) - len(self.heads), "unit")
            features.append(f"its hidden values grouped into {units}")
        if self.heads:
            features.append(f"auxiliary values grouped into {_counted(len(self.heads), 'head')}")
        if self.auxiliary or len(self.layers) > 5:
            ends = f"{_counted(self.n, 'input')} to {_counted(self.widths[-1], 'output')}"
            name = f"the network of {len(self.layers)} layers from {ends}"
            features = [*_by_kind(self.layers[:-1]), *features]
        else:
            kinds = "/".join(dict.fromkeys(map(str, self.layers[:-1]))) or "linear"
            name = f"the {'-'.join(map(str, self.widths))} {kinds} network"
        if len(features) > 1:
            return f"{name} with {', '.join(features[:-1])} and {features[-1]}"
        return f"{name} with {features[0]}" if features else name


def _by_kind(layers: list[Layer]) -> list[str]:
    """How many units there are of each activation, hidden or auxiliary, and in how many layers."""
    widths = defaultdict[str, list[int]](list)
    for layer in layers:
        role = "auxiliary" if layer.is_auxiliary else "hidden"
        widths[f"{role} {layer} unit"].append(layer.width)
    return [
        f"{_counted(sum(each), kind)} in {_counted(len(each), 'layer')}"
        for kind, each in widths.items()
    ]


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def _longest_value(layers: list[Layer]) -> int:
    """About how many bits it has. A product is as long as both its factors together."""
    lengths = [0]
    for layer in layers:
        read = np.repeat(
            [lengths[source] for source in layer.weights],
            [matrix.shape[0] for matrix in layer.weights.values()],
        )
        terms = read if layer.products is None else np.append(read, read[layer.products].sum(2))
        sizes = [layer.denominator, layer.biases.bound, *(w.bound for w in layer.weights.values())]
        bits = int(terms.max(initial=0)) + max(sizes).bit_length() + 1
        if layer.activation == "square":
            bits *= 2
        lengths.append(_BITS_OF_A_CURVE if layer.activation in _BOUNDED else min(bits, 1 << 32))
    return max(lengths)


def _read_layer(value: object, widths: list[int], heartbeat: Callable[[], None]) -> Layer:
    activation = tag(value, "a layer", "activation", ACTIVATIONS)
    keys = ["W", "b", "denominator", "activation", "from"]
    if activation in _OPTIONS:
        keys.append(_OPTIONS[activation])
    fields = record(value, "a layer", keys, ["auxiliary", "norm", "folded", "products", "grouping"])
    sources = [
        integer(source, "a layer that is read", 0, len(widths) - 1)
        for source in array(fields["from"], "from")
    ]
    if not sources or len(set(sources)) < len(sources):
        raise MalformedCertificate("a layer must read one or more different layers")
    starts = list(accumulate((widths[source] for source in sources), initial=0))
    rows = array(fields["W"], "W")
    W = read_matrix(rows, "a row of W", starts[-1], heartbeat)
    weights = {
        source: Integers.of(W.array[:, starts[i] : starts[i + 1]].T)
        for i, source in enumerate(sources)
    }
    if fields.get("auxiliary", True) is not True:
        found = shown(fields["auxiliary"])
        raise MalformedCertificate(f"auxiliary must be true or absent, not {found}")
    return Layer(
        weights,
        read_matrix([fields["b"]], "b", len(rows)),
        integer(fields["denominator"], "the denominator", 1),
        activation,
        _FIXED.get(activation) or _read_operation(fields, len(rows)),
        "auxiliary" in fields,
        _read_norm(fields["norm"], len(rows)) if "norm" in fields else None,
        _read_folding(fields["folded"], len(rows)) if "folded" in fields else None,
        _read_products(fields["products"], len(rows), starts[-1]) if "products" in fields else None,
        _read_grouping(fields, len(rows)) if "grouping" in fields else None,
    )


def _read_grouping(layer: Json, width: int) -> Grouping:
    fields = record(layer["grouping"], "a grouping", ["kind", "layer", "numbers"])
    tag(fields, "this layer's grouping", "kind", ["heads" if "auxiliary" in layer else "units"])
    if layer["activation"] == "softmax":  # a group would change, if some of its values went
        raise MalformedCertificate("a softmax has no grouping")
    numbers = array(fields["numbers"], "numbers", width)
    return Grouping(
        integer(fields["layer"], "the layer of a grouping", 1, MAX_LAYERS),
        np.array([integer(each, "the number of a part", 1, 1 << 31) for each in numbers], np.int64),
    )


def _read_operation(fields: Json, width: int) -> Activation:
    if "slope" in fields:
        numerator, denominator = integers(fields["slope"], "the slope", 2)
        return Kinked(Fraction(numerator, integer(denominator, "the slope's denominator", 1)))
    groups = [integer(size, "the size of a group", 1) for size in array(fields["groups"], "groups")]
    if sum(groups) != width or not groups or "auxiliary" not in fields:
        raise MalformedCertificate("a softmax must be auxiliary, with each unit in one group")
    within_limit(len(groups) * width, MAX_WEIGHTS, "the number of groups, times that of units,")
    return Softmax(tuple(groups))


def _read_products(value: object, width: int, values_read: int) -> Array:
    """Each unit's pairs stand in one row."""
    rows = array(value, "products", width)
    pairs = len(array(rows[0], "a row of products")) // 2 if rows else 0
    places = read_matrix(rows, "a row of products", 2 * pairs).array
    if not pairs or places.min() < 0 or places.max() >= values_read:
        raise MalformedCertificate("products must be of values that the layer reads, from 0")
    return places.reshape(width, pairs, 2)


def _read_norm(value: object, width: int) -> Norm:
    fields = record(value, "a norm", ["variances", "shifts", "denominator"])
    variances = read_matrix([fields["variances"]], "variances", width)
    if (variances.array <= 0).any():
        raise MalformedCertificate("every variance must be above 0")
    shifts = read_matrix([fields["shifts"]], "shifts", width)
    return Norm(variances, shifts, integer(fields["denominator"], "a norm's denominator", 1))


def _read_folding(value: object, width: int) -> Folding:
    fields = record(value, "folded", ["roundings", "span", "constants"])
    return Folding(
        integer(fields["roundings"], "the number of roundings", 0, MAX_WEIGHTS),
        integer(fields["span"], "the span", 0, MAX_INTEGER_BITS),
        abs(read_matrix([fields["constants"]], "constants", width)),
    )


def read_matrix(
    rows: list[object], name: str, length: int, heartbeat: Callable[[], None] = lambda: None
) -> Integers:
    """`name` is that of a row."""
    within_limit(len(rows) * length, MAX_WEIGHTS, "the number of weights")
    parts = [Integers.of(np.zeros((0, length), np.int64))]
    for row in rows:
        heartbeat()
        entries = array(row, name, length)
        if set(map(type, entries)) - {int}:
            integers(entries, name)  # it names the entry
        bound = max(max(entries, default=0), -min(entries, default=0))
        integer(bound, f"an entry of {name}")
        parts.append(Integers(np.array([entries], object), bound))
    return Integers.joined(parts, 0)
