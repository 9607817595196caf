"""All npn classes of functions of up to 5 inputs, each by its least truth table."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.geometry import cube
from cubecut.exact.geometry.symmetry import corner_maps
from cubecut.runtime import progress

Tables = NDArray[np.uint32]
_BATCH = 64


@dataclass(frozen=True)
class Classes:
    """In increasing order of `tables`. `sizes` counts each class's functions."""

    tables: Tables
    sizes: NDArray[np.int64]


def npn_classes(n: int) -> Classes:
    candidates = _candidates(n)
    tables, sizes = [], []
    for start in range(0, len(candidates), _BATCH):
        if start % (_BATCH << 8) == 0:
            progress.report("listing the classes", start / len(candidates))
        batch = candidates[start : start + _BATCH]
        images = _images(n, batch)
        is_least = images.min(axis=1) == batch
        tables.append(batch[is_least])
        fixing = np.count_nonzero(images[is_least] == tables[-1][:, None], axis=1)
        sizes.append(2 * images.shape[1] // fixing)
    return Classes(np.concatenate(tables), np.concatenate(sizes))


@cache
def least_tables(n: int) -> Tables:
    """For each table of 3 or 4 inputs, the least of its class."""
    tables = np.arange(1 << (1 << n), dtype=np.uint32)
    return np.concatenate([_images(n, part).min(axis=1) for part in np.split(tables, 64)])


def facet_tables(n: int, table: int) -> list[int]:
    """With x1 = -1, with x1 = +1, with x2 = -1, and so on."""
    tables: list[int] = ((table >> _facets(n) & 1) @ (1 << np.arange(1 << n - 1))).tolist()
    return tables


@cache
def _facets(n: int) -> NDArray[np.int64]:
    corners = np.arange(1 << n)
    return np.array([corners[corners >> j & 1 == side] for j in range(n) for side in (0, 1)])


def _candidates(n: int) -> Tables:
    """Any facet can be made the table's upper half, so that half is the least of their classes."""
    if n <= 3:
        return np.arange(1 << (1 << n), dtype=np.uint32)
    half = 1 << n - 1
    lower = np.arange(1 << half, dtype=np.uint32)
    least = least_tables(n - 1)
    found = []
    for upper in np.unique(least):
        tables = upper << half | lower
        for facet in _facets(n):
            on_facet = sum((tables >> int(x) & 1) << bit for bit, x in enumerate(facet))
            tables = tables[least[on_facet] >= upper]
        found.append(tables)
    return np.concatenate(found)


def _images(n: int, tables: Tables) -> Tables:
    """A row for each table: under each symmetry, the lesser of its image and the complement."""
    images = np.zeros((len(tables), len(corner_maps(n))), np.uint32)
    for position, moved in enumerate(_moved_bytes(n)):
        images |= moved[tables >> 8 * position & 255]
    return np.asarray(np.minimum(images, images ^ cube.everywhere(n)))


@cache
def _moved_bytes(n: int) -> list[Tables]:
    """For each byte of a table: what each of its values becomes under each symmetry."""
    bits = np.arange(256)[:, None] >> np.arange(8) & 1
    targets = (1 << corner_maps(n)).T
    parts = (targets[start : start + 8] for start in range(0, 1 << n, 8))
    return [(bits[:, : len(part)] @ part).astype(np.uint32) for part in parts]
