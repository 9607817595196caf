"""From a network's outputs to its answers, in doubles. The checker has the same in integers."""

import numpy as np

from cubecut.exact.geometry.arrays import Floats, Signs
from cubecut.exact.geometry.cube import Flags


def per_output(wanted: Signs, outputs: int) -> Signs:
    """One target for two outputs names the class: the second stands for 1."""
    return wanted if wanted.shape[-1] == outputs else np.concatenate([-wanted, wanted], axis=-1)


def answers(values: Floats, readout: str | None) -> Flags:
    """A column for each output."""
    if readout == "class":
        return np.asarray(values.argmax(axis=1)[:, None] == np.arange(values.shape[1]))
    return values > _threshold(readout)


def are_right(values: Floats, readout: str | None, wanted: Signs) -> Flags:
    """A column for each target. A don't-care counts as right."""
    return _agree(answers(values, readout), wanted)


def _agree(given: Flags, wanted: Signs) -> Flags:
    """Of two classes for one target, the second stands for 1."""
    return np.asarray((given[:, -wanted.shape[1] :] == (wanted > 0)) | (wanted == 0))


def scored(given: Flags, readout: str | None, wanted: Signs) -> tuple[Flags, Flags]:
    """Which `answers` are right, and which have a target. Classes give one for each row."""
    right, asked = _agree(given, wanted), wanted != 0
    if readout == "class":
        return np.asarray(right.all(axis=1))[:, None], asked.any(axis=1, keepdims=True)
    return right, asked


def gaps(values: Floats, readout: str | None) -> Floats:
    """For each row, how far an output would have to move to change an answer."""
    if readout == "class":
        return np.asarray(np.ptp(np.sort(values, axis=1)[:, -2:], axis=1))
    return np.asarray(abs(values - _threshold(readout)).min(axis=1))


def margins(values: Floats, readout: str | None, wanted: Signs) -> Floats:
    """For each row, how far its worst output is on the right side; infinite without a target."""
    wanted = per_output(wanted, values.shape[1])
    if readout == "class":
        own = np.where(wanted > 0, values, np.inf).min(axis=1)
        return np.asarray(own - np.where(wanted < 0, values, -np.inf).max(axis=1))
    each = wanted * (values - _threshold(readout))
    return np.asarray(np.where(wanted == 0, np.inf, each).min(axis=1))


def _threshold(readout: str | None) -> float:
    return 0.5 if readout == "value" else 0
