"""How far a network's sums can be off when it runs in a floating-point format.

Each operation is taken to give its exact result, times 1 + d with |d| at most the unit roundoff u,
plus at most the least normal number. That covers rounding to nearest, fused or wider sums, and
flushing to zero. A sum of k terms, in any order, is then off by at most k u / (1 - k u) times the
sum of their sizes (Higham, Accuracy and Stability of Numerical Algorithms, chapter 3).
"""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from operator import add

import numpy as np

from cubecut.proofs.checker.arithmetic.enclosures import Enclosure
from cubecut.proofs.checker.fields import Rejected
from cubecut.proofs.checker.networks.activations import Kinked
from cubecut.proofs.checker.networks.evaluation import EnclosedLayer, Noise, inputs_on
from cubecut.proofs.checker.networks.network import Layer, Network

_BITS = 22
"""Of the enclosures here. Any number is sound, and more would only tighten them."""
_OF_A_WEIGHT = 3
"""Roundings of a term before any sum: of its weight to the format, of its value, of the product."""
_OF_A_NORM = 2
"""Of the root, and of the division by it."""
LAST_FUNCTION = 64
"""Outputs that are this many unit roundoffs clear of a tie are taken to stay so through a sigmoid
or softmax. At a tie their slope is 1/4, so this is 4 times the 16 that a curve may err by."""


@dataclass(frozen=True)
class Format:
    """Numbers have so many binary `digits`, and normal ones lie from 2^(1 - top) to 2^(top + 1)."""

    digits: int
    top: int

    @property
    def roundoff(self) -> Fraction:
        return Fraction(1, 1 << self.digits)

    @property
    def least(self) -> Fraction:
        """The least normal number."""
        return Fraction(2, 1 << self.top)


FORMATS = {
    "float64": Format(53, 1023),
    "float32": Format(24, 127),
    "float16": Format(11, 15),
    "bfloat16": Format(8, 127),
}
"""The first three are IEEE 754's. bfloat16 is float32 with 16 digits fewer."""


@dataclass(frozen=True)
class Rounding:
    """`noise` is what each layer adds to its own sums, at any corner.

    All of it together moves no output by more than `drift`. That is None if it passes through
    an activation whose slope has no bound, such as a step.
    """

    noise: Noise
    drift: Fraction | None


def rounding_in(
    network: Network, name: str, is_squashed: bool, heartbeat: Callable[[], None]
) -> Rounding:
    """`is_squashed` says that a sigmoid, tanh or softmax follows the outputs.

    It works forwards over the whole cube. For the inputs and each layer so far, `values` enclose
    what is computed in floats, `slips` bound the error of the activation itself, and `drifts` bound
    how far all noise so far has moved the activation of the sums.
    """
    number_format = FORMATS[name]
    whole_cube = np.zeros((1, network.n), np.int8)
    values = [inputs_on(whole_cube, network.inputs, _BITS)]
    no_error = _zeros_like(values[0])
    slips, drifts = [no_error], [no_error]
    scales: list[int | None] = [1]
    noise: list[Enclosure | None] = []
    is_unbounded = False
    for stated in network.layers:
        heartbeat()
        layer = EnclosedLayer.of(stated, scales, _BITS)
        activation = layer.activation
        if activation.roundings is None or stated.products is not None:
            raise Rejected("rounding is not bounded in products, roots or a softmax")
        _require_in_range(stated, number_format)

        own = _own_error(stated, layer, values, number_format)
        inherited = _spread(layer, slips)
        error = inherited if own is None else own + inherited
        is_exact = own is None and _is_zero(inherited)
        if is_squashed and stated is network.layers[-1]:
            error += LAST_FUNCTION * number_format.roundoff
            is_exact = False
        noise.append(None if is_exact else error)
        layer = layer.with_noise(noise[-1])

        drift = _spread(layer, drifts) + (0 if is_exact else error)
        if activation.steepest is None and not _is_zero(drift):
            is_unbounded = True
        drifts.append(drift * (activation.steepest or 0))

        unslipped = activation.reach(layer.sums(values))
        slips.append(_slip(layer, unslipped, number_format))
        values.append(unslipped.widened(slips[-1]))
        _require_finite(values[-1], 0, number_format)
        scales.append(None if activation.roundings else activation.scale(layer.scale))
    return Rounding(noise, None if is_unbounded else _largest(drifts[-1]))


def _require_in_range(stated: Layer, number_format: Format) -> None:
    """The numbers that a layer uses beside its weights."""
    leak = abs(stated.operation.leak) if isinstance(stated.operation, Kinked) else 0
    if leak and not number_format.least <= leak <= 1 << number_format.top:
        raise Rejected("a slope is no normal number of the format")
    if norm := stated.norm:
        if not stated.folding or stated.folding.roundings < _OF_A_NORM:
            raise Rejected("a layer with a norm must say what is folded into it")
        reach = 1 << stated.folding.span
        variances = (Fraction(v, norm.denominator) for v in norm.variances.array.ravel().tolist())
        if not all(Fraction(1, reach) <= variance <= reach for variance in variances):
            raise Rejected("a variance lies outside the span of its layer")


