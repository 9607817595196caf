"""Builds layers from the operations of a forward pass, whichever library recorded them.

Between two activations, a value is an affine map of earlier layers. An operation joins that map
only if no number is rounded by it. Otherwise the map becomes a linear layer, and the operation
starts from there. Normalisation alone is rounded, and leaves a note.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import scipy  # loads `sparse` on first use, which spares most commands a tenth of a second

from cubecut.exact.networks.activations import ACTIVATIONS, DEFAULT_SLOPE, Floats
from cubecut.exact.networks.layer import Layer
from cubecut.exact.networks.layered import MAX_LAYERS, MAX_WEIGHTS, LayeredNetwork
from cubecut.exact.networks.reading import Reading
from cubecut.runtime.errors import BadInput, counted, require_integer

LAYOUT = object()
"""Stands for a size, a type or a device. What follows from these is left to the live check."""

_ROUNDED = (
    "Normalisation was folded into the weights, in doubles. Every statement is about those "
    "rounded weights."
)


@dataclass(frozen=True, eq=False)
class Signal:
    """For each layer that it reads, a sparse matrix with a row for each of its values."""

    terms: dict[int, Any]
    bias: Floats
    is_weighted: bool = False
    """It has weights of the model's own, and is more than wiring."""
    is_rounded: bool = False
    squashed: "Ending | None" = None
    """What it is the sigmoid or tanh of."""

    @property
    def width(self) -> int:
        return len(self.bias)

    @property
    def numbers(self) -> Floats:
        return np.concatenate([self.bias, *(matrix.data for matrix in self.terms.values())])


@dataclass(frozen=True, eq=False)
class Ending:
    """A last function, which is dropped since the `logits` give the same answers."""

    function: str
    logits: Signal


