"""Weighted voting games, and their joins by AND and OR. They may be too wide for a truth table."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from cubecut.exact.geometry.numbers import Exact
from cubecut.exact.geometry.plane import Plane


@dataclass(frozen=True)
class WeightedGame:
    """A coalition wins if its weights reach the quota. Weights may be negative."""

    weights: tuple[int, ...]
    quota: int

    @classmethod
    def of(cls, weights: Sequence[Exact], quota: Exact, *, strict: bool = False) -> "WeightedGame":
        """In whole numbers. If it is `strict`, the weights must exceed the quota."""
        scale = math.lcm(*(weight.denominator for weight in weights))
        least = math.floor(quota * scale) + 1 if strict else math.ceil(quota * scale)
        return cls(tuple(int(weight * scale) for weight in weights), least)

    @property
    def n(self) -> int:
        return len(self.weights)

    @property
    def rules(self) -> tuple["WeightedGame", ...]:
        return (self,)

    @property
    def plane(self) -> Plane:
        return Plane.from_quota(self.weights, self.quota)

    @property
    def negation(self) -> "WeightedGame":
        return WeightedGame(tuple(-weight for weight in self.weights), 1 - self.quota)

    def fold(self, rule: Callable[["WeightedGame"], Any], join: Callable[..., Any]) -> Any:
        return rule(self)

    def to_json(self) -> dict[str, Any]:
        return {"quota": self.quota, "weights": list(self.weights)}


@dataclass(frozen=True)
class JoinedGame:
    """A coalition wins if it wins all of the `parts`, or without `needs_all` any of them."""

    needs_all: bool
    parts: tuple["Game", ...]

    @property
    def n(self) -> int:
        return self.parts[0].n

    @cached_property
    def rules(self) -> tuple[WeightedGame, ...]:
        """The different weighted games in it, in order."""
        return tuple(dict.fromkeys(rule for part in self.parts for rule in part.rules))

    @property
    def negation(self) -> "JoinedGame":
        return JoinedGame(not self.needs_all, tuple(part.negation for part in self.parts))

    def fold(self, rule: Callable[[WeightedGame], Any], join: Callable[..., Any]) -> Any:
        """`rule` gives a value for each weighted game, and `join(needs_all, values)` joins them."""
        return join(self.needs_all, [part.fold(rule, join) for part in self.parts])

    def to_json(self) -> dict[str, Any]:
        return {"all" if self.needs_all else "any": [part.to_json() for part in self.parts]}


Game = WeightedGame | JoinedGame


def joined_games(needs_all: bool, parts: Sequence[Game]) -> Game:
    return parts[0] if len(parts) == 1 else JoinedGame(needs_all, tuple(parts))


def where_won(game: Game, won: Callable[[WeightedGame], int]) -> int:
    """From the mask of the places where each weighted game is won, that of the whole game."""

    def join(needs_all: bool, masks: list[int]) -> int:
        found = masks[0]
        for mask in masks[1:]:
            found = found & mask if needs_all else found | mask
        return found

    return int(game.fold(won, join))


def table_of(game: Game) -> int:
    return where_won(game, lambda rule: rule.plane.split)


def wins(game: Game, coalition: Sequence[int]) -> bool:
    """The `coalition` has 1 for each member, and 0 for each other voter."""

    def reaches_quota(rule: WeightedGame) -> bool:
        total = sum(w * member for w, member in zip(rule.weights, coalition, strict=True))
        return total >= rule.quota

    return bool(where_won(game, reaches_quota))
