"""The geometry of one hidden layer: planes, the codes that they give corners, and output planes."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.geometry import cube
from cubecut.exact.geometry.numbers import to_integers
from cubecut.exact.geometry.plane import Plane
from cubecut.runtime.errors import require_integer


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
