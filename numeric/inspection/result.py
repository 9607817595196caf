"""What an inspection finds. It has the same sections for every network."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, singledispatch
from typing import Any, Protocol

from cubecut.exact import Bounds, Cuts, NearestSolution, Network, Plane
from cubecut.exact.network_proofs.circuits.circuit import Circuit, CircuitUnit
from cubecut.exact.network_proofs.model_runs import LiveRun
from cubecut.exact.network_proofs.prover import Proof, Prover
from cubecut.exact.networks.parts import Head
from cubecut.exact.solving.solution import Solution
from cubecut.exact.targets.target import Point, Target
from cubecut.numeric.describing.basis import Basis, How, Whose
from cubecut.numeric.describing.functions import Identity
from cubecut.numeric.describing.where import Where
from cubecut.numeric.describing.wrong_inputs import WrongInputs
from cubecut.numeric.inspection.hidden_space import ProbeDistances, UnitLines
from cubecut.numeric.inspection.request import Request
from cubecut.numeric.inspection.separability import Separability
from cubecut.numeric.training.history import SigmoidAndThreshold
from cubecut.proofs import Certificate
from cubecut.runtime.screen import Printable
from cubecut.runtime.table import Table, Tabular

NO_CUBE = "the points are not corners of a cube"
NOT_TRIED = "it was not tried within the time limit"
FEW_UNITS = 32
"""Up to so many, all are shown. Of more, those of the circuit are."""
_HOW_SCORED: dict[str, How] = {
    "proved": "proved",
    "listed": "listed",
    "rows": "listed",
    "sampled": "sampled",
}


class DoesNotApply(Exception):
    """A section makes no sense for this network or target. The message says why."""


@dataclass(frozen=True)
class Score:
    name: str
    correct: int
    of: int

    @property
    def is_perfect(self) -> bool:
        return self.correct == self.of


@dataclass(frozen=True)
class Scores:
    """`outputs` has one for each answer on the target, and `total` counts where all are right.

    Their `basis` is ``listed`` (every input with a target), ``proved`` (as many, by a proof),
    ``sampled`` (random corners) or ``rows`` (points, which have no proof).
    """

    basis: str
    outputs: tuple[Score, ...]
    total: Score
    compared: Score
    """On the rows that the units are compared on."""
    on_rows: Score | None
    on_test: Score | None
    test_seen: int | None
    """How many of the test's rows it was trained on, in any task, if that is known."""


@dataclass(frozen=True)
class HiddenUnit(CircuitUnit):
    """`layer` and `unit` count from 1. A field is None where it does not apply, or time ran out.

    Its `activity` says whether its sum is above 0 ``always``, ``never``, or ``switches``, and
    `share_on` at what share of the inputs, or of a sample. In the first layer, its weights and bias
    are `scale` times those of the `rounded_plane`, but for an `error` relative to their length. A
    deeper unit `reads_units`, strongest first, and is on nearly exactly `on_where` says.
    `reads_in_circuit` and `on_where_in_circuit` say so of the ablated network. On tokens,
    `responses` has its mean sum for each value of each variable, and `frequency` is that of a wave
    with over 80% of their power, if the target is cyclic. A unit that has a value at each step or
    position is described at its last step, over all positions.

    `in_every_circuit` is proved either way, and None if it is undecided.

    On the cube, a unit of the first layer `reads` the inputs, from 1, that decide where its sum is
    above 0, and `exact_plane` is the simplest plane with that split (`least` if that is proved).
    Where weak inputs can tip the sum, it reads those with at least a tenth of the largest weight,
    and `main_plane` is the simplest for them alone. Planes are over -1/+1 inputs. The unit's own is
    `angle_degrees` away, and `offset` further along its normal.

    `status`, in the threshold reading: ``idle`` if it splits nothing; ``redundant`` if new output
    units can give the same answers from the needed units alone; otherwise ``needed``. `twins` are
    up to 64 other units that make the same split. `correct_without` is the network's own score with
    this unit held at its mean, which shows that an idle unit can be in use.

    Against the start, `change` is ``kept`` (the same split), ``turned``, ``recruited``,
    ``dropped``, or ``linear`` for a ReLU that is now always on. The normal has turned by
    `turned_degrees`.

    The inspection's `bases` say how each of these figures is known.
    """

    in_circuit: bool | None = None
    reads: tuple[int, ...] | None = None
    exact_plane: Plane | None = None
    main_plane: Plane | None = None
    least: bool | None = None
    angle_degrees: float | None = None
    offset: float | None = None
    status: str | None = None
    twins: tuple[int, ...] = ()
    correct_without: int | None = None
    change: str | None = None
    turned_degrees: float | None = None
    activity: str | None = None
    share_on: float | None = None
    rounded_plane: Plane | None = None
    scale: float | None = None
    error: float | None = None
    reads_units: tuple[tuple[int, int], ...] | None = None
    on_where: str | None = None
    reads_in_circuit: tuple[tuple[int, int], ...] | None = None
    on_where_in_circuit: str | None = None
    responses: Mapping[str, tuple[float, ...]] | None = field(default=None, hash=False)
    frequency: int | None = None
    in_every_circuit: bool | None = None

    @property
    def number(self) -> int:
        """Its place in its layer, as `unit`."""
        return self.unit

    def to_json(self) -> dict[str, Any]:
        planes = {k: each.to_json() for k, each in vars(self).items() if isinstance(each, Plane)}
        return vars(self) | {"number": self.number} | planes


