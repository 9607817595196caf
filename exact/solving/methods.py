"""Ways to decide whether k planes or units suffice. Each offers what it finds to the bounds."""

from collections.abc import Generator, Sequence
from itertools import islice

import numpy as np

from cubecut.exact.covering.by_list import by_list
from cubecut.exact.evidence.quantities import CUT, WIDTH
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.plane import Plane
from cubecut.exact.linear.separation import UNRESTRICTED
from cubecut.exact.linear.units import fit_output
from cubecut.exact.networks.network import Network
from cubecut.exact.plane_search import polish
from cubecut.exact.plane_search.portfolio import short_candidates
from cubecut.exact.plane_search.trial import MAX_PLANES as MOST_SEARCHED
from cubecut.exact.plane_search.trial import Candidate, SearchProblem
from cubecut.exact.sat.attempt import (
    MAX_PLANES,
    Attempt,
    Effort,
    ask,
    ask_rising,
    ask_shared,
    problem_of,
)
from cubecut.exact.sat.outcomes import ProofTooLarge, Refuted
from cubecut.exact.sat.splitting import Workplace
from cubecut.exact.solving import conversions, descent
from cubecut.exact.solving.best import BestBounds
from cubecut.exact.solving.cases import Cases, CaseTree, Found
from cubecut.exact.solving.faces import Face
from cubecut.exact.solving.sigmoids import parallelogram_tree
from cubecut.exact.solving.turns import Strategy, in_turns
from cubecut.proofs import MalformedCertificate
from cubecut.proofs.checker.conditions.listed import KnownLists
from cubecut.proofs.checker.planes.slicing import cutting
from cubecut.proofs.checker.widths import rising_encoding, shared_encoding
from cubecut.runtime.errors import GaveUp

SEARCHED_SIZES = range(6, 17)
PATIENCE = 400  # trials of the local search
_TRIALS_IN_A_SLICE = 6
_MOST_INPUTS_FOR_CASES = 6
_MOST_UNITS_FOR_CASES = 5
_MOST_INPUTS_TRAINED = 10
_MOST_UNITS_TRAINED = 64
_TRAININGS = 6
_SIZES_FOR_RISING_EDGES = range(6, rising_encoding.MAX_INPUTS + 1)


def by_sat(
    best: BestBounds,
    face: Face,
    quantity: str,
    place: Workplace | None,
    k: int,
    *,
    is_whole: bool = True,
) -> Strategy:
    """For a problem with a cut number. The planes of a mere face are no solution of the whole."""
    if k > MAX_PLANES:
        return
    restriction = best.restriction if is_whole else best.restriction.without("through_origin")
    # No 4 planes at all cut the 5-cube, and only the CNF for all planes breaks symmetries.
    if (face.function.n, k) == (5, 4) and face.function.requires_every_edge:
        restriction = UNRESTRICTED
    attempt = ask(face.function, restriction, quantity, k, Effort(best.deadline, place))
    planes = yield from _planes_unless_refuted(best, face, quantity, k, attempt)
    if planes is None or not is_whole:
        return
    if quantity == CUT:
        _offer_cut(best, face, planes)
    elif isinstance(output := fit_output(planes, face.function, best.deadline), Plane):
        _offer_steps(best, face, planes, output)


def by_listing(best: BestBounds, face: Face, known: KnownLists, k: int) -> Strategy:
    """For a cut number with bounded weights."""
    try:
        conditions = cutting(problem_of(face.function, best.restriction, best.deadline), k)
    except MalformedCertificate:  # past the checker's limits
        return
    outcome = yield from by_list(conditions, best.restriction.max_weight, known, best.deadline)
    if isinstance(outcome, Refuted):
        best.offer_lower(CUT, k + 1, face.lift_evidence(outcome.evidence))
    elif isinstance(outcome, list):
        _offer_cut(best, face, [Plane(w, b) for *w, b in outcome])


def by_shared_sat(best: BestBounds, place: Workplace | None, k: int) -> Strategy:
    """For steps with shortcuts, or under several outputs."""
    shortcuts = best.architecture.shortcuts
    if best.n > shared_encoding.MAX_INPUTS or k > shared_encoding.MAX_UNITS:
        return
    clauses = shared_encoding.estimated_clauses(best.n, len(best.outputs), shortcuts, k)
    if clauses > shared_encoding.MAX_CLAUSES:
        return
    yield
    attempt = ask_shared(best.outputs, shortcuts, k, Effort(best.deadline, place))
    planes = yield from _planes_unless_refuted(best, Face.whole(best.outputs[0]), WIDTH, k, attempt)
    if planes is not None:
        best.offer_network(conversions.completed(best, planes))


def by_rising_edges(best: BestBounds, k: int) -> Strategy:
    """For steps with shortcuts under one output. It can rule a network out, but never find one."""
    if best.n in _SIZES_FOR_RISING_EDGES and k <= rising_encoding.MAX_UNITS:
        attempt = ask_rising(best.outputs[0], k, Effort(best.deadline, best.workplace))
        yield from _planes_unless_refuted(best, Face.whole(best.outputs[0]), WIDTH, k, attempt)


