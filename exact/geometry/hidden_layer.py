"""The geometry of one hidden layer: planes, the codes that they give corners, and output planes."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.geometry import cube
from cubecut.exact.geometry.coding import Coding
from cubecut.exact.geometry.function import BooleanFunction
from cubecut.exact.geometry.network_keys import refuse_unused_weights
from cubecut.exact.geometry.numbers import exact_number, exact_numbers, to_integers
from cubecut.exact.geometry.plane import Plane
from cubecut.runtime.errors import BadInput, brief, counted, require_integer


def table_of(planes: Sequence[Plane], output: Plane, n: int) -> int:
    """The truth table of steps at these planes, under this output unit."""
    return cube.to_mask(values_at(output, codes_of(planes, n)) > 0)


def mistakes_of(planes: Sequence[Plane], output: Plane, function: BooleanFunction) -> int:
    """The mask of the specified corners at which those steps and that output unit are wrong."""
    return (table_of(planes, output, function.n) ^ function.table) & function.specified


def voting_unit(votes: Iterable[int], quota: int) -> Plane:
    """The output unit that is on where the votes of the hidden units that are on reach `quota`."""
    return Plane([2 * vote for vote in votes], 1 - 2 * quota)


def steps_json(planes: Sequence[Plane], output: Plane) -> dict[str, Any]:
    units = [plane.to_json() for plane in planes]
    last = output.to_json()
    return {
        "W1": [unit["w"] for unit in units],
        "b1": [unit["b"] for unit in units],
        "w2": last["w"],
        "b2": last["b"],
    }


def steps_from_json(fields: Any) -> tuple[list[Plane], Plane]:
    """The hidden planes over -1/+1 inputs, and the output plane."""
    rows, biases, w2, b2 = network_fields(fields)
    if (activation := fields.get("activation", "sigmoid")) != "sigmoid":
        raise BadInput(
            f"these weights are for {brief(activation)} units, not for steps from 0 to 1"
        )
    planes = list(map(Plane, rows, biases))
    if fields.get("inputs") == Coding.BITS:
        planes = [plane.from_01() for plane in planes]
    return planes, Plane(w2, b2)


def network_fields(
    fields: Any,
) -> tuple[list[tuple[Any, ...]], tuple[Any, ...], tuple[Any, ...], Any]:
    """W1, b1, w2 and b2 of a network's JSON, as exact numbers whose shapes agree."""
    keys = ("W1", "b1", "w2", "b2")
    if not isinstance(fields, dict) or not all(key in fields for key in keys):
        raise BadInput(f"a network needs the keys {', '.join(keys)}")
    Coding.named(fields.get("inputs") or Coding.SIGNS)
    if not isinstance(fields["W1"], list | tuple | np.ndarray):
        raise BadInput("W1 must be a list of rows, one for each hidden unit")
    rows = [exact_numbers(row, f"row {unit} of W1") for unit, row in enumerate(fields["W1"], 1)]
    for unit, row in enumerate(rows, 1):
        if len(row) != len(rows[0]) or not row:
            raise BadInput(f"row {unit} of W1 has {len(row)} weights, and row 1 {len(rows[0])}")
    biases, w2 = exact_numbers(fields["b1"], "b1"), exact_numbers(fields["w2"], "w2")
    for key, values in (("b1", biases), ("w2", w2)):
        if len(values) != len(rows):
            raise BadInput(f"{key} has {len(values)} entries, and W1 {counted(len(rows), 'row')}")
    refuse_unused_weights(fields, len(rows[0]) if rows else 0, len(rows))
    try:
        return rows, biases, w2, exact_number(fields["b2"])
    except BadInput as error:
        raise BadInput(f"in b2, {error}") from None


def codes_of(planes: Iterable[Plane], n: int) -> cube.Flags:
    """A row for each of the first 2^n corners."""
    require_integer("the number of inputs", n, 1, cube.MAX_COUNTED_INPUTS)
    first = cube.everywhere(n)
    rows = [cube.to_flags(n, plane.split & first) for plane in planes]
    return np.array(rows, bool).reshape(len(rows), 1 << n).T


def values_at(plane: Plane, points: NDArray[Any]) -> NDArray[Any]:
    """A positive multiple of w.x + b at each row of integers or flags, without overflow."""
    *w, b = to_integers([*plane.w, plane.b])
    fits = points.dtype.itemsize == 1 and sum(map(abs, w)) + abs(b) < 1 << 55
    total = np.full(len(points), b, np.int64 if fits else object)
    for weight, column in zip(w, points.T, strict=True):
        if weight:
            total += column.astype(total.dtype) * weight
    return total


def distinct_rows(flags: cube.Flags) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The first row of each distinct code, and for every row which of those it equals."""
    packed = np.packbits(flags, axis=1)
    size = max(packed.shape[1], 8)
    rows = np.zeros((len(flags), size), np.uint8)
    rows[:, : packed.shape[1]] = packed
    keys = rows.view(np.uint64 if size == 8 else f"V{size}").ravel()
    _, first, group = np.unique(keys, return_index=True, return_inverse=True)
    return first, group


def code_text(flags: Iterable[object]) -> str:
    return "".join("1" if flag else "0" for flag in flags)
