"""The strategies of the general engine, in the solver's loop."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice, repeat
from typing import cast

from cubecut.exact.conditions.bounds import FEWEST, BestCount
from cubecut.exact.conditions.by_clauses import Outcome, by_clauses
from cubecut.exact.conditions.realising import Coefficients, with_zeros
from cubecut.exact.conditions.result import FewestPlanes, FoundPlanes
from cubecut.exact.covering.by_list import by_list
from cubecut.exact.evidence.quantities import Bounds
from cubecut.exact.geometry.plane import Plane
from cubecut.exact.sat.attempt import Effort
from cubecut.exact.sat.outcomes import Refuted
from cubecut.exact.solving.turns import Strategy, climb, descend, in_turns, later, pursue
from cubecut.proofs import MalformedCertificate
from cubecut.proofs.checker.conditions.conditions import MAX_PLANES, Form
from cubecut.proofs.checker.conditions.demands import demands_of
from cubecut.proofs.checker.conditions.problems import Degree
from cubecut.runtime.errors import GaveUp

_TURNS_OF_CLIMBING_ALONE = 30
_TURNS_FOR_A_FIRST_SOLUTION = 15
_TURNS_BEFORE_LISTING = 2


def fewest(best: BestCount, enough: Callable[[Bounds], bool] = lambda _: False) -> FewestPlanes:
    """Until the bounds meet, or are `enough`."""

    def is_done() -> bool:
        return best.bounds().settled or enough(best.bounds())

    method = partial(_ask, best)
    from_above = later(_from_above(best), _TURNS_OF_CLIMBING_ALONE)
    stopped = pursue(in_turns([climb(best, FEWEST, method), from_above]), is_done)
    planes: tuple[Plane, ...] = ()
    polynomial = None
    if isinstance(best.problem, Degree):
        polynomial = _polynomial(best.problem, best.bounds().upper, best.coefficients)
    else:
        planes = best.planes
    certificate = best.certificate()
    return FewestPlanes(planes, certificate, best.statement, stopped, best.bounds(), polynomial)


def exactly(best: BestCount, k: int) -> FoundPlanes:
    stopped = pursue(_ask(best, k), lambda: not best.is_open(FEWEST, k))
    verdict = "undecided" if stopped else "none" if best.is_refuted(k) else "found"
    return FoundPlanes(best.planes, best.certificate(), best.statement, stopped, k, verdict)


def _ask(best: BestCount, k: int) -> Strategy:
    """Every method takes turns on one question: do exactly k planes meet the conditions?"""
    try:
        best.conditions(k)
    except MalformedCertificate as error:
        raise GaveUp(f"it is past the checker's limits: {error}") from None
    yield from in_turns(method(best, k) for method in _METHODS)


def _with_clauses(best: BestCount, k: int) -> Strategy:
    outcome = yield from by_clauses(best.conditions(k), Effort(best.deadline, best.workplace))
    _offer(best, k, outcome)


def _with_a_list(best: BestCount, k: int) -> Strategy:
    """Easy questions are over before a first list is made."""
    if not best.lists:
        yield from repeat(None, _TURNS_BEFORE_LISTING)
    c, max_weight = best.conditions(k), best.restriction.max_weight
    outcome = yield from by_list(c, max_weight, best.lists, best.deadline)
    if isinstance(outcome, list) and not max_weight:
        forms = demands_of(c).forms
        outcome = [_on_flat(forms, signs, c.size) for signs in outcome]
    if not isinstance(outcome, list) or c.are_met_by(outcome):
        _offer(best, k, outcome)


def _on_flat(forms: list[Form], signs: list[int], size: int) -> Coefficients:
    zeros = [form for form, sign in zip(forms, signs, strict=True) if not sign]
    others = [form for form, sign in zip(forms, signs, strict=True) if sign]
    return cast(Coefficients, with_zeros(zeros, others, size))  # a flat spans no other form


def _offer(best: BestCount, k: int, outcome: Outcome) -> None:
    if isinstance(outcome, Refuted):
        best.offer_refutation(k, outcome.evidence)
    elif isinstance(outcome, list):
        best.offer_planes(k, outcome)


_METHODS = (_with_a_list, _with_clauses)


def _from_above(best: BestCount) -> Strategy:
    """Ever more planes get a short try, until some do. From there it descends."""
    k = best.bounds().lower
    while best.bounds().upper is None and k < MAX_PLANES:
        k = max(k, best.bounds().lower) + 1
        try:
            for _ in islice(_ask(best, k), _TURNS_FOR_A_FIRST_SOLUTION):
                yield
                if not best.is_open(FEWEST, k):
                    break
        except GaveUp:
            best.deadline.poll()
            return  # more planes are past the limits too, but fewer may still be refuted
    yield from descend(best, FEWEST, partial(_ask, best), climbs=True)


def _polynomial(problem: Degree, k: int | None, planes: Sequence[Sequence[int]]) -> str | None:
    """Over -1/+1 inputs."""
    if k is None:
        return None
    names = ["*".join(f"x{j + 1}" for j in each) for each in problem.monomials(k)]
    terms = []
    for factor, name in zip(planes[0], [*names, ""], strict=True):
        size = "" if abs(factor) == 1 and name else str(abs(factor))
        if factor:
            terms.append(f"{'-' if factor < 0 else '+'} {'*'.join(filter(None, [size, name]))}")
    text = " ".join(terms).removeprefix("+ ")
    return f"-{text[2:]}" if text.startswith("-") else text or "0"
