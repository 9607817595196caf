"""Reading a trained network exactly."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from cubecut import exact
from cubecut.exact import certify
from cubecut.exact.enumeration import solutions
from cubecut.exact.linear.units import simplest_for_split
from cubecut.exact.network import code_text, distinct_rows
from cubecut.exact.plane import padded
from cubecut.exact.solving.ledger import WIDTH
from cubecut.exact.solving.solve import tighten
from cubecut.numeric.comparison.units import Unit, describe_units
from cubecut.numeric.data import DataLike, Dataset, dataset
from cubecut.numeric.foreign import as_network
from cubecut.numeric.network import Network
from cubecut.numeric.training.history import Point, Readings
from cubecut.numeric.training.run import Run
from cubecut.proofs import Certificate
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import BadInput
from cubecut.runtime.table import Table, Tabular

MAX_COLLISIONS, MAX_COLLIDING = 100, 16
DEFAULT_TIME_LIMIT = 10.0


@dataclass(frozen=True)
class Collision:
    """Samples that share a code but not a target: up to 16 with each."""

    code: str
    ones: tuple[Point, ...]
    zeros: tuple[Point, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Inspection(Tabular):
    """A network held against its target. What needs the cube is None for points.

    `correct.sigmoid` is the network's own score; for ReLU there is no `correct.threshold`. If the
    threshold reading is right, `integer_network` has the same codes and a checked `certificate`,
    and `minimal` says whether its needed units are as few as the function's `width` (None if that
    is undecided). For up to 4 inputs, `nearest` is the closest minimal network.
    """

    network: Network
    data: Dataset
    correct: Readings
    units: tuple[Unit, ...]
    collisions: tuple[Collision, ...]
    test: Dataset | None = None
    test_correct: Readings | None = None
    test_seen: int = 0
    """How many of the test's rows are also in the target, or in the run's old task."""
    cuts: exact.Cuts | None = None
    width: exact.Bounds | None = None
    integer_network: exact.ThresholdNetwork | None = None
    certificate: Certificate | None = None
    minimal: bool | None = None
    nearest: exact.NearestSolution | None = None
    hints: tuple[str, ...] = ()
    """Another reading of an imported network that would fit the target well, and better."""

    @property
    def units_needed(self) -> int:
        return sum(unit.status == "needed" for unit in self.units)

    @property
    def solution_class(self) -> str | None:
        """The class of minimal networks that this one has reached, by its canonical form."""
        reached = self.minimal and self.nearest and not self.nearest.crossings
        return self.nearest.solution_class.name if reached and self.nearest else None

    def table(self) -> Table:
        """The units, without the columns that none of them has."""
        names = self.data.input_names

        def rounded(value: float | None, digits: int) -> float | None:
            return None if value is None else round(value, digits) + 0.0

        columns: dict[str, list[object]] = {
            "unit": [unit.number for unit in self.units],
            "status": [unit.status for unit in self.units],
            "twins": [" ".join(map(str, unit.twins)) or None for unit in self.units],
            "simplest plane (= 0)": [
                u.exact_plane and u.exact_plane.expression(names) for u in self.units
            ],
            "angle": [rounded(unit.angle_degrees, 1) for unit in self.units],
            "offset": [rounded(unit.offset, 2) for unit in self.units],
            "right without": [unit.correct_without for unit in self.units],
            "change": [unit.change for unit in self.units],
            "turned by": [rounded(unit.turned_degrees, 1) for unit in self.units],
        }
        used = {name: cells for name, cells in columns.items() if set(cells) != {None}}
        return Table(list(used), list(zip(*used.values(), strict=True)))

    def to_json(self) -> dict[str, Any]:
        test = (
            self.test
            and self.test_correct
            and {
                "samples": len(self.test),
                "seen": self.test_seen,
                "correct": asdict(self.test_correct),
            }
        )
        return self.data.summary() | {
            "activation": self.network.activation,
            "correct": asdict(self.correct),
            "test": test,
            "units": [unit.to_json() for unit in self.units],
            "cuts": self.cuts and self.cuts.to_json(),
            "collisions": list(map(asdict, self.collisions)),
            "integer_network": self.integer_network and self.integer_network.to_json(),
            "minimal": self.minimal,
            "solution_class": self.solution_class,
            "hints": list(self.hints),
            "nearest_solution": self.nearest and self.nearest.to_json(),
        }

    def __repr__(self) -> str:
        return f"Inspection({self.data.name}: {self.correct} of {len(self.data)})"


def inspect(
    model: Any,
    target: DataLike | None = None,
    *,
    activation: str | None = None,
    inputs: str | None = None,
    test: DataLike | None = None,
    solution: exact.Solution | None = None,
    time_limit: float | None = DEFAULT_TIME_LIMIT,
) -> Inspection:
    """Compare a network, or the end of a `Run`, with the exact geometry of its target.

    `model`, `activation` and `inputs` are as for `as_network`. `test` adds scores on unseen data.
    The function's width comes from `solution`, or is worked out within `time_limit` seconds.

    >>> from cubecut import exact, numeric
    >>> run = numeric.train("P23", init=exact.solve("P12").network, hidden=3, epochs=2000)
    >>> [(unit.status, unit.change, unit.exact_plane) for unit in inspect(run).units][1:]
    [('needed', 'turned', Plane([0, 1, 1], -1)), ('idle', 'kept', None)]
    """
    deadline = Deadline(time_limit)
    run = model if isinstance(model, Run) else None
    if target is None and run is None:
        raise BadInput("inspecting a network needs its target")
    # A lone checkpoint has no past.
    start = run.start if run and (run.settings or len(run.snapshots) > 1) else None
    network = as_network(model, activation=activation, inputs=inputs)
    names = run.data.input_names if run else list(getattr(model, "feature_names_in_", ()))
    data = dataset(run.data if run and target is None else target)
    data = data.ordered_like(names).in_coding(network.inputs)
    network.require_fit(data)
    network = network.in_coding(data.inputs)
    found = Inspection(
        network,
        data,
        score(network, data),
        describe_units(network, data, start),
        _collisions(network, data),
    )
    if not (run and run.settings):
        hints = _better_readings(network, data, found.correct.sigmoid or 0)
        found = replace(found, hints=tuple(hints))
    if (test := run.test if run and test is None else test) is not None:
        rows = dataset(test).ordered_like(data.input_names).in_coding(data.inputs)
        network.require_fit(rows)
        seen = rows.rows_shared_with(filter(None, [data, run.old_task if run else None]))
        found = replace(found, test=rows, test_correct=score(network, rows), test_seen=seen)
    if data.function is None:
        return found
    if solution and (solution.function != data.function or solution.restriction):
        raise BadInput(f"the solution is not the unrestricted one for {data.name}")
    return _on_cube(found, data.function, solution, deadline)


def score(network: Network, data: Dataset) -> Readings:
    """How many samples the network, and its threshold reading, get right."""
    own = int(((network.logits(data.X) > 0) == data.y).sum())
    if network.activation != "sigmoid":
        return Readings(own, None)
    return Readings(own, int((network.threshold_outputs(data.X) == data.y).sum()))


def _better_readings(network: Network, data: Dataset, correct: int) -> Iterator[str]:
    """The usual mistakes in handing a network over: the coding of the inputs, or of the target."""
    other = {"pm1": "01", "01": "pm1"}.get(data.inputs or "")
    readings = [(data, "")]
    if other:
        readings.append(
            (
                data.in_coding(other),
                f"with {'0/1' if other == '01' else '-1/+1'} inputs (--inputs {other})",
            )
        )
    scores = []
    for rows, coding in readings:
        right = int(((network.logits(rows.X) > 0) == rows.y).sum())
        scores += [
            (right, coding),
            (len(rows) - right, f"against the target's complement {coding}".strip()),
        ]
    best, how = max(scores, key=lambda pair: pair[0])
    if best > correct and best >= 0.9 * len(data):
        yield f"The network fits better {how}: {best} of {len(data)} right, against {correct}."


def _collisions(network: Network, data: Dataset) -> tuple[Collision, ...]:
    codes = network.codes(data.X)
    first, group = distinct_rows(codes)
    collisions = []
    for mixed in np.intersect1d(group[data.y], group[~data.y])[:MAX_COLLISIONS]:
        ones, zeros = (
            tuple(map(data.point, data.X[(group == mixed) & side][:MAX_COLLIDING]))
            for side in (data.y, ~data.y)
        )
        collisions.append(Collision(code_text(codes[first[mixed]]), ones, zeros))
    return tuple(collisions)


def _on_cube(
    found: Inspection,
    function: exact.BooleanFunction,
    solution: exact.Solution | None,
    deadline: Deadline,
) -> Inspection:
    planes = found.network.threshold_reading().planes
    found = replace(found, cuts=exact.count_cuts(planes, function))
    if found.correct.threshold is None:
        return found
    right = found.correct.threshold == len(found.data)
    # Either question ends the search: are there too few units, or are the needed ones fewest?
    count = found.units_needed if right else len(planes) + 1

    def decides(bounds: exact.Bounds) -> bool:
        return bounds.lower >= count or (bounds.upper is not None and bounds.upper < count)

    if solution:
        width = solution.width
    else:
        enough = (lambda bounds: bounds.settled) if function.n <= solutions.MAX_INPUTS else decides
        width = tighten(function, exact.Restriction(), deadline, [WIDTH], enough)[0].bounds(WIDTH)
    found = replace(found, width=width)
    if right:
        integers = _integer_network(found, planes, function)
        claim = certify.at_most(WIDTH, integers.width, certify.network_evidence(integers))
        certificate = certify.checked(certify.certificate(function, [claim]))
        minimal = width.lower >= count if decides(width) else None
        found = replace(found, integer_network=integers, certificate=certificate, minimal=minimal)
    if function.n <= solutions.MAX_INPUTS:
        found = replace(found, nearest=_nearest(found, function))
    return found


def _integer_network(
    found: Inspection, planes: Sequence[exact.Plane], function: exact.BooleanFunction
) -> exact.ThresholdNetwork:
    """The simplest plane for every split, and an output unit that reads only the needed ones."""
    simplest = [simplest_for_split(plane).plane for plane in planes]
    needed = [unit.number - 1 for unit in found.units if unit.status == "needed"]
    core = exact.output_unit([simplest[h] for h in needed], function).network
    assert core, "the needed units can give the threshold reading's answers"
    return exact.ThresholdNetwork(simplest, padded(core.output, needed, len(simplest)))


def _nearest(found: Inspection, function: exact.BooleanFunction) -> exact.NearestSolution:
    """A minimal network is named by its needed units, even if spare ones would make another."""
    planes = list(found.network.threshold_reading().planes)
    if found.minimal:
        idle = exact.Plane([0] * function.n, -1)
        planes = [
            p if unit.status == "needed" else idle
            for p, unit in zip(planes, found.units, strict=True)
        ]
    return exact.nearest_solution(planes, function)
