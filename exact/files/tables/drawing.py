"""Tables that are drawn rather than saved: rules, bars, markup, and a mark before the outputs.

Lines are emptied and never removed, so that messages can give their numbers.
"""

import re
from dataclasses import dataclass

from cubecut.exact.files.tables import cells

_BARS = str.maketrans(dict.fromkeys("│┃┆┊¦", "|") | dict.fromkeys("║‖", "||"))
_RULE = re.compile(r"(?=.*[-=~_─-╿]{2}|.*:-)[-=~_+:|*#!,;\s─-╿]+|\|[-|\s]*-\|-[-|\s]*")
_FRAME = re.compile(r"```\w*|\$\$|\\[][]|[(\[]?[0-9]+ rows?\b.*")
_LATEX = re.compile(
    r"\\(begin|end)\{\w+\}(\[\w+\])?(\{.*?\}(?![^{]*\}))?|\\caption.*|\\label\{.*?\}"
    r"|\\(hline|\w+rule|centering)|\\\\"
)
_MARKUP = re.compile(
    r"\$\s*([^$|]+?)\s*\$|\*\*(\w[^*|]*)\*\*|`([^`|]+)`|\\(?:text|math)\w*\{([^{}]*)\}"
)
_MARKS = ("->", "=>", "→", "⇒", "↦", "||", ":", "=", "|", ";", "\t", ",")
_PLAIN_DELIMITERS = (";", "\t", ",")
_SAMPLE_LINES = 200


@dataclass(frozen=True)
class Drawing:
    """If a mark stood before the outputs, tabs now part the cells, and `outputs` counts those."""

    text: str
    outputs: int | None = None


def undrawn(text: str) -> Drawing:
    if re.search(r"&.*\\\\", text):
        text = _LATEX.sub("", text).replace("&", "|")
    text = text.translate(_BARS)
    if "|" in text:
        for _ in range(2):  # as in $\mathbf{a}$
            text = _MARKUP.sub(lambda match: match[match.lastindex or 0], text)
    lines = ["" if _is_decoration(line.strip()) else line for line in text.split("\n")]
    rows = [_inside(line) for line in lines[-_SAMPLE_LINES:] if _is_row(line)]
    for mark in _MARKS if rows else ():
        if _stands_before_outputs(mark, rows, lines):
            inner = next(
                (d for d in "|;\t," if d != mark and d in rows[-1].replace(mark, "")), None
            )
            outputs = len(_cells(rows[-1].rpartition(mark)[2], mark, inner))
            retabbed = (
                line if line.lstrip().startswith("#") else _tabbed(line, mark, inner, outputs)
                for line in lines
            )
            return Drawing("\n".join(retabbed), outputs)
    return Drawing("\n".join(lines))


def _is_decoration(line: str) -> bool:
    return bool(_RULE.fullmatch(line) or _FRAME.fullmatch(line))


def _inside(line: str) -> str:
    return line.strip(" \t|;,")


def _words(text: str) -> list[str]:
    return re.findall(r"[^\s,;|:=>→⇒↦()\[\]]+", text.replace("->", " "))


def _is_row(line: str) -> bool:
    """Values throughout, but for a class at the end."""
    words = _words(line)
    return len(words) > 1 and all(map(cells.is_value, words[:-1])) and not _is_names(words)


def _is_names(words: list[str]) -> bool:
    return "x" in words[:1] and all(map(str.isalpha, words))


def _cells(line: str, mark: str, inner: str | None) -> list[str]:
    parts = re.sub(r"[][()]", "", _inside(line)).split(mark)
    return [cell.strip() for part in parts for cell in part.strip(" ,").split(inner)]


def _tabbed(line: str, mark: str, inner: str | None, outputs: int) -> str:
    """A single output may be headed by its formula, as in ``p q | p and q``."""
    before, found, after = _inside(line).rpartition(mark)
    if found and outputs == 1 and not inner and not cells.is_value("".join(_words(after)[:1])):
        return "\t".join([*_cells(before, mark, inner), " ".join(after.split())])
    return "\t".join(_cells(line, mark, inner))


def _stands_before_outputs(mark: str, rows: list[str], lines: list[str]) -> bool:
    """It is in every row equally often, and something else parts cells as well."""
    if len({row.count(mark) for row in rows}) > 1 or mark not in rows[0]:
        return False
    if mark == "," and re.search("[;\t|]", rows[0]):  # then they are decimal
        return False
    if mark == ":" and re.search("[0-9]:[0-9]", rows[0]):  # 12:30 is a time, and 3:1 an index
        return not any(re.search(r"[\s,;]", row) for row in rows) or (
            rows[0].count(mark) == 1 and all(all(map(cells.is_boolean, _words(r))) for r in rows)
        )
    if mark not in ("|", *_PLAIN_DELIMITERS):
        return True
    groups = [[part for part in row.split(mark) if len(_words(part)) > 1] for row in rows]
    if not all(groups) or not all(
        map(cells.is_boolean, (w for g in groups for p in g for w in _words(p)))
    ):
        return False
    if any(cells.number(part.strip()) is None for parts in groups for part in parts):
        return True
    # 0,1;1 may have a decimal comma. A header tells; so does the lack of any other digits.
    header = next((line for line in lines if mark in line and not _is_row(line)), None)
    if header is not None:
        return "," in header.partition(mark)[0]
    return rows[0].count(mark) == 1 and any(re.search(",-?1", row) for row in rows)
