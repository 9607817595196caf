"""Operations that are made of simpler ones: dense layers, norms, comparisons and attention."""

import operator
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.models.graphs import tensors as t
from cubecut.exact.models.graphs.tensors import Operand, Tensor
from cubecut.exact.networks.layer import MAX_WEIGHTS
from cubecut.proofs.checker.outputs import MAX_INPUTS
from cubecut.runtime.errors import BadInput, counted, require_integer

Stored = NDArray[Any] | None
RELATIONS = ("gt", "lt", "ge", "le", "eq", "ne")
_MIRRORED = {"gt": "lt", "lt": "gt", "ge": "le", "le": "ge"}
_OPPOSITES = {"ge": "lt", "le": "gt", "eq": "ne"}


def dense(x: Operand, W: NDArray[Any], b: Stored = None) -> Tensor:
    """W has a row for each unit."""
    if W.ndim != 2 or W.shape[1:] != x.shape[-1:] or not len(W):
        raise BadInput(f"weights of shape {W.shape} do not fit {counted(x.shape[-1], 'value')}")
    if b is not None and b.shape != (len(W),):
        raise BadInput(f"a bias of shape {b.shape} does not fit {counted(len(W), 'unit')}")
    return scaled(t.matmul(x, W.T), None, b)


def scaled(x: Tensor, gain: Stored, bias: Stored) -> Tensor:
    shape = x.shape
    for name, stored in (("scale", gain), ("bias", bias)):
        sizes = zip(stored.shape[::-1], shape[::-1], strict=False) if stored is not None else ()
        if any(size not in (1, own) for size, own in sizes):
            raise BadInput(f"its {name} does not fit values of shape {shape}")
    x = x if gain is None else t.multiply(x, gain)
    return x if bias is None else t.add(x, t.exactly(bias))


def batch_norm(
    x: Tensor,
    mean: NDArray[Any],
    variance: NDArray[Any],
    epsilon: float,
    gain: Stored,
    bias: Stored,
) -> Tensor:
    """With stored statistics, which lie along the second axis."""

    def along(array: Stored) -> Any:
        if array is not None and array.size != x.shape[1]:
            raise BadInput(f"shape {array.shape} does not fit {counted(x.shape[1], 'value')}")
        return None if array is None else array.reshape(-1, *[1] * (len(x.shape) - 2))

    spread = t.exactly(along(variance)) + Fraction(epsilon)
    return scaled(t.over_root(t.subtract(x, along(mean)), spread), along(gain), along(bias))


def rms_norm(x: Tensor, axes: Sequence[int], epsilon: float) -> Tensor:
    mean_square = t.mean(t.activation(x, "square"), axes, keeps_axes=True)
    return t.multiply(x, t.activation(t.add(mean_square, np.array(epsilon)), "inverse_root"))


def layer_norm(x: Tensor, axes: Sequence[int], epsilon: float) -> Tensor:
    return rms_norm(centred(x, axes), axes, epsilon)


def centred(x: Tensor, axes: Sequence[int]) -> Tensor:
    return t.subtract(x, t.mean(x, axes, keeps_axes=True))


def root(x: Tensor) -> Tensor:
    inverse = t.activation(x, "inverse_root")
    return replace(t.multiply(x, inverse), inverse=inverse)


def power(x: Tensor, exponent: NDArray[Any]) -> Tensor:
    number = exponent.item() if exponent.size == 1 else None
    if number in (0.5, -0.5):
        return root(x) if number > 0 else t.activation(x, "inverse_root")
    if number not in (1, 2, 3):
        raise BadInput("it is read only with an exponent of 1, 2, 3, 1/2 or -1/2")
    square = x if number == 1 else t.activation(x, "square")
    return t.multiply(square, x) if number == 3 else square


def compared(relation: str, x: Operand, y: Operand) -> Tensor:
    """One of the `RELATIONS`, as 0 or 1."""
    if isinstance(x, np.ndarray):
        return compared(_MIRRORED.get(relation, relation), y, x)
    if isinstance(x, t.Indices) and isinstance(y, np.ndarray):
        return _tokens_compared(relation, x, y)
    if relation in _OPPOSITES:
        return negated(compared(_OPPOSITES[relation], x, y))
    if relation == "ne":
        return t.add(compared("gt", x, y), compared("lt", x, y))
    return t.activation(t.subtract(x, y) if relation == "gt" else t.subtract(y, x), "step")


def _tokens_compared(relation: str, x: t.Indices, numbers: NDArray[Any]) -> Tensor:
    """By a table, which takes no units. This is how exporters write a one-hot code."""
    distinct, columns = np.unique(numbers, return_inverse=True)
    end = max(x.end, int(distinct.max().clip(0, MAX_INPUTS)) + 1)
    require_integer("the number of comparisons", end * len(distinct), 1, MAX_WEIGHTS)
    table = getattr(operator, relation)(np.arange(end)[:, None], distinct)
    with_each = t.looked_up(table, x)
    shape = np.broadcast_shapes(x.shape, numbers.shape)
    wanted = np.broadcast_to(columns.reshape(numbers.shape), shape)[..., None]
    places = np.broadcast_to(with_each.places, (*shape, len(distinct)))
    return replace(with_each, places=np.take_along_axis(places, wanted, -1)[..., 0])


def negated(flags: Operand) -> Tensor:
    return t.subtract(np.array(1), flags)


def maximum(x: Operand, y: Operand) -> Tensor:
    if isinstance(x, np.ndarray):
        x, y = y, x
    return t.add(t.activation(t.subtract(x, y), "relu"), y)


def chosen(condition: Tensor, x: Operand, y: Operand) -> Tensor:
    """x where the condition is 1, and y where it is 0."""
    return t.add(t.multiply(condition, x), t.multiply(negated(condition), y))


def einsum(equation: str, x: Operand, y: Operand) -> Tensor:
    sides, _, result = equation.replace(" ", "").partition("->")
    if "." in equation or "->" not in equation:
        raise BadInput("it is read only with its result named, and no ellipsis")
    own = sides.split(",")
    summed = sorted(set(sides) - set(result) - {","})
    sizes: dict[str, int] = {}
    for letters, operand in zip(own, (x, y), strict=True):
        for letter, size in zip(letters, operand.shape, strict=True):
            sizes[letter] = max(size, sizes.get(letter, 1))

    def with_sums_last(letters: str, array: NDArray[Any]) -> NDArray[Any]:
        order = [*result, *summed]
        present = "".join(letter for letter in order if letter in letters)
        absent = [axis for axis, letter in enumerate(order) if letter not in letters]
        aligned = np.expand_dims(np.einsum(f"{letters}->{present}", array), absent)
        outer = aligned.shape[: len(result)]
        whole = np.broadcast_to(aligned, (*outer, *(sizes[letter] for letter in summed)))
        return whole.reshape(*outer, -1)

    left = t.arranged(x, partial(with_sums_last, own[0]))
    return t.summed_products(left, t.arranged(y, partial(with_sums_last, own[1])))


def attention(query: Operand, key: Operand, value: Operand, scale: float, mask: Stored) -> Tensor:
    """A `mask` is added to the scores, or else says which of them count."""
    keys = t.arranged(key, np.matrix_transpose)
    scores = t.multiply(t.matmul(query, keys), np.array(scale))
    if mask is not None:
        scores = t.add(scores, np.where(mask, 0, -np.inf) if mask.dtype == bool else mask)
    return t.matmul(t.softmax(scores, -1), value)
