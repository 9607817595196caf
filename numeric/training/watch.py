"""The rows that a kernel trains on and follows, as arrays."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.domains import corner_numbers
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.arrays import Floats, Signs
from cubecut.exact.geometry.coding import Coding
from cubecut.exact.targets.alignment import place_of
from cubecut.exact.targets.target import Target
from cubecut.numeric.training.layout import Layout

MOST_UNITS_FOLLOWED = 512
_MOST_INPUTS_WATCHED_WHOLE = 12
_MOST_WORK_WATCHED = 1 << 17


@dataclass(frozen=True, eq=False)
class Scoring:
    """What some `heads` should answer at the rows X: a row of `wanted` for each, 0 if anything."""

    X: Floats
    wanted: Signs
    heads: slice

    @classmethod
    def of(cls, target: Target, first_head: int) -> "Scoring":
        X, wanted = target.arrays()
        return cls(X, wanted.T, slice(first_head, first_head + wanted.shape[1]))

    def __len__(self) -> int:
        return len(self.X)

    def right(self, answers: cube.Flags) -> NDArray[np.int64]:
        """At how many rows all these heads are right. The last axes are all heads, and X."""
        is_right = (answers[..., self.heads, :] == (self.wanted > 0)) | (self.wanted == 0)
        return np.asarray(is_right.all(axis=-2).sum(axis=-1))

    def score(self, layout: Layout, parameters: Floats, *, as_steps: bool = False) -> int:
        """In doubles, as training itself counts."""
        return int(self.right(layout.logits(parameters, self.X, as_steps=as_steps) > 0))


@dataclass(frozen=True, eq=False)
class Watch:
    """The rows whose codes are followed: the samples first, then other corners of interest.

    An epoch's marks are the state of each unit of the first layer at each row, the threshold
    reading's answers, the network's own answers, and for each of those units whether its plane
    meets the box. Where that would cost too much, `every_epoch` is False: then only snapshots are
    marked, with their answers alone.

    Heads that `target` has no target for come first. They are the old task's, and are not trained.
    """

    target: Target
    old_task: Target | None
    layout: Layout
    every_epoch: bool = True

    @property
    def coding(self) -> Coding:
        return self.target.coding or Coding.SIGNS

    @cached_property
    def kept_heads(self) -> int:
        return self.layout.outputs - len(self.target.names)

    @cached_property
    def samples(self) -> Scoring:
        return Scoring.of(self.target, self.kept_heads)

    @cached_property
    def old(self) -> Scoring | None:
        if self.old_task is None:
            return None
        return Scoring.of(
            self.old_task, 0 if self.kept_heads else place_of(self.target, self.old_task)
        )

    @cached_property
    def targets(self) -> Floats:
        """A row for each head: 1 or 0, or 1/2 for a sample that asks nothing of it."""
        targets = np.full((self.layout.outputs, len(self.samples)), 0.5)
        targets[self.samples.heads] += self.samples.wanted / 2
        return targets

    @cached_property
    def is_trained(self) -> Floats:
        """For each parameter 1, or 0 in a kept head."""
        flags = np.ones(self.layout.size)
        for part in self.layout.weights(flags)[2:]:
            part[: self.kept_heads] = 0
        return flags

    @cached_property
    def X(self) -> Floats:
        own, n = self.samples.X, self.layout.n
        if not self.target.is_boolean:
            return np.vstack([own, self.old.X]) if self.old else own
        others = np.full(1 << n, n <= _MOST_INPUTS_WATCHED_WHOLE)
        if self.old:
            others[corner_numbers(self.old.X)] = True
        others[corner_numbers(own)] = False
        extra = cube.coordinates(n, np.flatnonzero(others))
        return np.vstack([own, self.coding.rows(extra)])

    @cached_property
    def old_rows(self) -> NDArray[np.intp]:
        """Where in `X` the old task's samples are."""
        assert self.old
        if not self.target.is_boolean:
            return np.arange(len(self.samples), len(self.X))
        row_of = np.zeros(1 << self.layout.n, np.intp)
        row_of[corner_numbers(self.X)] = np.arange(len(self.X))
        return row_of[corner_numbers(self.old.X)]

    @cached_property
    def box(self) -> Floats:
        """The centre and the half sides of the cube, or of the box around the points."""
        ends = self.samples.X
        if self.target.is_boolean:
            ends = self.coding.rows(np.eye(2, 1).repeat(self.layout.n, 1))
        return np.array([(ends.max(axis=0) + ends.min(axis=0)) / 2, np.ptp(ends, axis=0) / 2])

    @property
    def units(self) -> int:
        """How many have marks."""
        return self.layout.hidden[0] * self.every_epoch

    @property
    def mark_count(self) -> int:
        return (self.units + 2 * self.layout.outputs) * len(self.X) + self.units

    def parts(self, marks: cube.Flags) -> list[cube.Flags]:
        """Views of the four kinds of marks, for some epochs."""
        end = marks.shape[1] - self.units
        layers = marks[:, :end].reshape(len(marks), -1, len(self.X))
        middle = self.units + self.layout.outputs
        codes, votes = layers[:, : self.units], layers[:, self.units : middle]
        return [codes, votes, layers[:, middle:], marks[:, end:]]


def can_be_watched(layout: Layout, rows: int) -> bool:
    return layout.size * rows <= _MOST_WORK_WATCHED