class Graph:
    def __init__(self, n: int) -> None:
        self._widths = [require_integer("the number of inputs", n, 1, MAX_WEIGHTS)]
        self._layers: list[Layer] = []
        self._stored: dict[Signal, Signal] = {}
        self._is_rounded = False
        self.inputs = self._wires(0)

    def linear(self, x: Signal, W: Floats, b: Floats | None = None) -> Signal:
        """W has a row for each unit."""
        if W.ndim != 2 or W.shape[1] != x.width or not len(W):
            raise BadInput(f"weights of shape {W.shape} do not fit {counted(x.width, 'value')}")
        if b is not None and b.shape != (len(W),):
            raise BadInput(f"a bias of shape {b.shape} does not fit {counted(len(W), 'unit')}")
        _require_finite(W, b)
        if x.is_weighted or not (x.is_rounded or _is_wiring(x)):
            x = self._as_layer(x)
        size = len(W) * sum(self._widths[source] for source in x.terms)
        require_integer("the number of weights", size, 0, MAX_WEIGHTS)
        terms = {source: scipy.sparse.csr_array(W @ matrix) for source, matrix in x.terms.items()}
        return Signal(terms, W @ x.bias + (0 if b is None else b), is_weighted=True)

    def activation(self, x: Signal, name: str, slope: float = DEFAULT_SLOPE) -> Signal:
        if name == "linear":
            return x
        values = self._layer(x, name, slope)
        is_squashing = ACTIVATIONS[name].is_smooth and ACTIVATIONS[name].levels
        return replace(values, squashed=Ending(name, x)) if is_squashing else values

    def add(self, x: Signal, y: Signal | Floats) -> Signal:
        if not isinstance(y, Signal):
            y = Signal({}, _per_value(y, x), is_weighted=True)
        if x.width != y.width:
            raise BadInput(f"it adds {counted(y.width, 'value')} to {x.width}")
        shared = [(x.terms[source], y.terms[source]) for source in x.terms.keys() & y.terms.keys()]
        if not all(_adds_exactly(a, b) for a, b in [(x.bias, y.bias), *shared]):
            x = self._layer(x, "linear")
        terms = x.terms | {s: x.terms[s] + m if s in x.terms else m for s, m in y.terms.items()}
        is_weighted, is_rounded = x.is_weighted or y.is_weighted, x.is_rounded or y.is_rounded
        return Signal(terms, x.bias + y.bias, is_weighted, is_rounded)

    def scale(self, x: Signal, factor: Floats) -> Signal:
        factor = _per_value(factor, x)
        if (factor == 1).all():
            return x
        if not _multiplies_exactly(x.numbers, factor):
            x = self._as_layer(x)
        return replace(_scaled(x, factor), is_weighted=x.is_weighted or (factor != -1).any())

    def divide(self, x: Signal, divisor: Floats) -> Signal:
        if divisor.all() and _are_powers_of_two(divisor):
            return self.scale(x, 1 / divisor)
        return self.normalise(x, np.zeros(1), divisor)

    def normalise(
        self,
        x: Signal,
        mean: Floats,
        deviation: Floats,
        gain: Floats | None = None,
        bias: Floats | None = None,
    ) -> Signal:
        """(x - mean) / deviation * gain + bias, folded into the weights before or after it."""
        if not _per_value(deviation, x).all():
            raise BadInput("it divides by 0")
        self._is_rounded = True
        factor = (1 if gain is None else _per_value(gain, x)) / _per_value(deviation, x)
        x = _scaled(replace(x, bias=x.bias - _per_value(mean, x)), factor)
        shift = 0 if bias is None else _per_value(bias, x)
        return replace(x, bias=x.bias + shift, is_rounded=True)

    def arithmetic(self, operation: str, x: Signal | Floats, y: Signal | Floats) -> Signal:
        """``add``, ``sub``, ``mul`` or ``div``, where either side may be a constant."""
        if operation == "sub":
            operation, y = "add", self.scale(y, -np.ones(1)) if isinstance(y, Signal) else -y
        if operation != "div" and not isinstance(x, Signal):
            x, y = y, x
        if isinstance(x, Signal) and operation == "add":
            return self.add(x, y)
        if not isinstance(x, Signal) or isinstance(y, Signal):
            raise BadInput("only a sum of computed values, or a constant multiple, is read")
        return self.scale(x, y) if operation == "mul" else self.divide(x, y)

    def join(self, parts: Sequence[Signal]) -> Signal:
        require_integer("the number of values", sum(x.width for x in parts), 1, MAX_WEIGHTS)
        stored = sum(matrix.nnz for x in parts for matrix in x.terms.values())
        require_integer("the number of weights", stored, 0, MAX_WEIGHTS)
        terms = {
            source: scipy.sparse.vstack(
                [
                    x.terms.get(source, scipy.sparse.csr_array((x.width, self._widths[source])))
                    for x in parts
                ],
                format="csr",
            )
            for source in {source for x in parts for source in x.terms}
        }
        endings = [x.squashed for x in parts if x.squashed]
        is_squashed = len(endings) == len(parts) and len({e.function for e in endings}) == 1
        return Signal(
            terms,
            np.concatenate([x.bias for x in parts]),
            any(x.is_weighted for x in parts),
            all(x.is_rounded or _is_wiring(x) for x in parts) and any(x.is_rounded for x in parts),
            Ending(endings[0].function, self.join([e.logits for e in endings]))
            if is_squashed
            else None,
        )

    def pick(self, x: Signal, places: int | slice) -> Signal:
        if isinstance(places, int):
            require_integer("the index", places, -x.width, x.width - 1)
        rows = np.atleast_1d(np.arange(x.width)[places])
        squashed = x.squashed and replace(x.squashed, logits=self.pick(x.squashed.logits, places))
        terms = {source: matrix[rows] for source, matrix in x.terms.items()}
        return replace(x, terms=terms, bias=x.bias[rows], squashed=squashed)

    def choice(self, x: Signal, function: str) -> Ending:
        """``softmax``, ``log_softmax`` or ``argmax``, over all the values."""
        if x.width < 2:
            raise BadInput(f"a {function} needs two or more logits")
        return Ending(function, x)

    def finish(self, outputs: Sequence[Signal | Ending]) -> Reading:
        if not outputs or not all(isinstance(x, Signal | Ending) for x in outputs):
            raise BadInput("the model must return one or more arrays, computed from its inputs")
        endings = [
            x if isinstance(x, Ending) else x.squashed or Ending("linear", x) for x in outputs
        ]
        function, *others = sorted({ending.function for ending in endings})
        if others:
            raise BadInput(f"one output ends in {function}, and another in {others[0]}")
        readout = {"linear": None, "sigmoid": "logit", "tanh": "logit"}.get(function, "class")
        if readout == "class" and len(endings) > 1:
            raise BadInput(f"it has several outputs with a {function} each; pass one at a time")
        notes = [_ROUNDED] * self._is_rounded
        if function == "tanh":
            notes.append("The model ends in tanh. Its answer was taken as 1 where that is above 0.")
        logits = self.join([ending.logits for ending in endings])
        if not readout and len(endings) > 1:
            readout = "logit"  # or two of them would pass for the logits of one classifier
            notes.append("The outputs are separate heads, and each is taken as a logit.")
        self._layer(logits, "linear")
        network = LayeredNetwork(self._used_layers(), self._widths[0], readout=readout)
        return Reading(network, notes=tuple(notes), ending=function)

    def _wires(self, source: int) -> Signal:
        width = self._widths[source]
        return Signal({source: scipy.sparse.eye_array(width, format="csr")}, np.zeros(width))

    def _as_layer(self, x: Signal) -> Signal:
        """One linear layer, however many operations read it."""
        if x not in self._stored:
            self._stored[x] = self._layer(x, "linear")
        return self._stored[x]

    def _layer(self, x: Signal, activation: str, slope: float = DEFAULT_SLOPE) -> Signal:
        sources = tuple(sorted(x.terms))
        size = x.width * sum(self._widths[source] for source in sources)
        # A dropped ending is a layer here, and its weights are stored once more without it.
        total = size + sum(layer.W.size for layer in self._layers)
        if size > MAX_WEIGHTS or total > 2 * MAX_WEIGHTS or len(self._layers) > 2 * MAX_LAYERS:
            raise BadInput(f"it is past the limit of {MAX_WEIGHTS} weights or {MAX_LAYERS} layers")
        W = np.hstack([x.terms[source].toarray() for source in sources])
        self._layers.append(Layer(W, x.bias, activation, sources, slope))
        self._widths.append(x.width)
        return self._wires(len(self._layers))

    def _used_layers(self) -> tuple[Layer, ...]:
        used = {0, len(self._layers)}
        for number in range(len(self._layers), 0, -1):
            if number in used:
                used.update(self._layers[number - 1].sources)
        places = {number: place for place, number in enumerate(sorted(used))}
        return tuple(
            replace(layer, sources=tuple(places[source] for source in layer.sources))
            for number, layer in enumerate(self._layers, 1)
            if number in used
        )


