"""What the text of one cell can be."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from unicodedata import normalize

from cubecut.exact.notation.planes import plain_signs

TARGET_NAME = re.compile(r"(label|target|class|out|output)[_ ]?[0-9]*", re.IGNORECASE)
EITHER = frozenset("-*x")
_NAMES_TOO = [("off", "on"), ("low", "high"), ("f", "t"), ("n", "y"), ("l", "h")]
_PAIRS = [("false", "true"), ("no", "yes"), ("\N{UP TACK}", "\N{DOWN TACK}"), *_NAMES_TOO]
_WORDS = {word: float(value) for pair in _PAIRS for value, word in enumerate(pair)}
_NUMBER = re.compile(r"[-+]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)(e[-+]?[0-9]+)?")
_BROKEN_NUMBER = re.compile(r"[-+(]*[0-9.,]+[-)%]*|#?n/?a|nan|-?inf|null|none|#.*[!?]|\?")
_QUOTED = re.compile("=?[\"'“‘]([^\"'“”‘’]+)[\"'”’]")  # noqa: RUF001
_BITS = re.compile("[-01x*]+")


@lru_cache(maxsize=1 << 12)
def plain(cell: str) -> str:
    """Without the quotes by which people keep a spreadsheet from dropping leading zeros."""
    text = normalize("NFC", plain_signs(cell)).lower()
    quoted = _QUOTED.fullmatch(text)
    return quoted[1] if quoted else text.lstrip("'")


def number(cell: str) -> float | None:
    """True and its like are 1."""
    text = plain(cell)
    if not _NUMBER.fullmatch(text):
        return _WORDS.get(text)
    return value if math.isfinite(value := float(text.replace(",", "."))) else None


def is_bits(cell: str) -> bool:
    return bool(_BITS.fullmatch(plain(cell)))


def is_boolean(cell: str) -> bool:
    """Or either of the two."""
    return number(cell) in (-1, 0, 1) or plain(cell) in EITHER


def is_value(cell: str) -> bool:
    """x1 could be two bits, but is far more often a name."""
    return number(cell) is not None or (is_bits(cell) and not re.fullmatch("[xX][01]+", cell))


def is_name_too(text: str) -> bool:
    return set(text) <= EITHER or any(text in pair for pair in _NAMES_TOO)


def is_one_coding(texts: Sequence[str]) -> bool:
    """As T, F, X are, and t, f, y are not. Nor is x, y, the usual header."""
    words = {text for text in texts if not set(text) <= EITHER}
    return list(texts) != ["x", "y"] and any(words <= set(pair) for pair in _PAIRS)


def is_meant_as_value(cell: str) -> bool:
    """Even if broken, so that it is reported rather than taken for a name or a remark."""
    return is_value(cell) or bool(_BROKEN_NUMBER.fullmatch(plain(cell)))


def terms(columns: Sequence[Sequence[str]]) -> list[str]:
    """Each row of some Boolean columns, as one 0, 1 or - for each."""
    bit = {
        cell: "-" if plain(cell) in EITHER else "01"[number(cell) == 1]
        for column in columns
        for cell in set(column)
    }
    return ["".join(map(bit.__getitem__, row)) for row in zip(*columns, strict=True)]
