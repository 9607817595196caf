"""The claims about all sets of a given network's parts."""

from collections.abc import Sequence

from cubecut.proofs.checker.fields import (
    Json,
    MalformedCertificate,
    integer,
    record,
    within_limit,
)
from cubecut.proofs.checker.findings import Claim, Fact
from cubecut.proofs.checker.networks import subsets
from cubecut.proofs.checker.networks.given import (
    Ablation,
    GivenNetwork,
    Scope,
)
from cubecut.proofs.checker.networks.subsets import Sets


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
