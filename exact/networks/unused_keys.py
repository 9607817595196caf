"""Tells weights from metadata, among the keys of a network's file that no reader uses.

Ignoring weights would turn the file into another, poorer network.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from numbers import Number
from typing import Any

from cubecut.runtime.errors import BadInput, brief

_USED = ("W1", "b1", "w2", "b2", "inputs", "activation")
_WEIGHT_WORDS = re.compile(
    "[wbuv][0-9]*|weights?|bias(es)?|kernels?|coefs?|intercepts?|skips?|shortcuts?|residual|direct"
)
_METADATA_WORDS = re.compile(
    "notes?|comments?|meta(data)?|info|config|settings|options|args|hyper.*|hparams|history|log"
    "|loss(es)?|acc|accurac(y|ies)|errors?|scores?|curves?|epochs?|steps|seeds?|lr|rates?|decay"
    "|init|std|norms?|betas|shapes?|sizes?|dims?|widths|arch(itecture)?|version|date|created|tags"
    "|data|x|y|targets?|labels|classes|names|train(ed|ing)?|test|val|predictions|outputs|optimi[sz]er"
)
_DEEPEST = 8


def refuse_unused_weights(fields: Mapping[Any, Any], n: int, width: int) -> None:
    unused = {key: value for key, value in fields.items() if key not in _USED}
    if unused.get("layers") == [n, width, 1]:
        del unused["layers"]
    for key in _weight_keys(unused, {n, width, n + width}, 0):
        raise BadInput(
            f"the key {brief(key)} seems to hold weights, which a network of W1, b1, w2 and b2 has "
            "no place for; if it is only a remark, move it under 'note'"
        )


def _weight_keys(fields: Mapping[Any, Any], sizes: Collection[int], depth: int) -> Iterator[str]:
    """Numbers under a name for weights, or arrays that would fit onto the inputs or the units."""
    for key, value in fields.items():
        words = re.findall("[a-z]+[0-9]*", re.sub("(?<=[a-z])(?=[A-Z])", " ", str(key)).lower())
        if any(map(_METADATA_WORDS.fullmatch, words)):
            continue
        shape, first = _shape(value)
        if isinstance(first, Mapping):
            inner = _weight_keys(first, sizes, depth + 1) if depth < _DEEPEST else ()
            yield from (f"{key}.{name}" for name in inner)
        elif _is_number(first) and (
            any(map(_WEIGHT_WORDS.fullmatch, words)) or any(size in sizes for size in shape)
        ):
            yield str(key)


def _shape(value: Any) -> tuple[list[int], Any]:
    """The lengths along nested lists, and their first entry."""
    shape, value = [], value.tolist() if hasattr(value, "tolist") else value
    while isinstance(value, list | tuple) and value:
        shape.append(len(value))
        value = value[0]
    return shape, value


def _is_number(value: object) -> bool:
    if isinstance(value, str):
        return bool(re.fullmatch("[-+]?[0-9.]+(/[0-9]+)?", value))
    return isinstance(value, Number) and not isinstance(value, bool)
