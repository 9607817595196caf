"""Is a network right on every input? Both yes and no come from the checker."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, cached_property
from typing import Any

import numpy as np

from cubecut.exact.bounds.certify import Json, own_evidence
from cubecut.exact.model import cube
from cubecut.exact.model.coding import Coding
from cubecut.exact.networks.domains import Signs
from cubecut.exact.networks.layered import LayeredNetwork, Unit
from cubecut.exact.networks.targets import Target
from cubecut.exact.proving.branching import (
    MAX_NODES,
    Node,
    Tree,
    Wrong,
    is_cheap_to_list,
)
from cubecut.exact.proving.relaxation import Relaxer, rounding_errors
from cubecut.exact.proving.statements import layered_certificate, network_json
from cubecut.proofs import Certificate
from cubecut.proofs.checker.evidence.branching import LIST, Judge, Unproved
from cubecut.proofs.checker.layered import LayeredFindings, rounded_down
from cubecut.proofs.checker.networks.faces import Hints
from cubecut.proofs.checker.networks.network import MAX_PRECISION
from cubecut.runtime import progress
from cubecut.runtime.compiled import one_thread
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import GaveUp

_PRECISIONS = (48, MAX_PRECISION)


@dataclass(frozen=True, repr=False)
class Proof:
    """`verdict` is ``proved``, ``refuted`` or ``undecided``, of being right on every input.

    It is about the stored weights in exact arithmetic. If proved, every output is at least `margin`
    on its right side. If refuted, the network is wrong at `counterexample`, a corner of -1/+1.
    Either way the checker has accepted `certificate`, whose `statement` this is. Otherwise `reason`
    says what stood in the way.
    """

    verdict: str
    margin: Fraction | None = None
    counterexample: cube.Corner | None = None
    reason: str | None = None
    certificate: Certificate | None = None
    statement: str | None = None

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    @property
    def margin_text(self) -> str | None:
        """Rounded down to three digits."""
        return None if self.margin is None else rounded_down(self.margin)

    def place(self, network: LayeredNetwork) -> str:
        """The counterexample, in the network's own coding."""
        assert self.counterexample
        return "(" + ",".join(network.coding.texts(self.counterexample)) + ")"

    def finding(self, network: LayeredNetwork, target: Target) -> str:
        if self.counterexample:
            return f"the {network} network is wrong at {self.place(network)}"
        if not self:
            return f"whether the {network} network is right {target.everywhere}, as {self.reason}"
        margin = f", by a margin of at least {self.margin_text}" if self.margin else ""
        return f"the {network} network is right {target.everywhere}{margin}"

    def to_json(self) -> dict[str, Any]:
        margin = None if self.margin_text is None else Fraction(self.margin_text)
        return {
            "verdict": self.verdict,
            "margin": margin if margin is None else int(margin) if margin % 1 == 0 else str(margin),
            "counterexample": self.counterexample and list(self.counterexample),
            "reason": self.reason,
            "statement": self.statement,
        }

    def __repr__(self) -> str:
        return f"Proof({self.verdict})"


