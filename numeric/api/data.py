"""Training data with one output."""

from dataclasses import dataclass

from cubecut.exact import boolean_function
from cubecut.exact.notation.samples import (
    DataLike,
    as_target,
    drawn_points,
    is_point_set,
    one_output,
)
from cubecut.exact.targets.target import Target
from cubecut.numeric.training.sampling import held_out
from cubecut.numeric.views.dataset import Dataset, dataset_view, has_dataset_form
from cubecut.runtime.errors import BadInput
from cubecut.runtime.seeds import Rng


def dataset(source: DataLike | Target, *, n: int | None = None) -> Dataset:
    """Training data from `(X, y)`, from the name of a point set, or from any Boolean function.

    Rows keep their order and their coordinates. If they are Boolean, the cube's analysis applies as
    well. A point set is ``circle``, ``xor-points``, ``moons`` or ``spiral``, optionally with a
    count and a seed: ``circle:500:7``.

    >>> dataset("P12"), dataset("moons:50")
    (Dataset('P12', 4 corners, n=2), Dataset('moons:50', 50 points, n=2))
    """
    if isinstance(source, Dataset):
        data = source
    elif isinstance(source, Target):
        if not has_dataset_form(source):
            raise BadInput(
                f"a dataset has one output, on rows that can be listed, unlike {source.name}; "
                "formats.read_outputs reads any file as a target for inspect"
            )
        data = dataset_view(source)
    elif isinstance(source, tuple) and len(source) == 2:
        data = dataset_view(one_output(*source))
    elif isinstance(source, str) and is_point_set(source):
        data = dataset_view(as_target(source))
    else:
        return dataset_view(Target.of(boolean_function(source, n=n)))
    return data if n is None else data.with_inputs(n)


def point_set(name: str, count: int = 200, *, rng: Rng = 0) -> Dataset:
    """Seeded points in the square [-2, 2]^2. The circle has radius 1.2, and target 1 inside."""
    return dataset_view(drawn_points(name, count, rng))


@dataclass(frozen=True)
class Holdout:
    train: Dataset
    test: Dataset


def hold_out(data: DataLike, fraction: float, *, rng: Rng = 0) -> Holdout:
    """Set a seeded random share of the rows aside. On the cube they become don't-cares."""
    parts = held_out(dataset(data).model, fraction, rng)
    assert parts.test
    return Holdout(dataset_view(parts.train), dataset_view(parts.test))
