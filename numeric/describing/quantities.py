"""The terms in which a set of inputs is described: single inputs, variables and their relations."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.geometry.arrays import Signs
from cubecut.exact.geometry.coding import Coding
from cubecut.exact.geometry.cube import Flags
from cubecut.exact.targets.target import Target

Integers = NDArray[np.int64]
_MOST_VARIABLES, _MOST_PAIRED, _MOST_BITS = 64, 4, 48


@dataclass(frozen=True)
class Quantity:
    """A whole number from `least` to `most`. A difference has the `pair` that it compares."""

    name: str
    least: int
    most: int
    of: Callable[[Signs, Integers], Integers]
    """From corners, and a column for each variable."""
    is_token: bool = False
    pair: tuple[str, str] | None = None


class Inputs:
    """Corners, with a column of `values` for each of the `terms`' quantities."""

    def __init__(self, corners: Signs, terms: "Terms") -> None:
        self.corners = corners
        self.variables = np.zeros((len(corners), len(terms.variables)), np.int64)
        for column, each in zip(self.variables.T, terms.variables, strict=True):
            column[:] = (corners[:, each.places] > 0) @ np.array(each.weights, float)
        self.values = [each.of(corners, self.variables) for each in terms.quantities]


@dataclass(frozen=True)
class FixedInput:
    """One input, from 0, has this `sign`."""

    place: int
    sign: int

    def holds(self, inputs: Inputs) -> Flags:
        return np.asarray(inputs.corners[:, self.place] == self.sign)

    def text(self, terms: "Terms") -> str:
        return f"{terms.names[self.place]} = {terms.coding.texts([self.sign])[0]}"


@dataclass(frozen=True)
class Among:
    """The quantity at this `place` has one of these `values`."""

    place: int
    values: range | tuple[int, ...]

    def holds(self, inputs: Inputs) -> Flags:
        own = inputs.values[self.place]
        if isinstance(self.values, range):
            return (self.values.start <= own) & (own < self.values.stop)
        return np.isin(own, self.values)

    def text(self, terms: "Terms") -> str:
        quantity, low, high = terms.quantities[self.place], self.values[0], self.values[-1]
        name = quantity.name
        if high - low >= len(self.values):
            return f"{name} in {{{', '.join(map(str, self.values))}}}"
        if quantity.pair:
            least, most = quantity.least, quantity.most
            signs = {(0, 0): "=", (1, most): ">", (0, most): ">="}
            signs |= {(least, -1): "<", (least, 0): "<="}
            if (low, high) in signs:
                return f" {signs[low, high]} ".join(quantity.pair)
        if low == high:
            return f"{name} = {low}"
        if low == quantity.least:
            return f"{name} <= {high}"
        return f"{name} >= {low}" if high == quantity.most else f"{low} <= {name} <= {high}"


Clause = FixedInput | Among


class Terms:
    """`bits` are the inputs that belong to no token. With `bits_only`, there are no quantities."""

    def __init__(self, target: Target, coding: Coding, *, bits_only: bool = False) -> None:
        self.names, self.coding = target.input_names, coding
        is_bit = np.ones(target.n, bool)
        for token in target.domain.tokens:
            is_bit[token.places] = False
        self.bits = np.flatnonzero(is_bit)
        every = () if bits_only else target.domain.variables[:_MOST_VARIABLES]
        self.variables = [each for each in every if each.kind == "token" or each.size <= _MOST_BITS]
        self.quantities = list(self._of_variables())
        if not (bits_only or target.domain.variables):
            name = "the number of true inputs"
            self.quantities.append(Quantity(name, 0, target.n, lambda x, _: (x > 0).sum(axis=1)))

    def _of_variables(self) -> Iterator[Quantity]:
        names = [each.name for each in self.variables]
        tops = [
            each.size - 1 if each.kind == "token" else 2**each.size - 1 for each in self.variables
        ]
        for i, each in enumerate(self.variables):
            yield Quantity(each.name, 0, tops[i], _mix({i: 1}), is_token=each.kind == "token")
        for i, j in combinations(range(len(names)), 2) if len(names) <= _MOST_PAIRED else ():
            a, b = names[i], names[j]
            yield Quantity(f"{a} - {b}", -tops[j], tops[i], _mix({i: 1, j: -1}), pair=(a, b))
        if len(names) > 1:
            shown = names if len(names) <= _MOST_PAIRED else [names[0], "..", names[-1]]
            every = ", ".join(shown)
            yield Quantity(" + ".join(shown), 0, sum(tops), lambda _, v: v.sum(axis=1))
            yield Quantity(f"max({every})", 0, max(tops), lambda _, v: v.max(axis=1))
            yield Quantity(f"min({every})", 0, min(tops), lambda _, v: v.min(axis=1))


def _mix(weights: dict[int, int]) -> Callable[[Signs, Integers], Integers]:
    return lambda _, variables: variables[:, list(weights)] @ np.array(list(weights.values()))
