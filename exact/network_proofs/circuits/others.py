"""Is a circuit the only one of its size, and which of its parts are in every circuit?

Switching a part off can mend a network as well as break it. So a network that is wrong without a
part may still hold a circuit without it, and only a search of all such sets shows that it does not.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

from cubecut.exact.network_proofs.branch_and_bound.costs import Budget
from cubecut.exact.network_proofs.circuits.searches import search_for
from cubecut.exact.network_proofs.circuits.trials import Trials
from cubecut.exact.network_proofs.prover import Proof
from cubecut.exact.networks.parts import Part, parts_json
from cubecut.proofs.checker.findings import Findings
from cubecut.proofs.checker.networks.subsets import Sets
from cubecut.runtime.errors import GaveUp

_MOST_CIRCUITS = Findings.most_claims - 2
_STRONGEST, _MOST_SWAPS, _MOST_DROPPED_SINGLY = 40, 200, 24

Parts = tuple[Part, ...]


@dataclass(frozen=True)
class OtherCircuits:
    """What is proved of the circuits beside one. A part is a `(layer, unit)`, or a `Head`.

    `is_only` says whether that one is the only circuit of its size, and is None if that is
    undecided. If it is not, `another` is one. Of its parts, those `in_every` are in every circuit
    of any size, each of the `avoidable` is missing from one of the `circuits`, and the rest are
    `undecided`. The `proof` has the claims, unless they follow from the circuit's own.
    """

    is_only: bool | None = None
    another: Parts | None = None
    in_every: Parts = ()
    avoidable: Parts = ()
    undecided: Parts = ()
    circuits: tuple[Parts, ...] = ()
    proof: Proof | None = None

    def to_json(self) -> dict[str, Any]:
        return {
            "only": self.is_only,
            "another": self.another and parts_json(self.another),
            "in_every": parts_json(self.in_every),
            "undecided": parts_json(self.undecided),
            "circuits": list(map(parts_json, self.circuits)),
            "statement": self.proof and self.proof.statement,
        }


def other_circuits(trials: Trials, kept: list[Part], lower: int, work: float) -> OtherCircuits:
    """For a circuit of these parts, where none has fewer than `lower`."""
    is_smallest = lower == len(kept)
    if not kept or (is_smallest and len(kept) == len(trials.by_strength)):
        return OtherCircuits(is_only=True, in_every=tuple(sorted(kept)))
    inquiry = _Inquiry(trials, kept)
    trials.budget = Budget(work / 3)
    with suppress(GaveUp):
        if is_smallest:
            inquiry.search_its_size()
    trials.budget = Budget(work / 6)
    with suppress(GaveUp):
        inquiry.swap_one_part()
    trials.budget = Budget(work / 2)
    with suppress(GaveUp):
        inquiry.do_without_many()
    if trials.is_refuted_by_a_corner:
        inquiry.do_without_each(work / 3)
    return inquiry.result()


class _Inquiry:
    """Its claims go into a certificate of their own, so that the verdict's stays quick to check."""

    def __init__(self, trials: Trials, kept: list[Part]) -> None:
        self.trials, self.search = trials, search_for(trials)
        self.prover = trials.prover.without_claims()
        self.kept, self.every = frozenset(kept), trials.by_strength
        self.outside = [part for part in self.every if part not in self.kept]
        self.open = [part for part in self.every if part in self.kept]
        """The parts that are in all circuits so far."""
        self.circuits: list[Parts] = []
        self.in_every: list[Part] = []
        self.is_only: bool | None = None if self.outside else True

    def _certify(self, parts: list[Part]) -> None:
        if len(self.prover.claims) >= _MOST_CIRCUITS:
            raise GaveUp("a certificate holds no more")
        self.trials.certify(parts, self.prover)
        self.circuits.append(tuple(sorted(parts)))
        self.open = [part for part in self.open if part in parts]
        if len(parts) == len(self.kept):
            self.is_only = False

    def search_its_size(self) -> None:
        """One that shares no part would settle both questions, so that is sought first."""
        sets = Sets(len(self.kept), but=self.kept)
        for pool in (self.outside[:_STRONGEST], self.every):
            if (found := self.search.circuit_among(sets, pool)) is not None:
                return self._certify(found)
        if self.prover.has_only(self.kept, self.search.evidence(sets)):
            self.is_only = True
        return None

    def swap_one_part(self) -> None:
        if self.is_only is not None:
            return
        swaps = ((old, new) for new in self.outside for old in self.open[::-1])
        for old, new in islice(swaps, _MOST_SWAPS):
            parts = [*(self.kept - {old}), new]
            if self.trials.is_circuit(parts):
                self._certify(parts)
                return

    def _all_but(self, dropped: list[Part]) -> list[Part]:
        unwanted = set(dropped)
        return [part for part in self.every if part not in unwanted]

    def do_without_many(self) -> None:
        """The whole network, less as many of the open parts as seem to be spare."""
        while self.open:
            candidates = map(self._all_but, self._spare_parts())
            if (found := next(filter(self.trials.is_circuit, candidates), None)) is None:
                return
            self._certify(found)

    def _spare_parts(self) -> Iterator[list[Part]]:
        """Guesses, of ever fewer."""
        yield self.open
        few = len(self.open) <= _MOST_DROPPED_SINGLY
        for stride in () if few else (2, 3, 4):
            yield from (self.open[first::stride] for first in range(stride))
        for _ in range(3):  # a guess that fails teaches a corner
            dropped: list[Part] = []
            for part in self.open[::-1]:
                if self.trials.may_suffice(self._all_but([*dropped, part])):
                    dropped.append(part)
            if not dropped:
                return
            yield dropped

    def do_without_each(self, work: float) -> None:
        """A hard part may take half of the work that is left, and no more."""
        needed, most = list[Part](), len(self.every) - 1
        for part in self.open:
            self.trials.budget = Budget(work / 2)
            with suppress(GaveUp):
                if part in self.open:
                    found = self.search.circuit_among(Sets(most, needed=(part,)), self.every)
                    if found is None:
                        needed.append(part)
                    else:
                        self._certify(found)
            work -= self.trials.budget.spent
            if work <= 0:
                break
        with suppress(GaveUp):
            sets = Sets(most, needed=tuple(needed))
            if needed and self.prover.has_in_every(needed, self.search.evidence(sets)):
                self.in_every = needed

    def result(self) -> OtherCircuits:
        of_its_size = (parts for parts in self.circuits if len(parts) == len(self.kept))
        return OtherCircuits(
            is_only=self.is_only,
            another=next(of_its_size, None),
            in_every=tuple(sorted(self.in_every)),
            avoidable=tuple(sorted(self.kept - set(self.open))),
            undecided=tuple(sorted(set(self.open) - set(self.in_every))),
            circuits=tuple(self.circuits),
            proof=self.prover.attested(Proof("proved")) if self.prover.claims else None,
        )
