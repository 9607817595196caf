"""The search for evidence that some sigmoids are too few."""

from collections import Counter, defaultdict
from collections.abc import Generator
from itertools import combinations, product
from typing import Any

import numpy as np

from cubecut.exact.geometry import cube
from cubecut.exact.geometry.function import BooleanFunction
from cubecut.exact.geometry.symmetry import negate_input
from cubecut.exact.linear.separation import Inseparable, Separation
from cubecut.exact.solving.faces import Face
from cubecut.proofs.checker.widths.sigmoids import MAX_DEPTH, Form, signed_factors
from cubecut.runtime.deadline import Deadline

_MOST_NODES, _NODES_IN_A_SLICE = 5000, 25


def largest_parity_face(function: BooleanFunction, deadline: Deadline) -> Face | None:
    """By branch and bound over the sets of free inputs. None if no edge is required."""
    n, ones, zeros = function.n, function.table, function.zeros
    lower_ends = map(function.required_along, range(n))
    changes = [ends | negate_input(n, ends, j) for j, ends in enumerate(lower_ends)]
    best: tuple[list[int], int] = [], 0
    waiting: list[tuple[list[int], int, int]] = [([], ones | zeros, 0)]
    while waiting:
        deadline.poll()
        free, corners, j = waiting.pop()
        if len(free) > len(best[0]):
            best = free, corners
        if len(free) + n - j > len(best[0]):
            waiting.append((free, corners, j + 1))
            if wider := corners & negate_input(n, corners, j) & changes[j]:
                waiting.append(([*free, j], wider, j + 1))
    free, corners = best
    if not free:
        return None
    corner = cube.corner(n, corners.bit_length() - 1)
    fixed = tuple(0 if j in free else side for j, side in enumerate(corner))
    return Face(function.on_face(fixed), fixed)


def parallelogram_tree(function: BooleanFunction) -> Generator[None, None, list[Any] | None]:
    """That of the checker's `parallelograms`. None if some z meets them all, or it grows too large.

    It splits on a parallelogram that the latest z breaks, and of those on the most decided one.
    """
    nodes = _parallelograms(function)
    cases = [signed_factors(function.n, node["on"], node["off"]) for node in nodes]
    factors = np.array([own[-1] for own in cases], object).reshape(-1, 3, function.n + 1)
    tree: list[Any] = []
    waiting: list[list[Form]] = [[]]
    while waiting:
        positive = waiting.pop()
        if len(tree) % _NODES_IN_A_SLICE == 0:
            yield
        found = _positive_on(positive, function.n + 1)
        if isinstance(found, Counter):
            tree.append([found[row] for row in range(len(positive))])
            continue
        broken = np.flatnonzero((factors @ found).prod(axis=1) <= 0).tolist()
        if not broken or len(tree) > _MOST_NODES or len(positive) >= 3 * MAX_DEPTH:
            return None
        known = set(positive)
        chosen = max(broken, key=lambda i: len(known.intersection(cases[i][0] + cases[i][3])))
        tree.append(nodes[chosen])
        waiting += [positive + case for case in reversed(cases[chosen])]
    return tree


def _parallelograms(function: BooleanFunction) -> list[dict[str, list[int]]]:
    """The smallest first."""
    pairs: dict[tuple[int, int], tuple[list[Any], list[Any]]] = defaultdict(lambda: ([], []))
    for side, corners in enumerate((function.table, function.zeros)):
        members = np.flatnonzero(cube.to_flags(function.n, corners)).tolist()
        for x, y in combinations(members, 2):
            pairs[x & y, x ^ y][side].append([x, y])
    sums = sorted(pairs, key=lambda key: key[1].bit_count())
    return [{"on": on, "off": off} for key in sums for on, off in product(*pairs[key])]


def _positive_on(forms: list[Form], length: int) -> list[int] | Counter[int]:
    """Weights that make all these forms positive, or multipliers under which the forms cancel."""
    if not forms:
        return [0] * length
    points = np.array(forms, np.int8)
    is_first_half = np.arange(2 * len(forms)) < len(forms)
    found = Separation(np.vstack([points, -points]), is_first_half).least_real_plane()
    if not isinstance(found, Inseparable):
        return list(map(int, found.with_integers().w))
    return Counter(dict(found.on)) + Counter({row - len(forms): times for row, times in found.off})
