"""A circuit of threshold gates, for a target that is too wide for a truth table."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain, pairwise, starmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.geometry import cube
from cubecut.exact.geometry.coding import Coding
from cubecut.exact.geometry.function import BooleanFunction
from cubecut.exact.networks.layer import MAX_LAYERS, MAX_WEIGHTS, Layer, compact
from cubecut.exact.networks.network import Network
from cubecut.proofs.checker.networks.gates import MAX_GATES, MAX_WIRES, read_gates
from cubecut.proofs.checker.outputs import MAX_INPUTS
from cubecut.runtime.errors import BadInput, require_integer

_LARGEST_SUM, _MOST_WORK_FOR_A_BOUND, _VALUES_AT_ONCE = 10**15 - 1, 1 << 30, 1 << 26
Whole = NDArray[np.int64]
Wire = tuple[int, int]
"""A level, where 0 is the inputs, and a place in it, from 0. Its value is 0 or 1."""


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
        """It is above 0 just where this is not. Of a bit, it is the other bit."""
        return Sum.of([(-1, self)], 1)


@dataclass(frozen=True, eq=False)
class ThresholdCircuit:
    """Each gate of the `levels`, and each output, is 1 where its sum is above 0."""

    n: int
    levels: tuple[tuple[Sum, ...], ...]
    outputs: tuple[Sum, ...]

    @classmethod
    def of_layers(cls, network: Network) -> "ThresholdCircuit":
        """For steps with whole weights, over 0/1."""
        levels = []
        for layer in network.layers:
            if (layer.W % 1).any() or (layer.b % 1).any():
                raise BadInput("a target's weights must be whole numbers")
            wires = [(each, j) for each in layer.sources for j in range(network.widths[each])]
            sums = (
                Sum({wires[j]: int(row[j]) for j in np.flatnonzero(row)}, int(bias))
                for row, bias in zip(layer.W, layer.b, strict=True)
            )
            levels.append(tuple(sums))
        return cls(network.n, tuple(levels[:-1]), levels[-1]).checked()

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "ThresholdCircuit":
        gates = Gates(require_integer("n", fields["n"], 1, MAX_INPUTS))
        bits, sums = list(gates.inputs), list(gates.inputs)
        outputs = [require_integer("an output's wire", wire, 1) - 1 for wire in fields["outputs"]]
        stated = read_gates(fields["gates"], len(bits), lambda: None)
        read = {wire for gate in stated for wire in gate.wires}
        for wire, gate in enumerate(stated, len(bits)):
            terms = zip(gate.weights.tolist(), (bits[each] for each in gate.wires), strict=True)
            sums.append(Sum.of(terms, gate.bias))
            bits.append(gates.step(sums[-1]) if wire in read else Sum({}))
        return gates.circuit([sums[wire] for wire in outputs])

    def checked(self) -> "ThresholdCircuit":
        require_integer("the number of the target's gates", len(self.sums), 1, MAX_GATES)
        require_integer("the number of the target's weights", self.size, 0, MAX_WIRES)
        for z in self.sums:
            require_integer("a sum in the target", max(-z.least, z.most), 0, _LARGEST_SUM)
        return self

    @cached_property
    def sums(self) -> list[Sum]:
        """Of the gates in order, and then of the outputs."""
        return [*chain.from_iterable(self.levels), *self.outputs]

    @cached_property
    def size(self) -> int:
        return sum(len(z.weights) for z in self.sums)

    @cached_property
    def _starts(self) -> list[int]:
        """For each level, the number of its first wire among all, from 0."""
        return [0, *accumulate(map(len, self.levels), initial=self.n)]

    @cached_property
    def _sparse(self) -> tuple[Whole, Whole, Whole, Whole]:
        """Where each sum's terms start, the terms' wires and weights, and the sums' constants."""
        parts = (
            [0, *accumulate(len(z.weights) for z in self.sums)],
            [self._starts[level] + place for z in self.sums for level, place in z.weights],
            [weight for z in self.sums for weight in z.weights.values()],
            [z.constant for z in self.sums],
        )
        firsts, wires, weights, constants = (np.array(part, np.int64) for part in parts)
        return firsts, wires, weights, constants

    def at(self, bits: cube.Flags) -> cube.Flags:
        """A column for each output."""
        if self.layered:
            return self.layered.answers(bits.astype(float))
        firsts, wires, weights, constants = self._sparse
        spans = list(starmap(slice, pairwise(firsts.tolist())))
        most = max(_VALUES_AT_ONCE // (self.n + len(spans) + 8 * int(np.diff(firsts).max())), 1)
        found = np.zeros((len(bits), len(self.outputs)), bool)
        for first in range(0, len(bits), most):
            part = bits[first : first + most].T
            values = np.vstack([part, np.zeros((len(spans), part.shape[1]), bool)])
            for gate, span in enumerate(spans):
                values[self.n + gate] = weights[span] @ values[wires[span]] > -constants[gate]
            found[first : first + most] = values[-len(self.outputs) :].T
        return found

    def distances(self, output: int) -> Whole:
        """For each input, about how many gates lie between it and that output."""
        firsts, wires = (each.tolist() for each in self._sparse[:2])
        count = len(self.sums)
        found = [count + 1] * (self.n + count)
        found[output - len(self.outputs)] = 0
        for gate in reversed(range(count)):
            for wire in wires[firsts[gate] : firsts[gate + 1]]:
                found[wire] = min(found[wire], found[self.n + gate] + 1)
        return np.array(found[: self.n])

    @cached_property
    def layered(self) -> Network | None:
        """As dense layers, which have linear bounds on a face. None if those cost too much."""
        deeper_gates = sum(map(len, self.levels[1:]))
        return self.as_layers(min(_MOST_WORK_FOR_A_BOUND // max(deeper_gates, 1), MAX_WEIGHTS))

    def as_layers(self, most_weights: int = MAX_WEIGHTS) -> Network | None:
        """None if it does not fit."""
        if len(self.levels) >= MAX_LAYERS:
            return None
        widths, levels = [self.n, *map(len, self.levels)], (*self.levels, self.outputs)
        sources = [sorted({each for z in sums for each, _ in z.weights}) or [0] for sums in levels]
        starts = [[0, *accumulate(widths[each] for each in own)] for own in sources]
        size = sum(len(sums) * own[-1] for sums, own in zip(levels, starts, strict=True))
        if size > most_weights:
            return None
        layers = []
        for sums, read, (*firsts, total) in zip(levels, sources, starts, strict=True):
            W, first_of = np.zeros((len(sums), total)), dict(zip(read, firsts, strict=True))
            for row, z in zip(W, sums, strict=True):
                for (level, place), weight in z.weights.items():
                    row[first_of[level] + place] = weight
            b = compact(np.array([z.constant for z in sums], object))
            layers.append(Layer(W, b, "linear" if sums is self.outputs else "step", tuple(read)))
        return Network(tuple(layers), self.n, Coding.BITS, "logit")

    def to_json(self) -> dict[str, Any]:
        """As a certificate states it, with the outputs as the last gates."""
        firsts, wires, weights, constants = self._sparse
        terms = np.column_stack([wires + 1, weights]).ravel().tolist()
        gates = [
            [constant, *terms[2 * first : 2 * end]]
            for constant, (first, end) in zip(constants.tolist(), pairwise(firsts), strict=True)
        ]
        end = self.n + len(gates) + 1
        return {"n": self.n, "gates": gates, "outputs": list(range(end - len(self.outputs), end))}


class Gates:
    def __init__(self, n: int) -> None:
        self.inputs = [Sum({(0, j): 1}) for j in range(n)]
        self._levels: list[list[Sum]] = []

    def step(self, z: Sum) -> Sum:
        """1 where z is above 0, and otherwise 0."""
        if z.least > 0 or z.most <= 0:
            return Sum({}, int(z.least > 0))
        if z.least == 0 and z.most == 1:
            return z
        depth = max(level for level, _ in z.weights)
        if depth == len(self._levels):
            self._levels.append([])
        self._levels[depth].append(z)
        return Sum({(depth + 1, len(self._levels[depth]) - 1): 1})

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

    def copy_of(self, circuit: ThresholdCircuit) -> list[Sum]:
        """Its outputs, on the first inputs."""
        values = [self.inputs]

        def copied(z: Sum) -> Sum:
            terms = ((weight, values[level][place]) for (level, place), weight in z.weights.items())
            return Sum.of(terms, z.constant)

        for level in circuit.levels:
            values.append([self.step(copied(z)) for z in level])
        return list(map(copied, circuit.outputs))

    def circuit(self, outputs: Sequence[Sum]) -> ThresholdCircuit:
        """Its answer is 1 where an output is above 0."""
        return ThresholdCircuit(
            len(self.inputs), tuple(map(tuple, self._levels)), tuple(outputs)
        ).checked()
