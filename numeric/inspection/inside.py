"""An inspection of one claim about the inside of a network."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

import numpy as np

from cubecut.exact import Network, Plane
from cubecut.exact.domains import Domain
from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.geometry.numbers import Exact
from cubecut.exact.models.reading import Reading, flags
from cubecut.exact.network_proofs.inside.places import InsideProver, Place
from cubecut.exact.network_proofs.model_runs import require_no_misreading
from cubecut.exact.network_proofs.prover import Proof
from cubecut.exact.network_proofs.scores import first_sample
from cubecut.exact.targets.target import Target
from cubecut.numeric.inspection import errors
from cubecut.numeric.inspection.request import Request
from cubecut.numeric.inspection.result import Inspection, Score, Scores
from cubecut.numeric.inspection.schedule import COUNT, VERDICT_SHARE, Section, stored, through
from cubecut.numeric.inspection.separability import separability_of
from cubecut.numeric.inspection.verdict import with_scores
from cubecut.runtime.compiled import one_thread
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import BadInput, GaveUp

_SHARE_FOR_ANOTHER_READING = 0.3
_WHERE = Section("where", 0.5, errors.with_where, "where it fails")


class Swap(NamedTuple):
    """What an interchange takes from the second input: some `units`, from 1, or the component
    along a direction `w` of whole numbers. Both inputs are from the `domain`."""

    domain: Domain
    units: tuple[int, ...] = ()
    w: tuple[Exact, ...] = ()

    def stated_at(self, place: Place) -> dict[str, Any]:
        part = {"w": list(self.w)} if self.w else {"units": list(self.units)}
        return place.stating("interchange", **part)

    def projection(self, width: int) -> Floats:
        """On what it takes, in doubles."""
        if not self.w:
            return np.diag(np.isin(np.arange(1, width + 1), self.units).astype(float))
        largest = max(*self.w, -min(self.w))
        w = np.array([float(weight / largest) for weight in self.w])
        return np.asarray(np.outer(w, w) / (w @ w))


@dataclass(frozen=True)
class InsideClaim:
    """That a `unit` of the place, from 1, is on just where the target is 1; that a `swap` makes
    the network answer as the target does; or else that some direction there parts the target."""

    place: Place
    unit: int | None = None
    swap: Swap | None = None

    @property
    def is_about_a_direction(self) -> bool:
        return self.unit is None and self.swap is None

    def __str__(self) -> str:
        if self.swap:
            return f"an interchange in {self.place.name}"
        if self.unit:
            return f"unit {self.unit} of {self.place.name}"
        return f"a direction in {self.place.name}"

    def prover(self, target: Target, deadline: Deadline, notes: Sequence[str]) -> InsideProver:
        place, swap = self.place, self.swap
        if swap is None:
            return InsideProver(
                place, place.stating("unit", unit=self.unit), target, deadline, notes
            )
        return InsideProver(place, swap.stated_at(place), target, deadline, notes, swap.domain)

    def of(self, network: Network) -> "InsideClaim":
        """The same, in another reading of the model."""
        return replace(self, place=replace(self.place, network=network))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class InsideInspection(Inspection):
    """Its `proof`, `errors` and `where` are those of the `claim`. It has no other sections, but
    for a direction `separability`. An interchange's inputs are pairs, the first input first."""

    claim: InsideClaim

    @property
    def direction(self) -> Plane | None:
        """Over the layer's values. It is above 0 just where the concept holds."""
        return None if self.separability is None else self.separability.plane

    def __repr__(self) -> str:
        verdict = "" if self.proof is None else f", {self.proof.verdict}"
        return f"Inspection({self.claim} of {self.network.name} on {self.target.name}{verdict})"


Restate = Callable[[], Iterator[tuple[dict[str, Any], dict[str, Any], Network, Target]]]
"""Other readings: the defaults, what replaces them, and the network and target that follow."""


@one_thread()
@np.errstate(all="ignore")
def inspect_claim(
    reading: Reading, target: Target, claim: InsideClaim, deadline: Deadline, others: Restate
) -> InsideInspection:
    """For a reading whose coding is settled. A refutation must not rest on a default."""
    _require_faithful(reading, target, claim)
    notes = [f"The target was given as {target.name}.", *reading.remarks]
    found = _verdict(Request(reading, target), claim, deadline.share(VERDICT_SHARE), notes)
    if found.proof is not None and found.proof.verdict == "refuted":
        _require_none_holds(claim, others, deadline.share(_SHARE_FOR_ANOTHER_READING))
    if found.errors:
        found = through([COUNT] if claim.swap else [COUNT, _WHERE], found, deadline)
    found = stored(replace(found, request=Request(reading, target), units=()))
    parts = {each.name: getattr(found, each.name) for each in fields(Inspection)}
    return InsideInspection(**parts, claim=claim)


def _require_faithful(reading: Reading, target: Target, claim: InsideClaim) -> None:
    """A run of the model shows its outputs alone, so it cannot vouch for code that was not read."""
    if reading.unread:
        raise BadInput(f"{reading.unread} were not read, and may change its inside; remove them")
    if claim.swap and reading.run:
        pairs = target.sample(64, np.random.default_rng(0))
        reading.run(reading.network.coding.rows(pairs.reshape(-1, reading.network.n)))
    elif not claim.swap:
        require_no_misreading(reading, target)


def _verdict(
    request: Request, claim: InsideClaim, deadline: Deadline, notes: Sequence[str] = ()
) -> Inspection:
    """Unless it is about a direction, that on the network which is built for the claim."""
    target = request.target
    none = Score(target.name, 0, 0)
    unscored = Inspection(request, Scores("sampled", (), none, none, None, None, None), ())
    if claim.is_about_a_direction:
        found = separability_of(claim.place, target, deadline, notes)
        return replace(unscored, proof=found.proof, separability=found)
    try:
        prover = claim.prover(target, deadline, notes)
    except GaveUp as reason:  # the network for an interchange grows with the square of the width
        return replace(unscored, proof=Proof("undecided", reason=str(reason)))
    proof = prover.decide(first_sample(prover.network, target))
    return with_scores(Request(Reading(prover.network), target), prover, proof)


def _require_none_holds(claim: InsideClaim, others: Restate, deadline: Deadline) -> None:
    for own, other, network, target in others():
        if _verdict(Request(Reading(network), target), claim.of(network), deadline).proof:
            raise BadInput(
                f"the claim is proved with {flags(other)}, and false with the default, "
                f"{flags(own)}; give the one that you mean"
            )
