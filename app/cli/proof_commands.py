"""check, verify and export."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from cubecut import __version__
from cubecut.cli import options as o
from cubecut.cli.output import DONE, REFUTED, UNDECIDED, answer, showing_progress, written
from cubecut.cli.spread import model_flags, table_flags
from cubecut.runtime.deadline import (
    NEVER,
    interrupt_expires_deadlines,
)
from cubecut.runtime.errors import BadInput
from cubecut.runtime.files import reading
from cubecut.runtime.options import ModelOptions, TableOptions
from cubecut.runtime.screen import Listing, Part


@model_flags
def check(
    certificate: o.CertificateFile,
    networks: Annotated[
        list[Path] | None,
        Option(
            "--model",
            metavar="NET",
            help="Also tell whether it is about this file's network. Repeat it for a second one.",
        ),
    ] = None,
    as_json: o.AsJson = False,
    *,
    model: ModelOptions,
) -> None:
    """Verify a certificate, and print the statement that it proves."""
    if not networks and model != ModelOptions():
        raise BadInput("the options that say how to read a network go with --model")
    with showing_progress():
        from cubecut import proofs
        from cubecut.runtime.compiled import one_thread

        with reading(certificate), one_thread():
            try:
                checked = proofs.check_file(certificate, heartbeat=NEVER.poll)
            except proofs.MalformedCertificate as error:
                raise BadInput(str(error)) from error
        matches = []
        if networks and checked:
            from cubecut import exact

            matches = [exact.match_model(checked, path, **vars(model)) for path in networks]
    page: list[Part] = [
        f"Valid. {checked.statement}" if checked else f"Rejected: {checked.reason}."
    ]
    if checked.conditions:
        page.append(Listing(checked.conditions, "condition"))
    if checked.notes:
        notes = " ".join(checked.notes)
        page.append(f"Notes, as the file gives them (not checked): {notes}")
    page += [match.finding for match in matches]
    if checked.credit:
        credit = f"Credit, as the file gives it (not checked): {checked.credit!r}"
        page.append(credit)
    page.append(f"Checked by cubecut {__version__}. SHA-256: {checked.sha256}")
    worst = vars(min(matches, key=bool)) if matches else None
    more = {"version": __version__, "model": worst, "models": list(map(vars, matches))}
    is_accepted = checked.valid and all(matches)
    answer(as_json, lambda: checked.to_json() | more, page, DONE if is_accepted else REFUTED)


@table_flags
@model_flags
def verify(
    subjects: Annotated[
        list[str],
        Argument(
            metavar="CLAIM_OR_FILE..",
            help=(
                "Such as 'S(4) == 4' or 'width(0x016b) <= 2'; a file with one a line; or a "
                "certificate."
            ),
        ),
    ],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Write a certificate for each claim here.")
    ] = None,
    time_limit: Annotated[
        float | None, o.time_limit("Seconds for all claims together. Default: 60 for each.")
    ] = None,
    bias: o.Bias = None,
    labels: o.Labels = None,
    shortcuts: o.Shortcuts = False,
    readout: o.Readout = None,
    max_weight: o.MaxWeight = None,
    through_origin: o.ThroughOrigin = False,
    nonnegative: o.Nonnegative = False,
    work: o.Work = None,
    workers: o.CaseWorkers = None,
    scheduler: o.Scheduler = None,
    as_json: o.AsJson = False,
    *,
    table: TableOptions,
    model: ModelOptions,
) -> None:
    """Prove or refute geometric claims. --activation also names the units in a width."""
    with interrupt_expires_deadlines(), showing_progress():
        from cubecut import exact
        from cubecut.exact.answers.claims import verified

        restriction = exact.Restriction(
            max_weight=max_weight, through_origin=through_origin, nonnegative=nonnegative
        )
        decisions = exact.verify_all(
            subjects,
            out=out,
            restriction=restriction,
            shortcuts=shortcuts,
            bias=bias,
            labels=labels,
            readout=readout,
            time_limit=time_limit,
            work=work,
            workers=workers,
            scheduler=scheduler,
            **vars(table),
            **vars(model),
        )
    verdicts = {decision.verdict for decision in decisions}
    answer(
        as_json,
        lambda: {"claims": [d.to_json() | {"certificate": d.path} for d in decisions]},
        verified(decisions),
        REFUTED if "refuted" in verdicts else UNDECIDED if "undecided" in verdicts else DONE,
    )


@model_flags
def export(
    certificate: Annotated[
        Path, Argument(metavar="CERT", help="A certificate file; for blif, also a network's file.")
    ],
    to: Annotated[
        str,
        Option(help="lean (theorems), dimacs (clausal lower bounds) or blif (a network of steps)."),
    ],
    out: Annotated[
        Path | None,
        Option(
            metavar="DIR",
            help=(
                "For Lean, it becomes a Lake project that proves the statement. Default: beside "
                "the certificate, and for Lean the constructions only."
            ),
        ),
    ] = None,
    time_limit: Annotated[
        float | None,
        o.time_limit("Seconds for all. Default: 60 for each proof that must be found."),
    ] = None,
    as_json: o.AsJson = False,
    *,
    model: ModelOptions,
) -> None:
    """Write a certificate's evidence for another checker."""
    from cubecut.export import export

    with showing_progress():
        result = export(certificate, to, out=out, time_limit=time_limit, **vars(model))
    page = (
        [f"Rejected: {result.reason}."] if result.reason else [*written(result.paths), result.scope]
    )
    if result.no_project:
        page.append(f"No Lake project for the whole statement: {result.no_project}.")
    status = REFUTED if result.reason else UNDECIDED if result.undecided else DONE
    answer(as_json, lambda: vars(result), page, status)
