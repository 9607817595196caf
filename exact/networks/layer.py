"""One layer of a network: its exact weights, and what a model folded into them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from math import isqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.geometry.cube import Flags
from cubecut.exact.geometry.plane import Plane
from cubecut.exact.networks.activations import ACTIVATIONS, DEFAULT_SLOPE, Activation
from cubecut.exact.networks.parts import Grouping
from cubecut.exact.networks.signs import exact_signs
from cubecut.runtime.errors import BadInput, counted, require_choice, require_integer

MAX_WEIGHT, MAX_WEIGHTS, MAX_LAYERS = 1e15, 1 << 23, 256
Exact = NDArray[Any]
"""Doubles, or else Python's integers and fractions. Either is taken exactly."""
_GAIN_BITS, _SIGNS_AT_ONCE = 96, 1 << 20


@dataclass(frozen=True, eq=False)
class Norm:
    """Each sum is divided by the root of its variance, and then its shift is added."""

    variances: Exact
    shifts: Exact

    @cached_property
    def gains(self) -> Exact:
        """Fractions that are 1 / sqrt(variance), to 96 bits."""
        return np.array([_inverse_root(Fraction(each)) for each in self.variances], object)


def _inverse_root(number: Fraction) -> Fraction:
    places = _GAIN_BITS + int(number).bit_length()
    return Fraction(isqrt((1 << 2 * places) // number), 1 << places)


@dataclass(frozen=True, eq=False)
class Folding:
    """What the model does to a sum step by step, where the layer has it in its weights.

    That takes more `roundings`. The sizes of each sum's constant terms add up to `constants`, and
    no value on the way is more than 2^`span` times larger or smaller than it ends up.
    """

    roundings: int
    span: int
    constants: Floats


@dataclass(frozen=True, eq=False, repr=False)
class Layer:
    """A row of `W` for each unit. It reads the `sources`, joined in that order; 0 is the inputs.

    The arrays hold doubles, or else Python's integers and fractions. With a `norm`, the true
    weights are irrational: `W` and `b` are then within 2^-96 of them, and proofs are about
    `before_norm` and the norm. The values of a layer that `is_auxiliary` are no hidden units.

    `products` has some pairs for each unit, of places among the values that the layer reads. Their
    products are added to its sum. `groups` has the sizes of those of a softmax. A `grouping` says
    which of its values belong to one unit of the model, or to one head.
    """

    W: Exact
    b: Exact
    activation: str
    sources: tuple[int, ...]
    slope: float | Fraction = DEFAULT_SLOPE
    is_auxiliary: bool = False
    norm: Norm | None = None
    folding: Folding | None = None
    products: NDArray[np.intp] | None = None
    groups: tuple[int, ...] = ()
    grouping: Grouping | None = None

    @classmethod
    def of_planes(
        cls, planes: Sequence[Plane], columns: int, activation: str, sources: tuple[int, ...]
    ) -> "Layer":
        """A plane with fewer weights than `columns` gives 0 to the rest."""
        W = np.zeros((len(planes), columns), object)
        for row, plane in zip(W, planes, strict=True):
            row[: plane.n] = plane.w
        return cls(W, np.array([plane.b for plane in planes], object), activation, sources)

    @property
    def planes(self) -> tuple[Plane, ...]:
        """One for each unit, over the values that it reads."""
        return tuple(map(Plane, self.W.tolist(), self.b.tolist()))

    def is_on(self, read: Floats) -> Flags:
        """Which sums are above 0, for rows of the values that it reads, decided exactly."""
        W, b = self.W, self.b
        if W.dtype == object:  # its numbers may be too large for doubles
            sizes = abs(np.column_stack([W, b])).max(axis=1, initial=1)
            if (sizes >= int(MAX_WEIGHT)).any():
                W, b = fractions(W) / sizes[:, None], fractions(b) / sizes
        found, step = (
            np.empty((len(read), self.width), bool),
            _SIGNS_AT_ONCE // (self.width + 1) + 1,
        )
        for first in range(0, len(read), step):
            found[first : first + step] = exact_signs(read[first : first + step], W, b) > 0
        return found

    @cached_property
    def weights(self) -> Floats:
        return _in_doubles(self.W)

    @cached_property
    def biases(self) -> Floats:
        return _in_doubles(self.b)

    @cached_property
    def operation(self) -> Activation:
        return ACTIVATIONS[self.activation].with_options(float(self.slope), self.groups)

    @property
    def width(self) -> int:
        return len(self.b)

    @property
    def is_linear(self) -> bool:
        return self.activation == "linear" and self.products is None

    @property
    def has_heads(self) -> bool:
        return self.is_auxiliary and self.grouping is not None and self.grouping.kind == "heads"

    @property
    def is_tied(self) -> bool:
        """Is each of its values one of several that a hidden unit of the model has?"""
        return not self.is_auxiliary and self.grouping is not None and self.grouping.kind == "units"

    @property
    def size(self) -> int:
        return self.W.size + self.b.size + (0 if self.products is None else self.products.size)

    def sums(self, read: Floats) -> Floats:
        """In doubles, for rows of the values that it reads."""
        z = read @ self.weights.T
        z += self.biases
        if self.products is not None:
            left, right = read[:, self.products[:, :, 0]], read[:, self.products[:, :, 1]]
            z += np.einsum("ijk,ijk->ij", left, right)
        return z

    def normalised(self, norm: Norm) -> "Layer":
        """With the norm applied to its sums."""
        gains, folding = norm.gains, self.folding
        return replace(
            self,
            W=fractions(self.W) * gains[:, None],
            b=fractions(self.b) * gains + fractions(norm.shifts),
            norm=norm,
            folding=folding and replace(folding, constants=folding.constants * gains.astype(float)),
        )

    @cached_property
    def before_norm(self) -> "Layer":
        """The layer that `normalised` makes this one of."""
        if self.norm is None:
            return self
        gains, folding = self.norm.gains, self.folding
        return replace(
            self,
            W=self.W / gains[:, None],
            b=(self.b - fractions(self.norm.shifts)) / gains,
            norm=None,
            folding=folding and replace(folding, constants=folding.constants / gains.astype(float)),
        )

    def with_units(self, units: NDArray[Any] | slice) -> "Layer":
        norm, folding, grouping, b = self.norm, self.folding, self.grouping, self.b[units]
        return replace(
            self,
            W=self.W[units],
            b=b,
            norm=norm and Norm(norm.variances[units], norm.shifts[units]),
            folding=folding and replace(folding, constants=folding.constants[units]),
            products=None if self.products is None or not len(b) else self.products[units],
            grouping=grouping and replace(grouping, numbers=grouping.numbers[units]),
        )

    def with_weights(self, W: Exact, b: Exact) -> "Layer":
        """Another layer in its place, which owes nothing to a norm or a folding."""
        return replace(self, W=W, b=b, norm=None, folding=None)

    def __repr__(self) -> str:
        return f"Layer({self.width} {self.activation})"


def _in_doubles(array: Exact) -> Floats:
    try:
        return np.asarray(array, float)
    except OverflowError:  # steps may have any weights, since their signs are exact
        raise BadInput("a weight is too large for a double, which this needs") from None


def joined(arrays: Sequence[NDArray[Any]], sources: Sequence[int]) -> NDArray[Any]:
    if len(sources) == 1:
        return arrays[sources[0]]
    return np.concatenate([arrays[source] for source in sources], axis=-1)


def columns_of(layer: Layer, widths: Sequence[int]) -> dict[int, slice]:
    """For each of its sources, where that stands in its W."""
    start, found = 0, {}
    for source in layer.sources:
        end = start + widths[source]
        found[source] = slice(start, end)
        start = end
    return found


def fractions(array: Exact) -> Exact:
    return np.asarray(np.frompyfunc(Fraction, 1, 1)(array), object)


def compact(array: Exact) -> Exact:
    """Doubles, if they hold these numbers."""
    if array.dtype != object or (abs(array) >= int(MAX_WEIGHT)).any():
        return array
    rounded = array.astype(float)
    pairs = zip(array.flat, rounded.ravel().tolist(), strict=True)
    return rounded if all(a.as_integer_ratio() == b.as_integer_ratio() for a, b in pairs) else array


def require_sound(layer: Layer, widths: list[int]) -> None:
    """`widths` are those of the inputs, and of the layers before it."""
    require_choice("the activation", layer.activation, ACTIVATIONS)
    for source in layer.sources:
        require_integer("a layer that it reads", source, 0, len(widths) - 1)
    if not layer.sources or len(set(layer.sources)) < len(layer.sources):
        raise BadInput("it must read one or more different layers")
    expected = len(layer.b), sum(widths[source] for source in layer.sources)
    if layer.b.ndim != 1 or layer.W.shape != expected:
        raise BadInput(
            f"W has shape {layer.W.shape} and b {layer.b.shape}, where a row for each unit, with "
            f"{counted(expected[1], 'weight')}, is expected"
        )
    if layer.activation == "softmax" and (
        sum(layer.groups) != layer.width or not layer.is_auxiliary
    ):
        raise BadInput("a softmax must be auxiliary, with each unit in one of its groups")
    if (grouping := layer.grouping) and (layer.groups or len(grouping.numbers) != layer.width):
        raise BadInput("a grouping needs one number for each unit, and a softmax has none")
    if (pairs := layer.products) is not None:
        has_shape = pairs.ndim == 3 and pairs.shape[::2] == (layer.width, 2) and pairs.shape[1]
        if not has_shape or layer.norm or not np.isin(pairs, range(expected[1])).all():
            raise BadInput("each unit needs products of values that it reads, and there is no norm")


def require_modest_weights(layer: Layer) -> None:
    for name, array in (("W", layer.W), ("b", layer.b), ("the slope", np.array(layer.slope))):
        require_modest_sizes(name, array)


def require_modest_sizes(name: str, array: Exact) -> None:
    limit = int(MAX_WEIGHT) if array.dtype == object else MAX_WEIGHT
    if not (is_sound := np.asarray(abs(array) < limit)).all():
        position = "".join(f"[{i}]" for i in np.argwhere(~is_sound)[0])
        raise BadInput(f"{name}{position} must be a finite number below {MAX_WEIGHT:g} in size")
