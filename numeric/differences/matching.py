"""Which unit of one network is which of another: an optimal assignment, layer by layer."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cubecut.exact.geometry.arrays import Floats
from cubecut.numeric.describing.changes import ROUNDING, Behaviour, LayerPair
from cubecut.runtime.deadline import Deadline

MAX_WIDTH = 4096
_UNRELATED, _TIE_BREAK = 0.1, 1e-3
_NEARLY = 1.5


@dataclass(frozen=True)
class UnitPair:
    """Unit `a` of A's hidden `layer`, and unit `b` of B's `b_layer`: all from 1, or None.

    `change` is ``kept`` if their `likeness` is at least 0.707, or 0.9 for steps, and otherwise
    ``turned``. A unit that is idle in A or absent from it was ``recruited``, and the reverse is
    ``dropped``. Their normals are `angle_degrees` apart. Without a partner, both layers are the
    unit's own.
    """

    layer: int
    a: int | None
    b: int | None
    change: str
    b_layer: int
    angle_degrees: float | None = None
    likeness: float | None = None
    is_idle: bool = False
    """In each network that has it."""


@np.errstate(all="ignore")
def matched(old: list[Behaviour], new: list[Behaviour], deadline: Deadline) -> tuple[UnitPair, ...]:
    """Each unit of either network, once: those of A in order, and then the others of B."""
    pairs: list[UnitPair] = []
    for i, j in deadline.polling(_layers(old, new, deadline)):
        layers = LayerPair(old[i], new[j])
        pairs += (_pair(layers, i, j, a, b) for a, b in _partners(layers))
    of_a = {(pair.layer, pair.a): pair for pair in pairs}
    of_b = {(pair.b_layer, pair.b) for pair in pairs}
    every = [
        of_a.get((layer, a)) or UnitPair(layer, a, None, "dropped", layer, is_idle=is_idle)
        for layer, a, is_idle in _units(old)
    ]
    every += (
        UnitPair(layer, None, b, "recruited", layer, is_idle=is_idle)
        for layer, b, is_idle in _units(new)
        if (layer, b) not in of_b
    )
    return tuple(every)


def _units(layers: list[Behaviour]) -> Iterator[tuple[int, int, bool]]:
    for number, layer in enumerate(layers, 1):
        yield from ((number, unit, idle) for unit, idle in enumerate(layer.is_idle.tolist(), 1))


def _pair(layers: LayerPair, i: int, j: int, a: int, b: int) -> UnitPair:
    idle = bool(layers.old.is_idle[a]), bool(layers.new.is_idle[b])
    likeness = None if any(idle) else round(layers.likeness(a, b), 6)
    change, degrees = layers.change(a, b), layers.degrees(a, b)
    return UnitPair(i + 1, a + 1, b + 1, change, j + 1, degrees, likeness, all(idle))


def _layers(
    old: list[Behaviour], new: list[Behaviour], deadline: Deadline
) -> list[tuple[int, int]]:
    """At different depths, those layers are paired whose units are most alike."""
    if len(old) == len(new):
        return [(i, i) for i in range(len(old))]
    costs = np.zeros((len(old), len(new)))
    for i, j in deadline.polling(np.ndindex(len(old), len(new))):
        best = LayerPair(old[i], new[j]).likenesses.max(axis=1, initial=0)
        costs[i, j] = _TIE_BREAK * abs(i - j) - best.sum() / max(len(best), 1)
    return _assignment(costs)


def _partners(layers: LayerPair) -> list[tuple[int, int]]:
    old, new = layers.old, layers.new
    likenesses = np.where(old.is_idle[:, None] & new.is_idle, 1, layers.likenesses)
    costs = 1 - np.maximum(likenesses, 0) + _TIE_BREAK * _distances(layers)
    best = _assignment(costs)
    if _stay_in_place(costs, best):
        return [(unit, unit) for unit in range(len(best))]
    return [
        (a, b) for a, b in best if likenesses[a, b] > _UNRELATED or old.is_idle[a] or new.is_idle[b]
    ]


def _distances(layers: LayerPair) -> Floats:
    """Between their planes, biases included. This tells apart twins, and idle units."""
    old, new = (
        np.nan_to_num(each.sums / np.linalg.norm(each.sums, axis=0))
        for each in (layers.old, layers.new)
    )
    cosines = old.T @ new
    return np.asarray(1 - (abs(cosines) if layers.may_reverse else cosines))


def _stay_in_place(costs: Floats, best: list[tuple[int, int]]) -> bool:
    """Training moves no unit to another place, though it may make one more like its neighbour.

    So the places hold if they have nearly the best likeness, and leave nearly as little unlike.
    """
    count = len(best)
    own, least = float(np.trace(costs)), sum(costs[pair] for pair in best)
    if costs.shape != (count, count) or own > _NEARLY * least + ROUNDING**1.5:
        return False
    return bool(_NEARLY * (count - own) >= count - least)


def _assignment(costs: Floats) -> list[tuple[int, int]]:
    from scipy.optimize import linear_sum_assignment

    rows, columns = linear_sum_assignment(costs)
    return list(zip(rows.tolist(), columns.tolist(), strict=True))
