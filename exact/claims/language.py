"""The language of claims. docs/claims.md describes it."""

import operator
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from cubecut.exact.claims.arguments import Arguments, whole_number
from cubecut.exact.claims.claim import Claim, Comparison, Condition, ExactValue, Statement
from cubecut.exact.claims.comparisons import parse_comparison, split_brackets
from cubecut.exact.claims.given_planes import AdmitsOutputClaim, CutsClaim, EdgesCutClaim
from cubecut.exact.claims.lookup import Lookup
from cubecut.exact.claims.minima import CutNumberClaim, SlicingClaim, WidthClaim
from cubecut.exact.claims.most_edges import MostEdgesClaim
from cubecut.exact.claims.networks import AgreeClaim, ComputesClaim
from cubecut.exact.claims.problems import CoverClaim, DegreeClaim, DimensionClaim
from cubecut.exact.notation import expressions
from cubecut.runtime.errors import BadInput, argument, brief, naming, require_integer

KINDS: dict[str, type[Claim]] = {
    "S": SlicingClaim,
    "cut_number": CutNumberClaim,
    "width": WidthClaim,
    "cover": CoverClaim,
    "dimension": DimensionClaim,
    "degree": DegreeClaim,
    "max_edges_cut": MostEdgesClaim,
    "edges_cut": EdgesCutClaim,
    "cuts": CutsClaim,
    "admits_output": AdmitsOutputClaim,
    "computes": ComputesClaim,
    "agree": AgreeClaim,
}
MAX_LENGTH = expressions.MAX_LENGTH + 400_000
MAX_WEIGHT = 1 << 62
_SWITCHES = ("through_origin", "nonnegative")
_RESTRICTIONS = ("max_weight", *_SWITCHES)
_ALL_OPTIONS = {*_RESTRICTIONS, *(key for kind in KINDS.values() for key in kind.options)}
_RELATIONS: dict[str, Callable[[int, int], bool]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
}
_MIRRORED = str.maketrans("<>", "><")
_SYMBOLS = str.maketrans({"≤": "<=", "≥": ">=", "≠": "!="})
_RELATION, _NUMBER = "|".join(_RELATIONS), "-?[0-9]{1,1000}"
_QUANTITY = re.compile(r"(?P<name>\w+) ?\((?![^()]*\) *=).*\)", re.DOTALL)
_CLAIM = re.compile(
    rf"(?P<negated>not )?(?:(?P<left>{_NUMBER}) ?(?P<before>{_RELATION}) ?)?"
    rf"(?P<name>[a-z_]+) ?\((?P<arguments>.*)\)(?: ?(?P<after>{_RELATION}) ?(?P<right>{_NUMBER}))?",
    re.IGNORECASE,
)


def parse_claim(text: str, lookup: Lookup | None = None) -> Claim:
    text = " ".join(text.split())
    with naming(f"in the claim {brief(text)}"):
        require_integer("the length of a claim", len(text), 1, MAX_LENGTH)
        lookup, plain = lookup or Lookup(), text.translate(_SYMBOLS)
        if _CLAIM.fullmatch(plain) and len(split_brackets(plain)[1]) < 2:
            return _parse(text, lookup)
        return parse_comparison(plain, lookup, _quantity)


def _parse(text: str, lookup: Lookup) -> Claim:
    match = _CLAIM.fullmatch(text.translate(_SYMBOLS))
    if not match:
        raise BadInput("expected a form such as S(4) == 4, or width(P123) <= 2")
    name = {known.lower(): known for known in KINDS}.get(match["name"].lower())
    if name is None:
        raise BadInput(f"{brief(match['name'])} is none of {', '.join(KINDS)}")
    kind = KINDS[name]
    conditions = _conditions(match)
    if kind.is_quantity != bool(conditions):
        raise BadInput(f"{name}(..) {'needs a' if kind.is_quantity else 'takes no'} comparison")
    if lookup.model_options.domain is not None and not kind.takes_domain:
        raise BadInput(f"{argument('domain')} is for claims of the form computes(..) or agree(..)")
    comparison = Comparison(conditions or ((operator.eq, 1),), bool(match["negated"]))
    arguments = Arguments.read(match["arguments"], (*kind.options, *_RESTRICTIONS), _ALL_OPTIONS)
    return kind.read(Statement(text, comparison, arguments, _restricted(arguments)), lookup)


def _conditions(match: re.Match[str]) -> tuple[Condition, ...]:
    conditions = []
    if match["before"]:
        conditions.append((_RELATIONS[match["before"].translate(_MIRRORED)], int(match["left"])))
    if match["after"]:
        conditions.append((_RELATIONS[match["after"]], int(match["right"])))
    return tuple(conditions)


def _restricted(arguments: Arguments) -> dict[str, Any]:
    options = arguments.options
    stated: dict[str, Any] = {key: arguments.flag(key) for key in _SWITCHES if key in options}
    if "max_weight" in options:
        stated["max_weight"] = whole_number(options["max_weight"], "max_weight", MAX_WEIGHT)
    return stated


def is_quantity(text: object) -> bool:
    """Is it a quantity alone, such as cover(5), where a target might stand?"""
    match = _QUANTITY.fullmatch(text.strip()) if isinstance(text, str) else None
    return match is not None and any(
        name == match["name"] and kind.is_quantity for name, kind in KINDS.items()
    )


def parse_quantity(text: str, lookup: Lookup) -> Claim:
    """The claim that is settled once the bounds on the quantity meet."""
    text = " ".join(text.split())
    if not is_quantity(text):
        raise BadInput(f"{brief(text)} is no quantity, such as cover(5, skew=true)")
    with naming(f"in {brief(text)}"):
        return _quantity(text, lookup)


def _quantity(text: str, lookup: Lookup) -> Claim:
    claim = _parse(f"{text} >= 0", lookup)
    return replace(claim, statement=replace(claim.statement, text=text, comparison=ExactValue(())))
