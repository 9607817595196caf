"""From an experiment and a seed to a run."""

from dataclasses import replace

import numpy as np

from cubecut.numeric.runs.run import Run
from cubecut.numeric.training.experiment import Experiment
from cubecut.numeric.training.history import History
from cubecut.numeric.training.sampling import sample_of
from cubecut.runtime.seeds import Rng, whole_seed


def run_experiment(experiment: Experiment, rng: Rng) -> Run:
    until_proved = experiment.options.until_proved
    return untrained(experiment, rng).resume(experiment.epochs, until_proved=until_proved)


def batch_seed(experiment: Experiment, rng: Rng) -> int:
    stated = experiment.options.batch_seed
    return whole_seed(rng) if stated is None else stated


def untrained(experiment: Experiment, rng: Rng) -> Run:
    """The run before its first epoch. The seed gives its start, its sample and its batches."""
    layout, settings, options = experiment.layout, experiment.settings, experiment.options
    state = np.zeros((1, settings.state_size(layout.size)))
    state[0, : layout.size] = experiment.start(rng)
    if settings.batch:
        settings = replace(settings, batch_seed=batch_seed(experiment, rng))
    run = Run(
        data=experiment.target,
        start=layout.network(state[0]),
        settings=settings,
        snapshot_epochs=np.zeros(1, np.int64),
        snapshots=state,
        history=History(),
        old_task=experiment.old_task,
        every_epoch=experiment.is_watched,
    )
    if options.sample is None:
        return run
    sample = sample_of(experiment.target, options.sample, whole_seed(rng))
    return replace(run, data=sample.train, test=sample.test, sampled_from=experiment.target)
