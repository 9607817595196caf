"""The claim about the fewest hidden units of an architecture.

A network of the support's inputs is one of all inputs, and fixing the others gives the reverse. So
all evidence is about the support's cube.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from cubecut.proofs.checker.fields import Json, record, within_limit
from cubecut.proofs.checker.findings import AtLeast, BoundClaim, Claim, Fact, Findings, in_words
from cubecut.proofs.checker.outputs import Outputs
from cubecut.proofs.checker.widths import construction
from cubecut.proofs.checker.widths.architecture import Architecture
from cubecut.proofs.checker.widths.lower_bounds import TooFewUnits

MAX_SUPPORT = 16


@dataclass(frozen=True)
class WidthProblem:
    target: Outputs
    architecture: Architecture
    heartbeat: Callable[[], None]

    @property
    def quantity(self) -> str:
        shared = ", shared by all outputs" if len(self.target.outputs) > 1 else ""
        return f"the width (fewest units in {self.architecture}{shared})"


class ArchitectureWidth(BoundClaim[WidthProblem]):
    def quantity(self) -> str:
        return self.about.quantity

    def verify_at_least(self, earlier: Sequence[Fact]) -> None:
        if self.value == 0:  # needs no argument
            record(self.evidence, "this evidence", [])
            return
        about, k = self.about, self.value - 1
        goal = TooFewUnits(about.target.outputs, about.architecture, k, about.heartbeat)
        goal.verify(self.evidence)

    def verify_at_most(self) -> None:
        about, k = self.about, self.value
        outputs = about.target.outputs
        construction.computes(outputs, about.architecture, k, self.evidence, about.heartbeat)


_KINDS: dict[str, type[Claim[WidthProblem]]] = {"width": ArchitectureWidth}


class WidthFindings(Findings[WidthProblem]):
    kinds = _KINDS

    def __init__(self, document: Json, heartbeat: Callable[[], None]) -> None:
        keys = ["format", "version", "target", "architecture", "claims"]
        record(document, "the certificate", keys, ["credit"])
        target = Outputs.read(document["target"])
        within_limit(len(target.support), MAX_SUPPORT, "the size of the support")
        architecture = Architecture.read(document["architecture"])
        super().__init__(WidthProblem(target, architecture, heartbeat))

    def __str__(self) -> str:
        never_negative = AtLeast(self.about.quantity, 0)
        return f"For {self.about.target}: {in_words([never_negative, *self.facts])}."
