"""Which strategies suit a problem. Some of them solve a simpler problem with the same loop."""

from collections.abc import Sequence
from functools import partial

from cubecut.exact.evidence.certify import Json
from cubecut.exact.evidence.quantities import CUT, WIDTH
from cubecut.exact.networks.network import Network
from cubecut.exact.networks.shallow import side_by_side
from cubecut.exact.sat import attempt
from cubecut.exact.solving import conversions, first_bounds, methods
from cubecut.exact.solving.best import BestBounds
from cubecut.exact.solving.faces import Face, busiest_faces
from cubecut.exact.solving.turns import Strategy, climb, descend, in_turns, later
from cubecut.exact.targets.target import Target
from cubecut.proofs.checker.widths.architecture import PLAIN, Architecture

_FACE_SIZES_FOR_CUTS = (5, 6, 7)
_FACE_SIZES_FOR_WIDTHS = (4, 5, 6)
_MOST_UNITS_PRUNED = 32
_MOST_INPUTS_LISTED = 8


def work(best: BestBounds, quantities: Sequence[str] = (WIDTH,)) -> Strategy:
    """Everything that suits the problem, until these quantities are settled."""
    for _ in _slices(best, quantities):
        yield
        if all(best.bounds(quantity).settled for quantity in quantities):
            return
        best.deadline.poll()


def _slices(best: BestBounds, quantities: Sequence[str]) -> Strategy:
    if best.has_cut_number:
        with best.without_time_limit():  # so that even the shortest limit gets an answer
            first_bounds.count_edges(best)
    elif best.architecture == PLAIN and len(best.outputs) == 1:
        yield from _through_cut_number(best)
        return
    else:
        first_bounds.count_answers(best)
    if len(best.outputs) > 1:
        yield from in_turns([_output_by_output(best), *_for_width(best, None)])
        return
    face = Face.essential(best.outputs[0], best.restriction)
    first_bounds.construct(best, face)
    yield
    if best.has_cut_number:
        yield from in_turns(_for_planes(best, face, quantities))
    else:
        yield from in_turns(_for_width(best, face))


def _for_planes(best: BestBounds, face: Face, quantities: Sequence[str]) -> list[Strategy]:
    """For a problem with a cut number."""
    n = face.function.n
    parts = busiest_faces(face, _FACE_SIZES_FOR_CUTS, best.deadline)
    # With 6 inputs the SAT solver is quicker, unless more than two edges in three are required.
    is_searched = n in methods.SEARCHED_SIZES and (n > 6 or face.function.edges_required > 128)
    chosen = []
    # A cut number is the cheaper way to a width's lower bound, so it goes first in either case.
    for quantity in dict.fromkeys([CUT, *quantities]):
        is_wanted = quantity in quantities
        if is_searched and is_wanted:
            chosen.append(methods.descend_by_search(best, face, quantity))
        for part in parts:
            on_part = partial(methods.by_sat, best, part, quantity, best.workplace, is_whole=False)
            chosen.append(climb(best, quantity, on_part))
        if n > attempt.MAX_INPUTS:
            continue
        sat = partial(methods.by_sat, best, face, quantity)
        chosen.append(climb(best, quantity, partial(sat, best.workplace)))
        if is_wanted:
            down = descend(best, quantity, partial(sat, None), most=attempt.MAX_PLANES, climbs=True)
            chosen.append(later(down, 1))  # small cases are over before this starts
    if best.restriction.max_weight and n <= _MOST_INPUTS_LISTED:
        listing = partial(methods.by_listing, best, face, {})
        chosen.append(later(climb(best, CUT, listing), 1))
        chosen.append(later(descend(best, CUT, listing, climbs=True), 20))
    return chosen


def _for_width(best: BestBounds, face: Face | None) -> list[Strategy]:
    """For any other problem. `face` is the whole cube of the output, if there is just one."""
    activation = best.architecture.activation
    chosen = []
    if activation == "sigmoid":
        chosen.append(_imitate(best, Architecture("step", True)))
        if not best.architecture.shortcuts:  # these are harder to find, and seldom fewer
            chosen.append(later(_imitate(best, Architecture("sigmoid", True)), 20))
            chosen.append(later(_imitate(best, PLAIN), 30))
    else:
        chosen.append(_prune(best))
    if face:
        parts = busiest_faces(face, _FACE_SIZES_FOR_WIDTHS, best.deadline)
        chosen += [_on_face(best, part) for part in parts]
    if activation == "step":
        chosen.append(climb(best, WIDTH, partial(_for_steps, best)))
        down = descend(best, WIDTH, partial(methods.by_shared_sat, best, None), climbs=True)
    else:
        if face:
            by_tree = methods.by_cases if activation == "relu" else methods.by_parallelograms
            chosen.append(climb(best, WIDTH, partial(by_tree, best)))
        down = descend(best, WIDTH, partial(methods.by_training, best), climbs=False)
    # Constructions come first, and small cases are over before this starts.
    return [*chosen, later(down, 6 + 4 * len(best.outputs))]


