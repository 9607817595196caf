"""CSV tables of inputs and a target, as people and spreadsheets save them."""

import csv
import io
import math
import re
from dataclasses import dataclass

import numpy as np

from cubecut.exact.notation.functions import coding_of
from cubecut.exact.notation.planes import plain_signs
from cubecut.formats.lines import pick_output
from cubecut.numeric.data import Dataset, Floats, from_arrays
from cubecut.runtime.errors import BadInput, brief

_WORDS = dict.fromkeys(["true", "yes", "t"], 1.0) | dict.fromkeys(["false", "no", "f"], 0.0)
_DONT_CARE = ("-", "*", "?", "x")
_NUMBER = re.compile(r"[-+]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)(e[-+]?[0-9]+)?")
_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}")
_OUTPUT_NAME = re.compile(r"(label|target|class|out|output)[_ ]?[0-9]*|[yf]_?[0-9]+", re.IGNORECASE)
_REMARK_NAME = re.compile("(remark|note|comment|description|name)s?", re.IGNORECASE)
_INDEX_NAMES = ("", "unnamed: 0", "index", "id", "row")
_COMMENT = re.compile(r"#(?!N/A$|[A-Z/0]+[!?]$|##+$)")  # the others are a spreadsheet's errors
_SAMPLE_LINES = 200


@dataclass(frozen=True)
class _Row:
    line: int
    cells: list[str]

    @property
    def values(self) -> int:
        """How many cells hold a value."""
        return sum(
            bool(_NUMBER.fullmatch(text)) or text in _WORDS for text in map(_plain, self.cells)
        )

    @property
    def is_data(self) -> bool:
        filled = sum(map(bool, self.cells))
        words = {_plain(cell) for cell in self.cells} & {"t", "f"}
        garbled = sum(bool(re.fullmatch(r"[-+(]*[0-9.,]+[-)%]+", cell)) for cell in self.cells)
        return filled > 1 and 2 * (self.values + garbled) >= filled + bool(words)

    @property
    def names_a_target(self) -> bool:
        return any(map(_is_target_name, self.cells))


def _is_target_name(name: str) -> bool:
    return name.lower() == "y" or bool(_OUTPUT_NAME.fullmatch(name))


def read_table(text: str, name: str, output: str | int | None) -> Dataset:
    header, rows = _header_and_rows(text)
    columns = _used_columns(header, rows)
    names = [header[c] for c in columns] if header else []
    values = _values(rows, columns, header)
    outputs = _output_columns(names, values, output)
    chosen = outputs[pick_output([names[c] if names else "1" for c in outputs], output)]
    inputs = [c for c in range(len(columns)) if c not in outputs]
    numbered = {f"x{j}": j for j in range(1, len(inputs) + 1)}
    if (
        names and {names[c].lower() for c in inputs} == numbered.keys()
    ):  # x2 is x2, wherever it stands
        inputs.sort(key=lambda c: numbered[names[c].lower()])
    if not inputs:
        raise BadInput("no column is left for the inputs")

    def refuse(bad: np.ndarray, among: list[int], why: str) -> None:
        if bad.any():
            row, column = np.argwhere(bad)[0]
            raise _cell_error(rows[row], columns[among[column]], header, why)

    X, y = values[:, inputs], values[:, [chosen]]
    refuse(np.isnan(X), inputs, "is not a number")
    low = -1 if (y == -1).sum() > (y == 0).sum() else 0
    refuse(
        ~np.isnan(y) & (y != 1) & (y != low),
        [chosen],
        f"is no target: they are {low} and 1, or TRUE and FALSE",
    )
    specified = np.flatnonzero(~np.isnan(y[:, 0]))
    if not specified.size:
        raise BadInput("no row has a target")
    label = name if len(outputs) == 1 else f"{name}, output {names[chosen]}"
    input_names = tuple(names[c] or f"x{j}" for j, c in enumerate(inputs, 1)) if names else ()
    if len(set(input_names)) < len(input_names):
        raise BadInput(f"the header repeats a name: {brief(input_names)}")
    return from_arrays(
        X[specified],
        y[specified],
        label,
        input_names,
        place=lambda row: f"line {rows[specified[row]].line}",
    )


def _plain(cell: str) -> str:
    return plain_signs(cell).lower().lstrip("'")


