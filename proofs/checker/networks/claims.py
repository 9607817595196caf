"""Claims about layered networks."""

from collections.abc import Callable
from decimal import ROUND_FLOOR, Context
from fractions import Fraction
from typing import Any

import numpy as np

from cubecut.proofs.checker.certificate import LAYERED, WITH_GATES
from cubecut.proofs.checker.fields import (
    Json,
    MalformedCertificate,
    Rejected,
    array,
    digest,
    integer,
    integers,
    record,
    tag,
)
from cubecut.proofs.checker.networks import branching, subsets
from cubecut.proofs.checker.networks.activations import LIBRARY_ROUNDINGS
from cubecut.proofs.checker.networks.domain import Domain
from cubecut.proofs.checker.networks.judge import Judge
from cubecut.proofs.checker.networks.network import Held, Network
from cubecut.proofs.checker.networks.rounding import FORMATS, rounding_in
from cubecut.proofs.checker.networks.target import MAX_INPUTS, read_target
from cubecut.proofs.checker.networks.variables import corner_in_words

_MOST_NAMED, _EXACTLY = 24, " in exact arithmetic"
_LAST_FUNCTIONS = {"sigmoid": "logit", "tanh": "logit", "softmax": "class"}
"""The readout that each keeps in floats. Large logits would tie as classes after a sigmoid."""
_KEYS_OF_TARGETS = ("support", "outputs", "listed", "steps", "gates")