def by_parallelograms(best: BestBounds, k: int) -> Strategy:
    """For sigmoids under one output. It can rule out two, or one with shortcuts."""
    if k + best.architecture.shortcuts != 2 or best.n > _MOST_INPUTS_FOR_CASES:
        return
    tree = yield from parallelogram_tree(best.outputs[0])
    if tree:
        best.offer_lower(WIDTH, k + 1, {"kind": "parallelograms", "tree": tree})


def _planes_unless_refuted(
    best: BestBounds, face: Face, quantity: str, k: int, attempt: Attempt
) -> Generator[None, None, list[Plane] | None]:
    """A refutation goes straight to the bounds."""
    outcome = yield from attempt
    if isinstance(outcome, ProofTooLarge):
        raise GaveUp(ProofTooLarge.REASON)
    if isinstance(outcome, Refuted):
        evidence = face.lift_evidence(outcome.evidence, best.restriction, outcome.restriction)
        best.offer_lower(quantity, k + 1, evidence)
    return _without_constants(outcome) if isinstance(outcome, list) else None


def by_cases(best: BestBounds, k: int) -> Strategy:
    """For ReLUs under one output. Each division into positive and negative units gets its turn."""
    if best.n > _MOST_INPUTS_FOR_CASES or k > _MOST_UNITS_FOR_CASES:
        return
    outcomes: dict[int, CaseTree | Found | None] = {}

    def search(positive: int) -> Strategy:
        cases = Cases(best.outputs[0], best.architecture.shortcuts, k, positive)
        outcomes[positive] = yield from cases.search()

    for _ in in_turns(map(search, range(k + 1))):
        for outcome in outcomes.values():
            if isinstance(outcome, Found):
                units = [Plane(w, b).with_integers() for *w, b in outcome.units.tolist()]
                rounded = conversions.rounded_relus(best, outcome.units.astype(float))
                best.offer_network(rounded or conversions.completed(best, units))
                return
        yield
    trees = [tree.nodes for _, tree in sorted(outcomes.items()) if isinstance(tree, CaseTree)]
    if len(trees) > k:
        best.offer_lower(WIDTH, k + 1, {"kind": "cases", "trees": trees})


def by_training(best: BestBounds, k: int) -> Strategy:
    """For ReLUs and sigmoids. It can find a network, but never rule one out."""
    if best.n > _MOST_INPUTS_TRAINED or not 0 < k <= _MOST_UNITS_TRAINED:
        return
    X = cube.corners(best.n).astype(float)
    signs = best.target.signs.astype(float)
    rng = np.random.default_rng(0)
    for _ in range(_TRAININGS):
        layers = yield from descent.trained(X, signs, best.architecture, k, rng)
        if layers is None:
            continue
        hidden, last = layers
        if best.architecture.activation == "relu":
            network = conversions.rounded_relus(best, hidden)
        else:
            network = conversions.rounded_sigmoids(best, hidden, last)
        if network:
            best.offer_network(network)
            return


def descend_by_search(best: BestBounds, face: Face, quantity: str) -> Strategy:
    """Lower the upper bound by local search: in long strides at first, then plane by plane."""
    rng = np.random.default_rng(0)
    strides_in_gap = 4
    while (upper := best.bounds(quantity).upper) and best.is_open(quantity, upper - 1):
        stride = max((upper - best.bounds(quantity).lower) // strides_in_gap, 1)
        k = min(upper - stride, MOST_SEARCHED)
        problem = SearchProblem.complete(face.function, k, network=quantity == WIDTH)
        candidates = short_candidates(problem, rng, best.deadline)
        patience = PATIENCE if stride == 1 else PATIENCE // 20
        for count, candidate in enumerate(islice(candidates, patience), 1):
            if candidate.score == problem.goal:
                _offer_candidate(best, face, candidate)
            if count % _TRIALS_IN_A_SLICE == 0:
                yield
            if not best.is_open(quantity, k):
                break
        else:
            if stride == 1 or k == MOST_SEARCHED:
                return
            strides_in_gap *= 2


def _offer_candidate(best: BestBounds, face: Face, candidate: Candidate) -> None:
    planes = polish.small_planes(polish.planes_of(candidate), candidate.reduction)
    if output := polish.output_of(candidate):
        _offer_steps(best, face, planes, output)
    else:
        _offer_cut(best, face, _without_constants(planes))


def _offer_cut(best: BestBounds, face: Face, planes: Sequence[Plane]) -> None:
    best.offer_planes([face.lift_plane(plane) for plane in planes])


def _offer_steps(best: BestBounds, face: Face, planes: Sequence[Plane], output: Plane) -> None:
    best.offer_network(face.lift_network(Network.of_planes(planes, [output], face.function.n)))


def _without_constants(planes: Sequence[Plane]) -> list[Plane]:
    return [plane for plane in planes if any(plane.w)]
