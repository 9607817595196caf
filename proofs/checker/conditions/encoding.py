"""The CNF of conditions: if any real planes meet them, it has a model.

Its variables are the signs of the listed `forms`, for each plane. Those are free, but for the
linear relations and the symmetries that the evidence names, each of which is verified here.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from operator import mul

from cubecut.proofs.checker.cnf.formula import MAX_CLAUSES, Formula
from cubecut.proofs.checker.cnf.refutation import read_keys, refutes
from cubecut.proofs.checker.conditions.conditions import Atom, Conditions, Count, Form, normalised
from cubecut.proofs.checker.conditions.symmetry import Relabelling
from cubecut.proofs.checker.fields import (
    Json,
    MalformedCertificate,
    Rejected,
    array,
    integer,
    integers,
    record,
    within_limit,
)

MAX_FORMS, MAX_SIGNS, MAX_SYMMETRIES = 100_000, 500_000, 1000
SIDES, ZEROS, ALL_SIGNS = "sides", "zeros", "signs"
_ORDERED_BY = {SIDES: (">",), ZEROS: ("==",), ALL_SIGNS: (">", "<")}
Relation = Sequence[tuple[int, int]]
"""Places among the forms, with factors under which those forms add up to 0."""


def mode_of(atoms: Iterable[Atom]) -> str:
    """What the variables tell apart.

    Strict inequalities survive a small move of the planes, so if there are only such, no form need
    be 0. Where only zeros matter, the signs are forgotten.
    """
    relations = {atom.relation for atom in atoms}
    if relations <= {">", "<", "!="}:
        return SIDES
    return ZEROS if relations <= {"==", "!="} else ALL_SIGNS


class SignEncoding(Formula):
    """`literals[p][i][relation]` says that the form at place i of plane p stands so to 0."""

    def __init__(self, c: Conditions, forms: list[Form], heartbeat: Callable[[], None]) -> None:
        super().__init__(heartbeat)
        within_limit(len(forms), MAX_FORMS, "the number of forms")
        within_limit(c.k * len(forms), MAX_SIGNS, "the number of planes times forms")
        self.conditions, self.forms, self.used = c, forms, c.used()
        self.places = {form: place for place, form in enumerate(forms)}
        if len(self.places) < len(forms) or not all(map(_is_normalised, forms)):
            raise MalformedCertificate("the forms must be normalised, and differ")
        self.mode = mode_of(c.atoms())
        self._true = self._variable()
        self.clauses.append([self._true])
        self.literals = [[self._sign() for _ in forms] for _ in range(c.k)]
        key = _ORDERED_BY[self.mode][0]
        self.units = [[abs(sign[key]) for sign in plane] for plane in self.literals]
        self.of_node: dict[int, int] = {}
        for number in self.used:
            heartbeat()
            node = c.nodes[number]
            self.of_node[number] = self._atom(node) if isinstance(node, Atom) else self._count(node)
        self.clauses.append([self.of_node[c.root]])

    def break_symmetry(self, symmetry: Relabelling, length: int) -> None:
        """Of all solutions, one has the greatest signs, read plane by plane and form by form.

        No image of that one is greater, so neither are the first `length` signs that it moves.
        """
        if not symmetry.keeps(self.conditions, self.used):
            raise Rejected("a symmetry does not map the conditions to themselves")
        pairs = list(islice(self._moved(symmetry), length))
        self._sort([own for own, _ in pairs], [image for _, image in pairs])
        self._require_modest()

    def relate(self, relation: Relation) -> None:
        """Terms that add up to 0 cannot be of one sign, and no single one can differ from 0."""
        places, factors = [place for place, _ in relation], [factor for _, factor in relation]
        if len(set(places)) < len(places) or not relation or 0 in factors:
            raise MalformedCertificate("a relation needs different forms, and factors other than 0")
        within_limit(len(relation), self.conditions.size + 1, "the length of a relation")
        columns = zip(*(self.forms[place] for place in places), strict=True)
        if any(sum(map(mul, factors, column)) for column in columns):
            raise Rejected("a relation's forms do not add up to 0")
        for plane in self.literals:
            if self.mode == ZEROS:
                nonzero = [plane[place]["!="] for place in places]
                self._needs_another(nonzero, nonzero)
                continue
            up = [plane[place][">" if factor > 0 else "<"] for place, factor in relation]
            down = [plane[place]["<" if factor > 0 else ">"] for place, factor in relation]
            if self.mode == SIDES:
                self.clauses += up, down
            else:
                self._needs_another(up, down)
                self._needs_another(down, up)
        self._require_modest()

    def _needs_another(self, given: list[int], others: list[int]) -> None:
        """Each of the `given` implies one of the `others`, at another place."""
        for i, own in enumerate(given):
            self.clauses.append(clause := others.copy())
            clause[i] = -own

    def _sign(self) -> dict[str, int]:
        first = self._variable()
        if self.mode == SIDES:
            return {">": first, "<": -first, "!=": self._true}
        if self.mode == ZEROS:
            return {"==": first, "!=": -first}
        above, below, zero = first, self._variable(), self._variable()
        self.clauses += [above, below, zero], [-above, -below], [-above, -zero], [-below, -zero]
        return {">": above, "<": below, "==": zero, "<=": -above, ">=": -below, "!=": -zero}

    def _atom(self, atom: Atom) -> int:
        if atom.form not in self.places:
            raise Rejected(f"the form {list(atom.form)} of the conditions is not listed")
        return self.literals[atom.plane][self.places[atom.form]][atom.relation]

    def _count(self, count: Count) -> int:
        """A literal that implies the count. It need not follow from it."""
        parts = [self.of_node[part] for part in count.parts]
        if count.least in (1, len(parts)):
            whole = self._variable()
            if count.least == 1:
                self.clauses.append([-whole, *parts])
            else:
                self.clauses += ([-whole, part] for part in parts)
            return whole
        # After each part, `reached[j]` implies that at least j of the parts so far hold.
        reached = [self._true] + [-self._true] * count.least
        for part in parts:
            before, reached = reached, [self._true]
            for j in range(1, count.least + 1):
                reached.append(now := self._variable())
                self.clauses += [-now, before[j], part], [-now, before[j - 1]]
            self._require_modest()
        return reached[-1]

    def _moved(self, symmetry: Relabelling) -> Iterable[tuple[int, int]]:
        """Each sign's literal beside that of its image, up to the first image without one."""
        for plane in range(self.conditions.k):
            for form in self.forms:
                for relation in _ORDERED_BY[self.mode]:
                    atom = Atom(plane, form, relation)
                    image = symmetry.of_atom(atom)
                    if image.form not in self.places:
                        return
                    if image != atom:
                        yield self._atom(atom), self._atom(image)

    def _require_modest(self) -> None:
        self._heartbeat()
        within_limit(len(self.clauses), MAX_CLAUSES, "the number of clauses")


