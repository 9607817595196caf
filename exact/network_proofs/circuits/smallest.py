"""The smallest circuit, where each output is a sum with one term for each hidden unit.

The checker's own search goes through the sets of units that are right at some corners. Each set
that it finds is a circuit, or has a counterexample, which joins those corners. Once it finds none,
the corners are the evidence.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from cubecut.exact.evidence.certify import Json
from cubecut.exact.geometry.arrays import Floats, Signs
from cubecut.exact.network_proofs.branch_and_bound.costs import CALL, Budget
from cubecut.exact.network_proofs.circuits.trials import Sample, Trials
from cubecut.exact.network_proofs.statements import in_hex
from cubecut.exact.networks import readouts
from cubecut.exact.networks.network import Unit
from cubecut.proofs.checker.networks import subsets
from cubecut.proofs.checker.networks.demands import Demands
from cubecut.runtime.errors import GaveUp

_STRONGEST, _TRIED_AT_ONCE, _WORK_OF_AN_ENTRY = 40, 8, 3


class LowerBound(NamedTuple):
    units: int
    evidence: Json


def lower_bounds(trials: Trials, work: float) -> list[LowerBound]:
    """Ever larger ones. It adds any smaller circuit that it finds to the `trials`."""
    bounds = list(_by_layers(trials))
    if not (trials.adds_up and trials.best):
        return bounds
    search, every = _SubsetSearch(trials), trials.by_strength
    trials.budget = Budget(work / 2)
    with suppress(GaveUp):
        for pool in [every[:_STRONGEST], every] if len(every) > _STRONGEST else [every]:
            while trials.best and not search.rules_out(len(trials.best) - 1, pool):
                pass
        return [*bounds, LowerBound(len(trials.best), search.evidence)] if trials.best else []
    trials.budget = Budget(work / 4)
    with suppress(GaveUp):
        for count in range(len(bounds), len(trials.best)):
            if not search.rules_out(count, every):
                break
            bounds.append(LowerBound(count + 1, search.evidence))
    return bounds


def _by_layers(trials: Trials) -> Iterator[LowerBound]:
    """One unit for each layer on every path, if the target varies."""
    judge, corners = trials.prover.judge, trials.usual.corners
    count = len(subsets.bottlenecks(judge.network))
    wanted = readouts.per_output(trials.usual.wanted, trials.network.outputs)
    for output in np.flatnonzero((wanted > 0).any(axis=0) & (wanted < 0).any(axis=0))[:1]:
        pair = corners[[wanted[:, output].argmax(), wanted[:, output].argmin()]]
        columns = np.array([output, output])
        if trials.network.readout == "class":
            columns = Demands(judge.network, *judge.target.at(pair), None).is_asked.argmax(axis=1)
        if count:
            yield LowerBound(count, _evidence("layers", list(pair), columns.tolist()))


def _evidence(kind: str, corners: list[Signs], columns: list[int]) -> Json:
    texts = [in_hex(corner > 0) for corner in corners]
    return {"kind": kind, "corners": texts, "outputs": [column + 1 for column in columns]}


class _SubsetSearch:
    """It keeps one margin at each of some corners: that of no unit, and each unit's gain."""

    def __init__(self, trials: Trials) -> None:
        self.trials, self.corners, self.columns = trials, list[Signs](), list[int]()
        self.margins: list[Floats] = []
        self.is_strict: list[bool] = []

    @property
    def evidence(self) -> Json:
        return _evidence("subsets", self.corners, self.columns)

    def rules_out(self, k: int, pool: list[Unit]) -> bool:
        """Otherwise it has found k or fewer of these units that suffice."""
        candidates: list[list[Unit]] = [] if self.margins else [[]]
        while True:
            known = len(self.margins)
            for units in candidates:
                if self.trials.suffice(units):
                    return False
                if (corner := self.trials.worst_corner(units)) is not None:
                    self._add(corner, units)
            if candidates and len(self.margins) == known:
                raise GaveUp("some units are neither proved right nor shown to be wrong")
            if not (candidates := self._passing(k, pool)):
                return True

    def _passing(self, k: int, pool: list[Unit]) -> list[list[Unit]]:
        """A few sets that are right at these corners, if there are any."""
        table = np.array(self.margins)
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
        gains = whole[:, [unit for _, unit in pool]].T
        self.trials.spend((k + 2) * gains.size + 5000 * len(pool))

        def spend(entries: int) -> None:
            self.trials.spend(CALL / 2 + _WORK_OF_AN_ENTRY * entries)

        for batch in subsets.passing_subsets(whole[:, 0] - self.is_strict, gains, k, spend):
            spread = batch[:: -(-len(batch) // _TRIED_AT_ONCE)]
            return [[pool[i] for i in np.flatnonzero(row)] for row in spread]
        return []

    def _add(self, corner: Signs, units: list[Unit]) -> None:
        """With the margin that these units serve worst there."""
        trials, network, judge = self.trials, self.trials.network, self.trials.prover.judge
        sample, last = Sample(trials, corner[None]), network.layers[-1]
        demands = Demands(judge.network, *judge.target.at(corner[None]), None)
        asked = np.flatnonzero(demands.is_asked[0])
        forms, threshold = demands.forms(asked)[0], float(demands.threshold)
        margins = forms @ (trials.outputs(units, sample)[0] - threshold)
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
