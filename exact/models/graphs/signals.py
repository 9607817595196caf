"""The values between two layers, as an exact affine map of earlier layers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from math import isqrt, lcm
from typing import Any

import numpy as np
import scipy  # loads `sparse` on first use, which spares most commands a tenth of a second
from numpy.typing import NDArray

from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.networks.layer import Exact, compact
from cubecut.runtime.errors import BadInput

Places = NDArray[np.intp]
_OF_A_FACTOR, _OF_A_ROOT = 2, 8
"""Roundings in floats: of the number itself, and of the operations with it."""
_MOST_BITS_IN_COMMON = 1024


@dataclass(frozen=True, eq=False)
class Ending:
    """What a model does last, which is dropped since the `logits` give the same answers.

    It applies the `function`, and may then make a `decision`: a ``threshold`` gives 0 or 1 for each
    value, and ``largest`` gives the one of the `labels` that belongs to the largest.
    """

    function: str
    logits: "Signal"
    groups: tuple[int, ...] = ()
    decision: str | None = None
    labels: tuple[object, ...] = ()
    is_pair: bool = False
    """The model gives 1 - p and p for its one sigmoid p, as the scores of two classes."""


@dataclass(frozen=True, eq=False)
class Signal:
    """Each value is (gain * terms @ layers + bias) / sqrt(variance) + shift.

    `terms` has a sparse matrix of doubles for each layer that it reads. The other four hold
    fractions. `roundings`, `span` and `constants` are those of a `Folding`.
    """

    terms: dict[int, Any]
    gain: Exact
    bias: Exact
    variance: Exact
    shift: Exact
    constants: Floats
    roundings: int = 0
    span: int = 0
    is_own_layer: bool = False
    """It is the model's own linear layer, whose values are hidden units if another reads them."""
    squashed: Ending | None = None

    @classmethod
    def of(cls, terms: dict[int, Any], width: int) -> "Signal":
        ones, zeros = np.ones(width, object), np.zeros(width, object)
        return cls(terms, ones, zeros, ones, zeros, np.zeros(width))

    @property
    def width(self) -> int:
        return len(self.bias)

    @property
    def has_norm(self) -> bool:
        return bool((self.variance != 1).any())

    @property
    def is_plain(self) -> bool:
        return not self.has_norm and bool((self.gain == 1).all())

    @property
    def is_wiring(self) -> bool:
        """Each unit goes to one place at most, so that weights on it are only copied."""
        is_bare = self.is_plain and not (self.bias.any() or self.roundings or self.is_own_layer)
        return is_bare and all(
            (abs(matrix.data) == 1).all() and len(np.unique(matrix.indices)) == matrix.nnz
            for matrix in self.terms.values()
        )

    def picked(self, places: Places) -> "Signal":
        if np.array_equal(places, np.arange(self.width)):
            return self
        each = (self.gain, self.bias, self.variance, self.shift, self.constants)
        terms = {source: matrix[places] for source, matrix in self.terms.items()}
        ending = self.squashed
        if ending and ending.groups:  # only a whole group of a softmax is an ending
            starts = np.cumsum([0, *ending.groups]).tolist()
            is_a_group = (
                places[0] in starts and places[-1] + 1 in starts and (np.diff(places) == 1).all()
            )
            groups = (
                ending.groups[starts.index(places[0]) : starts.index(places[-1] + 1)]
                if is_a_group
                else ()
            )
            ending = replace(ending, groups=groups) if groups else None
        ending = ending and replace(ending, logits=ending.logits.picked(places))
        gain, bias, variance, shift, constants = (array[places] for array in each)
        found = Signal(terms, gain, bias, variance, shift, constants)
        return replace(found, roundings=self.roundings, span=self.span, squashed=ending)

    def plus(self, constants: Exact) -> "Signal":
        if not constants.any():
            return self
        is_first = not (self.bias.any() or self.constants.any() or self.has_norm)
        sizes = abs(constants).astype(float) * np.sqrt(self.variance.astype(float))
        part = "shift" if self.has_norm else "bias"
        return replace(
            self,
            constants=self.constants + sizes,
            roundings=self.roundings + (0 if is_first else _OF_A_FACTOR),
            squashed=None,
            **{part: getattr(self, part) + constants},
        )

    def times(self, factors: Exact) -> "Signal":
        if (factors == 1).all():
            return self
        sizes = abs(factors).astype(float)
        scaled = replace(
            self,
            gain=self.gain * factors,
            bias=self.bias * factors,
            shift=self.shift * factors,
            constants=self.constants * sizes,
            roundings=self.roundings + (0 if (abs(factors) == 1).all() else _OF_A_FACTOR),
            span=self.span + _span(sizes),
            is_own_layer=False,
            squashed=None,
        )
        return scaled._with_gain_in_terms()

    def _with_gain_in_terms(self) -> "Signal":
        """If doubles hold the products."""
        gain = compact(self.gain)
        if gain.dtype == object or not all(
            _multiply_exactly(m.data, gain) for m in self.terms.values()
        ):
            return self
        diagonal = scipy.sparse.diags_array(gain)
        terms = {s: scipy.sparse.csr_array(diagonal @ matrix) for s, matrix in self.terms.items()}
        return replace(self, terms=terms, gain=np.ones(self.width, object))

    def over_root_of(self, variance: Exact) -> "Signal":
        """For a signal without a norm. Rational roots become factors, if they stay short."""
        if not (variance > 0).all():
            raise BadInput("its variance is not positive")
        roots = [
            Fraction(isqrt(v.numerator), isqrt(v.denominator)) for v in map(Fraction, variance)
        ]
        common = lcm(*{root.numerator for root in roots})
        found = replace(self, roundings=self.roundings + _OF_A_ROOT)
        if (
            np.array(roots, object) ** 2 == variance
        ).all() and common.bit_length() <= _MOST_BITS_IN_COMMON:
            return found.times(1 / np.array(roots, object))
        span = self.span + _span(variance.astype(float))
        return replace(found, variance=variance, span=span, is_own_layer=False, squashed=None)

    def overlaps(self, other: "Signal") -> bool:
        shared = self.terms.keys() & other.terms.keys()
        return any((self.terms[s] != 0).multiply(other.terms[s] != 0).nnz for s in shared)

    def with_terms_of(self, other: "Signal") -> "Signal":
        """The sum of two plain signals that do not overlap."""
        own = self.terms
        terms = own | {
            s: own[s] + matrix if s in own else matrix for s, matrix in other.terms.items()
        }
        has_two_biases = self.constants.any() and other.constants.any()
        return replace(
            Signal.of(terms, self.width),
            bias=self.bias + other.bias,
            constants=self.constants + other.constants,
            roundings=max(self.roundings, other.roundings) + int(has_two_biases),
            span=max(self.span, other.span),
        )


