"""`Solution` and `Minimum`: the two forms in which `solve` shows the solver's `Minima`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from cubecut.exact.api.threshold_network import ThresholdNetwork, threshold_view
from cubecut.exact.evidence.quantities import Bounds
from cubecut.exact.geometry.function import BooleanFunction
from cubecut.exact.geometry.plane import Plane, padded
from cubecut.exact.networks.network import LayeredNetwork
from cubecut.exact.networks.shallow import network_equations, output_planes, shallow_network
from cubecut.exact.solving.solution import Minima
from cubecut.exact.targets.target import Target
from cubecut.proofs import Certificate, Restriction
from cubecut.proofs.checker.widths.architecture import PLAIN, Architecture
from cubecut.runtime.table import Table, Tabular


@dataclass(frozen=True, repr=False)
class Solution(Tabular):
    """Bounds that the checker has accepted, and constructions that reach the upper ones.

    `network` is None only if no network was built: the width's upper bound then comes from counting
    corners, or there is none. `stopped` says why a gap remains, and is None if there is no gap.
    """

    function: BooleanFunction
    restriction: Restriction
    cut_number: Bounds
    width: Bounds
    planes: tuple[Plane, ...]
    network: ThresholdNetwork | None
    certificate: Certificate
    stopped: str | None
    statement: str | None = None
    """What the checker has verified, in its own words."""

    @property
    def settled(self) -> bool:
        return self.cut_number.settled and self.width.settled

    def table(self) -> Table:
        return minima_of(self).table()

    def to_json(self) -> dict[str, Any]:
        return minima_of(self).to_json()

    def __repr__(self) -> str:
        return f"Solution({self.function.label}: cut number {self.cut_number}, width {self.width})"


@dataclass(frozen=True)
class Wiring:
    """A network as planes. Each output has a weight for each of the `units`, then each input."""

    n: int
    units: tuple[Plane, ...]
    outputs: tuple[Plane, ...]

    @property
    def width(self) -> int:
        return len(self.units)

    def layered(self, architecture: Architecture) -> LayeredNetwork:
        outputs = self.outputs
        if not architecture.shortcuts:
            outputs = tuple(Plane(output.w[: self.width], output.b) for output in outputs)
        return shallow_network(self.n, self.units, outputs, architecture)

    def equations(self, activation: str, names: Sequence[str]) -> list[str]:
        return network_equations(self.layered(Architecture(activation, shortcuts=True)), names)


@dataclass(frozen=True, repr=False)
class Minimum(Tabular):
    """Bounds on the width of one architecture, which the checker has accepted.

    `network` reaches the upper one, and is None if there is none. `stopped` says why a gap remains.
    `statement` is what the checker has verified, in its own words.
    """

    target: Target
    architecture: Architecture
    width: Bounds
    wiring: Wiring | None
    certificate: Certificate
    stopped: str | None
    statement: str

    @property
    def settled(self) -> bool:
        return self.width.settled

    @property
    def network(self) -> LayeredNetwork | None:
        return self.wiring.layered(self.architecture) if self.wiring else None

    @property
    def meaning(self) -> str:
        return minima_of(self).meaning

    def equations(self, names: Sequence[str] | None = None) -> list[str]:
        return minima_of(self).equations(names)

    def table(self) -> Table:
        return minima_of(self).table()

    def to_json(self) -> dict[str, Any]:
        """A cut number says nothing about these widths, so there is none."""
        return minima_of(self).to_json()

    def __repr__(self) -> str:
        return f"Minimum({self.target.name}: width {self.width} for {self.architecture})"


def solution_view(minima: Minima) -> Solution | Minimum:
    """A `Solution` if there is a cut number, and otherwise a `Minimum`."""
    if minima.cut_number is None:
        return minimum_view(minima)
    return Solution(
        minima.target.functions[0],
        minima.restriction,
        minima.cut_number,
        minima.width,
        minima.planes,
        threshold_view(minima.network) if minima.network else None,
        minima.certificate,
        minima.stopped,
        minima.statement,
    )


def minimum_view(minima: Minima) -> Minimum:
    """The width alone, whether or not there is a cut number."""
    wiring = None
    if network := minima.network:
        units = minima.hidden_planes
        columns = len(units) + network.n
        outputs = (padded(plane, range(plane.n), columns) for plane in output_planes(network))
        wiring = Wiring(network.n, units, tuple(outputs))
    return Minimum(
        minima.target,
        minima.architecture,
        minima.width,
        wiring,
        minima.certificate,
        minima.stopped,
        minima.statement,
    )


def minima_of(view: Solution | Minimum) -> Minima:
    """The way back, for a result that a user hands in."""
    if isinstance(view, Minimum):
        return Minima(
            target=view.target,
            architecture=view.architecture,
            restriction=Restriction(),
            width=view.width,
            cut_number=None,
            planes=view.wiring.units if view.wiring else (),
            network=view.network,
            certificate=view.certificate,
            statement=view.statement,
            stopped=view.stopped,
        )
    return Minima(
        target=Target.of(view.function),
        architecture=PLAIN,
        restriction=view.restriction,
        width=view.width,
        cut_number=view.cut_number,
        planes=view.planes,
        network=LayeredNetwork.of_steps(view.network) if view.network else None,
        certificate=view.certificate,
        statement=view.statement or "",
        stopped=view.stopped,
    )
