"""What each output of a network should be, on a domain."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.model import cube
from cubecut.exact.model.coding import Coding
from cubecut.exact.model.function import BooleanFunction, with_reading
from cubecut.exact.networks.activations import Floats
from cubecut.exact.networks.domains import Cube, Domain, Rows, Signs, corner_numbers
from cubecut.proofs.checker.networks.target import MAX_INPUTS, MAX_OUTPUTS
from cubecut.runtime.errors import BadInput, counted, listed, require_integer

Point = tuple[float, ...]
_MOST_OUTPUTS_NAMED, _MOST_INPUTS_NAMED, _LONGEST_POINT = 24, 8, 24


@dataclass(frozen=True, eq=False)
class Column:
    """One output's answer at each of the listed rows, with 0 where a row has none."""

    name: str
    wanted: Signs
    positive: str | None = None
    """The class that counts as 1, if its file has classes."""
    reading: str | None = None


@dataclass(frozen=True, repr=False)
class Target:
    """On corners, each of the `outputs` is a truth table of the inputs at `positions`, from 0.

    On listed rows, each output has one of the `columns`. Boolean rows of up to 20 inputs have both,
    and the corners that they lack are don't-cares.
    """

    domain: Domain
    positions: tuple[int, ...] = ()
    outputs: tuple[BooleanFunction, ...] = ()
    columns: tuple[Column, ...] = ()
    classes_of: str | None = None
    """If the outputs are the classes of one column, the name of that."""
    held_out_of: str | None = None
    """If these are the rows that a holdout left, the name of all of them."""

    def __post_init__(self) -> None:
        if self.is_boolean:
            require_integer("n", self.n, self.positions[-1] + 1, MAX_INPUTS)
        require_integer("the number of outputs", len(self.outputs or self.columns), 1, MAX_OUTPUTS)

    @classmethod
    def of(cls, function: BooleanFunction) -> "Target":
        return cls(Cube(function.n), tuple(range(function.n)), (function,))

    @property
    def n(self) -> int:
        return self.domain.n

    @property
    def coding(self) -> Coding | None:
        return self.domain.coding

    @property
    def is_boolean(self) -> bool:
        """Has it truth tables? Proofs and minima are about those."""
        return bool(self.outputs)

    @property
    def rows(self) -> Rows | None:
        """Its domain, if that is a list of rows."""
        return self.domain if isinstance(self.domain, Rows) else None

    @property
    def is_listable(self) -> bool:
        """Has it `arrays`?"""
        return bool(self.columns) or self.domain.is_listable

    @property
    def has_classes(self) -> bool:
        return self.classes_of is not None

    @property
    def function(self) -> BooleanFunction | None:
        """Its truth table over all inputs, if it has one output and few enough inputs."""
        has_one = len(self.outputs) == 1 and self.domain.is_listable
        return self.functions[0] if has_one else None

    @cached_property
    def functions(self) -> tuple[BooleanFunction, ...]:
        """Over all n inputs, which must be few enough to list."""
        everything = tuple(range(require_integer("n", self.n, 1, cube.MAX_INPUTS)))
        return tuple(spread(f, self.positions, everything, self.input_names) for f in self.outputs)

    @cached_property
    def support(self) -> tuple[int, ...]:
        """The inputs that it depends on, from 0."""
        return tuple(
            j for i, j in enumerate(self.positions) if any(f.uses(i) for f in self.outputs)
        )

    @cached_property
    def reduced(self) -> "Target":
        """With tables over its support alone, or for a constant over one input."""
        kept = self.support or self.positions[:1]
        if kept == self.positions:
            return self
        face = [0 if j in kept else -1 for j in self.positions]
        names = tuple(self.input_names[j] for j in kept)
        outputs = (
            replace(f.on_face(face), name=name, input_names=names, reading=f.reading)
            for name, f in zip(self.names, self.outputs, strict=True)
        )
        return replace(self, positions=kept, outputs=tuple(outputs))

    @cached_property
    def signs(self) -> Signs:
        """A row for each corner of the `positions`, and a column for each output."""
        columns = [
            cube.to_flags(f.n, f.table).astype(np.int8) - cube.to_flags(f.n, f.zeros)
            for f in self.outputs
        ]
        return np.stack(columns, axis=1)

    def at(self, X: NDArray[Any]) -> Signs:
        """The targets for rows of -1/+1 or 0/1."""
        return self.signs[corner_numbers(X[:, self.positions])]

    def on_face(self, face: Signs) -> Signs:
        """An axis for each free one of the `positions`, last first, then one for the outputs."""
        index = tuple(int(face[j] > 0) if face[j] else slice(None) for j in self.positions[::-1])
        return self.signs.reshape((2,) * len(index) + (-1,))[index]

    @property
    def is_complete(self) -> bool:
        return self.is_boolean and not any(output.dont_care for output in self.outputs)

    def inputs_with_target(self, output: int | None) -> int:
        """How many corners have one for that output, or for any."""
        specified = self.signs.any(axis=1) if output is None else self.signs[:, output]
        return int(np.count_nonzero(specified)) << self.n - len(self.positions)

    def corners(self) -> Signs:
        """All that have a target, in order."""
        corners = self.domain.corners(self.domain.whole)
        return corners if self.is_complete else corners[self.at(corners).any(axis=1)]

    def sample(self, count: int, random: np.random.Generator) -> Signs:
        """Corners that have a target, drawn independently."""
        corners = self.domain.sample(count, random)
        if not self.columns:  # any corner of a cube may be a don't-care
            numbers = random.choice(np.flatnonzero(self.signs.any(axis=1)), count)
            corners[:, self.positions] = cube.coordinates(len(self.positions), numbers)
        return corners

    def arrays(self) -> tuple[Floats, Signs]:
        """Its rows as a network takes them, and a column of -1, +1 or 0 for each output.

        Training adds the rows up in this order, so it is part of what makes a run repeat.
        """
        return self._arrays

    @cached_property
    def _arrays(self) -> tuple[Floats, Signs]:
        if self.rows:
            X = self.rows.X
            wanted = np.stack([column.wanted for column in self.columns], axis=1)
        else:
            assert self.coding
            X = self.coding.rows(self.corners())
            wanted = self.at(X)
        has_target = wanted.any(axis=1)
        if not has_target.all():
            X, wanted = X[has_target], wanted[has_target]
        if wanted.all():
            return X, wanted
        # Outputs that have different rows share those that they have in common.
        merged, places = np.unique(X, axis=0, return_inverse=True)
        answers = np.zeros((len(merged), wanted.shape[1]), np.int8)
        rows, outputs = np.nonzero(wanted)
        answers[places[rows], outputs] = wanted[rows, outputs]
        return merged, answers

    @property
    def row_count(self) -> int:
        return len(self.arrays()[0]) if self.columns else self.inputs_with_target(None)

    def only(self, outputs: slice) -> "Target":
        if len(self.names[outputs]) == len(self.names):
            return self
        return replace(
            self, outputs=self.outputs[outputs], columns=self.columns[outputs], classes_of=None
        )

    def in_coding(self, inputs: str | None) -> "Target":
        """For a network that takes corners so. None leaves it as it is."""
        if inputs is None or self.coding in (None, inputs):
            return self
        return replace(self, domain=self.domain.in_coding(Coding(inputs)))

    def with_inputs(self, n: int | None) -> "Target":
        """With unused inputs added, up to n in all."""
        if n is None or n == self.n:
            return self
        if not (self.is_boolean and self.coding):
            raise BadInput(f"{self.name} has {self.n} coordinates, so n cannot be {n}")
        if require_integer("n", n, 1) < self.n:
            raise BadInput(f"{self.name} has {counted(self.n, 'input')}, so n cannot be {n}")
        return replace(self, domain=Cube(n).in_coding(self.coding), columns=())

    def read_as(self, reading: str | None) -> "Target":
        outputs = tuple(replace(output, reading=reading) for output in self.outputs)
        columns = tuple(replace(column, reading=reading) for column in self.columns)
        return replace(self, outputs=outputs, columns=columns)

    def named(self, name: str) -> "Target":
        """For a target with one output."""
        if name == self.name:
            return self
        outputs = tuple(replace(output, name=name) for output in self.outputs)
        columns = tuple(replace(column, name=name) for column in self.columns)
        return replace(self, outputs=outputs, columns=columns)

    @property
    def reading(self) -> str | None:
        """How its file was understood, where there was a choice."""
        return (self.outputs or self.columns)[0].reading

    @property
    def names(self) -> list[str]:
        """Of the outputs."""
        if self.columns:
            return [column.name for column in self.columns]
        if self.domain.is_listable and not all(output.name for output in self.outputs):
            return [function.label for function in self.functions]
        return [output.label for output in self.outputs]

    @property
    def name(self) -> str:
        return listed(self.names) if self.classes_of is None else self.classes_of

    @cached_property
    def input_names(self) -> tuple[str, ...]:
        if self.rows:
            return self.rows.input_names
        own = dict(zip(self.positions, self.outputs[0].input_names, strict=True))
        first = 0 if "x0" in own.values() else 1
        taken = set(own.values())
        usual = [f"x{j + first}" for j in range(3 * self.n)]
        spare = (name for name in usual[self.n :] if name not in taken)
        return tuple(
            own.get(j) or (next(spare) if usual[j] in taken else usual[j]) for j in range(self.n)
        )

    @property
    def noun(self) -> str:
        """For one of its inputs."""
        return "corner" if self.is_boolean else "point"

    def point(self, row: Floats) -> Point:
        """A row as results show it: integers for a corner."""
        return tuple((row.astype(int) if self.is_boolean else row).tolist())

    def text(self, point: Sequence[float]) -> str:
        return point_text(point, self.coding)

    @property
    def everywhere(self) -> str:
        if not self.is_complete:
            return f"on the {self.inputs_with_target(None)} inputs that have a target"
        return f"on all {1 << self.n if self.n <= 12 else f'2^{self.n}'} inputs"

    @property
    def echo(self) -> str:
        """What an answer opens with."""
        return with_reading(str(self), self.reading)

    def __str__(self) -> str:
        """A line for each of the first outputs."""
        shown = slice(_MOST_OUTPUTS_NAMED)
        if not self.is_boolean:
            lines = list(map(self._points_text, self.columns[shown]))
        elif self.domain.is_listable:
            coded = ", as 0/1" if self.coding is Coding.BITS else ""
            lines = [f"{function}{coded}" for function in self.only(shown).functions]
        else:
            lines = [f"{output}; among {self.n} inputs in all" for output in self.outputs[shown]]
        return "\n".join(lines)

    def _points_text(self, column: Column) -> str:
        names = ", ".join(self.input_names[:_MOST_INPUTS_NAMED])
        if self.n > _MOST_INPUTS_NAMED:
            names += ", .."
        points = counted(int(np.count_nonzero(column.wanted)), "point")
        return (
            f"{column.name}: {points} in {counted(self.n, 'dimension')} ({names}), "
            f"{np.count_nonzero(column.wanted > 0)} with target 1"
        )

    def to_json(self) -> dict[str, Any]:
        """Beyond 20 inputs, the tables are over the inputs at `positions` alone, counted from 1."""
        tables, positions = self.outputs, self.positions
        if self.is_boolean and self.domain.is_listable:
            tables, positions = self.functions, tuple(range(self.n))
        functions = [f.to_json() | {"positions": [j + 1 for j in positions]} for f in tables]
        return {
            "n": self.n,
            "function": functions[0] if functions else None,
            "functions": functions,
            "reading": self.reading,
        }

    def __repr__(self) -> str:
        return f"Target({self.name!r}, n={self.n})"


def point_text(point: Sequence[float], coding: Coding | None = None) -> str:
    shown = point[:_LONGEST_POINT]
    parts = coding.texts(shown) if coding else [f"{x:.4g}" for x in shown]
    if len(point) > len(shown):
        parts.append("..")
    return f"({','.join(parts)})"


def spread(
    function: BooleanFunction, own: Sequence[int], wanted: Sequence[int], names: tuple[str, ...]
) -> BooleanFunction:
    """The function of the inputs `own` as one of the inputs `wanted`, which include them."""
    if len(own) == len(wanted):
        return function
    shape = [1 + (j in own) for j in reversed(wanted)]
    table, dont_care = (
        cube.to_mask(
            np.broadcast_to(cube.to_flags(function.n, mask).reshape(shape), (2,) * len(wanted))
        )
        for mask in (function.table, function.dont_care)
    )
    return BooleanFunction(len(wanted), table, dont_care, function.name, names, function.reading)