def computed(value: object) -> Signal:
    """An operand that must depend on the inputs."""
    if isinstance(value, Ending):
        raise BadInput(f"it follows a {value.function}, which is read only at the end")
    if not isinstance(value, Signal):
        raise BadInput("it is read only on values that are computed from the inputs")
    return value


@contextmanager
def naming(part: str) -> Iterator[None]:
    try:
        yield
    except BadInput as error:
        raise BadInput(f"{part}: {error}") from None


def deviation(variance: Floats, epsilon: float) -> Floats:
    if not (variance + epsilon > 0).all():
        raise BadInput("its variance is not positive")
    return np.sqrt(variance + epsilon)


def _require_finite(*arrays: Floats | None) -> None:
    for array in arrays:
        if array is not None and not np.isfinite(array).all():
            raise BadInput(f"it holds {array[~np.isfinite(array)][0]}, which is no finite number")


def _per_value(constant: Floats, x: Signal) -> Floats:
    _require_finite(constant)
    if constant.size != 1 and not constant.size == constant.shape[-1] == x.width:
        raise BadInput(f"shape {constant.shape} does not fit {counted(x.width, 'value')}")
    return np.broadcast_to(constant.ravel(), x.width)


def _scaled(x: Signal, factor: Floats) -> Signal:
    terms = {
        s: scipy.sparse.csr_array(scipy.sparse.diags_array(factor) @ m) for s, m in x.terms.items()
    }
    return replace(x, terms=terms, bias=x.bias * factor, squashed=None)


def _is_wiring(x: Signal) -> bool:
    """Each unit goes to one place at most, so that weights on it are only copied."""
    return not x.bias.any() and all(
        (abs(matrix.data) == 1).all() and len(np.unique(matrix.indices)) == matrix.nnz
        for matrix in x.terms.values()
    )


def _adds_exactly(a: Any, b: Any) -> bool:
    """Taking the larger term from a rounded sum is exact, and so shows the rounding."""
    return not ((a + b - a != b).sum() or (a + b - b != a).sum())


def _multiplies_exactly(a: Floats, b: Floats) -> bool:
    """The mantissas fit one double together, and no product underflows."""
    if any(((numbers != 0) & (abs(numbers) < 2.0**-400)).any() for numbers in (a, b)):
        return False
    are_short = not any((np.frexp(numbers)[0] * 2**26 % 1).any() for numbers in (a, b))
    return are_short or _are_powers_of_two(a) or _are_powers_of_two(b)


def _are_powers_of_two(numbers: Floats) -> bool:
    return bool(np.isin(np.frexp(numbers)[0], (-0.5, 0, 0.5)).all())
