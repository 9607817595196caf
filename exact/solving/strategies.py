"""Ways to tighten the bounds. Each is a generator that yields after a short slice of work.

Slices are measured in conflicts, not seconds, so a finished result is the same on every machine.
"""

from collections.abc import Generator, Iterator, Sequence
from itertools import chain, pairwise, product
from math import prod

from cubecut.exact.function import BooleanFunction
from cubecut.exact.linear.units import fit_output
from cubecut.exact.plane import Plane
from cubecut.exact.solving.attempt import MAX_PLANES, Attempt, Refuted
from cubecut.exact.solving.constructions import interchangeable
from cubecut.exact.solving.ledger import CUT, WIDTH, Ledger
from cubecut.exact.solving.views import View
from cubecut.proofs import Restriction
from cubecut.proofs.evidence import cover

Strategy = Iterator[None]
_SLICES_PER_BLOCKING = 4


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


def descend_with_blocks(ledger: Ledger, view: View, quantity: str) -> Strategy:
    """Look for planes with equal weights inside blocks of interchangeable inputs."""
    for equal_inputs in _blockings(view.function):
        while (k := (ledger.bounds(quantity).upper or 0) - 1) <= MAX_PLANES:
            if not ledger.is_open(quantity, k):
                return
            attempt = Attempt(
                view.function, ledger.restriction, quantity, k, ledger.deadline, equal_inputs
            )
            outcome = None
            for _ in range(_SLICES_PER_BLOCKING):
                if (outcome := attempt.advance()) is not None:
                    break
                yield
            if isinstance(outcome, list):
                _offer(ledger, view, quantity, outcome)
            if ledger.is_open(quantity, k):
                break


def _ask(
    ledger: Ledger, view: View, restriction: Restriction, quantity: str, k: int
) -> Generator[None, None, object]:
    """Work on one question while it is open. A refutation goes straight to the ledger."""
    attempt = Attempt(view.function, restriction, quantity, k, ledger.deadline)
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


def _blockings(function: BooleanFunction) -> list[list[tuple[int, int]]]:
    """Ways to split the groups of interchangeable inputs into blocks, the coarsest first."""
    groups: list[list[int]] = []
    for j in range(function.n):
        group = next((g for g in groups if interchangeable(function, g[0], j)), None)
        if group is None:
            groups.append(group := [])
        group.append(j)
    choices = [list(chain(*blocks)) for blocks in product(*map(_splits_into_runs, groups))]
    choices.sort(key=lambda blocks: prod(len(block) + 1 for block in blocks))
    pairings = ([pair for block in blocks for pair in pairwise(block)] for blocks in choices)
    return [pairs for pairs in pairings if pairs]


def _splits_into_runs(group: list[int], longest: int = MAX_PLANES) -> Iterator[list[list[int]]]:
    if not group:
        yield []
    for size in range(min(longest, len(group)), 0, -1):
        for rest in _splits_into_runs(group[size:], size):
            yield [group[:size], *rest]
