"""A run made of networks that were trained elsewhere."""

from collections.abc import Mapping

import numpy as np

from cubecut.exact import LayeredNetwork
from cubecut.exact.networks.steps import codes
from cubecut.exact.networks.targets import Target
from cubecut.numeric.runs.run import TrainingRun
from cubecut.numeric.training.history import History
from cubecut.numeric.training.layout import (
    MAX_W1_UNITS,
    Layout,
    in_w1_form,
    parameters_of,
    require_trainable,
)
from cubecut.numeric.training.numpy_kernel import mark_readings
from cubecut.numeric.training.watch import Watch
from cubecut.runtime.errors import BadInput, counted, require_integer
from cubecut.runtime.options import MAX_EPOCHS

_MOST_MARKS_ALONE = 1 << 20


def require_one_shape(by_epoch: Mapping[int, LayeredNetwork]) -> None:
    if not by_epoch:
        raise BadInput("there are no checkpoints")
    first = next(iter(by_epoch.values()))
    for epoch, network in by_epoch.items():
        require_integer("an epoch", epoch, 0, MAX_EPOCHS)
        if str(network) != str(first):
            raise BadInput(
                f"the checkpoint at epoch {epoch} is {network}, and the first is {first}"
            )


def run_of_checkpoints(by_epoch: Mapping[int, LayeredNetwork], data: Target) -> TrainingRun:
    """Raises `BadInput` unless the networks could have been trained here, on these rows."""
    require_one_shape(by_epoch)
    epochs = np.array(sorted(by_epoch))
    networks = [_as_trained(by_epoch[epoch], data) for epoch in epochs]
    if len({network.inputs for network in networks}) > 1:
        raise BadInput("the checkpoints differ in their coding of inputs")
    data = data.in_coding(networks[0].inputs)
    layout = Layout.of(networks[0].in_coding(data.coding))
    states = np.array(list(map(parameters_of, networks)))
    history = History()
    if len(networks) > 1 or data.row_count * layout.width <= _MOST_MARKS_ALONE:
        watch = Watch(data, None, layout)
        marks = np.zeros((len(networks), watch.mark_count), bool)
        is_on, _, answers, _ = watch.parts(marks)
        for row, network in enumerate(networks):
            is_on[row] = codes(network, watch.X).T
            answers[row] = layout.logits(states[row], watch.X) > 0
        mark_readings(states, marks, watch)
        history = history.extended(watch, epochs, marks)
    return TrainingRun(data, layout.network(states[0]), None, epochs, states, history)


def _as_trained(network: LayeredNetwork, data: Target) -> LayeredNetwork:
    if len(data.names) == 1:
        network = in_w1_form(network) or network
    layout = Layout.of(network)
    require_trainable(layout.activation)
    require_integer("the number of hidden units", layout.width, 1, MAX_W1_UNITS)
    if not data.is_listable:
        raise BadInput(f"{data.name} has too many rows to follow")
    for noun, own, wanted in (
        ("input", layout.n, data.n),
        ("output", layout.outputs, len(data.names)),
    ):
        if own != wanted:
            raise BadInput(f"the network has {counted(own, noun)}, and {data.name} has {wanted}")
    return network
