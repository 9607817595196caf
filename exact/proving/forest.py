"""The trees of one proof: one for each output, or a single listing where that costs less."""

from typing import Any

from cubecut.exact.proving.branching import Question, Search
from cubecut.exact.proving.costs import CALL, Costs
from cubecut.exact.proving.trees import Node
from cubecut.proofs.checker.evidence.branching import LIST, MAX_LISTED_INPUTS, corners_of
from cubecut.runtime.deadline import Deadline

_BEFORE_LISTING = 0.15
"""The whole domain is listed once branching has cost this share of that."""
_CORNERS_AT_ONCE = 1 << 12


class Forest:
    """Its steps raise `Wrong` or `GaveUp`. Faces that are to be listed are left to the checker."""

    def __init__(self, question: Question) -> None:
        self.question = question
        self.searches: list[Search] = []
        self.roots = [Node(question.target.domain.whole, LIST)]

    @property
    def _cost_of_listing(self) -> float:
        """Rows without a target are passed over."""
        target = self.question.target
        if target.n > MAX_LISTED_INPUTS:
            return float("inf")
        each = Costs.of(self.question.network).listed
        return (50 << target.n) + each * target.inputs_with_target(None)

    def grow(self, deadline: Deadline) -> None:
        """The outputs take turns, so that a hard one does not hide a wrong one."""
        network, budget = self.question.network, _BEFORE_LISTING * self._cost_of_listing
        outputs = [None] if network.outputs == 1 else range(network.outputs)
        if budget < 4 * CALL * len(outputs):
            return
        searches = [
            Search(self.question, output, Node(self.question.target.domain.whole))
            for output in deadline.polling(outputs)
        ]
        while unfinished := [search for search in searches if not search.is_finished]:
            if sum(search.work for search in searches) > budget:
                return
            for search in unfinished:
                search.advance(deadline)
        self.searches, self.roots = searches, [search.root for search in searches]

    def widen_margin(self, deadline: Deadline) -> None:
        for search in self.searches:
            search.widen_margin(deadline)

    def score_listed_faces(self, deadline: Deadline) -> None:
        """In doubles, in the checker's place."""
        for root in self.roots:
            for face in (leaf.face for leaf in root.leaves() if leaf.step == LIST):
                for corners in deadline.polling(corners_of(face, _CORNERS_AT_ONCE)):
                    self.question.effort.require_some_left()
                    self.question.suspects.margins(corners)

    def entries(self) -> list[list[Any]]:
        return [root.entries() for root in self.roots]
