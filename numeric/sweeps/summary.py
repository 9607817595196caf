"""Rates and times for each cell of a sweep's grid."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from statistics import NormalDist
from typing import Any

import numpy as np

from cubecut.numeric.sweeps.classes import has_circuit_classes
from cubecut.numeric.training.grid import Group
from cubecut.numeric.training.sampling import unseen_rows

READINGS = ("sigmoid", "threshold")
_Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Success:
    """How often one reading ends right, with Wilson's 95% interval.

    `quartiles` are of the epochs at which the `solved` runs were solved. They say nothing of the
    `unsolved` ones, of which `failed_row` is the first.
    """

    solved: int
    unsolved: int
    quartiles: tuple[int, ...] | None
    failed_row: int | None = None

    @classmethod
    def of(cls, epochs: Counter[int], runs: int, failed_row: int | None) -> "Success":
        if not epochs:
            return cls(0, runs, None, failed_row)
        values, counts = zip(*sorted(epochs.items()), strict=True)
        quartiles = np.quantile(
            values, [0.25, 0.5, 0.75], weights=np.array(counts), method="inverted_cdf"
        )
        return cls(epochs.total(), runs - epochs.total(), tuple(map(int, quartiles)), failed_row)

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
    """`classes` counts the runs that end as a minimal network, by class; it is known for n <= 4.

    For ReLUs, a class is that of an integer circuit. It is sought for the first `classified` runs,
    of which `without_class` end right and have none.

    `sigmoid` is about the networks themselves, and only sigmoids have a `threshold` reading. With a
    second head, `both_tasks` counts the runs that end right on both, and `never_forgot` those whose
    old head never scored below its start. With a sample, `unseen` counts the runs that end right on
    all of their unseen rows.
    """

    settings: dict[str, Any]
    runs: int
    sigmoid: Success
    threshold: Success | None
    all_edges_cut: int | None
    diverged: int
    classes: dict[str, int]
    classified: int
    without_class: int
    both_tasks: int | None = None
    never_forgot: int | None = None
    unseen: int | None = None

    def to_json(self) -> dict[str, Any]:
        readings: dict[str, Success | None] = {name: getattr(self, name) for name in READINGS}
        counts = {key: getattr(self, key) for key in ("both_tasks", "never_forgot", "unseen")}
        return self.settings | {
            "runs": self.runs,
            "solved": {name: success and success.solved for name, success in readings.items()},
            **{
                name: s and asdict(s) | {"rate": s.rate, "interval": s.interval}
                for name, s in readings.items()
            },
            **{key: count for key, count in counts.items() if count is not None},
            "all_edges_cut": self.all_edges_cut,
            "diverged": self.diverged,
            "classes": self.classes,
            "classified": self.classified,
            "without_class": self.without_class,
        }

    def __repr__(self) -> str:
        solved = f"{self.threshold.solved} of {self.runs} exact" if self.threshold else None
        solved = solved or f"{self.sigmoid.solved} of {self.runs} right"
        return f"GroupSummary({self.settings['target']}: {solved})"


def summarise(group: Group, rows: Iterable[dict[str, str]], classified: int) -> GroupSummary:
    """In one pass. The circuits of ReLUs were sought for the first `classified` rows."""
    experiment = group.experiment
    has_steps, sample = experiment.layout.has_steps, experiment.options.sample
    unseen = unseen_rows(experiment.target, sample) if sample else 0
    epochs: dict[str, Counter[int]] = {name: Counter() for name in READINGS}
    classes, counts = Counter[str](), Counter[str]()
    failed: dict[str, int] = {}
    has_circuits = has_circuit_classes(experiment)
    for place, row in enumerate(rows):
        is_classified = place < classified if has_circuits else has_steps
        is_right = bool(row["solved_threshold" if has_steps else "solved_sigmoid"])
        facts = {
            "runs": True,
            "classified": is_classified,
            "no class": is_classified and is_right and not row["solution_class"],
            "cuts known": bool(row["uncut_edges"]),
            "cut": row["uncut_edges"] == "0",
            "diverged": row["diverged"] == "True",
            "both": row.get("right_on_both") == "True",
            "kept": not row.get("forgotten_at"),
            "unseen": row.get("correct_test") == str(unseen),
        }
        counts.update(fact for fact, holds in facts.items() if holds)
        classes[row["solution_class"]] += 1
        for name in READINGS:
            if epoch := row[f"solved_{name}"]:
                epochs[name][int(epoch)] += 1
            elif name not in failed:
                failed[name] = int(row["row"])
    del classes[""]
    sigmoid, threshold = (
        Success.of(epochs[name], counts["runs"], failed.get(name)) for name in READINGS
    )
    has_cuts = counts["cuts known"] == counts["runs"]
    return GroupSummary(
        group.labels,
        counts["runs"],
        sigmoid,
        threshold if has_steps else None,
        counts["cut"] if has_cuts else None,
        counts["diverged"],
        dict(classes.most_common()),
        counts["classified"],
        counts["no class"],
        counts["both"] if experiment.options.second_head else None,
        counts["kept"] if experiment.options.second_head else None,
        counts["unseen"] if unseen else None,
    )
