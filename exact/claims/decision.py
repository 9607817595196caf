"""A claim's verdict. Both "proved" and "refuted" come with a certificate that has been checked."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cubecut.exact.evidence.quantities import Bounds
from cubecut.exact.geometry.function import BooleanFunction
from cubecut.exact.geometry.plane import Plane
from cubecut.exact.network_proofs.prover import Proof
from cubecut.exact.networks.network import Network
from cubecut.exact.networks.shallow import answer_json
from cubecut.exact.solving.solution import Solution
from cubecut.exact.targets.target import Target
from cubecut.proofs import Certificate
from cubecut.runtime.screen import Printable

VERDICTS = {True: "proved", False: "refuted", None: "undecided"}


@dataclass(frozen=True, repr=False)
class Decision(Printable):
    """`verdict` is ``proved``, ``refuted`` or ``undecided``; `finding` says what holds, in words.

    `planes` or `network` is the construction that decided it, if one did: for a refuted claim, the
    counterexample. The certificate of an undecided claim holds the bounds that were reached.
    """

    claim: str
    verdict: str
    finding: str
    certificate: Certificate | None
    planes: tuple[Plane, ...] = ()
    network: Network | None = None
    function: BooleanFunction | None = None
    """The function that the claim names, as it was understood."""
    reading: str = ""
    """How the claim's planes or network were understood."""
    target: Target | None = None
    """In place of `function`, where the claim is about layered networks."""
    proof: Proof | None = None
    solution: Solution | None = None
    """For the width of any architecture but plain steps."""
    bounds: Bounds | None = None
    """Those that were proved of its quantity."""
    polynomial: str | None = None
    """The construction for a degree, over -1/+1 inputs."""
    path: Path | None = None
    """Where `verify_all` has saved the certificate."""

    @property
    def construction(self) -> list[str]:
        if self.network:
            return self.network.equations(self.target.input_names if self.target else None)
        return [self.polynomial] if self.polynomial else list(map(str, self.planes))

    @property
    def echo(self) -> str:
        subject = self.function or self.target
        return subject.echo if subject else ""

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    def to_json(self) -> dict[str, Any]:
        return {
            "claim": self.claim,
            "verdict": self.verdict,
            "finding": self.finding,
            "reading": self.reading,
            "function": self.function and self.function.to_json(),
            "planes": [plane.to_json() for plane in self.planes],
            "network": self.network and answer_json(self.network),
            "bounds": self.bounds and self.bounds.to_json(),
            "polynomial": self.polynomial,
            "proof": None if self.proof is None else self.proof.to_json(),
        } | (subject.to_json() if (subject := self.solution or self.target) else {})

    def __repr__(self) -> str:
        return f"Decision({self.verdict}: {self.finding})"
