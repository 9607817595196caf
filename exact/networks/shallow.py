"""Networks with one hidden layer and exact weights, as the solver gives and combines them.

A hidden unit is a plane over the inputs. An output is a plane over the hidden units, followed by
the inputs if the network has shortcuts.
"""

from collections.abc import Sequence
from typing import Any

from cubecut.exact.geometry.hidden_layer import steps_json
from cubecut.exact.geometry.plane import Plane
from cubecut.exact.networks.network import Network
from cubecut.proofs.checker.widths.architecture import Architecture


def answer_json(network: Network) -> dict[str, Any]:
    """As an exact answer gives it: plain steps with W1, b1, w2 and b2, and any other layered."""
    if network.has_only_steps and network.has_short_form:
        return steps_json(network.planes, network.output) | {"activation": "step"}
    return network.to_layered_json()


def with_architecture(network: Network, architecture: Architecture) -> Network:
    """The same weights, under another activation or with room for shortcuts."""
    return Network.of_planes(network.planes, network.layers[-1].planes, network.n, architecture)


def side_by_side(parts: Sequence[Network], architecture: Architecture) -> Network:
    """One network with the outputs of all. Equal hidden units become one."""
    units = list(dict.fromkeys(unit for part in parts for unit in part.planes))
    places = {unit: place for place, unit in enumerate(units)}
    outputs = []
    for part in parts:
        own_units = part.planes
        for output in part.layers[-1].planes:
            w = [*[0] * len(units), *output.w[len(own_units) :]]
            for unit, weight in zip(own_units, output.w, strict=False):
                w[places[unit]] += weight
            outputs.append(Plane(w, output.b))
    return Network.of_planes(units, outputs, parts[0].n, architecture)
