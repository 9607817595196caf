"""Holds a network against its target, at corners and over faces.

`rulings` has the rule that accepts, and `effort` chooses the bits. This loop joins the two.
It starts with few bits, which is fast, and turns to more where those leave a margin in doubt. The
last try has enough bits to round nothing, so it decides ties, unless a value is irrational.
"""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from cubecut.proofs.checker.arithmetic.blocks import as_slice
from cubecut.proofs.checker.arithmetic.enclosures import Enclosure
from cubecut.proofs.checker.arithmetic.functions import TooCoarse
from cubecut.proofs.checker.arithmetic.integers import Array, Flags
from cubecut.proofs.checker.networks.bulk import Evaluator
from cubecut.proofs.checker.networks.demands import Demands
from cubecut.proofs.checker.networks.domain import Domain
from cubecut.proofs.checker.networks.effort import Effort, Planner, Rows
from cubecut.proofs.checker.networks.evaluation import Noise
from cubecut.proofs.checker.networks.faces import FaceBounds
from cubecut.proofs.checker.networks.network import Network
from cubecut.proofs.checker.networks.rulings import margins_over, ruled
from cubecut.proofs.checker.networks.squares import Hints
from cubecut.proofs.checker.networks.target import Target


@dataclass
class Rulings:
    """For each corner or face, and each margin: does it hold for certain, or fail for certain?

    `margin` is a lower bound on all that hold; None if none was asked for.
    """

    holds: Flags
    fails: Flags
    margin: Fraction | None = None


Attempt = Callable[[Array, Demands, Array, int], Enclosure]
"""From corners or faces, their demands, some columns of those, and the bits, to the margins."""


class Judge:
    """With `noise`, all that it finds holds however far the sums are off within that."""

    def __init__(
        self, network: Network, target: Target, domain: Domain, noise: Noise | None = None
    ) -> None:
        target.require_fits(network)
        self.network, self.target, self.domain = network, target, domain
        self.evaluator = Evaluator(network, domain.heartbeat, noise)
        self.layers = self.evaluator.layers
        self.planner = Planner(network, self.evaluator.is_noisy)
        self.is_its_own_target = noise is None and target.is_met_by(network)

    @property
    def bits(self) -> tuple[int, ...]:
        """Those of each try."""
        return self.planner.tries

    def within(self, form: Array, least: int | None, most: int | None) -> "Judge":
        """For the part of the domain that meets one more condition."""
        narrower = copy(self)
        narrower.domain = self.domain.within(form, least, most)
        return narrower

    def targets_on(self, faces: Array) -> tuple[Flags, Flags]:
        """May each be 1, and may it be 0? A face that misses the domain has none."""
        ones, zeros = self.target.on(self.domain, faces)
        may_meet = self.domain.may_meet(faces)[:, None]
        return ones & may_meet, zeros & may_meet

    def at(self, corners: Array, output: int | None = None) -> Rulings:
        """For corners of the domain. With an `output`, from 0, only its targets count."""

        def attempt(corners: Array, demands: Demands, columns: Array, bits: int) -> Enclosure:
            margins = demands.margins(self.evaluator.outputs(corners, bits))
            return margins if len(columns) == margins.shape[1] else margins.columns(columns)

        effort = self.planner.at(len(corners))
        return self._tried(corners, self.target.at(corners), output, attempt, effort)

    def over(self, faces: Array, output: int | None = None, hints: Hints | None = None) -> Rulings:
        """By bounds. `hints` are for a single face."""

        def attempt(faces: Array, demands: Demands, columns: Array, bits: int) -> Enclosure:
            bounds = FaceBounds(self.layers(bits), self.domain, faces, self.network.inputs)
            return margins_over(bounds, demands, columns, hints, bits)

        effort = self.planner.over(len(self.domain.forms) > 0, output is not None)
        return self._tried(faces, self.targets_on(faces), output, attempt, effort)

    def _tried(
        self,
        places: Array,
        targets: tuple[Flags, Flags],
        output: int | None,
        attempt: Attempt,
        effort: Effort,
    ) -> Rulings:
        """At first only what is not asked holds. Each try takes the places that are still open."""
        ones, zeros = map(np.asfortranarray, targets)
        every = Demands(self.network, ones, zeros, output)
        found = Rulings(holds=~every.is_asked, fails=np.zeros_like(every.is_asked))
        is_open = np.asarray(every.is_asked.any(axis=1) & ~every.is_mixed.any(axis=1))
        for bits in effort.tries:
            room = 0 if bits == effort.tries[-1] else effort.room
            for rows in effort.batches(self.network, bits, is_open):
                demands = Demands(self.network, ones[rows], zeros[rows], output)
                columns = np.flatnonzero(demands.is_asked.any(axis=0))
                try:
                    margins = attempt(places[rows], demands, columns, bits)
                except TooCoarse:
                    continue
                is_open[rows] = _record(found, rows, columns, demands, margins, room)
        return found


def _record(
    found: Rulings, rows: Rows, columns: Array, demands: Demands, margins: Enclosure, room: int
) -> Flags:
    """Note the rows that these margins settle, and tell which remain open.

    A lack of `room` can keep a margin that holds for a later try. It never makes one hold.
    """
    holds, fails = ruled(margins, demands, columns)
    low, is_asked = margins.low.array, demands.is_asked[:, as_slice(columns)]
    has_room = ~is_asked | (low >= margins.radius.times(room).array)
    is_settled = np.asarray(((holds & has_room) | fails).all(axis=1))
    is_final = is_settled[:, None] | (room == 0)
    # A later try sees only the columns that its own batch asks for, so the others must stay true.
    entries = (rows, as_slice(columns)) if isinstance(rows, slice) else np.ix_(rows, columns)
    found.holds[entries] = ~is_asked | (holds & is_final)
    found.fails[entries] = fails
    is_counted = is_asked & holds & is_final
    if is_counted.any():
        least = int(low.min(where=is_counted, initial=margins.low.bound)) * margins.unit
        found.margin = least if found.margin is None else min(found.margin, least)
    return ~is_settled
