"""sweep and replay."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_args

from typer import Argument, Option

from cubecut.cli import options as o
from cubecut.cli.output import answer, indented, showing_progress, wrapped
from cubecut.cli.spread import GRID, grid_flags, start_flags, table_flags
from cubecut.runtime.errors import argument, counted, typed_command
from cubecut.runtime.files import as_text, protect
from cubecut.runtime.keywords import given_in
from cubecut.runtime.options import SWEPT, ModelOptions, TableOptions

if TYPE_CHECKING:
    from cubecut.numeric import Sweep

_MOST_GROUPS, _MOST_CLASSES = 100, 5
_COLUMN_NOTES = {
    "right": "'Right' is about the networks themselves, on the rows that they were trained on.",
    "all cut": "'All cut' counts the runs whose planes end up cutting every required edge.",
    "both tasks": "'Both tasks' counts the runs that end right on the old task and the new one, "
    "and 'never forgot' those whose old head never scored below its start.",
    "unseen right": "'Unseen right' counts the runs that end right on up to 1000 other rows, "
    "which is no proof.",
}


def _grid(**given: Any) -> dict[str, Any]:
    """The keywords for `numeric.sweep`, with the words of each axis read."""
    keywords = dict(given)
    for axis in (each for each in SWEPT if each.help.is_axis):
        if words := keywords.pop(axis.name, None):
            kind = (get_args(axis.kind) or [axis.kind])[0]
            keywords[axis.name] = o.numbers(argument(axis.name), words, kind)
    return keywords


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
    """Train many networks over a grid of settings, and give rates."""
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
        _swept(result, paths),
    )


def _swept(result: "Sweep", paths: tuple[Path, ...]) -> Iterator[str]:
    yield from (target.echo for target in result.targets)
    first = result.plan.groups[0].experiment
    noun = "network"
    if len(result.plan.grid["activation"]) == 1:
        noun = f"{first.layout.operation.label} network"
    networks = counted(len(result), noun)
    if first.layout.shortcuts:
        networks += " with shortcuts"
    yield f"{networks}; {first.settings.loss}, {first.settings.backend}\n"
    table = result.table()
    yield table.to_text(_MOST_GROUPS)
    notes = [text for column, text in _COLUMN_NOTES.items() if column in table.columns]
    yield wrapped(
        " ".join(["Brackets hold 95% intervals. A median is over the solved runs only.", *notes])
    )
    if reached := list(_classes_reached(result)):
        yield from ("\nClasses of minimal networks reached", *indented(reached, 20))
    if diverged := sum(group.diverged for group in result.groups):
        yield f"\n{counted(diverged, 'run')} diverged, and stopped early."
    is_fixed = not (first.options.batch or first.options.sample) and any(
        not group.experiment.recipe.is_random for group in result.plan.groups
    )
    if result.plan.runs > 1 and is_fixed:
        yield "\n" + wrapped(
            "Note: without --jitter, all runs from one source are the same run, and "
            "their interval means nothing."
        )
    yield "\n" + wrapped(
        f"Wrote into {result.folder}: {', '.join(path.name for path in paths)}", hanging="  "
    )


def _classes_reached(result: "Sweep") -> Iterator[str]:
    for group in result.groups:
        if counts := [f"{name} {count}" for name, count in group.classes.items()]:
            settings = " ".join(str(group.settings[key]) for key in result.varying)
            more = ", .." if len(counts) > _MOST_CLASSES else ""
            yield f"{settings}: {', '.join(counts[:_MOST_CLASSES])}{more}"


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
