"""A circuit, and the search that finds and certifies one."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

from cubecut.exact.geometry.arrays import Signs
from cubecut.exact.network_proofs.branch_and_bound.costs import Budget
from cubecut.exact.network_proofs.branch_and_bound.suspects import Wrong
from cubecut.exact.network_proofs.circuits import greedy, smallest
from cubecut.exact.network_proofs.circuits.others import OtherCircuits, other_circuits
from cubecut.exact.network_proofs.circuits.searches import may_find_the_smallest
from cubecut.exact.network_proofs.circuits.trials import Trials
from cubecut.exact.network_proofs.prover import Proof, Prover
from cubecut.exact.networks.network import Network
from cubecut.exact.networks.parts import Head, Part, Unit, heads_among, parts_json, units_among
from cubecut.exact.targets.target import Target
from cubecut.runtime.errors import GaveUp

ABLATIONS = ("zero", "mean")
_MOST_CERTIFIED = 3


@dataclass(frozen=True)
class CircuitUnit:
    """`layer` and `unit` count from 1."""

    layer: int
    unit: int

    def to_json(self) -> dict[str, Any]:
        return {"layer": self.layer, "unit": self.unit}


@dataclass(frozen=True, repr=False)
class Circuit:
    """These `units` and `heads` of attention suffice, and its length counts both.

    With all others set to 0, the network is proved right, by at least `margin`. That makes none of
    them necessary: `others` says which are, and whether it is the only circuit of its size.

    If the `ablation` is ``mean``, the others are held at constants instead: their `means` at
    ``listed`` or ``sampled`` inputs, rounded. No circuit has fewer than `lower` parts, which is
    proved too. `is_finished` is False if the search stopped before it had tried to drop every part,
    and it `is_cut_short` if the clock stopped it. `support` lists the inputs that the target
    depends on, from 1.

    `integer_network` is the circuit in small integers, over -1/+1 inputs, with its own
    `integer_proof`. Its hidden units are rounded from the `integer_units`, in that order. With
    several heads, `by_output` has a circuit for each, by its number from 1, with its own `proof`.

    All that is for a circuit that `keeps` the ``target``. Where the network is wrong somewhere, it
    keeps its ``answers``, or only their ``count``: it has no more errors. It has at most `errors`.
    """

    units: tuple[CircuitUnit, ...]
    support: tuple[int, ...]
    margin: Fraction | None
    is_finished: bool
    lower: int = 0
    ablation: str = "zero"
    proof: Proof | None = None
    integer_network: Network | None = None
    integer_proof: Proof | None = None
    by_output: Mapping[int, "Circuit"] = field(default_factory=dict, hash=False)
    means: str | None = None
    is_cut_short: bool = False
    keeps: str = "target"
    errors: int = 0
    heads: tuple[Head, ...] = ()
    others: OtherCircuits | None = None
    integer_units: tuple[Unit, ...] = ()

    @property
    def places(self) -> set[Part]:
        return {(unit.layer, unit.unit) for unit in self.units} | set(self.heads)

    @property
    def is_smallest(self) -> bool:
        return self.lower == len(self)

    def is_in_every(self, part: Part) -> bool | None:
        """Is a part of the network in every circuit? None if that is not proved either way."""
        if self.others and part not in self.others.undecided:
            return part in self.others.in_every
        return None if part in self.places else False

    def __len__(self) -> int:
        return len(self.units) + len(self.heads)

    def __bool__(self) -> bool:
        return True

    def to_json(self) -> dict[str, Any]:
        outputs = [{"output": number} | each.to_json() for number, each in self.by_output.items()]
        return {
            "units": [unit.to_json() for unit in self.units],
            "heads": parts_json(self.heads)["heads"],
            "others": self.others and self.others.to_json(),
            "support": list(self.support),
            "keeps": self.keeps,
            "errors": self.errors,
            "finished": self.is_finished,
            "lower": self.lower,
            "ablation": self.ablation,
            "means": self.means,
            "integer_network": self.integer_network and self.integer_network.to_layered_json(),
            "by_output": outputs,
            "integer_units": [CircuitUnit(*unit).to_json() for unit in self.integer_units],
        }

    def __repr__(self) -> str:
        heads = f", {len(self.heads)} heads" if self.heads else ""
        return f"Circuit({len(self.units)} units{heads})"


def find_circuit(
    prover: Prover,
    proof: Proof,
    ablation: str,
    work: float,
    *,
    is_thorough: bool,
    known: Collection[Part] | None = None,
    suspects: Signs | None = None,
    work_for_others: float = 0,
) -> Circuit:
    """For a network that is proved right, also with only the `known` units, if any are given.

    The search may take so much `work`, and tries the `suspects` before other corners. With
    `work_for_others`, it goes on to the circuits beside the one that it has found.
    """
    deadline, target = prover.deadline, prover.target
    prover.deadline = deadline.share(0.7)
    trials, is_finished = Trials(prover, ablation), False
    if suspects is not None:
        trials.learn(suspects)
    if known is not None:
        trials.sufficient.append([unit for unit in trials.by_strength if unit in known])
    with suppress(GaveUp):
        trials.budget = Budget(work / 2)
        greedy.thin_out(trials)
        is_finished = True
        if is_thorough and not may_find_the_smallest(trials):
            greedy.try_other_orders(trials)
    bounds = smallest.lower_bounds(trials, work) if is_thorough else []
    is_search_cut_short = prover.deadline.is_over
    prover.deadline = deadline
    kept, margin = _certified(prover, trials, proof.margin)
    lower = 0
    with suppress(GaveUp):
        lower = next((bound.parts for bound in reversed(bounds) if prover.needs(*bound)), 0)
    circuit = Circuit(
        units=tuple(CircuitUnit(*unit) for unit in units_among(kept)),
        heads=tuple(heads_among(kept)),
        support=support_of(target),
        margin=margin,
        is_finished=lower == len(kept) or (is_finished and len(kept) == len(trials.best)),
        lower=lower,
        ablation=ablation,
        means=trials.means,
        is_cut_short=lower < len(kept) and (is_search_cut_short or deadline.is_over),
    )
    others = other_circuits(trials, kept, lower, work_for_others) if work_for_others else None
    return replace(circuit, proof=prover.attested(proof), others=others)


def support_of(target: Target) -> tuple[int, ...]:
    support = target.support if target.deciding_inputs is None else target.deciding_inputs
    return tuple(j + 1 for j in support)


def _certified(
    prover: Prover, trials: Trials, margin: Fraction | None
) -> tuple[list[Part], Fraction | None]:
    """The checker may disagree with doubles at a tie, and then the next larger set is taken."""
    for units in trials.sufficient[::-1][:_MOST_CERTIFIED]:
        with suppress(GaveUp, Wrong):
            return units, prover.certify(units)
    return prover.network.parts, margin
