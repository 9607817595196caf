"""And-inverter graphs in the AIGER format, as text or binary."""

import codecs
import io
import re

from cubecut.exact.files.netlists.netlist import HAS_LATCHES, MAX_GATES, Netlist, Pin
from cubecut.proofs.checker.outputs import MAX_INPUTS
from cubecut.runtime.errors import BadInput, brief, require_integer


def read_aiger(data: bytes) -> Netlist:
    stream = io.BytesIO(data.removeprefix(codecs.BOM_UTF8))
    kind, *sizes = stream.readline().split() or [b""]
    if kind not in (b"aag", b"aig") or len(sizes) < 5:
        raise BadInput("line 1: an AIGER file starts with aag or aig, and five numbers")
    _, inputs, latches, outputs, ands, *properties = _numbers(b" ".join(sizes), len(sizes))
    if latches:
        raise BadInput(HAS_LATCHES)
    if any(properties):
        raise BadInput("it has properties for model checking, which are not read")
    require_integer("the number of inputs", inputs, 1, MAX_INPUTS)
    require_integer("the number of outputs and gates", outputs + ands, 1, MAX_GATES)
    if kind == b"aig":
        sources = [2 * j for j in range(1, inputs + 1)]
        sinks = [_numbers(stream.readline(), 1)[0] for _ in range(outputs)]
        gates = [_binary_gate(stream, 2 * (inputs + 1 + i)) for i in range(ands)]
    else:
        sources = [_numbers(stream.readline(), 1)[0] for _ in range(inputs)]
        sinks = [_numbers(stream.readline(), 1)[0] for _ in range(outputs)]
        gates = [_numbers(stream.readline(), 3) for _ in range(ands)]
    symbols = _symbols(stream)
    names = [symbols.pop(f"i{j}", f"x{j + 1}") for j in range(inputs)]
    labels = [symbols.pop(f"o{j}", f"y{j + 1}") for j in range(outputs)]
    netlist = Netlist(names, list(zip(labels, map(_signal, sinks), strict=True)))
    for key in symbols:
        raise BadInput(f"it names {key}, which it does not have")
    netlist.define("variable 0", netlist.gate("or", []))
    for literal, name in zip(sources, names, strict=True):
        _define(netlist, literal, Pin(name))
    for literal, *operands in gates:
        _define(netlist, literal, netlist.gate("and", map(_signal, operands)))
    return netlist


def _signal(literal: int) -> Pin:
    return Pin(f"variable {literal // 2}", literal % 2 == 1)


def _define(netlist: Netlist, literal: int, value: Pin) -> None:
    if literal % 2:
        raise BadInput(f"it defines the negated literal {literal}")
    netlist.define(f"variable {literal // 2}", value)


def _numbers(line: bytes, count: int) -> list[int]:
    words = line.split()
    if len(words) != count or not all(word.isdigit() and len(word) < 10 for word in words):
        found = brief(line.strip().decode(errors="replace")) if line else "its end"
        raise BadInput(f"where its header calls for a line of {count} numbers, it has {found}")
    return list(map(int, words))


def _binary_gate(stream: io.BytesIO, literal: int) -> list[int]:
    """Each operand is given by how much smaller it is than the literal before it."""
    gate = [literal]
    for _ in range(2):
        difference = 0
        for shift in range(0, 35, 7):
            if not (byte := stream.read(1)):
                raise BadInput("it ends inside its gates")
            difference |= (byte[0] & 0x7F) << shift
            if byte[0] < 0x80:
                break
        gate.append(require_integer("an operand of a gate", gate[-1] - difference, 0))
    return gate


def _symbols(stream: io.BytesIO) -> dict[str, str]:
    """Names, by keys such as i0, up to the comments."""
    symbols = {}
    for raw in stream:
        if raw[:1] == b"c":  # ABC goes on with binary data in the same line
            break
        line = raw.decode().strip()
        if match := re.fullmatch(r"([io][0-9]+) (.+)", line):
            symbols[match[1]] = match[2]
        elif line:
            raise BadInput(f"after its gates, {brief(line)} is neither a name nor a comment")
    return symbols
