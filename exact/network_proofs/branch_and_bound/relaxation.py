"""The checker's bounds over many faces at once, in doubles: fast enough to steer a search.

`proofs/checker/networks/faces.py` says why they hold. Here they only have to come out the same.
Arrays have the faces as their first axis. Weights on a layer have the forms to bound as the second.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cubecut.exact.domains import Domain, Rows
from cubecut.exact.geometry.arrays import Floats, Signs
from cubecut.exact.geometry.cube import Flags
from cubecut.exact.networks.activations import Strip
from cubecut.exact.networks.layer import joined
from cubecut.exact.networks.network import Network

_RELATIVE = 2.0**-46


def rounding_errors(network: Network) -> list[Floats]:
    """About how far each layer's sums move, if each sum is off by a small share of its terms."""
    sizes, errors, in_sums = [np.ones(network.n)], [np.zeros(network.n)], []
    for layer in network.layers:
        weights = abs(layer.weights)
        size = weights @ joined(sizes, layer.sources) + abs(layer.biases)
        in_sums.append(weights @ joined(errors, layer.sources) + _RELATIVE * size)
        is_bounded = layer.operation.levels is not None or layer.operation.jumps
        sizes.append(np.ones_like(size) if is_bounded else size)
        errors.append(np.zeros_like(size) if layer.operation.jumps else in_sums[-1])
    return in_sums


class Form(NamedTuple):
    """`constants` within `radii`, plus weights on the values of some layers."""

    constants: Floats
    radii: Floats
    on_values: dict[int, Floats]


@dataclass(frozen=True)
class Estimates:
    """For each face, a lower bound on its worst margin, and the `weights` of that on the outputs.

    `corners` are where the bounds suspect the least margins. `blame` says how much of a bound's
    slack is due to each input. `certainty` is above 0 where the face is settled.
    """

    bounds: Floats
    certainty: Floats
    is_by_intervals: Flags
    weights: Floats
    corners: Signs
    blame: Floats
    strips: list[Strip]


