"""Which hidden units switch, and which have a sum above 0 always, or never."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from cubecut.exact import BooleanFunction, LayeredNetwork
from cubecut.exact.model.coding import Coding
from cubecut.exact.model.cube import Flags
from cubecut.exact.networks.activations import Floats
from cubecut.exact.networks.domains import Domain, Signs
from cubecut.exact.networks.targets import Target
from cubecut.exact.proving.prover import Prover
from cubecut.exact.proving.search.costs import SECOND, Budget
from cubecut.proofs.checker.networks.target import MAX_OUTPUTS
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import GaveUp

_CLEARLY, _WORK_FOR_A_LAYER, _ROUNDS, _MOST_ENTRIES = 1e-9, SECOND / 4, 12, 1 << 22


def extreme_corners(network: LayeredNetwork, domain: Domain) -> Signs:
    """Those at which the sums of the first layer are least and largest."""
    W = network.in_coding(Coding.SIGNS).layers[0].weights[: _MOST_ENTRIES // network.n // 2]
    forms = np.vstack([W, -W])
    corners = domain.lowest_corners(np.zeros(forms.shape, np.int8), forms)
    return corners[domain.contains(corners)]


def activities(
    network: LayeredNetwork, number: int, sums: Floats, domain: Domain | None, deadline: Deadline
) -> list[str | None]:
    """For the layer with this number, from its `sums` at some inputs. None is undecided.

    That a unit never switches is proved on the `domain`. Without one, those inputs are all.
    """
    is_on, slack = sums[0] > 0, _CLEARLY * abs(sums).max(axis=0)
    if domain is None:
        switches, is_steady = ((sums > 0) != is_on).any(axis=0), np.ones(len(is_on), bool)
    else:
        switches = (sums > slack).any(axis=0) & (sums < -slack).any(axis=0)
        is_steady = np.zeros(len(is_on), bool)
        with suppress(GaveUp):
            _settle(network, number, is_on, switches, is_steady, domain, deadline)
    words = np.where(is_steady, np.where(is_on, "always", "never"), "")
    return [word or None for word in np.where(switches, "switches", words).tolist()]


def _settle(
    network: LayeredNetwork,
    number: int,
    is_on: Flags,
    switches: Flags,
    is_steady: Flags,
    domain: Domain,
    deadline: Deadline,
) -> None:
    """The other units become the outputs of a network, whose targets are constants."""
    budget = Budget(_WORK_FOR_A_LAYER)
    for _ in range(_ROUNDS):
        units = np.flatnonzero(~switches)[:MAX_OUTPUTS]
        if not len(units):
            return
        last = replace(network.layers[number - 1].with_units(units), activation="linear")
        sums = replace(network, layers=(*network.layers[: number - 1], last), readout="logit")
        constants = tuple(BooleanFunction(1, 0b11 if on else 0) for on in is_on[units])
        prover = Prover(sums, Target(domain, (0,), constants), deadline, budget=budget)
        proof = prover.decide()
        if proof.counterexample is None:
            is_steady[units] = bool(proof)
            return
        switches[units[np.array(proof.failing) - 1]] = True
