"""The checker's bounds over a face, in doubles: fast enough to steer a search.

`proofs/checker/networks/faces.py` says why they hold. Here they only have to come out the same.
"""

from dataclasses import dataclass

import numpy as np

from cubecut.exact.networks.activations import Floats, Strip
from cubecut.exact.networks.domains import Domain, Signs
from cubecut.exact.networks.layered import LayeredNetwork, joined
from cubecut.exact.proving.squares import Squares, least_with_kinks

_FEWEST_FOR_SQUARES, _MOST_FREE_FOR_SQUARES = 16, 256


def rounding_errors(
    network: LayeredNetwork, relative: float = 2.0**-46, per_sigmoid: float = 0
) -> list[Floats]:
    """About how far each layer's sums move, if each sum and each sigmoid is off by that much."""
    sizes, errors, in_sums = [np.ones(network.n)], [np.zeros(network.n)], []
    for layer in network.layers:
        weights = abs(layer.weights)
        size = weights @ joined(sizes, layer.sources) + abs(layer.biases)
        in_sums.append(weights @ joined(errors, layer.sources) + relative * size)
        is_bounded = layer.operation.levels is not None
        sizes.append(np.ones_like(size) if is_bounded else size)
        if not is_bounded:
            errors.append(in_sums[-1])
        elif layer.operation.is_smooth:
            errors.append(in_sums[-1] + 4 * per_sigmoid)
        else:
            errors.append(np.zeros_like(size))
    return in_sums


@dataclass(frozen=True)
class Estimate:
    """The least of some margins over a face, the `corner` that the bound suspects, and for each
    input how much of the bound's slack is due to it."""

    bound: float
    corner: Signs
    blame: Floats


class Relaxer:
    """For a network over -1/+1 inputs."""

    def __init__(self, network: LayeredNetwork, domain: Domain) -> None:
        self.network, self.domain = network, domain
        self.sizes = [abs(layer.weights) for layer in network.layers]
        self.columns = [network.columns(layer) for layer in network.layers]

    def linear(self, face: Signs, weights: Floats, constants: Floats) -> Estimate:
        strips = self._strips(face)
        bounds, on_inputs, on_values = self._back(face, strips, weights)
        last = strips[-1]
        plain = np.minimum(weights * last.low, weights * last.high).sum(axis=1)
        bounds = np.maximum(bounds, plain) + constants
        worst = int(bounds.argmin())
        corner = self.domain.lowest_corner(face, on_inputs[worst])
        blame = self._blame(face, strips, {i: c[worst] for i, c in on_values.items()})
        return Estimate(float(bounds[worst]), corner, blame + 1e-9 * abs(on_inputs[worst]))

    def _strips(self, face: Signs) -> list[Strip]:
        centres, radii, strips = [face.astype(float)], [(face == 0).astype(float)], list[Strip]()
        for layer, sizes in zip(self.network.layers, self.sizes, strict=True):
            centre = layer.weights @ joined(centres, layer.sources) + layer.biases
            radius = sizes @ joined(radii, layer.sources)
            low, high = centre - radius, centre + radius
            if any(layer.sources) and layer is not self.network.layers[-1]:
                is_smooth = layer.operation.is_smooth
                (loose,) = np.nonzero((low < high) & (is_smooth | ((low <= 0) & (high > 0))))
                alone = (loose[:, None] == np.arange(layer.width)).astype(float)
                both = self._back(face, strips, np.vstack([alone, -alone]), len(strips) + 1)[0]
                low[loose] = np.maximum(low[loose], both[: len(loose)])
                high[loose] = np.maximum(low[loose], np.minimum(high[loose], -both[len(loose) :]))
            strips.append(layer.operation.strip(low, high))
            centres.append((strips[-1].most + strips[-1].least) / 2)
            radii.append((strips[-1].most - strips[-1].least) / 2)
        return strips

    def _back(
        self, face: Signs, strips: list[Strip], on_sums: Floats, top: int = 0, stop: int = 0
    ) -> tuple[Floats, Floats, dict[int, Floats]]:
        """For each row of weights: a bound, and the weights on the inputs and on each layer.

        Layers up to `stop` are left out of the bound.
        """
        top = top or len(strips)
        on_values, constants = {0: np.zeros((len(on_sums), len(face)))}, np.zeros(len(on_sums))
        for number in range(top, stop, -1):
            layer = self.network.layers[number - 1]
            if number < top:
                if (c := on_values.get(number)) is None:
                    continue
                strip = strips[number - 1]
                constants += np.maximum(c, 0) @ strip.below + np.minimum(c, 0) @ strip.above
                on_sums = c * strip.slope
            constants += on_sums @ layer.biases
            for source, columns in self.columns[number - 1].items():
                on_values[source] = on_values.get(source, 0) + on_sums @ layer.weights[:, columns]
        on_inputs = on_values.pop(0)
        return constants + self.domain.least(face, on_inputs), on_inputs, on_values

    def _blame(self, face: Signs, strips: list[Strip], on_values: dict[int, Floats]) -> Floats:
        """Each unit's slack is shared out among what makes its sum vary."""
        radii: list[Floats] = [
            (face == 0) * 1.0,
            *((strip.most - strip.least) / 2 for strip in strips),
        ]
        blame = [np.zeros(len(radius)) for radius in radii]
        for number in range(len(strips) - 1, 0, -1):
            strip, sizes = strips[number - 1], self.sizes[number - 1]
            blame[number] += np.abs(on_values.get(number, 0)) * (strip.above - strip.below)
            spread = sizes @ joined(radii, self.network.layers[number - 1].sources)
            shares = (blame[number] / np.maximum(spread, 1e-100)) @ sizes
            for source, columns in self.columns[number - 1].items():
                blame[source] += shares[columns] * radii[source]
        return blame[0]

    def has_squares(self, face: Signs) -> bool:
        first = self.network.layers[0]
        slopes = first.operation.slopes
        return (
            slopes is not None
            and first.activation != "linear"
            and first.width >= _FEWEST_FOR_SQUARES
            and int((face == 0).sum()) <= _MOST_FREE_FOR_SQUARES
        )

    def squared(self, face: Signs, weights: Floats, constant: float) -> Squares:
        """A bound on one margin, with the first layer's kinks taken together."""
        strips, layer = self._strips(face), self.network.layers[0]
        free, strip = face == 0, strips[0]
        bounds, on_inputs, on_values = self._back(face, strips, weights[None], stop=1)
        c = on_values[1][0] if 1 in on_values else np.zeros(layer.width)
        left, right = (c * slope for slope in layer.operation.slopes or ())
        z = np.column_stack([layer.biases + layer.weights @ face, layer.weights[:, free]])
        is_kinked = (strip.low < 0) & (strip.high > 0)
        linear = np.where(is_kinked, (left + right) / 2, np.where(strip.high > 0, right, left)) @ z
        linear[0] += bounds[0] + constant + abs(on_inputs[0]) @ free
        linear[1:] += on_inputs[0, free]
        return least_with_kinks(linear, z, is_kinked * (right - left) / 2)
