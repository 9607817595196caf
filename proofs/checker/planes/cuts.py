"""All splits and cuts of a cube of up to 5 inputs. The lists err on the side of too many.

NumPy only holds bit sets. A set of corners fits 32 bits. A set of edges is a column of 64-bit
words, whose bit i, counted through the rows, is edge i of `edges`.
"""

from collections.abc import Iterator
from functools import cache
from itertools import groupby, permutations, product

import numpy as np
from numpy.typing import NDArray

from cubecut.proofs.checker import cube
from cubecut.proofs.checker.statement import Problem, Restriction

Bits = NDArray[np.uint64]
Maps = NDArray[np.intp]


@cache
def edges(n: int) -> list[tuple[int, int]]:
    return [(x, x | 1 << j) for j in range(n) for x in range(1 << n) if not x >> j & 1]


@cache
def splits(n: int) -> Bits:
    """The on-sets without a + b = c + d, a and b on, c and d off. Every plane's is among them."""
    sets = np.zeros(1, np.uint64)
    pairs_by_sum: dict[tuple[int, int], list[int]] = {}
    for x in range(1 << n):
        sets = np.concatenate([sets, sets | 1 << x])
        for y in range(x):
            pair = 1 << x | 1 << y
            # A sum of corners is given by the inputs that are +1 in both, and in either.
            earlier = pairs_by_sum.setdefault((x & y, x | y), [])
            for other in earlier:
                pattern = sets & (pair | other)
                sets = sets[(pattern != pair) & (pattern != other)]
            earlier.append(pair)
    return sets


def between(n: int, above: Bits, below: Bits) -> Bits:
    """For each two sets of corners, the edges with an end in each."""
    x, y = np.array(edges(n), np.uint64).T[:, :, None]
    falls = (above >> x) & (below >> y)
    rises = (above >> y) & (below >> x)
    return pack((falls | rises) & 1)


def allowed(problem: Problem) -> Bits:
    """A column for the required edges that each allowed plane cuts."""
    function = problem.function
    if problem.restriction.max_weight:
        above, below = np.array(list(set(_bounded_sides(problem))), np.uint64).T
        cuts = between(function.n, above, below)
    else:
        cuts = _unbounded(function.n, problem.restriction)
    return cuts & _required(problem)


def symmetries(problem: Problem) -> Maps:
    """The cube symmetries that keep the required edges and the restriction, as maps of edges."""
    maps = _all_symmetries(problem.function.n, with_flips=not problem.restriction.nonnegative)
    is_required = members(_required(problem), maps.shape[1])[:, 0]
    kept: Maps = maps[(is_required[maps] == is_required).all(axis=1)]
    return kept


def pack(flags: Bits) -> Bits:
    """Rows of 0 and 1, one for each edge, to rows of words."""
    shifted = flags << (np.arange(len(flags), dtype=np.uint64) % 64)[:, None]
    return np.bitwise_or.reduceat(shifted, np.arange(0, len(flags), 64))


def members(sets: Bits, count: int) -> Bits:
    """The reverse of `pack`, for that many edges."""
    edge = np.arange(count, dtype=np.uint64)
    return np.asarray(sets[edge // 64] >> (edge % 64)[:, None] & 1, np.uint64)


def sizes(sets: Bits) -> NDArray[np.uint8]:
    first, *others = map(np.bitwise_count, sets)
    total: NDArray[np.uint8] = sum(others, first)
    return total


def narrowed(sets: Bits) -> Bits:
    """Without the edges that no set holds, and so in fewer words. The edges' numbers are lost."""
    flags = members(sets, 64 * len(sets))
    return pack(flags[flags.any(axis=1)]) if sets.any() else sets


def _required(problem: Problem) -> Bits:
    function = problem.function
    return between(function.n, *np.array([[function.ones], [function.zeros]], np.uint64))


@cache
def _unbounded(n: int, restriction: Restriction) -> Bits:
    above = splits(n)
    if restriction.through_origin:  # a small turn removes ties, and then opposite corners differ
        for x in range(1 << n):
            opposite = (1 << n) - 1 - x
            differ = ((above >> x) ^ (above >> opposite)) & 1
            above = above[differ == 1]
    if restriction.nonnegative:
        for j, upper in enumerate(cube.upper_faces(n)):
            raised = (above << (1 << j)) & upper  # raising an input never turns the unit off
            above = above[(raised & ~above) == 0]
    else:  # a negated plane cuts the same edges
        above = above[above & 1 == 0]
    return between(n, above, above ^ np.uint64(cube.all_corners(n)))


def _bounded_sides(problem: Problem) -> Iterator[tuple[int, int]]:
    """The corners above and below each plane with bounded integer weights."""
    n, restriction = problem.function.n, problem.restriction
    most = restriction.max_weight or 0
    for w in product(range(0 if restriction.nonnegative else -most, most + 1), repeat=n):
        problem.heartbeat()
        values = [0]
        for weight in w:
            values = [v - weight for v in values] + [v + weight for v in values]
        if restriction.through_origin:
            above = sum(1 << x for x, value in enumerate(values) if value > 0)
            yield above, sum(1 << x for x, value in enumerate(values) if value < 0)
            continue
        below = 0  # the bias passes one level after another; a tie would only lose cuts
        rising = sorted(range(1 << n), key=values.__getitem__)
        for _, level in groupby(rising, values.__getitem__):
            below |= sum(1 << x for x in level)
            yield cube.all_corners(n) ^ below, below


@cache
def _all_symmetries(n: int, *, with_flips: bool) -> Maps:
    x, y = np.array(edges(n)).T
    number = np.zeros((1 << n, 1 << n), np.intp)
    number[x, y] = number[y, x] = np.arange(len(x))
    flips = range(1 << n) if with_flips else range(1)
    maps = []
    for order in permutations(range(n)):
        moved = np.array([sum((c >> j & 1) << order[j] for j in range(n)) for c in range(1 << n)])
        maps += [number[moved[x] ^ flip, moved[y] ^ flip] for flip in flips]
    return np.array(maps)
