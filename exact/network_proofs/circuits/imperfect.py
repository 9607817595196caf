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
from cubecut.exact.network_proofs.circuits.trials import Sample, Trials
from cubecut.exact.network_proofs.errors import Errors, count_errors
from cubecut.exact.network_proofs.prover import Proof, Prover
from cubecut.exact.networks import readouts
from cubecut.exact.networks.network import Unit
from cubecut.exact.targets.target import Target
from cubecut.runtime import progress
from cubecut.runtime.errors import GaveUp

_NEARLY_ALL, _SHARE_FOR_ANSWERS = 0.75, 0.3
_COUNTS, _TRIES_ON_A_LISTING, _CORNERS_LEARNED = 3, 50, 128
_VALUES_SAMPLED, _MOST_SAMPLED = 1 << 22, 1 << 16
_SMALL_MARGIN = 0.1
"""Of the median margin."""


def find_imperfect_circuit(prover: Prover, errors: Errors, ablation: str, work: float) -> Circuit:
    """For a network with this exact count of `errors`. The search may take so much `work`."""
    network, target, deadline = prover.network, prover.target, prover.deadline
    answers = Target.answers_of(network, target)
    own = Prover(network, answers, deadline.share(_SHARE_FOR_ANSWERS), prover.notes)
    circuit = find_circuit(
        own,
        Proof("proved"),
        ablation,
        _SHARE_FOR_ANSWERS * work,
        is_thorough=False,
        suspects=_some_of(errors),
    )
    circuit = replace(circuit, keeps="answers", errors=errors.lower, support=support_of(target))
    if len(circuit) <= _NEARLY_ALL * len(network.hidden_units):
        return circuit
    trials = _TrialsByCount(prover, ablation, errors, (1 - _SHARE_FOR_ANSWERS) * work)
    by_count = trials.circuit()
    if by_count and len(by_count) < len(circuit):
        return by_count
    return replace(circuit, is_finished=circuit.is_finished and trials.is_finished)


def _some_of(errors: Errors) -> Signs:
    """One corner from each of some faces, which may miss the domain."""
    faces = errors.faces[:: len(errors.faces) // _CORNERS_LEARNED + 1]
    return np.where(faces == 0, np.int8(-1), faces)


class _TrialsByCount(Trials):
    """Units suffice if they are wrong no more often than the network, first at known corners."""

    def __init__(self, prover: Prover, ablation: str, errors: Errors, work: float) -> None:
        super().__init__(prover, ablation)
        self.allowed, self.budget, self.work_for_a_count = errors.lower, Budget(work), work
        affordable = int(work / _TRIES_ON_A_LISTING / Costs.of(self.network).corner)
        if len(self.usual.corners) < errors.of <= affordable and prover.target.is_listable:
            self.usual = Sample(self, prover.target.corners())
        self.is_listed, self.is_finished = len(self.usual.corners) == errors.of, False
        self.counts, self.own_errors = dict[frozenset[Unit], Errors](), dict[Sample, int]()
        self.learn(_some_of(errors))

    @cached_property
    def _large(self) -> Sample:
        count = min(_VALUES_SAMPLED // max(self.network.widths), _MOST_SAMPLED)
        return Sample(self, self.prover.target.sample(max(count, 1), np.random.default_rng(2)))

    def _margins(self, units: Collection[Unit]) -> Floats:
        values = self.outputs(units, self._large)
        return readouts.margins(values, self.network.readout, self._large.wanted)

    @cached_property
    def _close_calls(self) -> tuple[float, int]:
        """A small margin, and at how many inputs of the large sample the network has less."""
        margins = self._margins(self.by_strength)
        small = max(_SMALL_MARGIN * float(np.median(margins)), 0)
        return small, int((margins <= small).sum())

    def _has_more_close_calls(self, units: Collection[Unit]) -> bool:
        """They foretell errors that are too rare for a sample, and so save a long count."""
        small, own = self._close_calls
        return bool((self._margins(units) <= small).sum() > own)

    def _are_wrong(self, units: Collection[Unit], sample: Sample) -> Flags:
        values = self.outputs(units, sample)
        return np.asarray(
            ~readouts.are_right(values, self.network.readout, sample.wanted).all(axis=1)
        )

    def may_suffice(self, units: Collection[Unit]) -> bool:
        for sample in (self.usual,) if self.is_listed else (self.hard, self.usual):
            if sample not in self.own_errors:
                self.own_errors[sample] = int(self._are_wrong(self.by_strength, sample).sum())
            if self._are_wrong(units, sample).sum() > self.own_errors[sample]:
                return False
        return self.is_listed or not self._has_more_close_calls(units)

    def suffice(self, units: list[Unit]) -> bool:
        if not self.may_suffice(units):
            return False
        if len(units) >= len(self.best):
            return True
        if self.is_listed or self._count(units).upper <= self.allowed:
            self.sufficient.append(list(units))
        else:
            self.learn(_some_of(self._count(units)))
        if not self.is_listed:
            listing = cost_of_listing(self.network, self.prover.target)
            self.spend(min(listing, self.work_for_a_count / _COUNTS) + 20 * CALL)
        return self.best == units

    def _count(self, units: list[Unit]) -> Errors:
        """With a prover of its own, so that its certificate has no claims about other trials."""
        key, whole = frozenset(units), self.prover
        if key not in self.counts:
            progress.report(f"trying a circuit of {len(units)} units")
            own = Prover(whole.network, whole.target, whole.deadline, whole.notes)
            own.held = self.held
            self.counts[key] = count_errors(own, whole.deadline, units, self.work_for_a_count)
        return self.counts[key]

    def circuit(self) -> Circuit | None:
        with suppress(GaveUp):
            greedy.thin_out(self)
            self.is_finished = True
        if not self.sufficient or (count := self._count(self.best)).upper > self.allowed:
            return None
        return Circuit(
            units=tuple(CircuitUnit(*unit) for unit in sorted(self.best)),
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
