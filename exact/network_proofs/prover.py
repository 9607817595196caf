"""Is a network right on every input? Both yes and no come from the checker."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from cubecut.exact.evidence.certify import Json, own_evidence
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.arrays import Signs
from cubecut.exact.geometry.coding import Coding
from cubecut.exact.network_proofs.branch_and_bound.branching import Question
from cubecut.exact.network_proofs.branch_and_bound.costs import SECOND, Budget
from cubecut.exact.network_proofs.branch_and_bound.forest import (
    Forest,
    branching_json,
    cost_of_listing,
)
from cubecut.exact.network_proofs.branch_and_bound.suspects import Wrong
from cubecut.exact.network_proofs.floats import inaccurate_curve
from cubecut.exact.network_proofs.statements import (
    held_json,
    layered_certificate,
    network_json,
    subject_json,
)
from cubecut.exact.networks.network import Held, Network
from cubecut.exact.networks.parts import Part, heads_among, units_among
from cubecut.exact.targets.oracles import Answers
from cubecut.exact.targets.target import Target
from cubecut.proofs import Certificate
from cubecut.proofs.checker.fields import Rejected
from cubecut.proofs.checker.networks.branching import LIST, SAME, Unproved
from cubecut.proofs.checker.networks.claims import LayeredFindings, rounded_down
from cubecut.proofs.checker.networks.counts import Ledger
from cubecut.proofs.checker.networks.judge import Judge
from cubecut.runtime import progress
from cubecut.runtime.compiled import one_thread
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import GaveUp

_LISTED_FOR_A_FORMAT = 2 * SECOND


@dataclass(frozen=True, repr=False)
class Proof:
    """`verdict` is ``proved``, ``refuted`` or ``undecided``, of being right on every input.

    It is about the stored weights in exact arithmetic. If proved, every output is at least `margin`
    on its right side. If refuted, the network is wrong at `counterexample`, a corner of -1/+1.
    Either way the checker has accepted `certificate`, whose `statement` this is. Otherwise `reason`
    says what stood in the way. `holds_in` lists the floating-point formats in which it is proved
    right too, in any order of summation.

    `input` is the counterexample as the network takes it, and `variables` gives it by variable.
    `failing` lists the outputs, from 1, that are wrong there, or that beat the right class.
    """

    verdict: str
    margin: Fraction | None = None
    counterexample: cube.Corner | None = None
    reason: str | None = None
    certificate: Certificate | None = None
    statement: str | None = None
    holds_in: tuple[str, ...] = ()
    input: tuple[int, ...] | None = None
    variables: Mapping[str, int] = field(default_factory=dict, hash=False)
    failing: tuple[int, ...] = ()

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    @property
    def margin_text(self) -> str | None:
        """Rounded down to three digits."""
        return None if self.margin is None else rounded_down(self.margin)

    def place(self, network: Network) -> str:
        """The counterexample, in the network's own coding."""
        assert self.counterexample
        return _in_words(self.counterexample, self.variables, network)

    def finding(self, network: Network, target: Target) -> str:
        if isinstance(target.oracle, Answers):
            return self._finding_of_two(network, target)
        if self.counterexample:
            return f"the {network.full_name} is wrong at {self.place(network)}, in exact arithmetic"
        if not self:
            return f"whether the {network.full_name} is right {target.everywhere}, as {self.reason}"
        margin = f", by a margin of at least {self.margin_text}" if self.margin else ""
        return f"the {network.full_name} is right {target.everywhere} in exact arithmetic{margin}"

    def _finding_of_two(self, network: Network, target: Target) -> str:
        both = f"the {network.full_name} and {target.name}"
        if self.counterexample:
            return f"{both} differ at {self.place(network)}, in exact arithmetic"
        if not self:
            return f"whether {both} agree {target.everywhere}, as {self.reason}"
        return f"{both} agree {target.everywhere} in exact arithmetic"

    def to_json(self) -> dict[str, Any]:
        margin = None if self.margin_text is None else Fraction(self.margin_text)
        return {
            "verdict": self.verdict,
            "margin": margin if margin is None else int(margin) if margin % 1 == 0 else str(margin),
            "counterexample": self.counterexample and list(self.counterexample),
            "input": self.input and list(self.input),
            "variables": dict(self.variables) or None,
            "failing": list(self.failing),
            "reason": self.reason,
            "statement": self.statement,
            "holds_in": list(self.holds_in),
        }

    def __repr__(self) -> str:
        return f"Proof({self.verdict})"


