"""All minimal solutions of a function of up to 4 inputs, by symmetry class.

A solution is a set of splits without orientation. Here a split is the truth table of the side that
does not hold corner 0, and a set is its tables in increasing order, packed into one integer. The
least such integer over the function's symmetries is the canonical form of a class.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.enumeration.threshold import threshold_functions
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.function import BooleanFunction
from cubecut.exact.geometry.hidden_layer import steps_json
from cubecut.exact.geometry.plane import Plane
from cubecut.exact.geometry.symmetry import canonical_units, stabiliser
from cubecut.exact.linear.units import fit_output
from cubecut.exact.networks.network import Network
from cubecut.runtime import progress
from cubecut.runtime.deadline import NEVER, Deadline
from cubecut.runtime.errors import require_integer
from cubecut.runtime.latex import formula
from cubecut.runtime.screen import Printable
from cubecut.runtime.table import Table, Tabular

MAX_INPUTS = 4
Words = NDArray[np.uint64]
Indices = NDArray[np.intp]


@dataclass(frozen=True)
class SolutionClass:
    """A class of solutions. `splits` is the canonical form, and `size` how many it holds."""

    function: BooleanFunction = field(repr=False)
    splits: tuple[int, ...]
    size: int

    @property
    def name(self) -> str:
        return _class_name(self.function.n, self.splits)

    @property
    def planes(self) -> tuple[Plane, ...]:
        return tuple(_planes_by_split(self.function.n)[split] for split in self.splits)

    @cached_property
    def output(self) -> Plane | None:
        """The output unit that completes the planes, if they admit one."""
        found = fit_output(self.planes, self.function, NEVER)
        return found if isinstance(found, Plane) else None

    @property
    def network(self) -> Network | None:
        return Network.of_planes(self.planes, self.output, self.function.n) if self.output else None

    def to_json(self) -> dict[str, Any]:
        return {"name": self.name, "size": self.size, "planes": [p.to_json() for p in self.planes]}


@dataclass(frozen=True, repr=False)
class Solutions(Tabular):
    """The classes of the solutions with `planes` planes, in the order of their canonical forms."""

    planes: int
    classes: tuple[SolutionClass, ...]

    @property
    def count(self) -> int:
        return sum(solution.size for solution in self.classes)

    def table(self) -> Table:
        rows = [
            (
                number,
                member.name,
                member.size,
                formula([p.expression for p in member.planes], member.function.input_names),
            )
            for number, member in enumerate(self.classes, 1)
        ]
        return Table(["class", "canonical form", "size", "planes (= 0)"], rows)

    def __repr__(self) -> str:
        return f"Solutions({self.count} sets of {self.planes} in {len(self.classes)} classes)"


@dataclass(frozen=True)
class AllSolutions(Printable, Tabular):
    """`cut`: fewest planes that cut every required edge. `network`: fewest hidden units."""

    function: BooleanFunction
    cut: Solutions
    network: Solutions

    def table(self) -> Table:
        kinds = {"cut": self.cut.table(), "network": self.network.table()}
        rows = [(kind, *row) for kind, table in kinds.items() for row in table.rows]
        return Table(["kind", *kinds["cut"].columns], rows)

    def to_json(self) -> dict[str, Any]:
        def summary(found: Solutions, members: list[dict[str, Any]]) -> dict[str, Any]:
            return {"count": found.count, "classes": len(members), "representatives": members}

        networks = [
            member.to_json() | {"network": steps_json(member.planes, member.output)}
            for member in self.network.classes
            if member.output
        ]
        cuts = [member.to_json() for member in self.cut.classes]
        return {"cut": summary(self.cut, cuts), "network": summary(self.network, networks)}


def list_solutions(function: BooleanFunction, deadline: Deadline) -> AllSolutions:
    lister = lister_for(function)
    return AllSolutions(function, lister.cuts(deadline), lister.networks(deadline))


@lru_cache(maxsize=1 << 14)
def network_class(function: BooleanFunction, splits: frozenset[int]) -> str | None:
    """The class of a network that computes the function from these splits; None if not minimal."""
    lister = lister_for(function)
    if len(splits) != lister.networks(NEVER).planes:
        return None
    tables = np.array([cube.to_flags(function.n, split) for split in splits], np.int64)
    tables = tables.reshape(len(splits), 1 << function.n)
    form = canonical_units(tables, lister.symmetries, are_splits=True)
    return _class_name(function.n, [cube.to_mask(np.array(each, bool)) for each in form.tables])


def _class_name(n: int, splits: Sequence[int]) -> str:
    return "{" + ",".join(BooleanFunction(n, split).table_text for split in splits) + "}"


@cache
def _planes_by_split(n: int) -> dict[int, Plane]:
    planes = (unit.plane for unit in threshold_functions(n))
    return {plane.split: plane for plane in planes}


@lru_cache(maxsize=8)
def lister_for(function: BooleanFunction) -> "SolutionLister":
    require_integer("the number of inputs for listing solutions", function.n, 1, MAX_INPUTS)
    return SolutionLister(function)


class SolutionLister:
    """The cube's splits, and how a function's symmetries move them."""

    def __init__(self, function: BooleanFunction) -> None:
        n = function.n
        self.function, self.symmetries = function, stabiliser(function)
        self.splits = np.array(sorted(s for s in _planes_by_split(n) if s and not s & 1), np.uint64)
        flags = self.splits[:, None] >> np.arange(1 << n, dtype=np.uint64) & 1
        moved = (flags @ (1 << self.symmetries.T).astype(np.uint64)).T
        self._images = np.searchsorted(self.splits, moved ^ (moved & 1) * cube.everywhere(n))
        self._networks: Solutions | None = None

    def cuts(self, deadline: Deadline) -> Solutions:
        return self._fewest(list(self.function.required_edges()), deadline, needs_output=False)

    def networks(self, deadline: Deadline) -> Solutions:
        """A network parts every two corners with different targets, neighbours or not."""
        if self._networks is None:
            pairs = list(
                product(cube.members(self.function.table), cube.members(self.function.zeros))
            )
            self._networks = self._fewest(pairs, deadline, needs_output=True)
        return self._networks

    def orbit(self, splits: Sequence[int]) -> Words:
        """The distinct images of a set of splits, one in each row, the canonical form first."""
        indices = np.searchsorted(self.splits, np.array(splits, np.uint64))
        images = np.sort(self._images[:, indices], axis=1)
        distinct: Indices = images[np.unique(_packed(images), return_index=True)[1]]
        return self.splits[distinct]

    def _fewest(
        self, pairs: list[tuple[int, int]], deadline: Deadline, needs_output: bool
    ) -> Solutions:
        parted = np.zeros(len(self.splits), np.uint64)
        for bit, (x, y) in enumerate(pairs):
            parted |= ((self.splits >> x ^ self.splits >> y) & 1) << bit
        k = 0
        classes: tuple[SolutionClass, ...] = () if pairs else (SolutionClass(self.function, (), 1),)
        while not classes:
            k += 1
            progress.report(f"listing solutions with {k} planes")
            found = [np.zeros((0, k), np.intp)]
            for sets in self._covers(parted, (1 << len(pairs)) - 1, k, deadline):
                found.append(sets[self._admit_output(sets)] if needs_output else sets)
            classes = self._classes(np.vstack(found), deadline)
        return Solutions(k, classes)

    def _covers(self, parted: Words, pairs: int, k: int, deadline: Deadline) -> Iterator[Indices]:
        """Sets of k splits that part all pairs: at least one of each class, many at a time."""
        leaders = self._images.min(axis=0)

        def extend(chosen: tuple[int, ...], options: Indices, left: int) -> Iterator[Indices]:
            deadline.poll()
            remaining = k - len(chosen)
            gains = np.bitwise_count(parted[options] & left).astype(int)
            # By gain, and within it by orbit, so that a first split need only be its orbit's
            # leader.
            order = np.lexsort((options, leaders[options], -gains))
            options, gains = options[order], gains[order]
            heads = int((gains * remaining >= left.bit_count()).sum())
            if remaining == 1:
                yield np.column_stack([np.full((heads, k - 1), chosen, np.intp), options[:heads]])
            elif remaining == 2:
                masked = parted[options] & left
                ends = np.argwhere(np.triu(masked[:heads, None] | masked == left, 1))
                yield np.column_stack([np.full((len(ends), k - 2), chosen, np.intp), options[ends]])
            else:
                for i, option in enumerate(options[:heads].tolist()):
                    if chosen or leaders[option] == option:
                        yield from extend(
                            (*chosen, option), options[i + 1 :], left & ~int(parted[option])
                        )

        return extend((), np.arange(len(self.splits)), pairs)

    def _admit_output(self, sets: Indices) -> cube.Flags:
        """Does some threshold function of the codes agree with the targets?"""
        k = sets.shape[1]
        tables = self.splits[sets]

        def codes_at(corners: int) -> Words:
            met = np.zeros(len(sets), np.uint64)
            for x in cube.members(corners):
                met |= 1 << ((tables >> x & 1) << np.arange(k, dtype=np.uint64)).sum(axis=1)
            return met

        demands = codes_at(self.function.table) << 16 | codes_at(self.function.zeros)
        distinct, which = np.unique(demands, return_inverse=True)
        outputs = np.array(list(_planes_by_split(k)), np.uint64)
        met = distinct[:, None] & ((outputs ^ 0xFFFF) << 16 | outputs) == 0
        return np.asarray(met.any(axis=1))[which]

    def _classes(self, sets: Indices, deadline: Deadline) -> tuple[SolutionClass, ...]:
        sizes: dict[int, int] = {}
        step = max(1, (1 << 18) // len(self._images))
        for start in range(0, len(sets), step):
            deadline.poll()
            keys = _packed(np.sort(self._images[:, sets[start : start + step]], axis=2))
            least = keys.min(axis=0)
            orbits = len(self._images) // (keys == least).sum(axis=0)
            sizes.update(zip(least.tolist(), orbits.tolist(), strict=True))
        tables, shifts = self.splits.tolist(), range(10 * sets.shape[1] - 10, -1, -10)
        return tuple(
            SolutionClass(self.function, tuple(tables[key >> s & 1023] for s in shifts), size)
            for key, size in sorted(sizes.items())
        )


def _packed(sets: Indices) -> Indices:
    """There are fewer than 2^10 splits."""
    return np.asarray(sets @ (1 << 10 * np.arange(sets.shape[-1])[::-1]))
