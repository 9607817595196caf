"""Claims about the fewest planes or units: S, cut_number and width."""

from dataclasses import dataclass, replace
from typing import ClassVar

from cubecut.exact.claims.arguments import one_target, target_texts, whole_number
from cubecut.exact.claims.claim import Claim, Statement, bounds_in_words
from cubecut.exact.claims.decision import Decision
from cubecut.exact.claims.games import game_claim
from cubecut.exact.claims.lookup import Lookup
from cubecut.exact.claims.problems import FacesClaim
from cubecut.exact.evidence.quantities import CUT, WIDTH, Bounds
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.function import BooleanFunction, parity
from cubecut.exact.networks.activations import ACTIVATIONS
from cubecut.exact.sat.splitting import Workplace
from cubecut.exact.solving.games import require_plain
from cubecut.exact.solving.large_cubes import slice_large_cube
from cubecut.exact.solving.solve import architecture_of, require_solvable, solve_target
from cubecut.exact.targets.alignment import joined
from cubecut.exact.targets.target import Target
from cubecut.proofs import Restriction
from cubecut.proofs.checker.statement import MAX_PARITY_INPUTS
from cubecut.proofs.checker.widths.architecture import PLAIN, Architecture
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import BadInput, require_integer


@dataclass(frozen=True)
class _MinimumClaim(Claim):
    target: Target
    architecture: Architecture = PLAIN

    is_quantity = True
    quantity: ClassVar[str]

    def _decide(
        self, restriction: Restriction, deadline: Deadline, place: Workplace | None
    ) -> Decision:
        found = solve_target(
            self.target,
            self.architecture,
            restriction,
            deadline,
            place,
            enough=self.comparison.is_settled_by,
            quantities=[self.quantity],
        )
        if self.quantity == CUT and found.cut_number:
            bounds, what = found.cut_number, "cut number (fewest planes)"
        else:
            bounds, what = found.width, f"width ({found.meaning})"
        subject = f"the {what} of {self.target.name}"
        finding = bounds_in_words(subject, bounds, restriction, found.stopped)
        decision = self._decision(
            self.comparison.truth(bounds), finding, found.certificate, bounds=bounds
        )
        if self.comparison.is_settled_by(Bounds(bounds.lower, None)):  # no construction is needed
            found = replace(found, planes=(), network=None)
        if found.cut_number is None:
            return replace(decision, target=self.target, solution=found, network=found.network)
        if self.quantity == CUT:
            return replace(decision, function=self._named, planes=found.planes)
        return replace(decision, function=self._named, network=found.network)

    @property
    def _named(self) -> BooleanFunction | None:
        return self.target.functions[0]


class CutNumberClaim(_MinimumClaim):
    """cut_number(TARGET)"""

    quantity = CUT

    @classmethod
    def read(cls, statement: Statement, lookup: Lookup) -> Claim:
        if wide := game_claim(statement, lookup, CUT):
            return wide
        function = lookup.function(one_target(statement.arguments.values))
        require_integer("the number of inputs", function.n, 1, cube.MAX_INPUTS)
        return cls(statement, Target.of(function))


class SlicingClaim(_MinimumClaim):
    """S(n), the cut number of a parity."""

    quantity = CUT
    options = ("n", "faces")

    @classmethod
    def read(cls, statement: Statement, lookup: Lookup) -> Claim:
        values, options = statement.arguments.values, statement.arguments.options
        if len(values) + ("n" in options) != 1:
            raise BadInput("S takes one number, as in S(4)")
        n = whole_number(values[0] if values else options["n"], "n", MAX_PARITY_INPUTS)
        if (faces := whole_number(options.get("faces", "1"), "faces", n)) > 1:
            return FacesClaim.of(statement, n, faces)
        if n > cube.MAX_INPUTS:
            return _LargeSlicingClaim(statement, n)
        return cls(statement, Target.of(parity(n)))

    @property
    def _named(self) -> None:
        return None


@dataclass(frozen=True)
class _LargeSlicingClaim(Claim):
    """S(n), where the corners are too many to list."""

    n: int

    is_quantity = True

    @classmethod
    def read(cls, statement: Statement, lookup: Lookup) -> Claim:
        return SlicingClaim.read(statement, lookup)

    def _decide(
        self, restriction: Restriction, deadline: Deadline, place: Workplace | None
    ) -> Decision:
        found = slice_large_cube(self.n, restriction)
        truth = self.comparison.truth(found.bounds)
        subject = f"the cut number (fewest planes) of parity:{self.n}"
        stopped = f"no search goes past {cube.MAX_INPUTS} inputs" if truth is None else None
        finding = bounds_in_words(subject, found.bounds, restriction, stopped)
        needs_planes = not self.comparison.is_settled_by(Bounds(found.bounds.lower, None))
        planes = found.planes if needs_planes else ()
        return self._decision(truth, finding, found.certificate, bounds=found.bounds, planes=planes)


class WidthClaim(_MinimumClaim):
    """width(TARGET, ..)"""

    quantity = WIDTH
    options = ("activation", "shortcuts")

    @classmethod
    def read(cls, statement: Statement, lookup: Lookup) -> Claim:
        arguments = statement.arguments
        for word in map(str.lower, arguments.values[1:]):
            if word in ACTIVATIONS:
                raise BadInput(f"{word} is no target; write activation={word}")
        activation = arguments.options.get("activation", lookup.model_options.activation or "step")
        shortcuts = arguments.flag("shortcuts", lookup.shortcuts)
        architecture = architecture_of(activation.lower(), shortcuts)
        if wide := game_claim(statement, lookup, WIDTH):
            require_plain(architecture, Restriction())
            return wide
        target = joined(list(map(lookup.outputs, target_texts(arguments.values))))
        require_solvable(target, architecture, Restriction(**statement.restricted))
        return cls(statement, target, architecture)

    def implied_options(self, restriction: Restriction) -> dict[str, object]:
        fields = vars(self.architecture).items()
        own = {key: value for key, value in fields if value != getattr(PLAIN, key)}
        return own | super().implied_options(restriction)
