"""What the hidden layers do to points. Hidden space is that of the last one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cubecut import exact
from cubecut.exact import Network
from cubecut.exact.geometry.arrangement import arrangement_of
from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.geometry.cube import Flags, default_names
from cubecut.exact.geometry.hidden_layer import code_text
from cubecut.exact.networks.activations import sigmoid
from cubecut.runtime.errors import BadInput, require_integer
from cubecut.runtime.latex import formula
from cubecut.runtime.table import Table, Tabular


@dataclass(frozen=True, eq=False, repr=False)
class HiddenValues(Tabular):
    """For each row of `X`: its `hidden` values, its output, and its code in the first layer.

    An output lies between 0 and 1. If the network has several, `outputs` has a column for each.
    """

    X: Floats
    hidden: Floats
    outputs: Floats
    codes: Flags

    def table(self) -> Table:
        units = [f"h{unit}" for unit in range(1, self.hidden.shape[1] + 1)]
        numbers = np.column_stack([self.X, self.hidden, self.outputs]).tolist()
        rows = [(*row, code_text(code)) for row, code in zip(numbers, self.codes, strict=True)]
        symbols = map(formula, [*default_names(self.X.shape[1]), *units])
        outputs = ["output"]
        if self.outputs.ndim > 1:
            outputs = [f"output {number}" for number in range(1, self.outputs.shape[1] + 1)]
        return Table([*symbols, *outputs, "code"], rows)

    def __repr__(self) -> str:
        return f"HiddenValues({len(self.X)} inputs, {self.hidden.shape[1]} units)"


def values_of(network: Network, X: Floats) -> HiddenValues:
    from scipy.special import softmax

    logits = network.with_logits()
    outputs = sigmoid(logits(X)) if logits else softmax(network(X), axis=1)
    outputs = outputs[:, 0] if outputs.shape[1] == 1 else outputs
    return HiddenValues(X, network.hidden(X), outputs, network.codes(X))


def votes_of(network: Network) -> Floats | None:
    """The weight of each hidden unit in the logit, if there is one hidden layer and one answer."""
    logits = network.with_logits()
    if logits is None or logits.outputs > 1 or not network.has_one_hidden_layer:
        return None
    last = logits.layers[-1]
    return np.asarray(last.weights[0, logits.columns(last)[1]])


@dataclass(frozen=True)
class UnitLine:
    """A unit's plane lies `distance` from the origin along its normal, and it `votes` for a target.

    With two inputs, `direction_degrees` is the normal's angle from the first axis. A unit with
    w = 0 has neither, and one with output weight 0 does not vote. Nor has a unit an output weight
    where there are several answers or hidden layers.
    """

    unit: int
    w: tuple[float, ...]
    b: float
    direction_degrees: float | None
    distance: float | None
    output_weight: float | None
    votes: int | None


@dataclass(frozen=True, repr=False)
class UnitLines(Tabular):
    units: tuple[UnitLine, ...]

    def table(self) -> Table:
        units = self.units
        columns: dict[str, Sequence[object]] = {
            "unit": [unit.unit for unit in units],
            formula("w"): [formula(", ".join(f"{w:+.3f}" for w in u.w[:8])) for u in units],
            formula("b"): [unit.b for unit in units],
            "faces (deg)": [unit.direction_degrees for unit in units],
            "distance": [unit.distance for unit in units],
            "output weight": [unit.output_weight for unit in units],
            "votes for": [unit.votes for unit in units],
        }
        return Table(list(columns), list(zip(*columns.values(), strict=True)))

    def __repr__(self) -> str:
        return f"UnitLines({len(self.units)} units)"


def lines_of(network: Network) -> UnitLines:
    """Those of the first layer."""
    first, votes, lines = network.layers[0], votes_of(network), []
    weights = [None] * first.width if votes is None else votes.tolist()
    units = zip(first.weights.tolist(), first.biases.tolist(), weights, strict=True)
    for unit, (w, b, vote) in enumerate(units, 1):
        length = math.hypot(*w)
        direction = math.degrees(math.atan2(w[1], w[0])) if length and len(w) == 2 else None
        distance = 0.0 - b / length if length else None
        lines.append(
            UnitLine(unit, tuple(w), b, direction, distance, vote, int(vote > 0) if vote else None)
        )
    return UnitLines(tuple(lines))


@dataclass(frozen=True, eq=False, repr=False)
class ProbeDistances(Tabular):
    """Euclidean distances from a probe to each row of `X`, before and after the hidden layer."""

    probe: HiddenValues
    X: Floats
    input_distance: Floats
    hidden_distance: Floats
    rows: NDArray[np.intp]
    """Where these rows stood in the X that was given."""

    def nearest(self, count: int = 5) -> "ProbeDistances":
        """The probe's nearest neighbours in hidden space, nearest first."""
        order = np.argsort(self.hidden_distance, kind="stable")[
            : require_integer("count", count, 0)
        ]
        columns = (self.X, self.input_distance, self.hidden_distance, self.rows)
        return ProbeDistances(self.probe, *(column[order] for column in columns))  # type: ignore[arg-type]

    def table(self) -> Table:
        rows = np.column_stack([self.X, self.input_distance, self.hidden_distance]).tolist()
        symbols = map(formula, default_names(self.X.shape[1]))
        return Table([*symbols, "input distance", "hidden distance"], rows)

    def to_json(self) -> dict[str, Any]:
        probe = self.probe
        keys = ("point", "input_distance", "hidden_distance")
        rows = zip(
            self.X.tolist(),
            self.input_distance.tolist(),
            self.hidden_distance.tolist(),
            strict=True,
        )
        return {
            "x": probe.X[0].tolist(),
            "hidden": probe.hidden[0].tolist(),
            "output": probe.outputs[0].tolist(),
            "nearest": [dict(zip(keys, row, strict=True)) for row in rows],
        }

    def __repr__(self) -> str:
        return f"ProbeDistances(from {self.probe.X[0].tolist()} to {len(self.X)} points)"


