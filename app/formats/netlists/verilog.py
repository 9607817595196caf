"""Structural Verilog. Inputs come in the order of the ports, and a vector's lowest index first."""

import re
from functools import cache
from typing import Any, cast

from lark import Lark, UnexpectedInput

from cubecut.formats.lines import at_line
from cubecut.formats.netlists.netlist import HAS_LATCHES, Netlist, Pin, named_gate
from cubecut.runtime.errors import BadInput, brief

_SYNTHESISE = "only one module of gates and assignments to single bits is read; Yosys can make that"
_KINDS = {"either": "or", "any": "or", "both": "and", "all": "and"}


@cache
def _parser() -> Lark:
    return Lark.open("verilog.lark", rel_to=__file__, parser="lalr", propagate_positions=True)


def read_verilog(text: str) -> Netlist:
    try:
        module = _parser().parse(text)
    except UnexpectedInput as error:
        place = text[error.pos_in_stream :].partition("\n")[0] if error.pos_in_stream else ""
        has_state = re.search(r"\b(posedge|negedge)\b", text)
        cause = HAS_LATCHES if has_state else f"at {brief(place, 30)}: {_SYNTHESISE}"
        raise BadInput(f"line {error.line}: {cause}") from None
    netlist, parts = Netlist(), cast(Any, module).iter_subtrees_topdown()
    _read_ports(netlist, module)
    try:
        for part in parts:
            with at_line(getattr(part.meta, "line", 1)):
                _read_statement(netlist, part)
    except RecursionError:
        raise BadInput("an expression is nested too deeply") from None
    return netlist


def _read_ports(netlist: Netlist, module: Any) -> None:
    ports = [part.children for part in module.children if getattr(part, "data", "") == "port"]
    declared: dict[str, tuple[str, Any]] = {}
    latest = None
    for *kind, name in ports:
        latest = (kind[0], kind[-1]) if kind[0] else latest  # it holds for the following ones too
        if latest:
            declared[_name(name)] = latest
    for part in module.find_data("declaration"):
        direction, span, names = part.children
        for name in map(_name, names.children) if direction != "wire" else ():
            if declared.setdefault(name, (direction, span)) != (direction, span):
                raise BadInput(f"line {part.meta.line}: {brief(name)} is declared twice")
    order = [_name(port[-1]) for port in ports]
    for name in sorted(declared.keys() ^ set(order))[:1]:
        raise BadInput(f"{brief(name)} must be both a port, and declared as an input or an output")
    for name in order:
        direction, span = declared[name]
        ends = sorted(map(int, span.children)) if span else None
        bits = [f"{name}[{j}]" for j in range(ends[0], ends[1] + 1)] if ends else [name]
        (netlist.inputs if direction == "input" else netlist.outputs).extend(bits)


def _read_statement(netlist: Netlist, part: Any) -> None:
    if part.data == "assignment":
        netlist.define(_signal(part.children[0]), _value(netlist, part.children[1]))
    elif part.data == "net":
        netlist.define(_name(part.children[1]), _value(netlist, part.children[2]))
    elif part.data == "instances":
        for instance in part.children[1:]:
            _, output, *inputs = instance.children
            operands = [_value(netlist, each) for each in inputs]
            netlist.define(_signal(output), named_gate(netlist, part.children[0], operands))


def _name(token: str) -> str:
    return str(token).removeprefix("\\")


def _signal(tree: Any) -> str:
    if tree.data != "signal":
        raise BadInput("a gate's first terminal must be the signal that it drives")
    name, index = tree.children
    return _name(name) if index is None else f"{_name(name)}[{int(index)}]"


def _value(netlist: Netlist, tree: Any) -> Pin:
    if tree.data == "signal":
        return Pin(_signal(tree))
    if tree.data == "constant":
        return netlist.gate("and" if tree.children[0].endswith("1") else "or", [])
    operands = [_value(netlist, each) for each in tree.children if hasattr(each, "data")]
    if tree.data == "negation":
        return operands[0].negated()
    if tree.data == "odd":
        negations = sum("~" in sign for sign in tree.children[1::2])
        return netlist.gate("xor", operands).negated(negations % 2 == 1)
    if tree.data == "choice":
        condition, then, otherwise = operands
        cases = [condition, then], [condition.negated(), otherwise]
        return netlist.gate("or", [netlist.gate("and", case) for case in cases])
    return netlist.gate(_KINDS[tree.data], operands)
