"""A run over time."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from cubecut.exact import Plane
from cubecut.exact.geometry.sections import degrees_between
from cubecut.exact.linear.units import simplest_for_table
from cubecut.numeric.inspection.result import Inspection
from cubecut.numeric.runs.curves import Scores, evenly_spaced
from cubecut.numeric.runs.run import Run, require_run
from cubecut.plot import canvas, palette
from cubecut.plot.results import inspection_in
from cubecut.runtime.errors import BadInput

_SIZE = (7.5, 3.0)
_FARTHEST = 1e3
_READINGS: dict[str, canvas.Style] = {
    "sigmoid": {"linestyle": "-", "linewidth": 1.3},
    "threshold": {"linestyle": (0, (3, 1.5)), "linewidth": 2.2},
}
READING_NAMES = {"sigmoid": "sigmoid network", "threshold": "threshold reading"}


def epoch_axis(ax: Axes, last: int, y: str) -> None:
    """Logarithmic, but for a linear start that has room for epoch 0."""
    digits = len(str(last))
    if digits > 2:
        ax.set_xscale("symlog", linthresh=10 ** (digits - 3), linscale=0.5)
        ax.set_xticks([0, *(10**power for power in range(digits - 3, digits))])
    else:
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set_xlim(0, max(last, 1))
    ax.xaxis.set_major_formatter(FuncFormatter(lambda epoch, _: f"{epoch:,.10g}"))
    canvas.label(ax, "epoch", y)


def loss(run: Run, *, ax: Axes | None = None) -> Axes:
    """The loss, with plateaus shaded."""
    require_run(run)
    ax = canvas.axes(ax, *_SIZE)
    ax.plot(
        run.curves.epochs,
        run.curves.loss,
        color=palette.INK,
        label=run.settings.loss if run.settings else "bce",
    )
    for number, plateau in enumerate(run.plateaus):
        ax.axvspan(
            plateau.start,
            plateau.end,
            facecolor=palette.SHADE,
            edgecolor="white",
            label=None if number else "plateau: no crossing",
        )
    if run.curves.loss.min() > 0 and run.curves.loss.max() > 20 * run.curves.loss.min():
        ax.set_yscale("log")
    epoch_axis(ax, run.epochs, "loss")
    canvas.legend(ax)
    return ax


@dataclass(frozen=True)
class ScoreCurve:
    """`right` counts rows, at each snapshot. `reading` is a field of `SigmoidAndThreshold`."""

    name: str
    reading: str
    colour: str
    right: Scores
    of: int


def score_curves(run: Run) -> list[ScoreCurve]:
    """Each reading on the training rows and on the old task, and the network on the test rows."""
    curves, watch, names = run.curves, run.watch, run.layout.readings
    found = [
        ScoreCurve(name, key, palette.INK, getattr(curves, key), len(watch.samples))
        for key, name in names.items()
    ]
    if run.old_task and watch.old:
        old = f"{canvas.short_target(run.old_task.name, 16, 'the task')} (old)"
        colour = palette.UNIT_COLOURS[4]
        found += [
            ScoreCurve(f"{old}, {name}", key, colour, getattr(curves, f"old_{key}"), len(watch.old))
            for key, name in names.items()
        ]
    if run.test and curves.test is not None:
        name, count = f"test rows, {names['sigmoid']}", run.test.row_count
        found.append(ScoreCurve(name, "sigmoid", palette.UNIT_COLOURS[1], curves.test, count))
    return found


def accuracy(run: Run, *, ax: Axes | None = None) -> Axes:
    """The scores of the network and its threshold reading, also on the old task and the test rows.

    They are in percent where those have different numbers of rows.
    """
    require_run(run)
    ax = canvas.axes(ax, *_SIZE)
    # A dip between two snapshots must show, if a sentence names its epoch.
    named = {*vars(run.solved_at).values(), *vars(run.forgotten_at).values()} - {None}
    seen = run.seen_at({*run.snapshot_epochs.tolist(), *named})
    curves = score_curves(seen)
    in_percent = len({curve.of for curve in curves}) > 1
    for curve in curves:
        ax.plot(
            seen.snapshot_epochs,
            100 * curve.right / curve.of if in_percent else curve.right,
            color=curve.colour,
            label=curve.name,
            zorder=2 + (curve.colour == palette.INK),
            drawstyle="steps-post",
            **_READINGS[curve.reading],
        )
    ax.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    epoch_axis(ax, run.epochs, "% of rows right" if in_percent else f"right of {curves[0].of}")
    canvas.legend(ax)
    return ax


def events(run: Run, *, ax: Axes | None = None) -> Axes:
    """When corners cross each plane, planes enter or leave, and outputs flip."""
    require_run(run)
    ax = canvas.axes(ax, *_SIZE)
    width, noun = run.layout.hidden[0], run.data.noun
    crossings = [
        (e.epoch, h + 1) for e in run.events for h in range(width) if e.before[h] != e.after[h]
    ]
    place = _place(run)
    top = -(width // 9)  # the output's row, far enough from the first unit's for both labels
    marks: dict[str, tuple[list[tuple[int, int]], canvas.Style]] = {
        f"a {noun} crosses": (crossings, {"marker": "|", "markersize": min(13, 70 / width)}),
        "an output flips": (
            [(flip.epoch, top) for flip in run.output_flips],
            {"marker": "d", "markersize": 5},
        ),
    }
    for kind, marker in (("enters", "^"), ("leaves", "v")):
        found = [(event.epoch, event.unit) for event in run.plane_events if event.kind == kind]
        marks[f"plane {kind} the {place}"] = (
            found,
            {"marker": marker, "markersize": 8, "markerfacecolor": "none"},
        )
    if not run.layout.has_steps:
        del marks["an output flips"]
    for text, (found, style) in marks.items():
        ax.plot(
            *np.reshape(found, (-1, 2)).T,
            linestyle="none",
            color=palette.INK,
            label=text,
            clip_on=not found,  # an empty line would stretch the figure to its origin
            **style,
        )
    if run.events_capped_at is not None:
        ax.axvspan(run.events_capped_at, run.epochs, color=palette.SHADE, label="not all were kept")
    rows = [*[top] * run.layout.has_steps, *(1 + evenly_spaced(width, 8))]
    ax.set_yticks(rows, [f"unit {row}" if row > 0 else "output" for row in rows])
    ax.set_ylim(width + 0.6, top - 0.6 + top / 2)
    ax.grid(axis="y", color=palette.SHADE)
    epoch_axis(ax, run.epochs, f"events{run.layout.of_first_layer}")
    canvas.legend(ax)
    return ax


def _place(run: Run) -> str:
    return "cube" if run.data.is_boolean else "box"


def distances(run: Run, *, ax: Axes | None = None) -> Axes:
    """Each plane's distance from the centre, over the distance at which it would leave the cube."""
    require_run(run)
    ax = canvas.axes(ax, *_SIZE)
    values = np.where(np.isfinite(run.curves.distance), run.curves.distance, np.nan)
    for unit, column in enumerate(values.T):
        ax.plot(run.curves.epochs, column, **canvas.unit_style(unit))
    inside = ax.axhspan(
        0,
        1,
        color=palette.SHADE,
        label=f"inside the {_place(run)}",
    )
    ax.set_yscale("symlog", linthresh=1, linscale=1.5)
    ax.set_ylim(0, min(1.3 * np.nanmax(values, initial=1.2), _FARTHEST))
    ax.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    ax.yaxis.set_minor_formatter(NullFormatter())
    epoch_axis(ax, run.epochs, "relative distance")
    canvas.legend(ax, [*canvas.unit_keys(range(run.layout.hidden[0]))[:9], inside])
    return ax


