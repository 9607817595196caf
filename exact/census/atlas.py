"""The atlas: a folder with the cut number and width of every npn class, and its summary."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from cubecut.exact.census.classes import npn_classes
from cubecut.exact.census.rows import CHECKED, COLUMNS, compute_rows
from cubecut.runtime.chunks import Chunk, fill_folder, remove_chunks, require_workers
from cubecut.runtime.errors import BadInput, require_integer
from cubecut.runtime.files import PathLike, read_json, reading
from cubecut.runtime.table import Table, Tabular

MAX_INPUTS = 5
PLAN, ROWS = "atlas.json", "classes.csv"
_FORMAT, _VERSION = "cubecut-atlas", 1
_SAMPLE, _CLASSES_IN_CHUNK, _MOST_NAMED = 1000, 2000, 100


@dataclass(frozen=True)
class Cell:
    """The classes with one cut number and one width.

    The lower bounds of `checked` of them went through the checker; the others' rest on the solver.
    `tables` names the classes, or the first 100.
    """

    cut_number: int
    width: int
    classes: int
    functions: int
    checked: int
    tables: tuple[str, ...]


@dataclass(frozen=True, repr=False)
class Atlas(Tabular):
    """The counts. The rows stay on disk, in ``classes.csv``."""

    folder: Path
    n: int
    cells: tuple[Cell, ...]

    @classmethod
    def load(cls, folder: PathLike) -> "Atlas":
        """Count a finished atlas's rows. Their classes must add up to all 2^(2^n) functions."""
        with reading(Path(folder, PLAN)) as path:
            plan = read_json(path)
            if not isinstance(plan, dict) or plan.get("format") != _FORMAT:
                raise BadInput("it is no atlas's plan")
            if plan.get("version") != _VERSION:
                raise BadInput(f"its format version is unknown; this cubecut reads {_VERSION}")
            n = require_integer("n", plan.get("n"), 1, MAX_INPUTS)
        if not Path(folder, ROWS).exists():
            raise BadInput(f"the atlas in {folder} is unfinished; the same command resumes it")
        with reading(Path(folder, ROWS)) as path, path.open(encoding="utf-8-sig") as stream:
            reader = csv.DictReader(stream)
            try:
                cells = _count(reader)
            except (KeyError, TypeError, ValueError, csv.Error):
                raise BadInput(f"line {reader.line_num} is not as the atlas wrote it") from None
            if (total := sum(cell.functions for cell in cells)) != 1 << (1 << n):
                raise BadInput(f"its classes hold {total} functions, not {1 << (1 << n)}")
        return cls(Path(folder), n, cells)

    @property
    def classes(self) -> int:
        return sum(cell.classes for cell in self.cells)

    @property
    def checked(self) -> int:
        return sum(cell.checked for cell in self.cells)

    @property
    def by_cut_number(self) -> dict[int, int]:
        return _totals((cell.cut_number, cell.classes) for cell in self.cells)

    @property
    def by_width(self) -> dict[int, int]:
        return _totals((cell.width, cell.classes) for cell in self.cells)

    def to_pandas(self) -> Any:
        """One row for each class."""
        import pandas

        return pandas.read_csv(self.folder / ROWS, index_col="table")

    def table(self) -> Table:
        columns = [
            "cut number",
            "width",
            "classes",
            "checked",
            "solver-only",
            "functions",
            "such as",
        ]
        rows = [
            (
                c.cut_number,
                c.width,
                c.classes,
                c.checked,
                c.classes - c.checked,
                c.functions,
                c.tables[0],
            )
            for c in self.cells
        ]
        return Table(columns, rows)

    def to_json(self) -> dict[str, Any]:
        return {
            "n": self.n,
            "classes": self.classes,
            "by_width": {str(width): count for width, count in self.by_width.items()},
            "by_cut_number": {str(cuts): count for cuts, count in self.by_cut_number.items()},
            "lower_bounds": {"checked": self.checked, "solver_only": self.classes - self.checked},
            "cells": list(map(asdict, self.cells)),
            "path": str(self.folder / ROWS),
        }

    def __repr__(self) -> str:
        return f"Atlas({self.classes} classes of {self.n} inputs, in {self.folder})"


def atlas(
    n: int,
    *,
    out: PathLike,
    seed: int = 0,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Atlas:
    """The cut number and width of every npn class of n <= 5 inputs, each with a construction.

    The checker confirms every construction. It also confirms the lower bounds of 1000 classes drawn
    with `seed`, and of every class that needs 5 units. The rows go into the folder `out`, and the
    same call resumes an interrupted atlas.
    """
    n = require_integer("the number of inputs for an atlas", n, 1, MAX_INPUTS)
    seed = require_integer("the seed", seed, 0)
    require_workers(workers, scheduler)
    folder = Path(out)
    plan, chunks = (
        {"format": _FORMAT, "version": _VERSION, "n": n, "seed": seed},
        partial(_chunks, n, seed),
    )
    fill_folder(
        folder / PLAN, plan, folder / ROWS, COLUMNS, chunks, workers=workers, scheduler=scheduler
    )
    result = Atlas.load(folder)
    remove_chunks(folder)
    return result


def _chunks(n: int, seed: int) -> Iterator[Chunk]:
    classes = npn_classes(n)
    tables, sizes = classes.tables.tolist(), classes.sizes.tolist()
    sample = set(np.random.default_rng(seed).permutation(classes.tables)[:_SAMPLE].tolist())
    for start in range(0, len(tables), _CLASSES_IN_CHUNK):
        part = slice(start, min(start + _CLASSES_IN_CHUNK, len(tables)))
        work = partial(compute_rows, n, tables[part], sizes[part], sample & set(tables[part]))
        yield Chunk(range(start, part.stop), work)


def _count(rows: Iterable[dict[str, str]]) -> tuple[Cell, ...]:
    counts: dict[tuple[int, int], list[int]] = {}
    named: dict[tuple[int, int], list[str]] = {}
    for row in rows:
        key = int(row["cut_number"]), int(row["width"])
        totals = counts.setdefault(key, [0, 0, 0])
        totals[0] += 1
        totals[1] += int(row["size"])
        totals[2] += row["lower_bounds"] == CHECKED
        if totals[0] <= _MOST_NAMED:
            named.setdefault(key, []).append(row["table"])
    return tuple(
        Cell(*key, classes, functions, checked, tuple(named[key]))
        for key, (classes, functions, checked) in sorted(counts.items())
    )


def _totals(pairs: Iterable[tuple[int, int]]) -> dict[int, int]:
    totals: Counter[int] = Counter()
    for key, count in pairs:
        totals[key] += count
    return dict(sorted(totals.items()))
