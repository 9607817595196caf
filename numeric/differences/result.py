"""What is found of two networks, A and B."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import singledispatch
from typing import Any

from cubecut.exact.models.reading import Reading
from cubecut.exact.network_proofs.circuits.classes import SameSolution
from cubecut.exact.network_proofs.errors import Count
from cubecut.exact.network_proofs.prover import Proof
from cubecut.exact.targets.target import Point, Target
from cubecut.numeric.describing.basis import Basis
from cubecut.numeric.describing.where import Where
from cubecut.numeric.describing.wrong_inputs import WrongInputs
from cubecut.numeric.differences.matching import UnitPair
from cubecut.numeric.differences.retraining import Retraining
from cubecut.proofs import Certificate
from cubecut.runtime.screen import Printable
from cubecut.runtime.table import Table, Tabular


@dataclass(frozen=True)
class Effect:
    """Of going from A to B, on one target. Where B alone is right, an input was `fixed`, and where
    A alone is, `broken`. A network is right at an input if all its answers are.
    """

    target: Target
    errors_a: Count
    errors_b: Count
    fixed: Count
    broken: Count

    @property
    def counts(self) -> dict[str, Count]:
        return {key: each for key, each in vars(self).items() if isinstance(each, Count)}

    def to_json(self) -> dict[str, Any]:
        return {"name": self.target.name} | {key: c.to_json() for key, c in self.counts.items()}


@dataclass(frozen=True, eq=False, repr=False)
class Difference(Printable, Tabular):
    """Where two networks `differ`, how their `units` correspond, and the effect on `targets`.

    `a` and `b` are the readings, with their coding and readout settled.
    """

    a: Reading
    b: Reading
    names: tuple[str | None, str | None]
    """Of their files."""
    scope: Target
    """The inputs that count, with B's answers. For points it is the target that lists them."""
    differ: WrongInputs
    """It gives the inputs themselves too, in A's coding."""
    proof: Proof | None = None
    """Of A against B's answers, from the two networks alone. Real points have none."""
    where: Where | None = None
    through: Target | None = None
    """The target from whose errors `differ` follows, if the direct count gave less."""
    points: tuple[Point, ...] = ()
    """On real points, those at which they differ."""
    targets: tuple[Effect, ...] = ()
    """The old one, if there are two, and the new one."""
    units: tuple[UnitPair, ...] = ()
    units_basis: Basis | None = None
    same_solution: SameSolution | None = None
    training: Retraining | None = None
    """If a run is known that leads from A to B."""
    absent: Mapping[str, str] = field(default_factory=dict)
    """Why a part is missing."""

    @property
    def agree(self) -> bool | None:
        """Do they give the same answers everywhere? None if that is undecided."""
        if self.differ.lower:
            return False
        return None if self.differ.upper else True

    @property
    def certificate(self) -> Certificate | None:
        """It holds both networks, and what the checker found of them alone."""
        return None if self.proof is None else self.proof.certificate

    @property
    def fixed(self) -> int | None:
        """On the new target. None without one, or if `targets` has only bounds."""
        return _whole(self.targets[-1].fixed) if self.targets else None

    @property
    def broken(self) -> int | None:
        """As `fixed`."""
        return _whole(self.targets[-1].broken) if self.targets else None

    def table(self) -> Table:
        """The units."""
        is_deep = any(max(pair.layer, pair.b_layer) > 1 for pair in self.units)
        is_shifted = any(pair.layer != pair.b_layer for pair in self.units)
        angles = [pair.angle_degrees for pair in self.units]
        likenesses = [pair.likeness for pair in self.units]
        columns: dict[str, list[Any]] = {
            "layer": [pair.layer if is_deep else None for pair in self.units],
            "unit of A": [pair.a for pair in self.units],
            "layer of B": [pair.b_layer if is_shifted else None for pair in self.units],
            "unit of B": [pair.b for pair in self.units],
            "change": [pair.change + (", idle" if pair.is_idle else "") for pair in self.units],
            "turned by": [each and round(each, 1) for each in angles],
            "likeness": [each and round(each, 3) for each in likenesses],
        }
        return Table.of_columns(columns)

    def to_json(self) -> dict[str, Any]:
        return json_of(self)

    def __repr__(self) -> str:
        verdict = {True: "agree", False: "differ", None: "undecided"}[self.agree]
        return f"Difference({self.a.network.name} and {self.b.network.name}, {verdict})"


def _whole(count: Count) -> int | None:
    return count.lower if count.is_exact else None


@singledispatch
def json_of(found: object) -> dict[str, Any]:
    """`numeric.answers` registers itself here. It reads the result, so it cannot be imported."""
    raise NotImplementedError
