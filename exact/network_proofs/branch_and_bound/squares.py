"""Hints for a leaf with squares, from a semidefinite relaxation of the face.

The many weak units of a trained network point in all directions. Chords must suppose that one
corner is the worst for them all, and a sum of squares shows that none is. Each input becomes a unit
vector, whose first entry acts as its mean. At the worst such vectors, each unit's mean and spread
tell where its line or parabola should touch.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.geometry.arrays import Floats, Signs
from cubecut.exact.network_proofs.branch_and_bound.costs import CALL
from cubecut.exact.network_proofs.branch_and_bound.relaxation import Relaxer
from cubecut.exact.networks.network import Network
from cubecut.proofs.checker.networks.squares import TOUCH_UNIT

_FEWEST_UNITS, _MOST_FREE = 16, 256
_HINT_BITS = 14
_RANK, _STEPS, _STEPS_FROM_A_START, _SWEEPS, _ROUNDINGS = 10, 60, 20, 8, 64
_SMOOTHING = 0.05

_PENALTY = 0.3
"""On breaking an equation, as a share of all else that can vary."""
LEAST_WORK = 55 * CALL


@dataclass(frozen=True)
class Squares:
    """`leaf` is the certificate's entry, and `suspects` are corners where the margin may be low.

    `vectors` has a row for each input, and `blame` says how much a split on it may gain.
    """

    bound: float
    leaf: dict[str, Any]
    suspects: Signs
    vectors: Floats
    work: float
    blame: Floats


def apply_to(network: Network, faces: Signs) -> bool:
    first = network.layers[0]
    is_kinked = first.operation.slopes is not None and first.activation != "linear"
    is_narrow = (faces == 0).sum(axis=1).max() <= _MOST_FREE
    return bool(is_kinked and first.width >= _FEWEST_UNITS and is_narrow)


def bound_on(
    relaxer: Relaxer,
    face: Signs,
    equations: Floats,
    weights: Floats,
    constant: float,
    start: Floats | None,
) -> Squares:
    """A bound on one margin, with the first layer's kinks taken together."""
    strips, layer, is_free = relaxer.strips(face[None]), relaxer.network.layers[0], face == 0
    form = relaxer.back(strips, len(strips), weights, bottom=1)
    votes = form.on_values[1][0, 0] if 1 in form.on_values else np.zeros(layer.width)
    on_inputs, low, high = form.on_values[0][0, 0], strips[0].low[0], strips[0].high[0]
    left, right = (votes * slope for slope in layer.operation.slopes or ())
    z = np.column_stack([layer.biases + layer.weights @ face, layer.weights[:, is_free]])
    is_kinked = (low < 0) & (high > 0)
    linear = np.where(is_kinked, (left + right) / 2, np.where(high > 0, right, left)) @ z
    linear[0] += (form.constants - form.radii).item() + constant + on_inputs @ face
    linear[1:] += on_inputs[is_free]
    steps = _STEPS if start is None else _STEPS_FROM_A_START
    if start is None:
        start = np.random.default_rng(0).normal(size=(len(face), _RANK)) / _RANK
    kinks = is_kinked * (right - left) / 2
    across = _across(equations)
    bound, leaf, own = _least_with_kinks(linear, z, kinks, equations, across, start[is_free], steps)
    vectors, suspects = start.copy(), np.tile(face, (_ROUNDINGS, 1))
    vectors[is_free], suspects[:, is_free] = own[1:], _rounded(own[1:])
    work = LEAST_WORK + (steps + 60) * 2 * z.size + (steps - _STEPS_FROM_A_START) * 30_000
    blame = np.full(len(face), -1.0)
    blame[is_free] = _blame(z - z[:, 1:] @ across, kinks, own)
    return Squares(bound, leaf, suspects, vectors, work, blame)


def _across(equations: Floats) -> Floats:
    """From the weights of a form to its part that the equations keep from varying."""
    return np.asarray(np.linalg.pinv(equations[:, 1:]) @ equations)


def _blame(z: Floats, kinks: Floats, vectors: Floats) -> Floats:
    """An input is to blame if it is undecided, and has much weight in units that bend sharply."""
    curvatures = abs(kinks) / (np.linalg.norm(z @ vectors, axis=1) + 1e-9)
    return np.asarray(np.linalg.norm(vectors[1:, 1:], axis=1) * (curvatures @ z[:, 1:] ** 2))


def _rounded(vectors: Floats) -> Floats:
    """Signs from random hyperplanes, which lean less and less towards the means."""
    directions = np.random.default_rng(0).normal(size=(_ROUNDINGS, _RANK))
    directions *= np.linspace(0, 1, _ROUNDINGS)[:, None]
    directions[:, 0] = 1
    return np.where(directions @ vectors.T > 0, 1.0, -1.0)


