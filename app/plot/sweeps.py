"""Figures of a sweep."""

from collections import Counter
from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from cubecut.numeric import Sweep
from cubecut.numeric.sweeps.summary import READINGS, GroupSummary
from cubecut.plot import canvas, palette
from cubecut.plot.timelines import READING_NAMES, epoch_axis
from cubecut.runtime.errors import require_integer

MAX_ROWS = 120
_LONGEST_TARGET = 24
_HATCHES = ("", "////", "....", "xxxx", "\\\\\\\\", "----", "oo", "++")


def _name(sweep: Sweep, group: GroupSummary, keys: Sequence[str]) -> str:
    words = {"target": "", "activation": "", "source": "from "}

    def part(key: str, value: Any) -> str:
        text = f"{value:g}" if isinstance(value, float) else str(value)
        if key in ("target", "source"):
            number = list(dict.fromkeys(g.settings[key] for g in sweep.groups)).index(value) + 1
            text = canvas.short_target(text, _LONGEST_TARGET, f"{key} {number}")
        else:
            text = canvas.short(text)
        return words.get(key, key.replace("_", " ") + " ") + text

    return ", ".join(
        part(key, group.settings[key]) for key in keys if group.settings[key] is not None
    )


def success(sweep: Sweep, *, ax: Axes | None = None) -> Axes:
    """The share of solved runs over the grid: its last varying setting across, the others down."""
    *down, across = sweep.varying
    return _matrices(sweep, down or ["target"], [across] if down or across != "target" else [], ax)


def transfer(sweep: Sweep, *, ax: Axes | None = None) -> Axes:
    """The share of solved runs from each source to each target, over all other settings."""
    return _matrices(sweep, ["source"], ["target"], ax)


def _matrices(sweep: Sweep, down: list[str], across: list[str], ax: Axes | None) -> Axes:
    rows, columns = (
        list(dict.fromkeys(_name(sweep, g, keys) for g in sweep.groups)) for keys in (down, across)
    )
    require_integer(
        "the number of rows or columns to draw", max(len(rows), len(columns)), 1, MAX_ROWS
    )
    readings = _readings(sweep)
    solved, runs = np.zeros((2, len(readings), len(rows), len(columns)))
    for group, (layer, reading) in product(sweep.groups, enumerate(readings)):
        if found := getattr(group, reading):
            cell = (
                layer,
                rows.index(_name(sweep, group, down)),
                columns.index(_name(sweep, group, across)),
            )
            solved[cell] += found.solved
            runs[cell] += group.runs
    longest = max(map(len, columns))
    width = max(0.9 * len(columns), 4.2) + 0.08 * max(map(len, rows)) + 0.6
    ax = canvas.axes(ax, width, 0.3 * len(rows) + 0.07 * longest + 1.3)
    rates = np.divide(solved, runs, out=np.full_like(runs, np.nan), where=runs > 0)
    panels = canvas.panels(ax, len(readings), len(readings), gap=(0.06, 0))
    for reading, shares, panel in zip(readings, rates, panels, strict=True):
        image = panel.imshow(shares, cmap="Blues", vmin=0, vmax=1.15, aspect="auto")
        for (row, column), share in np.ndenumerate(shares):
            canvas.write_in_cell(panel, row, column, _percent(share), share)
        panel.set_xticks(
            range(len(columns)), columns, parse_math=False, rotation=90 * (longest > 4)
        )
        panel.set_yticks(
            range(len(rows)), rows if reading == READINGS[0] else [""] * len(rows), parse_math=False
        )
        canvas.label(panel, title=readings[reading])
        panel.tick_params(length=0)
        panel.spines[:].set_visible(False)
    keys = [
        Patch(facecolor=image.cmap(v / 115), edgecolor=palette.FAINT, label=f"{v}% solved")
        for v in (0, 50, 100)
    ]
    canvas.legend(ax, keys, columns=3, drop=14 + 5.5 * longest * (longest > 4))
    return ax


def _readings(sweep: Sweep) -> dict[str, str]:
    """Those that its groups have, with their names."""
    has_steps = [group.threshold is not None for group in sweep.groups]
    if all(has_steps):
        return READING_NAMES
    own = {"sigmoid": "network"}
    return READING_NAMES | own if any(has_steps) else own


