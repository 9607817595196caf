"""Conditions on k unknown planes: signs of linear forms, joined by "at least m of these".

Equal conditions share one number, and every condition comes after its parts.
"""

from collections.abc import Iterable, Sequence
from math import gcd
from operator import mul
from typing import NamedTuple

from cubecut.proofs.checker.fields import within_limit

MAX_PLANES, MAX_PARTS = 32, 1_000_000
MAX_COPIED_PARTS = 10 * MAX_PARTS
Form = tuple[int, ...]
"""The coefficients of one plane's w1, .., wn and b."""
SIGNS = {">": {1}, "<": {-1}, "==": {0}, ">=": {0, 1}, "<=": {0, -1}, "!=": {1, -1}}
MIRRORED = {">": "<", "<": ">", "==": "==", ">=": "<=", "<=": ">=", "!=": "!="}
TRUE, FALSE = 0, 1


class Atom(NamedTuple):
    """A form of one plane, counted from 0, stands in this relation to 0."""

    plane: int
    form: Form
    relation: str


class Count(NamedTuple):
    """At `least` so many of the conditions with these numbers hold."""

    least: int
    parts: tuple[int, ...]


def normalised(form: Sequence[int]) -> tuple[Form, int]:
    """A form other than 0 as a multiple of one without a common factor that begins positive."""
    factor = gcd(*form) if next(filter(None, form)) > 0 else -gcd(*form)
    return tuple(entry // factor for entry in form), factor


def sign_at(form: Form, coefficients: Sequence[int]) -> int:
    value: int = sum(map(mul, form, coefficients))
    return (value > 0) - (value < 0)


class Conditions:
    """Each of the `k` planes has `size` coefficients. They must meet the condition `root`."""

    def __init__(self, k: int, size: int, *, through_origin: bool = False) -> None:
        within_limit(k, MAX_PLANES, "the number of planes")
        self.k, self.size, self.through_origin = k, size, through_origin
        self.nodes: list[Atom | Count] = [Count(0, ()), Count(1, ())]
        self.numbers = {node: number for number, node in enumerate(self.nodes)}
        self.root = TRUE
        self._parts = self._copied_parts = 0
        self._normal: dict[Form, tuple[Form, int]] = {}

    def atom(self, plane: int, form: Form, relation: str) -> int:
        if self.through_origin:
            form = (*form[:-1], 0)
        if not any(form):
            return TRUE if 0 in SIGNS[relation] else FALSE
        if form not in self._normal:
            self._normal[form] = normalised(form)
        normal, factor = self._normal[form]
        return self._numbered(Atom(plane, normal, relation if factor > 0 else MIRRORED[relation]))

    def weights(self, plane: int, relation: str) -> list[int]:
        """For each weight of the plane, that it stands in this relation to 0."""
        units = (tuple(int(i == j) for i in range(self.size)) for j in range(self.size - 1))
        return [self.atom(plane, unit, relation) for unit in units]

    def at_least(self, least: int, parts: Iterable[int]) -> int:
        given = list(parts)
        least -= given.count(TRUE)
        kept = [part for part in given if part not in (TRUE, FALSE)]
        if not 0 < least <= len(kept):
            return TRUE if least <= 0 else FALSE
        if least == len(kept):
            kept = self._flattened(kept, is_and=True)
            least = len(kept)
        elif least == 1:
            kept = self._flattened(kept, is_and=False)
        return kept[0] if len(kept) == 1 else self._numbered(Count(least, tuple(sorted(kept))))

    def every(self, parts: Iterable[int]) -> int:
        given = list(parts)
        return self.at_least(len(given), given)

    def some(self, parts: Iterable[int]) -> int:
        return self.at_least(1, parts)

    def require(self, parts: Iterable[int]) -> None:
        self.root = self.every([self.root, *parts])

    def used(self) -> list[int]:
        """The numbers of the root and of all below it, rising."""
        found = {self.root}
        for number in range(self.root, -1, -1):
            node = self.nodes[number]
            if number in found and isinstance(node, Count):
                found.update(node.parts)
        return sorted(found)

    def atoms(self) -> list[Atom]:
        nodes = (self.nodes[number] for number in self.used())
        return [node for node in nodes if isinstance(node, Atom)]

    def truth_values(self, planes: Sequence[Sequence[int]]) -> list[bool]:
        """Of all conditions, by their numbers. Each plane is given by its coefficients."""
        holds: list[bool] = []
        for node in self.nodes:
            if isinstance(node, Atom):
                holds.append(sign_at(node.form, planes[node.plane]) in SIGNS[node.relation])
            else:
                holds.append(sum(holds[part] for part in node.parts) >= node.least)
        return holds

    def are_met_by(self, planes: Sequence[Sequence[int]]) -> bool:
        return self.truth_values(planes)[self.root]

    def _flattened(self, parts: list[int], *, is_and: bool) -> list[int]:
        """The parts of an AND take the place of that AND inside another, and so for OR."""
        flat: set[int] = set()
        for part in set(parts):
            node = self.nodes[part]
            if isinstance(node, Count) and node.least == (len(node.parts) if is_and else 1):
                self._copied_parts += len(node.parts)
                within_limit(self._copied_parts, MAX_COPIED_PARTS, "the work of joining conditions")
                flat.update(node.parts)
            else:
                flat.add(part)
        return list(flat)

    def _numbered(self, node: Atom | Count) -> int:
        if node not in self.numbers:
            self._parts += len(node.parts) if isinstance(node, Count) else 1
            within_limit(self._parts, MAX_PARTS, "the size of the conditions")
            self.numbers[node] = len(self.nodes)
            self.nodes.append(node)
        return self.numbers[node]
