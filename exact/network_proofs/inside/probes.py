"""A linear probe with a proof: fit a plane, ask the prover for a counterexample, and fit again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from cubecut.exact.geometry.arrays import Floats, Signs
from cubecut.exact.geometry.plane import Plane
from cubecut.exact.linear.separation import Inseparable
from cubecut.exact.linear.widest import Widest, rounded, widest
from cubecut.exact.network_proofs.inside.balances import balanced
from cubecut.exact.network_proofs.inside.places import InsideProver, Place
from cubecut.exact.network_proofs.prover import Proof
from cubecut.exact.targets.target import Target
from cubecut.runtime import progress
from cubecut.runtime.compiled import one_thread
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import GaveUp

_VALUES_IN_A_POOL, _LARGEST_POOL, _SMALLEST_POOL = 1 << 21, 1 << 14, 1024
_WALKS, _NEIGHBOURS_AT_ONCE = 16, 1 << 22
_WORTH_A_NEW_FIT = 0.7
"""An input that keeps less than this share of the margin is fitted before a proof is sought."""


@dataclass(frozen=True)
class Probe:
    """A `plane` that the `proof` has shown to part the targets, or `corners` that no plane parts.

    Every value may move by less than `margin`. The `witness` has a weight for each of the corners.
    """

    proof: Proof
    plane: Plane | None = None
    margin: Fraction | None = None
    corners: Signs | None = None
    witness: Inseparable | None = None


@one_thread()
@np.errstate(all="ignore")
def probed(place: Place, target: Target, deadline: Deadline, notes: Sequence[str] = ()) -> Probe:
    """For a target on corners, with one output."""
    if not place.network.is_provable:
        return Probe(Proof("undecided", reason=place.network.why_unprovable))
    try:
        return _fitted_and_proved(_Pool(place, target), deadline, notes)
    except GaveUp as reason:
        return Probe(Proof("undecided", reason=str(reason)))


class _Pool:
    """The corners that a plane is fitted to, with their values and their targets."""

    def __init__(self, place: Place, target: Target) -> None:
        self.place, self.target = place, target
        count = min(max(_VALUES_IN_A_POOL // (place.width + 1), _SMALLEST_POOL), _LARGEST_POOL)
        self.is_whole = target.inputs_with_target(None) <= count
        corners = (
            target.corners() if self.is_whole else target.sample(count, np.random.default_rng(0))
        )
        self.corners, self.values = corners, self._values_at(corners)
        self.on = target.at(corners)[:, 0] > 0

    def _values_at(self, corners: Signs) -> Floats:
        return self.place.at(self.place.network.coding.rows(corners))

    def has(self, corner: Signs) -> bool:
        return bool((self.corners == corner).all(axis=1).any())

    def add(self, corners: Signs) -> None:
        self.corners = np.vstack([self.corners, corners])
        self.values = np.vstack([self.values, self._values_at(corners)])
        self.on = np.append(self.on, self.target.at(corners)[:, 0] > 0)

    def margins(self, corners: Signs, fit: Widest) -> Floats:
        """Infinite where there is no target."""
        wanted = self.target.at(corners)[:, 0]
        return np.where(wanted == 0, np.inf, wanted * (self._values_at(corners) @ fit.w + fit.b))

    def worse_corners(self, fit: Widest, deadline: Deadline) -> Signs:
        """From its worst and newest corners, flip one input at a time while the margin falls."""
        own = np.where(self.on, 1, -1) * (self.values @ fit.w + fit.b)
        n = self.target.n
        count = max(min(_WALKS, _NEIGHBOURS_AT_ONCE // n**2), 1)
        starts = [*own.argsort()[:count], len(own) - 1]
        corners, margins = self.corners[starts], own[starts]
        flips = 1 - 2 * np.eye(n, dtype=np.int8)
        for _ in deadline.polling(range(n)):
            neighbours = corners[:, None] * flips
            found = self.margins(neighbours.reshape(-1, n), fit).reshape(len(corners), n)
            rows = np.flatnonzero(found.min(axis=1) < margins)
            if not len(rows):
                break
            corners[rows] = neighbours[rows, found[rows].argmin(axis=1)]
            margins[rows] = found[rows].min(axis=1)
        return np.unique(corners[margins < _WORTH_A_NEW_FIT * own.min()], axis=0)


def _fitted_and_proved(pool: _Pool, deadline: Deadline, notes: Sequence[str]) -> Probe:
    place, target, fit = pool.place, pool.target, None
    while True:
        progress.report(f"fitting a direction to {len(pool.corners)} inputs", deadline.share_used)
        fit = widest(pool.values, pool.on, deadline, fit)
        if not fit.is_apart:
            prover = InsideProver(place, place.stating("values"), target, deadline, notes)
            proof, witness = balanced(prover, pool.corners[fit.rows], fit.weights)
            return Probe(proof, corners=pool.corners[fit.rows], witness=witness)
        if not pool.is_whole and len(worse := pool.worse_corners(fit, deadline)):
            pool.add(worse)
            continue
        plane = rounded(fit, pool.values, pool.on)
        inside = place.stating("direction", w=list(map(int, plane.w)), b=int(plane.b))
        proof = InsideProver(place, inside, target, deadline, notes).decide()
        if proof.counterexample is None:
            return _of_a_proof(proof, plane)
        corner = np.array(proof.counterexample, np.int8)
        if pool.has(corner):
            raise GaveUp("the two targets' values are too close for a fit in doubles")
        pool.add(corner[None])


def _of_a_proof(proof: Proof, plane: Plane) -> Probe:
    if not proof:
        return Probe(
            replace(proof, reason=f"a direction fits all inputs tried, but {proof.reason}")
        )
    has_margin = proof.margin is not None and plane.weight
    return Probe(proof, plane, (proof.margin or 0) / Fraction(plane.weight) if has_margin else None)
