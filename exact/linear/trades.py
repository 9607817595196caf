"""Coalitions that win or lose a join of games, as HiGHS proposes them. Callers check them."""

from collections.abc import Sequence

import numpy as np

from cubecut.exact.geometry.game import Game, WeightedGame
from cubecut.runtime.deadline import Deadline

Coalition = list[int]
"""1 for each member, and 0 for each other voter."""
_MOST_NODES, _SHARE_OF_TIME = 5000, 0.5


class _Program:
    """Over 0/1 variables. Each row is some coefficients by variable, and their least sum."""

    def __init__(self, variables: int) -> None:
        self.variables = variables
        self.rows: list[tuple[dict[int, float], float]] = []

    def require_win(self, game: Game, voters: range) -> None:
        def flag() -> int:
            self.variables += 1
            return self.variables - 1

        def met(rule: WeightedGame) -> int:
            least = sum(weight for weight in rule.weights if weight < 0)
            most = sum(weight for weight in rule.weights if weight > 0)
            quota = min(max(rule.quota, least), most + 1)  # the same rule, and it fits a double
            scale = max(map(abs, rule.weights)) or 1
            row = {j: weight / scale for j, weight in zip(voters, rule.weights, strict=True)}
            is_met = flag()
            self.rows.append((row | {is_met: (least - quota) / scale}, least / scale))
            return is_met

        def joined(needs_all: bool, parts: list[int]) -> int:
            is_won, needed = flag(), len(parts) if needs_all else 1
            self.rows.append((dict.fromkeys(parts, 1.0) | {is_won: -needed}, 0))
            return is_won

        self.rows.append(({game.fold(met, joined): 1}, 1))


def propose_coalitions(game: Game, outcomes: Sequence[bool], deadline: Deadline) -> list[Coalition]:
    """One that wins for each True, and one that loses for each False; or none at all.

    If there are several, each voter is in as many of the winning ones as of the losing ones.
    """
    from scipy.optimize import Bounds, LinearConstraint, milp
    from scipy.sparse import dok_array

    n = game.n
    program = _Program(n * len(outcomes))
    blocks = [range(n * number, n * (number + 1)) for number in range(len(outcomes))]
    for voters, is_winning in zip(blocks, outcomes, strict=True):
        program.require_win(game if is_winning else game.negation, voters)
    for copies in zip(*blocks, strict=True) if len(outcomes) > 1 else ():
        for side in (True, False):
            signs = (1.0 if outcome == side else -1.0 for outcome in outcomes)
            program.rows.append((dict(zip(copies, signs, strict=True)), 0))
    matrix = dok_array((len(program.rows), program.variables))
    for number, (row, _) in enumerate(program.rows):
        matrix[number, list(row)] = list(row.values())
    found = milp(
        np.zeros(program.variables),
        constraints=LinearConstraint(matrix.tocsr(), [least for _, least in program.rows]),
        integrality=np.ones(program.variables),
        bounds=Bounds(0, 1),
        options={
            "node_limit": _MOST_NODES,
            "time_limit": max(deadline.seconds_left * _SHARE_OF_TIME, 0),
        },
    )
    if found.x is None:
        return []
    return [[round(found.x[j]) for j in voters] for voters in blocks]
