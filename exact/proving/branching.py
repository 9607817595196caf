"""Branch and bound over faces of the cube, worst bound first."""

import heapq
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import numpy as np

from cubecut.exact.model import cube
from cubecut.exact.networks import readouts
from cubecut.exact.networks.activations import Floats
from cubecut.exact.networks.domains import Signs
from cubecut.exact.networks.targets import Target
from cubecut.exact.proving.relaxation import Estimate, Relaxer
from cubecut.proofs.checker.evidence.branching import BOUND, LIST
from cubecut.runtime import progress
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import GaveUp

MAX_NODES = 400_000
_FEW_FREE, _MOST_LISTED = 6, 12
_CHEAP_LISTING = 1 << 19
_WALK = 40


class Wrong(Exception):
    """The network is wrong at this corner."""

    def __init__(self, corner: Signs) -> None:
        self.corner = corner


@dataclass(eq=False)
class Node:
    """`step` is its entry in the tree: a kind of leaf, or the input on which it is split."""

    face: Signs
    step: Any = BOUND
    bound: float = -np.inf
    estimate: Estimate | None = None
    has_tried_squares: bool = False
    children: list["Node"] = field(default_factory=list)

    def preorder(self) -> Iterator["Node"]:
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting += node.children[::-1]


def is_cheap_to_list(relaxer: Relaxer) -> bool:
    network = relaxer.network
    return network.n <= _MOST_LISTED and sum(network.widths) << network.n <= _CHEAP_LISTING


class Tree:
    """One tree of faces as it grows, for the outputs that are `asked`.

    `is_wrong` confirms a corner that doubles suspect. Margins within `tolerance` of 0 pass, since
    only the checker can tell.
    """

    def __init__(
        self,
        relaxer: Relaxer,
        target: Target,
        asked: cube.Flags,
        tolerance: float,
        is_wrong: Callable[[Signs], bool],
    ) -> None:
        self.relaxer, self.network, self.target = relaxer, relaxer.network, target
        self.asked, self.tolerance, self.is_wrong = asked, tolerance, is_wrong
        self.least_seen, self.nodes = np.inf, 0
        self._open: list[tuple[float, int, Node]] = []
        self._order = count()
        self.root = self._node(target.domain.whole)

    def finish(self, deadline: Deadline, most_nodes: int = MAX_NODES) -> None:
        """Until every leaf seems to hold. Raises `Wrong` or `GaveUp`."""
        while self._open and self._open[0][0] < -self.tolerance:
            deadline.poll()
            if self.nodes > most_nodes:
                raise GaveUp(f"the proof would need more than {most_nodes} faces")
            if self.nodes % 256 < 2:
                progress.report(f"bounding {self.nodes} faces", deadline.share_used)
            self.refine(heapq.heappop(self._open)[2])

    def widen_margin(self, deadline: Deadline) -> None:
        """A little more work, towards half of the least margin that any corner has shown."""
        for _ in range(min(16 + self.nodes // 4, 200)):
            if deadline.is_over or not self._open or self._open[0][0] >= self.least_seen / 2:
                return
            self.refine(heapq.heappop(self._open)[2])
        self.finish(deadline)

    @property
    def bound(self) -> float:
        return min(self._open[0][0] if self._open else np.inf, self.least_seen)

    def refine(self, node: Node) -> None:
        """Replace a leaf by a better one, or split it."""
        face, estimate = node.face, node.estimate
        if estimate:
            self._walk(estimate.corner, face, self.nodes < 64 or self.nodes % 32 < 2)
        if (face == 0).sum() <= _FEW_FREE:
            self._list(node)
        elif estimate and not node.has_tried_squares and self.relaxer.has_squares(face):
            node.has_tried_squares = True
            weights, constants = self._forms(face)
            if len(weights) == 1:
                self._try_squares(node, weights[0], constants[0])
            heapq.heappush(self._open, (node.bound, next(self._order), node))
        else:
            blame = estimate.blame if estimate else self._influences(face)
            j = int(np.where(face == 0, blame, -1).argmax())
            node.step, node.estimate = j + 1, None
            node.children += map(self._node, self.target.domain.split(face, j))

    def _try_squares(self, node: Node, weights: Floats, constant: float) -> None:
        found = self.relaxer.squared(node.face, weights, constant)
        if found.bound > node.bound:
            node.bound, node.step = found.bound, found.hints
        if node.bound < 0:
            corners = np.tile(node.face, (len(found.suspects), 1))
            corners[:, node.face == 0] = found.suspects
            self._walk(corners[self._margins(corners).argmin()], node.face, True)

    def _node(self, face: Signs) -> Node:
        self.nodes += 1
        node, free = Node(face), int((face == 0).sum())
        weights, constants = self._forms(face)
        if not len(weights):
            return node
        is_mixed = np.any((weights > 0).any(axis=0) & (weights < 0).any(axis=0))
        unread = free - int((face[list(self.target.positions)] == 0).sum())
        if is_cheap_to_list(self.relaxer) or (
            is_mixed and free <= _MOST_LISTED and unread <= _FEW_FREE // 2
        ):
            self._list(node)
            return node
        if not is_mixed:
            node.estimate = self.relaxer.linear(face, weights, constants)
            node.bound = node.estimate.bound
            self._margins(node.estimate.corner[None])
        heapq.heappush(self._open, (node.bound, -next(self._order), node))
        return node

    def _forms(self, face: Signs) -> tuple[Floats, Floats]:
        return readouts.forms(self.target.on_face(face), self.network.readout, self.asked)

    def _influences(self, face: Signs) -> Floats:
        """For each input, along how many edges of the face a target in question changes."""
        signs = readouts.per_output(self.target.on_face(face), len(self.asked))[..., self.asked]
        influences = np.zeros(len(face))
        for axis, j in enumerate(j for j in self.target.positions[::-1] if not face[j]):
            products = signs.take(0, axis) * signs.take(1, axis)
            influences[j] = (products < 0).sum() + np.diff(signs, axis=axis).any() / 2
        return influences

    def _list(self, node: Node) -> None:
        node.step, node.estimate = LIST, None
        self._margins(self.target.domain.corners(node.face))

    def _margins(self, corners: Signs) -> Floats:
        values, wanted = self.network(corners), self.target.at(corners)
        margins = readouts.margins(values, self.network.readout, wanted)
        self.least_seen = min(self.least_seen, margins.min())
        if margins.min() <= 0:
            is_right = readouts.are_right(values, self.network.readout, wanted).all(axis=1)
            suspects = np.flatnonzero(~is_right)
            for row in suspects[np.argsort(margins[suspects])[:4]]:
                if self.is_wrong(corners[row]):
                    raise Wrong(corners[row])
        return margins

    def _walk(self, corner: Signs, face: Signs, is_due: bool) -> None:
        """Tabu search for a wrong corner: the best flip that was not made just before."""
        (free,) = np.nonzero(face == 0)
        if not is_due or len(free) <= _FEW_FREE:
            return
        flips = np.where(free[:, None] == np.arange(len(face)), -1, 1).astype(np.int8)
        barred_until, best, steps_without_gain = np.zeros(len(free)), np.inf, 0
        for step in range(_WALK + len(free)):
            margins = np.where(barred_until > step, np.inf, self._margins(corner * flips))
            chosen = int(margins.argmin())
            corner = corner * flips[chosen]
            barred_until[chosen] = step + 2 + len(free) // 6
            if margins[chosen] < best:
                best, steps_without_gain = margins[chosen], 0
            else:
                steps_without_gain += 1
            if steps_without_gain > _WALK // 4:
                return
