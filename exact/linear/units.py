"""Single threshold units: for a function, for a split, and on top of given planes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cubecut.exact.geometry import cube
from cubecut.exact.geometry.function import BooleanFunction
from cubecut.exact.geometry.hidden_layer import codes_of, distinct_rows
from cubecut.exact.geometry.plane import Plane
from cubecut.exact.linear.proposals import propose_output
from cubecut.exact.linear.separation import UNRESTRICTED, Fit, Inseparable, Separation
from cubecut.exact.linear.simplex import Integers
from cubecut.proofs import Restriction
from cubecut.proofs.checker.cnf.formula import grid_points
from cubecut.runtime.deadline import NEVER, Deadline
from cubecut.runtime.errors import GaveUp

_FIRST_CORNERS_TRIED = 1 << 12
_MOST_UNITS_SOLVED_DIRECTLY = 12
_MOST_UNITS_PIVOTED, _MOST_FLAGS = 512, 1 << 29
_MOST_CORNERS_SHOWN = 24
_MOST_REMEMBERED = 1024
_simplest: dict[tuple[int, int], Fit] = {}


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
        if len(self.on + self.off) > _MOST_CORNERS_SHOWN:
            return (
                f"{len(self.on)} weighted corners with target 1, against {len(self.off)} with "
                "target 0"
            )
        on, off = (
            " + ".join(
                f"{m}*{cube.corner_text(x)}" if m > 1 else cube.corner_text(x) for x, m in side
            )
            for side in (self.on, self.off)
        )
        return f"{on} with target 1, against {off} with target 0"


@dataclass(frozen=True)
class Identification:
    """Either a `plane`, with `least` if it is proved the simplest, or a `witness` against any.

    `unique` says whether no other integer weights have the same least sum of |w|. It is proved
    either way, or None. If it is False, `rival` is a plane with such other weights.
    """

    plane: Plane | None
    least: bool
    witness: Witness | None
    unique: bool | None = None
    rival: Plane | None = None

    def __bool__(self) -> bool:
        return self.plane is not None

    def __str__(self) -> str:
        if self.plane is None:
            return f"no threshold function: {self.witness}"
        if self.rival is not None:
            verdict = f"least weights, but not the only ones: also {_as_game(self.rival)}"
        elif self.unique:
            verdict = "the only least weights"
        else:
            verdict = (
                "least weights, perhaps not the only ones" if self.least else "perhaps not least"
            )
        return f"{self.plane!r}, or {_as_game(self.plane)} as quota and weights; {verdict}"


def _as_game(plane: Plane) -> str:
    return f"[{plane.quota}; {', '.join(map(str, plane.w))}]"


def fit_unit(
    function: BooleanFunction, restriction: Restriction = UNRESTRICTED, deadline: Deadline = NEVER
) -> Fit | Witness:
    """An allowed plane for the function. The witness is empty if only `max_weight` forbids it."""
    points, targets = function.arrays()
    found = Separation(points, targets > 0, restriction, deadline).simplest()
    if isinstance(found, Inseparable):
        numbers = np.flatnonzero(cube.to_flags(function.n, function.specified))
        return Witness.of(found, function.n, numbers)
    return found if restriction.through_origin else Fit(_untied(found.plane), found.least)


def _untied(plane: Plane) -> Plane:
    """Only don't-cares can be tied. All values of w.x have one parity, so b - 1 avoids them."""
    return Plane(plane.w, plane.b - 1) if plane.tie_mask else plane


def identify_unit(function: BooleanFunction) -> Identification:
    found = fit_unit(function)
    if isinstance(found, Witness):
        return Identification(None, False, found)
    if not found.least:
        return Identification(found.plane, False, None)
    points, targets = function.arrays()
    rival = Separation(points, targets > 0).rival(found.plane)
    if isinstance(rival, Plane):
        return Identification(found.plane, True, None, unique=False, rival=_untied(rival))
    return Identification(found.plane, True, None, unique=None if rival is None else True)


