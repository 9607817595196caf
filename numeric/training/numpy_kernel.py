"""The reference back end. `numba_kernel` has the same interface, and tests hold it against this.

Its matrix products also make it the faster one for wide networks, which `leap` trains.
"""

from collections.abc import Iterable, Iterator
from itertools import repeat

import numpy as np

from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.geometry.cube import Flags
from cubecut.exact.networks.activations import ACTIVATIONS
from cubecut.numeric.training.batches import batches
from cubecut.numeric.training.layout import outputs_of, sums_of
from cubecut.numeric.training.settings import Settings
from cubecut.numeric.training.watch import Watch
from cubecut.runtime.compiled import one_thread

MOMENTUM, SMOOTHING, EPSILON = 0.9, 0.999, 1e-8
_SIGMOID = ACTIVATIONS["sigmoid"]
_ROWS_DRAWN_AT_ONCE = 1 << 16


def advance(path: Floats, marks: Flags, watch: Watch, settings: Settings, first: int) -> None:
    """From the state in `path[0]`, fill each later row with one more epoch, and mark every row."""
    descent, samples = _Descent(watch, settings, path[0]), slice(len(watch.samples))
    codes, _, answers, _ = watch.parts(marks)
    with np.errstate(all="ignore"):
        for row, batch in enumerate(descent.batches(first, first + len(path))):
            path[row] = descent.state
            values, logits = descent.forward(watch.X, codes[row])
            np.greater(logits, 0.0, out=answers[row])
            known = [each[samples] for each in values], logits[:, samples]
            descent.epoch(first + row, batch, known)
        mark_readings(path, marks, watch)


@one_thread()
def leap(state: Floats, watch: Watch, settings: Settings, first: int, last: int) -> Floats:
    """The state at epoch `last`, unwatched. On one thread, since threads would round otherwise."""
    descent = _Descent(watch, settings, state)
    with np.errstate(all="ignore"):
        for epoch, batch in enumerate(descent.batches(first, last), first):
            descent.epoch(epoch, batch, None)
    return descent.state


_Rows = np.ndarray | None  # None is all of them
_Pass = tuple[list[Floats], Floats]
"""The values of the inputs and of each hidden layer, and the logits."""


