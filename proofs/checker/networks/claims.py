"""The claims about a given network."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Context
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from cubecut.proofs.checker.arithmetic.integers import Array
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
    shown,
    tag,
    within_limit,
)
from cubecut.proofs.checker.findings import Claim, Fact, Findings, in_words
from cubecut.proofs.checker.networks import balance, branching, counts, subsets
from cubecut.proofs.checker.networks.activations import LIBRARY_ROUNDINGS
from cubecut.proofs.checker.networks.domain import Domain
from cubecut.proofs.checker.networks.inside import Inside
from cubecut.proofs.checker.networks.judge import Judge
from cubecut.proofs.checker.networks.network import Head, Held, Network, Part
from cubecut.proofs.checker.networks.rounding import FORMATS, rounding_in
from cubecut.proofs.checker.networks.subsets import Sets
from cubecut.proofs.checker.networks.target import AnswersOf, Arithmetic, Target, read_target
from cubecut.proofs.checker.networks.variables import corner_in_words
from cubecut.proofs.checker.outputs import MAX_INPUTS

_MOST_NAMED, _MOST_BALANCED = 24, 2048
_LAST_FUNCTIONS = {"sigmoid": "logit", "tanh": "logit", "softmax": "class"}
"""The readout that each keeps in floats. Large logits would tie as classes after a sigmoid."""
_KEYS_OF_TARGETS = ("support", "outputs", "listed", "steps", "gates")
_KEYS_OF_VERSION_4 = ("expression", "classes", "bits", "answers_of", "where_right", "of")


class Words(NamedTuple):
    """How a statement speaks of one network, or of two, of which the second is the target."""

    right: str
    wrong: str
    whose: str
    """After a margin, a unit or a format."""
    one: str = "input"
    many: str = "inputs"


_OF_ONE = Words("it is right", "it is wrong", "")
_OF_TWO = Words("the two agree", "the two differ", " in the first")


def _words_for(inside: Inside) -> Words:
    if inside.about == "interchange":
        lead = f"with {inside.subject} taken from the second input, its answer to the first"
        return Words(f"{lead} is the target", f"{lead} is not the target", "", "pair", "pairs")
    lead = f"{inside.subject} is above 0 just where the target is 1"
    return Words(f"{lead},", f"the statement that {lead} fails", "")


@dataclass(frozen=True)
class GivenNetwork:
    """A network, its target and its domain, as a certificate of this `version` states them."""

    network: Network
    target: Target
    domain: Domain
    version: int
    judge: Judge
    proved_margin: Callable[[Judge, Json], Fraction | None]
    added_up: Callable[[Judge, Json], counts.Ledger]
    inside: Inside | None = None
    """Then `network` is the one that was built for it."""

    @property
    def everywhere(self) -> str:
        if not self.target.is_complete:
            return "wherever a target is specified"
        if self.domain.is_cube:
            return f"on all 2^{self.domain.n} {self.words.many}"
        return "on all pairs from the domain" if self.domain.is_paired else "on the whole domain"

    @property
    def words(self) -> Words:
        if self.inside:
            return _words_for(self.inside)
        return _OF_TWO if isinstance(self.target, AnswersOf) else _OF_ONE


@dataclass(frozen=True)
class IsRight(Fact):
    """The `margin` is None if no input has a target, or the network is its own."""

    margin: Fraction | None
    is_whole_network: bool


class Ablation:
    """What a claim about some of the parts puts in place of the others."""

    def __init__(self, about: GivenNetwork, fields: Json) -> None:
        network, self.about = about.network, about
        self.held: Held | None = None
        self.words = "set to 0"
        if "held" in fields:
            self.held = network.read_held(fields["held"])
            self.words = f"held at a constant (SHA-256 {digest(fields['held'])[:16]}..)"
        if network.has_tied_units:
            self.words += " at all steps and positions"
        self.kept = " and all auxiliary layers kept" if network.auxiliary else ""
        if network.heads:
            self.kept = " and all other auxiliary values kept"

    @property
    def of_the_others(self) -> str:
        """To open a sentence about all sets of parts."""
        parts = "hidden units and heads" if self.about.network.heads else "hidden units"
        others = f"its other {parts}"
        if self.about.words is _OF_TWO:
            others = f"the other {parts} of the first"
        return f"with {others} {self.words}{self.kept}"


class Scope:
    """What a claim is about: the whole network, or its `units` and `heads` alone."""

    def __init__(self, about: GivenNetwork, fields: Json, keys: list[str]) -> None:
        self.about = about
        self.parts: frozenset[Part] | None = None
        is_partial = "units" in fields or "units" in keys
        named = ["units", "heads"] if about.network.heads else ["units"]
        record(
            fields,
            "the claim",
            keys + named if is_partial else keys,
            ["held"] if is_partial else [],
        )
        if is_partial:
            self.parts = frozenset(part for key in named for part in self._parts(fields, key))
        self.ablation = Ablation(about, fields)

    def _parts(self, fields: Json, key: str) -> Iterator[Part]:
        known, kind = set(self.about.network.parts), key.removesuffix("s")
        for entry in array(fields[key], key):
            layer, number = integers(entry, f"a {kind}", 2)
            part = Head(layer, number) if key == "heads" else (layer, number)
            if part not in known:
                raise MalformedCertificate(f"the network has no {kind} {shown(entry)}")
            yield part

    def judge(self) -> Judge:
        about = self.about
        if self.parts is None:
            return about.judge
        return Judge(about.network.only(self.parts, self.ablation.held), about.target, about.domain)

    @property
    def names(self) -> str:
        """How many parts it has, and which."""
        heads = sorted(part for part in self.parts or () if isinstance(part, Head))
        units = sorted(part for part in self.parts or () if not isinstance(part, Head))
        kinds: dict[str, Sequence[Part]] = {"unit": units, "head": heads}
        lists = []
        for kind, parts in kinds.items():
            names = ", ".join(f"{part[0]}.{part[1]}" for part in parts[:_MOST_NAMED])
            if parts or (kind == "unit" and not heads):
                lists.append(f"layer.{kind}: {names}{', ..' if parts[_MOST_NAMED:] else ''}")
        return f"{len(units) + len(heads)} ({'; '.join(lists)})"

    def saying(self, words: str) -> str:
        if self.parts is None:
            return words
        heads = " and the output of every head" if self.about.network.heads else ""
        return (
            f"with every hidden unit{heads}{self.about.words.whose} {self.ablation.words} "
            f"but {self.names}{self.ablation.kept}, {words}"
        )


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
        self.corner = _read_corner(fields["input"], about)

    def verify(self, earlier: Sequence[Fact]) -> Fact:
        about, words = self.about, self.about.words
        place = _place_in_the_domain(self.corner, about)
        if not about.judge.at(self.corner[None]).fails.any():
            raise Rejected(f"it is not shown to be wrong at {place}")
        return Fact(f"{words.wrong} at the {words.one} {place} in exact arithmetic")


def _read_corner(value: object, about: GivenNetwork) -> Array:
    """Version 2 gives an input as -1/+1. Later ones give it as the network takes it."""
    x = integers(value, "the input", about.network.n)
    is_in_bits = about.network.inputs == "01" and about.version > LAYERED
    false = 0 if is_in_bits else -1
    if not set(x) <= {false, 1}:
        raise MalformedCertificate(f"the input must hold {false} and 1 alone")
    return np.where(np.array(x) == 1, 1, -1)


def _place_in_the_domain(corner: Array, about: GivenNetwork) -> str:
    domain, coding = about.domain, about.network.inputs
    is_halved = domain.is_paired and not domain.variables
    parts = np.split(corner, 2) if is_halved else [corner]
    place = " and ".join(corner_in_words(domain.variables, part, coding) for part in parts)
    if not domain.contains(corner[None]).all():
        raise Rejected(f"{place} is not in the domain")
    return place


class NoDirection(Claim[GivenNetwork]):
    """No plane in the values inside parts the targets of these few `inputs`."""

    def __init__(self, about: GivenNetwork, fields: Json) -> None:
        super().__init__(about, fields)
        record(fields, "the claim", ["claim", "inputs", "evidence"])
        stated = array(fields["inputs"], "inputs")
        integer(len(stated), "the number of inputs", 2, _MOST_BALANCED)
        self.corners = np.array([_read_corner(each, about) for each in stated])
        self.evidence = fields["evidence"]
        tag(self.evidence, "this evidence", "kind", ["balance"])

    def verify(self, earlier: Sequence[Fact]) -> Fact:
        about, inside = self.about, self.about.inside
        assert inside
        for corner in self.corners:
            _place_in_the_domain(corner, about)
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
        if self.about.words is _OF_TWO:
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


class Needs(Claim[GivenNetwork]):
    """No fewer of the parts are right by themselves."""

    def __init__(self, about: GivenNetwork, fields: Json) -> None:
        super().__init__(about, fields)
        record(fields, "the claim", ["claim", "at_least", "evidence"], ["held"])
        self.count = integer(fields["at_least"], "at_least", 1, subsets.MAX_UNITS_NEEDED)
        self.ablation = Ablation(about, fields)
        self.evidence = fields["evidence"]

    def verify(self, earlier: Sequence[Fact]) -> Fact:
        about, ablation = self.about, self.ablation
        subsets.none_is_right(about.judge, ablation.held, Sets(self.count - 1), self.evidence)
        words = f"no fewer than {self.count} are right {about.everywhere}"
        return Fact(f"{ablation.of_the_others}, {words}")


class _AboutOtherSets(Claim[GivenNetwork]):
    """It names some parts, and says that certain sets of parts are all wrong somewhere."""

    def __init__(self, about: GivenNetwork, fields: Json) -> None:
        super().__init__(about, fields)
        self.scope = Scope(about, fields, ["claim", "units", "evidence"])
        if not self.scope.parts:
            raise MalformedCertificate("the claim must name a unit or a head")
        self.parts, self.evidence = self.scope.parts, fields["evidence"]

    def ruling_out(self, sets: Sets, which: str) -> Fact:
        about, ablation = self.about, self.scope.ablation
        within_limit(sets.most, subsets.MAX_UNITS_NEEDED, "the size of a set")
        subsets.none_is_right(about.judge, ablation.held, sets, self.evidence)
        return Fact(f"{ablation.of_the_others}, {which} is right {about.everywhere}")


class Only(_AboutOtherSets):
    """No other set of as many parts, or of fewer, is right by itself."""

    def verify(self, earlier: Sequence[Fact]) -> Fact:
        size = len(self.parts)
        which = f"no set of at most {size} other than these {self.scope.names}"
        return self.ruling_out(Sets(size, but=self.parts), which)


class InEvery(_AboutOtherSets):
    """Every set of parts that is right by itself has all of these."""

    def verify(self, earlier: Sequence[Fact]) -> Fact:
        sets = Sets(len(self.about.network.parts) - 1, needed=tuple(sorted(self.parts)))
        return self.ruling_out(sets, f"no set that lacks any of these {self.scope.names}")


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
