"""Planning a sweep, and running what is left of it."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from cubecut.numeric.data import DataLike, dataset
from cubecut.numeric.origins import Origin
from cubecut.numeric.sweeps.plan import RANDOM, Plan
from cubecut.numeric.sweeps.results import PLAN, ROWS, Sweep
from cubecut.numeric.sweeps.rows import COLUMNS, compute_rows
from cubecut.numeric.training.settings import MAX_EPOCHS, choose_backend
from cubecut.numeric.training.train import require_trainable
from cubecut.runtime.chunks import Chunk, fill_folder, remove_chunks, require_workers
from cubecut.runtime.errors import BadInput, require_integer
from cubecut.runtime.files import PathLike

MAX_GROUPS, MAX_NETWORKS = 10_000, 10_000_000
# About half a second of compiled work, counted in evaluations of a unit.
_CHUNK_WORK, _BATCH, _MOST_IN_CHUNK = 200_000_000, 16, 1024


def sweep(
    targets: DataLike | list[DataLike],
    *,
    runs: int,
    out: PathLike,
    sources: Any = None,
    hidden: int | Sequence[int] | None = None,
    lr: float | Sequence[float] | None = None,
    start_scale: float | Sequence[float] = 1.0,
    idle_bias: float | Sequence[float] = -1.0,
    jitter: float | Sequence[float] = 0.0,
    beta_hidden: float | None = None,
    beta_output: float | None = None,
    loss: str | None = None,
    optimizer: str | None = None,
    epochs: int | None = None,
    seed: int = 0,
    backend: str | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Sweep:
    """Train `runs` networks, with seeds from `seed` on, for each combination of settings.

    The options are those of `train` and `starting_network`. `sources` is a function, run or network
    to start from, None for a random start, a list of those, or a mapping from names to them.
    Results go into the folder `out`, and the same call resumes an interrupted sweep. It runs on
    `workers` local processes (one for each core), or on the Dask cluster at `scheduler`.
    """
    require_workers(workers, scheduler)
    plan = Plan(
        targets=list(map(dataset, targets if isinstance(targets, list) else [targets])),
        sources=_origins(sources),
        hidden=_axis("hidden", hidden),
        lr=_axis("lr", lr),
        start_scale=_axis("start_scale", start_scale),
        idle_bias=_axis("idle_bias", idle_bias),
        jitter=_axis("jitter", jitter),
        beta_hidden=beta_hidden,
        beta_output=beta_output,
        loss=loss,
        optimizer=optimizer,
        epochs=None
        if epochs is None
        else require_integer("the number of epochs", epochs, 0, MAX_EPOCHS),
        backend=choose_backend(backend),
        runs=require_integer("the number of runs", runs, 1, MAX_NETWORKS),
        seed=require_integer("the seed", seed, 0),
    )
    _require_sound(plan)
    folder = Path(out)
    chunks = partial(_chunks, plan)
    fill_folder(
        folder / PLAN,
        plan.to_json(),
        folder / ROWS,
        COLUMNS,
        chunks,
        workers=workers,
        scheduler=scheduler,
    )
    result = Sweep.load(folder)
    remove_chunks(folder)
    return result


def _axis(name: str, values: Any) -> list[Any]:
    listed = np.ravel(np.array(values, object)).tolist()
    listed = [value.item() if isinstance(value, np.generic) else value for value in listed]
    if not listed or len(set(listed)) < len(listed):
        raise BadInput(f"{name} needs one value or several different ones, not {listed}")
    return listed


def _origins(sources: Any) -> dict[str, Origin]:
    if isinstance(sources, Mapping):
        return {str(name): Origin.of(source) for name, source in sources.items()}
    named: dict[str, Origin] = {}
    for number, origin in enumerate(
        map(Origin.of, sources if isinstance(sources, list) else [sources]), 1
    ):
        name = origin.task.name if origin.task else "network" if origin.network else RANDOM
        named[f"{name} ({number})" if name in named else name] = origin
    return named


def _require_sound(plan: Plan) -> None:
    """Every group's settings are tried, so that none fails hours later."""
    axes = plan.targets, plan.sources, plan.hidden, plan.lr, plan.jitter
    size = prod(map(len, axes)) * max(len(plan.start_scale), len(plan.idle_bias))
    require_integer("the number of groups", size, 1, MAX_GROUPS)
    require_integer("the number of networks", len(plan.groups) * plan.runs, 1, MAX_NETWORKS)
    kinds = {"idle_bias" if origin.network else "start_scale" for origin in plan.sources.values()}
    for key, default in (("idle_bias", -1), ("start_scale", 1)):
        if key not in kinds and getattr(plan, key) != [default]:
            raise BadInput(
                f"{key} would change nothing: the idle bias is for sources, the start "
                "scale for random starts"
            )
    names = [target.name for target in plan.targets]
    if len(set(names)) < len(names):
        raise BadInput(f"the targets need different names, and have {', '.join(names)}")
    for group in plan.groups:
        (start,), data = group.starts([plan.seed])
        require_trainable(start, data)


def _chunks(plan: Plan) -> Iterator[Chunk]:
    for number, group in enumerate(plan.groups):
        work = max(group.epochs, 100) * len(group.data) * (group.hidden + 1)
        size = min(max(_CHUNK_WORK // work // _BATCH, 1) * _BATCH, _MOST_IN_CHUNK)
        size = size if plan.backend == "numba" else max(size // _BATCH, 1)
        for offset in range(0, plan.runs, size):
            seeds = range(plan.seed + offset, plan.seed + min(offset + size, plan.runs))
            row = number * plan.runs + offset
            yield Chunk(
                range(row, row + len(seeds)), partial(compute_rows, group, number, row, seeds)
            )
