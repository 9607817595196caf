"""What the last number of a row is. What neither the file nor the caller says is asked for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from cubecut.exact.files.planes.columns import Columns
from cubecut.exact.files.planes.text import Header
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.coding import Coding
from cubecut.exact.geometry.function import BooleanFunction
from cubecut.exact.geometry.plane import Plane
from cubecut.runtime.errors import BadInput, argument, require_choice

READINGS = {
    "rhs": "a1 .. an c, meaning a.x = c",
    "lhs": "a1 .. an c, meaning a.x + c = 0",
    "none": "a1 .. an, meaning a.x = 0",
}
_PRODUCT = r"(?<![-+\w])[aw] ?[.·*] ?x *"
_FORMS = {
    "rhs": re.compile(_PRODUCT + r"(= *[bcd]\b|- *[bcd] *= *0\b)"),
    "lhs": re.compile(_PRODUCT + r"\+ *[bcd] *= *0\b"),
}


@dataclass(frozen=True)
class Hints:
    """What the caller says of a file's planes. See `read_planes`."""

    bias: str | None = None
    inputs: str = "pm1"
    input_names: Sequence[str] = ()
    labels: bool | None = None
    dimension: int | None = None

    def __post_init__(self) -> None:
        if self.bias is not None:
            require_choice(argument("bias"), self.bias, READINGS)
        Coding.named(self.inputs)

    @property
    def n(self) -> int | None:
        return self.dimension or len(self.input_names) or None


def side_in_comments(text: str) -> str | None:
    """``rhs`` or ``lhs``, if the comments give the form of a plane, and only one."""
    comments = "\n".join(re.findall("#.*", text))
    sides = [side for side, form in _FORMS.items() if form.search(comments)]
    return sides[0] if len(sides) == 1 else None


def bias_of(
    width: int, hints: Hints, header: Header | None, columns: Columns | None, commented: str | None
) -> str | None:
    """A key of `READINGS`, for rows of so many numbers. None for a bias whose side is open."""
    names = columns if columns and len(columns.names) == width else None
    if header and width == header.n:
        return "none"
    if header and width == header.n + 1 and hints.bias == "none":
        raise BadInput(
            f"the header's n = {header.n} makes the last of {width} numbers a bias; use "
            f"{argument('bias', 'rhs')} or lhs, or start the header with #"
        )
    if names and names.has_bias is False and not header:
        if hints.bias in ("rhs", "lhs"):
            raise BadInput(
                f"the header on line {names.line} names no bias column; use "
                f"{argument('bias', 'none')}, or call the last column b"
            )
        return "none"
    if hints.bias:
        return hints.bias
    if side := commented or (names and names.side):
        return side
    n = header.n if header else hints.n
    if (names and names.has_bias) or width - 1 == n:
        return None
    if width == n:
        return "none"
    if n is not None:
        raise BadInput(
            f"a plane with {n} inputs has {n} or {n + 1} numbers, and this row has {width}"
        )
    raise BadInput(
        f"nothing says whether the last of these {width} numbers is a bias; give "
        f"{argument('bias', 'none')} for planes through the origin with {width} inputs, "
        f"{argument('bias', 'rhs')} for a.x = c, or {argument('bias', 'lhs')} for a.x + c = 0"
    )


def is_side_moot(
    under_rhs: Sequence[Plane], under_lhs: Sequence[Plane], function: BooleanFunction | None
) -> bool:
    """Do both readings cut as many required edges, and admit an output unit alike?"""
    if set(under_rhs) == set(under_lhs):
        return True
    mirrored = [Plane(plane.w, -plane.b) for plane in under_rhs]
    is_mirrored = mirrored == list(under_lhs)  # not so over 0/1 inputs
    is_alike = _unoriented(under_rhs) == _unoriented(under_lhs)
    if not (is_alike or (is_mirrored and function and _is_kept_by_mirroring(function))):
        return False
    # Either way some units are turned round, and a tie is off on both sides.
    return not any(plane.tie_mask for plane in under_rhs)


def _unoriented(planes: Sequence[Plane]) -> set[frozenset[Plane]]:
    return {frozenset((plane, -plane)) for plane in planes}


def _is_kept_by_mirroring(function: BooleanFunction) -> bool:
    """Or turned into its complement, when all inputs are negated."""
    sides = {function.table, function.zeros}
    return sides == {cube.to_mask(cube.to_flags(function.n, side)[::-1]) for side in sides}
