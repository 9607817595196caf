"""Planes as people write them: equations, or our JSON."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from cubecut.exact.geometry import cube
from cubecut.exact.geometry.coding import Coding
from cubecut.exact.geometry.numbers import Exact, exact_number
from cubecut.exact.geometry.plane import Plane, same_dimension
from cubecut.exact.networks.network import Network
from cubecut.exact.notation.symbolic import linear_terms
from cubecut.runtime.errors import BadInput, brief, naming, require_integer

_LETTER_ORDER = "xyzuvw"
_PLANE_NAMES = ("f", "g", "h", "p", "plane")
_TYPOGRAPHY = str.maketrans(
    "\N{MINUS SIGN}\N{EN DASH}\N{MIDDLE DOT}\N{MULTIPLICATION SIGN}₀₁₂₃₄₅₆₇₈₉", "--**0123456789"
) | str.maketrans(dict.fromkeys("≥⩾", ">=") | dict.fromkeys("≤⩽", "<="))
_TERM = re.compile(
    r"""\s* (?P<signs> [-+] \s* [-+]? )? \s*
        (?P<number> (?: [0-9]+ \.? [0-9]* | \. [0-9]+ ) (?: [eE] [-+]? [0-9]+ )? (?: / [0-9]+ )? )?
        \s* (?: (?(number) \*? ) \s* (?P<name> [^\W\d] \w* )
                (?: \s* / \s* (?P<divisor> [0-9]+ ) )? )?
        \s*""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Equation:
    """Left side minus right side (for ``<``, the reverse): that is where the unit is on."""

    terms: dict[str, Exact]
    constant: Exact
    has_exponent: bool


def plain_signs(text: str) -> str:
    """Undo what pasting from a paper does to minus signs, products and subscripts."""
    return text.translate(_TYPOGRAPHY)


def read_equation(text: str) -> Equation:
    """``x + y - 3u = 1/2``, or the same with ``>``, ``<``, ``>=`` or ``<=``."""
    unbraced = re.sub(r"_\{([0-9]+)\}", r"_\1", plain_signs(text).strip("$"))
    parts = re.split("([=<>]+)", unbraced)
    if len(parts) != 3 or parts[1] not in ("=", "==", ">", "<", ">=", "<="):
        raise BadInput(f"{brief(text)} needs exactly one of =, >, <, >= and <=")
    left, relation, right = parts
    terms: dict[str, Exact] = {}
    for side, sign in ((left, 1), (right, -1)):
        for name, coefficient in _terms(side):
            terms[name] = terms.get(name, 0) + coefficient * (-sign if "<" in relation else sign)
    constant = terms.pop("", 0)
    others = terms.keys() - {left.strip()}
    is_named = left.strip() in terms and left.strip().lower() in _PLANE_NAMES and relation == "="
    if is_named and len(others) > 1 and others <= set(_LETTER_ORDER):
        raise BadInput(
            f"{brief(left.strip())} may be an input or the plane's name; put all inputs on one side"
        )
    constant += _shift(relation, [constant, *terms.values()])
    return Equation(terms, constant, bool(re.search("[0-9.][eE][-+]?[0-9]", text)))


def symbolic_equation(stated: Any) -> Equation:
    """A SymPy equation or inequality, or an expression that is 0 on the plane."""
    is_relation = getattr(stated, "is_Relational", False)
    relation = stated.rel_op if is_relation else "=="
    if relation == "!=" or not (is_relation or hasattr(stated, "as_ordered_terms")):
        raise BadInput(f"{brief(stated)} is no equation; with SymPy, write Eq(x + y, 1), not ==")
    difference = stated.lhs - stated.rhs if is_relation else stated
    terms: dict[str, Exact] = {symbol.name: 0 for symbol in stated.free_symbols}
    terms |= linear_terms(-difference if "<" in relation else difference)
    constant = terms.pop("", 0)
    return Equation(terms, constant + _shift(relation, [constant, *terms.values()]), False)


