"""The shape of one input of a model, without its batch, and the order of its cells."""

from collections.abc import Iterator, Sequence
from math import prod

from cubecut.runtime.errors import BadInput, argument

Shape = tuple[int, ...]


def spelled(shape: Sequence[int | None]) -> str:
    """
    >>> spelled((1, None, 4))
    '1x?x4'
    """
    return "x".join(str(size or "?") for size in shape)


def completed(recorded: Sequence[int | None], given: Sequence[int] | None) -> Shape:
    """A model may leave some of its sizes open."""
    if given is None and not all(recorded):
        example = argument("shape", spelled([size or 4 for size in recorded]))
        raise BadInput(f"its input has shape {spelled(recorded)}; give all sizes, as in {example}")
    shape = tuple(given or filter(None, recorded))
    agrees = (not own or own == size for own, size in zip(recorded, shape, strict=False))
    if len(shape) != len(recorded) or not all(agrees):
        raise BadInput(f"the model records its shape as {spelled(recorded)}, not {spelled(shape)}")
    return shape


def grids_of(n: int) -> Iterator[Shape]:
    """Each shape of two or three axes with n cells.

    >>> list(grids_of(2))
    [(1, 2), (1, 1, 2), (1, 2, 1), (2, 1), (2, 1, 1)]
    """
    for first in _divisors(n):
        rest = n // first
        yield first, rest
        yield from ((first, second, rest // second) for second in _divisors(rest))


def _divisors(n: int) -> list[int]:
    return [each for each in range(1, n + 1) if n % each == 0]


def order_of_cells(taken: Shape, given: Sequence[Shape]) -> list[str]:
    """A note, if the model takes or gives a grid."""
    grids = [f"its input of shape {spelled(taken)}"] if _is_grid(taken) else []
    grids += [f"its output of shape {spelled(shape)}" for shape in given if _is_grid(shape)]
    if not grids:
        return []
    named = " and ".join(dict.fromkeys(grids))
    return [f"The cells of {named} are numbered in row-major order, with the last axis fastest."]


def _is_grid(shape: Shape) -> bool:
    return len(shape) > 1 and prod(shape) > 1
