"""What every domain offers, and the whole cube."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.geometry import cube
from cubecut.exact.geometry.arrays import Floats, Signs
from cubecut.exact.geometry.coding import Coding


@dataclass(frozen=True)
class Variable:
    """It fills `size` inputs from the `first`, from 0: as a one-hot ``token``, or as ``bits``."""

    name: str
    kind: str
    size: int
    first: int
    is_high_first: bool = False
    """For bits: is its first input the highest?"""

    def __str__(self) -> str:
        """As a domain's text has it."""
        if self.kind == "token":
            return f"{self.name}:{self.size}"
        return f"{self.name}:{self.size}bits{':high' if self.is_high_first else ''}"

    @property
    def places(self) -> slice:
        return slice(self.first, self.first + self.size)

    @property
    def meanings(self) -> range:
        """For each of its inputs, the token or the binary place that it stands for."""
        return range(self.size)[::-1] if self.is_high_first else range(self.size)

    @property
    def weights(self) -> list[int]:
        """Its value is the sum of these, over those of its inputs that are true."""
        return [j if self.kind == "token" else 1 << j for j in self.meanings]

    @property
    def input_names(self) -> list[str]:
        joint = "=" if self.kind == "token" else "_"
        return [f"{self.name}{joint}{j}" for j in self.meanings]

    def at(self, corners: NDArray[Any]) -> NDArray[Any]:
        """In Python's integers."""
        weights = np.array(self.weights, object if self.size > 60 and self.kind == "bits" else int)
        return np.asarray((corners[:, self.places] > 0) @ weights).astype(object)


class Domain(ABC):
    n: int
    coding: Coding | None
    """None for real points."""

    @property
    def variables(self) -> tuple[Variable, ...]:
        return ()

    @property
    def tokens(self) -> list[Variable]:
        return [variable for variable in self.variables if variable.kind == "token"]

    @property
    def is_cube(self) -> bool:
        return False

    @property
    @abstractmethod
    def size(self) -> int:
        """The number of its corners."""

    @abstractmethod
    def contains(self, corners: Signs) -> cube.Flags: ...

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

    @property
    def is_cube(self) -> bool:
        return True

    @property
    def size(self) -> int:
        return 1 << self.n

    def contains(self, corners: Signs) -> cube.Flags:
        return np.ones(len(corners), bool)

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
        return replace(self, coding=coding) if self.is_listable else self


def corner_numbers(corners: NDArray[np.number]) -> NDArray[np.intp]:
    """For rows in either coding."""
    return np.asarray((corners > 0) @ (1 << np.arange(corners.shape[1])))


def in_face(corners: Signs, face: Signs) -> Signs:
    return corners.compress(((corners == face) | (face == 0)).all(axis=1), axis=0)
