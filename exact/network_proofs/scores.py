"""How often a network is right on the cube: counted at every corner, or at a sample."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.geometry.arrays import Signs
from cubecut.exact.geometry.coding import Coding
from cubecut.exact.geometry.cube import Flags
from cubecut.exact.network_proofs.branch_and_bound.costs import SECOND, Costs, cost_of_target
from cubecut.exact.network_proofs.branch_and_bound.relaxation import rounding_errors
from cubecut.exact.network_proofs.prover import Prover
from cubecut.exact.networks import readouts
from cubecut.exact.networks.network import Network
from cubecut.exact.targets.target import Target
from cubecut.runtime import progress
from cubecut.runtime.errors import GaveUp

_SAMPLE, _FIRST_SAMPLE, _SMALLEST_SAMPLE = 1 << 16, 2048, 256
_SHARE_OF_THE_LIMIT, _SHARE_OF_A_SERIES, _MOST_WORK = 0.05, 0.25, SECOND
_SEED_OF_SCORES = 1
"""No search draws this sample, so a confidence interval may rest on it."""
_NEAR = 1e-9
"""For products and roots, whose rounding is not estimated."""


@dataclass(frozen=True)
class Tally:
    """`right` and `asked` count corners: for each answer of the network, and last for all at once.

    `wrong` has those at which it is wrong.
    """

    is_listed: bool
    right: NDArray[np.int64]
    asked: NDArray[np.int64]
    wrong: Signs


def first_sample(network: Network, target: Target) -> Signs:
    """Some corners that have a target, to try before any proof is sought."""
    affordable = int(SECOND / 50 / (Costs.of(network).corner + cost_of_target(target)))
    count = max(min(affordable, _FIRST_SAMPLE), _SMALLEST_SAMPLE)
    if target.inputs_with_target(None) <= count:
        return corners_with_target(target, count)[0]
    return target.sample(count, np.random.default_rng(0))


def affordable_corners(prover: Prover, among: int = 1) -> int:
    """How many of them are scored, which depends on the time limit and not on the clock.

    It may be one `among` many checkpoints, whose scores must leave time for their verdicts.
    """
    share = min(_SHARE_OF_THE_LIMIT, _SHARE_OF_A_SERIES / among)
    work = min(share * prover.deadline.seconds * SECOND, _MOST_WORK)
    return int(work / (Costs.of(prover.network).corner + cost_of_target(prover.target)))


@np.errstate(all="ignore")
def tally(prover: Prover, affordable: int) -> Tally:
    """In doubles. Where rounding could tip an answer, the checker is asked while there is time."""
    network, target = prover.network.in_coding(Coding.SIGNS), prover.target
    corners, is_listed = corners_with_target(target, affordable, _SEED_OF_SCORES)
    answers = 1 if network.readout == "class" else network.outputs
    rights, askeds = np.zeros((2, answers + 1), np.int64)
    errors, wrong = rounding_errors(network), [corners[:0]]
    for part in _parts(corners, max(network.widths)):
        is_near = np.zeros(len(part), bool)
        sums = network.sums(part.astype(float))
        for layer, error, (z, values) in zip(network.layers, errors, sums, strict=True):  # noqa: B007
            if layer.operation.jumps:
                is_near |= (abs(z) <= error).any(axis=1)
        given = readouts.answers(values, network.readout)
        right, asked = readouts.scored(given, network.readout, target.at(part))
        is_near |= ~(readouts.gaps(values, network.readout) > 2 * errors[-1].max() + _NEAR)
        if network.is_provable and is_near.any():
            with suppress(GaveUp):
                right[is_near] = exactly_right(prover, part[is_near], right[is_near])
        rights += [*(right & asked).sum(axis=0), right.all(axis=1).sum()]
        askeds += [*asked.sum(axis=0), len(part)]
        wrong.append(part[~right.all(axis=1)])
    return Tally(is_listed, rights, askeds, np.vstack(wrong))


def exactly_right(prover: Prover, corners: Signs, in_floats: Flags) -> Flags:
    """A column for each answer, or one for all. Where the checker cannot tell, `in_floats` does."""
    rulings = prover.judge.at(corners)
    holds, fails = rulings.holds, rulings.fails
    if in_floats.shape[1] == 1:
        holds = np.asarray(holds.all(axis=1, keepdims=True))
        fails = np.asarray(fails.any(axis=1, keepdims=True))
    return np.asarray(holds | (in_floats & ~fails))


def corners_with_target(target: Target, affordable: int, seed: int = 0) -> tuple[Signs, bool]:
    """All of them or a seeded sample, and whether they are all."""
    available = target.inputs_with_target(None)
    if not available:
        return np.zeros((0, target.n), np.int8), target.is_listable
    if target.is_listable and available <= max(affordable, _SMALLEST_SAMPLE):
        return target.corners(), True
    count = max(min(1 << affordable.bit_length() >> 3, _SAMPLE), _SMALLEST_SAMPLE)
    return target.sample(count, np.random.default_rng(seed)), False


def _parts(corners: Signs, width: int) -> Iterator[Signs]:
    step = max((1 << 17) // width, 16)
    for first in range(0, len(corners), step):
        progress.report("scoring the network", first / len(corners))
        yield corners[first : first + step]
