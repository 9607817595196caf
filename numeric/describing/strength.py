"""Which parts of a network are the strongest. Its table and its figure agree on that."""

from cubecut.exact import Network, Target
from cubecut.exact.network_proofs.circuits.trials import by_strength
from cubecut.exact.network_proofs.scores import corners_with_target
from cubecut.exact.networks.parts import Part
from cubecut.numeric.runs.curves import evenly_spaced

_ROWS = 512


def strongest_first(network: Network, target: Target) -> list[Part]:
    if target.is_on_corners:
        X = network.coding.rows(corners_with_target(target, _ROWS)[0])
    else:
        X = target.arrays()[0]
    return by_strength(network, X[evenly_spaced(len(X), _ROWS)])
