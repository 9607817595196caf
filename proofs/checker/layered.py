"""Claims about layered networks, which certificates of version 2 hold."""

from collections.abc import Callable
from decimal import ROUND_FLOOR, Context
from fractions import Fraction
from typing import Any

from cubecut.proofs.checker.evidence import branching
from cubecut.proofs.checker.fields import (
    Json,
    MalformedCertificate,
    Rejected,
    array,
    integer,
    integers,
    record,
    tag,
)
from cubecut.proofs.checker.networks.network import Network
from cubecut.proofs.checker.networks.target import Target

_MOST_NAMED = 24


class LayeredFindings:
    """The claims verified so far."""

    def __init__(self, document: Json, heartbeat: Callable[[], None]) -> None:
        keys = ["format", "version", "target", "network", "claims"]
        record(document, "the certificate", keys, ["credit"])
        self.heartbeat = heartbeat
        self.target = Target.read(document["target"])
        self.network = Network.read(document["network"], self.target.n)
        self.margin: Fraction | None = None
        """Of the latest claim."""
        self.facts: list[str] = []

    def verify(self, claim: Any) -> None:
        verifiers = {"right": self._right, "wrong": self._wrong}
        verifiers[tag(claim, "a claim", "claim", verifiers)](claim)

    def _right(self, claim: Json) -> None:
        record(claim, "the claim", ["claim", "evidence"], ["units"])
        network, scope = self.network, ""
        if "units" in claim:
            units = sorted({self._unit(entry) for entry in array(claim["units"], "units")})
            names = ", ".join(f"{layer}.{unit}" for layer, unit in units[:_MOST_NAMED])
            if len(units) > _MOST_NAMED:
                names += ", .."
            network = network.only(set(units))
            scope = f"with every hidden unit set to 0 but {len(units)} (layer.unit: {names}), "
        self.margin = branching.right(network, self.target, claim["evidence"], self.heartbeat)
        margin = f", by a margin of at least {rounded_down(self.margin)}" if self.margin else ""
        self.facts.append(f"{scope}it is right {self.target.everywhere}{margin}")

    def _unit(self, entry: object) -> tuple[int, int]:
        layer, unit = integers(entry, "a unit", 2)
        integer(layer, "a hidden layer", 1, len(self.network.layers) - 1)
        return layer, integer(unit, f"a unit of layer {layer}", 1, self.network.widths[layer])

    def _wrong(self, claim: Json) -> None:
        record(claim, "the claim", ["claim", "input", "precision"])
        x = integers(claim["input"], "the input", self.target.n)
        if not set(x) <= {-1, 1}:
            raise MalformedCertificate("the input must hold -1 and +1 alone")
        judge = branching.Judge(self.network, self.target, claim["precision"], self.heartbeat)
        place = "(" + ",".join(f"{value:+d}" for value in x) + ")"
        if not judge.is_wrong_at(x):
            raise Rejected(f"it is not shown to be wrong at {place}")
        self.facts.append(f"it is wrong at the corner {place}")

    def __str__(self) -> str:
        return f"For {self.target}, and {self.network}: {'; '.join(self.facts)}."


def rounded_down(number: Fraction) -> str:
    """To three digits."""
    return f"{Context(3, ROUND_FLOOR).divide(number.numerator, number.denominator):g}"
