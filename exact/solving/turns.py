"""The solver's loop: strategies take turns to tighten the bounds.

A strategy is a generator that yields after a short slice of work. Slices are measured in work, not
seconds, so a finished result is the same on every machine.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, repeat
from typing import Protocol

from cubecut.exact.evidence.quantities import Bounds
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import GaveUp

Strategy = Iterator[None]
Method = Callable[[int], Strategy]
"""It tries to decide whether k planes or units suffice, and offers what it finds to the bounds."""


class Best(Protocol):
    """The bounds that the strategies share."""

    deadline: Deadline

    @property
    def quantities(self) -> Sequence[str]: ...

    def bounds(self, quantity: str) -> Bounds: ...

    def is_open(self, quantity: str, k: int) -> bool: ...


def in_turns(strategies: Iterable[Strategy]) -> Strategy:
    """A slice of each in turn, until all have ended."""
    waiting = deque(strategies)
    while waiting:
        strategy = waiting.popleft()
        if next(strategy, "finished") is None:
            waiting.append(strategy)
        yield


def later(strategy: Strategy, turns: int) -> Strategy:
    """It passes its first turns."""
    return chain(repeat(None, turns), strategy)


def while_gaining(best: Best, work: Strategy, patience: int) -> Strategy:
    """It gives up after so many slices in a row in which no bound has moved."""
    before, slices_without_gain = None, 0
    for _ in work:
        yield
        now = [best.bounds(quantity) for quantity in best.quantities]
        slices_without_gain = slices_without_gain + 1 if now == before else 0
        if slices_without_gain >= patience:
            raise GaveUp("the search made no more progress, and solve can try for longer")
        before = now


def pursue(work: Strategy, is_done: Callable[[], bool]) -> str | None:
    """None once it is done; otherwise why not."""
    stopped = "no method at hand reaches further"
    try:
        for _ in work:
            if is_done():
                break
    except GaveUp as reason:
        stopped = str(reason)
    return None if is_done() else stopped


def climb(best: Best, quantity: str, method: Method) -> Strategy:
    """Raise the lower bound, one plane or unit at a time, as far as the method decides."""
    while best.is_open(quantity, k := best.bounds(quantity).lower):
        yield from _settle(best, quantity, k, method)
        if best.is_open(quantity, k):
            return


def descend(
    best: Best, quantity: str, method: Method, *, most: int | None = None, climbs: bool
) -> Strategy:
    """Lower the upper bound, which pays off even if the gap never closes.

    With `most`, it starts there if the upper bound is higher or missing. If the same method also
    `climbs`, the question at the lower bound is left to that strategy.
    """
    while True:
        bounds = best.bounds(quantity)
        k = most
        if bounds.upper is not None and (most is None or bounds.upper <= most):
            k = bounds.upper - 1
        least = bounds.lower + 1 if climbs else bounds.lower
        if k is None or k < least:
            return
        yield from _settle(best, quantity, k, method)
        if best.is_open(quantity, k):
            return


def _settle(best: Best, quantity: str, k: int, method: Method) -> Strategy:
    """Work on one question, unless another strategy answers it first."""
    best.deadline.poll()
    for _ in method(k):
        yield
        if not best.is_open(quantity, k):
            return
