"""Larger cubes: the projected graph, and the table of cuts by direction."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import Patch

from cubecut import exact
from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.notation.functions import FunctionLike
from cubecut.plot import canvas, palette
from cubecut.plot.scene import CROSS, EDGE_STYLES, Planes, Scene, edge_keys, frame
from cubecut.runtime.errors import require_integer

MAX_PROJECTED_INPUTS = 8


@cache
def projected_corners(n: int) -> Floats:
    """A direction for each input: of some near-regular choices, that with the clearest corners."""
    rng = np.random.default_rng(0)
    steps = rng.uniform(0.8, 1.2, (60, n)) * np.exp(
        1j * np.pi * (np.arange(n) + rng.uniform(-0.15, 0.15, (60, n))) / n
    )
    best = max(steps / abs(steps).sum(axis=1, keepdims=True), key=_clearance)
    places = exact.corners(n) @ (2 * best)
    return np.column_stack([places.real, places.imag])


def _clearance(steps: Any) -> float:
    """The mean distance of the tenth of corners that come nearest to an edge not their own."""
    corners = exact.corners(len(steps))
    places, nearest = corners @ steps, []
    for j, step in enumerate(steps):
        relative = (places[:, None] - places[corners[:, j] < 0]) / (2 * step)
        distances = abs(relative - relative.real.clip(0, 1)) * abs(step)
        nearest.append(np.where(distances > 1e-9, distances, 1).min(axis=1))
    return float(np.sort(np.min(nearest, axis=0))[: len(places) // 10 + 1].mean())


def projection(
    planes: Planes, function: FunctionLike | None = None, *, ax: Axes | None = None
) -> Axes:
    """The cube's graph for up to 8 inputs.

    A required edge is shared among the colours of all planes that cut it.
    """
    scene = Scene.of(planes, function)
    require_integer(
        "the number of inputs (for more, use plot.cut_table)",
        scene.function.n,
        1,
        MAX_PROJECTED_INPUTS,
    )
    ax = canvas.axes(ax, *((7.5, 5.2) if scene.function.n < 7 else (11, 8.5)))
    draw(ax, scene)
    canvas.legend(ax, keys([scene]))
    return ax


def draw(ax: Axes, scene: Scene, *, size: float = 9) -> None:
    places = projected_corners(scene.function.n)
    thin = min(1, 3.6 / scene.function.n) * size / 9
    groups: dict[int | str, list[Floats]] = {}
    for x, y, kind, cut_by in scene.edges():
        owners: Sequence[int | str] = cut_by if kind == "required and cut" else [kind]
        ends = np.linspace(places[x], places[y], len(owners) + 1)
        for part, owner in enumerate(owners):
            groups.setdefault(owner, []).append(ends[part : part + 2])
    for group, segments in groups.items():
        style = canvas.unit_style(group) if isinstance(group, int) else dict(EDGE_STYLES[group])
        style["linewidth"] *= thin
        is_uncut = group == "required but uncut"
        ax.add_collection(LineCollection(segments, zorder=3 if is_uncut else 2, **style))
        if is_uncut:
            cross: canvas.Style = CROSS | {"markersize": 8 * thin, "markeredgewidth": 2 * thin}
            ax.plot(
                *np.mean(segments, axis=1).T,
                linestyle="none",
                color=palette.ALARM,
                zorder=4,
                **cross,
            )
    scene.draw_corners(ax, places, 8 * thin)
    frame(ax, places, 0.1)


def keys(scenes: list[Scene]) -> list[Artist]:
    cutting = sorted(
        {i for scene in scenes for i, plane in enumerate(scene.planes) if plane.meets_cube}
    )
    others = edge_keys(["not required", "required but uncut"])
    return scenes[0].corner_keys() + others + canvas.unit_keys(cutting, "cut by plane")


def cut_table(
    planes: Planes, function: FunctionLike | None = None, *, ax: Axes | None = None
) -> Axes:
    """How many required edges each plane cuts along each input, for up to 24 inputs."""
    scene = Scene.of(planes, function)
    cuts, n = exact.count_cuts(scene.planes, scene.function), scene.function.n
    required = [scene.function.required_along(j).bit_count() for j in range(n)]
    counts = np.array(
        [*(share.required_by_input for share in cuts.per_plane), cuts.uncut_by_input, required]
    )
    shares = counts / np.maximum(required, 1)
    shares[-1] = 0
    cell = 0.22 + 0.085 * len(str(max(required)))
    ax = canvas.axes(ax, max(1.6 + cell * n, 5.5), 1.7 + 0.3 * len(counts))
    ax.imshow(shares, cmap="Blues", vmin=0, vmax=1.15, aspect="auto")
    for (row, column), count in np.ndenumerate(counts):
        is_alarming = row == len(counts) - 2 and count > 0
        emphasis = {"weight": "bold"} if is_alarming else {}
        canvas.write_in_cell(ax, row, column, str(count), shares[row, column], **emphasis)
    ax.axhline(len(counts) - 2.5, color=palette.INK, linewidth=0.8)
    names = [canvas.short(name) for name in scene.function.input_names]
    ax.set_xticks(range(n), names, parse_math=False, rotation=90 * (max(map(len, names)) > 4))
    ax.set_yticks(
        range(len(counts)),
        [f"plane {i + 1}" for i in range(len(scene.planes))] + ["uncut", "required"],
    )
    canvas.label(ax, title=f"{cuts.edges_cut} of {cuts.edges_required} required edges are cut")
    ax.xaxis.tick_top()
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    colours = ax.images[-1].to_rgba(np.array([0.25, 0.5, 1]))
    labels = ("a quarter", "half", "all of the input's required edges")
    canvas.legend(
        ax, [Patch(color=c, label=text) for c, text in zip(colours, labels, strict=True)], columns=3
    )
    return ax
