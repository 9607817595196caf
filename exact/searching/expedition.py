"""One chunk of the search: a fixed amount of walking along one route, on any worker."""

from dataclasses import dataclass, replace

import numpy as np

from cubecut.exact.function import BooleanFunction, parity
from cubecut.exact.searching.duties import corner_duties, edge_duties
from cubecut.exact.searching.reduction import Reduction, Rows
from cubecut.exact.searching.routes import Route
from cubecut.exact.searching.walk import Temper, Vote, Walker
from cubecut.runtime.deadline import Deadline

_SHARE_OF_EARLY_WALKS = 0.3


@dataclass(frozen=True)
class Quest:
    """`k` planes that cut `goal` required edges; or a `network` right at `goal` corners."""

    function: BooleanFunction
    k: int
    goal: int
    network: bool = False


@dataclass(frozen=True, eq=False)
class Find:
    """A proposal. `worth` is the walk's own count of edges cut, or of corners right."""

    worth: int
    planes: Rows
    vote: Vote | None
    reduction: Reduction


@dataclass(frozen=True, eq=False)
class Expedition:
    """`effort` counts work, not time, so the same `seed` gives the same find on every machine."""

    quest: Quest
    route: Route
    temper: Temper
    start: Find | None
    seed: int
    effort: int
    deadline: Deadline

    def __call__(self) -> Find:
        return self._explore() if self.route[0].n == self.quest.function.n else self._on_facet()

    def _on_facet(self) -> Find:
        """Planes for one facet serve the opposite one too, and one more plane parts the two."""
        n = self.route[0].n
        goal = -((self.quest.goal - (1 << n)) // -2)
        find = replace(self, quest=Quest(parity(n), self.quest.k - 1, goal))._explore()
        planes = np.vstack([np.insert(find.planes, n, 0, axis=1), np.arange(n + 2) == n])
        reduction = Reduction((*find.reduction.blocks, (n,)), find.reduction.through_origin)
        return Find(2 * find.worth + (1 << n), planes, None, reduction)

    def _explore(self) -> Find:
        quest, rng = self.quest, np.random.default_rng(self.seed)
        duties = corner_duties if quest.network else edge_duties
        walkers = [
            Walker(duties(quest.function, reduction), reduction, quest.k, self.temper, rng)
            for reduction in self.route
        ]
        shares = [*[_SHARE_OF_EARLY_WALKS] * (len(walkers) - 1), 1]
        step = sum(share * w.effort_of_step for share, w in zip(shares, walkers, strict=True))
        affordable = max(int(self.effort / step), 100 * quest.k)
        tries = max(affordable // self.temper.steps, 1)
        best: Find | None = None
        for attempt in range(tries):
            planes, vote = self._setting_out(rng, keeps_all=attempt == 0)
            for share, walker in zip(shares, walkers, strict=True):
                steps = int(share * affordable / tries)
                worth, planes = walker.walk(planes, vote, steps, quest.goal, self.deadline)
                if best is None or worth >= best.worth:
                    best = Find(worth, planes, vote, walker.reduction)
                if best.worth >= quest.goal or self.deadline.is_over:
                    return best
        assert best is not None, "there is at least one try"
        return best

    def _setting_out(
        self, rng: np.random.Generator, *, keeps_all: bool
    ) -> tuple[Rows, Vote | None]:
        k = self.quest.k
        vote = _random_vote(k, rng) if self.quest.network else None
        if self.start is None:
            return np.zeros((0, self.quest.function.n + 1), np.int64), vote
        planes = self.start.planes
        if self.start.vote or keeps_all:
            return planes, self.start.vote or vote
        return rng.permutation(planes)[rng.integers(min(3, k)) :], vote


def _random_vote(k: int, rng: np.random.Generator) -> Vote:
    """Output weights may be positive, since a hidden unit can be negated. Small ones do best."""
    strength = rng.integers(1, rng.choice([2, 2, 3, 4]), size=k)
    total = int(strength.sum())
    quota = round((total + 1) / 2 + rng.normal() * total**0.5 / 2)
    return Vote(tuple(strength.tolist()), min(max(quota, 1), total))
