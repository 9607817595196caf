"""Single threshold units: for a function, for a split, and on top of given planes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from cubecut.exact import cube
from cubecut.exact.cuts import function_for
from cubecut.exact.function import BooleanFunction
from cubecut.exact.linear.separation import UNRESTRICTED, Fit, Inseparable, Separation
from cubecut.exact.network import ThresholdNetwork, codes_of, distinct_rows, values_at
from cubecut.exact.notation.functions import FunctionLike, boolean_function
from cubecut.exact.plane import Plane
from cubecut.proofs import Restriction
from cubecut.runtime.deadline import NEVER, Deadline

_FIRST_CORNERS_TRIED = 1 << 12
_MOST_UNITS_SOLVED_DIRECTLY = 12


@dataclass(frozen=True)
class Witness:
    """Corners with targets 1 (`on`) and 0 (`off`), each with a positive multiplier.

    Both sides have the same total, and the same weighted sum of corners (for an output unit, of
    codes). So no plane is positive on one side and nowhere positive on the other.
    """

    on: tuple[tuple[cube.Corner, int], ...]
    off: tuple[tuple[cube.Corner, int], ...]

    @classmethod
    def of(cls, found: Inseparable, n: int, numbers: Any) -> "Witness":
        """`numbers[row]` is the corner that a row of the linear program stood for."""
        on, off = (
            tuple((cube.corner(n, int(numbers[row])), weight) for row, weight in side)
            for side in (found.on, found.off)
        )
        return cls(on, off)

    def to_json(self) -> dict[str, Any]:
        """As in certificates: pairs of corner number and multiplier."""
        sides = {"on": self.on, "off": self.off}
        return {key: [[cube.corner_number(x), m] for x, m in side] for key, side in sides.items()}

    def __str__(self) -> str:
        on, off = (
            " + ".join(f"{m}*" * (m > 1) + cube.corner_text(x) for x, m in side)
            for side in (self.on, self.off)
        )
        return f"{on} with target 1, against {off} with target 0"


@dataclass(frozen=True)
class Identification:
    """Either a `plane`, with `least` if it is proved the simplest, or a `witness` against any."""

    plane: Plane | None
    least: bool
    witness: Witness | None

    def __bool__(self) -> bool:
        return self.plane is not None


@dataclass(frozen=True)
class OutputUnit:
    """Either the `network` that an output unit completes, or a `witness` against any."""

    network: ThresholdNetwork | None
    witness: Witness | None

    def __bool__(self) -> bool:
        return self.network is not None


def identify(function: FunctionLike) -> Identification:
    """Is the function one threshold unit? Its simplest plane, or corners that prove it is not.

    The simplest plane has integer w and b, no ties, the least sum of |w|, then the least |b|, and
    then comes first in lexicographic order. For many inputs with large weights the proof of that
    can be out of reach; the plane is then right and small, and `least` is False.

    >>> identify("x1 & (x2 | x3)").plane
    Plane([2, 1, 1], -1)
    >>> print(identify("x1 ^ x2").witness)
    (+1,-1) + (-1,+1) with target 1, against (-1,-1) + (+1,+1) with target 0
    """
    found = fit_unit(boolean_function(function))
    if isinstance(found, Witness):
        return Identification(None, False, found)
    return Identification(found.plane, found.least, None)


def fit_unit(
    function: BooleanFunction, restriction: Restriction = UNRESTRICTED, deadline: Deadline = NEVER
) -> Fit | Witness:
    """An allowed plane for the function. The witness is empty if only `max_weight` forbids it."""
    points, targets = function.arrays()
    found = Separation(points, targets > 0, restriction, deadline).simplest()
    if isinstance(found, Inseparable):
        numbers = np.flatnonzero(cube.to_flags(function.n, function.specified))
        return Witness.of(found, function.n, numbers)
    plane = found.plane
    if plane.tie_mask and not restriction.through_origin:
        # Only don't-cares can be tied. All values of w.x have one parity, so b - 1 avoids them.
        return Fit(Plane(plane.w, plane.b - 1), found.least)
    return found


def simplest_for_split(plane: Plane) -> Fit:
    """The simplest plane that turns the same corners on."""
    return _simplest_for_table(plane.n, plane.split)


@lru_cache(maxsize=4096)
def _simplest_for_table(n: int, split: int) -> Fit:
    found = fit_unit(BooleanFunction(n, split))
    assert isinstance(found, Fit), "the split of a plane has a plane"
    return found


def separate_codes(
    codes: cube.Flags, targets: cube.Flags, *, simplest: bool = True, deadline: Deadline = NEVER
) -> Plane | Inseparable:
    """An output unit that maps each row of 0/1 codes to its target, without ties."""
    first, group = distinct_rows(codes)
    if (clashes := np.flatnonzero(targets != targets[first[group]])).size:
        pair = (int(first[group[clashes[0]]]), 1), (int(clashes[0]), 1)
        on, off = pair if targets[pair[0][0]] else pair[::-1]
        return Inseparable((on,), (off,))
    is_large = not simplest and codes.shape[1] > _MOST_UNITS_SOLVED_DIRECTLY
    if is_large and (proposal := _proposed_output(codes[first], targets[first])):
        return proposal
    program = Separation(codes[first].astype(np.int8) * 2 - 1, targets[first], deadline=deadline)
    found = program.simplest() if simplest else program.least_real_plane()
    if isinstance(found, Inseparable):
        sides = (tuple((int(first[row]), m) for row, m in side) for side in (found.on, found.off))
        return Inseparable(*sides)
    plane = found.plane if isinstance(found, Fit) else found
    return Plane([2 * weight for weight in plane.w], plane.b - sum(plane.w)).with_integers()


def _proposed_output(codes: cube.Flags, targets: cube.Flags) -> Plane | None:
    """For many units, exact pivots are slow. HiGHS's answer is taken if it holds exactly."""
    from scipy.optimize import linprog

    signs = np.where(targets, 1, -1)
    rows = np.column_stack([codes, np.ones(len(codes))]) * signs[:, None]
    found = linprog(np.zeros(rows.shape[1]), -rows, -np.ones(len(rows)), bounds=(None, None))
    if not found.success:
        return None
    plane = Plane(found.x[:-1], found.x[-1]).with_integers()
    return plane if (values_at(plane, codes) * signs > 0).all() else None


