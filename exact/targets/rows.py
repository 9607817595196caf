"""Targets that are given row by row: building them, and taking their rows apart."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from cubecut.exact.domains import Rows, corner_numbers
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.geometry.coding import Coding
from cubecut.exact.geometry.function import BooleanFunction
from cubecut.exact.targets.target import Column, Target
from cubecut.proofs.checker.outputs import MAX_INPUTS
from cubecut.runtime.errors import BadInput, require_integer

MAX_ROWS, _MOST_IN_TABLES = 1 << 22, 1 << 28
Place = Callable[[int], str]
"""Names a row, counted from 0, in a message."""


class Contradiction(BadInput):
    def __init__(self, first: str, second: str) -> None:
        super().__init__(f"{first} and {second} give one corner different targets")


def numbered_row(row: int) -> str:
    return f"row {row + 1}"


def truth_table(X: Floats, y: cube.Flags, place: Place = numbered_row) -> BooleanFunction:
    """For rows that are corners. Those that are missing become don't-cares."""
    n = X.shape[1]
    seen, first, group = np.unique(corner_numbers(X), return_index=True, return_inverse=True)
    if (clashes := np.flatnonzero(y != y[first[group]])).size:
        later = int(clashes[0])
        earlier = int(first[group[later]])
        raise Contradiction(place(earlier), place(later))
    table, dont_care = np.zeros(1 << n, bool), np.ones(1 << n, bool)
    table[seen], dont_care[seen] = y[first], False
    return BooleanFunction(n, cube.to_mask(table), cube.to_mask(dont_care))


def table_target(
    X: Floats,
    y: cube.Flags,
    name: str,
    input_names: tuple[str, ...] = (),
    *,
    place: Place = numbered_row,
) -> Target:
    """One output. Rows of -1/+1 or of 0/1, with up to 20 inputs, are taken as corners."""
    require_integer("the number of rows", len(X), 1, MAX_ROWS)
    n = X.shape[1]
    coding = Coding.of(X) if n <= cube.MAX_INPUTS else None
    rows = Rows(X, coding, input_names or cube.default_names(n))
    return on_rows(rows, [column_of(name, y)], place)


def column_of(name: str, y: cube.Flags, positive: str | None = None) -> Column:
    return Column(name, np.where(y, 1, -1).astype(np.int8), positive)


def on_rows(rows: Rows, columns: Sequence[Column], place: Place = numbered_row) -> Target:
    """With truth tables too, if the rows are corners of a cube that can be listed."""
    if not (rows.coding and rows.is_listable) or len(columns) << rows.n > _MOST_IN_TABLES:
        return Target(rows, columns=tuple(columns))
    outputs = []
    for column in columns:
        table = truth_table(*rows_with_target(rows, column), place)
        labels = {"name": column.name, "input_names": rows.input_names, "reading": column.reading}
        outputs.append(replace(table, **labels))  # type: ignore[arg-type]
    return Target(rows, tuple(range(rows.n)), tuple(outputs), tuple(columns))


def as_corners(target: Target) -> Target:
    """Rows of 0/1 or -1/+1 count as corners for a proof, however many inputs they have."""
    rows = target.rows
    if rows is None or target.is_boolean or rows.n > MAX_INPUTS:
        return target
    rows = replace(rows, coding=rows.coding or Coding.of(rows.X))
    if rows.coding is None:
        return target
    places = rows.places(rows.X)
    for column in target.columns:
        if len(np.intersect1d(places[column.wanted > 0], places[column.wanted < 0])):
            return target  # data that contradicts itself can only be scored
    return replace(target, domain=rows)


def rows_with_target(rows: Rows, column: Column) -> tuple[Floats, cube.Flags]:
    """`(X, y)` for one output, in the order in which they were given."""
    if column.wanted.all():
        return rows.X, column.wanted > 0
    has_target = column.wanted != 0
    return rows.X[has_target], column.wanted[has_target] > 0


def written_out(target: Target) -> Target:
    """The same target, with its corners as listed rows."""
    return target if target.rows else at_rows(target, target.arrays()[0])


def at_rows(target: Target, X: Floats) -> Target:
    """A Boolean target at these corners alone."""
    columns = [
        Column(name, wanted, reading=target.reading)
        for name, wanted in zip(target.names, target.at(X).T, strict=True)
    ]
    rows = Rows(X, target.coding, target.input_names)
    return replace(on_rows(rows, columns), classes_of=target.classes_of)


def stacked(parts: Sequence[Target], classes_of: str | None = None) -> Target:
    """The outputs of targets that have the same inputs. Each keeps its own rows."""
    first = parts[0]
    outputs = tuple(output for part in parts for output in part.outputs)
    if len(parts) == 1 or not first.rows:
        return replace(first, outputs=outputs, classes_of=classes_of)
    tables = [part.rows.X for part in parts if part.rows]
    columns = [column for part in parts for column in part.columns]
    rows = first.rows
    if not all(np.array_equal(X, rows.X) for X in tables[1:]):
        X = np.vstack(tables)
        ends = np.cumsum([0, *map(len, tables)])
        columns = [
            replace(column, wanted=np.pad(column.wanted, (ends[i], len(X) - ends[i + 1])))
            for i, part in enumerate(parts)
            for column in part.columns
        ]
        codings = {part.coding for part in parts}
        rows = Rows(X, rows.coding if len(codings) == 1 else Coding.of(X), rows.input_names)
    if not (rows.coding and all(part.is_boolean for part in parts)):
        return Target(rows, columns=tuple(columns), classes_of=classes_of)
    return Target(rows, first.positions, outputs, tuple(columns), classes_of)
