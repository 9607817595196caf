"""What a network is trained on: corners of the cube, or real-valued points."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cubecut.exact import BooleanFunction, boolean_function, cube
from cubecut.exact.notation.functions import FunctionLike, coding_of, from_rows, numeric_rows
from cubecut.runtime.errors import BadInput, counted, require_choice, require_integer
from cubecut.runtime.seeds import Rng, generator

Floats = NDArray[np.float64]
POINT_SETS = ("circle", "xor-points", "moons", "spiral")
MAX_POINTS = 1 << 22


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Rows `X` with targets `y`. Build one with `dataset`.

    On the cube, `function` is set, and `inputs` says whether X holds -1/+1 (``pm1``) or 0/1
    (``01``). `given_rows` is False if X was merely written out from a function, in which case a
    network's own coding prevails.
    """

    X: Floats
    y: cube.Flags
    name: str
    input_names: tuple[str, ...]
    function: BooleanFunction | None = None
    inputs: str | None = None
    given_rows: bool = True

    def __post_init__(self) -> None:
        self.X.setflags(write=False)
        self.y.setflags(write=False)

    @property
    def n(self) -> int:
        return int(self.X.shape[1])

    @property
    def noun(self) -> str:
        return "point" if self.function is None else "corner"

    def __len__(self) -> int:
        return len(self.y)

    def point(self, row: Floats) -> tuple[float, ...]:
        """A row as results show it: integers on the cube."""
        return tuple((row if self.function is None else row.astype(int)).tolist())

    def text(self, point: tuple[float, ...]) -> str:
        style = "+d" if self.inputs == "pm1" else ".4g"
        return (
            "(" + ",".join(format(x, style) for x in point[:24]) + ",.." * (len(point) > 24) + ")"
        )

    def same_samples(self, other: "Dataset") -> bool:
        if self.function is not None:
            return self.function == other.function
        return np.array_equal(self.X, other.X) and np.array_equal(self.y, other.y)

    def ordered_like(self, names: Sequence[str]) -> "Dataset":
        """With its inputs in that order, if they have those very names."""
        own, wanted = ([name.lower() for name in each] for each in (self.input_names, names))
        if own == wanted or sorted(own) != sorted(wanted) or len(set(own)) < len(own):
            return self
        order = [own.index(name) for name in wanted]
        moved = from_arrays(
            self.X[:, order], self.y, self.name, tuple(self.input_names[j] for j in order)
        )
        return moved if self.given_rows else dataset(moved.function)

    def rows_shared_with(self, others: Iterable["Dataset"]) -> int:
        seen = {row.tobytes() for other in others for row in other.in_coding(self.inputs).X}
        return sum(row.tobytes() in seen for row in self.X)

    def in_coding(self, inputs: str | None) -> "Dataset":
        if self.function is None or inputs in (None, self.inputs):
            return self
        return replace(self, X=coded(self.X > 0, inputs), inputs=inputs)

    def __str__(self) -> str:
        if self.function is not None:
            return str(self.function) + ", as 0/1" * (self.inputs == "01")
        names = ", ".join(self.input_names[:8]) + ", .." * (self.n > 8)
        return (
            f"{self.name}: {counted(len(self), 'point')} in {counted(self.n, 'dimension')} "
            f"({names}), {self.y.sum()} with target 1"
        )

    def __repr__(self) -> str:
        return f"Dataset({self.name!r}, {counted(len(self), self.noun)}, n={self.n})"

    def summary(self) -> dict[str, Any]:
        function = None if self.function is None else self.function.to_json()
        return {"function": function, "n": self.n, "samples": len(self), "inputs": self.inputs}


DataLike = Dataset | FunctionLike


def coded(high: cube.Flags, inputs: str | None) -> Floats:
    return np.where(high, 1.0, 0.0 if inputs == "01" else -1.0)