class _Descent:
    """An optimiser's state, which it changes in place."""

    def __init__(self, watch: Watch, settings: Settings, state: Floats) -> None:
        self.watch, self.settings, size = watch, settings, watch.layout.size
        self.state, self.gradient = state.copy(), np.zeros(size)
        self.parameters, self.mean, self.square = np.split(self.state, [size, 2 * size])
        self.weights, self.slopes = map(watch.layout.weights, (self.state, self.gradient))
        self.layers = watch.layout.hidden_weights(self.state)
        self.layer_slopes = watch.layout.hidden_weights(self.gradient)
        self.operation = watch.layout.operation
        self.heads = range(watch.kept_heads, watch.layout.outputs)
        self.has_gaps = not watch.samples.wanted.all()
        # What weight decay adds to the gradient, for each unit of a parameter.
        self.decay = settings.weight_decay * (watch.is_trained if watch.kept_heads else 1.0)

    def batches(self, first: int, last: int) -> Iterator[_Rows]:
        size, rows = self.settings.batch, len(self.watch.samples)
        if not size:
            yield from repeat(None, last - first)
            return
        step = max(_ROWS_DRAWN_AT_ONCE, rows) // size
        for start in range(first, last, step):
            yield from batches(rows, size, self.settings.batch_seed, start, min(start + step, last))

    def epoch(self, epoch: int, batch: _Rows, known: _Pass | None) -> None:
        """`known` is the pass of all samples."""
        X, targets = self.watch.samples.X, self.watch.targets
        if self.settings.optimizer == "sgd":
            for s in range(len(X)):
                one = slice(s, s + 1)
                self._backward(targets[:, one], *self.forward(X[one]))
                self._update(epoch)
            return
        if batch is not None:
            X, targets = X[batch], targets[:, batch]
            known = known and ([each[batch] for each in known[0]], known[1][:, batch])
        self._backward(targets, *(known or self.forward(X)))
        self._update(epoch)

    def forward(self, X: Floats, codes: Flags | None = None) -> _Pass:
        """`codes` gets a row for each unit of the first layer."""
        values = [X]
        for layer in self.layers:
            sums = sums_of(layer, values[-1])
            if codes is not None and layer is self.layers[0]:
                np.greater(sums.T, 0.0, out=codes)
            values.append(self.operation.in_training(sums))
        return values, outputs_of(self.weights, X, values[-1])

    def _backward(self, targets: Floats, values: list[Floats], logits: Floats) -> None:
        """Write the gradient of the mean loss."""
        errors = _errors(logits, targets, self.settings.loss, len(values[0]) * len(self.heads))
        if self.has_gaps:
            errors[targets == 0.5] = 0
        if self.settings.loss == "hinge":  # late in training, most rows are past the margin
            pulling = errors.any(axis=0)
            values, errors = [each[pulling] for each in values], errors[:, pulling]
        slopes, W2, first = self.slopes, self.weights.W2, self.heads[0]
        blame = errors[first][:, None] * W2[first]
        for head in self.heads:
            if head > first:
                blame += errors[head][:, None] * W2[head]
            np.matmul(errors[head], values[-1], out=slopes.W2[head])
            slopes.b2[head] = np.add.reduce(errors[head])
            if slopes.S.size:
                np.matmul(errors[head], values[0], out=slopes.S[head])
        for depth in reversed(range(len(self.layers))):
            self.operation.pull_back(blame, values[depth + 1])
            np.matmul(blame.T, values[depth], out=self.layer_slopes[depth].W)
            np.add.reduce(blame, axis=0, out=self.layer_slopes[depth].b)
            if depth:
                blame = blame @ self.layers[depth].W

    def _update(self, epoch: int) -> None:
        parameters, gradient, lr = self.parameters, self.gradient, self.settings.lr
        if self.settings.optimizer != "adam":
            if self.settings.weight_decay:
                parameters *= 1 - lr * self.decay
            gradient *= lr
            parameters -= gradient
            return
        if self.settings.weight_decay:
            gradient += self.decay * parameters
        self.mean[:] = MOMENTUM * self.mean + (1 - MOMENTUM) * gradient
        self.square[:] = SMOOTHING * self.square + (1 - SMOOTHING) * gradient**2
        spread = np.sqrt(self.square / (1 - SMOOTHING ** (epoch + 1))) + EPSILON
        parameters -= lr * (self.mean / (1 - MOMENTUM ** (epoch + 1))) / spread


def _errors(logits: Floats, targets: Floats, loss: str, count: int) -> Floats:
    """The slope of the mean of `count` losses, by each logit."""
    if loss == "hinge":
        signs = 2 * targets - 1
        return np.where(signs * logits < 1, -signs / count, 0.0)
    output = _SIGMOID.in_training(logits)
    errors: Floats = (output - targets) / count
    return errors * (2 * output * (1 - output)) if loss == "mse" else errors


def mark_readings(path: Floats, marks: Flags, watch: Watch) -> None:
    """From the codes in `marks`, fill in the threshold answers and which planes meet the box."""
    codes, votes, _, inside = watch.parts(marks)
    layout = watch.layout
    places = np.arange(layout.size, dtype=float)

    def by_epoch(parts: Iterable[Floats]) -> list[Floats]:
        return [path[:, part.astype(int)] for part in parts]

    W1, b1, W2, b2, S = by_epoch(layout.weights(places))
    for W, b in map(by_epoch, layout.hidden_weights(places)[1:]):
        codes = W @ codes + b[..., None] > 0
    sums = np.einsum("eoh,ehs->eos", W2, codes) + b2[..., None]
    votes[:] = (sums + S @ watch.X.T if S.size else sums) > 0
    inside[:] = abs(W1 @ watch.box[0] + b1) < abs(W1) @ watch.box[1]
