"""Gates between named signals."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from graphlib import CycleError, TopologicalSorter
from operator import and_, or_, xor
from typing import NamedTuple

from cubecut.runtime.errors import BadInput, brief, require_integer

HAS_LATCHES = "it has latches, and only a combinational circuit is a target"
MAX_GATES = 1 << 20
UNKNOWN = "an x or z"
"""The signal of a bit that has no value. No name has blanks."""
Signal = str | int
_OPERATIONS = {"and": and_, "or": or_, "xor": xor}


class Pin(NamedTuple):
    """A signal's name, or the number of a gate that has none."""

    signal: Signal
    is_negated: bool = False

    def negated(self, really: bool = True) -> "Pin":
        return Pin(self.signal, self.is_negated != really)

    def table(self, tables: Mapping[Signal, int], ones: int) -> int:
        return tables[self.signal] ^ ones if self.is_negated else tables[self.signal]


class Gate(NamedTuple):
    """`kind` is ``and``, ``or`` or ``xor``. Without operands, the first is 1 and the others 0."""

    kind: str
    operands: Sequence[Pin]

    def table(self, tables: Mapping[Signal, int], ones: int) -> int:
        """From the truth tables of its operands, and that of the constant 1."""
        values = (pin.table(tables, ones) for pin in self.operands)
        return reduce(_OPERATIONS[self.kind], values, ones if self.kind == "and" else 0)


@dataclass
class Netlist:
    inputs: list[str] = field(default_factory=list)
    outputs: list[tuple[str, Pin]] = field(default_factory=list)
    """Each with its name, which an input may have too."""
    gates: dict[Signal, Gate] = field(default_factory=dict)

    def gate(self, kind: str, operands: Iterable[Pin]) -> Pin:
        gate = Gate(kind, list(operands))
        number = require_integer("the number of gates", len(self.gates), 0, MAX_GATES)
        self.gates[number] = gate
        return Pin(number)

    def define(self, name: str, value: Pin) -> None:
        if name in self.gates:
            raise BadInput(f"{brief(name)} is defined twice")
        self.gates[name] = Gate("and", [value])

    def add_outputs(self, names: Iterable[str]) -> None:
        """Each is the signal of that name."""
        self.outputs += [(name, Pin(name)) for name in names]

    def needed_by(self, outputs: Sequence[Pin]) -> tuple[dict[Signal, Gate], list[Pin]]:
        """Their gates, each after those that it reads, and the outputs in terms of those.

        Only ANDs and XORs are left, and no gate that merely passes a signal on.
        """
        pins: dict[Signal, Pin] = {}
        for name in self.inputs:
            if name in pins or name in self.gates:
                raise BadInput(f"the input {brief(name)} is declared or defined once more")
            pins[name] = Pin(name)
        gates = {}
        for signal in (each for each in self._in_order(outputs) if each not in pins):
            if signal == UNKNOWN:
                raise BadInput(f"an output depends on {UNKNOWN}")
            if signal not in self.gates:
                raise BadInput(f"{brief(signal)} is neither an input nor defined")
            kind, given = self.gates[signal]
            operands = [pins[pin.signal].negated(pin.is_negated) for pin in given]
            if len(operands) == 1:
                pins[signal] = operands[0]
            elif kind == "or":
                gates[signal] = Gate("and", [pin.negated() for pin in operands])
                pins[signal] = Pin(signal, is_negated=True)
            else:
                gates[signal] = Gate(kind, operands)
                pins[signal] = Pin(signal)
        return gates, [pins[pin.signal].negated(pin.is_negated) for pin in outputs]

    def _in_order(self, outputs: Sequence[Pin]) -> list[Signal]:
        reads: dict[Signal, list[Signal]] = {}
        waiting = [pin.signal for pin in outputs]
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
