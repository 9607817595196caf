"""A layered network as a certificate states it, and the same network rescaled to integers."""

import hashlib
import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, compress
from math import lcm
from operator import mul, sub

from cubecut.proofs.checker.fields import (
    MalformedCertificate,
    array,
    integer,
    integers,
    record,
    tag,
    within_limit,
)
from cubecut.proofs.checker.networks.activations import Activation, Kinked, Range, Sigmoid, Step

ACTIVATIONS = ("step", "relu", "leaky_relu", "sigmoid", "tanh", "linear")
MAX_LAYERS, MAX_WEIGHTS, MAX_SCALE_BITS, MAX_BITS_HELD = 64, 1 << 23, 1 << 16, 1 << 33
MAX_PRECISION = 256
_READOUTS = {
    "logit": "answers 1 where an output is above 0",
    "value": "answers 1 where an output is above 1/2",
    "class": "answers with its largest output, and of equal ones the first",
}
Rows = list[list[int]]


@dataclass(frozen=True)
class Layer:
    """The weights, apart for each layer that it reads, and `biases` are over `denominator`."""

    weights: dict[int, Rows]
    biases: list[int]
    denominator: int
    activation: str
    slope: tuple[int, int]


@dataclass(frozen=True)
class Network:
    """Layers count from 1, and 0 stands for the inputs."""

    n: int
    layers: list[Layer]
    inputs: str
    readout: str
    digest: str

    @classmethod
    def read(cls, value: object, n: int) -> "Network":
        fields = record(value, "the network", ["inputs", "readout", "layers"])
        entries = array(fields["layers"], "layers")
        integer(len(entries), "the number of layers", 1, MAX_LAYERS)
        layers: list[Layer] = []
        for entry in entries:
            layers.append(_read_layer(entry, [n, *(len(layer.biases) for layer in layers)]))
        if layers[-1].activation != "linear" or not layers[-1].biases:
            raise MalformedCertificate("the last layer must be linear, with at least one unit")
        network = cls(
            n,
            layers,
            tag(fields, "the network", "inputs", ["pm1", "01"]),
            tag(fields, "the network", "readout", _READOUTS),
            hashlib.sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest(),
        )
        within_limit(network.size, MAX_WEIGHTS, "the number of weights")
        return network

    @property
    def widths(self) -> list[int]:
        return [self.n, *(len(layer.biases) for layer in self.layers)]

    @property
    def size(self) -> int:
        widths = self.widths
        return sum(
            len(layer.biases) * (1 + sum(widths[source] for source in layer.weights))
            for layer in self.layers
        )

    def only(self, units: Collection[tuple[int, int]]) -> "Network":
        """Without the other hidden units, which is to hold their values at 0."""
        kept = [
            [i in (0, len(self.layers)) or (i, j + 1) in units for j in range(width)]
            for i, width in enumerate(self.widths)
        ]
        layers = [
            replace(
                layer,
                weights={
                    source: [list(compress(row, kept[source])) for row in compress(rows, own)]
                    for source, rows in layer.weights.items()
                },
                biases=list(compress(layer.biases, own)),
            )
            for layer, own in zip(self.layers, kept[1:], strict=True)
        ]
        return replace(self, layers=layers)

    def __str__(self) -> str:
        kinds = "/".join(dict.fromkeys(layer.activation for layer in self.layers[:-1])) or "linear"
        skips = any(list(layer.weights) != [i] for i, layer in enumerate(self.layers))
        return (
            f"the {'-'.join(map(str, self.widths))} {kinds} network"
            f"{' with skip connections' if skips else ''} (SHA-256 {self.digest}), which takes "
            f"{'-1/+1' if self.inputs == 'pm1' else '0/1'} inputs and {_READOUTS[self.readout]}"
        )


