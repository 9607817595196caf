"""The planes of two networks' first hidden layers, in one view."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import Circle

from cubecut import exact
from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.geometry.cube import to_mask
from cubecut.numeric.differences.matching import UnitPair
from cubecut.numeric.differences.result import Difference
from cubecut.plot import canvas, cubes, palette
from cubecut.plot.scene import Scene
from cubecut.runtime.errors import BadInput, require_choice

SIDES = ("A", "B")
_MOST_PLANES_IN_A_CUBE, _MOST_NUMBERED, _MOST_TERMS = 8, 10, 4
_PANEL, _ROUNDING, _ROOM_FOR_A_NUMBER = 4.4, 1e-6, 0.12
_CHANGE_STYLES: dict[str, canvas.Style] = {
    "kept": {"marker": "o", "color": palette.UNIT_COLOURS[0]},
    "turned": {"marker": "s", "color": palette.ALARM},
    "recruited": {"marker": "^", "color": palette.UNIT_COLOURS[2]},
    "dropped": {"marker": "v", "color": palette.INK},
}
_RING: canvas.Style = {
    "linestyle": "none",
    "marker": "o",
    "markersize": 17,
    "markerfacecolor": "none",
    "markeredgecolor": palette.ALARM,
    "markeredgewidth": 2,
}


def changes(found: Difference, *, side: str | None = None, ax: Axes | None = None) -> Axes:
    """The first hidden layers of A and B beside each other, or that of one `side`.

    A few planes over 2 or 3 inputs are drawn in the cube. Otherwise each is a point: its unit
    normal, projected on two directions that are the same for both networks.
    """
    if not isinstance(found, Difference):
        raise BadInput(f"this is made of a difference, not of a {type(found).__name__}")
    if reason := why_not_drawn(found):
        raise BadInput(f"no planes can be drawn, as {reason}")
    if side is not None:
        require_choice("the side", side, SIDES)
    sides = SIDES if side is None else (side,)
    ax = canvas.axes(ax, _PANEL * len(sides), _PANEL + 0.5)
    panels = [ax] if side else canvas.panels(ax, 2, 2, gap=(0.2, 0))
    draw = _draw_cube if fits_a_cube(found) else _draw_normals
    for name, panel in zip(sides, panels, strict=True):
        draw(panel, found, SIDES.index(name))
    return ax


def why_not_drawn(found: Difference) -> str | None:
    if not found.units:
        return "no units were matched"
    for name, network in zip(SIDES, _networks(found), strict=True):
        if not network.hidden_numbers:
            return f"{name} has no hidden layer"
        *before, own = network.layers[: network.hidden_numbers[0]]
        if own.products is not None or not all(layer.is_linear for layer in before):
            return f"the first hidden units of {name} are no planes over the inputs"
    if found.scope.n < 2:
        return "there is only one input"
    return None if _pairs(found) else "all their units are idle"


def fits_a_cube(found: Difference) -> bool:
    scope = found.scope
    is_small = scope.is_on_corners and scope.n <= 3 and len(_pairs(found)) <= _MOST_PLANES_IN_A_CUBE
    return is_small and all(each.starts_with_planes for each in _networks(found))


def _networks(found: Difference) -> tuple[exact.Network, exact.Network]:
    return found.a.network, found.b.network


def _unit(pair: UnitPair, side: int) -> int | None:
    """From 1, if it is in that network's first hidden layer."""
    layer, unit = (pair.b_layer, pair.b) if side else (pair.layer, pair.a)
    return unit if layer == 1 else None


def _pairs(found: Difference) -> list[UnitPair]:
    return [pair for pair in found.units if not pair.is_idle and (_unit(pair, 0) or _unit(pair, 1))]


def _title(found: Difference, side: int) -> str:
    name = found.names[side]
    return f"{SIDES[side]}: {canvas.short(name, 40)}" if name else SIDES[side]


def _scene(found: Difference, side: int) -> Scene:
    """Partners have one place among the planes, and so one colour. The function is its answers."""
    network, n = _networks(found)[side], found.scope.n
    units = [_unit(pair, side) for pair in _pairs(found)]
    planes = (network.plane(unit - 1) if unit else exact.Plane([0] * n, -1) for unit in units)
    answers = network.answers(network.coding.rows(exact.corners(n)))
    is_shown = found.scope.domain.contains(exact.corners(n)) & (answers.shape[1] == 1)
    masks = to_mask(answers[:, 0] & is_shown), to_mask(~is_shown)
    function = exact.BooleanFunction(n, *masks, input_names=_input_names(found))
    return Scene(tuple(planes), function, None)


def _input_names(found: Difference) -> tuple[str, ...]:
    return (found.targets[-1].target if found.targets else found.scope).input_names


def _draw_cube(ax: Axes, found: Difference, side: int) -> None:
    scenes = [_scene(found, 0), _scene(found, 1)]
    view, scene = cubes.view_for(scenes), scenes[side]
    cubes.draw_plain(ax, scene, view)
    keys = []
    for index, pair in enumerate(_pairs(found)):
        if unit := _unit(pair, side):
            note = "" if cubes.is_drawn(scene.planes[index]) else ", outside"
            keys.append(canvas.key(f"unit {unit}, {pair.change}{note}", **canvas.unit_style(index)))
    if scene.function.specified:
        keys += [canvas.key(f"answer {k}", **canvas.target_style(k, 7)) for k in (1, 0)]
    if found.differ.lower:
        ax.plot(*(np.vstack(list(found.differ.batches())) @ view).T, zorder=6, **_RING)
        keys.append(canvas.key("they differ", **_RING | {"markersize": 11}))
    ax.set_title(_title(found, side), parse_math=False, fontsize=canvas.SMALL + 2)
    canvas.legend(ax, keys, columns=2)


