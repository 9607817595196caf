"""check, verify and export."""

import hashlib
import os
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from cubecut import __version__
from cubecut.cli import options as o
from cubecut.cli.output import DONE, REFUTED, UNDECIDED, answer, indented, showing_progress, wrapped
from cubecut.cli.spread import model_flags, table_flags
from cubecut.runtime.deadline import (
    DEFAULT_TIME_LIMIT,
    NEVER,
    Deadline,
    interrupt_expires_deadlines,
)
from cubecut.runtime.errors import BadInput, GaveUp
from cubecut.runtime.files import reading
from cubecut.runtime.options import ModelOptions, TableOptions

if TYPE_CHECKING:
    from cubecut.exact import Decision, Restriction
    from cubecut.exact.claims.language import Claim
    from cubecut.exact.sat.splitting import Workplace
    from cubecut.proofs import Certificate


def _checked_file(path: Path, deadline: Deadline = NEVER) -> tuple["Certificate", dict[str, Any]]:
    """The hash is of the very bytes that are checked."""
    from cubecut import proofs
    from cubecut.proofs.checker.certificate import MAX_BYTES

    with reading(path), path.open("rb") as stream:
        data = stream.read(MAX_BYTES + 1)
        try:
            certificate = proofs.Certificate.from_bytes(data)
            verdict = proofs.check(certificate, heartbeat=deadline.poll)
        except proofs.MalformedCertificate as error:
            raise BadInput(str(error)) from error
    source = {
        "credit": certificate.document.get("credit"),
        "sha256": hashlib.sha256(data).hexdigest(),
    }
    notes = certificate.document.get("notes", [])
    return certificate, vars(verdict) | source | {"notes": notes, "version": __version__}


@model_flags
def check(
    certificate: o.CertificateFile,
    network: Annotated[
        Path | None,
        Option("--model", metavar="NET", help="Also tell whether it is about this file's network."),
    ] = None,
    as_json: o.AsJson = False,
    *,
    model: ModelOptions,
) -> None:
    """Verify a certificate, and print the statement that it proves."""
    if network is None and model != ModelOptions():
        raise BadInput("the options that say how to read a network go with --model")
    with showing_progress():
        checked, result = _checked_file(certificate)
        match = None
        if network and result["valid"]:
            from cubecut.exact.network_proofs.same_model import match_file

            match = match_file(checked, network, model)
    result["model"] = match and vars(match)
    page = [
        wrapped(
            f"Valid. {result['statement']}" if result["valid"] else f"Rejected: {result['reason']}."
        )
    ]
    if result["notes"]:
        notes = " ".join(result["notes"])
        page.append(wrapped(f"Notes, as the file gives them (not checked): {notes}", hanging="  "))
    if match:
        page.append(wrapped(match.finding, hanging="  "))
    if result["credit"]:
        page.append(
            wrapped(
                f"Credit, as the file gives it (not checked): {result['credit']!r}", hanging="  "
            )
        )
    page.append(f"Checked by cubecut {__version__}. SHA-256: {result['sha256']}")
    is_accepted = result["valid"] and (match is None or match.is_about)
    answer(as_json, lambda: result, page, DONE if is_accepted else REFUTED)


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
        from cubecut.exact.api.minima import require_restriction
        from cubecut.exact.claims.files import FileNames, claims_in, is_certificate
        from cubecut.exact.claims.language import parse_claim
        from cubecut.exact.evidence.certify import file_content
        from cubecut.exact.files.lines import Selection
        from cubecut.exact.sat.splitting import workplace
        from cubecut.runtime.folders import OutputFolder

        deadline = Deadline(time_limit)

        restriction = exact.Restriction(
            max_weight=max_weight, through_origin=through_origin, nonnegative=nonnegative
        )
        lookup = FileNames(
            folder=Path(),
            domain=model.domain,
            selection=Selection.of(table),
            bias=bias,
            labels=labels,
            model_options=model,
            readout=readout,
            shortcuts=shortcuts,
        )
        requests: list[Claim | Path] = []
        for subject in subjects:
            if not _names_a_file(subject):
                requests.append(parse_claim(subject, lookup))
            else:
                requests += (
                    [Path(subject)] if is_certificate(subject) else claims_in(subject, lookup)
                )
        require_restriction(restriction)
        names = [f"claim-{number}.json" for number in range(1, len(requests) + 1)]
        folder = out and OutputFolder(out, dict.fromkeys(names, "verify"))
        decided: dict[int, Decision] = {}
        files: list[Path | None] = [None] * len(requests)
        with workplace(work, workers, scheduler) as place:
            for position, decision in _decisions(
                requests, restriction, time_limit, deadline, place
            ):
                decided[position] = decision
                if folder and decision.certificate:
                    content = file_content(decision.certificate)
                    (files[position],) = folder.write({names[position]: content})
        decisions = list(decided.values())
    verdicts = {decision.verdict for decision in decisions}
    answer(
        as_json,
        lambda: {
            "claims": [
                d.to_json() | {"certificate": file}
                for d, file in zip(decisions, files, strict=True)
            ]
        },
        _verified(decisions, files),
        REFUTED if "refuted" in verdicts else UNDECIDED if "undecided" in verdicts else DONE,
    )


