"""At how many inputs is a network wrong? The checker adds them up, over the prover's trees."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, field, replace

import numpy as np

from cubecut.exact.evidence.certify import Json, own_evidence
from cubecut.exact.geometry.arrays import Signs
from cubecut.exact.network_proofs.branch_and_bound.branching import Question
from cubecut.exact.network_proofs.branch_and_bound.costs import SECOND, Budget
from cubecut.exact.network_proofs.branch_and_bound.counting import CountingForest
from cubecut.exact.network_proofs.prover import Proof, Prover
from cubecut.exact.networks.parts import Part
from cubecut.proofs import Certificate
from cubecut.proofs.checker.networks import counts
from cubecut.proofs.checker.networks.branching import LIST, OPEN, Leaf, Tree, leaves, trees_in
from cubecut.proofs.checker.networks.claims import LayeredFindings, WrongSoOften
from cubecut.proofs.checker.networks.judge import Judge
from cubecut.proofs.checker.networks.sizes import sizes_of
from cubecut.runtime import progress
from cubecut.runtime.compiled import one_thread
from cubecut.runtime.deadline import NEVER, Deadline
from cubecut.runtime.errors import BadInput, GaveUp

_SHARE_OF_THE_LIMIT, _SHARE_OF_THE_SEARCH = 0.5, 0.5
_STEPS = 16
"""The leaves of a tree are added up in so many, of which the time limit can spoil one."""
_FEWEST_BOUNDED, _FEWEST_LISTED, _FEW_FREE = 4096, 256, 12


@dataclass(frozen=True)
class Count:
    """Proved bounds on a number of inputs, out `of` those that have a target."""

    lower: int
    upper: int
    of: int

    @property
    def is_exact(self) -> bool:
        return self.lower == self.upper

    def to_json(self) -> Json:
        return {"lower": self.lower, "upper": self.upper, "of": self.of}


@dataclass(frozen=True)
class Errors(Count):
    """The inputs at which any answer is wrong, and `by_output` those of each head.

    It is wrong at every input of the domain in the disjoint `faces`, which are rows of -1, +1 and
    0 for a free input, and hold `sizes` of them. Without `has_all_faces`, there are further ones.
    """

    by_output: tuple[Count, ...]
    faces: Signs = field(repr=False, compare=False)
    sizes: tuple[int, ...] = field(repr=False)
    certificate: Certificate | None = field(default=None, repr=False, compare=False)
    statement: str | None = field(default=None, repr=False)

    @property
    def has_all_faces(self) -> bool:
        return sum(self.sizes) == self.lower

    def batches(self) -> Iterator[Signs]:
        """Every input that is proved wrong, once, as -1/+1. Nothing is listed before its turn."""
        if self.has_all_faces and self.faces.all():
            return iter([self.faces] if len(self.faces) else [])
        assert self.certificate
        return _wrong_corners(self.certificate.document, self.faces if self.has_all_faces else None)


def _wrong_corners(document: Json, known: Signs | None) -> Iterator[Signs]:
    """By the certificate's last claim, unless their faces are `known`."""
    findings, claim = LayeredFindings(document, lambda: None), document["claims"][-1]
    judge = WrongSoOften(findings.about, claim).scope.judge()
    if known is not None:
        yield from (part for face in known for part in judge.domain.corners(face) if len(part))
        return
    for tree in trees_in(judge, claim["evidence"]):
        for batch in counts.batches(tree.judge, leaves(tree.nodes, judge.network), tree.output):
            for corners in batch.wrong_corners():
                if tree.output and judge.network.readout != "class":  # an earlier head had its own
                    corners = corners[~judge.at(corners).fails[:, : tree.output].any(axis=1)]
                if len(corners):
                    yield corners


@one_thread()
@np.errstate(all="ignore")
def count_errors(
    prover: Prover,
    deadline: Deadline,
    parts: Collection[Part] | None = None,
    work: float | None = None,
) -> Errors:
    """Of the network, or of these `parts` alone. The prover gains the claim.

    When the `work` or the time ends, the count is left between bounds.
    """
    if not prover.network.is_provable:
        return _unknown(prover)
    budget = Budget(_SHARE_OF_THE_LIMIT * deadline.seconds * SECOND if work is None else work)
    try:
        with _until(prover, deadline):
            question = replace(prover.question(parts, budget), is_counting=True)
        with _until(prover, NEVER):  # only steps that can be undone are cut short
            evidence, ledger = _best_count(prover, question, deadline)
            prover.counts(parts, evidence, ledger)
            return _errors(prover, ledger)
    except (GaveUp, BadInput):  # the latter for a count past the checker's limits
        return _unknown(prover)


def _best_count(
    prover: Prover, question: Question, deadline: Deadline
) -> tuple[Json, counts.Ledger]:
    """With a tree for each output, and then, if only their overlap is open, with one for all."""
    evidence, ledger = _counted(prover, CountingForest(question, is_joint=False), deadline)
    if _have_doubles_erred(question, evidence, ledger):
        wary = replace(question, is_wary=True)
        again = _counted(prover, CountingForest(wary, is_joint=False), deadline)
        if again[1].open[-1] < ledger.open[-1]:
            evidence, ledger = again
    *by_output, in_all = (lower == upper for lower, upper in ledger.bounds())
    if all(by_output) and not in_all:
        joint = _counted(prover, CountingForest(question, is_joint=True), deadline)
        if all(lower == upper for lower, upper in joint[1].bounds()):
            return joint
    return evidence, ledger


