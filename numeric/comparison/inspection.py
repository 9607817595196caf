"""Reading a trained network exactly."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from cubecut import exact
from cubecut.exact.api.geometry import output_unit_for
from cubecut.exact.api.solution_classes import nearest_view
from cubecut.exact.bounds import certify
from cubecut.exact.bounds.quantities import WIDTH
from cubecut.exact.enumeration import solutions
from cubecut.exact.enumeration.nearest import nearest_to
from cubecut.exact.linear.units import simplest_for_table
from cubecut.exact.model.cube import Flags
from cubecut.exact.model.cuts import cuts_of
from cubecut.exact.model.network import code_text, distinct_rows
from cubecut.exact.model.plane import padded
from cubecut.exact.networks.reading import reading_of
from cubecut.exact.networks.targets import Target
from cubecut.exact.proving.circuits import Circuit
from cubecut.exact.proving.prover import Proof
from cubecut.exact.solving.solve import solve_target
from cubecut.numeric.comparison.answers import THRESHOLD_READING
from cubecut.numeric.comparison.audit import Audit, Score, Subject, audit
from cubecut.numeric.comparison.units import Unit, describe_units, outline_units, with_exact_plane
from cubecut.numeric.model.data import Dataset, Floats
from cubecut.numeric.model.network import Network
from cubecut.numeric.runs.run import LayeredRun, Run
from cubecut.numeric.training.history import Point, Readings
from cubecut.proofs import Certificate
from cubecut.proofs.checker.networks.architecture import PLAIN
from cubecut.runtime.compiled import one_thread
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import BadInput, GaveUp, counted
from cubecut.runtime.latex import formula
from cubecut.runtime.table import Table, Tabular

MAX_COLLISIONS, MAX_COLLIDING = 100, 16
AUDIT_SHARE = 0.4
_ALWAYS_IN_FULL, _SAMPLE_UNITS_PER_SECOND = 1 << 23, 1 << 20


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
    is undecided). For up to 4 inputs, `nearest` is the closest minimal network. `audit` is about
    the network as it was stored; `proof`, `circuit` and `outputs` come from there.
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
    undecided: tuple[str, ...] = ()
    """What the time limit left open."""
    audit: Audit | None = None
    needed_network: exact.ThresholdNetwork | None = None
    """The needed units of `integer_network` alone, with a `needed_certificate` of their own."""
    needed_certificate: Certificate | None = None
    statements: Mapping[int, str] = field(default_factory=dict)
    """What the checker has verified of each of the two networks, by its width."""

    @property
    def proof(self) -> Proof | None:
        return self.audit.proof if self.audit else None

    @property
    def circuit(self) -> Circuit | None:
        return self.audit.circuit if self.audit else None

    @property
    def outputs(self) -> tuple[Score, ...]:
        return self.audit.outputs if self.audit else ()

    @property
    def units_needed(self) -> int:
        return sum(unit.status == "needed" for unit in self.units)

    @property
    def solution_class(self) -> str | None:
        """The class of minimal networks that this one has reached, by its canonical form."""
        reached = self.minimal and self.nearest and not self.nearest.crossings
        return self.nearest.solution_class.name if reached and self.nearest else None

    @property
    def scores(self) -> Iterator[str]:
        """In sentences."""
        data, correct = self.data, self.correct
        total = counted(len(data), data.noun)
        if data.function is not None and data.function.dont_care:
            total = f"the {total} that it was given"
        own = f"network is right at {correct.sigmoid} of {total}"
        if correct.threshold is None:
            yield f"The ReLU {own}."
        else:
            yield f"The sigmoid {own}, and its {THRESHOLD_READING} at {correct.threshold}."
        yield from self.scores_elsewhere

    @property
    def scores_elsewhere(self) -> Iterator[str]:
        """On other rows than those of `data`, and in another reading."""
        if self.audit and (own := self.audit.on_rows) and own.of != len(self.data):
            yield f"Of its {own.of} training rows, it gets {own.correct} right."
        if self.test and (correct := self.test_correct):
            kind = "test" if self.test_seen else "unseen"
            seen = f" ({self.test_seen} of them are not unseen)" * bool(self.test_seen)
            steps = f", and {correct.threshold} as steps" * (correct.threshold is not None)
            yield (
                f"Of {counted(len(self.test), f'{kind} {self.data.noun}')}{seen}, it gets "
                f"{correct.sigmoid} right{steps}."
            )
        yield from self.hints

    def table(self) -> Table:
        """The units, without the columns that none of them has."""
        names = self.data.input_names
        open_status = None if self.correct.threshold is None else "undecided"

        marks = {True: "yes", False: "no", None: None}

        def rounded(value: float | None, digits: int) -> float | None:
            return None if value is None else round(value, digits) + 0.0

        columns: dict[str, list[object]] = {
            "unit": [unit.number for unit in self.units],
            "in circuit": [
                self.audit and marks[self.audit.is_in_circuit(1, unit.number)]
                for unit in self.units
            ],
            "as a step": [unit.status or open_status for unit in self.units],
            "twins": [" ".join(map(str, unit.twins)) or None for unit in self.units],
            "simplest plane (= 0)": [
                u.exact_plane and formula(u.exact_plane.expression, names) for u in self.units
            ],
            "angle": [rounded(unit.angle_degrees, 1) for unit in self.units],
            "offset": [rounded(unit.offset, 2) for unit in self.units],
            "right without": [unit.correct_without for unit in self.units],
            "change": [unit.change for unit in self.units],
            "turned by": [rounded(unit.turned_degrees, 1) for unit in self.units],
        }
        rest = [*map(str, self.audit.answers), *self.audit.details] if self.audit else []
        return Table.of_columns(columns, "\n".join([*self.scores, *rest]))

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
            **(self.audit.verdict_json() if self.audit else {}),
            "activation": self.network.activation,
            "correct": asdict(self.correct),
            "test": test,
            "units": [unit.to_json() for unit in self.units],
            "cuts": self.cuts and self.cuts.to_json(),
            "collisions": list(map(asdict, self.collisions)),
            "integer_network": self.integer_network and self.integer_network.to_json(),
            "needed_network": self.needed_network and self.needed_network.to_json(),
            "minimal": self.minimal,
            "solution_class": self.solution_class,
            "hints": list(self.hints),
            "undecided": list(self.undecided),
            "nearest_solution": self.nearest and self.nearest.to_json(),
        }

    def __repr__(self) -> str:
        return f"Inspection({self.data.name}: {self.correct} of {len(self.data)})"


def inspect_run(
    run: Run,
    test: Dataset | None,
    solution: exact.Solution | None,
    deadline: Deadline,
    audited: Audit | None = None,
) -> Inspection:
    """`audited` is for a network that was stored in another form than the run's."""
    if audited is None:
        audited = audit(subject_of(run), deadline.within(AUDIT_SHARE * deadline.seconds_left))
    return inspect_network(run.final, run.data, run, test, solution, deadline, audited)


