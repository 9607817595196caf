"""Verilog's unsigned expressions as gates, with the widths of IEEE 1364.

Each expression has a width of its own. The operands of ``~ & | ^ + -``, the arms of ``?:`` and the
left of a shift are widened to the width of their context *before* the operation. All other
operands keep their own.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from cubecut.exact.files.netlists.netlist import UNKNOWN, Netlist, Pin
from cubecut.runtime.errors import BadInput, brief, require_integer

Bits = list[Pin]
"""Lowest first."""
MAX_WIDTH, _INTEGER_WIDTH = 1 << 16, 32
_KINDS = {"&": "and", "|": "or", "^": "xor"}
_BITS_OF_A_DIGIT = {"b": 1, "o": 3, "h": 4}
_TAKE_THEIR_CONTEXT = ("any", "odd", "all", "sum", "unary")


def name_of(token: str) -> str:
    return str(token).removeprefix("\\")


def indices_of(highest: int, lowest: int) -> range:
    """Those of ``[highest:lowest]``, from the lowest bit on. Either number may be the larger."""
    require_integer("the width of a vector", abs(highest - lowest) + 1, 1, MAX_WIDTH)
    return range(lowest, highest + 1) if lowest <= highest else range(lowest, highest - 1, -1)


@dataclass
class Values:
    """`vectors` has the `indices_of` each wire that is declared with a range."""

    netlist: Netlist
    vectors: Mapping[str, range]

    def __post_init__(self) -> None:
        self.zero = self.netlist.gate("or", [])

    def signals(self, tree: Any) -> list[str]:
        """The names of some wires' bits, lowest first."""
        if tree.data == "joined":
            return [name for part in tree.children[::-1] for name in self.signals(part)]
        if tree.data != "signal":
            raise BadInput("only wires can be driven")
        token, first, last = tree.children
        name = name_of(token)
        if first is None:
            return self.bits_of(name)
        own, chosen = self.vectors.get(name, range(0)), indices_of(int(first), int(last or first))
        is_inside = chosen[0] in own and chosen[-1] in own
        if not is_inside or (len(chosen) > 1 and chosen.step != own.step):
            selection = first if last is None else f"{first}:{last}"
            raise BadInput(f"{brief(name)} is not declared with the bits [{selection}]")
        return [f"{name}[{j}]" for j in chosen]

    def bits_of(self, name: str) -> list[str]:
        return [f"{name}[{j}]" for j in self.vectors[name]] if name in self.vectors else [name]

    def assigned(self, tree: Any, width: int) -> Bits:
        """The value that so many wires get."""
        return self._in_context(tree, max(width, self.width(tree)))[:width]

    def alone(self, tree: Any) -> Bits:
        return self._in_context(tree, self.width(tree))

    def width(self, tree: Any) -> int:
        kind, operands = tree.data, _operands(tree)
        if kind in _TAKE_THEIR_CONTEXT:
            found = max(map(self.width, operands))
        elif kind == "choice":
            found = max(map(self.width, operands[1:]))
        elif kind == "shift":
            found = self.width(operands[0])
        elif kind == "joined":
            if any(each.data == "unsized" for each in operands):
                raise BadInput("a number inside { } needs a width, as 1'b0 has")
            found = sum(map(self.width, operands))
        elif kind == "repeated":
            found = int(tree.children[0]) * self.width(operands[0])
        elif kind == "signal":
            found = len(self.signals(tree))
        elif kind == "sized":
            found = int(tree.children[0].partition("'")[0])
        else:
            found = _INTEGER_WIDTH if kind == "unsized" else 1
        return require_integer("the width of a value", found, 1, MAX_WIDTH)

    def _in_context(self, tree: Any, width: int) -> Bits:
        kind, operands = tree.data, _operands(tree)
        signs = [part for part in tree.children if isinstance(part, str)]
        if kind == "choice":
            then, otherwise = (self._in_context(each, width) for each in operands[1:])
            return self._chosen(self._truth(operands[0]), then, otherwise)
        if kind == "shift":
            value = self._in_context(operands[0], width)
            return self._shifted(value, signs[0], self.alone(operands[1]))
        if kind not in _TAKE_THEIR_CONTEXT:
            own = self._of_own_width(tree)
            return own + [self.zero] * (width - len(own))
        first, *others = values = [self._in_context(each, width) for each in operands]
        if kind == "unary":
            zeros = [self.zero] * width
            return _negated(first) if signs[0] == "~" else self._sum(zeros, signs[0], first)
        if kind == "sum":
            for sign, other in zip(signs, others, strict=True):
                first = self._sum(first, sign, other)
            return first
        is_negated = sum("~" in sign for sign in signs) % 2 == 1
        columns = zip(*values, strict=True)
        return [self._gate(signs[0], column).negated(is_negated) for column in columns]

    def _of_own_width(self, tree: Any) -> Bits:
        kind, parts = tree.data, tree.children
        if kind == "signal":
            return list(map(Pin, self.signals(tree)))
        if kind == "joined":
            return [bit for part in parts[::-1] for bit in self.alone(part)]
        if kind == "repeated":
            return self.alone(parts[1]) * int(parts[0])
        if kind in ("sized", "unsized"):
            pins = {"0": self.zero, "1": self.zero.negated()}
            digits = _binary_digits(parts[0], self.width(tree))
            return [pins.get(digit, Pin(UNKNOWN)) for digit in digits[::-1]]
        if kind == "comparison":
            return [self._compared(*parts)]
        if kind == "reduction" and parts[0] == "!":
            return [self._truth(parts[1]).negated()]
        if kind == "reduction":
            return [self._gate(parts[0], self.alone(parts[1])).negated("~" in parts[0])]
        return [self._gate("&" if kind == "both" else "|", list(map(self._truth, parts)))]

    def _gate(self, sign: str, operands: Sequence[Pin]) -> Pin:
        return self.netlist.gate(_KINDS[sign.strip("~")], operands)

    def _truth(self, tree: Any) -> Pin:
        return self._gate("|", self.alone(tree))

    def _chosen(self, condition: Pin, then: Bits, otherwise: Bits) -> Bits:
        return [
            self._gate(
                "|", [self._gate("&", [condition, a]), self._gate("&", [condition.negated(), b])]
            )
            for a, b in zip(then, otherwise, strict=True)
        ]

    def _shifted(self, value: Bits, sign: str, distance: Bits) -> Bits:
        for place, bit in enumerate(distance):
            if bit == self.zero:
                continue
            zeros = [self.zero] * min(1 << place, len(value))
            moved = value[len(zeros) :] + zeros if sign == ">>" else (zeros + value)[: len(value)]
            value = moved if bit == self.zero.negated() else self._chosen(bit, moved, value)
        return value

    def _carries(self, left: Bits, right: Bits, first: Pin) -> Bits:
        """Into each place of a sum, and out of the last."""
        carries = [first]
        for pair in zip(left, right, strict=True):
            passed_on = self._gate("&", [carries[-1], self._gate("|", pair)])
            carries.append(self._gate("|", [self._gate("&", pair), passed_on]))
        return carries

    def _sum(self, left: Bits, sign: str, right: Bits) -> Bits:
        """In two's complement, a - b is a + ~b + 1."""
        right = _negated(right) if sign == "-" else right
        carries = self._carries(left, right, self.zero.negated(sign == "-"))
        return [self._gate("^", column) for column in zip(left, right, carries[:-1], strict=True)]

    def _compared(self, left: Any, sign: str, right: Any) -> Pin:
        width = max(self.width(left), self.width(right))
        a, b = self._in_context(left, width), self._in_context(right, width)
        if sign in ("==", "!="):
            differences = [self._gate("^", pair) for pair in zip(a, b, strict=True)]
            return self._gate("|", differences).negated(sign == "==")
        if _is_signed(left) and _is_signed(right):
            raise BadInput(f"both sides of {sign} are signed; give a number a width, as 4'd3 has")
        larger, smaller = (a, b) if ">" in sign else (b, a)
        return self._carries(larger, _negated(smaller), self.zero.negated("=" in sign))[-1]


def _operands(tree: Any) -> list[Any]:
    return [part for part in tree.children if hasattr(part, "data")]


def _negated(bits: Bits) -> Bits:
    return [bit.negated() for bit in bits]


def _is_signed(tree: Any) -> bool:
    """Only numbers without a width are, and what is made of them alone."""
    operands = _operands(tree)
    deciding = {"choice": operands[1:], "shift": operands[:1]}
    if tree.data in (*_TAKE_THEIR_CONTEXT, *deciding):
        return all(map(_is_signed, deciding.get(tree.data, operands)))
    return bool(tree.data == "unsized")


def _binary_digits(number: str, width: int) -> str:
    """Highest first, with x for a bit that is unknown."""
    text = re.sub("[ _]", "", number.lower()).replace("z", "x")
    based = text.partition("'")[2] or "d" + text
    base, digits = based[0], based[1:]
    if not digits:
        raise BadInput(f"{brief(str(number))} has no digits")
    if base == "d":
        bits = f"{int(digits):b}"
    else:
        size = _BITS_OF_A_DIGIT[base]
        bits = "".join("x" * size if d == "x" else f"{int(d, 16):0{size}b}" for d in digits)
    return bits.rjust(width, "x" if bits[0] == "x" else "0")[-width:]
