"""The circuit of a network that is wrong somewhere.

It keeps the network's own answers. Rare errors come from the small terms of many units, so that may
take nearly all of them. Then it only keeps the count: it has no more errors than the network.
"""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np

from cubecut.exact.geometry.arrays import Floats, Signs
from cubecut.exact.geometry.cube import Flags
from cubecut.exact.network_proofs.branch_and_bound.costs import CALL, Budget, Costs
from cubecut.exact.network_proofs.branch_and_bound.forest import cost_of_listing
from cubecut.exact.network_proofs.circuits import greedy
from cubecut.exact.network_proofs.circuits.circuit import (
    Circuit,
    CircuitUnit,
    find_circuit,
    support_of,
)
from cubecut.exact.network_proofs.circuits.others import OtherCircuits, other_circuits
from cubecut.exact.network_proofs.circuits.trials import Sample, Trials
from cubecut.exact.network_proofs.errors import Errors, count_errors
from cubecut.exact.network_proofs.prover import Proof, Prover
from cubecut.exact.networks import readouts
from cubecut.exact.networks.parts import Part, heads_among, units_among
from cubecut.exact.targets.target import Target
from cubecut.runtime import progress
from cubecut.runtime.errors import GaveUp

_NEARLY_ALL, _SHARE_FOR_ANSWERS, _FEW_PARTS = 0.75, 0.3, 9
_COUNTS, _TRIES_ON_A_LISTING, _CORNERS_LEARNED = 3, 50, 128
_LISTINGS_FOR_OTHERS = 40
_VALUES_SAMPLED, _MOST_SAMPLED = 1 << 22, 1 << 16
_SMALL_MARGIN = 0.1
"""Of the median margin."""


def find_imperfect_circuit(
    prover: Prover, errors: Errors, ablation: str, work: float, work_for_others: float
) -> Circuit:
    """For a network with this exact count of `errors`. The search may take so much `work`."""
    network, target, deadline = prover.network, prover.target, prover.deadline
    answers = Target.answers_of(network, target)
    own = Prover(network, answers, deadline.share(_SHARE_FOR_ANSWERS), prover.notes)
    circuit = find_circuit(
        own,
        Proof("proved"),
        ablation,
        _SHARE_FOR_ANSWERS * work,
        is_thorough=len(network.parts) <= _FEW_PARTS,
        suspects=_some_of(errors),
        work_for_others=work_for_others,
    )
    circuit = replace(circuit, keeps="answers", errors=errors.lower, support=support_of(target))
    if len(circuit) <= _NEARLY_ALL * len(network.parts):
        return circuit
    trials = _TrialsByCount(prover, ablation, errors, (1 - _SHARE_FOR_ANSWERS) * work)
    by_count = trials.circuit()
    if by_count and len(by_count) < len(circuit):
        return replace(by_count, others=trials.others(work_for_others))
    return replace(circuit, is_finished=circuit.is_finished and trials.is_finished)


