"""The bounds that need no search: from counting, one linear program, and constructions."""

from math import comb

import numpy as np

from cubecut.exact.evidence import constructions
from cubecut.exact.evidence.quantities import CUT, WIDTH
from cubecut.exact.geometry.plane import Plane
from cubecut.exact.linear.separation import UNRESTRICTED
from cubecut.exact.linear.units import Witness, fit_unit
from cubecut.exact.networks.network import Network
from cubecut.exact.networks.shallow import with_architecture
from cubecut.exact.solving import conversions
from cubecut.exact.solving.best import BestBounds
from cubecut.exact.solving.faces import Face
from cubecut.exact.solving.sigmoids import largest_parity_face
from cubecut.proofs.checker.planes.chains import most_for_one_plane
from cubecut.proofs.checker.widths.answers import MAX_ANSWERS


def count_edges(best: BestBounds) -> None:
    """For a problem with a cut number."""
    (function,) = best.outputs
    if not function.is_constant:
        best.offer_lower(WIDTH, 1, {"kind": "not_constant"})
    chains = -(-function.edges_required // most_for_one_plane(function.n))
    best.offer_lower(CUT, chains, {"kind": "chains"})
    inputs = sorted(constructions.busiest_inputs(function))
    best.offer_planes(constructions.axis_planes(function.n, inputs))
    if not function.is_constant and not best.restriction.without("max_weight"):
        rarer = min(function.table.bit_count(), function.zeros.bit_count())
        best.offer_upper(WIDTH, rarer, {"kind": "corners"})


def count_answers(best: BestBounds) -> None:
    """The outputs are planes in the space of what they read, and each answer needs a cell."""
    signs = best.target.signs
    (complete,) = np.nonzero(signs.all(axis=1))
    _, first = np.unique(signs[complete], axis=0, return_index=True)
    corners = complete[first][:MAX_ANSWERS]
    dimension = 0
    cells = 1
    while cells < len(corners):
        dimension += 1
        cells += comb(len(best.outputs), dimension)
    units = dimension - best.n if best.architecture.shortcuts else dimension
    best.offer_lower(WIDTH, units, {"kind": "answers", "corners": sorted(corners.tolist())})


def construct(best: BestBounds, face: Face) -> None:
    """For one output. The `face` is what remains without the unused inputs."""
    function = face.function
    if function.is_constant:
        output = constructions.constant_output(function)
        with best.without_time_limit():
            best.offer_network(Network.of_planes([], [output], best.n, best.architecture))
        return
    if best.has_cut_number:
        # The 6-cube is left to the search, so that S(6) = 5 owes nothing to a shipped file.
        inputs = sorted(constructions.busiest_inputs(best.outputs[0]))
        if len(inputs) > 6:
            best.offer_planes(constructions.slicing_planes(best.n, inputs))
    unit = fit_unit(function, UNRESTRICTED, best.deadline)
    if isinstance(unit, Witness):
        _rule_out_one_plane(best, face, unit)
    else:
        _use_one_plane(best, face, unit.plane)
    if best.architecture.activation == "sigmoid":
        _count_terms(best)
        return
    if not _is_built(best) and (parallel := constructions.parallel_network(function)):
        if best.architecture.activation == "relu":
            best.offer_network(conversions.parallel_relus(best, parallel))
        else:
            _offer_weights(best, face, parallel)
    # The sum of a term's unit is 1 where it is on, so a ReLU does as the step would.
    if not _is_built(best) and (terms := constructions.term_network(function, best.deadline)):
        _offer_weights(best, face, terms)


def _count_terms(best: BestBounds) -> None:
    if face := largest_parity_face(best.outputs[0], best.deadline):
        units = face.function.n.bit_length() - best.architecture.shortcuts
        best.offer_lower(WIDTH, units, face.lift_evidence({"kind": "terms"}))


def _rule_out_one_plane(best: BestBounds, face: Face, witness: Witness) -> None:
    evidence = face.lift_evidence({"kind": "farkas", **witness.to_json()})
    if best.has_cut_number and not face.function.dont_care:
        best.offer_lower(CUT, 2, evidence)
    best.offer_lower(WIDTH, 1 if best.architecture.shortcuts else 2, evidence)


def _use_one_plane(best: BestBounds, face: Face, plane: Plane) -> None:
    n, architecture = face.function.n, best.architecture
    step = Network.of_planes([plane], [Plane([2], -1)], n)
    if architecture.shortcuts:
        best.offer_network(Network.of_planes([], [plane], n, architecture))
    elif architecture.activation == "relu":
        best.offer_network(conversions.completed(best, [plane]))
    elif architecture.activation == "sigmoid":
        best.offer_network(conversions.sigmoids_for(best, step))
    else:
        best.offer_network(face.lift_network(step))
        if best.restriction:  # it may allow only the opposite plane
            best.offer_network(face.lift_network(Network.of_planes([-plane], [Plane([-2], 1)], n)))


def _offer_weights(best: BestBounds, face: Face, steps: Network) -> None:
    best.offer_network(face.lift_network(with_architecture(steps, best.architecture)))


def _is_built(best: BestBounds) -> bool:
    return best.network is not None and best.bounds(WIDTH).settled
