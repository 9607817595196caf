"""What the claims about a given network are about, and the words that they share."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from cubecut.proofs.checker.arithmetic.integers import Array
from cubecut.proofs.checker.certificate import LAYERED
from cubecut.proofs.checker.fields import (
    Json,
    MalformedCertificate,
    Rejected,
    array,
    digest,
    integers,
    record,
    shown,
)
from cubecut.proofs.checker.findings import Fact
from cubecut.proofs.checker.networks import counts
from cubecut.proofs.checker.networks.domain import Domain
from cubecut.proofs.checker.networks.inside import Inside
from cubecut.proofs.checker.networks.judge import Judge
from cubecut.proofs.checker.networks.network import Head, Held, Network, Part
from cubecut.proofs.checker.networks.target import AnswersOf, Target
from cubecut.proofs.checker.networks.variables import corner_in_words

_MOST_NAMED = 24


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


def read_corner(value: object, about: GivenNetwork) -> Array:
    """Version 2 gives an input as -1/+1. Later ones give it as the network takes it."""
    x = integers(value, "the input", about.network.n)
    is_in_bits = about.network.inputs == "01" and about.version > LAYERED
    false = 0 if is_in_bits else -1
    if not set(x) <= {false, 1}:
        raise MalformedCertificate(f"the input must hold {false} and 1 alone")
    return np.where(np.array(x) == 1, 1, -1)


def place_in_the_domain(corner: Array, about: GivenNetwork) -> str:
    domain, coding = about.domain, about.network.inputs
    is_halved = domain.is_paired and not domain.variables
    parts = np.split(corner, 2) if is_halved else [corner]
    place = " and ".join(corner_in_words(domain.variables, part, coding) for part in parts)
    if not domain.contains(corner[None]).all():
        raise Rejected(f"{place} is not in the domain")
    return place
