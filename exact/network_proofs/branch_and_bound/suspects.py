"""The search for an input at which a network is wrong, in doubles."""

from collections.abc import Callable

import numpy as np

from cubecut.exact.geometry.arrays import Floats, Signs
from cubecut.exact.geometry.cube import Flags
from cubecut.exact.network_proofs.branch_and_bound.costs import (
    CALL,
    Budget,
    Costs,
    cost_of_a_pass,
    cost_of_target,
)
from cubecut.exact.networks import readouts
from cubecut.exact.networks.network import Network
from cubecut.exact.targets.target import Target
from cubecut.runtime.deadline import NEVER, Deadline

_MOST_CONFIRMED, _PATIENCE, _MOST_FLIPS = 16, 10, 128


class Wrong(Exception):
    """The network is wrong at this corner, and at the `others`."""

    def __init__(self, corner: Signs, *others: Signs) -> None:
        super().__init__(corner)
        self.corner, self.others = corner, others


class Suspects:
    """For a network over -1/+1 inputs. `are_wrong` confirms the corners that doubles suspect.

    Each method raises `Wrong` at the first that is confirmed.
    """

    def __init__(
        self,
        network: Network,
        target: Target,
        are_wrong: Callable[[Signs], Flags],
        budget: Budget,
    ) -> None:
        self.network, self.target, self.are_wrong, self.budget = network, target, are_wrong, budget
        self.cost = Costs.of(network).corner + cost_of_target(target)
        self.least_margin, self.work = np.inf, 0.0
        self.closest = np.zeros((0, network.n), np.int8)
        """The corner of that least margin."""

    def margins(self, corners: Signs) -> Floats:
        work = CALL / 3 + cost_of_a_pass(self.target) / 2 + len(corners) * self.cost
        self.work += work
        self.budget.spent += work
        values, wanted = self.network(corners), self.target.at(corners)
        margins = readouts.margins(values, self.network.readout, wanted)
        margins = np.nan_to_num(margins, nan=np.inf, posinf=np.inf)
        if margins.min(initial=np.inf) < self.least_margin:
            self.least_margin, self.closest = margins.min(), corners[[margins.argmin()]]
        if margins.min(initial=np.inf) <= 0:
            is_right = readouts.are_right(values, self.network.readout, wanted).all(axis=1)
            rows = np.flatnonzero(~is_right)
            worst = corners[rows[np.argsort(margins[rows], kind="stable")[:_MOST_CONFIRMED]]]
            if len(worst) and (is_wrong := self.are_wrong(worst)).any():
                raise Wrong(*worst[is_wrong])
        return margins

    def walk(self, corner: Signs, face: Signs, deadline: Deadline = NEVER) -> None:
        """Tabu search within a face: always the best flip that was not made just before."""
        free = np.flatnonzero(face == 0)
        barred_until, best, steps_without_gain = np.zeros(len(face)), np.inf, 0
        for step in range(4 * _PATIENCE + len(free)):
            deadline.poll()
            allowed = free[barred_until[free] <= step]
            allowed = np.roll(allowed, -step * _MOST_FLIPS)[:_MOST_FLIPS]
            if not len(allowed) or steps_without_gain > _PATIENCE:
                return
            neighbours = np.tile(corner, (len(allowed), 1))
            neighbours[np.arange(len(allowed)), allowed] *= -1
            margins = self.margins(neighbours)
            chosen = int(margins.argmin())
            corner = neighbours[chosen]
            barred_until[allowed[chosen]] = step + 2 + len(free) // 6
            if margins[chosen] < best:
                best, steps_without_gain = margins[chosen], 0
            else:
                steps_without_gain += 1