def _in_words(corner: Sequence[int], variables: Mapping[str, int], network: Network) -> str:
    if variables:
        return ", ".join(f"{name} = {value}" for name, value in variables.items())
    return "(" + ",".join(network.coding.texts(corner)) + ")"


class OwnFindings(LayeredFindings):
    """A count is known only once the checker has added it up, which it need not do twice."""

    known: tuple[Json, Ledger] | None = None

    def added_up(self, judge: Judge, evidence: Json) -> Ledger:
        if self.known and self.known[0] is evidence:
            return self.known[1]
        return super().added_up(judge, evidence)


class Prover:
    """Collects checked claims about one network, whose coding and readout are settled.

    `notes` go into its certificate, to say how the model was read.
    """

    def __init__(
        self,
        network: Network,
        target: Target,
        deadline: Deadline,
        notes: Sequence[str] = (),
        budget: Budget | None = None,
    ) -> None:
        self.network, self.target, self.deadline = network, target.reduced, deadline
        self.notes = notes
        self.claims: list[Json] = []
        self.budget = budget or Budget()
        """What the verdict has cost."""
        self.held: Held | None = None
        """What stands in for the units outside a circuit, unless that is 0."""

    @cached_property
    def _subject(self) -> Json:
        notes = {"notes": list(self.notes)} if self.notes else {}
        return (
            subject_json(self.target)
            | notes
            | {"network": network_json(self.network, self.deadline.poll)}
        )

    @cached_property
    def _findings(self) -> OwnFindings:
        with own_evidence():
            stated = self._certificate([])
            return self._checker(stated.document)

    def _certificate(self, claims: list[Json]) -> Certificate:
        return layered_certificate(self.target, self._subject, claims)

    def _checker(self, document: Json) -> OwnFindings:
        return OwnFindings(document, lambda: self.deadline.poll())

    def _forest(self, question: Question, parts: Collection[Part] | None) -> Forest:
        return Forest(question)

    @property
    def judge(self) -> Judge:
        return self._findings.judge

    @one_thread()
    @np.errstate(all="ignore")
    def decide(self, suspects: Signs | None = None) -> Proof:
        """`suspects` are corners to try first."""
        if not self.network.is_provable:
            return Proof("undecided", reason=self.network.why_unprovable)
        try:
            try:
                question = self.question(None, self.budget)
                if suspects is not None:
                    question.suspects.margins(suspects)
                return self.attested(Proof("proved", self._certified(question, None)))
            except Wrong as wrong:
                return self._refuted(wrong.corner)
        except GaveUp as reason:
            return Proof("undecided", reason=str(reason))

    def attested(self, proof: Proof) -> Proof:
        """With a certificate of all that has been checked so far."""
        certificate = self._certificate(list(self.claims))
        return replace(proof, certificate=certificate, statement=str(self._findings))

    def _refuted(self, corner: Signs) -> Proof:
        as_taken = self.network.coding.rows(corner[None])[0].astype(int).tolist()
        self._accept({"claim": "wrong", "input": as_taken})
        proof = Proof("refuted", counterexample=tuple(corner.tolist()), input=tuple(as_taken))
        failing = tuple((np.flatnonzero(self.judge.at(corner[None]).fails[0]) + 1).tolist())
        variables = self.target.by_variable(corner.tolist())
        return self.attested(replace(proof, variables=variables, failing=failing))

    @property
    def _ablation(self) -> Json:
        return {} if self.held is None else {"held": held_json(self.network, self.held)}

    def _scope(self, parts: Collection[Part] | None) -> Json:
        if parts is None:
            return {}
        named = {"units": list(map(list, units_among(parts)))}
        if self.network.attention_heads:
            named["heads"] = [[each.layer, each.head] for each in heads_among(parts)]
        return named | self._ablation

    def counts(self, parts: Collection[Part] | None, evidence: Json, ledger: Ledger) -> None:
        """Claim what the checker has added up from this evidence."""
        *by_output, in_all = ledger.bounds()
        claim = {"claim": "errors", **self._scope(parts), "in_all": in_all, "by_output": by_output}
        self._findings.known = evidence, ledger
        self._accept(claim | {"evidence": evidence})
        self._findings.known = None

    def needs(self, count: int, evidence: Json) -> bool:
        """Does the checker accept that no circuit has fewer units?"""
        claim = {"claim": "needs", "at_least": count, **self._ablation, "evidence": evidence}
        return self._offer(claim)

    def has_only(self, parts: Collection[Part], evidence: Json) -> bool:
        """Does it accept that no other circuit is as small as these parts?"""
        return self._offer({"claim": "only", **self._scope(parts), "evidence": evidence})

    def has_in_every(self, parts: Collection[Part], evidence: Json) -> bool:
        """Does it accept that every circuit has all these parts?"""
        return self._offer({"claim": "in_every", **self._scope(parts), "evidence": evidence})

    def without_claims(self) -> "Prover":
        """About the same network, which it need not read again, for another certificate."""
        findings, fresh = copy(self._findings), copy(self)
        findings.facts, findings.kinds_proved = [], set()
        fresh.claims, fresh._findings = [], findings
        return fresh

    def question(self, parts: Collection[Part] | None, budget: Budget) -> Question:
        """About the network, or about these of its hidden units alone."""
        network, judge = self.network, self.judge
        if parts is not None:
            network, stated = network.only(parts, self.held), self._ablation.get("held")
            held = None if stated is None else judge.network.read_held(stated)
            judge = Judge(judge.network.only(parts, held), judge.target, judge.domain)
        return Question(network.in_coding(Coding.SIGNS), self.target, judge, budget)

    @np.errstate(all="ignore")
    def require_plausible(self, parts: Collection[Part] | None, budget: Budget) -> None:
        """That doubles find it right, which proves nothing. Raises `Wrong` or `GaveUp`."""
        forest = Forest(self.question(parts, budget))
        forest.grow(self.deadline)
        forest.score_listed_faces(self.deadline)

    @np.errstate(all="ignore")
    def certify(self, parts: Collection[Part]) -> Fraction | None:
        """Have the checker accept that these units are right, and give their margin."""
        return self._certified(self.question(parts, Budget()), parts)

    def _certified(self, question: Question, parts: Collection[Part] | None) -> Fraction | None:
        forest = self._forest(question, parts)
        forest.grow(self.deadline)
        forest.widen_margin(self.deadline)
        progress.report("checking the proof")
        try:
            self._accept({"claim": "right", **self._scope(parts), "evidence": forest.evidence()})
        except Unproved as failure:
            face = np.array(failure.face, np.int8)
            if face.all() and question.are_wrong(face[None]).any():
                raise Wrong(face) from None
            if face.all():
                place = _in_words(failure.face, self.target.by_variable(failure.face), self.network)
                raise GaveUp(f"at {place}, an output is too near its threshold") from None
            if question.is_wary:
                raise GaveUp(f"the exact bounds are too wide where {failure.place}") from None
            return self._certified(replace(question, is_wary=True), parts)  # doubles have erred
        return self._findings.margin

    def holds_in(self, name: str, last_function: str | None) -> bool:
        """For a network that is proved right: is it proved right in this format too?

        Mostly its margin outweighs all rounding. Otherwise its tree or a listing may bear it.
        """
        if inaccurate_curve(self.network, name):
            return False
        first, listed = self.claims[0]["evidence"], branching_json([[LIST]])
        attempts = [{"kind": "margin"}]
        is_quick = cost_of_listing(self.network, self.target) < _LISTED_FOR_A_FORMAT
        if first != SAME and (first != listed or is_quick):
            attempts.append(first)
        if first != listed and is_quick:
            attempts.append(listed)
        claim = {"claim": "right_in", "format": name}
        if last_function:
            claim["then"] = last_function
        return any(self._offer(claim | {"evidence": evidence}) for evidence in attempts)

    def _offer(self, claim: Json) -> bool:
        """For a claim that the checker may well reject."""
        with suppress(Rejected), own_evidence(Rejected):
            self._findings.verify(claim)
            self.claims.append(claim)
            return True
        return False

    def _accept(self, claim: Json) -> None:
        with own_evidence(Unproved):
            self._findings.verify(claim)
        self.claims.append(claim)
