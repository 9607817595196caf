"""Any network: its proof or counterexample, and its checkpoints."""

from math import log10

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from cubecut.exact.geometry.arrays import Floats, Signs
from cubecut.exact.network_proofs.scores import corners_with_target
from cubecut.exact.networks import readouts
from cubecut.numeric.answers.series import Checkpoints
from cubecut.numeric.describing.basis import Basis
from cubecut.numeric.inspection.result import Inspection, Score
from cubecut.numeric.runs.curves import evenly_spaced
from cubecut.plot import canvas, palette
from cubecut.plot.results import inspection_in
from cubecut.runtime.errors import BadInput, counted, require_integer

WIDTH = 4.6  # one column of a paper, and legible on a phone
_MOST_ROWS, _MOST_WORK = 1 << 16, 1 << 31
_VERDICTS: dict[str, canvas.Style] = {
    "refuted": {"marker": "x", "color": palette.ALARM},
    "undecided": {"marker": "o", "color": palette.INK, "markerfacecolor": "white"},
    "proved": {"marker": "o", "color": palette.INK},
}


def rows_to_draw(found: Inspection) -> tuple[Floats, Signs, Basis]:
    """Inputs with their targets, and whether they are all."""
    most = min(_MOST_ROWS, _MOST_WORK // sum(1 + layer.W.size for layer in found.network.layers))
    target = found.target
    if target.is_on_corners:
        corners, is_all = corners_with_target(target, most)
        basis = Basis.on(target, "listed" if is_all else "sampled")
        return found.network.coding.rows(corners), target.at(corners), basis
    X, wanted = found.target.arrays()
    rows = evenly_spaced(len(X), most)
    return X[rows], wanted[rows], Basis.on(target, "listed" if len(rows) == len(X) else "sampled")


def proof(found: Inspection, *, output: int | None = None, ax: Axes | None = None) -> Axes:
    """How far the outputs are on their right side, with the proved margin or the counterexample.

    With an `output`, from 1, it shows that head alone, or the inputs of that class.
    """
    found, ax = inspection_in(found), canvas.axes(ax, WIDTH, 3.3)
    network, verdict, (X, wanted, basis) = found.network, found.proof, rows_to_draw(found)
    wanted = _asked_of(found, output, wanted)
    X, wanted = X[wanted.any(axis=1)], wanted[wanted.any(axis=1)]
    outputs, marked, state = network(X), 0.0, None if verdict is None else verdict.verdict
    margins = readouts.margins(outputs, network.readout, wanted)
    if verdict is not None and verdict.counterexample:
        corner = np.array([verdict.counterexample])
        asked = _asked_of(found, output, found.target.at(corner))
        is_its_own = asked.any() if network.readout == "class" else output in verdict.failing
        if output is None or is_its_own:
            marked = readouts.margins(network(network.coding.rows(corner)), network.readout, asked)[
                0
            ]
            ax.axvline(marked, color=palette.ALARM, linewidth=2, label="the counterexample")
        else:
            state = None
    elif verdict and verdict.margin:
        marked = float(verdict.margin)
        text = f"proved: none below {verdict.margin_text}"
        ax.axvline(marked, color=palette.UNIT_COLOURS[0], linewidth=2, label=text)
    bins = bins_around_zero(np.append(margins, marked)).tolist()
    is_right = readouts.are_right(outputs, network.readout, wanted).all(axis=1)
    look: canvas.Style = {"edgecolor": palette.INK, "linewidth": 0.5}
    if is_right.any():
        ax.hist(margins[is_right], bins, label="right", facecolor=palette.FAINT, **look)
    if not is_right.all():
        ax.hist(margins[~is_right], bins, label="wrong", facecolor="white", hatch="////", **look)
    ax.axvline(0, color=palette.INK, linewidth=0.8, linestyle=":", label="the threshold")
    ax.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    name = network.name
    if output is not None:
        name = canvas.short_target(found.target.names[output - 1], 32, f"Output {output}")
    which = "the worst output" if network.outputs > 1 and output is None else "the output"
    title = f"{name}: {state}" if state else name
    if found.has_guessed_target:
        title = f"{name}, against a guess at its function"
    inputs = counted(len(X), basis.noun("input" if found.target.is_on_corners else "point"))
    canvas.label(ax, f"how far {which} is on its right side", f"of {inputs}", title)
    canvas.legend(ax, columns=2, drop=32)
    return ax


def _asked_of(found: Inspection, output: int | None, wanted: Signs) -> Signs:
    """The targets that are about this output."""
    if output is None:
        return wanted
    column = require_integer("the output", output, 1, wanted.shape[1]) - 1
    if found.network.readout == "class":
        return np.asarray(wanted * (wanted[:, [column]] > 0))
    return np.asarray(wanted * (np.arange(wanted.shape[1]) == column))


def bins_around_zero(values: Floats, count: int = 30) -> Floats:
    """The edges of about so many bins, one of which is 0."""
    low, high = values.min(initial=0), values.max(initial=0)
    step = max(high - low, 1e-12) / count
    return np.asarray(step * np.arange(np.floor(low / step) - 1, np.ceil(high / step) + 2))


def checkpoints(series: Checkpoints, *, ax: Axes | None = None) -> Axes:
    """At each checkpoint: its scores, its count of errors, its verdict and its circuit's size."""
    if not isinstance(series, Checkpoints):
        raise BadInput("this figure takes what numeric.inspect_checkpoints gives")
    has_proofs = series.final.proof is not None
    ax = canvas.axes(ax, WIDTH, 6.4 if has_proofs else 3)
    epochs, every = list(series.audits), series.audits.values()
    top, *others = canvas.panels(ax, 3 if has_proofs else 1, 1, gap=(0, 0.14))
    is_sampled = any(each.was_tried and not each.bases["outputs"].is_certain for each in every)
    own = "inputs (sampled, until proved)" if is_sampled else "inputs"
    curves: dict[str, list[Score | None]] = {
        own if has_proofs else "points": [each.scores.total for each in every],
        "training rows": [each.scores.on_rows for each in every],
        "test rows": [each.scores.on_test for each in every],
    }
    keys: list[Artist] = []
    for index, (name, scores) in enumerate(curves.items()):
        shares = [100 * (each.correct / each.of) if each and each.of else np.nan for each in scores]
        if not np.isnan(shares).all():
            keys += top.plot(epochs, shares, marker=".", label=name, **canvas.unit_style(index))
    canvas.label(
        top, "" if others else "epoch", "% alike" if series.final.request.identity else "% right"
    )
    top.ticklabel_format(axis="y", useOffset=False)
    for panel in (top, *others):
        panel.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    if others:
        middle, bottom = others
        for panel in (top, middle):
            panel.sharex(bottom)
            panel.tick_params(labelbottom=False)
        keys += _draw_errors(middle, series) + _draw_verdicts(bottom, series)
    canvas.legend(ax, keys, columns=2, drop=32)
    return ax


def _draw_errors(ax: Axes, series: Checkpoints) -> list[Artist]:
    """On a logarithmic axis with a row for 0. It is made here, since counts may exceed doubles."""
    counts = {e: each.errors for e, each in series.audits.items() if each.errors and each.was_tried}
    top = max(log10(max(each.upper, 10)) for each in counts.values())
    zero, keys = -0.15 * top, list[Artist]()

    def height(count: int) -> float:
        return log10(count) if count else zero

    epochs, every = list(counts), counts.values()
    if not all(each.is_exact for each in every):
        lows, highs = [height(e.lower) for e in every], [height(e.upper) for e in every]
        keys.append(
            ax.fill_between(epochs, lows, highs, color=palette.SHADE, label="proved bounds")
        )
        ax.vlines(epochs, lows, highs, color=palette.SHADE)
    if estimates := {epoch: each.estimate for epoch, each in counts.items() if each.estimate}:
        ends = np.array([list(map(height, each.interval)) for each in estimates.values()])
        points = [height(each.count) if each.count else np.nan for each in estimates.values()]
        ax.vlines(list(estimates), *ends.T, color=palette.ALARM, linewidth=0.8)
        look: canvas.Style = {"color": palette.ALARM, "markerfacecolor": "white", "markersize": 4}
        keys += ax.plot(list(estimates), points, "D", label="estimate, 95% interval", **look)
    if any(each.is_exact for each in every):
        exact = [height(each.lower) if each.is_exact else np.nan for each in every]
        keys += ax.plot(epochs, exact, marker=".", color=palette.ALARM, label="exact count")
    powers = [int(t) for t in MaxNLocator(4, integer=True).tick_values(0, top) if 0 <= t <= top]
    ax.set_yticks([zero, *powers], ["0", *(f"$10^{{{k}}}$" if k else "1" for k in powers)])
    ax.set_ylim(1.5 * zero, 1.06 * top)
    canvas.label(ax, "", "differences" if series.final.request.identity else "wrong inputs")
    return keys


def _draw_verdicts(ax: Axes, series: Checkpoints) -> list[Artist]:
    """A checkpoint without a circuit stands on a row of its own, below 0."""
    sizes = {epoch: series.circuit_size(each) for epoch, each in series.audits.items()}
    largest = max(size or 1 for size in sizes.values())
    none, keys = -0.25 * largest, list[Artist]()
    heights = {epoch: none if size is None else size for epoch, size in sizes.items()}
    for verdict, style in _VERDICTS.items():
        points = [
            (epoch, heights[epoch])
            for epoch, each in series.audits.items()
            if each.proof is not None and each.proof.verdict == verdict
        ]
        if points:
            keys += ax.plot(*zip(*points, strict=True), linestyle="none", label=verdict, **style)
    ticks = [t for t in MaxNLocator(3, integer=True).tick_values(0, largest) if 0 <= t <= largest]
    ax.set_yticks([none, *ticks], ["not known", *(f"{tick:g}" for tick in ticks)])
    ax.set_ylim(1.5 * none, 1.15 * largest)
    canvas.label(ax, "epoch", "units in circuit")
    return keys
