"""What the general engine returns."""

from dataclasses import dataclass
from typing import Any

from cubecut.exact.evidence.quantities import Bounds
from cubecut.exact.geometry.plane import Plane
from cubecut.proofs import Certificate
from cubecut.runtime.errors import GaveUp
from cubecut.runtime.screen import Printable


@dataclass(frozen=True, eq=False, repr=False)
class PlanesResult(Printable):
    """`statement` is what the checker has verified of the `certificate`, if anything is proved."""

    planes: tuple[Plane, ...]
    certificate: Certificate | None
    statement: str
    stopped: str | None
    """Why it is undecided."""

    @property
    def settled(self) -> bool:
        return self.stopped is None

    @property
    def construction(self) -> list[str]:
        return list(map(str, self.planes))

    def to_json(self) -> dict[str, Any]:
        planes = [plane.to_json() for plane in self.planes]
        return {"planes": planes, "statement": self.statement, "stopped": self.stopped}


@dataclass(frozen=True, eq=False, repr=False)
class FoundPlanes(PlanesResult):
    """`verdict` is ``found``, ``none`` or ``undecided``. As a truth value, the last is an error."""

    k: int
    verdict: str

    def __bool__(self) -> bool:
        if not self.settled:
            raise GaveUp(f"it is undecided whether there are such planes: {self.stopped}")
        return self.verdict == "found"

    def to_json(self) -> dict[str, Any]:
        return {"k": self.k, "verdict": self.verdict} | super().to_json()

    def __repr__(self) -> str:
        return f"FoundPlanes(k={self.k}: {self.verdict})"


@dataclass(frozen=True, eq=False, repr=False)
class FewestPlanes(PlanesResult):
    """The `planes` reach the upper bound. For a degree, the `polynomial` does."""

    bounds: Bounds
    polynomial: str | None = None

    @property
    def construction(self) -> list[str]:
        return [self.polynomial] if self.polynomial else super().construction

    def to_json(self) -> dict[str, Any]:
        return self.bounds.to_json() | {"polynomial": self.polynomial} | super().to_json()

    def __repr__(self) -> str:
        return f"FewestPlanes({self.bounds})"
