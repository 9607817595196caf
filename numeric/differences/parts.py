"""A difference: its parts in their order, and the one budget of time that they share."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from cubecut.exact.models.reading import Reading
from cubecut.exact.network_proofs.branch_and_bound.costs import SECOND
from cubecut.exact.network_proofs.branch_and_bound.forest import cost_of_listing
from cubecut.exact.network_proofs.model_runs import live_run, require_no_misreading
from cubecut.exact.targets.target import Target
from cubecut.numeric.describing.changes import behaviours
from cubecut.numeric.describing.where import where_of
from cubecut.numeric.differences import counts
from cubecut.numeric.differences.guesses import require_no_guesses
from cubecut.numeric.differences.matching import MAX_WIDTH, matched
from cubecut.numeric.differences.result import Difference
from cubecut.numeric.differences.retraining import retraining_of
from cubecut.numeric.differences.solutions import with_same_solution
from cubecut.numeric.inspection.request import Request
from cubecut.numeric.inspection.sections import inspect_errors
from cubecut.numeric.runs.run import Run
from cubecut.runtime.compiled import one_thread
from cubecut.runtime.deadline import NEVER, Deadline
from cubecut.runtime.errors import GaveUp

_FEW_UNITS = 512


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
    for reading in (a, b):  # these refuse a model that does not run as it was read
        require_no_misreading(reading, scope)
        if reading.unread or not scope.is_on_corners:
            live_run(reading, scope, None, None, deadline)
    if scope.is_on_corners:
        found = _on_corners(a, b, names, scope, targets, deadline.share(0.9))
    else:
        differ, points = counts.differences_on_points(a.network, b.network, scope)
        effects = tuple(counts.effect_on_points(a.network, b.network, each) for each in targets)
        found = Difference(a, b, names, scope, differ, points=points, targets=effects)
    found = _with_units(found, deadline)
    if run:
        found = replace(found, training=retraining_of(run, found.units, deadline))
    return with_same_solution(found, deadline)


def _on_corners(
    a: Reading,
    b: Reading,
    names: tuple[str | None, str | None],
    scope: Target,
    targets: Sequence[Target],
    deadline: Deadline,
) -> Difference:
    can_list = cost_of_listing(a.network, scope) <= deadline.seconds * SECOND
    share = 0.9 if can_list and not targets else 0.4
    inspected = inspect_errors(Request(a, scope), deadline.share(share))
    found = Difference(a, b, names, scope, counts.errors_in(inspected), inspected.proof)
    for done, target in enumerate(targets):
        found = counts.with_effect(found, target, deadline.share(0.9 / (len(targets) - done)))
    if not targets:
        found = counts.with_guessed_target(found, deadline.share(0.9))
    require_no_guesses(found, deadline)
    return _with_where(found, deadline)


def _with_where(found: Difference, deadline: Deadline) -> Difference:
    """The first input that was found tells nothing of the others."""
    differ, named = found.differ, found.through or found.scope
    with suppress(GaveUp):
        where = where_of(differ, named, differ.coding, deadline, differ.sampled)
        if where and (where.basis != "some" or where.seen > 1):
            return replace(found, where=where)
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
