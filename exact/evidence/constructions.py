"""Planes and networks that can be written down without a search."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from itertools import pairwise

import numpy as np

from cubecut.exact.evidence import certify
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.function import BooleanFunction
from cubecut.exact.geometry.hidden_layer import values_at
from cubecut.exact.geometry.plane import Plane, padded
from cubecut.exact.geometry.symmetry import interchangeable, negate_input
from cubecut.exact.linear.separation import UNRESTRICTED
from cubecut.exact.networks.network import Network
from cubecut.proofs import Certificate, Restriction
from cubecut.proofs.checker.statement import MAX_PARITY_INPUTS
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import require_choice, require_integer

Part = tuple[Plane, ...]
"""Planes that cut every edge of their own cube."""

_PUBLISHED = {6: "paterson-6", 10: "soiffer-10"}
_MOST_TERMS = 256


def shipped_certificate(name: str) -> Certificate:
    """``paterson-6``, ``soiffer-10``, ``parity-5`` or ``parity-6``."""
    folder = files("cubecut.proofs") / "shipped"
    names = sorted(entry.name.removesuffix(".json") for entry in folder.iterdir())
    require_choice("the name of a shipped certificate", name, names)
    return Certificate.from_bytes((folder / f"{name}.json").read_bytes())


@cache
def _published_planes(n: int) -> Part:
    (claim,) = certify.checked(shipped_certificate(_PUBLISHED[n])).document["claims"]
    return tuple(Plane(**fields) for fields in claim["evidence"]["planes"])


def axis_planes(n: int, inputs: Sequence[int]) -> list[Plane]:
    """x_j = 0 cuts every edge along input j, and obeys every restriction."""
    return [padded(Plane([1]), [j], n) for j in inputs]


def busiest_inputs(function: BooleanFunction) -> list[int]:
    """The inputs along which some edge is required, those with the most first."""
    counts = {j: function.required_along(j).bit_count() for j in range(function.n)}
    return sorted(filter(counts.__getitem__, counts), key=lambda j: -counts[j])


def slicing_planes(n: int, inputs: Sequence[int] | None = None) -> tuple[Plane, ...]:
    """The fewest planes known to cut every edge of the n-cube (or those along `inputs`, from 0).

    Planes for separate blocks of inputs add up: S(m + n) <= S(m) + S(n). The blocks are the
    shipped cuts of the 6-cube and the 10-cube, and single inputs.

    >>> len(slicing_planes(16))
    13
    """
    n = require_integer("n", n, 1, MAX_PARITY_INPUTS)
    inputs = range(n) if inputs is None else inputs
    return on_separate_inputs(slicing_parts(len(inputs)), inputs, n)


def slicing_parts(n: int, restriction: Restriction = UNRESTRICTED) -> list[Part]:
    """Allowed cuts of small cubes, with n inputs in all and the fewest planes."""
    known = [(Plane([1]),), *map(_published_planes, _PUBLISHED)]
    allowed = [part for part in known if all(restriction.allows(**p.to_json()) for p in part)]
    best: list[list[Part]] = [[]]
    for end in range(1, n + 1):
        options = ([*best[end - part[0].n], part] for part in allowed if part[0].n <= end)
        best.append(min(options, key=lambda parts: sum(map(len, parts))))
    return best[n]


def on_separate_inputs(parts: Sequence[Part], inputs: Sequence[int], n: int) -> tuple[Plane, ...]:
    """Each part takes the next of these `inputs`, of n."""
    planes: list[Plane] = []
    start = 0
    for part in parts:
        end = start + part[0].n
        planes += [padded(plane, inputs[start:end], n) for plane in part]
        start = end
    return tuple(planes)


def constant_output(function: BooleanFunction) -> Plane:
    """An output unit that reads no hidden unit, and gives the commoner target everywhere."""
    more_ones = function.table.bit_count() > function.zeros.bit_count()
    return Plane([], 1 if more_ones else -1)


def parallel_network(function: BooleanFunction) -> Network | None:
    """If the target depends only on a sum of +-x_j: one plane wherever it changes."""
    n = function.n
    mirrored = [j > 0 and not interchangeable(function, 0, j) for j in range(n)]
    points, targets = function.arrays()
    for w in ([1] * n, [-1 if flip else 1 for flip in mirrored]):
        sums = values_at(Plane(w), points)
        levels = sorted((int(s), t) for t in (0, 1) for s in np.unique(sums[targets == t]))
        if levels and len(dict(levels)) == len(levels):
            changes = [
                (s, after) for (s, before), (_, after) in pairwise(levels) if before != after
            ]
            output = Plane([2 if after else -2 for _, after in changes], 1 if levels[0][1] else -1)
            return Network.of_planes([Plane(w, -s - 1) for s, _ in changes], [output], n)
    return None


def covering_terms(
    n: int, wanted: int, avoided: int, order: Sequence[int], most: int, deadline: Deadline
) -> dict[cube.Corner, int] | None:
    """A greedy sum of at most so many products, which drop inputs in this `order`.

    A term has 0 for an input that it ignores, and comes with the mask of its corners.
    """
    terms: dict[cube.Corner, int] = {}
    while wanted and len(terms) < most:
        deadline.poll()
        first = (wanted & -wanted).bit_length() - 1
        w, covered = list(cube.corner(n, first)), 1 << first
        for j in order:
            wider = covered | negate_input(n, covered, j)
            if not wider & avoided:
                w[j], covered = 0, wider
        terms[tuple(w)] = covered
        wanted &= ~covered
    return None if wanted else terms


def term_network(function: BooleanFunction, deadline: Deadline) -> Network | None:
    """One unit for each term of a greedy sum of products, of the function or of its complement."""
    n = function.n
    best, most = None, _MOST_TERMS
    for sign, wanted, avoided in (
        (1, function.table, function.zeros),
        (-1, function.zeros, function.table),
    ):
        terms = covering_terms(n, wanted, avoided, range(n), most, deadline)
        if terms is not None:
            planes = [Plane(w, 1 - sum(map(abs, w))) for w in terms]
            best = Network.of_planes(planes, [Plane([2 * sign] * len(planes), -sign)], n)
            most = len(planes) - 1
    return best
