"""The simplest integer plane that describes a unit of the first layer."""

import math
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction

import numpy as np

from cubecut.exact import Network, Plane
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.plane import padded
from cubecut.exact.geometry.sections import degrees_between
from cubecut.exact.linear.units import simplest_for_table
from cubecut.numeric.inspection.result import (
    FEW_UNITS,
    NO_CUBE,
    DoesNotApply,
    HiddenUnit,
    Inspection,
)
from cubecut.numeric.inspection.units import require_planes
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import GaveUp

_MOST_MAIN_INPUTS, _MAIN_SHARE = 12, 0.1
_MOST_PLANES = 512


def _require_corners(found: Inspection) -> None:
    if not found.target.is_on_corners:
        raise DoesNotApply(NO_CUBE)
    if found.target.domain.tokens:
        raise DoesNotApply("on tokens, a unit is told by its response to each")
    if found.network.hidden_layers:
        require_planes(found.network)


def with_shown_planes(found: Inspection, deadline: Deadline) -> Inspection:
    """Short planes, for the units that an answer shows."""
    _require_corners(found)
    shown = found.shown_units if len(found.shown_units) <= FEW_UNITS else ()
    return _described(found, [u for u in shown if u.layer == 1], deadline, in_full=False)


def with_all_planes(found: Inspection, deadline: Deadline) -> Inspection:
    """The other units too, and planes of up to 20 inputs, as far as they can tell anything.

    A step is its split, however many inputs decide that. Other units are told by their rounded
    planes, so they get only a short one.
    """
    _require_corners(found)
    first, shown = found.network.layers[0], set(found.shown_units)
    inputs_read = np.count_nonzero(first.weights, axis=1)
    most = cube.MAX_INPUTS if found.threshold else _MOST_MAIN_INPUTS
    wanted = []
    for unit in found.units[: first.width]:
        is_told = unit.exact_plane or unit.reads == ()
        if not is_told and inputs_read[unit.unit - 1] <= most:
            wanted.append(unit)
    wanted.sort(key=lambda unit: unit not in shown)
    return _described(found, wanted[:_MOST_PLANES], deadline, in_full=True)


def _described(
    found: Inspection, units: Iterable[HiddenUnit], deadline: Deadline, *, in_full: bool
) -> Inspection:
    done = {}
    try:
        for unit in deadline.polling(units):
            done[unit.unit - 1] = _with_plane(unit, found.network, deadline, in_full=in_full)
    except GaveUp:
        found = found.left_open("the simplest planes of some units")
    return found.with_units(done)


def _with_plane(
    unit: HiddenUnit, network: Network, deadline: Deadline, *, in_full: bool
) -> HiddenUnit:
    trained = network.plane(unit.unit - 1)
    plane = trained.with_integers()
    sizes = [abs(int(weight)) for weight in plane.w]
    inputs = _deciding_inputs(plane, sizes)
    if inputs is None and in_full:
        inputs = [j for j, size in enumerate(sizes) if size]
    if inputs is not None:
        exact, least = _simplest(plane, inputs, deadline)
        reads = tuple(j + 1 for j in inputs if exact and exact.w[j])
        unit = replace(unit, reads=unit.reads or reads, exact_plane=exact, least=least)
        return _placed(unit, trained, exact)
    main = [j for j, size in enumerate(sizes) if Fraction(size, max(sizes)) >= _MAIN_SHARE]
    unit = replace(unit, reads=tuple(j + 1 for j in main))
    if len(main) > _MOST_MAIN_INPUTS:
        return unit
    rough, _ = _simplest(plane, main, deadline)
    return _placed(replace(unit, main_plane=rough), trained, rough)


def _deciding_inputs(plane: Plane, sizes: list[int]) -> list[int] | None:
    """The fewest strongest inputs whose split the others cannot tip, if those are few."""
    order = sorted(range(plane.n), key=lambda j: -sizes[j])
    for count in range(1, min(plane.n, _MOST_MAIN_INPUTS) + 1):
        inputs, rest = sorted(order[:count]), sum(sizes[j] for j in order[count:])
        w = [plane.w[j] for j in inputs]
        if Plane(w, plane.b - rest).split == Plane(w, plane.b + rest).split:
            return inputs
    return None


def _simplest(
    plane: Plane, inputs: list[int], deadline: Deadline
) -> tuple[Plane | None, bool | None]:
    """For the split that the plane makes with these inputs alone; and is it proved least?"""
    split = Plane([plane.w[j] for j in inputs], plane.b).split
    if split in (0, cube.everywhere(len(inputs))):
        return None, None
    fit = simplest_for_table(len(inputs), split, deadline)
    return padded(fit.plane, inputs, plane.n), fit.least


def _placed(unit: HiddenUnit, trained: Plane, simplest: Plane | None) -> HiddenUnit:
    """With how far the trained plane is from the simplest."""
    if simplest is None:
        return unit
    w, simplest_w = np.array(trained.w, float), np.array(simplest.w, float)
    offset = float(simplest.b) / math.hypot(*simplest_w) - float(trained.b) / math.hypot(*w)
    return replace(unit, angle_degrees=degrees_between(w, simplest_w), offset=offset)
