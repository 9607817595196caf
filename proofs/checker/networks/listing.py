"""Rulings at every corner of the domain in some faces, in batches."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

import numpy as np

from cubecut.proofs.checker.arithmetic.integers import Array
from cubecut.proofs.checker.networks.judge import Judge, Rulings

_ENTRIES_AT_ONCE, _ENTRIES_LISTED_AT_ONCE = 1 << 19, 1 << 21
Item = TypeVar("Item")
Share = tuple[int, int]
"""Of so many processes that each judge every k-th batch: its place, from 0, and k."""
ALL = 0, 1


@dataclass(frozen=True)
class Listed:
    """The `rulings` have a row for each corner of a batch. `corners` gives those of some rows."""

    rulings: Rulings
    corners: Callable[[Array], Array]


def listed(
    judge: Judge, faces: Iterable[Array], output: int | None, share: Share = ALL
) -> Iterator[Listed]:
    """Each corner of the domain in these disjoint faces is in exactly one batch."""
    parts = (part for face in faces for part in judge.domain.corners(face))
    for corners in gathered(own(parts, share), _ENTRIES_LISTED_AT_ONCE):
        yield Listed(judge.at(corners, output), corners.__getitem__)


def own(items: Iterable[Item], share: Share) -> Iterator[Item]:
    place, processes = share
    return islice(items, place, None, processes)


def gathered(parts: Iterable[Array], most: int = _ENTRIES_AT_ONCE) -> Iterator[Array]:
    """Their rows, in batches that are large enough to be quick."""
    waiting, entries = [], 0
    for part in parts:
        waiting.append(part)
        entries += part.size
        if 2 * entries > most:
            yield np.vstack(waiting)
            waiting, entries = [], 0
    if entries:
        yield np.vstack(waiting)
