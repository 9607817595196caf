"""Rates and times for each cell of a sweep's grid."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from statistics import NormalDist
from typing import Any

import numpy as np

READINGS = ("sigmoid", "threshold")
_Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Success:
    """How often one reading ends right, with Wilson's 95% interval.

    `quartiles` are of the epochs at which the `solved` runs were solved. They say nothing of the
    `unsolved` ones.
    """

    solved: int
    unsolved: int
    quartiles: tuple[int, ...] | None

    @classmethod
    def of(cls, epochs: Counter[int], runs: int) -> "Success":
        if not epochs:
            return cls(0, runs, None)
        values, counts = zip(*sorted(epochs.items()), strict=True)
        quartiles = np.quantile(
            values, [0.25, 0.5, 0.75], weights=np.array(counts), method="inverted_cdf"
        )
        return cls(epochs.total(), runs - epochs.total(), tuple(map(int, quartiles)))

    @property
    def rate(self) -> float:
        return self.solved / (self.solved + self.unsolved)

    @property
    def interval(self) -> tuple[float, float]:
        runs = self.solved + self.unsolved
        reach = _Z * math.sqrt(self.solved * self.unsolved / runs + _Z**2 / 4)
        low, high = ((self.solved + _Z**2 / 2 + sign * reach) / (runs + _Z**2) for sign in (-1, 1))
        return low if self.solved else 0.0, high if self.unsolved else 1.0

    @property
    def rate_text(self) -> str:
        low, high = self.interval
        return f"{self.rate:.1%} [{100 * low:.1f}, {100 * high:.1f}]"

    @property
    def time_text(self) -> str:
        return f"{self.quartiles[1] if self.quartiles else '-'} ({self.unsolved} unsolved)"


@dataclass(frozen=True, repr=False)
class GroupSummary:
    """`classes` counts the runs that end as a minimal network, by class; it is known for n <= 4."""

    settings: dict[str, Any]
    runs: int
    sigmoid: Success
    threshold: Success
    all_edges_cut: int | None
    diverged: int
    classes: dict[str, int]

    def to_json(self) -> dict[str, Any]:
        readings: dict[str, Success] = {name: getattr(self, name) for name in READINGS}
        return self.settings | {
            "runs": self.runs,
            "solved": {name: success.solved for name, success in readings.items()},
            **{
                name: asdict(s) | {"rate": s.rate, "interval": s.interval}
                for name, s in readings.items()
            },
            "all_edges_cut": self.all_edges_cut,
            "diverged": self.diverged,
            "classes": self.classes,
        }

    def __repr__(self) -> str:
        return (
            f"GroupSummary({self.settings['target']}: {self.threshold.solved} of {self.runs} exact)"
        )


def summarise(
    settings: dict[str, Any], rows: Iterable[dict[str, str]], on_cube: bool
) -> GroupSummary:
    """In one pass, and in memory that does not grow with the rows."""
    epochs: dict[str, Counter[int]] = {name: Counter() for name in READINGS}
    classes: Counter[str] = Counter()
    endings: Counter[tuple[bool, bool]] = Counter()
    for row in rows:
        endings[row["uncut_edges"] == "0", row["diverged"] == "True"] += 1
        classes[row["solution_class"]] += 1
        for name in READINGS:
            if epoch := row[f"solved_{name}"]:
                epochs[name][int(epoch)] += 1
    del classes[""]
    sigmoid, threshold = (Success.of(epochs[name], endings.total()) for name in READINGS)
    cut = endings[True, False] + endings[True, True] if on_cube else None
    diverged = endings[False, True] + endings[True, True]
    return GroupSummary(
        settings, endings.total(), sigmoid, threshold, cut, diverged, dict(classes.most_common())
    )
