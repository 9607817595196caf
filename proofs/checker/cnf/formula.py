"""A CNF under construction, and the two kinds of clauses that all encodings share."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import product
from math import prod

MAX_CLAUSES = 2_000_000
MOST_POINTS_REMEMBERED = 32
Point = tuple[int, ...]
Clauses = list[list[int]]


def grid_points(sizes: Sequence[int]) -> list[Point]:
    """All points with 0 <= x_j <= sizes[j], the first coordinate fastest.

    Sizes of 1 give a cube.
    """
    return [point[::-1] for point in product(*(range(size + 1) for size in reversed(sizes)))]


def _unit_clauses(sizes: Point, used: int, heartbeat: Callable[[], None]) -> tuple[Clauses, int]:
    """The clauses of a unit whose variables come after `used`, and its last variable.

    For two points x > y, `rises` is w.(x - y) > 0. Opposite corners are left out: no other pair has
    their difference, so their clauses would say nothing.
    """
    points = grid_points(sizes)
    # In a radix this wide, two pairs have the same difference of keys just if they have of points.
    radix = 2 * max(sizes, default=0) + 1
    keys = [sum(count * radix**j for j, count in enumerate(point)) for point in points]
    on = list(range(used + 1, used + len(points) + 1))
    off = [-variable for variable in on]
    rises: dict[int, int] = {}
    clauses: Clauses = []
    for x, point in enumerate(points):
        heartbeat()
        is_corner = all(count in (0, size) for count, size in zip(point, sizes, strict=True))
        for y in range(x):
            are_opposite = is_corner and x + y == len(points) - 1
            if not are_opposite:
                rise = rises.setdefault(keys[x] - keys[y], on[-1] + len(rises) + 1)
                clauses += [off[x], on[y], rise], [on[x], off[y], -rise]
    return clauses, on[-1] + len(rises)


@lru_cache(maxsize=64)
def _small_unit_clauses(sizes: Point, used: int) -> tuple[Clauses, int]:
    return _unit_clauses(sizes, used, lambda: None)


class Formula:
    """`units[p][x]` is the variable for "plane p is on at point x"."""

    def __init__(self, heartbeat: Callable[[], None]) -> None:
        self._heartbeat = heartbeat
        self.variables = 0
        self.clauses: Clauses = []
        self.units: list[list[int]] = []

    def _variable(self) -> int:
        self.variables += 1
        return self.variables

    def _unit(self, sizes: Sequence[int]) -> list[int]:
        """A threshold unit on a grid: its variable for each point."""
        used, points = self.variables, prod(size + 1 for size in sizes)
        clauses, self.variables = (
            _small_unit_clauses(tuple(sizes), used)
            if points <= MOST_POINTS_REMEMBERED
            else _unit_clauses(tuple(sizes), used, self._heartbeat)
        )
        self.clauses += clauses
        return list(range(used + 1, used + points + 1))

    def _sort(self, first: Sequence[int], second: Sequence[int]) -> None:
        """`first` is no less than `second`, lexicographically. `same` is "they agree so far"."""
        unless: list[int] = []
        for a, b in zip(first, second, strict=True):
            if a != b:
                same = self._variable()
                self.clauses += [[*unless, a, -b], [*unless, a, same], [*unless, -b, same]]
                unless = [-same]
