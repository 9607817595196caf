"""The claims about planes, and about networks of steps with one output."""

from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise

from cubecut.proofs.checker.cube import Plane
from cubecut.proofs.checker.fields import (
    Json,
    MalformedCertificate,
    Rejected,
    array,
    integer,
    record,
    tag,
)
from cubecut.proofs.checker.findings import (
    BoundClaim,
    Claim,
    Fact,
    Findings,
    in_words,
    lower_bounds,
)
from cubecut.proofs.checker.planes import chains, clausal, construction, farkas, sums
from cubecut.proofs.checker.planes.lower_bounds import CannotCut, TooFew, require_width_follows_cuts
from cubecut.proofs.checker.statement import Function, Problem, Restriction

_ENOUGH_UNITS = {"network": construction.computes, "corners": construction.unit_per_corner}
_ENOUGH_EDGES = {"planes": construction.cut_at_least, "middle_layer": chains.middle_layer}


class CutNumber(BoundClaim[Problem]):
    def quantity(self) -> str:
        return _cut_number_text(self.about)

    def verify_at_least(self, earlier: Sequence[Fact]) -> None:
        TooFew(self.about, "cut_number", self.value - 1).verify(self.evidence)

    def verify_at_most(self) -> None:
        if tag(self.evidence, "this evidence", "kind", ["planes", "sum"]) == "sum":
            sums.cut_every_edge(self.about, self.value, self.evidence)
            return
        every_edge = self.about.function.required_count
        construction.cut_at_least(self.about, self.value, every_edge, self.evidence)


class Width(BoundClaim[Problem]):
    def quantity(self) -> str:
        return "the width (fewest hidden units of a threshold network that computes it)"

    def verify_at_least(self, earlier: Sequence[Fact]) -> None:
        if self.evidence != {"kind": "cut_number"}:
            TooFew(self.about, "width", self.value - 1).verify(self.evidence)
            return
        require_width_follows_cuts(self.about)
        proved = lower_bounds(earlier).get(_cut_number_text(self.about), 0)
        if proved < self.value:
            raise Rejected(f"earlier claims give a cut number of {proved}, not of {self.value}")

    def verify_at_most(self) -> None:
        kind = tag(self.evidence, "this evidence", "kind", _ENOUGH_UNITS)
        _ENOUGH_UNITS[kind](self.about, self.value, self.evidence)


class MaxEdgesCut(BoundClaim[Problem]):
    more_keys = ("k",)

    def __init__(self, about: Problem, fields: Json) -> None:
        super().__init__(about, fields)
        self.k = integer(fields["k"], "k", 1)

    def quantity(self) -> str:
        planes = "1 plane cuts" if self.k == 1 else f"{self.k} planes cut"
        return f"the most {_edges_text(self.about)} that {planes}"

    def verify_at_least(self, earlier: Sequence[Fact]) -> None:
        kind = tag(self.evidence, "this evidence", "kind", _ENOUGH_EDGES)
        _ENOUGH_EDGES[kind](self.about, self.k, self.value, self.evidence)

    def verify_at_most(self) -> None:
        CannotCut(self.about, self.k, self.value + 1).verify(self.evidence)


class PlanesCut(Claim[Problem]):
    def __init__(self, about: Problem, fields: Json) -> None:
        super().__init__(about, fields)
        record(fields, "the claim", ["claim", "planes", "edges"])
        self.planes = construction.read_planes(about, fields["planes"])
        self.edges = integer(fields["edges"], "edges")

    def verify(self, earlier: Sequence[Fact]) -> Fact:
        found = construction.required_edges_cut(self.about, self.planes).bit_count()
        if found != self.edges:
            raise Rejected(f"the planes cut {found} required edges, not {self.edges}")
        planes = _planes_text(self.planes)
        return Fact(f"the planes {planes} cut exactly {found} {_edges_text(self.about)}")


