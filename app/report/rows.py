"""The rows that a page draws: all corners of a small cube, and otherwise a seeded sample."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.domains import corner_numbers
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.arrays import Floats, Signs
from cubecut.exact.targets.target import Target
from cubecut.numeric.inspection.result import Inspection
from cubecut.numeric.runs.run import Run

_MOST_ROWS, _MOST_TEST_ROWS = 2000, 1000


class DrawnRows(NamedTuple):
    """A target is -1, +1, or 0 for none. Both kinds have a row for each head."""

    X: Floats
    wanted: Signs
    """The targets that training saw."""
    held_out: Signs
    """Those that it did not see."""

    def at(self, rows: NDArray[np.intp]) -> "DrawnRows":
        return DrawnRows(self.X[rows], self.wanted[:, rows], self.held_out[:, rows])

    def with_test(self, test: Target | None) -> "DrawnRows":
        """Its rows come last. They are about the last heads, which are those that were trained."""
        if test is None:
            return self
        X, wanted = _sample_of(test, _MOST_TEST_ROWS)
        nothing = np.zeros((len(self.wanted), len(X)), np.int8)
        held_out = np.vstack([nothing[len(wanted) :], wanted])
        return self._followed_by(DrawnRows(X, nothing, held_out))

    def with_counterexample(self, found: Inspection) -> "DrawnRows":
        """Unless only some rows were trained on: then it may be of either kind."""
        proof, target = found.proof, found.request.compared
        if proof is None or not proof.counterexample or not target.coding or found.request.rows:
            return self
        corner = target.coding.rows(np.array([proof.counterexample]))
        if (corner == self.X).all(axis=1).any():
            return self
        wanted = target.at(corner).T
        return self._followed_by(DrawnRows(corner, wanted, np.zeros_like(wanted)))

    def _followed_by(self, more: "DrawnRows") -> "DrawnRows":
        return DrawnRows(
            np.vstack([self.X, more.X]),
            np.hstack([self.wanted, more.wanted]),
            np.hstack([self.held_out, more.held_out]),
        )


def all_corners(run: Run, found: Inspection) -> DrawnRows:
    watch, n = run.watch, run.layout.n
    wanted = np.zeros((run.layout.outputs, 1 << n), np.int8)
    for rows in filter(None, [watch.old if watch.kept_heads else None, watch.samples]):
        wanted[rows.heads, corner_numbers(rows.X)] = rows.wanted
    X = watch.coding.rows(cube.corners(n))
    return DrawnRows(X, wanted, np.where(wanted == 0, found.target.at(X).T, 0))


def training_rows(run: Run) -> DrawnRows:
    samples = run.watch.samples
    rows = _some_of(len(samples), _MOST_ROWS)
    wanted = np.zeros((run.layout.outputs, len(rows)), np.int8)
    if run.watch.kept_heads and run.all_heads.is_boolean:
        wanted[:] = run.all_heads.at(samples.X[rows]).T
    wanted[samples.heads] = samples.wanted[:, rows]
    return DrawnRows(samples.X[rows], wanted, np.zeros_like(wanted))


def inspected_rows(found: Inspection) -> DrawnRows:
    """For a network without a run."""
    request, coding = found.request, found.network.inputs
    X, wanted = _sample_of(request.trained_on.in_coding(coding), _MOST_ROWS)
    rows = DrawnRows(X, wanted, np.zeros_like(wanted))
    return rows.with_test(request.test and request.test.in_coding(coding))


def _sample_of(target: Target, most: int) -> tuple[Floats, Signs]:
    """Different rows, and for each head their targets."""
    if target.columns or target.row_count <= 4 * most:
        X, wanted = target.arrays()
        rows = _some_of(len(X), most)
        return X[rows], wanted[rows].T
    assert target.coding
    corners = np.unique(target.sample(most, np.random.default_rng(0)), axis=0)
    return target.coding.rows(corners), target.at(corners).T


def _some_of(count: int, most: int) -> NDArray[np.intp]:
    return np.sort(np.random.default_rng(0).permutation(count)[:most])
