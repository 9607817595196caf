"""The variables of a domain, and corners and faces in their terms."""

from dataclasses import dataclass

import numpy as np

from cubecut.proofs.checker.arithmetic.integers import Array

_SIDES = {"pm1": {-1: "-1", 0: "*", 1: "+1"}, "01": {-1: "0", 0: "*", 1: "1"}}


@dataclass(frozen=True)
class Variable:
    """It fills the inputs from `first`, counted from 0, up to but not including `end`."""

    name: str
    is_token: bool
    first: int
    end: int

    def on(self, face: Array, coding: str) -> str:
        """A certificate does not say which bit is the highest, so bits are not given as numbers."""
        own = face[self.first : self.end]
        true, free = np.flatnonzero(own > 0), np.flatnonzero(own == 0)
        if self.is_token and len(true) == 1:
            return f"{self.name} = {true[0]}"
        if self.is_token and not len(true) and len(free):
            return f"{self.name} in {{{', '.join(map(str, free))}}}"
        return f"{self.name} = {_spelled(own, coding)}"


def corner_in_words(variables: list[Variable], corner: Array, coding: str) -> str:
    return face_in_words(variables, corner, coding) if variables else _spelled(corner, coding)


def face_in_words(variables: list[Variable], face: Array, coding: str) -> str:
    """What it fixes: of the variables, and then of the inputs after them."""
    parts = [each.on(face, coding) for each in variables if face[each.first : each.end].any()]
    for j in range(variables[-1].end if variables else 0, len(face)):
        if face[j]:
            parts.append(f"x{j + 1}={_SIDES[coding][face[j]]}")
    return ", ".join(parts) or "no input is fixed"


def _spelled(sides: Array, coding: str) -> str:
    return "(" + ",".join(_SIDES[coding][side] for side in sides.tolist()) + ")"
