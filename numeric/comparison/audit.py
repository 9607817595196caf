"""Any network against its target: its scores, whether it is right everywhere, and its circuit."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from cubecut.exact import Bounds, LayeredNetwork, Minimum, Restriction
from cubecut.exact.api.minima_views import minimum_view
from cubecut.exact.networks import readouts
from cubecut.exact.networks.reading import Reading, require_one_class_each
from cubecut.exact.networks.targets import Signs, Target
from cubecut.exact.proving.circuits import Circuit, CircuitUnit, described, find_circuit
from cubecut.exact.proving.prover import Proof, Prover
from cubecut.exact.proving.scores import tally
from cubecut.exact.solving.solve import excess, solve_target
from cubecut.numeric.comparison.answers import (
    MOST_INPUTS_SPELLED,
    Answer,
    Sentence,
    against_minimum,
    is_it_right,
    what_it_needs,
)
from cubecut.numeric.comparison.hints import better_readings
from cubecut.numeric.model.data import Floats, coded
from cubecut.numeric.model.task import Task
from cubecut.proofs.checker.networks.architecture import UNITS, Architecture
from cubecut.runtime.compiled import one_thread
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import BadInput, listed
from cubecut.runtime.latex import formula
from cubecut.runtime.table import Table, Tabular

_MINIMUM_SHARE = 0.2


@dataclass(frozen=True)
class Score:
    name: str
    correct: int
    of: int


@dataclass(frozen=True, eq=False, repr=False)
class Audit(Tabular):
    """`network` is the one that all of this is about, with its coding and readout settled.

    `outputs` has a score for each answer, and `score` counts where all are right at once. Their
    `basis` is ``listed`` (every input with a target), ``proved`` (as many, by the proof),
    ``sampled`` (random corners) or ``rows`` (points, which have no proof). There is a `circuit`
    only if the `proof` holds. `units` are all hidden units if they are few, else the circuit's.
    """

    network: LayeredNetwork
    task: Task
    outputs: tuple[Score, ...]
    score: Score
    basis: str
    proof: Proof | None = None
    circuit: Circuit | None = None
    units: tuple[CircuitUnit, ...] = ()
    on_rows: Score | None = None
    on_test: Score | None = None
    assumed: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    hints: tuple[str, ...] = ()
    """Another reading of the network that would fit the target well, and far better."""
    minimum: Minimum | None = None
    """For the network's own architecture, where `solve` knows that."""

    @property
    def fewest(self) -> Bounds | None:
        """The bounds of `minimum`, where the circuit may give a better upper one."""
        if self.minimum is None:
            return None
        uppers = [self.minimum.width.upper, None if self.circuit is None else len(self.circuit)]
        known = [upper for upper in uppers if upper is not None]
        return Bounds(self.minimum.width.lower, min(known, default=None))

    def is_in_circuit(self, layer: int, unit: int) -> bool | None:
        if self.circuit is None:
            return None
        return any((each.layer, each.unit) == (layer, unit) for each in self.circuit.units)

    def table(self) -> Table:
        names = self.task.input_names
        planes = [unit.exact_plane or unit.main_plane for unit in self.units]
        marks = {True: "yes", False: "no", None: None}
        columns: dict[str, Sequence[object]] = {
            "layer": [unit.layer for unit in self.units],
            "unit": [unit.unit for unit in self.units],
            "in circuit": [marks[self.is_in_circuit(u.layer, u.unit)] for u in self.units],
            "reads": [
                formula(", ".join, [names[j - 1] for j in u.reads or ()]) or None
                for u in self.units
            ],
            "simplest plane (= 0)": [p and formula(p.expression, names) for p in planes],
            "of": [
                "its split" if u.exact_plane else u.main_plane and "its main inputs"
                for u in self.units
            ],
            "angle": [u.angle_degrees and round(u.angle_degrees, 1) for u in self.units],
        }
        return Table.of_columns(
            columns, "\n".join([*self.scores, *map(str, self.answers), *self.details])
        )

    @property
    def scores(self) -> Iterator[str]:
        """In sentences. Where a proof stands for the count, the `answers` give it."""
        if self.basis != "proved":
            noun = {"sampled": "sampled inputs", "rows": "points"}.get(self.basis, "inputs")
            if self.task.target and not self.task.target.is_complete:
                noun += " that have a target"
            each = " in all its outputs" * (len(self.outputs) > 1)
            yield (
                f"The {self.network} network is right{each} at {self.score.correct} of "
                f"{self.score.of} {noun}."
            )
        for score, rows in ((self.on_rows, "training rows"), (self.on_test, "test rows")):
            if score:
                yield f"Of its {score.of} {rows}, it gets {score.correct} right."
        yield from self.hints

    @property
    def answers(self) -> list[Answer]:
        """Is it right on every input, what does it need, and is that the minimum?"""
        found = [
            is_it_right(self.network, self.task.target, self.proof),
            what_it_needs(self.network, self.proof, self.circuit, self.fewest),
        ]
        target, has = self.task.target, len(self.network.hidden_units)
        if not (target and (has or self.minimum)):
            return found
        needs = None if self.circuit is None else len(self.circuit)
        if self.minimum:
            same = ", which do what tanh units do" * (self.network.activations == ["tanh"])
            kind, width = (
                f"its architecture ({self.minimum.architecture}{same})",
                self.minimum.width,
            )
            verdict, said = against_minimum(has, needs, width, kind, self.minimum.certificate)
        else:
            reason = excess(target) or "solve can seek it"
            if not architecture_for(self.network):
                reason = "it is sought for one hidden layer of steps, ReLUs or sigmoids"
            verdict = "No, its circuit is smaller." * (needs is not None and needs < has)
            said = [Sentence(f"The minimum is not known: {reason}.")]
        return [*found, Answer("Is that the minimum?", verdict, tuple(said))]

    @property
    def details(self) -> Iterator[str]:
        """What the `answers` leave out."""
        if self.proof is not None and self.proof.counterexample:
            if self.network.n > MOST_INPUTS_SPELLED:
                yield f"It is wrong at {self.proof.place(self.network)}."
        elif self.proof and self.proof.margin:
            yield (
                "Its margin (how far every output stays on its right side) is at least "
                f"{self.proof.margin_text}."
            )
        if self.circuit is not None:
            names = [self.task.input_names[j - 1] for j in self.circuit.support]
            yield f"The target depends on {listed(names) if names else 'no input'}."

    def to_json(self) -> dict[str, Any]:
        return self.task.to_json() | {
            "samples": self.score.of,
            "inputs": self.network.inputs,
            "activation": "/".join(self.network.activations) or "linear",
            "correct": {"sigmoid": self.score.correct, "threshold": None},
            "units": [
                unit.to_json()
                | {"status": None, "in_circuit": self.is_in_circuit(unit.layer, unit.unit)}
                for unit in self.units
            ],
            "test": self.on_test
            and {
                "samples": self.on_test.of,
                "correct": {"sigmoid": self.on_test.correct, "threshold": None},
            },
            **self.verdict_json(),
        }

    def verdict_json(self) -> dict[str, Any]:
        return {
            "widths": self.network.widths,
            "readout": self.network.readout,
            "outputs": list(map(asdict, self.outputs)),
            "basis": self.basis,
            "rows": self.on_rows and asdict(self.on_rows),
            "proof": None if self.proof is None else self.proof.to_json(),
            "circuit": self.circuit and self.circuit.to_json(),
            "minimum": self._minimum_json(),
            "assumed": dict(self.assumed),
            "hints": list(self.hints),
        }

    def _minimum_json(self) -> dict[str, Any] | None:
        if not (self.minimum and self.fewest):
            return None
        about = self.minimum.architecture.to_json() | {"statement": self.minimum.statement}
        return self.fewest.to_json() | about

    def __repr__(self) -> str:
        verdict = "" if self.proof is None else f", {self.proof.verdict}"
        return f"Audit({self.network}: {self.score.correct} of {self.score.of}{verdict})"


