"""Exact networks from proposals: from hidden units alone, from steps, or from doubles."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from cubecut.exact.geometry import cube
from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.geometry.plane import Plane
from cubecut.exact.linear.separation import Separation
from cubecut.exact.networks.layer import MAX_WEIGHT
from cubecut.exact.networks.network import Network
from cubecut.exact.solving.best import BestBounds

_DOUBLINGS = 20
_CLEAR_MARGIN = 1e-3
_MOST_WEIGHTS_MADE_LEAST = 10


def completed(best: BestBounds, units: Sequence[Plane]) -> Network | None:
    """These steps or ReLUs, whose weights are integers, with outputs that meet the target."""
    outputs = _outputs_for(best, units, simplest=True)
    if outputs is None or _largest_weight([*units, *outputs]) >= MAX_WEIGHT:
        return None
    return Network.of_planes(units, outputs, best.n, best.architecture)


def suffice(best: BestBounds, units: Sequence[Plane]) -> bool:
    """Could these units be `completed`?"""
    return _outputs_for(best, units, simplest=False) is not None


def _outputs_for(best: BestBounds, units: Sequence[Plane], *, simplest: bool) -> list[Plane] | None:
    corners = cube.corners(best.n)
    rows = np.array([(*unit.w, unit.b) for unit in units], object).reshape(-1, best.n + 1)
    if abs(rows).sum() < 1 << 55:
        rows = rows.astype(np.int64)
    sums = corners @ rows[:, :-1].T + rows[:, -1]
    is_step = best.architecture.activation == "step"
    values = sums > 0 if is_step else np.maximum(sums, 0)
    if best.architecture.shortcuts:
        values = np.hstack([values, corners])
    values = values.astype(np.int8 if is_step else object)
    is_small = simplest and values.shape[1] <= _MOST_WEIGHTS_MADE_LEAST
    outputs = []
    for function in best.outputs:
        specified = cube.to_flags(best.n, function.specified)
        targets = cube.to_flags(best.n, function.table)
        program = Separation(values[specified], targets[specified], deadline=best.deadline)
        plane = program.plane(simplest=is_small)
        if not isinstance(plane, Plane):
            return None
        outputs.append(plane.with_integers())
    return outputs


def parallel_relus(best: BestBounds, steps: Network) -> Network | None:
    """ReLUs in place of the parallel steps of a symmetric function.

    Each has its kink at the last level before a change. The first can often be spared, if two
    others face backwards, for then no piece of the output has to be flat.
    """
    units = [Plane(plane.w, plane.b + 1) for plane in steps.planes]
    if len(units) >= 4:
        fewer = [units[1], -units[2], -units[3], *units[4:]]
        if network := completed(best, fewer):
            return network
    return completed(best, units)


def rounded_relus(best: BestBounds, units: Floats) -> Network | None:
    """The smallest multiples of these units, with the bias last, that survive rounding."""
    sizes = np.maximum(abs(units).max(axis=1, keepdims=True), 1e-300)
    for scale in [*range(1, 8), *(round(8 * 1.5**power) for power in range(_DOUBLINGS))]:
        rows = np.rint(units / sizes * scale).astype(int).tolist()
        if network := completed(best, [Plane(w, b).with_integers() for *w, b in rows]):
            return network
    return None


def rounded_sigmoids(best: BestBounds, hidden: Floats, last: Floats) -> Network | None:
    """With the fewest binary digits that keep the network right."""
    for power in range(_DOUBLINGS):
        units = _rounded(hidden, 1 << power)
        outputs = _rounded(last, 1 << power)
        if network := _if_it_seems_right(best, units, outputs):
            return network
    return None


def _rounded(rows: Floats, denominator: int) -> list[Plane]:
    exact = [[Fraction(round(x * denominator), denominator) for x in row] for row in rows.tolist()]
    return [Plane(w, b) for *w, b in exact]


def sigmoids_for(best: BestBounds, model: Network) -> Network | None:
    """Steep sigmoids stand in for steps. Where shortcuts are not allowed, flat ones do for those.

    4 sigmoid(z) - 2 is close to z near 0.
    """
    own_units, own_outputs = model.planes, model.layers[-1].planes
    k = len(own_units)
    direct = [output.w[k:] for output in own_outputs]
    lines = [] if best.architecture.shortcuts else list(dict.fromkeys(filter(any, direct)))
    if not best.would_improve(k + len(lines)):
        return None
    for power in range(_DOUBLINGS):
        scale = 1 << power
        steep = scale if model.layers[0].activation == "step" else 1
        units = [Plane([steep * w for w in unit.w], steep * unit.b) for unit in own_units]
        units += [Plane([Fraction(w, scale) for w in line]) for line in lines]
        outputs = []
        for output, own in zip(own_outputs, direct, strict=True):
            if best.architecture.shortcuts:
                outputs.append(output)
            else:
                votes = [4 * scale if line == own else 0 for line in lines]
                outputs.append(Plane([*output.w[:k], *votes], output.b - sum(votes) // 2))
        if network := _if_it_seems_right(best, units, outputs):
            return network
    return None


def _if_it_seems_right(
    best: BestBounds, units: list[Plane], outputs: list[Plane]
) -> Network | None:
    """In doubles, and by a margin that their errors do not reach."""
    best.deadline.poll()
    if _largest_weight(units + outputs) ** 2 >= MAX_WEIGHT:
        return None
    network = Network.of_planes(units, outputs, best.n, best.architecture)
    signs = best.target.signs
    margins = network(cube.corners(best.n)) * signs
    return network if (margins[signs != 0] > _CLEAR_MARGIN).all() else None


def _largest_weight(planes: Sequence[Plane]) -> int | Fraction:
    return max(max(w, -w) for plane in planes for w in (*plane.w, plane.b))