def side_by_side(parts: Sequence[Signal]) -> Signal:
    if len(parts) == 1:
        return parts[0]
    widths = {source: matrix.shape[1] for x in parts for source, matrix in x.terms.items()}
    terms = {
        source: scipy.sparse.vstack(
            [x.terms.get(source, scipy.sparse.csr_array((x.width, width))) for x in parts], "csr"
        )
        for source, width in widths.items()
    }
    each = zip(*((x.gain, x.bias, x.variance, x.shift, x.constants) for x in parts), strict=True)
    gain, bias, variance, shift, constants = map(np.concatenate, each)
    found = Signal(terms, gain, bias, variance, shift, constants)
    endings = [x.squashed for x in parts if x.squashed]
    kinds = {(ending.function, ending.decision) for ending in endings}
    if len(endings) == len(parts) and len(kinds) == 1:
        logits = side_by_side([ending.logits for ending in endings])
        groups = tuple(size for ending in endings for size in ending.groups)
        found = replace(found, squashed=replace(endings[0], logits=logits, groups=groups))
    return replace(
        found, roundings=max(x.roundings for x in parts), span=max(x.span for x in parts)
    )


def _span(sizes: Floats) -> int:
    return int(np.ceil(abs(np.log2(sizes[sizes > 0])).max(initial=0)))


def _multiply_exactly(a: Floats, b: Floats) -> bool:
    """The mantissas fit one double together, and no product underflows."""
    if any(((numbers != 0) & (abs(numbers) < 2.0**-400)).any() for numbers in (a, b)):
        return False
    mantissas = [np.frexp(numbers)[0] for numbers in (a, b)]
    are_short = not any((each * 2**26 % 1).any() for each in mantissas)
    return are_short or any(np.isin(each, (-0.5, 0, 0.5)).all() for each in mantissas)
