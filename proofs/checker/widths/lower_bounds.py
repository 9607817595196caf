"""Which evidence may show that units are too few, and for which architectures.

A new kind of evidence is a function, and a line in the table at the end.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any

from cubecut.proofs.checker.fields import Json, Rejected, integer, record, tag
from cubecut.proofs.checker.findings import require_shallow
from cubecut.proofs.checker.planes import farkas, reduction
from cubecut.proofs.checker.planes.lower_bounds import TooFew
from cubecut.proofs.checker.statement import Function, Problem, Restriction
from cubecut.proofs.checker.widths import answers, cases, rising_encoding, shared_encoding, sigmoids
from cubecut.proofs.checker.widths.architecture import Architecture


@dataclass(frozen=True)
class TooFewUnits:
    """No network of the architecture with `k` hidden units gives all these outputs."""

    outputs: list[Function]
    architecture: Architecture
    k: int
    heartbeat: Callable[[], None]
    depth: int = 0

    def verify(self, evidence: Any) -> None:
        require_shallow(self.depth)
        kind = tag(evidence, "this evidence", "kind", _EVIDENCE)
        architectures, method = _EVIDENCE[kind]
        if self.architecture not in architectures:
            raise Rejected(f"evidence of the kind {kind} says nothing about {self.architecture}")
        method(self, evidence)

    def problems(self) -> list[Problem]:
        return [Problem(output, Restriction(), self.heartbeat) for output in self.outputs]


Method = Callable[[TooFewUnits, Json], None]


def _on_a_face(goal: TooFewUnits, evidence: Json) -> None:
    outputs = [reduction.on_face(problem, evidence).function for problem in goal.problems()]
    replace(goal, outputs=outputs, depth=goal.depth + 1).verify(evidence["evidence"])


def _by_one_output(goal: TooFewUnits, evidence: Json) -> None:
    record(evidence, "this evidence", ["kind", "output", "evidence"])
    number = integer(evidence["output"], "the output", 1, len(goal.outputs))
    outputs = [goal.outputs[number - 1]]
    replace(goal, outputs=outputs, depth=goal.depth + 1).verify(evidence["evidence"])


def _by_answers(goal: TooFewUnits, evidence: Json) -> None:
    inputs_read = goal.outputs[0].n if goal.architecture.shortcuts else 0
    answers.too_many(goal.outputs, goal.k + inputs_read, evidence, goal.heartbeat)


def _by_shared_clauses(goal: TooFewUnits, evidence: Json) -> None:
    shortcuts = goal.architecture.shortcuts
    shared_encoding.too_few_steps(goal.outputs, shortcuts, goal.k, evidence, goal.heartbeat)


def _for_one_output(method: Callable[[Problem, bool, int, Json], None]) -> Method:
    def verify(goal: TooFewUnits, evidence: Json) -> None:
        if len(goal.outputs) > 1:
            raise Rejected(f"evidence of the kind {evidence['kind']} is about one output")
        method(goal.problems()[0], goal.architecture.shortcuts, goal.k, evidence)

    return verify


def _by_a_witness(problem: Problem, shortcuts: bool, k: int, evidence: Json) -> None:
    """Every activation rises, so one unit alone leaves the output a plane. So do shortcuts."""
    if shortcuts and k > 0:
        raise Rejected(f"with shortcuts, a Farkas witness rules out 0 units, not {k}")
    farkas.needs_two(problem, "width", k, evidence)


def _by_planes(problem: Problem, shortcuts: bool, k: int, evidence: Json) -> None:
    record(evidence, "this evidence", ["kind", "for", "evidence"])
    quantity = tag(evidence, "this evidence", "for", ["cut_number", "width"])
    TooFew(problem, quantity, k).verify(evidence["evidence"])


def _by_rising_edges(problem: Problem, shortcuts: bool, k: int, evidence: Json) -> None:
    rising_encoding.too_few_steps(problem, k, evidence)


def _with_or_without_shortcuts(activation: str) -> list[Architecture]:
    return [Architecture(activation, shortcuts) for shortcuts in (False, True)]


_STEPS = _with_or_without_shortcuts("step")
_RELUS = _with_or_without_shortcuts("relu")
_SIGMOIDS = _with_or_without_shortcuts("sigmoid")
_ALL = _STEPS + _RELUS + _SIGMOIDS
_EVIDENCE: dict[str, tuple[Collection[Architecture], Method]] = {
    "face": (_ALL, _on_a_face),
    "output": (_ALL, _by_one_output),
    "answers": (_ALL, _by_answers),
    "farkas": (_ALL, _for_one_output(_by_a_witness)),
    "shared": (_STEPS, _by_shared_clauses),
    "plain": ([Architecture("step", shortcuts=False)], _for_one_output(_by_planes)),
    "rising": ([Architecture("step", shortcuts=True)], _for_one_output(_by_rising_edges)),
    "cases": (_RELUS, _for_one_output(cases.too_few_relus)),
    "terms": (_SIGMOIDS, _for_one_output(sigmoids.too_few_terms)),
    "parallelograms": (_SIGMOIDS, _for_one_output(sigmoids.too_few_bends)),
}
