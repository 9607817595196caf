"""Where two networks differ, from where each is wrong on a target that has an answer everywhere.

Two networks that are both right at an input agree there. So if they are nearly right, only their
few errors need a look, and those are much easier to count than the differences themselves.
"""

from dataclasses import replace

import numpy as np

from cubecut.exact.network_proofs.errors import Count
from cubecut.exact.targets.target import Target
from cubecut.numeric.describing.wrong_inputs import WrongInputs
from cubecut.numeric.differences.result import Difference
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import GaveUp

_MOST_ENTRIES, _ROWS_AT_ONCE = 1 << 26, 1 << 12


def with_detour(
    found: Difference, target: Target, of_a: WrongInputs, of_b: WrongInputs, deadline: Deadline
) -> Difference:
    """With closer bounds on the differences, if these errors on a complete `target` give them."""
    known = found.differ
    if of_a.upper and of_b.upper:
        try:
            differ = _among_errors(found, of_a, of_b, deadline)
        except GaveUp:
            return found
    else:
        differ = replace(of_a if of_a.upper else of_b, coding=known.coding)
    if differ.upper - differ.lower >= known.upper - known.lower:
        return found
    if differ.lower < known.lower:  # the inputs that are given are those of the lower bound
        return replace(found, differ=known.tightened(differ), through=target)
    if differ.is_exact:
        differ = replace(differ, estimate=None, sampled=None)
    return replace(found, differ=differ, through=target)


def _among_errors(
    found: Difference, of_a: WrongInputs, of_b: WrongInputs, deadline: Deadline
) -> WrongInputs:
    """The checker's code gives both networks' answers, at each input where either is wrong.

    An error that has not been found may be one more difference.
    """
    scope, of = found.scope, found.differ.of
    if (of_a.lower + of_b.lower) * scope.n > _MOST_ENTRIES:
        raise GaveUp("their errors are too many to list")
    batches = [batch for errors in (of_a, of_b) for batch in deadline.polling(errors.batches())]
    corners = np.unique(np.vstack([of_a.faces[:0], *batches]), axis=0)
    answers_of_a = Target.answers_of(found.a.network, scope)
    parts = [np.zeros((0, len(scope.names)), bool)]
    for first in deadline.polling(range(0, len(corners), _ROWS_AT_ONCE)):
        part = corners[first : first + _ROWS_AT_ONCE]
        products = answers_of_a.at(part) * scope.at(part)
        if not products.all():
            raise GaveUp("an output is too near its threshold")
        parts.append(products < 0)
    unlike = np.vstack(parts)
    faces = corners[unlike.any(axis=1)]
    counts = unlike.sum(axis=0).tolist() if len(found.differ.by_output) > 1 else [len(faces)]
    unseen = of_a.upper + of_b.upper - sum(map(len, batches))
    return replace(
        found.differ,
        lower=len(faces),
        upper=min(len(faces) + unseen, of),
        by_output=tuple(Count(count, min(count + unseen, of), of) for count in counts),
        faces=faces,
        sizes=(1,) * len(faces),
        certificate=None,
        statement=None,
    )
