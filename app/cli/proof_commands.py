"""check, verify and export."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from cubecut import __version__
from cubecut.cli import options as o
from cubecut.cli.output import DONE, REFUTED, UNDECIDED, answer, indented, showing_progress, wrapped
from cubecut.runtime.deadline import interrupt_expires_deadlines
from cubecut.runtime.errors import BadInput
from cubecut.runtime.files import reading, require_writable

if TYPE_CHECKING:
    from cubecut.exact import Decision


def _checked_file(path: Path) -> dict[str, Any]:
    """The hash is of the very bytes that are checked."""
    from cubecut import proofs
    from cubecut.proofs.certificate import MAX_BYTES

    with reading(path), path.open("rb") as stream:
        data = stream.read(MAX_BYTES + 1)
        try:
            certificate = proofs.Certificate.from_bytes(data)
            verdict = proofs.check(certificate)
        except proofs.MalformedCertificate as error:
            raise BadInput(str(error)) from error
    source = {
        "credit": certificate.document.get("credit"),
        "sha256": hashlib.sha256(data).hexdigest(),
    }
    return vars(verdict) | source | {"version": __version__}


def check(certificate: o.CertificateFile, as_json: o.AsJson = False) -> None:
    """Verify a certificate, and print the statement that it proves."""
    with showing_progress():
        result = _checked_file(certificate)
    page = [
        wrapped(
            f"Valid. {result['statement']}" if result["valid"] else f"Rejected: {result['reason']}."
        )
    ]
    if result["credit"]:
        page.append(
            wrapped(
                f"Credit, as the file gives it (not checked): {result['credit']!r}", hanging="  "
            )
        )
    page.append(f"Checked by cubecut {__version__}. SHA-256: {result['sha256']}")
    answer(as_json, lambda: result, page, DONE if result["valid"] else REFUTED)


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
    time_limit: Annotated[float, Option(metavar="S", help="Seconds for each claim.")] = 60,
    max_weight: o.MaxWeight = None,
    through_origin: o.ThroughOrigin = False,
    nonnegative: o.Nonnegative = False,
    as_json: o.AsJson = False,
) -> None:
    """Prove or refute geometric claims."""
    with interrupt_expires_deadlines(), showing_progress():
        from cubecut import exact
        from cubecut.exact.claims.language import Claim, parse_claim
        from cubecut.formats.claims import FileNames, is_certificate, read_claims

        restriction = exact.Restriction(
            max_weight=max_weight, through_origin=through_origin, nonnegative=nonnegative
        )
        tasks: list[Claim | Path] = []
        for subject in subjects:
            if not _names_a_file(subject):
                tasks.append(parse_claim(subject, FileNames(Path())))
            else:
                tasks += [Path(subject)] if is_certificate(subject) else read_claims(subject)
        if out:
            require_writable(out, folder=True)
        decisions, files = [], []
        for number, task in enumerate(tasks, 1):
            decision = (
                _certificate_decision(task)
                if isinstance(task, Path)
                else exact.verify(task, restriction=restriction, time_limit=time_limit)
            )
            decisions.append(decision)
            path, certificate = out and out / f"claim-{number}.json", decision.certificate
            files.append(
                exact.save_certificate(certificate, path) if path and certificate else None
            )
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


def _certificate_decision(path: Path) -> "Decision":
    from cubecut.exact import Decision

    result = _checked_file(path)
    verdict = "proved" if result["valid"] else "refuted"
    return Decision(
        f"{path} is a valid certificate", verdict, result["statement"] or result["reason"], None
    )


def _verified(decisions: list["Decision"], files: list[Path | None]) -> Iterator[str]:
    for decision, file in zip(decisions, files, strict=True):
        yield f"{decision.verdict}: {decision.claim}"
        yield wrapped(decision.finding, "  ")
        if (
            construction := decision.network.equations()
            if decision.network
            else list(map(str, decision.planes))
        ):
            yield "  counterexample:" if decision.verdict == "refuted" else "  construction:"
            yield from indented(f"  {line}" for line in construction)
        if file:
            yield f"  certificate: {file}"


def export(
    certificate: o.CertificateFile,
    to: Annotated[str, Option(help="lean (constructions) or dimacs (clausal lower bounds).")],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Default: beside the certificate.")
    ] = None,
    as_json: o.AsJson = False,
) -> None:
    """Write a certificate's evidence for another checker."""
    from cubecut.export import export

    with showing_progress():
        result = export(certificate, to, out=out)
    page = (
        [f"Rejected: {result.reason}."]
        if result.reason
        else [*(f"Wrote {path}" for path in result.paths), wrapped(result.scope)]
    )
    answer(as_json, lambda: vars(result), page, REFUTED if result.reason else DONE)
