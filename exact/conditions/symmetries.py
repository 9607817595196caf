"""Finds symmetries of conditions, by trying the short signed permutations."""

from collections.abc import Iterator
from itertools import combinations, product

from cubecut.proofs.checker.conditions.conditions import Conditions
from cubecut.proofs.checker.conditions.symmetry import Relabelling
from cubecut.runtime.deadline import Deadline

_MOST_WEIGHTS_TRIED, _MOST_WEIGHTS_TRIED_IN_FOURS = 16, 8
Permutation = tuple[int, ...]


def symmetries_of(c: Conditions, deadline: Deadline) -> list[Relabelling]:
    """Longer ones are tried only where the short ones that would generate them fail."""
    used, n = c.used(), min(c.size - 1, _MOST_WEIGHTS_TRIED)
    found: list[Relabelling] = []

    def keeps(planes: dict[int, int], coefficients: dict[int, int]) -> bool:
        deadline.poll()
        tried = Relabelling(_moving(planes, c.k), _moving(coefficients, c.size))
        if is_kept := tried.keeps(c, used):
            found.append(tried)
        return is_kept

    planes, inputs = range(1, c.k + 1), range(1, n + 1)
    if not [p for p in planes if keeps({p: -p}, {})]:
        keeps({p: -p for p in planes}, {})
    for p in planes:
        any(keeps({p: q, q: p}, {}) for q in range(p + 1, c.k + 1))
    unflipped = [j for j in inputs if not keeps({}, {j: -j})]
    for i, j in combinations(unflipped, 2):
        keeps({}, {i: -i, j: -j})
    swapped: set[int] = set()
    for i, j in combinations(inputs, 2):
        if keeps({}, {i: j, j: i}) or keeps({}, {i: -j, j: -i}):
            swapped |= {i, j}
    if len(swapped) < n <= _MOST_WEIGHTS_TRIED_IN_FOURS:
        for moves in _longer(n):
            keeps({}, moves)
    return found


def _longer(n: int) -> Iterator[dict[int, int]]:
    """Two swaps at once, a rotation, a reversal, and flipping every input."""
    inputs = range(1, n + 1)
    for (a, b), (c, d) in product(combinations(inputs, 2), repeat=2):
        if a < c and len({a, b, c, d}) == 4:
            yield {a: b, b: a, c: d, d: c}
    yield {j: j % n + 1 for j in inputs}
    yield {j: n + 1 - j for j in inputs}
    yield {j: -j for j in inputs}


def _moving(moves: dict[int, int], length: int) -> Permutation:
    return tuple(moves.get(j, j) for j in range(1, length + 1))
