"""One row for each network: what `inspect` would say of it, at a fraction of the cost."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from cubecut.exact import BooleanFunction
from cubecut.exact.enumeration import solutions
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.networks.signs import exact_signs
from cubecut.exact.targets.target import Target
from cubecut.numeric.describing.needs import needs_of
from cubecut.numeric.describing.splits import Splits, splits_of
from cubecut.numeric.runs.curves import mean_loss
from cubecut.numeric.storage.sweeps import COLUMNS
from cubecut.numeric.sweeps.batch import LastState, train_many
from cubecut.numeric.sweeps.classes import Classifier, has_circuit_classes
from cubecut.numeric.training.experiment import Experiment
from cubecut.numeric.training.grid import Group
from cubecut.numeric.training.layout import Layout, Weights
from cubecut.numeric.training.watch import Scoring
from cubecut.runtime.deadline import NEVER, Deadline
from cubecut.runtime.table import csv_text

_SIGNS_AT_ONCE = 1 << 20
_FEW_UNITS, _MOST_WORK = 24, 1 << 21


def compute_rows(
    group: Group, number: int, first_row: int, seeds: range, classified: range
) -> bytes:
    """The CSV lines for some seeds of group `number`. Circuits are sought for the `classified`."""
    experiment = group.experiment
    classifier = Classifier(experiment.target) if has_circuit_classes(experiment) else None
    rows: list[list[object]] = []
    labels, endings = group.labels | {"group": number}, train_many(experiment, seeds)
    step = max(_SIGNS_AT_ONCE // (max(experiment.rows, 1 << 10) * experiment.hidden), 1)
    while part := list(islice(endings, step)):
        for ending, outcome in zip(part, _outcomes(experiment, part), strict=True):
            place = {"row": first_row + len(rows), "seed": seeds[len(rows)]}
            fields = labels | place | _scores(ending, experiment.settings.loss) | outcome
            if classifier and place["seed"] in classified and ending.solved_at.sigmoid is not None:
                fields["solution_class"] = classifier.name(experiment.layout.network(ending.final))
            final = experiment.layout.to_json(ending.final)
            fields["final"] = json.dumps(final, separators=(",", ":"))
            rows.append([fields.get(column) for column in COLUMNS])
    return csv_text(rows).encode()


def _scores(ending: LastState, loss: str) -> dict[str, Any]:
    watch, final = ending.watch, ending.final
    layout, samples, old = watch.layout, watch.samples, watch.old
    logits = layout.logits(final, samples.X)
    right = int(samples.right(logits > 0))
    right_before = old.score(layout, final) if old else None
    test = ending.test and Scoring.of(ending.test, watch.kept_heads)
    return {
        "loss": mean_loss(logits[samples.heads], watch.targets[samples.heads], loss),
        "solved_sigmoid": ending.solved_at.sigmoid,
        "solved_threshold": ending.solved_at.threshold,
        "correct_sigmoid": right,
        "correct_test": test and test.score(layout, final),
        "correct_old": right_before,
        "forgotten_at": ending.forgotten_at,
        "right_on_both": old and (right, right_before) == (len(samples), len(old)),
        "diverged": ending.diverged,
    }


def _outcomes(experiment: Experiment, endings: list[LastState]) -> Iterator[dict[str, Any]]:
    """How each network reads as steps. Rows of the other networks have only that score."""
    layout = experiment.layout
    if not layout.has_steps:
        yield from ({} for _ in endings)
    elif experiment.has_cuts:
        yield from _as_steps(layout, endings, experiment.target)
    else:
        for ending in endings:
            right = ending.watch.samples.score(layout, ending.final, as_steps=True)
            yield {"correct_threshold": right}


def _as_steps(layout: Layout, endings: list[LastState], target: Target) -> Iterator[dict[str, Any]]:
    """Only exact values are computed across networks, since rounding could depend on the batch."""
    X, wanted = target.arrays()
    function, width, rows = target.function, layout.width, len(X)
    first_W1, first_b1, *_ = _stacked(layout, [ending.start for ending in endings])
    W1, b1, W2, b2, _ = _stacked(layout, [ending.final for ending in endings])
    is_on = exact_signs(X, W1, b1) > 0
    answers = exact_signs(is_on.astype(float), W2, b2) > 0
    scores = (answers == (wanted > 0)).sum(axis=(1, 2)).tolist()
    # Rows must not depend on a clock, so the budget for this is a size.
    is_affordable = width <= _FEW_UNITS or width * min(width, rows) * rows <= _MOST_WORK
    all_needs = needs_of(is_on, answers, W2, NEVER if is_affordable else Deadline().within(0))
    starts, finals = splits_of(first_W1, first_b1, target), splits_of(W1, b1, target)
    for before, after, right, needs in zip(starts, finals, scores, all_needs, strict=True):
        changes = after.changes_since(before)
        solution_class = None
        if function is not None and right == rows and target.n <= solutions.MAX_INPUTS:
            splits = frozenset(after.above[h] for h in needs.needed)
            solution_class = solutions.network_class(function, splits)
        yield {
            "correct_threshold": right,
            "planes_needed": None if needs.undecided else len(needs.needed),
            "uncut_edges": function and _uncut_edges(function, after),
            "turned": changes.count("turned"),
            "recruited": changes.count("recruited"),
            "solution_class": solution_class,
        }


def _stacked(layout: Layout, states: list[Floats]) -> Weights:
    """With an axis in front, for the networks."""
    return Weights(*map(np.array, zip(*map(layout.weights, states), strict=True)))


def _uncut_edges(function: BooleanFunction, sides: Splits) -> int:
    uncut = 0
    for j in range(function.n):
        left = function.required_along(j)
        for above, below in zip(sides.above, sides.below, strict=True):
            left &= ~cube.edges_along(function.n, j, above, below)
        uncut += left.bit_count()
    return uncut
