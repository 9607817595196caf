"""A time limit that long loops poll."""

import math
import signal
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from cubecut.runtime.errors import GaveUp, require_positive

Item = TypeVar("Item")
_interrupted = threading.Event()


class Deadline:
    """Expires `seconds` from now, or never if that is None."""

    def __init__(self, seconds: float | None = None) -> None:
        self.seconds = math.inf if seconds is None else require_positive("the time limit", seconds)
        self._end = time.monotonic() + self.seconds

    @property
    def is_over(self) -> bool:
        is_interrupted = _interrupted.is_set() and self.seconds < math.inf
        return is_interrupted or (self._end < math.inf and time.monotonic() >= self._end)

    @property
    def seconds_left(self) -> float:
        return max(self._end - time.monotonic(), 0)

    def within(self, seconds: float) -> "Deadline":
        """This deadline, or `seconds` from now if that is sooner: one step's share of the limit."""
        sooner = Deadline()
        sooner.seconds = self.seconds
        sooner._end = min(self._end, time.monotonic() + seconds)
        return sooner

    def share(self, fraction: float) -> "Deadline":
        """For a step that may use this share of the time that is left."""
        return self.within(fraction * self.seconds_left)

    @contextmanager
    def paused(self) -> Iterator[None]:
        """For work whose length the user has set otherwise, such as training."""
        start = time.monotonic()
        yield
        self._end += time.monotonic() - start

    @property
    def share_used(self) -> float | None:
        """For a progress bar; None without a limit."""
        return (
            1 - (self._end - time.monotonic()) / self.seconds if self.seconds < math.inf else None
        )

    def poll(self) -> None:
        """Raise `GaveUp` once the time is over."""
        if self.is_over:
            ran_out = f"the time limit of {self.seconds:g} s ran out"
            raise GaveUp("stopped by Ctrl-C" if _interrupted.is_set() else ran_out)

    def polling(self, items: Iterable[Item]) -> Iterator[Item]:
        """The items, with a poll before each."""
        for item in items:
            self.poll()
            yield item

    def __reduce__(self) -> tuple[type["Deadline"], tuple[()]]:
        """A worker has another clock, so its copy never expires. The sender does the stopping."""
        return Deadline, ()


NEVER = Deadline()
DEFAULT_TIME_LIMIT = 60.0
OPTIONAL_TIME_LIMIT = 10.0
"""For exact analysis that comes with an answer, rather than being what was asked for."""


@contextmanager
def interrupt_expires_deadlines() -> Iterator[None]:
    """Make Ctrl-C act like the time limit, so that work ends in order. A second one aborts."""

    def expire(*_: object) -> None:
        _interrupted.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    previous = signal.signal(signal.SIGINT, expire)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
        _interrupted.clear()
