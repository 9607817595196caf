"""The data behind the report's moving parts. Its size does not depend on the number of epochs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from cubecut import exact
from cubecut.exact.geometry.arrays import Floats, Signs
from cubecut.exact.geometry.coding import Coding
from cubecut.exact.targets.target import Point
from cubecut.numeric.answers.moments import Remark, event_epochs, moments_of
from cubecut.numeric.inspection.result import Inspection
from cubecut.numeric.runs.run import Run
from cubecut.plot.graphs import MAX_PROJECTED_INPUTS, projected_corners
from cubecut.plot.networks import bins_around_zero
from cubecut.plot.timelines import score_curves
from cubecut.report.rows import all_corners, training_rows
from cubecut.report.spaces import spaces_data

_FEWEST_FRAMES, _MOST_FRAMES = 16, 480
_MOST_WEIGHTS, _MOST_WORK = 100_000, 1 << 27
_MOST_PLANES, _LARGEST_NETWORK = 64, 2000
_SHARE_OF_TIME, _MOST_STOPS = 0.25, 24
_MOST_LISTED = 1 << MAX_PROJECTED_INPUTS


def view_data(found: Inspection) -> dict[str, Any]:
    """For a network that has a run."""
    run = found.request.run
    assert run
    layout, data = run.layout, run.data
    has_weights = layout.width <= _MOST_PLANES and layout.size <= _LARGEST_NETWORK
    is_cube = has_weights and data.is_boolean and data.n <= MAX_PROJECTED_INPUTS
    kind = "cube" if is_cube and data.n == 3 else "projection" if is_cube else "logits"
    kind = "plane" if has_weights and data.n == 2 else kind
    rows = all_corners(run, found) if is_cube else training_rows(run)
    X, wanted, held_out = rows.with_test(run.test if kind == "plane" and not is_cube else None)
    shown = len(X) if kind == "plane" else _MOST_LISTED * has_weights
    most = _most_frames(run, has_weights)
    moments = moments_of(found, min(most // 4, _MOST_STOPS), verdicts=True)
    stops = [moment.epoch for moment in moments]
    seen = run.seen_at(_frame_epochs(run, stops, most))
    epochs = seen.snapshot_epochs
    frames: list[dict[str, Any]] = [{"epoch": epoch} for epoch in epochs.tolist()]
    for frame, state in zip(frames, seen.snapshots, strict=True):
        if has_weights:
            frame |= {key: part.tolist() for key, part in layout.weights(state)._asdict().items()}
            later = layout.hidden_weights(state)[1:]
            frame["later"] = [[W.tolist(), b.tolist()] for W, b in later]
        if kind == "logits":
            frame["bars"] = list(map(_bars, layout.logits(state, X), wanted))
    row_of = {data.point(row): number for number, row in reversed(list(enumerate(X[:shown])))}
    networks = list(map(layout.network, seen.snapshots))
    with_test = rows if is_cube else rows.with_test(run.test)
    curves = score_curves(seen) if run.has_past else []
    return {
        "kind": kind,
        "isCube": is_cube,
        "hasSteps": layout.has_steps,
        "names": list(data.input_names[:8]),
        "noun": run.noun,
        "needsCuts": bool(layout.operation.levels) and not layout.shortcuts,
        "readings": list(layout.readings.values()),
        "byHead": _scores_by_head(seen, X, wanted) if layout.outputs > 1 and curves else None,
        "X": X[:shown].tolist(),
        "targets": wanted[:, :shown].tolist(),
        "heldOut": held_out[:, :shown].tolist(),
        "hasHeldOut": bool(held_out.any()),
        "hasDontCares": not (wanted + held_out)[:, :shown].all(),
        "sampled": len(X),
        "labels": [data.text(data.point(row)) for row in X[: min(shown, _MOST_LISTED)]],
        "places": projected_corners(data.n).round(4).tolist() if kind == "projection" else None,
        "exactPlanes": _exact_planes(found, run.watch.coding)
        if is_cube and kind != "projection"
        else {},
        "frames": frames,
        "spaces": spaces_data(found, networks, with_test, with_inputs=kind == "logits"),
        "positions": _positions(epochs, stops).round(6).tolist(),
        "stops": [
            {
                "frame": int(epochs.searchsorted(moment.epoch)),
                "remarks": [_remark(remark, row_of) for remark in moment.remarks],
            }
            for moment in moments
        ],
        "unlisted": len(event_epochs(run) - set(stops)),
        "loss": seen.curves.loss.tolist() if curves else [],
        "curves": [vars(curve) | {"right": curve.right.tolist()} for curve in curves],
        **_time_axis(epochs),
    }


def _remark(remark: Remark, row_of: dict[Point, int]) -> dict[str, Any]:
    rows = [row_of[corner] for corner in remark.corners if corner in row_of]
    return {"text": remark.text, "heads": remark.heads, "rows": rows}


def _most_frames(run: Run, has_weights: bool) -> int:
    """As many as are quick to score, and light to carry."""
    layout = run.layout
    limits = [_MOST_FRAMES, _MOST_WORK // (len(run.watch.samples) * layout.width)]
    limits.append(_MOST_WEIGHTS // (layout.size if has_weights else 70 * layout.outputs))
    return max(min(limits), _FEWEST_FRAMES)


def _frame_epochs(run: Run, stops: Sequence[int], most: int) -> set[int]:
    """The stops, the epochs just before them, and snapshots that fill the slider evenly."""
    snapshots = run.snapshot_epochs
    if len(snapshots) <= most // 2:
        filling = snapshots
    else:
        even = _positions(snapshots, stops).searchsorted(np.linspace(0, 1, most // 2))
        filling = snapshots[even.clip(max=len(snapshots) - 1)]
    can_replay = run.settings and run.every_epoch
    return {*stops, *filling.tolist(), *(epoch - 1 for epoch in stops[1:] if can_replay)}


def _positions(epochs: Any, stops: Sequence[int]) -> Floats:
    """On the slider, from 0 to 1. Every stop has room, and so has every long stretch of the run."""
    by_stop = np.interp(epochs, stops, np.linspace(0, 1, len(stops)))
    by_time = (epochs - stops[0]) / max(stops[-1] - stops[0], 1)
    return np.asarray((1 - _SHARE_OF_TIME) * by_stop + _SHARE_OF_TIME * by_time)


def _scores_by_head(run: Run, X: Floats, wanted: Signs) -> list[dict[str, Any]]:
    """For each head: at how many of these rows each reading is right, at each snapshot."""
    layout, readings = run.layout, []
    for key in layout.readings:
        logits = (layout.logits(state, X, as_steps=key == "threshold") for state in run.snapshots)
        readings.append([(np.where(z > 0, 1, -1) == wanted).sum(axis=1) for z in logits])
    counts = np.transpose(readings, (2, 0, 1)).tolist()
    return [
        {"right": right, "of": int(np.count_nonzero(own))}
        for right, own in zip(counts, wanted, strict=True)
    ]


def _bars(logits: Floats, wanted: Signs) -> dict[str, Any]:
    edges = bins_around_zero(logits)
    counts = [np.histogram(logits[wanted == sign], edges)[0].tolist() for sign in (-1, 1)]
    return {"range": [edges[0], edges[-1]], "counts": counts}


def _time_axis(epochs: Any) -> dict[str, Any]:
    """From 0 to 1. A long run's is logarithmic, but for a linear start."""
    first, last = int(epochs[0]), int(epochs[-1])
    digits = len(str(last))
    ticks = MaxNLocator(4, integer=True).tick_values(first, max(last, first + 1))
    knee = 1e6 * max(last, 1)
    if digits > 2 and first < last / 100:
        ticks, knee = [0, *(10**power for power in range(digits - 3, digits))], 10 ** (digits - 3)

    def time(epoch: float) -> float:
        return round(
            float(np.log1p((epoch - first) / knee) / np.log1p(max(last - first, 1) / knee)), 5
        )

    return {
        "times": list(map(time, epochs.tolist())),
        "ticks": [[time(tick), f"{tick:,.0f}"] for tick in ticks if first <= tick <= last],
    }


def _exact_planes(found: Inspection, coding: Coding) -> dict[str, list[dict[str, Any]]]:
    """Those that can be laid over the picture, by what they are."""
    solved = found.answer and found.answer.network
    kinds = {
        "simplest planes of the final splits": [
            u.exact_plane for u in found.units if u.exact_plane
        ],
        "the solver's network": solved.planes if solved else (),
    }
    return {key: [_in_coding(p, coding) for p in planes] for key, planes in kinds.items() if planes}


def _in_coding(plane: exact.Plane, coding: Coding) -> dict[str, Any]:
    w, b = [float(weight) for weight in plane.w], float(plane.b)
    if coding is Coding.BITS:
        return {"w": [2 * weight for weight in w], "b": b - sum(w)}
    return {"w": w, "b": b}
