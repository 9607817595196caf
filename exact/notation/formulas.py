"""A formula's syntax tree, evaluated at all corners at once and without recursion."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

from cubecut.exact.geometry import cube
from cubecut.exact.notation import precedence, words
from cubecut.exact.notation.grammar import located
from cubecut.exact.notation.precedence import NEGATIONS, Operator
from cubecut.exact.notation.words import DECLARE, Literal
from cubecut.runtime.errors import BadInput

if TYPE_CHECKING:
    from lark import Token

_MOST_BITS_HELD = 1 << 31
_WORDS = ("WORD", "BARRED")
_TEXTBOOK_SIGNS = {"+", "\\bar", "\\overline"}
_CIRCLED_SIGNS = {"\N{CIRCLED PLUS}", "\N{CIRCLED DOT OPERATOR}", "\\oplus", "\\odot"}
_LOGIC_SIGNS = {"\N{NOT SIGN}", "\N{LOGICAL OR}", "\\/", "\\neg", "\\lnot", "\\lor", "\\vee"}
# Each takes the table that is true everywhere, and then those of its operands.
_RULES: dict[str, Callable[..., int]] = {
    "TRUE": lambda true: true,
    "FALSE": lambda true: 0,
    **dict.fromkeys((*NEGATIONS, "PRIME"), operator.xor),
    **dict.fromkeys(("AND", "PRODUCT"), lambda true, *parts: reduce(operator.and_, parts)),
    "OR": lambda true, *parts: reduce(operator.or_, parts),
    **dict.fromkeys(("XOR", "UNEQUAL"), lambda true, *parts: reduce(operator.xor, parts)),
    "NAND": lambda true, *parts: true ^ reduce(operator.and_, parts),
    "NOR": lambda true, *parts: true ^ reduce(operator.or_, parts),
    **dict.fromkeys(("XNOR", "IFF", "EQUAL"), lambda true, a, b: true ^ a ^ b),
    "IMPLIES": lambda true, a, b: (true ^ a) | b,
    "EQUIVALENT": lambda true, a, *rest: true ^ reduce(operator.or_, (a ^ b for b in rest)),
    "ITE": lambda true, a, b, c: (a & b) | ((true ^ a) & c),
}
_ANY_NUMBER_OF_OPERANDS = ("AND", "OR", "XOR", "NAND", "NOR", "EQUIVALENT")


class _Apply(NamedTuple):
    rule: str
    operands: int


class SyntaxTree:
    """`names` are the inputs that occur. `declared` is empty if the text declares none."""

    def __init__(self, tree: Any, declared: Sequence[str]) -> None:
        self._tree = tree
        nodes = list(tree.iter_subtrees_topdown())
        chains = [node for node in nodes if node.data == "chain"]
        distinct: dict[str, Any] = {}
        for chain in chains:
            for item in chain.children:
                if isinstance(item, str):
                    distinct.setdefault(str(item), item)
        written = [token for token in distinct.values() if token.type in _WORDS]
        signs = {text: token for text, token in distinct.items() if token.type not in _WORDS}
        has_calls = any(node.data not in ("chain", "constant") for node in nodes)
        style = _style(chains, written, signs, declared, has_calls=has_calls)
        _refuse_signs_with_two_meanings(signs, style, declared)
        self._factors = words.read_words(written, declared, style)
        self.names = {name for product in self._factors.values() for name, _ in product}
        if not declared and not any(sign.type == "OR" for sign in signs.values()):
            _refuse_glued_v(written, self._factors)
        if "+" in signs and any(words.input_number(name) is not None for name in self.names):
            _refuse_added_one(chains)
        has_products = style.has_juxtaposition or any(len(p) > 1 for p in self._factors.values())
        self._is_program = not has_products and precedence.is_program(signs, chains)

    def table(self, inputs: Sequence[str]) -> int:
        n, true = len(inputs), cube.everywhere(len(inputs))
        literals = {
            Literal(name, negated): cube.upper_face(n, j) ^ (true * negated)
            for j, name in enumerate(inputs)
            for negated in (False, True)
        }
        tables: list[int] = []
        open_nodes = [self._steps(self._tree)]
        while open_nodes:
            step = next(open_nodes[-1], None)
            if step is None:
                open_nodes.pop()
            elif isinstance(step, Literal):
                tables.append(literals[step])
            elif isinstance(step, _Apply):
                first = len(tables) - step.operands
                tables[first:] = [_RULES[step.rule](true, *tables[first:])]
                if len(tables) << n > _MOST_BITS_HELD:
                    raise BadInput(f"the expression is nested too deeply for {n} inputs")
            else:
                open_nodes.append(self._steps(step))
        return tables.pop()

    def _steps(self, node: Any) -> Iterator[object]:
        """Literals, inner nodes and the rules to apply to them, in postfix order."""
        if node.data == "chain":
            for item in precedence.in_postfix(self._items(node), program=self._is_program):
                if isinstance(item, Operator):
                    yield _Apply(item.kind, 1 if item.kind in (*NEGATIONS, "PRIME") else 2)
                else:
                    yield item
        elif node.data == "constant":
            yield _Apply(_constant(*node.children), 0)
        elif node.data == "call":
            yield from _call(*node.children)
        else:
            first, second, otherwise = node.children
            _refuse_bare_arrows(node)
            yield from (first, second) if node.data == "conditional" else (second, first)
            yield from (otherwise, _Apply("ITE", 3))

    def _items(self, chain: Any) -> Iterator[object]:
        """The chain with its words split, and an operator in every product."""
        previous, position = None, 1
        for item in chain.children:
            position = getattr(item, "column", position)
            if _is_product(previous, item):
                yield Operator("PRODUCT", "", position)
            if not isinstance(item, str):
                yield item
            elif (factors := self._factors.get(item)) is None:
                yield Operator(_kind(item), str(item), position)
            else:
                yield factors[0]
                for factor in factors[1:]:
                    yield from (Operator("PRODUCT", "", position), factor)
            previous = item


def _kind(item: object) -> str:
    """A token's terminal. All else is an operand, like a word."""
    return getattr(item, "type", "WORD")


