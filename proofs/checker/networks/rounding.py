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
_OF_A_WEIGHT = 3
"""Roundings of a term before any sum: of its weight to the format, of its value, of the product."""
_OF_A_NORM = 2
"""Of the root, and of the division by it."""
LAST_FUNCTION = 64
"""Outputs that are this many unit roundoffs clear of a tie stay so through a sigmoid or softmax."""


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
        return Fraction(2, 1 << self.top)


FORMATS = {
    "float64": Format(53, 1023),
    "float32": Format(24, 127),
    "float16": Format(11, 15),
    "bfloat16": Format(8, 127),
}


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
    """`is_squashed` says that a sigmoid, tanh or softmax follows the outputs."""
    number_format = FORMATS[name]
    values = [inputs_on(np.zeros((1, network.n), np.int8), network.inputs, _BITS)]
    none = values[0].signed(np.zeros(1, np.int8))
    scales: list[int | None] = [1]
    slips, drifts, noise = [none], [none], list[Enclosure | None]()
    is_unbounded = False
    for stated in network.layers:
        heartbeat()
        layer = EnclosedLayer.of(stated, scales, _BITS)
        if layer.activation.roundings is None or stated.products is not None:
            raise Rejected("rounding is not bounded in products, roots or a softmax")
        _require_in_range(stated, number_format)
        own = _own_error(stated, layer, values, number_format)
        inherited = _spread(layer, slips)
        if own is not None or inherited.high.measured.bound:
            own = inherited if own is None else own + inherited
        if is_squashed and stated is network.layers[-1]:
            own = (inherited if own is None else own) + LAST_FUNCTION * number_format.roundoff
        noise.append(own)
        layer = layer.with_noise(own)
        drift = _spread(layer, drifts) + (0 if own is None else own)
        activation = layer.activation
        is_unbounded = is_unbounded or (
            activation.steepest is None and drift.high.measured.bound > 0
        )
        drifts.append(drift * (activation.steepest or 0))
        exact = activation.reach(layer.sums(values))
        slips.append(_slip(layer, exact, number_format))
        values.append(exact.widened(slips[-1]))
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
        reach, variances = 1 << stated.folding.span, norm.variances.array.ravel().tolist()
        if not all(Fraction(1, reach) <= Fraction(v, norm.denominator) <= reach for v in variances):
            raise Rejected("a variance lies outside the span of its layer")


def _spread(layer: EnclosedLayer, sizes: list[Enclosure]) -> Enclosure:
    """The most that values of these sizes add to each sum."""
    terms = (sizes[source].size @ matrix.size for source, matrix in layer.weights.items())
    total: Enclosure = reduce(add, terms)
    return (total if layer.gains is None else total * layer.gains).size


def _own_error(
    stated: Layer, layer: EnclosedLayer, values: list[Enclosure], number_format: Format
) -> Enclosure | None:
    """None if every partial sum is a number of the format."""
    folding, gains = stated.folding, layer.gains
    constants = layer.biases.size
    if folding:
        constants += Enclosure.of(folding.constants, stated.denominator, _BITS)
    sizes = _spread(layer, values) + (constants if gains is None else constants * gains)
    if layer.shifts is not None:
        sizes += layer.shifts.size
    span = folding.span if folding else 0
    for numbers in (sizes, *layer.weights.values(), *(values[source] for source in layer.weights)):
        _require_finite(numbers, span, number_format)
    if not folding and _is_exact(layer.scale, _largest(sizes), number_format):
        return None
    in_use = sum(np.count_nonzero(matrix.array, axis=0) for matrix in stated.weights.values())
    count = int(np.max(in_use, initial=0)) + _OF_A_WEIGHT + (folding.roundings if folding else 0)
    share = count * number_format.roundoff
    if 2 * share > 1:
        raise Rejected(f"a sum with {count} roundings may lose all its digits")
    # A weight or a value that is flushed to zero takes its whole term with it.
    partners = max(_largest(each) for s, m in layer.weights.items() for each in (m, values[s]))
    flushed = 4 * count * number_format.least * (2 + 2 * partners) * 4**span
    error: Enclosure = sizes * Fraction(share, 1 - share) + flushed
    return error.size


def _is_exact(scale: int | None, size: Fraction, number_format: Format) -> bool:
    if scale is None or scale.bit_count() > 1:
        return False
    return size * scale <= 1 << number_format.digits and scale * number_format.least <= 1


def _slip(layer: EnclosedLayer, values: Enclosure, number_format: Format) -> Enclosure:
    """The error of the activation itself."""
    roundings = layer.activation.roundings
    if not roundings:
        return values.signed(np.zeros(1, np.int8))
    return (values.size * (roundings * number_format.roundoff) + number_format.least).size


def _largest(numbers: Enclosure) -> Fraction:
    return numbers.size.centre.measured.bound * numbers.unit


def _require_finite(numbers: Enclosure, span: int, number_format: Format) -> None:
    """With room for rounding errors as large as the numbers themselves."""
    if (_largest(numbers) + 1) * (2 << span) > 1 << number_format.top:
        raise Rejected("a number may overflow")
