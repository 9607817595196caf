"""Real-valued points: lines in input space, and the same points in hidden space."""

from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from numpy.typing import ArrayLike

from cubecut import exact, numeric
from cubecut.exact import Network
from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.notation.samples import TaskLike
from cubecut.exact.targets.target import Target, point_text
from cubecut.numeric.api.hidden_space import NetworkLike
from cubecut.numeric.api.networks import as_network
from cubecut.numeric.inspection.hidden_space import Margins, values_of
from cubecut.numeric.runs.curves import evenly_spaced
from cubecut.numeric.runs.run import Run, require_run
from cubecut.numeric.training.layout import require_inputs
from cubecut.plot import canvas, palette
from cubecut.plot.projections import Projection
from cubecut.plot.regions import shade, steps_of
from cubecut.plot.timelines import epoch_axis
from cubecut.runtime.errors import BadInput

_MOST_POINTS, _MOST_NAMED, _MOST_BOLD_LINES = 3000, 8, 12
_CONTOUR = {"color": palette.INK, "linewidth": 3}
_BOUNDARY: canvas.Style = {"color": palette.INK, "linewidth": 1.3, "linestyle": "-"}


def _subject(model: NetworkLike, target: TaskLike, *, flat: bool = False) -> tuple[Network, Target]:
    """The network with one logit, and the rows as it takes them."""
    network, data = as_network(model), numeric.dataset(target)
    require_inputs(network, data)
    require_one_output(network)
    if flat and data.n != 2:
        raise BadInput(f"this figure needs two inputs, and {data.name} has {data.n}")
    return network.with_logits() or network, data.in_coding(network.inputs)


def require_one_output(network: Network) -> None:
    logits, depth = network.with_logits(), len(network.layers) - 1
    reads_the_last = set(network.layers[-1].sources) - {0} == {depth}
    is_layered = network.starts_with_planes and not network.has_auxiliary_layers and reads_the_last
    if logits is None or logits.outputs > 1 or not is_layered:
        raise BadInput(
            f"this figure is for one output over plain hidden layers, not {network.description}"
        )


def _width(network: Network) -> int:
    """Of its first layer, whose units are lines."""
    return network.layers[0].width


def _votes(network: Network) -> Floats:
    """Of the last hidden layer's units."""
    last = (network.with_logits() or network).layers[-1]
    return np.asarray(last.weights[0, network.columns(last)[len(network.layers) - 1]])


def _of_last_layer(network: Network) -> str:
    depth = len(network.hidden_layers)
    return f" of layer {depth}" if depth > 1 else ""


def _scatter(ax: Axes, places: Floats, data: Target, size: float | None = None) -> None:
    shown = np.random.default_rng(0).permutation(data.row_count)[:_MOST_POINTS]
    size = 8 if data.row_count <= 32 else (size or 4) * (1 if data.row_count < 1000 else 0.6)
    is_one = data.arrays()[1][shown, 0] > 0
    for target in (0, 1):
        ax.plot(*places[shown[is_one == target]].T, zorder=4, **canvas.target_style(target, size))


def _window(data: Target) -> tuple[float, float, float, float]:
    X, _ = data.arrays()
    low, high = X.min(axis=0), X.max(axis=0)
    room = np.where(high > low, high - low, 1) * (0.3 if data.row_count <= 32 else 0.08)
    return low[0] - room[0], high[0] + room[0], low[1] - room[1], high[1] + room[1]


def _grid(ax: Axes, data: Target) -> Floats:
    """Frame the points, and give a grid over the frame."""
    left, right, bottom, top = _window(data)
    ax.set(xlim=(left, right), ylim=(bottom, top))
    if 1 / 3 < (right - left) / (top - bottom) < 3:
        ax.set_aspect("equal")
    return np.stack(
        np.meshgrid(np.linspace(left, right, 160), np.linspace(bottom, top, 160)), axis=-1
    )


