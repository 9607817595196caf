"""Bounds for a voting game that is too wide for a table.

Its rules give the upper bounds. A winning and a losing coalition show that it needs a plane, and
a trade that it needs two. That settles every weighted game, and most joins of two.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from cubecut.exact.evidence import certify
from cubecut.exact.evidence.certify import Json
from cubecut.exact.evidence.quantities import CUT, WIDTH, Bounds
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.function import BooleanFunction
from cubecut.exact.geometry.game import Game, where_won, wins
from cubecut.exact.geometry.hidden_layer import voting_unit
from cubecut.exact.geometry.plane import Plane
from cubecut.exact.linear.trades import Coalition, propose_coalitions
from cubecut.exact.linear.units import identify_unit
from cubecut.exact.networks.network import Network
from cubecut.exact.solving.solution import Solution
from cubecut.exact.targets.target import Target
from cubecut.proofs import Certificate, Restriction
from cubecut.proofs.checker import games as checker
from cubecut.proofs.checker.widths.architecture import PLAIN, Architecture
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import BadInput

DIMENSION = "dimension"
OPEN = f"past {cube.MAX_INPUTS} voters, only a game's own rules and trades are tried"


@dataclass(frozen=True)
class GameBounds:
    """The `planes` reach each upper bound, and with the `output` unit the width's."""

    bounds: dict[str, Bounds]
    planes: tuple[Plane, ...]
    output: Plane | None
    certificate: Certificate
    statement: str


def require_plain(architecture: Architecture, restriction: Restriction) -> None:
    if restriction or architecture != PLAIN:
        raise BadInput(
            f"a game of over {cube.MAX_INPUTS} voters is solved only for unrestricted steps "
            "without shortcuts"
        )


def solve_game(target: Target, deadline: Deadline) -> Solution:
    assert target.game
    found = bound_game(target.game, [CUT, WIDTH], deadline)
    is_settled = all(bounds.settled for bounds in found.bounds.values())
    return Solution(
        target=target,
        architecture=PLAIN,
        restriction=Restriction(),
        width=found.bounds[WIDTH],
        cut_number=found.bounds[CUT],
        planes=found.planes,
        network=Network.of_planes(found.planes, found.output, target.n) if found.output else None,
        certificate=found.certificate,
        statement=found.statement,
        stopped=None if is_settled else OPEN,
    )


def bound_game(game: Game, quantities: Sequence[str], deadline: Deadline) -> GameBounds:
    subject = {"game": game.to_json()}
    verifier = certify.Verifier(certify.certificate_about(subject, []))
    constant = checker.Game(game.to_json()).constant
    winning, losing = _coalitions(game, deadline, may_vary=constant is None)
    shown = {"kind": "coalitions", "winning": winning, "losing": losing}
    planes = tuple(rule.plane for rule in game.rules)
    output = _output_unit(game)
    if constant is not None:
        output = voting_unit([], 0 if constant else 1)
        is_never_on = DIMENSION in quantities and not constant
        planes = (Plane.from_quota([1] * game.n, game.n + 1),) if is_never_on else ()
    bounds, claims = {}, []
    for quantity in quantities:
        lower = len(losing) if winning or quantity == DIMENSION else 0
        claims.append(certify.at_least(quantity, lower, shown))
        enough = {"kind": "constant"} if constant is not None else _rules(game, quantity, output)
        if enough:
            claims.append(certify.at_most(quantity, len(planes), enough))
        bounds[quantity] = Bounds(lower, len(planes) if enough else None)
    certificate = certify.certificate_about(subject, list(map(verifier.accept, claims)))
    return GameBounds(bounds, planes, output, certificate, verifier.statement)


def _rules(game: Game, quantity: str, output: Plane | None) -> Json | None:
    """The evidence that the game's own rules suffice, if they do."""
    if quantity == WIDTH:
        return {"kind": "rules", **output.to_json()} if output else None
    is_an_and = game.fold(lambda rule: True, lambda needs_all, parts: needs_all and all(parts))
    return {"kind": "rules"} if quantity == CUT or is_an_and else None


def _output_unit(game: Game) -> Plane | None:
    """Over hidden units that are 1 where their rule is met."""
    rules = game.rules
    if len(rules) > checker.MAX_UNITS:
        return None
    table = where_won(game, lambda rule: cube.upper_face(len(rules), rules.index(rule)))
    plane = identify_unit(BooleanFunction(len(rules), table)).plane
    return plane and voting_unit(map(int, plane.w), plane.quota)


def _coalitions(
    game: Game, deadline: Deadline, *, may_vary: bool
) -> tuple[list[Coalition], list[Coalition]]:
    """Winning and losing ones: a trade of two for two, or else up to one of each."""
    if may_vary and len(game.rules) > 1:
        trade = propose_coalitions(game, [True, True, False, False], deadline)
        if trade and _is_trade(game, trade):
            return trade[:2], trade[2:]
    extremes = [
        [int(sign * weight > 0) for weight in rule.weights]
        for rule in game.rules
        for sign in (1, -1)
    ]
    sides = []
    for is_winning in (True, False):
        found = [coalition for coalition in extremes if wins(game, coalition) == is_winning]
        if not found and may_vary:
            proposed = propose_coalitions(game, [is_winning], deadline)
            found = [coalition for coalition in proposed if wins(game, coalition) == is_winning]
        sides.append(found[:1])
    return sides[0], sides[1]


def _is_trade(game: Game, coalitions: Sequence[Coalition]) -> bool:
    is_balanced = all(a + b == c + d for a, b, c, d in zip(*coalitions, strict=True))
    return is_balanced and [wins(game, each) for each in coalitions] == [True, True, False, False]
