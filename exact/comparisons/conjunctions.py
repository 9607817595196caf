"""A quick way to few planes whose AND is a function: a greedy choice among all threshold functions.

Such planes bound the dimension, and also the width and the cut number.
"""

from itertools import permutations

import numpy as np

from cubecut.exact.enumeration.threshold import threshold_functions
from cubecut.exact.geometry import cube
from cubecut.proofs import Restriction
from cubecut.proofs.checker.comparisons.classes import FunctionClass
from cubecut.proofs.checker.cube import Plane, above, upper_faces
from cubecut.runtime.deadline import Deadline

_FIRST_PLANES_TRIED = 8


class Conjunctions:
    """For the representatives of one class."""

    def __init__(self, over: FunctionClass, deadline: Deadline) -> None:
        self._over = over
        self._planes: dict[int, Plane] = {}
        classes = None if over.name == "functions" else "np"
        for each in deadline.polling(threshold_functions(over.n, classes=classes)):
            if not any(each.w):
                continue
            if over.name == "monotone":
                self._add_rearranged(each.w, each.b)
            else:
                plane = Plane(list(each.w), each.b)
                self._planes[above(plane)] = plane
        # A threshold function is its own conjunction, and its table may not fit in 64 bits.
        self._tables = np.array([] if over.name == "threshold" else list(self._planes), np.uint64)

    def _add_rearranged(self, w: tuple[int, ...], b: int) -> None:
        weights = np.array(sorted(set(permutations(w))))
        is_on = weights @ cube.corners(len(w)).T + b > 0
        tables = is_on @ (np.uint64(1) << np.arange(is_on.shape[1], dtype=np.uint64))
        planes = (Plane(row, b) for row in weights.tolist())
        self._planes.update(zip(tables.tolist(), planes, strict=True))

    def planes_for(self, table: int, restriction: Restriction) -> list[Plane] | None:
        """None if those that it finds are against the restriction, or it finds none."""
        chosen = [table] if table in self._planes else self._greedy(table)
        planes = [self._planes[each] for each in chosen]
        return planes if planes and all(restriction.allows(*each) for each in planes) else None

    def _greedy(self, table: int) -> list[int]:
        zeros = cube.everywhere(self._over.n) ^ table
        if not (table and zeros and len(self._tables)):
            return []
        needed = zeros
        if self._over.name == "monotone":  # a plane that is off at a corner is off below it too
            for j, upper in enumerate(upper_faces(self._over.n)):
                needed &= ~((zeros & upper) >> (1 << j))
        fitting = self._tables[self._tables & table == table]
        offs, places = np.unique(~fitting & needed, return_index=True)
        starts = np.argsort(np.bitwise_count(offs), kind="stable")[::-1][:_FIRST_PLANES_TRIED]
        best = min((_completed(offs, needed, int(first)) for first in starts), key=len)
        return [int(fitting[places[choice]]) for choice in best]


def _completed(offs: np.ndarray, needed: int, first: int) -> list[int]:
    """Each further plane is off at most of the corners that are left."""
    chosen = [first]
    needed &= ~int(offs[first])
    while needed:
        chosen.append(int(np.bitwise_count(offs & needed).argmax()))
        needed &= ~int(offs[chosen[-1]])
    return chosen
