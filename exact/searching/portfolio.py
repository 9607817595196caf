"""Deals out expeditions in rounds, and gives more to the routes that have done well.

A round is planned from the earlier rounds alone, and its finds are read in order. So the outcome
for a seed does not depend on how many workers there are, or on which is fastest.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from cubecut.exact.searching import routes
from cubecut.exact.searching.expedition import Expedition, Find, Quest
from cubecut.exact.searching.reduction import Reduction
from cubecut.exact.searching.routes import Route
from cubecut.exact.searching.walk import Temper
from cubecut.runtime.chunks import Runner
from cubecut.runtime.deadline import Deadline

Option = TypeVar("Option")

# The first go for the heavy duties, and the last for the few light ones that a full cut needs.
TEMPERS = (
    Temper(steps=3_000, greed=1, growth=0.5, memory=2, finest=0.02, boldest=0.5),
    Temper(steps=10_000, greed=1, growth=0.5, memory=30, finest=0.03, boldest=0.6),
    Temper(steps=8_000, greed=0.7, growth=0.5, memory=8, finest=0.02, boldest=0.3),
    Temper(steps=50_000, greed=0.4, growth=0.2, memory=64, finest=0.02, boldest=0.3),
    Temper(steps=100_000, greed=0, growth=0.3, memory=64, finest=0.02, boldest=0.3),
)
_FOR_TRIALS = Temper(steps=2_000, greed=0.5, growth=0.4, memory=30, finest=0.03, boldest=0.6)
SHORT, LONG = 10**7, 10**8  # with Numba, about a fortieth and a quarter of a second
_FIRST_FEW, _SMALLEST_ROUND = 32, 16
_SHARE_ONWARD, _SHARE_OF_FACETS, _SHARE_EXPLORING = 0.25, 0.15, 0.5
_REPEATS_UNTIL_SPENT = 3
_WORTHS_KEPT, _FINDS_KEPT_FOR_EACH = 8, 4


@dataclass
class Portfolio:
    """With a `named` reduction, every find obeys it. `effort` is that of a regular expedition."""

    quest: Quest
    rng: np.random.Generator
    deadline: Deadline
    named: Reduction | None = None
    start: Find | None = None
    effort: int = LONG
    _worths: dict[Route, list[int]] = field(default_factory=dict)
    _leaders: dict[int, deque[Find]] = field(default_factory=dict)

    def finds(self, runner: Runner, first_runner: Runner | None = None) -> Iterator[Find]:
        """One for each expedition, without end. The first round tries every route briefly.

        Its first few run on `first_runner`, if there is one.
        """
        quest = self.quest
        fresh = (
            routes.named_routes(quest.function, self.named, network=quest.network)
            if self.named
            else routes.fresh_routes(quest.function, quest.k, network=quest.network)
        )
        if not (self.named or quest.network):
            fresh += routes.facet_routes(quest.function, quest.k)
        self._worths = {route: [] for route in fresh}
        planned = [self._expedition(route, None, SHORT, _FOR_TRIALS) for route in fresh]
        if self.start:
            self._admit(self.start)
            planned[:0] = [self._onward(SHORT) for _ in range(_SMALLEST_ROUND)]
        yield from self._run(first_runner or runner, planned[:_FIRST_FEW])
        done, planned = _FIRST_FEW, planned[_FIRST_FEW:]
        while True:
            yield from self._run(runner, planned)
            done += len(planned)
            planned = self._round(max(_SMALLEST_ROUND, done // 8))

    def _run(self, runner: Runner, planned: list[Expedition]) -> Iterator[Find]:
        for expedition, find in zip(planned, self._in_order(runner, planned), strict=True):
            if expedition.start is None:
                self._worths[expedition.route].append(find.worth)
            self._admit(find)
            yield find

    def _in_order(self, runner: Runner, planned: list[Expedition]) -> Iterator[Find]:
        arrived: dict[int, Find] = {}
        results = runner.results(planned, self.deadline)
        for position in range(len(planned)):
            while position not in arrived:
                arrived.update([next(results)])
            yield arrived.pop(position)

    def _round(self, size: int) -> list[Expedition]:
        ranked = sorted(self._worths, key=lambda route: -np.mean(sorted(self._worths[route])[-3:]))
        unspent = [route for route in ranked if not self._is_spent(route)] or ranked
        # A facet's misses count twice, so its routes rank low until they cut everything.
        function = self.quest.function
        facets = [route for route in ranked if route[0].n < function.n]
        wants_facets = facets and self.quest.goal == function.edges_required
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
            planned.append(self._expedition(route, None, self.effort))
        return planned

    def _is_spent(self, route: Route) -> bool:
        """A route that keeps reaching the same best seldom has a better one."""
        worths = self._worths[route]
        return worths.count(max(worths)) >= _REPEATS_UNTIL_SPENT

    def _onward(self, effort: int) -> Expedition:
        equals = self._leaders[self._early(sorted(self._leaders, reverse=True))]
        find, quest = equals[int(self.rng.integers(len(equals)))], self.quest
        route = (
            (self.named,)
            if self.named
            else routes.onward_route(quest.function, find.planes, self.rng, network=quest.network)
        )
        return self._expedition(route, find, effort)

    def _expedition(
        self, route: Route, start: Find | None, effort: int, temper: Temper | None = None
    ) -> Expedition:
        temper = temper or TEMPERS[self.rng.integers(len(TEMPERS))]
        seed = int(self.rng.integers(1 << 62))
        return Expedition(self.quest, route, temper, start, seed, effort, self.deadline)

    def _early(self, ranked: Sequence[Option], steepness: float = 1.5) -> Option:
        """One at random, the likelier the earlier it stands."""
        odds = np.arange(2, len(ranked) + 2) ** -steepness
        return ranked[int(self.rng.choice(len(ranked), p=odds / odds.sum()))]

    def _admit(self, find: Find) -> None:
        self._leaders.setdefault(find.worth, deque(maxlen=_FINDS_KEPT_FOR_EACH)).append(find)
        if len(self._leaders) > _WORTHS_KEPT:
            del self._leaders[min(self._leaders)]
