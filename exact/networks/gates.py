"""Builds a network of steps gate by gate, for a target that is too wide for a truth table."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from cubecut.exact.model import cube
from cubecut.exact.model.coding import Coding
from cubecut.exact.model.function import BooleanFunction
from cubecut.exact.networks.layer import Layer, compact
from cubecut.exact.networks.layered import MAX_LAYERS, MAX_WEIGHTS, LayeredNetwork
from cubecut.runtime.errors import BadInput, require_integer

Wire = tuple[int, int]
"""A layer, where 0 is the inputs, and a place in it, from 0. Its value is 0 or 1."""


@dataclass(frozen=True, eq=False)
class Sum:
    """Whole multiples of some wires, plus a constant."""

    weights: dict[Wire, int]
    constant: int = 0

    @classmethod
    def of(cls, terms: Iterable[tuple[int, "Sum"]], constant: int = 0) -> "Sum":
        weights: dict[Wire, int] = {}
        for factor, term in terms:
            constant += factor * term.constant
            for wire, weight in term.weights.items():
                weights[wire] = weights.get(wire, 0) + factor * weight
        return cls({wire: weight for wire, weight in weights.items() if weight}, constant)

    @property
    def least(self) -> int:
        return self.constant + sum(min(weight, 0) for weight in self.weights.values())

    @property
    def most(self) -> int:
        return self.constant + sum(max(weight, 0) for weight in self.weights.values())

    @property
    def negation(self) -> "Sum":
        """Of a sum that is 0 or 1."""
        return Sum.of([(-1, self)], 1)


class Gates:
    def __init__(self, n: int) -> None:
        self.inputs = [Sum({(0, j): 1}) for j in range(n)]
        self._layers: list[list[Sum]] = []

    def step(self, z: Sum) -> Sum:
        """1 where z is above 0, and otherwise 0."""
        if z.least > 0 or z.most <= 0:
            return Sum({}, int(z.least > 0))
        if z.least == 0 and z.most == 1:
            return z
        depth = max(layer for layer, _ in z.weights)
        require_integer("the depth of the target", depth + 1, 1, MAX_LAYERS - 1)
        if depth == len(self._layers):
            self._layers.append([])
        self._layers[depth].append(z)
        return Sum({(depth + 1, len(self._layers[depth]) - 1): 1})

    def all_of(self, bits: Sequence[Sum]) -> Sum:
        return self.step(Sum.of([(1, bit) for bit in bits], 1 - len(bits)))

    def any_of(self, bits: Sequence[Sum]) -> Sum:
        return self.step(Sum.of((1, bit) for bit in bits))

    def odd(self, bits: Sequence[Sum]) -> Sum:
        """A step for each count of ones, with alternating signs."""
        reached = (Sum.of([(1, bit) for bit in bits], -count) for count in range(len(bits)))
        return self.step(Sum.of(((-1) ** i, self.step(z)) for i, z in enumerate(reached)))

    def table(self, function: BooleanFunction, bits: Sequence[Sum]) -> Sum:
        """A gate for each corner with the rarer target."""
        if function.dont_care:
            raise BadInput(f"with don't-cares, the targets may use {cube.MAX_INPUTS} inputs in all")
        is_mostly_one = function.table.bit_count() > function.zeros.bit_count()
        rare = function.zeros if is_mostly_one else function.table
        require_integer("the number of gates", rare.bit_count(), 0, MAX_WEIGHTS // len(self.inputs))
        terms = (
            self.all_of([bit if corner >> j & 1 else bit.negation for j, bit in enumerate(bits)])
            for corner in cube.members(rare)
        )
        found = Sum.of((1, term) for term in terms)
        return found.negation if is_mostly_one else found

    def copy_of(self, network: LayeredNetwork) -> list[Sum]:
        """The outputs of a network that was built here too, on the first inputs."""
        values = [self.inputs[: network.n]]
        for layer in network.layers:
            read = [value for source in layer.sources for value in values[source]]
            sums = [
                Sum.of(((int(row[j]), read[j]) for j in np.flatnonzero(row)), int(bias))
                for row, bias in zip(layer.W, layer.b, strict=True)
            ]
            values.append(sums if layer is network.layers[-1] else list(map(self.step, sums)))
        return values[-1]

    def network(self, outputs: Sequence[Sum]) -> LayeredNetwork:
        """Its answer is 1 where an output is above 0."""
        widths, layers, size = [len(self.inputs), *map(len, self._layers)], [], 0
        for sums in (*self._layers, outputs):
            sources = sorted({layer for z in sums for layer, _ in z.weights}) or [0]
            *starts, total = np.cumsum([0, *(widths[source] for source in sources)]).tolist()
            size = require_integer("the target's weights", size + len(sums) * total, 0, MAX_WEIGHTS)
            W, start_of = np.zeros((len(sums), total)), dict(zip(sources, starts, strict=True))
            for row, z in zip(W, sums, strict=True):
                require_integer("a sum in the target", max(-z.least, z.most), 0, 10**15 - 1)
                for (layer, place), weight in z.weights.items():
                    row[start_of[layer] + place] = weight
            b = compact(np.array([z.constant for z in sums], object))
            layers.append(Layer(W, b, "linear" if sums is outputs else "step", tuple(sources)))
        return LayeredNetwork(tuple(layers), widths[0], Coding.BITS, "logit")
