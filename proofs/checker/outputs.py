"""A target as truth tables: several functions of some of the inputs."""

from dataclasses import dataclass
from typing import Self

from cubecut.proofs.checker import cube
from cubecut.proofs.checker.fields import MalformedCertificate, array, digest, integer, record
from cubecut.proofs.checker.statement import Function

MAX_INPUTS, MAX_OUTPUTS, MAX_ENTRIES = 4096, 8192, 1 << 28
_MOST_NAMED = 8


@dataclass(frozen=True)
class Outputs:
    """Each of the `outputs` is a function of the `support`: some of the n inputs, from 0."""

    n: int
    support: list[int]
    outputs: list[Function]

    @classmethod
    def read(cls, value: object) -> Self:
        fields = record(value, "the target", ["n", "support", "outputs"])
        n = integer(fields["n"], "n", 1, MAX_INPUTS)
        support = [integer(j, "an input", 1, n) - 1 for j in array(fields["support"], "support")]
        integer(len(support), "the size of the support", 1, cube.MAX_INPUTS)
        if support != sorted(set(support)):
            raise MalformedCertificate("the support must list different inputs in rising order")
        entries = read_outputs(fields["outputs"], 1 << len(support))
        outputs = list(map(Function.read, entries))
        if any(output.n != len(support) for output in outputs):
            raise MalformedCertificate("each output must have as many inputs as the support")
        return cls(n, support, outputs)

    def __str__(self) -> str:
        text = "; ".join(map(str, self.outputs))
        if len(self.outputs) > _MOST_NAMED:
            text = f"the {len(self.outputs)} outputs (SHA-256 {digest(text)})"
        elif len(self.outputs) > 1:
            text = f"the {len(self.outputs)} outputs [{text}]"
        if len(self.support) < self.n:
            text += f" of {', '.join(f'x{j + 1}' for j in self.support)}, among {self.n} inputs"
        return text


def read_outputs(value: object, rows: int) -> list[object]:
    """Their entries, if tables of so many rows are within the limit."""
    entries = array(value, "outputs")
    integer(len(entries), "the number of outputs", 1, min(MAX_OUTPUTS, MAX_ENTRIES // rows))
    return entries
