"""The target column: which of its values is 1."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from cubecut.exact.files.tables import cells
from cubecut.exact.files.tables.sheet import Sheet, SheetColumn
from cubecut.proofs.checker.outputs import MAX_OUTPUTS
from cubecut.runtime.errors import BadInput, argument, brief, counted, require_integer

_DONT_CARE = cells.EITHER | {"?", "d", "dc"}
_POSITIVE = ("+", "pos", "positive")
_MOST_NAMED = 6


@dataclass(frozen=True)
class Targets:
    """1, 0 or None (a don't-care) for each text, and in words, unless it is plain."""

    of_cell: dict[str, int | None]
    meaning: str | None
    positive: str | None
    labels: tuple[str | None, str | None]
    """The texts for 0 and for 1, where each has one."""


def several_classes(sheet: Sheet, column: SheetColumn) -> list[str]:
    """In order, if there are more than two."""
    texts = {kind: cell for cell, kind in _classes(sheet, column).items()}
    count = require_integer(f"the number of classes in {column}", len(texts), 0, MAX_OUTPUTS)
    return [texts[kind] for kind in sorted(texts)] if count > 2 else []


def targets_of(sheet: Sheet, column: SheetColumn, positive: str | int | None) -> Targets:
    classes = _classes(sheet, column)
    kinds = sorted(set(classes.values()))
    if not kinds:
        raise BadInput("no row has a target")
    texts = {kind: cell for cell, kind in reversed(classes.items())}
    choices = ", ".join(
        [*map(texts.__getitem__, kinds[:_MOST_NAMED]), *[".."] * (len(kinds) > _MOST_NAMED)]
    )
    is_plain = set(kinds) <= {0, 1} or set(kinds) <= {-1, 1}
    if positive is not None:
        one = _class_of(str(positive).strip(), as_word=isinstance(kinds[0], str))
        if one not in kinds:
            raise BadInput(
                f"{argument('positive')}: {column} has no class {brief(positive)}, but {choices}"
            )
    elif is_plain:
        one = 1
    elif len(kinds) == 2:
        one = next((kind for kind in kinds if kind in _POSITIVE), kinds[1])
    else:
        rarest = Counter(cell for cell in column.cells if cell in classes).most_common()[-1][0]
        why = (
            f"is one of {counted(len(kinds), 'class')} ({choices}); pick one with "
            f"{argument('positive')}, or another column with {argument('output')}"
        )
        raise sheet.error(column, rarest, why)
    others = [kind for kind in kinds if kind != one]
    zero = texts[others[0]] if len(kinds) == 2 else "the rest"
    meaning = None if is_plain and one == 1 else f"{texts[one]} as 1, {zero} as 0"
    return Targets(
        {cell: int(classes[cell] == one) if cell in classes else None for cell in column.distinct},
        meaning,
        texts.get(one) if meaning or len(kinds) > 2 else None,
        (texts[others[0]] if len(others) == 1 else None, texts.get(one)),
    )


def _class_of(cell: str, *, as_word: bool) -> Any:
    return cells.plain(cell) if as_word else cells.number(cell)


def _classes(sheet: Sheet, column: SheetColumn) -> dict[str, Any]:
    """All numbers, or all words: a word among numbers is a mistake, and no class."""
    given = [cell for cell in column.distinct if cells.plain(cell) not in _DONT_CARE]
    words = [cell for cell in given if cells.number(cell) is None]
    for cell in words:
        if (
            not cell
            or cells.is_meant_as_value(cell)
            or any(cells.is_value(c) and not c.isalpha() for c in given)
        ):
            raise sheet.error(
                column,
                cell,
                "is not a number" if cell else "is no target; write - for a don't-care",
            )
    if words:  # among words, x may be a class, and so may - beside +
        absent = {"?", "*"} | (set() if words == ["+"] else {"-"})
        given = [cell for cell in column.distinct if cells.plain(cell) not in absent]
    return {cell: _class_of(cell, as_word=bool(words)) for cell in given}
