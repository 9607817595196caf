"""Arrays of values that are computed from the inputs, with NumPy's rules of shape.

Such an array is a signal, and an array of places in it. To reshape or slice it is to do that to the
places. Every row of a batch stands for the same input, and equal rows are computed once.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.models.graphs.graph import Graph
from cubecut.exact.models.graphs.signals import Places, Signal, side_by_side
from cubecut.exact.networks.activations import DEFAULT_SLOPE
from cubecut.exact.networks.layer import MAX_WEIGHTS, Exact, fractions
from cubecut.runtime.errors import BadInput, require_integer

MASKED = -1
"""The place of a score that a mask has set to minus infinity."""
_AS_GOOD_AS_INFINITE, _MOST_ENTRIES = 1e30, 8 * MAX_WEIGHTS


@dataclass(frozen=True, eq=False)
class Tensor:
    graph: Graph
    signal: Signal
    places: Places
    inverse: "Tensor | None" = None
    """1 over it, if it is a root."""

    @property
    def shape(self) -> tuple[int, ...]:
        return self.places.shape

    def arranged(self, layout: Callable[[Places], Places]) -> "Tensor":
        return Tensor(self.graph, self.signal, layout(self.places))

    def picked(self, places: Places) -> Signal:
        return self.graph.latest(self.signal).picked(unmasked(places).ravel())


@dataclass(frozen=True, eq=False)
class Indices:
    """Whole numbers that pick rows of a table. Entry -1 is the model's first index, and so on."""

    graph: Graph
    places: Places

    @property
    def shape(self) -> tuple[int, ...]:
        return self.places.shape

    @property
    def end(self) -> int:
        """Each of them is below this."""
        sizes = [token.size for token in self.graph.tokens]
        return int(max([2, *sizes, self.places.max() + 1]))


@dataclass(frozen=True, eq=False)
class ClassScores:
    """What a model makes of the `scores` of its classes, which lie along their last axis.

    That is read only as its last step. The other fields are those of an `Ending`.
    """

    scores: Tensor
    is_logarithm: bool = False
    decision: str | None = None
    labels: tuple[object, ...] = ()

    @property
    def graph(self) -> Graph:
        return self.scores.graph


Computed = Tensor | Indices | ClassScores
Operand = Tensor | Indices | NDArray[Any]
"""An array of constants holds doubles, whole numbers, booleans or fractions."""


def inputs_of(graph: Graph, shape: Sequence[int], rows: int = 1) -> Tensor:
    return Tensor(graph, graph.inputs, _batch(graph, graph.n, rows).reshape(shape))


def indices_of(graph: Graph, shape: Sequence[int], rows: int = 1) -> Indices:
    places = _batch(graph, len(graph.tokens) or graph.n, rows)
    return Indices(graph, -1 - places.reshape(shape))


def _batch(graph: Graph, count: int, rows: int) -> Places:
    require_integer("the number of values in one pass", rows * count, 1, _MOST_ENTRIES)
    copy_for_row = np.arange(rows).clip(max=graph.copies - 1)
    return np.arange(count).reshape(graph.copies, -1).take(copy_for_row, axis=0)


def as_indices(x: Tensor) -> Indices:
    """For inputs that the model turns into whole numbers."""
    if x.signal is not x.graph.inputs or x.graph.tokens:
        raise BadInput("only the inputs themselves are read as whole numbers")
    x.graph.takes_indices = True
    return Indices(x.graph, -1 - x.places)


def computed(value: object) -> Tensor:
    """An operand that must depend on the inputs."""
    if isinstance(value, Indices):
        return looked_up(np.arange(float(value.end)), value)
    if isinstance(value, ClassScores):
        raise BadInput("it follows an argmax or a log-softmax, which are read only at the end")
    if not isinstance(value, Tensor):
        raise BadInput("it is read only on values that are computed from the inputs")
    return value


def constant(value: object) -> NDArray[Any]:
    if not isinstance(value, np.ndarray):
        raise BadInput("an operand that is computed from the inputs must be a stored array here")
    return value


def exactly(constants: NDArray[Any]) -> Exact:
    if constants.dtype == object:
        return constants
    return fractions(_finite(constants))


def _finite(constants: NDArray[Any]) -> Floats:
    numbers = constants.astype(float)
    if not np.isfinite(numbers).all():
        raise BadInput(f"it holds {numbers[~np.isfinite(numbers)][0]}, which is no finite number")
    return numbers


