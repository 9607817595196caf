"""From a sheet to a target, with the reading that was used."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from itertools import product
from operator import or_

import numpy as np

from cubecut.exact.files.lines import Selection
from cubecut.exact.files.tables import cells
from cubecut.exact.files.tables.bit_strings import with_single_bits
from cubecut.exact.files.tables.classes import Targets, several_classes, targets_of
from cubecut.exact.files.tables.roles import Roles, named, roles_of
from cubecut.exact.files.tables.sheet import Sheet, SheetColumn
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.geometry.coding import Coding
from cubecut.exact.geometry.function import of_sides
from cubecut.exact.notation.functions import numeric_rows
from cubecut.exact.targets.rows import Contradiction, stacked, table_target, written_out
from cubecut.exact.targets.target import Target
from cubecut.runtime.errors import BadInput, argument, brief, require_integer

_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}")


def read_table(sheet: Sheet, name: str, selection: Selection) -> Target:
    sheet, strings = with_single_bits(sheet, selection)
    sheet, roles = _without_gaps(sheet, roles_of(sheet, selection), selection.missing)
    X = _numbers(sheet, roles.inputs)
    may_split = selection.takes_all and selection.positive is None and len(roles.targets) == 1
    classes = several_classes(sheet, roles.targets[0]) if may_split else []
    last = [column for column in sheet.columns if column not in roles.labels][-1]
    tables, meanings = [], []
    positives: Sequence[str | int | None] = classes if classes else (selection.positive,)
    for column, positive in product(roles.targets, positives):
        targets, label = targets_of(sheet, column, positive), name
        if roles.outputs != [last]:
            label += f", output {column.name or roles.outputs.index(column) + 1}"
        own_name = f"{label}, class {positive}" if classes else label
        tables.append(_table(sheet, roles, X, column, targets, own_name))
        meanings.append(f"{column} ({targets.meaning})" if targets.meaning else str(column))
    if classes:
        meanings = [f"{roles.targets[0]} (classes in the order {', '.join(classes)})"]
    reading = " ".join([_reading(roles, meanings, strings), *sheet.notes])
    return stacked(tables, label if classes else None).read_as(reading)


def _without_gaps(sheet: Sheet, roles: Roles, missing: str | None) -> tuple[Sheet, Roles]:
    """Rows with ? as an input are left out, or stand for both values."""
    gappy = [column for column in roles.inputs if "?" in column.distinct]
    if not gappy:
        return sheet, roles
    if missing is None:
        why = (
            f"is a missing value; leave such rows out with {argument('missing', 'skip')}, or let "
            f"them stand for both values with {argument('missing', 'either')}"
        )
        raise sheet.error(min(gappy, key=lambda column: column.cells.index("?")), "?", why)
    if missing == "skip":
        rows = {row for column in gappy for row, cell in enumerate(column.cells) if cell == "?"}
        filled = sheet.without(rows, "for a missing input")
    else:
        either = {c: replace(c, cells=["-" if x == "?" else x for x in c.cells]) for c in gappy}
        filled = replace(sheet, columns=[either.get(column, column) for column in sheet.columns])
    new = dict(zip(sheet.columns, filled.columns, strict=True))
    groups = (roles.inputs, roles.targets, roles.outputs, roles.labels)
    inputs, targets, outputs, labels = ([new[column] for column in group] for group in groups)
    return filled, Roles(inputs, targets, outputs, labels)


def _table(
    sheet: Sheet, roles: Roles, X: Floats, column: SheetColumn, targets: Targets, name: str
) -> Target:
    y = np.array(list(map(targets.of_cell.__getitem__, column.cells)), float)
    names = tuple(each.name or f"x{j}" for j, each in enumerate(roles.inputs, 1))
    if len(set(names)) < len(names):
        raise BadInput(f"the header repeats a name: {brief(names)}")
    rows = np.flatnonzero(~np.isnan(y))
    try:
        if np.isnan(X).any():
            data = _from_terms(sheet, roles, X, y, name, names)
        else:
            given = numeric_rows(X[rows], y[rows])
            data = table_target(*given, name, names, place=lambda row: sheet.place(rows[row]))
    except Contradiction as error:
        raise BadInput(
            f"{error}, with the inputs {named(roles.inputs)}; if the target is not {column}, "
            f"name it with {argument('output')}, or the inputs with {argument('columns')}"
        ) from None
    return replace(
        data, columns=(replace(data.columns[0], positive=targets.positive, labels=targets.labels),)
    )


def _reading(roles: Roles, targets: list[str], strings: list[SheetColumn]) -> str:
    parts = [
        f"inputs {named(roles.inputs)}",
        f"target{'s' * (len(targets) > 1)} {', '.join(targets)}",
    ]
    if strings:
        parts.append(f"bit strings in {named(strings)}, from the left")
    if others := [column for column in roles.outputs if column not in roles.targets]:
        parts.append(f"not used: {named(others)}")
    if roles.labels:
        parts.append(f"row labels or remarks: {named(roles.labels)}")
    return "; ".join(parts) + "."


def _numbers(sheet: Sheet, inputs: list[SheetColumn]) -> Floats:
    """NaN stands for an input that may be either."""
    is_boolean = all(cells.is_boolean(cell) for column in inputs for cell in column.distinct)
    with suppress(ValueError):  # the usual case, and much faster
        if not any(re.search("[^-+.0-9eE]", "".join(column.cells)) for column in inputs):
            X = np.array([list(map(float, column.cells)) for column in inputs]).T.copy()
            if np.isfinite(X).all():
                return X
    known: dict[str, float] = {}
    marks: dict[str, tuple[SheetColumn, str]] = {}
    for column in inputs:
        for cell in column.distinct:
            if (value := cells.number(cell)) is None and not is_boolean and cells.is_boolean(cell):
                marks.setdefault("either", (column, cell))
            elif value is None and not is_boolean:
                why = "is not a number"
                if cell[:1].isalpha() and not cells.is_meant_as_value(cell):
                    why += f"; if this is no input, see {argument('columns')}"
                raise sheet.error(column, cell, why)
            known[cell] = np.nan if value is None else value
            mark = "grouped" if _GROUPED.fullmatch(cells.plain(cell)) else re.sub("[^.,]", "", cell)
            marks.setdefault(mark, (column, cell))
    if "either" in marks:
        raise sheet.error(*marks["either"], "is not a number")
    if "grouped" in marks and "," not in marks:
        raise sheet.error(
            *marks["grouped"], "may have a decimal or a thousands comma; write it without"
        )
    if "," in marks and "." in marks:
        column, cell = marks["."]
        raise sheet.error(
            *marks[","], f"has a decimal comma, and {sheet.place(column.cells.index(cell))} a point"
        )
    return np.array([list(map(known.__getitem__, column.cells)) for column in inputs]).T.copy()


def _from_terms(
    sheet: Sheet, roles: Roles, X: Floats, y: Floats, name: str, names: tuple[str, ...]
) -> Target:
    """A row stands for every corner that it fits, and each of those is one sample."""
    n = require_integer(
        "the number of inputs, where one may be either,", len(names), 1, cube.MAX_INPUTS
    )
    if (X == 0).any() and (X == -1).any():
        raise BadInput("the inputs mix 0 and -1; write false in one way")
    terms = cells.terms([column.cells for column in roles.inputs])
    sides = [np.flatnonzero(y == target).tolist() for target in (0, 1)]
    zeros, ones = (
        reduce(or_, map(cube.subcube, {terms[row] for row in rows}), 0) for rows in sides
    )
    if clash := zeros & ones:
        fitting = (
            next(r for r in rows if cube.subcube(terms[r]) & clash & -clash) for rows in sides
        )
        raise Contradiction(*map(sheet.place, sorted(fitting)))
    function = of_sides(n, ones, zeros, name, names)
    coding = Coding.SIGNS if (X == -1).any() else Coding.BITS
    return written_out(Target.of(function).in_coding(coding))