def _for_steps(best: BestBounds, k: int) -> Strategy:
    """The CNF by rising edges is far smaller, so it goes first."""
    if best.architecture.shortcuts and len(best.outputs) == 1:
        yield from methods.by_rising_edges(best, k)
    yield from methods.by_shared_sat(best, best.workplace, k)


def _prune(best: BestBounds) -> Strategy:
    """Drop each unit that the outputs can do without."""
    while best.network and best.network.width <= _MOST_UNITS_PRUNED:
        units = best.network.planes
        kept = list(units)
        for unit in units:
            fewer = [other for other in kept if other is not unit]
            if len(fewer) >= best.bounds(WIDTH).lower and conversions.suffice(best, fewer):
                kept = fewer
        if best.would_improve(len(kept)):
            best.offer_network(conversions.completed(best, kept))
        pruned = best.network
        yield
        if best.network is pruned:
            return


def _through_cut_number(best: BestBounds) -> Strategy:
    """Steps under one output have a cut number, even where the certificate does not state it."""
    inner = BestBounds(Target.of(best.outputs[0]), deadline=best.deadline, workplace=best.workplace)
    for _ in work(inner):
        quantity = inner.width_rests_on
        evidence = {"kind": "plain", "for": quantity, "evidence": inner.lower_evidence(quantity)}
        best.offer_network(inner.network)
        best.offer_lower(WIDTH, inner.bounds(WIDTH).lower, evidence)
        yield


class _Part:
    """The problem of one output on one face. Its unused inputs are fixed too."""

    def __init__(self, whole: BestBounds, face: Face) -> None:
        self.best = BestBounds(
            Target.of(face.function),
            whole.architecture,
            deadline=whole.deadline,
            workplace=whole.workplace,
            layered=True,
        )
        free = {face.free_inputs[j] for j in self.best.target.positions}
        fixed = tuple(0 if j in free else side or -1 for j, side in enumerate(face.fixed))
        self.face = Face(self.best.outputs[0], fixed)

    @property
    def lower(self) -> int:
        return self.best.bounds(WIDTH).lower

    @property
    def evidence(self) -> Json:
        """That the output needs `lower` units on the whole cube."""
        return self.face.lift_evidence(self.best.lower_evidence(WIDTH))


def _output_by_output(best: BestBounds) -> Strategy:
    """No output can do with fewer units than it needs alone, and side by side they suffice."""
    parts = [_Part(best, Face.whole(output)) for output in best.outputs]
    joined: list[Network] = []
    for _ in in_turns(work(part.best) for part in parts):
        for number, part in enumerate(parts, 1):
            evidence = {"kind": "output", "output": number, "evidence": part.evidence}
            best.offer_lower(WIDTH, part.lower, evidence)
        networks = [part.best.network for part in parts if part.best.network]
        if len(networks) == len(parts) and networks != joined:
            joined = networks
            lifted = [part.face.lift_network(own) for part, own in zip(parts, joined, strict=True)]
            best.offer_network(side_by_side(lifted, best.architecture))
            if best.architecture.activation != "sigmoid":
                yield from _prune(best)
        yield


def _on_face(best: BestBounds, face: Face) -> Strategy:
    """A face needs no more units than the cube."""
    part = _Part(best, face)
    for _ in work(part.best):
        best.offer_lower(WIDTH, part.lower, part.evidence)
        if not part.best.would_improve(best.bounds(WIDTH).lower):
            return
        yield


def _imitate(best: BestBounds, architecture: Architecture) -> Strategy:
    """Sigmoids can imitate steps, and one more of them can imitate shortcuts."""
    other = BestBounds(best.target, architecture, deadline=best.deadline, layered=True)
    extra_units = 1 if architecture.shortcuts and not best.architecture.shortcuts else 0
    converted = None
    for _ in work(other):
        if other.network and other.network is not converted:
            converted = other.network
            best.offer_network(conversions.sigmoids_for(best, converted))
        if not best.would_improve(other.bounds(WIDTH).lower + extra_units):
            return
        yield
