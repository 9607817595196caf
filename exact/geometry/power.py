"""Chow parameters, influences and Banzhaf indices, from exact counts of corners."""

from dataclasses import dataclass
from fractions import Fraction

from cubecut.runtime.errors import BadInput


@dataclass(frozen=True)
class CornerCounts:
    """Counts of the corners with target 1: of all, and of those where each input is true.

    An input's `swings` are the edges along it whose ends differ.
    """

    ones: int
    ones_with: tuple[int, ...]
    swings: tuple[int, ...]

    @property
    def chow(self) -> tuple[Fraction, ...]:
        corners = 1 << len(self.swings)
        gaps = (2 * ones_with - self.ones for ones_with in self.ones_with)
        mean = Fraction(2 * self.ones, corners) - 1
        return (mean, *(Fraction(2 * gap, corners) for gap in gaps))

    @property
    def influences(self) -> tuple[Fraction, ...]:
        return tuple(Fraction(2 * swings, 1 << len(self.swings)) for swings in self.swings)

    @property
    def banzhaf(self) -> tuple[Fraction, ...]:
        total = sum(self.swings) or 1
        return tuple(Fraction(swings, total) for swings in self.swings)


class HasPower:
    """For a function that has a target at every corner."""

    @property
    def tally(self) -> CornerCounts:
        raise NotImplementedError

    @property
    def chow(self) -> tuple[Fraction, ...]:
        """The mean of f, and then that of f times each input, where true is +1 and false is -1."""
        return self.tally.chow

    @property
    def influences(self) -> tuple[Fraction, ...]:
        """For each input, the share of the corners at which flipping it changes the answer."""
        return self.tally.influences

    @property
    def banzhaf(self) -> tuple[Fraction, ...]:
        """The normalised Banzhaf indices: the influences, scaled to a sum of 1 unless all are 0."""
        return self.tally.banzhaf


def no_power(subject: str, reason: str) -> BadInput:
    return BadInput(f"{subject} has no Chow parameters, influences or Banzhaf indices: {reason}")
