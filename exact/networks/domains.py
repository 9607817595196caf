"""The inputs that count. A domain can split, list, sample, and bound a linear form.

The prover works on *faces*: -1 or +1 for each input that is fixed, and 0 for each that is free.
Corners are -1/+1 there, whatever the `coding` in which a network takes them.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.model import cube
from cubecut.exact.model.coding import Coding
from cubecut.exact.networks.activations import Floats

Signs = NDArray[np.int8]
"""-1 or +1; 0 stands for a free input, or for a don't-care."""


class Domain(ABC):
    n: int
    coding: Coding | None
    """None for real points."""

    @property
    def is_listable(self) -> bool:
        """Are its inputs few enough for a truth table?"""
        return self.n <= cube.MAX_INPUTS

    @property
    def whole(self) -> Signs:
        """The face on which every input is free."""
        return np.zeros(self.n, np.int8)

    def split(self, face: Signs, j: int) -> tuple[Signs, Signs]:
        """The two halves of a face, with input j (from 0) fixed at -1 and at +1."""
        lower, upper = face.copy(), face.copy()
        lower[j], upper[j] = -1, 1
        return lower, upper

    def extent(self, faces: Signs, forms: Floats) -> tuple[Floats, Floats]:
        """Bounds on each form over its face, which the checker can repeat.

        The axes of `forms` are the faces, the forms, and the inputs.
        """
        centres = (forms @ faces[:, :, None].astype(float))[..., 0]
        radii = (abs(forms) @ (faces == 0)[:, :, None].astype(float))[..., 0]
        return centres - radii, centres + radii

    def lowest_corners(self, faces: Signs, forms: Floats) -> Signs:
        """For one form on each face, the corner at which it is least."""
        return np.where(faces == 0, np.where(forms > 0, -1, 1), faces).astype(np.int8)

    @abstractmethod
    def corners(self, face: Signs) -> Signs:
        """Its corners in that face, each once and in order."""

    @abstractmethod
    def sample(self, count: int, random: np.random.Generator) -> Signs:
        """Corners that are drawn independently, each as likely as any other."""

    @abstractmethod
    def in_coding(self, coding: Coding) -> "Domain":
        """The same inputs, for a network that takes corners in this coding."""


@dataclass(frozen=True)
class Cube(Domain):
    """All corners."""

    n: int
    coding: Coding = Coding.SIGNS

    def corners(self, face: Signs) -> Signs:
        free = int((face == 0).sum())
        varying = cube.coordinates(free, np.arange(1 << free))
        if free == self.n:
            return varying
        corners = np.tile(face, (len(varying), 1))
        corners[:, face == 0] = varying
        return corners

    def sample(self, count: int, random: np.random.Generator) -> Signs:
        is_true = random.integers(0, 2, (count, self.n), bool)  # seeded runs rest on this draw
        return np.where(is_true, np.int8(1), np.int8(-1))

    def in_coding(self, coding: Coding) -> Domain:
        """A stored run has no place for the coding of a cube that is not listed."""
        return Cube(self.n, coding) if self.is_listable else self


@dataclass(frozen=True, eq=False)
class Rows(Domain):
    """The rows of X, in their own order and coordinates. They are corners if they have a coding."""

    X: Floats
    coding: Coding | None
    input_names: tuple[str, ...]

    def __post_init__(self) -> None:
        self.X.setflags(write=False)
        object.__setattr__(self, "n", self.X.shape[1])

    @cached_property
    def _has_corner(self) -> cube.Flags:
        flags = np.zeros(1 << self.n, bool)
        flags[corner_numbers(self.X)] = True
        return flags

    def corners(self, face: Signs) -> Signs:
        corners = Cube(self.n).corners(face)
        return corners[self._has_corner[corner_numbers(corners)]]

    def sample(self, count: int, random: np.random.Generator) -> Signs:
        return cube.coordinates(self.n, random.choice(np.flatnonzero(self._has_corner), count))

    def in_coding(self, coding: Coding) -> Domain:
        if self.coding in (None, coding):
            return self
        return replace(self, X=coding.rows(self.X), coding=coding)


def corner_numbers(corners: NDArray[np.number]) -> NDArray[np.intp]:
    """For rows in either coding."""
    return np.asarray((corners > 0) @ (1 << np.arange(corners.shape[1])))
