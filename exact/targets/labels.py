"""A model's class labels, matched with those of any target.

The target is rearranged and never the network, whose ties go to the first of its classes.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.domains import Rows
from cubecut.exact.geometry.cube import Flags
from cubecut.exact.targets.rows import on_rows
from cubecut.exact.targets.target import Column, Target
from cubecut.runtime.errors import BadInput, listed

_TRUTH_VALUES = {"false": 0, "no": 0, "l": 0, "low": 0, "true": 1, "yes": 1, "h": 1, "high": 1}
_PLAIN = {"0", "1", "-1", "false", "true"}
_MOST_NAMED = 12


def in_class_order(target: Target, classes: Sequence[object]) -> Target:
    """With an output for each of a model's `classes`, or of two with one that is 1 for the second.

    Where the target has no labels, its outputs stand for the classes in rising order.
    """
    if not classes:
        return target
    _require_distinct(classes)
    if len(target.names) == 1 and not target.has_classes:
        return _of_two(target, classes) if len(classes) == 2 else target
    own = [column.positive for column in target.columns]
    if target.has_classes and own and None not in own:
        return _by_label(target, classes)
    ranks = _ranks(classes)
    if len(target.names) != len(classes) or ranks == sorted(ranks):
        return target
    if target.rule or target.oracle:
        raise BadInput(f"the model's classes, {_named(classes)}, must be in rising order")
    outputs = tuple(target.outputs[rank] for rank in ranks if target.outputs)
    columns = tuple(target.columns[rank] for rank in ranks if target.columns)
    return replace(target, outputs=outputs, columns=columns)


def of_classes(
    rows: Rows, labels: NDArray[Any], is_given: Flags, name: str, classes: Sequence[object]
) -> Target:
    """The target that has this label at each row where one is given, for a model's `classes`."""
    known = set(map(_text, classes))
    given = list(dict.fromkeys(labels[is_given].tolist()))
    _require_distinct(given)
    columns = []
    for label in given:
        wanted = np.where(labels == label, np.int8(1), np.int8(-1)) * is_given
        columns.append(Column(f"{name} = {_text(label)}", wanted, _text(label)))
        if _text(label) not in known:  # which is refused, however many others follow
            break
    if not columns:
        raise BadInput(f"{name} gives no input a class")
    return _by_label(Target(rows, columns=tuple(columns), classes_of=name), classes)


def are_as_numbered(classes: Sequence[object]) -> bool:
    """Does the number of a class, from 0, say nothing false about its label?"""
    is_rising = _ranks(classes) == list(range(len(classes)))
    are_words = all(isinstance(_order(label)[1], str) for label in classes)
    are_numbers_from_0 = list(map(_text, classes)) == list(map(str, range(len(classes))))
    return is_rising and (len(classes) == 2 or are_words or are_numbers_from_0)


def _require_distinct(labels: Sequence[object]) -> None:
    """Labels are matched however they are typed, which would make one class of A and a."""
    firsts: dict[str, object] = {}
    for label in labels:
        first = firsts.setdefault(_text(label), label)
        if first is not label:
            raise BadInput(f"the classes {first!r} and {label!r} are spelled too alike; rename one")


def _by_label(target: Target, classes: Sequence[object]) -> Target:
    """A class that the target never asks for gets a column that is 0 throughout."""
    assert target.rows
    _require_distinct(classes)
    _require_distinct([column.positive for column in target.columns])
    own = {_text(column.positive): column for column in target.columns}
    wanted = list(map(_text, classes))
    for label in (label for label in own if label not in wanted):
        raise BadInput(
            f"{target.name} has the class {own[label].positive}, and the model's classes are "
            + _named(classes)
        )
    first = target.columns[0]
    never = replace(first, wanted=-abs(first.wanted))
    columns = [
        own.get(label) or replace(never, name=f"{target.name} = {label}", positive=label)
        for label in wanted
    ]
    if len(columns) > 2:
        if target.outputs and list(own) == wanted:  # it has its truth tables already
            return target
        return replace(
            on_rows(target.rows, columns), classes_of=target.classes_of, title=target.title
        )
    second = Column(target.name, columns[1].wanted, None, first.reading, (wanted[0], wanted[1]))
    return _noted(replace(on_rows(target.rows, [second]), title=target.title), classes)


def _of_two(target: Target, classes: Sequence[object]) -> Target:
    zero, one = target.columns[0].labels if target.columns else (None, None)
    own, wanted = [label and _text(label) for label in (zero, one)], list(map(_text, classes))
    if _fits(own, wanted):
        return _noted(target, classes)
    if _fits(own[::-1], wanted):
        return _noted(_complement(target, target.name), classes)
    ranked = [wanted[rank] for rank in _ranks(classes)]
    is_contradicted = own[0] == ranked[1] or own[1] == ranked[0]
    if is_contradicted or not ({*own} <= {None, *_PLAIN} or {*wanted} <= _PLAIN):
        raise BadInput(
            f"the model's classes are {_named(classes)}, and the target's are "
            f"{listed(filter(None, own))}; name them alike"
        )
    if _ranks(classes) == [0, 1]:
        return _noted(target, classes)
    note = (
        f"The model has its class {classes[0]} before its class {classes[1]}, so its answer for "
        "the second is held against the target's complement."
    )
    complement = _complement(target, f"not ({target.name})")
    return complement.read_as(f"{target.reading or ''} {note}".strip())


def _fits(own: list[str | None], wanted: list[str]) -> bool:
    """A file may lack the label of one side, as where it sets one class against the rest."""
    return any(own) and all(
        label in (None, other) for label, other in zip(own, wanted, strict=True)
    )


def _noted(target: Target, classes: Sequence[object]) -> Target:
    first, second = classes
    note = f"The model's class {second} counts as 1, and {first} as 0."
    if _text(second) in ("1", "true") or note in (target.reading or ""):
        return target
    return target.read_as(f"{target.reading or ''} {note}".strip())


def _complement(target: Target, name: str) -> Target:
    if target.oracle:
        raise BadInput(f"against {target.name}, the model's classes must be in rising order")
    outputs = tuple(replace(f, table=f.zeros, name=name) for f in target.outputs)
    columns = tuple(
        replace(c, name=name, wanted=-c.wanted, positive=c.labels[0], labels=c.labels[::-1])
        for c in target.columns
    )
    rule = target.rule
    if rule:
        negated = tuple(z.negation for z in rule.circuit.outputs)
        rule = replace(rule, circuit=replace(rule.circuit, outputs=negated), names=(name,))
    return replace(target, outputs=outputs, columns=columns, rule=rule, title=target.title and name)


def _ranks(classes: Sequence[object]) -> list[int]:
    """For each class, its place in rising order."""
    rising = sorted(classes, key=_order)
    places = {label: place for place, label in enumerate(rising)}
    return [places[label] for label in classes]


def _order(label: object) -> tuple[bool, float | str]:
    """Numbers and truth values by their size, and then other words by the alphabet."""
    text = _text(label)
    try:
        return False, float(_TRUTH_VALUES.get(text, text))
    except ValueError:
        return True, text


def _text(label: object) -> str:
    label = int(label) if isinstance(label, bool | np.bool_) else label
    return str(label).strip().lower().removeprefix("+").removesuffix(".0") or "+"


def _named(classes: Sequence[object]) -> str:
    more = ", .." if len(classes) > _MOST_NAMED else ""
    return ", ".join(map(str, classes[:_MOST_NAMED])) + more
