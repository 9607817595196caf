"""Activations that exporters spell out in several ONNX nodes."""

from collections.abc import Mapping
from math import sqrt
from typing import Any

import numpy as np

from cubecut.exact.models.onnx.nodes import operation

Pattern = str | float | tuple[Any, ...]
"""``"x"`` for the argument, a constant, or an operation with the patterns of its inputs."""

_ERF = ("Erf", ("Div", "x", sqrt(2)))
_ACTIVATIONS: list[tuple[str, Pattern]] = [
    ("silu", ("Mul", "x", ("Sigmoid", "x"))),
    ("mish", ("Mul", "x", ("Tanh", ("Softplus", "x")))),
    ("gelu", ("Mul", ("Mul", "x", ("Add", _ERF, 1.0)), 0.5)),
    ("gelu", ("Mul", ("Mul", "x", 0.5), ("Add", _ERF, 1.0))),
    ("gelu", ("Mul", "x", ("Mul", ("Add", _ERF, 1.0), 0.5))),
    # Attention guards its softmax so. As x stays in the network, a proof shows that it is no NaN.
    ("linear", ("Where", ("IsNaN", "x"), 0.0, "x")),
]


class Patterns:
    def __init__(self, producers: Mapping[str, Any], constants: Mapping[str, Any]) -> None:
        self._producers, self._constants = producers, constants

    def activation(self, value: str) -> tuple[str, str] | None:
        """The activation that gives this value, and its argument."""
        matches = ((name, self._argument(pattern, value)) for name, pattern in _ACTIVATIONS)
        return next(((name, x) for name, x in matches if x), None)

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
            is_equal = constant.shape in ((), (1,)) and constant.item() == _rounded(
                pattern, constant
            )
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


def _rounded(number: float, like: Any) -> float | None:
    return float(like.dtype.type(number)) if like.dtype.kind == "f" else None
