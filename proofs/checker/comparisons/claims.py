"""The claims about a comparison: it holds, for the whole class if there is one, or it fails.

All evidence is claims of other subjects, which bound one quantity of one function.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from cubecut.proofs.checker.comparisons.classes import FunctionClass
from cubecut.proofs.checker.comparisons.quantities import (
    MEANINGS,
    Inequality,
    Quantity,
    Range,
    truth_of,
)
from cubecut.proofs.checker.fields import (
    Json,
    MalformedCertificate,
    Rejected,
    array,
    record,
    within_limit,
)
from cubecut.proofs.checker.findings import AtLeast, AtMost, Claim, Fact, Findings, in_words
from cubecut.proofs.checker.statement import Function

MAX_QUANTITIES = MAX_COMPARISONS = 8


@dataclass(frozen=True)
class Compared:
    quantities: list[Quantity]
    inequalities: list[Inequality]
    over: FunctionClass | None
    names: dict[Function, str]
    """Of the functions that quantities have of their own."""
    heartbeat: Callable[[], None]

    @property
    def named(self) -> list[str]:
        return [f"{name} is {function}" for function, name in self.names.items()]

    @property
    def of_f(self) -> list[Quantity]:
        return [quantity for quantity in self.quantities if quantity.function is None]

    @property
    def representatives(self) -> tuple[int, ...]:
        flips = not any(quantity.restriction.nonnegative for quantity in self.of_f)
        return self.over.representatives(flips=flips) if self.over else ()

    def __str__(self) -> str:
        return " and ".join(inequality.text(self.quantities) for inequality in self.inequalities)


class _Judgement(Claim[Compared]):
    """`given` has a list of claims for each quantity with a function of its own."""

    def __init__(self, about: Compared, fields: Json, keys: Sequence[str]) -> None:
        super().__init__(about, fields)
        self.fields = record(fields, "the claim", ["claim", "given", *keys])

    def _given(self) -> dict[Quantity, Range]:
        functions = {each: each.function for each in self.about.quantities if each.function}
        return self._ranges(functions, self.fields["given"])

    def _member(self, n: int, value: object) -> tuple[Function, dict[Quantity, Range]]:
        """Its `bounds` have a list of claims for each quantity of f."""
        member = record(value, "a member", ["table", "bounds"])
        stated = {"n": n, "table": member["table"]}
        function = Function.read(stated)
        try:
            return function, self._ranges(dict.fromkeys(self.about.of_f, stated), member["bounds"])
        except Rejected as rejection:
            raise Rejected(f"for {function}: {rejection}") from None

    def _ranges(self, functions: dict[Quantity, Json], value: object) -> dict[Quantity, Range]:
        lists = array(value, "the lists of claims", len(functions))
        return {
            quantity: quantity.proved(function, claims, self.about.heartbeat)
            for (quantity, function), claims in zip(functions.items(), lists, strict=True)
        }

    def _require(self, truth: bool, ranges: dict[Quantity, Range], place: str = "") -> None:
        ordered = [ranges[quantity] for quantity in self.about.quantities]
        if truth_of(self.about.inequalities, ordered) is not truth:
            goal = "prove" if truth else "refute"
            raise Rejected(f"{place}the bounds do not {goal} {self.about}{_since(ranges, ': ')}")


class Holds(_Judgement):
    def __init__(self, about: Compared, fields: Json) -> None:
        super().__init__(about, fields, ["members"] if about.over else [])

    def verify(self, earlier: Sequence[Fact]) -> Fact:
        about, given = self.about, self._given()
        if about.over is None:
            self._require(True, given)
            return Fact(f"It holds that {about}{_since(given)}")
        members, tables = array(self.fields["members"], "members"), about.representatives
        if len(members) != len(tables):
            raise Rejected(f"the class has {len(tables)} representatives, not {len(members)}")
        for table, member in zip(tables, members, strict=True):
            about.heartbeat()
            function, ranges = self._member(about.over.n, member)
            if function.ones != table:
                raise Rejected(f"the next representative is {table:#x}, not {function.ones:#x}")
            self._require(True, given | ranges, f"for {function}, ")
        cases = f"{len(tables)} cases, up to symmetries of the inputs"
        return Fact(f"For every {about.over} ({cases}), {about}")


class Fails(_Judgement):
    def __init__(self, about: Compared, fields: Json) -> None:
        keys = ["member"] if about.over else []
        if about.over and about.over.name == "threshold":
            keys.append("plane")
        super().__init__(about, fields, keys)

    def verify(self, earlier: Sequence[Fact]) -> Fact:
        about, given = self.about, self._given()
        if about.over is None:
            self._require(False, given)
            return Fact(f"It is false that {about}{_since(given)}")
        function, ranges = self._member(about.over.n, self.fields["member"])
        about.over.require_member(function.ones, self.fields.get("plane"))
        self._require(False, given | ranges)
        return Fact(
            f"Not every {about.over} has {about}: it fails for {function}{_since(ranges | given)}"
        )


def _since(ranges: dict[Quantity, Range], opening: str = ", since ") -> str:
    facts: list[Fact] = []
    for quantity, (lower, upper) in ranges.items():
        if lower or upper == 0:
            facts.append(AtLeast(str(quantity), lower))
        if upper is not None:
            facts.append(AtMost(str(quantity), upper))
    return opening + in_words(facts) if facts else ""


_KINDS: dict[str, type[Claim[Compared]]] = {"holds": Holds, "fails": Fails}


def read_compared(document: Json, heartbeat: Callable[[], None]) -> Compared:
    names: dict[Function, str] = {}
    quantities = [Quantity(each, names) for each in _some(document, "quantities", MAX_QUANTITIES)]
    comparisons = _some(document, "comparisons", MAX_COMPARISONS)
    inequalities = [Inequality.read(each, len(quantities)) for each in comparisons]
    over = FunctionClass.read(document["class"]) if "class" in document else None
    about = Compared(quantities, inequalities, over, names, heartbeat)
    if bool(about.of_f) != bool(over):
        raise MalformedCertificate("a class goes with a quantity that has no function of its own")
    return about


def _some(document: Json, key: str, most: int) -> list[Any]:
    entries = array(document[key], key)
    if not entries:
        raise MalformedCertificate(f"there are no {key}")
    within_limit(len(entries), most, f"the number of {key}")
    return entries


class ComparisonFindings(Findings[Compared]):
    kinds = _KINDS
    most_claims = 1

    def __init__(self, document: Json, heartbeat: Callable[[], None]) -> None:
        keys = ["format", "version", "quantities", "comparisons", "claims"]
        record(document, "the certificate", keys, ["class", "credit"])
        super().__init__(read_compared(document, heartbeat))

    def __str__(self) -> str:
        names = dict.fromkeys(quantity.name for quantity in self.about.quantities)
        meanings = [f"{name} is {MEANINGS[name]}" for name in names]
        return f"{in_words(self.facts)}. Here {'; '.join(self.about.named + meanings)}."
