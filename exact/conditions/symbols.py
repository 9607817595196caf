"""Unknown planes as SymPy symbols, and conditions on them as the nodes of a certificate."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from math import lcm
from numbers import Rational
from typing import Any

import sympy
from sympy.core.relational import Relational
from sympy.logic import boolalg

from cubecut.exact.evidence.certify import Json
from cubecut.exact.geometry.numbers import NumberLike, exact_numbers
from cubecut.proofs.checker.conditions.conditions import FALSE, TRUE, Atom, Conditions, Form
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import BadInput, brief, counted, naming

_NEGATED = {">": "<=", "<": ">=", "==": "!=", ">=": "<", "<=": ">", "!=": "=="}
_MOST_TRIES, _NODES_TRIED = 24, 4000
Both = tuple[int, int]
"""The numbers of a condition and of its negation."""


@dataclass(frozen=True)
class UnknownPlane:
    w: tuple[sympy.Expr, ...]
    b: sympy.Expr

    def value(self, x: Iterable[NumberLike]) -> sympy.Expr:
        """w.x + b, at any rational point."""
        given = list(x) if isinstance(x, Iterator) else x
        point = exact_numbers(given, "the point")
        for coordinate in given:
            _require_unrounded(coordinate)
        if len(point) != len(self.w):
            raise BadInput(f"the point has {counted(len(point), 'coordinate')}, not {len(self.w)}")
        terms = (sympy.Rational(each) * weight for each, weight in zip(point, self.w, strict=True))
        return sympy.Add(*terms, self.b)


def _require_unrounded(coordinate: Any) -> None:
    """Points that lie on one plane as they were typed need not do so as doubles."""
    if isinstance(coordinate, Rational | str | Decimal):
        return
    double = float(coordinate)
    if Fraction(double) != Fraction(repr(double)):
        raise BadInput(
            f"in the point, {double!r} may be rounded; write it as text, such as '0.1' or '1/3', "
            f"or as Fraction({double!r}) for the double itself"
        )


Statement = Callable[[list[UnknownPlane]], Any]


class AtLeastOf(boolalg.BooleanFunction):  # type: ignore[misc]
    """Its first argument is the number, and the others are the conditions."""


def nodes_of(stating: Statement, n: int, k: int, deadline: Deadline) -> list[Json]:
    planes = [
        UnknownPlane(sympy.symbols(f"p{p}.w1:{n + 1}"), sympy.Symbol(f"p{p}.b"))
        for p in range(1, k + 1)
    ]
    reader, stated = _Reader(planes, n), []
    for number, condition in enumerate(_conditions(stating, planes, deadline), 1):
        with naming(f"condition {number} on {counted(k, 'plane')}"):
            if isinstance(condition, bool | boolalg.BooleanAtom):
                raise BadInput(_no_constant(condition))
            stated.append(reader.read(condition)[0])
    _require_same_for_numbers(stating, reader.c, stated, deadline)
    reader.c.require(stated)
    return _as_json(reader.c)


def _conditions(
    stating: Statement, planes: list[UnknownPlane], deadline: Deadline
) -> Iterator[Any]:
    given = stating(list(planes))
    if given is None:
        raise BadInput("the function of the conditions must yield or return them")
    return deadline.polling(given if isinstance(given, Iterable) else [given])


def _require_same_for_numbers(
    stating: Statement, c: Conditions, stated: list[int], deadline: Deadline
) -> None:
    """Python's == is False for symbols, and vanishes inside an Or. For numbers it tells the truth.

    The first try has only zeros, and the later ones ever fewer.
    """
    chance, tries = random.Random(0), min(_NODES_TRIED // len(c.nodes) + 2, _MOST_TRIES)
    for attempt in range(tries):
        zeros = 1 - attempt / tries
        numbers = [
            [chance.choice((-1, 1)) * (chance.random() >= zeros) for _ in range(c.size)]
            for _ in range(c.k)
        ]
        exact = (tuple(map(sympy.Integer, each)) for each in numbers)
        planes = [UnknownPlane(each[:-1], each[-1]) for each in exact]
        try:
            met = sum(map(_holds, _conditions(stating, planes, deadline)))
        except (TypeError, AttributeError, LookupError, ValueError):  # it works on symbols alone
            return
        values = c.truth_values(numbers)
        if met != sum(values[number] for number in stated):
            raise BadInput(
                f"the conditions on {counted(c.k, 'plane')} mean one thing for symbols and another "
                f"for the coefficients {numbers}; write sympy.Eq and sympy.Ne for Python's == and "
                "!=, and let no chance into them"
            )


def _holds(condition: Any) -> bool:
    """Of one without symbols."""
    return bool(condition.replace(AtLeastOf, _counted_up))


def _counted_up(least: int, *parts: Any) -> Any:
    return sympy.true if sum(map(bool, parts)) >= least else sympy.false


def _no_constant(value: object) -> str:
    return (
        f"it is just {value}, as Python's == and != make it; write sympy.Eq and sympy.Ne, and "
        "exact.at_least for a list that may be empty"
    )


def _as_json(c: Conditions) -> list[Json]:
    places = {number: place for place, number in enumerate(c.used())}
    return [
        {"plane": node.plane, "form": list(node.form), "is": node.relation}
        if isinstance(node, Atom)
        else {"at_least": node.least, "of": [places[part] for part in node.parts]}
        for node in map(c.nodes.__getitem__, places)
    ]


class _Reader:
    def __init__(self, planes: Sequence[UnknownPlane], n: int) -> None:
        self.c = Conditions(len(planes), n + 1)
        self._places = {
            symbol: (p, j)
            for p, plane in enumerate(planes)
            for j, symbol in enumerate((*plane.w, plane.b))
        }
        self._read: dict[Any, Both] = {sympy.true: (TRUE, FALSE), sympy.false: (FALSE, TRUE)}

    def read(self, condition: Any) -> Both:
        if not isinstance(condition, Relational | boolalg.BooleanFunction | boolalg.BooleanAtom):
            raise BadInput(f"{brief(str(condition))} is no SymPy relation, such as p.b > 0")
        if condition not in self._read:
            is_atom = isinstance(condition, Relational)
            self._read[condition] = self._atom(condition) if is_atom else self._joined(condition)
        return self._read[condition]

    def _joined(self, condition: Any) -> Both:
        if isinstance(condition, AtLeastOf):
            least, *others = condition.args
            return self._count(int(least), list(map(self.read, others)))
        parts = list(map(self.read, condition.args))
        match condition:
            case sympy.And():
                return self._count(len(parts), parts)
            case sympy.Or():
                return self._count(1, parts)
            case sympy.Not():
                return _negated(parts[0])
            case sympy.Implies():
                return self._count(1, [_negated(parts[0]), parts[1]])
            case sympy.Equivalent():
                sides = parts, list(map(_negated, parts))
                return self._count(1, [self._count(len(parts), side) for side in sides])
            case sympy.ITE():
                return self._choice(*parts)
            case sympy.Xor():
                return reduce(lambda a, b: self._choice(a, _negated(b), b), parts)
        raise BadInput(f"{type(condition).__name__} is no connective that cubecut reads")

    def _count(self, least: int, parts: Sequence[Both]) -> Both:
        holds = self.c.at_least(least, (part for part, _ in parts))
        fails = self.c.at_least(len(parts) - least + 1, (negation for _, negation in parts))
        return holds, fails

    def _choice(self, test: Both, then: Both, otherwise: Both) -> Both:
        ways = [test, then], [_negated(test), otherwise]
        return self._count(1, [self._count(2, way) for way in ways])

    def _atom(self, relation: Any) -> Both:
        plane, form = self._form(relation)
        holds = self.c.atom(plane, form, relation.rel_op)
        return holds, self.c.atom(plane, form, _NEGATED[relation.rel_op])

    def _form(self, relation: Any) -> tuple[int, Form]:
        if not all(isinstance(side, sympy.Expr) for side in relation.args):
            raise BadInput(f"{relation} compares no numbers; write sympy.Equivalent or sympy.Xor")
        difference = relation.lhs - relation.rhs
        terms = difference.as_coefficients_dict()
        if not terms.keys() <= self._places.keys():
            if not all(side.is_polynomial() for side in relation.args):  # a divisor may cancel
                raise BadInput(f"{brief(str(relation))} is not linear, with rational factors")
            terms = difference.expand().as_coefficients_dict()
        terms = {term: factor for term, factor in terms.items() if not factor.is_zero}
        if cause := self._fault(terms):
            raise BadInput(f"{brief(str(relation))} {cause}")
        scale = lcm(*(factor.q for factor in terms.values()))
        plane, form = 0, [0] * self.c.size
        for symbol, factor in terms.items():
            plane, j = self._places[symbol]
            form[j] = factor.p * (scale // factor.q)
        return plane, tuple(form)

    def _fault(self, terms: dict[Any, Any]) -> str | None:
        if any(term.free_symbols - self._places.keys() for term in terms):
            return "has a symbol that belongs to no plane"
        if any(term.free_symbols and term not in self._places for term in terms):
            return "is not linear, with rational factors"
        if any(not term.free_symbols for term in terms):
            return "has a constant term, and a plane has no scale; to bound weights, use max_weight"
        if len({self._places[term][0] for term in terms}) > 1:
            return "mixes two planes, each of which has its own scale"
        if not all(factor.is_Rational for factor in terms.values()):
            return "has a rounded factor; write it as a sympy.Rational"
        return None


def _negated(both: Both) -> Both:
    return both[1], both[0]
