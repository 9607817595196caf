"""Proposes a few conditions that hold many of some chosen inputs, and few of the others.

It is sequential covering, as in rule learners: a condition grows by its best clause, and the next
one is grown for the inputs that are left. It works on samples, and counts nothing exactly.
"""

from collections.abc import Iterator
from copy import copy
from math import log

import numpy as np

from cubecut.exact.geometry.cube import Flags
from cubecut.numeric.describing.quantities import Among, Clause, FixedInput, Inputs, Integers, Terms

_MOST_CONDITIONS, _MOST_CLAUSES, _MOST_IN_A_SET, _MOST_ENDS = 3, 12, 6, 16
_FREE_CLAUSES, _NEARLY_ALL = 4, 0.99
"""After so many clauses, a further one must hold nearly all that the others do."""
_LEAST_LIFT, _LEAST_SHARE, _LEAST_GAIN = 1.5, 0.1, 1.05
_EVIDENCE_FOR_A_CLAUSE = 6
"""A log-likelihood ratio. The best of some hundred clauses reaches less than this by chance."""
_TELLING_SHARE, _TELLING_CHANCE = 0.85, 0.01
"""A clause that all share is told if few enough others meet it, and it is unlikely to be chance."""


class Background:
    """A sample of the domain, narrowed to some clauses. They leave `share` of the domain."""

    def __init__(self, inputs: Inputs, terms: Terms, *, is_cube: bool) -> None:
        self.inputs, self.terms, self.is_cube = inputs, terms, is_cube
        self.is_kept, self.share = np.ones(len(inputs.corners), bool), 1.0

    def share_of(self, count: Integers | int) -> np.typing.NDArray[np.float64]:
        """Of those that are kept. It is never 0, and is 1 once the sample is used up."""
        return np.asarray((count + 0.5) / (self.is_kept.sum() + 0.5))

    def within(self, clause: Clause) -> "Background":
        narrower, is_kept = copy(self), self.is_kept & clause.holds(self.inputs)
        narrower.share *= float(self.share_of(int(is_kept.sum())))
        if self.is_cube and isinstance(clause, FixedInput):  # setting it keeps the sample large
            corners = self.inputs.corners.copy()
            corners[:, clause.place] = clause.sign
            narrower.inputs = Inputs(corners, self.terms)
        else:
            narrower.is_kept = is_kept
        return narrower


def shared_clauses(chosen: Inputs, others: Background) -> tuple[list[Clause], Background]:
    """What all the chosen inputs meet, less what follows from the rest, and who else meets it."""
    terms, first, shared = others.terms, chosen.corners[0], list[Clause]()
    bits = terms.bits[(chosen.corners == first).all(axis=0)[terms.bits]].tolist()
    if others.is_cube:
        shared = [FixedInput(j, int(first[j])) for j in bits]
        corners = others.inputs.corners.copy()
        corners[:, bits] = first[bits]
        others = Background(Inputs(corners, terms), terms, is_cube=True)
    waiting: list[Clause] = [] if others.is_cube else [FixedInput(j, int(first[j])) for j in bits]
    for place, (quantity, own) in enumerate(zip(terms.quantities, chosen.values, strict=True)):
        values = np.unique(own).tolist()
        if quantity.is_token and len(values) <= _MOST_IN_A_SET:
            waiting.append(Among(place, tuple(values)))
        else:
            waiting.append(Among(place, range(values[0], values[-1] + 1)))
    # Single values go first, or else the sample could be used up before their turn.
    waiting.sort(key=lambda clause: isinstance(clause, Among) and len(clause.values) > 1)
    for clause in waiting:
        narrower = others.within(clause)
        is_a_token = isinstance(clause, Among) and terms.quantities[clause.place].is_token
        is_fixed = is_a_token and isinstance(clause, Among) and len(clause.values) == 1
        share = narrower.share / others.share
        if is_fixed or (share <= _TELLING_SHARE and share ** len(chosen.corners) < _TELLING_CHANCE):
            shared.append(clause)
            others = narrower
    return shared, others


