"""Claims about the named problems of the general engine: covers, faces, dimension and degree."""

import re
from dataclasses import dataclass, replace
from typing import ClassVar

from cubecut.exact.claims.arguments import Arguments, one_target, whole_number
from cubecut.exact.claims.claim import Claim, Statement, bounds_in_words
from cubecut.exact.claims.decision import Decision
from cubecut.exact.claims.games import game_claim
from cubecut.exact.claims.lookup import Lookup
from cubecut.exact.conditions.bounds import BestCount
from cubecut.exact.conditions.solve import fewest
from cubecut.exact.evidence.certify import Json, function_json
from cubecut.exact.evidence.quantities import Bounds
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.function import BooleanFunction, parity
from cubecut.exact.sat.splitting import Workplace
from cubecut.proofs import Restriction
from cubecut.proofs.checker.conditions.conditions import MAX_PLANES
from cubecut.proofs.checker.conditions.problems import MAX_INPUTS
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import BadInput, require_integer


@dataclass(frozen=True)
class ProblemClaim(Claim):
    problem: Json
    """As its certificate states it."""
    function: BooleanFunction | None = None
    """The one that the claim names."""

    is_quantity = True
    name: ClassVar[str]

    @classmethod
    def read(cls, statement: Statement, lookup: Lookup) -> Claim:
        function = lookup.function(one_target(statement.arguments.values))
        return cls(statement, cls._stated(function, statement.arguments), function)

    @classmethod
    def _stated(cls, function: BooleanFunction, arguments: Arguments) -> Json:
        require_integer("the number of inputs", function.n, 1, MAX_INPUTS)
        return {"name": cls.name, "function": function_json(function)}

    def _decide(
        self, restriction: Restriction, deadline: Deadline, place: Workplace | None
    ) -> Decision:
        comparison = self.comparison
        best = BestCount(self.problem, restriction, deadline, place)
        # Even what holds of every count gets a certificate.
        found = fewest(best, lambda bounds: best.has_claims and comparison.is_settled_by(bounds))
        finding = bounds_in_words(best.problem.quantity, found.bounds, restriction, found.stopped)
        truth = comparison.truth(found.bounds) if found.certificate else None
        decision = self._decision(
            truth, finding, found.certificate, function=self.function, bounds=found.bounds
        )
        if comparison.is_settled_by(Bounds(found.bounds.lower, None)):  # no construction is needed
            return decision
        return replace(decision, planes=found.planes, polynomial=found.polynomial)


class CoverClaim(ProblemClaim):
    """cover(n) or cover(TARGET)"""

    name = "cover"
    options = ("times", "skew", "essential")

    @classmethod
    def read(cls, statement: Statement, lookup: Lookup) -> Claim:
        first = ",".join(statement.arguments.values)
        if not re.fullmatch("-?[0-9]+", first):
            return super().read(statement, lookup)
        n = whole_number(first, "n", MAX_INPUTS)
        everywhere = BooleanFunction(n, cube.everywhere(n))
        return cls(statement, cls._stated(everywhere, statement.arguments))

    @classmethod
    def _stated(cls, function: BooleanFunction, arguments: Arguments) -> Json:
        fields = super()._stated(function, arguments)
        if "times" in arguments.options:
            fields["times"] = whole_number(arguments.options["times"], "times", MAX_PLANES)
        return fields | {key: True for key in ("skew", "essential") if arguments.flag(key)}


class DimensionClaim(ProblemClaim):
    """dimension(TARGET)"""

    name = "dimension"

    @classmethod
    def read(cls, statement: Statement, lookup: Lookup) -> Claim:
        return game_claim(statement, lookup, cls.name) or super().read(statement, lookup)


class DegreeClaim(ProblemClaim):
    """degree(TARGET)"""

    name = "degree"

    def _decide(
        self, restriction: Restriction, deadline: Deadline, place: Workplace | None
    ) -> Decision:
        if restriction:
            raise BadInput("a degree is that of any polynomial, and takes no restriction")
        return super()._decide(restriction, deadline, place)


class FacesClaim(ProblemClaim):
    """S(n, faces=d)"""

    name = "slice"

    @classmethod
    def of(cls, statement: Statement, n: int, faces: int) -> Claim:
        require_integer("n, for faces,", n, 1, MAX_INPUTS)
        return cls(statement, cls._stated(parity(n), statement.arguments) | {"faces": faces})