class Prover:
    """Collects checked claims about one network, whose coding and readout are settled."""

    def __init__(self, network: LayeredNetwork, target: Target, deadline: Deadline) -> None:
        self.network, self.target, self.deadline = network, target.reduced, deadline
        self.claims: list[Json] = []
        self._judge = cache(self._new_judge)

    @cached_property
    def _subject(self) -> Json:
        return {"network": network_json(self.network)}

    @cached_property
    def _findings(self) -> LayeredFindings:
        with own_evidence():
            stated = layered_certificate(self.target, self._subject, [])
            return LayeredFindings(stated.document, lambda: self.deadline.poll())

    @one_thread()
    def decide(self, suspects: Sequence[Signs] = ()) -> Proof:
        """`suspects` are corners that seem to be wrong."""
        if not self.network.is_provable:
            kinds = " and ".join(self.network.activations)
            return Proof("undecided", reason=f"there are no proofs for {kinds} units")
        try:
            for corner in suspects:
                if self.is_wrong(corner):
                    raise Wrong(corner)
            return self.attested(Proof("proved", self.certify(None)))
        except GaveUp as reason:
            return Proof("undecided", reason=str(reason))
        except Wrong as wrong:
            return self._refuted(wrong.corner)

    def attested(self, proof: Proof) -> Proof:
        """With a certificate of all that has been checked so far."""
        certificate = layered_certificate(self.target, self._subject, list(self.claims))
        return replace(proof, certificate=certificate, statement=str(self._findings))

    def _refuted(self, corner: Signs) -> Proof:
        x = corner.tolist()
        precision = next(p for p in self._precisions if self._judge(None, p).is_wrong_at(x))
        self._accept({"claim": "wrong", "input": x, "precision": precision})
        return self.attested(Proof("refuted", counterexample=tuple(x)))

    @property
    def _precisions(self) -> tuple[int, ...]:
        is_enclosed = any(layer.operation.is_smooth for layer in self.network.layers)
        return _PRECISIONS if is_enclosed else (1,)

    def _new_judge(self, units: frozenset[Unit] | None, precision: int) -> Judge:
        found = self._findings
        network = found.network if units is None else found.network.only(units)
        with own_evidence():
            return Judge(network, found.target, precision, found.heartbeat)

    def is_wrong(
        self, corner: Signs, units: frozenset[Unit] | None = None, output: int | None = None
    ) -> bool:
        x = corner.tolist()
        return any(self._judge(units, p).is_wrong_at(x, output) for p in self._precisions)

    def trees(
        self, units: Collection[Unit] | None, *, exact: bool = True, most_nodes: int = MAX_NODES
    ) -> list[Tree]:
        """Trees that seem to hold, for the network or for these units alone.

        Raises `Wrong` or `GaveUp`. Unless `exact`, doubles have the last word on a wrong corner.
        """
        kept = None if units is None else frozenset(units)
        network = self.network if kept is None else self.network.only(kept)
        relaxer = Relaxer(network.in_coding(Coding.SIGNS), self.target.domain)
        count = self.network.outputs
        is_dense = self.target.n - len(self.target.positions) <= 3 and self.target.n <= 16
        together = is_cheap_to_list(relaxer) or is_dense or count == 1
        tolerance = float(rounding_errors(relaxer.network)[-1].max())
        found = []
        for asked in np.ones((1, count), bool) if together else np.eye(count, dtype=bool):
            found.append(
                Tree(
                    relaxer,
                    self.target,
                    asked,
                    tolerance,
                    lambda corner: not exact or self.is_wrong(corner, kept),
                )
            )
        for budget in (min(64, most_nodes), most_nodes):  # a hard output must not hide a wrong one
            for tree in found:
                try:
                    tree.finish(self.deadline, budget)
                except GaveUp:
                    if budget == most_nodes or self.deadline.is_over:
                        raise
        return found

    def certify(self, units: Collection[Unit] | None) -> Fraction | None:
        """Have the checker accept that it is right, and give the margin."""
        trees = self.trees(units)
        for tree in trees:
            tree.widen_margin(self.deadline)
        progress.report("checking the proof")
        least = max(min(tree.bound for tree in trees), 1e-15)
        error = rounding_errors(trees[0].relaxer.network, 0, 1)[-1].max()
        precision = min(max(math.ceil(math.log2(1 + error / least)) + 6, 8), 64)
        precision = min(precision, self._precisions[-1])
        try:
            self._accept(_claim(units, precision, trees))
        except Unproved:
            kept = None if units is None else frozenset(units)
            needed = [self._mend(trees, i, kept) for i in range(len(trees))]
            self._accept(_claim(units, max(needed), trees))
        return self._findings.margin

    def _accept(self, claim: Json) -> None:
        with own_evidence(Unproved):
            self._findings.verify(claim)
        self.claims.append(claim)

    def _mend(self, trees: list[Tree], number: int, units: frozenset[Unit] | None) -> int:
        """Where doubles were mistaken, ask the checker leaf by leaf. Gives the precision."""
        tree, precision = trees[number], self._precisions[0]
        waiting = [node for node in tree.root.preorder() if not node.children]
        while waiting:
            node, judge = waiting.pop(), self._judge(units, precision)
            asked = judge.conditions if len(trees) == 1 else judge.by_output[number]
            try:
                judge.margin(node.face.tolist(), node.step, asked)
            except Unproved as failure:
                corner = np.array(failure.face, np.int8)
                if node.step != LIST:
                    node.has_tried_squares = True
                    tree.refine(node)
                elif self.is_wrong(corner, units):
                    raise Wrong(corner) from None
                elif precision < self._precisions[-1]:
                    precision = self._precisions[-1]
                    waiting = [other for other in tree.root.preorder() if not other.children]
                    continue
                else:
                    place = cube.corner_text(failure.face)
                    raise GaveUp(f"at {place}, an output is too near its threshold") from None
                waiting += node.children or [node]
        return precision


def _entry(node: Node) -> Any:
    return node.step._asdict() if isinstance(node.step, Hints) else node.step


def _claim(units: Collection[Unit] | None, precision: int, trees: list[Tree]) -> Json:
    entries = [[_entry(node) for node in tree.root.preorder()] for tree in trees]
    scope = {} if units is None else {"units": list(map(list, sorted(units)))}
    evidence = {"kind": "branching", "precision": precision, "trees": entries}
    return {"claim": "right", **scope, "evidence": evidence}
