"""A certificate as bytes and as a JSON document. What it says is read by the checker."""

import gzip
import io
import json
import os
import zlib
from dataclasses import dataclass
from typing import Any

from cubecut.proofs.checker.fields import Json, MalformedCertificate, shown, within_limit

FORMAT = "cubecut-certificate"
PLAIN, LAYERED, WITH_DOMAINS, WITH_GATES = VERSIONS = 1, 2, 3, 4
"""Version 1 is about planes and plain networks of steps. Later ones add claims and evidence."""
VERSION = VERSIONS[-1]
"""The newest. It can hold all that the others can."""
MAX_BYTES = 512 << 20
MAX_CONTAINERS = 4_000_000
MAX_VALUES = 64_000_000
# Real proofs shrink about fivefold, and a table of any size fits the allowance.
MAX_COMPRESSION, _ALLOWANCE = 100, 32 << 20
_GZIP_MAGIC = b"\x1f\x8b"
_LINE_LENGTH = 100


@dataclass(frozen=True, repr=False)
class Certificate:
    """A document that claims something. Only `check` says whether it is right."""

    document: Json

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Certificate":
        with open(path, "rb") as stream:
            return cls.from_bytes(stream.read(MAX_BYTES + 1))

    @classmethod
    def from_bytes(cls, data: bytes) -> "Certificate":
        if data.startswith(_GZIP_MAGIC) and len(data) <= MAX_BYTES:
            data = _unpacked(data)
        if len(data) > MAX_BYTES:
            raise MalformedCertificate(f"the data is past the limit of {MAX_BYTES >> 20} MiB")
        containers = data.count(b"[") + data.count(b"{")
        within_limit(containers, MAX_CONTAINERS, "the number of lists and objects")
        within_limit(data.count(b","), MAX_VALUES, "the number of values")
        try:
            document = json.loads(data, object_pairs_hook=_without_repeats, parse_float=_no_float)
        except RecursionError as error:
            raise MalformedCertificate("the JSON is nested too deeply") from error
        except MalformedCertificate:
            raise
        except ValueError as error:
            raise MalformedCertificate(f"damaged or cut-off JSON: {error}") from error
        if not isinstance(document, dict):
            raise MalformedCertificate(f"a certificate is a JSON object, not {shown(document)}")
        return cls(document)

    def to_bytes(self) -> bytes:
        return (_layout(self.document, "") + "\n").encode()

    def __repr__(self) -> str:
        claims = self.document.get("claims")
        return f"Certificate({len(claims) if isinstance(claims, list) else 0} claims)"


def _unpacked(packed: bytes) -> bytes:
    most = min(max(MAX_COMPRESSION * len(packed), _ALLOWANCE), MAX_BYTES)
    try:
        data = gzip.GzipFile(fileobj=io.BytesIO(packed)).read(most + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise MalformedCertificate(f"damaged or cut-off gzip data: {error}") from error
    if len(data) > most:
        raise MalformedCertificate(
            f"it unpacks to more than {most >> 20} MiB, the limit for gzip data of its size"
        )
    return data


def _without_repeats(pairs: list[tuple[str, Any]]) -> Json:
    fields: Json = {}
    for key, value in pairs:
        if key in fields:
            raise MalformedCertificate(f"the key {shown(key)} is repeated")
        fields[key] = value
    return fields


def _no_float(text: str) -> int:
    raise MalformedCertificate(f"{shown(text)} is not an integer, as all of a certificate's are")


def _layout(value: Any, indent: str) -> str:
    """JSON for people: one line for whatever fits, and for each plane or proof step."""
    inner = indent + "  "
    if isinstance(value, dict):
        lines = [f"{json.dumps(key)}: {_layout(entry, inner)}" for key, entry in value.items()]
        opening, closing = "{}"
    elif isinstance(value, list) and value and isinstance(value[0], list | dict):
        lines = [
            _layout(entry, inner)
            if isinstance(entry, dict)
            else json.dumps(entry, separators=(",", ":"))
            for entry in value
        ]
        opening, closing = "[]"
    else:
        return json.dumps(value)
    if len(indent) + sum(len(line) + 2 for line in lines) <= _LINE_LENGTH:
        return opening + ", ".join(lines) + closing
    return f"{opening}\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}{closing}"
