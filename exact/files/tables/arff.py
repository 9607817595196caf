"""Weka's ARFF files, with dense or sparse rows."""

import re
from dataclasses import dataclass

from cubecut.exact.files.lines import at_line
from cubecut.exact.files.tables.sheet import Sheet, SheetColumn
from cubecut.runtime.errors import BadInput, brief, counted, require_integer

_WORD = re.compile(r"""'((?:\\.|[^'\\])*)'|"((?:\\.|[^"\\])*)"|([{}]|%.*|[^\s,{}%'"]+|['"])""")
_NUMERIC, _OF_TEXT = ("numeric", "real", "integer"), ("string", "date")
_MOST_CELLS = 1 << 26


class _Brace(str):
    """As opposed to a value in quotes that looks like one."""


@dataclass(frozen=True)
class _Attribute:
    """A nominal one has `values`. A sparse row that leaves it out means its `default`."""

    name: str
    values: tuple[str, ...]
    default: str


def is_arff(text: str) -> bool:
    return bool(re.search(r"^\s*@attribute\s", text[: 1 << 16], re.IGNORECASE | re.MULTILINE))


def read_arff(text: str) -> Sheet:
    attributes, rows, lines, notes = list[_Attribute](), list[list[str]](), [], set[str]()
    is_in_data = False
    for number, line in enumerate(text.split("\n"), 1):
        with at_line(number):
            if not (words := _words(line)):
                continue
            if is_in_data:
                if _has_weight(words):
                    words = words[:-3]
                    notes.add("The weights of its rows are not used.")
                require_integer("the number of cells", len(rows) * len(attributes), 0, _MOST_CELLS)
                rows.append(_row(words, attributes))
                lines.append(number)
            elif (keyword := words[0].lower()) == "@attribute":
                attributes.append(_attribute(words[1:]))
            elif keyword == "@data" and attributes and len(words) == 1:
                is_in_data = True
            elif keyword != "@relation":
                raise BadInput(
                    f"an ARFF header has @relation, @attribute and @data, not {brief(line)}"
                )
    if not rows:
        raise BadInput("there are no rows in it")
    cells = zip(attributes, zip(*rows, strict=True), strict=True)
    columns = [SheetColumn(number, each.name, own) for number, (each, own) in enumerate(cells, 1)]
    return Sheet(columns, lines, notes=tuple(notes))


def _words(line: str) -> list[str]:
    words: list[str] = []
    for match in _WORD.finditer(line):
        if (bare := match[3]) is None:
            words.append(re.sub(r"\\(.)", r"\1", match[1] or match[2] or ""))
        elif bare in ("'", '"'):
            raise BadInput("a quote is not closed")
        elif not bare.startswith("%"):
            words.append(_Brace(bare) if bare in "{}" else bare)
    return words


def _is_braced(words: list[str]) -> bool:
    ends = words[:1] + words[-1:]
    return ends == ["{", "}"] and all(isinstance(end, _Brace) for end in ends)


def _has_weight(words: list[str]) -> bool:
    return len(words) > 3 and _is_braced(words[-3:])


def _attribute(words: list[str]) -> _Attribute:
    name, kind = "".join(words[:1]), "".join(words[1:2]).lower()
    if _is_braced(words[1:]) and (values := tuple(words[2:-1])):
        return _Attribute(name, values, values[0])
    if kind not in _NUMERIC + _OF_TEXT:
        raise BadInput(f"{brief(name)} must be numeric, nominal, a string or a date")
    return _Attribute(name, (), "0" if kind in _NUMERIC else "")


def _row(words: list[str], attributes: list[_Attribute]) -> list[str]:
    if _is_braced(words):
        words = _filled(words[1:-1], attributes)
    if len(words) != len(attributes):
        raise BadInput(
            f"it has {counted(len(words), 'value')} for {counted(len(attributes), 'attribute')}"
        )
    for word, attribute in zip(words, attributes, strict=True):
        if attribute.values and word not in attribute.values and word != "?":
            raise BadInput(f"{brief(word)} is no declared value of {brief(attribute.name)}")
    return words


def _filled(pairs: list[str], attributes: list[_Attribute]) -> list[str]:
    """From indices, which count from 0, and their values."""
    given, row = dict(zip(pairs[::2], pairs[1::2], strict=False)), []
    is_in_pairs = 2 * len(given) == len(pairs)
    for index, attribute in enumerate(attributes):
        row.append(given.pop(str(index), attribute.default))
    if given or not is_in_pairs:
        raise BadInput(f"a sparse row needs different indices below {len(row)}, each with a value")
    return row
