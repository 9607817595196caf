"""Few planes for a small function, by a search through the catalogue of all splits and cuts.

Everything comes down to one question: which two of many sets are disjoint? The sets are the
required edges that a plane misses, or the corners at which a unit differs from the function.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.enumeration.threshold import threshold_functions
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.function import parity
from cubecut.exact.geometry.hidden_layer import voting_unit
from cubecut.exact.geometry.plane import Plane
from cubecut.exact.networks.network import Network

Sets = NDArray[Any]
"""One set in each column, in as many rows of words as it takes."""

_EXHAUSTIVE_UNITS = 3
_FIRST_PLANES_TRIED = 16
_PAIRS_ADAPTED = 4
_PAIRS_AT_ONCE = 1 << 15


@dataclass(frozen=True)
class Votes:
    """A network: on where the `units` (rows of the catalogue) that are on reach `quota`."""

    units: tuple[int, ...]
    weights: tuple[int, ...]
    quota: int

    @property
    def is_majority(self) -> bool:
        return (self.weights, self.quota) == ((1, 1, 1), 2)

    def joined(self, unit: int, *, needed: bool) -> "Votes":
        """This network AND a `needed` unit, or this network OR one that suffices."""
        weight = sum(self.weights) - self.quota + 1 if needed else self.quota
        return Votes((*self.units, unit), (*self.weights, weight), self.quota + weight * needed)


class Catalogue:
    """It finds 2 planes, or up to 3 units, whenever they exist; and more of them often."""

    def __init__(self, n: int) -> None:
        self.n = n
        self._planes: dict[int, Plane] = {}  # a plane remembers its sides
        rows = np.array([(*unit.w, unit.b) for unit in threshold_functions(n)])
        self._rows = rows[np.argsort(abs(rows).sum(axis=1), kind="stable")]
        sides = self._rows[:, :-1] @ cube.corners(n).T + self._rows[:, -1:] > 0
        self._splits = (sides @ (1 << np.arange(1 << n))).astype(np.uint32)
        self._ends = np.array(list(parity(n).required_edges()), np.uint32).T
        self._cutting = np.flatnonzero(self._splits & 1 == 0)  # a negated plane cuts the same
        self._uncut = ~self.edges_of(self._splits[self._cutting])

    def plane(self, unit: int) -> Plane:
        if unit not in self._planes:
            *w, b = self._rows[unit].tolist()
            self._planes[unit] = Plane(w, b)
        return self._planes[unit]

    def network(self, votes: Votes) -> Network:
        output = voting_unit(votes.weights, votes.quota)
        return Network.of_planes(list(map(self.plane, votes.units)), [output], self.n)

    def edges_of(self, tables: NDArray[np.uint32]) -> Sets:
        """The edges whose ends differ in each table."""
        differ = np.zeros((len(tables), 128), bool)
        lower, upper = (tables[:, None] >> end & 1 for end in self._ends)
        differ[:, : lower.shape[1]] = lower != upper
        return np.ascontiguousarray(np.packbits(differ, axis=1).view(np.uint64).T)

    def cut(self, required: Sets, k: int) -> tuple[int, ...] | None:
        """Two or more planes that cut the `required` edges."""
        missed = self._uncut & required
        if k == 2:
            pair = _disjoint_pair(missed, int(_sizes(required)[0]))
            return pair and tuple(self._cutting[list(pair)].tolist())
        for first in np.argsort(_sizes(missed), kind="stable")[:_FIRST_PLANES_TRIED]:
            if rest := self.cut(missed[:, first, None], k - 1):
                return int(self._cutting[first]), *rest
        return None

    def compute(self, ones: int, zeros: int, k: int) -> Votes | None:
        """A network of k units that is on at `ones` and off at `zeros`.

        Up to negated inputs, an output unit on 2 or 3 inputs is a majority, or has an input that is
        needed or that suffices.
        """
        if k == 0:
            return None if ones and zeros else Votes((), (), int(not ones))
        wrong = (self._splits ^ ones) & (ones | zeros)
        if k == 1:
            unit = int(wrong.argmin())
            return None if wrong[unit] else Votes((unit,), (1,), 1)
        if k == 3 and (majority := self._majority(wrong, (ones | zeros).bit_count())):
            return majority
        for needed, sure, unsure in ((True, ones, zeros), (False, zeros, ones)):
            units = np.flatnonzero(wrong & sure == 0)
            if k == 2:
                if pair := _disjoint_pair(wrong[None, units], unsure.bit_count()):
                    return Votes(tuple(units[list(pair)].tolist()), (1, 1), 1 + needed)
                continue
            most = None if k <= _EXHAUSTIVE_UNITS else _FIRST_PLANES_TRIED
            for left in islice(_least_sets(wrong[units]), most):
                if rest := self.compute(*((ones, left) if needed else (left, zeros)), k - 1):
                    return rest.joined(int((wrong == left).argmax()), needed=needed)
        return None

    def adapt(self, ones: int, neighbours: Sequence[Votes]) -> Votes | None:
        """A majority that keeps two units of a neighbouring function's, and takes a new third."""
        if not (trios := [votes.units for votes in neighbours if votes.is_majority]):
            return None
        firsts = np.array(trios)
        seconds = np.roll(firsts, 1, axis=1)
        first, second = self._splits[firsts] ^ ones, self._splits[seconds] ^ ones
        burdens = np.where(first & second, 64, np.bitwise_count(first | second)).ravel()
        wrong = self._splits ^ ones
        for pair in np.argsort(burdens, kind="stable")[:_PAIRS_ADAPTED]:
            clashes = wrong & (first.flat[pair] | second.flat[pair])
            third = int(clashes.argmin())
            if burdens[pair] < 64 and not clashes[third]:
                return Votes((int(firsts.flat[pair]), int(seconds.flat[pair]), third), (1, 1, 1), 2)
        return None

    def _majority(self, wrong: NDArray[np.uint32], corners: int) -> Votes | None:
        """Three units of which no two are wrong at one corner."""
        sizes = np.bitwise_count(wrong)
        for first in _least_sets(wrong.compress(sizes <= corners // 3)):
            others = wrong.compress(wrong & first == 0)
            others = others.compress(np.bitwise_count(others) >= first.bit_count())
            if pair := _disjoint_pair(others[None], corners - first.bit_count()):
                chosen = (first, *others[list(pair)])
                return Votes(tuple(int((wrong == w).argmax()) for w in chosen), (1, 1, 1), 2)
        return None


catalogue_of = cache(Catalogue)


def _least_sets(sets: NDArray[np.uint32]) -> Iterator[int]:
    """The sets that hold no other, smallest first."""
    while len(sets):
        yield (least := int(sets[np.bitwise_count(sets).argmin()]))
        sets = sets.compress(sets & least != least)


def _disjoint_pair(sets: Sets, room: int) -> tuple[int, int] | None:
    """Two columns with no member in common, where all members come from `room` candidates."""
    sizes = _sizes(sets)
    if not len(sizes) or 2 * (smallest := int(sizes.min())) > room:
        return None
    columns = np.flatnonzero(sizes <= room - smallest)
    columns = columns[np.argsort(sizes[columns], kind="stable")]
    sets, sizes = sets.take(columns, axis=1), sizes[columns]
    start = 0
    while start < len(sizes) and 2 * int(sizes[start]) <= room:
        end = int(sizes.searchsorted(np.uint8(room - int(sizes[start])), side="right"))
        stop = min(start + _PAIRS_AT_ONCE // (end - start) + 1, end)
        shared = np.bitwise_or.reduce(sets[:, start:stop, None] & sets[:, None, start:end])
        if not shared.min():
            first, second = np.unravel_index(shared.argmin(), shared.shape)
            return int(columns[start + first]), int(columns[start + second])
        start = stop
    return None


def _sizes(sets: Sets) -> NDArray[np.uint8]:
    return np.asarray(np.bitwise_count(sets).sum(axis=0, dtype=np.uint8))
