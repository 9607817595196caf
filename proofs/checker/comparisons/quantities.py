"""The quantities that can be compared, and what their proved ranges say of a comparison.

Each is a least number, which is infinite if no number will do. Permuting the inputs maps the planes
that count to planes that count, and so keeps every quantity here. So does negating an input, unless
weights must be nonnegative. Complementing a function does not, and is never used.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

from cubecut.proofs.checker.certificate import FORMAT, VERSION
from cubecut.proofs.checker.conditions.claims import ProblemFindings
from cubecut.proofs.checker.conditions.conditions import SIGNS
from cubecut.proofs.checker.fields import (
    Json,
    MalformedCertificate,
    array,
    integer,
    integers,
    record,
    tag,
    within_limit,
)
from cubecut.proofs.checker.findings import Findings
from cubecut.proofs.checker.planes.claims import PlaneFindings
from cubecut.proofs.checker.statement import Function, Restriction

MEANINGS = {
    "cut_number": "the fewest planes that cut every edge whose ends have different targets",
    "width": "the fewest hidden units of a threshold network that computes the function",
    "cover": "the fewest planes that contain every corner with target 1, and none with target 0",
    "slice": "the fewest planes that slice every face on which the function takes both values",
    "dimension": "the fewest planes that compute the function under an AND",
    "degree": "that of the lowest polynomial with the function's sign",
}
_OF_PLANES = ("cut_number", "width")
_OPTIONS = {"cover": ("times", "skew", "essential"), "slice": ("faces",)}


class Range(NamedTuple):
    """`upper` is None if nothing is known to suffice."""

    lower: int = 0
    upper: int | None = None


class Quantity:
    """Of its own `function`, or if that is None, of the class's f."""

    def __init__(self, value: Any, names: dict[Function, str]) -> None:
        """Its own function gets a short name, unless the `names` have one for it."""
        self.name = tag(value, "a quantity", "name", MEANINGS)
        keys = _OPTIONS.get(self.name, ())
        record(value, "a quantity", ["name"], ["function", "restriction", *keys])
        self.options = {key: value[key] for key in keys if key in value}
        self.restriction = Restriction.read(value.get("restriction", {}))
        self.function: Json | None = value.get("function")
        self._subject = "f"
        if "function" in value:
            self._subject = names.setdefault(Function.read(self.function), f"g{len(names) + 1}")

    def problem(self, function: Json) -> Json | None:
        """None if its subject is that of planes."""
        if self.name in _OF_PLANES:
            return None
        return {"name": self.name, "function": function} | self.options

    def begin(self, function: Json, heartbeat: Callable[[], None]) -> Findings[Any]:
        document: Json = {"format": FORMAT, "version": VERSION, "claims": []}
        document["restriction"] = self.restriction.to_json()
        if problem := self.problem(function):
            return ProblemFindings(document | {"problem": problem}, heartbeat)
        return PlaneFindings(document | {"function": function}, heartbeat)

    def proved(self, function: Json, value: object, heartbeat: Callable[[], None]) -> Range:
        """Verify a list of claims, as those of a certificate about this function."""
        findings, claims = self.begin(function, heartbeat), array(value, "a quantity's claims")
        within_limit(len(claims), findings.most_claims, "the number of a quantity's claims")
        for claim in claims:
            findings.verify(claim)
        return self.claimed(claims)

    def claimed(self, claims: Sequence[Json]) -> Range:
        """What the claims give, if they are true."""

        def numbers(kind: str, key: str) -> list[int]:
            return [claim[key] for claim in claims if claim["claim"] == kind and key in claim]

        if self.name in _OF_PLANES:
            lower = max(numbers(self.name, "at_least"), default=0)
            return Range(lower, min(numbers(self.name, "at_most"), default=None))
        refuted = numbers("unsolvable", "k")
        lower = next(k for k in count() if k not in refuted)
        return Range(lower, min(numbers("solved", "k"), default=None))

    def __str__(self) -> str:
        options = self.options | self.restriction.to_json()
        stated = (f"{key}={str(value).lower()}" for key, value in options.items())
        return f"{self.name}({', '.join([self._subject, *stated])})"


@dataclass(frozen=True)
class Inequality:
    """The quantities, each times its factor, stand in this relation to the number."""

    factors: tuple[int, ...]
    relation: str
    number: int

    @classmethod
    def read(cls, value: object, quantities: int) -> "Inequality":
        fields = record(value, "a comparison", ["factors", "is", "number"])
        factors = tuple(integers(fields["factors"], "factors", quantities))
        if not any(factors):
            raise MalformedCertificate("a comparison needs a factor other than 0")
        relation = tag(fields, "a comparison", "is", SIGNS)
        return cls(factors, relation, integer(fields["number"], "the number"))

    def truth(self, ranges: Sequence[Range]) -> bool | None:
        """Whether it holds for all values in the ranges, or for none. Else None."""
        least, most = self._extreme(ranges, -1), self._extreme(ranges, 1)
        can_be_less, can_be_more = least is None or least < 0, most is None or most > 0
        can_be_equal = (can_be_less or least == 0) and (can_be_more or most == 0)
        possible = {-1: can_be_less, 0: can_be_equal, 1: can_be_more}
        answers = {sign in SIGNS[self.relation] for sign in possible if possible[sign]}
        return answers.pop() if len(answers) == 1 else None

    def _extreme(self, ranges: Sequence[Range], direction: int) -> int | None:
        """The most (1) or least (-1) by which the sum exceeds the number. None if unbounded."""
        total = -self.number
        for factor, (lower, upper) in zip(self.factors, ranges, strict=True):
            value = upper if factor * direction > 0 else lower
            if value is None:
                return None
            total += factor * value
        return total

    def text(self, quantities: Sequence[Quantity]) -> str:
        """Nothing is subtracted, so it has a meaning where a quantity is infinite."""
        left: list[str] = []
        right: list[str] = []
        for factor, quantity in zip(self.factors, quantities, strict=True):
            if factor:
                term = str(quantity) if abs(factor) == 1 else f"{abs(factor)} * {quantity}"
                (left if factor > 0 else right).append(term)
        if self.number:
            (right if self.number > 0 else left).append(str(abs(self.number)))
        return f"{' + '.join(left) or 0} {self.relation} {' + '.join(right) or 0}"


def truth_of(inequalities: Sequence[Inequality], ranges: Sequence[Range]) -> bool | None:
    """Of all together."""
    answers = {inequality.truth(ranges) for inequality in inequalities}
    if False in answers:
        return False
    return None if None in answers else True
