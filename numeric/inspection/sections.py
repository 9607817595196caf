"""The inspection: its sections in their order, and the one budget of time that they share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from cubecut.exact.networks.steps import threshold_reading
from cubecut.numeric.inspection import minima, planes, units
from cubecut.numeric.inspection.diagnosis import with_obstacles
from cubecut.numeric.inspection.findings import DoesNotApply, Findings
from cubecut.numeric.inspection.hidden_space import distances_from, lines_of, separability_of
from cubecut.numeric.inspection.subject import Subject
from cubecut.numeric.inspection.verdict import verdict_on
from cubecut.runtime.compiled import one_thread
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import GaveUp

_VERDICT_SHARE = 0.85
_FIRST_TURN = 0.5
_MOST_WEIGHTS_IN_LINES = 1 << 19


@dataclass(frozen=True)
class Section:
    """`work` may use this `share` of the time that is left when its turn comes.

    If it raises `DoesNotApply`, the reason is kept under `name`. If it gives up, the `question` is
    listed as undecided.
    """

    name: str
    share: float
    work: Callable[[Findings, Deadline], Findings]
    question: str = ""


@one_thread()
def inspect_subject(subject: Subject, deadline: Deadline) -> Findings:
    """Every command and function gets its inspection from here."""
    found = _inspected(subject, _SECTIONS, deadline)
    return replace(found, seconds_left=deadline.seconds_left)


def _inspected(subject: Subject, sections: Sequence[Section], deadline: Deadline) -> Findings:
    found = verdict_on(subject, deadline.share(_VERDICT_SHARE))
    for section in sections:
        try:
            found = section.work(found, deadline.share(section.share))
        except DoesNotApply as reason:
            found = replace(found, absent={**found.absent, section.name: str(reason)})
        except GaveUp:
            found = found.left_open(section.question)
    return found


def _with_earlier(found: Findings, deadline: Deadline) -> Findings:
    """The later checkpoints go first. Hard ones get a second turn, with the time that is left."""
    subject, earlier = found.subject, dict[int, Findings]()
    waiting = sorted(subject.earlier, reverse=True)
    for share in (_FIRST_TURN, 1):
        turn = deadline.share(share)
        for position, epoch in enumerate(waiting):
            if epoch in earlier and turn.is_over:
                break
            # Early checkpoints are refuted at once, so the late ones may have more than a share.
            own_time = turn.share(2 / (len(waiting) - position))
            each = _inspected(subject.with_reading(subject.earlier[epoch]), _BRIEF, own_time)
            if each.proof is not None:
                each = replace(each, proof=replace(each.proof, certificate=None))
            if epoch not in earlier or _progress(each) >= _progress(earlier[epoch]):
                earlier[epoch] = each
        waiting = [epoch for epoch in waiting if _progress(earlier[epoch]) < 2]
    return replace(found, earlier=dict(sorted(earlier.items())))


def _progress(found: Findings) -> int:
    """0 if undecided, 1 if its circuit is unfinished, 2 if more time would not help."""
    if found.proof is None or not found.network.is_provable:
        return 2
    if found.proof.verdict == "undecided":
        return 0
    return 1 if found.circuit is not None and not found.circuit.is_finished else 2


def _with_threshold_reading(found: Findings, deadline: Deadline) -> Findings:
    subject, steps = found.subject, threshold_reading(found.network)
    if steps is None:
        raise DoesNotApply("only sigmoid and tanh units have a threshold reading")
    if found.network.has_only_steps:
        raise DoesNotApply("it has steps already")
    reading = replace(subject.reading, network=steps, assumed={})
    as_steps = replace(subject.with_reading(reading), target=subject.compared)
    return replace(found, as_steps=replace(_inspected(as_steps, _BRIEF, deadline), hints=()))


def _with_lines(found: Findings, _: Deadline) -> Findings:
    network = found.network
    if not network.hidden_layers:
        raise DoesNotApply("it has no hidden layer")
    if not found.target.is_listable or network.layers[0].W.size > _MOST_WEIGHTS_IN_LINES:
        raise DoesNotApply("it has too many inputs; numeric.unit_lines gives them")
    return replace(found, lines=lines_of(network))


def _with_separability(found: Findings, deadline: Deadline) -> Findings:
    rows = found.subject.compared
    if rows.is_boolean or len(rows.names) > 1 or not found.network.hidden_layers:
        raise DoesNotApply("it is decided for a hidden layer, on points with one output")
    return replace(found, separability=separability_of(found.network, rows, deadline))


def _with_probe(found: Findings, _: Deadline) -> Findings:
    subject = found.subject
    if subject.probe is None:
        raise DoesNotApply("none was given")
    X, _wanted = subject.trained_on.in_coding(found.network.inputs).arrays()
    probe = found.network.rows(np.array(subject.probe, float))
    return replace(found, probe=distances_from(found.network, probe, X))


_BRIEF = [Section("planes", 1, planes.with_shown_planes)]
"""What a checkpoint and a threshold reading get, after their verdict."""

_SECTIONS = [
    Section("planes", 0.5, planes.with_shown_planes),
    Section("checkpoints", 0.8, _with_earlier),
    Section("as_steps", 0.3, _with_threshold_reading),
    Section("exact_answer", 1, minima.with_exact_answer),
    Section("splits", 0.4, units.with_splits, "the units' splits"),
    Section("cuts", 0.5, units.with_cuts, "which edges are cut"),
    Section("collisions", 1, units.with_collisions),
    Section("ablation", 1, units.with_ablations),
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
