"""Fewest planes and units, most edges, and all solutions."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from cubecut.exact.api.geometry import function_for
from cubecut.exact.claims.language import is_quantity
from cubecut.exact.enumeration.nearest import NearestSolution, nearest_to
from cubecut.exact.enumeration.solutions import AllSolutions, list_solutions
from cubecut.exact.files.any_target import (
    function_in,
    functions_in,
    parts_of,
    target_in,
    wide_game_in,
)
from cubecut.exact.files.lines import Selection
from cubecut.exact.geometry.coalitions import tally_of
from cubecut.exact.geometry.plane import Plane
from cubecut.exact.linear.separation import UNRESTRICTED
from cubecut.exact.notation.functions import FunctionLike, boolean_function
from cubecut.exact.notation.games import has_quota
from cubecut.exact.notation.outputs import TargetLike
from cubecut.exact.sat.splitting import workplace
from cubecut.exact.solving.games import require_plain, solve_game
from cubecut.exact.solving.most_edges import MostEdges, bound_most_edges
from cubecut.exact.solving.solution import Solution
from cubecut.exact.solving.solve import architecture_of, require_solvable, solve_target
from cubecut.exact.targets.target import Target
from cubecut.proofs import Restriction
from cubecut.runtime.deadline import DEFAULT_TIME_LIMIT, NEVER, Deadline
from cubecut.runtime.errors import BadInput, GaveUp, require_integer
from cubecut.runtime.files import PathLike
from cubecut.runtime.options import TableOptions, takes_table_options


@takes_table_options
def solve(
    function: TargetLike | PathLike | Sequence[PathLike],
    *,
    n: int | None = None,
    table: TableOptions,
    activation: str = "step",
    shortcuts: bool = False,
    restriction: Restriction = UNRESTRICTED,
    time_limit: float | None = DEFAULT_TIME_LIMIT,
    work: PathLike | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Solution:
    """The fewest planes that cut a function's required edges, and fewest units that compute it.

    `function` may name a file, all of whose outputs count unless `output` picks one. `n` adds
    unused inputs.

    Both are settled for up to 5 inputs, and for most functions of 6. Otherwise the result holds the
    bounds that were proved within `time_limit` seconds.

    For ``relu`` or ``sigmoid`` units, with `shortcuts` from the inputs to the outputs, or for a
    list of functions that share one hidden layer, there is a width and no cut number.

    A voting game also gets its `banzhaf` indices, and may have more than 20 voters.

    With `work`, `workers` or a Dask `scheduler`, a hard proof is split into cases. The folder
    `work` keeps them, so that the same call resumes.

    >>> solve("0x016b")
    Solution(0x016b: cut number 2, width 3)
    >>> print(solve("parity:4", activation="relu").width, solve(["P12", "P23"]).width)
    3 4
    """
    if is_quantity(function):
        raise BadInput(f"{function} is a quantity, which exact.solve_quantity takes")
    require_restriction(restriction)
    architecture = architecture_of(activation, shortcuts)
    sources, selection = parts_of(function), Selection.of(table, n)
    if wide_game_in(sources):
        require_plain(architecture, restriction)
        return _solve_wide(target_in(sources[0], selection), Deadline(time_limit))
    target = functions_in(sources, selection)
    require_solvable(target, architecture, restriction)
    deadline = Deadline(time_limit)
    with workplace(work, workers, scheduler) as place:
        solution = solve_target(target, architecture, restriction, deadline, place)
    is_game = len(target.names) == 1 and isinstance(sources[0], str) and has_quota(sources[0])
    return replace(solution, banzhaf=target.banzhaf) if is_game else solution


def _solve_wide(target: Target, deadline: Deadline) -> Solution:
    assert target.game
    solution = solve_game(target, deadline)
    with suppress(GaveUp):
        return replace(solution, banzhaf=tally_of(target.game, deadline).banzhaf)
    return solution


def max_edges_cut(
    target: int | FunctionLike,
    k: int,
    *,
    restriction: Restriction = UNRESTRICTED,
    time_limit: float | None = DEFAULT_TIME_LIMIT,
) -> MostEdges:
    """The most edges of the n-cube, or required edges of a function, that k planes cut.

    It is settled for cubes up to n = 6 with any k, and for one plane up to n = 512. Up to n = 16,
    a short `search` gives the lower bound, and averaging over faces the upper one.

    >>> max_edges_cut(3, 2)
    MostEdges(10 with 2 planes)
    """
    k = require_integer("k", k, 1, 1 << 20)
    require_restriction(restriction)
    subject = int(target) if isinstance(target, int | np.integer) else boolean_function(target)
    return bound_most_edges(subject, k, restriction, Deadline(time_limit), lambda b: b.settled)


@takes_table_options
def all_solutions(
    function: FunctionLike | PathLike,
    *,
    n: int | None = None,
    table: TableOptions,
    time_limit: float | None = DEFAULT_TIME_LIMIT,
) -> AllSolutions:
    """One minimal solution of each class, by exhaustive search in integers, for up to 4 inputs.

    Two solutions share a class if a symmetry of the cube that keeps the function, or turns it into
    its complement, maps one to the other.

    >>> all_solutions("P123").network
    Solutions(62 sets of 3 in 5 classes)
    """
    return list_solutions(function_in(function, Selection.of(table, n)), Deadline(time_limit))


def nearest_solution(planes: Sequence[Plane], function: FunctionLike) -> NearestSolution:
    """The minimal network that takes the fewest corner crossings to reach, for up to 4 inputs.

    Units are matched to its splits in the best way. Spare units cost nothing, and missing ones
    start with all corners on one side.

    >>> nearest_solution([Plane([1, 1], 1), Plane([1, 0], 0)], "P12").crossings
    1
    """
    return nearest_to(planes, function_for(planes, function), NEVER)


def require_restriction(restriction: Restriction) -> None:
    if not isinstance(restriction, Restriction):
        raise BadInput("restriction must be a Restriction, such as Restriction(max_weight=2)")
    if restriction.max_weight is not None:
        require_integer("the largest weight", restriction.max_weight, 1, 1 << 62)
