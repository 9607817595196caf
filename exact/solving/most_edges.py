"""The most required edges that k planes cut."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice, product

import numpy as np
from numpy.typing import NDArray

from cubecut.exact.evidence import certify, constructions
from cubecut.exact.evidence.certify import Json
from cubecut.exact.evidence.quantities import CUT, MOST, Bounds
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.cuts import cuts_of
from cubecut.exact.geometry.function import BooleanFunction, parity
from cubecut.exact.geometry.plane import Plane
from cubecut.exact.plane_search import polish
from cubecut.exact.plane_search.ceiling import Ceiling
from cubecut.exact.plane_search.portfolio import short_candidates
from cubecut.exact.plane_search.trial import SearchProblem
from cubecut.exact.sat import attempt
from cubecut.exact.sat.splitting import Workplace
from cubecut.exact.solving.best import BestBounds
from cubecut.exact.solving.methods import PATIENCE, SEARCHED_SIZES
from cubecut.exact.solving.solve import tighten
from cubecut.exact.solving.turns import Strategy, pursue
from cubecut.exact.targets.target import Target
from cubecut.proofs import Certificate, Restriction
from cubecut.proofs.checker.planes import cover
from cubecut.proofs.checker.planes.chains import most_for_one_plane
from cubecut.proofs.checker.statement import MAX_PARITY_INPUTS
from cubecut.proofs.checker.widths.architecture import PLAIN
from cubecut.runtime import progress
from cubecut.runtime.deadline import NEVER, Deadline
from cubecut.runtime.errors import require_integer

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


def bound_most_edges(
    target: int | BooleanFunction,
    k: int,
    restriction: Restriction,
    deadline: Deadline,
    enough: Callable[[Bounds], bool],
    place: Workplace | None = None,
) -> MostEdges:
    """An integer `target` is the dimension of a cube, all of whose edges count."""
    if isinstance(target, int):
        only_counting = k == 1 and not restriction.through_origin
        n = require_integer("n", target, 1, MAX_PARITY_INPUTS if only_counting else cube.MAX_INPUTS)
        if only_counting and n > cover.MAX_INPUTS:
            return _one_plane(n, restriction)
    function = parity(target) if isinstance(target, int) else target
    verifier = certify.Verifier(certify.certificate(function, [], restriction))
    planes: list[Plane] = []
    lower = 0

    def offer(proposed: list[Plane], by: Deadline) -> None:
        nonlocal planes, lower
        if (edges := cuts_of(proposed, function, by).edges_cut) > lower:
            verifier.accept(_reached(proposed, edges, k), by)
            planes, lower = proposed, edges

    ceiling = Ceiling(function, k, restriction, verifier)

    def work() -> Strategy:
        is_small = function.n <= cover.MAX_INPUTS
        for construction in _constructions(function, k, restriction):
            offer(construction, NEVER if is_small else deadline)
        yield
        attempts = ceiling.attempts(lambda: lower, deadline)
        if is_small or function.n in SEARCHED_SIZES:
            propose = _improvements if is_small else _searched
            for better in propose(function, k, restriction, deadline):
                offer(better, deadline)
                progress.report(f"{lower} edges cut")
                yield
                if is_small:
                    next(attempts, None)
                    yield
        if is_small:
            return
        is_within_reach = function.n <= attempt.MAX_INPUTS or k < cover.MAX_INPUTS
        if not (ceiling.is_informative or restriction) and is_within_reach:
            ask_whether_all_can_be_cut()
            yield
        yield from attempts

    def ask_whether_all_can_be_cut() -> None:
        require_integer("the number of inputs", function.n, 1, cube.MAX_INPUTS)
        best = BestBounds(Target.of(function), PLAIN, restriction, deadline, place)
        tighten(best, [CUT], _decides(k))
        if best.bounds(CUT).lower > k:
            evidence = {"kind": "uncut", "evidence": best.lower_evidence(CUT)}
            ceiling.lower_to(function.edges_required - 1, evidence, deadline)
        elif len(best.planes) <= k:
            offer(list(best.planes), deadline)
        else:
            deadline.poll()

    stopped = pursue(work(), lambda: enough(Bounds(lower, ceiling.edges)))
    claims = [_reached(planes, lower, k), ceiling.claim]
    if not ceiling.is_informative:
        verifier.accept(ceiling.claim)
    certificate = certify.certificate(function, claims, restriction)
    return MostEdges(k, Bounds(lower, ceiling.edges), tuple(planes), certificate, stopped)


def _decides(k: int) -> Callable[[Bounds], bool]:
    return lambda cuts: cuts.lower > k or (cuts.upper is not None and cuts.upper <= k)


def _reached(planes: list[Plane], edges: int, k: int) -> Json:
    return certify.at_least(MOST, edges, certify.planes_evidence(planes), k=k)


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


def _searched(
    function: BooleanFunction, k: int, restriction: Restriction, deadline: Deadline
) -> Iterator[list[Plane]]:
    """Each new best of a short search, if the restriction happens to allow it."""
    problem, best = SearchProblem.complete(function, min(k, function.n), network=False), 0
    trials = min(PATIENCE, 1 << function.n - 1)
    for candidate in islice(short_candidates(problem, np.random.default_rng(0), deadline), trials):
        if candidate.score > best:
            best = candidate.score
            planes = polish.small_planes(polish.planes_of(candidate), candidate.reduction)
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
