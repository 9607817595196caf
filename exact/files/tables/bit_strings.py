"""Columns that hold several bits, as in ``011,1``. The first bit of the inputs is x1."""

from dataclasses import replace

from cubecut.exact.files.lines import Selection
from cubecut.exact.files.tables import cells
from cubecut.exact.files.tables.sheet import Sheet, SheetColumn
from cubecut.runtime.errors import argument


def with_single_bits(sheet: Sheet, selection: Selection) -> tuple[Sheet, list[SheetColumn]]:
    """The sheet with a column for each bit, and the columns that were split."""
    *firsts, last = sheet.columns
    firsts = [_padded(column, sheet, selection.n) for column in firsts]
    sheet = replace(sheet, columns=[*firsts, last])
    has_points = any(
        cells.number(cell) not in (None, -1, 0, 1)
        and not cells.is_bits(cell)
        and not cell.isdecimal()
        for column in firsts
        for cell in column.distinct
    )
    if has_points:
        return sheet, []
    strings = [c for c in sheet.columns if _is_strings(c, is_only_input=firsts == [c])]
    if not strings:
        return sheet, []
    groups = [
        _bits(c, len(strings) - (last in strings) == 1 and c is not last) if c in strings else [c]
        for c in sheet.columns
    ]
    marked = sheet.outputs or (
        1
        if len(groups) == 2
        and not cells.TARGET_NAME.fullmatch(firsts[0].name)
        and sheet.columns[0] in strings
        else 0
    )
    outputs = (
        sum(map(len, groups[-marked:]))
        if marked
        else len(groups[-1])
        if last in strings and len(strings) > 1
        else None
    )
    columns = [
        replace(column, number=i) for i, column in enumerate((c for g in groups for c in g), 1)
    ]
    return replace(sheet, columns=columns, outputs=outputs), strings


def _is_strings(column: SheetColumn, *, is_only_input: bool) -> bool:
    """Elsewhere, 10 and 11 are classes or numbers. Nor is -1 a string."""
    texts = list(map(cells.plain, column.distinct))
    if len(set(map(len, texts))) > 1 or len(texts[0]) < 2 or not all(map(cells.is_bits, texts)):
        return False
    are_numbers = all(text.isdecimal() and text[0] == "1" for text in texts)
    return texts != ["-1"] and (is_only_input or not are_numbers)


def _padded(column: SheetColumn, sheet: Sheet, n: int | None) -> SheetColumn:
    """A spreadsheet drops leading zeros, and what is left could be numbers."""
    if len(sheet.columns) > 2:
        return column
    lengths = set(map(len, column.distinct))
    if len(lengths) == 1 or any(cell.strip("01") or not cell for cell in column.distinct):
        return column
    if n is None or n < max(lengths):
        why = (
            "may be a bit string that lost its leading zeros: give its length with "
            f"{argument('n')}, or write numbers with a point, as 10.0"
        )
        raise sheet.error(column, min(column.distinct, key=len), why)
    return replace(column, cells=[cell.zfill(n) for cell in column.cells])


def _bits(column: SheetColumn, is_only: bool) -> list[SheetColumn]:
    """A name of as many letters, as ABC, names each bit."""
    texts, name = list(map(cells.plain, column.cells)), column.name
    size = len(texts[0])
    if (
        len(set(name)) == len(name) == size
        and name.isalpha()
        and (name.isupper() or name in "abcdefgh pqrs wxyz")
    ):
        names = list(name)
    elif len(words := name.replace(",", " ").split()) == size:
        names = words
    else:
        names = [
            f"x{j}" if is_only and name else name and f"{name}_{j}" for j in range(1, size + 1)
        ]
    return [
        SheetColumn(column.number, names[j], [text[j] for text in texts], name) for j in range(size)
    ]
