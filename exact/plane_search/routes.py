"""Which reductions to try, and in what order within one attempt.

A *route* is a few reductions in a row, where each walk starts from the planes of the one before.
The best arrangements known are often nearly symmetric, or have a weight that nearly equals a
block's. Walks seldom find those from nothing, but readily from the exactly reduced arrangement.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from cubecut.exact.geometry.function import BooleanFunction, parity
from cubecut.exact.geometry.symmetry import interchangeable, negate_input
from cubecut.exact.plane_search.reduction import Blocks, Reduction, Rows, equal_columns

Route = tuple[Reduction, ...]
_MOST_POINTS_TRIED = 640
_BEST_BLOCK_COUNT = 5
_ROUTES_REFINED, _FACET_ROUTES = 3, 12
_SINGLES_PERMUTED = range(3, 6)


def fresh_routes(function: BooleanFunction, k: int, *, network: bool) -> list[Route]:
    """Routes that start from random planes, the likeliest first."""
    origins = [True, False] if not network and has_opposite_edges(function) else [False]
    levels = _levels(function)
    routes: list[Route] = []
    for through_origin in origins:
        usable = [r for blocks in levels if (r := Reduction(blocks, through_origin)).is_usable]
        arrivals: list[Route] = []
        for reduction in usable:
            coarser, arrivals = arrivals, [(reduction,)]
            if through_origin and function.requires_every_edge:
                arrivals += [(first, reduction) for first in _symmetric(reduction, k)]
            routes += arrivals + [(*route, reduction) for route in coarser[:_ROUTES_REFINED]]
    best_count = min(_BEST_BLOCK_COUNT, function.n - 2)
    return sorted(routes, key=lambda route: abs(len(route[-1].blocks) - best_count))


def facet_routes(function: BooleanFunction, k: int) -> list[Route]:
    """Routes for the cube without its last input, whose edges get a plane of their own."""
    if not function.requires_every_edge or min(function.n, k) < 2:
        return []
    routes = fresh_routes(parity(function.n - 1), k - 1, network=False)
    return [route for route in routes if route[0].symmetry][:_FACET_ROUTES]


def named_routes(function: BooleanFunction, named: Reduction, *, network: bool) -> list[Route]:
    """Routes that stay inside the user's reduction."""
    central = replace(named, through_origin=True)
    if named == central or network or not (central.is_usable and has_opposite_edges(function)):
        return [(named,)]
    return [(central,), (named,), (central, named)]


def onward_route(
    function: BooleanFunction, planes: Rows, rng: np.random.Generator, *, network: bool
) -> Route:
    """A route from good planes: with their own blocks, finer ones, or by way of coarser ones."""
    blocks = tuple(sorted(equal_columns(planes.tolist(), function.n), key=len, reverse=True))
    is_central = not (network or planes[:, -1].any()) and has_opposite_edges(function)
    own = Reduction(blocks, is_central and rng.random() < 0.8)
    own = own if own.is_usable else Reduction(blocks)
    finer = replace(own, blocks=_peeled(blocks))
    options: list[Route] = [(own,), (finer,) if finer.point_count <= _MOST_POINTS_TRIED else (own,)]
    if len(blocks) > 1:
        j = int(rng.integers(1, len(blocks)))
        merged = (blocks[0] + blocks[j], *blocks[1:j], *blocks[j + 1 :])
        options.append((replace(own, blocks=merged), own))
    route = options[rng.integers(len(options))]
    return route if all(reduction.is_usable for reduction in route) else (own,)


def has_opposite_edges(function: BooleanFunction) -> bool:
    """Is the function the same at opposite corners, or always the other value?"""
    ones, zeros = function.table, function.zeros
    for j in range(function.n):
        ones, zeros = negate_input(function.n, ones, j), negate_input(function.n, zeros, j)
    return {ones, zeros} == {function.table, function.zeros}


def _levels(function: BooleanFunction) -> list[Blocks]:
    """From the groups of interchangeable inputs, ever more single inputs split off."""
    groups: list[tuple[int, ...]] = []
    for j in range(function.n):
        group = next((g for g in groups if interchangeable(function, g[0], j)), ())
        groups = [*(g for g in groups if g != group), (*group, j)]
    levels = [tuple(sorted(groups, key=len, reverse=True))]
    while not Reduction(levels[0]).is_usable:  # unlike inputs must share a weight, then
        largest, *others = levels[0]
        levels = [(largest + others.pop(), *others)]
    while (finer := _peeled(levels[-1])) != levels[-1]:
        if Reduction(finer).point_count > _MOST_POINTS_TRIED:
            break
        levels.append(finer)
    return levels


def _peeled(blocks: Blocks) -> Blocks:
    """With one input split off the largest block."""
    largest = max(blocks, key=len)
    if len(largest) == 1:
        return blocks
    return (*(block[:-1] if block == largest else block for block in blocks), largest[-1:])


def _symmetric(reduction: Reduction, k: int) -> list[Reduction]:
    """One for each kind of signed permutation of the single inputs that follow one block.

    Planes that whole orbits leave over join in the next walk. Short orbits come first.
    """
    singles = len(reduction.blocks) - 1
    if singles not in _SINGLES_PERMUTED:
        return []
    options = (replace(reduction, symmetry=(1, *images)) for images in _cycles(2, singles, singles))
    fitting = [r for r in options if 1 < r.order <= k and k % r.order <= min(k // 3, 3)]
    return sorted(fitting, key=lambda r: r.order)


def _cycles(
    first: int, count: int, longest: int, signs: Sequence[int] = (-1, 1)
) -> Iterator[list[int]]:
    """The images of `count` numbers from `first` on, in cycles that may negate as they close."""
    if not count:
        yield []
    for length in range(1, min(longest, count) + 1):
        for sign in signs if length == longest else (-1, 1):
            cycle = [*range(first + 1, first + length), sign * first]
            for rest in _cycles(first + length, count - length, length, range(sign, 2, 2)):
                yield cycle + rest
