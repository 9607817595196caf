"""The units of a network that do what those of an integer circuit do. Doubles propose them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cubecut.exact import Network, Target
from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.geometry.coding import Coding
from cubecut.exact.network_proofs.circuits.classes import CircuitClasses
from cubecut.exact.network_proofs.scores import first_sample
from cubecut.exact.networks.network import Unit
from cubecut.numeric.describing.changes import standardised

_LEAST_LIKENESS, _LEAST_STRENGTH, _MOST_VALUES = 0.99, 0.1, 1 << 23


def units_like(circuit: Network, network: Network, target: Target) -> list[Unit]:
    """One for each unit of the circuit, under some symmetry of the target, or else none.

    Both must have one hidden layer. A unit counts only if it moves the outputs by at least a tenth
    as much as the strongest does, since a wide network has weak units of every kind.
    """
    classes = CircuitClasses(target)
    is_flat = all(len(each.layers) == 2 and each.width for each in (circuit, network))
    if not is_flat or network.has_shortcuts or len(classes.corners) * network.width > _MOST_VALUES:
        return []
    network = network.in_coding(Coding.SIGNS)
    corners = classes.corners * np.isin(range(target.n), classes.inputs)  # the others are at 0
    wanted, own = (standardised(_hidden_values(each, corners)) for each in (circuit, network))
    spreads = _hidden_values(network, first_sample(network, target)).std(axis=0)
    strengths = spreads * np.linalg.norm(network.layers[1].weights, axis=0)
    own[:, strengths < _LEAST_STRENGTH * strengths.max()] = 0
    affordable = _MOST_VALUES // (circuit.width * max(network.width, len(corners)))
    by_symmetry = wanted[classes.maps[: affordable + 1]].swapaxes(1, 2) @ own
    if circuit.has_only_steps:  # a split has no orientation
        by_symmetry = abs(by_symmetry)
    likenesses = by_symmetry[by_symmetry.max(axis=2).min(axis=1).argmax()]
    if likenesses.max(axis=1).min() < _LEAST_LIKENESS:
        return []
    return sorted({network.hidden_units[unit] for unit in likenesses.argmax(axis=1)})


def _hidden_values(network: Network, corners: NDArray[Any]) -> Floats:
    """Sigmoids count as on or off."""
    own = network.threshold_reading() if network.has_threshold_reading else network
    _, values = next(iter(own.sums(corners.astype(float))))
    return values
