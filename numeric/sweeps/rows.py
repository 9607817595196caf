"""One row for each network: what `inspect` would say of it, at a fraction of the cost."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from cubecut.exact import cube
from cubecut.exact.enumeration import solutions
from cubecut.numeric.comparison.units import change_of, needed_units, sides_of
from cubecut.numeric.data import Dataset
from cubecut.numeric.network import Network
from cubecut.numeric.sweeps.batch import Ending, train_many
from cubecut.numeric.sweeps.plan import Group
from cubecut.numeric.training.run import mean_loss
from cubecut.runtime.table import csv_text

COLUMNS = (
    *(
        "row",
        "group",
        "target",
        "n",
        "source",
        "hidden",
        "lr",
        "start_scale",
        "idle_bias",
        "jitter",
    ),
    *("loss_function", "optimizer", "epochs", "seed", "loss", "solved_sigmoid", "solved_threshold"),
    *(
        "correct_sigmoid",
        "correct_threshold",
        "planes_needed",
        "uncut_edges",
        "turned",
        "recruited",
    ),
    *("solution_class", "diverged", "final"),
)


def compute_rows(group: Group, number: int, first_row: int, seeds: range) -> bytes:
    """The CSV lines for some seeds of group `number`."""
    starts = [group.start(seed)[0] for seed in seeds]
    data = group.start(seeds[0])[1]
    endings = train_many(starts, data, group.settings, group.epochs)

    def rows() -> Iterator[list[Any]]:
        for row, (seed, start, ending) in enumerate(
            zip(seeds, starts, endings, strict=True), first_row
        ):
            fields = {"row": row, "group": number, "seed": seed, **group.labels}
            fields |= _outcome(start, ending, data, group.settings.loss)
            yield [fields[column] for column in COLUMNS]

    return csv_text(rows()).encode()


def _outcome(start: Network, ending: Ending, data: Dataset, loss: str) -> dict[str, Any]:
    final, function = ending.final, data.function
    (before, _, _), (above, below, everything) = sides_of(start, data), sides_of(final, data)
    changes = [change_of(old, new, everything) for old, new in zip(before, above, strict=True)]
    logits, answers = final.logits(data.X), final.threshold_outputs(data.X)
    needed = needed_units(final.codes(data.X), answers, final.w2)
    right = int(np.count_nonzero(answers == data.y))
    uncut = solution_class = None
    if function is not None:
        uncut = 0
        for j in range(data.n):
            left = function.required_along(j)
            for sides in zip(above, below, strict=True):
                left &= ~cube.edges_along(data.n, j, *sides)
            uncut += left.bit_count()
        if right == len(data) and data.n <= solutions.MAX_INPUTS:
            solution_class = solutions.network_class(function, frozenset(above[h] for h in needed))
    return {
        "loss": mean_loss(logits, data.y, loss),
        "solved_sigmoid": ending.solved_at.sigmoid,
        "solved_threshold": ending.solved_at.threshold,
        "correct_sigmoid": int(np.count_nonzero((logits > 0) == data.y)),
        "correct_threshold": right,
        "planes_needed": len(needed),
        "uncut_edges": uncut,
        "turned": changes.count("turned"),
        "recruited": changes.count("recruited"),
        "solution_class": solution_class,
        "diverged": ending.diverged,
        "final": json.dumps(final.to_json(), separators=(",", ":")),
    }
