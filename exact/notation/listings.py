"""Functions given by numbers: lists of minterms or maxterms."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from cubecut.exact.geometry import cube
from cubecut.exact.geometry.function import BooleanFunction
from cubecut.exact.notation.grammar import located
from cubecut.exact.notation.words import name_of
from cubecut.runtime.errors import BadInput, counted

_TERM = re.compile(r"([mM])_?\{?([0-9₀-₉]{1,9})\}?")
# Without a declaration, m1 | m3 has two inputs, and only the textbooks' signs raise a doubt.
_SIGNS_BETWEEN = {"m": ("OR", ["+"]), "M": ("AND", [*"·⋅.*", "\\cdot"])}


def as_terms(tree: Any, declared: Sequence[str]) -> Any:
    """The tree of m(1,3) for that of m1 + m3, and of M(0,2) for M0 M2. Any other stays as it is."""
    from lark import Token, Tree

    items = tree.children
    if tree.data != "chain" or not all(isinstance(item, Token) for item in items):
        return tree
    written = [item for item in items if item.type == "WORD"]
    if not written or any(_TERM.sub("", word) or name_of(word) in declared for word in written):
        return tree
    terms = [(word, match) for word in written for match in _TERM.finditer(word)]
    letter = terms[0][1][1]
    kind, customary = _SIGNS_BETWEEN[letter]
    signs = [item for item in items if item.type != "WORD"]
    if (
        any(match[1] != letter or name_of(match[0]) in declared for _, match in terms)
        or any(sign.type != kind or not (declared or sign in customary) for sign in signs)
        or (letter == "m" and len(signs) != len(terms) - 1)
    ):
        return tree
    numbers = (Token.new_borrow_pos("NUMBER", name_of(match[2]), word) for word, match in terms)
    spans: Any = Tree[Any]("numbers", [Tree[Any]("span", [number]) for number in numbers])
    parts: list[Any] = [Token("MINTERMS" if letter == "m" else "MAXTERMS", letter), spans, None]
    return Tree("terms", parts)


def from_terms(tree: Any, declared: Sequence[str], inputs: Sequence[str]) -> BooleanFunction:
    """The first declared name is the highest bit of a term's number."""
    kind, numbers, *_, dont_cares = tree.children
    if not declared:
        raise BadInput(
            "a list of terms does not show how many inputs there are; declare them, highest bit "
            "first, as in F(A,B,C) = m(1,3)"
        )
    listed, open_ = (_flags(part, len(declared)) for part in (numbers, dont_cares))
    if (both := np.flatnonzero(listed & open_)).size:
        raise BadInput(f"{both[0]} is listed both as a term and as a don't-care")
    corners = np.arange(1 << len(inputs))
    terms = np.zeros_like(corners)
    for name in declared:
        terms = 2 * terms + (corners >> inputs.index(name) & 1)
    ones = listed if kind.type == "MINTERMS" else ~listed
    return BooleanFunction(len(inputs), cube.to_mask(ones[terms]), cube.to_mask(open_[terms]))


def _flags(numbers: Any, n: int) -> cube.Flags:
    flags = np.zeros(1 << n, bool)
    for span in numbers.children if numbers else ():
        first, last = (_term(span.children[end], n) for end in (0, -1))
        if last < first:
            raise BadInput(f"the range that starts with {located(span.children[0])} runs backwards")
        flags[first : last + 1] = True
    return flags


def _term(token: Any, n: int) -> int:
    # A leading zero suggests binary, in which 10 would be misread.
    if not re.fullmatch("0|[1-9][0-9]{0,8}", token) or int(token) >> n:
        raise BadInput(
            f"{located(token)} is no term of {counted(n, 'input')}: they are 0 to {(1 << n) - 1}"
        )
    return int(token)
