"""What a run that leads from one network to the other adds to their difference."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from cubecut import exact
from cubecut.exact.geometry.cuts import Cuts, cuts_of
from cubecut.exact.geometry.sections import degrees_between
from cubecut.numeric.differences.matching import UnitPair
from cubecut.numeric.runs.run import Run
from cubecut.runtime.deadline import Deadline

_MOST_INPUTS_SOLVED, _SECONDS_TO_SOLVE = 5, 2
_MOST_INPUTS_CUT, _MOST_PLANES = 12, 16
_NEARLY_PARALLEL = 45
"""In degrees."""


@dataclass(frozen=True, eq=False)
class Retraining:
    """Of a `run`. All else is known only for a few planes of a threshold reading on a small cube.

    `planes_needed` is the cut number of its target, and `cuts` are those of its last planes.
    """

    run: Run
    planes_needed: exact.Bounds | None = None
    cuts: Cuts | None = None
    turning: str | None = None
    """``together`` if the normals of all turned planes moved one way, or of two, ``opposite``."""


def retraining_of(run: Run, units: tuple[UnitPair, ...], deadline: Deadline) -> Retraining:
    function, final = run.target.function, run.final
    must_cut_edges = final.has_threshold_reading and not final.has_shortcuts
    if function is None or function.n > _MOST_INPUTS_CUT or not must_cut_edges:
        return Retraining(run)
    needed = None
    seconds = min(deadline.seconds_left, _SECONDS_TO_SOLVE)
    if len(run.target.support) <= _MOST_INPUTS_SOLVED and seconds:
        needed = exact.solve(function, time_limit=seconds).cut_number
    width = final.widths[1]
    if not final.starts_with_planes or width > _MOST_PLANES:
        return Retraining(run, needed)
    cuts = cuts_of([final.plane(unit) for unit in range(width)], function)
    return Retraining(run, needed, cuts, _turning(run, units))


def _turning(run: Run, units: tuple[UnitPair, ...]) -> str | None:
    """By the angles between the ways that the tips of their unit normals have gone."""
    start, final = run.network_at(int(run.snapshot_epochs[0])), run.final
    ways = []
    for pair in units:
        if pair.change != "turned":
            continue
        if pair.layer > 1 or pair.a is None or pair.b is None:
            return None
        old, new = start.layers[0].weights[pair.a - 1], final.layers[0].weights[pair.b - 1]
        ways.append(new / np.linalg.norm(new) - old / np.linalg.norm(old))
    angles = [degrees_between(u, v) for u, v in combinations(ways, 2)]
    if angles and all(each is not None and each < _NEARLY_PARALLEL for each in angles):
        return "together"
    if len(angles) == 1 and (angles[0] or 0) > 180 - _NEARLY_PARALLEL:
        return "opposite"
    return None
