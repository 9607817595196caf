"""Rows of numbers, bare or in nested lists. Lark is loaded only when a nested list comes."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from cubecut.exact.files.lines import at_line
from cubecut.exact.geometry.numbers import Exact, exact_number
from cubecut.runtime.errors import BadInput, brief

if TYPE_CHECKING:
    from lark import Lark, Token, Tree

Row = tuple[Exact, ...]
Rows = list[tuple[int, Row]]
"""Each with its line."""

OPENING = r"(?:(?:\w+\.)*(?i:array|asarray|tensor|matrix)\(|[\[({])"
_FLAT = re.compile(r"[\[({][^][(){}]*[\])}]")
_NUMBER = re.compile("[-+]?[0-9.,/]+([eE][-+]?[0-9]+)?")
_SCALAR = re.compile(r"(?:(?:np|numpy)\.(?:float|u?int)[0-9]+|tensor|Decimal)\(([^][(),]+)\)")
_FRACTION = re.compile(r"Fraction\((-?[0-9]+), *([0-9]+)\)")
_SHORTEST_WRAPPED_LINE = 55  # NumPy wraps at 75 columns, and PyTorch at 80
_MOST_BRACKETS_DEEP = 12


@dataclass(frozen=True)
class Listed:
    """Rows have depth 0, and join those around them. A deeper list holds whole arrangements."""

    depth: int
    groups: list[Rows]


def read_listed(text: str, line: int) -> Listed:
    """What a line holds, or the several lines that one list takes, from `line` on."""
    text = _FRACTION.sub(r"\1/\2", _SCALAR.sub(r"\1", re.sub("['\"]", " ", text))).strip()
    if "..." in text or "\N{HORIZONTAL ELLIPSIS}" in text:
        raise BadInput(f"line {line}: '...' leaves numbers out; print the array with .tolist()")
    if _FLAT.fullmatch(text):
        return Listed(0, [_flat_rows(text[1:-1], line)])
    if not re.search(r"[][(){}]", text):
        return Listed(0, [_rows(text, line)])
    return _joined([_listed(item, line, 0) for item in _parse(text, line).children], line)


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


@cache
def _parser() -> Lark:
    from lark import Lark

    return Lark.open("lists.lark", rel_to=__file__, parser="lalr", lexer="basic")


def _parse(text: str, line: int) -> Tree[Any]:
    from lark import UnexpectedInput

    try:
        return _parser().parse(text)
    except UnexpectedInput as error:
        found = brief(text[error.pos_in_stream :].partition("\n")[0], 30)
        raise BadInput(
            f"line {line + error.line - 1}: {found} does not fit into a list of numbers"
        ) from None


def _listed(node: Tree[Any] | Token, line: int, brackets: int) -> Listed | Exact:
    if brackets > _MOST_BRACKETS_DEEP:
        raise BadInput(f"line {line}: the lists are nested too deeply")
    if isinstance(node, str):
        line += (node.line or 1) - 1
        if node.type == "FLAT":
            rows = _rows(node[1:-1], line)
            return Listed(int(len(rows) > 1), [rows])
        with at_line(line):
            return exact_number(str(node))
    items = [_listed(child, line, brackets + 1) for child in node.children]
    inner = _joined(items, line)
    if node.data == "call" or not all(isinstance(item, Listed) for item in items):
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
    if len(lists) < len(items) or len({item.depth for item in lists}) > 1:
        raise BadInput(
            f"line {line}: the lists are nested unevenly; give each plane one list, bias last"
        )
    groups = [group for item in lists for group in item.groups]
    if lists[0].depth:
        return Listed(lists[0].depth, groups)
    return Listed(0, [[row for group in groups for row in group]])
