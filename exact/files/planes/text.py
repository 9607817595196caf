"""A text of planes, parted into one block for each arrangement."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from cubecut.exact.files.lines import at_line, numbered_lines
from cubecut.exact.files.planes.columns import Columns, columns_in
from cubecut.exact.files.planes.labels import RELATION, Line, labelled, settle_labels
from cubecut.exact.files.planes.lists import Row, read_listed
from cubecut.exact.notation.planes import Equation, plain_signs, read_equation
from cubecut.exact.notation.printed_arrays import OPENING
from cubecut.runtime.errors import BadInput, brief

_LOOKAHEAD = 13  # only headers for up to 3 inputs look like planes, and their k is below 12
_LIST = re.compile(OPENING)
_QUOTED_DECIMAL = re.compile(r'(?!^"[^"]*"$)"([-+]?[0-9]+),([0-9]+)"')  # a cell, not a whole row
_NUMBER_SIGN = re.compile(r"^([ \t]*[A-Za-z]+ ?)#(?=[0-9]+:)", re.MULTILINE)  # Plane #1:
_NAMED_HEADER = re.compile(
    r"(?:n *[=:]|dim(?:ension)? *[=:]?) *([0-9]{1,9})"
    r"(?:[\s,;]+k *[=:] *([0-9]{1,9}))?(?:[\s,;]+edges *[=:] *([0-9]{1,12}))?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Header:
    n: int
    planes: int | None
    edges: int | None


@dataclass(frozen=True)
class Entry:
    line: int
    value: Row | Equation | Header
    label: str = ""
    is_nested: bool = False


@dataclass
class Passage:
    line: int
    header: Header | None = None
    entries: list[Entry] = field(default_factory=list)
    columns: Columns | None = None


def read_blocks(text: str, labels: bool | None) -> list[Passage]:
    """A header, a blank line or a nested list starts one, unless the last header promised more."""
    typed, columns = _typed_paragraphs(text)
    paragraphs = _paragraphs(typed, labels)
    blocks: list[Passage] = []
    for paragraph, after in zip(paragraphs, [*paragraphs[1:], []], strict=False):
        for position, entry in enumerate(paragraph):
            following = paragraph[position + 1 : position + 1 + _LOOKAHEAD]
            with at_line(entry.line):
                header = _header(entry, following or ([] if position else after), not position)
            last = blocks[-1] if blocks else None
            waiting = last and last.header and len(last.entries) < (last.header.planes or 1)
            if header or not (position or waiting):
                lasting = last.header if last and last.header and not last.header.planes else None
                blocks.append(Passage(entry.line, header or lasting, columns=columns))
            if not header:
                blocks[-1].entries.append(entry)
    if empty := [block for block in blocks if not block.entries]:
        raise BadInput(f"line {empty[0].line}: no planes follow this header")
    return blocks


def _header(entry: Entry, following: list[Entry], opens_paragraph: bool) -> Header | None:
    """``n k edges``, told from a plane by what follows."""
    if isinstance(entry.value, Header):
        return entry.value
    if entry.label or entry.is_nested or not following:
        return None
    match entry.value:
        case (int(n), int(k), int(edges)) if min(n, k, edges + 1) > 0:
            first = following[0]
            if isinstance(first.value, Header):
                return None
            if isinstance(first.value, Equation):
                return Header(n, k, edges)
            fits = len(first.value) - n in (0, 1)
            if len(first.value) != 3 or (fits and (first.label or first.is_nested)):
                return Header(n, k, edges) if opens_paragraph or fits else None
            if not fits or not k < edges <= n << n - 1:
                return None
            # As a plane, such a row would miss the square.
            if edges >= n + k and _ends_after(k, following, n):
                return Header(n, k, edges)
            if opens_paragraph and k == len(following):
                raise BadInput(
                    f"this may be a header or a plane; write a header as n={n} k={k} "
                    f"edges={edges}, or a plane with a label, as in 1) {n} {k} {edges}"
                )
    return None


def _ends_after(k: int, following: list[Entry], n: int) -> bool:
    """The paragraph does, or another header for n inputs comes."""
    match [entry.value for entry in following[k : k + 1]]:
        case [(first, int(planes), int(edges))]:
            return bool(first == n and planes > 0 and edges >= n + planes)
    return len(following) == k


def _paragraphs(typed_paragraphs: list[list[Line]], labels: bool | None) -> list[list[Entry]]:
    paragraphs: list[list[Entry]] = []
    flat_lists = []
    for lines in typed_paragraphs:
        paragraphs.append([])
        for number, typed, label in settle_labels(lines, labels):
            if not label and (named := _NAMED_HEADER.fullmatch(typed)):
                k, edges = (int(part) if part else None for part in named.groups()[1:])
                paragraphs[-1].append(Entry(number, Header(int(named[1]), k, edges)))
            elif RELATION.search(typed) and not _LIST.match(typed):
                with at_line(number):
                    paragraphs[-1].append(Entry(number, read_equation(typed.rstrip(".")), label))
            elif (listed := read_listed(typed, number)).depth:
                for rows in listed.groups:
                    paragraphs.append([Entry(k, row, label, is_nested=True) for k, row in rows])
                paragraphs.append([])
            else:
                paragraphs[-1] += [Entry(k, row, label) for k, row in listed.groups[0]]
                if _LIST.match(typed):
                    flat_lists.append(number)
    if flat_lists and any(entry.is_nested for entries in paragraphs for entry in entries):
        raise BadInput(
            f"line {flat_lists[0]}: this list stands beside a nested one; if it holds the biases, "
            "put each at the end of its row"
        )
    return [paragraph for paragraph in paragraphs if paragraph]


def _typed_paragraphs(text: str) -> tuple[list[list[Line]], Columns | None]:
    """Without titles. A label on a line of its own parts paragraphs, as a blank line does."""
    paragraphs: list[list[Line]] = [[]]
    titles: list[Line] = []
    columns, has_planes = None, False
    for line in _whole_lines(text):
        if not line.text.strip("[]() ") or line.text.startswith("```"):
            if paragraphs[-1]:
                paragraphs.append([])
        elif has_planes or not _is_title(line):
            paragraphs[-1].append(line)
            has_planes = has_planes or not _NAMED_HEADER.fullmatch(line.text)
        else:
            columns = columns_in(line) or columns
            if line.label:
                titles.append(line)
    kinds = {_unnumbered(line.label) for paragraph in paragraphs for line in paragraph}
    if broken := [title for title in titles if _unnumbered(title.label) in kinds]:
        raise BadInput(f"line {broken[0].number}: {brief(broken[0].text)} is no row or equation")
    if all(len(paragraph) <= 1 for paragraph in paragraphs):  # the file is merely double-spaced
        paragraphs = [[line for paragraph in paragraphs for line in paragraph]]
    return paragraphs, columns


def _unnumbered(label: str) -> str:
    return re.sub("[0-9]+", "", label)


def _is_title(line: Line) -> bool:
    if RELATION.search(line.text) or _LIST.match(line.text) or _NAMED_HEADER.fullmatch(line.text):
        return False
    if not line.label and re.search(r"\b\w[0-9_]* *\+ *[0-9]*\w[0-9_]*\b", line.text):  # a sum
        return False
    words = re.split(r"[\s,;]+", line.text)
    numbers = sum(bool(re.match(r"[-+]?\.?[0-9]", word)) for word in words)
    if line.label:
        return line.label[0].isalpha() and (numbers < 2 or 2 * numbers <= len(words))
    return line.text[0].isalpha() and 2 * numbers <= len(words)


def _whole_lines(text: str) -> Iterator[Line]:
    """A list counts as one line, up to its last bracket."""
    lines = numbered_lines(_NUMBER_SIGN.sub(r"\1", plain_signs(text)))
    for number, typed in lines:
        unquoted = _QUOTED_DECIMAL.sub(r"\1.\2", typed)
        bare = unquoted.replace('"', " ").strip(" \t,;")
        line = Line(number, bare) if _NAMED_HEADER.fullmatch(bare) else labelled(number, bare)
        parts, last = [line.text], number
        depth = _depth(line.text) if _LIST.match(line.text) else 0
        if depth > 0:  # the separator at its end belongs to the list
            parts.append(typed[len(typed.rstrip(" \t,;")) :])
        while depth > 0:
            if not (following := next(lines, None)):
                raise BadInput(f"line {number}: a bracket opens here and is never closed")
            parts += ["\n" * (following[0] - last), following[1]]
            last, depth = following[0], depth + _depth(following[1])
        yield line._replace(text="".join(parts).rstrip(",;"))


def _depth(text: str) -> int:
    return sum(map(text.count, "[({")) - sum(map(text.count, "])}"))
