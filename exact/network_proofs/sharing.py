"""A hard proof on several processes. They grow branches of its trees, and check shares of them."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np

from cubecut.exact.domains import Condition
from cubecut.exact.evidence.certify import Json
from cubecut.exact.geometry.arrays import Signs
from cubecut.exact.network_proofs.branch_and_bound.branching import Question, TreeSearch
from cubecut.exact.network_proofs.branch_and_bound.costs import SECOND, Budget
from cubecut.exact.network_proofs.branch_and_bound.forest import Forest, cost_of_listing
from cubecut.exact.network_proofs.branch_and_bound.suspects import Wrong
from cubecut.exact.network_proofs.branch_and_bound.trees import Node
from cubecut.exact.network_proofs.prover import OwnFindings, Prover
from cubecut.exact.networks.network import Network
from cubecut.exact.networks.parts import Part
from cubecut.exact.targets.target import Target
from cubecut.proofs.checker.networks import branching
from cubecut.proofs.checker.networks.claims import LayeredFindings
from cubecut.proofs.checker.networks.judge import Judge
from cubecut.proofs.checker.networks.listing import Share
from cubecut.runtime.compiled import one_thread
from cubecut.runtime.deadline import NEVER, Deadline
from cubecut.runtime.errors import GaveUp
from cubecut.runtime.parallel.workers import Runner

_WORTH_SHARING, _WORK_OF_A_PIECE = 2 * SECOND, 2 * SECOND
_FEWEST_PIECES, _MOST_PIECES, _FACES_IN_A_PIECE = 8, 512, 64


class SharingProver(Prover):
    """The pieces depend on the work done, so any number of workers gives the same certificate."""

    def __init__(
        self,
        network: Network,
        target: Target,
        deadline: Deadline,
        notes: Sequence[str],
        runner: Runner,
    ) -> None:
        super().__init__(network, target, deadline, notes)
        self.runner = runner

    def _checker(self, document: Json) -> OwnFindings:
        return _SharedCheck(document, self)

    def _forest(self, question: Question, parts: Collection[Part] | None) -> Forest:
        is_usual = parts is None and not question.is_wary
        return _SharedForest(question, self) if is_usual else Forest(question)


class _Piece(NamedTuple):
    """The trees that grew from some faces, their `open` leaves, and a corner that is `wrong`."""

    roots: list[Node]
    open: list[Node]
    nodes: int
    work: float
    wrong: Signs | None


class _SharedForest(Forest):
    def __init__(self, question: Question, prover: SharingProver) -> None:
        super().__init__(question)
        self.prover = prover

    def _advance(self, search: TreeSearch, deadline: Deadline) -> None:
        search.advance(deadline)
        if search.work < _WORTH_SHARING or search.open_count < _FEWEST_PIECES:
            return
        count = min(max(search.open_count // _FACES_IN_A_PIECE, _FEWEST_PIECES), _MOST_PIECES)
        nodes = search.taken(search.open_count)
        groups = [nodes[first::count] for first in range(count)]
        condition = next(slab.condition for slab in self.slabs if search in slab.searches)
        grow = partial(_grown, self.prover.network, self.prover.target, condition, search.output)
        works = [partial(grow, [node.face for node in group]) for group in groups]
        pieces = dict(self.prover.runner.results(works, deadline))
        for group, (_, piece) in zip(groups, sorted(pieces.items()), strict=True):
            if piece.wrong is not None:
                raise Wrong(piece.wrong)
            _graft(search, group, piece)


def _graft(search: TreeSearch, group: list[Node], piece: _Piece) -> None:
    search.nodes += piece.nodes
    search.spend(piece.work)
    own = dict(zip(piece.roots, group, strict=True))
    for root, node in own.items():
        node.take_over(root)
    for leaf in piece.open:
        search.reopen(own.get(leaf, leaf))


@one_thread()
@np.errstate(all="ignore")
def _grown(
    network: Network,
    target: Target,
    condition: Condition | None,
    output: int | None,
    faces: list[Signs],
) -> _Piece:
    question = Prover(network, target, NEVER).question(None, Budget(_WORK_OF_A_PIECE))
    roots = [Node(face.copy()) for face in faces]
    try:
        search = TreeSearch(question.within(condition) if condition else question, output, roots)
        with suppress(GaveUp):
            while not search.is_finished:
                search.advance(NEVER)
    except Wrong as wrong:
        return _Piece([], [], 0, 0, wrong.corner)
    return _Piece(roots, search.taken(search.open_count), search.nodes, search.work, None)


class _SharedCheck(OwnFindings):
    """Each worker runs the checker on its share of the leaves, and all shares must hold."""

    def __init__(self, document: Json, prover: SharingProver) -> None:
        super().__init__(document, lambda: prover.deadline.poll())
        self.document, self.prover = document, prover

    def proved_margin(self, judge: Judge, evidence: Json) -> Fraction | None:
        prover = self.prover
        is_listing = evidence.get("trees") == [[branching.LIST]]
        work = cost_of_listing(prover.network, prover.target) if is_listing else prover.budget.spent
        if judge is not self.judge or work < _WORTH_SHARING:
            return super().proved_margin(judge, evidence)
        count = min(max(int(work / 2 / _WORK_OF_A_PIECE), _FEWEST_PIECES), _MOST_PIECES)
        works = [partial(_checked, self.document, evidence, (i, count)) for i in range(count)]
        results = dict(prover.runner.results(works, prover.deadline))
        margins = []
        for _, result in sorted(results.items()):
            if isinstance(result, list):
                raise branching.Unproved(result, judge)
            margins.append(result)
        return branching.least(margins)


@one_thread()
def _checked(document: Json, evidence: Json, share: Share) -> Fraction | list[int] | None:
    """Its margin, or the face on which it fails."""
    try:
        return branching.right(LayeredFindings(document, lambda: None).judge, evidence, share)
    except branching.Unproved as failure:
        return failure.face
