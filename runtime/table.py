"""Small tables, for terminals, notebooks, spreadsheets and papers."""

import csv
import html
import io
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from cubecut.runtime.errors import BadInput
from cubecut.runtime.files import PathLike
from cubecut.runtime.latex import latex_cell
from cubecut.runtime.outputs import require_replaceable, write_file, writing

_ROWS_IN_NOTEBOOKS, _MOST_ROWS_IN_LATEX = 20, 5000
_NUMBER = re.compile(r"[-+]?[0-9.]+(e[-+]?[0-9]+)?")


@dataclass(frozen=True, repr=False)
class Table:
    """Cells are numbers, text, a `MathText` or None. Text stays text in every format."""

    columns: Sequence[str]
    rows: Sequence[Sequence[object]]
    title: str = ""

    @classmethod
    def of_columns(cls, columns: Mapping[str, Sequence[object]], title: str = "") -> "Table":
        """Without those that have nothing to show."""
        used = {name: cells for name, cells in columns.items() if set(cells) != {None}}
        return cls(list(used), list(zip(*used.values(), strict=True)), title)

    def to_csv(self) -> str:
        return csv_text([self.columns, *self.rows])

    def to_latex(self) -> str:
        """A ``tabular`` that needs no package, with formulas as mathematics."""
        table = self if self.rows else replace(self, rows=[[None] * len(self.columns)])
        return table._render("latex_raw", len(table.rows), latex_cell) + "\n"

    def to_pandas(self) -> Any:
        """A data frame, in which an empty cell is missing."""
        import pandas

        plain = [[str(c) if isinstance(c, str) else c for c in row] for row in self.rows]
        columns = {j: pandas.array([row[j] for row in plain]) for j in range(len(self.columns))}
        return pandas.DataFrame(columns).set_axis(list(map(str, self.columns)), axis=1)

    def to_html(self, most: int = _ROWS_IN_NOTEBOOKS) -> str:
        title = "".join(f"<p>{html.escape(line)}</p>" for line in self.title.splitlines())
        rest = f"<p>{self._rest(most)}</p>" if len(self.rows) > most else ""
        return title + self._render("html", most) + rest

    def to_text(self, most: int | None = None) -> str:
        shown = len(self.rows) if most is None else most
        rest = self._rest(shown) if len(self.rows) > shown else ""
        return "\n".join(filter(None, [self.title, self._render("simple", shown), rest]))

    def save(self, path: PathLike) -> Path:
        """As ``.csv`` or ``.tex``, by the name."""
        is_latex = table_suffix(path) == ".tex"
        return write_file(path, self.to_latex() if is_latex else self.to_csv())

    def _render(self, style: str, most: int, written: Callable[[str], str] = str) -> str:
        from tabulate import tabulate

        rows = self.rows[:most]
        cells = [[written(cell_text(cell)) for cell in row] for row in rows]
        sides = [
            "left" if any(isinstance(c, str) for c in column) else "right"
            for column in zip(*rows, strict=True)
        ]
        columns = list(map(written, self.columns))
        return str(tabulate(cells, columns, style, disable_numparse=True, colalign=sides))

    def _rest(self, shown: int) -> str:
        return f"... and {len(self.rows) - shown} more rows"

    def _repr_html_(self) -> str:
        return self.to_html()

    def __str__(self) -> str:
        return self.to_text()

    def __repr__(self) -> str:
        return f"Table({len(self.rows)} rows of {', '.join(self.columns)})"


class Tabular:
    """A result that notebooks show as its table."""

    def table(self) -> Table:
        raise NotImplementedError

    def to_pandas(self) -> Any:
        """Its table as a data frame."""
        return self.table().to_pandas()

    def _repr_html_(self) -> str:
        return self.table().to_html()


def table_suffix(path: PathLike) -> str:
    """Of a file that a table can be saved in. Call it before long work, too."""
    require_replaceable(path)
    if (suffix := Path(path).suffix.lower()) not in (".csv", ".tex"):
        raise BadInput(f"{path}: a table is saved as .csv or .tex")
    return suffix


def cell_text(cell: object) -> str:
    if isinstance(cell, str):
        return cell
    return f"{cell:.4g}" if isinstance(cell, float) else "" if cell is None else str(cell)


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_inert, rows))
    return text.getvalue()


def save_rows(path: PathLike, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As `Table.save`, for rows of numbers that may be too many to hold."""
    if table_suffix(path) == ".tex":
        first = list(islice(rows, _MOST_ROWS_IN_LATEX + 1))
        if len(first) > _MOST_ROWS_IN_LATEX:
            raise BadInput(
                f"{path}: a LaTeX table has at most {_MOST_ROWS_IN_LATEX} rows; save this as .csv"
            )
        Table(columns, first).save(path)
        return
    with writing(path) as stream:
        text = io.TextIOWrapper(stream, encoding="utf-8", newline="")
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(_inert(columns))
        writer.writerows(rows)
        text.detach()


def _inert(row: Sequence[object]) -> list[object]:
    """Spreadsheets run text that starts like a formula, unless an apostrophe comes first."""
    return [
        f"'{cell}"
        if isinstance(cell, str) and re.match(r"\s*[-+=@]", cell) and not _NUMBER.fullmatch(cell)
        else cell
        for cell in row
    ]
