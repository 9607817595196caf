"""The values of a network at many corners at once, enclosed to some number of bits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce
from math import lcm
from operator import add

from cubecut.proofs.checker.arithmetic.enclosures import Enclosure, joined
from cubecut.proofs.checker.arithmetic.functions import inverse_root
from cubecut.proofs.checker.arithmetic.integers import ZERO, Array, Integers
from cubecut.proofs.checker.networks.activations import Activation
from cubecut.proofs.checker.networks.network import Layer, Network

Noise = Sequence[Enclosure | None]
"""For each layer, how far its sums may be off; None where they are exact."""


@dataclass(frozen=True)
class EnclosedLayer:
    """Its sums are (values @ weights + biases + products) * gains + shifts. None changes nothing.

    If it has a `scale`, all its sums at corners are multiples of 1 / scale.
    """

    weights: dict[int, Enclosure]
    biases: Enclosure
    products: Array | None
    gains: Enclosure | None
    shifts: Enclosure | None
    activation: Activation
    scale: int | None

    @classmethod
    def of(cls, layer: Layer, scales: list[int | None], bits: int) -> "EnclosedLayer":
        """`scales` are those of the values of the layers before it."""
        weights = {
            source: Enclosure.of(matrix, layer.denominator, bits)
            for source, matrix in layer.weights.items()
        }
        biases = replace(Enclosure.of(layer.biases, layer.denominator, 2 * bits), bits=bits)
        gains = shifts = scale = None
        read = [scales[source] or 0 for source in layer.weights]
        if norm := layer.norm:
            unit = Fraction(1, norm.denominator)
            gains = inverse_root(Enclosure(norm.variances, ZERO, unit, bits))
            shifts = Enclosure.of(norm.shifts, norm.denominator, bits)
        elif all(read) and layer.products is None:
            scale = lcm(*read) * layer.denominator
        return cls(weights, biases, layer.products, gains, shifts, layer.operation, scale)

    def with_noise(self, noise: Enclosure | None) -> "EnclosedLayer":
        if noise is None:
            return self
        shifts = (
            self.biases.exactly(self.biases.centre * ZERO) if self.shifts is None else self.shifts
        )
        return replace(self, shifts=shifts.widened(noise), scale=None)

    def sums(self, values: Sequence[Enclosure]) -> Enclosure:
        """`values` are those of the inputs, and of each layer before this."""
        terms = (values[source].through(matrix) for source, matrix in self.weights.items())
        sums = reduce(add, terms) + self.biases
        if self.products is not None:
            read = joined([values[source] for source in self.weights], 1).narrow
            left, right = read[:, self.products[:, :, 0]], read[:, self.products[:, :, 1]]
            sums += (left * right).sum(2)[:, :, 0]
        if self.gains is not None:
            sums *= self.gains
        return sums if self.shifts is None else sums + self.shifts


def enclosed(
    network: Network, bits: int, noise: Noise | None, heartbeat: Callable[[], None]
) -> list[EnclosedLayer]:
    layers: list[EnclosedLayer] = []
    scales: list[int | None] = [1]
    for number, stated in enumerate(network.layers):
        heartbeat()
        layer = EnclosedLayer.of(stated, scales, bits).with_noise(noise[number] if noise else None)
        layers.append(layer)
        scales.append(layer.activation.scale(layer.scale))
    return layers


def inputs_on(faces: Array, coding: str, bits: int) -> Enclosure:
    """A face has -1 or +1 for each input that is fixed, and 0 for each that is free."""
    centre, radius = Integers.of(faces), ZERO if faces.all() else Integers.of(faces == 0)
    if coding == "pm1":
        return Enclosure(centre, radius, Fraction(1), bits)
    return Enclosure(centre + Integers.of(1), radius, Fraction(1, 2), bits)


def values_at(
    layers: list[EnclosedLayer], inputs: Enclosure, heartbeat: Callable[[], None]
) -> list[Enclosure]:
    """Those of the inputs, and of each layer."""
    values = [inputs]
    for layer in layers:
        heartbeat()
        values.append(layer.activation.at(layer.sums(values)))
    return values