def grid_sums(sizes: Sequence[int]) -> Integers:
    """The sum of each block's inputs, at each point of the grid."""
    return np.asarray(2 * np.array(grid_points(sizes)) - sizes)


def plane_on_grid(sizes: Sequence[int], on: cube.Flags) -> Plane | None:
    """The least weights, one for each block of inputs, that turn these points of the grid on."""
    found = Separation(grid_sums(sizes).astype(np.int8), on).simplest()
    return found.plane if isinstance(found, Fit) else None


def simplest_for_table(n: int, split: int, deadline: Deadline = NEVER) -> Fit:
    """The simplest plane that turns on the same corners as some known plane does."""
    if (n, split) not in _simplest:
        found = fit_unit(BooleanFunction(n, split), deadline=deadline)
        assert isinstance(found, Fit), "the split of a plane has a plane"
        if len(_simplest) >= _MOST_REMEMBERED:
            _simplest.clear()
        _simplest[n, split] = found
    return _simplest[n, split]


def separate_codes(
    codes: cube.Flags, targets: cube.Flags, *, simplest: bool = True, deadline: Deadline = NEVER
) -> Plane | Inseparable:
    """An output unit that maps each row of 0/1 codes to its target, without ties."""
    first, group = distinct_rows(codes)
    if (clashes := np.flatnonzero(targets != targets[first[group]])).size:
        pair = (int(first[group[clashes[0]]]), 1), (int(clashes[0]), 1)
        on, off = pair if targets[pair[0][0]] else pair[::-1]
        return Inseparable((on,), (off,))
    found = _separate_distinct(codes[first], targets[first], simplest, deadline)
    if isinstance(found, Plane):
        return found
    sides = (tuple((int(first[row]), m) for row, m in side) for side in (found.on, found.off))
    return Inseparable(*sides)


def _separate_distinct(
    codes: cube.Flags, targets: cube.Flags, simplest: bool, deadline: Deadline
) -> Plane | Inseparable:
    """Exact pivots are slow for many units, so HiGHS goes first, and least weights are let go."""
    units = codes.shape[1]
    if units > _MOST_UNITS_SOLVED_DIRECTLY:
        proposal = propose_output(codes, targets, deadline)
        needs_least = simplest and units <= cube.MAX_INPUTS and isinstance(proposal, Plane)
        if proposal and not needs_least:
            return proposal
    if units > _MOST_UNITS_PIVOTED:
        raise GaveUp(_too_many(units))
    program = Separation(codes.astype(np.int8) * 2 - 1, targets, deadline=deadline)
    plane = program.plane(simplest=simplest)
    if isinstance(plane, Inseparable):
        return plane
    return Plane([2 * weight for weight in plane.w], plane.b - sum(plane.w)).with_integers()


def _too_many(units: int) -> str:
    return f"{units} planes are too many to look for an output unit on this cube"


def fit_output(
    planes: Sequence[Plane], function: BooleanFunction, deadline: Deadline
) -> Plane | Witness:
    """The output unit that computes the function from steps at these planes, if there is one."""
    n = function.n
    specified, targets = cube.to_flags(n, function.specified), cube.to_flags(n, function.table)
    # A witness on a small face spares sorting millions of codes.
    sizes = [*(size for size in (_FIRST_CORNERS_TRIED, 1 << 18) if size < 1 << n), 1 << n]
    for size in sizes:
        if size * len(planes) > _MOST_FLAGS:
            raise GaveUp(_too_many(len(planes)))
        numbers = np.flatnonzero(specified[:size])
        codes = codes_of(deadline.polling(planes), size.bit_length() - 1)[numbers]
        found = separate_codes(codes, targets[numbers], simplest=size == 1 << n, deadline=deadline)
        if isinstance(found, Inseparable):
            return Witness.of(found, n, numbers)
    assert isinstance(found, Plane)
    return found
