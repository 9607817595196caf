"""What has become of a hidden unit, judged by what it does on the inputs.

The likeness of two units is the correlation of their values, which no rescaling changes. A sigmoid,
tanh or step counts as on or off, whatever its steepness, and may have its sign reversed. A unit is
kept if its old values explain at least half of the variance of its new ones. A step is nothing but
its split, and needs a likeness of 0.9: on up to four inputs, no corner may then change sides.
All this describes, in doubles, and proves nothing.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cubecut.exact import Network
from cubecut.exact.domains import Cube
from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.geometry.cube import Flags
from cubecut.exact.geometry.sections import degrees_between
from cubecut.exact.networks.layer import Layer
from cubecut.exact.targets.target import Target
from cubecut.numeric.describing.basis import Basis

CHANGES = ("kept", "turned", "recruited", "dropped")
KEPT_FROM, STEP_KEPT_FROM = math.sqrt(1 / 2), 0.9
ROUNDING = 1e-9
_MOST_ROWS, _FEWEST_ROWS, _MOST_VALUES, _MOST_PRODUCTS = 1 << 16, 256, 1 << 23, 1 << 32
_PROBES = np.array([[0.3, 1.0, 2.5]])
_DECIMALS_OF_AN_ANGLE = 4
"""Further ones would show how a rescaled copy was rounded to single precision."""


def change_of(was_idle: bool, is_idle: bool, likeness: float, *, as_steps: bool) -> str:
    if was_idle != is_idle:
        return "recruited" if was_idle else "dropped"
    least = STEP_KEPT_FROM if as_steps else KEPT_FROM
    return "kept" if is_idle or likeness >= least - ROUNDING else "turned"


@dataclass(frozen=True, eq=False)
class Behaviour:
    """Of one hidden layer. `sums` and `is_on` have a row for each input and a column for each unit.

    Units that are planes over the inputs have `normals`. One that `is_read` has an outgoing weight.
    """

    layer: Layer
    sums: Floats
    is_on: Flags
    is_read: Flags
    normals: Floats | None

    @property
    def is_stepped(self) -> bool:
        return self.layer.operation.levels is not None

    @cached_property
    def is_odd(self) -> bool:
        """Does the reversed plane give the reversed values, which the next layer can undo?"""
        operation = self.layer.operation
        return bool(np.ptp(operation(_PROBES) + operation(-_PROBES)) < ROUNDING)

    @cached_property
    def is_even(self) -> bool:
        operation = self.layer.operation
        return bool(np.allclose(operation(_PROBES), operation(-_PROBES)))

    @cached_property
    def switching(self) -> Floats:
        return standardised(self.is_on.astype(float))

    @cached_property
    def values(self) -> Floats:
        if self.is_stepped:
            return self.switching
        return standardised(self.layer.operation(self.sums))

    @cached_property
    def is_idle(self) -> Flags:
        return np.asarray(~self.values.any(axis=0))


@dataclass(frozen=True, eq=False)
class LayerPair:
    """A layer of each of two networks, on the same inputs. Units count from 0."""

    old: Behaviour
    new: Behaviour

    @property
    def _has_steps(self) -> bool:
        return self.old.is_stepped or self.new.is_stepped

    @cached_property
    def _compared(self) -> tuple[Floats, Floats]:
        if self._has_steps:
            return self.old.switching, self.new.switching
        return self.old.values, self.new.values

    @property
    def may_reverse(self) -> bool:
        return any(each.is_odd or each.is_even for each in (self.old, self.new))

    def _unsigned(self, correlations: Floats) -> Floats:
        return abs(correlations) if self.old.is_odd or self.new.is_odd else correlations

    @cached_property
    def likenesses(self) -> Floats:
        """A row for each old unit, and a column for each new one."""
        old, new = self._compared
        return self._unsigned(old.T @ new)

    def likeness(self, a: int, b: int) -> float:
        old, new = self._compared
        return min(float(self._unsigned(old[:, a] @ new[:, b])), 1.0)

    def change(self, a: int, b: int) -> str:
        was_idle, is_idle = bool(self.old.is_idle[a]), bool(self.new.is_idle[b])
        if self.old.is_read[a] != self.new.is_read[b]:  # as where pruning has left zeros
            was_idle |= not self.old.is_read[a]
            is_idle |= not self.new.is_read[b]
        return change_of(was_idle, is_idle, self.likeness(a, b), as_steps=self._has_steps)

    def degrees(self, a: int, b: int) -> float | None:
        """Between their normals, or else between their centred sums: on a cube, that is the same.

        None if either unit reads nothing.
        """
        if self.old.normals is not None and self.new.normals is not None:
            u, v = self.old.normals[a], self.new.normals[b]
        else:
            u, v = standardised(np.column_stack([self.old.sums[:, a], self.new.sums[:, b]])).T
        angle = degrees_between(u, v)
        if angle is None:
            return None
        old, new = self._compared
        is_even = self.old.is_even or self.new.is_even
        if self.may_reverse and (is_even or old[:, a] @ new[:, b] <= ROUNDING):
            angle = min(angle, 180 - angle)
        return round(angle, _DECIMALS_OF_AN_ANGLE)


def standardised(columns: Floats) -> Floats:
    """With mean 0 and length 1. A column that is constant but for rounding becomes 0."""
    columns = np.asfortranarray(np.nan_to_num(columns, posinf=0, neginf=0))
    scaled = columns / np.maximum(abs(columns).max(axis=0), np.finfo(float).tiny)
    varies = np.ptp(scaled, axis=0) > ROUNDING**1.5
    scaled -= scaled.mean(axis=0)
    scaled *= varies / np.where(varies, np.linalg.norm(scaled, axis=0), 1)
    return np.asarray(scaled)


@np.errstate(all="ignore")
def behaviours(
    old: Network, new: Network, target: Target
) -> tuple[list[Behaviour], list[Behaviour], Basis]:
    """Of each network's hidden layers, on the inputs of the target's domain or a sample of them."""
    X, is_all = _inputs(old, new, target)
    first, second = (_behaviours(network, X, target) for network in (old, new))
    how = Basis("listed" if is_all else "sampled")
    return first, second, how if target.is_boolean else Basis.on(target, how.how)


def _inputs(old: Network, new: Network, target: Target) -> tuple[Floats, bool]:
    """A cube counts with its don't-cares."""
    affordable = min(
        _MOST_VALUES // (sum(old.widths) + sum(new.widths)),
        _MOST_PRODUCTS // max(old.width * new.width, 1),
    )
    most, random = max(min(affordable, _MOST_ROWS), _FEWEST_ROWS), np.random.default_rng(0)
    if not target.is_on_corners:
        X = target.arrays()[0]
        return (X, True) if len(X) <= most else (random.choice(X, most, replace=False), False)
    domain = target.stated or (Cube(target.n) if target.is_boolean else target.domain)
    if domain.size <= most:
        return domain.corners(domain.whole).astype(float), True
    corners = [domain.sample(most, random)]
    # Where a plane's sum is least and largest, so that a unit that is seldom on does not seem idle.
    for network in (each for each in (old, new) if each.starts_with_planes):
        W = network.layers[0].weights[:most]
        extremes = domain.lowest_corners(np.zeros((2 * len(W), domain.n), np.int8), np.r_[W, -W])
        corners.append(extremes[domain.contains(extremes)])
    return np.vstack(corners).astype(float), False


def _behaviours(network: Network, X: Floats, target: Target) -> list[Behaviour]:
    rows = network.coding.rows(X) if target.is_on_corners else X
    found = []
    for number, (sums, _) in enumerate(network.sums(rows), 1):
        if number not in network.hidden_numbers:
            continue
        layer = network.layers[number - 1]
        is_on = network.codes(rows) if number == 1 and layer.operation.levels else sums > 0
        # On tokens, weights can change and leave every sum as it was.
        normals = layer.weights if number == 1 and not target.domain.tokens else None
        found.append(Behaviour(layer, sums, is_on, _is_read(network, number), normals))
    return found


def _is_read(network: Network, number: int) -> Flags:
    is_read = np.zeros(network.widths[number], bool)
    for layer in network.layers[number:]:
        if number in layer.sources:
            is_read |= layer.weights[:, network.columns(layer)[number]].any(axis=0)
    return is_read
