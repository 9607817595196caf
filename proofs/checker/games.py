"""Voting games that are too wide for a table: bounds on their cut number, width and dimension."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from cubecut.proofs.checker.fields import (
    Json,
    MalformedCertificate,
    Rejected,
    array,
    digest,
    integer,
    integers,
    record,
    tag,
    within_limit,
)
from cubecut.proofs.checker.findings import BoundClaim, Claim, Fact, Findings, in_words

MAX_VOTERS, MAX_RULES, MAX_DEPTH, MAX_UNITS = 4096, 512, 40, 10
_LONGEST_TEXT = 600


@dataclass(frozen=True)
class Rule:
    quota: int
    weights: tuple[int, ...]

    def is_met_by(self, coalition: Sequence[int]) -> bool:
        return sum(w * x for w, x in zip(self.weights, coalition, strict=True)) >= self.quota

    def __str__(self) -> str:
        return f"[{self.quota}; {', '.join(map(str, self.weights))}]"


@dataclass(frozen=True)
class Join:
    needs_all: bool
    parts: tuple["Rule | Join", ...]

    def __str__(self) -> str:
        texts = (str(part) if isinstance(part, Rule) else f"({part})" for part in self.parts)
        return (" and " if self.needs_all else " or ").join(texts)


def _read(value: object, depth: int) -> Rule | Join:
    within_limit(depth, MAX_DEPTH, "the nesting of games")
    for key in ("all", "any"):
        if isinstance(value, dict) and key in value:
            parts = array(record(value, "a join", [key])[key], key)
            integer(len(parts), "the number of parts", 1, MAX_RULES)
            return Join(key == "all", tuple(_read(part, depth + 1) for part in parts))
    fields = record(value, "a game", ["quota", "weights"])
    return Rule(integer(fields["quota"], "quota"), tuple(integers(fields["weights"], "weights")))


def _nodes(game: Rule | Join) -> Iterator[Rule | Join]:
    yield game
    for part in game.parts if isinstance(game, Join) else ():
        yield from _nodes(part)


def _is_won(game: Rule | Join, is_met: Callable[[Rule], bool]) -> bool:
    if isinstance(game, Rule):
        return is_met(game)
    return (all if game.needs_all else any)(_is_won(part, is_met) for part in game.parts)


class Game:
    def __init__(self, value: object) -> None:
        self.root = _read(value, 0)
        stated = [node for node in _nodes(self.root) if isinstance(node, Rule)]
        within_limit(len(stated), MAX_RULES, "the number of rules")
        self.rules = list(dict.fromkeys(stated))
        self.n = integer(len(stated[0].weights), "the number of voters", 1, MAX_VOTERS)
        if any(len(rule.weights) != self.n for rule in stated):
            raise MalformedCertificate("all rules must have the same number of weights")

    def is_won_by(self, coalition: Sequence[int]) -> bool:
        return _is_won(self.root, lambda rule: rule.is_met_by(coalition))

    @property
    def constant(self) -> bool | None:
        """A join never falls when one more rule is met, so the extremes of the rules bound it."""
        if _is_won(self.root, lambda rule: rule.is_met_by([w < 0 for w in rule.weights])):
            return True
        if not _is_won(self.root, lambda rule: rule.is_met_by([w > 0 for w in rule.weights])):
            return False
        return None

    def __str__(self) -> str:
        text = str(self.root)
        if len(text) > _LONGEST_TEXT:
            text = f"{text[:40]}... (SHA-256 {digest(text)})"
        return f"the {self.n}-voter game {text}, which is 1 where a coalition wins"


class _Minimum(BoundClaim[Game]):
    def verify_at_least(self, earlier: Sequence[Fact]) -> None:
        tag(self.evidence, "this evidence", "kind", ["coalitions"])
        record(self.evidence, "this evidence", ["kind", "winning", "losing"])
        winning, losing = self._coalitions("winning"), self._coalitions("losing")
        # If one plane sufficed, the game would be weighted. But the winners and the losers of a
        # trade have the same total weight, which cannot both reach their quotas and miss them.
        members = ([sum(votes) for votes in zip(*side, strict=True)] for side in (winning, losing))
        is_trade = len(winning) == len(losing) > 0 and next(members) == next(members)
        proved = 2 if is_trade else int(self._needs_a_plane(winning, losing))
        if self.value > proved:
            raise Rejected(f"the coalitions show that it is at least {proved}, not {self.value}")

    def _coalitions(self, key: str) -> list[list[int]]:
        listed = array(self.evidence[key], key)
        within_limit(len(listed), 8, f"the number of {key} coalitions")
        coalitions = [integers(entry, "a coalition", self.about.n) for entry in listed]
        for number, coalition in enumerate(coalitions, 1):
            if not set(coalition) <= {0, 1}:
                raise MalformedCertificate("a coalition has 0 or 1 for each voter")
            if self.about.is_won_by(coalition) != (key == "winning"):
                raise Rejected(f"coalition {number} of the {key} ones is not {key}")
        return coalitions

    def _needs_a_plane(self, winning: Sequence[object], losing: Sequence[object]) -> bool:
        return bool(winning and losing)

    def verify_at_most(self) -> None:
        if tag(self.evidence, "this evidence", "kind", ["rules", "constant"]) == "rules":
            self._verify_rules()
            needed = len(self.about.rules)
        else:
            record(self.evidence, "this evidence", ["kind"])
            if self.about.constant is None:
                raise Rejected("the extremes of the rules do not show that the game is constant")
            needed = self._for_a_constant()
        if needed > self.value:
            raise Rejected(f"the evidence shows that it is at most {needed}, not {self.value}")

    def _verify_rules(self) -> None:
        """Each rule is a plane without ties, and some rule differs at a required edge's ends."""
        record(self.evidence, "this evidence", ["kind"])

    def _for_a_constant(self) -> int:
        return 0


