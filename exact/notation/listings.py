"""Functions given by numbers: lists of minterms or maxterms, and weighted voting games."""

import re
from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Any

import numpy as np

from cubecut.exact.geometry import cube
from cubecut.exact.geometry.function import BooleanFunction
from cubecut.exact.geometry.numbers import Exact, exact_number
from cubecut.exact.geometry.plane import Plane
from cubecut.exact.notation.grammar import located
from cubecut.exact.notation.words import name_of
from cubecut.runtime.errors import BadInput, counted, require_integer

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


def quota_and_weights(tree: Any) -> tuple[Exact, list[Exact]]:
    """A quota in percent is a share of all weights, unless those are in percent too."""
    _refuse_grouped_digits(tree.children[1:])
    quota, *weights = map(_signed_number, tree.children)
    is_share, *in_percent = (each.children[-1].type == "PERCENT" for each in tree.children)
    if any(in_percent):
        if not (is_share and all(in_percent)):
            raise BadInput("write % after the quota alone, or after every number")
    elif is_share:
        if min(weights) < 0:
            raise BadInput("a quota in percent needs weights that are not negative")
        quota = exact_number(Fraction(quota) / 100 * sum(weights))
    elif 0 < quota < 1 and min(weights) >= 0 and sum(weights) != 1:
        percent = 100 * Fraction(quota)
        raise BadInput(
            f"is the quota {tree.children[0].children[0]} a share of all weights? Then write "
            f"{percent}%; if not, multiply all numbers until the quota is at least 1"
        )
    return quota, weights


def _signed_number(weight: Any) -> Exact:
    parts = {token.type: str(token) for token in weight.children}
    size = exact_number(parts["NUMBER"])
    return -size if "MINUS" in parts else size


def from_game(tree: Any, declared: Sequence[str], inputs: Sequence[str]) -> BooleanFunction:
    """True where the weights of the true inputs reach the quota."""
    quota, weights = quota_and_weights(tree)
    require_integer("the number of weights", len(weights), 1, cube.MAX_INPUTS)
    if declared:
        if len(declared) != len(weights):
            raise BadInput(
                f"there are {counted(len(weights), 'weight')} for {counted(len(declared), 'name')}"
            )
        by_name = dict(zip(declared, weights, strict=True))
        weights = [by_name.get(name, 0) for name in inputs]
    plane = Plane(weights, -quota).from_01()
    return BooleanFunction(plane.n, plane.split | plane.tie_mask)


def _refuse_grouped_digits(weights: list[Any]) -> None:
    """In `1,200, 600` the commas do two jobs, and only the blanks tell them apart."""
    gaps = [b.children[0].start_pos - a.children[-1].end_pos for a, b in pairwise(weights)]
    is_spaced = any(gap > 1 for gap in gaps)
    for gap, weight in zip(gaps, weights[1:], strict=True):
        number = weight.children[0]
        if re.fullmatch("[0-9]{3}", number) and (number[0] == "0" or (gap == 1 and is_spaced)):
            raise BadInput(f"{located(number)} may continue a number; write 1200, not 1,200")
