"""diff."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from cubecut.cli import options as o
from cubecut.cli.output import DONE, REFUTED, UNDECIDED, answer, showing_progress, written
from cubecut.cli.spread import model_flags, table_flags
from cubecut.runtime.deadline import DEFAULT_TIME_LIMIT
from cubecut.runtime.errors import BadInput
from cubecut.runtime.files import protect
from cubecut.runtime.keywords import given_in
from cubecut.runtime.options import ModelOptions, TableOptions
from cubecut.runtime.outputs import JSON, require_savable
from cubecut.runtime.screen import answer_of

_STATUS = {True: DONE, False: REFUTED, None: UNDECIDED}


@table_flags
@model_flags
def diff(
    a: Annotated[
        str,
        Argument(
            metavar="A",
            help="A network's file, a run, or a folder of checkpoints. RUN@500 is the network at "
            "that epoch, and RUN@start the first.",
        ),
    ],
    b: Annotated[
        str | None,
        Argument(metavar="B", help="Another. Without it, the run A is compared with its start."),
    ] = None,
    targets: Annotated[
        list[str] | None,
        Argument(
            metavar="[TARGET..]",
            help="One, or an old and a new one: to count the inputs that were fixed and broken.",
        ),
    ] = None,
    certificate: Annotated[
        Path | None, Option(metavar="FILE", help="Write the proof of where they differ here.")
    ] = None,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="Write a page here, with the planes before and after."),
    ] = None,
    readout: o.Readout = None,
    head: o.Head = None,
    time_limit: o.TimeLimit = DEFAULT_TIME_LIMIT,
    n: o.Inputs = None,
    as_json: o.AsJson = False,
    *,
    table: TableOptions,
    model: ModelOptions,
) -> None:
    """Where do two networks differ, and what has become of each hidden unit?

    --activation, --inputs and --readout take one value for both, or A's and B's, as relu/tanh.
    Exit status: 0 if they agree, 1 if they differ, 3 if that is undecided.
    """
    with showing_progress():
        from cubecut import exact, numeric
        from cubecut.numeric.api.differences import at_epoch

        for name in filter(None, (a, b, *(targets or ()))):
            protect(str(at_epoch(name)[0]))
        if certificate:
            require_savable(JSON, certificate)
        if out:
            from cubecut.report.differences import place_for, write_difference

            place = place_for(out)
        found = numeric.diff(
            a,
            b,
            *(targets or ()),
            readout=readout,
            head=head,
            n=n,
            time_limit=time_limit,
            **given_in(table, model),
        )
        if certificate and not found.scope.is_on_corners:
            raise BadInput(f"{found.scope.name} holds points, and a certificate is about corners")
        paths: list[Path] = []
        if certificate and found.certificate:
            paths.append(exact.save_certificate(found.certificate, certificate))
        if out:
            paths += write_difference(found, place)
    page = [*answer_of(found), *written(paths)]
    if certificate and not found.certificate:
        page.append("No certificate was written, as the checker has counted nothing.")
    answer(as_json, lambda: found.to_json() | {"paths": paths}, page, _STATUS[found.agree])
