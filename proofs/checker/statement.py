"""What a claim is about: a function, and a restriction on the planes."""

import hashlib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from cubecut.proofs.checker import cube
from cubecut.proofs.checker.fields import (
    Json,
    MalformedCertificate,
    Rejected,
    integer,
    record,
    shown,
    within_limit,
)

MAX_PARITY_INPUTS = 512
RESTRICTIONS = ("max_weight", "through_origin", "nonnegative")


@dataclass(frozen=True)
class Function:
    """The corners with target 1 and with target 0. None stands for parity, of any size."""

    n: int
    sides: tuple[int, int] | None

    @classmethod
    def read(cls, value: object) -> "Function":
        fields = record(value, "the function", ["n", "table"], ["specified"])
        n = integer(fields["n"], "n", 1, MAX_PARITY_INPUTS)
        if fields["table"] == "parity" and "specified" not in fields:
            return cls(n, None)
        specified = cube.all_corners(n)
        table = _corner_set(fields["table"], n, "table")
        if "specified" in fields:
            specified = _corner_set(fields["specified"], n, "specified")
        if table & ~specified:
            raise MalformedCertificate("the table has a 1 at a corner that is not specified")
        return cls(n, (table, specified ^ table))

    @cached_property
    def ones(self) -> int:
        if self.sides:
            return self.sides[0]
        odd = 0
        for upper in cube.upper_faces(self.n):
            odd ^= upper ^ cube.all_corners(self.n)
        return odd

    @cached_property
    def zeros(self) -> int:
        return self.sides[1] if self.sides else cube.all_corners(self.n) ^ self.ones

    @cached_property
    def required(self) -> int:
        return cube.edges_between(self.n, self.ones, self.zeros)

    @property
    def edge_count(self) -> int:
        return self.n << (self.n - 1)

    @property
    def required_count(self) -> int:
        return self.required.bit_count() if self.sides else self.edge_count

    @property
    def specified_count(self) -> int:
        return (self.ones | self.zeros).bit_count() if self.sides else 1 << self.n

    def __str__(self) -> str:
        if not self.sides:
            return f"{self.n}-bit parity ({self._parity_text})"
        text = f"the {self.n}-input function {self._table_text(self.ones)}"
        if self.specified_count < 1 << self.n:
            return f"{text}, specified at the corners {self._table_text(self.ones | self.zeros)}"
        if self.required_count == self.edge_count:
            text += f" (a parity: {self._parity_text})"
        return text

    @property
    def _parity_text(self) -> str:
        """There are two parities, so a sentence says which."""
        is_one_at_none = self.ones & 1 if self.sides else self.n % 2
        return f"1 where an {'even' if is_one_at_none else 'odd'} number of its inputs are true"

    def _table_text(self, corners: int) -> str:
        text = f"0x{corners:0{_hex_digits(self.n)}x}"
        if self.n <= 8:
            return text
        return f"{text[:10]}... (SHA-256 {hashlib.sha256(text.encode()).hexdigest()})"


def _hex_digits(n: int) -> int:
    return max(1, (1 << n) // 4)


def _corner_set(value: object, n: int, name: str) -> int:
    digits = _hex_digits(n)
    if not isinstance(value, str) or not re.fullmatch(f"0x[0-9a-f]{{{digits}}}", value):
        raise MalformedCertificate(
            f"for {n} inputs, '{name}' must be 0x and {digits} hex digits, not {shown(value)}"
        )
    corners = int(value, 16)
    within_limit(corners.bit_length(), 1 << n, f"the number of bits in '{name}'")
    return corners


@dataclass(frozen=True, kw_only=True)
class Restriction:
    """Which planes count. `max_weight` asks for integer weights, and leaves the bias free."""

    max_weight: int | None = None
    through_origin: bool = False
    nonnegative: bool = False

    @classmethod
    def read(cls, value: object) -> "Restriction":
        fields = record(value, "the restriction", [], RESTRICTIONS)
        for key, entry in fields.items():
            if key == "max_weight":
                integer(entry, key, 1)
            elif entry is not True:
                raise MalformedCertificate(f"{key} must be true or absent, not {shown(entry)}")
        return cls(**fields)

    def to_json(self) -> Json:
        return {key: value for key, value in vars(self).items() if value}

    def without(self, *keys: str) -> "Restriction":
        return Restriction(**{key: on for key, on in self.to_json().items() if key not in keys})

    def allows(self, w: Sequence[int], b: int) -> bool:
        """Whether the plane with these integer weights counts."""
        return (
            (self.max_weight is None or all(abs(weight) <= self.max_weight for weight in w))
            and (not self.through_origin or b == 0)
            and (not self.nonnegative or all(weight >= 0 for weight in w))
        )

    def __bool__(self) -> bool:
        return bool(self.to_json())

    def __str__(self) -> str:
        phrases = {
            "through_origin": "through the origin (the centre of the cube {-1,+1}^n)",
            "nonnegative": "with nonnegative weights",
            "max_weight": f"with integer weights of size at most {self.max_weight}",
        }
        chosen = [phrase for key, phrase in phrases.items() if key in self.to_json()]
        if self.max_weight and not self.through_origin:
            chosen.append("with any bias")
        return "planes " + ", ".join(chosen) if chosen else "all planes"


@dataclass(frozen=True)
class Problem:
    """What evidence is checked against. Long loops call `heartbeat`, which may raise to stop."""

    function: Function
    restriction: Restriction
    heartbeat: Callable[[], None]

    def require_allowed(self, planes: Sequence[cube.Plane]) -> None:
        for number, plane in enumerate(planes, 1):
            if not self.restriction.allows(*plane):
                raise Rejected(f"plane {number} is not one of the {self.restriction}")
