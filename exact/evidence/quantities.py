"""The quantities that claims are about, and a proved range for one of them."""

from dataclasses import dataclass

CUT, WIDTH, MOST = "cut_number", "width", "max_edges_cut"


@dataclass(frozen=True)
class Bounds:
    """A proved range. `upper` is None if nothing is known to suffice."""

    lower: int
    upper: int | None

    @property
    def settled(self) -> bool:
        return self.lower == self.upper

    def to_json(self) -> dict[str, int | None]:
        return {"lower": self.lower, "upper": self.upper}

    def __str__(self) -> str:
        if self.upper is None:
            return f"at least {self.lower}"
        return str(self.lower) if self.settled else f"{self.lower}..{self.upper}"
