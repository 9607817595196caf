"""Branch and bound that goes on past wrong inputs, so that they can be counted."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from cubecut.exact.geometry.arrays import Floats, Signs
from cubecut.exact.geometry.cube import Flags
from cubecut.exact.network_proofs.branch_and_bound import squares
from cubecut.exact.network_proofs.branch_and_bound.branching import Question, TreeSearch
from cubecut.exact.network_proofs.branch_and_bound.costs import Costs
from cubecut.exact.network_proofs.branch_and_bound.forest import Forest, cost_of_listing
from cubecut.exact.network_proofs.branch_and_bound.relaxation import Estimates
from cubecut.exact.network_proofs.branch_and_bound.trees import Node
from cubecut.proofs.checker.networks.branching import LIST, OPEN
from cubecut.proofs.checker.networks.counts import may_count_as_wrong, outcomes
from cubecut.proofs.checker.networks.sizes import sizes_of
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import GaveUp

_BEFORE_LISTING = 4
_BOUNDS_FOR_ALL_WORK = 25
"""Squares that cost no more than so many plain bounds may take all of the work."""
_PIECES = 8
"""A listing that may be cut short is made in at least so many."""
_SURELY_DONE, _WORTH_TRYING, _FOR_A_LOWER_BOUND = 0.25, 3, 0.05
"""Shares of the budget: what a listing is thought to cost, and what a hopeless one gets."""


class CountingSearch(TreeSearch):
    """A face is also settled by being wrong throughout. The largest go first, so that the bounds
    on the count are as near as they can be whenever it stops."""

    _spent_on_squares = 0.0

    def _rank(self, node: Node) -> float:
        return int(np.count_nonzero(node.face))

    @property
    def _is_time_to_list(self) -> bool:
        """Its faces shrink all together, so listing soon costs much less than it would now."""
        return self.work > _BEFORE_LISTING * self.cost_of_listing

    def _try_squares(self, node: Node) -> None:
        """They cannot settle a face that has errors, so they get only a share of the work. That
        is larger for a wide network, where they cost less beside a plain bound."""
        share = _BOUNDS_FOR_ALL_WORK * self.costs.bound / squares.LEAST_WORK
        if self._spent_on_squares > share * self.work:
            node.awaits_squares = False
            self.reopen(node)
            return
        before = self.work
        super()._try_squares(node)
        self._spent_on_squares += self.work - before

    def _list(self, node: Node) -> None:
        budget = self.question.budget
        cost = self.costs.listed * 2.0 ** int((node.face == 0).sum())
        if budget.spent + cost > _WORTH_TRYING * budget.limit:
            node.step = OPEN
            return
        super()._list(node)
        budget.spent += cost

    def _walk_from(self, node: Node, deadline: Deadline) -> None:
        pass

    def _estimates(self, faces: Signs, weights: Floats, constants: Floats) -> Estimates:
        may_fail = may_count_as_wrong(self.question.judge, faces)
        return self.question.relaxer.estimates(faces, weights, constants, may_fail)

    def _are_settled_exactly(self, faces: Signs) -> Flags:
        judge = self.question.judge
        found = outcomes(judge, judge.over(faces, self.output), faces)
        return np.asarray(~found.is_open.any(axis=1))

    def _refine(self, nodes: Sequence[Node], deadline: Deadline) -> None:
        """A batch is finished once it is begun, so that no face is lost."""
        super()._refine(nodes, Deadline())

    def close(self) -> None:
        for node in self.taken(self.open_count):
            node.step = OPEN


class CountingForest(Forest):
    """It never gives up: what it has not settled becomes an open leaf."""

    def __init__(self, question: Question, *, is_joint: bool) -> None:
        super().__init__(question)
        self.is_joint = is_joint
        """One tree for all outputs is larger, and tells where their errors overlap."""

    def _outputs(self) -> Sequence[int | None]:
        return [None] if self.is_joint else super()._outputs()

    def _search(self, question: Question, output: int | None) -> TreeSearch:
        return CountingSearch(question, output, [Node(question.target.domain.whole.copy())])

    def grow(self, deadline: Deadline) -> None:
        with suppress(GaveUp), _without_collecting():
            super().grow(deadline)
        for search in self.searches:
            assert isinstance(search, CountingSearch)
            search.close()

    def _listing(self) -> list[Any]:
        """Its first faces are listed as far as the budget goes, and the others are left open."""
        question, budget = self.question, self.question.budget
        domain, cost = question.judge.domain, cost_of_listing(question.network, question.target)
        left = budget.limit - budget.spent
        if cost <= _SURELY_DONE * left:
            return [LIST]
        size = question.target.domain.size
        costs = Costs.of(question.network).with_target(question.target)
        each = cost / size if cost < np.inf else costs.listed
        wanted = size if cost <= _WORTH_TRYING * left else int(_FOR_A_LOWER_BOUND * left / each)
        most = max(wanted // _PIECES, 1)
        entries, waiting = [], [domain.whole]
        while waiting:
            face = waiting.pop()
            corners = sizes_of(domain, face[None])[0] if wanted > 0 else None
            if corners is None:
                entries.append(OPEN)
            elif corners <= most:
                entries.append(LIST)
                wanted -= corners
            else:
                j = int((face == 0).argmax())
                entries.append(j + 1)
                waiting += question.target.domain.split(face, j)[::-1]
        return entries


@contextmanager
def _without_collecting() -> Iterator[None]:
    """A tree has no cycles, and Python would search its many nodes for them again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
