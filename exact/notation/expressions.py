"""Boolean expressions, as text or from SymPy, and the order of their inputs."""

import operator
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

from cubecut.exact.geometry import cube
from cubecut.exact.geometry.cube import natural_order
from cubecut.exact.geometry.function import BooleanFunction
from cubecut.exact.geometry.game import Game, table_of
from cubecut.exact.notation import games, listings, words
from cubecut.exact.notation.formulas import SyntaxTree
from cubecut.exact.notation.grammar import located, parse, parse_game
from cubecut.exact.notation.symbolic import linear_terms
from cubecut.proofs.checker.outputs import MAX_INPUTS
from cubecut.runtime.errors import BadInput, brief, require_integer

MAX_LENGTH = 3_000_000
_LONGEST_NAME = 199


class TooWide(BadInput):
    """An input's number is too large for a table over all inputs up to it."""


@dataclass(frozen=True)
class StatedGame:
    game: Game
    inputs: tuple[str, ...]
    reading: str | None


def read_game(text: str) -> StatedGame:
    """Voting games and inequalities, of any width: see games.lark."""
    require_integer("the length of an expression", len(text), 1, MAX_LENGTH)
    head, body = parse_game(text).children
    declared = _declared(head, MAX_INPUTS)
    tree = games.GameTree(body, declared)
    output: Any = head and head.children[0]
    if output and not declared and words.name_of(output) in tree.names:
        raise BadInput(f"{located(output)} is both the output and an input")
    is_numbered = all(words.input_number(name) is not None for name in declared)
    inputs = _inputs(declared or tree.names, MAX_INPUTS) if is_numbered else declared
    return StatedGame(tree.game(inputs), inputs, games.READING if tree.has_inequality else None)


def _from_game(text: str) -> BooleanFunction:
    stated = read_game(text)
    n = len(stated.inputs)
    if n > cube.MAX_INPUTS:
        raise BadInput(
            f"a truth table takes from 1 to {cube.MAX_INPUTS} inputs, not {n}; solve, inspect and "
            "claims about width, cut_number and dimension take a wider game"
        )
    return BooleanFunction(n, table_of(stated.game), 0, _name(text), stated.inputs, stated.reading)


def _name(text: str) -> str | None:
    return text if len(text) <= _LONGEST_NAME else None


def from_text(text: str, *, without_gaps: bool = False) -> BooleanFunction:
    """A formula, a list of minterms or maxterms, or voting games and inequalities.

    `without_gaps` leaves out the numbered inputs that do not occur.
    """
    placed = _by_number if without_gaps else _inputs
    text = " ".join(text.split())
    require_integer("the length of an expression", len(text), 1, MAX_LENGTH)
    if games.is_game(text):
        return _from_game(text)
    _refuse_lone_words(text)
    head, body = parse(text).children
    declared = _declared(head, cube.MAX_INPUTS)
    # Names like x2 keep their numbers, unless they are declared among others.
    is_numbered = all(words.input_number(name) is not None for name in declared)
    inputs = placed(declared) if declared and is_numbered else declared
    body = listings.as_terms(body, declared)
    if body.data == "terms":
        function = listings.from_terms(body, declared, inputs)
    else:
        syntax = SyntaxTree(body, declared)
        if head and not declared:
            _refuse_equations(head.children[0], body, syntax.names)
        inputs = inputs or placed(syntax.names)
        function = BooleanFunction(len(inputs), syntax.table(inputs))
    return replace(function, name=_name(text), input_names=inputs)


def _refuse_lone_words(text: str) -> None:
    """A mistyped name or file must not pass for a function of one input."""
    if re.fullmatch("[01]{2,}", text):
        raise BadInput("a truth table starts with 0b or 0x")
    if re.fullmatch(r"[\w.]+", text) and re.search(r"[^\W\d]{2}", text) and "." in text:
        raise BadInput("this is no formula, and no file of a known kind; a product is a & b")
    is_word = re.fullmatch(r"[^\W\d]\w*", text) and not words.has_bar(text)
    if (
        is_word
        and text.lower() not in ("true", "false")
        and not words.input_number(words.name_of(text))
    ):
        raise BadInput(
            "a lone word is no function; give a name (P123, majority:3), a file, or a formula "
            "(a & b, or F(A,B) = AB)"
        )