def _percent(share: float) -> str:
    """Only none and all are shown as 0 and 100."""
    if np.isnan(share):
        return ""
    text = f"{100 * share:.0f}"
    return text if share in (0, 1) else {"0": "<1", "100": ">99"}.get(text, text)


def _group_axes(
    sweep: Sweep, groups: Sequence[GroupSummary], ax: Axes | None, row_height: float
) -> Axes:
    require_integer("the number of groups to draw", len(groups), 1, MAX_ROWS)
    names = [_name(sweep, group, sweep.varying) for group in groups]
    ax = canvas.axes(
        ax, 8.5 + 0.07 * max(map(len, names)), max(row_height * len(groups) + 1.2, 2.4)
    )
    ax.set_yticks(range(len(groups)), names, parse_math=False)
    ax.set_ylim(len(groups) - 0.4, -0.6)
    return ax


def solve_times(sweep: Sweep, *, ax: Axes | None = None) -> Axes:
    """The median and quartiles of the epoch at which runs are solved, beside how many never are."""
    ax = _group_axes(sweep, sweep.groups, ax, 0.4)
    readings, colours = _readings(sweep), (palette.UNIT_COLOURS[0], palette.INK)
    styles = zip(readings, (-0.2, 0.2) if len(readings) > 1 else (0,), "os", colours, strict=False)
    keys = []
    for reading, shift, marker, colour in styles:
        keys.append(
            canvas.key(
                f"{readings[reading]}: median and quartiles",
                marker=marker,
                color=colour,
                markersize=5,
            )
        )
        for row, group in enumerate(sweep.groups):
            if not (found := getattr(group, reading)):
                continue
            if found.quartiles:
                ax.plot(
                    found.quartiles,
                    [row + shift] * 3,
                    color=colour,
                    marker=marker,
                    markersize=5,
                    markevery=[1],
                    clip_on=False,
                )
            text = f"{found.unsolved} of {group.runs} unsolved"
            ax.text(
                1.02,
                row + shift,
                text,
                transform=ax.get_yaxis_transform(),
                va="center",
                fontsize=canvas.SMALL - 1,
                color=colour,
            )
    epoch_axis(ax, max(group.settings["epochs"] for group in sweep.groups), "")
    ax.grid(axis="x", color=palette.SHADE)
    canvas.legend(ax, keys, columns=2, drop=34)
    return ax


def classes(sweep: Sweep, *, ax: Axes | None = None) -> Axes:
    """Each group's share of runs that end in each class: of minimal networks, or of circuits."""
    groups = [group for group in sweep.groups if group.classes] or list(sweep.groups)
    totals = sum((Counter(group.classes) for group in groups), Counter[str]())
    common = [name for name, _ in totals.most_common(len(_HATCHES))]
    parts: dict[str, tuple[list[int], canvas.Style]] = {
        name: (
            [g.classes.get(name, 0) for g in groups],
            {"facecolor": palette.unit_colour(i), "hatch": _HATCHES[i], "edgecolor": "white"},
        )
        for i, name in enumerate(common)
    }
    named = [sum(group.classes.values()) for group in groups]
    classified = np.array([group.classified for group in groups])
    unnamed = [group.without_class for group in groups]
    without_class, unsolved = "solved, no class found", "unsolved"
    if all(group.threshold for group in groups):
        without_class, unsolved = "solved, no minimal class", "threshold reading unsolved"
    rest = {
        "other classes": (
            [
                total - sum(g.classes.get(name, 0) for name in common)
                for g, total in zip(groups, named, strict=True)
            ],
            "#666666",
        ),
        without_class: (unnamed, palette.FAINT),
        unsolved: ((classified - named - unnamed).tolist(), palette.SHADE),
    }
    parts |= {
        name: (counts, {"facecolor": colour})
        for name, (counts, colour) in rest.items()
        if any(counts)
    }
    ax = _group_axes(sweep, groups, ax, 0.32)
    left = np.zeros(len(groups))
    for name, (counts, style) in parts.items():
        shares = 100 * np.array(counts) / np.maximum(classified, 1)
        ax.barh(range(len(groups)), shares, left=left, label=name, linewidth=0, **style)
        left += shares
    ax.set_xlim(0, 100)
    is_part = any(0 < group.classified < group.runs for group in groups)
    canvas.label(ax, "% of the runs whose class was sought" if is_part else "% of runs")
    canvas.legend(ax)
    return ax
