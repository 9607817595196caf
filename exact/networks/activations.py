"""The one home of each activation outside the checker: values, slope, bounds and names.

An entry in `ACTIVATIONS` is all that it takes to read, score and describe a network with it. One
that has `pull_back` can also be trained. It can be proved by listing once the checker has its own
enclosure in integers, and by bounds if both have a `strip`.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from cubecut.exact.geometry.arrays import Floats
from cubecut.proofs.checker.networks import network as checked

DEFAULT_ACTIVATION, DEFAULT_SLOPE = "sigmoid", 0.01

_KNOTS = np.arange(-17, 18) / 2 * np.r_[np.inf, np.ones(33), np.inf]
_WIDEST_SLOPED = 8


class Spelling(NamedTuple):
    """A library's name for an activation, with its options at their defaults."""

    library: str
    name: str


@dataclass(frozen=True)
class Strip:
    """For sums in [low, high], a unit's value less slope * sum lies in [below, above].

    The value itself lies in [least, most].
    """

    low: Floats
    high: Floats
    slope: Floats
    below: Floats
    above: Floats
    least: Floats
    most: Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class Activation:
    name: str
    spellings: tuple[Spelling, ...] = ()
    shown_as: str | None = None
    has_slope: bool = False
    """Each layer says what its slope below 0 is."""
    jumps: bool = False
    is_for_units: bool = True
    """Otherwise it is only a part of a norm or of attention."""
    solved_as: str | None = None
    """The units of `solve` that have the same minimum."""
    started_as: str | None = None
    """The units of `solve` whose exact network training can start from."""

    @property
    def label(self) -> str:
        return self.shown_as or self.name

    @property
    def is_provable(self) -> bool:
        return self.name in checked.ACTIVATIONS

    @property
    def has_strips(self) -> bool:
        return True

    @property
    def is_trainable(self) -> bool:
        return False

    @property
    def is_smooth(self) -> bool:
        """Its values are irrational, so the checker encloses them."""
        return True

    @property
    def levels(self) -> tuple[int, int] | None:
        """For a step, or a smoothed one: its values far below and far above 0."""
        return None

    @property
    def slopes(self) -> tuple[float, float] | None:
        """For two straight lines that meet at 0: their slopes, below and above."""
        return None

    @property
    def javascript(self) -> str:
        """Its value as an expression in z, for the page of a run."""
        raise NotImplementedError

    def with_options(self, slope: float, groups: tuple[int, ...]) -> "Activation":
        """As one layer has it."""
        return self

    def __call__(self, z: Floats) -> Floats:
        raise NotImplementedError

    def in_training(self, z: Floats) -> Floats:
        """The same values, where overflow is ignored and z may be overwritten."""
        return self(z)

    def pull_back(self, gradient: Floats, values: Floats) -> None:
        """Multiply the gradient by the slope, which the units' values tell."""
        raise NotImplementedError

    def strip(self, low: Floats, high: Floats) -> Strip:
        """The checker's bounds for sums in [low, high], in doubles."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False, kw_only=True)
class Step(Activation):
    jumps: bool = True

    @property
    def is_smooth(self) -> bool:
        return False

    @property
    def levels(self) -> tuple[int, int]:
        return 0, 1

    def __call__(self, z: Floats) -> Floats:
        return (z > 0).astype(float)

    def strip(self, low: Floats, high: Floats) -> Strip:
        least, most = self(low), self(high)
        return Strip(low, high, np.zeros_like(low), least, most, least, most)


@dataclass(frozen=True, eq=False, kw_only=True)
class Sign(Step):
    """It is 0 at 0, so it is no step between two levels."""

    @property
    def levels(self) -> None:  # type: ignore[override]
        return None

    def __call__(self, z: Floats) -> Floats:
        return np.sign(z)


@dataclass(frozen=True, eq=False, kw_only=True)
class Kinked(Activation):
    """z above 0, and `leak` times z below."""

    leak: float

    @property
    def is_trainable(self) -> bool:
        return self.leak != 1

    @property
    def is_smooth(self) -> bool:
        return False

    @property
    def slopes(self) -> tuple[float, float]:
        return self.leak, 1

    @property
    def javascript(self) -> str:
        return f"z > 0 ? z : {self.leak} * z"

    def with_options(self, slope: float, groups: tuple[int, ...]) -> Activation:
        return replace(self, leak=slope) if self.has_slope else self

    def __call__(self, z: Floats) -> Floats:
        if self.leak == 0:
            return np.maximum(z, 0)
        return z if self.leak == 1 else np.where(z > 0, z, self.leak * z)

    def in_training(self, z: Floats) -> Floats:
        return np.maximum(z, 0, out=z) if self.leak == 0 else self(z)

    def pull_back(self, gradient: Floats, values: Floats) -> None:
        gradient *= values > 0 if self.leak == 0 else np.where(values > 0, 1, self.leak)

    def strip(self, low: Floats, high: Floats) -> Strip:
        above, below = np.maximum(high, 0), np.maximum(-low, 0)
        share = above / np.maximum(above + below, 1e-300)
        slope = self.leak + (1 - self.leak) * share
        chord = (1 - self.leak) * share * below  # its height at 0
        ends, kink = (self(low), self(high)), self(np.minimum(np.maximum(low, 0), high))
        if self.leak >= 0:
            least, most = ends
        else:
            least, most = kink, np.maximum(*ends)
        return Strip(low, high, slope, np.minimum(chord, 0), np.maximum(chord, 0), least, most)


@dataclass(frozen=True, eq=False, kw_only=True)
class Sigmoid(Activation):
    """A smoothed step, which rises by r between its `levels`: r sigmoid(r z) + the lower level."""

    @property
    def is_trainable(self) -> bool:
        return True

    @property
    def levels(self) -> tuple[int, int]:
        return 0, 1

    @property
    def javascript(self) -> str:
        return "1 / (1 + Math.exp(-z))"

    def __call__(self, z: Floats) -> Floats:
        return sigmoid(z)

    def in_training(self, z: Floats) -> Floats:
        """The guard against overflow would take a twentieth of a small epoch."""
        return np.reciprocal(np.exp(-z) + 1.0)

    def pull_back(self, gradient: Floats, values: Floats) -> None:
        gradient *= values
        gradient *= 1.0 - values

    def strip(self, low: Floats, high: Floats) -> Strip:
        """Between knots d apart, the sigmoid stays within d^2 / 80 of its chord."""
        floor, ceiling = self.levels
        rise = ceiling - floor
        least, most = self(low), self(high)
        slope = _chord(low, high, least, most)
        slope[(high - low) * rise > _WIDEST_SLOPED] = 0
        knots = np.clip(_KNOTS.reshape(-1, *[1] * low.ndim), rise * low, rise * high)
        heights = sigmoid(knots)
        slack = rise * np.minimum(np.diff(knots, axis=0) ** 2 / 80, np.diff(heights, axis=0))
        offsets = rise * heights + floor - slope * knots / rise
        below = (np.minimum(offsets[:-1], offsets[1:]) - slack).min(axis=0)
        above = (np.maximum(offsets[:-1], offsets[1:]) + slack).max(axis=0)
        return Strip(low, high, slope, below, above, least, most)


@dataclass(frozen=True, eq=False, kw_only=True)
class Tanh(Sigmoid):
    @property
    def levels(self) -> tuple[int, int]:
        return -1, 1

    @property
    def javascript(self) -> str:
        return "Math.tanh(z)"

    def __call__(self, z: Floats) -> Floats:
        return np.tanh(z)

    def in_training(self, z: Floats) -> Floats:
        return np.tanh(z)

    def pull_back(self, gradient: Floats, values: Floats) -> None:
        gradient *= 1 - values * values


@dataclass(frozen=True, eq=False, kw_only=True)
class Unbounded(Activation):
    """One that has only values, so that a proof must list the inputs."""

    function: Callable[[Floats], Floats] = field(repr=False)
    is_rational: bool = False

    @property
    def is_smooth(self) -> bool:
        return not self.is_rational

    @property
    def has_strips(self) -> bool:
        return False

    def __call__(self, z: Floats) -> Floats:
        return self.function(z)


@dataclass(frozen=True, eq=False, kw_only=True)
class Softmax(Activation):
    """Over each of the `groups` of units, which stand side by side and have these sizes."""

    groups: tuple[int, ...] = ()

    @property
    def has_strips(self) -> bool:
        return False

    def with_options(self, slope: float, groups: tuple[int, ...]) -> Activation:
        return replace(self, groups=groups)

    def __call__(self, z: Floats) -> Floats:
        groups = self.groups or z.shape[1:]
        starts = np.cumsum([0, *groups[:-1]])
        powers = np.exp(z - np.repeat(np.maximum.reduceat(z, starts, 1), groups, 1))
        return np.asarray(powers / np.repeat(np.add.reduceat(powers, starts, 1), groups, 1))


def sigmoid(z: Floats) -> Floats:
    with np.errstate(over="ignore"):
        return np.asarray(1 / (1 + np.exp(-z)))


def _chord(low: Floats, high: Floats, at_low: Floats, at_high: Floats) -> Floats:
    span = high - low
    return np.asarray(np.divide(at_high - at_low, span, out=np.zeros_like(span), where=span > 0))


def _gelu(z: Floats) -> Floats:
    from scipy.special import ndtr

    return np.asarray(z * ndtr(z))


def _gelu_by_tanh(z: Floats) -> Floats:
    return np.asarray(z / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (z + 0.044715 * z**3))))


def _elu(z: Floats, alpha: float = 1) -> Floats:
    return np.where(z > 0, z, alpha * np.expm1(np.minimum(z, 0)))


def _names(**by_library: str) -> tuple[Spelling, ...]:
    return tuple(Spelling(library, name) for library, name in by_library.items())


_ALL = [
    Kinked(
        name="relu",
        shown_as="ReLU",
        leak=0,
        solved_as="relu",
        started_as="relu",
        spellings=_names(pytorch="relu", keras="relu", onnx="Relu", scikit="relu"),
    ),
    Kinked(name="leaky_relu", shown_as="leaky ReLU", leak=DEFAULT_SLOPE, has_slope=True),
    Sigmoid(
        name="sigmoid",
        solved_as="sigmoid",
        started_as="step",
        spellings=_names(pytorch="sigmoid", keras="sigmoid", onnx="Sigmoid", scikit="logistic"),
    ),
    Tanh(
        name="tanh",
        solved_as="sigmoid",
        spellings=_names(pytorch="tanh", keras="tanh", onnx="Tanh", scikit="tanh"),
    ),
    Step(name="step", solved_as="step"),
    Sign(name="sign", spellings=_names(pytorch="sign", keras="sign", onnx="Sign")),
    Unbounded(
        name="square", function=np.square, is_rational=True, spellings=_names(keras="square")
    ),
    Unbounded(name="inverse_root", function=lambda z: 1 / np.sqrt(z), is_for_units=False),
    Softmax(name="softmax", is_for_units=False),
    Kinked(name="linear", leak=1, spellings=_names(keras="linear", scikit="identity")),
    Unbounded(name="gelu", shown_as="GELU", function=_gelu, spellings=_names(keras="gelu")),
    Unbounded(name="gelu_tanh", function=_gelu_by_tanh),
    Unbounded(
        name="silu",
        shown_as="SiLU",
        function=lambda z: z * sigmoid(z),
        spellings=(*_names(pytorch="silu", keras="silu"), Spelling("keras", "swish")),
    ),
    Unbounded(
        name="softplus",
        function=lambda z: np.logaddexp(0, z),
        spellings=_names(pytorch="softplus", keras="softplus", onnx="Softplus"),
    ),
    Unbounded(
        name="mish",
        function=lambda z: z * np.tanh(np.logaddexp(0, z)),
        spellings=_names(pytorch="mish", keras="mish", onnx="Mish"),
    ),
    Unbounded(
        name="elu",
        function=_elu,
        spellings=_names(pytorch="elu", keras="elu", onnx="Elu"),
    ),
    Unbounded(
        name="selu",
        function=lambda z: 1.0507009873554805 * _elu(z, 1.6732632423543772),
        spellings=_names(pytorch="selu", keras="selu", onnx="Selu"),
    ),
]
ACTIVATIONS = {activation.name: activation for activation in _ALL}
OF_UNITS = [activation.name for activation in _ALL if activation.is_for_units]


def spelled_by(library: str) -> dict[str, str]:
    """Our name for each activation, by that library's."""
    return {
        spelling.name: activation.name
        for activation in ACTIVATIONS.values()
        for spelling in activation.spellings
        if spelling.library == library
    }