def _declared(head: Any, most: int) -> tuple[str, ...]:
    if head is None:
        return ()
    output, *tokens = head.children
    if words.has_bar(output):
        raise BadInput(f"{located(output)} has a bar; put the negation on the right side")
    require_integer("the number of inputs", len(tokens), 0, most)
    names = tuple(map(words.name_of, tokens))
    for j, token in enumerate(tokens):
        if names[j] in names[:j]:
            raise BadInput(f"{located(token)} is declared twice")
        if words.has_bar(token):
            raise BadInput(f"{located(token)} has a bar; declare the inputs themselves")
    return names


def _refuse_equations(output: Any, body: Any, names: Collection[str]) -> None:
    """In `a = b` and `x1 = x2 & x3`, the left side may be an input as well."""
    name = words.name_of(output)
    is_lone = len(names) == len(body.children) == 1 and words.input_number(*names) is None
    if name in names or words.input_number(name) is not None or is_lone:
        raise BadInput(
            f"{located(output)} may be an input or the output; write <-> for equivalence, or "
            + words.DECLARE
        )


def _inputs(names: Collection[str], most: int = cube.MAX_INPUTS) -> tuple[str, ...]:
    """x1..xn at their numbers, counted from x0 if that occurs. Other names fill the free places."""
    numbers = {name: j for name in names if (j := words.input_number(name)) is not None}
    first = min([1, *numbers.values()])
    last = max([first, *numbers.values()])
    if last - first >= most:
        raise TooWide(f"x{last} is no input: they are x{first} to x{first + most - 1}")
    n = max(last + 1 - first, len(names))
    require_integer("the number of inputs", n, 1, most)
    others = iter(sorted(set(names) - set(numbers), key=lambda name: natural_order(name.lower())))
    places = (f"x{j}" for j in range(first, first + n))
    return tuple(place if place in numbers else next(others, place) for place in places)


def _by_number(names: Collection[str]) -> tuple[str, ...]:
    if any(words.input_number(name) is None for name in names):
        raise BadInput(f"beside inputs past x{cube.MAX_INPUTS}, all must have numbers")
    require_integer("the number of inputs in use", len(names), 1, cube.MAX_INPUTS)
    return tuple(sorted(names, key=natural_order))


def from_sympy(expression: Any) -> BooleanFunction:
    """Symbols x1, x2, .. keep their numbers. Any others are taken in the order of their names."""
    names = sorted((symbol.name for symbol in expression.free_symbols), key=natural_order)
    if len(set(names)) < len(names):
        raise BadInput(f"different symbols share a name in {brief(expression)}")
    if all(re.fullmatch("x[1-9][0-9]{0,8}", name) for name in names):
        names = list(_inputs(names))
    n = require_integer("the number of inputs", len(names), 1, cube.MAX_INPUTS)
    true = cube.everywhere(n)
    rules: dict[str, Callable[..., int]] = {
        "BooleanTrue": lambda: true,
        "BooleanFalse": lambda: 0,
        "Not": lambda a: true ^ a,
        "And": lambda *parts: reduce(operator.and_, parts),
        "Or": lambda *parts: reduce(operator.or_, parts),
        "Xor": lambda *parts: reduce(operator.xor, parts),
        "Implies": lambda a, b: (true ^ a) | b,
        "Equivalent": lambda a, *rest: true ^ reduce(operator.or_, (a ^ b for b in rest)),
        "ITE": lambda a, b, c: (a & b) | (c & ~a),
    }

    def evaluate(node: Any) -> int:
        if node.is_Symbol:
            return cube.upper_face(n, names.index(node.name))
        if node.is_Relational:
            linear = linear_terms(node.lhs - node.rhs)
            return table_of(games.compared_with_zero(linear, node.rel_op, names))
        if type(node).__name__ not in rules:
            raise BadInput(f"{brief(node)} is not a Boolean expression")
        return rules[type(node).__name__](*map(evaluate, node.args))

    from sympy.core.relational import Relational

    reading = games.READING if expression.has(Relational) else None
    return BooleanFunction(n, evaluate(expression), 0, str(expression), tuple(names), reading)
