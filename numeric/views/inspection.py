"""`Inspection`, `Audit` and `Checkpoints`: the forms in which the findings are shown."""

from abc import ABC
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from cubecut import exact
from cubecut.exact.api.minima_views import minimum_view
from cubecut.exact.api.solution_classes import nearest_view
from cubecut.exact.api.threshold_network import threshold_view
from cubecut.exact.network_proofs.circuits.circuit import Circuit
from cubecut.exact.network_proofs.prover import Proof
from cubecut.numeric.answers import details, questions
from cubecut.numeric.answers.presentation import Presentation
from cubecut.numeric.answers.sentences import Answer
from cubecut.numeric.answers.series import Series
from cubecut.numeric.answers.verdict_json import verdict_json
from cubecut.numeric.describing.basis import Basis
from cubecut.numeric.describing.functions import Identity
from cubecut.numeric.inspection.result import Collision, Findings, HiddenUnit, Score
from cubecut.numeric.training.history import SigmoidAndThreshold
from cubecut.numeric.training.layout import in_w1_form
from cubecut.numeric.views.dataset import Dataset, has_dataset_form
from cubecut.numeric.views.forwarding import Forwarded
from cubecut.numeric.views.network import Network, network_view
from cubecut.numeric.views.task import Task, data_view, task_view
from cubecut.proofs import Certificate
from cubecut.runtime.errors import BadInput
from cubecut.runtime.table import Table, Tabular


class FindingsView(Tabular):
    """What every view of the findings offers."""

    model: Findings | None

    @property
    def _found(self) -> Findings:
        return as_findings(self)

    @cached_property
    def _account(self) -> Presentation:
        return Presentation(self._found)

    finding = Forwarded[list[str]](holder="_account")
    absent = Forwarded[Mapping[str, str]](holder="_found")
    bases = Forwarded[Mapping[str, Basis]](holder="_found")

    @property
    def identity(self) -> Identity | None:
        """If no target was given: the `names`, `spectra` and `basis` of the one that was found."""
        return self._found.subject.identity

    def table(self) -> Table:
        """The units, without the columns that none of them has."""
        return self._account.table()

    def to_json(self) -> dict[str, Any]:
        return self._account.to_json()

    def __str__(self) -> str:
        """The answers, with all that was assumed, and the units."""
        return repr(self) if self.model is None else str(self.table())


@dataclass(frozen=True, eq=False, repr=False)
class Audit(FindingsView, ABC):
    """The verdict on `network`, which is as it was stored, with its coding and readout settled.

    `outputs` has a score for each answer, and `score` counts where all are right at once. Their
    `basis` is ``listed`` (every input with a target), ``proved`` (as many, by the proof),
    ``sampled`` (random corners) or ``rows`` (points, which have no proof). There is a `circuit`
    only if the `proof` holds. `units` are all hidden units if they are few, else the circuit's.
    """

    network: exact.LayeredNetwork
    task: Task
    outputs: tuple[Score, ...]
    score: Score
    basis: str
    proof: Proof | None = None
    circuit: Circuit | None = None
    units: tuple[HiddenUnit, ...] = ()
    on_rows: Score | None = None
    on_test: Score | None = None
    assumed: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    hints: tuple[str, ...] = ()
    """Another reading of the network that would fit the target well, and far better."""
    minimum: exact.Minimum | None = None
    """For the network's own architecture, where `solve` knows that."""
    model: Findings | None = None

    fewest = Forwarded[exact.Bounds | None](holder="_found")

    def is_in_circuit(self, layer: int, unit: int) -> bool | None:
        return None if self.circuit is None else (layer, unit) in self.circuit.places

    @property
    def scores(self) -> Iterator[str]:
        """In sentences. Where a proof stands for the count, the `answers` give it."""
        return questions.scores(self._found)

    @property
    def answers(self) -> list[Answer]:
        """Is it right on every input, what does it need, and is that the minimum?"""
        return questions.three_answers(self._found)

    @property
    def details(self) -> Iterator[str]:
        """What the `answers` leave out."""
        return details.about_the_proof(self._found)

    def table(self) -> Table:
        return replace(self._account.units, title="\n".join([*self.notes, *self.finding]))

    def verdict_json(self) -> dict[str, Any]:
        return verdict_json(self._found)

    def __repr__(self) -> str:
        verdict = "" if self.proof is None else f", {self.proof.verdict}"
        return f"Audit({self.network}: {self.score.correct} of {self.score.of}{verdict})"


