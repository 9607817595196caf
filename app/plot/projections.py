"""Two directions by which to draw a layer of many units, in a figure or on a page."""

from dataclasses import dataclass

import numpy as np

from cubecut.exact.geometry.arrays import Floats


@dataclass(frozen=True, eq=False)
class Projection:
    """An orthogonal one. `directions` has a column for each of the two axes."""

    directions: Floats
    offsets: Floats
    names: tuple[str, str]

    @classmethod
    def principal(cls, values: Floats) -> "Projection":
        """Onto the first two principal components of these rows."""
        centre = values.mean(axis=0)
        directions = _widest(values - centre, 2)
        names = "first principal component", "second principal component"
        return cls(directions, -centre @ directions, names)

    @classmethod
    def along_boundary(cls, values: Floats, w: Floats, b: float) -> "Projection":
        """It shows the plane w.h + b = 0 edge-on, as the line on which the first axis is 0."""
        length = np.linalg.norm(w) or 1
        normal, centre = w / length, values.mean(axis=0)
        centred = values - centre
        widest = _widest(centred - np.outer(centred @ normal, normal), 1)[:, 0]
        names = "distance from the boundary", "widest direction along it"
        offsets = np.array([b / length, -centre @ widest])
        return cls(np.column_stack([normal, widest]), offsets, names)

    def __call__(self, values: Floats) -> Floats:
        return np.asarray(values @ self.directions + self.offsets)


def _widest(centred: Floats, count: int) -> Floats:
    """The leading right singular vectors, as columns. Where the rows have no more spread, zeros."""
    from scipy.linalg import eigh

    is_wide = centred.shape[1] > len(centred)
    gram = centred @ centred.T if is_wide else centred.T @ centred
    spreads, vectors = eigh(gram, subset_by_index=(max(len(gram) - count, 0), len(gram) - 1))
    found = np.zeros((centred.shape[1], count))
    for column, (spread, vector) in enumerate(zip(spreads[::-1], vectors.T[::-1], strict=True)):
        if spread > max(1e-12 * spreads[-1], 1e-24):
            direction = centred.T @ vector / np.sqrt(spread) if is_wide else vector
            found[:, column] = direction * np.sign(direction[abs(direction).argmax()])
    return found
