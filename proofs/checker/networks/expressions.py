"""Python's integer arithmetic in a domain's variables: exactly at corners, and bounded on faces.

A tree is an integer, or a list of an operator and its operands. docs/certificates.md has them all.
"""

from collections.abc import Callable, Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from cubecut.proofs.checker.arithmetic.integers import Array, Flags, Integers
from cubecut.proofs.checker.fields import (
    MAX_INTEGER_BITS,
    MalformedCertificate,
    array,
    integer,
    shown,
    within_limit,
)
from cubecut.proofs.checker.networks.domain import Domain

MAX_DEPTH, MAX_NODES, MAX_EXPONENT = 300, 1 << 17, 512
_BITS_OF_A_WORD = 62
_MONOTONE: dict[str, Callable[[Array, Array], Array]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "//": np.floor_divide,
    "<<": np.left_shift,
    ">>": np.right_shift,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "max": np.maximum,
    "min": np.minimum,
}
"""While one operand is fixed, each of these is monotone in the other, on a range where it is
defined. So its extremes on a box are at the box's four corners."""
_BINARY = _MONOTONE | {
    "%": np.remainder,
    "**": np.power,
    "&": np.bitwise_and,
    "|": np.bitwise_or,
    "^": np.bitwise_xor,
    "==": np.equal,
    "!=": np.not_equal,
    "gcd": np.gcd,
}
_VARIABLES = {"token": "", "bits": "lowest bit first", "high_bits": "highest bit first"}
_OPERANDS = dict.fromkeys([*_BINARY, "and", "or"], 2) | {"abs": 1, "if": 3, "sum": 0}
_OPERANDS |= dict.fromkeys([*_VARIABLES, "input"], 1)
_CALLS, _CHAINS = ("max", "min", "gcd", "abs"), ("max", "min", "+", "^")


class Undefined(MalformedCertificate):
    """The operation of this `node` has no value at some corner, for this `reason`."""

    def __init__(self, node: list[Any], reason: str) -> None:
        super().__init__(f"in the target, {node[0]} {reason}")
        self.node, self.reason = node, reason

    def __reduce__(self) -> tuple[type, tuple[list[Any], str]]:
        return Undefined, (self.node, self.reason)


class Ranges(NamedTuple):
    """Where it `is_known`, a value is defined on the whole face, and from `low` to `high`."""

    low: Array
    high: Array
    is_known: Flags

    @property
    def is_point(self) -> Flags:
        return np.asarray(self.low == self.high)


