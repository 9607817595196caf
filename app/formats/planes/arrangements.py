"""The arrangements in a file, each with the reading that made its numbers into planes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from cubecut.exact import Plane
from cubecut.exact.model import cube
from cubecut.exact.model.coding import Coding
from cubecut.exact.model.numbers import exact_number
from cubecut.exact.notation.planes import Equation, planes_from_json, planes_of
from cubecut.formats.lines import at_line
from cubecut.formats.networks import network_in
from cubecut.formats.planes.lists import Row
from cubecut.formats.planes.text import Header, Passage, read_blocks
from cubecut.runtime.errors import BadInput, argument, brief, require_choice, require_integer
from cubecut.runtime.files import PathLike, read_json, read_text, reading

READINGS = {
    "rhs": "a1 .. an c, meaning a.x = c",
    "lhs": "a1 .. an c, meaning a.x + c = 0",
    "none": "a1 .. an, meaning a.x = 0",
}


@dataclass(frozen=True)
class PlaneSet:
    """One arrangement of a file, over -1/+1 inputs, beginning at `line`.

    If it was rows, `rows` are the numbers as typed, and `bias` is the key of their reading in
    `READINGS`. `header` is what an ``n k edges`` line said, and `label` is the first label that
    was passed over.
    """

    planes: tuple[Plane, ...]
    input_names: tuple[str, ...]
    line: int = 1
    rows: tuple[Row, ...] = ()
    header: Header | None = None
    bias: str | None = None
    label: str | None = None

    @property
    def reading(self) -> str:
        """In sentences, what was decided in reading it. Plain equations and JSON need none."""
        sentences = []
        if self.bias == "none" and self.header and self.header.n == self.planes[0].n:
            sentences.append(
                f"Rows are read as {READINGS['none']}: the header's n = {self.header.n} leaves "
                "no bias column."
            )
        elif self.bias:
            chosen = argument("bias", self.bias)
            sentences.append(f"Rows are read as {READINGS[self.bias]} ({chosen}).")
        if self.label:
            sentences.append(f"Labels such as {brief(self.label)} are not part of the planes.")
        return " ".join(sentences)


def read_planes(
    path: PathLike,
    *,
    bias: str = "rhs",
    inputs: str = "pm1",
    input_names: Sequence[str] = (),
    labels: bool | None = None,
) -> tuple[PlaneSet, ...]:
    """The arrangements in a file. Blank lines part them, and ``#`` starts a comment.

    `bias` says what a row's last number is: the right-hand side (``rhs``), a term on the left
    (``lhs``), or a weight like the others (``none``). Under a header, its n decides whether there
    is a bias column. With `inputs` ``01`` the planes are over 0/1 inputs, and are converted.
    Equations may use `input_names`. `labels` says whether ``2.`` or ``-`` at the start of a line is
    a label, where the file leaves that open. Decimals are taken exactly.
    """
    require_choice(argument("bias"), bias, READINGS)
    Coding.named(inputs)
    with reading(path) as file:
        text = read_text(file)
        if re.match(r"\s*(\[\s*)?\{(?!\s*[-{0-9])", text):
            return (_from_json(read_json(file, parse_float=exact_number), inputs),)
        if not (blocks := read_blocks(text, labels)):
            raise BadInput("there are no planes in it")
        return tuple(_plane_set(block, bias, inputs, input_names, labels) for block in blocks)


def planes_from_rows(rows: Sequence[Row], bias: str, inputs: str) -> tuple[Plane, ...]:
    sign = -1 if bias == "rhs" else 1
    planes = (Plane(row) if bias == "none" else Plane(row[:-1], sign * row[-1]) for row in rows)
    return tuple(plane.from_01() if inputs == Coding.BITS else plane for plane in planes)


def _from_json(document: Any, inputs: str) -> PlaneSet:
    if isinstance(document, dict) and ("final" in document or "planes" not in document):
        claims = document["claims"] if isinstance(document.get("claims"), list) else []
        parts = (claim.get("evidence", claim) for claim in claims if isinstance(claim, dict))
        cuts = (part for part in parts if isinstance(part, dict) and "planes" in part)
        document = next(cuts, network_in(document))
    document = document if isinstance(document, dict) else {"planes": document}
    if document.get("inputs") == Coding.SIGNS and inputs == Coding.BITS:
        raise BadInput("the file records its inputs as pm1, not 01")
    planes = planes_from_json(document | {"inputs": document.get("inputs") or inputs})
    return PlaneSet(tuple(planes), cube.default_names(planes[0].n))


def _plane_set(
    block: Passage, bias: str, inputs: str, known_names: Sequence[str], labels: bool | None
) -> PlaneSet:
    _require_alike(block)
    values = [entry.value for entry in block.entries]
    rows = tuple(value for value in values if isinstance(value, tuple))
    label = next((entry.label for entry in block.entries if entry.label), None)
    if rows and not label and block.columns and block.columns.numbers_rows(rows, labels):
        label, rows = str(rows[0][0]), tuple(row[1:] for row in rows)
    with at_line(block.entries[0].line):
        if rows:
            if block.columns:
                block.columns.require_filled(len(rows[0]))
            if block.columns and not block.header and bias != "none":
                block.columns.require_bias(len(rows[0]))
            bias = _bias_under(block.header, len(rows[0]), bias)
            planes = planes_from_rows(rows, bias, inputs)
            names = cube.default_names(planes[0].n)
        else:
            typed, names = planes_of([v for v in values if isinstance(v, Equation)], known_names)
            planes = tuple(plane.from_01() if inputs == Coding.BITS else plane for plane in typed)
        require_integer("the number of inputs", planes[0].n, 1, cube.MAX_COUNTED_INPUTS)
    return PlaneSet(planes, names, block.line, rows, block.header, bias if rows else None, label)


def _bias_under(header: Header | None, width: int, bias: str) -> str:
    if header and width == header.n + 1 and bias == "none":
        raise BadInput(
            f"the header's n = {header.n} makes the last of {width} numbers a bias; use "
            f"{argument('bias', 'rhs')} or lhs, or start the header with #"
        )
    return "none" if header and width == header.n else bias


def _require_alike(block: Passage) -> None:
    first = block.entries[0]
    for entry in block.entries:
        if type(entry.value) is not type(first.value):
            raise BadInput(
                f"line {entry.line}: rows of numbers and equations are mixed, from line "
                f"{first.line} on"
            )
        row, first_row = entry.value, first.value
        if isinstance(row, tuple) and isinstance(first_row, tuple) and len(row) != len(first_row):
            other = "an earlier row there" if entry.line == first.line else f"line {first.line}"
            raise BadInput(
                f"line {entry.line}: it has {len(row)} numbers, and {other} has {len(first_row)}"
            )
