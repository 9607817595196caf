"""From a walk's find to exact planes and networks with small weights."""

import numpy as np

from cubecut.exact.cube import Flags
from cubecut.exact.linear.separation import Fit, Separation
from cubecut.exact.network import ThresholdNetwork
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


def rough_planes(find: Find) -> list[Plane]:
    return [Plane(w, b) for *w, b in find.planes.tolist()]


def small_planes(find: Find) -> list[Plane]:
    """Each plane keeps its split, and so its blocks; one through the origin stays so."""
    reduction = find.reduction
    splits = reduction.contract(find.planes) @ reduction.points().T > 0
    planes = [plane_for(reduction, split) for split in splits]
    return [plane or rough for plane, rough in zip(planes, rough_planes(find), strict=True)]


def network_of(find: Find, planes: list[Plane]) -> ThresholdNetwork:
    assert find.vote, "only a search for a network asks for one"
    output = Plane([2 * strength for strength in find.vote.strength], 1 - 2 * find.vote.quota)
    return ThresholdNetwork(planes, output)