def _least_with_kinks(
    linear: Floats,
    z: Floats,
    kinks: Floats,
    equations: Floats,
    across: Floats,
    start: Floats,
    steps: int,
) -> tuple[float, dict[str, Any], Floats]:
    """A lower bound on linear.x + kinks.|z x|, where x is 1 and then the free inputs.

    It holds where `equations` x = 0, and comes with its leaf and the vectors that it was found at.
    """
    sizes = np.linalg.norm(z, axis=1) + 1e-100
    (bent,) = np.nonzero(kinks)
    touches = np.zeros(len(z))
    z, kinks = z[bent] / sizes[bent, None], (kinks * sizes)[bent]

    flat_z, flat_linear = z - z[:, 1:] @ across, linear - linear[1:] @ across
    lengths = np.linalg.norm(flat_z, axis=1) + 1e-100
    stake = abs(kinks) @ lengths + abs(flat_linear[1:]).sum() + 1e-100
    penalty = _PENALTY * stake * across.T @ across
    units = flat_z / lengths[:, None]
    shares = flat_linear / stake, kinks * lengths / stake, penalty / stake
    vectors = _worst_vectors(units, *shares, start, steps)
    sums = units @ vectors
    spreads = _spreads(sums, kinks)
    best = np.where(kinks > 0, sums[:, 0] / spreads, np.maximum(spreads * lengths, 1 / TOUCH_UNIT))
    touches[bent] = np.round(best * TOUCH_UNIT)

    at = touches[bent] / TOUCH_UNIT
    form = _below_kinks(flat_linear, flat_z, kinks, at) + penalty
    if not np.isfinite(form).all():
        return -np.inf, {}, vectors
    root = _square_root_of_excess(form, vectors)
    shift = int(np.clip(_HINT_BITS - np.frexp(abs(root).max())[1], 1, 200))
    rows = np.round(np.ldexp(root, shift))
    rest = form - np.ldexp(rows.T @ rows, -2 * shift)
    bound = rest.trace() + abs(rest.diagonal()).sum() - abs(rest).sum()
    leaf = {"shift": 2 * shift - 1, "squares": _whole(rows), "touches": _whole(touches[None])[0]}
    if len(equations):
        added, inverse = form - _below_kinks(linear, z, kinks, at), np.linalg.pinv(equations)
        factors = inverse.T @ (2 * added - added @ inverse @ equations)
        leaf["factors"] = _whole(np.round(np.ldexp(factors, 2 * shift)))
    return float(bound), leaf, vectors


def _whole(rows: NDArray[Any]) -> list[list[int]]:
    return [list(map(int, row)) for row in rows.tolist()]


def _below_kinks(linear: Floats, z: Floats, kinks: Floats, at: Floats) -> Floats:
    """A quadratic form: t z <= |z| for |t| <= 1, and |z| <= z^2 / 2t + t / 2 for t > 0."""
    form = (z.T * np.divide(kinks, 2 * at, out=0 * at, where=kinks < 0)) @ z
    linear = linear + (np.maximum(kinks, 0) * at) @ z
    form[0, 0] += np.minimum(kinks, 0) @ at / 2
    form[0] += linear / 2
    form[:, 0] += linear / 2
    return np.asarray(form)


def _spreads(sums: Floats, kinks: Floats) -> Floats:
    """What the relaxation takes for each |z|. Smoothing spares the descent a corner."""
    rest = np.einsum("ij,ij->i", sums[:, 1:], sums[:, 1:])
    return np.sqrt(sums[:, 0] ** 2 + np.where(kinks > 0, _SMOOTHING**2, rest + 1e-12))


def _worst_vectors(
    z: Floats, linear: Floats, kinks: Floats, penalty: Floats, start: Floats, steps: int
) -> Floats:
    from scipy.optimize import minimize

    is_concave = (kinks < 0)[:, None]

    def as_vectors(flat: Floats) -> tuple[Floats, Floats]:
        rows = np.vstack([np.eye(1, _RANK), flat.reshape(-1, _RANK)])
        lengths = np.linalg.norm(rows, axis=1, keepdims=True)
        return rows / lengths, lengths

    def value_and_gradient(flat: Floats) -> tuple[float, Floats]:
        vectors, lengths = as_vectors(flat)
        sums = z @ vectors
        spreads = _spreads(sums, kinks)
        sums[:, 1:] *= is_concave
        breach = penalty @ vectors
        value = linear @ vectors[:, 0] + kinks @ spreads + np.vdot(breach, vectors)
        pull = z.T @ (sums * (kinks / spreads)[:, None]) + 2 * breach
        pull[:, 0] += linear
        pull -= vectors * (pull * vectors).sum(axis=1, keepdims=True)
        return float(value), (pull / lengths)[1:].ravel()

    options = {"maxiter": steps, "ftol": 1e-7}
    found = minimize(
        value_and_gradient, start.ravel(), jac=True, method="L-BFGS-B", options=options
    )
    return as_vectors(found.x)[0]


def _square_root_of_excess(form: Floats, vectors: Floats) -> Floats:
    """R such that form - R'R is diagonal, with a large trace: the dual of a semidefinite program.

    The mixing method (Wang, Chang and Kolter, arXiv:1706.00476) solves it, from these `vectors`.
    """
    others, vectors = form - np.diag(form.diagonal()), vectors.copy()
    for _ in range(_SWEEPS):
        for row, vector in zip(others, vectors, strict=True):
            pull = row @ vectors
            vector[:] = pull / -(np.sqrt(pull @ pull) + 1e-100)
    values, directions = np.linalg.eigh(others + np.diag(np.linalg.norm(others @ vectors, axis=1)))
    return np.asarray(np.linalg.qr((directions * np.sqrt(values - values[0])).T, mode="r"))
