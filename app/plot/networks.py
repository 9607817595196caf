"""Any network: its proof or counterexample, its circuit, and its checkpoints."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch
from matplotlib.ticker import MaxNLocator

from cubecut.exact import LayeredNetwork
from cubecut.exact.networks import readouts
from cubecut.exact.networks.activations import Floats
from cubecut.exact.networks.domains import Signs
from cubecut.exact.networks.layered import Unit
from cubecut.exact.proving.circuits.trials import by_strength
from cubecut.exact.proving.scores import corners_with_target
from cubecut.numeric.answers.series import Series
from cubecut.numeric.inspection.findings import Findings, Score
from cubecut.numeric.views.inspection import FindingsView, as_findings
from cubecut.plot import canvas, palette
from cubecut.runtime.errors import BadInput, counted

_WIDTH = 4.6  # one column of a paper, and legible on a phone
_MOST_ROWS, _MOST_WORK = 1 << 16, 1 << 31
_MOST_NODES, _WEAKEST, _LONGEST_NAME = 12, 0.1, 12
_SIGNS: dict[bool, canvas.Style] = {
    True: {"color": palette.UNIT_COLOURS[0], "linestyle": "-"},
    False: {"color": palette.UNIT_COLOURS[1], "linestyle": (0, (3, 1.5))},
}
_VERDICTS: dict[str, canvas.Style] = {
    "refuted": {"marker": "x", "color": palette.ALARM},
    "undecided": {"marker": "o", "color": palette.INK, "markerfacecolor": "white"},
    "proved": {"marker": "o", "color": palette.INK},
}


def _rows(found: Findings) -> tuple[Floats, Signs, str]:
    """Inputs with their targets, and what to call them."""
    most = min(_MOST_ROWS, _MOST_WORK // sum(1 + layer.W.size for layer in found.network.layers))
    target = found.target
    if target.is_boolean:
        corners, is_all = corners_with_target(target, most)
        noun = "inputs" if is_all else "sampled inputs"
        return found.network.coding.rows(corners), target.at(corners), noun
    X, wanted = found.target.arrays()
    rows = canvas.spread(len(X), most)
    return X[rows], wanted[rows], "points" if len(rows) == len(X) else "sampled points"


def proof(found: FindingsView | Findings, *, ax: Axes | None = None) -> Axes:
    """How far the outputs are on their right side, with the proved margin or the counterexample."""
    found, ax = as_findings(found), canvas.axes(ax, _WIDTH, 3.3)
    network, verdict, (X, wanted, noun) = found.network, found.proof, _rows(found)
    outputs, marked = network(X), 0.0
    margins = readouts.margins(outputs, network.readout, wanted)
    if verdict is not None and verdict.counterexample:
        corner = np.array([verdict.counterexample])
        values = network(network.coding.rows(corner))
        marked = readouts.margins(values, network.readout, found.target.at(corner))[0]
        ax.axvline(marked, color=palette.ALARM, linewidth=2, label="the counterexample")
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
    title = f"{network}: {verdict.verdict}" if verdict is not None else str(network)
    canvas.label(ax, "how far the worst output is on its right side", f"of {len(X)} {noun}", title)
    canvas.legend(ax, columns=2, drop=32)
    return ax


def bins_around_zero(values: Floats, count: int = 30) -> Floats:
    """The edges of about so many bins, one of which is 0."""
    low, high = values.min(initial=0), values.max(initial=0)
    step = max(high - low, 1e-12) / count
    return np.asarray(step * np.arange(np.floor(low / step) - 1, np.ceil(high / step) + 2))


def circuit(found: FindingsView | Findings, *, ax: Axes | None = None) -> Axes:
    """The units of the circuit, with the inputs that they read. Without one, the strongest units.

    A layer shows up to 12 units, and those weights that have a tenth of its largest.
    """
    found = as_findings(found)
    network, columns = found.network, _columns(found)
    tallest = max(map(len, columns))
    ax = canvas.axes(ax, max(_WIDTH, 0.9 * len(columns)), 1.6 + 0.34 * max(tallest, 3))
    places = {
        node: (number, (len(column) - 1) / 2 - row)
        for number, column in enumerate(columns)
        for row, node in enumerate(column)
    }
    for start, end, share in _wires(network, list(places)):
        bend = 0.25 * (end[0] - start[0] > 1)  # around the layers that it skips
        shape: canvas.Style = {"arrowstyle": "-", "connectionstyle": f"arc3,rad={bend}"}
        shape |= _SIGNS[share > 0] | {"linewidth": 0.3 + 1.9 * abs(share), "alpha": 0.85}
        ax.add_patch(FancyArrowPatch(places[start], places[end], **shape))
    for node, (x, y) in places.items():
        _draw_node(ax, found, node, x, y)
    kinds = ["inputs", *(layer.operation.label for layer in network.hidden_layers), "outputs"]
    names = [
        f"{kind}\n{len(column)} of {width}"
        for kind, column, width in zip(kinds, columns, network.widths, strict=True)
    ]
    ax.set_xticks(range(len(columns)), names)
    reach = tallest / 2 + 0.1
    ax.set(xlim=(-0.5, len(columns) - 0.5), ylim=(-reach, reach), yticks=[])
    title = "No circuit is proved: the strongest units"
    if found.circuit is not None:
        title = f"The circuit: {len(found.circuit)} of {counted(len(network.hidden_units), 'unit')}"
    canvas.label(ax, title=title)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    keys = [canvas.key(f"{'positive' if s else 'negative'} weight", **_SIGNS[s]) for s in _SIGNS]
    canvas.legend(ax, keys, columns=2, drop=28)
    return ax


def _columns(found: Findings) -> list[list[Unit]]:
    """What is drawn of the inputs (layer 0), of each hidden layer, and of the outputs."""
    network, depth = found.network, len(found.network.layers)
    units = by_strength(network, _rows(found)[0])
    if found.circuit is not None:
        kept = found.circuit.places
        units = [unit for unit in units if unit in kept]
    units += [(depth, output + 1) for output in range(network.outputs)]
    later = [sorted([u for u in units if u[0] == i + 1][:_MOST_NODES]) for i in range(depth)]
    inputs = [(0, j + 1) for j in range(network.n)]
    strength = {(0, j + 1): 1.0 for j in found.target.support}
    for start, _, share in _wires(network, inputs + [unit for each in later for unit in each]):
        if start[0] == 0:
            strength[start] = max(strength.get(start, 0), abs(share))
    return [sorted(sorted(strength, key=lambda node: -strength[node])[:_MOST_NODES]), *later]


def _wires(network: LayeredNetwork, nodes: Sequence[Unit]) -> Iterator[tuple[Unit, Unit, float]]:
    """The strong weights between these nodes, as shares of the largest in their layer."""
    shown = set(nodes)
    for number, layer in enumerate(network.layers, 1):
        read = [(s, j + 1) for s in layer.sources for j in range(network.widths[s])]
        weights = {
            (start, end): float(layer.weights[end[1] - 1, column])
            for end in nodes
            if end[0] == number
            for column, start in enumerate(read)
            if start in shown
        }
        largest = max(map(abs, weights.values()), default=0) or 1
        for (start, end), weight in weights.items():
            if abs(weight) >= _WEAKEST * largest:
                yield start, end, weight / largest


def _draw_node(ax: Axes, found: Findings, node: Unit, x: float, y: float) -> None:
    (layer, number), names = node, found.target.names
    text = found.target.input_names[number - 1] if layer == 0 else str(number)
    if layer == len(found.network.layers):
        text = names[number - 1] if len(names) == found.network.outputs else f"class {number - 1}"
    is_hidden = 0 < layer < len(found.network.layers)
    box = {"boxstyle": "round", "facecolor": palette.SHADE if is_hidden else "white"}
    look: canvas.Style = {"ha": "center", "va": "center", "fontsize": canvas.SMALL, "bbox": box}
    ax.text(x, y, _short(text), parse_math=False, **look)


def _short(name: str) -> str:
    """The outputs of one file differ at the end of their names."""
    return name if len(name) <= _LONGEST_NAME else ".." + name[2 - _LONGEST_NAME :]


def checkpoints(series: Series, *, ax: Axes | None = None) -> Axes:
    """At each checkpoint: its scores, and below them its verdict and the size of its circuit."""
    if not isinstance(series, Series):
        raise BadInput("this figure takes what numeric.inspect_checkpoints gives")
    has_proofs = series.final.proof is not None
    ax = canvas.axes(ax, _WIDTH, 4.6 if has_proofs else 3)
    epochs, every = list(series.by_epoch), series.by_epoch.values()
    top, *others = canvas.panels(ax, 1 + has_proofs, 1, gap=(0, 0.14))
    is_sampled = any(each.scores.basis == "sampled" for each in every)
    own = "inputs" + " (sampled, until proved)" * is_sampled if has_proofs else "points"
    curves: dict[str, list[Score | None]] = {
        own: [each.scores.total for each in every],
        "training rows": [each.scores.on_rows for each in every],
        "test rows": [each.scores.on_test for each in every],
    }
    keys = []
    for index, (name, scores) in enumerate(curves.items()):
        if shares := [100 * (score.correct / max(score.of, 1)) for score in scores if score]:
            keys += top.plot(epochs, shares, marker=".", label=name, **canvas.unit_style(index))
    canvas.label(top, "" if others else "epoch", "% right")
    for panel in (top, *others):
        panel.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    if others:
        others[0].sharex(top)
        top.tick_params(labelbottom=False)
        keys += _draw_verdicts(others[0], series)
    canvas.legend(ax, keys, columns=2, drop=32)
    return ax


def _draw_verdicts(ax: Axes, series: Series) -> list[Line2D]:
    """A checkpoint without a circuit stands on a row of its own, below 0."""
    largest = max(max(len(each.circuit or ()) for each in series.by_epoch.values()), 1)
    none, keys = -0.25 * largest, []
    for verdict, style in _VERDICTS.items():
        points = [
            (epoch, none if each.circuit is None else len(each.circuit))
            for epoch, each in series.by_epoch.items()
            if each.proof is not None and each.proof.verdict == verdict
        ]
        if points:
            keys += ax.plot(*np.transpose(points), linestyle="none", label=verdict, **style)
    ticks = [t for t in MaxNLocator(3, integer=True).tick_values(0, largest) if 0 <= t <= largest]
    ax.set_yticks([none, *ticks], ["none", *(f"{tick:g}" for tick in ticks)])
    ax.set_ylim(1.5 * none, 1.15 * largest)
    canvas.label(ax, "epoch", "units in circuit")
    return keys
