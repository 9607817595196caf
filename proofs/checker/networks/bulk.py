"""The outputs of a network at many corners: what `evaluation` gives, but quicker and wider."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import cache, reduce
from itertools import combinations
from operator import add

import numpy as np

from cubecut.proofs.checker.arithmetic.blocks import Pairs
from cubecut.proofs.checker.arithmetic.enclosures import Enclosure
from cubecut.proofs.checker.arithmetic.functions import inverse_root
from cubecut.proofs.checker.arithmetic.integers import ZERO, Array, Integers
from cubecut.proofs.checker.arithmetic.pooled import FewOnes, Pooled, side_by_side
from cubecut.proofs.checker.networks.effort import POOLED_BITS
from cubecut.proofs.checker.networks.evaluation import Noise, enclosed, inputs_on, values_at
from cubecut.proofs.checker.networks.merging import Merged, merged
from cubecut.proofs.checker.networks.network import Layer, Network


class Evaluator:
    """It takes the quick way for the bits that are meant for it, which knows no `noise`."""

    def __init__(
        self, network: Network, heartbeat: Callable[[], None], noise: Noise | None = None
    ) -> None:
        self.network, self.heartbeat = network, heartbeat
        self.is_noisy = any(each is not None for each in noise or ())
        self.layers = cache(lambda bits: enclosed(network, bits, noise, heartbeat))
        once = cache(lambda: merged(network, heartbeat))
        self.pooled = cache(lambda bits: PooledNetwork(once(), bits, heartbeat))

    def outputs(self, corners: Array, bits: int) -> Enclosure:
        if bits in POOLED_BITS and not self.is_noisy:
            taken = corners if self.network.inputs == "pm1" else corners > 0
            return self.pooled(bits).outputs(taken)
        inputs = inputs_on(corners, self.network.inputs, bits)
        return values_at(self.layers(bits), inputs, self.heartbeat)[-1]


class PooledLayer:
    def __init__(self, layer: Merged, bits: int) -> None:
        self.stated = stated = layer.stated
        self.weights = {source: weights.to(bits) for source, weights in layer.weights.items()}
        self.biases = replace(layer.biases, bits=bits)
        if stated.products is not None:
            left, right = (_factors(stated, stated.products[:, :, side]) for side in (0, 1))
            self.sides, self.pairs = (left[0], right[0]), Pairs(left[1], right[1])
        if norm := stated.norm:
            unit = Fraction(1, norm.denominator)
            self.gains = Pooled.holding(inverse_root(Enclosure(norm.variances, ZERO, unit, bits)))
            self.shifts = Pooled.holding(Enclosure(norm.shifts, ZERO, unit, bits))

    def sums(self, inputs: Pooled | FewOnes, values: dict[int, Pooled], rows: int) -> Pooled:
        """`values` are those of the layers that it reads."""
        terms = [values[k].in_blocks(weights) for k, weights in self.weights.items() if k]
        if self.stated.products is not None:
            left, right = (side_by_side([values[k] for k in side]) for side in self.sides)
            terms.append(left.paired(right, self.pairs))
        if 0 in self.weights:
            terms.append(inputs.affine(self.weights[0], self.biases))
        elif not terms:
            terms.append(Pooled.holding(self.biases[np.zeros(rows, int)]))
        elif self.biases.size.centre.bound:
            terms.append(self.biases)
        sums = reduce(add, terms)
        return sums * self.gains + self.shifts if self.stated.norm else sums


def _factors(layer: Layer, places: Array) -> tuple[list[int], Array]:
    """Those of the layers that it reads in which these places lie, and the places among them."""
    starts = np.cumsum([0, *(matrix.shape[0] for matrix in layer.weights.values())])
    first, last = np.searchsorted(starts, [places.min(), places.max()], side="right") - 1
    return list(layer.weights)[first : last + 1], places - starts[first]


class PooledNetwork:
    def __init__(self, layers: dict[int, Merged], bits: int, heartbeat: Callable[[], None]) -> None:
        keep_freed_memory()
        self.bits, self.heartbeat = bits, heartbeat
        self.layers = {number: PooledLayer(layer, bits) for number, layer in layers.items()}
        self.last_reader = {source: k for k, layer in layers.items() for source in layer.sources}
        self.twins = {
            later: earlier
            for earlier, later in combinations(layers, 2)
            if _have_same_sums(layers[earlier].stated, layers[later].stated)
        }
        """A LayerNorm has such a pair: it squares its deviations, and it scales them."""

    def outputs(self, taken: Array) -> Pooled:
        """For inputs that are flags, or -1 and +1."""
        few = FewOnes.of(taken) if taken.dtype == bool else None
        inputs = few or Pooled(Integers(np.asfortranarray(taken), 1), ZERO, Fraction(1), self.bits)
        values: dict[int, Pooled] = {}
        kept: dict[int, Pooled] = {}
        for number, layer in self.layers.items():
            self.heartbeat()
            twin = self.twins.get(number)
            sums = layer.sums(inputs, values, len(taken)) if twin is None else kept[twin]
            if number in self.twins.values():
                kept[number] = sums
            values = {k: each for k, each in values.items() if self.last_reader.get(k, 0) > number}
            values[number] = Pooled.holding(layer.stated.operation.at(sums))
        return values[number]


def _have_same_sums(a: Layer, b: Layer) -> bool:
    if any(layer.norm or layer.products is not None for layer in (a, b)):
        return False
    if (a.denominator, a.weights.keys()) != (b.denominator, b.weights.keys()):
        return False
    pairs = [(a.biases, b.biases), *((a.weights[k], b.weights[k]) for k in a.weights)]
    return all(np.array_equal(first.array, second.array) for first, second in pairs)


def keep_freed_memory() -> None:
    """Once it has freed so large a block, glibc stops handing each batch's pages back."""
    np.empty(31 << 20, np.uint8)
