"""The winning coalitions of a game, counted by their sums of weights and never listed.

One game with small weights takes the usual dynamic program over all sums. Otherwise each half of
the voters gets such a program over the sums that occur, and the halves are matched by sorting.
"""

from collections.abc import Sequence
from itertools import pairwise, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.geometry.game import Game, JoinedGame, WeightedGame, joined_games, where_won
from cubecut.exact.geometry.power import CornerCounts
from cubecut.runtime.deadline import NEVER, Deadline
from cubecut.runtime.errors import GaveUp

_MOST_SUMS, _MOST_PAIRS_OF_GROUPS = 1 << 20, 1 << 16
_PAST_THE_LIMIT = "the game's coalitions have too many different sums to count; round the weights"
Sums = tuple[NDArray[Any], NDArray[Any]]
"""Different sums in rising order, and how many coalitions have each."""


def tally_of(game: Game, deadline: Deadline = NEVER) -> CornerCounts:
    """It raises `GaveUp` if the weights have too many different sums."""
    if isinstance(game, WeightedGame) and sum(map(abs, game.weights)) <= _MOST_SUMS:
        return _by_all_sums(game, deadline)
    ones = _count(game, deadline)
    columns = list(zip(*(rule.weights for rule in game.rules), strict=True))
    counted: dict[tuple[int, ...], tuple[int, int]] = {}
    for voter, column in enumerate(columns):
        if column in counted:
            continue
        inside, outside = _given(game, voter, 1), _given(game, voter, 0)
        ones_with = _count(inside, deadline)
        if min(column) >= 0 or max(column) <= 0:  # all its swings go one way
            swings = abs(2 * ones_with - ones)
        else:
            swings = ones - 2 * _count(JoinedGame(True, (inside, outside)), deadline)
        counted[column] = ones_with, swings
    return CornerCounts(ones, *zip(*(counted[column] for column in columns), strict=True))


def _by_all_sums(game: WeightedGame, deadline: Deadline) -> CornerCounts:
    # Negating the voters of negative weight makes all weights sizes.
    sizes = [abs(weight) for weight in game.weights]
    quota = game.quota - sum(weight for weight in game.weights if weight < 0)
    quota = min(max(quota, 0), sum(sizes) + 1)
    counts = np.zeros(sum(sizes) + 1, object)
    counts[0] = 1
    for size in sizes:
        deadline.poll()
        counts = counts + np.roll(counts, size)
    below = np.r_[0, np.cumsum(counts)]  # the number of coalitions whose sum is below each index

    def below_without(size: int, limit: int) -> int:
        """The same without one voter, from below[k] = without[k] + without[k - size]."""
        terms = below[np.arange(limit, 0, -size)]
        return int(terms[::2].sum() - terms[1::2].sum())

    by_size = {0: 0}
    for size in set(sizes) - {0}:
        by_size[size] = below_without(size, quota) - below_without(size, quota - size)
    ones = int(counts[quota:].sum())
    gaps = (by_size[weight] if weight > 0 else -by_size[-weight] for weight in game.weights)
    ones_with = tuple((ones + gap) // 2 for gap in gaps)
    return CornerCounts(ones, ones_with, tuple(by_size[size] for size in sizes))


def _given(game: Game, voter: int, vote: int) -> Game:
    """The game of the other voters."""

    def without(rule: WeightedGame) -> WeightedGame:
        others = rule.weights[:voter] + rule.weights[voter + 1 :]
        return WeightedGame(others, rule.quota - vote * rule.weights[voter])

    found: Game = game.fold(without, joined_games)
    return found


def _count(game: Game, deadline: Deadline) -> int:
    """Of the winning coalitions. They are grouped by all their sums but the one of widest range."""
    rising = {rule: max(rule, rule.negation, key=lambda r: r.weights) for rule in game.rules}
    forms = {rule.weights for rule in rising.values()}
    widest, *others = sorted(forms, key=lambda form: (-sum(map(abs, form)), form))
    place = {rule: [widest, *others].index(rising[rule].weights) for rule in game.rules}
    reach = sum(map(abs, widest))
    quotas = {rule.quota for rule in rising.values() if rule.weights == widest}
    # The answer is the same from each of these values of the widest sum up to the next.
    steps = [-reach, *sorted(quota for quota in quotas if -reach < quota <= reach), reach + 1]

    def is_won(sums: Sequence[int]) -> bool:
        def reaches_quota(rule: WeightedGame) -> bool:
            return (sums[place[rule]] >= rising[rule].quota) == (rising[rule] == rule)

        return bool(where_won(game, reaches_quota))

    columns = list(zip(widest, *others, strict=True))
    kind = np.int64 if game.n <= 62 and reach < 1 << 61 else object
    halves = [_sums_by_group(columns[start::2], len(others), kind, deadline) for start in (0, 1)]
    if len(halves[0]) * len(halves[1]) > _MOST_PAIRS_OF_GROUPS:
        raise GaveUp(_PAST_THE_LIMIT)
    total = 0
    for (first, left), (second, right) in product(halves[0].items(), halves[1].items()):
        deadline.poll()
        rest = [a + b for a, b in zip(first, second, strict=True)]
        for low, high in pairwise(steps):
            if is_won([low, *rest]):
                total += _pairs_below(left, right, high) - _pairs_below(left, right, low)
    return total


def _pairs_below(left: Sums, right: Sums, limit: int) -> int:
    below = np.r_[0, np.cumsum(right[1])]
    return int(left[1] @ below[np.searchsorted(right[0], limit - left[0])])


def _sums_by_group(
    columns: Sequence[tuple[int, ...]], others: int, kind: type, deadline: Deadline
) -> dict[tuple[int, ...], Sums]:
    """A column has one voter's weight in the widest sum, and then in the others."""
    groups: dict[tuple[int, ...], Sums] = {(0,) * others: (np.zeros(1, kind), np.ones(1, kind))}
    for weight, *rest in columns:
        deadline.poll()
        grown = dict(groups)
        for key, (sums, counts) in groups.items():
            moved = tuple(a + b for a, b in zip(key, rest, strict=True))
            added = sums + weight, counts
            grown[moved] = _merged(groups[moved], added) if moved in groups else added
        groups = grown
        size = sum(len(sums) for sums, _ in groups.values())
        if size > _MOST_SUMS or len(groups) > _MOST_PAIRS_OF_GROUPS:
            raise GaveUp(_PAST_THE_LIMIT)
    return groups


def _merged(first: Sums, second: Sums) -> Sums:
    sums, places = np.unique(np.r_[first[0], second[0]], return_inverse=True)
    counts = np.zeros(len(sums), first[1].dtype)
    np.add.at(counts, places, np.r_[first[1], second[1]])
    return sums, counts
