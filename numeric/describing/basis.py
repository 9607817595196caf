"""What a figure of an inspection rests on. Every form of the answer shows it from here."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from cubecut.exact.targets.target import Target

How = Literal["proved", "listed", "sampled", "guessed"]
Whose = Literal["network", "threshold reading", "circuit", "guess", "target"]
_MARKS = {"threshold reading": "as a step", "circuit": "in circuit", "guess": "of a guess"}


@dataclass(frozen=True)
class Basis:
    """`how` a figure is known, and what it is a figure `of`.

    It is ``proved`` in exact arithmetic, ``listed`` at every input, counted at ``sampled`` inputs,
    or ``guessed``. It is of the user's ``network``, its ``threshold reading``, its ``circuit`` with
    the other units ablated, a ``guess`` at its function, or the ``target``.
    """

    how: How
    of: Whose = "network"
    training_rows_only: bool = False
    """Some inputs were held out, and do not count."""

    @classmethod
    def on(cls, rows: Target, how: How, of: Whose = "network") -> "Basis":
        return cls(how, of, rows.held_out_of is not None)

    @property
    def is_certain(self) -> bool:
        return self.how in ("proved", "listed")

    @property
    def marks(self) -> list[str]:
        """For a heading. There are none for what holds of the user's network at every input."""
        marks = [] if self.is_certain else [str(self.how)]
        if self.of in _MARKS:
            marks.append(_MARKS[self.of])
        if self.training_rows_only:
            marks.append("training rows")
        return marks

    @property
    def scope(self) -> str:
        """To end a clause with."""
        return " on the training rows alone" if self.training_rows_only else ""

    def noun(self, noun: str = "input") -> str:
        """For one of the inputs that were counted."""
        if self.how == "sampled":
            return f"sampled {noun}"
        return f"training {noun}" if self.training_rows_only else noun

    def to_json(self) -> dict[str, Any]:
        return asdict(self)