def _read_layer(value: object, widths: list[int]) -> Layer:
    activation = tag(value, "a layer", "activation", ACTIVATIONS)
    keys = ["W", "b", "denominator", "activation", "from"]
    if activation == "leaky_relu":
        keys.append("slope")
    fields = record(value, "a layer", keys)
    sources = [
        integer(source, "a layer that is read", 0, len(widths) - 1)
        for source in array(fields["from"], "from")
    ]
    if not sources or len(set(sources)) < len(sources):
        raise MalformedCertificate("a layer must read one or more different layers")
    starts = list(accumulate((widths[source] for source in sources), initial=0))
    rows = [integers(row, "a row of W", starts[-1]) for row in array(fields["W"], "W")]
    p, q = integers(fields.get("slope", [0, 1]), "the slope", 2)
    return Layer(
        {s: [row[starts[i] : starts[i + 1]] for row in rows] for i, s in enumerate(sources)},
        integers(fields["b"], "b", len(rows)),
        integer(fields["denominator"], "the denominator", 1),
        activation,
        (p, integer(q, "the slope's denominator", 1)),
    )


def dot(a: Sequence[int], b: Sequence[int]) -> int:
    return sum(map(mul, a, b))


@dataclass(frozen=True)
class Scaled:
    """A layer whose sums are `scale` times the true ones. It reads inputs of -1/+1."""

    weights: dict[int, Rows]
    biases: list[int]
    activation: Activation
    scale: int

    @cached_property
    def columns(self) -> dict[int, list[tuple[int, ...]]]:
        return {source: list(zip(*rows, strict=True)) for source, rows in self.weights.items()}

    @cached_property
    def _signed(self) -> dict[int, tuple[Rows, Rows]]:
        return {
            source: (
                [[min(w, 0) for w in row] for row in rows],
                [[max(w, 0) for w in row] for row in rows],
            )
            for source, rows in self.weights.items()
        }

    def sums(self, start: list[int], values: dict[int, Range]) -> Range:
        """`start`, plus the least and the most that those of these layers which it reads add."""
        low = high = start
        for source, rows in self.weights.items():
            if source in values:
                least, most = values[source]
                base = [dot(row, least) for row in rows]
                low = [z + more for z, more in zip(low, base, strict=True)]
                high = [z + more for z, more in zip(high, base, strict=True)]
                if least != most:
                    spread, (down, up) = list(map(sub, most, least)), self._signed[source]
                    low = [z + dot(row, spread) for z, row in zip(low, down, strict=True)]
                    high = [z + dot(row, spread) for z, row in zip(high, up, strict=True)]
        return low, high


def rescaled(network: Network, precision: int) -> list[Scaled]:
    """Every denominator is cleared. A 0/1 input is (x + 1) / 2, for x of -1/+1."""
    return list(_rescaled(network, precision))


def _rescaled(network: Network, precision: int) -> Iterator[Scaled]:
    value_scales = [2 if network.inputs == "01" else 1]
    for layer in network.layers:
        common = lcm(*(value_scales[source] for source in layer.weights))
        if layer.activation in ("sigmoid", "tanh"):
            common <<= precision + 1
        scale = common * layer.denominator
        within_limit(scale.bit_length(), MAX_SCALE_BITS, "the number of bits in a layer's scale")
        within_limit(scale.bit_length() * network.size, MAX_BITS_HELD, "weights x bits")
        factors = {source: common // value_scales[source] for source in layer.weights}
        weights = {
            source: [[w * factors[source] for w in row] for row in rows]
            for source, rows in layer.weights.items()
        }
        biases = [b * common for b in layer.biases]
        if network.inputs == "01" and 0 in weights:
            biases = [b + sum(row) for b, row in zip(biases, weights[0], strict=True)]
        activations: dict[str, Activation] = {
            "step": Step(scale),
            "relu": Kinked(0, 1),
            "leaky_relu": Kinked(*layer.slope),
            "linear": Kinked(1, 1),
            "sigmoid": Sigmoid(scale, precision, 1),
            "tanh": Sigmoid(scale, precision, 2),
        }
        value_scales.append(scale * layer.slope[1])
        yield Scaled(weights, biases, activations[layer.activation], scale)
