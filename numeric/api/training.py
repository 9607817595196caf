"""Training one network, and making a run of checkpoints from elsewhere."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from cubecut.exact import LayeredNetwork, ThresholdNetwork
from cubecut.exact.models.options import ModelOptions, takes_model_options
from cubecut.exact.notation.samples import TaskLike, as_target
from cubecut.exact.targets.target import Target
from cubecut.numeric.api.networks import as_layered, reading_in_doubles, reading_of, start_of
from cubecut.numeric.runs.checkpoints import run_of_checkpoints
from cubecut.numeric.runs.launch import run_experiment
from cubecut.numeric.training.experiment import Experiment
from cubecut.numeric.training.layout import require_inputs
from cubecut.numeric.training.source import Source
from cubecut.numeric.views.network import Network
from cubecut.numeric.views.runs import LayeredRun, Run, RunLike, as_run, run_view
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import BadInput
from cubecut.runtime.options import Options, takes_options
from cubecut.runtime.seeds import Rng

SourceLike = RunLike | ThresholdNetwork | Network | LayeredNetwork | TaskLike | None


def source_of(
    given: SourceLike, activation: str | None, shortcuts: bool, deadline: Deadline
) -> Source:
    """A function is solved for that architecture, and its exact network taken."""
    if given is None or isinstance(given, LayeredNetwork):
        return Source(given)
    if isinstance(given, Network):
        return Source(given.layered, has_w1_form=True)
    if isinstance(given, ThresholdNetwork):
        return Source(as_layered(given), Target.of(given.function), has_w1_form=True)
    if isinstance(given, RunLike):
        run = as_run(given)
        return Source(run.final, run.data if run.has_w1_form else run.all_heads, run.has_w1_form)
    return Source.solving(as_target(given), activation, shortcuts, deadline)


@takes_options
def train(
    target: TaskLike,
    *,
    init: object = None,
    n: int | None = None,
    rng: Rng = 0,
    old_task: TaskLike | None = None,
    slope: float | None = None,
    options: Options,
) -> Run | LayeredRun:
    """Train a network with one hidden layer, and record every event at its epoch.

    A list of targets gives a head for each. `n` adds unused inputs, and `sample` trains on that
    many random corners. The `activation` is ``sigmoid``, ``relu``, ``tanh`` or ``leaky_relu``, and
    `shortcuts` wire the inputs to the outputs. One output of sigmoids or ReLUs gives a `Run`.

    `init` is a network or an earlier run, used as it is, or an exact network, which is scaled; for
    the options of a start, see `starting_network`. Without it the start is random. `old_task`, by
    default the earlier run's, is scored along the way. With `second_head`, it keeps its own head.
    Bare weights need their `activation`, and leaky ones their `slope`. For whatever else they leave
    open, read them with `as_layered` first.

    On the cube the defaults are ``bce``, ``gd``, rate 0.1, 20000 epochs and n hidden units; for
    points, ``adam``, rate 0.02, 2000 epochs and 8 units. With a `batch`, an epoch is one update on
    that many rows, which `batch_seed` picks, or else `rng`. Numba is used if it is installed.

    >>> from cubecut import exact
    >>> run = train("P23", init=exact.solve("P12").network, hidden=3, epochs=600)
    >>> [event.epoch for event in run.events], run.solved_at
    ([390, 465, 489, 525], SigmoidAndThreshold(sigmoid=532, threshold=525))
    >>> train(["x1 ^ x2", "x1 & x2"], hidden=1, shortcuts=True, epochs=10).final
    LayeredNetwork(2-1-2 sigmoid)
    """
    task = as_target(target, n)
    if slope is not None and isinstance(init, ThresholdNetwork | None):
        raise BadInput("`slope` describes the weights in `init`, and none are given")
    source = _as_it_is(init, task, options.activation, slope)
    if old_task is not None:
        source = replace(source, task=as_target(old_task))
    if (old := source.task) and (old.n > task.n or (task.is_boolean and not old.is_boolean)):
        raise BadInput(f"the old task {old.name} does not fit the inputs of {task.name}")
    if source.layout and options.hidden is None:
        options = replace(options, hidden=max(source.layout.width, 1))
    if not isinstance(init, ThresholdNetwork | None):  # the activation said how to read it
        options = replace(options, activation=None)
    return run_view(run_experiment(Experiment.of(task, source, options), rng))


def _as_it_is(init: object, target: Target, activation: str | None, slope: float | None) -> Source:
    if init is None:
        return Source()
    if isinstance(init, ThresholdNetwork):
        return Source(as_layered(init))
    reading = reading_of(init, ModelOptions(activation=activation, slope=slope)).without_target()
    start = init if isinstance(init, RunLike) else start_of(reading, len(target.names))
    if not reading.network.has_only_steps:
        require_inputs(reading.network, target)
    return source_of(start, None, False, Deadline())


@takes_model_options
def run_from_checkpoints(
    checkpoints: Sequence[object] | Mapping[int, object],
    target: TaskLike,
    *,
    choices: ModelOptions,
) -> Run | LayeredRun:
    """A run from networks with one hidden layer, trained elsewhere: a list, or a dict by epoch.

    An event is dated at the first checkpoint that shows it. Whatever happened and was undone
    between two checkpoints is unknown. See `as_network` for the models and the options.
    """
    networks = {
        epoch: reading_in_doubles(model, choices).without_target().network
        for epoch, model in by_epoch(checkpoints).items()
    }
    return run_view(run_of_checkpoints(networks, as_target(target), at_any_size=True))


def by_epoch(checkpoints: Sequence[object] | Mapping[int, object]) -> dict[int, object]:
    """A list counts from 0."""
    return dict(checkpoints if isinstance(checkpoints, Mapping) else enumerate(checkpoints))
