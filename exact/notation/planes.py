"""Planes as people write them: equations, or our JSON."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from cubecut.exact import cube
from cubecut.exact.network import ThresholdNetwork
from cubecut.exact.notation.expressions import natural_order
from cubecut.exact.numbers import Exact, exact_number
from cubecut.exact.plane import Plane, same_dimension
from cubecut.runtime.errors import BadInput, brief, require_integer

_LETTER_ORDER = "xyzuvw"
_TYPOGRAPHY = str.maketrans(
    "\N{MINUS SIGN}\N{EN DASH}\N{MIDDLE DOT}\N{MULTIPLICATION SIGN}₀₁₂₃₄₅₆₇₈₉", "--**0123456789"
)
_TERM = re.compile(
    r"""\s* (?P<signs> [-+] \s* [-+]? )? \s*
        (?P<number> (?: [0-9]+ \.? [0-9]* | \. [0-9]+ ) (?: [eE] [-+]? [0-9]+ )? (?: / [0-9]+ )? )?
        \s* (?: (?(number) \*? ) \s* (?P<name> [^\W\d] \w* ) (?: \s* / \s* (?P<divisor> [0-9]+ ) )? )?
        \s*""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Equation:
    """Left side minus right side (for ``<``, the reverse): that is where the unit is on."""

    terms: dict[str, Exact]
    constant: Exact


def plain_signs(text: str) -> str:
    """Undo what pasting from a paper does to minus signs, products and subscripts."""
    return text.translate(_TYPOGRAPHY)


def read_equation(text: str) -> Equation:
    """``x + y - 3u = 1/2``, or the same with ``>`` or ``<``."""
    parts = re.split("([=<>]+)", plain_signs(text))
    if len(parts) != 3 or parts[1] not in ("=", "==", ">", "<"):
        raise BadInput(f"{brief(text)} needs exactly one of =, > and <")
    left, relation, right = parts
    terms: dict[str, Exact] = {}
    for side, sign in ((left, 1), (right, -1)):
        for name, coefficient in _terms(side):
            terms[name] = terms.get(name, 0) + coefficient * (-sign if relation == "<" else sign)
    constant = terms.pop("", 0)
    return Equation(terms, constant)


def _terms(side: str) -> list[tuple[str, Exact]]:
    terms: list[tuple[str, Exact]] = []
    position = 0
    while position < len(side) or not terms:
        match = _TERM.match(side, position)
        if not match or not (match["number"] or match["name"]) or (terms and not match["signs"]):
            rest = side[position:].strip()
            raise BadInput(f"a term is expected at {brief(rest)}" if rest else "a side is empty")
        coefficient = exact_number(match["number"] or 1) * exact_number(
            f"1/{match['divisor'] or 1}"
        )
        terms.append((match["name"] or "", coefficient * (-1) ** (match["signs"] or "").count("-")))
        position = match.end()
    return terms


def planes_of(
    equations: Sequence[Equation], known: Sequence[str] = ()
) -> tuple[list[Plane], tuple[str, ...]]:
    """The planes, and the order of their inputs.

    `known` names a function's inputs. Otherwise x1, x2, .. (or x0, x1, ..) keep their numbers, the
    letters x y z u v w go in that order, and other names alphabetically. Case does not matter.
    """
    used = {_folded(name) for equation in equations for name in equation.terms}
    numbered = [re.fullmatch("([a-z]+)(0|[1-9][0-9]{0,8})", name) for name in used]
    if known and used <= set(map(_folded, known)) and len(set(map(_folded, known))) == len(known):
        names = tuple(known)
    elif not used:
        raise BadInput("the equations name no input")
    elif all(numbered) and len({match[1] for match in numbered if match}) == 1:
        prefix, numbers = next(m[1] for m in numbered if m), [int(m[2]) for m in numbered if m]
        first = min(1, *numbers)
        n = require_integer(
            "the number of inputs", max(numbers) + 1 - first, 1, cube.MAX_COUNTED_INPUTS
        )
        names = tuple(f"{prefix}{first + j}" for j in range(max(n, len(known))))
    elif used <= set(_LETTER_ORDER):
        names = tuple(letter for letter in _LETTER_ORDER if letter in used)
    else:
        names = tuple(sorted(used, key=natural_order))
    planes = []
    for equation in equations:
        weights: dict[str, Exact] = dict.fromkeys(map(_folded, names), 0)
        for name, coefficient in equation.terms.items():
            weights[_folded(name)] += coefficient
        planes.append(Plane(weights.values(), equation.constant))
    return planes, names


def _folded(name: str) -> str:
    return re.sub("_([0-9]+)$", r"\1", name.lower())


def planes_from_json(value: Any) -> list[Plane]:
    """A list of ``{"w", "b"}``, an object with such ``planes``, or a network's hidden units."""
    if isinstance(value, dict) and "W1" in value:
        return list(ThresholdNetwork.from_json(value).planes)
    listed = value.get("planes", [value]) if isinstance(value, dict) else value
    if not isinstance(listed, list):
        raise BadInput('planes in JSON are a list of {"w": [..], "b": ..}')
    planes = []
    for number, fields in enumerate(listed, 1):
        if not isinstance(fields, dict) or not {"w", "b"} <= fields.keys():
            raise BadInput(f'plane {number} must be an object {{"w": [..], "b": ..}}')
        try:
            planes.append(Plane(fields["w"], fields["b"]))
        except BadInput as error:
            raise BadInput(f"plane {number}: {error}") from None
    require_integer("the number of inputs", same_dimension(planes), 1, cube.MAX_COUNTED_INPUTS)
    if isinstance(value, dict) and value.get("inputs") == "01":
        return [plane.from_01() for plane in planes]
    return planes
