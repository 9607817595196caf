"""At how many inputs a network is wrong.

The leaves of a tree are disjoint, and cover the domain. On each, an answer is shown to be right
everywhere, or wrong everywhere, or it is left open. The wrong inputs number at least those that
are shown, and at most those and the open ones.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cubecut.proofs.checker.arithmetic.integers import Array, Flags
from cubecut.proofs.checker.fields import Json
from cubecut.proofs.checker.networks.branching import Leaf, judged, leaves, trees_in
from cubecut.proofs.checker.networks.domain import MAX_ENTRIES, Domain, keys_of
from cubecut.proofs.checker.networks.judge import Judge, Rulings
from cubecut.proofs.checker.networks.listing import Listed, gathered
from cubecut.proofs.checker.networks.sizes import sizes_of

MOST_KEPT = 1 << 20


class Outcomes(NamedTuple):
    """For each place: a column for each answer, and a last one for all answers at once."""

    is_wrong: Flags
    is_open: Flags


def outcomes(judge: Judge, rulings: Rulings, places: Array, are_corners: bool = False) -> Outcomes:
    """At corners, or on faces. Classes give one answer, which any of their margins can spoil."""
    holds, fails = rulings.holds, rulings.fails
    if judge.network.readout == "class":
        holds = np.asarray(holds.all(axis=1, keepdims=True))
        fails = np.asarray(fails.any(axis=1, keepdims=True))
    if fails.any():
        fails = fails & may_count_as_wrong(judge, places, are_corners)[:, None]
    holds = np.hstack([holds, holds.all(axis=1, keepdims=True)])
    fails = np.hstack([fails, fails.any(axis=1, keepdims=True)])
    return Outcomes(is_wrong=fails, is_open=~holds & ~fails)


def may_count_as_wrong(judge: Judge, places: Array, are_corners: bool = False) -> Flags:
    """Is a margin that fails on such a place one that each of its corners asks for?

    A face may hold corners without a target. And the tree of one class asks for that class
    wherever it may be the target, also beside others.
    """
    is_given = np.ones(len(places), bool)
    if not are_corners:
        is_given = judge.target.is_given_on(judge.domain, places)
    if judge.network.readout != "class":
        return is_given
    ones, zeros = judge.target.at(places) if are_corners else judge.targets_on(places)
    return np.asarray(is_given & ~(ones & zeros).any(axis=1))


@dataclass(frozen=True)
class Batch:
    """Corners or faces of a `domain`. Only those are here that are not right in every answer."""

    domain: Domain
    places: Array
    outcomes: Outcomes
    are_corners: bool

    @property
    def wrong(self) -> Array:
        return np.asarray(self.places[self.outcomes.is_wrong[:, -1]])

    def wrong_corners(self) -> Iterator[Array]:
        if self.are_corners:
            return iter([self.wrong])
        return gathered(part for face in self.wrong for part in self.domain.corners(face))

    def counts(self, flags: Flags) -> Array:
        """For each column, the corners at which it is set."""
        if self.are_corners:
            return np.asarray(flags.sum(axis=0).astype(object))
        rows = flags.any(axis=1)
        return np.asarray(sizes_of(self.domain, self.places[rows]) @ flags[rows].astype(object))


def batches(
    judge: Judge, some_leaves: Iterable[tuple[Array, Leaf]], output: int | None
) -> Iterator[Batch]:
    for each in judged(judge, some_leaves, output):
        rows = np.flatnonzero(~each.rulings.holds.all(axis=1))
        if not len(rows):
            continue
        are_corners = isinstance(each, Listed)
        places = each.corners(rows) if isinstance(each, Listed) else each.faces[rows]
        rulings = Rulings(each.rulings.holds[rows], each.rulings.fails[rows])
        found = outcomes(judge, rulings, places, are_corners)
        yield Batch(judge.domain, places, found, are_corners)


class Ledger:
    """Adds up the batches of one proof, which has one tree for all outputs, or one for each."""

    def __init__(self, judge: Judge) -> None:
        self.has_classes = judge.network.readout == "class"
        answers = 1 if self.has_classes else judge.network.widths[-1]
        self.wrong, self.open = np.zeros((2, answers + 1), object)
        self.size: int = sizes_of(judge.domain, judge.domain.whole[None])[0]
        self.wrong_outputs: frozenset[int | None] = frozenset()
        """Those whose trees have shown a wrong input."""
        self.kept: tuple[Batch, ...] = ()
        self._room = self.most_kept = min(MOST_KEPT, MAX_ENTRIES // judge.domain.n)

    def add(self, batch: Batch, output: int | None) -> None:
        """It changes no array in place, so a shallow copy stays as it was."""
        wrong, left_open = map(batch.counts, batch.outcomes)
        self.wrong = self.wrong + wrong
        self.open = self.open + left_open
        if not wrong[-1]:
            return
        self.wrong_outputs |= {output}
        self._room -= len(batch.places)
        if self._room >= 0:
            self.kept += (batch,)

    @property
    def may_count_twice(self) -> bool:
        """An input may be wrong in the trees of two heads. It has one class, and so one tree."""
        return len(self.wrong_outputs) > 1 and not self.has_classes

    def distinct(self) -> Array | None:
        """The corners that are shown wrong, each once; None if they are too many to list."""
        if self.wrong[-1] > self.most_kept or self._room < 0:
            return None
        corners = np.vstack([part for batch in self.kept for part in batch.wrong_corners()])
        return np.asarray(corners[np.unique(keys_of(corners), return_index=True)[1]])

    def bounds(self) -> list[list[int]]:
        """The least and the most: for each answer, and last for the inputs with any wrong one."""
        lower, upper = self.wrong.copy(), self.wrong + self.open
        if self.may_count_twice:
            corners = self.distinct()
            if corners is None:
                lower[-1] = max(lower[:-1])
            else:
                lower[-1] = len(corners)
                upper[-1] = len(corners) + self.open[-1]
        return [[low, min(high, self.size)] for low, high in zip(lower, upper, strict=True)]


def added_up(judge: Judge, evidence: Json) -> Ledger:
    ledger = Ledger(judge)
    for tree in trees_in(judge, evidence):
        for batch in batches(tree.judge, leaves(tree.nodes, judge.network), tree.output):
            ledger.add(batch, tree.output)
    return ledger