def _is_masking(constants: NDArray[Any]) -> NDArray[np.bool_]:
    """The least number of a format serves as minus infinity."""
    return np.asarray(constants.astype(float) <= -_AS_GOOD_AS_INFINITE)


def _distinct_rows(*arrays: NDArray[Any]) -> tuple[Places, Places]:
    """For matrices side by side: the first of each kind of row, in order, and each row's kind."""
    kinds: dict[tuple[Any, ...], int] = {}
    keys = (
        tuple(tuple(row) if row.dtype == object else row.tobytes() for row in rows)
        for rows in zip(*arrays, strict=True)
    )
    places = np.array([kinds.setdefault(key, len(kinds)) for key in keys], np.intp)
    return np.unique(places, return_index=True)[1], places


def _by_rows(graph: Graph, rule: Callable[..., Signal], *arrays: NDArray[Any]) -> Tensor:
    """`rule` gets the distinct rows along the last axis, and gives a value for each entry."""
    shape = np.broadcast_shapes(*(array.shape for array in arrays))
    require_integer("the number of values", prod(shape), 1, _MOST_ENTRIES)
    is_one_value = len(shape) == 1 and all((array == array.flat[0]).all() for array in arrays)
    length = shape[-1] if shape and not is_one_value else 1  # one for each row of a batch
    matrices = [np.broadcast_to(array, shape).reshape(-1, length) for array in arrays]
    firsts, kinds = _distinct_rows(*matrices)
    signal = rule(*(matrix[firsts] for matrix in matrices))
    return Tensor(graph, signal, (kinds[:, None] * length + np.arange(length)).reshape(shape))


def rearranged(operands: Sequence[Operand], layout: Callable[..., Any]) -> Any:
    """`layout` picks, repeats or moves the entries of some arrays. It may give a list of them."""
    graph = next(x.graph for x in operands if not isinstance(x, np.ndarray))
    if not any(isinstance(x, Tensor) for x in operands):
        arrays = [x if isinstance(x, np.ndarray) else x.places for x in operands]
        if all(
            x.dtype.kind in "iu" and (x >= 0).all() for x in operands if isinstance(x, np.ndarray)
        ):
            found = layout(*(array.astype(np.intp) for array in arrays))
            return (
                [Indices(graph, each) for each in found]
                if isinstance(found, list)
                else Indices(graph, found)
            )
    tensors = [
        _of_constants(graph, x) if isinstance(x, np.ndarray) else computed(x) for x in operands
    ]
    signals = list(dict.fromkeys(x.signal for x in tensors))
    starts = dict(zip(signals, np.cumsum([0, *(x.width for x in signals)]).tolist(), strict=False))
    found = layout(*(np.where(x.places < 0, MASKED, x.places + starts[x.signal]) for x in tensors))
    signal = signals[0] if len(signals) == 1 else side_by_side(list(map(graph.latest, signals)))
    return (
        [Tensor(graph, signal, each) for each in found]
        if isinstance(found, list)
        else Tensor(graph, signal, found)
    )


def _of_constants(graph: Graph, constants: NDArray[Any]) -> Tensor:
    is_masked = _is_masking(constants)
    values, places = np.unique(np.where(is_masked, 0, constants), return_inverse=True)
    signal = Signal.of({}, len(values)).plus(exactly(values))
    return Tensor(graph, signal, np.where(is_masked, MASKED, places.reshape(constants.shape)))


def looked_up(table: NDArray[Any], indices: Indices, axis: int = 0) -> Tensor:
    """As `np.take`: each row of the table, times the value that is 1 for its token."""
    axis, table = axis % table.ndim, np.moveaxis(table, axis, 0)
    graph, rows = indices.graph, _finite(table).reshape(len(table), -1)
    choices, places_by_token = graph.choices()
    used, kinds = np.unique(indices.places, return_inverse=True)
    parts = []
    for index in used.tolist():
        tokens = index + 1 if index >= 0 else len(places_by_token[-1 - index])
        if tokens > len(table):
            raise BadInput(f"it has {len(table)} rows, which are too few for {tokens} tokens")
        if index >= 0:
            parts.append(Signal.of({}, rows.shape[1]).plus(exactly(rows[index])))
        else:
            graph.rows_of_embedding = max(graph.rows_of_embedding, len(table))
            places = np.tile(places_by_token[-1 - index], (rows.shape[1], 1))
            parts.append(graph.weighted(choices, places, rows[:tokens].T, is_layer=False))
    places = np.arange(len(used) * rows.shape[1]).reshape(len(used), *table.shape[1:])
    own, depth = places[kinds.reshape(indices.shape)], len(indices.shape)
    return Tensor(
        graph, side_by_side(parts), np.moveaxis(own, range(depth), range(axis, axis + depth))
    )


