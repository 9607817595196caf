"""What is found about one arrangement of a file."""

from dataclasses import dataclass
from typing import Any

from cubecut.exact.api.geometry import OutputUnit
from cubecut.exact.files.planes import PlaneSet
from cubecut.exact.geometry.cuts import Cuts
from cubecut.exact.geometry.function import BooleanFunction
from cubecut.runtime.screen import Printable


@dataclass(frozen=True)
class Recount(Printable):
    """One arrangement: its cuts, whether an output unit completes it, and notes to the reader."""

    source: PlaneSet
    function: BooleanFunction | None
    """The one that was asked for, if any."""
    inputs: str
    """The coding in which the planes were read."""
    cuts: Cuts
    output: OutputUnit
    notes: tuple[str, ...]
    undecided: str | None = None
    """Why `output` holds neither a network nor a witness, if so."""

    def to_json(self) -> dict[str, Any]:
        network, witness, header = self.output.network, self.output.witness, self.source.header
        return self.cuts.to_json() | {
            "line": self.source.line,
            "header": header and vars(header),
            "bias": self.source.bias,
            "reading": self.source.reading or None,
            "output_unit": network and network.output.to_json(),
            "no_output_unit": witness and witness.to_json(),
            "output_unit_undecided": self.undecided,
            "notes": list(self.notes),
        }
