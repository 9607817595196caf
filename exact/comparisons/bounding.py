"""Claims that bound one quantity of one function."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from cubecut.exact.conditions.bounds import BestCount
from cubecut.exact.conditions.solve import fewest
from cubecut.exact.evidence.certify import Json, at_most
from cubecut.exact.evidence.quantities import CUT, WIDTH, Bounds
from cubecut.exact.geometry.function import BooleanFunction
from cubecut.exact.sat.splitting import Workplace
from cubecut.exact.solving.solve import solve_target
from cubecut.exact.targets.target import Target
from cubecut.proofs.checker.comparisons.quantities import Quantity, Range
from cubecut.proofs.checker.cube import Plane
from cubecut.proofs.checker.widths.architecture import PLAIN
from cubecut.runtime.deadline import Deadline


@dataclass
class Bounding:
    """The best claims so far, from below and from above. The checker sees them at the end."""

    quantity: Quantity
    function: BooleanFunction
    stated: Json
    """The function, as the certificate has it."""
    lower: list[Json] = field(default_factory=list)
    upper: list[Json] = field(default_factory=list)

    @property
    def claims(self) -> list[Json]:
        return self.lower + self.upper

    @property
    def range(self) -> Range:
        return self.quantity.claimed(self.claims)

    def offer_conjunction(self, planes: Sequence[Plane]) -> None:
        """The function is their AND, and they meet no corner."""
        name, k = self.quantity.name, len(planes)
        fields = [plane._asdict() for plane in planes]
        if name == "dimension" or (name == "degree" and k == 1):
            self._offer([{"claim": "solved", "k": k, "planes": fields}])
        elif name == CUT:
            self._offer([at_most(CUT, k, {"kind": "planes", "planes": fields})])
        elif name == WIDTH:
            rows, biases = map(list, zip(*planes, strict=True))
            network = {"W1": rows, "b1": biases, "w2": [1] * k, "b2": 1 - k}
            self._offer([at_most(WIDTH, k, {"kind": "network", "network": network})])

    def tighten(
        self, enough: Callable[[Range], bool], deadline: Deadline, place: Workplace | None
    ) -> None:
        """Until the range is one number, or `enough`."""
        quantity, known = self.quantity, self.range

        def is_done(bounds: Bounds) -> bool:
            uppers = [upper for upper in (known.upper, bounds.upper) if upper is not None]
            joined = Range(max(known.lower, bounds.lower), min(uppers, default=None))
            return joined.lower == joined.upper or enough(joined)

        if is_done(Bounds(*known)):
            return
        if problem := quantity.problem(self.stated):
            best = BestCount(problem, quantity.restriction, deadline, place)
            certificate = fewest(best, is_done).certificate
        else:
            certificate = solve_target(
                Target.of(self.function),
                PLAIN,
                quantity.restriction,
                deadline,
                place,
                enough=is_done,
                quantities=[quantity.name],
            ).certificate
        if certificate:
            self._offer(certificate.document["claims"])

    def _offer(self, claims: list[Json]) -> None:
        known, offered = self.range, self.quantity.claimed(claims)
        upper = [claim for claim in claims if claim["claim"] == "solved" or "at_most" in claim]
        if offered.lower > known.lower:
            self.lower = [claim for claim in claims if claim not in upper]
        if offered.upper is not None and (known.upper is None or offered.upper < known.upper):
            self.upper = upper
