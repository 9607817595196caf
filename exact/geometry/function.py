"""Boolean functions on the cube, with don't-cares."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.geometry import cube
from cubecut.exact.geometry.power import CornerCounts, HasPower, no_power
from cubecut.runtime.errors import BadInput, brief, counted, require_integer

_LONGEST_SHOWN_TABLE = 70


@dataclass(frozen=True, repr=False)
class BooleanFunction(HasPower):
    """Bit i of `table` is the target at corner i. Corners in `dont_care` have none.

    Build one with `boolean_function`. Names do not count in comparisons.
    """

    n: int
    table: int
    dont_care: int = 0
    name: str | None = field(default=None, compare=False)
    input_names: tuple[str, ...] = field(default=(), compare=False)
    reading: str | None = field(default=None, compare=False)
    """How its file was understood, where there was a choice."""

    def __post_init__(self) -> None:
        if isinstance(self.n, str):
            raise BadInput("BooleanFunction takes n and a table; for text, use boolean_function")
        if isinstance(self.n, int) and self.n > cube.MAX_COUNTED_INPUTS:
            raise BadInput(
                f"BooleanFunction(n, table) takes the number of inputs first, and it must be "
                f"from 1 to {cube.MAX_COUNTED_INPUTS}, not {brief(self.n)}"
            )
        n = require_integer("the number of inputs", self.n, 1, cube.MAX_COUNTED_INPUTS)
        table = require_integer("the table", self.table, 0)
        dont_care = require_integer("dont_care", self.dont_care, 0)
        if (table | dont_care).bit_length() > 1 << n:
            raise BadInput(f"the table has more than the {1 << n} bits of {counted(n, 'input')}")
        names = tuple(self.input_names) or cube.default_names(n)
        if len(names) != n or len(set(names)) != n:
            raise BadInput(f"{counted(n, 'input')} need {n} different names, not {list(names)}")
        clean = {"n": n, "table": table & ~dont_care, "dont_care": dont_care, "input_names": names}
        for key, value in clean.items():
            object.__setattr__(self, key, value)

    @cached_property
    def specified(self) -> int:
        """The mask of the corners that have a target."""
        return cube.everywhere(self.n) ^ self.dont_care

    @cached_property
    def zeros(self) -> int:
        """The mask of the corners with target 0."""
        return self.specified ^ self.table

    @cached_property
    def edges_required(self) -> int:
        """How many edges join specified corners with different targets."""
        return cube.count_edges(self.n, self.table, self.zeros)

    @property
    def requires_every_edge(self) -> bool:
        """True for the parity of all inputs, and for its complement."""
        return self.edges_required == self.n << (self.n - 1)

    @property
    def is_constant(self) -> bool:
        return not (self.table and self.zeros)

    @cached_property
    def tally(self) -> CornerCounts:
        if self.dont_care:
            raise no_power(self.label, "it has don't-cares")
        inputs = range(self.n)
        ones_with = tuple((self.table & cube.upper_face(self.n, j)).bit_count() for j in inputs)
        swings = tuple(self.required_along(j).bit_count() for j in inputs)
        return CornerCounts(self.table.bit_count(), ones_with, swings)

    def __call__(self, *x: int) -> int | None:
        """The target at a corner, given as -1/+1 or 0/1; None for a don't-care."""
        if len(x) != self.n or not set(x) <= {-1, 0, 1}:
            raise BadInput(f"a corner has {self.n} coordinates, -1/+1 or 0/1; {x} is none")
        number = cube.corner_number(x)
        return None if self.dont_care >> number & 1 else self.table >> number & 1

    def arrays(self) -> tuple[NDArray[np.int8], NDArray[np.int8]]:
        """`(X, y)`: the specified corners as -1/+1 rows, and their 0/1 targets."""
        numbers = np.flatnonzero(cube.to_flags(self.n, self.specified))
        targets = cube.to_flags(self.n, self.table)[numbers]
        return cube.coordinates(self.n, numbers), targets.astype(np.int8)

    def required_along(self, j: int) -> int:
        """The lower ends of the required edges along input j, counted from 0."""
        return cube.edges_along(self.n, j, self.table, self.zeros)

    def required_edges(self) -> Iterator[tuple[int, int]]:
        """The required edges, as pairs of corner numbers."""
        for j in range(self.n):
            for lower in cube.members(self.required_along(j)):
                yield lower, lower | 1 << j

    def uses(self, j: int) -> bool:
        """Do the two faces of input j (from 0) differ, be it only in their don't-cares?"""
        differences = (
            cube.edges_along(self.n, j, mask, cube.everywhere(self.n) ^ mask)
            for mask in (self.table, self.dont_care)
        )
        return any(differences)

    def on_face(self, face: Sequence[int]) -> "BooleanFunction":
        """The function of the inputs that `face` marks 0, with the others fixed at -1 or +1."""
        index = tuple(slice(None) if fixed == 0 else int(fixed > 0) for fixed in reversed(face))
        table, dont_care = (
            cube.to_mask(cube.to_flags(self.n, mask).reshape((2,) * self.n)[index]) if mask else 0
            for mask in (self.table, self.dont_care)
        )
        return BooleanFunction(list(face).count(0), table, dont_care)

    def with_inputs(self, n: int) -> "BooleanFunction":
        """The same function with unused inputs added, up to n in all."""
        if require_integer("n", n, 1, cube.MAX_COUNTED_INPUTS) < self.n:
            raise BadInput(f"{self.label} has {counted(self.n, 'input')}, so n cannot be {n}")
        table, dont_care = self.table, self.dont_care
        for j in range(self.n, n):
            table |= table << (1 << j)
            dont_care |= dont_care << (1 << j)
        unused = [
            name for name in cube.default_names(2 * n)[self.n :] if name not in self.input_names
        ]
        names = (*self.input_names, *unused[: n - self.n])
        return BooleanFunction(n, table, dont_care, self.name, names, self.reading)

    @property
    def table_text(self) -> str:
        """The truth table as it is typed: hexadecimal, or binary with - for don't-cares."""
        if self.n > 1 and not self.dont_care:
            return f"0x{self.table:0{(1 << self.n) // 4}x}"
        ones, open_ = (f"{mask:0{1 << self.n}b}" for mask in (self.table, self.dont_care))
        return "0b" + "".join(
            "-" if skip == "1" else bit for bit, skip in zip(ones, open_, strict=True)
        )

    @property
    def _short_table(self) -> str:
        text = self.table_text
        return text if len(text) <= _LONGEST_SHOWN_TABLE else f"{text[:18]}..."

    @property
    def label(self) -> str:
        return self.name or self._short_table

    def to_json(self) -> dict[str, object]:
        names = list(self.input_names)
        return {
            "n": self.n,
            "table": self.table_text,
            "name": self.name,
            "input_names": names,
            "reading": self.reading,
        }

    def __str__(self) -> str:
        inputs = counted(self.n, "input")
        if self.input_names != cube.default_names(self.n):
            inputs += f" ({', '.join(self.input_names)})"
        parts = [inputs, f"table {self._short_table}"]
        if self.dont_care:
            parts.append(counted(self.dont_care.bit_count(), "don't-care"))
        parts.append(f"{self.edges_required} of {self.n << (self.n - 1)} edges required")
        return (f"{self.name}: " if self.name else "") + ", ".join(parts)

    @property
    def echo(self) -> str:
        """What an answer opens with."""
        return with_reading(str(self), self.reading)

    def __repr__(self) -> str:
        return f"BooleanFunction({self.label!r}, n={self.n})"


def with_reading(summary: str, reading: str | None) -> str:
    return f"{summary}\nRead as: {reading}" if reading else summary


def parity(n: int, inputs: Sequence[int] | None = None) -> BooleanFunction:
    """y = (1 - product)/2 over `inputs` (counted from 0; by default all)."""
    table = 0
    for j in range(n) if inputs is None else inputs:
        table ^= cube.everywhere(n) ^ cube.upper_face(n, j)
    return BooleanFunction(n, table, name=f"parity:{n}" if inputs is None else None)


def of_sides(
    n: int, ones: int, zeros: int, name: str | None = None, input_names: tuple[str, ...] = ()
) -> BooleanFunction:
    """All other corners are don't-cares."""
    return BooleanFunction(n, ones, cube.everywhere(n) ^ ones ^ zeros, name, input_names)


def signs_of(function: BooleanFunction) -> NDArray[np.int8]:
    """At each corner +1 or -1, or 0 for a don't-care."""
    ones, zeros = (cube.to_flags(function.n, side) for side in (function.table, function.zeros))
    return ones.astype(np.int8) - zeros.astype(np.int8)
