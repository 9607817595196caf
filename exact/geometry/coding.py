"""How a network takes a corner of the cube: as -1/+1, or as 0/1."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cubecut.runtime.errors import require_choice


class Coding(StrEnum):
    """Each is also the text that files, options and results have for it."""

    SIGNS = "pm1"
    BITS = "01"

    @classmethod
    def named(cls, text: Any) -> "Coding":
        require_choice("inputs", text, tuple(cls))
        return cls(text)

    @classmethod
    def of(cls, values: NDArray[Any]) -> "Coding | None":
        """The coding in which all values are Boolean, if there is one."""
        return next((each for each in cls if ((values == 1) | (values == each.low)).all()), None)

    @property
    def low(self) -> int:
        """The value of an input that is false."""
        return 0 if self is Coding.BITS else -1

    @property
    def words(self) -> str:
        return "0/1" if self is Coding.BITS else "-1/+1"

    @property
    def other(self) -> "Coding":
        return Coding.SIGNS if self is Coding.BITS else Coding.BITS

    def rows(self, corners: NDArray[Any]) -> NDArray[np.float64]:
        """Corners in either coding, or as flags, in this one."""
        return np.where(corners > 0, 1.0, float(self.low))

    def texts(self, corner: Iterable[float]) -> list[str]:
        """Each input of a corner, which may be given in either coding."""
        true, false = ("1", "0") if self is Coding.BITS else ("+1", "-1")
        return [true if value > 0 else false for value in corner]

    def __repr__(self) -> str:
        return repr(self.value)
