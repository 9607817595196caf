"""Weka's ARFF files, through SciPy."""

import io
import math
import re

from cubecut.formats.tables.sheet import Sheet, SheetColumn
from cubecut.runtime.errors import BadInput


def is_arff(text: str) -> bool:
    return bool(re.search(r"^\s*@attribute\s", text[: 1 << 16], re.IGNORECASE | re.MULTILINE))


def read_arff(text: str) -> Sheet:
    from scipy.io.arff import loadarff

    lines = (line.strip() for line in text.split("\n"))
    try:
        rows, meta = loadarff(io.StringIO("\n".join(lines)))
    except Exception as error:  # SciPy has no one error for a damaged file
        cause = str(error) or "it ends too early"
        raise BadInput(
            f"not an ARFF file of numeric and nominal attributes, in full rows: {cause}"
        ) from error
    if not len(rows):
        raise BadInput("there are no rows in it")
    columns = [
        SheetColumn(number, name.strip("'\""), list(map(_text, rows[name].tolist())))
        for number, name in enumerate(meta.names(), 1)
    ]
    return Sheet(columns, range(1, len(rows) + 1), noun="data row")


def _text(value: object) -> str:
    if isinstance(value, float):
        return "?" if math.isnan(value) else repr(value).removesuffix(".0")
    return value.decode().strip("'\"") if isinstance(value, bytes) else str(value)