def distances_from(network: Network, probe: Floats, X: Floats) -> ProbeDistances:
    if len(probe) != 1:
        raise BadInput(f"the probe is one point, not {len(probe)}")
    centre = values_of(network, probe)
    as_inputs = np.linalg.norm(X - probe, axis=1)
    as_hidden = np.linalg.norm(network.hidden(X) - centre.hidden, axis=1)
    return ProbeDistances(centre, X, as_inputs, as_hidden, np.arange(len(X)))


@dataclass(frozen=True, repr=False)
class Margins(Tabular):
    """At each epoch: the margin in hidden space (None if inseparable), and the network's score."""

    epochs: tuple[int, ...]
    margins: tuple[float | None, ...]
    correct: tuple[int, ...]
    undecided: tuple[int, ...] = ()
    """The epochs that the time limit left open."""

    def table(self) -> Table:
        return Table(
            ["epoch", "margin", "correct"],
            list(zip(self.epochs, self.margins, self.correct, strict=True)),
        )

    def __repr__(self) -> str:
        return f"Margins({len(self.epochs)} epochs)"


def cells_of(network: Network, window: ArrayLike | None) -> exact.Arrangement:
    if not network.has_threshold_reading:
        raise BadInput(
            f"a {network.kind} network has no threshold reading, and so no decision polygon"
        )
    logits = network.threshold_reading().with_logits()
    if logits is None or votes_of(network) is None or network.has_shortcuts:
        raise BadInput("cells are for one output over one hidden layer, without shortcuts")
    if network.n != 2:
        raise BadInput(f"cells are worked out for 2 inputs, and the network has {network.n}")
    (output,) = logits.layers[-1].planes
    frame = None if window is None else np.asarray(window).tolist()
    return arrangement_of(logits.planes, output, frame)
