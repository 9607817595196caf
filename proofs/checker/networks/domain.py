"""The inputs that count: the corners that meet some linear conditions, or listed ones."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from cubecut.proofs.checker.arithmetic.integers import Array, Flags, Integers
from cubecut.proofs.checker.fields import (
    MalformedCertificate,
    array,
    digest,
    integer,
    record,
    shown,
    tag,
    within_limit,
)
from cubecut.proofs.checker.networks.network import read_matrix
from cubecut.proofs.checker.networks.variables import Variable

MAX_CONDITIONS, MAX_POINTS, MAX_ENTRIES = 256, 1 << 22, 1 << 28
MAX_COEFFICIENT = 1 << 40
"""With at most 2^12 inputs, a form's sums stay within 2^52, so int64 holds them."""
_MAX_VISITS = 1 << 40
_ENTRIES_AT_ONCE = 1 << 22
_MOST_TERMS_NAMED = 64


@dataclass(frozen=True, eq=False)
class Domain:
    """With the inputs as 0/1, each row of `forms` gives a sum from its `least` to its `most`.

    If it has `rows`, only those count. Corners and faces are rows of -1, +1 and 0, as everywhere.
    """

    forms: Array
    least: Array
    most: Array
    heartbeat: Callable[[], None]
    rows: Array | None = None
    phrases: list[str] = field(default_factory=list)
    variables: list[Variable] = field(default_factory=list)
    is_paired: bool = False
    """Its corners are two inputs side by side. The names of the second one have a prime."""

    @classmethod
    def cube(cls, n: int, heartbeat: Callable[[], None]) -> "Domain":
        no_ends = np.zeros(0, np.int64)
        return cls(np.zeros((0, n), np.int64), no_ends, no_ends, heartbeat)

    @classmethod
    def read(cls, value: object, n: int, heartbeat: Callable[[], None]) -> "Domain":
        """`corners` are all of it, or else an example, so that it is not empty."""
        fields = record(value, "the domain", ["variables", "conditions", "corners", "is_listed"])
        domain = cls.cube(n, heartbeat)
        for entry in array(fields["variables"], "variables"):
            domain = domain._with_variable(entry)
        for entry in array(fields["conditions"], "conditions"):
            record(entry, "a condition", ["w", "least", "most"])
            form = read_form(entry["w"], n)
            least, most = (integer(entry[key], key) for key in ("least", "most"))
            domain = domain.within(form, least, most)._saying(_in_words(form, least, most))
        texts = array(fields["corners"], "corners")
        integer(len(texts), "the number of corners", 1, min(MAX_POINTS, MAX_ENTRIES // n))
        corners = np.array([read_bits(text, n, "a corner") for text in texts]) * np.int8(2) - 1
        if not domain.contains(corners).all():
            raise MalformedCertificate("a corner of the domain does not meet its conditions")
        if fields["is_listed"] is False:
            return domain
        if fields["is_listed"] is not True or texts != sorted(set(texts)):
            raise MalformedCertificate("is_listed must be false, or true with rising corners")
        phrase = f"the input is one of {len(texts)} listed (SHA-256 {digest(texts)})"
        return replace(domain, rows=corners)._saying(phrase)

    def _with_variable(self, entry: object) -> "Domain":
        fields = record(entry, "a variable", ["name", "kind", "size"])
        name, kind = fields["name"], tag(fields, "a variable", "kind", ["token", "bits"])
        if not (isinstance(name, str) and re.fullmatch(r"[^\W\d]\w{0,39}", name)):
            raise MalformedCertificate(f"a variable's name must be one word, not {shown(name)}")
        first = self.variables[-1].end if self.variables else 0
        end = first + integer(fields["size"], "the size of a variable", 1, self.n - first)
        variables = [*self.variables, Variable(name, kind == "token", first, end)]
        domain = replace(self, variables=variables)
        if kind == "bits":
            return domain._saying(f"x{first + 1}..x{end} are the bits of {name}")
        own = np.isin(np.arange(self.n), range(first, end)).astype(np.int64)
        return domain.within(own, 1, 1)._saying(f"x{first + 1}..x{end} are {name}, one-hot")

    def paired(self) -> "Domain":
        """Every two of its inputs."""
        if self.rows is not None:
            raise MalformedCertificate("pairs need a domain that is not listed")
        n, nothing = self.n, np.zeros_like(self.forms)
        within_limit(2 * len(self.forms), MAX_CONDITIONS, "the number of conditions on pairs")
        primed = [
            Variable(f"{each.name}'", each.is_token, each.first + n, each.end + n)
            for each in self.variables
        ]
        return replace(
            self,
            forms=np.block([[self.forms, nothing], [nothing, self.forms]]),
            least=np.tile(self.least, 2),
            most=np.tile(self.most, 2),
            variables=[*self.variables, *primed],
            is_paired=True,
        )

    def _saying(self, phrase: str) -> "Domain":
        return replace(self, phrases=[*self.phrases, phrase])

    @property
    def n(self) -> int:
        return int(self.forms.shape[1])

    @property
    def whole(self) -> Array:
        return np.zeros(self.n, np.int8)

    @property
    def is_cube(self) -> bool:
        return self.rows is None and not len(self.forms)

    def within(self, form: Array, least: int | None, most: int | None) -> "Domain":
        """With one more condition. An end that is None, or out of reach, does not bind."""
        lowest, highest = int(form.clip(max=0).sum()), int(form.clip(min=0).sum())
        is_same = (self.forms == form).all(axis=1)
        starts = [lowest, lowest if least is None else least, *self.least[is_same].tolist()]
        ends = [highest, highest if most is None else most, *self.most[is_same].tolist()]
        within_limit(len(self.forms) + 1, MAX_CONDITIONS, "the number of conditions")
        return replace(
            self,
            forms=np.vstack([self.forms[~is_same], form]),
            least=np.append(self.least[~is_same], min(max(starts), highest + 1)),
            most=np.append(self.most[~is_same], max(min(ends), lowest - 1)),
        )

    def sums_on(self, faces: Array) -> tuple[Array, Array]:
        """The least and the largest value of each form on each face."""
        forms, is_free = self.forms.T, Integers.of(faces == 0)
        fixed = Integers.of(faces > 0) @ Integers.of(forms)
        low, high = (is_free @ Integers.of(part) for part in (forms.clip(max=0), forms.clip(min=0)))
        return (fixed + low).array, (fixed + high).array

    def may_meet(self, faces: Array) -> Flags:
        """False only for a face in which some condition fails at every corner."""
        if not len(self.forms):
            return np.ones(len(faces), bool)
        low, high = self.sums_on(faces)
        return np.asarray((np.maximum(low, self.least) <= np.minimum(high, self.most)).all(axis=1))

    def contains(self, corners: Array) -> Flags:
        if self.rows is None:
            return self.may_meet(corners)
        is_row = (self.rows[self.places(corners)] == corners).all(axis=1)
        return np.asarray(is_row & self.may_meet(corners))

    def corners(self, face: Array) -> Iterator[Array]:
        """All of its corners in that face, in parts."""
        most = max(_ENTRIES_AT_ONCE // 8 // self.n, 1)
        if self.is_cube:
            yield from _all_corners(face, most)
        elif self.rows is None:
            yield from self._searched(face, 8 * most)
        else:
            for first in range(0, len(self.rows), most):
                rows = self.rows[first : first + most]
                yield rows[((rows == face) | (face == 0)).all(axis=1) & self.may_meet(rows)]

    def _searched(self, face: Array, most: int) -> Iterator[Array]:
        """Make one choice after another, and drop each part that can no longer meet a condition."""
        choices = self.choices(face)
        if not all(len(options) for _, options in choices):
            return
        gains, lows, highs = self.gains(choices)
        nothing = np.zeros(len(self.forms), np.int64)
        waiting, visits = [(0, face[None].copy(), nothing[None])], 0
        while waiting:
            self.heartbeat()
            depth, faces, sums = waiting.pop()
            visits += faces.size
            within_limit(visits, _MAX_VISITS, "the work of listing the domain")
            if depth == len(choices):
                yield faces  # after the last choice, `low` and `high` were its sums
                continue
            places, options = choices[depth]
            sums = (gains[depth][:, None] + sums).reshape(len(options) * len(faces), -1)
            low, high = sums + lows[depth + 1], sums + highs[depth + 1]
            kept = np.flatnonzero(((low <= self.most) & (high >= self.least)).all(axis=1))
            next_options = len(gains[depth + 1]) if depth + 1 < len(gains) else 1
            size = max(2 * most // max(next_options, 2), 1)
            for part in (kept[first : first + size] for first in range(0, len(kept), size)):
                parts = faces[part % len(faces)]
                parts[:, places] = options[part // len(faces)]
                waiting.append((depth + 1, parts, sums[part]))

    def gains(self, choices: list[tuple[Array, Array]]) -> tuple[list[Array], Array, Array]:
        """What each option adds to each form, and the least and most of all choices from one on."""
        gains = [(options > 0) @ self.forms[:, places].T for places, options in choices]
        nothing = np.zeros(len(self.forms), np.int64)
        lows = np.cumsum([nothing, *(gain.min(axis=0) for gain in gains[::-1])], axis=0)[::-1]
        highs = np.cumsum([nothing, *(gain.max(axis=0) for gain in gains[::-1])], axis=0)[::-1]
        return gains, lows, highs

    def choices(self, face: Array) -> list[tuple[Array, Array]]:
        """Each input is in one group: its places, and a row for each way to set them in the face.

        A form of 0s and 1s whose sum must be 1, as a token's, gives a group with one true input.
        """
        groups, is_left = [], np.ones(self.n, bool)
        for form in self.forms[(self.least == 1) & (self.most == 1)]:
            places = np.flatnonzero(form)
            if (form[places] == 1).all() and is_left[places].all():
                groups.append((places, 2 * np.eye(len(places), dtype=np.int8) - 1))
                is_left[places] = False
        either = np.array([[-1], [1]], np.int8)
        groups += [(places, either) for places in np.argwhere(is_left)]
        return [
            (places, options[((options == face[places]) | (face[places] == 0)).all(axis=1)])
            for places, options in groups
        ]

    @cached_property
    def points(self) -> Array:
        """All of its corners, by rising number."""
        if self.rows is not None:
            return self.rows
        parts, count = [np.zeros((0, self.n), np.int8)], 0
        for part in self.corners(self.whole):
            count += len(part)
            within_limit(count, min(MAX_POINTS, MAX_ENTRIES // self.n), "the size of the domain")
            parts.append(part)
        corners = np.vstack(parts)
        return corners[np.argsort(keys_of(corners))]

    @cached_property
    def _keys(self) -> Array:
        return keys_of(self.points)

    def places(self, corners: Array) -> Array:
        """Where they stand among the `points`, if they are any."""
        return np.searchsorted(self._keys, keys_of(corners)).clip(max=len(self._keys) - 1)

    def __str__(self) -> str:
        lead = "each from" if self.is_paired else "on"
        return f"{lead} the domain where {', and '.join(self.phrases) or 'nothing is ruled out'}"


def keys_of(corners: Array) -> Array:
    """Strings of bytes, in the order of the corners' numbers."""
    packed = np.packbits(corners[:, ::-1] > 0, axis=1)
    return np.ascontiguousarray(packed).view(f"V{packed.shape[1]}")[:, 0]


def read_form(value: object, n: int) -> Array:
    form = read_matrix([value], "w", n)
    within_limit(form.bound, MAX_COEFFICIENT, "a weight of a condition")
    return np.asarray(form.array[0])


def read_bits(text: Any, count: int, name: str) -> Array:
    """From hexadecimal digits, lowest bit first."""
    digits = -(-count // 4)
    is_sound = (
        isinstance(text, str) and re.fullmatch("0x[0-9a-f]+", text) and len(text) == digits + 2
    )
    if not is_sound or int(text, 16) >> count:
        raise MalformedCertificate(f"{name} must be {count} bits, as 0x and {digits} digits")
    return bits_of(int(text, 16), count)


def bits_of(number: int, count: int) -> Array:
    packed = np.frombuffer(number.to_bytes(count // 8 + 1, "little"), np.uint8)
    return np.unpackbits(packed, count=count, bitorder="little").view(np.int8)


def _all_corners(face: Array, most: int) -> Iterator[Array]:
    def signs(numbers: Array, count: int) -> Array:
        return np.asarray((numbers[:, None] >> np.arange(count) & 1) * 2 - 1)

    inner, outer = np.split(np.flatnonzero(face == 0), [most.bit_length() - 1])
    first = np.tile(face, (1 << len(inner), 1))
    first[:, inner] = signs(np.arange(len(first)), len(inner))
    for number in range(1 << len(outer)):
        part = first.copy()
        part[:, outer] = signs(np.array([number]), len(outer))
        yield part


def _in_words(form: Array, least: int, most: int) -> str:
    used = np.flatnonzero(form).tolist()
    terms = [f"{form[j]} x{j + 1}".removeprefix("1 ") for j in used[:_MOST_TERMS_NAMED]]
    text = " + ".join(terms).replace("+ -", "- ").replace("- 1 ", "- ") or "0"
    if (form == 1).all():
        text = "the number of true inputs"
    elif len(used) > _MOST_TERMS_NAMED:
        text += f" + .. (SHA-256 {digest(form.tolist())}), with true as 1 and false as 0,"
    else:
        text += ", with true as 1 and false as 0,"
    return f"{text} is {least}" if least == most else f"{text} is from {least} to {most}"
