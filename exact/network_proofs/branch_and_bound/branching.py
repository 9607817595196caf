"""Branch and bound over faces of the cube, in batches, worst bounds first."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count

import numpy as np

from cubecut.exact.domains import Condition, Conditions
from cubecut.exact.geometry.arrays import Floats, Signs
from cubecut.exact.geometry.cube import Flags
from cubecut.exact.network_proofs.branch_and_bound import squares
from cubecut.exact.network_proofs.branch_and_bound.costs import (
    CALL,
    Budget,
    Costs,
    cost_of_a_face,
    cost_of_a_pass,
)
from cubecut.exact.network_proofs.branch_and_bound.parting import Parting
from cubecut.exact.network_proofs.branch_and_bound.probing import Prober
from cubecut.exact.network_proofs.branch_and_bound.relaxation import (
    Estimates,
    Relaxer,
    rounding_errors,
)
from cubecut.exact.network_proofs.branch_and_bound.suspects import Suspects
from cubecut.exact.network_proofs.branch_and_bound.trees import Node
from cubecut.exact.networks.network import Network
from cubecut.exact.targets.target import Target
from cubecut.proofs.checker.networks.branching import LIST, read_hints
from cubecut.proofs.checker.networks.demands import Demands
from cubecut.proofs.checker.networks.judge import Judge
from cubecut.proofs.checker.networks.squares import equations_on
from cubecut.runtime import progress
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import GaveUp

MAX_NODES = 1_000_000
_VALUES_AT_ONCE, _MOST_AT_ONCE = 1 << 17, 256
_LISTED_FOR_BOUNDS = 3
"""A face is listed if that costs no more than so many bounds."""
_BEFORE_LISTING = 0.25
"""All open faces are listed once the search has cost this share of that."""
_WALKING = 0.15
_COARSEST_SCALE = 1 << 20


@dataclass(eq=False)
class Question:
    """Is this network, over -1/+1 inputs, right? The `judge` has the same one, exactly.

    A bound in doubles that is below `trusted_from` counts only once the judge has confirmed it.
    """

    network: Network
    target: Target
    judge: Judge
    budget: Budget
    is_wary: bool = False
    whole: "Question | None" = None
    """The question of which this is one slab."""
    corners_in_a_bound: int | None = None
    """What a bound costs another checker, if the tree is for one. Then it has no squares."""
    is_counting: bool = False
    """Then a wrong corner ends nothing."""

    def within(self, condition: Condition) -> "Question":
        domain = (self.target.stated or Conditions(self.target.n)).within(condition)
        judge = self.judge.within(np.array(condition.w), condition.least, condition.most)
        return replace(self, target=replace(self.target, domain=domain), judge=judge, whole=self)

    @cached_property
    def relaxer(self) -> Relaxer:
        return Relaxer(self.network, self.target.domain)

    @cached_property
    def prober(self) -> Prober | None:
        """Its gains suppose that the units' ranges are those on the whole face, and that a
        target which is known on a face is known on its halves. Bounds on a network need not be."""
        if self.is_counting:  # it splits towards a right half, which makes a count's tree larger
            return None
        fits = Prober.fits(self.network) and not len(self.judge.domain.forms)
        fits = fits and not cost_of_a_face(self.target)
        return Prober(self.network) if fits and not self.is_wary else None

    @cached_property
    def suspects(self) -> Suspects:
        if self.whole:
            return self.whole.suspects
        return Suspects(self.network, self.target, self.are_wrong, self.budget)

    def are_wrong(self, corners: Signs) -> Flags:
        """Those that end the search."""
        if self.is_counting:
            return np.zeros(len(corners), bool)
        return np.asarray(self.judge.at(corners).fails.any(axis=1))

    @cached_property
    def tolerance(self) -> float:
        return float(np.nan_to_num(rounding_errors(self.network)[-1].max(), nan=np.inf))

    @property
    def trusted_from(self) -> float:
        return np.inf if self.is_wary else self.tolerance

    @cached_property
    def slack(self) -> float:
        """With small whole weights, a margin that is above minus this is at least 0."""
        scale = self.judge.layers(self.judge.bits[0])[-1].scale
        return 0.25 / scale if scale and scale < _COARSEST_SCALE else 0.0


class TreeSearch:
    """One tree as it grows, for one `output` or for all. Its steps raise `Wrong` or `GaveUp`.

    A worker grows several branches of it, from their own `roots`.
    """

    def __init__(self, question: Question, output: int | None, roots: list[Node]) -> None:
        self.question, self.output, self.root = question, output, roots[0]
        network = question.network
        is_single = output is not None and network.readout != "class"
        forms = 1 if is_single else network.outputs
        self.costs = Costs.of(network, forms, len(question.judge.domain.forms))
        if question.target.oracle:
            self.costs = self.costs.with_target(question.target)
        if question.corners_in_a_bound:
            self.costs = replace(self.costs, listed=self.costs.bound / question.corners_in_a_bound)
        self.batch = min(max(_VALUES_AT_ONCE // self.costs.values, 2), _MOST_AT_ONCE)
        self.nodes, self.work = 0, 0.0
        self._open: list[tuple[float, int, Node]] = []
        self._settled: list[Node] = []
        self._order = count()
        self._open_corners = 0
        self._parting = Parting(question.target, network.outputs, output, self.spend)
        self.assess(list(roots))

    @property
    def is_finished(self) -> bool:
        return not self._open

    @property
    def open_count(self) -> int:
        return len(self._open)

    @property
    def cost_of_listing(self) -> float:
        """Its open faces."""
        return self.costs.listed * min(self._open_corners, 1 << 99)

    def advance(self, deadline: Deadline) -> None:
        """Work on one batch of the worst faces."""
        deadline.poll()
        self.question.budget.require_some_left()
        if self.nodes > MAX_NODES:
            raise GaveUp(f"the proof would need more than {MAX_NODES} faces")
        progress.report(f"bounding {self.nodes} faces", deadline.share_used)
        if self._is_time_to_list:
            for node in self.taken(len(self._open)):
                self._list(node)
            return
        nodes = self.taken(self.batch // 2)
        self._walk_from(nodes[0], deadline)
        self._refine(nodes, deadline)

    @property
    def _is_time_to_list(self) -> bool:
        return self.work > _BEFORE_LISTING * self.cost_of_listing

    def _list(self, node: Node) -> None:
        node.step = LIST

    def _walk_from(self, node: Node, deadline: Deadline) -> None:
        suspects = self.question.suspects
        if node.suspect is not None and suspects.work <= _WALKING * self.question.budget.spent:
            suspects.walk(node.suspect, node.face, deadline)

    def _estimates(self, faces: Signs, weights: Floats, constants: Floats) -> Estimates:
        found = self.question.relaxer.estimates(faces, weights, constants)
        self.question.suspects.margins(found.corners)
        return found

    def _are_settled_exactly(self, faces: Signs) -> Flags:
        return np.asarray(self.question.judge.over(faces, self.output).holds.all(axis=1))

    def widen_margin(self, deadline: Deadline) -> None:
        """A little more work, towards half of the least margin that any corner has shown."""
        budget = 1.25 * self.work + 40 * CALL
        while self.work < budget and not deadline.is_over:
            goal = self.question.suspects.least_margin / 2
            weak = sorted((n for n in self._settled if n.bound < goal), key=lambda n: n.bound)
            affordable = int((budget - self.work) / self.costs.bound / 2)
            weak = [node for node in weak[: min(affordable, self.batch)] if not node.face.all()]
            if not weak:
                return
            before = [(node, node.step, node.bound) for node in weak]
            for node in weak:
                node.awaits_squares = False
            self._refine(weak, deadline)
            if self._open:  # a half can have a weaker bound than the whole
                self.taken(len(self._open))
                for node, step, _ in before:
                    node.step, node.children = step, []
                return
            self._settled = [node for node in self._settled if not node.children]

    def taken(self, most: int) -> list[Node]:
        """The worst open faces, which are then no longer this search's to settle."""
        nodes = [heapq.heappop(self._open)[2] for _ in range(min(most, len(self._open)))]
        self._open_corners -= sum(1 << _free(node) for node in nodes)
        return nodes

    def reopen(self, node: Node) -> None:
        """Of equally bad faces, the latest goes first."""
        self._open_corners += 1 << _free(node)
        heapq.heappush(self._open, (self._rank(node), -next(self._order), node))

    def _rank(self, node: Node) -> float:
        return node.bound

    def _refine(self, nodes: Sequence[Node], deadline: Deadline) -> None:
        halves = []
        for node in nodes:
            if node.awaits_squares:
                deadline.poll()
                self._try_squares(node)
                continue
            faces = self.question.target.domain.split(node.face, node.next_split)
            node.step = node.next_split + 1
            node.children = list(map(node.half, faces))
            node.suspect = node.vectors = None
            halves += node.children
        self.assess(halves)

    def spend(self, work: float) -> None:
        self.work += work
        self.question.budget.spent += work

    def assess(self, nodes: list[Node]) -> None:
        """Each becomes a leaf, or an open face that knows where to split."""
        self.nodes += len(nodes)
        while nodes:
            self.spend(CALL * len(self.question.network.layers) + 2000 * len(nodes))
            self.spend(cost_of_a_pass(self.question.target))
            faces, judge = np.array([node.face for node in nodes]), self.question.judge
            ones, zeros = judge.targets_on(faces)
            demands = Demands(judge.network, ones, zeros, self.output)
            free = (faces == 0).sum(axis=1)
            listing = self.costs.listed * 2.0 ** np.minimum(free, 99)
            is_listed = (listing <= _LISTED_FOR_BOUNDS * self.costs.bound) | (free == 0)
            is_asked, is_mixed = demands.is_asked.any(axis=1), demands.is_mixed.any(axis=1)
            for row in np.flatnonzero(is_asked & is_listed):
                self._list(nodes[row])
            mixed = np.flatnonzero(is_mixed & ~is_listed)
            for row, j in zip(mixed, self._parting.inputs(faces[mixed]), strict=True):
                nodes[row].next_split = j
                self.reopen(nodes[row])
            rows = np.flatnonzero(is_asked & ~is_mixed & ~is_listed)
            if not len(rows):
                return
            forms = self._forms(ones[rows], zeros[rows])
            nodes = self._bound([nodes[row] for row in rows], faces[rows], *forms)

    def _forms(self, ones: Flags, zeros: Flags) -> tuple[Floats, Floats]:
        """Weights on the outputs, and constants, for the margins that these targets ask for."""
        demands = Demands(self.question.judge.network, ones, zeros, self.output)
        columns = np.flatnonzero(demands.is_asked.any(axis=0))
        constants = -demands.signs * float(demands.threshold)
        constants += self.question.slack * ~demands.is_strict
        constants = np.where(demands.is_asked, constants, np.inf)
        return demands.forms(columns).astype(float), constants[:, columns]

    def _bound(
        self, nodes: list[Node], faces: Signs, weights: Floats, constants: Floats
    ) -> list[Node]:
        """Gives those that probing has narrowed, and that need a new bound."""
        question = self.question
        self.spend(self.costs.bound * len(nodes))
        found = self._estimates(faces, weights, constants)
        is_settled = found.certainty > question.trusted_from
        in_doubt = np.flatnonzero(~is_settled & (found.certainty >= -question.tolerance))
        if len(in_doubt):
            is_settled[in_doubt] = self._are_settled_exactly(faces[in_doubt])
        scores, narrowed = found.blame, set[int]()
        if weights.shape[1] == 1:
            narrowed = self._probe(nodes, found, ~is_settled & found.is_by_intervals, scores)
        splits = np.where(faces == 0, scores, -1).argmax(axis=1).tolist()
        has_squares = weights.shape[1] == 1 and squares.apply_to(question.network, faces)
        domain = question.judge.domain
        has_squares &= bool((domain.least == domain.most).all()) and not question.corners_in_a_bound
        # A target's network has linear bounds alone, so its faces are too small for them to pay.
        has_squares &= not cost_of_a_face(question.target)
        for row, node in enumerate(nodes):
            node.bound, node.next_split = float(found.bounds[row]), splits[row]
            if is_settled[row]:
                self._settled.append(node)
            elif row not in narrowed:
                node.suspect = found.corners[row]
                is_relaxed = has_squares and not found.is_by_intervals[row]
                node.awaits_squares = is_relaxed and self._squares_may_pay(node)
                self.reopen(node)
            node.linear_bound = node.bound
        return [nodes[row] for row in sorted(narrowed)]

    def _squares_may_pay(self, node: Node) -> bool:
        """Not if they are unlikely to settle it, or if a few more splits would cost less."""
        splits = np.log2(squares.LEAST_WORK / self.costs.bound / 2)
        rise = node.bound - node.linear_bound
        is_near = np.isfinite(rise) and node.bound + splits * rise > 0
        return node.bound + node.gain > 0 and not is_near

    def _probe(
        self, nodes: list[Node], found: Estimates, chosen: Flags, scores: Floats
    ) -> set[int]:
        """Fix the inputs that one value settles, and tell in which rows. It renews the `scores`."""
        prober, rows = self.question.prober, np.flatnonzero(chosen)
        if prober is None or not len(rows):
            return set()
        self.spend(10 * len(rows) * len(prober.sizes))
        strip, faces = found.strips[0], np.array([nodes[row].face for row in rows])
        probes = prober.probes(faces, strip.low[rows], strip.high[rows], found.weights[rows])
        scores[rows] = probes.scores + 1e-9 * scores[rows]
        settles = probes.gains + found.bounds[rows, None, None] > self.question.tolerance
        is_forced, is_closed = settles[..., 0] | settles[..., 1], settles[..., 0] & settles[..., 1]
        # Where both values settle their halves, that input is all that it takes.
        is_first = is_closed & (is_closed.cumsum(axis=1) == 1)
        is_forced &= is_first | ~is_closed.any(axis=1, keepdims=True)
        for place, j in np.argwhere(is_forced).tolist():
            node, side = nodes[rows[place]], 1 if settles[place, j, 0] else -1
            node.face[j] = side
            node.forced.append(side * (j + 1))
        self.spend(self.costs.bound * is_forced.sum() / 2)
        return set(rows[is_forced.any(axis=1)].tolist())

    def _try_squares(self, node: Node) -> None:
        question, face = self.question, node.face
        weights, constants = self._forms(*question.judge.targets_on(face[None]))
        equations = equations_on(question.judge.domain, face).astype(float)
        found = squares.bound_on(
            question.relaxer, face, equations, weights, constants.item(), node.vectors
        )
        self.spend(found.work)
        node.awaits_squares, node.vectors = False, found.vectors
        is_settled = found.bound > question.trusted_from
        if found.bound > 0 and not is_settled:
            hints = read_hints(found.leaf, face, question.judge.network)
            is_settled = bool(question.judge.over(face[None], self.output, hints).holds.all())
        node.gain = found.bound - node.bound
        node.bound = max(node.bound, found.bound)
        if is_settled:
            node.step, node.vectors = found.leaf, None
            return
        if found.blame.max() > 0:
            node.next_split = int(found.blame.argmax())
        node.suspect = found.suspects[question.suspects.margins(found.suspects).argmin()]
        self.reopen(node)


def _free(node: Node) -> int:
    return len(node.face) - int(np.count_nonzero(node.face))