@dataclass(frozen=True)
class Subject:
    """A network with all that it is held against. One that was trained here leaves no doubts."""

    reading: Reading
    task: Task
    rows: Task | None = None
    test: Task | None = None
    notes: tuple[str, ...] = ()
    is_imported: bool = True


@one_thread()
def audit(subject: Subject, deadline: Deadline) -> Audit:
    reading, task = subject.reading, subject.task
    network = reading.network
    on_rows, on_test = (
        _on_points(network, rows, like=task)[0].score if rows else None
        for rows in (subject.rows, subject.test)
    )
    if task.target:
        found, X, wanted = _on_cube(network, task, task.target, deadline)
    else:
        found, X, wanted = _on_points(network, task, like=task)
    has_doubts = subject.is_imported and found.score.correct < found.score.of
    is_all = found.basis != "sampled" and len(X) == found.score.of
    return replace(
        found,
        on_rows=on_rows,
        on_test=on_test,
        assumed=reading.assumed,
        notes=(*reading.notes, *subject.notes),
        hints=tuple(better_readings(reading, X, wanted, is_all)) if has_doubts else (),
    )


def architecture_for(network: LayeredNetwork) -> Architecture | None:
    """None unless `solve` has a minimum for it.

    Tanh units are sigmoids in another scale, and two classes or a value come down to a logit.
    """
    hidden, *others = network.layers
    activation = "sigmoid" if hidden.activation == "tanh" else hidden.activation
    has_classes = network.readout == "class" and network.outputs > 2
    if len(others) != 1 or activation not in UNITS or has_classes:
        return None
    return Architecture(activation, 0 in others[0].sources)