def subject_of(run: Run | LayeredRun, epoch: int | None = None) -> Subject:
    """Its last network, or that at `epoch`, against all that its heads are to answer."""
    task, network = run.all_heads, run.final if epoch is None else run.network_at(epoch)
    layered = network.layered if isinstance(network, Network) else network
    reading = replace(reading_of(layered, task.n, len(task.names), task.coding), assumed={})
    subject = Subject(reading, task, is_imported=not run.settings)
    if isinstance(run, Run) or run.watch.kept_heads:
        return subject
    is_part = run.sampled_from or not task.same_samples(run.data)
    return replace(subject, rows=run.data if is_part else None, test=run.test)


def inspect_network(
    network: Network,
    data: Dataset,
    run: Run | None,
    test: Dataset | None,
    solution: exact.Solution | None,
    deadline: Deadline,
    audited: Audit,
) -> Inspection:
    """`run` is the one that the network comes from, if any."""
    data = network.aligned(data)
    network = network.in_coding(data.inputs)
    # A lone checkpoint has no past.
    start = run.start if run and (run.settings or len(run.snapshots) > 1) else None
    affordable = max(_ALWAYS_IN_FULL, _SAMPLE_UNITS_PER_SECOND * deadline.seconds_left)
    is_outline = data.function is not None and len(data) * network.width > affordable
    if is_outline:
        units, collisions = outline_units(network, data, start), tuple[Collision, ...]()
    else:
        units = describe_units(network, data, start, deadline.within(0.7 * deadline.seconds_left))
        collisions = _collisions(network, data)
    correct = score(network, data, audited)
    found = Inspection(
        network, data, correct, units, collisions, hints=audited.hints, audit=audited
    )
    if found.correct.threshold is not None and (left := sum(not unit.status for unit in units)):
        found = _left_open(found, f"whether {left} of the units are needed")
    if (test := run.test if run and test is None else test) is not None:
        rows = network.aligned(test.ordered_like(data.input_names))
        seen = rows.rows_shared_with(filter(None, [data, run.old_task if run else None]))
        found = replace(found, test=rows, test_correct=score(network, rows), test_seen=seen)
    if data.function is None:
        return found
    if solution and (solution.function != data.function or solution.restriction):
        raise BadInput(f"the solution is not the unrestricted one for {data.name}")
    if is_outline:
        cuts = cuts_of(network.threshold_reading().planes, data.function)
        found = replace(found, cuts=cuts, width=solution.width if solution else None)
        return _left_open(found, "their simplest planes")
    return _on_cube(found, data.function, solution, deadline)


