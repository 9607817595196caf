"""Writing certificates. Whether they hold is for `cubecut.proofs` to say."""

import gzip
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cubecut.exact.function import BooleanFunction
from cubecut.exact.linear.separation import UNRESTRICTED
from cubecut.exact.network import ThresholdNetwork
from cubecut.exact.plane import Plane
from cubecut.proofs import Certificate, MalformedCertificate, Restriction, check
from cubecut.proofs.certificate import FORMAT, VERSION
from cubecut.runtime.deadline import NEVER, Deadline
from cubecut.runtime.errors import BadInput
from cubecut.runtime.files import PathLike, reading, write_file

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


def network_evidence(network: ThresholdNetwork) -> Json:
    return {"kind": "network", "network": network.to_json()}


def at_least(quantity: str, bound: int, evidence: Json, **more: int) -> Json:
    return {"claim": quantity, **more, "at_least": bound, "evidence": evidence}


def at_most(quantity: str, bound: int, evidence: Json, **more: int) -> Json:
    return {"claim": quantity, **more, "at_most": bound, "evidence": evidence}


def certificate(
    function: BooleanFunction | Json, claims: list[Json], restriction: Restriction = UNRESTRICTED
) -> Certificate:
    stated = function_json(function) if isinstance(function, BooleanFunction) else function
    document = {"format": FORMAT, "version": VERSION, "function": stated}
    if restriction:
        document["restriction"] = restriction.to_json()
    return Certificate(document | {"claims": claims})


def checked(proposed: Certificate, deadline: Deadline = NEVER) -> Certificate:
    """The certificate, once the checker has accepted it. A rejection is a fault of ours."""
    try:
        verdict = check(proposed, heartbeat=deadline.poll)
    except MalformedCertificate as error:
        raise BadInput(f"this cannot be certified: {error}") from error
    if not verdict:
        raise RuntimeError(f"cubecut's checker rejected cubecut's own evidence: {verdict.reason}")
    return proposed


def file_content(certificate: Certificate, *, compress: bool = False) -> bytes:
    data = certificate.to_bytes()
    return gzip.compress(data, compresslevel=6, mtime=0) if compress or len(data) > _LARGE else data


def save_certificate(certificate: Certificate, path: PathLike) -> Path:
    """Write atomically; with gzip if the name ends in .gz, or the text is over 1 MiB."""
    return write_file(path, file_content(certificate, compress=Path(path).suffix == ".gz"))


def load_certificate(path: PathLike) -> Certificate:
    with reading(path) as file:
        try:
            return Certificate.load(file)
        except MalformedCertificate as error:
            raise BadInput(str(error)) from error