def _shift(relation: str, numbers: Sequence[Exact]) -> Exact:
    """Where ties are on, the plane moves by less than any corner's distance."""
    if relation not in (">=", "<="):
        return 0
    return Fraction(1, 2 * math.lcm(*(number.denominator for number in numbers)))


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
    """The planes, and the order of their inputs. `known` names the inputs of a function."""
    used = sorted({_folded(name) for equation in equations for name in equation.terms})
    names = _function_order(used, known) if known else _own_order(used)
    if {"d", "e", "f"} & set(map(_folded, names)) and any(e.has_exponent for e in equations):
        raise BadInput("with inputs named by letters, 2e+3 is ambiguous; write 2*e + 3, or 2000")
    planes = []
    for equation in equations:
        weights: dict[str, Exact] = dict.fromkeys(map(_folded, names), 0)
        for name, coefficient in equation.terms.items():
            weights[_folded(name)] += coefficient
        planes.append(Plane(weights.values(), equation.constant))
    return planes, names


def _function_order(used: list[str], known: Sequence[str]) -> tuple[str, ...]:
    """The function's own names, or x1..xn, or the first n of x y z u v w. A typo must not pass."""
    n, own = len(known), set(map(_folded, known))
    for names in (tuple(known), cube.default_names(n), tuple(_LETTER_ORDER[:n])):
        folded = set(map(_folded, names))
        if (
            len(folded) == n
            and folded.issuperset(used)
            and (names == tuple(known) or own.isdisjoint(used))
        ):
            return names
    stranger = next((name for name in used if name not in own), None)
    if stranger is None:
        raise BadInput("the function's input names differ only in case; use x1, x2, ..")
    raise BadInput(f"{brief(stranger)} is none of the function's inputs, {', '.join(known)}")


def _own_order(used: list[str]) -> tuple[str, ...]:
    """By number (x1, x2, .. or x0, x1, ..), or as in x y z u v w, or by the alphabet."""
    if not used:
        raise BadInput("the equations name no input")
    numbered = [match for name in used if (match := re.fullmatch("([a-z]+)([0-9]{1,9})", name))]
    if not numbered and all(name.replace("_", "").isalpha() for name in used):
        if products := [a + b for a in used for b in used if a + b in used]:
            raise BadInput(f"{brief(products[0])} looks like a product, and a plane is linear")
        letters = tuple(letter for letter in _LETTER_ORDER if letter in used)
        return letters if len(letters) == len(used) else tuple(used)
    prefix, numbers = numbered[0][1] if numbered else "x", [int(match[2]) for match in numbered]
    first = min([1, *numbers])
    n = max(numbers, default=1) + 1 - first
    require_integer("the number of inputs", n, 1, cube.MAX_COUNTED_INPUTS)
    names = tuple(f"{prefix}{first + j}" for j in range(n))
    if strangers := [name for name in used if name not in names]:
        raise BadInput(f"{brief(strangers[0])} is not of the form {prefix}1, {prefix}2, ..")
    return names


def _folded(name: str) -> str:
    return re.sub("_([0-9]+)$", r"\1", name.lower())


def planes_from_json(value: Any) -> list[Plane]:
    """A list of ``{"w", "b"}``, an object with such ``planes``, or a network's hidden units."""
    if isinstance(value, dict) and "W1" in value:
        hidden_layer = {
            key: value[key] for key in ("W1", "b1", "w2", "b2", "inputs") if key in value
        }
        planes = list(Network.from_json(hidden_layer, "step", 1).planes)
        same_dimension(planes)
        return planes
    listed = value.get("planes", [value]) if isinstance(value, dict) else value
    if not isinstance(listed, list):
        raise BadInput('planes in JSON are a list of {"w": [..], "b": ..}')
    planes = []
    for number, fields in enumerate(listed, 1):
        if not isinstance(fields, dict) or not {"w", "b"} <= fields.keys():
            raise BadInput(f'plane {number} must be an object {{"w": [..], "b": ..}}')
        with naming(f"plane {number}"):
            inputs = fields.get(
                "inputs",
                value.get("inputs", Coding.SIGNS) if isinstance(value, dict) else Coding.SIGNS,
            )
            coding = Coding.named(inputs)
            plane = Plane(fields["w"], fields["b"])
            planes.append(plane.from_01() if coding is Coding.BITS else plane)
    require_integer("the number of inputs", same_dimension(planes), 1, cube.MAX_COUNTED_INPUTS)
    return planes
