"""Weighted voting games and linear inequalities, as games.lark parses them. Inputs are 0 or 1."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Any

from cubecut.exact.geometry import cube
from cubecut.exact.geometry.game import Game, WeightedGame, joined_games
from cubecut.exact.geometry.numbers import Exact, exact_number
from cubecut.exact.notation import words
from cubecut.exact.notation.grammar import located
from cubecut.proofs.checker.outputs import MAX_INPUTS
from cubecut.runtime.errors import BadInput, counted, require_integer

READING = "in an inequality, a true input counts as 1 and a false one as 0"
_DEEPEST, _MOST_RULES = 32, 256
_QUOTA = re.compile(r"[\[{][\s\N{MINUS SIGN}\N{EN DASH}-]*[0-9][0-9_./]*\s*(\\?%)?\s*[;:]")
_ARROW = re.compile(r"<--?>|<==?>|--?>|==?>")
_ORDER = re.compile(r"[<>≤≥⩽⩾]|\\[lg]eq?(?![a-zA-Z])")
# Beside 0 and 1, == may be about truth values, and + may mean "or".
_EQUALS_A_COUNT = re.compile(r"[=!]= ?([2-9]|1[0-9])")
_ARITHMETIC = re.compile(r"[+-]|(?<![\w{\[])[0-9]")
_RELATIONS = {"≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">=", "≠": "!="}
_RELATIONS |= {"\\le": "<=", "\\ge": ">=", "\\ne": "!="}
Linear = Mapping[str, Exact]
"""The coefficient of each input, and under "" the constant."""


def has_quota(text: str) -> bool:
    return _QUOTA.search(text) is not None


def is_game(text: str) -> bool:
    """Has it a quota or an inequality? A bare `a <= b` is none, as it may be an implication."""
    plain = _ARROW.sub(" ", text)
    compares = _ORDER.search(plain) or _EQUALS_A_COUNT.search(plain)
    return has_quota(text) or bool(compares and _ARITHMETIC.search(plain))


class GameTree:
    """`names` are the inputs that occur. `declared` is empty if the text declares none."""

    def __init__(self, tree: Any, declared: Sequence[str]) -> None:
        self._tree = tree
        nodes = list(tree.iter_subtrees_topdown())
        rules = [node for node in nodes if node.data in ("game", "sum")]
        require_integer("the number of games and sums", len(rules), 1, _MOST_RULES)
        _refuse_mixed_connectives(nodes)
        self._name_of = _names_in([node for node in nodes if node.data == "term"], declared)
        self.has_inequality = any(node.data == "sum" for node in rules)
        self._voters = _voters([node for node in rules if node.data == "game"], declared)
        self.names = {*self._voters, *self._name_of.values()}
        if self._voters and (strangers := self.names - set(self._voters)):
            raise BadInput(
                f"{min(strangers)} is none of the voters, x1 to {self._voters[-1]}; {words.DECLARE}"
            )
        if not (self.names or declared):
            raise BadInput("the inequality names no input")

    def game(self, inputs: Sequence[str]) -> Game:
        return self._game(self._tree, inputs, 0)

    def _game(self, node: Any, inputs: Sequence[str], depth: int) -> Game:
        require_integer("the depth of nesting", depth, 0, _DEEPEST)
        if node.data == "game":
            quota, weights = _quota_and_weights(node)
            by_name = dict(zip(self._voters, weights, strict=True))
            return WeightedGame.of([by_name.get(name, 0) for name in inputs], quota)
        if node.data == "comparison":
            return self._comparison(node, inputs)
        if node.data == "negation":
            return self._game(node.children[1], inputs, depth + 1).negation
        parts = [self._game(part, inputs, depth + 1) for part in node.children[::2]]
        return joined_games(node.data == "both", parts)

    def _comparison(self, node: Any, inputs: Sequence[str]) -> Game:
        sides, links = pairwise(map(self._sum, node.children[::2])), []
        for (left, right), sign in zip(sides, node.children[1::2], strict=True):
            difference = {name: left.get(name, 0) - right.get(name, 0) for name in {*left, *right}}
            relation = _RELATIONS.get(sign.removesuffix("q"), str(sign))
            links.append(compared_with_zero(difference, relation, inputs))
        return joined_games(True, links)

    def _sum(self, node: Any) -> Linear:
        found: dict[str, Exact] = defaultdict(int)
        sign = 1
        for item in node.children:
            if isinstance(item, str):
                sign = 1 if item == "+" else -1
            else:
                parts = {token.type: str(token) for token in item.children}
                name = self._name_of[parts["WORD"]] if "WORD" in parts else ""
                found[name] += sign * exact_number(parts.get("NUMBER", 1))
        return found


def compared_with_zero(linear: Linear, relation: str, inputs: Sequence[str]) -> Game:
    weights, quota = [linear.get(name, 0) for name in inputs], -linear.get("", 0)
    at_least, above = WeightedGame.of(weights, quota), WeightedGame.of(weights, quota, strict=True)
    equal = joined_games(True, [at_least, above.negation])
    games = {">=": at_least, ">": above, "<": at_least.negation, "<=": above.negation}
    return {**games, "==": equal, "!=": equal.negation}[relation]


def _voters(games: Sequence[Any], declared: Sequence[str]) -> Sequence[str]:
    """The names to which the weights of each game belong, in order."""
    if not games:
        return ()
    count = require_integer("the number of weights", len(games[0].children) - 1, 1, MAX_INPUTS)
    for number, game in enumerate(games, 1):
        if (own := len(game.children) - 1) != count:
            raise BadInput(
                f"game {number} has {counted(own, 'weight')}, and game 1 has {count}; give every "
                "voter a weight in each, if only 0"
            )
    if declared and len(declared) != count:
        raise BadInput(f"there are {counted(count, 'weight')} for {counted(len(declared), 'name')}")
    return declared or cube.default_names(count)


def _names_in(terms: Sequence[Any], declared: Sequence[str]) -> dict[str, str]:
    """The input that each word stands for."""
    written = {}
    for term in terms:
        first, last = term.children[0], term.children[-1]
        is_attached = first is not last and first.end_pos == last.start_pos
        if is_attached and re.fullmatch("[eE][0-9]*", last):
            raise BadInput(f"{located(last)} may be an exponent; write {first}*{last}, or digits")
        if last.lower() in ("true", "false") and last not in declared:
            raise BadInput(f"{located(last)} is a truth value; in a sum, write 1 or 0")
        if last.type == "WORD":
            written[str(last)] = last
    style = words.Style(has_and_sign=False, has_textbook_sign=False, has_juxtaposition=False)
    factors = words.read_words(list(written.values()), declared, style)
    for word, (literal, *others) in factors.items():
        if others or literal.negated:
            raise BadInput(f"{located(written[word])} is no single input, as a linear term needs")
    return {str(word): product[0].name for word, product in factors.items()}


def _refuse_mixed_connectives(nodes: Sequence[Any]) -> None:
    """Programs put & and | before the words, and logic puts every "and" before "or"."""
    joins = (node for node in nodes if node.data in ("either", "both", "negation"))
    signs: list[Any] = [item for node in joins for item in node.children if isinstance(item, str)]
    bitwise = [sign for sign in signs if sign in ("&", "|")]
    wordy = [sign for sign in signs if sign.isalpha() or sign in ("&&", "||")]
    if bitwise and wordy:
        raise BadInput(
            f"notations disagree on how {located(bitwise[0])} and {located(wordy[0])} group; "
            "write and, or and not throughout"
        )


def _quota_and_weights(tree: Any) -> tuple[Exact, list[Exact]]:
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


def _refuse_grouped_digits(weights: list[Any]) -> None:
    """In `1,200, 600` the commas do two jobs, and only the blanks tell them apart."""
    gaps = [b.children[0].start_pos - a.children[-1].end_pos for a, b in pairwise(weights)]
    is_spaced = any(gap > 1 for gap in gaps)
    for gap, weight in zip(gaps, weights[1:], strict=True):
        number = weight.children[0]
        if re.fullmatch("[0-9]{3}", number) and (number[0] == "0" or (gap == 1 and is_spaced)):
            raise BadInput(f"{located(number)} may continue a number; write 1200, not 1,200")
