"""A bound over one face that takes the kinks of the first layer together.

A unit with a concave kink enters as -k |z|, and |z| <= z^2 / 2t + t / 2 for every t above 0. That
leaves a quadratic form in the free inputs, each -1 or +1. Subtracting squares can only lower it,
and serves to cancel its products. Then each x^2 is 1, and each other product gets its worse sign.
A linear form that is 0 on the whole domain may be added too, times any other linear form.
"""

from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from cubecut.proofs.checker.arithmetic.enclosures import Enclosure, joined
from cubecut.proofs.checker.arithmetic.functions import lengths, reciprocal
from cubecut.proofs.checker.arithmetic.integers import Array, Integers
from cubecut.proofs.checker.fields import Rejected
from cubecut.proofs.checker.networks.activations import Kinked
from cubecut.proofs.checker.networks.domain import Domain
from cubecut.proofs.checker.networks.faces import FaceBounds
from cubecut.proofs.checker.networks.multipliers import dot

TOUCH_UNIT = 256
"""The denominator of a certificate's `touches`."""
_HALF = Fraction(1, 2)


@dataclass(frozen=True)
class Hints:
    """Squares to subtract, over 2^(shift + 1), and where each first-layer unit's bound touches it.

    Over the same power of two, `factors` has a linear form for each equation of the domain. They
    all decide how good a bound is, and never whether it holds.
    """

    shift: int
    squares: Integers
    touches: Integers
    factors: Integers


def least_with_squares(bounds: FaceBounds, form: Array, hints: Hints) -> Enclosure | None:
    """A lower bound on this sum of the outputs. None unless it reads kinks in the first layer."""
    first = bounds.layers[0]
    constant, on_values = bounds.back(len(bounds.layers), bounds.whole(form[None, None]), 1)
    if 1 not in on_values or not isinstance(first.activation, Kinked):
        return None
    x = _inputs_as_rows(bounds.inputs)
    z = x[1:].through(first.weights[0])
    z = joined([first.sums([x[:1]]), z if first.gains is None else z * first.gains], 0)
    offset, on_z, on_squares = _around_kinks(bounds, first.activation, on_values[1][0], z, hints)
    linear = on_z @ z.transposed
    if 0 in on_values:
        linear += on_values[0][0] @ x.transposed
    rows = Enclosure.of(hints.squares, 1, z.bits)
    subtracted = rows.transposed @ rows
    if hints.factors.shape[0]:
        equations = Integers.of(equations_on(bounds.domain, bounds.faces[0]).T)
        if equations.shape[1] != hints.factors.shape[0]:
            raise Rejected("a leaf must have one factor for each equation of the domain")
        subtracted -= Enclosure.of(equations @ hints.factors, 1, z.bits)
    subtracted = replace(subtracted, unit=subtracted.unit * Fraction(1, 2 << hints.shift))
    quadratic = (z * on_squares) @ z.transposed - subtracted
    return (constant + offset + _least(linear, quadratic)).lower


def equations_on(domain: Domain, face: Array) -> Array:
    """Forms that are 0 on the domain: a constant, and then a weight for each free -1/+1 input."""
    is_equation = domain.least == domain.most
    forms = domain.forms[is_equation]
    # With bits (x + 1) / 2, the equation a.bits = c says a.(x + 1) - 2c = 0.
    constants = forms @ (face + 1) - 2 * domain.least[is_equation]
    return np.column_stack([constants, forms[:, face == 0]])


def _inputs_as_rows(inputs: Enclosure) -> Enclosure:
    """The face's centre, and then the step that each free input takes from there."""
    reach = (inputs.high - inputs.centre).array[0]
    steps = Integers.of(np.diag(reach)[reach != 0])
    return inputs.exactly(Integers.joined([inputs.centre, steps], 0))


def _around_kinks(
    bounds: FaceBounds, activation: Kinked, weights: Enclosure, z: Enclosure, hints: Hints
) -> tuple[Enclosure, Enclosure, Enclosure]:
    """The weighted values are at least a constant, plus weights on each z and on each z^2."""
    sums, leak = bounds.sums[0], activation.leak
    touches = Enclosure.of(hints.touches, TOUCH_UNIT, z.bits)
    middle, bend = (1 + leak) * _HALF, (1 - leak) * _HALF  # a value is middle z + bend |z|
    kinks = (weights * bend).lower
    is_kinked = (sums.low.array < 0) & (sums.high.array > 0)
    is_concave = is_kinked & (kinks.centre.array < 0) & (touches.centre.array != 0)
    is_lined = ~is_concave

    chosen = (touches.signed(is_kinked & is_lined) * bend + middle).signed(is_kinked)
    slope = chosen + bounds.strips[0].slope.signed(~is_kinked)
    strip = activation.strip_with(sums, slope)
    of_lines = dot(weights[None], strip.offset.signed(is_lined))

    # A concave kink gives kink * |z| >= (kink / 2) (z^2 / t + t), for any t above 0.
    finer = replace(lengths(z), bits=4 * z.bits)
    t = (finer * touches.size.at_least(Fraction(1, TOUCH_UNIT))).upper
    halves = replace(kinks.signed(is_concave), bits=finer.bits) * _HALF
    on_squares = replace(halves * reciprocal(t), bits=z.bits)
    return of_lines + (halves * t).sum(1), weights * slope, on_squares


def _least(linear: Enclosure, quadratic: Enclosure) -> Enclosure:
    """Of linear . x + x' quadratic x, where x is 1 and then any signs."""
    whole = joined([quadratic[:1] + linear, quadratic[1:]], 0)
    diagonal = whole.arranged(lambda entries: entries.diagonal()[None])
    above = np.triu_indices(whole.shape[0], 1)
    products = (whole + whole.transposed).arranged(lambda entries: entries[above][None])
    return diagonal.sum(1) - products.size.sum(1)
