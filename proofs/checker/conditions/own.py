"""A user's own problem: its conditions stand in the certificate, for each k that it speaks of."""

from collections.abc import Iterator
from typing import Any

from cubecut.proofs.checker.conditions.conditions import (
    FALSE,
    MAX_PLANES,
    SIGNS,
    TRUE,
    Atom,
    Conditions,
    Count,
    Form,
)
from cubecut.proofs.checker.conditions.problems import PlaneProblem
from cubecut.proofs.checker.fields import (
    Json,
    MalformedCertificate,
    Rejected,
    array,
    digest,
    integer,
    integers,
    record,
    tag,
)
from cubecut.proofs.checker.statement import Restriction

MAX_INPUTS = 64
_LONGEST_PART = 400


class OwnProblem(PlaneProblem):
    first = 1

    def __init__(self, fields: Json, restriction: Restriction) -> None:
        super().__init__(fields, restriction)
        self.fields = record(fields, "the problem", ["name", "n", "conditions"])
        self.n = integer(fields["n"], "n", 1, MAX_INPUTS)

    @property
    def demand(self) -> str:
        return f"meet the stated conditions in {self.n} dimensions (SHA-256 {digest(self.fields)})"

    @property
    def quantity(self) -> str:
        return f"the fewest planes, from 1 on, that {self.demand}"

    def conditions(self, k: int) -> Conditions:
        return self._on_planes(k, self._stated)

    def in_full(self, k: int) -> list[str]:
        c = Conditions(k, self.n + 1)
        c.require(self._stated(c))
        return [f"With {k} {'plane' if k == 1 else 'planes'}:", *_lines(c)]

    def _stated(self, c: Conditions) -> Iterator[int]:
        """The last of the nodes is the whole condition."""
        numbers: list[int] = []
        for node in self._nodes(c.k):
            if isinstance(node, dict) and "at_least" in node:
                record(node, "a count", ["at_least", "of"])
                parts = array(node["of"], "a count's parts")
                earlier = [integer(part, "a part", 0, len(numbers) - 1) for part in parts]
                least = integer(node["at_least"], "at_least", 0)
                numbers.append(c.at_least(least, [numbers[i] for i in earlier]))
            else:
                relation = tag(record(node, "an atom", ["plane", "form", "is"]), "it", "is", SIGNS)
                plane = integer(node["plane"], "an atom's plane", 0, c.k - 1)
                form = tuple(integers(node["form"], "a form", c.size))
                numbers.append(c.atom(plane, form, relation))
        yield from numbers[-1:]

    def _nodes(self, k: int) -> list[Any]:
        found = []
        for entry in array(self.fields["conditions"], "conditions"):
            record(entry, "an entry of the conditions", ["k", "nodes"])
            if integer(entry["k"], "k", 1, MAX_PLANES) == k:
                found.append(array(entry["nodes"], "nodes"))
        if len(found) > 1:
            raise MalformedCertificate(f"the conditions for k = {k} stand twice")
        if not found:
            raise Rejected(f"the problem states no conditions for k = {k}")
        return found[0]


def _lines(c: Conditions) -> list[str]:
    """One for each part of the root. A long condition inside those gets a name, and a line.

    So no long text is written twice, however deep the conditions are or often they are used.
    """
    root = c.nodes[c.root]
    is_and = isinstance(root, Count) and root.least == len(root.parts) > 0
    outermost = root.parts if isinstance(root, Count) and is_and else (c.root,)
    used = [number for number in c.used() if not (is_and and number == c.root)]
    nodes = map(c.nodes.__getitem__, used)
    inner = {part for node in nodes if isinstance(node, Count) for part in node.parts}
    texts, definitions = {TRUE: "true", FALSE: "false"}, []
    for number in used:
        if number in texts:
            continue
        node = c.nodes[number]
        if isinstance(node, Atom):
            text = f"{_form_text(node.form, node.plane + 1)} {node.relation} 0"
        else:
            text = _count_text(node.least, [texts[part] for part in node.parts])
        if number in inner and len(text) > _LONGEST_PART:
            definitions.append(f"where c{number} is {text}")
            text = f"c{number}"
        texts[number] = text
    return [texts[part] for part in outermost] + definitions


def _count_text(least: int, parts: list[str]) -> str:
    if least in (1, len(parts)):
        return "(" + (" or " if least == 1 else " and ").join(parts) + ")"
    return f"at least {least} of ({'; '.join(parts)})"


def _form_text(form: Form, plane: int) -> str:
    names = [*(f"p{plane}.w{j}" for j in range(1, len(form))), f"p{plane}.b"]
    terms = (
        f"{'-' if factor < 0 else '+'} {'' if abs(factor) == 1 else f'{abs(factor)}*'}{name}"
        for factor, name in zip(form, names, strict=True)
        if factor
    )
    return " ".join(terms).removeprefix("+ ")
