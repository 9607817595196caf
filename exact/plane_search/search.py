"""The search for k planes that cut the most edges, or for a network with k hidden units."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from cubecut.exact.evidence import constructions
from cubecut.exact.evidence.quantities import CUT, WIDTH
from cubecut.exact.geometry.plane import Plane
from cubecut.exact.linear.units import fit_output
from cubecut.exact.plane_search.portfolio import Portfolio
from cubecut.exact.plane_search.record import Record
from cubecut.exact.plane_search.reduction import Reduction
from cubecut.exact.sat.attempt import Effort, ask_in_blocks, is_within_limits
from cubecut.exact.sat.outcomes import ProofTooLarge, Refuted
from cubecut.runtime import progress
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import GaveUp
from cubecut.runtime.parallel.workers import Runner

_SECONDS_TO_STALL = 2.0


def run_search(
    portfolio: Portfolio,
    record: Record,
    start: Sequence[Plane],
    workers: int | None,
    scheduler: str | None,
    *,
    proves: bool,
) -> str | None:
    """Fill the record, and say why the search stopped early, if it did.

    `start` holds the exact planes of the portfolio's start. With `proves`, SAT runs beside.
    """
    problem, named, deadline = portfolio.problem, portfolio.named, portfolio.deadline
    if portfolio.start:
        with suppress(GaveUp):
            planes = [plane.with_integers() for plane in start]
            _offer_planes(record, planes, "the start", deadline, portfolio.start.reduction)
    _begin(record, named)
    portfolio.start = portfolio.start and replace(portfolio.start, score=record.score)
    proving = _prove(record, named, deadline) if proves else iter(())
    bounding = _bound(record, deadline)
    try:
        with Runner(workers, scheduler) as runner:
            # Small cases are over before local workers could have started.
            candidates = portfolio.candidates(runner, None if scheduler else Runner(1, None))
            while record.score < problem.goal:
                if record.is_unbeatable and not proves:
                    return "it is proved that no planes cut more"
                deadline.within(deadline.seconds_left - record.seconds_to_finish).poll()
                record.offer_candidate(next(candidates), deadline)
                what = "corners right" if problem.network else "edges cut"
                progress.report(f"{record.score} of {problem.goal} {what}", deadline.share_used)
                if record.score < problem.goal and next(proving, False):
                    break
                if record.score < problem.goal:
                    next(bounding, None)
    except GaveUp as reason:
        return str(reason)
    return None


def _begin(record: Record, named: Reduction | None) -> None:
    """What needs no search, so that even the shortest time limit has an answer."""
    problem, function = record.problem, record.problem.function
    if problem.network:
        record.offer((), constructions.constant_output(function), "no search")
    else:
        axes = constructions.axis_planes(function.n, constructions.busiest_inputs(function))
        record.offer(axes[: 0 if named else problem.k], None, "no search")


def _offer_planes(
    record: Record,
    planes: Sequence[Plane],
    found_with: str,
    deadline: Deadline,
    obeyed: Reduction | None = None,
) -> None:
    """In a search for a network, they count only if some output unit completes them."""
    problem = record.problem
    if not problem.network:
        record.offer(planes, None, found_with, obeyed)
    elif isinstance(output := fit_output(planes, problem.function, deadline), Plane):
        record.offer(planes, output, found_with, obeyed)


def _bound(record: Record, deadline: Deadline) -> Iterator[None]:
    """Whenever the search stalls, try to lower the upper bound: in half of the time at most."""
    if not record.ceiling:
        return
    budget = deadline.within(deadline.seconds_left / 2)
    attempts = record.ceiling.attempts(lambda: record.score, budget)
    with suppress(GaveUp, StopIteration):
        while True:
            with budget.paused():
                yield from _until_stalled(record)
            if budget.seconds_left > deadline.seconds_left - record.seconds_to_finish:
                return
            next(attempts)
            yield


def _until_stalled(record: Record) -> Iterator[None]:
    score = None
    while score != record.score:
        score, patience = record.score, Deadline(_SECONDS_TO_STALL)
        while score == record.score and not patience.is_over:
            yield


def _prove(record: Record, named: Reduction | None, deadline: Deadline) -> Iterator[bool]:
    """Slices of SAT solving. Each says whether the search is now pointless."""
    problem, function = record.problem, record.problem.function
    sizes = named.sizes if named else (1,) * function.n
    is_narrower = named is not None and (named.through_origin or named.symmetry)
    if not is_within_limits(sizes, problem.k):
        return
    # Planes that cannot even cut make no network, and with many units that is far easier to show.
    effort = Effort(deadline, persists=True)
    waiting = deque(
        (quantity, ask_in_blocks(function, quantity, problem.k, sizes, effort))
        for quantity in ([CUT, WIDTH] if problem.network else [CUT])
    )
    while waiting:
        quantity, attempt = waiting.popleft()
        try:
            next(attempt)
            waiting.append((quantity, attempt))
            outcome = None
        except StopIteration as end:
            outcome = end.value
        if isinstance(outcome, ProofTooLarge):
            raise GaveUp(ProofTooLarge.REASON)
        if isinstance(outcome, Refuted):
            record.rule_out(quantity, sizes, outcome.evidence, deadline)
        elif isinstance(outcome, list) and not is_narrower:
            _offer_planes(record, outcome, "the SAT solver", deadline)
        yield isinstance(outcome, Refuted)
