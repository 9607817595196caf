"""A network is right on the whole cube: a tree splits it into faces, and each leaf settles one."""

from collections.abc import Callable, Iterator
from fractions import Fraction

from cubecut.proofs.checker.fields import (
    Json,
    MalformedCertificate,
    Rejected,
    array,
    integer,
    integers,
    record,
    tag,
    within_limit,
)
from cubecut.proofs.checker.networks.faces import FaceRanges, Hints, least_sum, outputs_at_corners
from cubecut.proofs.checker.networks.network import MAX_PRECISION, Network, rescaled
from cubecut.proofs.checker.networks.target import Condition, Target, conditions

BOUND, LIST = 0, -1
MAX_LISTED_INPUTS, MAX_WORK = 20, 1 << 40
Leaf = int | Hints


class Unproved(Rejected):
    """A leaf fails on this `face`; for a listed one, that is the corner at which it fails."""

    def __init__(self, face: list[int]) -> None:
        fixed = ", ".join(f"x{j}={value:+d}" for j, value in enumerate(face, 1) if value)
        super().__init__(f"it is not shown to be right where {fixed or 'no input is fixed'}")
        self.face = face


class Judge:
    """Holds one network against its target."""

    def __init__(
        self, network: Network, target: Target, precision: object, heartbeat: Callable[[], None]
    ) -> None:
        self.target, self.heartbeat = target, heartbeat
        self.layers = rescaled(network, integer(precision, "the precision", 1, MAX_PRECISION))
        self.by_output = conditions(network, target)
        self.conditions = [condition for each in self.by_output for condition in each]
        self.scale = self.layers[-1].scale

    def margin(self, face: list[int], leaf: Leaf, asked: list[Condition]) -> Fraction | None:
        """A margin that holds all over the face; None if nothing is asked there."""
        corners = self.target.corners_in(face)
        if not (asked := [condition for condition in asked if condition.corners & corners]):
            return None
        if leaf == LIST:
            return Fraction(min(self._listed(face, asked)), 2 * self.scale)
        bounds, margins = FaceRanges(self.layers, face, self.heartbeat), []
        for condition in asked:
            self.heartbeat()
            least = bounds.least(condition.weights, leaf if isinstance(leaf, Hints) else None)
            margins.append(least + condition.constant * self.scale)
            if not condition.is_met_by(margins[-1]):
                raise Unproved(face)
        return Fraction(min(margins), 2 * self.scale)

    def _listed(self, face: list[int], asked: list[Condition]) -> Iterator[int]:
        free = [j for j, fixed in enumerate(face) if not fixed]
        bits = {j: 1 << position for position, j in enumerate(self.target.support)}
        corners = [sum(bit for j, bit in bits.items() if face[j] > 0)]
        for j in free:
            corners += [corner + bits.get(j, 0) for corner in corners]
        listed = zip(corners, outputs_at_corners(self.layers, face), strict=True)
        for number, (corner, outputs) in enumerate(listed):
            self.heartbeat()
            for condition in asked:
                if condition.applies_at(corner):
                    margin = least_sum(condition.weights, outputs) + condition.constant * self.scale
                    if not condition.is_met_by(margin):
                        signs = {j: 1 if number >> i & 1 else -1 for i, j in enumerate(free)}
                        raise Unproved([signs.get(j, fixed) for j, fixed in enumerate(face)])
                    yield margin

    def is_wrong_at(self, x: list[int], output: int | None = None) -> bool:
        """In that output, or in any. True only if that is certain."""
        ((low, high),) = outputs_at_corners(self.layers, x)
        corner = self.target.corners_in(x)
        return any(
            not each.is_met_by(least_sum(each.weights, (high, low)) + each.constant * self.scale)
            for each in (self.conditions if output is None else self.by_output[output])
            if each.corners & corner
        )


def right(
    network: Network, target: Target, evidence: Json, heartbeat: Callable[[], None]
) -> Fraction | None:
    """The margin that the evidence proves; None if no input has a target."""
    tag(evidence, "this evidence", "kind", ["branching"])
    record(evidence, "this evidence", ["kind", "precision", "trees"])
    judge = Judge(network, target, evidence["precision"], heartbeat)
    trees = [array(tree, "a tree") for tree in array(evidence["trees"], "trees")]
    shares = [judge.conditions] if len(trees) == 1 else judge.by_output
    array(trees, "trees", len(shares))
    work = sum(_work(network, *leaf) for tree in trees for leaf in leaves(tree, network))
    bits = max(layer.scale.bit_length() for layer in judge.layers)
    within_limit(work * (1 + bits // 256), MAX_WORK, "the work of this proof")
    margins = [
        judge.margin(face, leaf, asked)
        for tree, asked in zip(trees, shares, strict=True)
        for face, leaf in leaves(tree, network)
    ]
    return min((margin for margin in margins if margin is not None), default=None)


def leaves(tree: list[object], network: Network) -> Iterator[tuple[list[int], Leaf]]:
    """The tree is in preorder: an input to split on, then the tree for -1, and that for +1."""
    waiting = [[0] * network.n]
    for node in tree:
        if not waiting:
            raise MalformedCertificate("a tree goes on after its last leaf")
        face = waiting.pop()
        if isinstance(node, dict):
            record(node, "a leaf", ["shift", "squares", "touches"])
            rows = array(node["squares"], "squares")
            within_limit(len(rows), face.count(0) + 1, "the number of a leaf's squares")
            squares = [integers(row, "a square", face.count(0) + 1) for row in rows]
            touches = integers(node["touches"], "touches", network.widths[1])
            yield face, Hints(integer(node["shift"], "the shift", 0, 1 << 12), squares, touches)
        elif (j := integer(node, "a node of a tree", LIST, network.n)) in (BOUND, LIST):
            yield face, j
        elif face[j - 1]:
            raise MalformedCertificate(f"a tree splits twice on x{j}")
        else:
            waiting += [[*face[: j - 1], side, *face[j:]] for side in (1, -1)]
    if waiting:
        raise Rejected("a tree ends before it has covered the cube")


def _work(network: Network, face: list[int], leaf: Leaf) -> int:
    if leaf == LIST:
        within_limit(face.count(0), MAX_LISTED_INPUTS, "the number of a listed face's free inputs")
        return network.size << face.count(0)
    squares = face.count(0) if isinstance(leaf, Hints) else 0
    return network.size * (2 * sum(network.widths[2:]) + squares) + squares**3