def with_minimum(found: Audit, deadline: Deadline) -> Audit:
    """It gets a small share of the time that is left, since `solve` can be asked for more."""
    target, architecture = found.task.target, architecture_for(found.network)
    if not (target and architecture) or excess(target):
        return found

    def enough(bounds: Bounds) -> bool:
        return bounds.settled or (found.circuit is not None and bounds.lower >= len(found.circuit))

    share = deadline.within(_MINIMUM_SHARE * deadline.seconds_left)
    minima = solve_target(target, architecture, Restriction(), share, enough=enough, layered=True)
    return replace(found, minimum=minimum_view(minima))


def _answer_names(network: LayeredNetwork, task: Task) -> list[str]:
    return [task.name] if network.readout == "class" else task.names


def _on_cube(
    network: LayeredNetwork, task: Task, target: Target, deadline: Deadline
) -> tuple[Audit, Floats, Signs]:
    require_one_class_each(target, network)
    prover = Prover(network, target, deadline)
    counts = tally(prover)
    right, asked = counts.right.tolist(), counts.asked.tolist()
    proof, circuit = prover.decide(counts.suspects), None
    if proof:
        circuit = find_circuit(prover, counts.sample, proof.margin)
        proof = prover.attested(proof)
        each = [target.inputs_with_target(i) for i in range(len(asked) - 1)]
        right = asked = [*each, target.inputs_with_target(None)]
    *outputs, score = map(Score, [*_answer_names(network, task), task.name], right, asked)
    basis = "listed" if counts.is_listed else "proved" if proof else "sampled"
    units = described(network, circuit, deadline)
    found = Audit(network, task, tuple(outputs), score, basis, proof, circuit, units)
    return found, coded(counts.sample > 0, network.inputs), target.at(counts.sample)


def _on_points(network: LayeredNetwork, rows: Task, like: Task) -> tuple[Audit, Floats, Signs]:
    if (rows.n, len(rows.names)) != (like.n, len(like.names)):
        raise BadInput(
            f"{rows.name} has {rows.n} inputs and then {len(rows.names)} for the target, where "
            f"{like.name} has {like.n} and {len(like.names)}"
        )
    X, wanted = rows.arrays()
    if like.target and np.isin(X, (-1, 0, 1)).all():
        X = coded(X > 0, network.inputs)
    right, asked = readouts.scored(network(X), network.readout, wanted)
    counts = (right & asked).sum(axis=0).tolist(), asked.sum(axis=0).tolist()
    outputs = tuple(map(Score, _answer_names(network, rows), *counts))
    score = Score(rows.name, int(right.all(axis=1).sum()), len(X))
    return Audit(network, rows, outputs, score, "rows"), X, wanted
