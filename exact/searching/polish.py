"""From a walk's find to exact planes and networks with small weights."""

from collections.abc import Sequence

import numpy as np

from cubecut.exact.cube import Flags
from cubecut.exact.linear.separation import Fit, Separation
from cubecut.exact.network import ThresholdNetwork, values_at, voting_unit
from cubecut.exact.plane import Plane
from cubecut.exact.searching.expedition import Find
from cubecut.exact.searching.reduction import Reduction


def plane_for(reduction: Reduction, on: Flags) -> Plane | None:
    """The plane with the least weights for its blocks that is on at these points of the grid."""
    found = Separation(reduction.points()[:, :-1].astype(np.int8), on).simplest()
    if not isinstance(found, Fit):
        return None
    *w, b = reduction.expand(np.array([[*found.plane.w, found.plane.b]]))[0].tolist()
    return Plane(w, b)


def planes_of(find: Find) -> list[Plane]:
    return [Plane(w, b) for *w, b in find.planes.tolist()]


def small_planes(planes: Sequence[Plane], reduction: Reduction) -> list[Plane]:
    """The same splits, without ties. The blocks hold, and a plane through the origin stays so."""
    points = reduction.points()[:, :-1].astype(np.int8)
    splits = (
        values_at(Plane([plane.w[block[0]] for block in reduction.blocks], plane.b), points) > 0
        for plane in planes
    )
    return [plane_for(reduction, on) or plane for on, plane in zip(splits, planes, strict=True)]


def network_of(find: Find, planes: list[Plane]) -> ThresholdNetwork:
    assert find.vote, "only a search for a network asks for one"
    return ThresholdNetwork(planes, voting_unit(find.vote.strength, find.vote.quota))
