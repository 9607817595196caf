"""The marks of a cover: which planes pass through each corner."""

from collections.abc import Sequence

from matplotlib.artist import Artist
from matplotlib.axes import Axes

from cubecut import exact
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.arrays import Floats
from cubecut.plot import canvas, palette
from cubecut.plot.scene import CROSS, Scene

_FIRST_RING, _RING_STEP = 14, 6  # diameters in points
_RING: canvas.Style = {"marker": "o", "markerfacecolor": "none", "markeredgewidth": 2}
_MISTAKE: canvas.Style = CROSS | {"markersize": 15, "color": palette.ALARM, "linestyle": "none"}


def covered(planes: Sequence[exact.Plane]) -> int:
    mask = 0
    for plane in planes:
        mask |= plane.tie_mask
    return mask


def is_cover(planes: Sequence[exact.Plane], function: exact.BooleanFunction) -> bool:
    return bool(function.table) and covered(planes) & function.specified == function.table


def planes_through(planes: Sequence[exact.Plane], corner: int) -> list[int]:
    return [index for index, plane in enumerate(planes) if plane.tie_mask >> corner & 1]


def draw_rings(ax: Axes, place: Floats, through: Sequence[int]) -> float:
    """One in the colour of each plane. It gives the outer radius, in points."""
    diameter = 0
    for count, index in enumerate(through):
        diameter = _FIRST_RING + count * _RING_STEP
        ax.plot(*place, color=palette.unit_colour(index), markersize=diameter, zorder=5, **_RING)
    return diameter / 2


def mark_mistakes(ax: Axes, places: Floats, scene: Scene) -> list[Artist]:
    """It gives their key, if there are any."""
    function = scene.function
    wrong = (covered(scene.planes) ^ function.table) & function.specified
    if not wrong:
        return []
    ax.plot(*places[cube.to_flags(function.n, wrong)].T, zorder=6, **_MISTAKE)
    return [canvas.key("missed, or wrongly covered", **_MISTAKE | {"markersize": 8})]


def keys(scene: Scene) -> list[Artist]:
    entries = (
        scene.corner_keys() if scene.function.table != cube.everywhere(scene.function.n) else []
    )
    entries += canvas.unit_keys(range(len(scene.planes)), "plane")
    ring = canvas.key(
        "on the numbered planes", linestyle="none", color=palette.INK, markersize=9, **_RING
    )
    return [*entries, ring]
