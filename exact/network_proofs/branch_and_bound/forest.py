"""The trees of one proof: one for each output and slab, or a single listing if that costs less."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from cubecut.exact.domains import Condition
from cubecut.exact.evidence.certify import Json
from cubecut.exact.network_proofs.branch_and_bound.branching import Question, TreeSearch
from cubecut.exact.network_proofs.branch_and_bound.costs import CALL, SECOND, Costs
from cubecut.exact.network_proofs.branch_and_bound.trees import Node
from cubecut.exact.networks.network import Network
from cubecut.exact.targets.oracles import Answers
from cubecut.exact.targets.target import Target
from cubecut.proofs.checker.networks.branching import LIST, MAX_LISTED_INPUTS, MAX_WORK, SAME
from cubecut.proofs.checker.networks.domain import MAX_COEFFICIENT
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import GaveUp, listed

_BEFORE_LISTING = 0.15
"""The whole domain is listed once branching has cost this share of that, and left half of it."""
_HOPELESS = 2
"""No listing is begun that is thought to take so many times the time limit."""
_CORNERS_AT_ONCE, _FEW_LEVELS, _MOST_WIDENED = 1 << 12, 4, 16
_FIRST_SUSPECTS, _SAMPLED_AT_ONCE = 256, 1024
_SHARE_FOR_SAMPLES, _MOST_SAMPLED = 0.25, 1 << 19


def cost_of_listing(network: Network, target: Target) -> float:
    """Corners of a cube that have no target are passed over."""
    size = target.domain.size if target.stated or not target.is_boolean else 1 << target.n
    if size > 1 << MAX_LISTED_INPUTS or size * network.size > MAX_WORK:
        return float("inf")
    finding = 50 if target.domain.is_cube or target.rows else 200 + target.n
    each = Costs.of(network).with_target(target).listed
    return finding * size + each * target.inputs_with_target(None)


def branching_json(trees: list[list[Any]]) -> Json:
    return {"kind": "branching", "trees": trees}


class Slab(NamedTuple):
    """A search for each output, where the target's plane has its sum in a range. None is all."""

    condition: Condition | None
    searches: list[TreeSearch]


