"""A network's circuit: as a diagram of its wires, or as a heat map of its units' responses."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import chain, groupby

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch

from cubecut.exact import Network
from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.networks.parts import Head, Part, Unit, heads_among, units_among
from cubecut.numeric.answers.circuits import so_many
from cubecut.numeric.describing.strength import strongest_first
from cubecut.numeric.inspection.result import Inspection
from cubecut.numeric.runs.curves import evenly_spaced
from cubecut.plot import canvas, palette
from cubecut.plot.networks import WIDTH, rows_to_draw
from cubecut.plot.results import inspection_in
from cubecut.runtime.errors import counted, require_integer

_MOST_WIRED, _MOST_MAPPED, _MOST_OTHERS, _MOST_LABELS = 32, 256, 12, 40
_WEAKEST, _LONGEST_NAME, _MOST_LINES, _MOST_VALUES = 0.1, 12, 5, 1 << 22
_TALLEST = 8
_SIGNS: dict[bool, canvas.Style] = {
    True: {"color": palette.UNIT_COLOURS[0], "linestyle": "-"},
    False: {"color": palette.UNIT_COLOURS[1], "linestyle": (0, (3, 1.5))},
}


def circuit(found: Inspection, *, output: int | None = None, ax: Axes | None = None) -> Axes:
    """The units of the circuit, with the inputs that they read. Without one, the strongest units.

    `output`, from 1, picks the circuit of one head, if that was found. Wires with a tenth of their
    layer's largest weight are drawn. For tokens, composite layers, or over 32 units in a layer, a
    heat map shows how each unit responds to each input instead. It has a row for each head of
    attention too, and names the frequencies of a cyclic target.
    """
    found = inspection_in(found)
    parts, title = _chosen_parts(found, output)
    network, depths = found.network, [part[0] for part in parts]
    is_crowded = any(depths.count(depth) > _MOST_WIRED for depth in set(depths))
    is_composite = network.has_auxiliary_layers or network.has_tied_units
    if parts and (is_crowded or is_composite or found.target.domain.tokens):
        ax = _heat_map(found, parts, ax)
    else:
        ax = _diagram(found, _columns(found, units_among(parts), output), ax)
    canvas.label(ax, ax.get_xlabel(), ax.get_ylabel(), title)
    return ax


def _chosen_parts(found: Inspection, output: int | None) -> tuple[list[Part], str]:
    network, own = found.network, found.circuit
    whose = " of all outputs" if len(found.scores.outputs) > 1 else ""
    if output is not None:
        column = require_integer("the output", output, 1, len(found.target.names)) - 1
        if own is None or output in own.by_output:
            network, own = network.head(column), own and own.by_output[output]
            whose = (
                f" for {canvas.short_target(found.target.names[column], 24, f'output {output}')}"
            )
    parts = strongest_first(network, found.target)
    if own is None:
        layers = range(1, len(network.owners) + 1)
        strongest = [[part for part in parts if part[0] == i][:_MOST_OTHERS] for i in layers]
        kind = "parts" if network.attention_heads else "units"
        return sorted(chain(*strongest)), f"No circuit is proved: the strongest {kind}{whose}"
    whose += {"answers": " of its own answers", "count": " with no more errors"}.get(own.keeps, "")
    title = f"The circuit{whose}: {len(own)} of {so_many(parts)}"
    if network.attention_heads and network.hidden_units:
        units = f"{len(own.units)} of {counted(len(network.hidden_units), 'unit')}"
        heads = f"{len(own.heads)} of {counted(len(network.attention_heads), 'head')}"
        title = f"The circuit{whose}: {heads}, {units}"
    if len(own) > _MOST_MAPPED:
        title += f", {_MOST_MAPPED} drawn"
    kept = own.places
    return sorted([part for part in parts if part in kept][:_MOST_MAPPED]), title


def _responses(network: Network, parts: list[Part], X: Floats) -> Floats:
    """A row for each. A head has many values, so it gets the length of their shift."""
    sums = [z for z, _ in network.sums(X)]
    is_high = X.mean(axis=0) < X
    rows = []
    for part in parts:
        number, places = network.last_values[part]
        own = sums[number - 1][:, places]
        shifts = (own - own.mean(axis=0)).T @ is_high / is_high.sum(axis=0).clip(min=1)
        rows.append(np.linalg.norm(shifts, axis=0) if isinstance(part, Head) else shifts.mean(0))
    return np.asarray(rows / abs(np.array(rows)).max(axis=1, keepdims=True).clip(min=1e-300))


def _name(part: Part, found: Inspection) -> str:
    is_head = isinstance(part, Head)
    is_deep = (found.network.attention_heads[-1][0] if is_head else found.units[-1].layer) > 1
    number = f"{part[0]}.{part[1]}" if is_deep else str(part[1])
    return f"head {number}" if is_head else number


def _mark_frequencies(ax: Axes, frequencies: list[int | None]) -> None:
    """A line parts the rows of one frequency from the next, and the right side names each."""
    middles, names, start = list[float](), list[str](), 0
    for frequency, rows in groupby(frequencies):
        count = len(list(rows))
        if start:
            ax.axhline(start - 0.5, color="white", linewidth=1.5)
        if frequency:
            middles.append(start + (count - 1) / 2)
            names.append(str(frequency))
        start += count
    side = ax.secondary_yaxis("right")
    side.set_yticks(middles, names, fontsize=canvas.SMALL - 2)
    side.set_ylabel("frequency", fontsize=canvas.SMALL)


def _heat_map(found: Inspection, parts: list[Part], ax: Axes | None) -> Axes:
    network, names = found.network, found.target.input_names
    every_row, _, basis = rows_to_draw(found)
    X = every_row[evenly_spaced(len(every_row), max(_MOST_VALUES // sum(network.widths), 64))]
    is_sampled = len(X) < len(every_row) or not basis.is_certain
    frequencies: dict[Part, int | None] = {(u.layer, u.unit): u.frequency for u in found.units}
    heads = heads_among(parts)
    units = sorted(units_among(parts), key=lambda unit: (unit[0], frequencies[unit] or np.inf))
    parts = [*heads, *units]
    has_waves = any(map(frequencies.get, units))
    # The label of a frequency that has a single row needs room too.
    height = 0.13 * min(len(parts), _MOST_LABELS)
    if has_waves:
        height = max(height, min(0.06 * len(parts), _TALLEST))
    ax = canvas.axes(ax, WIDTH, 2 + height)
    responses = _responses(network, parts, X)
    image = ax.imshow(responses, cmap="RdBu", vmin=-1, vmax=1, aspect="auto", interpolation="none")
    rows = evenly_spaced(len(parts), _MOST_LABELS)
    ax.set_yticks(rows, [_name(parts[row], found) for row in rows], fontsize=canvas.SMALL - 2)
    if has_waves:
        _mark_frequencies(ax, [frequencies.get(part) for part in parts])
    starts = [token.first for token in found.target.domain.tokens]
    columns = starts if 1 < len(starts) <= _MOST_OTHERS else evenly_spaced(network.n, 8).tolist()
    ax.set_xticks(columns, [canvas.short(names[j], 8) for j in columns], parse_math=False)
    for start in starts[1:]:
        ax.axvline(start - 0.5, color=palette.INK, linewidth=1)
    canvas.label(ax, "input", "unit" if units else "")
    bar = ax.figure.colorbar(image, ax=ax, location="bottom", ticks=[-1, 0, 1], aspect=40)
    kinds = {"shifts the unit's sum": units, "moves the head's output": heads}
    label = f"how a true input {' or '.join(kind for kind in kinds if kinds[kind])}, relative"
    bar.set_label(f"{label} (sampled)" if is_sampled else label, fontsize=canvas.SMALL)
    return ax


def _diagram(found: Inspection, columns: list[list[Unit]], ax: Axes | None) -> Axes:
    network, tallest = found.network, max(map(len, columns))
    ax = canvas.axes(ax, max(WIDTH, 0.9 * len(columns)), 1.6 + 0.34 * max(tallest, 3))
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
    lines = min(2 * max(tallest, 3) // len(columns[-1]) - 1, _MOST_LINES)
    for node, (x, y) in places.items():
        _draw_node(ax, found, node, (x, y), lines)
    kinds = ["inputs", *(layer.operation.label for layer in network.layers[:-1]), "outputs"]
    names = [
        f"{kind}\n{len(column)} of {width}"
        for kind, column, width in zip(kinds, columns, network.widths, strict=True)
    ]
    ax.set_xticks(range(len(columns)), names)
    reach = tallest / 2 + 0.1
    ax.set(xlim=(-0.5, len(columns) - 0.5), ylim=(-reach, reach), yticks=[])
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    keys = [canvas.key(f"{'positive' if s else 'negative'} weight", **_SIGNS[s]) for s in _SIGNS]
    canvas.legend(ax, keys, columns=2, drop=28)
    return ax


def _columns(found: Inspection, units: list[Unit], output: int | None) -> list[list[Unit]]:
    """What is drawn of the inputs (layer 0), of each hidden layer, and of the outputs."""
    network, depth = found.network, len(found.network.layers)
    outputs = [output] if output else range(1, min(network.outputs, _MOST_WIRED) + 1)
    later = [[unit for unit in units if unit[0] == i] for i in range(1, depth)]
    later.append([(depth, number) for number in outputs])
    inputs = [(0, j + 1) for j in range(network.n)]
    strength = {(0, j + 1): 1.0 for j in found.target.support if found.target.is_boolean}
    for start, _, share in _wires(network, inputs + [unit for each in later for unit in each]):
        if start[0] == 0:
            strength[start] = max(strength.get(start, 0), abs(share))
    return [sorted(sorted(strength, key=lambda node: -strength[node])[:_MOST_WIRED]), *later]


def _wires(network: Network, nodes: Sequence[Unit]) -> Iterator[tuple[Unit, Unit, float]]:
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


def _draw_node(
    ax: Axes, found: Inspection, node: Unit, place: tuple[float, float], lines: int
) -> None:
    """An output has room for so many `lines`."""
    (layer, number), names = node, found.target.names
    is_hidden = 0 < layer < len(found.network.layers)
    if is_hidden:
        text = str(number)
    elif layer == 0:
        text = _fitted(found.target.input_names[number - 1], 1, f"input {number}")
    elif len(names) == found.network.outputs:
        text = _fitted(names[number - 1], lines, f"output {number}" if names[1:] else "output")
    else:
        text = f"class {number - 1}"
    box = {"boxstyle": "round", "facecolor": palette.SHADE if is_hidden else "white"}
    look: canvas.Style = {"ha": "center", "va": "center", "fontsize": canvas.SMALL, "bbox": box}
    ax.text(*place, text, parse_math=False, **look)


def _fitted(name: str, most_lines: int, otherwise: str) -> str:
    """A formula is never cut. Other names keep their end, where those of one file differ."""
    if len(name) <= _LONGEST_NAME:
        return name
    if not canvas.is_formula(name):
        return ".." + name[2 - _LONGEST_NAME :]
    lines = textwrap.wrap(name, _LONGEST_NAME, break_long_words=False, break_on_hyphens=False)
    fits = len(lines) <= most_lines and max(map(len, lines)) <= _LONGEST_NAME
    return "\n".join(lines) if fits else otherwise
