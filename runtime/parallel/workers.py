"""Runs independent pieces of work on local processes or on a Dask cluster."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence, Sized
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from typing import Any, TypeVar

from cubecut.runtime.deadline import NEVER, Deadline
from cubecut.runtime.errors import BadInput, GaveUp, argument, require_integer
from cubecut.runtime.parallel.cluster import connected

Result = TypeVar("Result")
_POLL_SECONDS = 0.1
_IDLE_SECONDS = 300  # starting a worker anew costs over a second
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


def require_workers(workers: int | None, scheduler: str | None) -> None:
    if workers is not None:
        require_integer("the number of workers", workers, 1, 4096)
        if scheduler is not None:
            raise BadInput(
                f"give {argument('workers')} or {argument('scheduler')}, not both: a cluster has "
                "its own workers"
            )


class Runner(ExitStack):
    """Workers that start when first needed, and serve one batch of work after another.

    Leaving the `with` block ends the work in flight.
    """

    def __init__(self, workers: int | None, scheduler: str | None) -> None:
        super().__init__()
        self._workers, self._scheduler = workers, scheduler
        self._started: tuple[Executor, Callable[[], int]] | None = None
        self._running: dict[Future[Any], int] = {}

    def results(
        self, works: Sequence[Callable[[], Result]], deadline: Deadline = NEVER
    ) -> Iterator[tuple[int, Result]]:
        """Each work's position and result, as they finish."""
        import loky

        count = self._workers or loky.cpu_count()
        if not works or (self._scheduler is None and min(count, len(works)) == 1):
            for position, work in enumerate(works):
                deadline.poll()
                yield position, work()
            return
        if self._started is None:
            place = (
                _local(count, self._running)
                if self._scheduler is None
                else connected(self._scheduler, deadline)
            )
            self._started = self.enter_context(place)
        executor, slots = self._started
        waiting, running = enumerate(works), self._running
        room = 2 * slots()
        while True:
            for position, work in islice(waiting, max(room - len(running), 0)):
                running[executor.submit(work)] = position
            if not running:
                return
            deadline.poll()
            done = wait(running, _POLL_SECONDS, FIRST_COMPLETED).done
            room = 2 * slots()  # this vets any new worker, before its result is used
            for future in done:
                yield running.pop(future), future.result()


@contextmanager
def _local(count: int, running: Sized) -> Iterator[tuple[Executor, Callable[[], int]]]:
    """Loky's workers stay warm between jobs, and need no guard in the user's script."""
    import loky

    executor = loky.get_reusable_executor(
        count, timeout=_IDLE_SECONDS, initializer=_follow, initargs=(os.getpid(),), env=_ONE_THREAD
    )
    try:
        yield executor, lambda: count
    except BaseException as error:
        executor.shutdown(kill_workers=True)
        if isinstance(error, BrokenExecutor):
            raise GaveUp("a worker was killed, perhaps for lack of memory") from error
        raise
    if running:
        executor.shutdown(kill_workers=True)


def _follow(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    """Windows gives an orphan no new parent, so it is the process itself that is watched."""
    import psutil

    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    os._exit(1)
