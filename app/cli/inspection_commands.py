"""inspect."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from cubecut.cli import options as o
from cubecut.cli.output import DONE, REFUTED, UNDECIDED, showing_progress
from cubecut.cli.spread import model_flags, table_flags
from cubecut.runtime.deadline import DEFAULT_TIME_LIMIT, OPTIONAL_TIME_LIMIT
from cubecut.runtime.errors import BadInput
from cubecut.runtime.files import protect, suffix_of
from cubecut.runtime.keywords import given_in
from cubecut.runtime.options import ModelOptions, TableOptions
from cubecut.runtime.outputs import JSON, require_savable

if TYPE_CHECKING:
    from cubecut.numeric import Inspection

_STATUS = {"proved": DONE, "refuted": REFUTED, "undecided": UNDECIDED}


@table_flags
@model_flags
def inspect(
    subjects: Annotated[
        list[str],
        Argument(
            metavar="NET.. [TARGET..]",
            help="A network's file, several checkpoints, or a folder of them. Then a name, an "
            "expression, a truth table or a file: one for each output, or a file that has them "
            "all. Without a TARGET, the function that the network computes is sought.",
        ),
    ],
    certificate: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write the proof here."),
    ] = None,
    against: Annotated[
        str | None, Option(metavar="NET", help="Take this network's answers as the target.")
    ] = None,
    inside: Annotated[
        str | None,
        Option(
            metavar="L[.U]",
            help="Is unit U of hidden layer L on just where TARGET is 1? Without U: does some "
            "direction in that layer part TARGET?",
        ),
    ] = None,
    readout: o.Readout = None,
    head: o.Head = None,
    ablation: Annotated[
        str, Option(metavar="zero|mean", help="What stands in for the units outside a circuit.")
    ] = "zero",
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Write a report, with its certificates, here.")
    ] = None,
    time_limit: Annotated[
        float | None,
        o.time_limit(
            "Seconds for all exact work. Default: 10; 60 with files, a series or --inside."
        ),
    ] = None,
    n: o.Inputs = None,
    rows: Annotated[
        str | None, Option(metavar="FILE", help="The table that it was trained on, to score too.")
    ] = None,
    test: o.Test = None,
    holdout: o.HoldoutShare = None,
    seed: Annotated[int, Option(help="For the holdout.")] = 0,
    probe: o.Probe = None,
    workers: Annotated[
        int | None, Option(metavar="W", help="Local processes that share a hard proof.")
    ] = None,
    scheduler: o.Scheduler = None,
    as_json: o.AsJson = False,
    *,
    table: TableOptions,
    model: ModelOptions,
) -> None:
    """What does a trained network compute, is it right on every input, and with which units?"""
    with showing_progress():
        from cubecut import exact, numeric
        from cubecut.cli.training_pages import tell
        from cubecut.study.folder import save_inspection, study_folder

        paths, targets = _divided(subjects)
        if against:
            targets.append(against)
        for name in filter(None, (*subjects, against, rows, test)):
            protect(name)
        if certificate:
            require_savable(JSON, certificate)
        if out and inside is not None:
            raise BadInput("a report is about the whole network; with --inside, give --certificate")
        if out:
            study_folder(out, "inspect")
        is_series = len(paths) > 1 or os.path.isdir(paths[0])
        gets_longer = out or certificate or is_series or inside
        default = DEFAULT_TIME_LIMIT if gets_longer else OPTIONAL_TIME_LIMIT
        found = numeric.inspect(
            paths if len(paths) > 1 else paths[0],
            targets or None,
            readout=readout,
            head=head,
            n=n,
            rows=rows,
            test=test,
            holdout=holdout,
            rng=seed,
            probe=o.probe_point(probe),
            solve=bool(out),
            ablation=ablation,
            inside=inside,
            time_limit=default if time_limit is None else time_limit,
            workers=workers,
            scheduler=scheduler,
            **given_in(table, model),
        )
        if certificate and found.proof is None:
            raise BadInput(
                f"{found.target.name} holds points, and a certificate is about a function on the "
                "cube; name that as the TARGET, and give the table with --rows"
            )
        written: list[Path] = []
        if certificate and found.certificate:
            written.append(exact.save_certificate(found.certificate, certificate))
        if out:
            written += save_inspection(found, out)
    tell(found, written, as_json, _status(found))


def _status(found: "Inspection") -> int:
    """Points have only a score. Without a target, only a guess at the function can be refuted."""
    from cubecut.numeric.inspection.inside import InsideInspection

    if found.proof is None and isinstance(found, InsideInspection):
        return DONE if found.direction else REFUTED
    if found.proof is None or (found.request.identity and found.proof.verdict == "refuted"):
        return DONE
    return _STATUS[found.proof.verdict]


def _divided(subjects: list[str]) -> tuple[list[Path], list[str]]:
    """Networks come first."""
    from cubecut.exact.models.files.networks import is_network_file

    count = 1
    while count < len(subjects) and is_network_file(subjects[count]):
        count += 1
    if count == len(subjects) > 1 and len({suffix_of(Path(each)) for each in subjects}) > 1:
        count -= 1  # checkpoints are files of one kind
    return list(map(Path, subjects[:count])), subjects[count:]
