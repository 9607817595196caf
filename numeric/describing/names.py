"""A short name for a Boolean function, where it has one."""

from collections.abc import Iterator, Sequence
from functools import reduce
from operator import itemgetter, or_
from typing import NamedTuple

import numpy as np

from cubecut.exact import BooleanFunction, Plane
from cubecut.exact.evidence.constructions import covering_terms
from cubecut.exact.geometry import cube
from cubecut.exact.linear.separation import Fit
from cubecut.exact.linear.units import fit_unit
from cubecut.runtime.deadline import NEVER
from cubecut.runtime.errors import listed

_MOST_TERMS, _MOST_LITERALS, _SHORTER_THAN_A_PLANE, _MOST_INPUTS_NAMED = 16, 40, 4, 8


class Name(NamedTuple):
    """`kind` is ``constant``, ``parity``, ``majority``, ``threshold``, ``formula`` or ``table``.

    `meaning` says in words what the `text` may leave unclear.
    """

    kind: str
    text: str
    meaning: str = ""


def name_of(function: BooleanFunction) -> Name:
    """For a complete function that depends on all its inputs, or for a constant."""
    names = function.input_names
    if function.is_constant:
        return Name("constant", "1" if function.table else "0", "a constant")
    if function.requires_every_edge and function.n > 1:
        return _parity_name(function)
    literals, formula = min(_formulas(function), key=itemgetter(0), default=(np.inf, ""))
    if literals > _SHORTER_THAN_A_PLANE and (plane := _plane_of(function)):
        return plane_name(plane, names)
    if literals <= _MOST_LITERALS:
        return Name("formula", formula)
    return Name("table", f"a function of {_inputs_text(names)}", "for which no name was found")


def plane_name(plane: Plane, names: Sequence[str]) -> Name:
    used = [name for name, weight in zip(names, plane.w, strict=True) if weight]
    if set(plane.w) <= {0, 1} and len(used) % 2 and plane.quota == len(used) // 2 + 1:
        is_first = tuple(used) == cube.default_names(len(used))
        text = f"majority:{len(used)}" if is_first else f"[{' + '.join(used)} > 0]"
        return Name("majority", text, f"which is 1 where most of {_inputs_text(used)} are true")
    text = f"[{plane.expression(names)} > 0]"
    meaning = "a threshold function, with -1/+1 for the inputs"
    if min(plane.w) >= 0:
        meaning += f" (a weighted game with these weights, and the quota {plane.quota})"
    return Name("threshold", text, meaning)


def _inputs_text(names: Sequence[str]) -> str:
    return listed(names) if len(names) <= _MOST_INPUTS_NAMED else f"{len(names)} inputs"


def _parity_name(function: BooleanFunction) -> Name:
    names = function.input_names
    numbers = [name.removeprefix("x") for name in names]
    counts_false = not function(*[1] * function.n)
    if counts_false and all(number.isdigit() and int(number) for number in numbers):
        text = "P" + ("," if max(map(len, numbers)) > 1 else "").join(numbers)
    else:
        text = f"~({' ^ '.join(names)})" if function.table & 1 else " ^ ".join(names)
    count = "an odd" if counts_false else "an even"
    meaning = f"the parity that is 1 where {count} number of {_inputs_text(names)} are false"
    return Name("parity", text, meaning)


def _plane_of(function: BooleanFunction) -> Plane | None:
    """Only a function that never rises and falls along one input can have a plane."""
    for j in range(function.n):
        changing = function.required_along(j)
        if changing & function.zeros and changing & function.table:
            return None
    found = fit_unit(function)
    return found.plane if isinstance(found, Fit) else None


def _formulas(function: BooleanFunction) -> Iterator[tuple[int, str]]:
    """Each with its number of literals."""
    names, n = function.input_names, function.n
    order = sorted(range(n), key=lambda j: function.required_along(j).bit_count())
    if terms := _irredundant(n, function.table, function.zeros, order):
        yield _in_two_levels(terms, names, " & ", " | ")
    if terms := _irredundant(n, function.zeros, function.table, order):
        yield _in_two_levels([[-sign for sign in term] for term in terms], names, " | ", " & ")
    monomials = cube.to_flags(n, function.table).copy()
    for j in range(n):
        halves = monomials.reshape(-1, 2, 1 << j)
        halves[:, 1] ^= halves[:, 0]
    if 1 < monomials[1:].sum() <= _MOST_TERMS:
        subsets = np.flatnonzero(monomials[1:]) + 1
        terms = [[subset >> j & 1 for j in range(n)] for subset in subsets.tolist()]
        literals, text = _in_two_levels(terms, names, " & ", " ^ ")
        yield literals + 1, f"~({text})" if monomials[0] else text


def _irredundant(n: int, wanted: int, avoided: int, order: list[int]) -> list[Sequence[int]]:
    terms = covering_terms(n, wanted, avoided, order, 4 * _MOST_TERMS, NEVER) or {}
    for term in sorted(terms, key=lambda term: terms[term].bit_count()):
        others = reduce(or_, (mask for other, mask in terms.items() if other != term), 0)
        if not terms[term] & ~others:
            del terms[term]
    return list(terms)


def _in_two_levels(
    terms: Sequence[Sequence[int]], names: Sequence[str], inner: str, outer: str
) -> tuple[int, str]:
    groups = [
        [name if sign > 0 else f"~{name}" for name, sign in zip(names, term, strict=True) if sign]
        for term in terms
    ]
    texts = [f"({inner.join(g)})" if g[1:] and groups[1:] else inner.join(g) for g in groups]
    return sum(map(len, groups)), outer.join(texts)
