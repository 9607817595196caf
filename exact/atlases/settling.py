"""The cut number and width of one small function, with all four bounds checked.

The catalogue proposes constructions far sooner than a solver, and a facet often gives the lower
bounds. What these leave open goes to the solver.
"""

from collections import deque
from functools import cache, lru_cache, partial
from typing import NamedTuple

import numpy as np

from cubecut.exact.atlases.catalogue import Votes, catalogue_of
from cubecut.exact.atlases.classes import facet_tables, least_tables
from cubecut.exact.evidence.certify import Json
from cubecut.exact.evidence.quantities import CUT, WIDTH
from cubecut.exact.geometry.function import BooleanFunction
from cubecut.exact.geometry.plane import Plane
from cubecut.exact.networks.network import Network
from cubecut.exact.sat.attempt import refute
from cubecut.exact.solving.best import BestBounds
from cubecut.exact.solving.faces import Face
from cubecut.exact.solving.methods import by_sat
from cubecut.exact.solving.strategies import work
from cubecut.exact.solving.turns import climb, pursue
from cubecut.exact.targets.target import Target
from cubecut.runtime.deadline import NEVER

_MOST_FROM_CATALOGUE = 4
_FACET_INPUTS = 4
_COVER: Json = {"kind": "cover"}


class Settled(NamedTuple):
    planes: tuple[Plane, ...]
    network: Network


class _Facet(NamedTuple):
    cuts: int
    width: int
    face: Face


def settle(function: BooleanFunction, neighbours: deque[Votes]) -> Settled:
    """`neighbours` holds the networks of similar functions, and gains this one's."""
    best = BestBounds(Target.of(function))
    hardest = _hardest_facet(function)

    def is_settled() -> bool:
        return best.bounds(CUT).settled and best.bounds(WIDTH).settled

    def bound(quantity: str, count: int, face: Face, evidence: Json) -> None:
        best.offer_lower(quantity, count, face.lift_evidence(evidence))

    if hardest and hardest.cuts >= 3:
        bound(CUT, hardest.cuts, hardest.face, _COVER)
    _construct(best, hardest.width if hardest else 0, neighbours)
    if best.network:
        whole = Face.whole(function)
        bound(CUT, min(len(best.planes), 3), whole, _COVER)  # for more, the solver is quicker
        if hardest and best.bounds(WIDTH).lower < hardest.width == best.network.width:
            evidence = _too_few_units(hardest.face.function, hardest.width - 1)
            bound(WIDTH, hardest.width, hardest.face, evidence)
        for quantity in (CUT, WIDTH):
            sat = partial(by_sat, best, whole, quantity, None)
            pursue(climb(best, quantity, sat), is_settled)
    if not is_settled():
        pursue(work(best, (CUT, WIDTH)), is_settled)
    if not (is_settled() and best.network):
        raise RuntimeError(f"cubecut cannot settle {function.label}")
    return Settled(best.planes, best.network)


def _hardest_facet(function: BooleanFunction) -> _Facet | None:
    if function.n != _FACET_INPUTS + 1:
        return None
    tables = facet_tables(function.n, function.table)
    counts = list(map(_counts, least_tables(_FACET_INPUTS)[tables].tolist()))
    axis, side = divmod(number := counts.index(max(counts)), 2)
    fixed = tuple(2 * side - 1 if j == axis else 0 for j in range(function.n))
    return _Facet(*counts[number], Face(BooleanFunction(_FACET_INPUTS, tables[number]), fixed))


@cache
def _counts(table: int) -> tuple[int, int]:
    planes, network = settle(BooleanFunction(_FACET_INPUTS, table), deque())
    return len(planes), network.width


@lru_cache(maxsize=4096)
def _too_few_units(function: BooleanFunction, k: int) -> Json:
    return refute(function, WIDTH, k, NEVER)


def _construct(best: BestBounds, least_width: int, neighbours: deque[Votes]) -> None:
    (function,) = best.outputs
    catalogue, ones = catalogue_of(function.n), function.table
    for k in range(least_width, _MOST_FROM_CATALOGUE + 1):
        adapted = catalogue.adapt(ones, neighbours) if k == 3 else None
        if votes := adapted or catalogue.compute(ones, function.zeros, k):
            break
    else:
        return
    neighbours.append(votes)
    best.offer_network(catalogue.network(votes))
    # A function whose required edges one plane cuts has width 1, so the planes start at two.
    for k in range(max(best.bounds(CUT).lower, 2), len(votes.units)):
        if units := catalogue.cut(catalogue.edges_of(np.array([ones], np.uint32)), k):
            best.offer_planes(list(map(catalogue.plane, units)))
            return
