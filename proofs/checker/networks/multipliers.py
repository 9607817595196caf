"""The range of a linear form on the part of a face that lies in the domain.

For a condition a.x and any multiplier t, f.x = (f - t a).x + t (a.x). The first part is bounded on
the whole face, and the second by the condition. So t decides how good the bound is, and never
whether it holds. For one condition, sorting finds the best t, as in the fractional knapsack
problem.
"""

from fractions import Fraction

import numpy as np

from cubecut.proofs.checker.arithmetic.enclosures import Enclosure
from cubecut.proofs.checker.arithmetic.integers import Array, Integers
from cubecut.proofs.checker.networks.domain import Domain

FORM_BITS, PLACES = 20, 40
"""Together they fit int64. They serve only to choose the multipliers."""


def extent(domain: Domain, faces: Array, inputs: Enclosure, coding: str, f: Enclosure) -> Enclosure:
    """`inputs` range over the faces. The axes of `f` are the faces, the forms, and the inputs."""
    found = dot(f, inputs)
    if not len(domain.forms):
        return found
    least, most = domain.least, domain.most
    if coding == "pm1":  # such an input is twice its bit, less 1
        least, most = (2 * end - domain.forms.sum(axis=1) for end in (least, most))
    ends = Integers.of(least[None]), Integers.of(most[None])
    sums = Enclosure.between(*ends, Fraction(1), f.bits)
    conditions = Enclosure.of(Integers.of(domain.forms), 1, f.bits)
    rough = Enclosure(f.centre, f.radius, f.unit, FORM_BITS).narrow
    for sign in (1, -1):
        chosen = sign * multipliers(domain, faces, sign * rough.centre.array)
        t = Enclosure(
            Integers.of(chosen), Integers.of(0), rough.unit * Fraction(1, 1 << PLACES), f.bits
        )
        found = found.meet(dot(f - t @ conditions, inputs) + dot(t, sums))
    return found


def multipliers(domain: Domain, faces: Array, f: Array) -> Array:
    """For lower bounds on forms of `FORM_BITS`, in parts of 2^PLACES. The conditions take turns."""
    rest = np.broadcast_to(f, (len(faces), *f.shape[1:])) << PLACES
    lowest, _ = domain.sums_on(faces)
    found = []
    for a, low, least, most in zip(domain.forms, lowest.T, domain.least, domain.most, strict=True):
        domain.heartbeat()
        used = np.flatnonzero(a) if a.any() else [0]
        # As t rises past f_j / a_j, the corner where (f - t a).x is least gains |a_j| in a.x.
        turns = rest[:, :, used] // np.where(a[used], a[used], 1)
        order = turns.argsort(axis=2)
        turns = np.take_along_axis(turns, order, 2)
        gains = np.take_along_axis((abs(a[used]) * (faces[:, used] == 0))[:, None], order, 2)
        reached = low[:, None, None] + gains.cumsum(axis=2)
        too_low = np.where(reached - gains < least, turns, 0).max(axis=2, initial=0)
        too_high = np.where(reached > most, turns, 0).min(axis=2, initial=0)
        found.append(too_low + too_high)
        rest = rest - found[-1][:, :, None] * a
    return np.stack(found, axis=2)


def dot(weights: Enclosure, values: Enclosure) -> Enclosure:
    """For each face and form."""
    return (weights @ values[:, :, None])[:, :, 0]
