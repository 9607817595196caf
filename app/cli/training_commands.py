"""study, train and report."""

import os
import re
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from cubecut.cli import options as o
from cubecut.cli.output import DONE, UNDECIDED, answer, showing_progress
from cubecut.cli.spread import data_flags, start_flags, table_flags, training_flags
from cubecut.runtime.deadline import DEFAULT_TIME_LIMIT, OPTIONAL_TIME_LIMIT
from cubecut.runtime.files import allow_replacing, protect
from cubecut.runtime.keywords import given_in
from cubecut.runtime.options import ModelOptions, Options, TableOptions
from cubecut.runtime.outputs import JSON, require_savable


@training_flags
@table_flags
@start_flags
@data_flags
def study(
    targets: o.TargetsToLearn,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Default: a folder named after the study.")
    ] = None,
    time_limit: o.TimeLimit = 60,
    as_json: o.AsJson = False,
    *,
    data: o.Data,
    table: TableOptions,
    model: ModelOptions,
    options: Options,
) -> None:
    """The main job: solve a function exactly, train a network on it, compare, and report."""
    with showing_progress():
        from cubecut import study as studies
        from cubecut.cli.training_pages import tell
        from cubecut.study.folder import study_folder

        keywords = _keywords(targets, data, table) | given_in(table, model, options)
        study_folder(out or _new_folder(targets, data.source), "study")
        result = studies.study(
            targets, probe=o.probe_point(data.probe), time_limit=time_limit, **keywords
        )
        paths = result.save(out or _new_folder(targets, data.source))
    solution = result.inspection.answer
    tell(result, paths, as_json, UNDECIDED if solution and not solution.settled else DONE)


def _keywords(targets: list[str], data: o.Data, table: TableOptions) -> dict[str, Any]:
    """Those that `study` and `train` share. No output may replace the files that they name."""
    from cubecut import formats
    from cubecut.exact.models.files.networks import is_network_file, run_file

    for name in filter(None, (*targets, data.source, data.test)):
        protect(run_file(name))
    source: object = data.source
    if data.source and not is_network_file(data.source):
        # --columns names the inputs, which a source in the same file shares.
        columns = table.columns if data.source in targets else None
        chosen = {"output": data.from_output, "positive": data.from_positive}
        source = formats.read_source(data.source, columns=columns, missing=table.missing, **chosen)
    return {
        "source": source,
        "n": data.n,
        "rng": data.seed,
        "test": data.test,
        "holdout": data.holdout,
    }


def _new_folder(targets: list[str], source: str | None) -> Path:
    """A name that is not taken, so that no earlier study is overwritten."""
    words = [*targets, "from", source] if source else targets
    name = "-".join(
        ["study", *re.findall(r"[A-Za-z0-9]+", " ".join(Path(word).stem for word in words))]
    )[:60]
    candidates = (Path(f"{name}-{number}" if number > 1 else name) for number in range(1, 1 << 30))
    return next(folder for folder in candidates if not os.path.lexists(folder))


@training_flags
@table_flags
@start_flags
@data_flags
def train(
    targets: o.TargetsToLearn,
    init: Annotated[
        Path | None,
        Option(
            metavar="NET", help="Start from this network or run, as it is.", rich_help_panel="Start"
        ),
    ] = None,
    resume: Annotated[
        Path | None,
        Option(metavar="RUN", help="Continue this run for --epochs more.", rich_help_panel="Start"),
    ] = None,
    out: Annotated[Path | None, Option(metavar="RUN", help="Write the run here.")] = None,
    time_limit: Annotated[
        float | None,
        o.time_limit(
            "Seconds for all exact work. Default: 10, or 60 on a sample; 60 more to solve a SOURCE."
        ),
    ] = None,
    as_json: o.AsJson = False,
    *,
    data: o.Data,
    table: TableOptions,
    model: ModelOptions,
    options: Options,
) -> None:
    """Train one network, with every event at its epoch."""
    with showing_progress():
        from cubecut import numeric
        from cubecut.cli.training_pages import tell
        from cubecut.exact import Target
        from cubecut.exact.models.files.networks import run_file

        keywords = _keywords(targets, data, table) | given_in(table, model, options)
        probe = o.probe_point(data.probe)
        if init:
            protect(run_file(init))
        if out:
            require_savable(JSON, out)
        # A source that has to be solved gets half of a given limit, or else time of its own.
        is_shared = time_limit is not None and isinstance(keywords["source"], Target)
        time_limit = time_limit / 2 if time_limit and is_shared else time_limit
        to_solve = time_limit if is_shared else DEFAULT_TIME_LIMIT
        run = numeric.train(targets, init=init, resume=resume, time_limit=to_solve, **keywords)
        if resume:  # the longer run holds all of the shorter one
            allow_replacing(run_file(resume))
        paths = (run.save(out),) if out else ()
        default = DEFAULT_TIME_LIMIT if run.sampled_from else OPTIONAL_TIME_LIMIT
        found = numeric.inspect(
            run, probe=probe, time_limit=default if time_limit is None else time_limit
        )
    tell(found, paths, as_json)


def report(
    run: Annotated[Path, Argument(metavar="RUN", help="A saved run, or a study's folder.")],
    out: Annotated[Path | None, Option(metavar="FILE", help="Default: beside the run.")] = None,
    time_limit: o.TimeLimit = 60,
    as_json: o.AsJson = False,
) -> None:
    """Rebuild the page of a saved run."""
    with showing_progress():
        from cubecut.report import rebuild_report

        path = rebuild_report(run, out, time_limit=time_limit)
    answer(as_json, lambda: {"path": path}, [f"Wrote {path}"])
