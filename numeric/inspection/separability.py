"""Does a plane in the values of a layer part a target?"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np

from cubecut import exact
from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.linear.separation import Inseparable, Separation
from cubecut.exact.network_proofs.inside.places import Place
from cubecut.exact.network_proofs.inside.probes import probed
from cubecut.exact.network_proofs.prover import Proof
from cubecut.exact.targets.target import Target
from cubecut.numeric.inspection.hidden_space import Margins
from cubecut.numeric.runs.curves import evenly_spaced
from cubecut.numeric.runs.run import Run
from cubecut.numeric.training.layout import parameters_of
from cubecut.runtime import progress
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import BadInput, GaveUp

_MARGIN_WORK = 2_000_000
Side = tuple[tuple[int, Fraction], ...]


@dataclass(frozen=True, repr=False)
class Separability:
    """Either a `plane` over the hidden values that parts the classes, or a witness against any.

    Every hidden value may move by less than `margin`, and all inputs stay on their sides. The
    witness gives rows of `X` of each class, with weights that add up to 1 on either side, whose
    weighted hidden values are equal; if those are irrational, under weights very near these.
    `X` has the target's rows, or if those cannot be listed just the witness.

    On corners, `proof` has the verdict for the exact values, and its certificate. On points it is
    None, and the answer is exact for the values as doubles.
    """

    plane: exact.Plane | None
    margin: Fraction | None
    witness_ones: Side = ()
    witness_zeros: Side = ()
    X: Floats | None = field(default=None, compare=False)
    proof: Proof | None = field(default=None, compare=False)

    def __bool__(self) -> bool:
        return self.plane is not None

    @property
    def is_decided(self) -> bool:
        return bool(self or self.witness_ones)

    def to_json(self) -> dict[str, Any]:
        witness = {"ones": self._side(self.witness_ones), "zeros": self._side(self.witness_zeros)}
        return {
            "separable": bool(self) if self.is_decided else None,
            "margin": self.margin and float(self.margin),
            "plane": self.plane and self.plane.to_json(),
            "witness": witness if self.witness_ones else None,
        }

    def _side(self, side: Side) -> list[dict[str, Any]]:
        return [
            {"row": row, "weight": str(weight), "input": self.X[row].tolist()}
            for row, weight in side
            if self.X is not None
        ]

    def __str__(self) -> str:
        if self:
            margin = f", by a margin of {float(self.margin):.3g}" if self.margin else ""
            return f"linearly separable{margin}"
        if self.proof is not None and not self.is_decided:
            return f"of undecided separability, as {self.proof.reason}"
        count = len(self.witness_ones + self.witness_zeros)
        return f"not linearly separable, as {count} of the samples prove"

    def __repr__(self) -> str:
        return f"Separability({self})"


def separability_of(
    place: Place, target: Target, deadline: Deadline, notes: Sequence[str] = ()
) -> Separability:
    """For a network whose coding is settled, if the target is on corners."""
    _require_one_output(target)
    if not target.is_on_corners:
        return in_doubles(place, target, deadline)
    probe = probed(place, target, deadline, notes)
    if probe.witness is None or probe.corners is None:
        return Separability(probe.plane, probe.margin, proof=probe.proof)
    X = place.network.coding.rows(probe.corners)
    rows = list(range(len(X)))
    if target.is_listable:
        every = target.in_coding(place.network.coding).X
        rows, X = [int((every == x).all(axis=1).argmax()) for x in X], every
    return Separability(None, None, *_sides(probe.witness, rows), X, probe.proof)


def _require_one_output(target: Target) -> None:
    if len(target.names) > 1:
        raise BadInput(f"separability is for one output, and {target.name} has {len(target.names)}")


def in_doubles(place: Place, target: Target, deadline: Deadline) -> Separability:
    """At the target's rows, with the largest margin that there is."""
    _require_one_output(target)
    X, wanted = target.in_coding(place.network.inputs).arrays()
    mantissas, exponents = np.frexp(place.at(X))
    shift = 53 - int(exponents.min(initial=0))
    whole = (mantissas * 2.0**53).astype(np.int64).astype(object)
    integers = whole << (exponents + shift - 53).astype(object)
    found = Separation(integers, wanted[:, 0] > 0, deadline=deadline).least_real_plane()
    if isinstance(found, Inseparable):
        return Separability(None, None, *_sides(found, range(len(X))), X)
    plane = exact.Plane([weight * (1 << shift) for weight in found.w], found.b)
    return Separability(plane.with_integers(), Fraction(1, plane.weight) if plane.weight else None)


def _sides(witness: Inseparable, rows: Sequence[int]) -> tuple[Side, Side]:
    def shares(side: tuple[tuple[int, int], ...]) -> Side:
        total = sum(weight for _, weight in side)
        return tuple(sorted((rows[place], Fraction(weight, total)) for place, weight in side))

    return shares(witness.on), shares(witness.off)


def margins_of(run: Run, epochs: Iterable[int] | None, deadline: Deadline) -> Margins:
    if epochs is None:
        width = run.layout.width
        affordable = _MARGIN_WORK // (run.data.row_count * width + width**4 // 2)
        picks = evenly_spaced(len(run.snapshot_epochs), min(max(affordable, 3), 60))
        epochs = run.snapshot_epochs[picks].tolist()
    chosen = tuple(epochs)
    values, correct = [], []
    for done, epoch in enumerate(chosen):
        progress.report("margins in hidden space", done / len(chosen))
        network = run.network_at(epoch)
        try:
            found = in_doubles(Place.last(network), run.data, deadline)
        except GaveUp:
            break
        values.append(float(found.margin or math.inf) if found else None)
        correct.append(run.watch.samples.score(run.layout, parameters_of(network)))
    return Margins(chosen[: len(values)], tuple(values), tuple(correct), chosen[len(values) :])
