"""Losses and scores at a run's snapshots."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.networks.activations import sigmoid
from cubecut.exact.targets.target import Target
from cubecut.numeric.training.history import Epochs
from cubecut.numeric.training.settings import Settings
from cubecut.numeric.training.watch import Scoring, Watch

Scores = NDArray[np.int64]


@dataclass(frozen=True, eq=False, repr=False)
class Curves:
    """Scores count the samples at which all of a task's heads are right.

    `sigmoid` is the network's own score, whatever its activation, and `threshold` that of its units
    read as steps. Those on the old task and on the `test` rows are None without such.

    `distance[:, unit]` is how far a plane is from the centre, as a share of the distance at which
    it would leave the cube (or the box around the points). It is infinite while w = 0.
    """

    epochs: Epochs
    loss: Floats
    sigmoid: Scores
    threshold: Scores
    old_sigmoid: Scores | None
    old_threshold: Scores | None
    distance: Floats
    test: Scores | None

    @classmethod
    def of(
        cls,
        watch: Watch,
        epochs: Epochs,
        states: Floats,
        settings: Settings | None,
        test: Target | None,
    ) -> "Curves":
        layout, samples = watch.layout, watch.samples
        kind = settings.loss if settings else "bce"
        centre, half_sides = watch.box
        planes = [layout.weights(state)[:2] for state in states]
        offsets = np.array([abs(W1 @ centre + b1) for W1, b1 in planes])
        reaches = np.array([abs(W1) @ half_sides for W1, _ in planes])
        losses, own = [], []
        for state in states:
            logits = layout.logits(state, samples.X)
            losses.append(mean_loss(logits[samples.heads], watch.targets[samples.heads], kind))
            own.append(samples.right(logits > 0))

        def scores(rows: Scoring, *, as_steps: bool = False) -> Scores:
            return np.array([rows.score(layout, state, as_steps=as_steps) for state in states])

        on_test = None
        if test is not None:
            on_test = scores(Scoring.of(test.in_coding(layout.inputs), watch.kept_heads))
        return cls(
            epochs,
            np.array(losses),
            np.array(own),
            scores(samples, as_steps=True),
            scores(watch.old) if watch.old else None,
            scores(watch.old, as_steps=True) if watch.old else None,
            np.divide(offsets, reaches, out=np.full_like(offsets, np.inf), where=reaches > 1e-290),
            on_test,
        )

    def __repr__(self) -> str:
        return f"Curves({len(self.epochs)} epochs up to {self.epochs[-1]})"


def mean_loss(logits: Floats, y: NDArray[Any], kind: str) -> float:
    """A target of 1/2 asks for nothing, and adds 0 to the mean."""
    against = np.where(y > 0.5, -logits, logits)
    if kind == "mse":
        each = (sigmoid(logits) - y) ** 2
    else:
        each = np.logaddexp(0, against) if kind == "bce" else np.maximum(1 + against, 0)
    return float(np.where(y == 0.5, 0, each).sum() / each.size)


def evenly_spaced(count: int, most: int) -> np.ndarray:
    """Up to `most` indices, the first and last among them."""
    return np.unique(np.linspace(0, count - 1, min(count, most)).round().astype(int))
