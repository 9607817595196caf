"""One plane with given signs, in integers, or a linear relation that rules those signs out."""

import random
from collections.abc import Mapping, Sequence
from math import gcd
from operator import mul

import numpy as np

from cubecut.exact.conditions.relations import Terms
from cubecut.exact.linear.simplex import Vertex
from cubecut.proofs.checker.conditions.conditions import Form
from cubecut.runtime.deadline import Deadline

_TRIES_OF_ONE_SIZE = 60
Coefficients = list[int]


def with_zeros(zeros: Sequence[Form], others: Sequence[Form], size: int) -> Coefficients | Terms:
    """These forms must be 0, and the others must not."""
    kernel = [[int(i == j) for i in range(size)] for j in range(size)]
    basis: list[Form] = []
    for form in zeros:
        if len(smaller := _where_zero(kernel, form)) < len(kernel):
            kernel = smaller
            basis.append(form)
    spanned = (form for form in others if not any(_value(form, vector) for vector in kernel))
    relations = [_dependence([*basis, form]) for form, _ in zip(spanned, range(4), strict=False)]
    return min(relations, key=len) if relations else _avoiding(kernel, others, size)


def _value(form: Sequence[int], vector: Sequence[int]) -> int:
    return sum(map(mul, form, vector))


def _reduced(vector: list[int]) -> list[int]:
    divisor = gcd(*vector) or 1
    return [entry // divisor for entry in vector]


def _where_zero(space: list[list[int]], form: Sequence[int]) -> list[list[int]]:
    """A basis of that part of the space at which the form is 0."""
    values = [_value(form, vector) for vector in space]
    if not any(values):
        return space
    pivot = min((i for i, value in enumerate(values) if value), key=lambda i: abs(values[i]))
    return [
        _reduced([values[pivot] * a - value * b for a, b in zip(vector, space[pivot], strict=True)])
        for i, (vector, value) in enumerate(zip(space, values, strict=True))
        if i != pivot
    ]


def _dependence(forms: list[Form]) -> Terms:
    """Of independent forms, and a last one in their span."""
    space = [[int(i == j) for i in range(len(forms))] for j in range(len(forms))]
    for column in zip(*forms, strict=True):
        space = _where_zero(space, column)
    (factors,) = space
    return tuple((form, factor) for form, factor in zip(forms, factors, strict=True) if factor)


def _avoiding(space: list[list[int]], forms: Sequence[Form], size: int) -> Coefficients:
    """A small vector of the space at which no form is 0. None of them is 0 on all of it."""
    chance, reach = random.Random(0), 1
    while True:
        found = []
        for _ in range(_TRIES_OF_ONE_SIZE):
            factors = [chance.randint(-reach, reach) for _ in space]
            vector = _reduced([_value(factors, [each[j] for each in space]) for j in range(size)])
            if all(_value(form, vector) for form in forms):
                found.append(vector)
        if found:
            return min(found, key=lambda vector: (sum(map(abs, vector)), [-x for x in vector]))
        reach += 1 + reach // 2


def with_signs(signs: Mapping[Form, str], size: int, deadline: Deadline) -> Coefficients | Terms:
    """Each form must stand in its relation to 0, which is not ``!=``. The sum of sizes is least."""
    directions = {">": (1,), "<": (-1,), ">=": (1,), "<=": (-1,), "==": (1, -1)}
    labels = [(form, side) for form, relation in signs.items() for side in directions[relation]]
    rows = np.array([[side * entry for entry in form] for form, side in labels], object)
    rows = rows.reshape(len(labels), size)
    least = np.array([int(signs[form] in (">", "<")) for form, _ in labels], object)
    # A point is the sum of sizes, the coefficients, and their positive and negative parts.
    parts = np.vstack([np.eye(size, dtype=int), -np.eye(size, dtype=int)])
    vertex = Vertex.origin(
        np.hstack([np.ones((2 * size, 1), int), parts, np.eye(2 * size, dtype=int)])
    )
    own = slice(1, size + 1)
    while True:
        deadline.poll()
        shortfalls = least * vertex.scale - rows @ vertex.point[own]
        if not labels or shortfalls[worst := int(shortfalls.argmax())] <= 0:
            return _reduced(vertex.point[own].tolist())
        slopes = vertex.rays[:, own] @ rows[worst]
        moved = vertex.enforce(slopes, shortfalls[worst], worst)
        if moved is None:
            return _added_up(vertex.contradiction(slopes, worst), labels)
        vertex = moved


def _added_up(multipliers: Mapping[int, int], labels: Sequence[tuple[Form, int]]) -> Terms:
    factors: dict[Form, int] = {}
    for row, multiplier in multipliers.items():
        form, side = labels[row]
        factors[form] = factors.get(form, 0) + side * int(multiplier)
    divisor = gcd(*factors.values())
    return tuple((form, factor // divisor) for form, factor in factors.items() if factor)