@dataclass(frozen=True)
class AttentionHead:
    """With the fields of a `HiddenUnit`. `correct_alone` has all other heads at their means."""

    layer: int
    head: int
    in_circuit: bool | None
    in_every_circuit: bool | None
    correct_without: int | None
    correct_alone: int | None


@dataclass(frozen=True)
class Collision:
    """Samples that share a code but not a target: up to 16 with each."""

    code: str
    ones: tuple[Point, ...]
    zeros: tuple[Point, ...]


@dataclass(frozen=True)
class CertifiedNetwork:
    """Steps with integer weights. `statement` is what the checker has verified of them."""

    network: Network
    certificate: Certificate
    statement: str

    @property
    def width(self) -> int:
        return self.network.layers[0].width


@dataclass(frozen=True)
class Obstacle:
    """`kind` is a stable keyword, and `text` a sentence."""

    kind: str
    text: str


@dataclass(frozen=True, eq=False, repr=False)
class Inspection(Printable, Tabular):
    """A network held against its target: its `proof`, its `circuit`, its `units` and its `minimum`.

    A section that does not apply is None or empty, and `absent` says why.
    """

    request: Request
    scores: Scores
    units: tuple[HiddenUnit, ...]
    proof: Proof | None = None
    errors: WrongInputs | None = None
    """Proved bounds on the number of inputs at which it is wrong, and those inputs."""
    where: Where | None = None
    """What its errors share."""
    circuit: Circuit | None = None
    prover: Prover | None = None
    """With the claims so far, while the inspection lasts."""
    live_run: LiveRun | None = None
    hints: tuple[str, ...] = ()
    """Another reading of the network that would fit the target well, and far better."""
    earlier: Mapping[int, "Inspection"] = field(default_factory=dict)
    """The scores, proof and circuit of each earlier checkpoint."""
    as_steps: "Inspection | None" = None
    """The scores, proof, circuit and minimum of its threshold reading."""
    solved: Solution | None = None
    """The exact answer, where that was asked for."""
    minimum: Solution | None = None
    """For the network's own architecture."""
    fewest_found: int | None = None
    """The units of the smallest network of that architecture that was proved right on the way."""
    unit_bases: Mapping[str, Basis] = field(default_factory=dict)
    """For each field of the `units` that depends on inputs. `with_units` keeps them."""
    head_scores: Mapping[Head, tuple[int, int]] = field(default_factory=dict)
    """Without each head of attention, and with that head alone."""
    cyclic_tokens: tuple[str, ...] = ()
    """Those in which the target goes round. A unit's `frequency` is over their values."""
    cuts: Cuts | None = None
    collisions: tuple[Collision, ...] = ()
    in_integers: CertifiedNetwork | None = None
    """The same codes as its threshold reading, if that is right."""
    needed_in_integers: CertifiedNetwork | None = None
    """The needed units of that alone."""
    nearest: NearestSolution | None = None
    lines: UnitLines | None = None
    separability: Separability | None = None
    probe: ProbeDistances | None = None
    obstacles: tuple[Obstacle, ...] = ()
    absent: Mapping[str, str] = field(default_factory=dict)
    undecided: tuple[str, ...] = ()
    """What the time limit left open."""
    seconds_left: float = 0
    """What remains of the time limit, for the exact work that figures need."""

    @property
    def network(self) -> Network:
        return self.request.network

    @property
    def target(self) -> Target:
        return self.request.target

    @property
    def outputs(self) -> tuple[Score, ...]:
        """A score for each answer."""
        return self.scores.outputs

    @property
    def identity(self) -> Identity | None:
        """If no target was given: the `names`, `spectra` and `basis` of the one that was found."""
        return self.request.identity

    @property
    def assumed(self) -> Mapping[str, Any]:
        """The defaults that were used, by the option that would change each."""
        return self.request.reading.assumed

    @property
    def certificate(self) -> Certificate | None:
        """That of the `proof`, which is about the network itself."""
        return None if self.proof is None else self.proof.certificate

    @property
    def attention_heads(self) -> tuple[AttentionHead, ...]:
        circuit, heads = self.circuit, []
        for head in self.network.attention_heads:
            marks = (head in circuit.heads, circuit.is_in_every(head)) if circuit else (None, None)
            scores = self.head_scores.get(head, (None, None))
            heads.append(AttentionHead(head.layer, head.head, *marks, *scores))
        return tuple(heads)

    @property
    def right_circuit(self) -> Circuit | None:
        """Its circuit, if that is right on every input. Only then does it bound a minimum."""
        return self.circuit if self.proof else None

    @property
    def integer_network(self) -> Network | None:
        """With the same codes as its threshold reading, or else its circuit in integers."""
        if self.in_integers:
            return self.in_integers.network
        return self.circuit.integer_network if self.circuit is not None else None

    @property
    def needed_network(self) -> Network | None:
        """The needed units of `in_integers` alone."""
        return self.needed_in_integers.network if self.needed_in_integers else None

    @property
    def bases(self) -> dict[str, Basis]:
        """For each figure that it has, by its place in the JSON."""
        bases = {"outputs": self._of_total, "correct.sigmoid": self._of_compared}
        if self.threshold:
            whose: Whose = "threshold reading" if self.as_steps else "network"
            bases["correct.threshold"] = replace(self.threshold._of_compared, of=whose)
        if self.request.identity:
            bases["identity"] = self.request.identity.basis
        if self.circuit:
            bases["circuit"] = Basis("proved", "circuit")
        if self.cuts:
            bases["cuts"] = Basis.on(self.request.compared, "listed")
        for key, minima in (("minimum", self.minimum), ("width", self.answer)):
            if minima:
                bases[key] = Basis.on(minima.target, "proved", "target")
        return bases | {f"units.{key}": basis for key, basis in self.unit_bases.items()}

    @property
    def _of_total(self) -> Basis:
        return Basis.on(self.target, _HOW_SCORED[self.scores.basis])

    @property
    def _of_compared(self) -> Basis:
        if self.scores.compared is self.scores.total:
            return self._of_total
        return Basis.on(self.request.compared, "listed")

    @property
    def has_guessed_target(self) -> bool:
        """Is it held against a function that was found for it, and is not proved to be its own?"""
        return self.request.identity is not None and not self.proof

    def require_true_target(self) -> None:
        if self.has_guessed_target:
            raise DoesNotApply("the function that the network computes was not found")

    @property
    def threshold(self) -> "Inspection | None":
        """Those of its threshold reading. A network of steps is its own."""
        return self if self.network.has_only_steps else self.as_steps

    @property
    def correct(self) -> SigmoidAndThreshold:
        """On the rows that the units are compared on."""
        steps = self.threshold
        as_steps = steps.scores.compared.correct if steps else None
        return SigmoidAndThreshold(self.scores.compared.correct, as_steps)

    @property
    def on_training_rows(self) -> Score:
        """For a run, on the rows and heads that it trained."""
        on_rows = self.scores.on_rows if self.request.own_run else None
        return on_rows or self.scores.compared

    @property
    def shown_units(self) -> tuple[HiddenUnit, ...]:
        """All if they are few, and otherwise the circuit's."""
        if len(self.units) <= FEW_UNITS:
            return self.units
        return tuple(unit for unit in self.units if unit.in_circuit)

    @property
    def answer(self) -> Solution | None:
        """What `solve` says: of steps if it has a threshold reading, or else of its own units."""
        return self.solved or (self.threshold or self).minimum

    @property
    def minimum_bounds(self) -> Bounds | None:
        """Those of `minimum`, where a network that is proved right may give a better upper one."""
        if self.minimum is None:
            return None
        uppers = [
            each for each in (self.minimum.width.upper, self.fewest_found) if each is not None
        ]
        return Bounds(self.minimum.width.lower, min(uppers, default=None))

    @property
    def fewest(self) -> Bounds | None:
        """As `minimum_bounds`. If it lacks biases, only its own circuit gives an upper one."""
        bounds = self.minimum_bounds
        if bounds is None or not self.layers_without_biases:
            return bounds
        return Bounds(bounds.lower, None if self.right_circuit is None else len(self.right_circuit))

    @property
    def layers_without_biases(self) -> list[int]:
        """A minimum is for networks with biases, so this one's may be larger."""
        if self.request.own_run:
            return []
        return [number for number, layer in enumerate(self.network.layers, 1) if not layer.b.any()]

    @property
    def was_tried(self) -> bool:
        return self.proof is None or self.proof.reason != NOT_TRIED

    @property
    def width(self) -> Bounds | None:
        """The fewest hidden units: steps if it has a threshold reading, or else its own kind."""
        return (self.threshold or self).minimum_bounds

    @property
    def units_needed(self) -> int:
        return sum(unit.status == "needed" for unit in self.units)

    @property
    def steps_needed(self) -> int | None:
        """`units_needed`, if the threshold reading is right and every status is known."""
        is_right = self.threshold is not None and self.threshold.scores.compared.is_perfect
        return self.units_needed if is_right and all(u.status for u in self.units) else None

    @property
    def minimal(self) -> bool | None:
        """Are the needed steps as few as possible? None if that is undecided."""
        needed, width = self.steps_needed, self.width
        if needed is None or width is None:
            return None
        if width.lower >= needed:
            return True
        return False if width.upper is not None and width.upper < needed else None

    @property
    def solution_class(self) -> str | None:
        """The class of minimal networks that this one has reached, by its canonical form."""
        if self.minimal and self.nearest and not self.nearest.crossings:
            return self.nearest.solution_class.name
        return None

    def with_units(self, units: Mapping[int, HiddenUnit], **bases: Basis) -> "Inspection":
        """With those at these places of `units` replaced, in the circuit too.

        The keywords give the basis of each field that has been filled in.
        """
        every = tuple(units.get(place, unit) for place, unit in enumerate(self.units))
        circuit = self.circuit
        if circuit is not None:
            circuit = replace(circuit, units=tuple(unit for unit in every if unit.in_circuit))
        return replace(self, units=every, circuit=circuit, unit_bases={**self.unit_bases, **bases})

    def left_open(self, question: str) -> "Inspection":
        return replace(self, undecided=tuple(dict.fromkeys([*self.undecided, question])))

    @cached_property
    def presentation(self) -> "Wording":
        """Its answer in words, tables and JSON."""
        return presentation_of(self)

    @property
    def finding(self) -> list[str]:
        """The answers, in a few sentences."""
        return self.presentation.finding

    def table(self) -> Table:
        """The units, without the columns that none of them has."""
        return self.presentation.table()

    def to_json(self) -> dict[str, Any]:
        return self.presentation.to_json()

    def __repr__(self) -> str:
        verdict = "" if self.proof is None else f", {self.proof.verdict}"
        return f"Inspection({self.network.name} on {self.target.name}{verdict})"


class Wording(Protocol):
    @property
    def finding(self) -> list[str]: ...

    def table(self) -> Table: ...

    def to_json(self) -> dict[str, Any]: ...


@singledispatch
def presentation_of(found: object) -> Wording:
    """`numeric.answers` registers itself here. It reads an inspection, so it cannot be imported."""
    raise NotImplementedError
