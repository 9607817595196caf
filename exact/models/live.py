"""Holds our reading of a model against the model itself, which may do more than it shows."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cubecut.exact.domains import Variable
from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.geometry.cube import Flags
from cubecut.exact.models.arrays import doubles, first_line
from cubecut.exact.models.graphs.endings import Returned
from cubecut.exact.models.graphs.passes import Traced
from cubecut.exact.models.reading import Reading
from cubecut.exact.networks import readouts
from cubecut.exact.networks.activations import ACTIVATIONS
from cubecut.exact.networks.layer import joined
from cubecut.exact.networks.network import Network
from cubecut.runtime.errors import BadInput, require_integer

Forward = Callable[[Floats], Sequence[Any]]
"""From rows of the network's inputs to all that the model returns, with a row for each."""
PRECISIONS = {"float64": 2.0**-30, "float32": 2.0**-23, "float16": 2.0**-10, "bfloat16": 2.0**-7}
"""Relative errors. Libraries cut corners in activations, so doubles get more than their due."""
_TRIALS, _ALLOWANCE = (4, 64), 8
_MOST_SHOWN, _MOST_UNITS, _VALUES_AT_ONCE = 8, 1 << 18, 1 << 20


def with_model(traced: Traced, forward: Forward, at_best: str = "float64") -> Reading:
    """So that it can be run, and is refused where it differs by more than its rounding."""
    number_format = traced.reading.number_format or "float32"
    precision = max(PRECISIONS[number_format], PRECISIONS[at_best])
    require_integer("the number of units", sum(traced.reading.network.widths), 1, _MOST_UNITS)
    model = LiveModel(traced.reading.network, traced.returned, forward, precision)
    return replace(traced.reading, run=model, number_format=number_format)


def as_indices(X: Floats, tokens: Sequence[Variable]) -> Any:
    if not tokens:
        return X.astype(np.int64)
    return np.stack([X[:, token.places].argmax(axis=1) for token in tokens], axis=1)


