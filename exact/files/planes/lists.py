"""Rows of numbers, bare or in nested lists."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from cubecut.exact.files.lines import at_line
from cubecut.exact.geometry.numbers import Exact, exact_number
from cubecut.exact.notation.printed_arrays import Between, Brackets, parse_brackets
from cubecut.runtime.errors import BadInput, brief

Row = tuple[Exact, ...]
Rows = list[tuple[int, Row]]
"""Each with its line."""

_NUMBER = re.compile("[-+]?[0-9.,/]+([eE][-+]?[0-9]+)?")
_SCALAR = re.compile(r"(?:(?:np|numpy)\.(?:float|u?int)[0-9]+|tensor|Decimal)\(([^][(),]+)\)")
_FRACTION = re.compile(r"Fraction\((-?[0-9]+), *([0-9]+)\)")
_SHORTEST_WRAPPED_LINE = 55  # NumPy wraps at 75 columns, and PyTorch at 80


@dataclass(frozen=True)
class Listed:
    """Rows have depth 0, and join those around them. A deeper list holds whole arrangements."""

    depth: int
    groups: list[Rows]


def read_listed(text: str, line: int) -> Listed:
    """What a line holds, or the several lines that one list takes, from `line` on."""
    text = _FRACTION.sub(r"\1/\2", _SCALAR.sub(r"\1", re.sub("['\"]", " ", text))).strip()
    whole = parse_brackets(text, line, remedy="print the array with .tolist()")
    if not any(isinstance(item, Brackets) for item in whole.items):
        return Listed(0, [_rows(text, line)])
    match whole.items:
        case [Brackets(items=[Between(inner, start)], is_call=False)]:
            return Listed(0, [_flat_rows(inner, start)])
    return _joined(list(_items(whole)), line)


def _row(text: str) -> Row:
    """Commas are decimal if something else already parts the numbers."""
    text = text.strip().strip(" ,;|")
    separator = r"[\s;|]+" if re.search(r"[;|]|[0-9.]\s+[^\s,]", text) else r"\s*,\s*"
    words = [word.rstrip(",") for word in re.split(separator, text)]
    if bad := [word for word in words if not _NUMBER.fullmatch(word)]:
        raise BadInput(f"{brief(bad[0])} is not a number")
    return tuple(exact_number(word.replace(",", ".")) for word in words)


def _rows(text: str, line: int) -> Rows:
    """Semicolons part rows, as in MATLAB, where each part has several numbers."""
    parts = text.strip().strip(";").split(";")
    are_rows = all(re.search(r"[0-9.],?\s+[-+.0-9]|,.*,|,[-+]", part) for part in parts)
    with at_line(line):
        return [(line, _row(part)) for part in (parts if are_rows else [text])]


def _flat_rows(text: str, line: int) -> Rows:
    """The lines within one pair of brackets are a matrix, or one row that was wrapped."""
    lines = [(k, part) for k, part in enumerate(text.split("\n"), line) if part.strip()]
    rows = [row for number, part in lines for row in _rows(part, number)]
    widths = {len(row) for _, row in rows}
    if len(lines) < 2 or ";" in text:
        return rows
    is_long = len(lines[0][1]) >= _SHORTEST_WRAPPED_LINE
    if widths == {1} or (len(widths) > 1 and (is_long or "," in text)):
        return _rows(text, line)
    if is_long and text.partition("\n")[0].strip():
        raise BadInput(
            f"line {line}: this may be one wrapped row or {len(rows)} rows; write [[..]] for one, "
            "or drop the brackets"
        )
    return rows


def _items(brackets: Brackets) -> Iterator[Listed | Exact]:
    for item in brackets.items:
        if isinstance(item, Brackets):
            yield _listed(item)
            continue
        for line, text in enumerate(item.text.split("\n"), item.line):
            for word in re.findall(r"[^\s,;]+", text):
                if not _NUMBER.fullmatch(word):
                    raise BadInput(
                        f"line {line}: {brief(word, 30)} does not fit into a list of numbers"
                    )
                with at_line(line):
                    number = exact_number(word)
                yield number


def _listed(brackets: Brackets) -> Listed:
    line = brackets.line
    match brackets.items:
        case []:
            raise BadInput(f"line {line}: a list is empty")
        case [Between(text, start)] if not brackets.is_call:
            rows = _rows(text, start)
            return Listed(int(len(rows) > 1), [rows])
    items = list(_items(brackets))
    if brackets.is_call and len(items) > 1:
        raise BadInput(f"line {line}: {brackets.opening}..) must hold one list")
    inner = _joined(items, line)
    if brackets.is_call or not all(isinstance(item, Listed) for item in items):
        return inner
    if inner.depth > 1:
        raise BadInput(f"line {line}: lists have at most three levels: arrangement, plane, number")
    return Listed(inner.depth + 1, inner.groups)


def _joined(items: list[Listed | Exact], line: int) -> Listed:
    """Neighbours in a list. Weights with their bias beside them, ``[1, 1], 0``, are one row."""
    match items:
        case [Listed(0, [[(start, weights)]]), bias] if not isinstance(bias, Listed):
            return Listed(0, [[(start, (*weights, bias))]])
    lists = [item for item in items if isinstance(item, Listed)]
    if not lists or len(lists) < len(items) or len({item.depth for item in lists}) > 1:
        raise BadInput(
            f"line {line}: the lists are nested unevenly; give each plane one list, bias last"
        )
    groups = [group for item in lists for group in item.groups]
    if lists[0].depth:
        return Listed(lists[0].depth, groups)
    return Listed(0, [[row for group in groups for row in group]])
