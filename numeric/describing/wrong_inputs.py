"""The inputs at which a network is wrong, as its user takes them."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from math import ceil, floor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.domains.base import Variable
from cubecut.exact.geometry.arrays import Floats, Signs
from cubecut.exact.geometry.coding import Coding
from cubecut.exact.network_proofs.errors import Errors
from cubecut.runtime.errors import BadInput, require_integer

CONFIDENCE, MOST_NUMBERS = 0.95, 1 << 26
_NUMBERS_AT_ONCE = 1 << 16


@dataclass(frozen=True)
class Estimate:
    """It is `wrong` at so many of the `sampled` inputs, drawn independently out `of` all."""

    wrong: int
    sampled: int
    of: int

    @property
    def count(self) -> int:
        return round(Fraction(self.wrong * self.of, self.sampled))

    @property
    def interval(self) -> tuple[int, int]:
        """Clopper and Pearson's, which holds the true count with at least the `CONFIDENCE`."""
        from scipy.special import betaincinv

        tail, right = (1 - CONFIDENCE) / 2, self.sampled - self.wrong
        low = betaincinv(self.wrong, right + 1, tail) if self.wrong else 0
        high = betaincinv(self.wrong + 1, right, 1 - tail) if right else 1
        return floor(Fraction(low) * self.of), ceil(Fraction(high) * self.of)

    def to_json(self) -> dict[str, Any]:
        return {
            "count": self.count,
            "interval": list(self.interval),
            "confidence": CONFIDENCE,
            "method": "Clopper-Pearson",
            "wrong": self.wrong,
            "sampled": self.sampled,
        }


@dataclass(frozen=True)
class WrongInputs(Errors):
    """A count with its inputs: iterate over it, or take `array` or `by_variable`.

    They give the `lower` inputs that are proved wrong. A count that is not exact has an `estimate`,
    unless all inputs were scored in doubles.
    """

    coding: Coding = field(default=Coding.SIGNS, repr=False)
    variables: tuple[Variable, ...] = field(default=(), repr=False)
    estimate: Estimate | None = None
    sampled: Signs | None = field(default=None, repr=False, compare=False)
    """The wrong inputs of the estimate's sample."""

    def tightened(self, count: Errors) -> "WrongInputs":
        if count.lower < self.lower:  # the search has not come as far as the counterexample
            pairs = zip(self.by_output, count.by_output, strict=True)
            by_output = tuple(replace(own, upper=new.upper) for own, new in pairs)
            found = replace(self, upper=count.upper, by_output=by_output)
        else:
            found = replace(self, **vars(count))
        return replace(found, estimate=None, sampled=None) if found.is_exact else found

    def without_inputs(self) -> "WrongInputs":
        """The numbers alone, which are small."""
        no_faces = self.faces[:0].copy()
        return replace(self, faces=no_faces, sizes=(), certificate=None, sampled=None)

    def batches(self) -> Iterator[Signs]:
        if not (self.has_all_faces or self.certificate):
            raise BadInput("an earlier checkpoint keeps only its count; inspect it alone")
        return super().batches()

    def __iter__(self) -> Iterator[Floats]:
        """One row after another, in the network's coding. Nothing is listed before its turn."""
        step = max(_NUMBERS_AT_ONCE // self.faces.shape[1], 1)
        for batch in self.batches():
            for first in range(0, len(batch), step):
                yield from self.coding.rows(batch[first : first + step])

    def array(self, first: int | None = None) -> Floats:
        """A row for each, or for the `first` so many, in the network's coding.

        An array of more than 2^26 numbers is refused.
        """
        return self.coding.rows(self._corners(first))

    def by_variable(self, first: int | None = None) -> dict[str, NDArray[Any]]:
        """As `array`, with a column for each token or number of the domain."""
        if not self.variables:
            raise BadInput("the domain has no variables; array() gives the inputs")
        corners = self._corners(first)
        return {each.name: np.array(each.at(corners).tolist()) for each in self.variables}

    def _corners(self, first: int | None) -> Signs:
        count, n = self.lower, self.faces.shape[1]
        if first is not None:
            count = min(count, require_integer("first", first, 0))
        if count * n > MOST_NUMBERS:
            raise BadInput(
                f"{count:,} inputs are too many for one array; give first={MOST_NUMBERS // n} or "
                "less, or iterate over them"
            )
        parts, batches, lacking = [self.faces[:0]], self.batches(), count
        while lacking:
            parts.append(next(batches)[:lacking])
            lacking -= len(parts[-1])
        return np.vstack(parts)
