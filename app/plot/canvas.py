"""What all figures share: axes, panels, styles, legends and saving."""

import io
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from cubecut.plot import palette
from cubecut.runtime.errors import BadInput, require_choice
from cubecut.runtime.files import PathLike
from cubecut.runtime.outputs import write_file

Style = dict[str, Any]
FORMATS = (".png", ".svg", ".pdf")
SMALL = 9
_MOST_UNITS_IN_LEGEND = 12


def axes(ax: Axes | None, width: float, height: float) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        return pyplot.subplots(figsize=(width, height), layout="constrained")[1]
    if getattr(ax, "name", None) != "rectilinear":
        raise BadInput("ax must be one ordinary two-dimensional axes; cubes are projected onto it")
    return ax


def panels(
    host: Axes, count: int, columns: int, *, gap: tuple[float, float] = (0.04, 0.14)
) -> list[Axes]:
    """Divide an axes into a grid. `gap` is the share of each cell left free, across and down."""
    host.set_axis_off()
    rows = -(-count // columns)
    width, height = 1 / (columns - gap[0]), 1 / (rows - gap[1])
    return [
        host.inset_axes(
            (
                i % columns * width,
                (rows - 1 - i // columns) * height,
                width * (1 - gap[0]),
                height * (1 - gap[1]),
            )
        )
        for i in range(count)
    ]


def unit_style(index: int) -> Style:
    dashes = palette.unit_dashes(index)
    return {
        "color": palette.unit_colour(index),
        "linestyle": (0, dashes) if dashes else "-",
        "linewidth": 1.7,
    }


def target_style(target: int, size: float = 8) -> Style:
    return {
        "linestyle": "none",
        "marker": "o",
        "markersize": size,
        "markerfacecolor": palette.TARGET_FILL[target],
        "markeredgecolor": palette.INK,
        "markeredgewidth": min(1.1, size / 6),
    }


def key(label: str, **style: Any) -> Line2D:
    return Line2D([], [], label=label, **style)


def target_keys() -> list[Artist]:
    return [key(f"target {target}", **target_style(target, 7)) for target in (1, 0)]


def unit_keys(indices: Sequence[int], noun: str = "unit") -> list[Artist]:
    keys: list[Artist] = [
        key(f"{noun} {i + 1}", **unit_style(i)) for i in indices[:_MOST_UNITS_IN_LEGEND]
    ]
    more = len(indices) - len(keys)
    if more:
        keys.append(key(f"and {more} more", linestyle="none"))
    return keys


def legend(
    ax: Axes, keys: Sequence[Artist] | None = None, *, columns: int = 0, drop: float = 4
) -> None:
    """To the right of the axes or, with `columns`, `drop` points below: never over the data."""
    from matplotlib.transforms import ScaledTranslation

    below = ax.transAxes + ScaledTranslation(0, -drop / 72, ax.figure.dpi_scale_trans)
    place: Style = (
        {
            "loc": "upper center",
            "bbox_to_anchor": (0.5, 0),
            "bbox_transform": below,
            "ncols": columns,
        }
        if columns
        else {"loc": "center left", "bbox_to_anchor": (1.01, 0.5)}
    )
    handles = ax.get_legend_handles_labels()[0] if keys is None else keys
    box = ax.legend(
        handles=handles, frameon=False, fontsize=SMALL, handlelength=2.6, columnspacing=1.4, **place
    )
    for text in box.get_texts():
        text.set_parse_math(False)


def label(ax: Axes, x: str = "", y: str = "", title: str = "") -> None:
    """Users' names are text, never mathtext."""
    ax.set_xlabel(x, parse_math=False, fontsize=SMALL + 1)
    ax.set_ylabel(y, parse_math=False, fontsize=SMALL + 1)
    ax.set_title(title, parse_math=False, fontsize=SMALL + 1)
    ax.tick_params(labelsize=SMALL)
    ax.spines[["top", "right"]].set_visible(False)


def write_in_cell(ax: Axes, row: int, column: int, text: str, shade: float, **style: Any) -> None:
    """On a heat map, legible against a `shade` from 0 to 1."""
    colour = "white" if shade > 0.6 else palette.INK
    style |= {"color": colour, "fontsize": SMALL - 1, "in_layout": False}
    ax.text(column, row, text, ha="center", va="center", **style)


def short(name: str, length: int = 16) -> str:
    return name if len(name) <= length else name[: length - 2] + ".."


def is_formula(name: str) -> bool:
    return re.search(r"[&|^~!+*/%<>=?(,]| - |\b(and|or|xor|not)\b", name) is not None


def short_target(name: str, length: int, otherwise: str) -> str:
    """A part of a formula would read as another function, so it is given whole or not at all.

    >>> short_target("x1 & x2 | x3", 9, "output 1"), short_target("overflowing", 9, "output 1")
    ('output 1', 'overflo..')
    """
    return otherwise if len(name) > length and is_formula(name) else short(name, length)


def save(ax: Axes, path: PathLike, *, dpi: int = 150) -> Path:
    """Write the figure that an axes is in, as .png, .svg or .pdf, and close it."""
    suffix = Path(path).suffix.lower()
    require_choice("the ending of a figure's name", suffix, FORMATS)
    return write_file(path, figure_bytes(ax, suffix[1:], dpi))


def figure_bytes(ax: Axes, kind: str, dpi: int = 150) -> bytes:
    from matplotlib import pyplot, rc_context

    figure, stream = ax.get_figure(root=True), io.BytesIO()
    assert isinstance(figure, Figure)
    with rc_context({"pdf.fonttype": 42}):  # TrueType, since publishers refuse Type 3
        figure.savefig(stream, format=kind, dpi=dpi, bbox_inches="tight", facecolor="white")
    pyplot.close(figure)
    return stream.getvalue()
