"""The complete list of what one plane can contribute to some demands.

Work comes in generators that pause after each batch, so that the caller can watch the time.
"""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from math import comb, prod

import numpy as np
from numpy.typing import NDArray

from cubecut.proofs.checker.conditions.conditions import SIGNS, Atom
from cubecut.proofs.checker.conditions.demands import PlaneDemands
from cubecut.proofs.checker.fields import Rejected, within_limit

MAX_FORMS, MAX_WORK, MAX_LIST = 4096, 3 * 10**9, 2 * 10**7
MAX_ENTRY = 2**30
"""A difference of two products of such numbers fits 64 bits."""
_ENTRIES_AT_ONCE, _TESTS_AT_ONCE = 1 << 19, 1 << 23
Flags = NDArray[np.bool_]
Integers = NDArray[np.int64]
Batch = tuple[Integers, Integers]
"""A row for each plane in both: an example of it, and the signs of the forms."""


@dataclass(frozen=True)
class PlaneList:
    """Any admitted plane passes only tests that one row of `passes` has too. No two rows are equal.

    A row's example has a plane's coefficients if weights are bounded, and else the forms' signs.
    """

    passes: Flags
    examples: list[list[int]]


def can_be_listed(demands: PlaneDemands, max_weight: int | None) -> bool:
    return bool(max_weight) or all(atom.relation in ("==", "!=") for atom in demands.atoms)


