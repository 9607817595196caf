"""The kind of network whose hidden units are counted."""

from dataclasses import dataclass

from cubecut.proofs.checker.fields import Json, MalformedCertificate, record, shown, tag

UNITS = {"step": "step", "relu": "ReLU", "sigmoid": "sigmoid"}


@dataclass(frozen=True)
class Architecture:
    """One hidden layer, which all outputs share. Each output is 1 where its sum is above 0.

    With `shortcuts`, the outputs read the inputs too.
    """

    activation: str = "step"
    shortcuts: bool = False

    @classmethod
    def read(cls, value: object) -> "Architecture":
        fields = record(value, "the architecture", ["activation", "shortcuts"])
        if not isinstance(shortcuts := fields["shortcuts"], bool):
            raise MalformedCertificate(f"shortcuts must be true or false, not {shown(shortcuts)}")
        return cls(tag(fields, "the architecture", "activation", UNITS), shortcuts)

    def to_json(self) -> Json:
        return {"activation": self.activation, "shortcuts": self.shortcuts}

    def __str__(self) -> str:
        wires = "with" if self.shortcuts else "without"
        return f"one hidden layer of {UNITS[self.activation]} units {wires} shortcuts"


PLAIN = Architecture()
