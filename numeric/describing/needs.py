"""Which units of a threshold network its answers need. Splits and answers are masks of samples."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cubecut.exact import Plane
from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.geometry.cube import Flags, to_flags
from cubecut.exact.geometry.hidden_layer import distinct_rows
from cubecut.exact.linear.units import separate_codes
from cubecut.numeric.describing.splits import masks_of
from cubecut.runtime.deadline import NEVER, Deadline
from cubecut.runtime.errors import GaveUp

_FEW_SAMPLES, _FEW_UNITS, _MOST_SAMPLES_KEPT = 256, 12, 1024


class Demand(NamedTuple):
    """Each output's `answers` at so many `samples`, and the inputs that are `wired` to them."""

    answers: tuple[int, ...]
    wired: tuple[int, ...]
    samples: int


class Needs(NamedTuple):
    """Units, from 0. Together they can give the answers, and no `needed` one can be spared."""

    needed: tuple[int, ...]
    undecided: tuple[int, ...]


def needs_of(
    is_on: Flags, answers: Flags, W2: Floats, deadline: Deadline, wired: Flags | None = None
) -> Iterator[Needs]:
    """The axes are the networks, the samples, and then their units or their answers.

    `W2` has each network's votes. The outputs also read the `wired` inputs of each sample.
    """
    width, outputs = is_on.shape[2], answers.shape[2]
    columns = [is_on ^ is_on[:, :1], answers]
    if wired is not None:
        columns.append(np.broadcast_to(wired, (len(is_on), *wired.shape)))
    tables: Flags | list[Flags] = np.concatenate(columns, axis=2)
    if is_on.shape[1] <= _MOST_SAMPLES_KEPT:
        all_masks = masks_of(np.asarray(tables))
    else:  # one sample for each code is enough
        tables = [table[distinct_rows(table)[0]] for table in tables]
        all_masks = [masks_of(table[None])[0] for table in tables]
    all_votes = abs(W2).max(axis=1).tolist()
    for masks, table, votes in zip(all_masks, tables, all_votes, strict=True):
        demand = Demand(masks[width : width + outputs], masks[width + outputs :], len(table))
        yield needed_units(masks[:width], demand, votes, deadline)


def needed_units(
    splits: Sequence[int], demand: Demand, votes: list[float], deadline: Deadline
) -> Needs:
    """Twins can each be spared, but not all at once. So units go in turn, weakest vote first.

    If several can go together, each could have gone in its turn. So strides give the same result.
    """
    waiting = sorted((h for h, s in enumerate(splits) if s), key=lambda h: (abs(votes[h]), -h))
    needed: list[int] = []
    stride = 1
    try:
        while waiting:
            others = frozenset(splits[h] for h in needed + waiting[stride:]).union(demand.wired)
            if all(_suffice(others, ones, demand.samples, deadline) for ones in demand.answers):
                waiting, stride = waiting[stride:], 2 * stride
            elif stride > 1:
                stride = 1
            else:
                needed.append(waiting.pop(0))
    except GaveUp:
        if deadline is NEVER:
            raise
    return Needs(tuple(sorted(needed)), tuple(sorted(waiting)))


def _suffice(splits: frozenset[int], ones: int, count: int, deadline: Deadline) -> bool:
    """Does an output unit over these splits of `count` samples turn on exactly `ones`?"""
    if count <= _FEW_SAMPLES and len(splits) <= _FEW_UNITS:
        return _few_suffice(splits, ones, count)
    deadline.poll()
    return _has_output_unit(splits, ones, count, deadline)


@lru_cache(maxsize=1 << 12)
def _few_suffice(splits: frozenset[int], ones: int, count: int) -> bool:
    """Sweeps ask this again and again, and mostly two samples share a code but not an answer."""
    cells = [(1 << count) - 1]
    for split in splits:
        cells = [
            part
            for cell in cells
            for part in (cell & split, cell & ~split)
            if part & ones and part & ~ones
        ]
    return not (cells and splits) and _has_output_unit(splits, ones, count, NEVER)


def _has_output_unit(splits: frozenset[int], ones: int, count: int, deadline: Deadline) -> bool:
    columns = np.array([to_flags(count.bit_length(), mask)[:count] for mask in (ones, *splits)]).T
    found = separate_codes(columns[:, 1:], columns[:, 0], simplest=False, deadline=deadline)
    return isinstance(found, Plane)
