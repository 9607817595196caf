"""What all kinds of claims share. A new kind is a subclass of `Claim`, listed in language.py."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

from cubecut.exact.claims.arguments import Arguments
from cubecut.exact.claims.decision import VERDICTS, Decision
from cubecut.exact.claims.lookup import Lookup
from cubecut.exact.evidence.quantities import Bounds
from cubecut.exact.sat.splitting import Workplace
from cubecut.proofs import Certificate, Restriction
from cubecut.runtime.deadline import Deadline

Condition = tuple[Callable[[int, int], bool], int]
"""A relation in which a value must stand to a number."""


@dataclass(frozen=True)
class Comparison:
    """What a claim says of its value. That of a predicate is 1 or 0."""

    conditions: tuple[Condition, ...]
    is_negated: bool = False

    def accepts(self, value: int) -> bool:
        holds = all(relation(value, number) for relation, number in self.conditions)
        return holds != self.is_negated

    def truth(self, bounds: Bounds) -> bool | None:
        """Whether it holds for all values within the bounds, or for none. Else None."""
        near = [number + step for _, number in self.conditions for step in (-1, 0, 1)]
        values = [
            v for v in near if bounds.lower <= v and (bounds.upper is None or v <= bounds.upper)
        ]
        answers = {self.accepts(value) for value in (bounds.lower, *values)}
        return answers.pop() if len(answers) == 1 else None

    def is_settled_by(self, bounds: Bounds) -> bool:
        return self.truth(bounds) is not None


class ExactValue(Comparison):
    """In place of a comparison: the quantity itself is wanted."""

    def truth(self, bounds: Bounds) -> bool | None:
        return bounds.settled or None


@dataclass(frozen=True)
class Statement:
    """A claim's text in its parts, before any name in it is looked up."""

    text: str
    comparison: Comparison = Comparison(())
    arguments: Arguments = field(default_factory=Arguments)
    restricted: Mapping[str, Any] = field(default_factory=dict)
    """The fields of a `Restriction` that it states."""


@dataclass(frozen=True)
class Claim(ABC):
    statement: Statement

    is_quantity: ClassVar[bool] = False
    """It is compared with numbers. Otherwise it holds or does not."""
    options: ClassVar[tuple[str, ...]] = ()
    """Its own, beside the restrictions."""
    takes_domain: ClassVar[bool] = False

    @classmethod
    @abstractmethod
    def read(cls, statement: Statement, lookup: Lookup) -> "Claim":
        """Look up what its arguments name, and refuse whatever cannot be decided."""

    @abstractmethod
    def _decide(
        self, restriction: Restriction, deadline: Deadline, place: Workplace | None
    ) -> Decision: ...

    def decide(
        self, restriction: Restriction, deadline: Deadline, place: Workplace | None
    ) -> Decision:
        """The `restriction` holds where the claim does not say."""
        restriction = replace(restriction, **self.statement.restricted)
        decision = self._decide(restriction, deadline, place)
        return replace(decision, claim=self.headline(restriction))

    def implied_options(self, restriction: Restriction) -> dict[str, object]:
        """All that its truth depends on, whether its own text or a flag gave them."""
        return restriction.to_json()

    def headline(self, restriction: Restriction) -> str:
        """Its text with those options spelled out, so that it can be quoted alone."""
        arguments, implied = self.statement.arguments, self.implied_options(restriction)
        if not (arguments.values or arguments.options):
            return self.text
        unsaid = (f", {key}={implied[key]}" for key in implied if key not in arguments.options)
        start, bracket, end = self.text.rpartition(")")
        return start + "".join(unsaid).lower() + bracket + end

    @property
    def text(self) -> str:
        return self.statement.text

    @property
    def comparison(self) -> Comparison:
        return self.statement.comparison

    def _decision(
        self, truth: bool | None, finding: str, certificate: Certificate | None, **shown: Any
    ) -> Decision:
        return Decision(self.text, VERDICTS[truth], finding, certificate, **shown)


def bounds_in_words(
    what: str, bounds: Bounds, restriction: Restriction, stopped: str | None
) -> str:
    scope = f", counting only {restriction}" if restriction else ""
    return f"{what} is {bounds}{scope}" + (f" ({stopped})" if stopped else "")
