"""Deals out trials in rounds, and gives more to the routes that have done well.

A round is planned from the earlier rounds alone, and its candidates are read in order. So the
outcome for a seed does not depend on how many workers there are, or on which is fastest.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from cubecut.exact.plane_search import routes
from cubecut.exact.plane_search.reduction import Reduction
from cubecut.exact.plane_search.routes import Route
from cubecut.exact.plane_search.trial import Candidate, SearchProblem, Trial
from cubecut.exact.plane_search.walk import WalkSettings
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.parallel.workers import Runner

Option = TypeVar("Option")

# The first go for the heavy constraints, and the last for the few light ones that a full cut needs.
WALK_SETTINGS = (
    WalkSettings(steps=3_000, greed=1, growth=0.5, memory=2, finest=0.02, boldest=0.5),
    WalkSettings(steps=10_000, greed=1, growth=0.5, memory=30, finest=0.03, boldest=0.6),
    WalkSettings(steps=8_000, greed=0.7, growth=0.5, memory=8, finest=0.02, boldest=0.3),
    WalkSettings(steps=50_000, greed=0.4, growth=0.2, memory=64, finest=0.02, boldest=0.3),
    WalkSettings(steps=100_000, greed=0, growth=0.3, memory=64, finest=0.02, boldest=0.3),
)
_FOR_FIRST_ROUND = WalkSettings(
    steps=2_000, greed=0.5, growth=0.4, memory=30, finest=0.03, boldest=0.6
)
SHORT, LONG = 10**7, 10**8  # with Numba, about a fortieth and a quarter of a second
_FIRST_FEW, _SMALLEST_ROUND = 32, 16
_SHARE_ONWARD, _SHARE_OF_FACETS, _SHARE_EXPLORING = 0.25, 0.15, 0.5
_REPEATS_UNTIL_SPENT = 3
_SCORES_KEPT, _CANDIDATES_KEPT_FOR_EACH = 8, 4


@dataclass
class Portfolio:
    """With a `named` reduction, every candidate obeys it. `effort` is that of a regular trial."""

    problem: SearchProblem
    rng: np.random.Generator
    deadline: Deadline
    named: Reduction | None = None
    start: Candidate | None = None
    effort: int = LONG
    _scores: dict[Route, list[int]] = field(default_factory=dict)
    _leaders: dict[int, deque[Candidate]] = field(default_factory=dict)

    def candidates(self, runner: Runner, first_runner: Runner | None = None) -> Iterator[Candidate]:
        """One for each trial, without end. The first round tries every route briefly.

        Its first few run on `first_runner`, if there is one.
        """
        problem = self.problem
        fresh = (
            routes.named_routes(problem.function, self.named, network=problem.network)
            if self.named
            else routes.fresh_routes(problem.function, problem.k, network=problem.network)
        )
        if not (self.named or problem.network):
            fresh += routes.facet_routes(problem.function, problem.k)
        self._scores = {route: [] for route in fresh}
        planned = [self._trial(route, None, SHORT, _FOR_FIRST_ROUND) for route in fresh]
        if self.start:
            self._admit(self.start)
            planned[:0] = [self._onward(SHORT) for _ in range(_SMALLEST_ROUND)]
        yield from self._run(first_runner or runner, planned[:_FIRST_FEW])
        done, planned = _FIRST_FEW, planned[_FIRST_FEW:]
        while True:
            yield from self._run(runner, planned)
            done += len(planned)
            planned = self._round(max(_SMALLEST_ROUND, done // 8))

    def _run(self, runner: Runner, planned: list[Trial]) -> Iterator[Candidate]:
        for trial, candidate in zip(planned, self._in_order(runner, planned), strict=True):
            if trial.start is None:
                self._scores[trial.route].append(candidate.score)
            self._admit(candidate)
            yield candidate

    def _in_order(self, runner: Runner, planned: list[Trial]) -> Iterator[Candidate]:
        arrived: dict[int, Candidate] = {}
        results = runner.results(planned, self.deadline)
        for position in range(len(planned)):
            while position not in arrived:
                arrived.update([next(results)])
            yield arrived.pop(position)

    def _round(self, size: int) -> list[Trial]:
        ranked = sorted(self._scores, key=lambda route: -np.mean(sorted(self._scores[route])[-3:]))
        unspent = [route for route in ranked if not self._is_spent(route)] or ranked
        # A facet's misses count twice, so its routes rank low until they cut everything.
        function = self.problem.function
        facets = [route for route in ranked if route[0].n < function.n]
        wants_facets = facets and self.problem.goal == function.edges_required
        planned = []
        for _ in range(size):
            if self.rng.random() < (2 if self.start else 1) * _SHARE_ONWARD:
                planned.append(self._onward(self.effort))
                continue
            if wants_facets and self.rng.random() < _SHARE_OF_FACETS:
                route = self._early(facets)
            elif self.rng.random() < _SHARE_EXPLORING:
                route = self._early(unspent, steepness=0.8)
            else:
                route = self._early(ranked)
            planned.append(self._trial(route, None, self.effort))
        return planned

    def _is_spent(self, route: Route) -> bool:
        """A route that keeps reaching the same best seldom has a better one."""
        scores = self._scores[route]
        return scores.count(max(scores)) >= _REPEATS_UNTIL_SPENT

    def _onward(self, effort: int) -> Trial:
        equals = self._leaders[self._early(sorted(self._leaders, reverse=True))]
        candidate, problem = equals[int(self.rng.integers(len(equals)))], self.problem
        route = (
            (self.named,)
            if self.named
            else routes.onward_route(
                problem.function, candidate.planes, self.rng, network=problem.network
            )
        )
        return self._trial(route, candidate, effort)

    def _trial(
        self,
        route: Route,
        start: Candidate | None,
        effort: int,
        settings: WalkSettings | None = None,
    ) -> Trial:
        settings = settings or WALK_SETTINGS[self.rng.integers(len(WALK_SETTINGS))]
        seed = int(self.rng.integers(1 << 62))
        return Trial(self.problem, route, settings, start, seed, effort, self.deadline)

    def _early(self, ranked: Sequence[Option], steepness: float = 1.5) -> Option:
        """One at random, the likelier the earlier it stands."""
        odds = np.arange(2, len(ranked) + 2) ** -steepness
        return ranked[int(self.rng.choice(len(ranked), p=odds / odds.sum()))]

    def _admit(self, candidate: Candidate) -> None:
        self._leaders.setdefault(candidate.score, deque(maxlen=_CANDIDATES_KEPT_FOR_EACH)).append(
            candidate
        )
        if len(self._leaders) > _SCORES_KEPT:
            del self._leaders[min(self._leaders)]


def short_candidates(
    problem: SearchProblem, rng: np.random.Generator, deadline: Deadline
) -> Iterator[Candidate]:
    return Portfolio(problem, rng, deadline, effort=SHORT).candidates(Runner(1, None))
