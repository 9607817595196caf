"""Planes and a function, made ready for drawing on the cube's corners and edges."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from cubecut import exact
from cubecut.exact.api.geometry import function_for
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.notation.functions import FunctionLike
from cubecut.numeric.api.hidden_space import NetworkLike
from cubecut.numeric.api.networks import as_network
from cubecut.numeric.runs.run import Run
from cubecut.plot import palette
from cubecut.plot.canvas import Style, key, target_keys, target_style
from cubecut.plot.regions import Steps, steps_of
from cubecut.runtime.errors import BadInput

Planes = Sequence[exact.Plane] | NetworkLike
EDGE_STYLES: dict[str, Style] = {
    "not required": {"color": palette.FAINT, "linewidth": 0.9, "linestyle": (0, (2, 2))},
    "required and cut": {"color": palette.INK, "linewidth": 1.2, "linestyle": "-"},
    "required but uncut": {"color": palette.ALARM, "linewidth": 3.2, "linestyle": "-"},
}
CROSS: Style = {"marker": "x", "markersize": 8, "markeredgewidth": 2}
_DONT_CARE = {"linestyle": "none", "marker": "D", "color": palette.FAINT}
_HELD_OUT: Style = {"marker": "s"}


@dataclass(frozen=True)
class Scene:
    planes: tuple[exact.Plane, ...]
    function: exact.BooleanFunction
    steps: Steps | None
    """Its threshold reading, if those planes and one output unit are all of it."""
    held_out: exact.BooleanFunction | None = None
    """The targets that the `function` lacks only because training did not see them."""

    @classmethod
    def of(cls, planes: Planes, function: FunctionLike | None) -> "Scene":
        if isinstance(planes, Sequence):
            return cls(tuple(planes), function_for(planes, function), None)
        held_out = None
        if isinstance(planes, Run) and function is None:
            run = planes
            function, held_out = run.data.function, held_out_targets(run)
            if function is None and run.data.is_boolean:
                raise BadInput("the run has several outputs; give the function to draw")
        network = as_network(planes)
        own = network.planes
        return cls(own, function_for(own, function), steps_of(network, own), held_out)

    def edges(self) -> list[tuple[int, int, str, list[int]]]:
        """Each edge's ends, its key in `EDGE_STYLES`, and the planes that cut it."""
        n, kinds, edges = self.function.n, list(EDGE_STYLES), []
        for j in range(n):
            required = self.function.required_along(j)
            cuts = [cube.edges_along(n, j, *plane.sides) for plane in self.planes]
            for x in cube.members(cube.upper_face(n, j) >> (1 << j)):
                cut_by = [index for index, cut in enumerate(cuts) if cut >> x & 1]
                kind = kinds[(required >> x & 1) * (1 if cut_by else 2)]
                edges.append((x, x | 1 << j, kind, cut_by))
        return edges

    def code(self, corner: int) -> str:
        return "".join(str(plane.split >> corner & 1) for plane in self.planes)

    @property
    def _dont_cares(self) -> int:
        return self.function.dont_care & ~(self.held_out.specified if self.held_out else 0)

    def draw_corners(self, ax: Axes, places: Floats, size: float) -> None:
        function = self.function
        groups = [
            (function.table, target_style(1, size)),
            (function.zeros, target_style(0, size)),
            (self._dont_cares, _DONT_CARE | {"markersize": 0.7 * size}),
        ]
        if self.held_out:
            groups.append((self.held_out.table, target_style(1, size) | _HELD_OUT))
            groups.append((self.held_out.zeros, target_style(0, size) | _HELD_OUT))
        for mask, style in groups:
            ax.plot(*places[cube.to_flags(function.n, mask)].T, zorder=5, **style)

    def corner_keys(self) -> list[Artist]:
        keys = target_keys()
        if self._dont_cares:
            keys.append(key("don't-care", markersize=5, **_DONT_CARE))
        if self.held_out:
            keys += [key(f"held out, target {t}", **target_style(t, 6) | _HELD_OUT) for t in (1, 0)]
        return keys


def held_out_targets(run: Run) -> exact.BooleanFunction | None:
    seen, whole = run.data.function, run.all_heads.function
    if seen is None or whole is None or not whole.specified & seen.dont_care:
        return None
    table, dont_care = whole.table & seen.dont_care, whole.dont_care | seen.specified
    return replace(whole, table=table, dont_care=dont_care)


def edge_keys(kinds: Sequence[str]) -> list[Artist]:
    return [
        key(kind, **EDGE_STYLES[kind], **(CROSS if kind.endswith("uncut") else {}))
        for kind in kinds
    ]


def frame(ax: Axes, places: Floats, margin: float) -> None:
    low, high = np.min(places, axis=0) - margin, np.max(places, axis=0) + margin
    ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal")
    ax.set_axis_off()
