"""A tree splits the cube into faces. Where each leaf shows one to be right, the network is right.

Before that, parallel planes may cut the domain into slabs, each with trees of its own.
"""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from cubecut.proofs.checker.arithmetic.integers import Array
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
from cubecut.proofs.checker.networks.demands import Demands
from cubecut.proofs.checker.networks.domain import read_form
from cubecut.proofs.checker.networks.judge import Judge, Rulings
from cubecut.proofs.checker.networks.listing import ALL, Listed, Share, gathered, listed, own
from cubecut.proofs.checker.networks.network import Network, read_matrix
from cubecut.proofs.checker.networks.squares import Hints
from cubecut.proofs.checker.networks.variables import face_in_words

BOUND, LIST, OPEN = 0, -1, -2
MAX_LISTED_INPUTS, MAX_WORK, MAX_PRECISION, MAX_SLABS = 32, 1 << 44, 256, 8192
SAME = {"kind": "same"}
Leaf = int | Hints


class Unproved(Rejected):
    """A leaf fails on this `face`; for a listed one, that is the corner at which it fails."""

    def __init__(self, face: list[int], judge: Judge) -> None:
        self.face = face
        self.place = face_in_words(judge.domain.variables, np.array(face), judge.network.inputs)
        super().__init__(f"it is not shown to be right where {self.place}")


class Tree(NamedTuple):
    """For one `output`, or for all. The domain of its `judge` is its slab."""

    judge: Judge
    nodes: list[object]
    output: int | None


class Bounded(NamedTuple):
    rulings: Rulings
    faces: Array


def right(judge: Judge, evidence: Json, share: Share = ALL) -> Fraction | None:
    """The margin that the evidence proves; None if it asks for none."""
    return least(
        settled(tree.judge, leaves(tree.nodes, judge.network), tree.output, share)
        for tree in trees_in(judge, evidence)
    )


def trees_in(judge: Judge, evidence: Json) -> Iterator[Tree]:
    """Each output of each input of the domain is in exactly one of them, unless none can fail."""
    if evidence == SAME:
        if not judge.is_its_own_target:
            raise Rejected("the network is not the very one that defines the target")
        return
    if tag(evidence, "this evidence", "kind", ["branching", "slabs"]) == "branching":
        yield from _trees_of_a_slab(judge, evidence)
        return
    record(evidence, "this evidence", ["kind", "w", "cuts", "parts"])
    form, cuts = read_form(evidence["w"], judge.network.n), integers(evidence["cuts"], "cuts")
    parts = array(evidence["parts"], "parts", len(cuts) + 1)
    within_limit(len(parts), MAX_SLABS, "the number of slabs")
    if any(later < earlier for earlier, later in pairwise(cuts)):
        raise Rejected("the cuts must rise, so that no two slabs overlap")
    starts, ends = [None, *(cut + 1 for cut in cuts)], [*cuts, None]
    for start, end, part in zip(starts, ends, parts, strict=True):
        yield from _trees_of_a_slab(judge.within(form, start, end), part)


def _trees_of_a_slab(judge: Judge, evidence: Json) -> list[Tree]:
    tag(evidence, "this evidence", "kind", ["branching"])
    record(evidence, "this evidence", ["kind", "trees"], ["precision"])
    read_precision(evidence)
    network = judge.network
    trees = [array(tree, "a tree") for tree in array(evidence["trees"], "trees")]
    outputs = [None] if len(trees) == 1 else range(network.widths[-1])
    array(trees, "trees", len(outputs))
    work = 0
    for tree in trees:
        for face, leaf in leaves(tree, network):
            judge.domain.heartbeat()
            work += _work(judge, face, leaf)
    within_limit(work, MAX_WORK, "the work of this proof")
    return [Tree(judge, tree, output) for tree, output in zip(trees, outputs, strict=True)]


def read_precision(fields: Json) -> None:
    """Version 2 names a number of bits. The checker finds its own, up to more than any of those."""
    integer(fields.get("precision", 1), "the precision", 1, MAX_PRECISION)


