"""Paddings, convolutions and pooling in one and two dimensions, unrolled over the whole grid.

Values have the shape (batch, channels, *grid). As in all three libraries, a convolution is a
cross-correlation: the kernel is not flipped.
"""

from collections.abc import Callable, Sequence
from math import prod
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from cubecut.exact.models.graphs import blocks
from cubecut.exact.models.graphs import tensors as t
from cubecut.exact.models.graphs.graph import Graph
from cubecut.exact.models.graphs.signals import Places, Signal, side_by_side
from cubecut.exact.models.graphs.tensors import Tensor
from cubecut.exact.networks.layer import MAX_WEIGHTS
from cubecut.runtime.errors import BadInput, brief, counted, require_integer

Widths = Sequence[Sequence[int]]
"""For each of the last axes, how many cells go before it and after it."""
_PLAIN_SUMS = "In floats, a convolution is taken to add up its products, without Winograd or FFT."


def padded(x: Tensor, widths: Widths, mode: str = "constant", value: Any = 0) -> Tensor:
    """The `mode` is NumPy's: ``constant``, ``wrap``, ``reflect`` or ``edge``."""
    every = [(0, 0)] * (len(x.shape) - len(widths)) + [tuple(pair) for pair in widths]
    for size, pair in zip(x.shape, every, strict=True):
        if min(pair) < 0:
            raise BadInput("a negative padding is not read")
        if max(pair) > {"wrap": size, "reflect": size - 1}.get(mode, max(pair)):
            raise BadInput(f"a padding of {max(pair)} is too wide for {counted(size, 'cell')}")
    count = prod(size + sum(pair) for size, pair in zip(x.shape, every, strict=True))
    require_integer("the number of values", count, 1, MAX_WEIGHTS)
    if count == x.places.size:
        return x
    if mode != "constant":
        return x.arranged(lambda places: np.pad(places, every, mode))  # type: ignore[call-overload]

    def layout(places: Places, filler: Places) -> Any:
        return np.pad(places, every, constant_values=filler.item())

    return t.computed(t.rearranged([x, np.array(value, float)], layout))


def same_padding(
    grid: Sequence[int], kernel: Sequence[int], strides: Sequence[int], dilations: Sequence[int]
) -> list[int]:
    """For each axis, the cells to add so that each stride gives one result. It may be negative."""
    return [
        (size - 1) // stride * stride + _reach(length, dilation) - size
        for size, length, stride, dilation in zip(grid, kernel, strides, dilations, strict=True)
    ]


def halves(total: int) -> tuple[int, int]:
    """Of a padding. An odd cell goes at the end."""
    total = max(total, 0)
    return total // 2, total - total // 2


def _reach(length: int, dilation: int) -> int:
    return (length - 1) * dilation + 1


