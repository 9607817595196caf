"""study, train and report."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from cubecut.cli import options as o
from cubecut.cli.output import DONE, UNDECIDED, answer, showing_progress
from cubecut.cli.spread import data_flags, training_flags
from cubecut.runtime.deadline import DEFAULT_TIME_LIMIT, OPTIONAL_TIME_LIMIT, Deadline
from cubecut.runtime.errors import BadInput
from cubecut.runtime.files import allow_replacing
from cubecut.runtime.options import Options
from cubecut.runtime.outputs import require_replaceable


@training_flags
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
    options: Options,
) -> None:
    """The main job: solve a function exactly, train a network on it, compare, and report."""
    with showing_progress():
        from cubecut.cli.training_pages import tell
        from cubecut.cli.training_setup import Setup
        from cubecut.numeric.answers.presentation import Presentation
        from cubecut.study.folder import study_folder, write_study
        from cubecut.study.job import conduct

        setup, deadline = Setup.of(targets, data, options), Deadline(time_limit)
        folder = study_folder(out or _new_folder(targets, data.source), "study")
        experiment = setup.experiment(deadline.share(0.5))
        found = conduct(experiment, data.seed, deadline, setup.test, setup.probe, setup.stamped)
        if not out:  # another study may have taken the name meanwhile
            folder = study_folder(_new_folder(targets, data.source), "study")
        account = Presentation(found)
        paths = write_study(account, folder)
    tell(account, paths, as_json, UNDECIDED if found.answer and not found.answer.settled else DONE)


def _new_folder(targets: list[str], source: str | None) -> Path:
    """A name that is not taken, so that no earlier study is overwritten."""
    words = [*targets, "from", source] if source else targets
    name = "-".join(
        ["study", *re.findall(r"[A-Za-z0-9]+", " ".join(Path(word).stem for word in words))]
    )[:60]
    candidates = (Path(f"{name}-{number}" if number > 1 else name) for number in range(1, 1 << 30))
    return next(folder for folder in candidates if not os.path.lexists(folder))


@training_flags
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
    options: Options,
) -> None:
    """Train one network, with every event at its epoch."""
    with showing_progress():
        from cubecut.cli.training_pages import tell
        from cubecut.cli.training_setup import Setup
        from cubecut.numeric.answers.presentation import Presentation
        from cubecut.numeric.inspection.request import Request
        from cubecut.numeric.inspection.sections import inspect_request
        from cubecut.numeric.runs.launch import run_experiment, untrained
        from cubecut.numeric.storage.runs import run_file, save_run

        if sum(start is not None for start in (init, resume, data.source)) > 1:
            raise BadInput("give only one of --init, --resume and --from")
        setup = Setup.of(targets, data, options, init, resume)
        if resume:  # the longer run holds all of the shorter one
            allow_replacing(run_file(resume))
        if out:
            require_replaceable(out)
        default = DEFAULT_TIME_LIMIT if setup.is_sampled else OPTIONAL_TIME_LIMIT
        deadline = Deadline(default if time_limit is None else time_limit)
        if resume:
            with deadline.paused():
                run = setup.resumed(resume)
        else:
            if time_limit is None:  # a SOURCE is then solved in time of its own
                with deadline.paused():
                    experiment = setup.experiment(Deadline(DEFAULT_TIME_LIMIT))
            else:
                experiment = setup.experiment(deadline.share(0.5))
            with deadline.paused():
                untrained(experiment, 0).with_test(setup.test)  # a bad test is refused at once
                run = run_experiment(experiment, data.seed)
        with deadline.paused():
            run = setup.stamped(run).with_test(setup.test)
            paths = (save_run(run, out),) if out else ()
        found = inspect_request(replace(Request.of(run), probe=setup.probe), deadline)
    tell(Presentation(found), paths, as_json)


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
