"""A map of the unknowns, and the test that it takes the conditions to themselves."""

from dataclasses import dataclass, field

from cubecut.proofs.checker.conditions.conditions import (
    MIRRORED,
    Atom,
    Conditions,
    Count,
    Form,
    normalised,
)
from cubecut.proofs.checker.fields import Json, MalformedCertificate, integers


@dataclass(frozen=True)
class Relabelling:
    """Two signed permutations, counted from 1: of the planes, and of each plane's coefficients.

    Such a map is linear and has a finite order. So if it keeps the conditions, it permutes their
    solutions.
    """

    planes: tuple[int, ...]
    coefficients: tuple[int, ...]
    _images: dict[Form, tuple[Form, int]] = field(default_factory=dict, compare=False, repr=False)

    @classmethod
    def read(cls, fields: Json, c: Conditions) -> "Relabelling":
        planes = _signed_permutation(fields["planes"], "a symmetry's planes", c.k)
        coefficients = _signed_permutation(fields["coefficients"], "its coefficients", c.size)
        return cls(planes, coefficients)

    def of_form(self, form: Form) -> tuple[Form, int]:
        """Its image, as a normalised form and a factor of 1 or -1."""
        if form not in self._images:
            image = [form[j - 1] if j > 0 else -form[-j - 1] for j in self.coefficients]
            self._images[form] = normalised(image)
        return self._images[form]

    def of_atom(self, atom: Atom) -> Atom:
        form, factor = self.of_form(atom.form)
        plane = self.planes[atom.plane]
        relation = atom.relation if factor * plane > 0 else MIRRORED[atom.relation]
        return Atom(abs(plane) - 1, form, relation)

    def keeps(self, c: Conditions, used: list[int]) -> bool:
        """`used` is `c.used()`. Every one of them must have an image, and the root itself."""
        images: dict[int, int] = {}
        for number in used:
            node = c.nodes[number]
            if isinstance(node, Atom):
                image = c.numbers.get(self.of_atom(node))
            else:
                parts = sorted(map(images.__getitem__, node.parts))
                image = c.numbers.get(Count(node.least, tuple(parts)))
            if image is None:
                return False
            images[number] = image
        return images[c.root] == c.root


def _signed_permutation(value: object, name: str, length: int) -> tuple[int, ...]:
    entries = integers(value, name, length)
    if sorted(map(abs, entries)) != list(range(1, length + 1)):
        raise MalformedCertificate(f"{name} must hold 1 to {length} once each, with any signs")
    return tuple(entries)
