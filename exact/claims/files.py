"""Files of claims, and certificates in the place of claims."""

import codecs
import os
from dataclasses import dataclass, replace
from pathlib import Path

from cubecut.exact.claims.claim import Claim, Statement
from cubecut.exact.claims.decision import Decision
from cubecut.exact.claims.language import parse_claim
from cubecut.exact.claims.lookup import Lookup
from cubecut.exact.files.lines import at_line, numbered_lines
from cubecut.exact.sat.splitting import Workplace
from cubecut.proofs import MalformedCertificate, Restriction, check_file
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import BadInput, GaveUp
from cubecut.runtime.files import PathLike, read_text, reading


@dataclass(frozen=True)
class CertificateClaim(Claim):
    """That the certificate in a file is valid."""

    path: Path

    @classmethod
    def read(cls, statement: Statement, lookup: Lookup) -> Claim:
        path = Path(statement.text)
        return cls(Statement(f"{path} is a valid certificate"), path)

    def _decide(
        self, restriction: Restriction, deadline: Deadline, place: Workplace | None
    ) -> Decision:
        try:
            with reading(self.path):
                try:
                    verdict = check_file(self.path, heartbeat=deadline.poll)
                except MalformedCertificate as error:
                    raise BadInput(str(error)) from error
        except GaveUp as reason:
            return self._decision(None, str(reason), None)
        return self._decision(verdict.valid, verdict.statement or verdict.reason or "", None)


def claims_of(subject: PathLike, lookup: Lookup) -> list[Claim]:
    """Of a claim's text, a file of claims, or a certificate's file."""
    if isinstance(subject, str) and not _names_a_file(subject):
        return [parse_claim(subject, lookup)]
    if _is_certificate(subject):
        return [CertificateClaim.read(Statement(os.fspath(subject)), lookup)]
    return _claims_in(subject, lookup)


def _names_a_file(subject: str) -> bool:
    """Be it a missing one. Every claim has a bracket."""
    return os.path.exists(subject) or ("(" not in subject and bool(Path(subject).suffix))


def _is_certificate(path: PathLike) -> bool:
    """No claim starts like JSON or like gzip."""
    with reading(path) as file, file.open("rb") as stream:
        return (
            stream.read(256).removeprefix(codecs.BOM_UTF8).lstrip().startswith((b"{", b"\x1f\x8b"))
        )


def read_claims(path: PathLike) -> list[Claim]:
    """One claim a line. ``#`` starts a comment."""
    return _claims_in(path, Lookup())


def _claims_in(path: PathLike, lookup: Lookup) -> list[Claim]:
    claims = []
    with reading(path) as file:
        for number, line in numbered_lines(read_text(file)):
            if line:
                with at_line(number):
                    claims.append(parse_claim(line, replace(lookup, folder=file.parent)))
        if not claims:
            raise BadInput("there are no claims in it")
    return claims
