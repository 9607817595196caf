"""Lists the planes that count, and covers with them. It suits many planes, and bounded weights."""

from collections.abc import Generator, Iterator
from itertools import combinations
from typing import TypeVar

import numpy as np

from cubecut.exact.covering.swapping import by_swaps
from cubecut.exact.covering.weighing import demand_weights
from cubecut.exact.sat.outcomes import Abandoned, Refuted
from cubecut.proofs import MalformedCertificate
from cubecut.proofs.checker.conditions.conditions import Atom, Conditions, Count
from cubecut.proofs.checker.conditions.covering import Search
from cubecut.proofs.checker.conditions.demands import PlaneDemands, demands_of
from cubecut.proofs.checker.conditions.listed import MAX_DEMANDS, MAX_SYMMETRIES, KnownLists
from cubecut.proofs.checker.conditions.listing import PlaneList, can_be_listed, listed
from cubecut.proofs.checker.conditions.symmetry import Relabelling
from cubecut.runtime.deadline import Deadline

_BATCHES_IN_A_SLICE, _STATES_IN_A_SLICE = 60, 8000
_ENTRIES_SWAPPED, _MOST_SWAPS = 2 * 10**7, 200
_Result = TypeVar("_Result")


def by_list(
    c: Conditions, max_weight: int | None, known: KnownLists, deadline: Deadline
) -> Generator[None, None, list[list[int]] | Refuted | Abandoned]:
    """The list's examples of planes that meet the demands, which may not be all the conditions.

    `known` gains the list, which mostly serves the next k too.
    """
    if c.k < 1:
        return Abandoned()
    try:
        demands = demands_of(c)
        if len(demands.tests) > MAX_DEMANDS or not can_be_listed(demands, max_weight):
            return Abandoned()
        if (demands, max_weight) not in known:
            listing = listed(demands, max_weight)
            known[demands, max_weight] = yield from _in_slices(
                listing, _BATCHES_IN_A_SLICE, deadline
            )
        planes = known[demands, max_weight]
        cover = yield from _covered(demands, planes, c.k, deadline)
    except MalformedCertificate:  # past the checker's limits
        return Abandoned()
    if isinstance(cover, Refuted):
        return cover
    return [planes.examples[row] for row in cover]


def _covered(
    demands: PlaneDemands, planes: PlaneList, k: int, deadline: Deadline
) -> Generator[None, None, list[int] | Refuted]:
    """A local search and the exhaustive one take turns."""
    swaps = by_swaps(planes.passes, demands.needs, k)
    swaps_in_a_slice = min(_ENTRIES_SWAPPED // (planes.passes.size + 1) + 1, _MOST_SWAPS)
    searching = _in_slices(_exhausted(demands, planes, k, deadline), _STATES_IN_A_SLICE, deadline)
    works = (_in_slices(swaps, swaps_in_a_slice, deadline), searching)
    while True:
        for work in works if planes.examples else [searching]:
            try:
                next(work)
            except StopIteration as end:
                outcome: list[int] | Refuted = end.value
                return outcome
        yield


def _exhausted(
    demands: PlaneDemands, planes: PlaneList, k: int, deadline: Deadline
) -> Generator[None, None, list[int] | Refuted]:
    symmetries = _symmetries(demands, planes, deadline)
    weights = demand_weights(planes.passes, demands.needs, symmetries, k, deadline)
    cover = yield from Search(planes.passes, demands.needs, weights, symmetries).cover(k)
    if cover is None:
        return Refuted({"kind": "listed", "weights": weights, "symmetries": symmetries})
    return cover


def _in_slices(
    work: Generator[None, None, _Result], steps: int, deadline: Deadline
) -> Generator[None, None, _Result]:
    while True:
        for _ in range(steps):
            deadline.poll()
            try:
                next(work)
            except StopIteration as end:
                result: _Result = end.value
                return result
        yield


def _symmetries(demands: PlaneDemands, planes: PlaneList, deadline: Deadline) -> list[list[int]]:
    """Permutations of the demands, from swaps and flips of inputs, that keep the needs and list."""
    rows = set(map(bytes, np.packbits(planes.passes, axis=1)))
    found: list[list[int]] = []

    def keeps(moves: dict[int, int]) -> bool:
        deadline.poll()
        coefficients = tuple(moves.get(j, j) for j in range(1, demands.size + 1))
        images = _images(demands, Relabelling((1,), coefficients))
        if images is None:
            return False
        if set(map(bytes, np.packbits(planes.passes[:, images], axis=1))) != rows:
            return False
        found.append(images)
        return True

    # Each input is joined to at most one earlier one, which keeps the generators few.
    inputs = range(1, demands.size)
    unjoined = [j for j in inputs if not any(map(keeps, _swaps_with_earlier(j)))]
    unflipped = [j for j in unjoined if not keeps({j: -j})]
    for i, j in combinations(inputs, 2):
        if i in unflipped:
            keeps({i: -i, j: -j})
    return found[:MAX_SYMMETRIES]


def _swaps_with_earlier(j: int) -> Iterator[dict[int, int]]:
    for i in range(j - 1, 0, -1):
        yield {i: j, j: i}
        yield {i: -j, j: -i}


def _images(demands: PlaneDemands, symmetry: Relabelling) -> list[int] | None:
    """For each demand, the place of its image. None unless that permutes the demands."""
    numbers = {node: number for number, node in enumerate(demands.nodes)}
    images: list[int] = []
    for node in demands.nodes:
        if isinstance(node, Atom):
            images.append(numbers.get(symmetry.of_atom(node), -1))
        else:
            parts = tuple(sorted(images[part] for part in node.parts))
            images.append(numbers.get(Count(node.least, parts), -1))
    pairs = list(zip(demands.tests, demands.needs, strict=True))
    places = {pair: place for place, pair in enumerate(pairs)}
    moved = [places.get((images[test], need), -1) for test, need in pairs]
    return moved if sorted(moved) == list(range(len(pairs))) else None