def lines(network: NetworkLike, target: TaskLike, *, ax: Axes | None = None) -> Axes:
    """Each first-layer unit's line and facing, the cells with output 1, and the contour."""
    network, data = _subject(network, target, flat=True)
    ax = canvas.axes(ax, 7.2, 4.8)
    draw_lines(ax, network, data)
    canvas.label(ax, *data.input_names)
    canvas.legend(ax, line_keys(network))
    return ax


def draw_lines(ax: Axes, network: Network, data: Target, size: float | None = None) -> None:
    grid, window = _grid(ax, data), _window(data)
    if steps := steps_of(network, network.planes):
        shade(ax, steps, window)
    first = network.layers[0]
    logits = network(grid.reshape(-1, 2)).reshape(grid.shape[:2])
    if logits.min() < 0 < logits.max():
        ax.contour(
            grid[..., 0], grid[..., 1], logits, [0], colors=palette.INK, linewidths=3, zorder=2
        )
    centre, half = grid.mean(axis=(0, 1)), np.ptp(grid, axis=(0, 1)) / 2
    for unit, (w, b) in enumerate(zip(first.weights, first.biases, strict=True)):
        ends = np.array(exact.section(exact.Plane(w * half, w @ centre + b)), float).reshape(-1, 2)
        if len(ends) == 2 and _width(network) > _MOST_BOLD_LINES:  # or they would hide all else
            faint: canvas.Style = {"linewidth": 0.6, "alpha": 0.5}
            ax.plot(*(centre + half * ends).T, zorder=1.5, **canvas.unit_style(unit) | faint)
        elif len(ends) == 2:
            ax.plot(*(centre + half * ends).T, zorder=3, **canvas.unit_style(unit))
            foot, facing = ends.mean(axis=0), w * half / np.hypot(*(w * half))
            arrow = {
                "arrowstyle": "-|>",
                "color": palette.unit_colour(unit),
                "linewidth": 1.7,
                "shrinkA": 0,
            }
            ax.annotate(
                "",
                tuple(centre + half * (foot + 0.2 * facing)),
                tuple(centre + half * foot),
                arrowprops=arrow,
                zorder=5,
            )
    _scatter(ax, data.arrays()[0], data, size)


def line_keys(network: Network) -> list[Artist]:
    keys = [*canvas.target_keys(), canvas.key("network's output is 1/2", **_CONTOUR)]
    if steps_of(network, ()):
        keys.append(Patch(color=palette.SHADE, label="threshold reading is 1"))
    facing = canvas.key(
        "side where a unit is on",
        linestyle="none",
        marker=r"$\rightarrow$",
        markersize=13,
        color="#666666",
    )
    if _width(network) <= _MOST_BOLD_LINES:
        keys.append(facing)
    return [*keys, *canvas.unit_keys(range(_width(network)))]


def hidden_space(network: NetworkLike, target: TaskLike, *, ax: Axes | None = None) -> Axes:
    """The samples by their values in the last hidden layer, with the output unit's boundary.

    With other than two units, the axes are the output unit's normal and the widest direction across
    it.
    """
    network, data = _subject(network, target)
    ax = canvas.axes(ax, 6.6, 4.4)
    _draw_hidden(ax, network, data)
    if layer := _of_last_layer(network):
        ax.set_title(f"hidden space{layer}", fontsize=canvas.SMALL + 1)
    canvas.legend(ax, _hidden_keys())
    return ax


def _hidden_keys() -> list[Artist]:
    return [*canvas.target_keys(), canvas.key("output unit's boundary", **_BOUNDARY)]


