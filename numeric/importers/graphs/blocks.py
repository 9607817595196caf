"""Operations that are made of simpler ones: dense layers, norms, comparisons and attention."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cubecut.numeric.importers.graphs import tensors as t
from cubecut.numeric.importers.graphs.tensors import Operand, Tensor
from cubecut.runtime.errors import BadInput, counted

Stored = NDArray[Any] | None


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
    """``gt``, ``lt``, ``ge`` or ``le``, as 0 or 1."""
    excess = t.subtract(x, y) if relation in ("gt", "le") else t.subtract(y, x)
    step = t.activation(excess, "step")
    return step if relation in ("gt", "lt") else t.subtract(np.array(1), step)


def maximum(x: Operand, y: Operand) -> Tensor:
    if isinstance(x, np.ndarray):
        x, y = y, x
    return t.add(t.activation(t.subtract(x, y), "relu"), y)


def chosen(condition: Tensor, x: Operand, y: Operand) -> Tensor:
    """x where the condition is 1, and y where it is 0."""
    return t.add(t.multiply(condition, x), t.multiply(t.subtract(np.array(1), condition), y))


def attention(query: Operand, key: Operand, value: Operand, scale: float, mask: Stored) -> Tensor:
    """A `mask` is added to the scores, or else says which of them count."""
    keys = key.mT if isinstance(key, np.ndarray) else t.computed(key).arranged(np.matrix_transpose)
    scores = t.multiply(t.matmul(query, keys), np.array(scale))
    if mask is not None:
        scores = t.add(scores, np.where(mask, 0, -np.inf) if mask.dtype == bool else mask)
    return t.matmul(t.softmax(scores, -1), value)
