"""A network's linear layers, merged into those that read them. Its outputs stay the same.

For values v = x A + a, the sums v B + b are x (A B) + (a B + b). A B is enclosed like any product.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from cubecut.proofs.checker.arithmetic.enclosures import Enclosure
from cubecut.proofs.checker.arithmetic.integers import ZERO, Flags, Integers
from cubecut.proofs.checker.arithmetic.pooled import Pooled, Weights
from cubecut.proofs.checker.networks.effort import POOLED_BITS, cost_of_sums
from cubecut.proofs.checker.networks.network import Layer, Network

_BITS = max(POOLED_BITS)


@dataclass(frozen=True)
class Merged:
    """These `weights` and `biases` take the place of those of the `stated` layer."""

    stated: Layer
    weights: dict[int, Weights]
    biases: Pooled

    @classmethod
    def of(cls, layer: Layer) -> "Merged":
        def enclosed(numerators: Integers) -> Pooled:
            exact = Enclosure(numerators, ZERO, Fraction(1, layer.denominator), _BITS)
            return Pooled.holding(exact).narrow

        weights = {
            source: Weights(enclosed(matrix), matrix.array != 0)
            for source, matrix in layer.weights.items()
            if matrix.array.any()
        }
        return cls(layer, weights, enclosed(layer.biases))

    @property
    def sources(self) -> set[int]:
        """The layers whose values it needs."""
        return set(self.weights if self.stated.products is None else self.stated.weights)

    @property
    def is_linear(self) -> bool:
        layer = self.stated
        return layer.activation == "linear" and layer.products is None and layer.norm is None

    def through(self, number: int, linear: "Merged") -> "Merged":
        """In place of the layer of this number, it reads what that one reads."""
        weights = dict(self.weights)
        later = weights.pop(number)
        for source, is_used in self.used_through(number, linear).items():
            if source in linear.weights:
                matrix = linear.weights[source].matrix.in_blocks(later)
                if source in weights:
                    matrix += weights[source].matrix
                weights[source] = Weights(matrix.narrow, is_used)
        return replace(self, weights=weights, biases=linear.biases.in_blocks(later) + self.biases)

    def used_through(self, number: int, linear: "Merged") -> dict[int, Flags]:
        """Which weights may then be other than 0."""
        used = {source: each.is_used for source, each in self.weights.items()}
        later = Integers.of(used.pop(number))
        for source, earlier in linear.weights.items():
            has_a_path = (Integers.of(earlier.is_used) @ later).array > 0
            used[source] = has_a_path | used.get(source, np.False_)
        return used

    @property
    def cost(self) -> int:
        return cost_of_sums(each.is_used for each in self.weights.values())


def merged(network: Network, heartbeat: Callable[[], None]) -> dict[int, Merged]:
    """The layers that remain, by their numbers. One is merged wherever that saves work."""
    layers = {}
    for number, stated in enumerate(network.layers, 1):
        heartbeat()
        layers[number] = Merged.of(stated)
    for number in range(1, len(network.layers)):
        heartbeat()
        linear = layers[number]
        readers = {k: each for k, each in layers.items() if number in each.sources}
        if not linear.is_linear or any(r.stated.products is not None for r in readers.values()):
            continue
        before = linear.cost + sum(reader.cost for reader in readers.values())
        after = sum(cost_of_sums(r.used_through(number, linear).values()) for r in readers.values())
        if after < before:
            layers |= {k: reader.through(number, linear) for k, reader in readers.items()}
            del layers[number]
    return layers