def output_unit(planes: Sequence[Plane], function: FunctionLike | None = None) -> OutputUnit:
    """Does some output unit compute the function (by default parity) from these hidden units?

    >>> print(output_unit([Plane([1, 1], 1), Plane([1, 1], -1)]).network.output)
    2x1 - 2x2 - 1 = 0
    >>> bool(output_unit([Plane([1, 0], 0), Plane([0, 1], 0)]))
    False
    """
    return fit_output(list(planes), function_for(planes, function), NEVER)


def fit_output(
    planes: Sequence[Plane], function: BooleanFunction, deadline: Deadline
) -> OutputUnit:
    n = function.n
    specified, targets = cube.to_flags(n, function.specified), cube.to_flags(n, function.table)
    codes = codes_of(planes, n)
    # A witness on a small face spares sorting millions of codes.
    sizes = [*(size for size in (_FIRST_CORNERS_TRIED, 1 << 18) if size < 1 << n), 1 << n]
    for size in sizes:
        numbers = np.flatnonzero(specified[:size])
        found = separate_codes(
            codes[numbers], targets[numbers], simplest=size == 1 << n, deadline=deadline
        )
        if isinstance(found, Inseparable):
            return OutputUnit(None, Witness.of(found, n, numbers))
    assert isinstance(found, Plane)
    return OutputUnit(ThresholdNetwork(planes, found, n), None)
