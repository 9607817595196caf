"""A time limit that long loops poll."""

import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from cubecut.runtime.errors import GaveUp, require_positive

_interrupted = threading.Event()


class Deadline:
    """Expires `seconds` from now, or never if that is None."""

    def __init__(self, seconds: float | None = None) -> None:
        self.seconds = math.inf if seconds is None else require_positive("the time limit", seconds)
        self._end = time.monotonic() + self.seconds

    def poll(self) -> None:
        """Raise `GaveUp` once the time is over."""
        if _interrupted.is_set() and self.seconds < math.inf:
            raise GaveUp("stopped by Ctrl-C")
        if time.monotonic() >= self._end:
            raise GaveUp(f"the time limit of {self.seconds:g} s ran out")


NEVER = Deadline()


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
