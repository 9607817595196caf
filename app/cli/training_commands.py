"""study, train, inspect and report."""

import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, Option

from cubecut.cli import options as o
from cubecut.cli.output import DONE, UNDECIDED, answer, showing_progress
from cubecut.runtime.errors import BadInput, brief
from cubecut.runtime.files import require_writable

if TYPE_CHECKING:
    from cubecut.numeric import Dataset

_TRAINING_OPTIONS = (
    *("hidden", "loss", "optimizer", "lr", "epochs", "backend"),
    *("start_scale", "beta_hidden", "beta_output", "idle_bias", "jitter"),
)


def _training_options(context: Context) -> dict[str, Any]:
    return {name: context.params[name] for name in _TRAINING_OPTIONS} | {
        "rng": context.params["seed"]
    }


def _data(context: Context, target: str) -> tuple["Dataset", "Dataset | None"]:
    """The rows to train on, and the unseen ones."""
    from cubecut import formats, numeric

    given = context.params
    data = formats.read_target(target, output=given["output"], n=given["n"])
    if given.get("holdout") is not None:
        if given["test"]:
            raise BadInput("give --test or --holdout, not both")
        parts = numeric.hold_out(data, given["holdout"], rng=given["seed"])
        return parts.train, parts.test
    if given["test"] is None:
        return data, None
    test = formats.read_target(given["test"], output=given["output"], n=given["n"])
    if test.n != data.n or (
        test.input_names != data.input_names and set(test.input_names) == set(data.input_names)
    ):
        raise BadInput(
            f"{given['test']} has the inputs {', '.join(test.input_names)}, and {data.name} "
            f"has {', '.join(data.input_names)}"
        )
    return data, test


def _probe(text: str | None, n: int) -> list[float] | None:
    if text is None:
        return None
    try:
        point = [float(word) for word in re.split(r"[\s,;]+", text.strip("()[] "))]
    except ValueError:
        point = []
    if len(point) != n:
        raise BadInput(f"--probe needs {n} numbers with commas between them, not {brief(text)}")
    return point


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
        from cubecut.study import study

        data, unseen = _data(context, target)
        folder = out or _new_folder(target, source)
        require_writable(folder, folder=True)
        result = study(
            data,
            source=source,
            test=unseen,
            probe=_probe(probe, data.n),
            time_limit=time_limit,
            **_training_options(context),
        )
        result = replace(result, run=replace(result.run, command=o.command_line()))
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
        from cubecut.numeric.origins import Origin
        from cubecut.study import study_run

        data, unseen = _data(context, target)
        point, options = _probe(probe, data.n), _training_options(context)
        if sum(start is not None for start in (init, resume, source)) > 1:
            raise BadInput("give only one of --init, --resume and --from")
        if out:
            require_writable(out)
        if resume:
            run = _resumed(resume, data, options)
        elif init:
            file = formats.read_network(init)
            file.network.require_fit(data)
            options["hidden"] = file.network.width if hidden is None else hidden
            run = Origin.of(file.run or file.network).train(data, **options)
        else:
            origin = Origin.of(source and formats.read_source(source))
            run = origin.train(origin.widened(data), **options)
        run = replace(run, command=o.command_line())
        paths = (run.save(out),) if out else ()
        result = study_run(run, test=unseen, probe=point)
    answer(
        as_json,
        lambda: _without_solution(result.to_json()) | {"paths": paths},
        training_pages.studied(result, paths),
    )


def _without_solution(fields: dict[str, Any]) -> dict[str, Any]:
    return {
        key: value
        for key, value in fields.items()
        if value or key not in ("cut_number", "width", "planes", "network")
    }


def _resumed(path: Path, data: "Dataset", options: dict[str, Any]) -> Any:
    from cubecut import numeric
    from cubecut.numeric.training.settings import default_epochs

    run = numeric.Run.load(path)
    if not run.data.same_samples(numeric.dataset(data, n=max(data.n, run.data.n))):
        raise BadInput(
            f"{path} was trained on {run.data.name}; to go on with {data.name}, use --from"
        )
    kept = {
        "hidden": run.start.width,
        "jitter": 0,
        "beta_hidden": None,
        "beta_output": None,
    } | vars(run.settings or run)
    for name in _TRAINING_OPTIONS:
        if name in kept and options[name] not in (None, kept[name]):
            raise BadInput(
                f"a resumed run keeps its settings; to change --{name.replace('_', '-')}, "
                "use --init"
            )
    return run.resume(default_epochs(data) if options["epochs"] is None else options["epochs"])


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
    activation: Annotated[
        str | None, Option(help="sigmoid (default), tanh or relu, if the file does not say.")
    ] = None,
    inputs: Annotated[
        str | None, Option(help="pm1 (-1/+1) or 01: what the network expects on the cube.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Also solve the function, and write a report here.")
    ] = None,
    time_limit: o.TimeLimit = 60,
    n: o.Inputs = None,
    output: o.Output = None,
    test: o.Test = None,
    probe: o.Probe = None,
    as_json: o.AsJson = False,
) -> None:
    """Read a trained network exactly, wherever it was trained."""
    with showing_progress():
        from cubecut import exact, formats, numeric
        from cubecut.cli import training_pages
        from cubecut.study import study_run

        data, unseen = _data(context, target)
        if out:
            require_writable(out, folder=True)
        if len(networks) > 1 or networks[0].is_dir():
            files = formats.read_checkpoints(
                networks if len(networks) > 1 else networks[0], activation=activation, inputs=inputs
            )
        else:
            files = {0: formats.read_network(networks[0], activation=activation, inputs=inputs)}
        first = next(iter(files.values()))
        if len(files) == 1 and first.run and first.run.data.same_samples(data):
            run = first.run
        else:
            run = numeric.run_from_checkpoints(
                {epoch: file.network for epoch, file in files.items()}, data
            )
            run = replace(run, command=o.command_line())
        solution = (
            exact.solve(data.function, time_limit=time_limit) if out and data.function else None
        )
        result = study_run(run, solution=solution, test=unseen, probe=_probe(probe, data.n))
        paths = result.save(out) if out else ()
    assumed = {"activation": first.activation} if first.assumed_activation else {}
    if run.data.inputs and not first.network.inputs:
        assumed["inputs"] = run.data.inputs
    answer(
        as_json,
        lambda: _without_solution(result.to_json()) | {"assumed": assumed, "paths": paths},
        training_pages.studied(
            result, paths, training_pages.import_notes(first.activation, assumed)
        ),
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
