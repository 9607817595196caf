"""The claims about a given network."""

from collections.abc import Callable, Sequence
from decimal import ROUND_FLOOR, Context
from fractions import Fraction
from typing import Any

import numpy as np

from cubecut.proofs.checker.certificate import WITH_GATES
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
from cubecut.proofs.checker.findings import Claim, Fact, Findings, in_words
from cubecut.proofs.checker.networks import balance, branching, counts
from cubecut.proofs.checker.networks.activations import LIBRARY_ROUNDINGS
from cubecut.proofs.checker.networks.circuits import InEvery, Needs, Only
from cubecut.proofs.checker.networks.domain import Domain
from cubecut.proofs.checker.networks.given import (
    GivenNetwork,
    IsRight,
    Scope,
    place_in_the_domain,
    read_corner,
)
from cubecut.proofs.checker.networks.inside import Inside
from cubecut.proofs.checker.networks.judge import Judge
from cubecut.proofs.checker.networks.network import Network
from cubecut.proofs.checker.networks.rounding import FORMATS, rounding_in
from cubecut.proofs.checker.networks.target import AnswersOf, Arithmetic, read_target
from cubecut.proofs.checker.outputs import MAX_INPUTS

_MOST_NAMED, _MOST_BALANCED = 24, 2048
_LAST_FUNCTIONS = {"sigmoid": "logit", "tanh": "logit", "softmax": "class"}
"""The readout that each keeps in floats. Large logits would tie as classes after a sigmoid."""
_KEYS_OF_TARGETS = ("support", "outputs", "listed", "steps", "gates")
_KEYS_OF_VERSION_4 = ("expression", "classes", "bits", "answers_of", "where_right", "of")


class Right(Claim[GivenNetwork]):
    """The network is right, or some of its parts are right by themselves."""

    def __init__(self, about: GivenNetwork, fields: Json) -> None:
        super().__init__(about, fields)
        self.scope = Scope(about, fields, ["claim", "evidence"])
        self.evidence = fields["evidence"]

    def verify(self, earlier: Sequence[Fact]) -> Fact:
        about, scope = self.about, self.scope
        words = f"{about.words.right} {about.everywhere} in exact arithmetic"
        margin = about.proved_margin(scope.judge(), self.evidence)
        if margin:
            words += f", by a margin of at least {rounded_down(margin)}{about.words.whose}"
        return IsRight(scope.saying(words), margin, is_whole_network=scope.parts is None)


class WrongSoOften(Claim[GivenNetwork]):
    """The least and the most inputs at which it is wrong: `in_all`, and in each of its answers."""

    def __init__(self, about: GivenNetwork, fields: Json) -> None:
        super().__init__(about, fields)
        self.scope = Scope(about, fields, ["claim", "in_all", "by_output", "evidence"])
        answers = 1 if about.network.readout == "class" else about.network.widths[-1]
        stated = [*array(fields["by_output"], "by_output", answers), fields["in_all"]]
        self.stated = [integers(bounds, "the bounds on a count", 2) for bounds in stated]
        self.evidence = fields["evidence"]

    def verify(self, earlier: Sequence[Fact]) -> Fact:
        ledger = self.about.added_up(self.scope.judge(), self.evidence)
        for stated, found in zip(self.stated, ledger.bounds(), strict=True):
            if not stated[0] <= found[0] <= found[1] <= stated[1]:
                raise Rejected(
                    f"it is said to be wrong at {_so_many(stated)} inputs, "
                    f"and the evidence shows {_so_many(found)}"
                )
        return Fact(self.scope.saying(self._in_words(ledger.size)))

    def _in_words(self, size: int) -> str:
        about, (*by_output, in_all) = self.about, self.stated
        inputs = f"{size:,} {about.words.many} of the domain"
        if about.domain.is_cube:
            inputs = f"2^{about.domain.n} {about.words.many}"
        words = f"{about.words.wrong} at {_so_many(in_all)} of the {inputs} in exact arithmetic"
        if not about.target.is_complete:
            words += ", counting only where a target is specified"
        if 1 < len(by_output) <= _MOST_NAMED:
            each = (f"output {k} at {_so_many(bounds)}" for k, bounds in enumerate(by_output, 1))
            words += f" ({', '.join(each)})"
        return words


