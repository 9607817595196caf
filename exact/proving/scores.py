"""How often a network is right on the cube: counted at every corner, or at a sample."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.model import cube
from cubecut.exact.model.coding import Coding
from cubecut.exact.networks import readouts
from cubecut.exact.networks.domains import Signs
from cubecut.exact.networks.targets import Target
from cubecut.exact.proving.prover import Prover
from cubecut.exact.proving.relaxation import rounding_errors
from cubecut.runtime import progress
from cubecut.runtime.errors import GaveUp

_WORK_PER_SECOND = 1 << 30
_UNIT_COST = 16
_SAMPLE, _SMALLEST_SAMPLE = 1 << 16, 256
_WORK_ON_TIES, _SUSPECTS = 1 << 22, 4


@dataclass
class Tally:
    """`right` and `asked` count corners: for each answer of the network, and last for all at once.

    `suspects` are corners that doubles find wrong, and `sample` some that have a target.
    """

    is_listed: bool
    sample: Signs
    right: NDArray[np.int64]
    asked: NDArray[np.int64]
    suspects: list[Signs] = field(default_factory=list)


def tally(prover: Prover, most: int = 1 << cube.MAX_INPUTS) -> Tally:
    """In doubles. Where rounding could tip an answer, the checker is asked, up to a limit."""
    network, target = prover.network.in_coding(Coding.SIGNS), prover.target
    size = sum(layer.W.size + _UNIT_COST * layer.width for layer in network.layers)
    affordable = int(min(max(prover.deadline.seconds_left, 1), 8) * _WORK_PER_SECOND) // size
    corners, is_listed = corners_with_target(target, min(affordable, most))
    answers = 1 if network.readout == "class" else network.outputs
    sample = corners[np.random.default_rng(0).permutation(len(corners))[:2048]]
    found = Tally(is_listed, sample, *np.zeros((2, answers + 1), np.int64))
    errors = rounding_errors(network)
    ties_left = max(_WORK_ON_TIES // size, 4) if network.is_provable else 0
    for part in _parts(corners, max(network.widths)):
        is_near = np.zeros(len(part), bool)
        sums = network.sums(part.astype(float))
        for layer, error, (z, values) in zip(network.layers, errors, sums, strict=True):  # noqa: B007
            if layer.activation == "step":
                is_near |= (abs(z) <= error).any(axis=1)
        wanted = target.at(part)
        given = readouts.answers(values, network.readout)
        right, asked = readouts.scored(given, network.readout, wanted)
        is_near |= readouts.gaps(values, network.readout) <= 2 * errors[-1].max()
        with suppress(GaveUp):
            for row in np.flatnonzero(is_near)[:ties_left]:
                outputs = [None] if answers == 1 else list(range(answers))
                right[row] = [not prover.is_wrong(part[row], None, each) for each in outputs]
                ties_left -= 1
        found.right += [*(right & asked).sum(axis=0), right.all(axis=1).sum()]
        found.asked += [*asked.sum(axis=0), len(part)]
        found.suspects += list(part[~right.all(axis=1)][: _SUSPECTS - len(found.suspects)])
    return found


def corners_with_target(target: Target, affordable: int) -> tuple[Signs, bool]:
    """All of them or a seeded sample, and whether they are all."""
    available = target.inputs_with_target(None)
    if not available:
        return np.zeros((0, target.n), np.int8), target.domain.is_listable
    if target.domain.is_listable and available <= max(affordable, _SMALLEST_SAMPLE):
        return target.corners(), True
    count = max(min(1 << affordable.bit_length() >> 4, _SAMPLE), _SMALLEST_SAMPLE)
    return target.sample(count, np.random.default_rng(0)), False


def _parts(corners: Signs, width: int) -> Iterator[Signs]:
    step = max((1 << 17) // width, 16)
    for first in range(0, len(corners), step):
        progress.report("scoring the network", first / len(corners))
        yield corners[first : first + step]