def convolution(
    x: Tensor,
    kernels: NDArray[Any],
    bias: blocks.Stored,
    *,
    zeros: Widths,
    strides: Sequence[int],
    dilations: Sequence[int],
    groups: int,
) -> Tensor:
    """`kernels` has the shape (results, channels of one group, *window). `zeros` pad the grid."""
    _require_fit(x, kernels, bias, groups)
    if len(zeros) != kernels.ndim - 2:
        raise BadInput("its padding does not fit its kernels")
    x = padded(x, zeros)
    rows, kinds = np.unique(t.unmasked(x.places), axis=0, return_inverse=True)
    windows = _windows(rows, kernels.shape[2:], strides, dilations)
    shape = len(rows), len(kernels), *windows.shape[2 : kernels.ndim]
    require_integer("the number of weights", prod(shape) * kernels[0].size, 1, MAX_WEIGHTS)

    # Each group of channels gives one window at each cell, which all its kernels read.
    by_group = windows.reshape(len(rows), groups, kernels.shape[1], prod(shape[2:]), -1)
    by_cell = by_group.swapaxes(2, 3).reshape(len(rows), groups, prod(shape[2:]), -1)
    signal, by_cell = _without_repeats(x.graph, x.signal, by_cell)
    places = by_cell.repeat(len(kernels) // groups, axis=1)
    by_kernel = t.exactly(kernels).astype(float).reshape(len(kernels), 1, -1)
    weights = np.broadcast_to(by_kernel, places.shape)
    flat = prod(shape), -1
    sums = x.graph.weighted(signal, places.reshape(flat), weights.reshape(flat), is_layer=True)

    x.graph.is_convolutional = True
    x.graph.notes.append(_PLAIN_SUMS)
    found = Tensor(x.graph, sums, np.arange(sums.width).reshape(shape)[kinds.ravel()])
    by_channel = None if bias is None else bias.reshape(-1, *[1] * len(zeros))
    return blocks.scaled(found, None, by_channel)


def _require_fit(x: Tensor, kernels: NDArray[Any], bias: blocks.Stored, groups: int) -> None:
    if kernels.ndim not in (3, 4):
        raise BadInput("only convolutions of one or two dimensions are read")
    require_integer("the number of groups", groups, 1)
    has_channels = len(x.shape) == kernels.ndim and x.shape[1] == groups * kernels.shape[1]
    if not has_channels or len(kernels) % groups or not kernels.size:
        raise BadInput(f"kernels of shape {kernels.shape} do not fit values of shape {x.shape}")
    if bias is not None and bias.shape != (len(kernels),):
        raise BadInput(f"a bias of shape {bias.shape} does not fit {len(kernels)} channels")


def pooled(
    x: Tensor, summary: Callable[[Tensor], Tensor], window: Sequence[int], strides: Sequence[int]
) -> Tensor:
    """The `summary` of each window, which it gets along the last axis."""
    windows = _windows(x.places, window, strides, [1] * len(window))
    require_integer("the number of values", windows.size, 1, MAX_WEIGHTS)
    return summary(Tensor(x.graph, x.signal, windows.reshape(*windows.shape[: len(x.shape)], -1)))


def average(x: Tensor) -> Tensor:
    return t.mean(x, [-1], keeps_axes=False)


def greatest(x: Tensor) -> Tensor:
    """Each round holds one half against the other, in a layer of ReLUs."""
    while (count := x.shape[-1]) > 1:
        half = (count + 1) // 2  # the middle one of an odd count is in both
        first, last = x.places[..., :half], x.places[..., -half:]
        x = blocks.maximum(Tensor(x.graph, x.signal, first), Tensor(x.graph, x.signal, last))
    return x.arranged(lambda places: places[..., 0])


def _windows(
    places: Places, window: Sequence[int], strides: Sequence[int], dilations: Sequence[int]
) -> Places:
    """With the shape (batch, channels, *grid of the results, *window)."""
    grid, reaches = places.shape[2:], tuple(map(_reach, window, dilations))
    if not len(grid) == len(window) == len(strides) == len(dilations) <= 2:
        raise BadInput("it is read only on a batch of grids of one or two dimensions")
    for size in (*window, *strides, *dilations):
        require_integer("each size of its window, strides and dilations", size, 1)
    if any(reach > size for reach, size in zip(reaches, grid, strict=True)):
        raise BadInput(f"its window of {brief(reaches)} is larger than its grid of {grid}")
    every = sliding_window_view(places, reaches, tuple(range(2, places.ndim)))
    steps = (slice(None, None, step) for step in (1, 1, *strides, *dilations))
    return every[tuple(steps)]


def _without_repeats(graph: Graph, x: Signal, windows: Places) -> tuple[Signal, Places]:
    """The same values, so that no window, along the last axis, has one place twice.

    A padding may repeat a cell. Its two weights must not be added up: that would round, and their
    terms could cancel and hide their rounding in floats. So the cell gets a copy for each time that
    it occurs. Zeros need no copies, and get empty places.
    """
    length = windows.shape[-1]
    is_zero = _is_zero(x)[windows]
    x = graph.latest(x) if graph.latest(x).is_wiring else graph.stored(x)
    earlier = _times_before(windows)
    if earlier[~is_zero].any():
        copies, own = np.unique((windows * length + earlier)[~is_zero], return_inverse=True)
        x, windows = graph.copy_of(x.picked(copies // length)), windows.copy()
        windows[~is_zero] = own
    with_zeros = side_by_side([x, Signal.of({}, length)])
    return with_zeros, np.where(is_zero, x.width + np.arange(length), windows)


def _is_zero(x: Signal) -> NDArray[np.bool_]:
    """Which values are 0 in floats too, as nothing is added to get them."""
    terms = sum(np.diff(matrix.indptr) for matrix in x.terms.values())
    return np.asarray((terms == 0) & (x.bias == 0) & (x.shift == 0) & (x.constants == 0))


def _times_before(windows: Places) -> Places:
    """For each place, how often it has occurred earlier in its window."""
    order = np.argsort(windows, kind="stable")
    is_new = np.diff(np.take_along_axis(windows, order, -1), prepend=-1) != 0
    steps = np.arange(windows.shape[-1])
    counts = steps - np.maximum.accumulate(is_new * steps, axis=-1)
    return np.take_along_axis(counts, np.argsort(order), -1)
