"""The cut number, width and dimension of a voting game that is too wide for a table."""

from dataclasses import dataclass, replace

from cubecut.exact.claims.arguments import one_target
from cubecut.exact.claims.claim import Claim, Statement, bounds_in_words
from cubecut.exact.claims.decision import Decision
from cubecut.exact.claims.lookup import Lookup
from cubecut.exact.evidence.quantities import CUT, WIDTH, Bounds
from cubecut.exact.files.any_target import wide_game_in
from cubecut.exact.networks.network import Network
from cubecut.exact.sat.splitting import Workplace
from cubecut.exact.solving.games import DIMENSION, OPEN, bound_game, require_plain
from cubecut.exact.targets.target import Target
from cubecut.proofs import Restriction
from cubecut.proofs.checker.widths.architecture import PLAIN
from cubecut.runtime.deadline import Deadline

_MEANINGS = {
    CUT: "cut number (fewest planes)",
    WIDTH: "width (fewest hidden units of a threshold network)",
    DIMENSION: "dimension (fewest planes under an AND)",
}


@dataclass(frozen=True)
class GameClaim(Claim):
    target: Target
    quantity: str

    is_quantity = True

    @classmethod
    def read(cls, statement: Statement, lookup: Lookup) -> Claim:
        raise NotImplementedError("it has no name of its own, and `game_claim` makes it")

    def _decide(
        self, restriction: Restriction, deadline: Deadline, place: Workplace | None
    ) -> Decision:
        require_plain(PLAIN, restriction)
        assert self.target.game
        found = bound_game(self.target.game, [self.quantity], deadline)
        bounds = found.bounds[self.quantity]
        truth = self.comparison.truth(bounds)
        subject = f"the {_MEANINGS[self.quantity]} of {self.target.name}"
        finding = bounds_in_words(subject, bounds, restriction, OPEN if truth is None else None)
        decision = self._decision(
            truth, finding, found.certificate, bounds=bounds, target=self.target
        )
        if bounds.upper is None or self.comparison.is_settled_by(Bounds(bounds.lower, None)):
            return decision
        if self.quantity == WIDTH and found.output:
            network = Network.of_planes(found.planes, found.output, self.target.n)
            return replace(decision, network=network)
        return replace(decision, planes=found.planes)


def game_claim(statement: Statement, lookup: Lookup, quantity: str) -> GameClaim | None:
    """None unless its one target is such a game."""
    texts = statement.arguments.values
    target = wide_game_in([lookup.source(one_target(texts))]) if len(texts) == 1 else None
    return GameClaim(statement, target, quantity) if target else None
