"""Bounds on a network over many faces of the cube at once, by linear relaxation.

Over the range of its sum z, each unit's value lies in a strip: slope * z + offset. So a weighted
sum of a layer's values is a weighted sum of the layer before it, plus something that is enclosed.
Working back to the inputs leaves a linear form, whose range on a face is plain. This is the method
of Weng et al. (arXiv:1804.09699).
"""

import numpy as np

from cubecut.proofs.checker.arithmetic.enclosures import Enclosure, joined
from cubecut.proofs.checker.arithmetic.integers import Array, Integers
from cubecut.proofs.checker.fields import Rejected
from cubecut.proofs.checker.networks.activations import Strip
from cubecut.proofs.checker.networks.domain import Domain
from cubecut.proofs.checker.networks.evaluation import EnclosedLayer, inputs_on
from cubecut.proofs.checker.networks.multipliers import dot, extent


class FaceBounds:
    """The range of each unit's `sums` on each face, within the domain.

    Weights on a layer have three axes: the faces, the forms to bound, and the layer's units.
    """

    def __init__(
        self, layers: list[EnclosedLayer], domain: Domain, faces: Array, coding: str
    ) -> None:
        if any(layer.products is not None for layer in layers):
            raise Rejected("products have no bounds over a face, so it must be listed")
        self.layers, self.domain, self.faces, self.coding = layers, domain, faces, coding
        self.inputs = inputs_on(faces, coding, layers[0].biases.bits)
        self.sums: list[Enclosure] = []
        self.strips: list[Strip] = []
        values = [self.inputs]
        for number, layer in enumerate(layers[:-1], 1):
            sums = layer.sums(values)
            if any(layer.weights) or len(domain.forms):  # otherwise intervals are exact
                sums = self._tightened(number, sums.in_parts_of(layer.scale))
            self.sums.append(sums.in_parts_of(layer.scale))
            self.strips.append(layer.activation.strip(self.sums[-1]))
            values.append(self.strips[-1].values)
        self.sums.append(layers[-1].sums(values))

    def of_outputs(self, forms: Array) -> Enclosure:
        """The range of these sums of the outputs, which have whole weights."""
        weights = self.whole(forms)
        found = dot(weights, self.sums[-1]).meet(self._range(len(self.layers), weights))
        return found.in_parts_of(self.layers[-1].scale)

    def whole(self, weights: Array) -> Enclosure:
        return Enclosure.of(Integers.of(weights), 1, self.inputs.bits)

    def _tightened(self, number: int, sums: Enclosure) -> Enclosure:
        bends = self.layers[number - 1].activation.bends(sums)
        is_loose, width = bends.any(axis=0), sums.shape[1]
        if not is_loose.any():
            return sums
        alone = np.flatnonzero(is_loose)[:, None] == np.arange(width)
        better = self._range(number, self.whole(alone[None])).meet(sums[:, is_loose])
        places = np.where(bends, width + is_loose.cumsum() - 1, np.arange(width))
        return joined([sums, better], 1).arranged(lambda both: np.take_along_axis(both, places, 1))

    def _range(self, top: int, on_sums: Enclosure) -> Enclosure:
        constant, on_values = self.back(top, on_sums, 0)
        return constant + extent(self.domain, self.faces, self.inputs, self.coding, on_values[0])

    def back(
        self, top: int, on_sums: Enclosure, bottom: int
    ) -> tuple[Enclosure, dict[int, Enclosure]]:
        """From weights on the sums of layer `top` to a constant, and weights on the values of the
        layers up to `bottom`."""
        constant = self.whole(np.zeros((1, 1), np.int64))
        on_values: dict[int, Enclosure] = {}
        for number in range(top, bottom, -1):
            self.domain.heartbeat()
            layer = self.layers[number - 1]
            if number < top:
                if number not in on_values:
                    continue
                weights, strip = on_values.pop(number), self.strips[number - 1]
                constant += dot(weights, strip.offset)
                on_sums = weights * strip.slope[:, None]
            if layer.shifts is not None:
                constant += dot(on_sums, layer.shifts)
            if layer.gains is not None:
                on_sums *= layer.gains
            constant += dot(on_sums, layer.biases)
            for source, matrix in layer.weights.items():
                more = on_sums.through(matrix.transposed)
                on_values[source] = on_values[source] + more if source in on_values else more
        return constant, on_values
