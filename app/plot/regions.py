"""Shading the part of the plane in which a two-input threshold network answers 1."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Polygon

from cubecut.exact import Network, Plane
from cubecut.exact.geometry.arrangement import arrangement_of
from cubecut.plot import palette

_MOST_LINES_AS_CELLS, _PIXELS = 12, 300


class Steps(NamedTuple):
    planes: Sequence[Plane]
    output: Plane


def steps_of(network: Network, planes: Sequence[Plane]) -> Steps | None:
    """Its first layer's `planes` under the output unit of its threshold reading, if it has one."""
    logits = network.threshold_reading().with_logits() if network.has_threshold_reading else None
    if not logits or logits.outputs > 1 or network.has_shortcuts or len(network.layers) > 2:
        return None
    return Steps(planes, logits.output)


def shade(ax: Axes, network: Steps, window: tuple[float, ...]) -> None:
    """As exact cells; for many lines, whose cells take long and are tiny, point by point."""
    if len(network.planes) <= _MOST_LINES_AS_CELLS:
        for cell in arrangement_of(*network, window).cells:
            if cell.output:
                ax.add_patch(
                    Polygon(np.array(cell.vertices, float), color=palette.SHADE, linewidth=0.3)
                )
        return
    x, y = np.linspace(window[0], window[1], _PIXELS), np.linspace(window[2], window[3], _PIXELS)
    votes = np.full((_PIXELS, _PIXELS), float(network.output.b))
    for plane, vote in zip(network.planes, network.output.w, strict=True):
        votes += float(vote) * (
            float(plane.w[0]) * x + float(plane.w[1]) * y[:, None] > -float(plane.b)
        )
    ax.contourf(x, y, (votes > 0).astype(float), [0.5, 1.5], colors=palette.SHADE)
