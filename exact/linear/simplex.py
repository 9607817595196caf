"""A dual simplex method without fractions, for few unknowns and many constraints.

A floating-point solver's answer would have to be rebuilt exactly, which can fail for the tiny
margins of trained networks. Here each pivot divides exactly (Bareiss), so both "yes" and "no" come
out in integers. The objective is lexicographic over all coordinates, which makes the optimum unique
and rules out cycling.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[Any]


@dataclass(frozen=True)
class Vertex:
    """The least point, `point / scale`, that satisfies the constraints in `basis`.

    Moving along `rays[i]` loosens constraint `basis[i]` and keeps the others tight. Every ray is
    lexicographically positive, which is what proves the point least. A constraint's entry in
    `basis` is its label, or None if it has none.
    """

    point: Integers
    rays: Integers
    scale: int
    basis: tuple[int | None, ...]

    @classmethod
    def origin(cls, rays: Integers) -> "Vertex":
        """The tip of the cone that the rays span."""
        return cls(np.zeros(rays.shape[1], object), rays.astype(object), 1, (None,) * len(rays))

    def enforce(self, slopes: Integers, shortfall: int, label: int | None) -> "Vertex | None":
        """Pivot on a constraint a.p >= r that the point violates; None if nothing satisfies it.

        `slopes` holds a.ray for each ray, and `shortfall` is r * scale - a.point.
        """
        best = None
        for i in np.flatnonzero(slopes > 0).tolist():
            if best is None or self._comes_first(i, best, slopes):
                best = i
        if best is None:
            return None
        slope, ray = slopes[best], self.rays[best]
        rays = (self.rays * slope - slopes[:, None] * ray) // self.scale
        rays[best] = ray
        point = (self.point * slope + ray * shortfall) // self.scale
        return Vertex(point, rays, slope, (*self.basis[:best], label, *self.basis[best + 1 :]))

    def contradiction(self, slopes: Integers, label: int | None) -> dict[int, int]:
        """After `enforce` failed: multipliers under which the constraints add up to 0 > 0."""
        pairs = [(label, self.scale), *zip(self.basis, -slopes, strict=True)]
        return {key: multiplier for key, multiplier in pairs if key is not None and multiplier}

    def _comes_first(self, i: int, j: int, slopes: Integers) -> bool:
        for a, b in zip(self.rays[i], self.rays[j], strict=True):
            if difference := a * slopes[j] - b * slopes[i]:
                return bool(difference < 0)
        return False
