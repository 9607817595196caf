"""A difference: its parts in their order, and the one budget of time that they share."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cubecut import exact
from cubecut.exact.models.reading import Reading
from cubecut.exact.network_proofs.model_runs import live_run
from cubecut.exact.targets.target import Target
from cubecut.numeric.describing.changes import behaviours
from cubecut.numeric.differences import counts
from cubecut.numeric.differences.guesses import require_no_guesses
from cubecut.numeric.differences.matching import MAX_WIDTH, matched
from cubecut.numeric.differences.result import Difference
from cubecut.numeric.runs.run import Run
from cubecut.runtime.compiled import one_thread
from cubecut.runtime.deadline import NEVER, Deadline
from cubecut.runtime.errors import GaveUp

_FEW_UNITS, _MOST_INPUTS_SOLVED, _SECONDS_TO_SOLVE = 512, 5, 2


@one_thread()
@np.errstate(all="ignore")  # doubles may overflow, and decide nothing
def difference_of(
    a: Reading,
    b: Reading,
    names: tuple[str | None, str | None],
    scope: Target,
    targets: Sequence[Target],
    run: Run | None,
    deadline: Deadline,
) -> Difference:
    for reading in (each for each in (a, b) if each.unread):
        live_run(reading, scope, None, None, deadline)  # it refuses a model that is not its reading
    if scope.is_on_corners:
        found = _on_corners(a, b, names, scope, targets, deadline.share(0.9))
    else:
        differ, points = counts.differences_on_points(a.network, b.network, scope)
        effects = tuple(counts.effect_on_points(a.network, b.network, each) for each in targets)
        found = Difference(a, b, names, scope, differ, points=points, targets=effects)
    found = _with_units(found, deadline)
    return _with_run(found, run, deadline) if run else found


def _on_corners(
    a: Reading,
    b: Reading,
    names: tuple[str | None, str | None],
    scope: Target,
    targets: Sequence[Target],
    deadline: Deadline,
) -> Difference:
    notes = [f"Of the target's network: {remark}" for remark in a.remarks] + list(b.remarks)
    differ = counts.errors_of(b.network, scope, deadline.share(0.5 if targets else 0.9), notes)
    found = Difference(a, b, names, scope, differ, differ.certificate)
    for done, target in enumerate(targets):
        found = counts.with_effect(found, target, deadline.share(0.9 / (len(targets) - done)))
    require_no_guesses(found, deadline)
    return found


def _with_units(found: Difference, deadline: Deadline) -> Difference:
    """A few units are matched whatever the time."""
    a, b = found.a.network, found.b.network
    if not (a.width or b.width):
        return replace(found, absent={"units": "neither network has any"})
    if max(a.shape[1:-1] + b.shape[1:-1]) > MAX_WIDTH:
        return replace(found, absent={"units": f"a layer has more than {MAX_WIDTH}"})
    old, new, basis = behaviours(a, b, found.scope)
    try:
        units = matched(old, new, NEVER if max(a.width, b.width) <= _FEW_UNITS else deadline)
    except GaveUp as reason:
        return replace(found, absent={"units": str(reason)})
    return replace(found, units=units, units_basis=basis)


def _with_run(found: Difference, run: Run, deadline: Deadline) -> Difference:
    found, function = replace(found, run=run), run.target.function
    seconds = min(deadline.seconds_left, _SECONDS_TO_SOLVE)
    if function is None or len(run.target.support) > _MOST_INPUTS_SOLVED or not seconds:
        return found
    if not run.final.has_threshold_reading or run.final.has_shortcuts:  # they need not cut edges
        return found
    return replace(found, planes_needed=exact.solve(function, time_limit=seconds).cut_number)
