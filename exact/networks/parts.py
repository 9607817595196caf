"""What a circuit keeps or switches off as a whole: a hidden unit, or a head of attention."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cubecut.proofs.checker.networks.network import Head as Head
from cubecut.proofs.checker.networks.network import Part as Part

KINDS = ("units", "heads")

Unit = tuple[int, int]
"""The place of a hidden unit's layer among those of units, and its place in that, both from 1."""


@dataclass(frozen=True, eq=False)
class Grouping:
    """For each value of a layer, the number of the part that it belongs to, in the model's `layer`.

    Hidden values are grouped into ``units`` where the model has one unit for them at several steps
    or positions. Auxiliary ones are grouped into ``heads`` where they are the output of attention.
    """

    kind: str
    layer: int
    numbers: NDArray[np.intp]

    @property
    def parts(self) -> list[Part]:
        numbers = self.numbers.tolist()
        if self.kind == "heads":
            return [Head(self.layer, number) for number in numbers]
        return [(self.layer, number) for number in numbers]

    def to_json(self) -> dict[str, Any]:
        return {"kind": self.kind, "layer": self.layer, "numbers": self.numbers.tolist()}


def units_among(parts: Iterable[Part]) -> list[Unit]:
    return sorted(part for part in parts if not isinstance(part, Head))


def heads_among(parts: Iterable[Part]) -> list[Head]:
    return sorted(part for part in parts if isinstance(part, Head))


def parts_json(parts: Collection[Part]) -> dict[str, Any]:
    return {
        "units": [{"layer": layer, "unit": unit} for layer, unit in units_among(parts)],
        "heads": [{"layer": each.layer, "head": each.head} for each in heads_among(parts)],
    }
