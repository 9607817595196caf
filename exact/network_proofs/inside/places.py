"""A place inside a network, and the prover for a claim about it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cubecut.exact.domains import Domain
from cubecut.exact.evidence.certify import Json
from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.models.weights.documents import from_layers
from cubecut.exact.network_proofs.prover import Proof, Prover
from cubecut.exact.network_proofs.statements import subject_json
from cubecut.exact.networks.layer import joined
from cubecut.exact.networks.network import Network
from cubecut.exact.networks.stated import network_json
from cubecut.exact.targets.target import Target
from cubecut.proofs.checker.fields import MalformedCertificate
from cubecut.proofs.checker.networks.inside import built
from cubecut.runtime.deadline import NEVER, Deadline
from cubecut.runtime.errors import BadInput, listed, naming, require_integer


@dataclass(frozen=True)
class Place:
    """The values of some `layers` of a network, joined, or the sums of one. 0 is the inputs."""

    network: Network
    layers: tuple[int, ...]
    are_sums: bool = False
    given_name: str | None = None
    """What the user's module calls it."""

    @classmethod
    def hidden(cls, network: Network, layer: object) -> "Place":
        """A hidden layer, from 1."""
        numbers = network.hidden_numbers
        if not numbers:
            raise BadInput(f"the {network.full_name} has no hidden layer")
        return cls(
            network, (numbers[require_integer("the hidden layer", layer, 1, len(numbers)) - 1],)
        )

    @classmethod
    def last(cls, network: Network) -> "Place":
        """All that the outputs read."""
        return cls(network, network.layers[-1].sources)

    @property
    def width(self) -> int:
        return sum(self.network.widths[number] for number in self.layers)

    def at(self, X: Floats) -> Floats:
        """In doubles, for rows as the network takes them."""
        step = max((1 << 20) // sum(self.network.widths), 16)
        parts = (X[first : first + step] for first in range(0, max(len(X), 1), step))
        return np.vstack(list(map(self._at, parts)))

    def _at(self, X: Floats) -> Floats:
        own = (sums if self.are_sums else values for sums, values in self.network.sums(X))
        return joined([X, *own], self.layers)

    @cached_property
    def stated_network(self) -> Json:
        return network_json(self.network)

    def stating(self, about: str, **more: object) -> Json:
        """The `inside` of a certificate."""
        sums = {"sums": True} if self.are_sums and about != "unit" else {}
        return {"about": about, "layers": list(self.layers), **sums, **more}

    def built_for(self, inside: Json, deadline: Deadline = NEVER) -> Network:
        """The network that is right just if that claim holds."""
        with naming("the network for this claim"):
            try:
                return from_layers(
                    built(self.stated_network, self.network.n, inside), deadline.poll
                )
            except MalformedCertificate as error:  # past the checker's limits
                raise BadInput(str(error)) from None

    @property
    def hidden_layer(self) -> int | None:
        """Its place among the hidden layers, from 1, if it is one of them."""
        first, *others = self.layers
        numbers = self.network.hidden_numbers
        return numbers.index(first) + 1 if first in numbers and not others else None

    @property
    def name(self) -> str:
        numbers = self.network.hidden_numbers
        names = [
            f"hidden layer {numbers.index(number) + 1}"
            if number in numbers
            else (f"auxiliary layer {number}" if number else "the inputs")
            for number in self.layers
        ]
        return listed(names) + (f" ({self.given_name!r})" if self.given_name else "")

    def __str__(self) -> str:
        return f"the {'sums' if self.are_sums else 'values'} of {self.name}"


class InsideProver(Prover):
    """Its `network` is the one that the checker builds, and its certificate holds the whole.

    For an interchange, the target is on pairs of inputs from the `single` domain.
    """

    def __init__(
        self,
        place: Place,
        inside: Json,
        target: Target,
        deadline: Deadline,
        notes: Sequence[str] = (),
        single: Domain | None = None,
    ) -> None:
        super().__init__(place.built_for(inside, deadline), target, deadline, notes)
        self.place, self.inside, self.single = place, inside, single

    @cached_property
    def _subject(self) -> Json:
        subject = subject_json(self.target)
        if self.single:
            subject = subject_json(replace(self.target, domain=self.single)) | {
                "target": subject["target"]
            }
        notes = {"notes": list(self.notes)} if self.notes else {}
        return subject | notes | {"network": self.place.stated_network, "inside": self.inside}

    def refutation(self, claim: Json) -> Proof | None:
        """None unless the checker accepts the claim."""
        return self.attested(Proof("refuted")) if self._offer(claim) else None
