"""The square and the 3-cube, with planes as true sections."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import product

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import Patch, Polygon

from cubecut import exact
from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.geometry.cube import everywhere
from cubecut.exact.notation.functions import FunctionLike
from cubecut.plot import canvas, covers, palette
from cubecut.plot.regions import shade
from cubecut.plot.scene import CROSS, EDGE_STYLES, Planes, Scene, edge_keys, frame
from cubecut.runtime.errors import require_integer

_REACH = 1.5
_LONGEST_CODE = 8


def cube(
    planes: Planes,
    function: FunctionLike | None = None,
    *,
    cover: bool | None = None,
    codes: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Planes, or a network's, in the square or the 3-cube. The function is parity by default.

    Corners show their targets and codes. In the square, a network's output 1 is shaded.

    In a `cover`, each corner instead has a ring for each plane through it. The corners with target
    1 are to be covered, and by default all are. Planes count as a cover if they contain just those.
    """
    scene = Scene.of(planes, function)
    require_integer("the number of inputs (for more, use plot.projection)", scene.function.n, 2, 3)
    ax = canvas.axes(ax, 6.2, 4.2)
    wanted = scene.function
    if function is None and isinstance(planes, Sequence):
        wanted = exact.BooleanFunction(wanted.n, everywhere(wanted.n))
    if cover is None:
        cover = isinstance(planes, Sequence) and covers.is_cover(planes, wanted)
    if cover:
        _draw_cover(ax, Scene(scene.planes, wanted, None))
        return ax
    draw(ax, scene, view_for([scene]), codes=codes)
    canvas.legend(ax, keys([scene], codes=codes))
    return ax


def view_for(scenes: Sequence[Scene]) -> Floats:
    """The matrix from coordinates to the page: of a few good views, the one least edge-on."""
    if scenes[0].function.n == 2:
        return np.eye(2)
    inside = [
        plane.with_integers() for scene in scenes for plane in scene.planes if plane.meets_cube
    ]
    normals = np.array([[float(w / plane.weight) for w in plane.w] for plane in inside])
    views = []
    for turn, tilt in np.radians(list(product((24, -24, 30, -30), (20, 15)))):
        right = np.array([np.cos(turn), -np.sin(turn), 0])
        up = np.array([np.sin(turn) * np.sin(tilt), np.cos(turn) * np.sin(tilt), np.cos(tilt)])
        views.append(np.array([right, up]))
    return max(
        views, key=lambda view: min(abs(normals.reshape(-1, 3) @ np.cross(*view)), default=0)
    ).T


def draw(
    ax: Axes, scene: Scene, view: Floats, *, codes: bool = True, size: float = canvas.SMALL
) -> None:
    n = scene.function.n
    places = exact.corners(n) @ view
    _draw_planes(ax, scene, view)
    for x, y, kind, _ in scene.edges():
        ax.plot(*places[[x, y]].T, zorder=3, **EDGE_STYLES[kind])
        if kind.endswith("uncut"):
            ax.plot(*places[[x, y]].mean(axis=0), color=palette.ALARM, zorder=4, **CROSS)
    scene.draw_corners(ax, places, size)
    if codes and 0 < len(scene.planes) <= _LONGEST_CODE:
        for corner, place in enumerate(places):
            _label_corner(
                ax, scene.code(corner), place, places[[corner ^ 1 << j for j in range(n)]], size
            )
    _label_inputs(ax, scene.function.input_names, view, places, size)
    frame(ax, places, 0.75 if n == 2 else 0.5)


def _draw_planes(ax: Axes, scene: Scene, view: Floats) -> None:
    if scene.function.n == 2:
        _draw_lines(ax, scene)
        return
    for index, plane in enumerate(scene.planes):
        if is_drawn(plane):
            style = canvas.unit_style(index)
            colour, outline = style.pop("color"), np.array(exact.section(plane), float) @ view
            ax.add_patch(
                Polygon(outline, facecolor=to_rgba(colour, 0.17), edgecolor=colour, **style)
            )


def draw_plain(ax: Axes, scene: Scene, view: Floats) -> None:
    """Without codes, and with all edges alike."""
    n = scene.function.n
    places = exact.corners(n) @ view
    _draw_planes(ax, scene, view)
    for x, y, _, _ in scene.edges():
        ax.plot(*places[[x, y]].T, zorder=0.5, color=palette.FAINT, linewidth=1.2)
    scene.draw_corners(ax, places, canvas.SMALL)
    _label_inputs(ax, scene.function.input_names, view, places, canvas.SMALL)
    frame(ax, places, 0.75 if n == 2 else 0.5)