def _draw_hidden(ax: Axes, network: Network, data: Target, size: float | None = None) -> None:
    if network.has_shortcuts:
        raise BadInput("with shortcuts, the output's boundary does not lie in hidden space")
    X, _ = data.arrays()
    hidden, w2 = network.hidden(X), _votes(network)
    is_in_a_square = network.layers[-2].operation.levels == (0, 1)
    normal = w2 / (np.linalg.norm(w2) or 1)
    if len(w2) == 2:
        places, names = hidden, [f"h{unit}{_of_last_layer(network)}" for unit in (1, 2)]
        if is_in_a_square:
            ax.set(
                xlim=(-0.15, 1.15),
                ylim=(-0.15, 1.15),
                aspect="equal",
                xticks=[0, 0.5, 1],
                yticks=[0, 0.5, 1],
            )
        if w2.any():
            foot = -network.layers[-1].biases[0] * normal / np.linalg.norm(w2)
            limits = ax.get_xlim(), ax.get_ylim()
            ax.axline(tuple(foot), tuple(foot + normal[::-1] * (1, -1)), **_BOUNDARY)
            if is_in_a_square:
                ax.set(xlim=limits[0], ylim=limits[1])
    else:
        projection = Projection.along_boundary(hidden, w2, network.layers[-1].biases[0])
        places, names = projection(hidden), list(projection.names)
        ax.axvline(0, **_BOUNDARY)
    _scatter(ax, places, data, size)
    canvas.label(ax, *names)
    if data.row_count <= _MOST_NAMED and size is None:
        _name_points(ax, places, data)


def _name_points(ax: Axes, places: Floats, data: Target) -> None:
    """Points that nearly coincide share one label."""
    ax.margins(0.2)
    scaled = (places - places.min(axis=0)) / np.maximum(np.ptp(places, axis=0), 1e-12)
    leaders = (np.linalg.norm(scaled[:, None] - scaled, axis=2) < 0.2).argmax(axis=1)
    for leader in np.unique(leaders):
        text = "\n".join(data.text(data.point(row)) for row in data.arrays()[0][leaders == leader])
        is_left, is_low = scaled[leader] < 0.5
        ax.annotate(
            text,
            tuple(places[leader]),
            (8 if is_left else -8, 7 if is_low else -7),
            textcoords="offset points",
            ha="left" if is_left else "right",
            va="bottom" if is_low else "top",
            fontsize=canvas.SMALL - 1,
        )


def spaces(network: NetworkLike, target: TaskLike, *, ax: Axes | None = None) -> Axes:
    """Input space beside hidden space."""
    network, data = _subject(network, target, flat=True)
    ax = canvas.axes(ax, 9.4, 5.4)
    before, after = canvas.panels(ax, 2, 2, gap=(0.2, 0))
    draw_lines(before, network, data)
    canvas.label(before, data.input_names[0], data.input_names[1], "input space")
    _draw_hidden(after, network, data)
    after.set_title(f"hidden space{_of_last_layer(network)}", fontsize=canvas.SMALL + 1)
    canvas.legend(ax, line_keys(network) + _hidden_keys()[2:], columns=4, drop=34)
    return ax


