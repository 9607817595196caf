"""Are two integer circuits one solution, up to the symmetries of their target?

A hidden unit counts as its values at the corners. That leaves out a ReLU's scale, a step's
orientation, and weights that change no value. The outputs do not count, since they were fitted to
the hidden units afterwards.
"""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.geometry import cube
from cubecut.exact.geometry.function import BooleanFunction
from cubecut.exact.geometry.plane import Plane
from cubecut.exact.geometry.symmetry import CanonicalUnits, Symmetry, canonical_units, stabiliser
from cubecut.exact.networks.network import Network, Unit
from cubecut.exact.targets.target import Target

MOST_INPUTS, MOST_INPUTS_MOVED = 16, 6


@dataclass(frozen=True)
class SameSolution:
    """`verdict` is ``same``, ``different`` or ``unknown``, of the two integer `circuits` alone.

    If they are the same, the `symmetry` of the target takes the first to the second, and `units`
    pairs their hidden units. If it is unknown, `reason` says why.
    """

    verdict: str
    circuits: tuple[Network | None, Network | None] = (None, None)
    input_names: tuple[str, ...] = ()
    symmetry: Symmetry | None = None
    units: tuple[tuple[Unit, Unit], ...] = ()
    reason: str | None = None
    rounded_in: str | None = None
    """``A`` or ``B``, if its circuit comes from `rounded_units` that are like the other's."""
    rounded_units: tuple[Unit, ...] = ()
    circuit_units: tuple[tuple[Unit, ...], tuple[Unit, ...]] = ((), ())
    """For each circuit, the units of its network that its hidden units are rounded from."""

    def __bool__(self) -> bool:
        return self.verdict == "same"

    def to_json(self) -> dict[str, Any]:
        """Input j of the second circuit is input |symmetry[j]| of the first, with that sign."""
        symmetry = None
        if self.symmetry:
            moves = zip(self.symmetry.order, self.symmetry.signs, strict=True)
            symmetry = [sign * (old + 1) for old, sign in moves]
        return {
            "verdict": self.verdict,
            "reason": self.reason,
            "circuits": [each and each.to_layered_json() for each in self.circuits],
            "circuit_units": [
                [{"layer": i, "unit": j} for i, j in each] for each in self.circuit_units
            ],
            "symmetry": symmetry,
            "rounded_in": self.rounded_in,
            "rounded_units": [unit for _, unit in self.rounded_units],
            "units": [{"layer": a[0], "a": a[1], "b": b[1]} for a, b in self.units],
        }


def why_not_compared(target: Target) -> str | None:
    if len(inputs_of(target)) > MOST_INPUTS:
        return f"circuits are compared for targets that depend on up to {MOST_INPUTS} inputs"
    return None


def same_solution(a: Network, b: Network, target: Target) -> SameSolution:
    """For two results of `in_integers`."""
    unknown = SameSolution("unknown", (a, b), target.input_names)
    if any(each.has_shortcuts or "linear" in each.activations for each in (a, b)):
        return replace(unknown, reason="circuits with shortcuts or linear units are not compared")
    if reason := why_not_compared(target):
        return replace(unknown, reason=reason)
    classes = CircuitClasses(target)
    first, second = classes.form(a), classes.form(b)
    may_be_same = a.activations == b.activations and _profile(first, a) == _profile(second, b)
    if may_be_same and first == second:
        symmetry = classes.on_all_inputs(first.symmetry.then(second.symmetry.inverse()))
        places = zip(first.order, second.order, strict=True)
        pairs = sorted((a.hidden_units[i], b.hidden_units[j]) for i, j in places)
        return replace(unknown, verdict="same", symmetry=symmetry, units=tuple(pairs))
    if may_be_same and len(classes.inputs) > MOST_INPUTS_MOVED:
        reason = f"symmetries are tried for targets of up to {MOST_INPUTS_MOVED} inputs"
        return replace(unknown, reason=reason)
    return replace(unknown, verdict="different")


def _profile(form: CanonicalUnits, circuit: Network) -> list[tuple[int, list[int]]]:
    """How often each unit has each value, which no symmetry changes."""
    tables = list(form.tables)
    if circuit.has_only_steps:  # the smaller side of each split
        tables = [min(each, tuple(1 - value for value in each), key=sum) for each in tables]
    return sorted(zip(form.layers, map(sorted, tables), strict=True))


def inputs_of(target: Target) -> list[int]:
    """Those that its integer circuits read, or that its domain restricts. There is at least one."""
    if target.stated and not target.stated.is_cube:
        return list(range(target.n))
    return list(target.support) or [0]


class CircuitClasses:
    """Canonical forms of one target's circuits. Beyond 6 inputs, no input is moved."""

    def __init__(self, target: Target) -> None:
        self.target, self.inputs = target, inputs_of(target)
        count = len(self.inputs)
        self.corners = np.ones((1 << count, target.n), np.int8)
        self.corners[:, self.inputs] = cube.corners(count)
        self.maps = np.arange(1 << count)[None]
        if count <= MOST_INPUTS_MOVED:
            wanted = target.at(self.corners).T
            masks = [(cube.to_mask(each > 0), cube.to_mask(each == 0)) for each in wanted]
            self.maps = _stabiliser(*(BooleanFunction(count, *pair) for pair in masks))

    def form(self, circuit: Network) -> CanonicalUnits:
        """Its symmetry is one of the target's `inputs` alone."""
        values = [each for _, each in circuit.sums(self.corners.astype(float))][:-1]
        tables = np.hstack([self.corners[:, :0], *values]).T.astype(np.int64)
        tables //= np.maximum(np.gcd.reduce(tables, axis=1, keepdims=True), 1)
        layers = [layer for layer, _ in circuit.hidden_units]
        return canonical_units(tables, self.maps, are_splits=circuit.has_only_steps, layers=layers)

    def on_all_inputs(self, symmetry: Symmetry) -> Symmetry:
        order, signs = np.arange(self.target.n), np.ones(self.target.n, int)
        order[self.inputs] = np.take(self.inputs, symmetry.order)
        signs[self.inputs] = symmetry.signs
        return Symmetry(tuple(order.tolist()), tuple(signs.tolist()))

    def name(self, form: CanonicalUnits) -> str:
        """For one layer of ReLUs: their sums, as in ``{x1 + x2, -x1 - x2}``."""
        names = [self.target.input_names[j] for j in self.inputs]
        return "{" + ", ".join(_plane_of(table).expression(names) for table in form.tables) + "}"


@lru_cache(maxsize=8)
def _stabiliser(*functions: BooleanFunction) -> NDArray[np.intp]:
    return stabiliser(*functions)


@lru_cache(maxsize=1 << 12)
def _plane_of(table: tuple[int, ...]) -> Plane:
    """Of a ReLU with these values. A weight is half the drop from the top corner along its edge.

    Where the unit is off across that edge, it is off on the whole face there, so that holds too.
    """
    top, n = table.index(max(table)), len(table).bit_length() - 1
    drops = [table[top] - table[top ^ 1 << j] for j in range(n)]
    doubled = [drop if top >> j & 1 else -drop for j, drop in enumerate(drops)]
    return Plane(doubled, 2 * table[top] - sum(drops)).with_integers()
