"""Lower bounds on the size of a circuit, and the smallest one where a search reaches it."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from cubecut.exact.evidence.certify import Json
from cubecut.exact.network_proofs.branch_and_bound.costs import Budget
from cubecut.exact.network_proofs.circuits.searches import evidence_at, search_for
from cubecut.exact.network_proofs.circuits.trials import Trials
from cubecut.exact.networks import readouts
from cubecut.proofs.checker.networks import subsets
from cubecut.proofs.checker.networks.demands import Demands
from cubecut.proofs.checker.networks.subsets import Sets
from cubecut.runtime.errors import GaveUp

_STRONGEST = 40


class LowerBound(NamedTuple):
    parts: int
    evidence: Json


def lower_bounds(trials: Trials, work: float) -> list[LowerBound]:
    """Ever larger ones. It adds any smaller circuit that it finds to the `trials`."""
    bounds = list(_by_layers(trials))
    if not trials.best:
        return bounds
    search, every = search_for(trials), trials.by_strength
    pools = [every[:_STRONGEST], every] if len(every) > _STRONGEST and trials.adds_up else [every]
    trials.budget = Budget(work / 2)
    with suppress(GaveUp):
        for pool in pools:
            while (
                trials.best and search.circuit_among(Sets(len(trials.best) - 1), pool) is not None
            ):
                pass
        size = len(trials.best)
        return [*bounds, LowerBound(size, search.evidence(Sets(size - 1)))] if size else []
    trials.budget = Budget(work / 4)
    with suppress(GaveUp):
        for count in range(bounds[-1].parts if bounds else 0, len(trials.best)):
            if search.circuit_among(Sets(count), every) is not None:
                break
            bounds.append(LowerBound(count + 1, search.evidence(Sets(count))))
    return bounds


def _by_layers(trials: Trials) -> Iterator[LowerBound]:
    """One part for each layer on every path, if the target varies."""
    judge, corners = trials.prover.judge, trials.usual.corners
    count = len(subsets.bottlenecks(judge.network))
    wanted = readouts.per_output(trials.usual.wanted, trials.network.outputs)
    for output in np.flatnonzero((wanted > 0).any(axis=0) & (wanted < 0).any(axis=0))[:1]:
        pair = corners[[wanted[:, output].argmax(), wanted[:, output].argmin()]]
        columns = np.array([output, output])
        if trials.network.readout == "class":
            columns = Demands(judge.network, *judge.target.at(pair), None).is_asked.argmax(axis=1)
        if count:
            yield LowerBound(count, evidence_at("layers", list(pair), columns.tolist()))
