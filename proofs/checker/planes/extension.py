"""The most edges that planes cut in a whole cube, by extending the best sets of one facet."""

from functools import cache

import numpy as np

from cubecut.proofs.checker import cube
from cubecut.proofs.checker.fields import Rejected, within_limit
from cubecut.proofs.checker.planes import cover
from cubecut.proofs.checker.planes import cuts as listed
from cubecut.proofs.checker.planes.cuts import Bits, sizes
from cubecut.proofs.checker.planes.facets import whole_cube
from cubecut.proofs.checker.statement import Problem, Restriction

_PAIRS_AT_ONCE = 1 << 16


def cannot_extend(problem: Problem, k: int, edges: int) -> None:
    """If `k` planes cut `edges` edges, some facet has its share. Try all that cut so many there."""
    n = problem.function.n - 1
    within_limit(n, cover.MAX_INPUTS, "the number of a facet's inputs")
    if k > n or n == 0:
        raise Rejected(f"{k} planes cut every edge")
    facet = whole_cube(problem, n, Restriction())
    # Each edge lies on n of the 2 (n + 1) facets. Some facet has the average, rounded up.
    share = -(-edges * n // (2 * (n + 1)))
    splits = listed.splits(n)
    splits = splits[splits & 1 == 0]  # a negated plane cuts the same edges
    cuts, symmetries = _cuts(n, splits), listed.symmetries(facet)
    extensions = cache(lambda column: _extensions(n, int(splits[column])))
    for choice in cover.choices(cuts, symmetries, k, share, problem.heartbeat):
        if len(choice) < k:
            raise Rejected(f"fewer than {k} planes cut {share} edges of a facet")
        on_facet = int(sizes(np.bitwise_or.reduce(cuts[:, list(choice)], axis=1)))
        nothing = np.zeros((2, 1), np.uint64)
        if _can_reach(problem, nothing, list(map(extensions, choice)), edges - on_facet):
            raise Rejected(f"the search finds {k} splits that cut {edges} edges")


def _cuts(n: int, splits: Bits) -> Bits:
    return listed.between(n, splits, splits ^ np.uint64(cube.all_corners(n)))


@cache
def _rises(n: int) -> Bits:
    """For each split, the differences x - y with x on and y off. Its weights make them positive."""
    splits = listed.splits(n)
    middle = 3**n // 2  # a difference has the digits -1, 0, 1 in base 3, and this adds 1 to each
    keys = [sum(3**j for j in range(n) if x >> j & 1) for x in range(1 << n)]
    rises = np.zeros((3**n // 64 + 1, len(splits)), np.uint64)
    for x, on in enumerate(keys):
        for y, off in enumerate(keys):
            word, bit = divmod(middle + on - off, 64)
            is_on_and_off = (splits >> x) & ~(splits >> y) & 1
            rises[word] |= is_on_and_off << bit
    return rises


@cache
def _all_cuts(n: int) -> Bits:
    cuts = _cuts(n, listed.splits(n))
    return np.vstack([cuts, np.zeros_like(cuts)])[:2]


def _extensions(n: int, split: int) -> Bits:
    """What else a plane with this split of a facet may cut: on the opposite one, and in between.

    It has the same weights there, so nothing rises that falls here. Falls are the complement's
    rises. The edges in between, one for each corner, take the upper half of the second word.
    """
    splits, rises = listed.splits(n), _rises(n)
    falls = rises[:, splits == (split ^ cube.all_corners(n))]
    fits = ~(rises & falls).any(axis=0)
    cuts = _all_cuts(n)[:, fits]
    cuts[1] |= (splits[fits] ^ split) << 32  # a facet has at most 80 edges and 32 corners
    return np.ascontiguousarray(cuts)


def _can_reach(problem: Problem, unions: Bits, lists: list[Bits], need: int) -> bool:
    """Does one of the `unions`, with one cut from each of the `lists`, hold `need` edges?

    No list adds more than its best cut adds alone.
    """
    step = _PAIRS_AT_ONCE // sum(cuts.shape[1] for cuts in lists) + 1
    for start in range(0, unions.shape[1], step):
        problem.heartbeat()
        some = unions[:, start : start + step]
        gains = [sizes(cuts[:, None] & ~some[:, :, None]) for cuts in lists]
        best = [gain.max(axis=1).astype(int) for gain in gains]
        slack = sizes(some) + sum(best) - need
        if slack.max() < 0:
            continue
        if len(lists) == 1:
            return True
        fits = [gain >= (most - slack)[:, None] for gain, most in zip(gains, best, strict=True)]
        first, *others = sorted(range(len(lists)), key=lambda i: np.count_nonzero(fits[i]))
        rows, columns = np.nonzero(fits[first])
        wider = some.take(rows, axis=1) | lists[first].take(columns, axis=1)
        rest = [lists[i].compress(fits[i].any(axis=0), axis=1) for i in others]
        if _can_reach(problem, wider, rest, need):
            return True
    return False