def _spread(layer: EnclosedLayer, sizes: list[Enclosure]) -> Enclosure:
    """The most that values of these sizes add to each sum."""
    terms = (sizes[source].size @ matrix.size for source, matrix in layer.weights.items())
    total: Enclosure = reduce(add, terms)
    return (total if layer.gains is None else total * layer.gains).size


def _own_error(
    stated: Layer, layer: EnclosedLayer, values: list[Enclosure], number_format: Format
) -> Enclosure | None:
    """What the layer's own operations add to its sums. None if they round nothing."""
    folding = stated.folding
    span = folding.span if folding else 0
    sizes = _sizes_of_terms(stated, layer, values)
    factors = [*layer.weights.values(), *(values[source] for source in layer.weights)]
    for numbers in (sizes, *factors):
        _require_finite(numbers, span, number_format)
    if not folding and _is_exact(layer.scale, _largest(sizes), number_format):
        return None
    count = _roundings_of_a_term(stated)
    share = count * number_format.roundoff
    if 2 * share > 1:
        raise Rejected(f"a sum with {count} roundings may lose all its digits")
    relative = sizes * Fraction(share, 1 - share)  # Higham's bound, from the top of this file
    flushed = _lost_to_zero(count, max(map(_largest, factors)), span, number_format)
    return (relative + flushed).size


def _sizes_of_terms(stated: Layer, layer: EnclosedLayer, values: list[Enclosure]) -> Enclosure:
    """For each sum, those of all its terms together."""
    constants = layer.biases.size
    if stated.folding:
        constants += Enclosure.of(stated.folding.constants, stated.denominator, _BITS)
    if layer.gains is not None:
        constants *= layer.gains
    sizes = _spread(layer, values) + constants
    return sizes if layer.shifts is None else sizes + layer.shifts.size


def _roundings_of_a_term(stated: Layer) -> int:
    """At most. A bias and m products take m additions, and adding 0 rounds nothing."""
    in_use = sum(np.count_nonzero(matrix.array, axis=0) for matrix in stated.weights.values())
    additions = int(np.max(in_use, initial=0))
    folded = stated.folding.roundings if stated.folding else 0
    return _OF_A_WEIGHT + additions + folded


def _lost_to_zero(count: int, largest: Fraction, span: int, number_format: Format) -> Fraction:
    """What flushing to zero can cost a sum of fewer than `count` terms.

    No weight or value is above `largest`, and count * u is at most 1/2.
    """
    least = number_format.least
    # A weight that is flushed was below `least`, and its term has a value as the other factor.
    # The same goes the other way round.
    by_factors = 2 * least * largest
    by_results = 2 * least  # the product may be flushed, and so may the sum that it joins
    in_all_terms = count * (by_factors + by_results)
    # On the way through a folded layer, the other factor may be 2^span times larger, and the loss
    # may be scaled up by 2^span afterwards.
    by_folding = (1 << span) * (1 << span)
    by_later_roundings = 2  # (1 + u)^count <= 1 / (1 - count * u) <= 2
    to_spare = 2  # for losses of the second order, such as least * least
    return in_all_terms * by_folding * by_later_roundings * to_spare


def _is_exact(scale: int | None, size: Fraction, number_format: Format) -> bool:
    """Is every multiple of 1 / scale, up to this size, 0 or a normal number of the format?"""
    if scale is None or scale.bit_count() > 1:  # no power of two
        return False
    fits_the_digits = size * scale <= 1 << number_format.digits
    is_normal = scale * number_format.least <= 1
    return fits_the_digits and is_normal


def _slip(layer: EnclosedLayer, values: Enclosure, number_format: Format) -> Enclosure:
    """The error of the activation itself."""
    roundings = layer.activation.roundings
    if not roundings:
        return _zeros_like(values)
    relative = values.size * (roundings * number_format.roundoff)
    return (relative + number_format.least).size


def _zeros_like(numbers: Enclosure) -> Enclosure:
    return numbers.signed(np.zeros(1, np.int8))


def _is_zero(sizes: Enclosure) -> bool:
    return sizes.high.measured.bound == 0


def _largest(numbers: Enclosure) -> Fraction:
    return numbers.size.centre.measured.bound * numbers.unit


def _require_finite(numbers: Enclosure, span: int, number_format: Format) -> None:
    with_errors = 2 * (_largest(numbers) + 1)  # rounding may double it; the 1 is for flushing
    on_the_way = with_errors * (1 << span)
    if on_the_way > 1 << number_format.top:
        raise Rejected("a number may overflow")
