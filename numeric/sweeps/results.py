"""A finished sweep, read from its folder."""

import csv
import json
import shlex
import warnings
from dataclasses import asdict, dataclass
from itertools import islice, product
from pathlib import Path
from typing import Any

import numpy as np

from cubecut.exact import Network, Target
from cubecut.numeric.runs.launch import run_experiment
from cubecut.numeric.runs.run import Run
from cubecut.numeric.storage.sweeps import ROWS, read_plan, read_rows
from cubecut.numeric.sweeps.classes import runs_classified
from cubecut.numeric.sweeps.summary import READINGS, GroupSummary, summarise
from cubecut.numeric.training.grid import Plan
from cubecut.numeric.training.layout import parameters_of
from cubecut.runtime.errors import BadInput, require_integer
from cubecut.runtime.files import PathLike, reading
from cubecut.runtime.screen import Printable
from cubecut.runtime.table import Table, Tabular


@dataclass(frozen=True)
class FailedRow:
    """Its `reading` ends wrong, and ``sigmoid`` is the network itself. `command` replays it."""

    row: int
    group: int
    seed: int
    reading: str
    command: str


@dataclass(frozen=True, eq=False, repr=False)
class Sweep(Printable, Tabular):
    """The summary of each group. The rows stay on disk, in ``rows.csv``."""

    folder: Path
    plan: Plan
    groups: tuple[GroupSummary, ...]
    targets: tuple[Target, ...]
    """As they were given, or else as the plan stores them."""

    @classmethod
    def load(cls, folder: PathLike) -> "Sweep":
        plan = read_plan(Path(folder))
        if not Path(folder, ROWS).exists():
            raise BadInput(
                f"the sweep in {folder} is unfinished; the command that began it resumes it"
            )
        rows, classified = read_rows(Path(folder, ROWS), plan), runs_classified(plan)
        with reading(Path(folder, ROWS)):
            try:
                groups = tuple(
                    summarise(group, islice(rows, plan.runs), classified) for group in plan.groups
                )
            except (ValueError, csv.Error) as error:
                raise BadInput(f"it is not as the sweep wrote it: {error}") from None
        return cls(Path(folder), plan, groups, tuple(plan.targets))

    def __len__(self) -> int:
        return len(self.groups) * self.plan.runs

    def to_pandas(self) -> Any:
        """One row for each network. An unsolved run has no epoch."""
        import pandas

        epochs = ["solved_sigmoid", "solved_threshold", "forgotten_at"]
        types = dict.fromkeys([*epochs, "uncut_edges"], "Int64")
        types |= dict.fromkeys(["target", "source", "solution_class"], "string")
        return pandas.read_csv(self.folder / ROWS, index_col="row", dtype=types)

    def replay(self, row: int) -> Run:
        """That row's network as a full run, with events. It warns if the result is not the same."""
        row = require_integer("the row", row, 0, len(self) - 1)
        group, offset = divmod(row, self.plan.runs)
        run = run_experiment(self.plan.groups[group].experiment, self.plan.seed + offset)
        stored = next(islice(read_rows(self.folder / ROWS, self.plan), row, None))
        final = Network.from_json(json.loads(stored["final"]))
        if not np.array_equal(parameters_of(final), parameters_of(run.final)):
            warnings.warn(
                "the replay ends with other weights than the row: it ran on another kind "
                "of machine or back end",
                stacklevel=2,
            )
        return run

    @property
    def failed(self) -> FailedRow | None:
        """The first row whose network ends wrong, or else whose threshold reading does."""
        for name, group in product(READINGS, self.groups):
            success = getattr(group, name)
            if success and (row := success.failed_row) is not None:
                folder = str(self.folder)
                if folder.startswith("-"):  # it would be taken for an option
                    folder = f"./{folder}"
                command = shlex.join(["cubecut", "replay", folder, str(row)])
                number, offset = divmod(row, self.plan.runs)
                return FailedRow(row, number, self.plan.seed + offset, name, command)
        return None

    @property
    def varying(self) -> list[str]:
        """The settings that tell the groups apart; the target if there is only one."""
        keys = [
            "target",
            "source",
            "activation",
            "hidden",
            "lr",
            "start_scale",
            "idle_bias",
            "jitter",
        ]
        values = {key: {group.settings.get(key) for group in self.groups} - {None} for key in keys}
        if self.plan.grid["hidden"] == [None]:
            del values["hidden"]
        return [key for key in values if len(values[key]) > 1] or ["target"]

    def table(self) -> Table:
        keys = list(dict.fromkeys(["target", *self.varying, "hidden"]))
        groups = self.groups
        own = "sigmoid right" if all(group.threshold for group in groups) else "right"
        columns: list[tuple[str, list[object]]] = [
            *((key, [group.settings[key] for group in groups]) for key in keys),
            ("runs", [group.runs for group in groups]),
            (own, [group.sigmoid.rate_text for group in groups]),
            ("median epoch", [group.sigmoid.time_text for group in groups]),
            ("threshold right", [g.threshold and g.threshold.rate_text for g in groups]),
            ("median epoch", [g.threshold and g.threshold.time_text for g in groups]),
            ("all cut", [group.all_edges_cut for group in groups]),
            ("circuits", [None if g.threshold else len(g.classes) or None for g in groups]),
            ("both tasks", [group.both_tasks for group in groups]),
            ("never forgot", [group.never_forgot for group in groups]),
            ("unseen right", [group.unseen for group in groups]),
        ]
        names, cells = zip(*(each for each in columns if set(each[1]) != {None}), strict=True)
        return Table(list(names), list(zip(*cells, strict=True)))

    def to_json(self) -> dict[str, Any]:
        return {
            "networks": len(self),
            "groups": [group.to_json() for group in self.groups],
            "failed": self.failed and asdict(self.failed),
        }

    def __repr__(self) -> str:
        return f"Sweep({len(self)} networks in {len(self.groups)} groups, in {self.folder})"
