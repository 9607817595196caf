"""Espresso PLA files, for binary inputs. The first column is x1.

Where Espresso's manual and its program differ, this follows the program. ``.phase`` asks it to
minimise an output's complement, and the rows are still the function. ``#.phase`` is what it writes
when it has done so, and the rows are then the complement.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from cubecut.exact.files.lines import Selection, at_line, numbered_lines, pick_outputs
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.function import BooleanFunction
from cubecut.runtime.errors import BadInput, brief, counted, require_choice, require_integer

_SYNONYMS = str.maketrans("24", "-1", "|")
_TYPES = ("f", "fd", "fr", "fdr", "r", "dr")
_SIZE = re.compile(r"^[ \t]*\.(i|o|mv)[ \t]+[0-9]", re.MULTILINE | re.IGNORECASE)
_WRITTEN_PHASE = re.compile(
    r"^[ \t]*#(\.phase[ \t]+[01][01 \t]*\r?(?:#.*)?)$", re.MULTILINE | re.IGNORECASE
)
_MOST_OUTPUTS = 10_000


@dataclass
class _Pla:
    counts: dict[str, int] = field(default_factory=dict)
    labels: dict[str, list[str]] = field(default_factory=dict)
    phases: dict[str, str] = field(default_factory=dict)
    kind: str = "fd"
    rows: list[tuple[int, str]] = field(default_factory=list)
    unfinished: tuple[int, str] | None = None
    wrapped: bool = False
    ended: bool = False

    def read_line(self, number: int, line: str) -> None:
        first, *values = line.split()
        if line.startswith((".", "#")):
            self.require_whole_rows()
            self.read_keyword(first.lower(), values)
        elif (names := self.unfinished_names()) is not None and re.match(r"[^\W\d]", line):
            names += [first, *values]
        else:
            self.read_row(number, line)

    def unfinished_names(self) -> list[str] | None:
        if not self.labels or self.rows:
            return None
        keyword, names = list(self.labels.items())[-1]
        return names if len(names) < self.counts.get(keyword[:2], 0) else None

    def read_keyword(self, keyword: str, values: list[str]) -> None:
        if keyword in self.counts or keyword in self.labels:
            raise BadInput(f"{keyword} is given twice")
        if keyword in (".i", ".o", ".p"):
            if len(values) != 1 or not re.fullmatch("[0-9]{1,9}", values[0]):
                raise BadInput(f"{keyword} needs one whole number")
            most = {".i": cube.MAX_INPUTS, ".o": _MOST_OUTPUTS}.get(keyword)
            self.counts[keyword] = require_integer(keyword, int(values[0]), int(bool(most)), most)
        elif keyword in (".ilb", ".ob"):
            self.labels[keyword] = values
        elif keyword == ".type":
            require_choice(".type", " ".join(values).lower(), _TYPES)
            self.kind = values[0].lower()
        elif keyword in (".phase", "#.phase"):
            if keyword == "#.phase" and keyword in self.phases:
                raise BadInput("#.phase is given twice; keep the one that describes the rows")
            self.phases.setdefault(keyword, "".join(values))
        elif keyword in (".e", ".end"):
            self.ended = True
        elif keyword not in (".pair", ".model"):  # these only steer a minimiser
            raise BadInput(f"the keyword {brief(keyword)} is not supported")

    def read_row(self, number: int, line: str) -> None:
        if not {".i", ".o"} <= self.counts.keys():
            raise BadInput(f"{brief(line)} comes before .i and .o; a comment starts with #")
        n, outputs = self.counts[".i"], self.counts[".o"]
        start, begun = self.unfinished or (number, "")
        row = begun + "".join(line.split()).translate(_SYNONYMS)
        self.unfinished = start, row
        if len(row) > n + outputs:
            self.require_whole_rows()
        if stray := re.search("[^01-]", row[:n]) or re.search("[^013~-]", row[n:]):
            raise BadInput(f"{stray[0]!r} has no meaning at that place in a row")
        # A row must end with a line, or one short row would shift all that follow.
        if len(row) == n + outputs:
            self.rows.append((start, row))
            self.wrapped |= bool(begun)
            self.unfinished = None
        elif not row:
            self.unfinished = None

    def require_whole_rows(self) -> None:
        if self.unfinished:
            start, row = self.unfinished
            raise BadInput(
                f"the row that begins on line {start} has {len(row)} entries, where .i and .o "
                f"make {self.counts['.i'] + self.counts['.o']}"
            )

    def complements(self, keyword: str, output: int) -> bool:
        return self.phases.get(keyword, "")[output : output + 1] == "0"


def is_pla(text: str) -> bool:
    """No other format has a line such as ``.i 4``."""
    return bool(_SIZE.search(text))


def read_pla(text: str, name: str, selection: Selection) -> list[BooleanFunction]:
    pla = _parse(text)
    outputs = pla.labels.get(".ob") or [str(i) for i in range(1, pla.counts[".o"] + 1)]
    return [_function(pla, name, outputs, i) for i in pick_outputs(outputs, selection)]


def _function(pla: _Pla, name: str, outputs: list[str], chosen: int) -> BooleanFunction:
    n = pla.counts[".i"]
    listed = _listed(pla, chosen)
    unlisted = cube.everywhere(n) & ~(listed["1"] | listed["0"])
    ones = listed["1"] if "f" in pla.kind else unlisted
    dont_care = listed["-"] | (unlisted if pla.kind in ("fr", "fdr") else 0)
    if pla.complements("#.phase", chosen):
        ones ^= cube.everywhere(n)
    label = name if len(outputs) == 1 else f"{name}, output {outputs[chosen]}"
    label = ", ".join([label, *_remarks(pla, chosen)])
    return BooleanFunction(n, ones, dont_care, label, tuple(pla.labels.get(".ilb", ())))


def _listed(pla: _Pla, output: int) -> dict[str, int]:
    """The corners that rows make 1, 0 and don't-care. The type says which of these count."""
    n = pla.counts[".i"]
    meaningful = pla.kind.translate(str.maketrans("fdr", "1-0"))
    rows = [(number, row[:n], row[n + output].replace("3", "0")) for number, row in pla.rows]
    listed = dict.fromkeys("10-", 0)
    for _, term, value in rows:
        if value in meaningful:
            listed[value] |= cube.subcube(term)
    if clash := listed["1"] & listed["0"]:
        corner = clash & -clash
        one, zero = (
            next(k for k, term, v in rows if v == value and cube.subcube(term) & corner)
            for value in "10"
        )
        raise BadInput(f"line {one} makes a corner 1 that line {zero} makes 0")
    return listed


