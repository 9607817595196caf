"""The target that a netlist computes."""

from collections.abc import Sequence

from cubecut.exact.domains import Cube
from cubecut.exact.files.lines import Selection, pick_outputs
from cubecut.exact.files.netlists.merging import as_steps
from cubecut.exact.files.netlists.netlist import Gate, Netlist, Pin, Signal
from cubecut.exact.files.netlists.projection import cube_in_parts
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.function import BooleanFunction
from cubecut.exact.targets.target import Rule, Target
from cubecut.proofs.checker.outputs import MAX_INPUTS
from cubecut.runtime.errors import require_integer

_MOST_WORK, _MOST_BITS_HELD = 1 << 37, 1 << 31


def netlist_target(netlist: Netlist, name: str, selection: Selection) -> Target:
    """With truth tables, if the chosen outputs read few enough inputs."""
    n = require_integer("the number of inputs", len(netlist.inputs), 1, MAX_INPUTS)
    require_integer("the number of outputs", len(netlist.outputs), 1)
    every = [own for own, _ in netlist.outputs]
    chosen = pick_outputs(every, selection)
    names = tuple(f"{name}, output {every[i]}" if every[1:] else name for i in chosen)
    gates, outputs = netlist.needed_by([netlist.outputs[i][1] for i in chosen])
    read = {pin.signal for gate in gates.values() for pin in gate.operands}
    read.update(pin.signal for pin in outputs)
    used = [j for j, each in enumerate(netlist.inputs) if each in read or n <= cube.MAX_INPUTS]
    if len(used) > cube.MAX_INPUTS:
        circuit = as_steps(netlist.inputs, gates, outputs)
        return Target(Cube(n), rule=Rule(circuit, names, tuple(netlist.inputs)))
    positions = tuple(used) or (0,)
    inputs = tuple(netlist.inputs[j] for j in positions)
    functions = (
        BooleanFunction(len(inputs), table, 0, label, inputs)
        for table, label in zip(_tables(inputs, gates, outputs), names, strict=True)
    )
    return Target(Cube(n), positions, tuple(functions))


def _tables(inputs: Sequence[str], gates: dict[Signal, Gate], outputs: Sequence[Pin]) -> list[int]:
    n, found = len(inputs), [0] * len(outputs)
    require_integer(f"for {n} inputs, the number of gates", len(gates), 0, _MOST_WORK >> n)
    free = min(n, (_MOST_BITS_HELD // (len(gates) + 1)).bit_length() - 1)
    ones = cube.everywhere(free)
    for part, values in enumerate(cube_in_parts(n, free)):
        tables: dict[Signal, int] = dict(zip(inputs, values, strict=True))
        for signal, gate in gates.items():
            tables[signal] = gate.table(tables, ones)
        for i, pin in enumerate(outputs):
            found[i] |= pin.table(tables, ones) << (part << free)
    return found
