"""Evidence of the kind `listed`: the checker lists the planes itself, and searches all covers.

The evidence only speeds that up, with weights on the demands and symmetries of the list.
"""

from collections.abc import Callable, Generator
from typing import TypeVar

from cubecut.proofs.checker.conditions.conditions import Conditions
from cubecut.proofs.checker.conditions.covering import MAX_WEIGHT, Search
from cubecut.proofs.checker.conditions.demands import PlaneDemands, demands_of
from cubecut.proofs.checker.conditions.listing import PlaneList, listed
from cubecut.proofs.checker.fields import (
    Json,
    Rejected,
    array,
    integer,
    record,
    within_limit,
)

MAX_SYMMETRIES, MAX_DEMANDS = 64, 4096
KnownLists = dict[tuple[PlaneDemands, int | None], PlaneList]
"""Those that are complete, by demands and bound on the weights. One list mostly serves every k."""
_Result = TypeVar("_Result")


def no_cover(
    c: Conditions,
    max_weight: int | None,
    evidence: Json,
    known: KnownLists,
    heartbeat: Callable[[], None],
) -> None:
    record(evidence, "this evidence", ["kind", "weights", "symmetries"])
    if c.k < 1:
        raise Rejected("a list of planes says nothing about 0 planes")
    demands = demands_of(c)
    count = len(demands.tests)
    within_limit(count, MAX_DEMANDS, "the number of demands")
    weights = _numbers(evidence["weights"], "the demands' weights", count, MAX_WEIGHT)
    given = array(evidence["symmetries"], "symmetries")
    within_limit(len(given), MAX_SYMMETRIES, "the number of symmetries")
    symmetries = [_numbers(each, "a symmetry", count, count - 1) for each in given]
    if (demands, max_weight) not in known:
        known[demands, max_weight] = _finished(listed(demands, max_weight), heartbeat)
    search = Search(known[demands, max_weight].passes, demands.needs, weights, symmetries)
    if _finished(search.cover(c.k), heartbeat) is not None:
        raise Rejected(f"the search finds {c.k} listed planes that meet the demands")


def _numbers(value: object, name: str, length: int, most: int) -> list[int]:
    return [integer(entry, f"an entry of {name}", 0, most) for entry in array(value, name, length)]


def _finished(work: Generator[None, None, _Result], heartbeat: Callable[[], None]) -> _Result:
    while True:
        heartbeat()
        try:
            next(work)
        except StopIteration as end:
            result: _Result = end.value
            return result
