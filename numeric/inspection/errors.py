"""The sections on errors: at how many inputs a network is wrong, and where."""

from dataclasses import replace
from math import sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.geometry.arrays import Signs
from cubecut.exact.network_proofs.branch_and_bound.costs import SECOND, Costs, cost_of_target
from cubecut.exact.network_proofs.branch_and_bound.forest import cost_of_listing
from cubecut.exact.network_proofs.errors import Count, count_errors
from cubecut.exact.network_proofs.prover import Prover
from cubecut.exact.network_proofs.scores import first_sample
from cubecut.exact.networks import readouts
from cubecut.numeric.describing.where import where_of
from cubecut.numeric.describing.wrong_inputs import Estimate, WrongInputs
from cubecut.numeric.inspection.request import Request
from cubecut.numeric.inspection.result import NO_CUBE, DoesNotApply, Inspection, Score, Scores
from cubecut.runtime.deadline import Deadline

_SHARE_OF_THE_LIMIT, _SHARE_FOR_A_TRY, _SHARE_FOR_A_GLANCE = 0.8, 0.1, 0.007
_PARTS_OF_A_SERIES, _PARTS_OF_A_RUN, _LONGEST_LIMIT = 3, 10, 3600
_LEAST_SHARE_LISTED = 1e-4
"""A count is hoped to list a share of the inputs that is the root of the error rate, or this."""
_SELDOM, _FEW_INPUTS, _MOST_FLIPPED, _WORK_FOR_FLIPS = 0.05, 20, 256, SECOND / 20


def by_the_verdict(found: Inspection, sampled: Signs | None) -> WrongInputs:
    """What is known before any count. `sampled` are the errors among the inputs of its score."""
    proof, target, total = found.proof, found.target, found.scores.total
    assert proof is not None
    answers, of = len(found.scores.outputs), target.inputs_with_target(None)
    by_output = []
    for output in range(answers):
        fails = output + 1 in proof.failing if answers > 1 else bool(proof.counterexample)
        own = target.inputs_with_target(output)
        by_output.append(Count(int(fails), 0 if proof else own, own))
    known = [proof.counterexample] if proof.counterexample else []
    has_sample = found.scores.basis == "sampled" and total.of
    return WrongInputs(
        lower=len(known),
        upper=0 if proof else of,
        of=of,
        by_output=tuple(by_output),
        faces=np.array(known, np.int8).reshape(-1, target.n),
        sizes=(1,) * len(known),
        coding=found.network.coding,
        variables=target.domain.variables,
        estimate=Estimate(total.of - total.correct, total.of, of) if has_sample else None,
        sampled=sampled,
    )


def with_count(found: Inspection, deadline: Deadline, *, among: int = 1) -> Inspection:
    """It is one `among` so many checkpoints, which share the work."""
    proof, known = found.proof, found.errors
    if proof is None or known is None:
        raise DoesNotApply(NO_CUBE)
    among *= parts_for(found.request)
    if found.request.earlier:  # the last checkpoint leaves most of the time to the others
        among *= _PARTS_OF_A_SERIES
        deadline = deadline.share(1 / _PARTS_OF_A_SERIES)
    work = _work_for(found, deadline, among) if proof.counterexample else 0
    if not work:
        return found
    prover = found.prover or Prover(found.network, found.target, deadline)
    count = count_errors(prover, deadline, work=work)
    errors = known.tightened(count)
    found = replace(found, errors=errors)
    if found.prover:
        found = replace(found, proof=prover.attested(proof))
    if errors.is_exact and all(each.is_exact for each in errors.by_output):
        return replace(found, scores=_exact(found, errors))
    return found


def parts_for(request: Request) -> int:
    """The counts get one of so many parts of the work. They must not hold up a training run."""
    return _PARTS_OF_A_RUN if request.is_trained_here else 1


def _work_for(found: Inspection, deadline: Deadline, among: int) -> float:
    """By the time limit, and not by the clock. A count that seems hopeless gets little or none.

    Frequent errors have a vast border, along which every input must be listed, unless they fill a
    few large faces, or slabs of a wide target.
    """
    network, target = found.network, found.target
    limit = min(deadline.seconds, _LONGEST_LIMIT) * SECOND / among
    work = _SHARE_OF_THE_LIMIT * limit
    if cost_of_listing(network, target.reduced) <= work:
        return work
    rate = error_rate(found)
    affordable = work / (Costs.of(network).listed + cost_of_target(target))
    if target.inputs_with_target(None) <= affordable / max(sqrt(rate), _LEAST_SHARE_LISTED):
        return work
    if not rate or _few_inputs_matter(found):
        return _SHARE_FOR_A_TRY * limit
    return _SHARE_FOR_A_GLANCE * limit if rate <= _SELDOM or target.rule else 0


def error_rate(found: Inspection) -> float:
    """In the prover's sample, since that of the estimate must steer nothing."""
    network, target = found.network, found.target
    corners = first_sample(network, target)
    values = network(network.coding.rows(corners))
    is_right = readouts.are_right(values, network.readout, target.at(corners)).all(axis=1)
    return float(1 - is_right.mean())


def _few_inputs_matter(found: Inspection) -> bool:
    """To the network's answers, as far as single flips in the prover's sample show."""
    network = found.network
    corners = first_sample(network, found.target)
    affordable = int(_WORK_FOR_FLIPS / network.n / Costs.of(network).corner)
    corners = corners[: max(affordable, 1)]

    def answers(corners: Signs) -> NDArray[Any]:
        return readouts.answers(network(network.coding.rows(corners)), network.readout)

    usual, mattering = answers(corners), 0
    for j in range(min(network.n, _MOST_FLIPPED)):
        flipped = np.where(np.arange(network.n) == j, -corners, corners)
        mattering += bool((answers(flipped) != usual).any())
    return mattering <= _FEW_INPUTS


def _exact(found: Inspection, errors: WrongInputs) -> Scores:
    def score(old: Score, count: Count) -> Score:
        return Score(old.name, count.of - count.lower, count.of)

    old = found.scores
    total = score(old.total, errors)
    return replace(
        old,
        basis="listed" if old.basis == "listed" else "proved",
        outputs=tuple(map(score, old.outputs, errors.by_output)),
        total=total,
        compared=total if old.compared is old.total else old.compared,
    )


def with_where(found: Inspection, deadline: Deadline) -> Inspection:
    errors = found.errors
    if errors is None:
        raise DoesNotApply(NO_CUBE)
    where = where_of(errors, found.target, errors.coding, deadline, errors.sampled)
    if where is None or (where.basis == "some" and where.seen == 1):
        raise DoesNotApply("no errors are known, but for any counterexample")
    return replace(found, where=where)