class NetworkRight(Claim[Problem]):
    def __init__(self, about: Problem, fields: Json) -> None:
        super().__init__(about, fields)
        record(fields, "the claim", ["claim", "network", "corners"])
        self.units, self.output = construction.read_network(about, fields["network"])
        self.corners = integer(fields["corners"], "corners")

    def verify(self, earlier: Sequence[Fact]) -> Fact:
        specified = self.about.function.specified_count
        wrong = construction.wrong_corners(self.about, self.units, self.output)
        found = specified - wrong.bit_count()
        if found != self.corners:
            raise Rejected(f"the network is right at {found} corners, not at {self.corners}")
        units, output = _planes_text(self.units), _planes_text([self.output])
        return Fact(
            f"the network with hidden units {units} and output unit {output} "
            f"is right at exactly {found} of {specified} specified corners"
        )


class NoOutputUnit(Claim[Problem]):
    def __init__(self, about: Problem, fields: Json) -> None:
        super().__init__(about, fields)
        record(fields, "the claim", ["claim", "planes", "evidence"])
        self.planes = construction.read_planes(about, fields["planes"])
        self.evidence = fields["evidence"]

    def verify(self, earlier: Sequence[Fact]) -> Fact:
        tag(self.evidence, "this evidence", "kind", ["farkas"])
        farkas.no_output_unit(self.about, self.planes, self.evidence)
        return Fact(f"no output unit computes it from the planes {_planes_text(self.planes)}")


class TooFewInBlocks(Claim[Problem]):
    def __init__(self, about: Problem, fields: Json) -> None:
        super().__init__(about, fields)
        record(fields, "the claim", ["claim", "for", "k", "blocks", "evidence"])
        self.quantity = tag(fields, "the claim", "for", ["cut_number", "width"])
        sizes = array(fields["blocks"], "blocks")
        self.blocks = [integer(size, "a block's size", 1) for size in sizes]
        if sum(self.blocks) != about.function.n:
            raise MalformedCertificate(f"the blocks' sizes must add up to {about.function.n}")
        self.k = integer(fields["k"], "k", 1)
        self.evidence = fields["evidence"]

    def verify(self, earlier: Sequence[Fact]) -> Fact:
        clausal.too_few_in_blocks(self.about, self.quantity, self.k, self.blocks, self.evidence)
        runs = pairwise(accumulate(self.blocks, initial=0))
        blocks = ", ".join(f"x{a + 1}..x{b}" if b > a + 1 else f"x{b}" for a, b in runs)
        none = f"no threshold network with {self.k} or fewer hidden units computes it"
        if self.quantity == "cut_number":  # the CNF obeys no restriction, so ties are no way out
            none = f"no {self.k} or fewer planes cut all {_edges_text(self.about)}, and so {none}"
        return Fact(
            f"{none}, provided that each plane has equal weights inside each of the blocks "
            f"({blocks}); this holds for that structure only"
        )


_KINDS: dict[str, type[Claim[Problem]]] = {
    "cut_number": CutNumber,
    "width": Width,
    "max_edges_cut": MaxEdgesCut,
    "planes_cut": PlanesCut,
    "network_right": NetworkRight,
    "no_output_unit": NoOutputUnit,
    "too_few_in_blocks": TooFewInBlocks,
}


class PlaneFindings(Findings[Problem]):
    kinds = _KINDS

    def __init__(self, document: Json, heartbeat: Callable[[], None]) -> None:
        keys = ["format", "version", "function", "claims"]
        record(document, "the certificate", keys, ["restriction", "credit"])
        restriction = Restriction.read(document.get("restriction", {}))
        super().__init__(Problem(Function.read(document["function"]), restriction, heartbeat))

    def __str__(self) -> str:
        scope = ""
        if self.about.restriction:
            scope = f", counting only {self.about.restriction}"
            if self.kinds_proved & {Width, TooFewInBlocks}:
                scope += ", and any output unit"
        return f"For {self.about.function}{scope}: {in_words(self.facts)}."


def _edges_text(problem: Problem) -> str:
    return f"of the {problem.function.required_count} required edges"


def _cut_number_text(problem: Problem) -> str:
    return f"the cut number (fewest planes that cut all {_edges_text(problem)})"


def _planes_text(planes: list[Plane]) -> str:
    return "{" + ", ".join(f"w={plane.w} b={plane.b}" for plane in planes) + "}"
