"""A `LayeredNetwork` with one hidden layer and exact weights, put together from planes and back.

A hidden unit is a plane over the inputs. An output is a plane over the hidden units, followed by
the inputs if the network has shortcuts.
"""

from collections.abc import Sequence

import numpy as np

from cubecut.exact.geometry import cube
from cubecut.exact.geometry.coding import Coding
from cubecut.exact.geometry.plane import Plane
from cubecut.exact.networks.layer import Layer
from cubecut.exact.networks.network import LayeredNetwork
from cubecut.proofs.checker.widths.architecture import PLAIN, Architecture
from cubecut.runtime.latex import primes_for


def shallow_network(
    n: int, units: Sequence[Plane], outputs: Sequence[Plane], architecture: Architecture = PLAIN
) -> LayeredNetwork:
    """An output that lists no weights for the inputs gets shortcuts of weight 0."""
    hidden = _layer(units, n, architecture.activation, (0,))
    if architecture.shortcuts:
        last = _layer(outputs, len(units) + n, "linear", (1, 0))
    else:
        last = _layer(outputs, len(units), "linear", (1,))
    return LayeredNetwork((hidden, last), n, Coding.SIGNS, "logit")


def _layer(
    planes: Sequence[Plane], columns: int, activation: str, sources: tuple[int, ...]
) -> Layer:
    W = np.zeros((len(planes), columns), object)
    for row, plane in zip(W, planes, strict=True):
        row[: plane.n] = plane.w
    return Layer(W, np.array([plane.b for plane in planes], object), activation, sources)


def hidden_planes(network: LayeredNetwork) -> tuple[Plane, ...]:
    return _planes(network.layers[0])


def output_planes(network: LayeredNetwork) -> tuple[Plane, ...]:
    return _planes(network.layers[1])


def _planes(layer: Layer) -> tuple[Plane, ...]:
    return tuple(map(Plane, layer.W.tolist(), layer.b.tolist()))


def width_of(network: LayeredNetwork) -> int:
    return network.layers[0].width


def with_architecture(network: LayeredNetwork, architecture: Architecture) -> LayeredNetwork:
    """The same weights, under another activation or with room for shortcuts."""
    return shallow_network(network.n, hidden_planes(network), output_planes(network), architecture)


def side_by_side(parts: Sequence[LayeredNetwork], architecture: Architecture) -> LayeredNetwork:
    """One network with the outputs of all. Equal hidden units become one."""
    units = list(dict.fromkeys(unit for part in parts for unit in hidden_planes(part)))
    places = {unit: place for place, unit in enumerate(units)}
    outputs = []
    for part in parts:
        own_units = hidden_planes(part)
        for output in output_planes(part):
            w = [*[0] * len(units), *output.w[len(own_units) :]]
            for unit, weight in zip(own_units, output.w, strict=False):
                w[places[unit]] += weight
            outputs.append(Plane(w, output.b))
    return shallow_network(parts[0].n, units, outputs, architecture)


def network_equations(network: LayeredNetwork, names: Sequence[str] | None = None) -> list[str]:
    """For exact weights, at any depth. The hidden units are numbered through all layers."""
    values, lines = [list(names or cube.default_names(network.n))], list[str]()
    after_h, after_y = primes_for("h", values[0]), primes_for("y", values[0])
    for layer in network.layers:
        read = [name for source in layer.sources for name in values[source]]
        own = [f"h{len(lines) + unit}{after_h}" for unit in range(1, layer.width + 1)]
        is_last = layer is network.layers[-1]
        if is_last:
            numbers = range(1, layer.width + 1) if layer.width > 1 else [""]
            own = [f"y{number}{after_y}" for number in numbers]
        for name, w, b in zip(own, layer.W.tolist(), layer.b.tolist(), strict=True):
            total = Plane(w, b).expression(read)
            forms = {"step": f"[{total} > 0]", "linear": total}
            value = forms.get(
                "step" if is_last else layer.activation, f"{layer.activation}({total})"
            )
            lines.append(f"{name} = {value}")
        values.append(own)
    return lines
