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

    @property
    def is_over(self) -> bool:
        is_interrupted = _interrupted.is_set() and self.seconds < math.inf
        return is_interrupted or time.monotonic() >= self._end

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

    def __reduce__(self) -> tuple[type["Deadline"], tuple[()]]:
        """A worker has another clock, so its copy never expires. The sender does the stopping."""
        return Deadline, ()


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
