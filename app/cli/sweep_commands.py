"""sweep and replay."""

from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, get_args

from typer import Argument, Option

from cubecut.cli import options as o
from cubecut.cli.output import answer, showing_progress, written
from cubecut.cli.spread import GRID, grid_flags, start_flags, table_flags
from cubecut.runtime.errors import argument, typed_command
from cubecut.runtime.files import as_text, protect
from cubecut.runtime.keywords import given_in
from cubecut.runtime.options import SWEPT, ModelOptions, TableOptions
from cubecut.runtime.screen import answer_of


def _grid(**given: Any) -> dict[str, Any]:
    """The keywords for `numeric.sweep`, with the words of each axis read."""
    keywords = dict(given)
    for axis in (each for each in SWEPT if each.help.is_axis):
        words = keywords.pop(axis.name, None)
        if words and axis.name == "hidden" and not _are_widths_to_compare(words):
            keywords[axis.name] = words
        elif words:
            kind = (get_args(axis.kind) or [axis.kind])[0]
            keywords[axis.name] = o.numbers(argument(axis.name), words, kind)
    return keywords


def _are_widths_to_compare(words: list[str]) -> bool:
    """A lone list that rises, as 2,3,4. Any other has the layers of one network, as for `train`."""
    if len(words) > 1 or "x" in words[0]:
        return False
    return all(a < b for a, b in pairwise(o.numbers(argument("hidden"), words, int)))


@grid_flags(_grid)
@table_flags
@start_flags
def sweep(
    targets: Annotated[
        list[str],
        Argument(metavar="TARGET..", help="Functions, files or point sets, as for train."),
    ],
    runs: Annotated[int, Option(help="Networks for each combination of settings.")],
    out: Annotated[Path, Option(metavar="DIR", help="For the results. The same command resumes.")],
    sources: Annotated[
        list[str] | None,
        Option(
            "--from",
            metavar="SOURCE",
            help="A function, run or network to start from, or 'random'. Repeat it for several.",
            rich_help_panel=GRID,
        ),
    ] = None,
    seed: Annotated[int, Option(help="Each group's runs have the seeds from this one on.")] = 0,
    n: o.Inputs = None,
    shared: Annotated[
        bool, Option("--shared", help="All targets share one hidden layer, each with a head.")
    ] = False,
    workers: o.Workers = None,
    scheduler: o.Scheduler = None,
    as_json: o.AsJson = False,
    *,
    grid: dict[str, Any],
    table: TableOptions,
    model: ModelOptions,
) -> None:
    """Train many networks over a grid of settings, and give rates.

    --hidden 12,6 is one network with two hidden layers, and the option may be repeated. A lone
    list that rises, as 2,3,4, compares widths; write layers that widen as 4x8.
    """
    with showing_progress():
        from cubecut import numeric
        from cubecut.report.summary import summary_folder, write_summary

        for name in (*targets, *(sources or ())):
            protect(name)
        named = {
            as_text(name): None if name == "random" else name for name in sources or ["random"]
        }
        folder = summary_folder(out)
        result = numeric.sweep(
            [targets] if shared else targets,
            runs=runs,
            out=out,
            sources=named,
            n=n,
            seed=seed,
            workers=workers,
            scheduler=scheduler,
            **given_in(table, model),
            **grid,
        )
        paths = (out / "rows.csv", *write_summary(result, folder))
    readings = {target.name: target.reading for target in result.targets}
    answer(
        as_json,
        lambda: result.to_json() | {"paths": paths, "readings": readings},
        [*answer_of(result), *written(paths)],
    )


def replay(
    folder: Annotated[Path, Argument(metavar="DIR", help="A sweep's folder.")],
    row: Annotated[int, Argument(metavar="ROW", help="The number in the column 'row'.")],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Default: row-ROW inside the sweep's folder.")
    ] = None,
    time_limit: o.TimeLimit = 60,
    as_json: o.AsJson = False,
) -> None:
    """Rerun one network of a sweep, bit for bit, as a full study with its report."""
    with showing_progress():
        from cubecut import numeric
        from cubecut.cli.training_pages import tell
        from cubecut.study import save_inspection, study_run
        from cubecut.study.folder import study_folder

        results, destination = numeric.Sweep.load(folder), out or folder / f"row-{row}"
        study_folder(destination, "replay")
        run = replace(results.replay(row), command=typed_command())
        result = study_run(run, solve=True, time_limit=time_limit)
        paths = save_inspection(result.inspection, destination, command="replay")
    tell(result, paths, as_json)
