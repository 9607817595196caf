"""Weights pasted as Python prints them: a state dict, named parameters, or a list of arrays."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from cubecut.exact.models.arrays import doubles
from cubecut.exact.models.files.contents import Contents
from cubecut.exact.networks.layer import MAX_WEIGHTS
from cubecut.exact.notation.printed_arrays import Between, Brackets, parse_brackets
from cubecut.runtime.errors import BadInput, brief

_REMARK = (
    r"\#.*|```.*|(?:>>>|In \[\d+\]:).*|Out\[\d+\]|Parameter containing|torch\.Size\(\[[\d, ]*\]\)"
)
_QUOTED = r"'[^'\n]*'|\"[^\"\n]*\""
_WORD = re.compile(
    rf"(?P<noise>[\s,:=]+|{_REMARK}|(?:collections\.)?OrderedDict\b"
    r"|(?:dtype|device|requires_grad|grad_fn)=[^,()\s]+)"
    r"|(?P<number>[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|nan|inf))(?![\w.+-])"
    rf"|(?P<name>{_QUOTED}|\w[\w.]*)|(?P<other>.)"
)
_IN_FULL = "call torch.set_printoptions(profile='full', precision=10) first, or save a file"
_WORDED = ("activation", "inputs", "readout", "note")
_ROUNDED = (
    "The weights were read as printed, which is usually rounded. Every statement is about the "
    "printed numbers, as doubles."
)


@dataclass(frozen=True)
class _Array:
    numbers: Any
    kind: str
    """``tensor``, ``array``, or nothing for bare numbers."""


def is_printed(text: str) -> bool:
    """For text that is no JSON."""
    return bool(re.search(r"\b(tensor|array)\(|(weight|bias|W1)('|\s*[=\[]|:)", text))


def read_printed(text: str) -> Contents:
    if any(islice(re.finditer(r"\d[\d.]*(?:[eE][-+]?\d+)?", text), MAX_WEIGHTS, None)):
        raise BadInput(f"it is past the limit of {MAX_WEIGHTS} numbers")
    whole = parse_brackets(text, 1, remedy=_IN_FULL, verbatim=f"{_REMARK}|{_QUOTED}")
    items = list(_items(_with_words(whole)))
    if any(isinstance(item, str) for item in items):
        return Contents(_named(items), (_ROUNDED,))
    kinds = {item.kind for item in items}
    if kinds == {"array"}:
        return Contents([item.numbers for item in items], (_ROUNDED,))
    if kinds != {"tensor"}:
        raise BadInput("the arrays need names, as print(model.state_dict()) gives them")
    state: dict[str, Any] = {}
    layer = 0
    for position, item in enumerate(items, 1):
        array = doubles(item.numbers, f"tensor {position}")
        layer += array.ndim == 2
        key = f"layer {layer}.{'weight' if array.ndim == 2 else 'bias'}"
        if not layer or state.setdefault(key, array) is not array:
            raise BadInput(f"tensor {position} is no linear layer's weight or bias")
    note = "The tensors have no names, and their layers were numbered in the order of the text."
    return Contents(state, (_ROUNDED, note))


@dataclass(frozen=True)
class _Group:
    """Numbers, names and groups, behind one opening bracket."""

    opening: str
    items: list[Any]


def _with_words(brackets: Brackets) -> _Group:
    items: list[Any] = []
    for item in brackets.items:
        items += [_with_words(item)] if isinstance(item, Brackets) else _words(item)
    return _Group(brackets.opening, items)


def _words(between: Between) -> Iterator[float | str]:
    text = between.text
    for word in _WORD.finditer(text):
        if word.lastgroup == "number":
            yield float(word[0])
        elif word.lastgroup == "name":
            yield word[0].strip("'\"")
        elif word.lastgroup == "other":
            line = between.line + text.count("\n", 0, word.start())
            found = brief(text[word.start() :][:20])
            raise BadInput(f"line {line}: {found} is no part of printed weights")


def _numbers(item: Any) -> Any:
    """As nested lists; None if it holds anything else."""
    if not isinstance(item, _Group) or item.opening != "[":
        return item if isinstance(item, float) else None
    inner = list(map(_numbers, item.items))
    return None if None in inner else inner


def _items(group: _Group) -> Iterator[Any]:
    """Names and arrays, in the order of the text."""
    for item in group.items:
        if isinstance(item, str):
            yield item
        elif (numbers := _numbers(item)) is not None:
            yield _Array(numbers, "")
        elif len(item.opening) == 1:
            yield from _items(item)
        elif len(item.items) == 1 and (numbers := _numbers(item.items[0])) is not None:
            yield _Array(numbers, "tensor" if "tensor" in item.opening else "array")
        else:
            raise BadInput(f"a {item.opening}..) holds more than one array of numbers")


def _named(items: list[Any]) -> dict[str, Any]:
    state: dict[str, Any] = {}
    for name, value in zip(items[::2], [*items[1::2], None], strict=False):
        if not isinstance(name, str):
            raise BadInput(f"the array {brief(name.numbers)} has no name")
        if not isinstance(value, str if name in _WORDED else _Array):
            raise BadInput(f"{brief(name)} is followed by no array")
        if name in state:
            raise BadInput(f"{brief(name)} occurs twice; paste one network")
        state[name] = value.numbers if isinstance(value, _Array) else value
    return state