def dataset(source: DataLike, *, n: int | None = None) -> Dataset:
    """Training data from `(X, y)`, from the name of a point set, or from any Boolean function.

    Rows keep their order and their coordinates. If they are Boolean, the cube's analysis applies as
    well. A point set is ``circle``, ``xor-points``, ``moons`` or ``spiral``, optionally with a
    count and a seed: ``circle:500:7``.

    >>> dataset("P12"), dataset("moons:50")
    (Dataset('P12', 4 corners, n=2), Dataset('moons:50', 50 points, n=2))
    """
    if isinstance(source, tuple) and len(source) == 2:
        columns = tuple(getattr(source[0], "columns", ()))  # as a DataFrame has
        is_named = all(isinstance(name, str) for name in columns)
        source = from_arrays(source[0], source[1], names=columns if is_named else ())
    elif isinstance(source, str) and is_point_set(source):
        source = _named_points(source.strip().lower())
    if not isinstance(source, Dataset):
        return _from_function(boolean_function(source, n=n))
    if n in (None, source.n):
        return source
    if source.function is None:
        raise BadInput(f"{source.name} has {source.n} coordinates, so n cannot be {n}")
    return _from_function(boolean_function(source.function, n=n)).in_coding(source.inputs)


def _from_function(function: BooleanFunction) -> Dataset:
    require_integer("the number of inputs", function.n, 1, cube.MAX_INPUTS)
    X, y = function.arrays()
    names = function.input_names
    return Dataset(X.astype(float), y > 0, function.label, names, function, "pm1", given_rows=False)


def from_arrays(
    X: Any, y: Any, name: str = "data", names: tuple[str, ...] = (), **options: Any
) -> Dataset:
    """`options` go to the reading of Boolean rows."""
    rows, targets = numeric_rows(X, y)
    require_integer("the number of rows", len(rows), 1, MAX_POINTS)
    names = names or cube.default_names(rows.shape[1])
    inputs = coding_of(rows) if rows.shape[1] <= cube.MAX_INPUTS else None
    if inputs is None:
        return Dataset(rows, targets, name, names)
    function = replace(from_rows(rows, targets, **options), name=name, input_names=names)
    return Dataset(rows, targets, name, names, function, inputs)


def is_point_set(text: str) -> bool:
    return text.strip().lower().split(":")[0] in POINT_SETS


def _named_points(text: str) -> Dataset:
    match = re.fullmatch("([a-z-]+)(?::([0-9]{1,9}))?(?::([0-9]{1,9}))?", text)
    if not match:
        raise BadInput(f"{text!r}: a point set is NAME, NAME:COUNT or NAME:COUNT:SEED")
    return replace(point_set(match[1], int(match[2] or 200), rng=int(match[3] or 0)), name=text)


def point_set(name: str, count: int = 200, *, rng: Rng = 0) -> Dataset:
    """Seeded points in the square [-2, 2]^2. The circle has radius 1.2, and target 1 inside."""
    require_choice("the point set", name, POINT_SETS)
    require_integer("the number of points", count, 2, MAX_POINTS)
    random = generator(rng)
    if name in ("circle", "xor-points"):
        X = random.uniform(-2, 2, (count, 2))
        y = np.hypot(*X.T) < 1.2 if name == "circle" else X.prod(axis=1) < 0
    else:
        along, y = random.uniform(0, 1, count), np.arange(count) % 2 == 1
        if name == "moons":
            arm = np.exp(1j * np.pi * along) - (0.5 + 0.25j)
        else:
            arm = (0.25 + 1.55 * along) * np.exp(2j * np.pi * along)
        X = np.column_stack([arm.real, arm.imag]) * np.where(y, -1, 1)[:, None]
        X += random.normal(0, 0.06, X.shape)
    return Dataset(X, y, name, cube.default_names(2))


@dataclass(frozen=True)
class Holdout:
    train: Dataset
    test: Dataset


def hold_out(data: DataLike, fraction: float, *, rng: Rng = 0) -> Holdout:
    """Set a seeded random share of the rows aside. On the cube they become don't-cares."""
    whole = dataset(data)
    unseen = round(len(whole) * fraction) if 0 < fraction < 1 else 0
    if not 0 < unseen < len(whole):
        raise BadInput(
            f"a holdout of {fraction:g} must leave some of the {len(whole)} rows on each side"
        )
    is_test = generator(rng).permutation(len(whole)) < unseen

    def part(rows: cube.Flags, name: str) -> Dataset:
        X, y = whole.X[rows], whole.y[rows]
        function = whole.function and replace(
            from_rows(X, y), name=name, input_names=whole.input_names
        )
        return replace(whole, X=X, y=y, name=name, function=function, given_rows=True)

    return Holdout(part(~is_test, f"{whole.name}, less a holdout"), part(is_test, "the holdout"))
