"""`sweep`: its arguments are checked and turned into a plan."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from cubecut.exact.files.any_target import target_to_train
from cubecut.exact.files.lines import Selection
from cubecut.exact.models.files.networks import is_network_file
from cubecut.exact.notation.samples import TaskLike
from cubecut.numeric.api.setup import SourceLike, Start
from cubecut.numeric.sweeps.launch import MAX_NETWORKS, run_sweep
from cubecut.numeric.sweeps.results import Sweep
from cubecut.numeric.training.grid import Grid, Plan
from cubecut.numeric.training.settings import choose_backend
from cubecut.numeric.training.source import Source
from cubecut.runtime.deadline import DEFAULT_TIME_LIMIT, Deadline
from cubecut.runtime.errors import BadInput, require_integer
from cubecut.runtime.files import PathLike
from cubecut.runtime.keywords import spreading
from cubecut.runtime.options import (
    NO_OPTIONS,
    SWEPT,
    ModelOptions,
    TableOptions,
    takes_start_options,
    takes_table_options,
)
from cubecut.runtime.parallel.workers import Runner, require_workers

_OF_A_GRID = [
    each.parameter(each.kind | Sequence[each.kind] if each.help.is_axis else None)  # type: ignore[name-defined]
    for each in SWEPT
]


@spreading("grid", _OF_A_GRID, Grid.of)
@takes_table_options
@takes_start_options
def sweep(
    targets: TaskLike | list[TaskLike],
    *,
    runs: int,
    out: PathLike,
    sources: SourceLike | list[SourceLike] | Mapping[str, SourceLike] = None,
    n: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    scheduler: str | None = None,
    model_options: ModelOptions,
    table: TableOptions,
    grid: Grid,
) -> Sweep:
    """Train `runs` networks, with seeds from `seed` on, for each combination of settings.

    Each of a list of `targets` has networks of its own; a list inside it shares a hidden layer.
    The options are those of `train`, and `activation`, `hidden`, `lr`, `start_scale`, `idle_bias`
    and `jitter` may be lists. A tuple in `hidden`, as ``(12, 6)``, has the layers of one network.
    `sources` is a function, run or network to start from, None for a random start, a list of
    those, or a mapping from names to them.
    Results go into the folder `out`, and the same call resumes an interrupted sweep. It runs on
    `workers` local processes (one for each core), or on the Dask cluster at `scheduler`.
    """
    require_workers(workers, scheduler)
    listed = targets if isinstance(targets, list) else [targets]
    backend = choose_backend(grid.shared.backend, filter(None, grid["activation"]))
    shared = replace(grid.shared, backend=backend)
    data = [target_to_train(target, Selection.of(table, n)) for target in listed]
    outputs = max(len(target.names) for target in data)
    plan = Plan(
        targets=data,
        sources=_named_sources(
            sources, grid["activation"], shared.shortcuts, model_options, outputs
        ),
        grid=replace(grid, shared=shared),
        runs=require_integer("the number of runs", runs, 1, MAX_NETWORKS),
        seed=require_integer("the seed", seed, 0),
    )
    found = run_sweep(plan, Path(out), Runner(workers, scheduler), Sweep.load)
    return replace(found, targets=tuple(data))


def _named_sources(
    sources: SourceLike | list[SourceLike] | Mapping[str, SourceLike],
    activations: list[str | None],
    shortcuts: bool,
    model_options: ModelOptions,
    outputs: int,
) -> dict[str, Source]:
    def solved(given: SourceLike) -> Source:
        if given is not None and len(activations) > 1:
            raise BadInput("a start has one activation; sweep each on its own, or start at random")
        start = Start.of(
            given, model_options if is_network_file(given) else NO_OPTIONS, activations[0]
        )
        return start.source(outputs, activations[0], shortcuts, Deadline(DEFAULT_TIME_LIMIT))

    if isinstance(sources, Mapping):
        return {str(name): solved(given) for name, given in sources.items()}
    named: dict[str, Source] = {}
    for number, source in enumerate(
        map(solved, sources if isinstance(sources, list) else [sources]), 1
    ):
        name = source.task.name if source.task else "network" if source.network else "random"
        named[f"{name} ({number})" if name in named else name] = source
    return named
