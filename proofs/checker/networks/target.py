"""What a layered network should answer, and what that asks of its outputs."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from cubecut.proofs.checker import cube
from cubecut.proofs.checker.arithmetic.enclosures import Enclosure
from cubecut.proofs.checker.arithmetic.integers import Array, Flags, Integers
from cubecut.proofs.checker.fields import MalformedCertificate, array, integer, record
from cubecut.proofs.checker.networks.network import Network
from cubecut.proofs.checker.statement import Function

MAX_INPUTS, MAX_OUTPUTS = 4096, 256


@dataclass(frozen=True)
class Target:
    """Each of the `outputs` is a function of the `support`: some of the n inputs, from 0."""

    n: int
    support: list[int]
    outputs: list[Function]

    @classmethod
    def read(cls, value: object) -> "Target":
        fields = record(value, "the target", ["n", "support", "outputs"])
        n = integer(fields["n"], "n", 1, MAX_INPUTS)
        support = [integer(j, "an input", 1, n) - 1 for j in array(fields["support"], "support")]
        integer(len(support), "the size of the support", 1, cube.MAX_INPUTS)
        if support != sorted(set(support)):
            raise MalformedCertificate("the support must list different inputs in rising order")
        entries = array(fields["outputs"], "outputs")
        integer(len(entries), "the number of outputs", 1, min(MAX_OUTPUTS, 1 << 28 - len(support)))
        outputs = list(map(Function.read, entries))
        if any(output.n != len(support) for output in outputs):
            raise MalformedCertificate("each output must have as many inputs as the support")
        return cls(n, support, outputs)

    @cached_property
    def signs(self) -> Array:
        """A row for each corner of the support, with -1, +1 or 0 (no target) for each output."""
        count = 1 << len(self.support)
        columns = [_bits(f.ones, count) - _bits(f.zeros, count) for f in self.outputs]
        return np.stack(columns, axis=1)

    def at(self, corners: Array) -> tuple[Flags, Flags]:
        """For each corner and output: is the target 1, and is it 0?"""
        numbers = (corners[:, self.support] > 0) @ (1 << np.arange(len(self.support)))
        signs = self.signs[numbers]
        return signs > 0, signs < 0

    def on(self, faces: Array) -> tuple[Flags, Flags]:
        """For each face and output: is the target 1 anywhere in it, and is it 0 anywhere?"""
        table = self.signs.reshape((2,) * len(self.support) + (-1,))
        settings, places = np.unique(faces[:, self.support[::-1]], axis=0, return_inverse=True)
        ones, zeros = [], []
        for setting in settings.tolist():
            index = tuple(int(side > 0) if side else slice(None) for side in setting)
            signs = table[index].reshape(-1, len(self.outputs))
            ones.append(signs.max(axis=0) > 0)
            zeros.append(signs.min(axis=0) < 0)
        return np.array(ones)[places], np.array(zeros)[places]

    @property
    def everywhere(self) -> str:
        if any(output.specified_count < 1 << output.n for output in self.outputs):
            return "wherever a target is specified"
        return f"on all 2^{self.n} inputs"

    def __str__(self) -> str:
        text = "; ".join(map(_function_text, self.outputs))
        if len(self.outputs) > 1:
            text = f"the {len(self.outputs)} outputs [{text}]"
        if len(self.support) < self.n:
            text += f" of {', '.join(f'x{j + 1}' for j in self.support)}, among {self.n} inputs"
        return text

    def require_fits(self, network: Network) -> None:
        count = network.widths[-1]
        if network.readout != "class":
            if count != len(self.outputs):
                raise MalformedCertificate(
                    "the network and the target must have equally many outputs"
                )
        elif (count, len(self.outputs)) != (2, 1) and not self._has_classes(count):
            raise MalformedCertificate(
                "classes need a target for each of two or more outputs, and exactly one 1 among "
                "them at each specified corner"
            )

    def _has_classes(self, count: int) -> bool:
        ones, given = (self.signs > 0).sum(axis=1), (self.signs != 0).sum(axis=1)
        is_sound = ((ones == 1) & (given == count)) | (given == 0)
        return 2 <= count == len(self.outputs) and bool(is_sound.all())


def _function_text(function: Function) -> str:
    """There are two parities, so a sentence says which."""
    if function.required_count < function.edge_count:
        return str(function)
    is_one_at_none = function.ones & 1 if function.sides else function.n % 2
    count = "even" if is_one_at_none else "odd"
    return f"{function} (1 where an {count} number of them are true)"


def _bits(corners: int, count: int) -> Array:
    packed = np.frombuffer(corners.to_bytes(count // 8 + 1, "little"), np.uint8)
    return np.unpackbits(packed, count=count, bitorder="little").view(np.int8)


class Demands:
    """What the targets at some corners or faces ask of a network: margins, one for each output.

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
        self.own_class = ones.argmax(axis=1)[:, None]
        self.is_asked = zeros if self.has_classes else ones | zeros
        self.is_strict = places < self.own_class if self.has_classes else ones
        self.signs = np.where(ones, 1, -1)
        self.threshold = Fraction(network.readout == "value", 2)

    def margins(self, outputs: Enclosure) -> Enclosure:
        if self.has_classes:
            return outputs.arranged(lambda y: np.take_along_axis(y, self.own_class, 1)) - outputs
        return (outputs - self.threshold).signed(self.signs)

    def forms(self, columns: Array) -> Array:
        """For each face, the weights on the outputs that give these margins, but for a constant."""
        places = np.arange(self.signs.shape[1])
        alone = (columns[:, None] == places).astype(np.int64)
        if self.has_classes:
            return np.asarray((self.own_class == places)[:, None, :] - alone)
        return np.asarray(alone * self.signs[:, None, :])

    def constants(self, columns: Array, bits: int) -> Enclosure:
        numerators = Integers.of(-self.signs[:, columns] * self.threshold.numerator)
        return Enclosure.of(numerators, self.threshold.denominator, bits)
