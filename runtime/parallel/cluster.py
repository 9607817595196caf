"""A Dask cluster as an executor. Its workers must exist, and run this very version of cubecut."""

import logging
import pkgutil
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager
from typing import Any

from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import BadInput, GaveUp

_CONNECT_SECONDS, _WORKER_SECONDS = 4, 20
_VERSION = "cubecut:__version__"


@contextmanager
def connected(address: str, deadline: Deadline) -> Iterator[tuple[Executor, Callable[[], int]]]:
    """The executor, and a function that counts its threads."""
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
        workers = _Workers(client, address, deadline)
        try:
            yield client.get_executor(pure=False), workers.threads
        except (CancelledError, OSError, distributed.KilledWorker) as error:
            raise GaveUp(f"the cluster at {address} was lost") from error


class _Workers:
    def __init__(self, client: Any, address: str, deadline: Deadline) -> None:
        self._client, self._address, self._deadline = client, address, deadline
        self._vetted: set[str] = set()

    def threads(self) -> int:
        threads = self._client.nthreads() or self._awaited()
        if new := sorted(threads.keys() - self._vetted):
            self._vet(new)
        return int(sum(threads.values()))

    def _awaited(self) -> Any:
        empty = f"the Dask scheduler at {self._address} has no workers"
        warnings.warn(f"{empty}; waiting up to {_WORKER_SECONDS} s for one", stacklevel=2)
        patience = Deadline(_WORKER_SECONDS)
        while not (threads := self._client.nthreads()):
            self._deadline.poll()
            if patience.is_over:
                raise GaveUp(f"{empty} left") if self._vetted else BadInput(empty)
            time.sleep(0.2)
        return threads

    def _vet(self, workers: list[str]) -> None:
        """The question uses the standard library alone, so that any worker can answer it."""
        ours = pkgutil.resolve_name(_VERSION)
        answers = self._client.run(
            pkgutil.resolve_name, _VERSION, workers=workers, on_error="return"
        )
        for worker, theirs in answers.items():
            if isinstance(theirs, OSError):  # it has just left
                continue
            if theirs != ours:
                found = f"cubecut {theirs}" if isinstance(theirs, str) else "no cubecut"
                raise BadInput(f"the Dask worker {worker} has {found}; install {ours} there")
            self._vetted.add(worker)
