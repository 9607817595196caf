"""The first section: how a network scores, and whether it is right on every input."""

from dataclasses import replace

import numpy as np

from cubecut.exact import Network
from cubecut.exact.geometry.arrays import Floats, Signs
from cubecut.exact.network_proofs.assumptions import require_no_guess
from cubecut.exact.network_proofs.model_runs import live_run
from cubecut.exact.network_proofs.prover import Proof, Prover
from cubecut.exact.network_proofs.scores import affordable_corners, first_sample, tally
from cubecut.exact.network_proofs.verdict import verdict_of
from cubecut.exact.networks import readouts
from cubecut.exact.targets.alignment import rows_shared
from cubecut.exact.targets.target import Target
from cubecut.numeric.inspection.errors import by_the_verdict
from cubecut.numeric.inspection.hints import better_readings
from cubecut.numeric.inspection.request import Request
from cubecut.numeric.inspection.result import (
    NO_CUBE,
    NOT_TRIED,
    HiddenUnit,
    Inspection,
    Score,
    Scores,
)
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.parallel.workers import Runner

_MOST_WORK_COUNTED, _VALUES_AT_ONCE = 1 << 34, 1 << 17


def verdict_on(
    request: Request,
    deadline: Deadline,
    runner: Runner | None = None,
    *,
    in_floats: bool = True,
    among: int = 1,
) -> Inspection:
    """It is one `among` so many checkpoints, which share the work of scoring."""
    network, target = request.network, request.target
    if not target.is_on_corners:
        *outputs, total = row_scores(network, target)
        _require_one_score(request, total)
        found = _findings(request, "rows", outputs, total, _MOST_WORK_COUNTED)
        found = replace(found, live_run=live_run(request.reading, target, None, None, deadline))
        return _with_hints(replace(found, absent={"proof": NO_CUBE}), *target.arrays())
    prover, proof, as_run, left_open = verdict_of(
        request.reading, target, deadline, runner, in_floats=in_floats
    )
    if in_floats:  # the main verdict, and not that on an earlier checkpoint or on its steps
        _require_no_guess(request, proof, deadline)
    found = replace(
        with_scores(request, prover, proof, among), live_run=as_run, undecided=left_open
    )
    if found.scores.total.is_perfect or not in_floats:
        return found
    sample = first_sample(network, target)
    return _with_hints(found, network.coding.rows(sample), target.at(sample))


def with_scores(request: Request, prover: Prover, proof: Proof, among: int = 1) -> Inspection:
    basis, (*outputs, total), sampled = _counted(prover, proof, among)
    most_work = _MOST_WORK_COUNTED if among == 1 else 0
    found = _findings(request, basis, outputs, total, most_work)
    found = replace(found, proof=proof, prover=prover)
    return replace(found, errors=by_the_verdict(found, sampled))


def _require_no_guess(request: Request, proof: Proof, deadline: Deadline) -> None:
    if request.identity and not proof:  # only the guess at its function has failed
        request.reading.beyond_doubt()
    else:
        require_no_guess(request.reading, request.target, proof, deadline)


def _require_one_score(request: Request, own: Score) -> None:
    """On points the score is the answer, so it must be the same for each rival."""
    reading = request.reading
    for rival in reading.fitting_rivals:
        other = row_scores(reading.network_of(rival), request.target)[-1]
        if other.correct != own.correct:
            found = f"it gets {own.correct} or {other.correct} of {own.of} points right"
            raise reading.question(rival, found)


def not_tried(request: Request) -> Inspection:
    """For a checkpoint that the time limit has left out."""
    none = Score(request.target.name, 0, 0)
    scores = Scores("sampled", (none,), none, none, None, None, None)
    found = Inspection(request, scores, (), Proof("undecided", reason=NOT_TRIED))
    return replace(found, errors=by_the_verdict(found, None))


def _counted(prover: Prover, proof: Proof, among: int) -> tuple[str, list[Score], Signs | None]:
    """The basis of the scores, one for each answer and last for all, and any sampled errors."""
    target, affordable = prover.target, affordable_corners(prover, among)
    names = _score_names(prover.network, target)
    if proof:
        counts = [*map(target.inputs_with_target, range(len(names) - 1))]
        counts.append(target.inputs_with_target(None))
        is_listed = target.is_listable and counts[-1] <= affordable
        return "listed" if is_listed else "proved", list(map(Score, names, counts, counts)), None
    found = tally(prover, affordable)
    scores = list(map(Score, names, found.right.tolist(), found.asked.tolist()))
    return ("listed", scores, None) if found.is_listed else ("sampled", scores, found.wrong)


def _findings(
    request: Request, basis: str, outputs: list[Score], total: Score, most_work: int
) -> Inspection:
    network = request.network
    trained = network.heads(slice(request.kept_heads, None)) if request.kept_heads else network
    on_rows, on_test = (
        row_scores(trained, rows, are_corners=request.target.is_on_corners)[-1] if rows else None
        for rows in (request.rows, request.test)
    )
    compared = _on_compared(request, total, most_work, is_sampled=basis == "sampled")
    scores = Scores(basis, tuple(outputs), total, compared, on_rows, on_test, _test_seen(request))
    return Inspection(request, scores, tuple(HiddenUnit(*place) for place in network.hidden_units))


def _on_compared(request: Request, total: Score, most_work: int, *, is_sampled: bool) -> Score:
    """Where those rows are too many, the score on the target stands in."""
    rows, network = request.compared, request.network
    if not rows.is_listable:
        return total
    is_the_same = total.of == rows.row_count and not is_sampled and not rows.held_out_of
    work = rows.row_count * sum(layer.W.size for layer in network.layers)
    if is_the_same or (is_sampled and work > most_work):
        return total
    return row_scores(network, rows)[-1]


def _score_names(network: Network, target: Target) -> list[str]:
    """Of each answer, and last of all at once. Classes give one answer."""
    return [*([target.name] if network.readout == "class" else target.names), target.name]


def row_scores(network: Network, rows: Target, *, are_corners: bool = False) -> list[Score]:
    """For each answer, and last for all at once. Steps are exact, and other units in doubles.

    With `are_corners`, rows of 0/1 or -1/+1 are recoded, however many inputs they have.
    """
    X, wanted = rows.arrays()
    if rows.coding or (are_corners and np.isin(X, (-1, 0, 1)).all()):
        X = X if rows.coding == network.coding else network.coding.rows(X)
    step = max(_VALUES_AT_ONCE // max(network.widths), 16)
    parts = (X[first : first + step] for first in range(0, max(len(X), 1), step))
    if network.has_only_steps:
        given = np.vstack([network.answers(part) for part in parts])
    else:
        given = readouts.answers(network(X), network.readout)
    right, asked = readouts.scored(given, network.readout, wanted)
    correct = [*(right & asked).sum(axis=0).tolist(), int(right.all(axis=1).sum())]
    of = [*asked.sum(axis=0).tolist(), len(X)]
    return list(map(Score, _score_names(network, rows), correct, of))


def _test_seen(request: Request) -> int | None:
    if request.test is None or not request.trained_on.is_listable:
        return None
    old_task = request.own_run.watch.old_task if request.own_run else None
    return rows_shared(request.test, list(filter(None, (request.trained_on, old_task))))


def _with_hints(found: Inspection, X: Floats, wanted: Signs) -> Inspection:
    total = found.scores.total
    if total.is_perfect or not found.request.may_be_misread:
        return found
    is_all = found.scores.basis != "sampled" and len(X) == total.of
    return replace(found, hints=tuple(better_readings(found.request.reading, X, wanted, is_all)))
