"""Where a network is wrong."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, ListedColormap
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from cubecut.numeric.describing.where import Where
from cubecut.plot import canvas, palette
from cubecut.plot.networks import WIDTH
from cubecut.plot.results import inspection_in
from cubecut.runtime.errors import BadInput

_MOST_BARS, _MOST_ROWS_NAMED, _COARSE_GRID, _TELLING_GAP = 40, 16, 32, 15


def errors(found: object, *, noun: str | None = None, ax: Axes | None = None) -> Axes:
    """Where the errors of an inspection are, or those of a `Where`. The title calls each a `noun`.

    Two variables get a grid of their values, and other tokens a row each. Otherwise a bar shows
    for each input how the errors divide between its two values.
    """
    where = found if isinstance(found, Where) else inspection_in(found).where
    is_a_guess = not isinstance(found, Where) and inspection_in(found).request.identity
    noun = noun or ("difference" if is_a_guess else "error")
    if where is None:
        raise BadInput("there are no errors to draw: none are known, but for any counterexample")
    title = f"The {where.subject(noun)}"
    if where.grid is not None:
        return _grid(where, title, canvas.axes(ax, WIDTH, WIDTH))
    if where.variables and all(each.kind == "token" for each in where.variables):
        height = 1.6 + 0.25 * min(len(where.variables), _MOST_ROWS_NAMED)
        return _by_token(where, title, noun, canvas.axes(ax, WIDTH, height))
    return _by_input(where, title, noun, ax)


def _grid(where: Where, title: str, ax: Axes) -> Axes:
    assert where.grid is not None
    across, up = where.variables
    colours = ListedColormap([palette.SHADE, palette.ALARM])
    is_marked = where.grid.T > 0
    ax.imshow(is_marked, cmap=colours, vmin=0, vmax=1, origin="lower", interpolation="nearest")
    ax.set_aspect("auto")
    if max(is_marked.shape) <= _COARSE_GRID:
        ax.hlines(np.arange(len(is_marked)) - 0.5, *ax.get_xlim(), color="white", linewidth=0.6)
        ax.vlines(np.arange(len(is_marked.T)) - 0.5, *ax.get_ylim(), color="white", linewidth=0.6)
    elif is_marked.mean() < 0.01:  # a single cell could be too small to see
        ax.plot(*np.nonzero(where.grid), "s", color=palette.ALARM, markersize=2)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator(8, integer=True))
    canvas.label(ax, canvas.short(across.name), canvas.short(up.name), f"{title}, in orange")
    return ax


def _by_token(where: Where, title: str, noun: str, ax: Axes) -> Axes:
    tokens = where.variables
    shares = np.full((len(tokens), max(each.size for each in tokens)), np.nan)
    for row, token in zip(shares, tokens, strict=True):
        row[: token.size] = [100 * count / where.seen for count in where.ones[token.places]]
    colours = LinearSegmentedColormap.from_list("errors", [palette.SHADE, palette.ALARM, "#401c00"])
    shown = np.ma.masked_equal(np.nan_to_num(shares), 0)
    image = ax.imshow(shown, cmap=colours, vmin=0, aspect="auto", interpolation="nearest")
    bar = ax.figure.colorbar(image, ax=ax)
    bar.set_label(f"% of the {noun}s", fontsize=canvas.SMALL)
    bar.ax.tick_params(labelsize=canvas.SMALL)
    rows = range(0, len(tokens), -(-len(tokens) // _MOST_ROWS_NAMED))
    ax.set_yticks(rows, [canvas.short(tokens[row].name) for row in rows], parse_math=False)
    ax.xaxis.set_major_locator(MaxNLocator(8, integer=True))
    canvas.label(ax, f"its value (white: at no {noun})", "token", title)
    return ax


def _by_input(where: Where, title: str, noun: str, ax: Axes | None) -> Axes:
    """A bar starts at the input's share in the domain. Of many, the longest are drawn."""
    shares = np.array([100 * count / where.seen for count in where.ones])
    usual = 100 * np.array(where.usual)
    shown = np.sort(np.argsort(-abs(shares - usual), kind="stable")[:_MOST_BARS])
    ax = canvas.axes(ax, WIDTH, 1.5 + 0.135 * len(shown))
    is_constant = np.array([where.basis != "some" and k in (0, where.seen) for k in where.ones])
    is_shared = (is_constant & (abs(shares - usual) > _TELLING_GAP))[shown]
    colours = [palette.ALARM if each else palette.FAINT for each in is_shared]
    rows = np.arange(len(shown))
    ax.barh(rows, (shares - usual)[shown], left=usual[shown], color=colours)
    look: canvas.Style = {"color": palette.INK, "linewidth": 0.8, "label": "in the whole domain"}
    keys: list[Artist] = [ax.vlines(usual[shown], rows - 0.5, rows + 0.5, **look)]
    ax.set(xlim=(0, 100), ylim=(len(shown) - 0.4, -0.6), xticks=range(0, 101, 25))
    ax.set_yticks(rows, [canvas.short(where.names[j]) for j in shown], parse_math=False)
    true = where.coding.texts([1])[0]
    inputs = "" if len(shown) == len(shares) else f"the {len(shown)} most uneven inputs"
    canvas.label(ax, f"% of the {noun}s at which the input is {true}", inputs, title)
    ax.tick_params(axis="y", labelsize=canvas.SMALL - 1)
    if any(is_shared):
        keys.append(Patch(color=palette.ALARM, label="the same at all of them"))
    canvas.legend(ax, keys, columns=2, drop=30)
    return ax
