"""Weights under which the values at some inputs with target 1 meet those at others with 0."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from cubecut.exact.evidence.certify import Json
from cubecut.exact.geometry.arrays import Floats, Signs
from cubecut.exact.geometry.cube import Flags
from cubecut.exact.linear.proposals import dependency
from cubecut.exact.linear.separation import Inseparable, Separation
from cubecut.exact.network_proofs.inside.places import InsideProver
from cubecut.exact.network_proofs.prover import Proof
from cubecut.proofs.checker.arithmetic.enclosures import Enclosure
from cubecut.proofs.checker.networks.balance import rows_at
from cubecut.runtime.errors import GaveUp

_BITS = 60
_FEW = 12
"""For so few inputs, exact weights are found as quickly as rough ones, and may be simpler."""
Attempt = tuple[list[int], list[int], Json]
"""Some of the corners, their weights, and what else the evidence holds."""


def balanced(prover: InsideProver, corners: Signs, rough: Floats) -> tuple[Proof, Inseparable]:
    """From corners that doubles could not part, and their `rough` weights."""
    on, coding = prover.target.at(corners)[:, 0] > 0, prover.network.coding
    for chosen, weights, more in _attempts(prover, corners, on, rough):
        claim = {
            "claim": "no_direction",
            "inputs": coding.rows(corners[chosen]).astype(int).tolist(),
        }
        proof = prover.refutation(
            claim | {"evidence": {"kind": "balance", "weights": weights} | more}
        )
        if proof is not None:
            return proof, Inseparable.of(list(zip(chosen, weights, strict=True)), on)
    raise GaveUp("in doubles no direction parts it, and exact arithmetic could not confirm that")


def _attempts(prover: InsideProver, corners: Signs, on: Flags, rough: Floats) -> Iterator[Attempt]:
    rows = rows_at(prover.judge, prover.inside["layers"], corners)
    is_rational, every = not rows.radii.array.any(), list(range(len(corners)))
    if not is_rational and len(corners) == 2:
        yield every, [1, 1], {}
    if not is_rational or len(corners) > _FEW:
        yield every, _whole(rough, _BITS), _inverse_of(rows)
    if not is_rational:
        return
    # Mostly the doubles have found just the inputs that it takes, and the weights follow from them.
    weights = dependency(rows.centre.array.T, prover.deadline)
    if weights and min(weights) >= 0:
        yield [row for row in every if weights[row]], list(filter(None, weights)), {}
    points = rows.centre.array[:, :-1].astype(object) * np.where(on, 1, -1)[:, None]
    found = Separation(points, on, deadline=prover.deadline).least_real_plane()
    if isinstance(found, Inseparable):
        pairs = sorted(found.on + found.off)
        yield [row for row, _ in pairs], [weight for _, weight in pairs], {}


def _inverse_of(rows: Enclosure) -> Json:
    S = np.frompyfunc(lambda entry: float(int(entry) * rows.unit), 1, 1)(rows.centre.array)
    sizes = abs(S).max(axis=0).astype(float) + 1e-300
    R = np.linalg.pinv(S.astype(float) / sizes, rtol=0) / sizes[:, None]
    return {"inverse": [_whole(row, _BITS) for row in np.nan_to_num(R)], "denominator": 1 << _BITS}


def _whole(numbers: Floats, bits: int) -> list[int]:
    return [round(Fraction(number) * (1 << bits)) for number in numbers.tolist()]
