"""Training one network, and making a run of checkpoints from elsewhere."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from cubecut.exact import ThresholdNetwork
from cubecut.numeric.data import DataLike, Dataset, dataset
from cubecut.numeric.foreign import as_network
from cubecut.numeric.network import Network
from cubecut.numeric.starts import starting_network
from cubecut.numeric.training.history import History, Watch
from cubecut.numeric.training.numpy_kernel import mark_readings
from cubecut.numeric.training.run import Run
from cubecut.numeric.training.settings import (
    MAX_EPOCHS,
    Settings,
    choose_backend,
    default_epochs,
    default_hidden,
)
from cubecut.runtime.errors import BadInput, require_integer
from cubecut.runtime.seeds import Rng

MAX_ACTIVATIONS = 1 << 26


def train(
    target: DataLike,
    *,
    init: Any = None,
    hidden: int | None = None,
    loss: str | None = None,
    optimizer: str | None = None,
    lr: float | None = None,
    epochs: int | None = None,
    rng: Rng = 0,
    old_task: DataLike | None = None,
    backend: str | None = None,
) -> Run:
    """Train a sigmoid network, and record every event at its epoch.

    `init` is a network or an earlier run, used as it is, or an exact network, which is scaled; for
    more say, see `starting_network`. Without it the start is random. On the cube the defaults are
    ``bce``, ``gd``, rate 0.1, 20000 epochs and n hidden units; for points, ``adam``, rate 0.02,
    2000 epochs and 8 units. `old_task`, by default the earlier run's, is scored along the way.
    Numba is used if it is installed.

    >>> from cubecut import exact
    >>> run = train("P23", init=exact.solve("P12").network, hidden=3, epochs=600)
    >>> [event.epoch for event in run.events], run.solved_at
    ([390, 465, 489, 525], Readings(sigmoid=532, threshold=525))
    """
    data = dataset(target)
    if isinstance(init, Run):
        init, old_task = init.final, init.data if old_task is None else old_task
    if init is None:
        hidden = default_hidden(data) if hidden is None else hidden
    elif not isinstance(init, ThresholdNetwork):
        init = as_network(init)
        init.require_fit(data)
    start, data = in_common_coding(starting_network(init, n=data.n, hidden=hidden, rng=rng), data)
    require_trainable(start, data)
    settings = Settings.for_data(data, loss, optimizer, lr, choose_backend(backend))
    state = np.zeros((1, settings.state_size(len(start.parameters))))
    state[0, : len(start.parameters)] = start.parameters
    old = None if old_task is None else _old_task(old_task, data)
    run = Run(data, start, settings, np.zeros(1, np.int64), state, History(), old)
    return run.resume(default_epochs(data) if epochs is None else epochs)


def in_common_coding(network: Network, data: Dataset) -> tuple[Network, Dataset]:
    """Rows that the user gave are trained in their own coordinates, and the network follows."""
    if not data.given_rows:
        data = data.in_coding(network.inputs)
    return network.in_coding(data.inputs), data


def require_trainable(network: Network, data: Dataset) -> None:
    if network.activation != "sigmoid":
        raise BadInput(f"only sigmoid networks are trained, and this one is {network.activation}")
    if not len(data):
        raise BadInput(f"{data.name} specifies no corner, so there is nothing to train on")
    require_integer("samples times hidden units", len(data) * network.width, 1, MAX_ACTIVATIONS)


def _old_task(source: DataLike, data: Dataset) -> Dataset:
    old = dataset(source)
    if old.n > data.n or (data.function is not None and old.function is None):
        raise BadInput(f"the old task {old.name} does not fit the inputs of {data.name}")
    return dataset(old, n=data.n).in_coding(data.inputs)


def run_from_checkpoints(
    checkpoints: Sequence[Any] | Mapping[int, Any],
    target: DataLike,
    *,
    activation: str | None = None,
    inputs: str | None = None,
) -> Run:
    """A run from networks trained elsewhere: a list, or a mapping from epochs.

    An event is dated at the first checkpoint that shows it. Whatever happened and was undone
    between two checkpoints is unknown. See `as_network` for the models and the two options.
    """
    by_epoch = dict(checkpoints if isinstance(checkpoints, Mapping) else enumerate(checkpoints))
    if not by_epoch:
        raise BadInput("there are no checkpoints")
    epochs = np.array(
        sorted(require_integer("an epoch", epoch, 0, MAX_EPOCHS) for epoch in by_epoch)
    )
    networks = [
        as_network(by_epoch[epoch], activation=activation, inputs=inputs) for epoch in epochs
    ]
    data = dataset(target).in_coding(networks[0].inputs)
    networks[0].require_fit(data)
    for epoch, network in zip(epochs, networks, strict=True):
        if (repr(network), network.inputs) != (repr(networks[0]), networks[0].inputs):
            raise BadInput(
                f"the checkpoint at epoch {epoch} is a {network}, and the first a {networks[0]}"
            )
    start = networks[0].in_coding(data.inputs)
    watch = Watch(data, None, start.width)
    states = np.array([network.parameters for network in networks])
    marks = np.zeros((len(networks), watch.mark_count), bool)
    for network, row in zip(networks, marks, strict=True):
        layers = row[: -start.width].reshape(start.width + 2, -1)
        layers[: start.width], layers[-1] = network.codes(watch.X).T, network.logits(watch.X) > 0
    mark_readings(states, marks, len(watch.X), watch.box, start.width)
    history = History().extended(watch, epochs, marks)
    if start.activation != "sigmoid":  # a ReLU is no smooth step, so there is no threshold reading
        events = tuple(replace(event, correct=None) for event in history.events)
        solved_at = replace(history.solved_at, threshold=None)
        history = replace(history, events=events, output_flips=(), solved_at=solved_at)
    return Run(data, start, None, epochs, states, history)
