"""The cut number and the width of a function, with a certificate."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from cubecut.exact import cube
from cubecut.exact.function import BooleanFunction
from cubecut.exact.linear.separation import UNRESTRICTED, Fit
from cubecut.exact.linear.units import fit_unit
from cubecut.exact.network import ThresholdNetwork
from cubecut.exact.notation.functions import FunctionLike, boolean_function
from cubecut.exact.plane import Plane
from cubecut.exact.solving import attempt, constructions, strategies
from cubecut.exact.solving.ledger import CUT, WIDTH, Bounds, Ledger
from cubecut.exact.solving.views import View, busiest_faces
from cubecut.proofs import Certificate, MalformedCertificate, Restriction, check
from cubecut.proofs.checker import read_problem
from cubecut.proofs.evidence.chains import most_for_one_plane
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import BadInput, GaveUp, require_integer
from cubecut.runtime.table import Table, Tabular

DEFAULT_TIME_LIMIT = 60.0
_FACE_SIZES = (5, 6, 7)


@dataclass(frozen=True, repr=False)
class Solution(Tabular):
    """Bounds that the checker has accepted, and constructions that reach the upper ones.

    `network` is None only if no network was built: the width's upper bound then comes from counting
    corners, or there is none. `stopped` says why a gap remains, and is None if there is no gap.
    """

    function: BooleanFunction
    restriction: Restriction
    cut_number: Bounds
    width: Bounds
    planes: tuple[Plane, ...]
    network: ThresholdNetwork | None
    certificate: Certificate
    stopped: str | None

    @property
    def settled(self) -> bool:
        return self.cut_number.settled and self.width.settled

    def table(self) -> Table:
        names = self.function.input_names
        rows = [
            (
                "cut number (fewest planes)",
                str(self.cut_number),
                "; ".join(p.equation(names) for p in self.planes),
            ),
            (
                "width (fewest hidden units)",
                str(self.width),
                "; ".join(self.network.equations(names)) if self.network else "",
            ),
        ]
        return Table(["quantity", "value", "reached by"], rows, str(self.function))

    def to_json(self) -> dict[str, Any]:
        return {
            "function": self.function.to_json(),
            "n": self.function.n,
            "restriction": self.restriction.to_json(),
            "cut_number": self.cut_number.to_json(),
            "width": self.width.to_json(),
            "planes": [plane.to_json() for plane in self.planes],
            "network": self.network.to_json() if self.network else None,
            "why_unsettled": self.stopped,
        }

    def __repr__(self) -> str:
        return f"Solution({self.function.label}: cut number {self.cut_number}, width {self.width})"


def solve(
    function: FunctionLike,
    *,
    restriction: Restriction = UNRESTRICTED,
    time_limit: float | None = DEFAULT_TIME_LIMIT,
) -> Solution:
    """The fewest planes that cut a function's required edges, and fewest units that compute it.

    Both are settled for up to 5 inputs, and for most functions of 6. Otherwise the result holds the
    bounds that were proved within `time_limit` seconds.

    >>> solve("0x016b")
    Solution(0x016b: cut number 2, width 3)
    """
    ledger, stopped = tighten(boolean_function(function), restriction, Deadline(time_limit))
    cut_number, width = ledger.bounds(CUT), ledger.bounds(WIDTH)
    certificate = ledger.certificate()
    return Solution(
        ledger.function,
        restriction,
        cut_number,
        width,
        ledger.planes,
        ledger.network,
        certificate,
        stopped,
    )


def solution_from_certificate(certificate: Certificate) -> Solution:
    """Check a certificate that `solve` wrote, and read the solution back from it."""
    try:
        verdict, problem = check(certificate), read_problem(certificate)
        function = BooleanFunction(
            problem.function.n,
            problem.function.ones,
            cube.everywhere(problem.function.n) ^ problem.function.ones ^ problem.function.zeros,
        )
    except MalformedCertificate as error:
        raise BadInput(str(error)) from error
    if not verdict:
        raise BadInput(f"the certificate is rejected: {verdict.reason}")
    claims = certificate.document["claims"]

    def best(quantity: str) -> tuple[Bounds, Any]:
        about = [claim for claim in claims if claim["claim"] == quantity]
        upper: dict[str, Any] = min(
            (c for c in about if "at_most" in c), key=lambda c: c["at_most"], default={}
        )
        lower = max((claim.get("at_least", 0) for claim in about), default=0)
        return Bounds(lower, upper.get("at_most")), upper.get("evidence", {})

    (cut_number, cut), (width, built) = best(CUT), best(WIDTH)
    planes = tuple(Plane(**fields) for fields in cut.get("planes", ()))
    network = (
        ThresholdNetwork.from_json(built["network"], n=function.n) if "network" in built else None
    )
    stopped = None if cut_number.settled and width.settled else "the certificate proves no more"
    return Solution(
        function, problem.restriction, cut_number, width, planes, network, certificate, stopped
    )


def require_restriction(restriction: Restriction) -> None:
    if not isinstance(restriction, Restriction):
        raise BadInput("restriction must be a Restriction, such as Restriction(max_weight=2)")
    if restriction.max_weight is not None:
        require_integer("the largest weight", restriction.max_weight, 1, 1 << 62)


def tighten(
    function: BooleanFunction,
    restriction: Restriction,
    deadline: Deadline,
    quantities: Sequence[str] = (CUT, WIDTH),
    enough: Callable[[Bounds], bool] = lambda bounds: bounds.settled,
) -> tuple[Ledger, str | None]:
    """Work until the bounds on all `quantities` are `enough`; failing that, say why not."""
    require_integer("the number of inputs", function.n, 1, cube.MAX_INPUTS)
    require_restriction(restriction)
    ledger = Ledger(function, restriction)

    def is_done() -> bool:
        return all(enough(ledger.bounds(quantity)) for quantity in quantities)

    _count(ledger)
    ledger.deadline = deadline
    try:
        view = View.essential(function, restriction)
        _construct(ledger, view)
        waiting = deque([] if is_done() else _strategies(ledger, view, quantities))
        while waiting and not is_done():
            strategy = waiting.popleft()
            if next(strategy, "finished") is None:
                waiting.append(strategy)
    except GaveUp as reason:
        return ledger, None if is_done() else str(reason)
    return ledger, None if is_done() else "no method at hand reaches further"


def _count(ledger: Ledger) -> None:
    """The bounds that come from counting alone, which even the shortest time limit gets."""
    function = ledger.function
    if not function.is_constant:
        ledger.offer_lower(WIDTH, 1, {"kind": "not_constant"})
    chains = -(-function.edges_required // most_for_one_plane(function.n))
    ledger.offer_lower(CUT, chains, {"kind": "chains"})
    ledger.offer_planes(
        constructions.axis_planes(function.n, sorted(constructions.busiest_inputs(function)))
    )
    if function.is_constant:
        ledger.offer_network(constructions.constant_network(function))
    elif not ledger.restriction.without("max_weight"):
        rarer = min(function.table.bit_count(), function.zeros.bit_count())
        ledger.offer_upper(WIDTH, rarer, {"kind": "corners"})


def _construct(ledger: Ledger, view: View) -> None:
    function, deadline = view.function, ledger.deadline
    if function.is_constant:
        return
    # The 6-cube itself is left to the search, so that S(6) = 5 owes nothing to a shipped file.
    if len(inputs := sorted(constructions.busiest_inputs(ledger.function))) > 6:
        ledger.offer_planes(constructions.slicing_planes(ledger.function.n, inputs))
    unit = fit_unit(function, UNRESTRICTED, deadline)
    if isinstance(unit, Fit):
        for plane, output in ((unit.plane, Plane([2], -1)), (-unit.plane, Plane([-2], 1))):
            ledger.offer_network(view.lift_network(ThresholdNetwork([plane], output)))
    else:
        evidence = {"kind": "farkas", **unit.to_json()}
        evidence = view.lift_evidence(evidence, ledger.restriction, ledger.restriction)
        if not function.dont_care:
            ledger.offer_lower(CUT, 2, evidence)
        ledger.offer_lower(WIDTH, 2, evidence)
    if network := constructions.parallel_network(function):
        ledger.offer_network(view.lift_network(network))
    is_built = ledger.network and ledger.bounds(WIDTH).settled
    if not is_built and (network := constructions.term_network(function, deadline)):
        ledger.offer_network(view.lift_network(network))


def _strategies(ledger: Ledger, view: View, quantities: Sequence[str]) -> list[strategies.Strategy]:
    n = view.function.n
    faces = [
        face for face in busiest_faces(view, 5, ledger.deadline) if face.function.n in _FACE_SIZES
    ]
    # With 6 inputs the SAT solver is quicker, unless more than two edges in three are required.
    is_searched = n in strategies.SEARCHED_SIZES and (n > 6 or view.function.edges_required > 128)
    chosen = []
    # A cut number is the cheaper way to a width's lower bound, so it goes first in either case.
    for quantity in dict.fromkeys([CUT, *quantities]):
        wanted = quantity in quantities
        if is_searched and wanted:
            chosen.append(strategies.descend_by_search(ledger, view, quantity))
        for face in reversed(faces):
            chosen.append(strategies.climb(ledger, face, quantity, is_whole=False))
        if n <= attempt.MAX_INPUTS:
            chosen.append(strategies.climb(ledger, view, quantity, is_whole=True))
            if wanted:
                chosen.append(strategies.descend(ledger, view, quantity))
    return chosen