@Audit.register
@dataclass(frozen=True, eq=False, repr=False)
class Inspection(FindingsView):
    """Any network held against its target. A part that does not apply is None; `absent` says why.

    It has all that its `audit` has, such as `proof`, `circuit`, `outputs` and `minimum`. `network`
    is a `Network`, and `data` a `Dataset`, where those will do.

    `correct.sigmoid` is the network's own score, and `correct.threshold` that of its threshold
    reading. If that is right, `integer_network` has the same codes and a checked `certificate`,
    and `minimal` says whether its needed units are as few as the function's `width` (None if that
    is undecided). For up to 4 inputs, `nearest` is the closest minimal network.
    """

    network: Network | exact.LayeredNetwork
    data: Dataset | Task
    correct: SigmoidAndThreshold
    units: tuple[HiddenUnit, ...]
    collisions: tuple[Collision, ...]
    test: Dataset | Task | None = None
    test_correct: SigmoidAndThreshold | None = None
    test_seen: int = 0
    """How many of the test's rows it was trained on, in this task or an old one."""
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
    model: Findings | None = None

    units_needed = Forwarded[int](holder="_found")
    solution_class = Forwarded[str | None](holder="_found")
    proof = Forwarded[Proof | None](holder="audit")
    circuit = Forwarded[Circuit | None](holder="audit")
    outputs = Forwarded[tuple[Score, ...]](holder="audit")
    scores = Forwarded[Iterator[str]](holder="audit")

    @property
    def scores_elsewhere(self) -> Iterator[str]:
        """On other rows than those of `data`, and in another reading."""
        return questions.scores_elsewhere(self._found)

    def __getattr__(self, name: str) -> Any:
        if name in _OF_AN_AUDIT:
            return getattr(self.audit, name)
        raise AttributeError(f"an Inspection has no attribute {name!r}")

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *_OF_AN_AUDIT})

    def __repr__(self) -> str:
        return f"Inspection({self.data.name}: {self.correct} of {self._found.scores.compared.of})"


_OF_AN_AUDIT = {name for name in (*vars(Audit), *Audit.__annotations__) if not name.startswith("_")}


@dataclass(frozen=True, eq=False, repr=False)
class Checkpoints(Series):
    """An `Audit` for each checkpoint, by epoch. Only the last one keeps its certificate."""

    @cached_property
    def audits(self) -> Mapping[int, Audit]:
        return {epoch: audit_view(found) for epoch, found in self.by_epoch.items()}

    @property
    def last(self) -> Audit:
        return self.audits[max(self.audits)]


def checkpoints_view(found: Findings) -> Checkpoints:
    return Checkpoints({**found.earlier, found.subject.epoch: found})


def audit_view(found: Findings) -> Audit:
    scores = found.scores
    return Audit(
        network=found.network,
        task=task_view(found.target),
        outputs=scores.outputs,
        score=scores.total,
        basis=scores.basis,
        proof=found.proof,
        circuit=found.circuit,
        units=found.shown_units,
        on_rows=scores.on_rows,
        on_test=scores.on_test,
        assumed=found.subject.reading.assumed,
        notes=tuple(details.notes(found.subject)),
        hints=found.hints,
        minimum=minimum_view(found.minimum) if found.minimum else None,
        model=found,
    )


def inspection_view(found: Findings) -> Inspection:
    subject, steps = found.subject, found.threshold
    whole, core = found.in_integers, found.needed_in_integers
    test = subject.test and subject.test.in_coding(found.network.inputs)
    on_test = [each.scores.on_test if each else None for each in (found, steps)]
    test_correct = SigmoidAndThreshold(*(score.correct if score else None for score in on_test))
    return Inspection(
        network=_network_view(found),
        data=data_view(subject.compared),
        correct=found.correct,
        units=found.units,
        collisions=found.collisions,
        test=data_view(test) if test else None,
        test_correct=test_correct if test else None,
        test_seen=found.scores.test_seen or 0,
        cuts=found.cuts,
        width=found.width,
        integer_network=threshold_view(whole.network) if whole else None,
        certificate=whole.certificate if whole else None,
        minimal=found.minimal,
        nearest=found.nearest and nearest_view(found.nearest),
        hints=found.hints,
        undecided=found.undecided,
        audit=audit_view(found),
        needed_network=threshold_view(core.network) if core else None,
        needed_certificate=core.certificate if core else None,
        statements={each.width: each.statement for each in (whole, core) if each},
        model=found,
    )


def _network_view(found: Findings) -> Network | exact.LayeredNetwork:
    """A run's network keeps the form that the run shows."""
    run = found.subject.own_run
    fits = run.has_w1_form if run else has_dataset_form(found.target)
    network = in_w1_form(found.network) if fits else None
    return network_view(network) if network else found.network


def as_findings(result: object) -> Findings:
    """Those behind an inspection, a study or inspected checkpoints."""
    if isinstance(result, Series):
        return result.final
    found = result.model if isinstance(result, FindingsView) else result
    if not isinstance(found, Findings):
        raise BadInput(
            f"this is made of a study or an inspection, not of a {type(result).__name__}"
        )
    return found
