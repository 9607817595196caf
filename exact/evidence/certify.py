"""Writing certificates. Whether they hold is for `cubecut.proofs` to say."""

import gzip
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from cubecut.exact.geometry.function import BooleanFunction
from cubecut.exact.geometry.hidden_layer import steps_json
from cubecut.exact.geometry.plane import Plane
from cubecut.exact.linear.separation import UNRESTRICTED
from cubecut.proofs import Certificate, MalformedCertificate, Restriction, check
from cubecut.proofs.checker.certificate import FORMAT, VERSION
from cubecut.proofs.checker.core import begin
from cubecut.proofs.checker.fields import Rejected
from cubecut.runtime.deadline import NEVER, Deadline
from cubecut.runtime.errors import BadInput, GaveUp, brief
from cubecut.runtime.files import PathLike, read_json, reading
from cubecut.runtime.outputs import JSON, require_savable, write_file

Json = dict[str, Any]
_LARGE = 1 << 20


def function_json(function: BooleanFunction) -> Json:
    n = function.n
    # Small parities keep their table, which a reader can hold against the definition.
    if n > 4 and function.table & 1 == n % 2 and function.requires_every_edge:
        return {"n": n, "table": "parity"}
    digits = max(1, (1 << n) // 4)
    fields = {"n": n, "table": f"0x{function.table:0{digits}x}"}
    return fields | (
        {"specified": f"0x{function.specified:0{digits}x}"} if function.dont_care else {}
    )


def planes_json(planes: Sequence[Plane]) -> list[Json]:
    whole = all(number.denominator == 1 for plane in planes for number in (*plane.w, plane.b))
    return [(plane if whole else plane.with_integers()).to_json() for plane in planes]


def planes_evidence(planes: Sequence[Plane]) -> Json:
    return {"kind": "planes", "planes": planes_json(planes)}


def network_evidence(planes: Sequence[Plane], output: Plane) -> Json:
    return {"kind": "network", "network": steps_json(planes, output)}


def at_least(quantity: str, bound: int, evidence: Json, **more: int) -> Json:
    return {"claim": quantity, **more, "at_least": bound, "evidence": evidence}


def at_most(quantity: str, bound: int, evidence: Json, **more: int) -> Json:
    return {"claim": quantity, **more, "at_most": bound, "evidence": evidence}


def certificate(
    function: BooleanFunction | Json, claims: list[Json], restriction: Restriction = UNRESTRICTED
) -> Certificate:
    stated = function_json(function) if isinstance(function, BooleanFunction) else function
    return certificate_about({"function": stated}, claims, restriction)


def certificate_about(
    subject: Json, claims: list[Json], restriction: Restriction = UNRESTRICTED
) -> Certificate:
    document = {"format": FORMAT, "version": VERSION} | subject
    if restriction:
        document["restriction"] = restriction.to_json()
    return Certificate(document | {"claims": claims})


def relaxed(evidence: Json, dropped: list[str]) -> Json:
    """For evidence that does without these restrictions."""
    return {"kind": "relaxed", "drop": dropped, "evidence": evidence} if dropped else evidence


class Verifier:
    """The checker, given one claim at a time, so that no proof has to be checked twice."""

    def __init__(self, stated: Certificate) -> None:
        """`stated` says what the claims will be about."""
        self._deadline = NEVER
        with own_evidence():
            self._findings = begin(stated, lambda: self._deadline.poll())

    def accept(self, claim: Json, deadline: Deadline = NEVER) -> Json:
        """The claim, once it is verified."""
        self._deadline = deadline
        with own_evidence():
            self._findings.verify(claim)
        return claim

    def accepts(self, claim: Json, deadline: Deadline) -> bool:
        """For evidence that is a search by the checker, whose outcome nobody knows before."""
        self._deadline = deadline
        try:
            self._findings.verify(claim)
        except Rejected:
            return False
        except MalformedCertificate as error:
            raise GaveUp("the search is past the checker's limits") from error
        return True

    @property
    def statement(self) -> str:
        return str(self._findings)


def checked(proposed: Certificate, deadline: Deadline = NEVER) -> Certificate:
    """The certificate, once the checker has accepted it."""
    with own_evidence():
        if not (verdict := check(proposed, heartbeat=deadline.poll)):
            raise Rejected(verdict.reason)
    return proposed


@contextmanager
def own_evidence(*expected: type[Rejected]) -> Iterator[None]:
    """A rejection is a fault of ours, unless it is expected."""
    try:
        yield
    except expected:
        raise
    except MalformedCertificate as error:
        raise BadInput(f"this cannot be certified: {error}") from error
    except Rejected as error:
        raise RuntimeError(f"cubecut's checker rejected cubecut's own evidence: {error}") from None


def file_content(certificate: Certificate, *, compress: bool = False) -> bytes:
    data = certificate.to_bytes()
    return gzip.compress(data, compresslevel=6, mtime=0) if compress or len(data) > _LARGE else data


def save_certificate(certificate: Certificate, path: PathLike) -> Path:
    """Write atomically; with gzip if the name ends in .gz, or the text is over 1 MiB."""
    if not isinstance(certificate, Certificate):
        raise BadInput(f"a certificate comes first, and then a path; not {brief(certificate)}")
    require_savable(JSON, path)
    is_packed = Path(path).suffix.lower() == ".gz"
    return write_file(path, file_content(certificate, compress=is_packed))


def load_certificate(path: PathLike) -> Certificate:
    with reading(path) as file:
        try:
            return Certificate.load(file)
        except MalformedCertificate as error:
            raise BadInput(str(error)) from error


def is_certificate_file(path: Path) -> bool:
    """Does it say that it is one?"""
    with suppress(OSError, ValueError):
        document = read_json(path)
        return isinstance(document, dict) and document.get("format") == FORMAT
    return False
