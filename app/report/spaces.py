"""The report's views of hidden space: where each layer puts some rows, in each frame.

The places are computed here, so the page needs no weights, and any network can be drawn.
"""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cubecut.exact import Network
from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.geometry.cube import Flags
from cubecut.exact.networks import readouts
from cubecut.exact.targets.target import Target
from cubecut.numeric.inspection.result import Inspection
from cubecut.numeric.runs.curves import evenly_spaced
from cubecut.plot.projections import Projection
from cubecut.report.rows import DrawnRows, inspected_rows

_MOST_EXACT_UNITS, _MOST_LAYERS, _MOST_HEADS_PROJECTED = 3, 8, 8
_FEWEST_ROWS, _MOST_ROWS, _MOST_LABELLED_ROWS, _MOST_LABELLED_INPUTS = 32, 600, 256, 8
_MOST_BYTES, _MOST_VALUES, _MOST_PRODUCTS = 600_000, 1 << 24, 1 << 31
_SHARE_FOR_MISSES = 0.25
_LARGEST_PLACE = 0xFFFF


@dataclass(frozen=True, eq=False)
class _Space:
    """The values of the layer with this `number`. Those of layer 0 are the inputs."""

    number: int
    title: str
    names: Sequence[str]
    """Of its units, if they are few enough to be the axes."""
    levels: tuple[int, int] | None = None
    """The range of its activation, if that has one."""
    boundaries: Floats | None = None
    """For each frame and head, w and then b, if the head is a plane over these values."""
    remark: str = ""

    @property
    def follows_heads(self) -> bool:
        """Has it a projection for each head?"""
        if self.names or self.boundaries is None:
            return False
        normals = self.boundaries[-1, :, :-1]
        return len(normals) <= _MOST_HEADS_PROJECTED and bool(normals.any(axis=1).all())

    def projections(self, last_values: Floats) -> list[Projection]:
        if self.boundaries is not None and self.follows_heads:
            planes = self.boundaries[-1]
            return [Projection.along_boundary(last_values, p[:-1], p[-1]) for p in planes]
        return [] if self.names else [Projection.principal(last_values)]


def spaces_without_run(found: Inspection) -> dict[str, Any] | None:
    rows = inspected_rows(found)
    return spaces_data(found, [found.network], rows, with_inputs=True)


def spaces_data(
    found: Inspection, networks: Sequence[Network], rows: DrawnRows, *, with_inputs: bool
) -> dict[str, Any] | None:
    """`networks` has one for each frame. None if there is nothing to draw."""
    request, last = found.request, networks[-1]
    target = request.run.data if request.run else request.trained_on
    spaces = _hidden_spaces(networks, heads=len(rows.wanted))
    if not (spaces and len(rows.X)):
        return None
    if with_inputs and target.n <= _MOST_EXACT_UNITS:
        spaces.insert(0, _Space(0, "Input space", target.input_names))
    rows = rows.with_counterexample(found)
    rows = _fewer(rows, _most_rows(networks, spaces, len(rows.wanted)), last)
    views = _views(spaces, networks, rows.X)
    if views is None:
        return None
    test = request.run.test if request.run else request.test
    return {
        "views": views,
        "layersLeftOut": max(len(last.hidden_layers) - _MOST_LAYERS, 0),
        "noun": (request.run or target).noun,
        "count": len(rows.X),
        "isSample": len(rows.X) < target.row_count + (test.row_count if test else 0),
        "labels": _labels(target, rows.X),
        "targets": _packed(rows.wanted, "i1"),
        "heldOut": _packed(rows.held_out, "i1"),
        "missed": _packed(np.packbits([_missed(each, rows) for each in networks]), "u1"),
    }


def _hidden_spaces(networks: Sequence[Network], heads: int) -> list[_Space]:
    last = networks[-1]
    numbers = last.hidden_numbers
    spaces = []
    for index in evenly_spaced(len(numbers), _MOST_LAYERS) if numbers else ():
        number, layer = numbers[index], last.hidden_layers[index]
        if not layer.width:
            continue
        is_alone = len(numbers) == 1
        title = "Hidden space" if is_alone else f"Hidden layer {index + 1}"
        prefix = "h" if is_alone else f"unit {index + 1}."
        is_exact = layer.width <= _MOST_EXACT_UNITS
        names = [f"{prefix}{unit + 1}" for unit in range(layer.width * is_exact)]
        remark = _why_no_boundary(last, number, heads)
        boundaries = None if remark else np.array(list(map(_boundaries, networks)))
        is_told = number == numbers[-1]
        levels = layer.operation.levels
        spaces.append(_Space(number, title, names, levels, boundaries, remark if is_told else ""))
    return spaces


