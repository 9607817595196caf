"""The inspection: its sections in their order, and the one budget of time that they share."""

from dataclasses import replace

import numpy as np

from cubecut.exact.network_proofs.inside.places import Place
from cubecut.exact.sat.splitting import workplace
from cubecut.numeric.describing.basis import Basis
from cubecut.numeric.describing.functions import Nearest
from cubecut.numeric.inspection import circuits, errors, minima, planes, units
from cubecut.numeric.inspection.checkpoints import with_earlier
from cubecut.numeric.inspection.descriptions import with_descriptions
from cubecut.numeric.inspection.diagnosis import with_obstacles
from cubecut.numeric.inspection.hidden_space import distances_from, lines_of
from cubecut.numeric.inspection.request import Request
from cubecut.numeric.inspection.result import DoesNotApply, Inspection
from cubecut.numeric.inspection.schedule import (
    BRIEF,
    COUNT,
    VERDICT_SHARE,
    Section,
    stored,
    through,
)
from cubecut.numeric.inspection.separability import separability_of
from cubecut.numeric.inspection.verdict import verdict_on
from cubecut.runtime.compiled import one_thread
from cubecut.runtime.deadline import Deadline

_MOST_WEIGHTS_IN_LINES = 1 << 19


@one_thread()
@np.errstate(all="ignore")  # doubles may overflow, and decide nothing
def inspect_request(
    request: Request, deadline: Deadline, workers: int | None = None, scheduler: str | None = None
) -> Inspection:
    """Every command and function gets its inspection from here. Workers share a hard proof."""
    with workplace(None, workers, scheduler) as place:
        found = verdict_on(request, deadline.share(VERDICT_SHARE), place.runner if place else None)
    found = through([COUNT], found, deadline)
    found = through(_SECTIONS, _with_identity_settled(found), deadline)
    return replace(stored(found), seconds_left=deadline.seconds_left)


def inspect_errors(request: Request, deadline: Deadline) -> Inspection:
    """Only the verdict in exact arithmetic, and the count of errors."""
    found = verdict_on(request, deadline.share(VERDICT_SHARE), in_floats=False)
    return stored(through([COUNT], found, deadline))


def _with_identity_settled(found: Inspection) -> Inspection:
    """A function that was found is a guess, until the network is proved to compute it."""
    identity, proof, score = found.request.identity, found.proof, found.scores.total
    if identity is None or proof is None:
        return found
    if proof:
        identity = replace(identity, basis=Basis("proved"))
    elif proof.counterexample:
        target, is_sampled = found.target, not found.bases["outputs"].is_certain
        place = target.point(found.network.coding.rows(np.array(proof.counterexample)))
        nearest = Nearest(target.name, score.correct, score.of, is_sampled, place)
        identity = replace(identity, nearest=nearest)
    if identity.is_cut_short and not proof:
        found = found.left_open("what it computes")
    return replace(found, request=replace(found.request, identity=identity))


def _with_threshold_reading(found: Inspection, deadline: Deadline) -> Inspection:
    found.require_true_target()
    request = found.request
    if not found.network.has_threshold_reading:
        raise DoesNotApply("only sigmoid and tanh units have a threshold reading")
    if found.network.has_only_steps:
        raise DoesNotApply("it has steps already")
    reading = replace(
        request.reading, network=found.network.threshold_reading(), assumed={}, rivals=(), run=None
    )
    as_steps = replace(request.with_reading(reading), target=request.compared)
    verdict = verdict_on(as_steps, deadline.share(VERDICT_SHARE), in_floats=False)
    return replace(found, as_steps=stored(through(BRIEF, replace(verdict, hints=()), deadline)))


def _with_lines(found: Inspection, _: Deadline) -> Inspection:
    network = found.network
    units.require_planes(network)
    if not found.target.is_listable or network.layers[0].W.size > _MOST_WEIGHTS_IN_LINES:
        raise DoesNotApply("it has too many inputs; numeric.unit_lines gives them")
    return replace(found, lines=lines_of(network))


def _with_separability(found: Inspection, deadline: Deadline) -> Inspection:
    rows = found.request.compared
    if rows.is_on_corners or len(rows.names) > 1 or not found.network.starts_with_planes:
        raise DoesNotApply("it is decided for a hidden layer, on points with one output")
    return replace(found, separability=separability_of(Place.last(found.network), rows, deadline))


def _with_probe(found: Inspection, _: Deadline) -> Inspection:
    request = found.request
    if request.probe is None:
        raise DoesNotApply("none was given")
    X, _wanted = request.trained_on.in_coding(found.network.inputs).arrays()
    probe = found.network.rows(np.array(request.probe, float))
    return replace(found, probe=distances_from(found.network, probe, X))


_SECTIONS = [
    Section("where", 0.3, errors.with_where, "where it is wrong"),
    Section("circuit", 0.7, circuits.with_any_circuit),
    Section("integer_circuit", 0.5, circuits.with_integer_circuit, "the circuit in integers"),
    Section("circuits_of_heads", 0.5, circuits.with_circuits_of_heads, circuits.CIRCUITS_OF_HEADS),
    Section("descriptions", 0.3, with_descriptions, "the descriptions of its units"),
    Section("planes", 0.5, planes.with_shown_planes),
    Section("checkpoints", 0.8, with_earlier),
    Section("as_steps", 0.3, _with_threshold_reading),
    Section("exact_answer", 1, minima.with_exact_answer),
    Section("splits", 0.4, units.with_splits, "the units' splits"),
    Section("cuts", 0.5, units.with_cuts, "which edges are cut"),
    Section("collisions", 1, units.with_collisions, "which inputs share a code"),
    Section("ablation", 1, units.with_ablations, "the score without each unit"),
    Section("status", 0.7, units.with_needs),
    Section("planes", 0.6, planes.with_all_planes),
    Section(
        "integer_network",
        0.8,
        minima.with_integer_networks,
        "an integer network with the same codes",
    ),
    Section("minimum_as_steps", 0.7, minima.with_minimum_as_steps),
    Section("minimum", 0.2, minima.with_minimum),
    Section("nearest_solution", 0.8, minima.with_nearest, "the nearest minimal network"),
    Section("lines", 1, _with_lines),
    Section("probe", 1, _with_probe),
    Section("separability", 1, _with_separability, "separability in hidden space"),
    Section("obstacles", 1, with_obstacles),
]
