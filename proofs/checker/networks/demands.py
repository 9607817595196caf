"""What the targets at some corners or faces ask of a network's outputs."""

from fractions import Fraction
from functools import cached_property

import numpy as np

from cubecut.proofs.checker.arithmetic.enclosures import Enclosure
from cubecut.proofs.checker.arithmetic.integers import Array, Flags, Integers
from cubecut.proofs.checker.networks.network import Network


class Demands:
    """Margins, one for each output.

    The margin of a head is how far it is on the right side of its threshold. With classes, it is
    the lead of the right class over that output. A margin that `is_asked` must be above 0, and
    unless it `is_strict`, 0 will do too. With an `output`, only that one's targets count.
    """

    def __init__(self, network: Network, ones: Flags, zeros: Flags, output: int | None) -> None:
        self.has_classes = network.readout == "class"
        places = np.arange(network.widths[-1])
        if ones.shape[1] < len(places):  # one target for two classes, of which the second is 1
            ones, zeros = np.hstack([zeros, ones]), np.hstack([ones, zeros])
        if output is not None:
            ones = ones & (places == output)
            others = (places != output) & ones.any(axis=1, keepdims=True)
            zeros = others if self.has_classes else zeros & (places == output)
        self.is_mixed = ones & zeros
        """No one bound can show both."""
        self.is_asked = zeros if self.has_classes else ones | zeros
        self.ones, self.places = ones, places
        self.threshold = Fraction(1, 2) if network.readout == "value" else Fraction(0)

    @cached_property
    def own_class(self) -> Array:
        return np.asarray(self.ones.argmax(axis=1)[:, None])

    @cached_property
    def is_strict(self) -> Flags:
        return (self.places[:, None] < self.own_class.T).T if self.has_classes else self.ones

    @cached_property
    def signs(self) -> Array:
        return np.asarray(2 * self.ones - 1)

    def margins(self, outputs: Enclosure) -> Enclosure:
        if self.has_classes:
            return -outputs + outputs.arranged(lambda y: np.take_along_axis(y, self.own_class, 1))
        return (outputs - self.threshold).signed(self.signs)

    def forms(self, columns: Array) -> Array:
        """For each face, the weights on the outputs that give these margins, but for a constant."""
        places = self.places
        alone = (columns[:, None] == places).astype(np.int64)
        if self.has_classes:
            return np.asarray((self.own_class == places)[:, None, :] - alone)
        return np.asarray(alone * self.signs[:, None, :])

    def forms_in_rows(self, columns: Array) -> Array:
        """The same, with one margin for each face."""
        places = self.places
        alone = (columns[:, None] == places).astype(np.int64)
        return np.asarray(
            (self.own_class == places) - alone if self.has_classes else alone * self.signs
        )

    def constants(self, columns: Array, bits: int) -> Enclosure:
        numerators = Integers.of(-self.signs[:, columns] * self.threshold.numerator)
        return Enclosure.of(numerators, self.threshold.denominator, bits)
