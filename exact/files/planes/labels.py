"""What stands before a plane without being part of it: a number, a name or a bullet.

Most labels can be nothing else. ``2.`` may also be a coefficient, and ``-`` a sign, so those are
judged by all lines of their paragraph, and are refused where both readings remain.
"""

import re
from collections.abc import Sequence
from itertools import pairwise, product
from typing import NamedTuple

from cubecut.exact.notation.printed_arrays import OPENING
from cubecut.runtime.errors import BadInput, argument, brief

RELATION = re.compile("[=<>]")
_COUNTER = r"(?: [0-9]+ (?: \.[0-9]+ )? [a-z]? | [A-Za-z] | [ivx]+ | [IVX]+ )"
_NAME = r"[^\W\d] [\w ^{}().'\#-]{0,40}?"
_LABEL = re.compile(
    rf"""(?: [•◦▪‣●\N{{EM DASH}}] \s* | [*+] \s+
           | (?: - | [0-9]+ \. ) \s+ (?= [^:]+ : | \(? \w+ \) ) )?
         (?: [*$]* (?: {_NAME} | [0-9]+ ) [*$]* \s* : (?! = ) \**      # plane 1:
           | [^\W\d] [\w.]* \s* :?= \s* (?= {OPENING} (?! [^\s,]* \) ) ) # planes = [
           | (?: [^\W\d]+ \s* )? {_COUNTER} \.? \)                     # 2)
           | (?: \( [^\W\d]* {_COUNTER} \) | \[ [0-9]+ ,? \] ) (?! \s* (?: , | $ | \( \d+ \) ) ) :?
           | (?: [^\W\d]+ \s* [0-9]+ | [A-Za-z] | [ivx]+ | [IVX]+ ) \. \s   # plane 1.
           | [^\W\d]+ [0-9]+ [\s,;]+ (?= [-+.0-9] [^=<>]* $ )          # h1, as a first column
           | (?: - | [0-9]+ \. ) \s* (?= {OPENING} )
         )? \s*""",
    re.VERBOSE,
)
_NUMBER_IN_MARGIN = re.compile(r"([^()]*=[^()]*\S|[-+.0-9][^()]*\S)\s+(\([0-9]+\))")
_DOTTED = re.compile(r"([0-9]{1,9}\.)(?![0-9]|[eE][-+]?[0-9]|\s*[*/,;=<>]|$)\s*")
_DASHED = re.compile(r"(-)\s+")
_UNMARKED = re.compile(r"([0-9]{1,9})(?:\s+-\s+|\s*[,;]\s*|\s+)(?=[-+.\w])")
_SPACED_COEFFICIENT = re.compile(r"[0-9] +[^\W\d]")
_BARE_DOT = re.compile(r"[0-9]\.(?![0-9])")
_INTEGER = re.compile(r"(?<![0-9.eE])(?<![eE][-+])[0-9]+(?![0-9.])")


class Line(NamedTuple):
    number: int
    text: str
    label: str = ""


def labelled(number: int, text: str) -> Line:
    """The line, with a label set apart that can be nothing else."""
    if (match := _LABEL.match(text)) and match[0]:
        return Line(number, text[match.end() :], match[0].strip())
    if match := _NUMBER_IN_MARGIN.fullmatch(text):
        return Line(number, match[1], match[2])
    return Line(number, text)


def settle_labels(lines: list[Line], labels: bool | None) -> list[Line]:
    """Set ``2.`` and ``-`` apart too, if `labels` says so or, without it, the paragraph does."""
    _require_planes(lines)
    kinds = (_DASHED, _are_bullets), (_DOTTED, _are_counters), (_UNMARKED, _are_bare_counters)
    for pattern, are_labels in kinds:
        marks = _marks(pattern, lines)
        if not marks:
            continue
        verdict = are_labels(marks, lines) if labels is None else labels
        if verdict is None:
            line, mark = next(iter(marks.items()))
            raise BadInput(
                f"line {line.number}: {brief(mark[1])} may be a label or part of the plane; "
                f"say which with {argument('labels', True)} or {argument('labels', False)}"
            )
        if verdict:
            lines = [
                Line(line.number, line.text[marks[line].end() :], marks[line][1])
                if line in marks
                else line
                for line in lines
            ]
    return lines


