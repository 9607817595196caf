"""Unknown planes by SAT. Each model gives planes, or else a relation that the CNF then gains."""

from collections.abc import Generator

from cubecut.exact.conditions.realising import Coefficients, with_signs, with_zeros
from cubecut.exact.conditions.relations import Terms, first_relations, images_of, is_one_program
from cubecut.exact.conditions.symmetries import symmetries_of
from cubecut.exact.evidence.certify import Json
from cubecut.exact.sat.attempt import Effort, decide
from cubecut.exact.sat.outcomes import Abandoned, Model, Refuted
from cubecut.proofs import MalformedCertificate
from cubecut.proofs.checker.conditions.conditions import Atom, Conditions, Form
from cubecut.proofs.checker.conditions.encoding import ZEROS, SignEncoding
from cubecut.runtime.deadline import Deadline

_SIGNS_COMPARED = 100
_IMAGES_OF_A_RELATION = 30
Outcome = list[Coefficients] | Refuted | Abandoned


def by_clauses(c: Conditions, effort: Effort) -> Generator[None, None, Outcome]:
    try:
        question = _Question(c, effort.deadline)
        yield
        outcome = yield from decide(question.encoding, effort, question.refine)
    except MalformedCertificate:  # past the checker's limits
        return Abandoned()
    if isinstance(outcome, Refuted):
        return Refuted(question.evidence | outcome.evidence)
    return outcome if isinstance(outcome, Abandoned) else question.planes


class _Question:
    """The checker's own CNF, and the `evidence` from which the checker builds it again."""

    def __init__(self, c: Conditions, deadline: Deadline) -> None:
        self.conditions, self.deadline = c, deadline
        forms, relations = first_relations(c, deadline)
        self.encoding = SignEncoding(c, forms, deadline.poll)
        self.planes: list[Coefficients] = []
        self.evidence: Json = {
            "kind": "relations",
            "forms": list(map(list, forms)),
            "symmetries": [],
            "relations": [],
        }
        symmetries = [] if is_one_program(c) else symmetries_of(c, deadline)
        for symmetry in symmetries:
            self.encoding.break_symmetry(symmetry, _SIGNS_COMPARED)
            maps = {"planes": list(symmetry.planes), "coefficients": list(symmetry.coefficients)}
            self.evidence["symmetries"].append(maps | {"length": _SIGNS_COMPARED})
        unmoved = tuple(range(1, c.size + 1))
        self._of_inputs = [each for each in symmetries if each.coefficients != unmoved]
        self._known: set[frozenset[tuple[Form, int]]] = set()
        for relation in relations:
            self._relate(relation)

    def refine(self, model: Model) -> bool:
        """False if the model is one of real `planes`."""
        found = [self._realised(signs) for signs in self._needed_signs(model)]
        self.planes = [each for each in found if isinstance(each, list)]
        for relation in found:
            if isinstance(relation, tuple):
                for image in images_of(relation, self._of_inputs, _IMAGES_OF_A_RELATION):
                    self._relate(image)
        return len(self.planes) < len(found)

    def _relate(self, relation: Terms) -> None:
        if (key := frozenset(relation)) not in self._known:
            self._known.add(key)
            terms = [(self.encoding.places[form], factor) for form, factor in relation]
            self.encoding.relate(terms)
            self.evidence["relations"].append(list(map(list, terms)))

    def _needed_signs(self, model: Model) -> list[dict[Form, str]]:
        """For each plane, enough of the model's signs to meet the conditions."""
        c, of_node = self.conditions, self.encoding.of_node

        def holds(literal: int) -> bool:
            return (abs(literal) in model) == (literal > 0)

        signs: list[dict[Form, str]] = [{} for _ in range(c.k)]
        needed, waiting = {c.root}, [c.root]
        while waiting:
            node = c.nodes[waiting.pop()]
            if isinstance(node, Atom):
                relation, own = node.relation, signs[node.plane]
                if self.encoding.mode != ZEROS and (relation == "!=" or node.form in own):
                    literals = self.encoding.literals[node.plane][self.encoding.places[node.form]]
                    relation = next(each for each in (">", "<", "==") if holds(literals[each]))
                own[node.form] = relation
                continue
            true = [part for part in node.parts if holds(of_node[part])]
            true.sort(key=lambda part: part not in needed)
            chosen = set(true[: node.least]) - needed
            needed |= chosen
            waiting += sorted(chosen)
        return signs

    def _realised(self, signs: dict[Form, str]) -> Coefficients | Terms:
        size = self.conditions.size
        if self.encoding.mode != ZEROS:
            return with_signs(signs, size, self.deadline)
        zeros, others = ([f for f in signs if signs[f] == each] for each in ("==", "!="))
        return with_zeros(zeros, others, size)