def _split(text: str, delimiter: str) -> list[_Row]:
    if delimiter == " ":
        text = re.sub(r"(?m)^[^\S\n]+|[^\S\n]+$", "", text.replace("\t", " "))
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=delimiter != "\t")
    try:
        rows = [_Row(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise BadInput(f"line {reader.line_num}: {error}") from None
    return [row for row in rows if any(row.cells) and not _COMMENT.match(row.cells[0])]


def _header_and_rows(text: str) -> tuple[list[str], list[_Row]]:
    """The delimiter is that under which most rows are data. Commas may be decimal, so go late."""
    sample = "\n".join(text.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES])

    def fit(delimiter: str) -> tuple[int, int]:
        data = [row for row in _split(sample, delimiter) if row.is_data]
        return sum(row.values == sum(map(bool, row.cells)) for row in data), len(data)

    rows = _split(text, max(";\t,| ", key=fit))
    first = next((i for i, row in enumerate(rows) if row.is_data), None)
    if first is None:
        raise BadInput("there are no rows of numbers in it")
    above, rows = rows[:first], rows[first:]
    filled = sum(map(bool, rows[0].cells))
    wide = [row for row in reversed(above) if sum(map(bool, row.cells)) >= max(filled - 1, 2)]
    if not wide:  # at most a title
        return [], rows
    header = max(wide, key=lambda row: row.names_a_target).cells  # a row of units may follow it
    return header, [row for row in rows if row.cells != header]


def _used_columns(header: list[str], rows: list[_Row]) -> list[int]:
    """Without empty columns, remarks, and a first column that only numbers the rows."""
    usual = max(c for c, cell in enumerate(header or rows[0].cells) if cell) + 1
    for row in rows:
        if len(row.cells) < usual or any(row.cells[usual:]):
            count = max(c for c, cell in enumerate(row.cells) if cell) + 1
            raise BadInput(
                f"line {row.line} has {count} cells, and "
                f"{'the header' if header else 'the first row'} {usual}"
            )
    columns = [
        c for c in range(usual) if (header and header[c]) or any(row.cells[c] for row in rows)
    ]
    columns = [c for c in columns if not (header and _is_remark(c, header, rows))]
    is_index = header and len(columns) > 2 and header[columns[0]].lower() in _INDEX_NAMES
    if is_index and len({row.cells[columns[0]] for row in rows}) == len(rows):
        return columns[1:]
    return columns


def _is_remark(column: int, header: list[str], rows: list[_Row]) -> bool:
    """Words could be labels or inputs, so only a name, or a target before them, says otherwise."""
    names = [name.lower() for name in header[:column]]
    after_target = any(map(_OUTPUT_NAME.fullmatch, names)) or ("y" in names and "x" not in names)
    has_values = any(_Row(row.line, [row.cells[column]]).values for row in rows)
    is_named = _REMARK_NAME.fullmatch(header[column])
    return bool(is_named or after_target) and not (has_values or _is_target_name(header[column]))


def _cell_error(row: _Row, column: int, header: list[str], why: str) -> BadInput:
    place = brief(header[column]) if header and header[column] else column + 1
    return BadInput(f"line {row.line}, column {place}: {brief(row.cells[column])} {why}")


def _values(rows: list[_Row], columns: list[int], header: list[str]) -> Floats:
    """The cells as numbers, with NaN for a don't-care."""
    known: dict[str, float] = {}
    marks: dict[str, tuple[_Row, int]] = {}
    for row in rows:
        for column in columns:
            if (cell := row.cells[column]) in known:
                continue
            text = _plain(cell)
            if text in _WORDS or text in _DONT_CARE:
                known[cell] = _WORDS.get(text, math.nan)
            elif _NUMBER.fullmatch(text) and math.isfinite(value := float(text.replace(",", "."))):
                known[cell] = value
                mark = (
                    "grouped"
                    if _GROUPED.fullmatch(text)
                    else ","
                    if "," in text
                    else "." * ("." in text)
                )
                marks.setdefault(mark, (row, column))
            else:
                raise _cell_error(row, column, header, "is not a number")
    if "grouped" in marks and "," not in marks:
        raise _cell_error(
            *marks["grouped"], header, "may have a decimal or a thousands comma; write it without"
        )
    if "," in marks and "." in marks:
        raise _cell_error(
            *marks[","], header, f"has a decimal comma, and line {marks['.'][0].line} a point"
        )
    return np.array([[known[row.cells[column]] for column in columns] for row in rows])


def _output_columns(names: list[str], values: Floats, output: str | int | None) -> list[int]:
    """The columns that are targets, by their names if those tell, and otherwise the last."""
    last = values.shape[1] - 1
    folded = [name.lower() for name in names]
    named = [c for c, name in enumerate(names) if _OUTPUT_NAME.fullmatch(name)]
    clear = [c for c in named if not re.match("[yf]", folded[c])]
    if "y" in folded and not clear and ("x" not in folded or folded[last] == "y"):
        named = [c for c in named if folded[c][0] == "y"] + [folded.index("y")]
    if 0 < len(clear or named) <= last:
        return sorted(clear or named)
    # A full truth table shows by its length how many of its columns are inputs.
    n = len(values).bit_length() - 1
    is_full = coding_of(values[:, :n]) and len(values) == 1 << n == len(
        np.unique(values[:, :n], axis=0)
    )
    if names and 1 < n < last and is_full:
        return list(range(n, last + 1))
    return [folded.index(str(output).lower())] if str(output).lower() in folded else [last]
