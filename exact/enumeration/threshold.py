"""Threshold functions with their simplest planes, one by one or by class."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import permutations, product

import numpy as np

from cubecut.exact.enumeration.classes import Representatives, representatives
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.function import BooleanFunction
from cubecut.exact.geometry.plane import Plane
from cubecut.exact.geometry.symmetry import CLASSES
from cubecut.exact.linear.batch import least_weights
from cubecut.exact.linear.units import simplest_for_table
from cubecut.runtime.errors import BadInput, GaveUp, require_choice, require_integer
from cubecut.runtime.files import PathLike
from cubecut.runtime.table import save_rows

MAX_INPUTS = 8
MAX_LISTED_INPUTS = 6


@dataclass(frozen=True, slots=True)
class ThresholdFunction:
    """A function's simplest plane `w`, `b`, and how many functions it stands for (`size`).

    `k` corners are on, `e` edges join two of them, and the plane cuts n*k - 2e `edges`.
    """

    w: tuple[int, ...]
    b: int
    k: int
    e: int
    edges: int
    size: int

    @property
    def plane(self) -> Plane:
        return Plane(self.w, self.b)

    @property
    def function(self) -> BooleanFunction:
        return BooleanFunction(len(self.w), self.plane.split)


@dataclass(frozen=True)
class ThresholdCount:
    functions: int
    np_classes: int
    npn_classes: int


def count_threshold_functions(
    n: int, *, max_weight: int | None = None, edges: int | None = None
) -> ThresholdCount:
    """How many threshold functions of at most n <= 8 inputs there are, from the sizes of classes.

    The filters are those of `threshold_functions`.

    >>> count_threshold_functions(4)
    ThresholdCount(functions=1882, np_classes=27, npn_classes=15)
    """
    _require_arguments(n, max_weight, edges)
    functions = np_classes = npn_classes = 0
    for batch in _batches(n, edges):
        if max_weight is not None:
            batch = Representatives(batch.tables[_simplest(batch)[0].max(axis=1) <= max_weight])
        halves = 2 - batch.self_dual
        functions += int((halves * batch.np_sizes).sum())
        np_classes += int(halves.sum())
        npn_classes += len(halves)
    return ThresholdCount(functions, np_classes, npn_classes)


def threshold_functions(
    n: int, *, classes: str | None = None, max_weight: int | None = None, edges: int | None = None
) -> Iterator[ThresholdFunction]:
    """Lazily, every threshold function of at most n <= 6 inputs, or one of each class for n <= 8.

    `classes` is ``np`` or ``npn``; a class is shown by its monotone member with x1 strongest.
    `max_weight` bounds the simplest plane's largest |w_j|, and `edges` is the number that it cuts.

    >>> [(f.w, f.b, f.size) for f in threshold_functions(3, classes="np", edges=6)]
    [((1, 1, 1), 0, 8)]
    """
    _require_arguments(n, max_weight, edges)
    if classes is not None:
        require_choice("classes", classes, CLASSES)
    elif n > MAX_LISTED_INPUTS:
        raise BadInput(
            f"functions are listed one by one up to n = {MAX_LISTED_INPUTS}; use classes"
        )
    return _listed(n, classes, max_weight, edges)


def save_threshold_functions(
    path: PathLike, n: int, functions: Iterator[ThresholdFunction]
) -> None:
    """Functions of n inputs, as .csv or .tex by the name. `quota` is for 0/1 inputs."""
    rows = ((*f.w, f.b, (sum(f.w) - f.b) // 2 + 1, f.k, f.e, f.edges, f.size) for f in functions)
    weights = [f"w{j}" for j in range(1, n + 1)]
    save_rows(path, [*weights, "b", "quota", "k", "e", "edges", "size"], rows)


def _require_arguments(n: int, max_weight: int | None, edges: int | None) -> None:
    require_integer("the number of inputs to enumerate", n, 1, MAX_INPUTS)
    for name, value in (("the largest weight", max_weight), ("the number of edges", edges)):
        if value is not None:
            require_integer(name, value, 0)


def _batches(n: int, edges: int | None) -> Iterator[Representatives]:
    for batch in representatives(n):
        yield (
            batch
            if edges is None
            else Representatives(batch.tables[batch.influences.sum(1) == edges])
        )


def _simplest(batch: Representatives) -> tuple[np.ndarray, np.ndarray]:
    """Weights and biases. With b <= 0, the least quota is the least |b|."""
    optima = least_weights(batch.tables)
    weights, biases = optima.weights, optima.weights.sum(axis=1) - 2 * optima.quotas + 1
    for row in np.flatnonzero(~optima.integral):
        found = simplest_for_table(weights.shape[1], cube.to_mask(batch.tables[row]))
        if not found.least:
            raise GaveUp("the least weights of a function could not be proved")
        weights[row], biases[row] = found.plane.w, found.plane.b
    return weights, biases


def _listed(
    n: int, classes: str | None, max_weight: int | None, edges: int | None
) -> Iterator[ThresholdFunction]:
    for batch in _batches(n, edges):
        columns = (*_simplest(batch), batch.tables.sum(1), batch.influences.sum(1), batch.np_sizes)
        for w, b, k, cut, size in zip(*(column.tolist() for column in columns), strict=True):
            if max_weight is not None and max(w) > max_weight:
                continue
            halves = [(b, k)] if 2 * k == 1 << n else [(b, k), (-b, (1 << n) - k)]
            if classes == "npn":
                halves, size = halves[:1], size * len(halves)
            for (bias, on), weights in product(halves, [tuple(w)] if classes else _rearranged(w)):
                inner = (n * on - cut) // 2
                yield ThresholdFunction(weights, bias, on, inner, cut, size if classes else 1)


def _rearranged(w: list[int]) -> Iterator[tuple[int, ...]]:
    for order in sorted(set(permutations(w)), reverse=True):
        yield from product(*((weight, -weight) if weight else (0,) for weight in order))


@dataclass(frozen=True)
class SplitTest:
    """`counterexample` is the first function to fail, or None if all of the `tested` ones pass."""

    counterexample: ThresholdFunction | None
    tested: int

    def __bool__(self) -> bool:
        return self.counterexample is None


def for_all_splits(
    n: int, predicate: Callable[[ThresholdFunction], object], *, classes: str | None = None
) -> SplitTest:
    """Test a predicate on every way in which a plane can split the n-cube's corners.

    That includes leaving all on one side. Use `classes` only if symmetries keep the predicate.

    >>> bool(for_all_splits(3, lambda split: split.edges <= 6))
    True
    >>> for_all_splits(3, lambda split: split.edges != 5).counterexample.plane
    Plane([2, 1, 1], -1)
    """
    tested = 0
    for tested, split in enumerate(threshold_functions(n, classes=classes), 1):
        if not predicate(split):
            return SplitTest(split, tested)
    return SplitTest(None, tested)