class Expression:
    def __init__(self, tree: object, domain: Domain) -> None:
        self.tree, self.n, self.heartbeat = tree, domain.n, domain.heartbeat
        self.half = domain.n // 2 if domain.is_paired else None
        self.variables = {variable.name: variable for variable in domain.variables}
        if len(self.variables) < len(domain.variables):
            raise MalformedCertificate("two variables have the same name")
        self.nodes = list(self._nodes(tree, 0))
        within_limit(len(self.nodes), MAX_NODES, "the size of the expression")
        self.orders = {node[1]: node[0] for node in self.nodes if node[0] in _VARIABLES}
        if any(node[0] != self.orders[node[1]] for node in self.nodes if node[0] in _VARIABLES):
            raise MalformedCertificate("a number is read in both orders of its bits")

    def _nodes(self, node: object, depth: int) -> Iterator[list[Any]]:
        """All but the integers, once their form is checked."""
        within_limit(depth, MAX_DEPTH, "the depth of the expression")
        if not isinstance(node, list):
            integer(node, "a number in the expression")
            return
        sign, *operands = node or [None]
        if not (isinstance(sign, str) and sign in _OPERANDS):
            raise MalformedCertificate(f"{shown(sign)} is no operator")
        array(operands, f"the operands of {sign}", _OPERANDS[sign])
        if sign == "sum" and self.half:
            raise MalformedCertificate("sum does not say which of two inputs it counts")
        yield node
        if sign == "input":
            integer(operands[0], "an input", 1, self.n)
        elif sign in _VARIABLES:
            variable = self.variables.get(operands[0]) if isinstance(operands[0], str) else None
            if variable is None or variable.is_token != (sign == "token"):
                raise MalformedCertificate(f"the domain has no {sign} named {shown(operands[0])}")
        else:
            for operand in operands:
                yield from self._nodes(operand, depth + 1)

    def at(self, corners: Array) -> Array:
        """For corners of the domain. As in Python, an operand is worked out only where needed."""
        return self._at(self.tree, corners)

    def _at(self, node: Any, corners: Array) -> Array:
        if isinstance(node, int):
            return np.full(len(corners), node, _type_for(node.bit_length()))
        self.heartbeat()
        sign, *operands = node
        if sign == "token":  # on the domain, just one of its inputs is true
            return np.asarray(self._inputs_of(operands[0], corners).argmax(axis=1))
        if sign in (*_VARIABLES, "input", "sum"):
            return self._weighed(node, corners > 0)
        first = self._at(operands[0], corners)
        if sign == "abs":
            return abs(first)
        if sign in _BINARY:
            return _operated(node, first, self._at(operands[1], corners))
        found, holds = first.astype(object), first != 0
        for rows, branch in zip((holds, ~holds), _branches(node), strict=True):
            if branch is not None:
                found[rows] = self._at(branch, corners[rows])
        return found.astype(_type_for(_length(found)))

    def _inputs_of(self, name: str, rows: Array) -> Array:
        variable = self.variables[name]
        return rows[:, variable.first : variable.end]

    def _weighed(self, node: list[Any], is_true: Flags) -> Array:
        """An input, the sum of all, or a number in bits."""
        if node[0] == "input":
            return is_true[:, node[1] - 1].astype(np.int64)
        if node[0] == "sum":
            return np.asarray(is_true.sum(axis=1))
        bits = self._inputs_of(node[1], is_true)
        size = bits.shape[1]
        places = range(size) if node[0] == "bits" else range(size)[::-1]
        weights = Integers.of(np.array([[1 << place] for place in places], _type_for(size)))
        return np.asarray((Integers.of(bits) @ weights).array[:, 0].astype(_type_for(size)))

    def on(self, faces: Array) -> Ranges:
        """By intervals, for the corners of the domain in each face."""
        return self._on(self.tree, faces)

    def _on(self, node: Any, faces: Array) -> Ranges:
        always = np.ones(len(faces), bool)
        if isinstance(node, int):
            return Ranges(self._at(node, faces), self._at(node, faces), always)
        self.heartbeat()
        sign, *operands = node
        if sign == "token":  # it is at a true input if the face has one, and else at a free one
            sides = self._inputs_of(operands[0], faces)
            last = sides.shape[1] - 1 - sides[:, ::-1].argmax(axis=1)
            return Ranges(sides.argmax(axis=1), last, always)
        if sign in (*_VARIABLES, "input", "sum"):  # no weight is negative
            return Ranges(self._weighed(node, faces > 0), self._weighed(node, faces >= 0), always)
        first = self._on(operands[0], faces)
        if sign == "abs":
            least = np.maximum(np.maximum(first.low, -first.high), 0)
            return Ranges(least, np.maximum(first.high, -first.low), first.is_known)
        if sign in _BINARY:
            return _operated_on(node, first, self._on(operands[1], faces))
        then, otherwise = (first if b is None else self._on(b, faces) for b in _branches(node))
        then_alone = (first.low > 0) | (first.high < 0)
        otherwise_alone = (first.low == 0) & (first.high == 0)
        one, other = _picked(otherwise_alone, otherwise, then), _picked(then_alone, then, otherwise)
        is_known = first.is_known & one.is_known & other.is_known
        return Ranges(np.minimum(one.low, other.low), np.maximum(one.high, other.high), is_known)

    def __str__(self) -> str:
        orders = {(name, _VARIABLES[sign]) for name, sign in self.orders.items()}
        parts = [f"{name} has its {order}" for name, order in sorted(orders) if order]
        text = _in_words(self.tree, self.half, is_operand=False)
        return f"{text} ({', '.join(parts)})" if parts else text


