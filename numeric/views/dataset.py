"""`Dataset`: a target with one output, as rows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from cubecut.exact import BooleanFunction
from cubecut.exact.domains import Rows
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.geometry.coding import Coding
from cubecut.exact.targets import alignment
from cubecut.exact.targets.rows import column_of
from cubecut.exact.targets.target import Point, Target
from cubecut.numeric.views.forwarding import Forwarded
from cubecut.runtime.errors import counted, require_integer


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Rows `X` with targets `y`. Build one with `dataset`.

    On the cube, `function` is set, and `inputs` says whether X holds -1/+1 (``pm1``) or 0/1
    (``01``). `given_rows` is False if X was merely written out from a function, in which case a
    network's own coding prevails.
    """

    X: Floats
    y: cube.Flags
    name: str
    input_names: tuple[str, ...]
    function: BooleanFunction | None = None
    inputs: str | None = None
    given_rows: bool = True
    reading: str | None = None
    """How its file was understood, where there was a choice."""
    positive: str | None = None
    """The class that counts as 1, if its file has classes."""
    held_out_of: str | None = None
    """If these are the rows that a holdout left, the name of all of them."""

    n = Forwarded[int]()
    noun = Forwarded[str]()
    echo = Forwarded[str]()

    def __post_init__(self) -> None:
        self.X.setflags(write=False)
        self.y.setflags(write=False)

    @cached_property
    def model(self) -> Target:
        rows = Rows(self.X, Coding(self.inputs) if self.inputs else None, self.input_names)
        columns = (column_of(self.name, self.y, self.positive),)
        if self.function is None:
            target = Target(rows, columns=columns)
        else:
            target = Target.of(self.function).named(self.name).in_coding(self.inputs)
            if self.given_rows:
                target = replace(target, domain=rows, columns=columns)
        reading = self.reading or (self.function.reading if self.function else None)
        return replace(target.read_as(reading), held_out_of=self.held_out_of)

    def __len__(self) -> int:
        return len(self.y)

    def point(self, row: Floats) -> Point:
        """A row as results show it: integers on the cube."""
        return self.model.point(row)

    def text(self, point: Point) -> str:
        return self.model.text(point)

    def same_samples(self, other: "Dataset") -> bool:
        return self.n == other.n and alignment.same_samples(self.model, other.model)

    def ordered_like(self, names: Sequence[str]) -> "Dataset":
        """With its inputs in that order, if they have those very names."""
        return dataset_view(alignment.ordered_like(self.model, names))

    def read_as(self, reading: str | None) -> "Dataset":
        return dataset_view(self.model.read_as(reading))

    def with_inputs(self, n: int) -> "Dataset":
        """With unused inputs added, up to n in all."""
        if n == self.n:
            return self
        wider = self.model.with_inputs(n)
        require_integer("n", n, 1, cube.MAX_INPUTS)
        return dataset_view(wider)

    def rows_shared_with(self, others: Iterable["Dataset"]) -> int:
        return alignment.rows_shared(self.model, [other.model for other in others])

    def in_coding(self, inputs: str | None) -> "Dataset":
        return dataset_view(self.model.in_coding(inputs))

    def summary(self) -> dict[str, Any]:
        return self.model.to_json() | {"samples": len(self), "inputs": self.inputs}

    def __str__(self) -> str:
        return str(self.model)

    def __repr__(self) -> str:
        return f"Dataset({self.name!r}, {counted(len(self), self.noun)}, n={self.n})"


def has_dataset_form(target: Target) -> bool:
    return len(target.names) == 1 and target.is_listable


def dataset_view(target: Target) -> Dataset:
    """Of a target with one output, whose rows can be listed."""
    X, wanted = target.arrays()
    view = Dataset(
        X,
        wanted[:, 0] > 0,
        target.name,
        target.input_names,
        target.function,
        target.coding,
        given_rows=bool(target.columns),
        reading=target.reading,
        positive=target.columns[0].positive if target.columns else None,
        held_out_of=target.held_out_of,
    )
    vars(view)["model"] = target
    return view