@dataclass(frozen=True)
class LiveModel:
    network: Network
    returned: list[Returned]
    forward: Forward
    precision: float

    @np.errstate(all="ignore")
    def __call__(self, X: Floats) -> Floats:
        """Numbers that give the model's own answers, under the network's readout."""
        step = max(_VALUES_AT_ONCE // sum(self.network.widths), 16)
        parts = (X[first : first + step] for first in range(0, len(X), step))
        found = [self._answers(part, self._run(part)) for part in parts]
        if len(X) > 1:
            self._require_same_alone(X[:1])
        return np.vstack([np.zeros((0, self.network.outputs)), *found])

    def _require_same_alone(self, row: Floats) -> None:
        """The network was read from a batch, and a model may treat a single row in another way."""
        try:
            returned = self._run(row)
        except BadInput:  # it takes only batches
            return
        self._answers(row, returned)

    def _answers(self, X: Floats, returned: Sequence[Any]) -> Floats:
        logits, found = self.network(X), np.zeros((len(X), self.network.outputs))
        results = zip(self.returned, returned, strict=True)
        # Where it returns both, its decision counts, and not its scores.
        for part, result in sorted(results, key=lambda pair: pair[0].ending.decision is not None):
            theirs = _in_numbers(part, result, len(X))
            self._require_same(part, X, logits[:, part.columns], theirs)
            is_about_a_half = part.ending.decision or part.ending.function == "sigmoid"
            found[:, part.columns] = theirs - 0.5 if is_about_a_half else theirs
        return found

    def _run(self, X: Floats) -> Sequence[Any]:
        try:
            results = self.forward(X)
        except BadInput:
            raise
        except Exception as error:  # the user's code may raise anything
            raise BadInput(
                f"the model fails on rows of {X.shape[1]} numbers ({first_line(error)}), so our "
                "reading of it cannot be checked"
            ) from error
        if len(results) != len(self.returned):
            raise BadInput(f"the model returns {len(results)} arrays, and not {len(self.returned)}")
        return results

    def _require_same(self, part: Returned, X: Floats, logits: Floats, theirs: Floats) -> None:
        """Most rows agree closely. The others get a few trials of rounding, and then many."""
        ours = _ended(part, logits)
        usual = abs(ours) + np.median(abs(ours), axis=0)
        close = 0 if part.ending.decision else _ALLOWANCE * self.precision * usual
        is_odd = ~(abs(theirs - ours) <= close) & ~np.isnan(ours)
        rows = np.flatnonzero(is_odd.any(axis=1))
        for trials in _TRIALS:
            if len(rows):
                rows = rows[~self._is_rounding(part, X[rows], logits[rows], theirs[rows], trials)]
        for row in rows[:1]:
            column = int(np.nan_to_num(abs(theirs[row] - ours[row]), nan=np.inf).argmax())
            raise BadInput(
                f"the model gives {theirs[row, column]:.6g} at {place(X[row])}, where our reading "
                f"of it gives {ours[row, column]:.6g}. Rounding does not explain that, so nothing "
                "can be said of it"
            )

    def _is_rounding(
        self, part: Returned, X: Floats, logits: Floats, theirs: Floats, trials: int
    ) -> Flags:
        ending = part.ending
        ours = logits if ending.decision else _ended(part, logits)
        spread = np.zeros_like(ours)
        for shaken in _shaken(self.network, X, self.precision, trials):
            own = shaken[:, part.columns]
            moved = abs((own if ending.decision else _ended(part, own)) - ours)
            spread = np.maximum(spread, np.nan_to_num(moved, nan=np.inf))
        # Rounding leaves a fixed error at the flat ends of a sigmoid or a softmax.
        floor = self.precision * (abs(ours) + (ending.function != "linear"))
        allowed = _ALLOWANCE * (spread + floor)
        if not ending.decision:
            return np.asarray(((abs(theirs - ours) <= allowed) | np.isnan(ours)).all(axis=1))
        if ending.decision == "threshold" or ending.is_pair:
            return np.asarray(((theirs == (ours > 0)) | (abs(ours) <= allowed)).all(axis=1))
        favoured = _scores(ending.function, ours + np.where(theirs == 1, allowed, -allowed))
        favoured += theirs * _ALLOWANCE * self.precision * (ending.function != "linear")
        return np.asarray((theirs * (favoured == favoured.max(axis=1)[:, None])).any(axis=1))


def _in_numbers(part: Returned, result: Any, rows: int) -> Floats:
    """A column for each of the network's outputs. A label is 1 in its own, and 0 in the others."""
    ending = part.ending
    width = 2 if ending.is_pair else ending.logits.width
    if ending.labels and not ending.decision:
        tables: Sequence[Mapping[object, float]] = np.ravel(result).tolist()
        result = [[table[label] for label in ending.labels] for table in tables]
    elif ending.decision == "largest":
        given = np.array(result.tolist(), object).reshape(-1, 1)
        result = given == np.array(ending.labels or range(width), object)
        if not result.any(axis=1).all():
            raise BadInput("the model gives a label that is not among those that were read")
    numbers = doubles(result, "its output")
    if numbers.size != rows * width or (rows > 1 and len(numbers) != rows):
        raise BadInput(
            f"the model gives shape {numbers.shape} for {rows} rows, where our reading of it "
            f"gives {(rows, width)}"
        )
    return numbers.reshape(rows, width)[:, -ending.logits.width :]


def _ended(part: Returned, logits: Floats) -> Floats:
    ending = part.ending
    if ending.decision is None:
        return _scores(ending.function, logits)
    is_among_classes = ending.decision == "largest" and not ending.is_pair
    return readouts.answers(logits, "class" if is_among_classes else "logit").astype(float)


def _scores(function: str, logits: Floats) -> Floats:
    from scipy.special import log_softmax

    if function == "log_softmax":
        return np.asarray(log_softmax(logits, 1))
    return ACTIVATIONS[function](logits)


def place(x: Floats) -> str:
    shown = ", ".join(f"{value:g}" for value in x[:_MOST_SHOWN])
    return f"({shown}, ..)" if len(x) > _MOST_SHOWN else f"({shown})"


def _shaken(network: Network, X: Floats, precision: float, trials: int) -> Iterator[Floats]:
    """The outputs, with errors as large as rounding makes them. Short floats add up in singles.

    A step may go either way where its sum is within the largest such error of 0.
    """
    rng = np.random.default_rng(0)
    for _ in range(trials):
        values = [X]
        for layer in network.layers:
            x, W = joined(values, layer.sources), layer.weights
            z = layer.sums(x)
            constants = layer.folding.constants if layer.folding else layer.biases
            error = precision * np.sqrt(x**2 @ W.T**2 + constants**2 + z**2)
            error += min(precision, PRECISIONS["float32"]) * (abs(x) @ abs(W.T))
            if layer.products is not None:
                error += precision * abs(x[:, layer.products].prod(axis=3)).sum(axis=2)
            noise = rng.normal(size=z.shape)
            if layer.operation.jumps:
                noise = 4 * np.where(z == 0, np.sign(noise), -np.sign(z)) * (abs(noise) > 0.2)
            own = layer.operation(z + error * noise)
            if layer.operation.is_smooth:  # a library's curve has an error of its own
                own = own + precision * (1 + abs(own)) * rng.normal(size=z.shape)
            values.append(own)
        yield values[-1]
