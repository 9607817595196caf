"""Text to a syntax tree, by the grammars beside this. Lark is loaded only when one is needed."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, Any

from cubecut.runtime.errors import BadInput, brief

if TYPE_CHECKING:
    from lark import Lark, Token, Tree

_EQUATION = "= may only follow the function's name, as in F(A,B) = ..; equivalence is <->"
_HINTS = {
    "OUTPUT": _EQUATION,
    "_EQUALS": _EQUATION,
    "MINUS": "negation is written ~a or a'",
}
_FOR_GAMES = "write games such as [3; 2, 1, 1] or inequalities such as 2a + b >= 2"


@cache
def _parser(grammar: str) -> Lark:
    from lark import Lark

    # LALR takes linear time and does not recurse. The basic lexer keeps keywords from being names.
    return Lark.open(f"{grammar}.lark", rel_to=__file__, parser="lalr", lexer="basic")


def parse(text: str) -> Tree[Any]:
    from lark import UnexpectedCharacters, UnexpectedToken

    try:
        return _parser("expressions").parse(text)
    except UnexpectedCharacters as error:
        hint = "use ~ & ^ | -> <->"
        if error.char == "%":
            hint += ", or name a domain's variables for arithmetic"
        raise BadInput(
            f"{error.char!r} at position {error.column} is no operator; {hint}"
        ) from None
    except UnexpectedToken as error:
        if error.token.type == "$END":
            raise BadInput("an operand or a closing bracket is missing at the end") from None
        hint = _HINTS.get(error.token.type, "check the operators and brackets before it")
        raise BadInput(f"{located(error.token)} is not expected there; {hint}") from None


def parse_game(text: str) -> Tree[Any]:
    from lark import UnexpectedCharacters, UnexpectedToken

    try:
        return _parser("games").parse(text)
    except UnexpectedCharacters as error:
        place = f"{error.char!r} at position {error.column}"
    except UnexpectedToken as error:
        place = "the end" if error.token.type == "$END" else located(error.token)
    raise BadInput(f"{place} is not expected there; {_FOR_GAMES}")


@cache
def _arithmetic_parser() -> Lark:
    from lark import Lark

    return Lark.open("arithmetic.lark", rel_to=__file__, parser="lalr", start=["start", "domain"])


def parse_arithmetic(text: str, start: str = "start") -> Tree[Any]:
    from lark import UnexpectedCharacters, UnexpectedToken

    try:
        return _arithmetic_parser().parse(text, start)
    except UnexpectedCharacters as error:
        hint = {"/": "; write //", "=": "; write =="}.get(error.char, "")
        raise BadInput(f"{error.char!r} at position {error.column} is no operator{hint}") from None
    except UnexpectedToken as error:
        if error.token.type == "$END":
            raise BadInput("an operand or a closing bracket is missing at the end") from None
        raise BadInput(f"{located(error.token)} is not expected there") from None


def located(token: Token) -> str:
    """A token as messages name it. The text is one line, so a column is a position."""
    return f"{brief(str(token), 30)} at position {token.column}"