def _is_normalised(form: Form) -> bool:
    return any(form) and normalised(form)[1] == 1


def formula(c: Conditions, evidence: Json, heartbeat: Callable[[], None]) -> SignEncoding:
    """The CNF that evidence of the kind `relations` refutes."""
    read_keys(evidence, "forms", "symmetries", "relations")
    listed = array(evidence.get("forms", []), "forms")
    forms = [tuple(integers(form, "a form", c.size)) for form in listed]
    encoding = SignEncoding(c, forms, heartbeat)
    symmetries = array(evidence.get("symmetries", []), "symmetries")
    within_limit(len(symmetries), MAX_SYMMETRIES, "the number of symmetries")
    for fields in symmetries:
        record(fields, "a symmetry", ["planes", "coefficients", "length"])
        length = integer(fields["length"], "a symmetry's length", 0, MAX_CLAUSES)
        encoding.break_symmetry(Relabelling.read(fields, c), length)
    for terms in array(evidence.get("relations", []), "relations"):
        pairs = [integers(term, "a term", 2) for term in array(terms, "a relation")]
        last = len(forms) - 1
        encoding.relate([(integer(i, "a form's place", 0, last), factor) for i, factor in pairs])
    return encoding


def refuted(c: Conditions, evidence: Json, heartbeat: Callable[[], None]) -> None:
    refutes(formula(c, evidence, heartbeat), evidence, heartbeat)
