"""A run made of networks that were trained elsewhere."""

from collections.abc import Mapping

import numpy as np

from cubecut.exact import Network
from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.geometry.cube import Flags
from cubecut.exact.targets.target import Target
from cubecut.numeric.runs.run import Run
from cubecut.numeric.training.history import Epochs, History
from cubecut.numeric.training.layout import (
    Layout,
    as_trainable,
    parameters_of,
    require_trainable,
)
from cubecut.numeric.training.numpy_kernel import mark_readings
from cubecut.numeric.training.watch import MOST_UNITS_FOLLOWED, Watch
from cubecut.runtime.errors import BadInput, counted, require_integer
from cubecut.runtime.options import MAX_EPOCHS

_MOST_MARKS_ALONE, _MARKS_AT_ONCE = 1 << 20, 1 << 22
_MOST_MARKS_UNASKED, _WEIGHTS_FOR_A_MARK = 1 << 26, 16
"""About a second of work. A mark is the state of one unit, at one row and one checkpoint."""


def require_one_shape(by_epoch: Mapping[int, Network]) -> None:
    if not by_epoch:
        raise BadInput("there are no checkpoints")
    first = next(iter(by_epoch.values()))
    for epoch, network in by_epoch.items():
        require_integer("an epoch", epoch, 0, MAX_EPOCHS)
        if (network.shape, network.kind) != (first.shape, first.kind):
            other = "has other sizes" if network.name == first.name else f"is {first.name}"
            raise BadInput(
                f"the checkpoint at epoch {epoch} is {network.name}, and the first {other}"
            )


def run_of_checkpoints(
    by_epoch: Mapping[int, Network], data: Target, *, at_any_size: bool = False
) -> Run:
    """Raises `BadInput` unless the networks could have been trained here, on these rows.

    No time limit covers this. So unless it is wanted `at_any_size`, it must also be quick.
    """
    require_one_shape(by_epoch)
    epochs = np.array(sorted(by_epoch))
    networks = [_as_trained(by_epoch[epoch], data) for epoch in epochs]
    if len({network.inputs for network in networks}) > 1:
        raise BadInput("the checkpoints differ in their coding of inputs")
    data = data.in_coding(networks[0].inputs)
    layout = Layout.of(networks[0].in_coding(data.coding))
    work = len(networks) * data.row_count * (layout.width + layout.size // _WEIGHTS_FOR_A_MARK)
    if len(networks) > 1 and work > _MOST_MARKS_UNASKED and not at_any_size:
        raise BadInput("there are too many checkpoints, rows and units to follow each crossing")
    states = np.array(list(map(parameters_of, networks)))
    history = History()
    if len(networks) > 1 or data.row_count * layout.width <= _MOST_MARKS_ALONE:
        history = _history(Watch(data, None, layout), epochs, networks, states)
    _, notes = as_trainable(by_epoch[epochs[0]], len(data.names))
    return Run(data, layout.network(states[0]), None, epochs, states, history, notes=notes)


def _history(watch: Watch, epochs: Epochs, networks: list[Network], states: Floats) -> History:
    """A few checkpoints at a time. Each part begins with the last of the part before."""
    history, marks = History(), _marks(watch, networks[:1], states[:1])
    step = max(_MARKS_AT_ONCE // watch.mark_count, 1)
    for first in range(1, max(len(networks), 2), step):
        part = slice(first, first + step)
        marks = np.vstack([marks[-1:], _marks(watch, networks[part], states[part])])
        history = history.extended(watch, epochs[first - 1 : first + step], marks)
    return history


def _marks(watch: Watch, networks: list[Network], states: Floats) -> Flags:
    marks = np.zeros((len(networks), watch.mark_count), bool)
    if not networks:
        return marks
    is_on, _, answers, _ = watch.parts(marks)
    step = max(_MARKS_AT_ONCE // watch.layout.width, 1)
    for row, network in enumerate(networks):
        is_on[row] = network.codes(watch.X).T
        for first in range(0, len(watch.X), step):
            some = slice(first, first + step)
            answers[row, :, some] = watch.layout.logits(states[row], watch.X[some]) > 0
    mark_readings(states, marks, watch)
    return marks


def _as_trained(network: Network, data: Target) -> Network:
    network, _ = as_trainable(network, len(data.names))
    layout = Layout.of(network)
    require_trainable(layout.activation)
    require_integer("the number of hidden units", layout.width, 1, MOST_UNITS_FOLLOWED)
    if not data.is_listable:
        raise BadInput(f"{data.name} has too many rows to follow")
    for noun, own, wanted in (
        ("input", layout.n, data.n),
        ("output", layout.outputs, len(data.names)),
    ):
        if own != wanted:
            raise BadInput(f"the network has {counted(own, noun)}, and {data.name} has {wanted}")
    return network
