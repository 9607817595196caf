"""All that is told of one network: the answers, the details, and the evidence for them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from cubecut.exact.network_proofs.prover import Proof
from cubecut.numeric.answers import details, questions, tables
from cubecut.numeric.answers.document import findings_json
from cubecut.numeric.answers.places import Places
from cubecut.numeric.answers.sentences import Answer
from cubecut.numeric.answers.series import Checkpoints
from cubecut.numeric.describing.strength import strongest_first
from cubecut.numeric.inspection.circuits import MOST_HEADS
from cubecut.numeric.inspection.minima import function_for_steps
from cubecut.numeric.inspection.result import FEW_UNITS, Inspection, presentation_of
from cubecut.proofs import Certificate
from cubecut.runtime.table import Table, Tabular

EXACT, LEARNED, NEEDED = "certificate.json", "learned-certificate.json", "needed-certificate.json"
PROOF, MINIMUM, INTEGERS = "proof.json", "minimum.json", "integer-circuit.json"
CIRCUIT, OTHERS, _OF_A_HEAD = "circuit.json", "other-circuits.json", "circuit-of-output-{}.json"
CERTIFICATES = {
    EXACT: "The exact answer for the target",
    LEARNED: "The threshold reading, with all the units that it has",
    NEEDED: "The threshold reading, with only some units that suffice",
    PROOF: "The network itself, and its circuit",
    CIRCUIT: "The circuit of a network that is wrong somewhere",
    OTHERS: "Other circuits, and the parts that are in every one",
    MINIMUM: "The minimum for the network's own kind of units",
    INTEGERS: "The circuit in integers",
    **{_OF_A_HEAD.format(k): f"The circuit of output {k} alone" for k in range(1, MOST_HEADS + 1)},
}
"""The name of each file, and what it is about."""


@dataclass(frozen=True)
class Evidence:
    """`statement` is what the checker has verified, in its own words."""

    certificate: Certificate
    statement: str | None


def _proof_of_an_imperfect_circuit(found: Inspection) -> Proof | None:
    """With all parts and no lower bound, nothing is claimed."""
    circuit = found.circuit
    is_claimed = circuit is not None and (len(circuit) < len(found.network.parts) or circuit.lower)
    return circuit.proof if circuit and is_claimed and not found.proof else None


@presentation_of.register(Inspection)
@dataclass(frozen=True, eq=False, repr=False)
class Presentation(Tabular):
    found: Inspection

    @property
    def introduction(self) -> list[str]:
        return details.introduction(self.found.request)

    @property
    def headline(self) -> list[Answer]:
        """What a reader asks first."""
        return questions.headline(self.found)

    @property
    def details(self) -> list[str]:
        return details.details(self.found)

    @property
    def finding(self) -> list[str]:
        """What happened, in a few sentences."""
        return [*map(str, self.headline), *self.details]

    @property
    def series(self) -> Checkpoints | None:
        return Checkpoints.of(self.found)

    @property
    def places(self) -> Places | None:
        return Places.of(self.found)

    @property
    def obstacles_title(self) -> str:
        is_right = self.found.on_training_rows.is_perfect
        as_steps = self.found.as_steps and not self.found.as_steps.on_training_rows.is_perfect
        return "Why it has not learned" + (" as steps" if is_right and as_steps else "")

    @cached_property
    def evidence(self) -> dict[str, Evidence]:
        """By the names of the `CERTIFICATES`. A certificate gets only its first name."""
        found = self.found
        steps_proof = found.as_steps.proof if found.as_steps else None
        # Where the name stands for an integer network that is right, a refutation must not take it.
        if function_for_steps(found) and not steps_proof:
            steps_proof = None
        parts = {
            EXACT: found.answer
            if found.solved or found.as_steps or found.request.own_run
            else None,
            LEARNED: found.in_integers or steps_proof,
            NEEDED: found.needed_in_integers,
            PROOF: found.proof,
            CIRCUIT: _proof_of_an_imperfect_circuit(found),
            OTHERS: found.circuit.others.proof if found.circuit and found.circuit.others else None,
            MINIMUM: found.minimum,
            INTEGERS: found.circuit.integer_proof if found.circuit else None,
        }
        heads = found.circuit.by_output if found.circuit else {}
        parts |= {_OF_A_HEAD.format(output): own.proof for output, own in heads.items()}
        named: dict[str, Evidence] = {}
        for name, part in parts.items():
            certificate = None if part is None else part.certificate
            is_new = all(certificate is not each.certificate for each in named.values())
            if part is not None and certificate and is_new:
                named[name] = Evidence(certificate, part.statement)
        return named

    def file_of(self, certificate: Certificate | None) -> str | None:
        names = (name for name, each in self.evidence.items() if each.certificate is certificate)
        return next(names, None)

    @cached_property
    def units(self) -> Table:
        """The table of an answer. Of many units it has the circuit's, if there is one."""
        found = self.found
        units = found.shown_units or found.units
        if len(units) > FEW_UNITS:
            order = strongest_first(found.network, found.target)
            rank = {place: number for number, place in enumerate(order)}
            units = tuple(sorted(units, key=lambda unit: rank[unit.layer, unit.unit]))
        return tables.units_table(found, units)

    @property
    def which_units(self) -> list[str]:
        """What `units` has of them, and in which order."""
        shown, every = len(self.units.rows), len(self.found.units)
        sentences = []
        if shown < every:
            sentences.append(f"These are the {shown} of its {every} that are in the circuit.")
        if shown > FEW_UNITS:
            sentences.append("The strongest come first, by their values times their weights.")
        return sentences

    @property
    def heads(self) -> Table:
        """Of attention."""
        return tables.heads_table(self.found)

    @property
    def heads_note(self) -> str:
        return " ".join(tables.meanings(self.heads))

    @property
    def units_note(self) -> str:
        """What `units` shows, and what its columns mean. Empty if it has nothing to tell."""
        meanings = tables.meanings(self.units)
        return " ".join(
            [*self.which_units, *meanings, *self.why_cells_are_empty] if meanings else []
        )

    @property
    def why_cells_are_empty(self) -> list[str]:
        if self.found.undecided and any(None in row for row in self.units.rows):
            return ["A cell may be empty because time ran out: the details say what is undecided."]
        return []

    def table(self) -> Table:
        """All units under the finding, or the heads of attention if it has only those."""
        table = tables.units_table(self.found, self.found.units)
        if self.found.attention_heads and not self.found.units:
            table = self.heads
        return replace(table, title="\n".join([*details.notes(self.found.request), *self.finding]))

    def to_json(self) -> dict[str, Any]:
        return findings_json(self.found)

    def __repr__(self) -> str:
        return f"Presentation({self.found.network.name} on {self.found.target.name})"
