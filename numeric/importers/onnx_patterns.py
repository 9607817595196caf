"""What exporters spell out in several ONNX nodes: activations, and a classifier's labels."""

from collections.abc import Mapping
from math import isclose, sqrt
from typing import Any

import numpy as np

from cubecut.runtime.errors import BadInput

Pattern = str | float | tuple[Any, ...]
"""``"x"`` for the argument, a constant, or an operation with the patterns of its inputs."""

_ERF = ("Erf", ("Div", "x", sqrt(2)))
_ACTIVATIONS: list[tuple[str, Pattern]] = [
    ("silu", ("Mul", "x", ("Sigmoid", "x"))),
    ("mish", ("Mul", "x", ("Tanh", ("Softplus", "x")))),
    ("gelu", ("Mul", ("Mul", "x", ("Add", _ERF, 1.0)), 0.5)),
    ("gelu", ("Mul", ("Mul", "x", 0.5), ("Add", _ERF, 1.0))),
    ("gelu", ("Mul", "x", ("Mul", ("Add", _ERF, 1.0), 0.5))),
]
_BOTH_CLASSES = ("Concat", ("Sub", 1.0, "x"), "x")


def operation(node: Any) -> str:
    """One from elsewhere keeps its domain, so that it passes for no standard one."""
    is_standard = node.domain in ("", "ai.onnx", "ai.onnx.ml")
    return str(node.op_type) if is_standard else f"{node.domain}.{node.op_type}"


def attributes(node: Any) -> dict[str, Any]:
    from onnx.helper import get_attribute_value

    return {attribute.name: get_attribute_value(attribute) for attribute in node.attribute}


class Patterns:
    def __init__(self, producers: Mapping[str, Any], constants: Mapping[str, Any]) -> None:
        self._producers, self._constants = producers, constants

    def activation(self, value: str) -> tuple[str, str] | None:
        """The activation that gives this value, and its argument."""
        matches = ((name, self._argument(pattern, value)) for name, pattern in _ACTIVATIONS)
        return next(((name, x) for name, x in matches if x), None)

    def scores(self, output: str) -> tuple[str, bool, tuple[object, ...]]:
        """What an output comes from, whether it only names the largest, and by which labels."""
        value, labels = output, ()
        while self._made_by(value) in ("Cast", "Reshape", "Identity"):
            value = self._producers[value].input[0]
        if self._made_by(value) == "ArrayFeatureExtractor":
            table, value = self._producers[value].input
            labels = tuple(np.ravel(self._constants[table]).tolist())
        if is_choice := self._made_by(value) == "ArgMax":
            options = attributes(self._producers[value])
            if options.get("axis") not in (1, -1) or options.get("select_last_index"):
                raise BadInput("its ArgMax must give the first largest value of each row")
            output = self._producers[value].input[0]
        while self._made_by(output) in ("ZipMap", "Identity"):
            output = self._producers[output].input[0]
        positive = self._argument(_BOTH_CLASSES, output)
        if positive and self._made_by(positive) == "Sigmoid":
            return positive, False, labels
        return output, is_choice, labels if is_choice else ()

    def _made_by(self, value: str) -> str | None:
        return operation(self._producers[value]) if value in self._producers else None

    def _argument(self, pattern: Pattern, value: str) -> str | None:
        return next(
            (found.pop() for found in self._matches(pattern, value) if len(found) == 1), None
        )

    def _matches(self, pattern: Pattern, value: str) -> list[set[str]]:
        """For each way to match, the values that stand for x."""
        if isinstance(pattern, str):
            return [{value}]
        if isinstance(pattern, float):
            constant = self._constants.get(value, np.empty(0))
            is_equal = constant.size == 1 and isclose(constant.item(), pattern, rel_tol=2.0**-24)
            return [set()] if is_equal else []
        kind, *parts = pattern
        if self._made_by(value) != kind or len(inputs := self._producers[value].input) != len(
            parts
        ):
            return []
        matches = []
        for order in [inputs, inputs[::-1]] if kind in ("Add", "Mul") else [inputs]:
            found: list[set[str]] = [set()]
            for part, inner in zip(parts, order, strict=True):
                found = [a | b for a in found for b in self._matches(part, inner)]
            matches += found
        return matches
