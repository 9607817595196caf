"""Gates between named signals, and the target that they compute."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import reduce
from graphlib import CycleError, TopologicalSorter
from operator import and_, or_, xor
from typing import NamedTuple

from cubecut.exact import BooleanFunction
from cubecut.exact.model import cube
from cubecut.exact.networks.domains import Cube
from cubecut.exact.networks.gates import Gates, Sum
from cubecut.exact.networks.targets import Rule, Target
from cubecut.formats.lines import Selection, pick_outputs
from cubecut.proofs.checker.networks.target import MAX_INPUTS
from cubecut.runtime.errors import BadInput, brief, require_integer

HAS_LATCHES = "it has latches, and only a combinational circuit is a target"
MAX_GATES, _MOST_BITS = 1 << 20, 1 << 33


class Pin(NamedTuple):
    """A signal's name, or the number of a gate that has none."""

    signal: str | int
    is_negated: bool = False

    def negated(self, really: bool = True) -> "Pin":
        return Pin(self.signal, self.is_negated != really)


class Gate(NamedTuple):
    """`kind` is ``and``, ``or`` or ``xor``. Without operands, the first is 1 and the others 0."""

    kind: str
    operands: Sequence[Pin]


@dataclass
class Netlist:
    inputs: list[str] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)
    gates: dict[str | int, Gate] = field(default_factory=dict)

    def gate(self, kind: str, operands: Iterable[Pin]) -> Pin:
        gate = Gate(kind, list(operands))
        number = require_integer("the number of gates", len(self.gates), 0, MAX_GATES)
        self.gates[number] = gate
        return Pin(number)

    def define(self, name: str, value: Pin) -> None:
        if name in self.gates:
            raise BadInput(f"{brief(name)} is defined twice")
        self.gates[name] = Gate("and", [value])

    def target(self, name: str, selection: Selection) -> Target:
        """With truth tables, if the chosen outputs read few enough inputs."""
        self._require_sound()
        chosen = [self.outputs[i] for i in pick_outputs(self.outputs, selection)]
        names = [f"{name}, output {each}" if self.outputs[1:] else name for each in chosen]
        order, n = self._in_order(chosen), len(self.inputs)
        read = set(order) if n > cube.MAX_INPUTS else set(self.inputs)
        positions = tuple(j for j, each in enumerate(self.inputs) if each in read) or (0,)
        if len(positions) > cube.MAX_INPUTS:
            gates = Gates(n)
            sums = self._as_steps(order, gates)
            network = gates.network([sums[each] for each in chosen])
            return Target(Cube(n), rule=Rule(network, tuple(names), tuple(self.inputs)))
        inputs = tuple(self.inputs[j] for j in positions)
        tables = self._as_tables(order, inputs)
        outputs = (
            BooleanFunction(len(inputs), tables[each], 0, label, inputs)
            for each, label in zip(chosen, names, strict=True)
        )
        return Target(Cube(n), positions, tuple(outputs))

    def _require_sound(self) -> None:
        require_integer("the number of inputs", len(self.inputs), 1, MAX_INPUTS)
        require_integer("the number of outputs", len(self.outputs), 1)
        known = set(self.gates)
        for name in self.inputs:
            if name in known:
                raise BadInput(f"the input {brief(name)} is declared or defined once more")
            known.add(name)
        read = (each.signal for gate in self.gates.values() for each in gate.operands)
        for signal in (*self.outputs, *read):
            if signal not in known:
                raise BadInput(f"{brief(signal)} is neither an input nor defined")

    def _in_order(self, outputs: list[str]) -> list[str | int]:
        """The signals that these need, each after those that it reads."""
        reads: dict[str | int, list[str | int]] = {}
        waiting: list[str | int] = list(outputs)
        while waiting:
            if (signal := waiting.pop()) not in reads:
                gate = self.gates.get(signal)
                reads[signal] = [each.signal for each in gate.operands] if gate else []
                waiting += reads[signal]
        try:
            return list(TopologicalSorter(reads).static_order())
        except CycleError as error:
            name = next(signal for signal in error.args[1] if isinstance(signal, str))
            raise BadInput(f"{brief(name)} depends on itself") from None

    def _as_tables(self, order: list[str | int], inputs: Sequence[str]) -> dict[str | int, int]:
        n = len(inputs)
        require_integer(f"for {n} inputs, the number of gates", len(order), 0, _MOST_BITS >> n)
        ones = cube.everywhere(n)
        tables: dict[str | int, int] = {x: cube.upper_face(n, j) for j, x in enumerate(inputs)}
        for signal in (each for each in order if each in self.gates):
            kind, operands = self.gates[signal]
            values = (tables[x.signal] ^ (ones if x.is_negated else 0) for x in operands)
            operation = {"and": and_, "or": or_, "xor": xor}[kind]
            tables[signal] = reduce(operation, values, ones if kind == "and" else 0)
        return tables

    def _as_steps(self, order: list[str | int], gates: Gates) -> dict[str | int, Sum]:
        sums: dict[str | int, Sum] = dict(zip(self.inputs, gates.inputs, strict=True))
        for signal in (each for each in order if each in self.gates):
            kind, operands = self.gates[signal]
            bits = [sums[x.signal].negation if x.is_negated else sums[x.signal] for x in operands]
            sums[signal] = {"and": gates.all_of, "or": gates.any_of, "xor": gates.odd}[kind](bits)
        return sums


def named_gate(netlist: Netlist, name: str, operands: list[Pin]) -> Pin:
    """As BENCH and Verilog name their gates."""
    kind = name.lower()
    if kind in ("not", "buf", "buff") and len(operands) == 1:
        return operands[0].negated(kind == "not")
    kinds = {"and": "and", "or": "or", "xor": "xor", "nand": "and", "nor": "or", "xnor": "xor"}
    if kind not in kinds or not operands:
        is_latch = "dff" in kind or "latch" in kind
        raise BadInput(HAS_LATCHES if is_latch else f"{brief(name)} is no gate of that many inputs")
    return netlist.gate(kinds[kind], operands).negated(kinds[kind] != kind)
