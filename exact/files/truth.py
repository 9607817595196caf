"""Truth files of ABC and IWLS: one line for each output, last corner first, in binary or hex."""

import re
from dataclasses import dataclass, replace

from cubecut.exact.files.lines import Selection, at_line, numbered_lines, pick_outputs
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.function import BooleanFunction
from cubecut.exact.notation.functions import boolean_function
from cubecut.runtime.errors import BadInput, require_integer

_WIDEST_TABLE_ROW = cube.MAX_INPUTS + 1


@dataclass(frozen=True)
class _Table:
    line: int
    digits: str
    is_hex: bool
    has_prefix: bool

    @property
    def n(self) -> int:
        return len(self.digits).bit_length() - 1 + 2 * self.is_hex

    def __str__(self) -> str:
        return f"{len(self.digits)} {'hexadecimal' if self.is_hex else 'binary'} digits"


def is_truth(text: str) -> bool:
    """Only if the text cannot be rows of a table, as a column of short bit strings can."""
    if any(re.search(r"[\s,;|]", line) for _, line in numbered_lines(text)):
        return False
    try:
        tables = _tables(text)
    except BadInput:
        return False
    first = tables[0]
    if len(tables) == 1 and first.n > 1 and not first.digits.isalpha():
        return True
    return all(table.has_prefix or len(table.digits) > _WIDEST_TABLE_ROW for table in tables)


def read_truth(text: str, name: str, selection: Selection) -> list[BooleanFunction]:
    tables = _tables(text)
    return [
        _function(tables[i], name if len(tables) == 1 else f"{name}, output {i + 1}")
        for i in pick_outputs([str(i) for i in range(1, len(tables) + 1)], selection)
    ]


def _function(table: _Table, label: str) -> BooleanFunction:
    if table.is_hex and not table.has_prefix:
        label += ", read as hexadecimal"
    return replace(boolean_function(("0x" if table.is_hex else "0b") + table.digits), name=label)


def _tables(text: str) -> list[_Table]:
    tables: list[_Table] = []
    for number, line in numbered_lines(text):
        if line:
            with at_line(number):
                tables.append(table := _table(number, "".join(line.split())))
                if table.n != (first := tables[0]).n:
                    hint = "; start every hexadecimal line with 0x" * (table.is_hex != first.is_hex)
                    raise BadInput(f"it has {table}, and line {first.line} has {first}{hint}")
    if not tables:
        raise BadInput("there is no truth table in it")
    return tables


def _table(number: int, word: str) -> _Table:
    if re.fullmatch("0b[01]{2}", word):
        raise BadInput(f"{word} may be binary or hexadecimal; write {word[2:]} or 0x{word}")
    # ABC writes hexadecimal digits in upper case, so 0B is no prefix.
    has_prefix = bool(re.match("0[xX]|0b[01-]+$", word))
    digits = word[2:] if has_prefix else word
    is_hex = word[:2].lower() == "0x" or not ("-" in digits or set(digits) <= {"0", "1"})
    if stray := re.search("[^0-9a-fA-F]" if is_hex else "[^01-]", digits):
        raise BadInput(f"{stray[0]!r} is no digit; a table has 0, 1 and -, or is hexadecimal")
    if len(digits).bit_count() != 1:
        raise BadInput(f"a truth table has 2^n digits, and this has {len(digits)}")
    table = _Table(number, digits, is_hex, has_prefix)
    require_integer("the number of inputs", table.n, 1, cube.MAX_INPUTS)
    return table
