"""The best of a search so far, counted exactly, and what the search returns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from cubecut.exact import certify
from cubecut.exact.certify import Json
from cubecut.exact.cuts import count_cuts
from cubecut.exact.function import BooleanFunction
from cubecut.exact.network import ThresholdNetwork
from cubecut.exact.plane import Plane
from cubecut.exact.searching import polish
from cubecut.exact.searching.expedition import Find, Quest
from cubecut.exact.searching.reduction import Reduction
from cubecut.exact.solving.ledger import CUT, WIDTH
from cubecut.exact.solving.most_edges import MOST
from cubecut.proofs import Certificate, check
from cubecut.runtime.table import Table, Tabular


@dataclass(frozen=True, repr=False)
class Search(Tabular):
    """The best planes found, and what the checker has confirmed of them (`statement`).

    `outcome` is ``reached`` (the goal; without one, everything), ``impossible`` (proved, for the
    named blocks if there are any) or ``missed``. `stopped` says why it was missed. In a search for
    a network, `network` is the best one found, even if it is right only at `corners_right` corners.
    """

    function: BooleanFunction
    k: int
    outcome: str
    stopped: str | None
    planes: tuple[Plane, ...]
    edges_cut: int
    network: ThresholdNetwork | None
    corners_right: int | None
    found_with: str
    certificate: Certificate
    statement: str

    def table(self) -> Table:
        return count_cuts(self.planes, self.function).table()

    def to_json(self) -> dict[str, Any]:
        return {
            "function": self.function.to_json(),
            "n": self.function.n,
            "k": self.k,
            "outcome": self.outcome,
            "why_missed": self.stopped,
            "edges_cut": self.edges_cut,
            "edges_required": self.function.edges_required,
            "planes": [plane.to_json() for plane in self.planes],
            "network": self.network.to_json() if self.network else None,
            "corners_right": self.corners_right,
            "found_with": self.found_with,
            "statement": self.statement,
        }

    def __repr__(self) -> str:
        edges = f"{self.edges_cut} of {self.function.edges_required} edges"
        return f"Search({self.function.label}, k={self.k}: {edges}, {self.outcome})"


class Record:
    """Each improvement is checked and written to `out` at once, so that no crash can lose it."""

    def __init__(self, quest: Quest, out: Path | None) -> None:
        self.quest, self._out = quest, out
        self.worth = -1
        self._planes: Sequence[Plane] = ()
        self._network: ThresholdNetwork | None = None
        self._found_with = ""
        self._obeyed: Reduction | None = None
        self._refutations: list[Json] = []

    def offer(
        self,
        planes: Sequence[Plane],
        network: ThresholdNetwork | None,
        found_with: str,
        obeyed: Reduction | None = None,
    ) -> None:
        """Planes that come with a reduction that they `obeyed` get small weights at the end."""
        if (worth := self._count(planes, network)) > self.worth:
            self.worth, self._planes, self._network = worth, planes, network
            self._found_with, self._obeyed = found_with, obeyed
            if self._out:
                certify.save_certificate(certify.checked(self._certificate([])), self._out)

    def offer_find(self, find: Find) -> None:
        if find.worth > self.worth:
            planes = polish.planes_of(find)
            network = polish.network_of(find, planes) if find.vote else None
            self.offer(planes, network, str(find.reduction), find.reduction)

    def rule_out(self, quantity: str, sizes: Sequence[int], evidence: Json) -> None:
        k = self.quest.k
        if max(sizes) > 1:
            claim = {"claim": "too_few_in_blocks", "for": quantity, "k": k, "blocks": list(sizes)}
            self._refutations = [claim | {"evidence": evidence}]
            return
        self._refutations = [certify.at_least(quantity, k + 1, evidence)]
        if self.quest.network and quantity == CUT:
            self._refutations.append(certify.at_least(WIDTH, k + 1, {"kind": "cut_number"}))

    def finish(self, stopped: str | None) -> Search:
        """Make the weights small, count again, and check."""
        quest, function = self.quest, self.quest.function
        if self._obeyed:
            self._planes = polish.small_planes(self._planes, self._obeyed)
            self._network = self._network and replace(self._network, planes=self._planes)
            self.worth = self._count(self._planes, self._network)
        certificate = self._certificate(self._refutations)
        verdict = check(certificate)
        if not verdict.statement:
            raise RuntimeError(f"cubecut's checker rejected cubecut's own find: {verdict.reason}")
        if self._out:
            certify.save_certificate(certificate, self._out)
        is_reached = self.worth >= quest.goal
        outcome = "reached" if is_reached else "impossible" if self._refutations else "missed"
        return Search(
            function,
            quest.k,
            outcome,
            stopped if outcome == "missed" else None,
            tuple(self._planes),
            count_cuts(self._planes, function).edges_cut,
            self._network,
            self.worth if self._network else None,
            self._found_with,
            certificate,
            verdict.statement,
        )

    def _count(self, planes: Sequence[Plane], network: ThresholdNetwork | None) -> int:
        function = self.quest.function
        if network:
            return (function.specified ^ network.mistakes(function)).bit_count()
        return count_cuts(planes, function).edges_cut

    def _certificate(self, refutations: list[Json]) -> Certificate:
        function, network = self.quest.function, self._network
        planes = certify.planes_evidence(self._planes)
        if network and self.worth == self.quest.goal:
            claims = [certify.at_most(WIDTH, network.width, certify.network_evidence(network))]
        elif network:
            right = {"claim": "network_right", "network": network.to_json(), "corners": self.worth}
            claims = [] if refutations else [right]
        elif self.worth == function.edges_required:
            claims = [certify.at_most(CUT, len(self._planes), planes)]
        else:
            claims = [certify.at_least(MOST, self.worth, planes, k=self.quest.k)]
        return certify.certificate(function, refutations + claims)
