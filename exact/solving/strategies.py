"""Ways to tighten the bounds. Each is a generator that yields after a short slice of work.

Slices are measured in work, not seconds, so a finished result is the same on every machine.
"""

from collections.abc import Generator, Iterator, Sequence
from itertools import islice

import numpy as np

from cubecut.exact.linear.units import fit_output
from cubecut.exact.plane import Plane
from cubecut.exact.searching import polish
from cubecut.exact.searching.expedition import Find, Quest
from cubecut.exact.searching.portfolio import SHORT, Portfolio
from cubecut.exact.searching.request import MAX_PLANES as MOST_SEARCHED
from cubecut.exact.searching.request import read_quest
from cubecut.exact.solving.attempt import MAX_PLANES, Attempt, Refuted
from cubecut.exact.solving.grid_attempt import GridAttempt
from cubecut.exact.solving.ledger import CUT, WIDTH, Ledger
from cubecut.exact.solving.views import View
from cubecut.proofs import Restriction
from cubecut.proofs.evidence import cover
from cubecut.runtime.chunks import Runner
from cubecut.runtime.deadline import Deadline

Strategy = Iterator[None]
SEARCHED_SIZES = range(6, 17)
PATIENCE = 400  # expeditions
_EXPEDITIONS_IN_A_SLICE = 6


def climb(ledger: Ledger, view: View, quantity: str, *, is_whole: bool) -> Strategy:
    """Raise the lower bound, one plane at a time. A mere face's planes are no solution."""
    asked = ledger.restriction
    restriction = asked if is_whole else asked.without("through_origin")
    while (k := ledger.bounds(quantity).lower) <= MAX_PLANES and ledger.is_open(quantity, k):
        if k == 4 and view.function.n == cover.MAX_INPUTS and view.function.requires_every_edge:
            # A clausal proof would be huge. The checker's own search exploits the symmetry.
            evidence = view.lift_evidence({"kind": "cover"}, asked, Restriction())
            ledger.offer_lower(CUT if not asked.through_origin else quantity, k + 1, evidence)
            continue
        outcome = yield from _ask(ledger, view, restriction, quantity, k)
        if isinstance(outcome, list) and is_whole:
            _offer(ledger, view, quantity, outcome)
        if ledger.is_open(quantity, k):
            return


def descend(ledger: Ledger, view: View, quantity: str) -> Strategy:
    """Lower the upper bound, which pays off even if the gap never closes."""
    yield  # small cases are over before this starts
    while True:
        bounds = ledger.bounds(quantity)
        k = MAX_PLANES if bounds.upper is None else min(bounds.upper - 1, MAX_PLANES)
        if k <= bounds.lower:
            return
        outcome = yield from _ask(ledger, view, ledger.restriction, quantity, k)
        if isinstance(outcome, list):
            _offer(ledger, view, quantity, outcome)
        if ledger.is_open(quantity, k):
            return


def descend_by_search(ledger: Ledger, view: View, quantity: str) -> Strategy:
    """Lower the upper bound by local search: in long strides at first, then plane by plane."""
    rng, share = np.random.default_rng(0), 4
    while (upper := ledger.bounds(quantity).upper) and ledger.is_open(quantity, upper - 1):
        stride = max((upper - ledger.bounds(quantity).lower) // share, 1)
        k = min(upper - stride, MOST_SEARCHED)
        quest = read_quest(view.function, k, None, network=quantity == WIDTH)
        finds = short_finds(quest, rng, ledger.deadline)
        patience = PATIENCE if stride == 1 else PATIENCE // 20
        for count, find in enumerate(islice(finds, patience), 1):
            if find.worth == quest.goal:
                _offer_find(ledger, view, find)
            if count % _EXPEDITIONS_IN_A_SLICE == 0:
                yield
            if not ledger.is_open(quantity, k):
                break
        else:
            if stride == 1 or k == MOST_SEARCHED:
                return
            share *= 2


def short_finds(quest: Quest, rng: np.random.Generator, deadline: Deadline) -> Iterator[Find]:
    return Portfolio(quest, rng, deadline, effort=SHORT).finds(Runner(1, None))


def _ask(
    ledger: Ledger, view: View, restriction: Restriction, quantity: str, k: int
) -> Generator[None, None, object]:
    """Work on one question while it is open. A refutation goes straight to the ledger."""
    function, deadline = view.function, ledger.deadline
    attempt: Attempt | GridAttempt
    if function.n > cover.MAX_INPUTS and function.requires_every_edge and not restriction:
        attempt = GridAttempt(function, quantity, k, [1] * function.n, deadline)
    else:
        attempt = Attempt(function, restriction, quantity, k, deadline)
    while (outcome := attempt.advance()) is None:
        yield
        if not ledger.is_open(quantity, k):
            return None
    if isinstance(outcome, Refuted):
        evidence = view.lift_evidence(outcome.evidence, ledger.restriction, outcome.restriction)
        ledger.offer_lower(quantity, k + 1, evidence)
    return outcome


def _offer(ledger: Ledger, view: View, quantity: str, planes: Sequence[Plane]) -> None:
    planes = [plane for plane in planes if any(plane.w)]
    if quantity == WIDTH:
        if network := fit_output(planes, view.function, ledger.deadline).network:
            ledger.offer_network(view.lift_network(network))
    else:
        ledger.offer_planes([view.lift_plane(plane) for plane in planes])


def _offer_find(ledger: Ledger, view: View, find: Find) -> None:
    planes = polish.small_planes(polish.planes_of(find), find.reduction)
    if find.vote:
        ledger.offer_network(view.lift_network(polish.network_of(find, planes)))
    else:
        _offer(ledger, view, CUT, planes)
