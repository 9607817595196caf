"""One chunk of an atlas: the cut number and width of some classes, each with a construction."""

from collections import deque
from collections.abc import Sequence

from cubecut.exact.atlases.catalogue import Votes
from cubecut.exact.atlases.settling import settle
from cubecut.exact.atlases.storage import other_row_cells, row_cells
from cubecut.exact.geometry.function import BooleanFunction
from cubecut.exact.linear.separation import UNRESTRICTED
from cubecut.exact.solving.solve import solve_target
from cubecut.exact.targets.target import Target
from cubecut.proofs.checker.widths.architecture import Architecture
from cubecut.runtime.deadline import NEVER
from cubecut.runtime.table import csv_text

_NEIGHBOURS = 64


def compute_rows(n: int, tables: Sequence[int], sizes: Sequence[int]) -> bytes:
    """Tables that follow each other differ in few corners, so their networks can be reused."""
    neighbours: deque[Votes] = deque(maxlen=_NEIGHBOURS)
    rows = []
    for table, size in zip(tables, sizes, strict=True):
        function = BooleanFunction(n, table)
        rows.append(row_cells(function.table_text, size, *settle(function, neighbours)))
    return csv_text(rows).encode()


def compute_other_rows(
    n: int, tables: Sequence[int], sizes: Sequence[int], architecture: Architecture
) -> bytes:
    """Every bound is checked. The methods end by themselves, so no clock is needed."""
    rows = []
    for table, size in zip(tables, sizes, strict=True):
        function = BooleanFunction(n, table)
        planes = settle(function, deque()).planes
        found = solve_target(Target.of(function), architecture, UNRESTRICTED, NEVER)
        assert found.network, "a small function has a network"
        lower = found.width.lower
        rows.append(other_row_cells(function.table_text, size, planes, found.network, lower))
    return csv_text(rows).encode()