def add(x: Operand, y: Operand) -> Tensor:
    if isinstance(x, np.ndarray):
        x, y = y, x
    left = computed(x)
    if isinstance(y, np.ndarray):
        is_masked = _is_masking(y) | (left.places == MASKED)
        terms, places = np.where(_is_masking(y), 0, y), left.places.clip(min=0)
        found = _by_rows(
            left.graph, lambda p, c: left.picked(p).plus(exactly(c.ravel())), places, terms
        )
        return replace(found, places=np.where(is_masked, MASKED, found.places))
    graph, right = left.graph, computed(y)

    def total(left_places: Places, right_places: Places) -> Signal:
        for each in (left, right):
            if not graph.latest(each.signal).is_plain:
                graph.stored(each.signal)
        a, b = left.picked(left_places), right.picked(right_places)
        return (graph.copy_of(a) if a.overlaps(b) else a).with_terms_of(b)

    return _by_rows(graph, total, left.places, right.places)


def subtract(x: Operand, y: Operand) -> Tensor:
    if isinstance(y, np.ndarray):
        return add(x, np.asarray(-y if y.dtype == object else -y.astype(float)))
    return add(x, multiply(y, np.array(-1)))


def multiply(x: Operand, y: Operand) -> Tensor:
    if isinstance(x, np.ndarray):
        x, y = y, x
    left = computed(x)
    if isinstance(y, np.ndarray):
        stays_masked = (left.places == MASKED) & (y > 0)
        places = np.where(stays_masked, 0, left.places)
        found = _by_rows(
            left.graph, lambda p, c: left.picked(p).times(exactly(c.ravel())), places, y
        )
        return replace(found, places=np.where(stays_masked, MASKED, found.places))
    right = computed(y)
    if left.signal is right.signal and np.array_equal(left.places, right.places):
        return activation(left, "square")
    return summed_products(
        left.arranged(lambda p: p[..., None]), right.arranged(lambda p: p[..., None])
    )


def times(x: Operand, factor: float) -> Operand:
    """A constant stays one, and is not rounded."""
    if factor == 1:
        return x
    if isinstance(x, np.ndarray):
        return np.array(exactly(x) * Fraction(factor), object)
    return multiply(x, np.array(factor))


def divide(x: Operand, y: Operand) -> Tensor:
    if not isinstance(y, np.ndarray):
        if (inverse := computed(y).inverse) is None:
            raise BadInput("only a division by a constant, or by a square root, is read")
        return multiply(x, inverse)
    if not y.all():
        raise BadInput("it divides by 0")
    divisors = exactly(y)
    if y.size == 1:
        return multiply(x, np.array(1 / divisors, object))
    return multiply(over_root(computed(x), divisors * divisors), np.where(y > 0, 1, -1))


def over_root(x: Tensor, variance: Exact) -> Tensor:
    if x.graph.latest(x.signal).has_norm:
        x.graph.stored(x.signal)
    return _by_rows(x.graph, lambda p, v: x.picked(p).over_root_of(v.ravel()), x.places, variance)


def activation(x: Tensor, name: str, slope: float = DEFAULT_SLOPE) -> Tensor:
    if name == "linear":
        return x

    def values(places: Places) -> Signal:
        return x.graph.activation(x.picked(places), name, places.shape[1:] * len(places), slope)

    return _by_rows(x.graph, values, x.places)