def _so_many(bounds: list[int]) -> str:
    lower, upper = bounds
    return f"exactly {lower:,}" if lower == upper else f"between {lower:,} and {upper:,}"


class Wrong(Claim[GivenNetwork]):
    """The network is wrong at one input."""

    def __init__(self, about: GivenNetwork, fields: Json) -> None:
        super().__init__(about, fields)
        record(fields, "the claim", ["claim", "input"], ["precision"])
        branching.read_precision(fields)
        self.corner = read_corner(fields["input"], about)

    def verify(self, earlier: Sequence[Fact]) -> Fact:
        about, words = self.about, self.about.words
        place = place_in_the_domain(self.corner, about)
        if not about.judge.at(self.corner[None]).fails.any():
            raise Rejected(f"it is not shown to be wrong at {place}")
        return Fact(f"{words.wrong} at the {words.one} {place} in exact arithmetic")


class NoDirection(Claim[GivenNetwork]):
    """No plane in the values inside parts the targets of these few `inputs`."""

    def __init__(self, about: GivenNetwork, fields: Json) -> None:
        super().__init__(about, fields)
        record(fields, "the claim", ["claim", "inputs", "evidence"])
        stated = array(fields["inputs"], "inputs")
        integer(len(stated), "the number of inputs", 2, _MOST_BALANCED)
        self.corners = np.array([read_corner(each, about) for each in stated])
        self.evidence = fields["evidence"]
        tag(self.evidence, "this evidence", "kind", ["balance"])

    def verify(self, earlier: Sequence[Fact]) -> Fact:
        about, inside = self.about, self.about.inside
        assert inside
        for corner in self.corners:
            place_in_the_domain(corner, about)
        balance.require_balanced(about.judge, inside.layers, self.corners, self.evidence)
        return Fact(
            f"no linear form in {inside.subject}, plus a constant, is above 0 just where the "
            f"target is 1, as {len(self.corners)} inputs show in exact arithmetic"
        )


class RightIn(Claim[GivenNetwork]):
    """The network is right as it runs in a floating-point format."""

    def __init__(self, about: GivenNetwork, fields: Json) -> None:
        super().__init__(about, fields)
        record(fields, "the claim", ["claim", "format", "evidence"], ["then"])
        self.format = tag(fields, "the claim", "format", FORMATS)
        self.last = tag(fields, "the claim", "then", _LAST_FUNCTIONS) if "then" in fields else None
        self.evidence = fields["evidence"]

    def verify(self, earlier: Sequence[Fact]) -> Fact:
        """Either the margin of an earlier claim outweighs all rounding, or a tree bears it."""
        about, network = self.about, self.about.network
        if self.last and _LAST_FUNCTIONS[self.last] != network.readout:
            raise Rejected(f"a last {self.last} does not keep the readout {network.readout}")
        rounding = rounding_in(network, self.format, self.last is not None, about.domain.heartbeat)
        if self.evidence == {"kind": "margin"}:
            self._require_outweighed(rounding.drift, earlier)
        else:
            noisy = Judge(network, about.target, about.domain, rounding.noise)
            branching.right(noisy, self.evidence)
        return Fact(f"{self._assumptions()}, {about.words.right} {about.everywhere}")

    def _require_outweighed(self, drift: Fraction | None, earlier: Sequence[Fact]) -> None:
        margin = None
        for fact in earlier:
            if isinstance(fact, IsRight) and fact.is_whole_network:
                margin = fact.margin
        if margin is None or drift is None:
            raise Rejected("no earlier claim gives a margin that holds against rounding")
        if drift and 2 * drift >= margin:  # two classes may drift towards each other
            raise Rejected(f"rounding in {self.format} may outweigh the margin")

    def _assumptions(self) -> str:
        name, last = self.format, self.last
        parts = ["run in float32 (not TF32)" if name == "float32" else f"run in {name}"]
        if self.about.words.whose:
            parts = [f"with the second exact and the first {parts[0]}"]
        parts.append("with its sums in any order")
        curves = dict.fromkeys(
            layer.activation
            for layer in self.about.network.layers
            if layer.operation.roundings == LIBRARY_ROUNDINGS
        )
        if curves:
            parts.append(f"with {'/'.join(curves)} accurate to {LIBRARY_ROUNDINGS} unit roundoffs")
        parts.append(f"through a last {last}" if last else "with no function after its outputs")
        return ", ".join(parts)


