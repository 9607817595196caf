"""The cells of a table as people and spreadsheets save it: a header, and rows of text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from cubecut.exact.files.tables import cells
from cubecut.exact.files.tables.drawing import undrawn
from cubecut.runtime.errors import BadInput, brief, listed

_COMMENT = re.compile(r"#(?!N/A$|[A-Z/0]+[!?]$|##+$)")  # the others are a spreadsheet's errors
_GROUP_NAME = re.compile("(in|out)puts?", re.IGNORECASE)
_SAMPLE_LINES, _MOST_NAMED = 200, 12


@dataclass(frozen=True, eq=False)
class SheetColumn:
    """`number` counts from 1, and `name` is empty without a header.

    If it is one bit of a column of bit strings, `part_of` is the name of that.
    """

    number: int
    name: str
    cells: Sequence[str]
    part_of: str = ""

    @cached_property
    def distinct(self) -> list[str]:
        return list(dict.fromkeys(self.cells))

    def __str__(self) -> str:
        return self.name or f"column {self.number}"


@dataclass(frozen=True)
class Sheet:
    """`outputs` counts the last columns that a mark sets apart, if there is one."""

    columns: list[SheetColumn]
    lines: Sequence[int]
    outputs: int | None = None
    notes: tuple[str, ...] = ()
    """Sentences on what is not in its columns."""

    def place(self, row: int) -> str:
        return f"line {self.lines[row]}"

    def without(self, rows: set[int], why: str) -> "Sheet":
        kept = [row for row in range(len(self.lines)) if row not in rows]
        if not kept:
            raise BadInput(f"every row is left out, {why}")
        columns = [replace(each, cells=[each.cells[row] for row in kept]) for each in self.columns]
        note = f"Left out, {why}: {_lines([self.lines[row] for row in sorted(rows)])}."
        return Sheet(columns, [self.lines[row] for row in kept], self.outputs, (*self.notes, note))

    def error(self, column: SheetColumn, cell: str, why: str) -> BadInput:
        place = self.place(column.cells.index(cell))
        return BadInput(
            f"{place}, column {brief(column.name or column.number)}: {brief(cell)} {why}"
        )


def _lines(numbers: list[int]) -> str:
    more = [f"{len(numbers) - _MOST_NAMED} more"] if len(numbers) > _MOST_NAMED else []
    return f"{'lines' if numbers[1:] else 'line'} {listed([*numbers[:_MOST_NAMED], *more])}"


@dataclass(frozen=True)
class _Row:
    line: int
    cells: list[str]
    is_comment: bool

    @property
    def filled(self) -> list[str]:
        return list(filter(None, self.cells))

    @property
    def is_numbering(self) -> bool:
        """As pandas heads columns without names: 0,1,2 or 0,1,y."""
        *inputs, last = self.filled
        numbered = len(inputs) > 1 and inputs == list(map(str, range(len(inputs))))
        return numbered and (last == str(len(inputs)) or self.has_known_names)

    @property
    def has_known_names(self) -> bool:
        return any(
            cells.TARGET_NAME.fullmatch(cell) or re.fullmatch("y|x1", cell.lower())
            for cell in self.cells
        )

    def is_data(self, context: "_Context") -> bool:
        texts = list(map(cells.plain, self.filled))
        if self.is_comment or len(self.cells) < 2:
            return False
        values = [text for text in texts if cells.is_meant_as_value(text)]
        counted = values if _has_digit(values) else [v for v in values if not cells.is_name_too(v)]
        if 2 * len(counted) >= len(texts) or context.has_values_in_place(self):
            return True
        if not context.is_in_letters or len(texts) < 2:
            return False
        if not all(map(cells.is_value, texts[:-1])):
            return all(map(cells.is_value, texts[1:])) and context.starts[self.filled[0]] > 1
        return cells.is_one_coding(texts) or context.endings[self.filled[-1]] > 1


@dataclass(frozen=True)
class _Context:
    """Letters such as T, F and Y are also names. A class recurs at the start or the end of rows.

    `numeric` has the places at which most rows have a number, or a string of bits.
    """

    is_in_letters: bool
    starts: Counter[str]
    endings: Counter[str]
    numeric: tuple[int, ...]

    @classmethod
    def of(cls, rows: list[_Row]) -> "_Context":
        distinct = {tuple(row.filled) for row in rows[:_SAMPLE_LINES]}  # a header may be repeated
        in_digits = sum(_has_digit(list(filter(cells.is_value, row))) for row in distinct)
        starts, endings = (Counter(row[end] for row in distinct) for end in (0, -1))
        sample = [row.cells for row in rows[:_SAMPLE_LINES] if not row.is_comment]
        counts = Counter(j for row in sample for j, cell in enumerate(row) if _is_numeric(cell))
        numeric = tuple(j for j, count in counts.items() if 2 * count > len(sample))
        return cls(2 * in_digits < len(distinct), starts, endings, numeric)

    def has_values_in_place(self, row: _Row) -> bool:
        """Then it is a row, however many of its other cells are words."""
        own = [row.cells[j] for j in self.numeric if j < len(row.cells)]
        return len(own) == len(self.numeric) > 1 and all(map(_is_numeric, own))


def _is_numeric(cell: str) -> bool:
    return _has_digit([cell]) and cells.is_value(cell)


def _has_digit(texts: list[str]) -> bool:
    return any(character.isdigit() for text in texts for character in text)


def read_sheet(text: str) -> Sheet:
    drawing = undrawn(text)
    delimiter = "\t" if drawing.outputs else _delimiter(drawing.text)
    text = _with_quoted_names(drawing.text) if delimiter == " " else drawing.text
    every = _split(text, delimiter)
    header, rows, header_cells = _header_and_rows(every)
    read = {row.line for row in rows}
    remarks = [
        r.line for r in every if not (r.line in read or r.is_comment or r.cells == header_cells)
    ]
    notes: tuple[str, ...] = (
        (f"Passed over, as neither the header nor a row: {_lines(remarks)}.",) if remarks else ()
    )
    header, rows = _fitted(header, rows)
    width = _length(header or rows[0].cells)
    if noted := {row.line for row in rows if _has_side_note(row, width)}:
        notes += (f"Passed over, as a note beside the table: the end of {_lines(sorted(noted))}.",)
        rows = [replace(row, cells=row.cells[:width]) if row.line in noted else row for row in rows]
        rows = [row for row in rows if row.filled]
        if not rows:
            raise BadInput("there are no rows of numbers in it")
    for row in rows:
        if len(row.cells) < width or any(row.cells[width:]):
            other = "the header" if header else "the first row"
            raise BadInput(f"line {row.line} has {_length(row.cells)} cells, and {other} {width}")
    named = zip(
        header or [""] * width, zip(*(row.cells[:width] for row in rows), strict=True), strict=False
    )
    used = [(name, column) for name, column in named if name or any(column)]
    columns = [SheetColumn(number, *pair) for number, pair in enumerate(used, 1)]
    return Sheet(columns, [row.line for row in rows], drawing.outputs, notes)


def _has_side_note(row: _Row, width: int) -> bool:
    """Words to the right of the last column. A value there may belong to a damaged row."""
    first = next(filter(None, row.cells[width:]), "")
    if not first or cells.is_meant_as_value(first):
        return False
    # After a word, it may be the rest of a class's name that was split at a blank or a comma.
    return not row.cells[width - 1] or cells.is_value(row.cells[width - 1])


def _with_quoted_names(text: str) -> str:
    """Where columns are aligned by blanks, single blanks lie within names: ``A  B  A and B``."""
    lines = text.split("\n", _SAMPLE_LINES)
    width = len(text.rstrip().rpartition("\n")[2].split())
    for i, line in enumerate(lines[:_SAMPLE_LINES]):
        names = re.split(r"\s{2,}|\t", line.strip())
        is_header = re.search(r"[^\W\d]", line) and not re.search('["#]', line)
        if is_header and 1 < len(names) == width < len(line.split()):
            lines[i] = " ".join(f'"{name}"' for name in names)
    return "\n".join(lines)


def _fitted(header: list[str], rows: list[_Row]) -> tuple[list[str], list[_Row]]:
    """A header may leave out the row names, as R does, or name each bit of the bit strings."""
    lengths = {_length(row.cells) for row in rows}
    if not header or lengths == {_length(header)}:
        return header, rows
    if lengths == {_length(header) + 1} and len({row.cells[0] for row in rows}) == len(rows) > 2:
        return ["", *header], rows
    bits = ["".join(row.cells) for row in rows]
    if all(cells.is_bits(text) and len(text) == _length(header) for text in bits):
        return header, [
            _Row(row.line, list(text), False) for row, text in zip(rows, bits, strict=True)
        ]
    return header, rows


def _length(cells: list[str]) -> int:
    return max(position for position, cell in enumerate(cells) if cell) + 1


def _split(text: str, delimiter: str) -> list[_Row]:
    if delimiter == " ":
        text = re.sub(r"(?m)^[^\S\n]+|[^\S\n]+$|(?<=^#)[^\S\n]+", "", text.replace("\t", " "))
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=delimiter != "\t")
    rows = []
    try:
        for row in filter(None, reader):
            is_comment = bool(_COMMENT.match(row[0].strip()))
            row[0] = row[0].lstrip("# ") if is_comment else row[0]
            rows.append(_Row(reader.line_num, [cell.strip() for cell in row], is_comment))
    except csv.Error as error:
        raise BadInput(f"line {reader.line_num}: {error}") from None
    return [row for row in rows if any(row.cells)]


def _delimiter(text: str) -> str:
    """That under which most rows are data. Commas may be decimal, so they go late."""
    sample = "\n".join(text.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES])

    def fit(delimiter: str) -> tuple[int, int]:
        rows = _split(sample, delimiter)
        context = _Context.of(rows)
        data = [row for row in rows if row.is_data(context)]
        return sum(all(map(cells.is_value, row.filled)) for row in data), len(data)

    return max(";\t,| ", key=fit)


def _header_and_rows(rows: list[_Row]) -> tuple[list[str], list[_Row], list[str]]:
    """The names, the rows of data, and the header as it is written."""
    context = _Context.of(rows)
    data = (i for i, row in enumerate(rows) if row.is_data(context) and (i or not row.is_numbering))
    first = next(data, None)
    if first is None:
        raise BadInput("there are no rows of numbers in it")
    while first and _is_like(rows[first - 1], rows[first : first + _SAMPLE_LINES]):
        first -= 1
    above, rows = rows[:first], [row for row in rows[first:] if not row.is_comment]
    width = _length(rows[0].cells)

    def can_head(row: _Row) -> bool:
        if row.is_comment:  # as NumPy's savetxt writes a header
            are_letters = all(len(cell) == 1 and cell.isalpha() for cell in row.cells)
            return len(row.cells) == width and (row.has_known_names or are_letters)
        return len(row.filled) >= max(len(rows[0].filled) - 1, 2)

    candidates = list(filter(can_head, reversed(above)))
    if not candidates:  # at most a title
        return [], rows, []
    # A title or "Inputs, Outputs" may come before the header, and a row of units after it.
    header = max(
        candidates,
        key=lambda row: (
            not row.is_comment,
            not all(map(_GROUP_NAME.fullmatch, row.filled)),
            row.has_known_names,
        ),
    )
    rows = [row for row in rows if row.cells != header.cells]
    names = header.cells
    if header.is_numbering:
        names = [f"x{int(cell) + 1}" if cell.isdecimal() else cell for cell in names]
    return names, rows, header.cells


def _is_like(row: _Row, data: list[_Row]) -> bool:
    """A row with a flaw is no header: it has a ?, a number, or the data's own words or letters."""
    if row.is_comment or len(row.cells) != len(data[0].cells):
        return False
    if len(row.filled) < 2 or row.is_numbering:
        return False
    others = [other for other in data if other.cells != row.cells]  # a header may be repeated
    has_class = any(
        len(row.cells[end]) > 1 and any(other.cells[end] == row.cells[end] for other in others)
        for end in (0, -1)
    )
    if has_class or "?" in row.cells:
        return True
    if row.has_known_names:
        return False
    if _has_digit([cell for cell in row.filled if cells.number(cell) is not None]):
        return True
    same = [
        cell
        for i, cell in enumerate(row.cells)
        if any(cell in other.cells[i : i + 1] for other in data)
    ]
    letters = {cell for other in data for cell in other.filled[:-1] if cell.isalpha()}
    return _has_digit(list(filter(cells.is_value, same))) or letters.issuperset(row.filled[:-1])
