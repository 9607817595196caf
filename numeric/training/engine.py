"""Runs a kernel in blocks of bounded size."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.geometry.cube import Flags
from cubecut.numeric.training import numpy_kernel
from cubecut.numeric.training.history import Epochs
from cubecut.numeric.training.settings import Settings
from cubecut.numeric.training.watch import Watch
from cubecut.runtime.compiled import has_numba, one_thread

_BLOCK_BYTES = 1 << 20
_LEAST_BLOCK, _MOST_BLOCK_BYTES = 32, 1 << 26
_SNAPSHOT_BITS, _LANDMARK_BITS, _LANDMARK_STEP = 7, 4, 256


@dataclass(frozen=True)
class Block:
    """States and marks of some epochs. The first repeats the last of the block before."""

    epochs: Epochs
    path: Floats
    marks: Flags | None


def blocks(
    watch: Watch, settings: Settings, state: Floats, first: int, last: int
) -> Iterator[Block]:
    """Of every epoch, or else of the landmarks. A block's arrays are reused for the next one."""
    return (_steps if watch.every_epoch else _leaps)(watch, settings, state, first, last)


def is_snapshot(watch: Watch, epochs: Epochs) -> Flags:
    """The epochs with few significant bits: 64 for each doubling, or else the landmarks."""
    return _is_round(epochs, _SNAPSHOT_BITS) if watch.every_epoch else is_landmark(epochs)


def is_landmark(epochs: Epochs) -> Flags:
    """Powers of two, and multiples of 256, of which there are at most 8 for each doubling."""
    is_far = _is_round(epochs, _LANDMARK_BITS) & (epochs % _LANDMARK_STEP == 0)
    return np.asarray(is_far | _is_round(epochs, 1))


def _is_round(epochs: Epochs, bits: int) -> Flags:
    return np.asarray(epochs >> bits < np.maximum(epochs & -epochs, 1))


def marks_of(watch: Watch, states: Floats) -> Flags:
    """For a run that is not watched at every epoch."""
    marks = np.zeros((len(states), watch.mark_count), bool)
    _, votes, answers, _ = watch.parts(marks)
    with one_thread():
        for row, state in enumerate(states):
            answers[row] = watch.layout.logits(state, watch.X) > 0
            if watch.layout.has_steps:
                votes[row] = watch.layout.logits(state, watch.X, as_steps=True) > 0
    return marks


def _leaps(
    watch: Watch, settings: Settings, state: Floats, first: int, last: int
) -> Iterator[Block]:
    rounds = np.arange(1 << _LANDMARK_BITS)[:, None] << np.arange(last.bit_length())
    between = rounds[(first < rounds) & (rounds < last) & is_landmark(rounds)]
    for start, end in pairwise([first, *np.unique(between).tolist(), last]):
        path = np.array([state, numpy_kernel.leap(state, watch, settings, start, end)])
        state = path[1]
        yield Block(np.array([start, end]), path, None)


def _steps(
    watch: Watch, settings: Settings, state: Floats, first: int, last: int
) -> Iterator[Block]:
    row_bytes = state.nbytes + watch.mark_count
    length = max(_BLOCK_BYTES // row_bytes, min(_LEAST_BLOCK, _MOST_BLOCK_BYTES // row_bytes), 1)
    rows = min(length, last - first) + 1
    path, marks = np.empty((rows, len(state))), np.empty((rows, watch.mark_count), bool)
    path[-1] = state
    advance = _kernel(settings.backend)
    for start in range(first, max(last, first + 1), length):
        rows = min(length, last - start) + 1
        path[0] = path[-1]
        advance(path[:rows], marks[:rows], watch, settings, start)
        yield Block(np.arange(start, start + rows), path[:rows], marks[:rows])


def _kernel(backend: str) -> Callable[..., None]:
    if backend == "numba":
        if has_numba():
            from cubecut.numeric.training import numba_kernel

            return numba_kernel.advance
        warnings.warn(
            "this run used Numba; NumPy stands in, and may differ in the last digits", stacklevel=2
        )
    return numpy_kernel.advance
