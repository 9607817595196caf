"""The one place that decides whether a column is an input, an output or a label."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import groupby, pairwise, takewhile
from operator import or_

from cubecut.exact.files.lines import Selection, pick_outputs
from cubecut.exact.files.tables import cells
from cubecut.exact.files.tables.cells import TARGET_NAME
from cubecut.exact.files.tables.sheet import Sheet, SheetColumn
from cubecut.exact.geometry import cube
from cubecut.runtime.errors import BadInput, argument, brief, listed

_OUTPUT_NAME = re.compile(f"{TARGET_NAME.pattern}|y|[yf]_?[0-9]+", re.IGNORECASE)
_REMARK_NAME = re.compile("(remark|note|comment|description|name)s?", re.IGNORECASE)
_INDEX_NAME = re.compile(r"unnamed: 0|index|idx|id|row|no\.?", re.IGNORECASE)
_ONLY_TARGET_NAME = re.compile("label|target|class", re.IGNORECASE)
_MOST_NAMED = 8


@dataclass(frozen=True)
class Roles:
    """`outputs` holds the `targets` too."""

    inputs: list[SheetColumn]
    targets: list[SheetColumn]
    outputs: list[SheetColumn]
    labels: list[SheetColumn]


def named(columns: Sequence[SheetColumn]) -> str:
    if not any(column.name for column in columns) and len(columns) > 1:
        return "columns " + _shortened([str(column.number) for column in columns])
    return _shortened(list(map(str, columns)))


def _shortened(names: list[str]) -> str:
    return ", ".join(names if len(names) <= _MOST_NAMED else [*names[:3], "..", names[-1]])


def roles_of(sheet: Sheet, selection: Selection) -> Roles:
    given = _chosen(sheet.columns, selection.columns or ())
    wanted = (
        _by_name(sheet.columns, str(selection.output).strip())
        if selection.output is not None
        else None
    )
    labels = [c for c in _labels(sheet.columns) if c not in given and c is not wanted]
    columns = [column for column in sheet.columns if column not in labels]
    if given:
        outputs = [column for column in columns if column not in given]
        if wanted in given or not outputs:
            raise BadInput(f"{argument('columns')} names the inputs, and must leave out the target")
        likely = [column for column in outputs if _OUTPUT_NAME.fullmatch(column.name)]
        choices = likely if selection.output is None and likely else outputs
        return Roles(given, _targets(choices, selection), outputs, labels)
    outputs = _usual_outputs(columns, sheet.outputs, has_choice=wanted is not None)
    targets = [wanted] if wanted else _targets(outputs, selection)
    if targets[0] not in outputs:
        outputs = _outputs_around(columns, targets[0])
    inputs = [column for column in columns if column not in outputs]
    if not inputs:
        raise BadInput("no column is left for the inputs")
    is_stated = sheet.outputs or _ONLY_TARGET_NAME.fullmatch(targets[-1].name)
    if not is_stated and len(inputs) not in (selection.n, selection.expected_inputs):
        _require_no_spare_inputs(inputs, targets[-1])
    is_by_place = outputs == columns[-1:] and not (sheet.outputs or _named_outputs(columns))
    if str(selection.output).strip() == "1" and is_by_place and not wanted:
        raise BadInput(
            f"{argument('output', 1)} may mean the first column, or the only output, which is the "
            f"last column; name the inputs with {argument('columns')}"
        )
    return Roles(_in_order(inputs), targets, outputs, labels)


def _by_name(columns: list[SheetColumn], name: str) -> SheetColumn | None:
    for matches in (
        [column for column in columns if column.name == name],
        [column for column in columns if column.name.lower() == name.lower()],
    ):
        if len(matches) > 1 and name:
            raise BadInput(
                f"{brief(name)} may be column {listed(c.number for c in matches)}; rename one"
            )
        if len(matches) == 1:
            return matches[0]
    return None


def _chosen(columns: list[SheetColumn], words: Sequence[str | int]) -> list[SheetColumn]:
    """Names, numbers from 1, or ranges such as 1-3."""
    chosen = []
    for word in (str(word).strip() for word in words):
        span = re.fullmatch("([0-9]{1,9})(?:-([0-9]{1,9}))?", word)
        if column := _by_name(columns, word):
            chosen.append(column)
        elif word and (bits := [c for c in columns if c.part_of.lower() == word.lower()]):
            chosen += bits
        elif span and 1 <= int(span[1]) <= int(span[2] or span[1]) <= len(columns):
            chosen += columns[int(span[1]) - 1 : int(span[2] or span[1])]
        else:
            raise BadInput(
                f"{argument('columns')}: there is no column {brief(word)} among {named(columns)}"
            )
    if len(set(chosen)) < len(chosen):
        raise BadInput(f"{argument('columns')} names a column twice")
    return chosen


def _targets(outputs: list[SheetColumn], selection: Selection) -> list[SheetColumn]:
    """A number counts the outputs. One that is too large for that counts all columns."""
    text = str(selection.output).strip()
    if re.fullmatch("[0-9]{1,9}", text) and not any(column.name == text for column in outputs):
        for column in outputs:
            if len(outputs) < int(text) == column.number:
                return [column]
    try:
        return [outputs[i] for i in pick_outputs(list(map(str, outputs)), selection)]
    except BadInput as error:
        remedy = "" if selection.columns else f"; or name the inputs with {argument('columns')}"
        raise BadInput(f"{error}{remedy}") from None


def _labels(columns: list[SheetColumn]) -> list[SheetColumn]:
    """Remarks, and what only numbers or names the rows. Two columns must be left."""
    has_header = any(column.name for column in columns)
    labels = [
        column
        for i, column in enumerate(columns)
        if _is_remark(column, columns[:i]) or (has_header and _holds_side_notes(column))
    ]
    for column in columns:
        others = [other for other in columns if other is not column and other not in labels]
        if column not in labels and len(others) > 1 and _marks_rows(column, others):
            labels.append(column)
    return labels


def _is_remark(column: SheetColumn, before: list[SheetColumn]) -> bool:
    """Words could be classes, unless their name or an earlier target says not."""
    names = [other.name.lower() for other in before]
    after_target = any(map(TARGET_NAME.fullmatch, names)) or ("y" in names and "x" not in names)
    is_class = (
        column.name.lower() == "name" and before and 2 * len(column.distinct) <= len(column.cells)
    )
    if TARGET_NAME.fullmatch(column.name) or not (
        after_target or (_REMARK_NAME.fullmatch(column.name) and not is_class)
    ):
        return False
    return all(cells.number(cell) is None for cell in column.distinct)


def _holds_side_notes(column: SheetColumn) -> bool:
    """It has no name, and words in only some rows."""
    has_values = any(map(cells.is_meant_as_value, column.distinct))
    return not column.name and "" in column.distinct and not has_values


def _marks_rows(column: SheetColumn, others: list[SheetColumn]) -> bool:
    count, is_first = len(column.cells), column.number < others[0].number
    if len(column.distinct) < count or _OUTPUT_NAME.fullmatch(column.name):
        return False
    if _INDEX_NAME.fullmatch(column.name) or (is_first and not column.name and others[0].name):
        return True
    is_last = column.number > others[-1].number
    if count < 3 or (is_last and not any(_OUTPUT_NAME.fullmatch(other.name) for other in others)):
        return False
    if not any(map(cells.is_meant_as_value, column.cells)):
        return is_first
    if _is_coordinate(column, others):
        return False
    values = (cells.number(cell.rstrip("):")) for cell in column.cells)
    numbers = [
        v
        for v in takewhile(lambda v: v is not None and v >= 0 and v % 1 == 0, values)
        if v is not None
    ]
    if len(numbers) < count:
        return False
    if max(numbers) - min(numbers) == count - 1:
        return True
    # With gaps, as where minterms are left out, only beside a truth table.
    is_rising = all(a < b for a, b in pairwise(numbers)) and not all(
        map(cells.is_bits, column.cells)
    )
    if not (is_first and is_rising and all(map(_is_boolean, others[:-1]))):
        return False
    return len(set(cells.terms([other.cells for other in others[:-1]]))) == count


def _is_coordinate(column: SheetColumn, others: list[SheetColumn]) -> bool:
    """In x1, x2 and in x, y, points may well be given at 1, 2, 3."""
    return not all(map(_is_boolean, others[:-1])) and any(
        (column.name, other.name) == ("x", "y") or _share_a_stem(column, other)
        for other in others[:-1]
    )


def _share_a_stem(*columns: SheetColumn) -> bool:
    """As f1 and f2 do."""
    matches = [re.fullmatch(r"(\D+)[0-9]+", column.name) for column in columns]
    return all(matches) and len({match[1] for match in matches if match}) == 1


def _is_boolean(column: SheetColumn) -> bool:
    return all(map(cells.is_boolean, column.distinct))


def _usual_outputs(
    columns: list[SheetColumn], marked: int | None, *, has_choice: bool
) -> list[SheetColumn]:
    """By a mark in the drawing, by their names, or as what follows a full list of corners."""
    if marked and marked < len(columns):
        return columns[-marked:]
    by_name, full = _named_outputs(columns), _corner_list(columns[:-1])
    if by_name == columns[:1]:
        outputs = _outputs_around(columns, columns[0])
    elif by_name:
        inputs = [column for column in columns if column not in by_name]
        is_overruled = full > len(inputs) or (0 < full < len(inputs) and not _is_series(inputs))
        outputs = columns[full:] if is_overruled else by_name
    else:
        outputs = columns[full or -1 :]
    rivals = [c for c in columns if TARGET_NAME.fullmatch(c.name) and c not in outputs]
    if not by_name and _stands_apart(columns) and len(outputs) == 1:
        rivals.append(columns[0])
    if rivals and not has_choice:
        raise BadInput(
            f"the target may be {rivals[0]} or {outputs[-1]}; name it with {argument('output')}"
        )
    return outputs


def _stands_apart(columns: list[SheetColumn]) -> bool:
    """The first name from all the others, as in Q, A, B."""
    return len(columns) > 2 and _is_series(columns[1:]) and not _is_series(columns)


def _named_outputs(columns: list[SheetColumn]) -> list[SheetColumn]:
    def is_output(column: SheetColumn) -> bool:  # f2 is none in f1,f2,y
        return bool(_OUTPUT_NAME.fullmatch(column.name)) and not _share_a_stem(columns[0], column)

    if ending := list(takewhile(is_output, columns[:0:-1]))[::-1]:
        # In x,y,label, only the label is one.
        return [column for column in ending if TARGET_NAME.fullmatch(column.name)] or ending
    first, names = columns[0].name.lower(), {column.name.lower() for column in columns}
    is_y = first == "y" and not {"w", "x", "z"} & names
    is_f = (
        first in ("f", "result")
        and not _is_series(columns[:2])
        and (_stands_apart(columns) or _corner_list(columns[1:]) == len(columns) - 1)
    )
    return columns[:1] if TARGET_NAME.fullmatch(first) or is_y or is_f else []


def _outputs_around(columns: list[SheetColumn], target: SheetColumn) -> list[SheetColumn]:
    """What stands to the right of a target is no input, unless the target comes first."""
    position = columns.index(target)
    rest, full = columns[position + 1 :], _corner_list(columns[:position:-1])
    if (
        full
        and (position or (full < len(rest) and not _is_series(rest)))
        and not _corner_list(columns[:position])
    ):
        raise BadInput(
            f"{named(rest[-full:])} list every corner, so the inputs may be just those; name the "
            f"inputs with {argument('columns')}"
        )
    if not position:
        return [target]
    before = columns[:position]
    return columns[position if _is_series(before) else _corner_list(before) or position :]


def _corner_list(columns: list[SheetColumn]) -> int:
    """How many of the first columns list every corner exactly once; 0 unless at least two do."""
    bits = list(takewhile(_is_boolean, columns))
    sizes = [1] * len(bits[0].cells) if bits else []
    for n, column in enumerate(bits[: cube.MAX_INPUTS], 1):
        if either := {cell for cell in column.distinct if cells.plain(cell) in cells.EITHER}:
            sizes = [
                size << (cell in either) for size, cell in zip(sizes, column.cells, strict=True)
            ]
        if n > 1 and sum(sizes) == 1 << n and _covers_cube(bits[:n]):
            return n
    return 0


def _covers_cube(columns: list[SheetColumn]) -> bool:
    terms = set(cells.terms([column.cells for column in columns]))
    if not any("-" in term for term in terms):
        return len(terms) == 1 << len(columns)
    return reduce(or_, map(cube.subcube, terms)) == cube.everywhere(len(columns))


def _is_series(columns: list[SheetColumn]) -> bool:
    """As a, b, c and x1, x2, x3 are: such names belong together."""
    parts = [re.fullmatch(r"(.*?)([0-9]{1,9})|()(.)", column.name.lower()) for column in columns]
    keys = [(m[1], int(m[2])) if m[2] else ("", ord(m[4])) for m in parts if m]
    stems, numbers = {stem for stem, _ in keys}, sorted(number for _, number in keys)
    return (
        len(keys) == len(columns)
        and len(stems) == 1
        and all(b - a == 1 for a, b in pairwise(numbers))
    )


def _in_order(inputs: list[SheetColumn]) -> list[SheetColumn]:
    """x2 is x2, wherever it stands."""
    numbered = {f"x{j}": j for j in range(1, len(inputs) + 1)}
    if {column.name.lower() for column in inputs} == numbered.keys():
        return sorted(inputs, key=lambda column: numbered[column.name.lower()])
    return inputs


def _require_no_spare_inputs(inputs: list[SheetColumn], target: SheetColumn) -> None:
    """The last inputs may be outputs, if the others tell the rows apart."""
    if not all(map(_is_boolean, inputs)):
        return
    as_written = {(c.part_of or c.name): replace(c, name=c.part_of or c.name) for c in inputs}
    whole = list(as_written.values())
    if _is_series(whole) and not _is_series([*whole, target]) and not _corner_list(inputs[:-1]):
        return
    rows, needed = set(cells.terms([column.cells for column in inputs])), len(inputs)
    while needed > 1 and len({row[: needed - 1] for row in rows}) == len(rows):
        needed -= 1
    spare = inputs[needed:]
    is_like_inputs = all(  # as b1 is beside b0
        any(_share_a_stem(column, other) for other in inputs[:needed])
        and not _share_a_stem(column, target)
        for column in spare
    )
    if not is_like_inputs:
        every = ",".join(_spans([column.number for column in inputs]))
        raise BadInput(
            f"{named(spare)} may be {'inputs or outputs' if spare[1:] else 'an input or an output'}"
            f", as the rows differ in the earlier columns; name the inputs, as in "
            f"{argument('columns', every)}"
        )


def _spans(numbers: list[int]) -> Iterator[str]:
    """Such as 1-3 and 5."""
    for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        first, *others = (number for _, number in run)
        yield f"{first}-{others[-1]}" if others else str(first)
