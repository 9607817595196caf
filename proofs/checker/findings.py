"""What all subjects share: a class for each kind of claim, and the facts that claims have proved.

A new kind of claim is a subclass of `Claim`, and a line in the `kinds` of its subject.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from cubecut.proofs.checker.fields import Json, integer, record, tag, within_limit

MAX_NESTING = 6
About = TypeVar("About")


@dataclass(frozen=True)
class Fact:
    """What a claim has proved, in the words of the verdict."""

    words: str


@dataclass(frozen=True)
class AtLeast(Fact):
    """The `words` name a quantity."""

    value: int


@dataclass(frozen=True)
class AtMost(Fact):
    """The `words` name a quantity."""

    value: int


class Claim(ABC, Generic[About]):
    """Making one reads its keys, and proves nothing."""

    def __init__(self, about: About, fields: Json) -> None:
        self.about = about

    @abstractmethod
    def verify(self, earlier: Sequence[Fact]) -> Fact:
        """Raises `Rejected` unless its evidence, with the earlier facts, proves it."""


class BoundClaim(Claim[About]):
    """A claim that a quantity is `at_least` or `at_most` some value."""

    more_keys: tuple[str, ...] = ()

    def __init__(self, about: About, fields: Json) -> None:
        super().__init__(about, fields)
        self.side = "at_most" if "at_most" in fields else "at_least"
        record(fields, "the claim", ["claim", self.side, "evidence", *self.more_keys])
        self.value = integer(fields[self.side], self.side, 0)
        self.evidence = fields["evidence"]

    def verify(self, earlier: Sequence[Fact]) -> Fact:
        if self.side == "at_most":
            self.verify_at_most()
            return AtMost(self.quantity(), self.value)
        self.verify_at_least(earlier)
        return AtLeast(self.quantity(), self.value)

    @abstractmethod
    def quantity(self) -> str:
        """Its name and its definition. Bounds with the same words are on the same quantity."""

    @abstractmethod
    def verify_at_least(self, earlier: Sequence[Fact]) -> None: ...

    @abstractmethod
    def verify_at_most(self) -> None: ...


class Findings(ABC, Generic[About]):
    """What a certificate is `about`, and the `facts` that its claims have proved so far."""

    kinds: Mapping[str, type[Claim[About]]]
    most_claims = 8

    def __init__(self, about: About) -> None:
        self.about = about
        self.facts: list[Fact] = []
        self.kinds_proved: set[type[Claim[About]]] = set()

    def verify(self, fields: Any) -> None:
        kind = self.kinds[tag(fields, "a claim", "claim", self.kinds)]
        claim = kind(self.about, fields)
        self.facts.append(claim.verify(self.facts))
        self.kinds_proved.add(kind)

    def in_full(self) -> list[str]:
        """What the statement refers to, and is too long to hold."""
        return []

    @abstractmethod
    def __str__(self) -> str:
        """The statement that has been verified."""


def lower_bounds(facts: Sequence[Fact]) -> dict[str, int]:
    """The best for each quantity."""
    best: dict[str, int] = {}
    for fact in facts:
        if isinstance(fact, AtLeast):
            best[fact.words] = max(fact.value, best.get(fact.words, fact.value))
    return best


def upper_bounds(facts: Sequence[Fact]) -> dict[str, int]:
    """The best for each quantity."""
    best: dict[str, int] = {}
    for fact in facts:
        if isinstance(fact, AtMost):
            best[fact.words] = min(fact.value, best.get(fact.words, fact.value))
    return best


def in_words(facts: Sequence[Fact]) -> str:
    """The range of each quantity, and then all other facts."""
    lower, upper = lower_bounds(facts), upper_bounds(facts)
    ranges = [f"{name} is {_range(lower.get(name), upper.get(name))}" for name in lower | upper]
    others = [fact.words for fact in facts if not isinstance(fact, AtLeast | AtMost)]
    return "; ".join(ranges + others)


def _range(lower: int | None, upper: int | None) -> str:
    if lower == upper:
        return f"exactly {lower}"
    bounds = {"at least": lower, "at most": upper}
    return " and ".join(f"{side} {bound}" for side, bound in bounds.items() if bound is not None)


def require_shallow(depth: int) -> None:
    """For evidence that stands inside so many others."""
    within_limit(depth, MAX_NESTING, "the nesting of evidence")
