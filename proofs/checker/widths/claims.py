"""The fewest hidden units of an architecture, and which evidence holds for which architecture.

A network of the support's inputs is one of all inputs, and fixing the others gives the reverse. So
everything here is about the support's cube.
"""

from collections.abc import Callable
from itertools import chain
from math import comb
from typing import Any

from cubecut.proofs.checker.cnf import refutation
from cubecut.proofs.checker.fields import (
    Json,
    Rejected,
    array,
    integer,
    record,
    tag,
    within_limit,
)
from cubecut.proofs.checker.networks import branching
from cubecut.proofs.checker.networks.domain import Domain
from cubecut.proofs.checker.networks.judge import Judge
from cubecut.proofs.checker.networks.network import Network
from cubecut.proofs.checker.networks.target import Tables
from cubecut.proofs.checker.planes import farkas, reduction
from cubecut.proofs.checker.planes.lower_bounds import MAX_NESTING, range_text, read_bound, too_few
from cubecut.proofs.checker.statement import Function, Problem, Restriction
from cubecut.proofs.checker.widths import cases, rising_encoding, sigmoids
from cubecut.proofs.checker.widths.architecture import Architecture
from cubecut.proofs.checker.widths.shared_encoding import SharedEncoding

MAX_SUPPORT, MAX_ANSWERS = 16, 4096
_FOR_ALL = ("face", "output", "answers", "farkas")
_ONLY_FOR = {
    Architecture("step", False): ("shared", "plain"),
    Architecture("step", True): ("shared", "rising"),
    Architecture("relu", False): ("cases",),
    Architecture("relu", True): ("cases",),
    Architecture("sigmoid", False): ("terms", "parallelograms"),
    Architecture("sigmoid", True): ("terms", "parallelograms"),
}
_KINDS = list(dict.fromkeys(chain(_FOR_ALL, *_ONLY_FOR.values())))


class WidthFindings:
    """The bounds verified so far."""

    def __init__(self, document: Json, heartbeat: Callable[[], None]) -> None:
        keys = ["format", "version", "target", "architecture", "claims"]
        record(document, "the certificate", keys, ["credit"])
        self.heartbeat = heartbeat
        self.target = Tables.read(document["target"])
        within_limit(len(self.target.support), MAX_SUPPORT, "the size of the support")
        self.architecture = Architecture.read(document["architecture"])
        self.lower = 0
        self.upper: int | None = None

    def verify(self, claim: Any) -> None:
        tag(claim, "a claim", "claim", ["width"])
        side, bound, evidence = read_bound(claim)
        if side == "at_most":
            self._suffice(bound, evidence)
            self.upper = bound if self.upper is None else min(bound, self.upper)
        elif bound == 0:  # needs no argument
            record(evidence, "this evidence", [])
        else:
            self._too_few(self.target.outputs, bound - 1, evidence)
            self.lower = max(bound, self.lower)

    def _suffice(self, k: int, evidence: Any) -> None:
        tag(evidence, "this evidence", "kind", ["network"])
        record(evidence, "this evidence", ["kind", "network"], ["precision"])
        branching.read_precision(evidence)
        n = len(self.target.support)
        network = Network.read(evidence["network"], n, self.heartbeat)
        *hidden, last = network.layers
        if (
            [layer.activation for layer in hidden] != [self.architecture.activation]
            or (0 in last.weights and not self.architecture.shortcuts)
            or network.readout != "logit"
            or any(layer.norm or layer.is_auxiliary for layer in network.layers)
        ):
            raise Rejected(f"the network is not {self.architecture}, read as logits")
        if network.widths[1] > k:
            raise Rejected(f"the network has {network.widths[1]} hidden units, not {k}")
        target = Tables(n, list(range(n)), self.target.outputs)
        listed = {"kind": "branching", "trees": [[branching.LIST]]}
        branching.right(Judge(network, target, Domain.cube(n, self.heartbeat)), listed)

    def _too_few(self, outputs: list[Function], k: int, evidence: Any, depth: int = 0) -> None:
        """Verify that no network with k hidden units gives all these outputs."""
        within_limit(depth, MAX_NESTING, "the nesting of evidence")
        kind = tag(evidence, "this evidence", "kind", _KINDS)
        if kind not in _FOR_ALL + _ONLY_FOR.get(self.architecture, ()):
            raise Rejected(f"evidence of the kind {kind} says nothing about {self.architecture}")
        shortcuts = self.architecture.shortcuts
        problems = [Problem(output, Restriction(), self.heartbeat) for output in outputs]
        if kind == "face":
            outputs = [reduction.on_face(problem, evidence).function for problem in problems]
            self._too_few(outputs, k, evidence["evidence"], depth + 1)
        elif kind == "output":
            record(evidence, "this evidence", ["kind", "output", "evidence"])
            number = integer(evidence["output"], "the output", 1, len(outputs))
            self._too_few([outputs[number - 1]], k, evidence["evidence"], depth + 1)
        elif kind == "answers":
            self._too_many_answers(outputs, k + outputs[0].n * shortcuts, evidence)
        elif kind == "shared":
            refutation.read_keys(evidence)
            encoding = SharedEncoding(outputs, shortcuts, k, self.heartbeat)
            refutation.refutes(encoding, evidence, self.heartbeat)
        elif len(outputs) > 1:
            raise Rejected(f"evidence of the kind {kind} is about one output")
        elif kind == "farkas":
            # Every activation rises, so one unit alone leaves the output a plane; so do shortcuts.
            if shortcuts and k > 0:
                raise Rejected(f"with shortcuts, a Farkas witness rules out 0 units, not {k}")
            farkas.needs_two(problems[0], "width", k, evidence)
        elif kind == "cases":
            cases.too_few_relus(problems[0], shortcuts, k, evidence)
        elif kind == "rising":
            rising_encoding.too_few_steps(problems[0], k, evidence)
        elif kind == "terms":
            sigmoids.too_few_terms(problems[0], shortcuts, k, evidence)
        elif kind == "parallelograms":
            sigmoids.too_few_bends(problems[0], shortcuts, k, evidence)
        else:
            record(evidence, "this evidence", ["kind", "for", "evidence"])
            quantity = tag(evidence, "this evidence", "for", ["cut_number", "width"])
            too_few(problems[0], quantity, k, evidence["evidence"])

    def _too_many_answers(self, outputs: list[Function], dimension: int, evidence: Json) -> None:
        """The outputs are planes in the space of what they read, and each answer takes a cell."""
        record(evidence, "this evidence", ["kind", "corners"])
        corners = array(evidence["corners"], "corners")
        within_limit(len(corners), MAX_ANSWERS, "the number of corners")
        answers = set()
        for entry in corners:
            self.heartbeat()
            corner = integer(entry, "a corner", 0, (1 << outputs[0].n) - 1)
            if not all((output.ones | output.zeros) >> corner & 1 for output in outputs):
                raise Rejected(f"corner {corner} lacks a target")
            answers.add(tuple(output.ones >> corner & 1 for output in outputs))
        cells = sum(comb(len(outputs), i) for i in range(min(dimension, len(outputs)) + 1))
        if len(answers) <= cells:
            raise Rejected(f"{len(answers)} different answers fit into {cells} cells")

    def __str__(self) -> str:
        shared = ", shared by all outputs" if len(self.target.outputs) > 1 else ""
        return (
            f"For {self.target}: the width (fewest units in {self.architecture}{shared}) is "
            f"{range_text(self.lower, self.upper)}."
        )