class LayeredFindings:
    """The claims verified so far."""

    def __init__(self, document: Json, heartbeat: Callable[[], None]) -> None:
        keys = ["format", "version", "target", "network", "claims"]
        record(document, "the certificate", keys, ["credit", "notes", "domain"])
        if not all(isinstance(note, str) for note in array(document.get("notes", []), "notes")):
            raise MalformedCertificate("each of the notes must be text")
        self.heartbeat, self.version = heartbeat, document["version"]
        stated = record(document["target"], "the target", ["n"], _KEYS_OF_TARGETS)
        if "gates" in stated and self.version < WITH_GATES:
            raise MalformedCertificate(f"a target of gates needs version {WITH_GATES}")
        self.n = integer(stated["n"], "n", 1, MAX_INPUTS)
        self.domain = Domain.cube(self.n, heartbeat)
        if "domain" in document:
            self.domain = Domain.read(document["domain"], self.n, heartbeat)
        self.target = read_target(stated, self.domain)
        self.network = Network.read(document["network"], self.n, heartbeat)
        self.judge = Judge(self.network, self.target, self.domain)
        self.margin: Fraction | None = None
        """Of the latest claim that it, or a part of it, is right."""
        self.margin_of_all: Fraction | None = None
        """Set once the whole network is proved right."""
        self.facts: list[str] = []

    def verify(self, claim: Any) -> None:
        verifiers = {"right": self._right, "wrong": self._wrong, "right_in": self._right_in}
        verifiers["needs"] = self._needs
        verifiers[tag(claim, "a claim", "claim", verifiers)](claim)

    def _right(self, claim: Json) -> None:
        record(
            claim, "the claim", ["claim", "evidence"], ["units", "held"] if "units" in claim else []
        )
        judge, scope = self.judge, ""
        if "units" in claim:
            units = sorted({self._unit(entry) for entry in array(claim["units"], "units")})
            names = ", ".join(f"{layer}.{unit}" for layer, unit in units[:_MOST_NAMED])
            if len(units) > _MOST_NAMED:
                names += ", .."
            held, ablated = self._ablation(claim)
            judge = Judge(self.network.only(units, held), self.target, self.domain)
            scope = f"with every hidden unit {ablated} but {len(units)} (layer.unit: {names})"
            scope += f"{self._auxiliary_kept}, "
        self.margin = self.proved_margin(judge, claim["evidence"])
        if "units" not in claim:
            self.margin_of_all = self.margin
        margin = f", by a margin of at least {rounded_down(self.margin)}" if self.margin else ""
        self.facts.append(f"{scope}it is right {self._everywhere}{_EXACTLY}{margin}")

    def proved_margin(self, judge: Judge, evidence: Json) -> Fraction | None:
        return branching.right(judge, evidence)

    def _ablation(self, claim: Json) -> tuple[Held | None, str]:
        if "held" not in claim:
            return None, "set to 0"
        held = self.network.read_held(claim["held"])
        return held, f"held at a constant (SHA-256 {digest(claim['held'])[:16]}..)"

    def _needs(self, claim: Json) -> None:
        record(claim, "the claim", ["claim", "at_least", "evidence"], ["held"])
        count = integer(claim["at_least"], "at_least", 1, subsets.MAX_UNITS_NEEDED)
        held, ablated = self._ablation(claim)
        subsets.too_few(self.judge, held, count - 1, claim["evidence"])
        self.facts.append(
            f"with its other hidden units {ablated}{self._auxiliary_kept}, "
            f"no fewer than {count} are right {self._everywhere}"
        )

    @property
    def _auxiliary_kept(self) -> str:
        return " and all auxiliary layers kept" if self.network.auxiliary else ""

    def _unit(self, entry: object) -> tuple[int, int]:
        layer, unit = integers(entry, "a unit", 2)
        hidden = self.network.hidden
        integer(layer, "a hidden layer", 1, len(hidden))
        width = self.network.widths[hidden[layer - 1]]
        return layer, integer(unit, f"a unit of layer {layer}", 1, width)

    def _right_in(self, claim: Json) -> None:
        """Either the margin of an earlier claim outweighs all rounding, or a tree bears it."""
        record(claim, "the claim", ["claim", "format", "evidence"], ["then"])
        name = tag(claim, "the claim", "format", FORMATS)
        last = tag(claim, "the claim", "then", _LAST_FUNCTIONS) if "then" in claim else None
        if last and _LAST_FUNCTIONS[last] != self.network.readout:
            raise Rejected(f"a last {last} does not keep the readout {self.network.readout}")
        rounding = rounding_in(self.network, name, last is not None, self.heartbeat)
        if claim["evidence"] != {"kind": "margin"}:
            judge = Judge(self.network, self.target, self.domain, rounding.noise)
            branching.right(judge, claim["evidence"])
        elif self.margin_of_all is None or rounding.drift is None:
            raise Rejected("no earlier claim gives a margin that holds against rounding")
        elif rounding.drift and 2 * rounding.drift >= self.margin_of_all:
            raise Rejected(f"rounding in {name} may outweigh the margin")
        self.facts.append(f"{self._as_run(name, last)}, it is right {self._everywhere}")

    def _as_run(self, name: str, last: str | None) -> str:
        """All that the claim takes for granted."""
        parts = ["run in float32 (not TF32)" if name == "float32" else f"run in {name}"]
        parts.append("with its sums in any order")
        curves = dict.fromkeys(
            layer.activation
            for layer in self.network.layers
            if layer.operation.roundings == LIBRARY_ROUNDINGS
        )
        if curves:
            parts.append(f"with {'/'.join(curves)} accurate to {LIBRARY_ROUNDINGS} unit roundoffs")
        parts.append(f"through a last {last}" if last else "with no function after its outputs")
        return ", ".join(parts)

    def _wrong(self, claim: Json) -> None:
        """Version 2 gives the input as -1/+1. Later ones give it as the network takes it."""
        record(claim, "the claim", ["claim", "input"], ["precision"])
        branching.read_precision(claim)
        x = integers(claim["input"], "the input", self.n)
        takes_bits = self.network.inputs == "01"
        false = 0 if takes_bits and self.version > LAYERED else -1
        if not set(x) <= {false, 1}:
            raise MalformedCertificate(f"the input must hold {false} and 1 alone")
        corner = np.where(np.array([x]) == 1, 1, -1)
        place = corner_in_words(self.domain.variables, corner[0], self.network.inputs)
        if not self.domain.contains(corner).all():
            raise Rejected(f"{place} is not in the domain")
        if not self.judge.at(corner).fails.any():
            raise Rejected(f"it is not shown to be wrong at {place}")
        self.facts.append(f"it is wrong at the input {place}{_EXACTLY}")

    @property
    def _everywhere(self) -> str:
        if not self.target.is_complete:
            return "wherever a target is specified"
        return f"on all 2^{self.n} inputs" if self.domain.is_cube else "on the whole domain"

    def __str__(self) -> str:
        domain = f", {self.domain}" if self.domain.phrases else ""
        return f"For {self.target}{domain}, and {self.network}: {'; '.join(self.facts)}."


def rounded_down(number: Fraction) -> str:
    """To three digits."""
    return f"{Context(3, ROUND_FLOOR).divide(number.numerator, number.denominator):g}"
