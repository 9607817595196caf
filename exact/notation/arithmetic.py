"""Integer arithmetic in a domain's variables: as the checker's tree, or as a network of steps."""

import re
from collections.abc import Collection, Iterator, Mapping
from functools import reduce
from typing import Any

from numpy.typing import NDArray

from cubecut.exact.domains import Conditions
from cubecut.exact.geometry.arrays import Signs
from cubecut.exact.notation.grammar import located
from cubecut.exact.targets.gates import Gates, Sum
from cubecut.exact.targets.oracles import with_variables
from cubecut.proofs.checker.fields import MalformedCertificate
from cubecut.proofs.checker.networks.expressions import Expression, Undefined
from cubecut.runtime.errors import BadInput, listed

Numbers = NDArray[Any]
"""Exact integers."""
_RELATIONS = str.maketrans({"≤": "<=", "≥": ">=", "≠": "!="})
_FUNCTIONS = ("max", "min", "gcd")
_LINEAR = "only sums with constant factors, comparisons, and, or and not are read"


def is_truth_value(tree: Any, truths: Collection[str] = ()) -> bool:
    """By its form, so that a number that happens to be 0 or 1 stays a number.

    `truths` are the names that stand for truth values.
    """
    if tree.data == "name":
        return tree.children[0] in truths
    operands = [child for child in tree.children if hasattr(child, "data")]
    is_bitwise = tree.data == "operation" and tree.children[1] in ("&", "|", "^")
    if is_bitwise or tree.data in ("either", "both"):
        return all(is_truth_value(each, truths) for each in operands)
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


class Formula:
    """A parsed text as the checker's `tree`. It knows where in the text each operation stands.

    It also takes a finished tree. `concepts` are further names, each with its own tree.
    """

    def __init__(
        self, parsed: Any, domain: Conditions, concepts: Mapping[str, Any] | None = None
    ) -> None:
        self.domain, self.concepts = domain, concepts or {}
        self._places: dict[int, str] = {}
        self.tree = self._node(parsed) if hasattr(parsed, "data") else parsed

    def at(self, corners: Signs) -> Numbers:
        try:
            domain = with_variables(self.domain.n, self.domain.variables)
            return Expression(self.tree, domain).at(corners)
        except Undefined as error:
            raise BadInput(f"{self._places.get(id(error.node), 'it')} {error.reason}") from None
        except MalformedCertificate as error:
            raise BadInput(str(error)) from None

    def _node(self, parsed: Any) -> Any:
        kind, parts = parsed.data, parsed.children
        if kind == "number":
            return int(parts[0])
        if kind == "name":
            return self._named(parts[0])
        if kind == "comparison":
            each = [[sign, self._node(a), self._node(b)] for a, sign, b in comparisons(parsed)]
            return _chained("and", each)
        operands = [self._node(part) for part in parts if hasattr(part, "data")]
        if kind == "unary":
            return operands[0] if parts[0] == "+" else ["-", -int(parts[0] == "~"), operands[0]]
        if kind == "operation":
            node = [parts[1].replace("\N{MINUS SIGN}", "-"), *operands]
            self._places[id(node)] = located(parts[1])
            return node
        if kind == "call":
            return _called(parts[0], operands)
        if kind == "denial":
            return ["==", operands[0], 0]
        if kind == "choice":
            return ["if", operands[1], operands[0], operands[2]]
        return _chained("and" if kind == "both" else "or", operands)

    def _named(self, name: Any) -> Any:
        if name in self.concepts:
            return self.concepts[name]
        inputs = weights_of(name, self.domain)
        for variable in self.domain.variables:
            if variable.name == name:
                is_high = variable.kind == "bits" and variable.is_high_first
                return ["high_bits" if is_high else variable.kind, variable.name]
        return ["sum"] if name == "sum" else ["input", min(inputs) + 1]


def _chained(sign: str, operands: list[Any]) -> Any:
    return reduce(lambda left, right: [sign, left, right], operands)


def _called(name: Any, operands: list[Any]) -> Any:
    if name == "abs" and len(operands) == 1:
        return ["abs", operands[0]]
    if name not in _FUNCTIONS or len(operands) < 2:
        raise BadInput(f"{located(name)} is none of abs(a), max(a, b), min(a, b) and gcd(a, b)")
    return _chained(str(name), operands)


class NotLinear(BadInput):
    """It is no network of steps."""


def as_sum(tree: Any, domain: Conditions, gates: Gates) -> Sum:
    """The same value, in the inputs and in steps."""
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
    constants = [each.constant for each in operands if not each.weights]
    if kind == "operation" and len(constants) == 2:
        return Sum({}, int(Formula(tree, domain).at(domain.whole[None] + 1)[0]))
    if sign == "*" and constants:
        return Sum.of([(constants[0], max(operands, key=lambda each: len(each.weights)))])
    place = "this" if sign is None else located(sign)
    raise NotLinear(f"{place} gives no linear condition; here {_LINEAR}")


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