def covering_conditions(chosen: Inputs, others: Background) -> Iterator[list[Clause]]:
    is_left = np.ones(len(chosen.corners), bool)
    for _ in range(_MOST_CONDITIONS):
        clauses, is_held, share = _grown(chosen, is_left, others)
        held = int(is_held.sum())
        if held < max(_LEAST_SHARE * len(is_left), _LEAST_LIFT * share * is_left.sum(), 1):
            return
        if held * log(held / is_left.sum() / share) < _EVIDENCE_FOR_A_CLAUSE * len(clauses):
            return
        yield clauses
        is_left = is_left & ~is_held
        if not is_left.any():
            return


def _grown(chosen: Inputs, is_left: Flags, others: Background) -> tuple[list[Clause], Flags, float]:
    """A condition, which of the inputs that are left it holds, and its share of the others."""
    clauses, is_held, narrowed, best = list[Clause](), is_left, others, 0.0
    for length in range(_MOST_CLAUSES):
        least_held = _NEARLY_ALL * is_held.sum() if length >= _FREE_CLAUSES else 0
        so_far, top, choice = narrowed.share / others.share, _LEAST_GAIN * best, None
        for clause, held, kept in _candidates(chosen, is_held, narrowed):
            worth = _worth(held / is_left.sum(), so_far * float(narrowed.share_of(kept)))
            if worth > top and held >= least_held:
                top, choice = worth, clause
        if choice is None:
            break
        clauses.append(choice)
        is_held, narrowed, best = is_held & choice.holds(chosen), narrowed.within(choice), top
    return clauses, is_held, narrowed.share / others.share


def _worth(held: float, share: float) -> float:
    """Information gain, with more weight on holding many of the chosen."""
    return held**2 * log(held / share) if held else 0.0


def _candidates(
    chosen: Inputs, is_held: Flags, others: Background
) -> Iterator[tuple[Clause, int, int]]:
    """Each with how many of the chosen meet it, and how many of the others."""
    terms, total, kept = others.terms, int(is_held.sum()), int(others.is_kept.sum())
    ones = (chosen.corners[is_held] > 0).sum(axis=0)[terms.bits]
    other_ones = (others.inputs.corners[others.is_kept] > 0).sum(axis=0)[terms.bits]
    for j, own, other in zip(terms.bits.tolist(), ones.tolist(), other_ones.tolist(), strict=True):
        yield FixedInput(j, 1), own, other
        yield FixedInput(j, -1), total - own, kept - other
    for place, quantity in enumerate(terms.quantities):
        mine = np.sort(chosen.values[place][is_held])
        theirs = np.sort(others.inputs.values[place][others.is_kept])
        ends = np.unique(mine[np.linspace(0, total - 1, _MOST_ENDS).astype(int)]).tolist()
        # Of equally good ranges the first wins, so those with an open end come first.
        lows, highs = [quantity.least, *ends], [quantity.most, *reversed(ends)]
        below = [np.searchsorted(each, lows).tolist() for each in (mine, theirs)]
        up_to = [np.searchsorted(each, highs, "right").tolist() for each in (mine, theirs)]
        for i, low in enumerate(lows):
            for j, high in enumerate(highs):
                if low <= high:
                    counts = up_to[0][j] - below[0][i], up_to[1][j] - below[1][i]
                    yield Among(place, range(low, high + 1)), *counts
        if quantity.is_token:
            common = np.argsort(-np.bincount(mine), kind="stable")[:_MOST_IN_A_SET].tolist()
            for size in range(2, len(common) + 1):
                values = tuple(sorted(common[:size]))
                counts = int(np.isin(mine, values).sum()), int(np.isin(theirs, values).sum())
                yield Among(place, values), *counts