def _branches(node: list[Any]) -> tuple[Any, Any]:
    """What it is where its first operand is not 0, and where that is 0. None is that operand."""
    if node[0] == "if":
        return node[2], node[3]
    return (node[2], 0) if node[0] == "and" else (None, node[2])


def _picked(is_first: Flags, first: Ranges, second: Ranges) -> Ranges:
    return Ranges(*(np.where(is_first, a, b) for a, b in zip(first, second, strict=True)))


def _length(numbers: Array) -> int:
    """In bits, of the longest."""
    return max(int(numbers.max(initial=0)), -int(numbers.min(initial=0))).bit_length()


def _type_for(length: int) -> type:
    """Beyond a machine's words come Python's integers, which never overflow."""
    return np.int64 if length <= _BITS_OF_A_WORD else object


def _is_allowed(sign: str, low: Array, high: Array) -> Flags:
    """May each number of these ranges stand on its right?"""
    if sign in ("//", "%"):
        return np.asarray((low > 0) | (high < 0))
    if sign in ("**", "<<", ">>"):
        return np.asarray((low >= 0) & (high <= MAX_EXPONENT))
    return np.ones(len(low), bool)


def _operated(node: list[Any], left: Array, right: Array) -> Array:
    sign = node[0]
    if not _is_allowed(sign, right, right).all():
        needs = f"needs a number from 0 to {MAX_EXPONENT} on its right"
        raise Undefined(node, "divides by 0 at some input" if sign in ("//", "%") else needs)
    length = max(_length(left), _length(right)) + 1  # no operand or result is longer
    if sign == "*":
        length = _length(left) + _length(right)
    elif sign in ("<<", ">>"):
        length += int(right.max(initial=0))
    elif sign == "**":
        length = max(length, _length(left) * int(right.max(initial=0)))
    if length > 2 * MAX_INTEGER_BITS:
        raise Undefined(node, "makes the numbers grow too large")
    kind = _type_for(length)
    found = _BINARY[sign](left.astype(kind, copy=False), right.astype(kind, copy=False))
    return found.astype(np.int64) if found.dtype == bool else found


def _operated_on(node: list[Any], left: Ranges, right: Ranges) -> Ranges:
    sign = node[0]
    is_known = left.is_known & right.is_known & _is_allowed(sign, right.low, right.high)
    are_points = left.is_point & right.is_point
    if sign in ("==", "!="):
        may_meet = (left.low <= right.high) & (right.low <= left.high)
        is_sure, is_possible = may_meet & are_points, may_meet
        if sign == "!=":
            is_sure, is_possible = ~is_possible, ~is_sure
        return Ranges(is_sure.astype(np.int64), is_possible.astype(np.int64), is_known)
    if sign not in _MONOTONE:
        is_known &= are_points
    values = [
        _operated(node, np.where(is_known, a, 1), np.where(is_known, b, 1))
        for a, b in product((left.low, left.high), (right.low, right.high))
    ]
    return Ranges(np.min(values, axis=0), np.max(values, axis=0), is_known)


def _in_words(node: Any, half: int | None, is_operand: bool = True) -> str:
    """As Python would read it, with brackets round each operand that has operands.

    Inputs past the `half` are those of the second of a pair.
    """
    if isinstance(node, int):
        return f"({node})" if node < 0 and is_operand else str(node)
    sign, *operands = node
    if sign in _VARIABLES:
        return str(operands[0])
    if sign == "input":
        (j,) = operands
        return f"[x{j - half}' is true]" if half and j > half else f"[x{j} is true]"
    if sign == "sum":
        return "[the number of true inputs]"
    while sign in _CHAINS and isinstance(operands[0], list) and operands[0][0] == sign:
        operands = [*operands[0][1:], *operands[1:]]
    parts = [_in_words(operand, half, is_operand=sign not in _CALLS) for operand in operands]
    if sign in _CALLS:
        return f"{sign}({', '.join(parts)})"
    text = f"{parts[1]} if {parts[0]} else {parts[2]}" if sign == "if" else f" {sign} ".join(parts)
    return f"({text})" if is_operand else text