def angles(run: Run, *, inspection: Inspection | None = None, ax: Axes | None = None) -> Axes:
    """Each plane's angle to the simplest plane of the split that it ends with.

    An `inspection` of the run has those planes already.
    """
    require_run(run)
    if not run.data.is_boolean:
        raise BadInput(
            "exact planes belong to a cube of up to 20 inputs, and this run is on points"
        )
    ax = canvas.axes(ax, *_SIZE)
    n, drawn = run.data.n, []
    for unit, plane in enumerate(_exact_planes(run, inspection)):
        if plane and (normal := np.array(plane.w, float)).any():
            values = [
                degrees_between(w, normal) for w in run.snapshots[:, unit * n : (unit + 1) * n]
            ]
            ax.plot(run.snapshot_epochs, np.array(values, float), **canvas.unit_style(unit))
            drawn.append(unit)
    ax.set_ylim(bottom=0)
    epoch_axis(ax, run.epochs, "angle to exact (°)")
    canvas.legend(
        ax, canvas.unit_keys(drawn)[:9] or [canvas.key("no plane in the cube", linestyle="none")]
    )
    return ax


def _exact_planes(run: Run, inspection: Inspection | None) -> list[Plane | None]:
    if inspection:
        return [unit.exact_plane for unit in inspection_in(inspection).units if unit.layer == 1]
    return [simplest_for_table(p.n, p.split).plane for p in run.final.planes]


def timeline(run: Run, *, inspection: Inspection | None = None, ax: Axes | None = None) -> Axes:
    """Loss, scores, events, distances and, on the cube, angles: one above the other."""
    require_run(run)
    parts: list[Callable[..., Axes]] = [loss, accuracy]
    if run.every_epoch:
        parts += [events, distances]
    if run.every_epoch and run.data.is_boolean:
        parts.append(partial(angles, inspection=inspection))
    ax = canvas.axes(ax, 8.5, len(parts) * (1.75 if run.layout.hidden[0] < 7 else 2.2))
    for part, panel in zip(parts, canvas.panels(ax, len(parts), 1, gap=(0, 0.13)), strict=True):
        part(run, ax=panel)
        panel.yaxis.set_label_coords(-0.1, 0.5)
        if part is not parts[-1]:
            panel.set_xlabel("")
            panel.tick_params(labelbottom=False)
    return ax
