"""The search for k planes that cut the most edges, or for a network with k hidden units."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from cubecut.exact.linear.units import fit_output
from cubecut.exact.notation.functions import FunctionLike
from cubecut.exact.plane import Plane
from cubecut.exact.searching import request
from cubecut.exact.searching.portfolio import Portfolio
from cubecut.exact.searching.record import Record, Search
from cubecut.exact.searching.reduction import Reduction
from cubecut.exact.solving import constructions
from cubecut.exact.solving.attempt import Refuted
from cubecut.exact.solving.grid_attempt import GridAttempt, Unproved, is_within_limits
from cubecut.exact.solving.ledger import CUT, WIDTH
from cubecut.exact.solving.solve import DEFAULT_TIME_LIMIT
from cubecut.runtime import progress
from cubecut.runtime.chunks import Runner, require_workers
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import GaveUp
from cubecut.runtime.files import PathLike, require_writable
from cubecut.runtime.seeds import Rng, generator

_UNPROVED = "the SAT solver finds no solution, but its proof is past the checker's limits"


def search(
    target: int | FunctionLike,
    k: int,
    *,
    network: bool = False,
    goal: int | None = None,
    blocks: Sequence[int] | None = None,
    symmetry: str | Sequence[int] | None = None,
    through_origin: bool = False,
    start: Sequence[Plane] | None = None,
    rng: Rng = 0,
    time_limit: float | None = DEFAULT_TIME_LIMIT,
    out: PathLike | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Search:
    """Look for k planes that cut the most edges of the n-cube, or required edges of a function.

    It stops at a full cut, at `goal` edges, or after `time_limit` seconds. With `network`, it looks
    for a threshold network with k hidden units. The certificate `out` always holds the best so far.

    It tries many reductions, unless `blocks` names one: the sizes of runs of inputs that share a
    weight. `symmetry` (``pairs``, or a signed permutation of the blocks) and `through_origin`
    narrow that further. For a network, or a `goal` of every edge under named blocks, a SAT solver
    works beside the search, and may prove that there is no solution.

    >>> search(6, 5)
    Search(parity:6, k=5: 192 of 192 edges, reached)
    >>> search(6, 5, network=True, blocks=[3, 2, 1]).outcome
    'impossible'
    """
    quest = request.read_quest(target, k, goal, network)
    named = request.read_reduction(quest, blocks, symmetry, through_origin)
    given = request.read_start(start, quest, named) if start else None
    random, deadline = generator(rng), Deadline(time_limit)
    require_workers(workers, scheduler)
    if out is not None:
        require_writable(out)
    record = Record(quest, None if out is None else Path(out))
    if start and given:
        with suppress(GaveUp):
            planes = [plane.with_integers() for plane in start]
            _offer_planes(record, planes, "the start", deadline, given.reduction)
    _begin(record, named)
    portfolio = Portfolio(
        quest, random, deadline, named, given and replace(given, worth=record.worth)
    )
    asks_all = network or (named is not None and goal == quest.function.edges_required)
    proving = _prove(record, named, deadline) if asks_all else iter(())
    try:
        with Runner(workers, scheduler) as runner:
            # Small cases are over before local workers could have started.
            finds = portfolio.finds(runner, None if scheduler else Runner(1, None))
            while record.worth < quest.goal:
                record.offer_find(next(finds))
                what = "corners right" if network else "edges cut"
                progress.report(f"{record.worth} of {quest.goal} {what}", deadline.share_used)
                if record.worth < quest.goal and next(proving, False):
                    break
    except GaveUp as reason:
        return record.finish(str(reason))
    return record.finish(None)


def _begin(record: Record, named: Reduction | None) -> None:
    """What needs no search, so that even the shortest time limit has an answer."""
    quest, function = record.quest, record.quest.function
    if quest.network:
        record.offer((), constructions.constant_network(function), "no search")
    else:
        axes = constructions.axis_planes(function.n, constructions.busiest_inputs(function))
        record.offer(axes[: 0 if named else quest.k], None, "no search")


def _offer_planes(
    record: Record,
    planes: Sequence[Plane],
    found_with: str,
    deadline: Deadline,
    obeyed: Reduction | None = None,
) -> None:
    """In a search for a network, they count only if some output unit completes them."""
    quest = record.quest
    network = fit_output(planes, quest.function, deadline).network if quest.network else None
    if network or not quest.network:
        record.offer(planes, network, found_with, obeyed)


def _prove(record: Record, named: Reduction | None, deadline: Deadline) -> Iterator[bool]:
    """Slices of SAT solving. Each says whether the search is now pointless."""
    quest, function = record.quest, record.quest.function
    sizes = named.sizes if named else (1,) * function.n
    is_narrower = named is not None and (named.through_origin or named.symmetry)
    if not is_within_limits(sizes, quest.k):
        return
    # Planes that cannot even cut make no network, and with many units that is far easier to show.
    waiting = deque(
        (quantity, GridAttempt(function, quantity, quest.k, sizes, deadline, persists=True))
        for quantity in ([CUT, WIDTH] if quest.network else [CUT])
    )
    while waiting:
        quantity, attempt = waiting.popleft()
        outcome = attempt.advance()
        if outcome is None:
            waiting.append((quantity, attempt))
        elif isinstance(outcome, Unproved):
            raise GaveUp(_UNPROVED)
        elif isinstance(outcome, Refuted):
            record.rule_out(quantity, sizes, outcome.evidence)
        elif isinstance(outcome, list) and not is_narrower:
            _offer_planes(record, outcome, "the SAT solver", deadline)
        yield isinstance(outcome, Refuted)
