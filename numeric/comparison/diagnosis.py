"""Why a run did not learn."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cubecut import exact
from cubecut.exact.api.geometry import output_unit_for
from cubecut.exact.model import cube
from cubecut.numeric.comparison.inspection import Inspection
from cubecut.numeric.model.network import unpack
from cubecut.numeric.runs.run import Run
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import GaveUp, counted, listed

_UNMOVED, _SATURATED = 1e-9, 10


@dataclass(frozen=True)
class Obstacle:
    """`kind` is a stable keyword, and `text` a sentence."""

    kind: str
    text: str


def obstacles_of(run: Run, found: Inspection, deadline: Deadline) -> tuple[Obstacle, ...]:
    has_reading = found.cuts is not None and found.correct.threshold is not None
    if (found.correct.threshold if has_reading else found.correct.sigmoid) == len(found.data):
        return ()
    obstacles = [Obstacle("diverged", f"Training {run.stopped}.")] if run.stopped else []
    if has_reading and found.width and run.start.width < found.width.lower:
        text = (
            f"Too few units: a threshold network needs at least {found.width.lower}, and this one "
            f"has {run.start.width}. Raise --hidden."
        )
        obstacles.append(Obstacle("too_few_units", text))
    if run.settings and run.epochs:
        obstacles += _symmetries(run)
    if run.shape.activation == "relu" and (dead := _dead_units(run)):
        text = (
            f"{counted(dead, 'ReLU')} of {run.start.width} ended up off at every sample, where no "
            "gradient reaches it. Try another --seed, or more --hidden units."
        )
        obstacles.append(Obstacle("dead_units", text))
    elif (
        run.shape.has_steps
        and run.data.function is None
        and np.median(abs(run.data.X @ run.start.W1.T)) > _SATURATED
    ):
        text = (
            f"The inputs are as large as {abs(run.data.X).max():g}, so most sigmoids start out "
            "flat, and pass no gradient. Rescale the columns to about 1."
        )
        obstacles.append(Obstacle("saturated", text))
    if found.cuts and has_reading:
        obstacles.append(_geometry(found, found.cuts, deadline))
    elif not obstacles:
        wrong = counted(len(found.data) - (found.correct.sigmoid or 0), found.data.noun)
        obstacles.append(
            Obstacle(
                "unfinished", f"Still wrong: {wrong}. More --epochs or --hidden units may help."
            )
        )
    return tuple(obstacles)


def _dead_units(run: Run) -> int:
    return int(np.count_nonzero(~run.final.hidden(run.data.X).any(axis=0)))


def _symmetries(run: Run) -> Iterator[Obstacle]:
    """Exact symmetries of the start, which gradient descent cannot break."""
    width, n, function = run.start.width, run.start.n, run.data.function
    W1 = run.snapshots[:, : width * n].reshape(-1, width, n)
    moved = abs(W1 - W1[0]).max(axis=(0, 1)) > _UNMOVED
    stuck = [
        run.data.input_names[j]
        for j in range(n)
        if not moved[j]
        and not W1[0, :, j].any()
        and (function is None or function.required_along(j))
    ]
    if stuck:
        text = (
            f"No gradient reaches {listed(stuck)}: the start ignores "
            f"{'it' if len(stuck) == 1 else 'them'}, and by symmetry the pulls on those weights "
            "cancel exactly. Try --jitter 0.1."
        )
        yield Obstacle("no_gradient", text)
    groups: dict[bytes, list[int]] = {}
    for unit, row in enumerate(np.column_stack(unpack(run.snapshots[0], width, n)[:3]), 1):
        groups.setdefault((row + 0.0).tobytes(), []).append(unit)
    for units in groups.values():
        if len(units) > 1:
            text = (
                f"Units {listed(units)} start as exact twins, so they get the same gradient and "
                "act as one. Try --jitter 0.1."
            )
            yield Obstacle("twin_units", text)


def _geometry(found: Inspection, cuts: exact.Cuts, deadline: Deadline) -> Obstacle:
    if not cuts.complete:
        uncut = cuts.edges_required - cuts.edges_cut
        text = (
            f"No plane cuts {uncut} of the {cuts.edges_required} required edges, such as "
            f"{cube.edge_text(cuts.uncut[0])}."
        )
        if found.collisions:
            text += " Corners that share a code get the same answer from any output unit."
        return Obstacle("uncut_edges", text)
    try:
        admits_output = output_unit_for(
            found.network.threshold_reading().planes, cuts.function, deadline
        )
    except GaveUp as reason:
        text = (
            f"Every required edge is cut. Whether some output unit would do is undecided: {reason}."
        )
        return Obstacle("undecided", text)
    if admits_output:
        text = (
            "The planes would do, but the output unit has not found its weights. Try more --epochs."
        )
        return Obstacle("output_unit", text)
    return Obstacle(
        "no_output_unit",
        "Every required edge is cut, yet no output unit computes the target from these codes.",
    )
