"""Running what is left of a sweep."""

from collections.abc import Callable, Iterator
from functools import partial
from math import prod
from pathlib import Path
from typing import TypeVar

from cubecut.numeric.runs.launch import untrained
from cubecut.numeric.storage.sweeps import FOLDER, plan_document
from cubecut.numeric.sweeps.batch import trains_together
from cubecut.numeric.sweeps.classes import runs_classified
from cubecut.numeric.sweeps.rows import compute_rows
from cubecut.numeric.training.grid import Plan
from cubecut.runtime.errors import BadInput, require_integer
from cubecut.runtime.parallel.chunks import Chunk, fill_folder
from cubecut.runtime.parallel.workers import Runner

MAX_GROUPS, MAX_NETWORKS = 10_000, 10_000_000
# About half a second of compiled work, counted in evaluations of a unit.
_CHUNK_WORK, _BATCH, _MOST_IN_CHUNK = 200_000_000, 16, 1024


Result = TypeVar("Result")


def run_sweep(plan: Plan, folder: Path, runner: Runner, load: Callable[[Path], Result]) -> Result:
    """`load` reads the finished folder."""
    _require_sound(plan)
    return fill_folder(folder, FOLDER, plan_document(plan), partial(_chunks, plan), load, runner)


def _require_sound(plan: Plan) -> None:
    """Every group's settings are tried, so that none fails hours later."""
    lengths = {name: len(values) for name, values in plan.grid.axes.items()}
    starts = max(lengths.pop("start_scale"), lengths.pop("idle_bias"))
    size = len(plan.targets) * len(plan.sources) * starts * prod(lengths.values())
    require_integer("the number of groups", size, 1, MAX_GROUPS)
    require_integer("the number of networks", len(plan.groups) * plan.runs, 1, MAX_NETWORKS)
    kinds = {"idle_bias" if source.network else "start_scale" for source in plan.sources.values()}
    for key, default in (("idle_bias", -1), ("start_scale", 1)):
        if key not in kinds and plan.grid[key] != [default]:
            raise BadInput(
                f"{key} would change nothing: the idle bias is for sources, the start "
                "scale for random starts"
            )
    names = [target.name for target in plan.targets]
    if len(set(names)) < len(names):
        raise BadInput(f"the targets need different names, and have {', '.join(names)}")
    for group in plan.groups:
        untrained(group.experiment, plan.seed)


def _chunks(plan: Plan) -> Iterator[Chunk]:
    classified = range(plan.seed, plan.seed + runs_classified(plan))
    for number, group in enumerate(plan.groups):
        experiment = group.experiment
        work = max(experiment.epochs, 100) * experiment.rows * (experiment.hidden + 1)
        size = min(max(_CHUNK_WORK // work // _BATCH, 1) * _BATCH, _MOST_IN_CHUNK)
        size = size if trains_together(experiment) else max(size // _BATCH, 1)
        for offset in range(0, plan.runs, size):
            seeds = range(plan.seed + offset, plan.seed + min(offset + size, plan.runs))
            row = number * plan.runs + offset
            compute = partial(compute_rows, group, number, row, seeds, classified)
            yield Chunk(range(row, row + len(seeds)), compute)