def _have_doubles_erred(question: Question, evidence: Json, ledger: counts.Ledger) -> bool:
    """The search has settled every face, and the checker has not."""
    trees = trees_in(question.judge, evidence)
    return bool(ledger.open[-1]) and all(OPEN not in tree.nodes for tree in trees)


def _counted(
    prover: Prover, forest: CountingForest, deadline: Deadline
) -> tuple[Json, counts.Ledger]:
    forest.grow(deadline.share(_SHARE_OF_THE_SEARCH))
    evidence, judge = forest.evidence(), forest.question.judge
    with own_evidence():
        ledger = counts.Ledger(judge)
        for tree in trees_in(judge, evidence):
            ledger = _added_in_time(ledger, tree, prover, deadline)
    return evidence, ledger


def _added_in_time(
    ledger: counts.Ledger, tree: Tree, prover: Prover, deadline: Deadline
) -> counts.Ledger:
    """The leaves that there is no time for become open ones, in the tree itself."""
    places = [k for k, node in enumerate(tree.nodes) if not isinstance(node, int) or node <= 0]
    own = list(leaves(tree.nodes, tree.judge.network))
    for step in _steps(own):
        progress.report("counting the errors", deadline.share_used)
        try:
            with _until(prover, deadline):
                deadline.poll()
                ledger = _with_leaves(ledger, tree, [own[k] for k in step])
        except GaveUp:
            for k in step:
                tree.nodes[places[k]] = OPEN
            ledger = _with_leaves(ledger, tree, [(own[k][0], OPEN) for k in step])
    return ledger


def _with_leaves(
    ledger: counts.Ledger, tree: Tree, some_leaves: list[tuple[Signs, Leaf]]
) -> counts.Ledger:
    ledger = copy(ledger)
    for batch in counts.batches(tree.judge, some_leaves, tree.output):
        ledger.add(batch, tree.output)
    return ledger


@contextmanager
def _until(prover: Prover, deadline: Deadline) -> Iterator[None]:
    """The checker's heartbeat polls the prover's deadline."""
    earlier, prover.deadline = prover.deadline, deadline
    try:
        yield
    finally:
        prover.deadline = earlier


def _steps(some_leaves: list[tuple[Signs, Leaf]]) -> Iterator[list[int]]:
    """Their places: bounds before listings, large faces first, and a large listing alone."""
    free = [len(face) - int(np.count_nonzero(face)) for face, _ in some_leaves]
    bounded, listed, alone = list[int](), list[int](), list[int]()
    for k in sorted(range(len(free)), key=lambda k: -free[k]):
        if some_leaves[k][1] != LIST:
            bounded.append(k)
        else:
            (alone if free[k] > _FEW_FREE else listed).append(k)
    for together, fewest in ((bounded, _FEWEST_BOUNDED), (listed, _FEWEST_LISTED)):
        size = max(len(together) // _STEPS + 1, fewest)
        yield from (together[first : first + size] for first in range(0, len(together), size))
    yield from ([k] for k in alone)


def _totals(prover: Prover) -> list[int]:
    """The inputs with a target: for each answer, and last for any."""
    network, target = prover.network, prover.target
    answers = 1 if network.readout == "class" else network.outputs
    return [target.inputs_with_target(output) for output in (*range(answers), None)]


def _unknown(prover: Prover) -> Errors:
    *by_output, of = _totals(prover)
    no_faces = np.zeros((0, prover.target.n), np.int8)
    return Errors(0, of, of, tuple(Count(0, each, each) for each in by_output), no_faces, ())


def _errors(prover: Prover, ledger: counts.Ledger) -> Errors:
    pairs = zip(ledger.bounds(), _totals(prover), strict=True)
    *by_output, total = (Count(lower, min(upper, of), of) for (lower, upper), of in pairs)
    faces = _disjoint_faces(prover.judge, ledger)
    sizes = np.ones(len(faces), object)
    is_larger = ~faces.all(axis=1)
    sizes[is_larger] = sizes_of(prover.judge.domain, faces[is_larger])
    stated = prover.attested(Proof("undecided"))
    return Errors(
        total.lower,
        total.upper,
        total.of,
        tuple(by_output),
        faces[sizes > 0],
        tuple(sizes[sizes > 0]),
        stated.certificate,
        stated.statement,
    )


def _disjoint_faces(judge: Judge, ledger: counts.Ledger) -> Signs:
    """Faces of the domain that are wrong throughout. Those of a slab are wrong only within it."""
    faces = [np.zeros((0, judge.domain.n), np.int8)]
    if ledger.may_count_twice:
        corners = ledger.distinct()
        return faces[0] if corners is None else corners
    for batch in ledger.kept:
        if batch.are_corners or batch.domain is judge.domain:
            faces.append(batch.wrong)
        elif ledger.wrong[-1] <= ledger.most_kept:
            faces += batch.wrong_corners()
    return np.vstack(faces)
