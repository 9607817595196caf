"""Planes that meet a user's own conditions."""

from collections.abc import Callable, Iterable
from typing import Any

from cubecut.exact.api.minima import require_restriction
from cubecut.exact.conditions.bounds import BestCount
from cubecut.exact.conditions.result import FewestPlanes, FoundPlanes
from cubecut.exact.conditions.solve import exactly, fewest
from cubecut.exact.linear.separation import UNRESTRICTED
from cubecut.exact.sat.splitting import Workplace, workplace
from cubecut.proofs import Restriction
from cubecut.proofs.checker.conditions.conditions import MAX_PLANES
from cubecut.proofs.checker.conditions.own import MAX_INPUTS
from cubecut.runtime.deadline import DEFAULT_TIME_LIMIT, Deadline
from cubecut.runtime.errors import BadInput, require_integer
from cubecut.runtime.files import PathLike

StatedConditions = Callable[[list[Any]], Any]


def find_planes(
    n: int,
    k: int,
    conditions: StatedConditions,
    *,
    restriction: Restriction = UNRESTRICTED,
    time_limit: float | None = DEFAULT_TIME_LIMIT,
    work: PathLike | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> FoundPlanes:
    """k integer planes in n dimensions that meet the conditions, or a proof that there are none.

    `conditions` gets a list of unknown planes, each with the SymPy symbols `w` and `b` and with
    `value(x)`. It yields Boolean combinations of the signs of linear forms, each in one plane.
    Every plane has a weight other than 0. `work`, `workers` and `scheduler` are `solve`'s.

    >>> find_planes(2, 1, lambda planes: [planes[0].value(x) > 0 for x in [(1, 0), (-1, 0)]])
    FoundPlanes(k=1: found)
    """
    k = require_integer("k", k, 1, MAX_PLANES)
    with workplace(work, workers, scheduler) as place:
        return exactly(_posed(n, conditions, restriction, Deadline(time_limit), place), k)


def fewest_planes(
    n: int,
    conditions: StatedConditions,
    *,
    restriction: Restriction = UNRESTRICTED,
    time_limit: float | None = DEFAULT_TIME_LIMIT,
    work: PathLike | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> FewestPlanes:
    """The fewest planes, from 1 on, that meet the conditions. See `find_planes`.

    `conditions` is called for each number of planes, and the lower bound refutes every smaller one.
    """
    with workplace(work, workers, scheduler) as place:
        return fewest(_posed(n, conditions, restriction, Deadline(time_limit), place))


def at_least(m: int, conditions: Iterable[Any]) -> Any:
    """The SymPy condition that m or more of these hold."""
    from cubecut.exact.conditions.symbols import AtLeastOf

    parts = list(conditions)
    if any(isinstance(part, bool) for part in parts):
        raise BadInput("Python's == and != give no conditions; write sympy.Eq and sympy.Ne")
    return AtLeastOf(require_integer("m", m, 0), *parts)


def _posed(
    n: int,
    conditions: StatedConditions,
    restriction: Restriction,
    deadline: Deadline,
    place: Workplace | None,
) -> BestCount:
    from cubecut.exact.conditions.symbols import nodes_of  # SymPy is slow to import

    n = require_integer("n", n, 1, MAX_INPUTS)
    require_restriction(restriction)
    if not callable(conditions):
        raise BadInput("the conditions must be a function that takes the list of planes")
    fields = {"name": "own", "n": n}
    return BestCount(
        fields, restriction, deadline, place, lambda k: nodes_of(conditions, n, k, deadline)
    )
