"""Integer arithmetic in a domain's variables: at listed corners, or as a network of steps."""

import operator
import re
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.domains import Conditions
from cubecut.exact.geometry.arrays import Signs
from cubecut.exact.notation.grammar import located
from cubecut.exact.targets.gates import Gates, Sum
from cubecut.runtime.errors import BadInput, listed

Numbers = NDArray[Any]
"""Python's integers, or booleans."""
_MOST_BITS = 512
_OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "\N{MINUS SIGN}": operator.sub,
    "*": operator.mul,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
_RELATIONS = str.maketrans({"≤": "<=", "≥": ">=", "≠": "!="})
_FUNCTIONS: dict[str, Callable[..., Any]] = {"max": np.maximum, "min": np.minimum, "gcd": np.gcd}
_LINEAR = "only sums with constant factors, comparisons, and, or and not are read"


def is_truth_value(tree: Any) -> bool:
    """By its form, so that a number that happens to be 0 or 1 stays a number."""
    operands = [child for child in tree.children if hasattr(child, "data")]
    is_bitwise = tree.data == "operation" and tree.children[1] in ("&", "|", "^")
    if is_bitwise or tree.data in ("either", "both"):
        return all(map(is_truth_value, operands))
    return tree.data in ("comparison", "denial")


def comparisons(tree: Any) -> Iterator[tuple[Any, str, Any]]:
    """Each pair of a chain such as ``1 <= sum <= 3``."""
    operands, relations = tree.children[::2], tree.children[1::2]
    for left, relation, right in zip(operands, relations, operands[1:], strict=False):
        yield left, relation.translate(_RELATIONS), right


def weights_of(name: Any, domain: Conditions) -> dict[int, int]:
    """What a name stands for: a weight for each of some inputs, from 0."""
    for variable in domain.variables:
        if variable.name == name:
            return dict(enumerate(variable.weights, variable.first))
    if name == "sum":
        return dict.fromkeys(range(domain.n), 1)
    if re.fullmatch("x[1-9][0-9]{0,8}", name) and int(name[1:]) <= domain.n:
        return {int(name[1:]) - 1: 1}
    known = [*(variable.name for variable in domain.variables), "sum", f"x1..x{domain.n}"]
    raise BadInput(f"{located(name)} is none of {listed(known)}")


def evaluated(tree: Any, domain: Conditions, corners: Signs) -> Numbers:
    """As in Python, an operand is worked out only where it is needed."""
    kind, parts = tree.data, tree.children

    def value(part: Any, where: Any = slice(None)) -> Numbers:
        return evaluated(part, domain, corners[where])

    if kind == "number":
        return np.full(len(corners), int(parts[0]), object)
    if kind == "name":
        weights = weights_of(parts[0], domain)
        factors = np.array(list(weights.values()))
        return np.asarray((corners[:, list(weights)] > 0) @ factors).astype(object)
    if kind == "unary":
        operand = value(parts[1])
        return operand if parts[0] == "+" else ~operand if parts[0] == "~" else -operand
    if kind == "operation":
        return _operated(parts[1], value(parts[0]), value(parts[2]))
    if kind == "call":
        return _called(parts[0], list(map(value, parts[1:])))
    if kind == "denial":
        return np.asarray(value(parts[0]) == 0).astype(object)
    if kind == "comparison":
        each = [_OPERATIONS[sign](value(a), value(b)) for a, sign, b in comparisons(tree)]
        return np.asarray(np.all(each, axis=0)).astype(object)
    if kind == "choice":
        holds, found = value(parts[1]) != 0, np.zeros(len(corners), object)
        found[holds], found[~holds] = value(parts[0], holds), value(parts[2], ~holds)
        return found
    found = value(parts[0])
    for part in parts[1:]:
        goes_on = (found != 0) == (kind == "both")
        found[goes_on] = value(part, goes_on)
    return found


def _operated(sign: Any, left: Numbers, right: Numbers) -> Numbers:
    if sign in ("//", "%") and (right == 0).any():
        raise BadInput(f"{located(sign)} divides by 0 at some input")
    if sign in ("**", "<<", ">>") and ((right < 0) | (right > _MOST_BITS)).any():
        raise BadInput(f"{located(sign)} needs a number from 0 to {_MOST_BITS} on its right")
    size = int(abs(left).max(initial=0)).bit_length()
    if size * (right.max(initial=0) if sign == "**" else 1) > 8 * _MOST_BITS:
        raise BadInput(f"at {located(sign)}, the numbers grow too large")
    return np.asarray(_OPERATIONS[sign](left, right), object)


def _called(name: Any, operands: Sequence[Numbers]) -> Numbers:
    if name == "abs" and len(operands) == 1:
        return abs(operands[0])
    if name not in _FUNCTIONS or len(operands) < 2:
        raise BadInput(f"{located(name)} is none of abs(a), max(a, b), min(a, b) and gcd(a, b)")
    return reduce(_FUNCTIONS[name], operands)


def as_sum(tree: Any, domain: Conditions, gates: Gates) -> Sum:
    """The same value, for a domain that is too large to list."""
    kind, parts = tree.data, tree.children
    if kind == "number":
        return Sum({}, int(parts[0]))
    if kind == "name":
        return Sum({(0, j): weight for j, weight in weights_of(parts[0], domain).items() if weight})
    if kind == "comparison":
        return gates.all_of(
            [bit for each in comparisons(tree) for bit in _compared(*each, domain, gates)]
        )
    operands = [as_sum(part, domain, gates) for part in parts if hasattr(part, "data")]
    sign = next((part for part in parts if not hasattr(part, "data")), None)
    if kind == "denial":
        return gates.all_of(_is_zero(operands[0], gates))
    if is_truth_value(tree) and sign != "^":
        return gates.all_of(operands) if kind == "both" or sign == "&" else gates.any_of(operands)
    if kind in ("unary", "operation") and sign in ("+", "-", "\N{MINUS SIGN}"):
        *first, last = operands
        return Sum.of([*((1, each) for each in first), (1 if sign == "+" else -1, last)])
    constants = [np.array([each.constant], object) for each in operands if not each.weights]
    if kind == "operation" and len(constants) == 2:
        return Sum({}, int(_operated(sign, *constants)[0]))
    if sign == "*" and constants:
        return Sum.of([(constants[0][0], max(operands, key=lambda each: len(each.weights)))])
    place = "this" if sign is None else located(sign)
    raise BadInput(f"{place} needs a domain that can be listed; here {_LINEAR}")


def _compared(left: Any, relation: str, right: Any, domain: Conditions, gates: Gates) -> list[Sum]:
    """Bits that are all 1 just where it holds."""
    sign = -1 if "<" in relation else 1
    excess = Sum.of([(sign, as_sum(left, domain, gates)), (-sign, as_sum(right, domain, gates))])
    if relation == "==":
        return _is_zero(excess, gates)
    if relation == "!=":
        return [gates.all_of(_is_zero(excess, gates)).negation]
    return [gates.step(Sum.of([(1, excess)], int("=" in relation)))]


def _is_zero(z: Sum, gates: Gates) -> list[Sum]:
    return [gates.step(Sum.of([(sign, z)], 1)) for sign in (1, -1)]


def binary_digits(z: Sum, count: int, gates: Gates) -> list[Sum]:
    """Lowest first, for a sum from 0 to below 2^count."""
    digits = []
    for place in reversed(range(count)):
        digits.append(gates.step(Sum.of([(1, z)], 1 - (1 << place))))
        z = Sum.of([(1, z), (-(1 << place), digits[-1])])
    return digits[::-1]
