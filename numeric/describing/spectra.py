"""Influences, Chow parameters and Fourier coefficients, exactly. True counts as +1 throughout."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cubecut.exact import BooleanFunction, Plane
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.coalitions import tally_of
from cubecut.exact.geometry.game import WeightedGame
from cubecut.exact.geometry.numbers import json_number

_MOST_COEFFICIENTS = 8


@dataclass(frozen=True)
class Spectrum:
    """Inputs count from 1, and those that do not matter are left out.

    An input's influence is the share of the corners at which flipping it changes the answer. The
    Chow parameters are the `mean` of f, and in `chow` that of f times each input. `fourier` has the
    largest means of f times a product of inputs; for a threshold function without a table, it has
    those of at most one input, among which is the largest of all.
    """

    influences: Mapping[int, Fraction]
    mean: Fraction
    chow: Mapping[int, Fraction]
    fourier: Mapping[tuple[int, ...], Fraction]

    def to_json(self) -> dict[str, Any]:
        return {
            "positions": list(self.influences),
            "influences": list(map(json_number, self.influences.values())),
            "chow": list(map(json_number, (self.mean, *self.chow.values()))),
            "fourier": [
                {"inputs": list(inputs), "coefficient": json_number(coefficient)}
                for inputs, coefficient in self.fourier.items()
            ],
        }


def walsh_sums(function: BooleanFunction) -> NDArray[np.int64]:
    """Entry s is the sum over all corners of f times the inputs whose bits are set in s."""
    sums = np.where(cube.to_flags(function.n, function.table), 1, -1).astype(np.int64)
    for j in range(function.n):
        lower, upper = sums.reshape(-1, 2, 1 << j).transpose(1, 0, 2)
        sums = np.stack([upper + lower, upper - lower], axis=1).ravel()
    return sums


def spectrum_of_table(function: BooleanFunction, positions: Sequence[int]) -> Spectrum:
    """The function's inputs stand at these `positions`, from 0."""
    sums, size = walsh_sums(function), 1 << function.n
    used = {j: positions[j] + 1 for j in range(function.n) if function.uses(j)}
    largest = np.argsort(-abs(sums), kind="stable")[:_MOST_COEFFICIENTS].tolist()
    influences, (mean, *chow) = function.influences, function.chow
    return Spectrum(
        {x: influences[j] for j, x in used.items()},
        mean,
        {x: chow[j] for j, x in used.items()},
        {
            tuple(x for j, x in used.items() if subset >> j & 1): Fraction(int(sums[subset]), size)
            for subset in largest
            if sums[subset]
        },
    )


def spectrum_of_plane(plane: Plane) -> Spectrum:
    """For small integer weights: the corners are counted by their sums."""
    tally = tally_of(WeightedGame(tuple(map(int, plane.w)), plane.quota))
    influences = {x: share for x, share in enumerate(tally.influences, 1) if share}
    mean, *means = tally.chow
    chow = {x: means[x - 1] for x in influences}
    low_degree = [((), mean), *(((x,), value) for x, value in chow.items())]
    largest = sorted(low_degree, key=lambda pair: -abs(pair[1]))[:_MOST_COEFFICIENTS]
    return Spectrum(influences, mean, chow, {inputs: value for inputs, value in largest if value})