def _names_a_file(subject: str) -> bool:
    """Be it a missing one. Every claim has a bracket."""
    return os.path.exists(subject) or ("(" not in subject and bool(Path(subject).suffix))


def _decisions(
    requests: Sequence["Claim | Path"],
    restriction: "Restriction",
    time_limit: float | None,
    deadline: Deadline,
    place: "Workplace | None",
) -> Iterator[tuple[int, "Decision"]]:
    """Under one limit, each gets an equal share of what is left, so that a hard one starves none.

    One that used up its share is tried again, if the others have left it a much larger one.
    """
    from cubecut.exact.api.decisions import decide

    waiting = deque((position, -1.0) for position in range(len(requests)))
    while waiting:
        position, had = waiting.popleft()
        request = requests[position]
        if time_limit is None:
            share = NEVER if isinstance(request, Path) else Deadline(DEFAULT_TIME_LIMIT)
        else:
            share = deadline.within(deadline.seconds_left / (len(waiting) + 1))
        seconds = share.seconds_left
        if had >= 0 and (share.is_over or seconds < 1.5 * had):
            continue
        decision = (
            _certificate_decision(request, share)
            if isinstance(request, Path)
            else decide(request, restriction, share, place)
        )
        yield position, decision
        if time_limit is not None and decision.verdict == "undecided" and share.is_over:
            waiting.append((position, seconds))


def _certificate_decision(path: Path, deadline: Deadline) -> "Decision":
    from cubecut.exact import Decision

    claim = f"{path} is a valid certificate"
    try:
        _, result = _checked_file(path, deadline)
    except GaveUp as reason:
        return Decision(claim, "undecided", str(reason), None)
    verdict = "proved" if result["valid"] else "refuted"
    return Decision(claim, verdict, result["statement"] or result["reason"], None)


def _verified(decisions: list["Decision"], files: list[Path | None]) -> Iterator[str]:
    for decision, file in zip(decisions, files, strict=True):
        yield f"{decision.verdict}: {decision.claim}"
        yield from (wrapped(line, "  ") for line in decision.echo.splitlines())
        yield from (wrapped(text, "  ") for text in (decision.reading, decision.finding) if text)
        if construction := decision.construction:
            yield "  counterexample:" if decision.verdict == "refuted" else "  construction:"
            yield from indented(f"  {line}" for line in construction)
        if file:
            yield f"  certificate: {file}"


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
        [f"Rejected: {result.reason}."]
        if result.reason
        else [*(f"Wrote {path}" for path in result.paths), wrapped(result.scope)]
    )
    if result.no_project:
        page.append(f"No Lake project for the whole statement: {result.no_project}.")
    status = REFUTED if result.reason else UNDECIDED if result.undecided else DONE
    answer(as_json, lambda: vars(result), page, status)