def _some_of(errors: Errors) -> Signs:
    """One corner from each of some faces, which may miss the domain."""
    faces = errors.faces[:: len(errors.faces) // _CORNERS_LEARNED + 1]
    return np.where(faces == 0, np.int8(-1), faces)


class _TrialsByCount(Trials):
    """Units suffice if they are wrong no more often than the network, first at known corners."""

    is_refuted_by_a_corner = False

    def __init__(self, prover: Prover, ablation: str, errors: Errors, work: float) -> None:
        super().__init__(prover, ablation)
        self.allowed, self.budget, self.work_for_a_count = errors.lower, Budget(work), work
        affordable = int(work / _TRIES_ON_A_LISTING / Costs.of(self.network).corner)
        if len(self.usual.corners) < errors.of <= affordable and prover.target.is_listable:
            self.usual = Sample(self, prover.target.corners())
        self.is_listed, self.is_finished = len(self.usual.corners) == errors.of, False
        self.counts, self.own_errors = dict[frozenset[Part], Errors](), dict[Sample, int]()
        self.learn(_some_of(errors))

    @cached_property
    def _large(self) -> Sample:
        count = min(_VALUES_SAMPLED // max(self.network.widths), _MOST_SAMPLED)
        return Sample(self, self.prover.target.sample(max(count, 1), np.random.default_rng(2)))

    def _margins(self, parts: Collection[Part]) -> Floats:
        values = self.outputs(parts, self._large)
        return readouts.margins(values, self.network.readout, self._large.wanted)

    @cached_property
    def _close_calls(self) -> tuple[float, int]:
        """A small margin, and at how many inputs of the large sample the network has less."""
        margins = self._margins(self.by_strength)
        small = max(_SMALL_MARGIN * float(np.median(margins)), 0)
        return small, int((margins <= small).sum())

    def _has_more_close_calls(self, parts: Collection[Part]) -> bool:
        """They foretell errors that are too rare for a sample, and so save a long count."""
        small, own = self._close_calls
        return bool((self._margins(parts) <= small).sum() > own)

    def _are_wrong(self, parts: Collection[Part], sample: Sample) -> Flags:
        values = self.outputs(parts, sample)
        return np.asarray(
            ~readouts.are_right(values, self.network.readout, sample.wanted).all(axis=1)
        )

    def may_suffice(self, parts: Collection[Part]) -> bool:
        for sample in (self.usual,) if self.is_listed else (self.hard, self.usual):
            if sample not in self.own_errors:
                self.own_errors[sample] = int(self._are_wrong(self.by_strength, sample).sum())
            if self._are_wrong(parts, sample).sum() > self.own_errors[sample]:
                return False
        return self.is_listed or not self._has_more_close_calls(parts)

    def is_circuit(self, parts: list[Part]) -> bool:
        if not self.may_suffice(parts):
            return False
        if len(parts) >= len(self.best):  # it is not worth a long count
            return self.is_listed
        if self.is_listed or self._count(parts).upper <= self.allowed:
            self.sufficient.append(list(parts))
        else:
            self.learn(_some_of(self._count(parts)))
        if not self.is_listed:
            listing = cost_of_listing(self.network, self.prover.target)
            self.spend(min(listing, self.work_for_a_count / _COUNTS) + 20 * CALL)
        return self.best == parts

    def certify(self, parts: list[Part], prover: Prover) -> None:
        if count_errors(prover, prover.deadline, parts, self.work_for_a_count).upper > self.allowed:
            raise GaveUp("they are not shown to make as few errors")

    def _count(self, parts: list[Part]) -> Errors:
        """With a prover of its own, so that its certificate has no claims about other trials."""
        key, whole = frozenset(parts), self.prover
        if key not in self.counts:
            progress.report(f"trying a circuit of {len(parts)} parts")
            own = Prover(whole.network, whole.target, whole.deadline, whole.notes)
            own.held = self.held
            self.counts[key] = count_errors(own, whole.deadline, parts, self.work_for_a_count)
        return self.counts[key]

    def others(self, work: float) -> OtherCircuits:
        """They are sought where a listing counts the errors of each, and that is quick."""
        listing = cost_of_listing(self.network, self.prover.target)
        if not self.is_listed or _LISTINGS_FOR_OTHERS * listing > work:
            return OtherCircuits(undecided=tuple(sorted(self.best)))
        return other_circuits(self, self.best, 0, work / 3)  # each try is a whole listing

    def circuit(self) -> Circuit | None:
        with suppress(GaveUp):
            greedy.thin_out(self)
            self.is_finished = True
        if not self.sufficient or (count := self._count(self.best)).upper > self.allowed:
            return None
        return Circuit(
            units=tuple(CircuitUnit(*unit) for unit in units_among(self.best)),
            heads=tuple(heads_among(self.best)),
            support=support_of(self.prover.target),
            margin=None,
            is_finished=self.is_finished,
            ablation="zero" if self.held is None else "mean",
            proof=Proof("proved", certificate=count.certificate, statement=count.statement),
            means=self.means,
            is_cut_short=not self.is_finished and self.prover.deadline.is_over,
            keeps="count",
            errors=count.upper,
        )
