"""Is one of some sets of parts a circuit? A search finds one, or has evidence that none is."""

from abc import ABC, abstractmethod

import numpy as np

from cubecut.exact.evidence.certify import Json
from cubecut.exact.geometry.arrays import Floats, Signs
from cubecut.exact.network_proofs.branch_and_bound.costs import CALL
from cubecut.exact.network_proofs.circuits.trials import Sample, Trials
from cubecut.exact.network_proofs.statements import in_hex
from cubecut.exact.networks.parts import Part
from cubecut.proofs.checker.networks import subsets
from cubecut.proofs.checker.networks.demands import Demands
from cubecut.proofs.checker.networks.subsets import Sets
from cubecut.runtime.errors import GaveUp

_TRIED_AT_ONCE, _WORK_OF_AN_ENTRY = 8, 3
_MOST_SETS, _MOST_WEIGHTS_CHECKED = 1 << 9, 1 << 25
_IN_DOUBT = "some parts are neither proved right nor shown to be wrong"


class SearchOfSets(ABC):
    def __init__(self, trials: Trials) -> None:
        self.trials = trials

    @abstractmethod
    def circuit_among(self, sets: Sets, pool: list[Part]) -> list[Part] | None:
        """One that has only parts of the pool. Raises `GaveUp` if that stays open."""

    @abstractmethod
    def evidence(self, sets: Sets) -> Json:
        """Once no circuit was found among them, with all parts in the pool."""


def search_for(trials: Trials) -> SearchOfSets:
    return _BySums(trials) if trials.adds_up else _OneByOne(trials)


def may_find_the_smallest(trials: Trials) -> bool:
    """Can a search go through all sets that are smaller than the best?"""
    return trials.adds_up or _are_few(trials, Sets(len(trials.best) - 1), len(trials.by_strength))


def _are_few(trials: Trials, sets: Sets, parts: int) -> bool:
    most = min(_MOST_SETS, _MOST_WEIGHTS_CHECKED // trials.network.size)
    return min(sets.most, parts) <= most.bit_length() and sets.searched(parts) <= most


def evidence_at(kind: str, corners: list[Signs], columns: list[int] | None = None) -> Json:
    evidence = {"kind": kind, "corners": [in_hex(corner > 0) for corner in corners]}
    return evidence if columns is None else evidence | {"outputs": [k + 1 for k in columns]}


class _OneByOne(SearchOfSets):
    """For any network, and few sets. It keeps a corner at which each is wrong."""

    def __init__(self, trials: Trials) -> None:
        super().__init__(trials)
        self.corners: dict[frozenset[Part], Signs] = {}

    def circuit_among(self, sets: Sets, pool: list[Part]) -> list[Part] | None:
        trials = self.trials
        if not _are_few(trials, sets, len(pool)):
            raise GaveUp("there are too many sets")
        for chosen in (each for each in sets.among(pool) if each not in self.corners):
            parts = [part for part in pool if part in chosen]
            corner = trials.worst_corner(parts)
            if corner is None:
                if trials.is_circuit(parts):
                    return parts
                corner = trials.worst_corner(parts)
            if corner is None:
                raise GaveUp(_IN_DOUBT)
            self.corners[chosen] = corner
        return None

    def evidence(self, sets: Sets) -> Json:
        every = sets.among(self.trials.network.parts)
        return evidence_at("each", [self.corners[each] for each in every])


class _BySums(SearchOfSets):
    """Where each output is a sum with one term for each hidden unit.

    It keeps one margin at each of some corners: that of no unit, and each unit's gain. The
    checker's own search goes through the sets that are right there. Each set that it finds is a
    circuit, or has a counterexample, which joins those corners.
    """

    def __init__(self, trials: Trials) -> None:
        super().__init__(trials)
        self.corners, self.columns = list[Signs](), list[int]()
        self.margins: list[Floats] = []
        self.is_strict: list[bool] = []

    def evidence(self, sets: Sets) -> Json:
        return evidence_at("subsets", self.corners, self.columns)

    def circuit_among(self, sets: Sets, pool: list[Part]) -> list[Part] | None:
        for missing in sets.needed or [None]:
            found = self._circuit_in([part for part in pool if part != missing], sets)
            if found is not None:
                return found
        return None

    def _circuit_in(self, pool: list[Part], sets: Sets) -> list[Part] | None:
        """Without a part that may be needed, all the others are the likeliest to do."""
        if (found := self._try([pool] if sets.needed else [])) is not None:
            return found
        candidates: list[list[Part]] = [] if self.margins else [[]]
        while True:
            known = len(self.margins)
            if (found := self._try(candidates)) is not None:
                return found
            if candidates and len(self.margins) == known:
                raise GaveUp(_IN_DOUBT)
            if not (candidates := self._passing(sets, pool)):
                return None

    def _try(self, candidates: list[list[Part]]) -> list[Part] | None:
        """The first that is a circuit. It learns a corner from each before that."""
        for parts in candidates:
            if self.trials.is_circuit(parts):
                return parts
            if (corner := self.trials.worst_corner(parts)) is not None:
                self._add(corner, parts)
        return None

    def _passing(self, sets: Sets, pool: list[Part]) -> list[list[Part]]:
        """A few sets that are right at these corners, if there are any."""
        table, k = np.array(self.margins), sets.most
        size = (k + 2) * table.size
        if (
            k >= subsets.MAX_UNITS_NEEDED
            or size > subsets.MAX_ENTRIES
            or not np.isfinite(table).all()
        ):
            raise GaveUp("there are too many units")
        # A power of two keeps ties exact, and rounding upwards errs on the checker's side.
        places = subsets.BITS - 4 - np.frexp(abs(table).max())[1]
        whole = np.ceil(np.ldexp(table, places)).astype(np.int64)
        gains = whole[:, [part[1] for part in pool]].T
        self.trials.spend((k + 2) * gains.size + 5000 * len(pool))

        def spend(entries: int) -> None:
            self.trials.spend(CALL / 2 + _WORK_OF_AN_ENTRY * entries)

        for batch in subsets.passing_subsets(whole[:, 0] - self.is_strict, gains, k, spend):
            spread = batch[:: -(-len(batch) // _TRIED_AT_ONCE)]
            chosen = ([pool[i] for i in np.flatnonzero(row)] for row in spread)
            if others := [parts for parts in chosen if frozenset(parts) != sets.but]:
                return others
        return []

    def _add(self, corner: Signs, parts: list[Part]) -> None:
        """With the margin that these units serve worst there."""
        trials, network, judge = self.trials, self.trials.network, self.trials.prover.judge
        sample, last = Sample(trials, corner[None]), network.layers[-1]
        demands = Demands(judge.network, *judge.target.at(corner[None]), None)
        asked = np.flatnonzero(demands.is_asked[0])
        forms, threshold = demands.forms(asked)[0], float(demands.threshold)
        margins = forms @ (trials.outputs(parts, sample)[0] - threshold)
        worst = np.lexsort((~demands.is_strict[0, asked], margins))[0]
        column, hidden = int(asked[worst]), sample.values[-1][0]
        known = zip(self.corners, self.columns, strict=True)
        if any(own == column and (other == corner).all() for other, own in known):
            return
        votes = forms[worst] @ last.weights[:, network.columns(last)[trials.depth]]
        gains = votes * (hidden - (0 if trials.held is None else trials.held[trials.depth]))
        self.margins.append(
            np.r_[forms[worst] @ (trials.outputs([], sample)[0] - threshold), gains]
        )
        self.is_strict.append(bool(demands.is_strict[0, column]))
        self.corners.append(corner)
        self.columns.append(column)
