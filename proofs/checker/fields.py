"""Strict reading of JSON values, and the two ways in which a certificate can fail."""

import hashlib
import json
from collections.abc import Collection
from typing import Any

Json = dict[str, Any]
MAX_INTEGER_BITS = 4096


class MalformedCertificate(ValueError):
    """The data is not a certificate, or is past a stated limit."""


class Rejected(Exception):
    """Well-formed evidence that does not prove its claim."""


def shown(value: object) -> str:
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "an object"
    text = ascii(value)
    return text if len(text) <= 40 else text[:37] + "..."


def integer(value: object, name: str, least: int | None = None, most: int | None = None) -> int:
    if type(value) is not int:  # isinstance would let True through
        raise MalformedCertificate(f"{name} must be an integer, not {shown(value)}")
    within_limit(value.bit_length(), MAX_INTEGER_BITS, f"the number of bits in {name}")
    if least is not None and value < least:
        raise MalformedCertificate(f"{name} must be at least {least}, not {shown(value)}")
    if most is not None and value > most:
        raise MalformedCertificate(f"{name} must be at most {most}, not {shown(value)}")
    return value


def array(value: object, name: str, length: int | None = None) -> list[Any]:
    if not isinstance(value, list):
        raise MalformedCertificate(f"{name} must be a list, not {shown(value)}")
    if length is not None and len(value) != length:
        raise MalformedCertificate(f"{name} must have {length} entries, not {len(value)}")
    return value


def integers(value: object, name: str, length: int | None = None) -> list[int]:
    described = f"an entry of {name}"
    return [integer(entry, described) for entry in array(value, name, length)]


def record(value: object, name: str, keys: Collection[str], optional: Collection[str] = ()) -> Json:
    """An object with all of `keys`, and beyond them only `optional` ones."""
    if not isinstance(value, dict):
        raise MalformedCertificate(f"{name} must be an object, not {shown(value)}")
    for key in keys:
        if key not in value:
            raise MalformedCertificate(f"{name} lacks the key '{key}'")
    for key in value:
        if key not in keys and key not in optional:
            raise MalformedCertificate(f"{name} has the unknown key {shown(key)}")
    return value


def tag(value: object, name: str, key: str, choices: Collection[str]) -> str:
    """The entry of an object that says which of several shapes it has."""
    if not isinstance(value, dict) or key not in value:
        raise MalformedCertificate(f"{name} must be an object with the key '{key}'")
    choice = value[key]
    if not isinstance(choice, str) or choice not in choices:
        raise MalformedCertificate(
            f"'{key}' of {name} must be one of {', '.join(choices)}, not {shown(choice)}"
        )
    return choice


def within_limit(amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise MalformedCertificate(f"{what} is {shown(amount)}, past the limit of {limit}")


def digest(value: object) -> str:
    """The SHA-256 by which a sentence names what is too long to spell out."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
