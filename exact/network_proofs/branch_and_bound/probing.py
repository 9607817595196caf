"""Probing, for one hidden layer whose bound comes from intervals.

That is so where units test clauses or gates. Each free input is tried at both values at once. If
one of them settles its half of the face, the input is fixed at the other, as in a SAT solver's unit
propagation. The search then branches on an input that units near their decision depend on.
"""

from typing import NamedTuple

import numpy as np

from cubecut.exact.geometry.arrays import Floats, Signs
from cubecut.exact.networks.network import Network

_NEARNESS = 4


class Probes(NamedTuple):
    """For each face and input: the `gains` in the bound at -1 and at +1, and a branching score."""

    gains: Floats
    scores: Floats


class Prober:
    """It works on the weights that are not 0, as these networks are sparse."""

    def __init__(self, network: Network) -> None:
        from scipy.sparse import csr_array

        first, last = network.layers
        self.operation = first.operation
        self.votes = last.weights[:, network.columns(last)[1]]
        self.units, self.inputs = np.nonzero(first.weights)
        weights = first.weights[self.units, self.inputs]
        self.sizes, entries = abs(weights), np.arange(len(weights))
        # From each weight to the value of its input that raises the unit's sum, or that lowers it.
        self.to_raising, self.to_lowering = (
            csr_array(
                (np.ones(len(weights)), (2 * self.inputs + sides, entries)),
                (2 * network.n, len(weights)),
            )
            for sides in (weights > 0, weights < 0)
        )

    @staticmethod
    def fits(network: Network) -> bool:
        if not network.has_one_hidden_layer:
            return False
        slopes = network.layers[0].operation.slopes
        return slopes is None or slopes[0] >= 0  # then a unit's values rise with its sum

    def probes(self, faces: Signs, low: Floats, high: Floats, weights: Floats) -> Probes:
        """`low` and `high` bound the units' sums, and `weights` are those on the outputs."""
        votes = (weights @ self.votes).T
        gains, urges = np.zeros((2, 2 * faces.shape[1], len(faces)))
        low, high, sizes = low.T, high.T, self.sizes[:, None]
        least, most = self.operation(low), self.operation(high)
        nearness = (2 * sizes / np.maximum(high - low, 1e-100)[self.units]).clip(max=1)
        for to_sides, own_votes, sums, values, step in (
            (self.to_raising, np.maximum(votes, 0), low, least, 2 * sizes),
            (self.to_lowering, np.minimum(votes, 0), high, most, -2 * sizes),
        ):
            if own_votes.any():
                moved = self.operation(sums[self.units] + step) - values[self.units]
                gains += to_sides @ (own_votes[self.units] * moved)
                stakes = abs(own_votes) * (most - least)
                urges += to_sides @ (stakes[self.units] * nearness**_NEARNESS)
        is_free = faces == 0
        gains = gains.T.reshape(*faces.shape, 2) * is_free[:, :, None]
        at_low, at_high = urges[0::2].T, urges[1::2].T
        either = at_low + at_high
        both = at_low * at_high / np.maximum(either.max(axis=1, keepdims=True), 1e-100)
        return Probes(gains, both + either / 256)
