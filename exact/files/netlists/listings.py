"""The formats that have one statement on a line: BLIF and BENCH."""

import re
from collections.abc import Iterator

from cubecut.exact.files.lines import at_line, numbered_lines
from cubecut.exact.files.netlists.netlist import HAS_LATCHES, Netlist, Pin, named_gate
from cubecut.exact.geometry import cube
from cubecut.runtime.errors import BadInput, brief, counted

Line = tuple[int, list[str]]
"""Its number, and its words."""
_STATEMENTS = (".model", ".inputs", ".outputs", ".names", ".end")
_NOT_LOGIC = re.compile(
    r"\.((default_)?(input_arrival|output_required|input_drive|output_load|max_input_load)"
    r"|area|delay|and_gate_delay|wire|wire_load_slope|attr|param|cname)"
)
"""Timing and Yosys's annotations, which do not change what a circuit computes."""


def read_blif(text: str) -> Netlist:
    netlist, has_model, has_ended = Netlist(), False, False
    for (number, (keyword, *names)), rows in _blif_statements(text):
        with at_line(number):
            if keyword in (".latch", ".mlatch"):
                raise BadInput(HAS_LATCHES)
            if has_ended or (keyword == ".model" and has_model):
                raise BadInput("only one flat model is read; flatten it, as ABC's write_blif does")
            if keyword in (".conn", ".barbuf") and len(names) == 2:
                netlist.define(names[1], Pin(names[0]))
            elif keyword not in _STATEMENTS and not _NOT_LOGIC.fullmatch(keyword):
                raise BadInput(f"{brief(keyword)} is not read; only gates given by .names are")
            if keyword == ".names" and not names:
                raise BadInput(".names needs the name of its output")
        if keyword == ".names":
            cover = _cover(netlist, names[:-1], rows)
            with at_line(number):
                netlist.define(names[-1], cover)
        elif rows:
            raise BadInput(f"line {rows[0][0]}: a row must follow .names")
        netlist.inputs += names if keyword == ".inputs" else []
        netlist.add_outputs(names if keyword == ".outputs" else [])
        has_model, has_ended = has_model or keyword == ".model", keyword == ".end"
    return netlist


def _blif_statements(text: str) -> list[tuple[Line, list[Line]]]:
    """Each with the rows under it."""
    statements: list[tuple[Line, list[Line]]] = []
    for number, words in _continued_lines(text):
        if words[0].startswith(".") or not statements:
            statements.append(((number, words), []))
        else:
            statements[-1][1].append((number, words))
    return statements


def _continued_lines(text: str) -> Iterator[Line]:
    first, words = 0, list[str]()
    for number, line in [*numbered_lines(text), (0, "")]:
        first = first if words else number
        words += line.removesuffix("\\").split()
        if words and not line.endswith("\\"):
            yield first, words
            words = []


def _cover(netlist: Netlist, inputs: list[str], rows: list[Line]) -> Pin:
    """The rows list where it is 1, or all of them where it is 0."""
    terms, value = [], rows[0][1][-1] if rows else "1"
    for number, (*parts, own) in rows:
        term = "".join(parts)
        if len(term) != len(inputs) or term.strip("01-") or own != value or own not in ("0", "1"):
            raise BadInput(
                f"line {number}: a row needs {counted(len(inputs), 'sign')} of 0, 1 and -, and "
                "then the same 0 or 1 as the others"
            )
        pairs = zip(inputs, term, strict=True)
        terms.append(netlist.gate("and", (Pin(x, c == "0") for x, c in pairs if c != "-")))
    return netlist.gate("or", terms).negated(value == "0")


def read_bench(text: str) -> Netlist:
    netlist = Netlist()
    for number, line in numbered_lines(text):
        port = re.fullmatch(r"(input|output)\s*\(\s*([^\s(),=]+)\s*\)", line, re.IGNORECASE)
        gate = re.fullmatch(r"([^\s(),=]+)\s*=\s*(\w+)\s*(0x[0-9a-fA-F]+)?\s*(?:\((.*)\))?", line)
        with at_line(number):
            if port and port[1].lower() == "input":
                netlist.inputs.append(port[2])
            elif port:
                netlist.add_outputs([port[2]])
            elif gate:
                operands = [Pin(x.strip()) for x in gate[4].split(",")] if gate[4] else []
                netlist.define(gate[1], _bench_gate(netlist, gate[2], gate[3], operands))
            elif line:
                raise BadInput(f"{brief(line)} is none of INPUT(a), OUTPUT(z) and z = AND(a, b)")
    return netlist


def _bench_gate(netlist: Netlist, kind: str, table: str | None, operands: list[Pin]) -> Pin:
    """ABC writes constants, and look-up tables whose first input is the lowest bit."""
    if kind in ("vdd", "gnd") and not (table or operands):
        return netlist.gate("and" if kind == "vdd" else "or", [])
    if table is None:
        return named_gate(netlist, kind, operands)
    if kind != "LUT" or (int(table, 16).bit_length() - 1) >> len(operands) > 0:
        raise BadInput(f"{brief(table)} is no look-up table of {counted(len(operands), 'input')}")
    terms = [
        netlist.gate("and", (x.negated(not corner >> j & 1) for j, x in enumerate(operands)))
        for corner in cube.members(int(table, 16))
    ]
    return netlist.gate("or", terms)