def listed(demands: PlaneDemands, max_weight: int | None) -> Generator[None, None, PlaneList]:
    if not can_be_listed(demands, max_weight):
        raise Rejected("planes can be listed only if weights are bounded, or only zeros matter")
    within_limit(max_weight or 0, MAX_ENTRY, "max_weight")
    within_limit(len(demands.forms), MAX_FORMS, "the number of forms")
    within_limit(_work_of_listing(demands, max_weight), MAX_WORK, "the work of listing the planes")
    largest = max((abs(entry) for form in demands.forms for entry in form), default=0)
    within_limit(largest, MAX_ENTRY, "an entry of a form")
    forms = np.array(demands.forms, np.int64).reshape(-1, demands.size)
    if max_weight:
        bounds = [max_weight] * (demands.size - 1) + [_largest_bias(demands, max_weight)]
        batches = _bounded(forms, bounds, _TESTS_AT_ONCE // demands.length + 1)
    else:
        batches = _flats(forms[None], np.ones(1, np.int64), np.zeros(1, np.int64))
    examples: dict[bytes, list[int]] = {}
    for planes, signs in batches:
        is_admitted, passes = _tested(demands, signs)
        rows = np.packbits(passes[is_admitted], axis=1)
        for row, plane in zip(map(bytes, rows), planes[is_admitted], strict=True):
            if row not in examples:
                examples[row] = plane.tolist()
        within_limit(len(examples) * max(len(demands.tests), 64), MAX_LIST, "the size of the list")
        yield
    kept = yield from _maximal(list(examples))
    packed = np.frombuffer(b"".join(kept), np.uint8).reshape(len(kept), -(-len(demands.tests) // 8))
    passes = np.unpackbits(packed, axis=1, count=len(demands.tests)).astype(bool)
    return PlaneList(passes, [examples[row] for row in kept])


def _work_of_listing(demands: PlaneDemands, max_weight: int | None) -> int:
    """A bound on the number of planes or flats that come up, times the conditions on each."""
    if max_weight:
        biases = 2 * _largest_bias(demands, max_weight) + 1
        planes: int = (2 * max_weight + 1) ** (demands.size - 1) * biases
    else:
        forms = len(demands.forms)
        planes = sum(comb(forms, rank) for rank in range(demands.size))
    return planes * demands.length


def _largest_bias(demands: PlaneDemands, max_weight: int) -> int:
    """From this size on, the bias decides the sign of every form in which it occurs."""
    reaches = (max_weight * sum(map(abs, form[:-1])) + 1 for form in demands.forms if form[-1])
    return max(reaches, default=0)


def _bounded(forms: Integers, bounds: list[int], step: int) -> Iterator[Batch]:
    """Every integer plane whose coefficients are within the bounds, `step` at a time.

    Their number is below 2^32, and exceeds each one's sum of sizes, so a form's value fits 64 bits.
    """
    shape = [2 * bound + 1 for bound in bounds]
    total = prod(shape)
    for start in range(0, total, step):
        digits = np.array(np.unravel_index(np.arange(start, min(start + step, total)), shape)).T
        planes = np.where(digits % 2, (digits + 1) // 2, -digits // 2)  # 0, 1, -1, 2, ..
        yield planes, np.sign(planes @ forms.T)


def _flats(spaces: Integers, divisors: Integers, starts: Integers) -> Iterator[Batch]:
    """Every set of forms that can be just those that are 0 at a plane: the flats of their matroid.

    `spaces[s, i]` is form i on a basis of the planes at which some chosen forms are 0. Each flat
    comes up once, by choosing always its first form that is not yet 0. So the next choice is from
    `starts[s]` on, and turns no earlier form to 0. This is Bareiss's elimination, in which division
    by the last pivot is exact.
    """
    within_limit(int(np.abs(spaces).max(initial=0)), MAX_ENTRY, "a minor of the forms")
    is_nonzero = np.asarray(spaces.any(axis=2))
    signs = is_nonzero.astype(np.int64)
    yield signs, signs
    _, forms, dimension = spaces.shape
    places = np.arange(forms)
    choices = np.argwhere(is_nonzero & (places >= starts[:, None]))
    step = _ENTRIES_AT_ONCE // (forms * dimension + 1) + 1
    for start in range(0, len(choices), step):
        parent, chosen = choices[start : start + step].T
        each, before = np.arange(len(parent)), spaces[parent]
        form = before[each, chosen]
        column = (form != 0).argmax(axis=1)
        pivots = form[each, column]
        after = before * pivots[:, None, None] - before[each, :, column][:, :, None] * form[:, None]
        became_zero = is_nonzero[parent] & ~after.any(axis=2)
        is_first = became_zero.argmax(axis=1) == chosen
        others = np.arange(dimension - 1) + (np.arange(dimension - 1) >= column[is_first, None])
        smaller = np.take_along_axis(after[is_first], others[:, None], axis=2)
        smaller //= divisors[parent[is_first], None, None]
        yield from _flats(smaller, pivots[is_first], chosen[is_first] + 1)


def _tested(demands: PlaneDemands, signs: Integers) -> tuple[Flags, Flags]:
    """For each plane, whether it is admitted, and a row of the tests that it passes."""
    of_form = dict(zip(demands.forms, np.ascontiguousarray(signs.T, np.int8), strict=True))
    holds = np.zeros((len(demands.nodes), len(signs)), bool)
    for number, node in enumerate(demands.nodes):
        if isinstance(node, Atom):
            for sign in SIGNS[node.relation]:
                holds[number] |= of_form[node.form] == sign
        else:
            holds[number] = holds[list(node.parts)].sum(axis=0, dtype=np.int32) >= node.least
    return holds[demands.admitted], holds[list(demands.tests)].T


def _maximal(rows: list[bytes]) -> Generator[None, None, list[bytes]]:
    """Those bit sets that lie in no other. They all differ, so only a larger one can hold one."""
    kept: list[bytes] = []
    holders: dict[int, int] = {}  # for each bit, the places in `kept` that have it, as a bit set
    by_size = sorted(rows, key=lambda row: -int.from_bytes(row).bit_count())
    for count, row in enumerate(by_size, 1):
        bits = np.flatnonzero(np.unpackbits(np.frombuffer(row, np.uint8))).tolist()
        supersets = (1 << len(kept)) - 1
        for bit in bits:
            supersets &= holders.get(bit, 0)
        if not supersets:
            for bit in bits:
                holders[bit] = holders.get(bit, 0) | 1 << len(kept)
            kept.append(row)
        if count % 2000 == 0:
            yield
    return kept
