"""Some hidden units of a network, which keep the numbers that they have there."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from cubecut.exact.networks.equations import equations_of
from cubecut.exact.networks.network import Held, Network
from cubecut.exact.networks.parts import Part, Unit, units_among


@dataclass(frozen=True)
class Excerpt:
    """For each hidden unit of `network`, `units` has its layer and number in the whole network."""

    network: Network
    units: tuple[Unit, ...]

    @classmethod
    def of(cls, whole: Network, parts: Collection[Part], held: Held | None = None) -> "Excerpt":
        return cls(whole.only(parts, held), tuple(units_among(parts)))

    @property
    def in_whole(self) -> dict[Unit, Unit]:
        """From the place of a unit in `network` to that in the whole."""
        return dict(zip(self.network.hidden_units, self.units, strict=True))

    def only(self, kept: Collection[Unit]) -> "Excerpt":
        """`kept` counts as `network` does."""
        units = tuple(unit for own, unit in self.in_whole.items() if own in kept)
        return Excerpt(self.network.only(kept), units)

    def equations(self, names: Sequence[str]) -> list[str]:
        """Unit 7 is ``h7``. With several hidden layers, that of layer 2 is ``h2_7``."""
        is_deep = len(self.network.hidden_layers) > 1
        numbers = [f"{layer}_{unit}" if is_deep else str(unit) for layer, unit in self.units]
        return equations_of(self.network.layers, names, numbers)
