"""What a line of column names, such as ``id,w1,w2,b``, says about the rows below it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from cubecut.exact.files.planes.labels import Line
from cubecut.exact.files.planes.lists import Row
from cubecut.runtime.errors import BadInput

_INDEX = re.compile(r"id|idx|index|i|no\.?|nr|row|plane|unit|neuron")
_WEIGHT = re.compile("[a-z]_?[0-9]*|weight_?[0-9]+")
_BIAS = re.compile("[bcd]|bias|rhs|const|constant|theta|threshold|intercept|offset")
_SIDES = {"rhs": "rhs", "theta": "rhs", "threshold": "rhs", "bias": "lhs", "intercept": "lhs"}


@dataclass(frozen=True)
class Columns:
    """`names` are in lower case, and without that of an index."""

    line: int
    names: tuple[str, ...]
    has_index: bool

    def numbers_rows(self, rows: Sequence[Row], labels: bool | None) -> bool:
        """Whether the first column is an index, under its name or, as pandas has it, under none."""
        if len(rows[0]) != len(self.names) + 1 or labels is False:
            return False
        return self.has_index or (
            is_counting([row[0] for row in rows]) and bool(_BIAS.fullmatch(self.names[-1]))
        )

    def require_filled(self, width: int) -> None:
        if width < len(self.names):
            raise BadInput(
                f"it has {width} numbers, and the header on line {self.line} names "
                f"{len(self.names)} columns"
            )

    @property
    def has_bias(self) -> bool | None:
        """None where the last name may be either's, as in a,b,c."""
        stems = {name.rstrip("_0123456789") for name in self.names}
        letters = "".join(self.names)
        if len(stems) == 1 or letters in "xyzuvw":
            return False
        return True if _BIAS.fullmatch(self.names[-1]) and letters not in "abcd" else None

    @property
    def side(self) -> str | None:
        """``rhs`` or ``lhs``, if the last name says which. A ``b`` is used for both."""
        return _SIDES.get(self.names[-1])


def columns_in(title: Line) -> Columns | None:
    """None for a title in words."""
    _require_order(title)
    names = re.split(r"[\s,;|]+", title.text.lower())
    has_index = bool(_INDEX.fullmatch(names[0]))
    names = names[has_index:]
    if len(names) < 2 or not all(_WEIGHT.fullmatch(n) or _BIAS.fullmatch(n) for n in names):
        return None
    return Columns(title.number, tuple(names), has_index)


def _require_order(title: Line) -> None:
    text = re.sub(rf"^({_INDEX.pattern})\W+", "", title.text.lower())
    if re.match(r"(b|bias|const|theta)\W+\w+\W+\w|c\W+[awx]_?[0-9]", text):
        raise BadInput(
            f"line {title.number}: this header puts the bias first; it must be the last column"
        )
    numbers = [int(k) for k in re.findall(r"\b[awx]_?([1-9][0-9]?)\b", text)]
    if numbers != sorted(numbers) == list(range(1, len(numbers) + 1)):
        raise BadInput(f"line {title.number}: this header has the weights out of order")


def is_counting(column: list[Any]) -> bool:
    return any(column == list(range(start, start + len(column))) for start in (0, 1))
