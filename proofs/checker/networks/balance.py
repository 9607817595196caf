"""No plane in some layers' values has the inputs with target 1 above 0, and no others.

Give each of a few inputs the row s (h, 1), where h is those values and s is its target as -1/+1.
Such a plane (w, b) makes each row's product with it at least 0, and above 0 for a target of 1. So
there is none if the rows, each with a weight above 0, add up to 0: some target is then 1, by the
last column, and the products cannot add up to 0.
"""

import numpy as np

from cubecut.proofs.checker.arithmetic.enclosures import Enclosure, joined
from cubecut.proofs.checker.arithmetic.integers import Array, Integers
from cubecut.proofs.checker.fields import Json, Rejected, array, integer, record
from cubecut.proofs.checker.networks.effort import is_rational
from cubecut.proofs.checker.networks.evaluation import inputs_on, values_at
from cubecut.proofs.checker.networks.judge import Judge
from cubecut.proofs.checker.networks.network import read_matrix

_BITS_FOR_CURVES = 96
"""Any number is sound. This leaves rounding far below what a fit in doubles can see."""


def require_balanced(judge: Judge, layers: list[int], corners: Array, evidence: Json) -> None:
    record(evidence, "this evidence", ["kind", "weights"], ["inverse", "denominator"])
    weights = read_matrix([evidence["weights"]], "weights", len(corners))
    if (weights.array <= 0).any():
        raise Rejected("every weight must be above 0")
    rows = rows_at(judge, layers, corners)
    # For each column, a bound on the size of the weighted sum, in the rows' unit.
    residue = abs(weights @ rows.centre) + weights @ rows.radii
    if not residue.array.any() or (len(corners) == 2 and _are_alike(judge, layers, corners)):
        return
    if "inverse" not in evidence:
        raise Rejected("under these weights, the two targets' values are not shown to meet")
    inverse = read_matrix(array(evidence["inverse"], "inverse"), "a row of inverse", len(corners))
    denominator = integer(evidence.get("denominator"), "the denominator", 1)
    _require_correctable(rows, weights, residue.measured.bound, inverse, denominator)


def rows_at(judge: Judge, layers: list[int], corners: Array) -> Enclosure:
    """A value that is exactly the same at all inputs is left out: the last column covers it."""
    ones, zeros = judge.target.at(corners)
    if (ones == zeros).any():
        raise Rejected("each of the inputs must have a target")
    bits = judge.bits[-1] if is_rational(judge.network) else _BITS_FOR_CURVES
    inputs = inputs_on(corners, judge.network.inputs, bits)
    every = values_at(judge.layers(bits), inputs, judge.domain.heartbeat)
    values = joined([every[number] for number in layers], 1)
    centres, radii = values.centre.array, values.radii.array
    may_vary = (centres != centres[0]).any(axis=0) | (radii != 0).any(axis=0)
    one = Enclosure.of(Integers.of(np.ones((len(corners), 1), np.int64)), 1, bits)
    rows = joined([values[:, may_vary], one], 1)
    signs = Integers.of(np.where(ones, 1, -1))
    return Enclosure(rows.centre * signs, rows.radius, rows.unit, bits)


def _are_alike(judge: Judge, layers: list[int], pair: Array) -> bool:
    """Two inputs with different targets, whose difference no layer sees, have the same values."""
    difference = Integers.of(pair[:1] - pair[1:])
    weights = (layer.weights[0] for layer in judge.network.layers if 0 in layer.weights)
    is_unseen = 0 not in layers and not any((difference @ W).array.any() for W in weights)
    return is_unseen and int(judge.target.at(pair)[0].sum()) == 1


def _require_correctable(
    rows: Enclosure, weights: Integers, residue: int, inverse: Integers, denominator: int
) -> None:
    """Irrational values never add up to 0 as they are enclosed, so the weights are corrected.

    Let S be the true rows, r their weighted sum, R the `inverse` over its denominator, and
    E = I - R S. If the sizes in each column of E add up to at most e < 1, then y (I - E) = r has a
    solution, with no entry larger than max |r| / (1 - e). The weights less y R add the rows up to
    r - y R S = 0. They stay above 0 if each is above max |y| times the sizes in its column of R.
    """
    count = rows.shape[1]
    if inverse.shape[0] != count:
        raise Rejected(f"the inverse must have {count} rows")
    # All below is multiplied by `one`, so that it is in integers.
    one, unit = denominator * rows.unit.denominator, rows.unit.numerator
    identity = Integers.of(np.eye(count, dtype=np.int64)).times(one)
    E = abs(identity - (inverse @ rows.centre).times(unit))
    E += (abs(inverse) @ rows.radii).times(unit)
    e = E.sum(0).measured.bound
    room = weights.times(one - e) - abs(inverse).sum(0).times(residue * unit)
    if e >= one or (room.array <= 0).any():
        raise Rejected("under weights near these, the two targets' values are not shown to meet")