def _remarks(pla: _Pla, output: int) -> Iterator[str]:
    """Whatever a reader of the file might have taken otherwise."""
    if pla.wrapped:
        yield "rows joined across lines"
    if "r" in pla.kind and any(row[pla.counts[".i"] + output] == "3" for _, row in pla.rows):
        yield "3 read as 0"
    if "f" not in pla.kind:
        yield f"unlisted rows 1 as .type {pla.kind} says"
    if pla.complements("#.phase", output):
        yield "complemented as #.phase says"
    elif pla.complements(".phase", output):
        yield "not complemented by .phase"


def _parse(text: str) -> _Pla:
    pla = _Pla()
    lines = dict(numbered_lines(text))
    for match in _WRITTEN_PHASE.finditer(text):
        lines[text.count("\n", 0, match.start()) + 1] = "#" + match[1].partition("#")[0]
    for number, line in sorted(lines.items()):
        if line and not pla.ended:
            with at_line(number):
                pla.read_line(number, line)
    pla.require_whole_rows()
    for count, labels in ((".i", ".ilb"), (".o", ".ob")):
        if count not in pla.counts:
            raise BadInput(f"{count} is missing")
        if labels in pla.labels and len(pla.labels[labels]) != pla.counts[count]:
            raise BadInput(
                f"{labels} has {len(pla.labels[labels])} names, and {count} says "
                f"{pla.counts[count]}"
            )
    if (phase := pla.phases.get("#.phase")) and len(phase) != pla.counts[".o"]:
        raise BadInput(f"#.phase {brief(phase)} needs one digit for each of .o {pla.counts['.o']}")
    found, promised = len(pla.rows), pla.counts.get(".p", len(pla.rows))
    if not pla.ended and found < promised:
        raise BadInput(f"it ends after {found} of the {promised} rows that .p promises")
    if pla.wrapped and found != promised:
        raise BadInput(
            f"its short lines join into {counted(found, 'row')}, and .p promises {promised}; "
            "check .i and .o"
        )
    return pla
