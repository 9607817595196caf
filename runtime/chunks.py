"""Runs independent pieces of work on local processes or a Dask cluster, and keeps each result.

Only this process writes, one atomic file for each chunk. So workers need no shared disk, and an
interrupted job loses only the chunks in flight.
"""

import json
import logging
import os
import shutil
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    wait,
)
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from cubecut.runtime import progress
from cubecut.runtime.deadline import NEVER, Deadline
from cubecut.runtime.errors import BadInput, GaveUp, require_integer
from cubecut.runtime.files import read_json, reading, require_writable, write_file, writing
from cubecut.runtime.table import csv_text

Result = TypeVar("Result")
_CONNECT_SECONDS, _WORKER_SECONDS, _POLL_SECONDS = 4, 20, 0.1
_PARTS = "chunks"
_IDLE_SECONDS = 300  # starting a worker anew costs over a second
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


@dataclass(frozen=True)
class Chunk:
    """`work` gives these `rows` of a table. It is picklable, and does the same wherever it runs."""

    rows: range
    work: Callable[[], bytes]


def fill_folder(
    manifest: Path,
    plan: dict[str, Any],
    table: Path,
    columns: Sequence[str],
    chunks: Callable[[], Iterable[Chunk]],
    *,
    workers: int | None,
    scheduler: str | None,
) -> None:
    """Make the CSV file `table` from its chunks, beside the `plan`, or resume doing so.

    The chunks run on `workers` processes (one for each core), or on the cluster at `scheduler`.
    """
    folder, parts = manifest.parent, manifest.parent / _PARTS
    if not manifest.exists() and (table.exists() or parts.exists()):
        raise BadInput(
            f"{folder} holds a {table.name} or {_PARTS} of no known {manifest.stem}; "
            "choose another folder"
        )
    _claim_folder(manifest, plan)
    if not table.exists():
        works = {parts / f"{chunk.rows[0]}-{chunk.rows[-1]}.csv": chunk.work for chunk in chunks()}
        _run_missing(works, workers, scheduler)
        with writing(table) as stream:
            stream.write(csv_text([columns]).encode())
            stream.writelines(path.read_bytes() for path in works)


def remove_chunks(folder: Path) -> None:
    """Once the table has been read back whole."""
    shutil.rmtree(folder / _PARTS, ignore_errors=True)


def _claim_folder(manifest: Path, plan: dict[str, Any]) -> None:
    """Record the plan, or make sure that the folder's is this very one."""
    require_writable(manifest.parent, folder=True)
    if not manifest.exists():
        write_file(manifest, json.dumps(plan, indent=1) + "\n")
        return
    with reading(manifest) as path:
        found = read_json(path)
    if found != (wanted := json.loads(json.dumps(plan))):
        keys = [
            key for key in wanted if not isinstance(found, dict) or found.get(key) != wanted[key]
        ]
        raise BadInput(
            f"{manifest.parent} holds another {manifest.stem}, which differs in {', '.join(keys)}; "
            "choose another folder"
        )


def _run_missing(
    works: dict[Path, Callable[[], bytes]], workers: int | None, scheduler: str | None
) -> None:
    missing = [path for path in works if not path.exists()]
    done = len(works) - len(missing)
    try:
        with Runner(workers, scheduler) as runner:
            for position, content in runner.results([works[path] for path in missing]):
                write_file(missing[position], content)
                done += 1
                progress.report(f"{done} of {len(works)} chunks", done / len(works))
    except GaveUp as error:
        raise GaveUp(f"{error}; the same command resumes") from error


def require_workers(workers: int | None, scheduler: str | None) -> None:
    if workers is not None:
        require_integer("the number of workers", workers, 1, 4096)
        if scheduler is not None:
            raise BadInput("give --workers or --scheduler, not both: a cluster has its own workers")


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
                else _cluster(self._scheduler)
            )
            self._started = self.enter_context(place)
        executor, slots = self._started
        waiting, running = enumerate(works), self._running
        while True:
            for position, work in islice(waiting, max(2 * slots() - len(running), 0)):
                running[executor.submit(work)] = position
            if not running:
                return
            deadline.poll()
            for future in wait(running, _POLL_SECONDS, FIRST_COMPLETED).done:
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

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[tuple[Executor, Callable[[], int]]]:
    try:
        import distributed
    except ImportError:
        raise BadInput("a scheduler needs cubecut's extra 'cluster'") from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise BadInput(f"no Dask scheduler answers at {address}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except TimeoutError as error:
            raise BadInput(f"the Dask scheduler at {address} has no workers") from error
        try:
            yield client.get_executor(pure=False), lambda: max(sum(client.nthreads().values()), 1)
        except (CancelledError, OSError, distributed.KilledWorker) as error:
            raise GaveUp(f"the cluster at {address} was lost") from error