class Relaxer:
    """For a network over -1/+1 inputs."""

    def __init__(self, network: Network, domain: Domain) -> None:
        self.network, self.domain = network, domain
        self.sizes = [abs(layer.weights) for layer in network.layers]
        self.columns = [network.columns(layer) for layer in network.layers]

    def estimates(
        self, faces: Signs, weights: Floats, constants: Floats, may_fail: Flags | None = None
    ) -> Estimates:
        """A margin that is not asked for has an infinite constant.

        A face that `may_fail` is also settled by being wrong throughout.
        """
        strips = self.strips(faces)
        form = self.back(strips, len(strips), weights)
        linear, highest = (end + constants for end in self._range(faces, form))
        low, high = strips[-1].low[:, None], strips[-1].high[:, None]
        plain = np.minimum(weights * low, weights * high).sum(axis=2) + constants
        bounds = certainty = np.fmax(linear, plain)
        if may_fail is not None:
            plain_highest = np.maximum(weights * low, weights * high).sum(axis=2) + constants
            deficits = -np.fmin(highest, plain_highest)
            if self.network.readout == "class":  # one rival that wins is enough
                deficits = deficits.max(axis=1, keepdims=True)
            certainty = np.where(may_fail[:, None], np.fmax(bounds, deficits), bounds)
        worst = np.arange(len(faces)), certainty.argmin(axis=1)
        on_values = {
            number: np.broadcast_to(each, (*bounds.shape, each.shape[2]))[worst]
            for number, each in form.on_values.items()
        }
        slopes = on_values.pop(0)
        # A face that is partly wrong is settled only by parting its sides, however tight its bound.
        share_of_slopes = 1e-9 if may_fail is None else 1
        return Estimates(
            np.nan_to_num(bounds[worst], nan=-np.inf),
            np.nan_to_num(certainty[worst], nan=-np.inf),
            plain[worst] > linear[worst],
            weights[worst],
            self.domain.lowest_corners(faces, slopes),
            self._blame(faces, strips, on_values) + share_of_slopes * abs(slopes),
            strips,
        )

    def strips(self, faces: Signs) -> list[Strip]:
        centres, radii, strips = [faces.astype(float)], [(faces == 0) * 1.0], list[Strip]()
        for layer, sizes in zip(self.network.layers, self.sizes, strict=True):
            centre = joined(centres, layer.sources) @ layer.weights.T + layer.biases
            radius = joined(radii, layer.sources) @ sizes.T
            low, high = centre - radius, centre + radius
            is_loose = any(layer.sources) or not (
                self.domain.is_cube or isinstance(self.domain, Rows)
            )
            if is_loose and layer is not self.network.layers[-1]:
                self._tighten(faces, strips, low, high)
            strips.append(layer.operation.strip(low, high))
            centres.append((strips[-1].most + strips[-1].least) / 2)
            radii.append((strips[-1].most - strips[-1].least) / 2)
        return strips

    def _tighten(self, faces: Signs, strips: list[Strip], low: Floats, high: Floats) -> None:
        """The ranges of the layer after these strips, in place."""
        layer = self.network.layers[len(strips)]
        bends = low < high if layer.operation.is_smooth else (low <= 0) & (high > 0)
        loose = np.flatnonzero(bends.any(axis=0))
        alone = (loose[:, None] == np.arange(layer.width)) * 1.0
        least, most = self._range(faces, self.back(strips, len(strips) + 1, alone[None]))
        low[:, loose] = np.fmax(low[:, loose], np.where(bends[:, loose], least, -np.inf))
        high[:, loose] = np.fmin(high[:, loose], np.where(bends[:, loose], most, np.inf))
        np.maximum(low, high, out=high)

    def back(self, strips: list[Strip], top: int, on_sums: Floats, bottom: int = 0) -> Form:
        """From weights on the sums of layer `top`, down to the values of layer `bottom`."""
        on_values = {0: np.zeros((1, on_sums.shape[1], self.network.n))}
        constants, radii = np.zeros((2, 1, 1))
        for number in range(top, bottom, -1):
            layer = self.network.layers[number - 1]
            if number < top:
                if (weights := on_values.get(number)) is None:
                    continue
                strip = strips[number - 1]
                constants = constants + _dot(weights, (strip.above + strip.below) / 2)
                radii = radii + _dot(abs(weights), (strip.above - strip.below) / 2)
                on_sums = weights * strip.slope[:, None]
            constants = constants + on_sums @ layer.biases
            rows = on_sums.reshape(on_sums.shape[0] * on_sums.shape[1], layer.width)
            for source, columns in self.columns[number - 1].items():
                more = rows @ layer.weights[:, columns]
                more = more.reshape(*on_sums.shape[:2], more.shape[1])
                on_values[source] = on_values[source] + more if source in on_values else more
        return Form(constants, radii, on_values)

    def _range(self, faces: Signs, form: Form) -> tuple[Floats, Floats]:
        least, most = self.domain.extent(faces, form.on_values[0])
        return form.constants - form.radii + least, form.constants + form.radii + most

    def _blame(self, faces: Signs, strips: list[Strip], on_values: dict[int, Floats]) -> Floats:
        """Each unit's slack is shared out among what makes its sum vary."""
        radii = [(faces == 0) * 1.0, *((strip.most - strip.least) / 2 for strip in strips)]
        blame = [np.zeros(radius.shape) for radius in radii]
        for number in range(len(strips) - 1, 0, -1):
            strip, sizes = strips[number - 1], self.sizes[number - 1]
            blame[number] += np.abs(on_values.get(number, 0)) * (strip.above - strip.below)
            spread = joined(radii, self.network.layers[number - 1].sources) @ sizes.T
            shares = (blame[number] / np.maximum(spread, 1e-100)) @ sizes
            for source, columns in self.columns[number - 1].items():
                blame[source] += shares[:, columns] * radii[source]
        return np.asarray(np.nan_to_num(blame[0]))


def _dot(weights: Floats, values: Floats) -> Floats:
    return (weights @ values[:, :, None])[..., 0]