_KINDS: dict[str, type[Claim[GivenNetwork]]] = {
    "right": Right,
    "wrong": Wrong,
    "errors": WrongSoOften,
    "right_in": RightIn,
    "needs": Needs,
    "only": Only,
    "in_every": InEvery,
}
_KEYS_OF_CLAIMS_INSIDE = ("evidence", "input", "inputs", "in_all", "by_output")
"""Each is about all of the network that was built."""


def _kinds_for(inside: Inside) -> dict[str, type[Claim[GivenNetwork]]]:
    if inside.about == "values":
        return {"no_direction": NoDirection}
    return {name: _KINDS[name] for name in ("right", "wrong", "errors")}


class LayeredFindings(Findings[GivenNetwork]):
    kinds = _KINDS

    def __init__(self, document: Json, heartbeat: Callable[[], None]) -> None:
        keys = ["format", "version", "target", "network", "claims"]
        record(document, "the certificate", keys, ["credit", "notes", "domain", "inside"])
        if not all(isinstance(note, str) for note in array(document.get("notes", []), "notes")):
            raise MalformedCertificate("each of the notes must be text")
        version = document["version"]
        later_keys = _KEYS_OF_VERSION_4 if version >= WITH_GATES else ()
        stated = record(document["target"], "the target", ["n"], _KEYS_OF_TARGETS + later_keys)
        if "gates" in stated and version < WITH_GATES:
            raise MalformedCertificate(f"a target of gates needs version {WITH_GATES}")
        n = integer(stated["n"], "n", 1, MAX_INPUTS)
        inside = document.get("inside")
        is_paired = isinstance(inside, dict) and inside.get("about") == "interchange"
        own_inputs = integer(n // 2, "half of n", 1) if is_paired else n
        domain = Domain.cube(own_inputs, heartbeat)
        if "domain" in document:
            domain = Domain.read(document["domain"], own_inputs, heartbeat)
        self.whole = network = Network.read(document["network"], own_inputs, heartbeat)
        if is_paired:
            domain = domain.paired()
        target = read_target(stated, domain)
        if is_paired and not (isinstance(target, Arithmetic) and n == domain.n):
            raise MalformedCertificate("an interchange's target is an expression in two inputs")
        if "inside" in document:
            integer(version, "the version of a certificate with inside", WITH_GATES)
            inside = Inside.read(document["inside"], network)
            network, self.kinds = Network.read(inside.stated, n, heartbeat), _kinds_for(inside)
        self.judge = Judge(network, target, domain)
        checks = self.proved_margin, self.added_up
        given = GivenNetwork(network, target, domain, version, self.judge, *checks, inside)
        super().__init__(given)

    def verify(self, fields: Any) -> None:
        if self.about.inside:
            record(fields, "a claim about the inside", ["claim"], _KEYS_OF_CLAIMS_INSIDE)
        super().verify(fields)

    def proved_margin(self, judge: Judge, evidence: Json) -> Fraction | None:
        """A subclass may share this check among processes."""
        return branching.right(judge, evidence)

    def added_up(self, judge: Judge, evidence: Json) -> counts.Ledger:
        """A subclass may know it already, from adding up these same batches."""
        return counts.added_up(judge, evidence)

    @property
    def margin(self) -> Fraction | None:
        """Of the latest claim that the network, or a part of it, is right."""
        margins = [fact.margin for fact in self.facts if isinstance(fact, IsRight)]
        return margins[-1] if margins else None

    def __str__(self) -> str:
        about = self.about
        domain = f", {about.domain}" if about.domain.phrases else ""
        if about.domain.is_paired:
            domain = f", in which a prime marks the second of two inputs{domain}"
        if isinstance(about.target, AnswersOf) and not about.inside:
            both = f"two networks, first {about.network}, and second {about.target.network}"
            return f"For {both}{domain}: {in_words(self.facts)}."
        return f"For {about.target}{domain}, and {self.whole}: {in_words(self.facts)}."


def rounded_down(number: Fraction) -> str:
    """To three digits."""
    return f"{Context(3, ROUND_FLOOR).divide(number.numerator, number.denominator):g}"
