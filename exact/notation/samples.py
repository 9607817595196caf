"""A target from data: arrays `(X, y)`, or a named set of points."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from cubecut.exact.notation.functions import numeric_rows
from cubecut.exact.notation.outputs import TargetLike, output_columns, target_of
from cubecut.exact.targets.alignment import joined
from cubecut.exact.targets.labels import of_classes
from cubecut.exact.targets.rows import MAX_ROWS, stacked, table_target
from cubecut.exact.targets.target import Target
from cubecut.runtime.errors import BadInput, require_choice, require_integer
from cubecut.runtime.files import PathLike
from cubecut.runtime.seeds import Rng, generator

TaskLike = TargetLike | PathLike
POINT_SETS = ("circle", "xor-points", "moons", "spiral")


def as_target(
    source: Any, n: int | None = None, classes: Sequence[object] = (), outputs: int = 1
) -> Target:
    """A list, or a column of y, gives one output each. `n` adds unused inputs.

    A model's `classes`, or the number of its `outputs`, tell how to read the labels in `(X, y)`.
    """
    if isinstance(source, tuple) and len(source) == 2 and not isinstance(source[0], str):
        target = _labelled(source[0], source[1], classes, outputs)
    elif isinstance(source, str) and is_point_set(source):
        target = _named_points(source.strip().lower())
    elif isinstance(source, list | tuple) and source:
        target = joined([as_target(part, n) for part in source])
    else:
        return target_of(source, n)
    return target.with_inputs(n)


def one_output(X: Any, y: Any, name: str = "data") -> Target:
    """The inputs are named as a data frame's columns are."""
    columns = tuple(getattr(X, "columns", ()))
    is_named = all(isinstance(column, str) for column in columns)
    return table_target(*numeric_rows(X, y), name, columns if is_named else ())


def _labelled(X: Any, y: Any, classes: Sequence[object], outputs: int) -> Target:
    """y has a column for each output, or else classes: the model's own, or numbers from 0."""
    first, *others = columns = output_columns(y)
    if others:
        names = getattr(y, "columns", range(1, len(columns) + 1))
        pairs = zip(names, columns, strict=True)
        return stacked([one_output(X, column, f"output {name}") for name, column in pairs])
    kinds = classes or (range(outputs) if outputs > 2 else ())
    labels = set(first.ravel().tolist())
    are_truth_values = labels <= {-1, 0, 1} and set(kinds) <= {-1, 0, 1} and 1 in kinds
    if len(kinds) < 2 or (len(kinds) == 2 and (are_truth_values or labels.isdisjoint(kinds))):
        return one_output(X, y)
    everywhere = np.ones(len(first), bool)
    rows = one_output(X, everywhere).rows
    assert rows
    return of_classes(rows, first, everywhere, "data", kinds)


def is_point_set(text: str) -> bool:
    return text.strip().lower().split(":")[0] in POINT_SETS


def _named_points(text: str) -> Target:
    match = re.fullmatch("([a-z-]+)(?::([0-9]{1,9}))?(?::([0-9]{1,9}))?", text)
    if not match:
        raise BadInput(f"{text!r}: a point set is NAME, NAME:COUNT or NAME:COUNT:SEED")
    return drawn_points(match[1], int(match[2] or 200), int(match[3] or 0)).named(text)


def drawn_points(name: str, count: int, rng: Rng) -> Target:
    require_choice("the point set", name, POINT_SETS)
    require_integer("the number of points", count, 2, MAX_ROWS)
    random = generator(rng)
    if name in ("circle", "xor-points"):
        X = random.uniform(-2, 2, (count, 2))
        y = np.hypot(*X.T) < 1.2 if name == "circle" else X.prod(axis=1) < 0
    else:
        along, y = random.uniform(0, 1, count), np.arange(count) % 2 == 1
        if name == "moons":
            arm = np.exp(1j * np.pi * along) - (0.5 + 0.25j)
        else:
            arm = (0.25 + 1.55 * along) * np.exp(2j * np.pi * along)
        X = np.column_stack([arm.real, arm.imag]) * np.where(y, -1, 1)[:, None]
        X += random.normal(0, 0.06, X.shape)
    return table_target(X, y, name)