class GameCutNumber(_Minimum):
    def quantity(self) -> str:
        return "the cut number (fewest planes that cut every required edge)"


class GameWidth(_Minimum):
    def quantity(self) -> str:
        return "the width (fewest hidden units of a threshold network that computes it)"

    def _verify_rules(self) -> None:
        """The output unit is right for every set of rules that might be met."""
        rules = self.about.rules
        within_limit(len(rules), MAX_UNITS, "the number of rules under an output unit")
        fields = record(self.evidence, "this evidence", ["kind", "w", "b"])
        w, b = integers(fields["w"], "w", len(rules)), integer(fields["b"], "b")
        for code in product((False, True), repeat=len(rules)):
            is_on = sum(weight for weight, on in zip(w, code, strict=True) if on) + b > 0
            if is_on != _is_won(self.about.root, dict(zip(rules, code, strict=True)).__getitem__):
                raise Rejected(f"the output unit is wrong for the code {list(map(int, code))}")


class GameDimension(_Minimum):
    """An AND of no planes is 1 everywhere."""

    def quantity(self) -> str:
        return "the dimension (fewest planes that compute it under an AND)"

    def _needs_a_plane(self, winning: Sequence[object], losing: Sequence[object]) -> bool:
        return bool(losing)

    def _verify_rules(self) -> None:
        super()._verify_rules()
        if any(isinstance(node, Join) and not node.needs_all for node in _nodes(self.about.root)):
            raise Rejected("the game is no AND of its rules")

    def _for_a_constant(self) -> int:
        return 0 if self.about.constant else 1


_KINDS: dict[str, type[Claim[Game]]] = {
    "cut_number": GameCutNumber,
    "width": GameWidth,
    "dimension": GameDimension,
}


class GameFindings(Findings[Game]):
    kinds = _KINDS

    def __init__(self, document: Json, heartbeat: Callable[[], None]) -> None:
        record(document, "the certificate", ["format", "version", "game", "claims"], ["credit"])
        super().__init__(Game(document["game"]))

    def __str__(self) -> str:
        return f"For {self.about}: {in_words(self.facts)}."
