"""A replayed search over every set of k planes, for up to 5 inputs."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from cubecut.proofs.checker.fields import Rejected, within_limit
from cubecut.proofs.checker.planes import cuts as listed
from cubecut.proofs.checker.planes.cuts import Bits, Maps, sizes
from cubecut.proofs.checker.statement import Problem

MAX_INPUTS = 5
"""A set of corners then fits half a word."""
MAX_WEIGHT = 5
MAX_SEARCH = 3 * 10**10
"""It admits 4 planes for the 5-cube."""
_PAIRS_AT_ONCE = 1 << 16
Choice = tuple[int, ...]


def cannot_cut(problem: Problem, k: int, edges: int) -> None:
    """No `k` allowed planes cut `edges` required edges."""
    function, restriction = problem.function, problem.restriction
    within_limit(function.n, MAX_INPUTS, "the number of inputs for a cover search")
    within_limit(restriction.max_weight or 0, MAX_WEIGHT, "max_weight for a cover search")
    if edges > function.required_count:
        return
    if k >= function.n or edges <= 0:  # the n planes x_j = 0 cut every edge
        raise Rejected(f"{k} planes can cut {edges} required edges")
    cuts, symmetries = listed.allowed(problem), np.zeros((1, 0), np.intp)
    if k > 2:  # for fewer planes, this costs more than it saves
        cuts, symmetries = np.unique(cuts, axis=1), listed.symmetries(problem)
    if k and any(choices(cuts, symmetries, k, edges, problem.heartbeat)):
        raise Rejected(f"the search finds {k} planes that cut {edges} required edges")


def choices(
    cuts: Bits, symmetries: Maps, k: int, need: int, heartbeat: Callable[[], None]
) -> Iterator[Choice]:
    """Sets of `k` columns that hold `need` edges together: one of each class, at least.

    If fewer columns suffice, then a shorter set comes up, and the list may be incomplete.

    Sort the cuts by their gain, and among a set's symmetric images take the one whose first cut
    comes earliest. That cut gains at least need / k, and is no image of an earlier cut. The others
    come after it, and none gains less than is left if all the rest gain as much as it does.
    """
    size = cuts.shape[1] ** (k - 1) // len(symmetries)
    within_limit(size, MAX_SEARCH, "the size of the cover search")
    return _among(cuts, np.arange(cuts.shape[1]), cuts, symmetries, k, need, heartbeat)


def _among(
    cuts: Bits,
    columns: NDArray[np.intp],
    new: Bits,
    maps: Maps,
    k: int,
    need: int,
    heartbeat: Callable[[], None],
) -> Iterator[Choice]:
    """`new` has what these columns add to the earlier choices, which the `maps` keep."""
    heartbeat()
    gains = sizes(new)
    best = int(gains.max(initial=0))
    if best >= need:
        yield from ((column,) for column in columns[gains >= need].tolist())
    if best >= need or k * best < need:
        return
    least_useful = max(need - (k - 1) * best, 1)  # even if all the others gain the most
    useful = np.flatnonzero(gains >= least_useful)
    useful = useful[np.argsort(gains[useful], kind="stable")[::-1]]
    columns, new, gains = columns[useful], new.take(useful, axis=1), gains[useful]
    # reaching[g] cuts gain at least g.
    reaching = [*np.bincount(gains)[::-1].cumsum()[::-1].tolist(), 0]
    if k == 2:
        yield from ((int(columns[i]), int(columns[j])) for i, j in _pairs(new, reaching, need))
        return
    finished: set[tuple[int, ...]] = set()
    share = -(-need // k)  # the first cut gains the most, and so at least this
    for i in range(reaching[share]):
        cut, gain = cuts[:, columns[i], None], int(gains[i])
        keeping = maps
        if len(maps) > 1:
            if tuple(cut[:, 0].tolist()) in finished:
                continue
            images = listed.pack(listed.members(cut, maps.shape[1])[maps.T, 0])
            finished.update(map(tuple, images.T.tolist()))
            keeping = maps[(images == cut).all(axis=0)]
        least_later = max(need - (k - 1) * gain, 1)
        later = slice(i + 1, reaching[least_later])
        rest = new[:, later] & ~new[:, i, None]
        if k > 3:  # fewer words pay off only in a deep search
            rest = listed.narrowed(rest)
        for others in _among(cuts, columns[later], rest, keeping, k - 1, need - gain, heartbeat):
            yield int(columns[i]), *others


def _pairs(cuts: Bits, reaching: list[int], need: int) -> Iterator[tuple[int, int]]:
    """The last two planes, many pairs at a time."""
    for gain in range(-(-need // 2), len(reaching) - 1):
        start, end = reaching[gain + 1], reaching[gain]  # the cuts with just this gain
        last = reaching[need - gain]  # the end of those that could make up the rest
        step = _PAIRS_AT_ONCE // (last - start + 1) + 1
        for block in range(start, end, step):
            firsts = cuts[:, block : min(block + step, end), None]
            totals = sizes(firsts | cuts[:, None, block:last])
            if totals.max() >= need:
                yield from (
                    (i, j) for i, j in (np.argwhere(totals >= need) + block).tolist() if i < j
                )
