"""Counting, listing and drawing the corners that meet linear conditions.

The inputs are fixed one after another. Beginnings that leave the same demands on the other inputs
share a state, as in a binary decision diagram.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.geometry.arrays import Signs
from cubecut.runtime.errors import BadInput

MAX_STATES = 1 << 21
Whole = NDArray[np.int64]


class Diagram:
    """For forms over 0/1 inputs, each of which must lie from its `least` to its `most`."""

    def __init__(self, forms: Whole, least: Whole, most: Whole) -> None:
        # Large weights decide a condition soonest.
        self.order = np.argsort(-abs(forms).max(axis=0, initial=0), kind="stable")
        self.moves: list[NDArray[np.intp]] = []
        """For each level, state and value of the input: the next state, or -1 for a dead end."""
        lowest, highest = forms.clip(max=0).sum(axis=1), forms.clip(min=0).sum(axis=1)
        states, total = np.array([[least, most]]), 0
        for weights in forms.T[self.order]:
            lowest, highest = lowest - weights.clip(max=0), highest - weights.clip(min=0)
            demands = np.vstack([states, states - weights])
            demands[:, 0] = np.maximum(demands[:, 0], lowest)
            demands[:, 1] = np.minimum(demands[:, 1], highest)
            is_alive = (demands[:, 0] <= demands[:, 1]).all(axis=1)
            moves = np.full(len(demands), -1)
            states, moves[is_alive] = _distinct(demands[is_alive])
            self.moves.append(moves.reshape(2, -1).T)
            if (total := total + len(states)) > MAX_STATES:
                raise BadInput(f"counting the domain takes more than {MAX_STATES} partial sums")
        self.ways: list[NDArray[Any]] = [np.ones(len(states), object)]
        """For each level and state, in how many ways it can go on."""
        for moves in reversed(self.moves):
            self.ways.insert(0, np.append(self.ways[0], 0)[moves].sum(axis=1))
        self.count = int(self.ways[0].sum())

    def corners(self) -> Signs:
        """All of them. Each follows from its rank, so no work goes into dead ends."""
        corners = np.zeros((len(self.order), self.count), np.int8)
        ranks, states = np.arange(self.count), np.zeros(self.count, int)
        for j, moves, ways in zip(self.order, self.moves, self.ways[1:], strict=True):
            with_false = np.append(ways, 0).astype(int)[moves[states, 0]]
            is_true = ranks >= with_false
            ranks -= with_false * is_true
            corners[j] = np.where(is_true, 1, -1)
            states = moves[states, is_true.astype(int)]
        return corners.T

    def sample(self, count: int, random: np.random.Generator) -> Signs:
        """Each corner is as likely as any other."""
        corners, states = np.zeros((count, len(self.order)), np.int8), np.zeros(count, int)
        for j, moves, ways in zip(self.order, self.moves, self.ways[1:], strict=True):
            false, true = np.append(ways, 0)[moves].T
            chances = (true / np.maximum(false + true, 1)).astype(float)
            is_true = random.random(count) < chances[states]
            corners[:, j] = np.where(is_true, 1, -1)
            states = moves[states, is_true.astype(int)]
        return corners


def _distinct(demands: Whole) -> tuple[Whole, NDArray[np.intp]]:
    if not demands.size:
        return demands[:1], np.zeros(len(demands), np.intp)
    return np.unique(demands, axis=0, return_inverse=True)
