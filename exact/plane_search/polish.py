"""From a walk's candidate to exact planes with small weights."""

from collections.abc import Sequence

import numpy as np

from cubecut.exact.geometry.cube import Flags
from cubecut.exact.geometry.hidden_layer import values_at, voting_unit
from cubecut.exact.geometry.plane import Plane
from cubecut.exact.linear.units import plane_on_grid
from cubecut.exact.plane_search.reduction import Reduction
from cubecut.exact.plane_search.trial import Candidate


def planes_of(candidate: Candidate) -> list[Plane]:
    return [Plane(w, b) for *w, b in candidate.planes.tolist()]


def small_planes(planes: Sequence[Plane], reduction: Reduction) -> list[Plane]:
    """The same splits, without ties. The blocks hold, and a plane through the origin stays so."""
    points = reduction.points()[:, :-1].astype(np.int8)
    splits = (
        values_at(Plane([plane.w[block[0]] for block in reduction.blocks], plane.b), points) > 0
        for plane in planes
    )
    return [_plane_for(reduction, on) or plane for on, plane in zip(splits, planes, strict=True)]


def _plane_for(reduction: Reduction, on: Flags) -> Plane | None:
    if (found := plane_on_grid(reduction.sizes, on)) is None:
        return None
    *w, b = reduction.expand(np.array([[*found.w, found.b]]))[0].tolist()
    return Plane(w, b)


def output_of(candidate: Candidate) -> Plane | None:
    """The output unit, in a search for a network."""
    vote = candidate.vote
    return voting_unit(vote.strength, vote.quota) if vote else None
