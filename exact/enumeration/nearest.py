"""The minimal network that given planes come closest to."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from cubecut.exact.enumeration.solutions import Indices, SolutionClass, Words, lister_for
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.function import BooleanFunction
from cubecut.exact.geometry.plane import Plane
from cubecut.exact.linear.units import simplest_for_table
from cubecut.runtime.deadline import NEVER, Deadline


@dataclass(frozen=True)
class Match:
    """`unit` (an index; None for a unit that is missing) becomes `plane` if `corners` cross it."""

    unit: int | None
    plane: Plane
    corners: tuple[cube.Corner, ...]


@dataclass(frozen=True)
class NearestSolution:
    """A minimal network, in class `number` (from 1) of the function's `classes`."""

    solution_class: SolutionClass
    number: int
    classes: int
    matches: tuple[Match, ...]

    @property
    def crossings(self) -> int:
        return sum(len(match.corners) for match in self.matches)

    def to_json(self) -> dict[str, Any]:
        matches = [
            {
                "unit": None if match.unit is None else match.unit + 1,
                "plane": match.plane.to_json(),
                "corners": [list(x) for x in match.corners],
            }
            for match in self.matches
        ]
        return {
            "class": self.solution_class.name,
            "number": self.number,
            "classes": self.classes,
            "crossings": self.crossings,
            "matches": matches,
        }


def nearest_to(
    planes: Sequence[Plane], target: BooleanFunction, deadline: Deadline
) -> NearestSolution:
    from scipy.optimize import linear_sum_assignment

    n = target.n
    classes = lister_for(target).networks(deadline).classes
    sets, owners = _every_network(target)
    k = sets.shape[1]
    have = [plane.split for plane in planes] + [0] * (k - len(planes))
    distinct, which = np.unique(sets, return_inverse=True)
    apart = np.bitwise_count(distinct[:, None] ^ np.array(have, np.uint64)).astype(int)
    costs = np.minimum(apart, (1 << n) - apart)
    floors = costs.min(axis=1, initial=1 << n)[which].sum(axis=1)
    best: tuple[int, int, list[int]] | None = None
    for row in deadline.polling(np.argsort(floors, kind="stable").tolist()):
        if best and floors[row] >= best[0]:
            break
        positions, units = linear_sum_assignment(costs[which[row]])
        total = int(costs[which[row]][positions, units].sum())
        if not best or total < best[0]:
            best = total, row, units.tolist()
    assert best, "every function has a minimal network"
    _, row, units = best
    matches = []
    for unit, split in sorted(zip(units, sets[row].tolist(), strict=True)):
        wanted = min(split, split ^ cube.everywhere(n), key=lambda s: (s ^ have[unit]).bit_count())
        crossing = tuple(cube.corner(n, x) for x in cube.members(wanted ^ have[unit]))
        plane = simplest_for_table(n, wanted).plane
        matches.append(Match(unit if unit < len(planes) else None, plane, crossing))
    owner = int(owners[row])
    return NearestSolution(classes[owner], owner + 1, len(classes), tuple(matches))


@lru_cache(maxsize=8)
def _every_network(function: BooleanFunction) -> tuple[Words, Indices]:
    """Every minimal network's splits, and the index of its class."""
    lister = lister_for(function)
    orbits = [lister.orbit(member.splits) for member in lister.networks(NEVER).classes]
    return np.vstack(orbits), np.repeat(np.arange(len(orbits)), list(map(len, orbits)))
