"""The atlas: a folder with the cut number and width of every npn class, and its summary."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

from cubecut.exact.atlases import storage
from cubecut.exact.atlases.classes import npn_classes
from cubecut.exact.atlases.rows import compute_other_rows, compute_rows
from cubecut.exact.atlases.storage import MAX_INPUTS, MAX_INPUTS_OF_OTHERS, ROWS
from cubecut.exact.evidence.quantities import Bounds
from cubecut.exact.solving.solve import architecture_of
from cubecut.proofs.checker.widths.architecture import PLAIN, Architecture
from cubecut.runtime.errors import require_integer
from cubecut.runtime.files import PathLike
from cubecut.runtime.parallel.chunks import Chunk, fill_folder
from cubecut.runtime.parallel.workers import Runner, require_workers
from cubecut.runtime.screen import Printable
from cubecut.runtime.table import Table, Tabular

_CLASSES_IN_CHUNK, _MOST_NAMED = 2000, 100
_OTHERS_IN_CHUNK = 16


@dataclass(frozen=True)
class AtlasCell:
    """The classes with one cut number and one width.

    The lower bounds of `checked` of them went through the checker; the others', in an atlas by
    version 0.1, rest on the solver. `tables` names the classes, or the first 100. If the width is
    undecided, `width` is its upper bound, and `width_at_least` its lower one.
    """

    cut_number: int
    width: int
    classes: int
    functions: int
    checked: int
    tables: tuple[str, ...]
    width_at_least: int | None = None


@dataclass(frozen=True, repr=False)
class Atlas(Printable, Tabular):
    """The counts. The rows stay on disk, in ``classes.csv``."""

    folder: Path
    n: int
    cells: tuple[AtlasCell, ...]
    architecture: Architecture = PLAIN

    @classmethod
    def load(cls, folder: PathLike) -> "Atlas":
        """Count a finished atlas's rows. Their classes must add up to all 2^(2^n) functions."""
        n, architecture = storage.read_plan(Path(folder))
        return cls(Path(folder), n, _count(storage.read_rows(Path(folder), n)), architecture)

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
        """Of the classes whose width is settled."""
        return _totals((c.width, c.classes) for c in self.cells if c.width_at_least is None)

    @property
    def undecided(self) -> int:
        return self.classes - sum(self.by_width.values())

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
                c.width if c.width_at_least is None else str(Bounds(c.width_at_least, c.width)),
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
            "architecture": self.architecture.to_json(),
            "classes": self.classes,
            "undecided": self.undecided,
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
    activation: str = "step",
    shortcuts: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Atlas:
    """The cut number and width of every npn class of n <= 5 inputs, each with a construction.

    The checker confirms every bound. The rows go into the folder `out`, and the same call resumes
    an interrupted atlas. With another `activation` or with `shortcuts`, n is at most 4.
    """
    architecture = architecture_of(activation, shortcuts)
    kind, most = ("an", MAX_INPUTS) if architecture == PLAIN else ("such an", MAX_INPUTS_OF_OTHERS)
    n = require_integer(f"the number of inputs for {kind} atlas", n, 1, most)
    require_workers(workers, scheduler)
    plan = storage.plan_document(n, architecture)
    chunks, runner = partial(_chunks, n, architecture), Runner(workers, scheduler)
    return fill_folder(Path(out), storage.FOLDER, plan, chunks, Atlas.load, runner)


def _chunks(n: int, architecture: Architecture) -> Iterator[Chunk]:
    classes = npn_classes(n)
    tables, sizes = classes.tables.tolist(), classes.sizes.tolist()
    step = _CLASSES_IN_CHUNK if architecture == PLAIN else _OTHERS_IN_CHUNK
    for start in range(0, len(tables), step):
        part = slice(start, min(start + step, len(tables)))
        if architecture == PLAIN:
            work = partial(compute_rows, n, tables[part], sizes[part])
        else:
            work = partial(compute_other_rows, n, tables[part], sizes[part], architecture)
        yield Chunk(range(start, part.stop), work)


def _count(rows: Iterable[storage.StoredClass]) -> tuple[AtlasCell, ...]:
    counts: dict[tuple[int, int, int], list[int]] = {}
    named: dict[tuple[int, int, int], list[str]] = {}
    for row in rows:
        key = row.cut_number, row.width, row.width_at_least
        totals = counts.setdefault(key, [0, 0, 0])
        totals[0] += 1
        totals[1] += row.size
        totals[2] += row.is_checked
        if totals[0] <= _MOST_NAMED:
            named.setdefault(key, []).append(row.table)
    return tuple(
        AtlasCell(
            cuts,
            width,
            classes,
            functions,
            checked,
            tuple(named[cuts, width, lower]),
            None if lower == width else lower,
        )
        for (cuts, width, lower), (classes, functions, checked) in sorted(counts.items())
    )


def _totals(pairs: Iterable[tuple[int, int]]) -> dict[int, int]:
    totals: Counter[int] = Counter()
    for key, count in pairs:
        totals[key] += count
    return dict(sorted(totals.items()))