def hidden_strip(run: Run, epochs: Sequence[int] | None = None, *, ax: Axes | None = None) -> Axes:
    """Hidden space at several epochs."""
    require_run(run)
    require_one_output(run.final)
    if epochs is None:
        epochs = run.snapshot_epochs[evenly_spaced(len(run.snapshot_epochs), 4)].tolist()
    columns = min(len(epochs), 4)
    ax = canvas.axes(ax, 2.9 * max(columns, 2), 3.3 * -(-len(epochs) // columns) + 0.4)
    for index, panel in enumerate(canvas.panels(ax, len(epochs), columns, gap=(0.24, 0.3))):
        _draw_hidden(panel, run.network_at(epochs[index]), run.data, size=3)
        title = f"epoch {epochs[index]}"
        if run.layout.is_deep:
            title += f", layer {len(run.layout.hidden)}"
        panel.set_title(title, fontsize=canvas.SMALL + 1)
        if run.layout.hidden[-1] != 2:
            panel.locator_params(nbins=3)
        if index % columns:
            panel.set_ylabel("")
    canvas.legend(ax, _hidden_keys(), columns=3, drop=34)
    return ax


def unit_values(network: NetworkLike, target: TaskLike, *, ax: Axes | None = None) -> Axes:
    """What each unit of the last hidden layer, and the output, gives over the points' plane."""
    network, data = _subject(network, target, flat=True)
    count = min(len(_votes(network)), 14) + 1
    columns = -(-count // -(-count // 5))
    ax = canvas.axes(ax, 2.3 * max(columns, 3), 2.5 * -(-count // columns) + 0.5)
    for index, panel in enumerate(canvas.panels(ax, count, columns, gap=(0.06, 0.16))):
        grid = _grid(panel, data)
        flat, is_output = grid.reshape(-1, 2), index == count - 1
        found = values_of(network, flat)
        values = found.outputs if is_output else found.hidden[:, index]
        image = panel.imshow(
            values.reshape(grid.shape[:2]),
            "Blues",
            vmin=0,
            vmax=1.3,
            origin="lower",
            extent=_window(data),
            aspect=panel.get_aspect(),
        )
        _scatter(panel, data.arrays()[0], data, 2.2)
        panel.set(xticks=[], yticks=[])
        unit = f"unit {index + 1}{_of_last_layer(network)}"
        panel.set_title(
            "output" if is_output else f"{unit}, vote {_votes(network)[index]:+.1f}",
            fontsize=canvas.SMALL + 1,
        )
    shades = [
        Patch(facecolor=image.cmap(v / 1.3), edgecolor=palette.FAINT, label=f"value {v:g}")
        for v in (0, 0.5, 1)
    ]
    canvas.legend(ax, [*canvas.target_keys(), *shades], columns=5)
    return ax


def probe_distances(
    network: NetworkLike, probe: ArrayLike, target: TaskLike, *, ax: Axes | None = None
) -> Axes:
    """Each sample's distance from a probe: as an input, against as hidden values."""
    network, data = _subject(network, target)
    found = numeric.probe_distances(network, probe, data.arrays()[0])
    ax = canvas.axes(ax, 6.6, 4.2)
    _scatter(ax, np.column_stack([found.input_distance, found.hidden_distance]), data)
    where = point_text(found.probe.X[0].tolist())
    canvas.label(ax, "input distance", "hidden distance", f"from the probe {where}")
    canvas.legend(ax, canvas.target_keys())
    return ax


def margins(run: Run, found: Margins | None = None, *, ax: Axes | None = None) -> Axes:
    """The margin in hidden space over time, above the network's score.

    `found` is from `numeric.margins`.
    """
    require_run(run)
    found = found or numeric.margins(run)
    ax = canvas.axes(ax, 8, 4.4)
    upper, lower = canvas.panels(ax, 2, 1, gap=(0, 0.12))
    epochs, values = np.array(found.epochs), np.array(found.margins, float)
    upper.plot(
        epochs,
        values,
        color=palette.UNIT_COLOURS[0],
        marker="o",
        markersize=3.5,
        clip_on=False,
        label="separable, by this margin",
    )
    failed = epochs[np.isnan(values)]
    upper.plot(
        failed,
        0.05 + 0 * failed,
        "x",
        color=palette.ALARM,
        markersize=5,
        transform=upper.get_xaxis_transform(),
        label="proved inseparable",
    )
    if np.isfinite(values).any():
        upper.set_yscale("log")
        upper.set_ylim(bottom=np.nanmin(values) / 20)
    else:
        upper.set_yticks([])
    epoch_axis(upper, run.epochs, "margin")
    upper.set_xlabel("")
    upper.tick_params(labelbottom=False)
    lower.plot(
        run.curves.epochs,
        run.curves.sigmoid,
        color=palette.INK,
        drawstyle="steps-post",
        label="the network itself",
    )
    epoch_axis(lower, run.epochs, f"right of {run.data.row_count}")
    for panel in (upper, lower):
        canvas.legend(panel)
    return ax
