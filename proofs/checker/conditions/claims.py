"""The claims about a problem: these k planes solve it, or no k planes do.

More planes need not be easier, so a lower bound needs a claim for every smaller k.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import count

from cubecut.proofs.checker.conditions import encoding
from cubecut.proofs.checker.conditions.conditions import MAX_PLANES, Conditions
from cubecut.proofs.checker.conditions.listed import KnownLists, no_cover
from cubecut.proofs.checker.conditions.own import OwnProblem
from cubecut.proofs.checker.conditions.problems import (
    Cover,
    Degree,
    Dimension,
    PlaneProblem,
    Slicing,
)
from cubecut.proofs.checker.fields import Json, Rejected, array, integer, integers, record, tag
from cubecut.proofs.checker.findings import AtLeast, AtMost, Claim, Fact, Findings, in_words
from cubecut.proofs.checker.statement import Restriction

PROBLEMS: dict[str, type[PlaneProblem]] = {
    "cover": Cover,
    "slice": Slicing,
    "dimension": Dimension,
    "degree": Degree,
    "own": OwnProblem,
}


@dataclass(frozen=True)
class Posed:
    problem: PlaneProblem
    heartbeat: Callable[[], None]
    lists: KnownLists = field(default_factory=dict)


@dataclass(frozen=True)
class Settled(Fact):
    """Whether exactly k planes can meet the conditions."""

    k: int
    is_solvable: bool


def _by_relations(about: Posed, c: Conditions, evidence: Json) -> None:
    encoding.refuted(c, evidence, about.heartbeat)


def _by_a_list(about: Posed, c: Conditions, evidence: Json) -> None:
    no_cover(c, about.problem.restriction.max_weight, evidence, about.lists, about.heartbeat)


_REFUTATIONS: dict[str, Callable[[Posed, Conditions, Json], None]] = {
    "relations": _by_relations,
    "listed": _by_a_list,
}


class Solved(Claim[Posed]):
    def __init__(self, about: Posed, fields: Json) -> None:
        super().__init__(about, fields)
        record(fields, "the claim", ["claim", "k", "planes"])
        self.k = integer(fields["k"], "k", about.problem.first, MAX_PLANES)
        self.planes = fields["planes"]

    def verify(self, earlier: Sequence[Fact]) -> Fact:
        problem = self.about.problem
        c, planes = problem.conditions(self.k), []
        for number, plane in enumerate(array(self.planes, "planes", c.k), 1):
            record(plane, "a plane", ["w", "b"])
            w, b = integers(plane["w"], "w", c.size - 1), integer(plane["b"], "b")
            if not problem.restriction.allows(w, b):
                raise Rejected(f"plane {number} is not one of the {problem.restriction}")
            planes.append([*w, b])
        if not c.are_met_by(planes):
            raise Rejected("the planes do not meet the conditions")
        return Settled("", self.k, True)


class Unsolvable(Claim[Posed]):
    def __init__(self, about: Posed, fields: Json) -> None:
        super().__init__(about, fields)
        record(fields, "the claim", ["claim", "k", "evidence"])
        self.k = integer(fields["k"], "k", about.problem.first, MAX_PLANES)
        self.evidence = fields["evidence"]

    def verify(self, earlier: Sequence[Fact]) -> Fact:
        problem = self.about.problem
        kind = tag(self.evidence, "this evidence", "kind", _REFUTATIONS)
        _REFUTATIONS[kind](self.about, problem.conditions(self.k), self.evidence)
        return Settled("", self.k, False)


_KINDS: dict[str, type[Claim[Posed]]] = {"solved": Solved, "unsolvable": Unsolvable}


def read_problem(fields: Json, restriction: Restriction) -> PlaneProblem:
    return PROBLEMS[tag(fields, "the problem", "name", PROBLEMS)](fields, restriction)


class ProblemFindings(Findings[Posed]):
    kinds = _KINDS
    most_claims = MAX_PLANES + 2

    def __init__(self, document: Json, heartbeat: Callable[[], None]) -> None:
        keys = ["format", "version", "problem", "claims"]
        record(document, "the certificate", keys, ["restriction", "credit"])
        restriction = Restriction.read(document.get("restriction", {}))
        super().__init__(Posed(read_problem(document["problem"], restriction), heartbeat))

    def _sizes(self, *, is_solvable: bool) -> set[int]:
        settled = (fact for fact in self.facts if isinstance(fact, Settled))
        return {fact.k for fact in settled if fact.is_solvable == is_solvable}

    def in_full(self) -> list[str]:
        sizes = self._sizes(is_solvable=True) | self._sizes(is_solvable=False)
        return [line for k in sorted(sizes) for line in self.about.problem.in_full(k)]

    def __str__(self) -> str:
        problem, refuted = self.about.problem, self._sizes(is_solvable=False)
        lower = next(k for k in count(problem.first) if k not in refuted)
        upper = min(self._sizes(is_solvable=True), default=None)
        facts: list[Fact] = [] if upper is None else [AtMost(problem.quantity, upper)]
        if lower > problem.first or lower == upper:
            facts.append(AtLeast(problem.quantity, lower))
        facts += (Fact(problem.none_with(k)) for k in sorted(refuted) if k > lower)
        text = in_words(facts)
        if problem.restriction:
            # On the cube that makes no difference, but a user's own forms may tell.
            scope = str(problem.restriction).replace("any bias", "any integer bias")
            return f"Counting only {scope}: {text}."
        return f"{text[:1].upper()}{text[1:]}."