def settled(
    judge: Judge, some_leaves: Iterable[tuple[Array, Leaf]], output: int | None, share: Share
) -> Fraction | None:
    """A margin that holds on all these faces."""
    margins = []
    for batch in judged(judge, some_leaves, output, share):
        margins.append(batch.rulings.margin)
        unproved = np.flatnonzero(~batch.rulings.holds.all(axis=1))
        if len(unproved):
            places = batch.corners(unproved) if isinstance(batch, Listed) else batch.faces[unproved]
            raise Unproved(places[0].tolist(), judge)
    return least(margins)


def judged(
    judge: Judge, some_leaves: Iterable[tuple[Array, Leaf]], output: int | None, share: Share = ALL
) -> Iterator[Bounded | Listed]:
    """In batches, each kind of leaf apart. On an open one, only what is not asked holds."""
    plain: dict[int, list[Array]] = {BOUND: [], LIST: [], OPEN: []}
    hinted = []
    for face, leaf in some_leaves:
        if isinstance(leaf, Hints):
            hinted.append((face[None], leaf))
        else:
            plain[leaf].append(face)
    for faces in gathered(face[None] for face in own(plain[OPEN], share)):
        is_asked = Demands(judge.network, *judge.targets_on(faces), output).is_asked
        yield Bounded(Rulings(holds=~is_asked, fails=np.zeros_like(is_asked)), faces)
    for faces, hints in own(hinted, share):
        yield Bounded(judge.over(faces, output, hints), faces)
    for faces in gathered(face[None] for face in own(plain[BOUND], share)):
        yield Bounded(judge.over(faces, output), faces)
    yield from listed(judge, plain[LIST], output, share)


def least(margins: Iterable[Fraction | None]) -> Fraction | None:
    return min((margin for margin in margins if margin is not None), default=None)


def leaves(tree: list[object], network: Network) -> Iterator[tuple[Array, Leaf]]:
    """The tree is in preorder: an input to split on, then the tree for -1, and that for +1."""
    waiting = [np.zeros(network.n, np.int8)]
    for node in tree:
        if not waiting:
            raise MalformedCertificate("a tree goes on after its last leaf")
        face = waiting.pop()
        if isinstance(node, dict):
            yield face, read_hints(node, face, network)
            continue
        j = integer(node, "a node of a tree", OPEN, network.n)
        if j <= BOUND:
            yield face, j
        elif face[j - 1]:
            raise MalformedCertificate(f"a tree splits twice on x{j}")
        else:
            for side in (1, -1):
                waiting.append(face.copy())
                waiting[-1][j - 1] = side
    if waiting:
        raise Rejected("a tree ends before it has covered the cube")


def read_hints(node: Json, face: Array, network: Network) -> Hints:
    record(node, "a leaf", ["shift", "squares", "touches"], ["factors"])
    rows, length = array(node["squares"], "squares"), int((face == 0).sum()) + 1
    within_limit(len(rows), length, "the number of a leaf's squares")
    return Hints(
        integer(node["shift"], "the shift", 0, 1 << 12),
        read_matrix(rows, "a square", length),
        read_matrix([node["touches"]], "touches", network.widths[1]),
        read_matrix(array(node.get("factors", []), "factors"), "a factor", length),
    )


def _work(judge: Judge, face: Array, leaf: Leaf) -> int:
    """The listing of any domain but the cube has a limit of its own."""
    network, free = judge.network, len(face) - int(np.count_nonzero(face))
    if leaf == OPEN:
        return network.n
    if leaf == LIST and judge.domain.is_cube:
        within_limit(free, MAX_LISTED_INPUTS, "the number of a listed face's free inputs")
        return network.size << free
    squares = free if isinstance(leaf, Hints) else 0
    passes = 2 * sum(network.widths[2:]) + squares  # two ends of each later sum; each free input
    return network.size * passes + squares**3  # the cube is for multiplying the squares out
