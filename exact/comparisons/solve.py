"""Deciding a comparison: each quantity is bounded only as far as the answer needs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NoReturn

from cubecut.exact.comparisons.bounding import Bounding
from cubecut.exact.comparisons.conjunctions import Conjunctions
from cubecut.exact.evidence.certify import Json, Verifier, function_json, own_evidence
from cubecut.exact.evidence.quantities import Bounds
from cubecut.exact.geometry.function import BooleanFunction
from cubecut.exact.linear.units import simplest_for_table
from cubecut.exact.sat.splitting import Workplace
from cubecut.proofs import Certificate
from cubecut.proofs.checker.certificate import FORMAT, VERSION
from cubecut.proofs.checker.comparisons.claims import read_compared
from cubecut.proofs.checker.comparisons.classes import FunctionClass
from cubecut.proofs.checker.comparisons.quantities import Range, truth_of
from cubecut.runtime import progress
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import GaveUp

_SECONDS_FOR_A_FIRST_TRY = 3
"""For one quantity of one function, so that a hard one hides no easy answer."""


@dataclass(frozen=True)
class Judged:
    """`finding` is the checker's statement, or if `truth` is None, how far it got."""

    truth: bool | None
    finding: str
    certificate: Certificate | None = None
    counterexample: BooleanFunction | None = None


def compare(
    subject: Json,
    functions: Sequence[BooleanFunction | None],
    deadline: Deadline,
    place: Workplace | None,
) -> Judged:
    """`subject` has the certificate's keys. Each quantity has its function, or None for f."""
    comparing = _Comparing(subject, functions, deadline, place)
    try:
        over = comparing.about.over
        return comparing.over_class(over) if over else comparing.alone()
    except GaveUp as reason:
        return Judged(None, "; ".join([f"{comparing.reached} ({reason})", *comparing.about.named]))


class _Comparing:
    def __init__(
        self,
        subject: Json,
        functions: Sequence[BooleanFunction | None],
        deadline: Deadline,
        place: Workplace | None,
    ) -> None:
        self.document = {"format": FORMAT, "version": VERSION} | subject
        self.deadline, self.place = deadline, place
        with own_evidence():
            self.about = read_compared(self.document, deadline.poll)
        self.given = {
            quantity: Bounding(quantity, function, function_json(function))
            for quantity, function in zip(self.about.quantities, functions, strict=True)
            if function
        }
        self.reached = "nothing is known"

    def alone(self) -> Judged:
        case = list(self.given.values())
        try:
            truth = self._settle(case, is_first_try=True)
            if truth is None:
                truth = self._settle(case, is_first_try=False)
        finally:
            self.reached = _ranges_in_words(case)
        if truth is None:
            self._give_up()
        return self._judged(truth, {})

    def over_class(self, over: FunctionClass) -> Judged:
        with own_evidence():
            tables = self.about.representatives
        conjunctions = Conjunctions(over, self.deadline)
        members: dict[int, Json] = {}
        cases: dict[int, list[Bounding]] = {}
        for is_first_try in (True, False):
            for table in self.deadline.polling(each for each in tables if each not in members):
                case = cases.pop(table, None) or self._case(over.n, table, conjunctions)
                with progress.listening(lambda *_: None):
                    truth = self._settle(case, is_first_try=is_first_try)
                if truth is False:
                    return self._refuted(over, table, case)
                if truth:
                    members[table] = self._member(case)
                else:
                    cases[table] = case
                self.reached = f"it holds in {len(members)} of {len(tables)} cases"
                progress.report(self.reached, len(members) / len(tables))
        if cases:
            table, case = next(iter(cases.items()))
            self.reached += f", and is open for f = {table:#x}, where {_ranges_in_words(case)}"
            self._give_up()
        self.reached = f"the evidence for all {len(tables)} cases is found, but not yet checked"
        progress.report("checking")
        return self._judged(True, {"members": [members[table] for table in tables]})

    def _case(self, n: int, table: int, conjunctions: Conjunctions) -> list[Bounding]:
        """A bounding for each quantity."""
        function = BooleanFunction(n, table)
        stated = {"n": n, "table": f"0x{table:0{max(1, (1 << n) // 4)}x}"}
        case = [
            self.given.get(quantity) or Bounding(quantity, function, stated)
            for quantity in self.about.quantities
        ]
        for bounding in self._of_f(case):
            if planes := conjunctions.planes_for(table, bounding.quantity.restriction):
                bounding.offer_conjunction(planes)
        return case

    def _of_f(self, case: list[Bounding]) -> list[Bounding]:
        return [bounding for bounding in case if bounding.quantity not in self.given]

    def _truth(self, case: list[Bounding]) -> bool | None:
        return truth_of(self.about.inequalities, [bounding.range for bounding in case])

    def _settle(self, case: list[Bounding], *, is_first_try: bool) -> bool | None:
        for position, bounding in enumerate(case):

            def enough(found: Range, position: int = position) -> bool:
                ranges = [each.range for each in case]
                ranges[position] = found
                return truth_of(self.about.inequalities, ranges) is not None

            unsettled = [each for each in case[position:] if each.range.lower != each.range.upper]
            share = self.deadline.share(1 / max(len(unsettled), 1))
            if is_first_try:
                share = share.within(_SECONDS_FOR_A_FIRST_TRY)
            try:
                bounding.tighten(enough, share, self.place)
            except GaveUp:
                self.deadline.poll()
        return self._truth(case)

    def _member(self, case: list[Bounding]) -> Json:
        """Without the lower bounds that the answer does not need, since they are the long ones."""
        truth, own = self._truth(case), self._of_f(case)
        for bounding in own if truth else ():
            lower, bounding.lower = bounding.lower, []
            if not self._truth(case):
                bounding.lower = lower
        return {"table": own[0].stated["table"], "bounds": [each.claims for each in own]}

    def _refuted(self, over: FunctionClass, table: int, case: list[Bounding]) -> Judged:
        fields: Json = {"member": self._member(case)}
        if over.name == "threshold":
            plane = simplest_for_table(over.n, table).plane
            fields["plane"] = plane.to_json()
        return self._judged(False, fields, BooleanFunction(over.n, table))

    def _judged(self, truth: bool, fields: Json, example: BooleanFunction | None = None) -> Judged:
        given = [bounding.claims for bounding in self.given.values()]
        claim = {"claim": "holds" if truth else "fails", "given": given} | fields
        certificate = Certificate(self.document | {"claims": [claim]})
        verifier = Verifier(certificate)
        verifier.accept(claim, self.deadline)
        return Judged(truth, verifier.statement, certificate, example)

    def _give_up(self) -> NoReturn:
        self.deadline.poll()
        raise GaveUp("no method at hand reaches further in its share of the time")


def _ranges_in_words(case: list[Bounding]) -> str:
    return " and ".join(f"{each.quantity} is {Bounds(*each.range)}" for each in case)