def _left_open(found: Inspection, what: str) -> Inspection:
    return replace(found, undecided=(*found.undecided, what))


@one_thread()
def score(network: Network, data: Dataset, audited: Audit | None = None) -> Readings:
    """How many samples the network, and its threshold reading, get right."""

    def right(answers: Callable[[Floats], Flags]) -> int:
        step = (1 << 15) // network.width
        parts = (slice(first, first + step) for first in range(0, len(data), step))
        return sum(int((answers(data.X[part]) == data.y[part]).sum()) for part in parts)

    if audited and audited.basis != "sampled" and audited.score.of == len(data):
        own = audited.score.correct
    else:
        own = right(lambda X: network.logits(X) > 0)
    is_sigmoid = network.activation == "sigmoid"
    return Readings(own, right(network.threshold_outputs) if is_sigmoid else None)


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
    found = _with_exact_planes(replace(found, cuts=cuts_of(planes, function)), planes, deadline)
    if found.correct.threshold is None:
        return found
    right = found.correct.threshold == len(found.data)
    if right:
        try:
            found = _with_integer_networks(found, planes, function, deadline)
        except GaveUp:
            found = _left_open(found, "an integer network with the same codes")
    # Either question ends the search: are there too few units, or are the needed ones fewest?
    knows_needs = right and all(unit.status for unit in found.units)
    count = found.units_needed if knows_needs else len(planes) + 1

    def decides(bounds: exact.Bounds) -> bool:
        return bounds.lower >= count or (bounds.upper is not None and bounds.upper < count)

    is_small = function.n <= solutions.MAX_INPUTS
    if solution:
        width = solution.width
    else:
        enough = (lambda bounds: bounds.settled) if is_small else decides
        width = solve_target(
            Target.of(function),
            PLAIN,
            exact.Restriction(),
            deadline,
            enough=enough,
            quantities=[WIDTH],
        ).width
    minimal = width.lower >= count if knows_needs and decides(width) else None
    found = replace(found, width=width, minimal=minimal)
    try:
        return replace(found, nearest=_nearest(found, function, deadline)) if is_small else found
    except GaveUp:
        return _left_open(found, "the nearest minimal network")


def _with_exact_planes(
    found: Inspection, planes: Sequence[exact.Plane], deadline: Deadline
) -> Inspection:
    units = list(found.units)
    for h, plane in enumerate(planes):
        try:
            units[h] = with_exact_plane(units[h], plane, deadline)
        except GaveUp:
            found = _left_open(found, f"the simplest planes from unit {h + 1} on")
            break
    return replace(found, units=tuple(units))


def _with_integer_networks(
    found: Inspection,
    planes: Sequence[exact.Plane],
    function: exact.BooleanFunction,
    deadline: Deadline,
) -> Inspection:
    """The simplest plane for every split, and an output unit that reads no spare ones."""
    simplest = [simplest_for_table(function.n, plane.split, deadline).plane for plane in planes]
    kept = [unit.number - 1 for unit in found.units if unit.status in ("needed", None)]
    core = output_unit_for([simplest[h] for h in kept], function, deadline).network
    assert core, "these units can give the threshold reading's answers"
    whole = exact.ThresholdNetwork(simplest, padded(core.output, kept, len(simplest)))
    statements = {}

    def certified(network: exact.ThresholdNetwork) -> Certificate:
        claim = certify.at_most(
            WIDTH, network.width, certify.network_evidence(network.planes, network.output)
        )
        verifier = certify.Verifier(certify.certificate(function, []))
        verifier.accept(claim, deadline)
        statements[network.width] = verifier.statement
        return certify.certificate(function, [claim])

    found = replace(found, integer_network=whole, certificate=certified(whole))
    if all(unit.status for unit in found.units):
        own = found.certificate if core.width == whole.width else certified(core)
        found = replace(found, needed_network=core, needed_certificate=own)
    return replace(found, statements=statements)


def _nearest(
    found: Inspection, function: exact.BooleanFunction, deadline: Deadline
) -> exact.NearestSolution:
    """A minimal network is named by its needed units, even if spare ones would make another."""
    planes = list(found.network.threshold_reading().planes)
    if found.minimal:
        idle = exact.Plane([0] * function.n, -1)
        planes = [
            p if unit.status == "needed" else idle
            for p, unit in zip(planes, found.units, strict=True)
        ]
    return nearest_view(nearest_to(planes, function, deadline))