class Forest:
    """Its steps raise `Wrong` or `GaveUp`. Faces that are to be listed are left to the checker.

    Without any `slabs`, the whole domain is listed.
    """

    def __init__(self, question: Question) -> None:
        self.question = question
        self.slabs: list[Slab] = []

    @property
    def searches(self) -> list[TreeSearch]:
        return [search for slab in self.slabs for search in slab.searches]

    def grow(self, deadline: Deadline) -> None:
        """The outputs take turns, so that a hard one does not hide a wrong one."""
        if self.question.judge.is_its_own_target:
            return
        network, target = self.question.network, self.question.target
        without_bounds = list(dict.fromkeys(network.without_bounds + _without_bounds(target)))
        listing = cost_of_listing(network, target)
        most = _BEFORE_LISTING * listing
        if without_bounds and listing >= _HOPELESS * deadline.seconds * SECOND:
            if not self.question.is_counting:
                self._sample_for_an_error(deadline)
            raise GaveUp(
                f"a proof for {listed(without_bounds)} must list the inputs, and they are "
                "too many for the time limit"
            )
        is_listed = target.rows and (target.stated or not target.is_boolean)
        if without_bounds or is_listed or most < 4 * CALL * network.outputs:
            return
        if target.oracle or (target.rule and not target.rule.circuit.layered):
            # Suspects come from faces with a constant target, which such targets may lack.
            self.question.suspects.margins(target.sample(_FIRST_SUSPECTS, np.random.default_rng(0)))
        self.slabs = self._first_slabs(deadline)
        while unfinished := [search for search in self.searches if not search.is_finished]:
            work = sum(search.work for search in self.searches)
            if work > most and sum(search.cost_of_listing for search in unfinished) > listing / 2:
                self.slabs = []
                return
            for search in unfinished:
                self._advance(search, deadline)

    def _sample_for_an_error(self, deadline: Deadline) -> None:
        """Where no proof is in reach, a counterexample still may be."""
        question, rng = self.question, np.random.default_rng(0)
        affordable = _SHARE_FOR_SAMPLES * deadline.seconds * SECOND / question.suspects.cost
        for _ in range(0, int(min(affordable, _MOST_SAMPLED)), _SAMPLED_AT_ONCE):
            deadline.poll()
            question.budget.require_some_left()
            question.suspects.margins(question.target.sample(_SAMPLED_AT_ONCE, rng))

    def _advance(self, search: TreeSearch, deadline: Deadline) -> None:
        search.advance(deadline)

    def _slab(self, condition: Condition | None, deadline: Deadline) -> Slab:
        question = self.question.within(condition) if condition else self.question
        outputs = deadline.polling(self._outputs())
        return Slab(condition, [self._search(question, output) for output in outputs])

    def _outputs(self) -> Sequence[int | None]:
        count = self.question.network.outputs
        return [None] if count == 1 else range(count)

    def _search(self, question: Question, output: int | None) -> TreeSearch:
        return TreeSearch(question, output, [Node(question.target.domain.whole.copy())])

    def _first_slabs(self, deadline: Deadline) -> list[Slab]:
        """A threshold target is constant on each side of its plane.

        Where the plane's sum has few levels, as a count has, a slab that one bound does not settle
        is halved. That narrows every unit's range at once, as no single input does.
        """
        waiting, slabs = _sides_of(self.question.target)[::-1], []
        if not waiting:
            return [self._slab(None, deadline)]
        while waiting:
            w, least, most = condition = waiting.pop()
            slab, middle = self._slab(condition, deadline), (least + most) // 2
            is_settled = all(search.is_finished for search in slab.searches)
            if is_settled or least >= most or sum(map(abs, w)) > _FEW_LEVELS * len(w):
                slabs.append(slab)
            else:
                waiting += [Condition(w, middle + 1, most), Condition(w, least, middle)]
        return slabs

    def widen_margin(self, deadline: Deadline) -> None:
        for search in self.searches[:_MOST_WIDENED]:
            search.widen_margin(deadline)

    def score_listed_faces(self, deadline: Deadline) -> None:
        """In doubles, in the checker's place."""
        if self.question.judge.is_its_own_target:
            return
        faces = [(self.question, self.question.target.domain.whole)] if not self.slabs else []
        for search in self.searches:
            faces += [(search.question, n.face) for n in search.root.leaves() if n.step == LIST]
        for question, face in faces:
            for corners in deadline.polling(question.judge.domain.corners(face)):
                for part in np.array_split(corners, len(corners) // _CORNERS_AT_ONCE + 1):
                    question.budget.require_some_left()
                    question.suspects.margins(part)

    def evidence(self) -> Json:
        if self.question.judge.is_its_own_target:
            return SAME
        parts = [branching_json([s.root.entries() for s in slab.searches]) for slab in self.slabs]
        conditions = [slab.condition for slab in self.slabs if slab.condition]
        if not conditions:
            return parts[0] if parts else branching_json([self._listing()])
        cuts = [condition.most for condition in conditions[:-1]]
        return {"kind": "slabs", "w": list(conditions[0].w), "cuts": cuts, "parts": parts}

    def _listing(self) -> list[Any]:
        return [LIST]


def _without_bounds(target: Target) -> list[str]:
    """The operations that keep it from being known on any face."""
    return target.oracle.network.without_bounds if isinstance(target.oracle, Answers) else []


def _sides_of(target: Target) -> list[Condition]:
    """The slabs between the planes of its rule's first layer, if those are all parallel."""
    if target.rule is None or target.rule.circuit.layered is None:
        return []
    first = target.rule.circuit.layered.layers[0]
    W, b = first.weights.astype(np.int64), first.biases.astype(np.int64)
    is_along, is_against = (W[0] == W).all(axis=1), (-W[0] == W).all(axis=1)
    if not (is_along | is_against).all() or abs(W).max() > MAX_COEFFICIENT:
        return []
    lowest, highest = int(W[0].clip(max=0).sum()), int(W[0].clip(min=0).sum())
    cuts = sorted(
        {cut for cut in np.where(is_along, -b, b - 1).tolist() if lowest <= cut < highest}
    )
    starts, ends = [lowest, *(cut + 1 for cut in cuts)], [*cuts, highest]
    return [Condition(tuple(W[0].tolist()), *pair) for pair in zip(starts, ends, strict=True)]