class _Projection(NamedTuple):
    """For each pair, the unit normals in A and in B. One that is absent is not a number."""

    normals: Floats
    directions: Floats
    up_name: str


def _unit_normals(network: exact.Network) -> Floats:
    """A row for each unit of the first hidden layer, through any linear layers before it."""
    weights = [np.eye(network.n)] if network.hidden_numbers[0] > 1 else []
    for layer in network.layers[: network.hidden_numbers[0]]:
        read = [weights[source] for source in layer.sources] if weights else []
        weights.append(layer.weights @ np.vstack(read) if read else layer.weights)
    lengths = np.linalg.norm(weights[-1], axis=1, keepdims=True)
    return np.asarray(weights[-1] / np.where(lengths > 0, lengths, 1))


def _projection(found: Difference) -> _Projection:
    pairs = _pairs(found)
    normals = np.full((2, len(pairs), found.scope.n), np.nan)
    for side, network in enumerate(_networks(found)):
        own = _unit_normals(network)
        for place, pair in enumerate(pairs):
            if unit := _unit(pair, side):
                normals[side, place] = own[unit - 1]
    # Where the activation allows either sign, the matching has measured the smaller angle.
    is_acute = np.array([(pair.angle_degrees or 0) <= 90 for pair in pairs])
    normals[1, is_acute & ((normals[0] * normals[1]).sum(axis=1) < 0)] *= -1
    every = np.nan_to_num(normals.reshape(-1, found.scope.n))
    across = _main_direction(every)
    moves = _without(np.nan_to_num(normals[1] - normals[0]), across)
    if abs(moves).max() > _ROUNDING:
        up, name = _main_direction(moves), "main direction of their change"
    else:
        up, name = _main_direction(_without(every, across)), "their second direction"
    return _Projection(normals, np.column_stack([across, _without(up, across)]), name)


def _main_direction(rows: Floats) -> Floats:
    direction = np.linalg.svd(rows, full_matrices=False).Vh[0]
    return np.asarray(direction * np.sign(direction[abs(direction).argmax()]))


def _without(rows: Floats, direction: Floats) -> Floats:
    return np.asarray(rows - np.multiply.outer(rows @ direction, direction))


def _in_terms(direction: Floats, names: tuple[str, ...]) -> str:
    """Its largest terms."""
    order = [j for j in np.argsort(-abs(direction), kind="stable") if abs(direction[j]) >= 0.005]
    terms = [f"{direction[j]:+.2f} {canvas.short(names[j], 8)}" for j in order[:_MOST_TERMS]]
    return " ".join(terms + [".."] * (len(order) > _MOST_TERMS))


def _draw_normals(ax: Axes, found: Difference, side: int) -> None:
    pairs, projection, names = _pairs(found), _projection(found), _input_names(found)
    places = projection.normals @ projection.directions
    keys = []
    for change, style in _CHANGE_STYLES.items():
        own = places[side, [pair.change == change for pair in pairs]]
        if count := int(np.isfinite(own[:, 0]).sum()):
            keys += ax.plot(*own.T, linestyle="none", markersize=5, alpha=0.8, **style)
            keys[-1].set_label(f"{change} ({count})")
    if side:
        ways = [way for way in places.swapaxes(0, 1) if np.isfinite(way).all()]
        ax.add_collection(LineCollection(ways, color=palette.FAINT, linewidth=1, zorder=1))
        keys.append(canvas.key("from its place in A", color=palette.FAINT))
    _number_units(ax, pairs, places[side], side)
    ax.add_patch(Circle((0, 0), 1, fill=False, color=palette.SHADE, zorder=0))
    ax.set(xlim=(-1.1, 1.1), ylim=(-1.1, 1.1), aspect="equal", xticks=(-1, 0, 1), yticks=(-1, 0, 1))
    across, up = (_in_terms(direction, names) for direction in projection.directions.T)
    labels = f"main direction of the normals\n{across}", f"{projection.up_name}\n{up}"
    canvas.label(ax, *labels, _title(found, side))
    canvas.legend(ax, keys, columns=2, drop=48)


def _number_units(ax: Axes, pairs: list[UnitPair], places: Floats, side: int) -> None:
    """Those that changed most come first, and a number that would cover another is left out."""
    taken: list[Floats] = []
    for index in np.argsort([pair.likeness or 0 for pair in pairs], kind="stable"):
        unit, place = _unit(pairs[index], side), places[index]
        has_room = all(np.linalg.norm(place - other) > _ROOM_FOR_A_NUMBER for other in taken)
        if unit and has_room and len(taken) < _MOST_NUMBERED:
            taken.append(place)
            ax.annotate(str(unit), place, (4, 4), textcoords="offset points", size=canvas.SMALL - 1)
