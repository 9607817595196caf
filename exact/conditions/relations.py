"""The forms whose signs become variables, and the linear relations that are known from the start.

Two points x and y give f(x) - f(y) - w.(x - y) = 0. Many pairs share a difference, so its sign
ties them together, as the parallelograms of the cube would.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations
from operator import sub

from cubecut.proofs.checker.conditions.conditions import Atom, Conditions, Count, Form, normalised
from cubecut.proofs.checker.conditions.symmetry import Relabelling
from cubecut.runtime.deadline import Deadline

_MOST_POINTS = 512
_MOST_PAIRS = 200_000
"""Times the number of planes. Beyond it, only points that differ in few coordinates are paired."""
Terms = tuple[tuple[Form, int], ...]
"""Normalised forms, with factors under which they add up to 0."""


def is_one_program(c: Conditions) -> bool:
    """Has it one plane, and no choice among inequalities? Then a linear program decides at once."""

    def leaves_a_choice(count: Count) -> bool:
        nodes = (c.nodes[part] for part in count.parts)
        is_nonzero = all(isinstance(node, Atom) and node.relation == "!=" for node in nodes)
        return count.least < len(count.parts) and not is_nonzero

    nodes = (c.nodes[number] for number in c.used())
    return c.k <= 1 and not any(isinstance(node, Count) and leaves_a_choice(node) for node in nodes)


def first_relations(c: Conditions, deadline: Deadline) -> tuple[list[Form], list[Terms]]:
    """The order of the forms is that in which broken symmetries compare their signs."""
    stated = list(dict.fromkeys(atom.form for atom in c.atoms()))
    if is_one_program(c):
        return stated, []
    points = [form for form in stated if form[-1] or c.through_origin]
    relations = list(deadline.polling(_differences(points, _MOST_PAIRS // max(c.k, 1))))
    uses = Counter(relation[-1][0] for relation in relations)
    given = set(stated)
    relations = [each for each in relations if uses[each[-1][0]] > 1 or each[-1][0] in given]
    forms = dict.fromkeys([*stated, *(relation[-1][0] for relation in relations)])
    return sorted(forms, key=_order), relations


def _order(form: Form) -> tuple[int, list[int]]:
    """Single weights, then points as the corners are numbered, and then differences."""
    is_weight = form.count(0) == len(form) - 1
    side = -1 if form[-1] >= 0 else 1
    return 0 if is_weight else 1 if form[-1] else 2, [side * entry for entry in reversed(form)]


def _differences(points: Sequence[Form], most: int) -> Iterator[Terms]:
    """In each relation, the difference comes last."""
    ends = [(point, 1 if point[-1] >= 0 else -1) for point in points]
    vectors = [tuple(sign * entry for entry in point) for point, sign in ends]
    pairs = []
    for i, j in combinations(range(min(len(points), _MOST_POINTS)), 2):
        if vectors[i][-1] == vectors[j][-1]:
            difference = tuple(map(sub, vectors[i], vectors[j]))
            pairs.append((len(difference) - difference.count(0), i, j, difference))
    pairs.sort()
    reach = pairs[most][0] if len(pairs) > most else math.inf
    for distance, i, j, difference in pairs:
        form, factor = normalised(difference)
        if distance < reach and form not in (points[i], points[j]):
            yield ends[i], (points[j], -ends[j][1]), (form, -factor)


def images_of(relation: Terms, symmetries: Sequence[Relabelling], most: int) -> list[Terms]:
    """Itself, and up to so many others of its orbit, the nearest first."""
    found = [relation]
    seen = {frozenset(dict(relation))}
    for known in found:
        for symmetry in symmetries:
            moved = ((symmetry.of_form(form), factor) for form, factor in known)
            image = tuple((form, sign * factor) for (form, sign), factor in moved)
            if len(found) > most:
                return found
            if (forms := frozenset(dict(image))) not in seen:
                seen.add(forms)
                found.append(image)
    return found
