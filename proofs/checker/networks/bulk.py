"""The outputs of a network at many corners: what `evaluation` gives, but quicker and wider."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import cache, reduce
from operator import add

import numpy as np

from cubecut.proofs.checker.arithmetic.enclosures import Enclosure
from cubecut.proofs.checker.arithmetic.functions import inverse_root
from cubecut.proofs.checker.arithmetic.integers import ZERO, Array, Integers
from cubecut.proofs.checker.arithmetic.pooled import Pooled, Weights, side_by_side
from cubecut.proofs.checker.networks.effort import POOLED_BITS
from cubecut.proofs.checker.networks.evaluation import Noise, enclosed, inputs_on, values_at
from cubecut.proofs.checker.networks.network import Layer, Network


class Evaluator:
    """It takes the quick way for the bits that are meant for it, which knows no `noise`."""

    def __init__(
        self, network: Network, heartbeat: Callable[[], None], noise: Noise | None = None
    ) -> None:
        self.network, self.heartbeat = network, heartbeat
        self.is_noisy = any(each is not None for each in noise or ())
        self.layers = cache(lambda bits: enclosed(network, bits, noise, heartbeat))
        self.pooled = cache(lambda bits: PooledNetwork(network, bits, heartbeat))

    def outputs(self, corners: Array, bits: int) -> Enclosure:
        if bits in POOLED_BITS and not self.is_noisy:
            return self.pooled(bits).outputs(corners).plain
        inputs = inputs_on(corners, self.network.inputs, bits)
        return values_at(self.layers(bits), inputs, self.heartbeat)[-1]


class PooledLayer:
    def __init__(self, layer: Layer, bits: int) -> None:
        self.stated = layer
        self.weights = {
            source: Weights(matrix, layer.denominator, bits)
            for source, matrix in layer.weights.items()
            if matrix.bound
        }
        self.biases = _constants(layer.biases, layer.denominator, bits)
        if norm := layer.norm:
            variances = Enclosure(norm.variances, ZERO, Fraction(1, norm.denominator), bits)
            self.gains = Pooled.holding(inverse_root(variances))
            self.shifts = _constants(norm.shifts, norm.denominator, bits)

    def at(self, values: dict[int, Pooled]) -> Pooled:
        """`values` are those of the layers that it reads."""
        terms = [values[source].in_blocks(weights) for source, weights in self.weights.items()]
        if (pairs := self.stated.products) is not None:
            left, right = (self._read(values, pairs[:, :, side]) for side in (0, 1))
            terms.append(left[0].paired(left[1], *right))
        if not terms:
            rows = next(iter(values.values())).shape[0]
            terms = [self.biases.exactly(Integers.of(np.zeros((rows, self.stated.width), int)))]
        if self.biases.centre.bound or self.biases.radius.bound:
            terms.append(self.biases)
        sums = reduce(add, terms)
        if self.stated.norm:
            sums = sums * self.gains + self.shifts
        return Pooled.holding(self.stated.operation.at(sums))

    def _read(self, values: dict[int, Pooled], places: Array) -> tuple[Pooled, Array]:
        """Only those of the layers that it reads in which these places lie, and the new places."""
        parts = [values[source] for source in self.stated.weights]
        starts = np.cumsum([0, *(part.shape[1] for part in parts)])
        first, last = np.searchsorted(starts, [places.min(), places.max()], side="right") - 1
        return side_by_side(parts[first : last + 1]), places - starts[first]


class PooledNetwork:
    def __init__(self, network: Network, bits: int, heartbeat: Callable[[], None]) -> None:
        self.network, self.bits, self.heartbeat = network, bits, heartbeat
        keep_freed_memory()
        self.layers = []
        for layer in network.layers:
            heartbeat()
            self.layers.append(PooledLayer(layer, bits))
        self.last_reader = {
            source: number
            for number, layer in enumerate(network.layers, 1)
            for source in layer.weights
        }

    def outputs(self, corners: Array) -> Pooled:
        taken = corners if self.network.inputs == "pm1" else corners > 0
        values = {0: Pooled(Integers(np.asfortranarray(taken), 1), ZERO, Fraction(1), self.bits)}
        for number, layer in enumerate(self.layers, 1):
            self.heartbeat()
            found = layer.at(values)
            values = {k: each for k, each in values.items() if self.last_reader.get(k, 0) > number}
            values[number] = found
        return found


def _constants(numerators: Integers, denominator: int, bits: int) -> Pooled:
    return Pooled.holding(replace(Enclosure.of(numerators, denominator, 2 * bits), bits=bits))


def keep_freed_memory() -> None:
    """Once it has freed so large a block, glibc stops handing each batch's pages back."""
    np.empty(31 << 20, np.uint8)
