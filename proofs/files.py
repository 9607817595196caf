"""Checking a certificate's file, with what one needs to cite it."""

import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass, field

from cubecut.proofs.checker.certificate import MAX_BYTES, Certificate
from cubecut.proofs.checker.core import Verdict, check
from cubecut.proofs.checker.fields import Json


@dataclass(frozen=True, kw_only=True)
class CheckedFile(Verdict):
    """The `credit` and the `notes` are as the file gives them, and are not checked."""

    certificate: Certificate = field(repr=False)
    sha256: str
    credit: str | None
    notes: tuple[str, ...]

    def to_json(self) -> Json:
        return {key: value for key, value in vars(self).items() if key != "certificate"}


def check_file(
    path: str | os.PathLike[str], *, heartbeat: Callable[[], None] = lambda: None
) -> CheckedFile:
    """As `check`. The hash is of the very bytes that are checked."""
    with open(path, "rb") as stream:
        data = stream.read(MAX_BYTES + 1)
    certificate = Certificate.from_bytes(data)
    verdict = check(certificate, heartbeat=heartbeat)
    return CheckedFile(
        **vars(verdict),
        certificate=certificate,
        credit=certificate.document.get("credit"),
        sha256=hashlib.sha256(data).hexdigest(),
        notes=tuple(certificate.document.get("notes", ())),
    )
