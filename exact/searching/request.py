"""The arguments of `search`, checked and turned into a quest, a reduction and a start."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from cubecut.exact import cube
from cubecut.exact.function import parity
from cubecut.exact.notation.functions import FunctionLike, boolean_function
from cubecut.exact.numbers import to_integers
from cubecut.exact.plane import Plane, same_dimension
from cubecut.exact.searching.expedition import Find, Quest
from cubecut.exact.searching.reduction import MAX_POINTS, Reduction, equal_columns, runs
from cubecut.runtime.errors import BadInput, counted, require_integer

MAX_PLANES = 256
_LARGEST_START_WEIGHT = 1 << 20


def read_quest(target: int | FunctionLike, k: int, goal: int | None, network: bool) -> Quest:
    if isinstance(target, int | np.integer):
        target = parity(require_integer("n", target, 1, cube.MAX_INPUTS))
    function = boolean_function(target)
    require_integer("the number of inputs", function.n, 1, cube.MAX_INPUTS)
    k = require_integer("the number of planes", k, 1, MAX_PLANES)
    if network and goal is not None:
        raise BadInput("a goal counts edges; a network must be right at every corner")
    everything = function.specified.bit_count() if network else function.edges_required
    if goal is not None:
        goal = require_integer("the goal, a number of required edges,", goal, 0, everything)
    return Quest(function, k, everything if goal is None else goal, network)


def read_reduction(
    quest: Quest,
    sizes: Sequence[int] | None,
    symmetry: str | Sequence[int] | None,
    through_origin: bool,
) -> Reduction | None:
    """None if the user names no reduction."""
    if quest.network and (through_origin or symmetry is not None):
        raise BadInput("a network takes blocks, but no symmetry and no planes through the origin")
    if sizes is None:
        if through_origin or symmetry is not None:
            raise BadInput("name the blocks too, such as 6,1,1,1,1; all 1s leave every weight free")
        return None
    sizes = [require_integer("a block's size", size, 1) for size in sizes]
    if sum(sizes) != (n := quest.function.n):
        raise BadInput(f"the blocks' sizes add up to {sum(sizes)}, and there are {n} inputs")
    reduction = Reduction(runs(sizes), through_origin, _read_symmetry(symmetry, sizes))
    _require_small(reduction, "these blocks")
    if not reduction.is_usable:
        raise BadInput("through the origin some block must be odd, or every plane meets corners")
    if quest.k % reduction.order:
        raise BadInput(
            f"this symmetry makes orbits of {reduction.order} planes, so {quest.k} cannot obey it"
        )
    return reduction


def _read_symmetry(symmetry: str | Sequence[int] | None, sizes: list[int]) -> tuple[int, ...]:
    count = len(sizes)
    if symmetry is None:
        return ()
    if isinstance(symmetry, str):
        if symmetry != "pairs":
            raise BadInput("the symmetry must be 'pairs', or a list such as 1,3,-2")
        return (1, *range(-2, -count - 1, -1))
    images = tuple(require_integer("an entry of the symmetry", j, -count, count) for j in symmetry)
    if sorted(map(abs, images)) != list(range(1, count + 1)):
        raise BadInput(f"the symmetry must hold each of 1 to {count} once, with either sign")
    if [sizes[abs(j) - 1] for j in images] != sizes:
        raise BadInput("the symmetry may exchange only blocks of one size")
    return images


def read_start(planes: Sequence[Plane], quest: Quest, named: Reduction | None) -> Find:
    """The user's planes as a find to walk on from. Its worth only ranks it among other finds."""
    n = same_dimension(planes, quest.function.n)
    if len(planes) > quest.k:
        raise BadInput(f"the start has {counted(len(planes), 'plane')}, more than {quest.k}")
    own = Reduction(equal_columns([plane.w for plane in planes], n))
    if named is None:
        _require_small(own, "the start's weights")
    elif named.symmetry:
        raise BadInput("give a start or a symmetry, not both")
    elif not all(any(set(b) <= set(wider) for wider in own.blocks) for b in named.blocks):
        raise BadInput("the start's weights differ inside a block")
    elif named.through_origin and any(plane.b or plane.tie_mask for plane in planes):
        raise BadInput("a plane of the start misses the origin, or meets a corner")
    rows = np.array(list(map(_bounded_row, planes)), np.int64).reshape(-1, n + 1)
    return Find(0, rows, None, named or own)


def _bounded_row(plane: Plane) -> list[int]:
    row = to_integers([*plane.w, plane.b])
    scale = Fraction(_LARGEST_START_WEIGHT, max(_LARGEST_START_WEIGHT, *map(abs, row)))
    return [round(number * scale) for number in row]


def _require_small(reduction: Reduction, what: str) -> None:
    if reduction.point_count > MAX_POINTS:
        raise BadInput(
            f"{what} leave {reduction.point_count} distinct points, past the limit of {MAX_POINTS}"
        )
