"""On which side of each plane the corners or points of a target lie, as masks."""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cubecut.exact import Plane
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.geometry.coding import Coding
from cubecut.exact.networks.signs import exact_signs
from cubecut.exact.targets.target import Target
from cubecut.numeric.describing.changes import change_of
from cubecut.runtime.deadline import NEVER, Deadline

_MOST_INPUTS_LISTED, MAX_TWINS = 10, 64


@dataclass(frozen=True)
class Splits:
    """For each unit, masks of the corners or points above and below its plane."""

    above: tuple[int, ...]
    below: tuple[int, ...]
    everything: int

    def is_idle(self, unit: int) -> bool:
        return self.above[unit] in (0, self.everything)

    def twins(self) -> list[tuple[int, ...]]:
        """For each unit, the first others that make its split, from 1. An idle unit has none."""
        unoriented = [min(split, split ^ self.everything) for split in self.above]
        makers = defaultdict(list)
        for number, split in enumerate(unoriented, 1):
            if split:
                makers[split].append(number)
        return [
            tuple(other for other in makers[split][: MAX_TWINS + 1] if other != number)[:MAX_TWINS]
            for number, split in enumerate(unoriented, 1)
        ]

    def changes_since(self, before: "Splits") -> list[str]:
        """From the masks alone, as a sweep's many networks of steps need it."""
        return [
            change_of(
                before.is_idle(unit), self.is_idle(unit), self._likeness(old, new), as_steps=True
            )
            for unit, (old, new) in enumerate(zip(before.above, self.above, strict=True))
        ]

    def _likeness(self, old: int, new: int) -> float:
        size, was_on, is_on = self.everything.bit_count(), old.bit_count(), new.bit_count()
        covariance = size * (old & new).bit_count() - was_on * is_on
        variances = was_on * (size - was_on) * is_on * (size - is_on)
        return abs(covariance) / math.sqrt(variances) if variances else 0


def splits_of(
    W: NDArray[Any], b: NDArray[Any], target: Target, deadline: Deadline = NEVER
) -> list[Splits]:
    """For several first layers, in the target's coding. A cube counts with its don't-cares."""
    if target.is_boolean and target.n > _MOST_INPUTS_LISTED:
        return [_on_a_large_cube(*layer, target, deadline) for layer in zip(W, b, strict=True)]
    X = _corners(target.n, target.coding) if target.is_boolean else target.arrays()[0]
    signs = exact_signs(X, W, b)
    everything = (1 << len(X)) - 1
    return [
        Splits(above, below, everything)
        for above, below in zip(masks_of(signs > 0), masks_of(signs < 0), strict=True)
    ]


def _on_a_large_cube(
    W: NDArray[Any], b: NDArray[Any], target: Target, deadline: Deadline
) -> Splits:
    planes = deadline.polling(map(Plane, W, b))
    if target.coding is Coding.BITS:
        planes = map(Plane.from_01, planes)
    sides = [plane.sides for plane in planes]
    above, below = (tuple(pair[side] for pair in sides) for side in (0, 1))
    return Splits(above, below, cube.everywhere(target.n))


def masks_of(flags: cube.Flags) -> list[tuple[int, ...]]:
    """The axes are the networks, the samples and the columns. Each column becomes a mask."""
    packed = np.packbits(np.ascontiguousarray(flags.mT), axis=2, bitorder="little")
    return [tuple(int.from_bytes(column.tobytes(), "little") for column in each) for each in packed]


@cache
def _corners(n: int, coding: Coding) -> Floats:
    return coding.rows(cube.corners(n))
