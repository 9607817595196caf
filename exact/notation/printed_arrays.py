"""The brackets of arrays as Python, NumPy and PyTorch print them, for planes and for weights.

The text between the brackets is left to the caller: a plane's numbers are exact, a model's doubles.
"""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from cubecut.runtime.errors import BadInput

OPENING = r"(?:(?<![\w.])(?:\w+\.)*(?i:array|asarray|tensor|matrix)\(|[\[({])"
_KEYWORD = r"(?<!\w)[a-z_]+\s*=\s*(?:\([\d, ]*\)|[^][\s,(){}]+)(?=\s*[,)])"
_ELISION = r"\.\.\.|\N{HORIZONTAL ELLIPSIS}"
_CLOSINGS = {"(": ")", "[": "]", "{": "}"}
_DEEPEST, _MOST_MARKS = 12, 1 << 23


class Between(NamedTuple):
    """Text without brackets, and the line on which it starts."""

    text: str
    line: int


@dataclass
class Brackets:
    """What stands in one pair of them. The `opening` may be a call, such as ``tensor(``."""

    opening: str
    line: int
    items: list["Brackets | Between"] = field(default_factory=list)

    @property
    def is_call(self) -> bool:
        return len(self.opening) > 1


def parse_brackets(text: str, line: int, *, remedy: str, verbatim: str = "(?!)") -> Brackets:
    """All of a text that starts on this line, without a call's keywords, such as ``dtype=``.

    What matches `verbatim` is text, whatever it holds. The `remedy` says how to print in full.
    """
    marks = re.compile(
        rf"(?P<verbatim>{verbatim})|(?P<open>{OPENING})|(?P<close>[])}}])"
        rf"|(?P<elision>{_ELISION})|(?P<keyword>{_KEYWORD})"
    )
    stack, start = [Brackets("", line)], 0
    for count, mark in enumerate(marks.finditer(text)):
        kind, inner = mark.lastgroup, stack[-1]
        if kind == "verbatim" or (kind == "keyword" and not (inner.is_call and inner.items)):
            continue
        _add_text(inner, text[start : mark.start()], line)
        line += text.count("\n", start, mark.end())
        start = mark.end()
        if kind == "elision":
            raise BadInput(f"line {line}: '...' leaves numbers out; {remedy}")
        if count > _MOST_MARKS:
            raise BadInput(f"line {line}: it is past the limit of {_MOST_MARKS} brackets")
        if kind == "open":
            if len(stack) > _DEEPEST:
                raise BadInput(f"line {line}: the lists are nested too deeply")
            stack.append(Brackets(mark[0], line))
            inner.items.append(stack[-1])
        elif kind == "close" and _CLOSINGS.get(stack.pop().opening[-1:]) != mark[0]:
            raise BadInput(f"line {line}: {mark[0]!r} closes no bracket of its kind")
    if len(stack) > 1:
        raise BadInput(f"line {stack[-1].line}: a bracket opens here and is never closed")
    _add_text(stack[0], text[start:], line)
    return stack[0]


def _add_text(brackets: Brackets, text: str, line: int) -> None:
    if text.strip(" \t\r\n,"):
        brackets.items.append(Between(text, line))
