"""Weights pasted as Python prints them: a state dict, named parameters, or a list of arrays."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from cubecut.exact.models.arrays import doubles
from cubecut.exact.models.files.contents import Contents
from cubecut.exact.networks.layer import MAX_WEIGHTS
from cubecut.runtime.errors import BadInput, brief

_TOKEN = re.compile(
    r"""
      (?P<noise> \s+ | [,:=] | \#.* | ```.* | (?:>>>|In\ \[\d+\]:).* | Out\[\d+\]
        | Parameter\ containing | torch\.Size\(\[[\d, ]*\]\) | (?:collections\.)?OrderedDict\b
        | (?:dtype|device|requires_grad|grad_fn)=[^,()\s]+ )
    | (?P<elision> \.\.\.|…)
    | (?P<open> (?:torch\.|np\.|numpy\.)?(?:tensor|array)\( | [(\[{] )
    | (?P<close> [)\]}] )
    | (?P<number> [-+]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|nan|inf) ) (?![\w.+-])
    | (?P<name> '[^'\n]*' | "[^"\n]*" | \w[\w.]* )
    """,
    re.VERBOSE,
)
_WORDED = ("activation", "inputs", "readout", "note")
_DEEPEST = 8
_ROUNDED = (
    "The weights were read as printed, which is usually rounded. Every statement is about the "
    "printed numbers, as doubles."
)


@dataclass
class _Group:
    """What stands between a pair of brackets."""

    opening: str
    items: list[Any] = field(default_factory=list)


@dataclass(frozen=True)
class _Array:
    numbers: Any
    kind: str
    """``tensor``, ``array``, or nothing for bare numbers."""


def is_printed(text: str) -> bool:
    """For text that is no JSON."""
    return bool(re.search(r"\b(tensor|array)\(|(weight|bias|W1)('|\s*[=\[]|:)", text))


def read_printed(text: str) -> Contents:
    items = list(_items(_parsed(text)))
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


def _parsed(text: str) -> _Group:
    stack, place, count = [_Group("")], 0, 0

    def refusal(reason: str) -> BadInput:
        return BadInput(f"line {text.count(chr(10), 0, place) + 1}: {reason}")

    while place < len(text):
        if not (match := _TOKEN.match(text, place)):
            raise refusal(f"{brief(text[place : place + 20])} is no part of printed weights")
        kind, token = match.lastgroup, match[0]
        count += kind != "noise"
        if kind == "elision":
            raise refusal(
                "numbers were left out in printing; call torch.set_printoptions(profile='full', "
                "precision=10) first, or save a file"
            )
        if count > MAX_WEIGHTS or len(stack) > _DEEPEST:
            raise refusal(f"it is past the limit of {MAX_WEIGHTS} numbers or {_DEEPEST} brackets")
        if kind == "open":
            stack[-1].items.append(group := _Group(token))
            stack.append(group)
        elif kind == "close":
            if not stack.pop().opening.endswith("([{"[")]}".index(token)]):
                raise refusal(f"{token!r} closes no bracket of its kind")
        elif kind != "noise":
            stack[-1].items.append(float(token) if kind == "number" else token.strip("'\""))
        place = match.end()
    if len(stack) > 1:
        raise refusal("the text ends inside a bracket")
    return stack[0]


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
