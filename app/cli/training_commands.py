"""study, train, inspect and report."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from cubecut.cli import options as o
from cubecut.cli.output import DONE, UNDECIDED, answer, showing_progress
from cubecut.runtime.errors import BadInput
from cubecut.runtime.files import require_writable


def study(
    context: Context,
    target: o.Target,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Default: a folder named after the study.")
    ] = None,
    time_limit: o.TimeLimit = 60,
    n: o.Inputs = None,
    output: o.Output = None,
    source: o.Source = None,
    from_output: o.SourceOutput = None,
    activation: o.Activation = None,
    inputs: o.Coding = None,
    seed: o.Seed = 0,
    start_scale: o.StartScale = 1,
    beta_hidden: o.BetaHidden = None,
    beta_output: o.BetaOutput = None,
    idle_bias: o.IdleBias = -1,
    jitter: o.Jitter = 0,
    hidden: o.Hidden = None,
    loss: o.Loss = None,
    optimizer: o.Optimizer = None,
    lr: o.Rate = None,
    epochs: o.Epochs = None,
    backend: o.Backend = None,
    test: o.Test = None,
    holdout: o.HoldoutShare = None,
    probe: o.Probe = None,
    as_json: o.AsJson = False,
) -> None:
    """The main job: solve a function exactly, train a network on it, compare, and report."""
    with showing_progress():
        from cubecut.cli import training_pages
        from cubecut.cli.setup import Setup
        from cubecut.study import study

        setup, folder = Setup.of(context.params), out or _new_folder(target, source)
        require_writable(folder, folder=True)
        result = study(
            setup.data,
            source=setup.source,
            test=setup.test,
            probe=setup.probe,
            time_limit=time_limit,
            **setup.options,
        )
        result = replace(result, run=setup.stamped(result.run))
        paths = result.save(folder)
    undecided = result.solution and not result.solution.settled
    answer(
        as_json,
        lambda: result.to_json() | {"paths": paths},
        training_pages.studied(result, paths),
        UNDECIDED if undecided else DONE,
    )


def _new_folder(target: str, source: str | None) -> Path:
    """A name that is not taken, so that no earlier study is overwritten."""
    words = [target, "from", source] if source else [target]
    name = "-".join(
        ["study", *re.findall(r"[A-Za-z0-9]+", " ".join(Path(word).stem for word in words))]
    )[:60]
    candidates = (Path(f"{name}-{number}" if number > 1 else name) for number in range(1, 1 << 30))
    return next(folder for folder in candidates if not folder.exists())


def train(
    context: Context,
    target: o.Target,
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
    n: o.Inputs = None,
    output: o.Output = None,
    source: o.Source = None,
    from_output: o.SourceOutput = None,
    activation: o.Activation = None,
    inputs: o.Coding = None,
    seed: o.Seed = 0,
    start_scale: o.StartScale = 1,
    beta_hidden: o.BetaHidden = None,
    beta_output: o.BetaOutput = None,
    idle_bias: o.IdleBias = -1,
    jitter: o.Jitter = 0,
    hidden: o.Hidden = None,
    loss: o.Loss = None,
    optimizer: o.Optimizer = None,
    lr: o.Rate = None,
    epochs: o.Epochs = None,
    backend: o.Backend = None,
    test: o.Test = None,
    holdout: o.HoldoutShare = None,
    probe: o.Probe = None,
    as_json: o.AsJson = False,
) -> None:
    """Train one network, with every event at its epoch."""
    with showing_progress():
        from cubecut import formats
        from cubecut.cli import training_pages
        from cubecut.cli.setup import Setup
        from cubecut.numeric.origins import Origin
        from cubecut.study import study_run

        if sum(start is not None for start in (init, resume, source)) > 1:
            raise BadInput("give only one of --init, --resume and --from")
        path = init or resume
        file = formats.read_network(path, activation=activation, inputs=inputs) if path else None
        setup = Setup.of(context.params, file)
        point, options = setup.probe, setup.options
        if out:
            require_writable(out)
        if file:
            file.network.require_fit(setup.data)
            options["hidden"] = file.network.width if hidden is None else hidden
        run = (
            setup.resumed(resume)
            if resume
            else Origin.of(setup.source).train(setup.data, **options)
        )
        run = replace(setup.stamped(run), test=setup.test or run.test)
        paths = (run.save(out),) if out else ()
        result = study_run(run, probe=point)
    answer(
        as_json, lambda: result.to_json() | {"paths": paths}, training_pages.studied(result, paths)
    )


def inspect(
    context: Context,
    networks: Annotated[
        list[Path],
        Argument(
            metavar="NET..",
            help=(
                "A .json, .npz, .pt or .safetensors file; several checkpoints; or a folder of them."
            ),
        ),
    ],
    target: o.Target,
    activation: o.Activation = None,
    inputs: o.Coding = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Also solve the function, and write a report here.")
    ] = None,
    time_limit: o.TimeLimit = 60,
    n: o.Inputs = None,
    output: o.Output = None,
    test: o.Test = None,
    holdout: o.HoldoutShare = None,
    seed: Annotated[int, Option(help="For the holdout.")] = 0,
    probe: o.Probe = None,
    as_json: o.AsJson = False,
) -> None:
    """Read a trained network exactly, wherever it was trained."""
    with showing_progress():
        from cubecut import exact, formats, numeric
        from cubecut.cli import training_pages
        from cubecut.cli.setup import Setup
        from cubecut.numeric.training.storage import run_file
        from cubecut.study import study_run

        if out:
            require_writable(out, folder=True)
        if len(networks) == 1 and not run_file(networks[0]).is_dir():
            files = {0: formats.read_network(networks[0], activation=activation, inputs=inputs)}
        else:
            listed = networks if len(networks) > 1 else networks[0]
            files = formats.read_checkpoints(listed, activation=activation, inputs=inputs)
        first = next(iter(files.values()))
        setup = Setup.of(context.params, first)
        if len(files) == 1 and first.run and first.run.data.same_samples(setup.data):
            run = first.run
        else:
            by_epoch = {epoch: file.network for epoch, file in files.items()}
            run = setup.stamped(numeric.run_from_checkpoints(by_epoch, setup.data))
        function = run.data.function
        solution = exact.solve(function, time_limit=time_limit) if out and function else None
        result = study_run(run, solution=solution, test=setup.test, probe=setup.probe)
        paths = result.save(out) if out else ()
    answer(
        as_json,
        lambda: result.to_json() | {"assumed": setup.assumed, "paths": paths},
        training_pages.studied(result, paths),
    )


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
