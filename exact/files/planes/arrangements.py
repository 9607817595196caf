"""The arrangements in a file, each with the reading that made its numbers into planes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from cubecut.exact.files.lines import at_line
from cubecut.exact.files.planes.bias import READINGS, Hints, bias_of, is_side_moot, side_in_comments
from cubecut.exact.files.planes.columns import is_counting
from cubecut.exact.files.planes.lists import Row
from cubecut.exact.files.planes.text import Header, Passage, read_blocks
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.coding import Coding
from cubecut.exact.geometry.function import BooleanFunction, parity
from cubecut.exact.geometry.numbers import exact_number
from cubecut.exact.geometry.plane import Plane
from cubecut.exact.models.files.networks import network_in
from cubecut.exact.notation.functions import FunctionLike, boolean_function
from cubecut.exact.notation.planes import Equation, planes_from_json, planes_of
from cubecut.runtime.errors import BadInput, argument, brief, require_integer
from cubecut.runtime.files import PathLike, read_json, read_text, reading


@dataclass(frozen=True)
class PlaneSet:
    """One arrangement of a file, over -1/+1 inputs, beginning at `line`.

    If it was rows, `rows` are the numbers as typed, and `bias` is the key of their reading in
    `READINGS`. `header` is what an ``n k edges`` line said, and `label` is the first label that
    was passed over. If nothing says whether the bias is ``rhs`` or ``lhs``, the planes are those
    of ``rhs``, and `under_lhs` has the others.
    """

    planes: tuple[Plane, ...]
    input_names: tuple[str, ...]
    line: int = 1
    rows: tuple[Row, ...] = ()
    header: Header | None = None
    bias: str | None = None
    label: str | None = None
    under_lhs: tuple[Plane, ...] = ()

    @property
    def reading(self) -> str:
        """In sentences, what was decided in reading it. Plain equations and JSON need none."""
        sentences = []
        if self.bias == "none" and self.header and self.header.n == self.planes[0].n:
            sentences.append(
                f"Rows are read as {READINGS['none']}: the header's n = {self.header.n} leaves "
                "no bias column."
            )
        elif self.under_lhs:
            sentences.append(f"Rows are read as {READINGS['rhs']}; a.x + c = 0 counts the same.")
        elif self.bias:
            chosen = argument("bias", self.bias)
            sentences.append(f"Rows are read as {READINGS[self.bias]} ({chosen}).")
        if self.label:
            sentences.append(f"Labels such as {brief(self.label)} are not part of the planes.")
        return " ".join(sentences)

    def require_side(self, function: BooleanFunction | None) -> None:
        """Ask for ``rhs`` or ``lhs``, unless both answer alike. None stands for any function."""
        if self.under_lhs and not is_side_moot(self.planes, self.under_lhs, function):
            raise BadInput(
                f"line {self.line}: the sign of the last column can change the answer; give "
                f"{argument('bias', 'rhs')} for a.x = c, or {argument('bias', 'lhs')} for "
                "a.x + c = 0"
            )


def read_planes(
    path: PathLike,
    *,
    bias: str | None = None,
    inputs: str = "pm1",
    input_names: Sequence[str] = (),
    labels: bool | None = None,
    function: FunctionLike | None = None,
) -> tuple[PlaneSet, ...]:
    """The arrangements in a file. Blank lines part them, and ``#`` starts a comment.

    `bias` says what a row's last number is: the right-hand side (``rhs``), a term on the left
    (``lhs``), or a weight like the others (``none``). It is asked for, unless the file settles
    it, or the `function` that the planes are meant for. With `inputs` ``01`` the planes are over
    0/1 inputs, and are converted. Equations may use `input_names`, or the function's. `labels` says
    whether ``2.`` or ``-`` at the start of a line is a label, where the file leaves that open.
    Decimals are taken exactly.
    """
    target = None if function is None else boolean_function(function)
    names = input_names or (target.input_names if target else ())
    sets = arrangements_in(path, Hints(bias, inputs, names, labels))
    with reading(path):
        for each in sets:
            counts_all_edges = each.header is not None and each.header.edges is not None
            each.require_side(target or (parity(each.planes[0].n) if counts_all_edges else None))
    return sets


def arrangements_in(path: PathLike, hints: Hints) -> tuple[PlaneSet, ...]:
    """The caller must `require_side` of each that it uses."""
    with reading(path) as file:
        text = read_text(file)
        if re.match(r"\s*(\[\s*)?\{(?!\s*[-{0-9])", text):
            return (_from_json(read_json(file, parse_float=exact_number), hints.inputs),)
        if not (blocks := read_blocks(text, hints.labels)):
            raise BadInput("there are no planes in it")
        commented = side_in_comments(text)
        return tuple(_plane_set(block, hints, commented) for block in blocks)


def _planes_from_rows(rows: Sequence[Row], bias: str, inputs: str) -> tuple[Plane, ...]:
    sign = -1 if bias == "rhs" else 1
    planes = (Plane(row) if bias == "none" else Plane(row[:-1], sign * row[-1]) for row in rows)
    return tuple(plane.from_01() if inputs == Coding.BITS else plane for plane in planes)


def _from_json(document: Any, inputs: str) -> PlaneSet:
    if isinstance(document, dict) and ("final" in document or "planes" not in document):
        claims = document["claims"] if isinstance(document.get("claims"), list) else []
        parts = (claim.get("evidence", claim) for claim in claims if isinstance(claim, dict))
        cuts = (part for part in parts if isinstance(part, dict) and "planes" in part)
        is_polynomial = isinstance(p := document.get("problem"), dict) and p.get("name") == "degree"
        found = next(cuts, network_in(document))
        if claims and (found is document or is_polynomial):
            raise BadInput("this certificate holds no list of planes")
        document = found
    document = document if isinstance(document, dict) else {"planes": document}
    if document.get("inputs") == Coding.SIGNS and inputs == Coding.BITS:
        raise BadInput("the file records its inputs as pm1, not 01")
    planes = planes_from_json(document | {"inputs": document.get("inputs") or inputs})
    return PlaneSet(tuple(planes), cube.default_names(planes[0].n))


def _plane_set(block: Passage, hints: Hints, commented: str | None) -> PlaneSet:
    _require_alike(block)
    values = [entry.value for entry in block.entries]
    rows = tuple(value for value in values if isinstance(value, tuple))
    label = next((entry.label for entry in block.entries if entry.label), None)
    with at_line(block.entries[0].line):
        if rows:
            found = _of_rows(block, rows, label, hints, commented)
        else:
            equations = [value for value in values if isinstance(value, Equation)]
            typed, names = planes_of(equations, hints.input_names)
            planes = (plane.from_01() if hints.inputs == Coding.BITS else plane for plane in typed)
            found = PlaneSet(tuple(planes), names, block.line, header=block.header, label=label)
        require_integer("the number of inputs", found.planes[0].n, 1, cube.MAX_COUNTED_INPUTS)
    return found


def _of_rows(
    block: Passage, rows: tuple[Row, ...], label: str | None, hints: Hints, commented: str | None
) -> PlaneSet:
    columns, header = block.columns, block.header
    if columns and not label and columns.numbers_rows(rows, hints.labels):
        label, rows = str(rows[0][0]), tuple(row[1:] for row in rows)
    width = len(rows[0])
    if columns:
        columns.require_filled(width)
    if not label and hints.labels is None and not (columns and len(columns.names) == width):
        _require_no_counter(rows, header.n if header else hints.n, hints.bias)
    bias = bias_of(width, hints, header, columns, commented)
    planes = _planes_from_rows(rows, bias or "rhs", hints.inputs)
    under_lhs = () if bias else _planes_from_rows(rows, "lhs", hints.inputs)
    names = cube.default_names(planes[0].n)
    return PlaneSet(planes, names, block.line, rows, header, bias or "rhs", label, under_lhs)


def _require_no_counter(rows: Sequence[Row], n: int | None, bias: str | None) -> None:
    """Only the number of inputs can tell row numbers without a mark from weights."""
    column = [row[0] for row in rows]
    is_needed = n is not None and len(rows[0]) == n + (bias in ("rhs", "lhs"))
    if len(column) > 2 and is_counting(column) and not is_needed:
        raise BadInput(
            f"the first column counts {column[0]}, {column[1]}, {column[2]}; give "
            f"{argument('labels', True)} if it numbers the rows, or {argument('labels', False)} "
            "if it holds weights"
        )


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