def _is_product(left: object, right: object) -> bool:
    ends, starts = _kind(left) in (*_WORDS, "PRIME"), _kind(right) in (*_WORDS, "NOT")
    return left is not None and ends and starts


def _style(
    chains: list[Any],
    written: list[Token],
    signs: dict[str, Token],
    declared: Sequence[str],
    *,
    has_calls: bool,
) -> words.Style:
    has_juxtaposition = False
    for chain in chains:
        was_product = False
        for left, right in pairwise(chain.children):
            is_product = _is_product(left, right)
            if is_product and was_product and left in ("v", "V") and not declared:
                raise BadInput(f"{located(left)} may mean or; write |, or {DECLARE}")
            if is_product and getattr(left, "data", None) == "constant":
                raise BadInput(f"an operator is missing after {located(left.children[0])}")
            has_juxtaposition |= is_product
            was_product = is_product
    kinds = {token.type for token in signs.values()}
    return words.Style(
        has_and_sign="AND" in kinds,
        has_textbook_sign=not (signs or has_calls)  # as in Y = AB
        or "PRIME" in kinds
        or any(map(words.has_bar, written))
        or bool(_TEXTBOOK_SIGNS & signs.keys())
        or (bool(_CIRCLED_SIGNS & signs.keys()) and not _is_logic(signs)),
        has_juxtaposition=has_juxtaposition or "." in signs,
    )


def _is_logic(signs: dict[str, Token]) -> bool:
    return any(sign in _LOGIC_SIGNS or sign.type in ("IMPLIES", "IFF") for sign in signs.values())


def _refuse_signs_with_two_meanings(
    signs: dict[str, Token], style: words.Style, declared: Sequence[str]
) -> None:
    kinds = {token.type for token in signs.values()}
    if "^" in signs and _is_logic(signs) and not style.has_and_sign:
        raise BadInput(
            f"{located(signs['^'])} means 'and' in logic, 'xor' in programs; write which"
        )
    if "+" in signs and kinds & {"EQUAL", "UNEQUAL"}:
        raise BadInput(f"{located(signs['+'])} may be a sum beside == or !=; write | for or")
    if "." in signs and signs.keys() & {"&", "&&", "|", "||", "and", "or"} and not declared:
        raise BadInput(f"{located(signs['.'])} may be part of a name; write & or _ instead")


def _refuse_glued_v(written: list[Token], factors: dict[str, list[Literal]]) -> None:
    """As typed for "or" in pvq and pv(p&q)."""
    for word in written:
        names = [name for name, _ in factors[word]]
        if (len(names) > 1 and "v" in names) or re.fullmatch("[p-s](v[p-s])+|[A-Z](v[A-Z])+", word):
            raise BadInput(f"the v in {located(word)} may mean or; write |, or {DECLARE}")


def _refuse_added_one(chains: list[Any]) -> None:
    """1 + x1 + x1x2 is a polynomial modulo 2. With "or", it would just be true."""
    for chain in chains:
        items: list[Any] = ["+", *chain.children, "+"]
        for before, item, after in zip(items, items[1:], items[2:], strict=False):
            is_one = getattr(item, "data", None) == "constant" and item.children[0] == "1"
            if is_one and before == after == "+" and len(items) > 3:
                raise BadInput(f"beside {located(item.children[0])}, + may mean xor; write ^ or |")


def _refuse_bare_arrows(conditional: Any) -> None:
    for part in conditional.children:
        for item in part.children:
            if _kind(item) in ("IMPLIES", "IFF"):
                raise precedence.needs_brackets(located(item), "the conditional")


def _constant(token: Token) -> str:
    if token.type != "NUMBER":
        return token.type
    if not re.fullmatch("1|0[0_]*|0[xob][0_]*[01]", token, re.IGNORECASE):
        raise BadInput(f"{located(token)} is not Boolean: the constants are 0 and 1")
    return "TRUE" if token.endswith("1") else "FALSE"


def _call(name: Token, *operands: object) -> Iterator[object]:
    rule = name.upper() if name.type == "CALLED" else name.type
    needed = 3 if rule == "ITE" else 2
    if rule not in _ANY_NUMBER_OF_OPERANDS and len(operands) != needed:
        raise BadInput(f"{located(name)} takes {needed} operands, not {len(operands)}")
    if rule in ("AND", "OR", "XOR"):  # one by one, so that a long list holds few tables
        yield operands[0]
        for operand in operands[1:]:
            yield from (operand, _Apply(rule, 2))
    else:
        yield from (*operands, _Apply(rule, len(operands)))
