"""Patterns that make products quick: blocks in a matrix, and grids among pairs of values."""

from collections import defaultdict
from operator import itemgetter

import numpy as np

from cubecut.proofs.checker.arithmetic.integers import Array, Flags, Grid, Integers

_MOST_STACKS, _LEAST_SAVING = 16, 3
"""These decide only where blocks are quicker than the whole matrix."""


class Blocks:
    """Columns that use the same rows form a block, and blocks of one shape form a stack.

    Each entry that `is_used` lies in one block. No column uses more than `terms` rows.
    """

    def __init__(self, is_used: Flags) -> None:
        self.terms = int(is_used.sum(axis=0).max(initial=0))
        columns_by_rows = defaultdict[bytes, list[int]](list)
        for column in np.flatnonzero(is_used.any(axis=0)).tolist():
            columns_by_rows[is_used[:, column].tobytes()].append(column)
        by_shape = defaultdict[tuple[int, int], list[tuple[Array, list[int]]]](list)
        for columns in columns_by_rows.values():
            rows = np.flatnonzero(is_used[:, columns[0]])
            by_shape[len(rows), len(columns)].append((rows, columns))
        self.stacks = [tuple(map(np.array, zip(*each, strict=True))) for each in by_shape.values()]
        """The rows and the columns, each with a line for each block."""
        unused = np.flatnonzero(~is_used.any(axis=0))
        self.unused = len(unused)
        stacked = np.concatenate([*(columns.ravel() for _, columns in self.stacks), unused])
        self.order = as_slice(np.argsort(stacked))
        """Where each column stands among those of the stacks, which the unused ones follow."""
        is_sparse = _LEAST_SAVING * is_used.sum() <= is_used.size
        self.are_quicker = is_sparse and 0 < len(self.stacks) <= _MOST_STACKS

    def product(self, values: Integers, matrix: Integers) -> Integers:
        """values @ matrix, for a matrix whose other entries are 0."""
        if not self.are_quicker:
            return (matrix.transposed @ values.transposed).transposed
        parts = []
        for rows, columns in self.stacks:
            blocks = Integers(matrix.array[rows[:, None, :], columns[:, :, None]], matrix.bound)
            read = values.transposed.arranged(itemgetter(as_slice(rows.ravel())))
            read = Integers(read.array.reshape(*rows.shape, -1), read.bound)
            part = blocks * read if rows.shape[1] == 1 else blocks @ read
            parts.append(part.arranged(lambda array: array.reshape(-1, values.shape[0])))
        if self.unused:
            parts.append(Integers(np.zeros((self.unused, values.shape[0]), np.int64), 0))
        found = Integers.joined(parts, 0) if parts[1:] else parts[0]
        return found.arranged(itemgetter(self.order)).transposed


class Pairs:
    """Unit u adds up the products of the columns left[u, k] and right[u, k].

    In attention each query meets each key, so that few grids hold all units.
    """

    def __init__(self, left: Array, right: Array) -> None:
        self.terms = left.shape[1]
        by_left = defaultdict[bytes, list[int]](list)
        for unit, places in enumerate(left):
            by_left[places.tobytes()].append(unit)
        by_right = defaultdict[bytes, list[list[int]]](list)
        for units in by_left.values():
            by_right[right[units].tobytes()].append(units)
        self.grids = [
            Grid(units, left[units[:, 0]], right[units[0]])
            for units in map(np.array, by_right.values())
        ]

    def product(self, values: Integers, others: Integers) -> Integers:
        return values.paired(others, self.grids, self.terms)


def as_slice(places: Array) -> Array | slice:
    """The same places. A slice needs no copy, so it is one if they stand in a row."""
    if len(places) and (np.diff(places) == 1).all():
        return slice(int(places[0]), int(places[-1]) + 1)
    return places
