"""Which parts of a network are the strongest. Its table and its figure agree on that."""

import numpy as np

from cubecut.exact import Network, Target
from cubecut.exact.network_proofs.circuits.trials import by_strength
from cubecut.exact.network_proofs.scores import corners_with_target
from cubecut.exact.networks.parts import Part
from cubecut.numeric.runs.curves import evenly_spaced

_ROWS = 512


@np.errstate(all="ignore")  # doubles may overflow, and only give an order
def strongest_first(network: Network, target: Target) -> list[Part]:
    if target.is_on_corners:
        X = network.coding.rows(corners_with_target(target, _ROWS)[0])
    else:
        X = target.arrays()[0]
    return by_strength(network, X[evenly_spaced(len(X), _ROWS)])