def _marks(pattern: re.Pattern[str], lines: Sequence[Line]) -> dict[Line, re.Match[str]]:
    if pattern is not _UNMARKED:
        candidates = (line for line in lines if not re.search(r"\w", line.label))  # past a bullet
        return {line: mark for line in candidates if (mark := pattern.match(line.text))}
    # Nearly every row starts with a number, so these must count all the lines but a header.
    for body, start in product((lines, lines[1:]), (0, 1)):
        marks = {
            line: mark
            for k, line in enumerate(body, start)
            if not line.label and (mark := pattern.match(line.text)) and int(mark[1]) == k
        }
        if len(marks) == len(body) > 1:
            return marks
    return {}


def _are_bare_counters(marks: dict[Line, re.Match[str]], lines: Sequence[Line]) -> bool | None:
    """Rows keep their first column, and so do equations in the style of ``1 x + 2 y = 0``."""
    rests = "\n".join(line.text[mark.end() :] for line, mark in marks.items())
    return None if RELATION.search(rests) and not _SPACED_COEFFICIENT.search(rests) else False


def _are_bullets(marks: dict[Line, re.Match[str]], lines: Sequence[Line]) -> bool | None:
    equations = [line for line in lines if RELATION.search(line.text)]
    unmarked = [line for line in equations or lines if line not in marks]
    if not equations:
        return unmarked in ([], lines[:1]) and len(marks) > len(unmarked)  # all but a header
    if unmarked:
        return False
    return any(line.text.startswith("-", mark.end()) for line, mark in marks.items()) or None


def _are_counters(marks: dict[Line, re.Match[str]], lines: Sequence[Line]) -> bool | None:
    rests = {line: line.text[mark.end() :] for line, mark in marks.items()}
    numbers = [int(mark[1][:-1]) for mark in marks.values()]
    count_up = all(b == a + 1 for a, b in pairwise(numbers))
    is_list = count_up and len(numbers) > 1
    are_equations = any(map(RELATION.search, rests.values()))
    has_integers = any(map(_INTEGER.search, rests.values()))
    texts = (rests.get(line, line.text) for line in lines)
    if any(_BARE_DOT.search(text.rstrip(".") if are_equations else text) for text in texts):
        # The writer gives numbers a dot.
        return None if is_list and (are_equations or has_integers) else False
    if any(mark[0] == mark[1] for mark in marks.values()):  # 2.x
        return None
    if are_equations:
        return is_list or not any(rest.startswith(("-", "+")) for rest in rests.values()) or None
    if has_integers:
        return is_list or None
    return None if count_up and len(marks) >= len(lines) - 1 else False


def _require_planes(lines: Sequence[Line]) -> None:
    """A word before a line may say that the line is something other than a plane."""
    named = [line for line in lines if re.match(r"[^\W\d].*[:=]", line.label)]
    weights = any(re.match(r"w(?![a-z])|weight|coef", line.label.lower()) for line in named)
    biases = "bias|intercept|threshold" + "|(b|c|theta)(?![a-z])" * weights
    has_unlabelled = any(not line.label and RELATION.search(line.text) for line in lines)
    for line in named:
        if re.match(biases, line.label.lower()):
            raise BadInput(
                f"line {line.number}: {brief(line.label)} lists biases apart from the weights; "
                "put each at the end of its row"
            )
        if has_unlabelled and re.fullmatch(r"\s*\w+\s*=\s*[0-9]+", line.text):
            raise BadInput(f"line {line.number}: this may be a remark; start a remark with #")
