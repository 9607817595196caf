"""A domain that is listed, row by row."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.domains.base import Domain, Variable, in_face
from cubecut.exact.domains.conditions import Conditions
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.arrays import Floats, Signs
from cubecut.exact.geometry.coding import Coding
from cubecut.proofs.checker.networks.domain import keys_of


@dataclass(frozen=True, eq=False)
class Rows(Domain):
    """The rows of X, in their own order and coordinates. They are corners if they have a coding.

    They meet the `stated` conditions, if a domain was stated. They may be all corners that do.
    """

    X: Floats
    coding: Coding | None
    input_names: tuple[str, ...]
    stated: Conditions | None = None

    def __post_init__(self) -> None:
        self.X.setflags(write=False)
        object.__setattr__(self, "n", self.X.shape[1])

    @property
    def variables(self) -> tuple[Variable, ...]:
        return self.stated.variables if self.stated else ()

    @property
    def is_all_stated(self) -> bool:
        return self.stated is not None and self.stated.size == self.size

    @cached_property
    def _distinct(self) -> tuple[NDArray[Any], NDArray[np.intp]]:
        """A key for each corner, by rising number, and its first row."""
        return np.unique(keys_of(self.X), return_index=True)

    @cached_property
    def _corners(self) -> Signs:
        return np.where(self.X[self._distinct[1]] > 0, np.int8(1), np.int8(-1))

    @property
    def size(self) -> int:
        return len(self._corners)

    def places(self, corners: NDArray[Any]) -> NDArray[np.intp]:
        """Among its corners in order; -1 for one that is none of them."""
        keys, wanted = self._distinct[0], keys_of(corners)
        found = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
        return np.where(keys[found] == wanted, found, -1)

    def contains(self, corners: Signs) -> cube.Flags:
        return self.places(corners) >= 0

    def corners(self, face: Signs) -> Signs:
        return in_face(self._corners, face)

    def sample(self, count: int, random: np.random.Generator) -> Signs:
        return self._corners[random.choice(self.size, count)]

    def in_coding(self, coding: Coding) -> Domain:
        if self.coding in (None, coding):
            return self
        return replace(self, X=coding.rows(self.X), coding=coding)
