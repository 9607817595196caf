"""One monotone representative of every npn class of threshold functions, for up to 8 inputs.

Treat the bias as the weight of one more input. A threshold function of n inputs is then half of a
self-dual one of n + 1, and those have far fewer classes. Each has a member with decreasing positive
weights, which is regular: moving a +1 to a stronger input never turns it off. So list the regular
self-dual functions, keep those that have weights, and fix one input of each strength at -1.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from math import factorial

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.geometry import cube
from cubecut.exact.linear.batch import least_weights
from cubecut.runtime import progress

_BATCH = 1024


@dataclass(frozen=True)
class Representatives:
    """Monotone functions, x1 strongest, true at no more than half of the corners; one a row."""

    tables: cube.Flags

    @property
    def influences(self) -> NDArray[np.int64]:
        return _influences(self.tables)

    @property
    def self_dual(self) -> cube.Flags:
        """Where this holds, the complement lies in the same np class."""
        return np.asarray(2 * self.tables.sum(axis=1) == self.tables.shape[1])

    @property
    def np_sizes(self) -> NDArray[np.int64]:
        """Inputs of a threshold function are interchangeable exactly if equally influential."""
        influences = self.influences
        count, n = influences.shape
        sizes, run = np.full(count, factorial(n)), np.ones(count, np.int64)
        for j in range(1, n):
            run = np.where(influences[:, j] == influences[:, j - 1], run + 1, 1)
            sizes //= run
        return np.asarray(sizes << (influences > 0).sum(axis=1))


def representatives(n: int) -> Iterator[Representatives]:
    candidates = _regular_self_dual(n + 1)
    seen = 0
    while masks := list(islice(candidates, _BATCH)):
        tables = np.array([cube.to_flags(n + 1, mask) for mask in masks])
        tables = tables[least_weights(_lower_face(tables, 0)).feasible]
        influences = _influences(tables)
        new_strength = np.diff(influences, axis=1, prepend=-1) != 0
        faces = np.vstack([_lower_face(tables[new_strength[:, j]], j) for j in range(n + 1)])
        progress.report(f"{(seen := seen + len(faces))} npn classes")
        yield Representatives(faces)


def _lower_face(tables: cube.Flags, j: int) -> cube.Flags:
    count, size = tables.shape
    return tables.reshape(count, size >> j + 1, 2, 1 << j)[:, :, 0].reshape(count, size // 2)


def _influences(tables: cube.Flags) -> NDArray[np.int64]:
    """For each monotone function and input, the edges along it at which the function changes."""
    true = tables.sum(axis=1)
    inputs = range(tables.shape[1].bit_length() - 1)
    return np.column_stack([true - 2 * _lower_face(tables, j).sum(axis=1) for j in inputs])


def _regular_self_dual(n: int) -> Iterator[int]:
    """Choose one of each pair of opposite corners to be true, and with it all that are stronger."""
    last = (1 << n) - 1
    stronger, weaker = [0] * (last + 1), [0] * (last + 1)
    for x in sorted(range(last + 1), key=lambda x: -sum(n - j for j in range(n) if x >> j & 1)):
        steps = [x | 1 << n - 1] + [x ^ 3 << j for j in range(n - 1) if x >> j & 3 == 2]
        stronger[x], weaker[last - x] = 1 << x, 1 << last - x
        for y in steps:
            stronger[x] |= stronger[y]
            weaker[last - x] |= weaker[last - y]
    everywhere = cube.everywhere(n)
    stack = [(0, 0)]
    while stack:
        true, false = stack.pop()
        if (undecided := everywhere ^ true ^ false) == 0:
            yield true
            continue
        x = undecided.bit_length() - 1
        for chosen in (last - x, x):
            more_true, more_false = true | stronger[chosen], false | weaker[last - chosen]
            if not more_true & more_false:
                stack.append((more_true, more_false))
