"""The most required edges that k planes cut."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice, product

import numpy as np
from numpy.typing import NDArray

from cubecut.exact import certify, cube
from cubecut.exact.certify import Json
from cubecut.exact.cuts import count_cuts
from cubecut.exact.function import BooleanFunction, parity
from cubecut.exact.linear.separation import UNRESTRICTED
from cubecut.exact.notation.functions import FunctionLike, boolean_function
from cubecut.exact.plane import Plane
from cubecut.exact.searching import polish
from cubecut.exact.searching.request import read_quest
from cubecut.exact.solving import constructions
from cubecut.exact.solving.ledger import Bounds
from cubecut.exact.solving.solve import DEFAULT_TIME_LIMIT, require_restriction
from cubecut.exact.solving.strategies import PATIENCE, SEARCHED_SIZES, short_finds
from cubecut.proofs import Certificate, MalformedCertificate, Restriction, check
from cubecut.proofs.evidence import cover
from cubecut.proofs.evidence.chains import most_for_one_plane
from cubecut.proofs.statement import MAX_PARITY_INPUTS
from cubecut.runtime import progress
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import GaveUp, require_integer

MOST = "max_edges_cut"
_RESTARTS = 60
_ROUNDS = 20


@dataclass(frozen=True, repr=False)
class MostEdges:
    """Proved bounds, and `planes` that reach the lower one. `stopped` says why a gap remains."""

    k: int
    edges: Bounds
    planes: tuple[Plane, ...]
    certificate: Certificate
    stopped: str | None

    def __repr__(self) -> str:
        return f"MostEdges({self.edges} with {self.k} planes)"


def max_edges_cut(
    target: int | FunctionLike,
    k: int,
    *,
    restriction: Restriction = UNRESTRICTED,
    time_limit: float | None = DEFAULT_TIME_LIMIT,
) -> MostEdges:
    """The most edges of the n-cube, or required edges of a function, that k planes cut.

    It is settled for cubes up to n = 5 with any k, and for one plane up to n = 512. Up to n = 16,
    a short `search` gives the lower bound.

    >>> max_edges_cut(3, 2)
    MostEdges(10 with 2 planes)
    """
    return bound_most_edges(target, k, restriction, Deadline(time_limit), lambda b: b.settled)


def bound_most_edges(
    target: int | FunctionLike,
    k: int,
    restriction: Restriction,
    deadline: Deadline,
    enough: Callable[[Bounds], bool],
) -> MostEdges:
    k = require_integer("k", k, 1, 1 << 20)
    require_restriction(restriction)
    if isinstance(target, int | np.integer):
        only_counting = k == 1 and not restriction.through_origin
        n = require_integer("n", target, 1, MAX_PARITY_INPUTS if only_counting else cube.MAX_INPUTS)
        if only_counting and n > cover.MAX_INPUTS:
            return _one_plane(n, restriction)
        target = parity(n)
    function = boolean_function(target)
    planes = max(
        _constructions(function, k, restriction), key=lambda p: count_cuts(p, function).edges_cut
    )
    lower = count_cuts(planes, function).edges_cut
    upper = min(function.edges_required, k * most_for_one_plane(function.n))
    evidence: Json = {"kind": "chains"}
    stopped = "no method at hand reaches further"
    try:
        is_small = function.n <= cover.MAX_INPUTS
        if (is_small or function.n in SEARCHED_SIZES) and not enough(Bounds(lower, upper)):
            propose = _improvements if is_small else _searched
            for better in propose(function, k, restriction, deadline):
                if (edges := count_cuts(better, function).edges_cut) > lower:
                    planes, lower = better, edges
                progress.report(f"{lower} edges cut" + "; trying to rule out more" * is_small)
                if enough(Bounds(lower, upper)):
                    break
                found = is_small and _nothing_cuts_more(function, k, lower, restriction, deadline)
                if found:
                    upper, evidence = lower, found
                    break
    except GaveUp as reason:
        stopped = str(reason)
    except MalformedCertificate:
        stopped = "the search is past the checker's limits"
    reached = certify.at_least(MOST, lower, certify.planes_evidence(planes), k=k)
    claims = [reached, certify.at_most(MOST, upper, evidence, k=k)]
    unchecked = claims if evidence["kind"] == "chains" else [reached]
    certify.checked(certify.certificate(function, unchecked, restriction))
    bounds, certificate = Bounds(lower, upper), certify.certificate(function, claims, restriction)
    return MostEdges(k, bounds, tuple(planes), certificate, None if enough(bounds) else stopped)


def _one_plane(n: int, restriction: Restriction) -> MostEdges:
    most = most_for_one_plane(n)
    claims = [
        certify.at_least(MOST, most, {"kind": "middle_layer"}, k=1),
        certify.at_most(MOST, most, {"kind": "chains"}, k=1),
    ]
    certificate = certify.checked(
        certify.certificate({"n": n, "table": "parity"}, claims, restriction)
    )
    return MostEdges(1, Bounds(most, most), (Plane([1] * n, n % 2 - 1),), certificate, None)


def _constructions(
    function: BooleanFunction, k: int, restriction: Restriction
) -> Iterator[list[Plane]]:
    n = function.n
    busiest = constructions.busiest_inputs(function)
    layers = [Plane([1] * n, b) for b in sorted(range(1 - n, n, 2), key=abs)]
    for planes in (constructions.axis_planes(n, busiest), layers, constructions.slicing_planes(n)):
        yield [plane for plane in planes if restriction.allows(**plane.to_json())][:k]


def _nothing_cuts_more(
    function: BooleanFunction, k: int, edges: int, restriction: Restriction, deadline: Deadline
) -> Json | None:
    evidence: Json = {"kind": "cover"}
    if (restriction.max_weight or 0) > cover.MAX_WEIGHT:
        evidence = {"kind": "relaxed", "drop": ["max_weight"], "evidence": evidence}
    proposal = certify.certificate(
        function, [certify.at_most(MOST, edges, evidence, k=k)], restriction
    )
    return evidence if check(proposal, heartbeat=deadline.poll) else None


def _searched(
    function: BooleanFunction, k: int, restriction: Restriction, deadline: Deadline
) -> Iterator[list[Plane]]:
    """Each new best of a short search, if the restriction happens to allow it."""
    quest, best = read_quest(function, min(k, function.n), None, network=False), 0
    for find in islice(short_finds(quest, np.random.default_rng(0), deadline), PATIENCE):
        if find.worth > best:
            best, planes = find.worth, polish.small_planes(polish.planes_of(find), find.reduction)
            if all(restriction.allows(**plane.to_json()) for plane in planes):
                yield planes


def _improvements(
    function: BooleanFunction, k: int, restriction: Restriction, deadline: Deadline
) -> Iterator[list[Plane]]:
    """Replace one plane at a time by a best allowed one. Yields the best of each round."""
    rows, cuts = _small_planes(function, restriction, deadline)
    rng = np.random.default_rng(0)
    for _ in range(_ROUNDS):
        best, most = np.zeros(k, np.intp), -1
        for _ in range(_RESTARTS):
            deadline.poll()
            chosen = rng.integers(len(rows), size=k)
            for turn in range(8 * k):
                others = np.bitwise_or.reduce(cuts[:, np.delete(chosen, turn % k)], axis=1)
                totals = np.bitwise_count(cuts | others[:, None]).sum(axis=0, dtype=np.uint8)
                chosen[turn % k] = rng.choice(np.flatnonzero(totals == totals.max()))
            if totals.max() > most:
                best, most = chosen, int(totals.max())
        yield [Plane(row[:-1], row[-1]) for row in rows[best].tolist()]


def _small_planes(
    function: BooleanFunction, restriction: Restriction, deadline: Deadline
) -> tuple[NDArray[np.int8], NDArray[np.uint64]]:
    """A row (w, b) for each distinct cut by weights up to n, and those cuts as columns of words."""
    n = function.n
    most = min(n, restriction.max_weight or n)
    box = np.array(
        list(product(range(0 if restriction.nonnegative else -most, most + 1), repeat=n))
    )
    box = box[np.argsort(abs(box).sum(axis=1), kind="stable")].astype(np.int8)
    sums = box @ cube.corners(n).T
    rows, sides = [], []
    # Negating a plane keeps its cut, so one sign of b is enough where weights may take both.
    biases = range(-n * most if restriction.nonnegative else 0, n * most)
    for b in [0] if restriction.through_origin else sorted(biases, key=abs):
        deadline.poll()
        usable = ((sums[:, 0] + b) % 2 == 1) | restriction.through_origin
        values = sums[usable] + b
        signs = np.zeros((len(values), 2, 32), bool)
        signs[:, 0, : 1 << n], signs[:, 1, : 1 << n] = values > 0, values < 0
        keys = np.packbits(signs, axis=None, bitorder="little").view("<u8")
        distinct, first = np.unique(keys, return_index=True)
        rows.append(np.column_stack([box[usable][first], np.full(len(first), b, np.int8)]))
        sides.append(distinct)
    distinct, first = np.unique(np.concatenate(sides), return_index=True)
    cuts = np.zeros((2, len(distinct)), np.uint64)
    above, below = distinct, distinct >> 32
    for bit, (x, y) in enumerate(function.required_edges()):
        cuts[bit // 64] |= ((above >> x & below >> y | above >> y & below >> x) & 1) << bit % 64
    return np.vstack(rows)[first], cuts
