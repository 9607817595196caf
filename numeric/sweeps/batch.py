"""Trains many networks of one layout, keeping only how each ends."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.networks.layer import MAX_WEIGHT
from cubecut.exact.targets.target import Target
from cubecut.numeric.runs.launch import batch_seed, run_experiment, untrained
from cubecut.numeric.training.experiment import Experiment
from cubecut.numeric.training.history import SigmoidAndThreshold
from cubecut.numeric.training.watch import Watch
from cubecut.runtime.compiled import has_numba
from cubecut.runtime.errors import BadInput

_FEWEST_WORTH_A_BATCH = 4
_WORK_BETWEEN_INTERRUPTS, _ROWS_DRAWN_AT_ONCE = 2_000_000, 1 << 14


@dataclass(frozen=True)
class LastState:
    """`start` and `final` are parameters. `forgotten_at` is known for a second head."""

    start: Floats
    final: Floats
    watch: Watch
    solved_at: SigmoidAndThreshold
    diverged: bool = False
    forgotten_at: int | None = None
    test: Target | None = None


def trains_together(experiment: Experiment) -> bool:
    """Networks in one vector register see the same rows, and no old task is followed there."""
    options = experiment.options
    differs = options.sample or options.second_head
    return experiment.settings.backend == "numba" and not differs


def train_many(experiment: Experiment, seeds: Sequence[int]) -> Iterator[LastState]:
    """What `train` gives for each seed, to the bit."""
    if experiment.settings.backend == "numba" and not has_numba():
        raise BadInput(
            "this sweep runs on Numba, which a worker lacks; install the extra 'fast' there"
        )
    if not trains_together(experiment):
        yield from (_alone(experiment, seed) for seed in seeds)
        return
    from cubecut.numeric.training.numba_kernel import LANES

    watch = untrained(experiment, 0).watch
    for first in range(0, len(seeds), LANES):
        batch = seeds[first : first + LANES]
        if len(batch) < _FEWEST_WORTH_A_BATCH:
            yield from (_alone(experiment, seed) for seed in batch)
        else:
            yield from _together(experiment, watch, batch)


def _alone(experiment: Experiment, seed: int) -> LastState:
    run, size = run_experiment(experiment, seed), experiment.layout.size
    return LastState(
        run.snapshots[0, :size].copy(),
        run.snapshots[-1, :size].copy(),
        run.watch,
        run.solved_at,
        run.stopped is not None,
        run.forgotten_at.sigmoid if run.watch.kept_heads else None,
        run.test,
    )


def _together(experiment: Experiment, watch: Watch, seeds: Sequence[int]) -> Iterator[LastState]:
    from cubecut.numeric.training.numba_kernel import LANES, advance_many

    layout, settings, epochs = experiment.layout, experiment.settings, experiment.epochs
    starts = list(map(experiment.start, seeds))
    states, record = np.zeros((settings.state_size(layout.size), LANES)), np.full((3, LANES), -1.0)
    states[: layout.size, : len(starts)] = np.transpose(starts)
    step = max(_WORK_BETWEEN_INTERRUPTS // (experiment.rows * layout.width), 16)
    batch_seeds = []
    if settings.batch:
        batch_seeds = [batch_seed(experiment, seed) for seed in seeds]
        step = min(step, max(_ROWS_DRAWN_AT_ONCE // experiment.rows, 16))
    for first in range(0, max(epochs, 1), step):
        last = min(first + step, epochs)
        advance_many(states, record, watch, settings, batch_seeds, first, last)
    lanes = zip(seeds, starts, states.T, record.T.tolist(), strict=False)
    for seed, start, state, (*wrong, largest) in lanes:
        if largest < MAX_WEIGHT and np.isfinite(state).all():
            own, threshold = (None if epoch == epochs else int(epoch) + 1 for epoch in wrong)
            solved_at = SigmoidAndThreshold(own, threshold if layout.has_steps else None)
            yield LastState(start, state[: layout.size].copy(), watch, solved_at)
        else:  # a run of its own stops at the last sound epoch
            yield _alone(experiment, seed)
