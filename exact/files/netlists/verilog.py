"""Structural Verilog. Inputs come in the order of the ports, and a vector's lowest index first."""

import re
from functools import cache
from typing import TYPE_CHECKING, Any

from cubecut.exact.files.lines import at_line
from cubecut.exact.files.netlists.netlist import HAS_LATCHES, MAX_GATES, Netlist, named_gate
from cubecut.exact.files.netlists.verilog_values import Values, indices_of, name_of
from cubecut.runtime.errors import BadInput, brief, require_integer

if TYPE_CHECKING:
    from lark import Lark

_SYNTHESISE = "only one module of gates and unsigned assignments is read; Yosys can make that"
_PRIMITIVES = ("and", "or", "xor", "nand", "nor", "xnor", "not", "buf")


@cache
def _parser() -> "Lark":
    from lark import Lark

    return Lark.open("verilog.lark", rel_to=__file__, parser="lalr", propagate_positions=True)


def read_verilog(text: str) -> Netlist:
    from lark import UnexpectedInput

    try:
        module = _parser().parse(text)
    except UnexpectedInput as error:
        place = text[error.pos_in_stream :].partition("\n")[0] if error.pos_in_stream else ""
        has_state = re.search(r"\b(posedge|negedge)\b", text)
        cause = HAS_LATCHES if has_state else f"at {brief(place, 30)}: {_SYNTHESISE}"
        raise BadInput(f"line {error.line}: {cause}") from None
    statements: list[Any] = module.children[1:]
    netlist = Netlist()
    ports, vectors = _declared(statements)
    values = Values(netlist, vectors)
    for name, direction in ports.items():
        bits = values.bits_of(name)
        if name in vectors and vectors[name].step < 0:
            bits.reverse()
        if direction == "input":
            netlist.inputs += bits
        else:
            netlist.add_outputs(bits)
        require_integer(
            "the number of ports", len(netlist.inputs) + len(netlist.outputs), 1, MAX_GATES
        )
    try:
        for statement in filter(None, statements):
            with at_line(statement.meta.line):
                _read_statement(values, statement)
    except RecursionError:
        raise BadInput("an expression is nested too deeply") from None
    return netlist


def _declared(statements: list[Any]) -> tuple[dict[str, str], dict[str, range]]:
    """The direction of each port, in their order, and the indices of each vector."""
    order, directions, ranges = [], dict[str, str](), dict[str, range | None]()
    kind = span = None
    for part in filter(None, statements):
        if part.data == "port":
            if part.children[0]:  # it holds for the following ports too
                kind, span = part.children[0], part.children[-2]
            order.append(name_of(part.children[-1]))
            names = order[-1:] if kind else []
        elif part.data == "declaration":
            kind, span, *nets = part.children
            names = [name_of(net.children[0]) for net in nets]
        else:
            continue
        with at_line(part.meta.line):
            indices = indices_of(*map(int, span.children)) if span else None
            for name in names:
                is_turned = kind != "wire" and directions.setdefault(name, str(kind)) != kind
                if is_turned or ranges.setdefault(name, indices) != indices:
                    raise BadInput(f"{brief(name)} is declared in two ways")
    for name in sorted(directions.keys() ^ set(order))[:1]:
        raise BadInput(f"{brief(name)} must be both a port, and declared as an input or an output")
    if len(set(order)) < len(order):
        raise BadInput("a port is listed twice")
    vectors = {name: indices for name, indices in ranges.items() if indices}
    return {name: directions[name] for name in order}, vectors


def _read_statement(values: Values, statement: Any) -> None:
    if statement.data == "assignments":
        for wires, value in (each.children for each in statement.children):
            _assign(values, values.signals(wires), value)
    elif statement.data == "declaration":
        for name, value in (net.children for net in statement.children[2:]):
            if value is not None:
                _assign(values, values.bits_of(name_of(name)), value)
    elif statement.data == "instances":
        for instance in statement.children[1:]:
            _read_gate(values, str(statement.children[0]), instance.children[1:])


def _assign(values: Values, names: list[str], value: Any) -> None:
    for name, bit in zip(names, values.assigned(value, len(names)), strict=True):
        values.netlist.define(name, bit)


def _read_gate(values: Values, kind: str, terminals: list[Any]) -> None:
    operands = [bit for each in terminals[1:] for bit in values.alone(each)]
    gate, driven = named_gate(values.netlist, kind, operands), values.signals(terminals[0])
    if kind not in _PRIMITIVES:
        raise BadInput(f"{brief(kind)} is a module, and no gate of Verilog's own; {_SYNTHESISE}")
    if len(driven) > 1 or len(operands) > len(terminals[1:]):
        raise BadInput("each terminal of a gate must be one bit wide")
    values.netlist.define(driven[0], gate)
