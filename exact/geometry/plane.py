"""Planes w.x + b = 0 in exact numbers, and the sides on which they leave the corners."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from cubecut.exact.geometry import cube
from cubecut.exact.geometry.numbers import (
    Exact,
    NumberLike,
    exact_number,
    exact_numbers,
    json_number,
    to_integers,
)
from cubecut.runtime.errors import BadInput, brief, require_integer
from cubecut.runtime.latex import formula


@dataclass(frozen=True, init=False, repr=False)
class Plane:
    """The plane w.x + b = 0. Its unit is on where w.x + b > 0, so a corner on the plane is off.

    Its numbers are rational. A float, even ``math.sqrt(2)``, is the fraction that it is.

    >>> plane = Plane([1, 1, 0], "-1/2")
    >>> print(plane)
    x1 + x2 - 1/2 = 0
    >>> plane.is_on((1, 1, -1)), plane.meets_cube, plane.ties
    (True, True, ())
    """

    w: tuple[Exact, ...]
    b: Exact

    def __init__(self, w: Iterable[NumberLike], b: NumberLike = 0) -> None:
        _require_weights_first("Plane(w, b)", w, b)
        object.__setattr__(self, "w", exact_numbers(w, "w"))
        object.__setattr__(self, "b", exact_number(b))

    @classmethod
    def from_quota(cls, w: Iterable[NumberLike], quota: NumberLike) -> "Plane":
        """The unit that is on where w.u >= quota, for 0/1 inputs u and integer weights."""
        _require_weights_first("Plane.from_quota(w, quota)", w, quota)
        weights, least = exact_numbers(w, "w"), exact_number(quota)
        if fractional := [given for given in (*weights, least) if given.denominator != 1]:
            raise BadInput(f"the quota form needs integers, not {float(fractional[0]):g}")
        return cls(weights, sum(weights) - 2 * least + 1)

    @property
    def n(self) -> int:
        return len(self.w)

    @property
    def quota(self) -> int:
        """The least q such that the unit is on where w.u >= q, for 0/1 inputs u."""
        if any(weight.denominator != 1 for weight in self.w):
            raise BadInput("the quota form needs integer weights; use with_integers() first")
        return (sum(self.w) - self.b) // 2 + 1

    def from_01(self) -> "Plane":
        """Read this as a plane over 0/1 inputs, and give the same plane over -1/+1 inputs."""
        return Plane(self.w, 2 * self.b + sum(self.w))

    def with_integers(self) -> "Plane":
        """The same plane and unit, scaled to coprime integers."""
        *w, b = self._integers
        return Plane(w, b)

    def value(self, x: Iterable[NumberLike]) -> Exact:
        point = exact_numbers(x, "the point")
        if len(point) != self.n:
            raise BadInput(f"the point has {len(point)} coordinates, and the plane {self.n}")
        return exact_number(sum(w * x for w, x in zip(self.w, point, strict=True)) + self.b)

    def is_on(self, x: Iterable[NumberLike]) -> bool:
        return self.value(x) > 0

    @property
    def weight(self) -> Exact:
        """The sum of |w|, which is the largest value of w.x on the cube."""
        return sum(max(weight, -weight) for weight in self.w)

    @property
    def meets_cube(self) -> bool:
        """Are there corners strictly on both sides? A plane that only touches does not count."""
        return -self.weight < self.b < self.weight

    @property
    def split(self) -> int:
        """The unit's truth table: the mask of the corners at which it is on."""
        return self.sides[0]

    @property
    def tie_mask(self) -> int:
        return cube.everywhere(self.n) ^ self.sides[0] ^ self.sides[1]

    @property
    def ties(self) -> tuple[cube.Corner, ...]:
        """The corners exactly on the plane."""
        return tuple(cube.corner(self.n, number) for number in cube.members(self.tie_mask))

    @cached_property
    def sides(self) -> tuple[int, int]:
        """The masks of the corners strictly above and strictly below.

        Each half of the inputs has only 2^(n/2) sums. Comparing their ranks settles all corners,
        however large the numbers are.
        """
        require_integer("the number of inputs", self.n, 1, cube.MAX_COUNTED_INPUTS)
        *w, b = self._integers
        half = (self.n + 1) // 2
        kind = np.int64 if sum(map(abs, w)) + abs(b) < 1 << 62 else object
        firsts = np.array(cube.subset_sums(w[:half], b), kind)
        seconds = np.array(cube.subset_sums(w[half:]), kind)[:, None]
        ordered = np.sort(firsts)
        ranks = ordered.searchsorted(firsts).astype(np.int16)
        least_above = ordered.searchsorted(-seconds, side="right").astype(np.int16)
        least_tied = ordered.searchsorted(-seconds).astype(np.int16)
        return cube.to_mask(ranks >= least_above), cube.to_mask(ranks < least_tied)

    @cached_property
    def _integers(self) -> list[int]:
        return to_integers([*self.w, self.b])

    def __neg__(self) -> "Plane":
        return Plane([-weight for weight in self.w], -self.b)

    def expression(self, names: Sequence[str] | None = None) -> str:
        """w.x + b as text."""
        terms = [*zip(self.w, names or cube.default_names(self.n), strict=True), (self.b, "")]
        text = ""
        for coefficient, name in terms:
            if coefficient:
                size = "" if abs(coefficient) == 1 and name else str(abs(coefficient))
                spaced = isinstance(coefficient, Fraction) or not name[:1].isalpha()
                term = f"{size} {name}".strip() if spaced else size + name
                text += f" {'-' if coefficient < 0 else '+'} {term}"
        return "0" if not text else text[3:] if text[1] == "+" else "-" + text[3:]

    def equation(self, names: Sequence[str] | None = None) -> str:
        return f"{self.expression(names)} = 0"

    def to_json(self) -> dict[str, Any]:
        return {"w": [json_number(weight) for weight in self.w], "b": json_number(self.b)}

    def _repr_latex_(self) -> str:
        return f"${latex(self, 'x')} = 0$"

    def __str__(self) -> str:
        return self.equation()

    def __repr__(self) -> str:
        fields = self.to_json()
        return f"Plane({fields['w']}, {fields['b']!r})"


def _require_weights_first(call: str, first: object, second: object) -> None:
    if not isinstance(first, Iterable) and np.iterable(second) and not isinstance(second, str):
        raise BadInput(f"{call} takes the weights first; swap the two arguments")


def latex(plane: Plane, letter: str) -> str:
    """w.x + b, with inputs letter_1, letter_2, .."""
    names = [f"{letter}{j}" for j in range(1, plane.n + 1)]
    return formula(plane.expression, names).lines[0]


def same_dimension(planes: Sequence[Plane], n: int | None = None) -> int:
    """The number of inputs that all the planes have, and that must be n if that is given."""
    if isinstance(planes, str) or not isinstance(planes, Collection):
        raise BadInput(f"a list of planes is expected, not {brief(planes)}")
    if n is None and not planes:
        raise BadInput("there are no planes")
    for number, plane in enumerate(planes, 1):
        if not isinstance(plane, Plane):
            raise BadInput(f"plane {number} is a {type(plane).__name__}; use Plane(w, b)")
        if plane.n != (expected := n or planes[0].n):
            raise BadInput(f"plane {number} has {plane.n} inputs, where {expected} are expected")
    return n or planes[0].n


def padded(plane: Plane, inputs: Sequence[int], n: int) -> Plane:
    """The plane that applies these weights to the given inputs of n, and ignores the others."""
    weights = dict(zip(inputs, plane.w, strict=True))
    return Plane([weights.get(j, 0) for j in range(n)], plane.b)
