"""The corners that meet some linear conditions."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cubecut.exact.domains.base import Cube, Variable, in_face
from cubecut.exact.domains.counting import Diagram
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.arrays import Floats, Signs
from cubecut.proofs.checker.networks import domain as checked
from cubecut.proofs.checker.networks.multipliers import FORM_BITS, PLACES, multipliers
from cubecut.runtime.deadline import NEVER
from cubecut.runtime.errors import require_integer


class Condition(NamedTuple):
    """The weights `w` of the true inputs add up to at least `least`, and at most `most`."""

    w: tuple[int, ...]
    least: int
    most: int

    @property
    def is_always_met(self) -> bool:
        lowest = sum(min(weight, 0) for weight in self.w)
        highest = sum(max(weight, 0) for weight in self.w)
        return self.least <= lowest and highest <= self.most


@dataclass(frozen=True)
class Conditions(Cube):
    """Beside the `conditions`, each token among the `named` variables has one true input."""

    named: tuple[Variable, ...] = ()
    conditions: tuple[Condition, ...] = ()
    text: str = ""
    """As it was stated."""

    @property
    def variables(self) -> tuple[Variable, ...]:
        return self.named

    @property
    def is_cube(self) -> bool:
        return not (self.conditions or self.tokens)

    @property
    def input_names(self) -> tuple[str, ...]:
        own = [name for variable in self.named for name in variable.input_names]
        return (*own, *cube.default_names(self.n)[len(own) :])

    @cached_property
    def _checked(self) -> checked.Domain:
        """The checker's own tests corners and chooses multipliers, so the two cannot differ."""
        domain = checked.Domain.cube(self.n, NEVER.poll)
        for token in self.tokens:
            own = np.zeros(self.n, np.int64)
            own[token.places] = 1
            domain = domain.within(own, 1, 1)
        for w, least, most in self.conditions:
            domain = domain.within(np.array(w), least, most)
        return domain

    @cached_property
    def _diagram(self) -> Diagram:
        return Diagram(self._checked.forms, self._checked.least, self._checked.most)

    @property
    def size(self) -> int:
        return 1 << self.n if self.is_cube else self._diagram.count

    def within(self, condition: Condition) -> "Conditions":
        return replace(self, conditions=(*self.conditions, condition))

    def contains(self, corners: Signs) -> cube.Flags:
        return self._checked.may_meet(corners)

    @cached_property
    def _corners(self) -> Signs:
        most = min(checked.MAX_POINTS, checked.MAX_ENTRIES // self.n)
        require_integer("the size of a domain that is listed", self.size, 0, most)
        corners = self._diagram.corners()
        return corners[np.argsort(checked.keys_of(corners))]

    def corners(self, face: Signs) -> Signs:
        return in_face(self._corners, face)

    def sample(self, count: int, random: np.random.Generator) -> Signs:
        return self._diagram.sample(count, random)

    def extent(self, faces: Signs, forms: Floats) -> tuple[Floats, Floats]:
        least, most = super().extent(faces, forms)
        if self.is_cube:
            return least, most
        return np.fmax(least, self._least(faces, forms)), np.fmin(most, -self._least(faces, -forms))

    def _reduced(self, faces: Signs, forms: Floats) -> tuple[Floats, Floats]:
        """The forms less multiples of the conditions, and the least that those multiples add."""
        own, unit = self._checked, np.nan_to_num(abs(forms).max(initial=0)) / 2**FORM_BITS + 1e-300
        rough = np.nan_to_num(forms / unit, posinf=0, neginf=0).astype(np.int64)
        t = multipliers(own, faces, rough) * (unit / 2**PLACES)
        ends = 2 * np.where(t > 0, own.least, own.most) - own.forms.sum(axis=1)
        return forms - t @ own.forms, (t * ends).sum(axis=2)

    def _least(self, faces: Signs, forms: Floats) -> Floats:
        reduced, constants = self._reduced(faces, forms)
        return np.asarray(Cube.extent(self, faces, reduced)[0] + constants)

    def lowest_corners(self, faces: Signs, forms: Floats) -> Signs:
        """Or nearly: where a condition fails, the cheapest inputs are flipped until it holds."""
        if self.is_cube:
            return super().lowest_corners(faces, forms)
        own, reduced = self._checked, self._reduced(faces, forms[:, None])[0][:, 0]
        corners = super().lowest_corners(faces, reduced)
        for w, least, most in zip(own.forms, own.least, own.most, strict=True):
            sums = (corners > 0) @ w
            lacking = (np.clip(sums, least, most) - sums)[:, None]
            gains = (-corners * w * np.sign(lacking)).clip(min=0) * (faces == 0)
            order = (abs(reduced) / np.maximum(abs(w), 1)).argsort(axis=1)
            gains = np.take_along_axis(gains, order, 1)
            is_flipped = (gains > 0) & (gains.cumsum(axis=1) - gains < abs(lacking))
            corners[np.take_along_axis(is_flipped, order.argsort(axis=1), 1)] *= -1
        return corners