def softmax(x: Tensor, axis: int) -> Tensor:
    """Masked scores get 0."""
    places = np.moveaxis(x.places, axis, -1)
    rows = places.reshape(-1, places.shape[-1])
    firsts, kinds = _distinct_rows(rows)
    is_read = rows[firsts] != MASKED
    if not is_read.any(axis=1).all():
        raise BadInput("all scores of one softmax are masked")
    if any(len(set(row[row != MASKED])) == 1 < (row != MASKED).sum() for row in rows[firsts]):
        raise BadInput("a softmax must be over the values of one row")
    groups = tuple(is_read.sum(axis=1).tolist())
    height = places.shape[-2] if places.ndim > 2 else 1
    matrices = tuple((firsts // height).tolist()) if height > 1 else ()
    values = x.graph.activation(
        x.picked(rows[firsts][is_read]), "softmax", groups, matrices=matrices
    )
    own = np.where(is_read, is_read.cumsum().reshape(is_read.shape) - 1, values.width)
    signal = values if is_read.all() else side_by_side([values, Signal.of({}, 1)])
    return Tensor(x.graph, signal, np.moveaxis(own[kinds].reshape(places.shape), -1, axis))


def total(x: Tensor, axes: Sequence[int], *, keeps_axes: bool) -> Tensor:
    axes = [axis % len(x.shape) for axis in axes]
    rest = [size for axis, size in enumerate(x.shape) if axis not in axes]
    ends = range(len(rest), len(x.shape))
    rows = x.arranged(lambda places: np.moveaxis(places, axes, ends).reshape(*rest, -1))
    found = _weighted(rows, np.ones(rows.shape[-1]), is_layer=False)
    return found.arranged(lambda places: np.expand_dims(places, axes)) if keeps_axes else found


def mean(x: Tensor, axes: Sequence[int], *, keeps_axes: bool) -> Tensor:
    count = prod(x.shape[axis] for axis in axes)
    return divide(total(x, axes, keeps_axes=keeps_axes), np.array(count))


def matmul(x: Operand, y: Operand) -> Tensor:
    if not x.shape or not y.shape or x.shape[-1] != y.shape[-2:][0] or not prod(y.shape):
        raise BadInput(f"weights of shape {y.shape} do not fit values of shape {x.shape}")
    if isinstance(y, np.ndarray) and y.ndim == 2:
        return _dense(computed(x), _finite(y))

    # Both get the axes of the result, and then the one that is summed over.
    def left(array: NDArray[Any]) -> NDArray[Any]:
        return array if len(y.shape) == 1 else array[..., None, :]

    def right(array: NDArray[Any]) -> NDArray[Any]:
        if array.ndim == 1:
            return array
        return array.mT if len(x.shape) == 1 else array.mT[..., None, :, :]

    return summed_products(arranged(x, left), arranged(y, right))


def summed_products(x: Operand, y: Operand) -> Tensor:
    """Along the last axis of both."""
    if isinstance(x, np.ndarray):
        x, y = y, x
    if isinstance(y, np.ndarray):
        return _weighted(computed(x), _finite(y), is_layer=True)
    left, right = computed(x), computed(y)

    def rule(left_places: Places, right_places: Places) -> Signal:
        return left.graph.products(
            (left.signal, unmasked(left_places)), (right.signal, unmasked(right_places))
        )

    return _along_last_axis(left.graph, rule, left.places, right.places)


def arranged(x: Operand, layout: Callable[[NDArray[Any]], NDArray[Any]]) -> Operand:
    return layout(x) if isinstance(x, np.ndarray) else computed(x).arranged(layout)


def _dense(x: Tensor, W: Floats) -> Tensor:
    """The usual layer, which is worth a quicker way. W has a column for each unit."""
    rows = unmasked(x.places).reshape(-1, len(W))
    firsts, kinds = _distinct_rows(rows)
    require_integer("the number of weights", len(firsts) * W.size, 1, _MOST_ENTRIES)
    places, weights = np.repeat(rows[firsts], W.shape[1], axis=0), np.tile(W.T, (len(firsts), 1))
    signal = x.graph.weighted(x.signal, places, weights, is_layer=True)
    own = kinds[:, None] * W.shape[1] + np.arange(W.shape[1])
    signal = replace(signal, is_own_layer=len(firsts) == 1)
    return Tensor(x.graph, signal, own.reshape(*x.shape[:-1], -1))


def _along_last_axis(graph: Graph, rule: Callable[..., Signal], *arrays: NDArray[Any]) -> Tensor:
    """`rule` gets the distinct rows along the last axis, and gives a value for each row."""
    *shape, length = np.broadcast_shapes(*(array.shape for array in arrays))
    require_integer("the number of products", prod(shape) * length, 1, _MOST_ENTRIES)
    matrices = [np.broadcast_to(array, (*shape, length)).reshape(-1, length) for array in arrays]
    firsts, kinds = _distinct_rows(*matrices)
    return Tensor(graph, rule(*(matrix[firsts] for matrix in matrices)), kinds.reshape(shape))


def _weighted(x: Tensor, weights: Floats, *, is_layer: bool) -> Tensor:
    def rule(places: Places, own: Floats) -> Signal:
        return x.graph.weighted(x.signal, unmasked(places), own, is_layer=is_layer)

    return _along_last_axis(x.graph, rule, x.places, weights)


def unmasked(places: Places) -> Places:
    if (places == MASKED).any():
        raise BadInput("a value of minus infinity is read only in a softmax")
    return places