def _why_no_boundary(network: Network, number: int, heads: int) -> str:
    logits, last = network.with_logits(), network.layers[-1]
    if logits is None or logits.outputs != heads:
        return "The largest output wins, so no one line is the boundary."
    if last.sources != (number,) or last.products is not None:
        return "The output is not a weighted sum of this layer alone, so it has no line here."
    return ""


def _boundaries(network: Network) -> Floats:
    last = (network.with_logits() or network).layers[-1]
    return np.column_stack([last.weights, last.biases])


def _most_rows(networks: Sequence[Network], spaces: Sequence[_Space], heads: int) -> int:
    """As many as are light to carry, and quick to compute."""
    frames, last = len(networks), networks[-1]
    axes = sum(len(each.names) or 2 * (heads if each.follows_heads else 1) for each in spaces)
    bytes_for_a_row = frames * (2 * axes + heads / 8) + 2 * heads
    limits = (
        _MOST_ROWS,
        int(_MOST_BYTES / bytes_for_a_row),
        _MOST_VALUES // (frames * sum(last.widths)),
        _MOST_PRODUCTS // (frames * last.size),
    )
    return max(min(limits), _FEWEST_ROWS)


def _fewer(rows: DrawnRows, most: int, last: Network) -> DrawnRows:
    """Rare misses would not be in a plain sample, so some of them are taken first."""
    if len(rows.X) <= most:
        return rows
    order = np.random.default_rng(0).permutation(len(rows.X))
    is_missed = _missed(last, rows)[:, order].sum(axis=0) > 0
    is_first = is_missed & (is_missed.cumsum() <= _SHARE_FOR_MISSES * most)
    return rows.at(np.sort(np.concatenate([order[is_first], order[~is_first]])[:most]))


def _missed(network: Network, rows: DrawnRows) -> Flags:
    """A row for each head."""
    wanted = (rows.wanted + rows.held_out).T
    if network.has_only_steps and network.readout != "class":
        return np.asarray(np.where(network.answers(rows.X), -1, 1) == wanted).T
    return ~readouts.are_right(network(rows.X), network.readout, wanted).T


def _values(network: Network, X: Floats) -> list[Floats]:
    return [X, *(values for _, values in network.sums(X))]


def _views(
    spaces: Sequence[_Space], networks: Sequence[Network], X: Floats
) -> list[dict[str, Any]] | None:
    """Each projection is chosen at the last frame, and serves for all. None if doubles overflow."""
    at_the_end = _values(networks[-1], X)
    if not all(np.isfinite(np.square(at_the_end[each.number]).sum()) for each in spaces):
        return None
    projections = [each.projections(at_the_end[each.number]) for each in spaces]
    places: list[list[list[Floats]]] = [[] for _ in spaces]
    for network in networks:
        values = _values(network, X)
        for space, own, frames in zip(spaces, projections, places, strict=True):
            exact = values[space.number]
            frames.append([projection(exact) for projection in own] or [exact])
    return list(map(_view, spaces, projections, map(np.array, places)))


def _view(space: _Space, projections: Sequence[Projection], places: Floats) -> dict[str, Any]:
    """The axes of `places` are the frames, the projections, the rows and the coordinates."""
    low, high = places.min(axis=(0, 2)), places.max(axis=(0, 2))
    if space.names and space.levels:
        low[:], high[:] = space.levels
    if space.follows_heads:  # the boundary stays in sight
        low[:, 0], high[:, 0] = low[:, 0].clip(max=0), high[:, 0].clip(min=0)
    high = np.where(high - low > 1e-9 * abs(high), high, low + np.maximum(abs(low), 1))
    shares = (places - low[:, None]) / (high - low)[:, None]
    boundaries = space.boundaries if space.names else None
    remark = space.remark
    if space.boundaries is not None and not (space.names or space.follows_heads):
        remark = "No output's boundary is a line in this projection."
    names = list(space.names or projections[0].names)
    if space.follows_heads and len(places) > 1:
        names[0] += " at the last epoch"
    return {
        "title": space.title,
        "isInput": space.number == 0,
        "kind": "exact" if space.names else "boundary" if space.follows_heads else "principal",
        "names": names,
        "units": len(space.names) or len(projections[0].directions),
        "remark": remark,
        "ranges": np.stack([low, high], axis=-1).tolist(),
        "places": _packed(np.rint(shares * _LARGEST_PLACE), "<u2"),
        "boundaries": None if boundaries is None else _packed(boundaries, "<f4"),
    }


def _labels(target: Target, X: Floats) -> list[str]:
    if (
        len(X) > _MOST_LABELLED_ROWS
        or (len(target.domain.variables) or target.n) > _MOST_LABELLED_INPUTS
    ):
        return []
    return [target.text(target.point(row)) for row in X]


def _packed(array: NDArray[Any], kind: str) -> str:
    return base64.b64encode(array.astype(kind).tobytes()).decode()
