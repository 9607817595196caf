"""Training data."""

from cubecut.exact import Target
from cubecut.exact.files.any_target import target_in
from cubecut.exact.files.lines import Selection
from cubecut.exact.notation.samples import TaskLike, drawn_points
from cubecut.numeric.training.sampling import Parts, held_out
from cubecut.runtime.seeds import Rng


def dataset(source: TaskLike, *, n: int | None = None) -> Target:
    """Training data from `(X, y)`, from the name of a point set, or from any Boolean function.

    Rows keep their order and their coordinates. If they are Boolean, the cube's analysis applies as
    well. A point set is ``circle``, ``xor-points``, ``moons`` or ``spiral``, optionally with a
    count and a seed: ``circle:500:7``.

    >>> dataset("P12"), dataset("moons:50")
    (Target('P12', n=2), Target('moons:50', n=2))
    """
    return target_in(source, Selection(n=n))


def point_set(name: str, count: int = 200, *, rng: Rng = 0) -> Target:
    """Seeded points in the square [-2, 2]^2. The circle has radius 1.2, and target 1 inside."""
    return drawn_points(name, count, rng)


def hold_out(data: TaskLike, fraction: float, *, rng: Rng = 0) -> Parts:
    """Set a seeded random share of the rows aside as `test`. On the cube they are don't-cares."""
    return held_out(dataset(data), fraction, rng)
