"""Training one network, and making a run of checkpoints from elsewhere."""

import os
from collections.abc import Mapping, Sequence

from cubecut.exact import Target
from cubecut.exact.files.any_target import target_to_train
from cubecut.exact.files.lines import Selection
from cubecut.exact.models.files.networks import checkpoint_files
from cubecut.exact.models.reading import Reading
from cubecut.exact.notation.samples import TaskLike
from cubecut.numeric.api.networks import reading_of
from cubecut.numeric.api.setup import Setup, SourceLike, Start
from cubecut.numeric.runs.checkpoints import run_of_checkpoints
from cubecut.numeric.runs.launch import run_experiment, untrained
from cubecut.numeric.runs.run import Run
from cubecut.runtime.deadline import DEFAULT_TIME_LIMIT, Deadline
from cubecut.runtime.errors import BadInput, argument, listed
from cubecut.runtime.files import PathLike
from cubecut.runtime.options import (
    ModelOptions,
    Options,
    TableOptions,
    takes_model_options,
    takes_options,
    takes_start_options,
    takes_table_options,
)
from cubecut.runtime.seeds import Rng

_STARTS = ("init", "resume", "source")
CheckpointsLike = Sequence[object] | Mapping[int, object] | PathLike


@takes_options
@takes_table_options
@takes_start_options
def train(
    target: TaskLike,
    *,
    init: object = None,
    source: SourceLike = None,
    resume: Run | PathLike | None = None,
    n: int | None = None,
    rng: Rng = 0,
    old_task: TaskLike | None = None,
    test: TaskLike | None = None,
    holdout: float | None = None,
    time_limit: float | None = DEFAULT_TIME_LIMIT,
    model_options: ModelOptions,
    table: TableOptions,
    options: Options,
) -> Run:
    """Train a network, and record every event at its epoch.

    `hidden` is a number of units, or one for each hidden layer, as ``(12, 6)``. Events are about
    the first of those.

    A list of targets gives a head for each. `n` adds unused inputs, and `sample` trains on that
    many random corners. The `activation` is ``sigmoid``, ``relu``, ``tanh`` or ``leaky_relu``, and
    `shortcuts` wire the inputs to the outputs.

    `init` is a network or an earlier run, used as it is, or an exact network, which is scaled; for
    the options of a start, see `starting_network`. `source` may also be a function to solve
    first, and the larger n then holds. `resume` is a run to continue. Without any of them the start
    is random. `old_task`, by default the earlier run's, is scored along the way. With
    `second_head`, it keeps its own head. Files and bare weights are read as `formats.read_target`
    and `as_network` read them. `test` rows, or a `holdout` of that share, are scored and not
    trained on. `time_limit` is for solving.

    On the cube the defaults are ``bce``, ``gd``, rate 0.1, 20000 epochs and n hidden units; for
    points, ``adam``, rate 0.02, 2000 epochs and 8 units. With a `batch`, an epoch is one update on
    that many rows, which `batch_seed` picks, or else `rng`. Numba is used if it is installed.

    >>> from cubecut import exact
    >>> run = train("P23", init=exact.solve("P12").network, hidden=3, epochs=600)
    >>> [event.epoch for event in run.events], run.solved_at
    ([390, 465, 489, 525], SigmoidAndThreshold(sigmoid=532, threshold=525))
    >>> train(["x1 ^ x2", "x1 & x2"], hidden=1, shortcuts=True, epochs=10).final
    Network(2-1-2 sigmoid)
    """
    if sum(each is not None for each in (init, resume, source)) > 1:
        raise BadInput(f"give only one of {listed(list(map(argument, _STARTS)))}")
    given = resume if init is None else init
    if given is None:
        start = Start.of(source, model_options, options.activation)
    else:
        start = Start.of_network(given, model_options, options.activation)
    setup = Setup.of(
        target,
        start,
        options,
        table,
        n=n,
        rng=rng,
        must_fit=init is not None,
        test=test,
        holdout=holdout,
    )
    if resume is not None:
        return setup.finished(setup.resumed())
    old = None if old_task is None else _old_task(old_task, setup.target)
    experiment = setup.experiment(Deadline(time_limit), old)
    untrained(experiment, 0).with_test(setup.test)  # a bad test is refused at once
    return setup.finished(run_experiment(experiment, rng))


def _old_task(source: TaskLike, task: Target) -> Target:
    old = target_to_train(source, Selection())
    if old.n > task.n or (task.is_boolean and not old.is_boolean):
        raise BadInput(f"the old task {old.name} does not fit the inputs of {task.name}")
    return old


@takes_model_options
def run_from_checkpoints(
    checkpoints: CheckpointsLike, target: TaskLike, *, model_options: ModelOptions
) -> Run:
    """A run from a list, a dict by epoch or a folder of networks such as `train` makes.

    An event is dated at the first checkpoint that shows it. Whatever happened and was undone
    between two checkpoints is unknown. See `as_network` for the models and the options.
    """
    readings = readings_by_epoch(checkpoints, model_options).items()
    networks = {epoch: reading.without_target().network for epoch, reading in readings}
    return run_of_checkpoints(networks, target_to_train(target, Selection()), at_any_size=True)


def readings_by_epoch(
    checkpoints: CheckpointsLike, model_options: ModelOptions, expected_inputs: int | None = None
) -> dict[int, Reading]:
    """Files have their epochs in their names, and any other list counts from 0."""
    if isinstance(checkpoints, str | os.PathLike):
        return checkpoint_files(checkpoints, model_options)
    if isinstance(checkpoints, Mapping):
        models = dict(checkpoints)
    elif files := [each for each in checkpoints if isinstance(each, str | os.PathLike)]:
        if len(files) < len(checkpoints):
            raise BadInput("give the checkpoints all as files, or all as models")
        return checkpoint_files(files, model_options)
    else:
        models = dict(enumerate(checkpoints))
    return {
        epoch: reading_of(model, model_options, expected_inputs) for epoch, model in models.items()
    }
