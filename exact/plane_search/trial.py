"""One chunk of the search: a fixed amount of walking along one route, on any worker."""

from dataclasses import dataclass, replace

import numpy as np

from cubecut.exact.geometry.function import BooleanFunction, parity
from cubecut.exact.geometry.plane import Plane
from cubecut.exact.plane_search.constraints import corner_constraints, edge_constraints
from cubecut.exact.plane_search.reduction import Reduction, Rows
from cubecut.exact.plane_search.routes import Route
from cubecut.exact.plane_search.walk import Vote, Walker, WalkSettings
from cubecut.proofs import Restriction
from cubecut.runtime.deadline import Deadline

MAX_PLANES = 256
_SHARE_OF_EARLY_WALKS = 0.3


@dataclass(frozen=True)
class SearchProblem:
    """`k` planes that cut `goal` required edges; or a `network` right at `goal` corners."""

    function: BooleanFunction
    k: int
    goal: int
    network: bool = False
    max_weight: int | None = None

    @property
    def restriction(self) -> Restriction:
        return Restriction(max_weight=self.max_weight)

    def allows(self, plane: Plane) -> bool:
        """For a plane with integer weights."""
        return self.restriction.allows(list(map(int, plane.w)), 0)

    @classmethod
    def complete(cls, function: BooleanFunction, k: int, *, network: bool) -> "SearchProblem":
        """The goal is every required edge, or every specified corner."""
        goal = function.specified.bit_count() if network else function.edges_required
        return cls(function, k, goal, network)


@dataclass(frozen=True, eq=False)
class Candidate:
    """A proposal. `score` is the walk's own count of edges cut, or of corners right."""

    score: int
    planes: Rows
    vote: Vote | None
    reduction: Reduction


@dataclass(frozen=True, eq=False)
class Trial:
    """`effort` counts work, not time, so the same `seed` gives the same result on every machine."""

    problem: SearchProblem
    route: Route
    settings: WalkSettings
    start: Candidate | None
    seed: int
    effort: int
    deadline: Deadline

    def __call__(self) -> Candidate:
        return self._explore() if self.route[0].n == self.problem.function.n else self._on_facet()

    def _on_facet(self) -> Candidate:
        """Planes for one facet serve the opposite one too, and one more plane parts the two."""
        n = self.route[0].n
        goal = -((self.problem.goal - (1 << n)) // -2)
        candidate = replace(
            self, problem=replace(self.problem, function=parity(n), k=self.problem.k - 1, goal=goal)
        )._explore()
        planes = np.vstack([np.insert(candidate.planes, n, 0, axis=1), np.arange(n + 2) == n])
        reduction = Reduction(
            (*candidate.reduction.blocks, (n,)), candidate.reduction.through_origin
        )
        return Candidate(2 * candidate.score + (1 << n), planes, None, reduction)

    def _explore(self) -> Candidate:
        problem, rng = self.problem, np.random.default_rng(self.seed)
        constraints = corner_constraints if problem.network else edge_constraints
        walkers = [
            Walker(
                constraints(problem.function, reduction),
                reduction,
                problem.k,
                self.settings,
                rng,
                problem.max_weight,
            )
            for reduction in self.route
        ]
        shares = [*[_SHARE_OF_EARLY_WALKS] * (len(walkers) - 1), 1]
        step = sum(share * w.effort_of_step for share, w in zip(shares, walkers, strict=True))
        affordable = max(int(self.effort / step), 100 * problem.k)
        tries = max(affordable // self.settings.steps, 1)
        best: Candidate | None = None
        for attempt in range(tries):
            planes, vote = self._setting_out(rng, keeps_all=attempt == 0)
            for share, walker in zip(shares, walkers, strict=True):
                steps = int(share * affordable / tries)
                score, planes = walker.walk(planes, vote, steps, problem.goal, self.deadline)
                if best is None or score >= best.score:
                    best = Candidate(score, planes, vote, walker.reduction)
                if best.score >= problem.goal or self.deadline.is_over:
                    return best
        assert best is not None, "there is at least one try"
        return best

    def _setting_out(
        self, rng: np.random.Generator, *, keeps_all: bool
    ) -> tuple[Rows, Vote | None]:
        k = self.problem.k
        vote = _random_vote(k, rng) if self.problem.network else None
        if self.start is None:
            return np.zeros((0, self.problem.function.n + 1), np.int64), vote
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
