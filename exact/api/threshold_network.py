"""`ThresholdNetwork`: a view of one hidden layer of steps and one output unit, as planes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from cubecut.exact.geometry import cube
from cubecut.exact.geometry.function import BooleanFunction
from cubecut.exact.geometry.hidden_layer import (
    codes_of,
    steps_from_json,
    steps_json,
    table_of,
    values_at,
)
from cubecut.exact.geometry.numbers import NumberLike
from cubecut.exact.geometry.plane import Plane, latex, padded, same_dimension
from cubecut.exact.networks.network import LayeredNetwork
from cubecut.exact.networks.shallow import hidden_planes, network_equations, output_planes
from cubecut.runtime.errors import BadInput, counted


@dataclass(frozen=True, repr=False)
class ThresholdNetwork:
    """Hidden units on -1/+1 inputs, and an output unit on their 0/1 values.

    `n` is needed only when there is no hidden unit.

    >>> xor = ThresholdNetwork([Plane([1, 1], 1), Plane([1, 1], -1)], Plane([2, -2], -1))
    >>> xor.code((1, -1)), xor(1, -1), xor.function.table_text
    ('10', 1, '0x6')
    """

    planes: Sequence[Plane]
    output: Plane
    n: int = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "planes", tuple(self.planes))
        object.__setattr__(self, "n", same_dimension(self.planes, self.n or None))
        if self.output.n != len(self.planes):
            units = counted(len(self.planes), "hidden unit")
            raise BadInput(f"w2 has {counted(self.output.n, 'weight')}, for {units}")

    @classmethod
    def from_json(cls, fields: Any, *, n: int = 0) -> "ThresholdNetwork":
        """From ``{"W1", "b1", "w2", "b2"}``. With ``"inputs": "01"``, the planes are converted."""
        planes, output = steps_from_json(fields)
        return cls(planes, output, 0 if planes else n)

    def to_json(self) -> dict[str, Any]:
        return steps_json(self.planes, self.output)

    @property
    def width(self) -> int:
        return len(self.planes)

    def code(self, x: Iterable[NumberLike]) -> str:
        """The hidden values at a point, h1 first."""
        point = tuple(x)
        return "".join(str(int(plane.is_on(point))) for plane in self.planes)

    def __call__(self, *x: NumberLike) -> int:
        return int(self.output.is_on(map(int, self.code(x))))

    def codes(self) -> cube.Flags:
        """The hidden values at all corners: one row for each, in order."""
        return codes_of(self.planes, self.n)

    @cached_property
    def function(self) -> BooleanFunction:
        """What the network computes on the cube."""
        return BooleanFunction(self.n, table_of(self.planes, self.output, self.n))

    @property
    def ties(self) -> tuple[tuple[int | None, cube.Corner], ...]:
        """Where a sum is exactly 0: the unit (from 1; None for the output), and the corner."""
        hidden = [(unit, x) for unit, plane in enumerate(self.planes, 1) for x in plane.ties]
        tied = np.flatnonzero(values_at(self.output, self.codes()) == 0).tolist()
        return (*hidden, *((None, cube.corner(self.n, number)) for number in tied))

    def mistakes(self, function: BooleanFunction) -> int:
        """The mask of the specified corners at which the network is wrong."""
        if function.n != self.n:
            raise BadInput(f"the network has {self.n} inputs, and {function.label} {function.n}")
        return (self.function.table ^ function.table) & function.specified

    def computes(self, function: BooleanFunction) -> bool:
        return not self.mistakes(function)

    def with_integers(self) -> "ThresholdNetwork":
        planes = [plane.with_integers() for plane in self.planes]
        return ThresholdNetwork(planes, self.output.with_integers(), self.n)

    def padded(self, inputs: Sequence[int], n: int) -> "ThresholdNetwork":
        """The network that reads these of n inputs (counted from 0), and ignores the others."""
        return ThresholdNetwork([padded(plane, inputs, n) for plane in self.planes], self.output, n)

    def equations(self, names: Sequence[str] | None = None) -> list[str]:
        return network_equations(LayeredNetwork.of_steps(self), names)

    def _repr_latex_(self) -> str:
        lines = [rf"h_{{{unit}}} &= [{latex(p, 'x')} > 0]" for unit, p in enumerate(self.planes, 1)]
        body = r" \\ ".join([*lines, f"y &= [{latex(self.output, 'h')} > 0]"])
        return rf"$\begin{{aligned}} {body} \end{{aligned}}$"

    def __str__(self) -> str:
        return "\n".join(self.equations())

    def __repr__(self) -> str:
        return f"ThresholdNetwork({self.n}-{self.width}-1)"


def threshold_view(network: LayeredNetwork) -> ThresholdNetwork:
    """Of a network with one hidden layer of steps, one output and no shortcuts, on -1/+1 inputs."""
    (output,) = output_planes(network)
    return ThresholdNetwork(hidden_planes(network), output, network.n)