def _draw_cover(ax: Axes, scene: Scene) -> None:
    view, n = view_for([scene]), scene.function.n
    places = exact.corners(n) @ view
    draw_plain(ax, scene, view)
    for corner, place in enumerate(places):
        through = covers.planes_through(scene.planes, corner)
        if through:
            neighbours = places[[corner ^ 1 << j for j in range(n)]]
            text = ",".join(str(index + 1) for index in through)
            radius = covers.draw_rings(ax, place, through)
            _label_corner(ax, text, place, neighbours, canvas.SMALL, clearance=radius - 4)
    mistakes = covers.mark_mistakes(ax, places, scene)
    canvas.legend(ax, covers.keys(scene) + mistakes)


def keys(scenes: Sequence[Scene], *, codes: bool = True) -> list[Artist]:
    first = scenes[0]
    drawn = sorted(
        {i for scene in scenes for i, plane in enumerate(scene.planes) if is_drawn(plane)}
    )
    entries = first.corner_keys() + edge_keys(list(EDGE_STYLES)) + canvas.unit_keys(drawn, "plane")
    if first.function.n == 2 and first.steps:
        entries.append(Patch(color=palette.SHADE, label="output 1"))
    if codes and 0 < len(first.planes) <= _LONGEST_CODE:
        entries.append(
            canvas.key(
                "code, unit 1 first",
                linestyle="none",
                marker="$01$",
                markersize=12,
                color=palette.INK,
                markeredgewidth=0,
            )
        )
    return entries


def is_drawn(plane: exact.Plane) -> bool:
    """In the 3-cube, so is a plane that only touches a face or an edge."""
    if plane.n == 2:
        return max(plane.b, -plane.b) < plane.weight * Fraction(_REACH)
    return plane.meets_cube or (any(plane.w) and len(plane.ties) > 1)


def _draw_lines(ax: Axes, scene: Scene) -> None:
    window = (-_REACH, _REACH) * 2
    if scene.steps:
        shade(ax, scene.steps, window)
    for index, plane in enumerate(scene.planes):
        if is_drawn(plane):
            shrunk = exact.Plane([w * Fraction(_REACH) for w in plane.w], plane.b)
            ax.plot(*_REACH * np.array(exact.section(shrunk), float).T, **canvas.unit_style(index))


def _label_corner(
    ax: Axes, text: str, place: Floats, neighbours: Floats, size: float, clearance: float = 0
) -> None:
    """In the widest gap between the corner's edges."""
    angles = np.sort(np.arctan2(*(neighbours - place).T[::-1]))
    gaps = np.diff(angles, append=angles[0] + 2 * np.pi)
    angle = angles[gaps.argmax()] + gaps.max() / 2
    across, up = size * (0.9 + 0.33 * len(text)) + clearance, size * 1.35 + clearance
    offset = (np.cos(angle) * across, np.sin(angle) * up)
    ax.annotate(
        text,
        (place[0], place[1]),
        offset,
        textcoords="offset points",
        ha="center",
        va="center",
        family="monospace",
        fontsize=size,
        zorder=6,
        bbox={"boxstyle": "round,pad=0.1", "facecolor": "white", "edgecolor": "none", "alpha": 0.8},
    )


def _label_inputs(
    ax: Axes, names: Sequence[str], view: Floats, places: Floats, size: float
) -> None:
    """Each input's name and direction, beside an outer edge along it."""
    for j, name in enumerate(names):
        along = view[j] / np.hypot(*view[j])
        outward = np.array([along[1], -along[0]])
        outward *= -1 if outward[1] > 1e-9 or (abs(outward[1]) < 1e-9 and outward[0] > 0) else 1
        middles = [
            (places[x] + places[x | 1 << j]) / 2 for x in range(len(places)) if not x >> j & 1
        ]
        x, y = max(middles, key=lambda middle: middle @ outward) + outward * (
            0.66 if len(names) == 2 else 0.24
        )
        turn = np.degrees(np.arctan2(along[1], along[0]))
        backwards = turn > 91
        text = f"← {canvas.short(name, 8)}" if backwards else f"{canvas.short(name, 8)} →"
        ax.text(
            x,
            y,
            text,
            rotation=turn - 180 * backwards,
            ha="center",
            va="center",
            fontsize=size,
            color="#666666",
            parse_math=False,
        )
