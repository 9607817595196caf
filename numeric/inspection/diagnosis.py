"""Why a run did not learn."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from cubecut.exact import BooleanFunction, Network, Plane
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.geometry.cuts import cuts_of
from cubecut.exact.geometry.hidden_layer import distinct_rows
from cubecut.exact.linear.units import fit_output
from cubecut.exact.targets.alignment import same_samples
from cubecut.numeric.inspection.result import DoesNotApply, Inspection, Obstacle
from cubecut.numeric.inspection.verdict import row_scores
from cubecut.numeric.runs.run import Run
from cubecut.numeric.training.layout import Layout
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import GaveUp, argument, counted, listed

_UNMOVED, _SATURATED = 1e-9, 10
_JITTER = 0.1


def with_obstacles(found: Inspection, deadline: Deadline) -> Inspection:
    run = found.request.own_run
    if run is None or run.settings is None:
        raise DoesNotApply("it was not trained here")
    return replace(found, obstacles=obstacles_of(run, found, deadline))


def obstacles_of(run: Run, found: Inspection, deadline: Deadline) -> tuple[Obstacle, ...]:
    """On a cube, a network with a threshold reading has learned only once that is right."""
    steps = found.threshold if found.target.is_boolean else None
    score = (steps or found).on_training_rows
    if score.is_perfect:
        return tuple(_memorised(run, found))
    obstacles = [
        *_diverged(run),
        *(_too_few_planes if run.layout.is_deep else _too_few_units)(run, found),
        *_symmetries(run),
        *_without_gradient(run),
    ]
    if steps and run.data.is_boolean and not run.layout.shortcuts:
        obstacles.append(_geometry(run, found, steps, deadline))
    elif not obstacles:
        remedy = f"A larger {argument('epochs')} or {argument('hidden')} may help."
        wrong = counted(score.of - score.correct, run.noun)
        obstacles.append(Obstacle("unfinished", f"Still wrong: {wrong}. {remedy}"))
    return tuple(obstacles)


def _memorised(run: Run, found: Inspection) -> Iterator[Obstacle]:
    is_refuted = found.proof is not None and found.proof.counterexample is not None
    if run.sampled_from and is_refuted and not run.watch.kept_heads:
        text = (
            "It is right on its training rows, but not on every input. A larger "
            f"{argument('sample')}, {argument('weight_decay')} or {argument('epochs')} may help."
        )
        yield Obstacle("memorised", text)


def _diverged(run: Run) -> Iterator[Obstacle]:
    if run.stopped:
        yield Obstacle("diverged", f"Training {run.stopped}.")


def _too_few_units(run: Run, found: Inspection) -> Iterator[Obstacle]:
    """Sigmoids may do with fewer units than steps, so each has its own minimum."""
    has, own, remedy = run.layout.width, found.minimum, f"Raise {argument('hidden')}"
    steps = found.as_steps.minimum if found.as_steps else None
    if own and has < own.width.lower:
        where = "" if same_samples(own.target, run.data) else " to be right on every input"
        text = (
            f"Too few units: a {found.network.kind} network needs at least {own.width.lower}"
            f"{where}, and this one has {has}. {remedy}."
        )
        yield Obstacle("too_few_units", text)
    elif steps and has < steps.width.lower:
        text = (
            f"Its threshold reading cannot become right, as that takes {steps.width.lower} steps "
            f"or more. The bound is not for the {found.network.kind} network itself. {remedy} if "
            "you want it right as steps."
        )
        yield Obstacle("too_few_steps", text)


def _too_few_planes(run: Run, found: Inspection) -> Iterator[Obstacle]:
    """The widths that are solved for are those of one layer, but the cut number binds any depth."""
    has, solved = run.layout.hidden[0], found.solved
    must_cut = run.layout.has_steps and not run.layout.shortcuts
    if must_cut and solved and solved.cut_number and has < solved.cut_number.lower:
        text = (
            f"Its threshold reading cannot become right, as that takes {solved.cut_number.lower} "
            f"planes or more, and its first layer has {has}. The bound is not for the "
            f"{found.network.kind} network itself."
        )
        yield Obstacle("too_few_steps", text)


def _without_gradient(run: Run) -> Iterator[Obstacle]:
    operation, X = run.layout.operation, run.watch.samples.X
    can_die = operation.slopes and operation.slopes[0] == 0
    if can_die and (dead := _never_on(run)):
        text = (
            f"{counted(dead, operation.label)} of {run.layout.width} ended up off at every sample, "
            f"where no gradient reaches it. Try another {argument('rng')}, or a larger "
            f"{argument('hidden')}."
        )
        yield Obstacle("dead_units", text)
    can_saturate = operation.levels and not run.data.coding
    if can_saturate and np.median(abs(X @ run.start.layers[0].weights.T)) > _SATURATED:
        text = (
            f"The inputs are as large as {abs(X).max():g}, so most {operation.label} units start "
            "out flat, and pass no gradient. Rescale the columns to about 1."
        )
        yield Obstacle("saturated", text)


def _never_on(run: Run) -> int:
    """How many hidden units are off at every sample."""
    network, X = run.final, run.watch.samples.X
    read = [X, *(values for _, values in network.sums(X))]
    layers = zip(network.hidden_layers, read, strict=False)
    return sum(int(np.count_nonzero(~layer.is_on(values).any(axis=0))) for layer, values in layers)


def _symmetries(run: Run) -> Iterator[Obstacle]:
    """Exact symmetries of the start, which gradient descent cannot break."""
    if not (run.settings and run.epochs):
        return
    layout, data, remedy = run.layout, run.data, f"Try {argument('jitter', _JITTER)}."
    W1 = np.array([layout.weights(state).W1 for state in run.snapshots])
    is_stuck = (abs(W1 - W1[0]).max(axis=(0, 1)) <= _UNMOVED) & ~W1[0].any(axis=0)
    stuck = [
        data.input_names[j]
        for j in np.flatnonzero(is_stuck).tolist()
        if not data.is_boolean or any(f.required_along(j) for f in data.functions)
    ]
    if stuck:
        text = (
            f"No gradient reaches {listed(stuck)}: the start ignores "
            f"{'it' if len(stuck) == 1 else 'them'}, and by symmetry the pulls on those weights "
            f"cancel exactly. {remedy}"
        )
        yield Obstacle("no_gradient", text)
    for number, units in _twins(layout, run.snapshots[0]):
        where = f" of layer {number}" if layout.is_deep else ""
        text = (
            f"Units {listed(units)}{where} start as exact twins, so they get the same gradient and "
            f"act as one. {remedy}"
        )
        yield Obstacle("twin_units", text)


def _twins(layout: Layout, parameters: Floats) -> Iterator[tuple[int, list[int]]]:
    """A layer, and units of it that have the same weights, in and out. Both count from 1."""
    layers = layout.hidden_weights(parameters)
    readers = [*(layer.W for layer in layers[1:]), layout.weights(parameters).W2]
    for number, (layer, reader) in enumerate(zip(layers, readers, strict=True), 1):
        groups: dict[bytes, list[int]] = {}
        for unit, row in enumerate(np.column_stack([*layer, reader.T]), 1):
            groups.setdefault((row + 0.0).tobytes(), []).append(unit)
        yield from ((number, units) for units in groups.values() if len(units) > 1)


def _geometry(run: Run, found: Inspection, steps: Inspection, deadline: Deadline) -> Obstacle:
    """Of the first trained head whose threshold reading is wrong."""
    function = run.data.functions[0]
    if len(run.data.names) > 1:
        trained = steps.network.heads(slice(run.watch.kept_heads, None))
        scores = row_scores(trained, run.data)
        function = run.data.functions[[score.is_perfect for score in scores].index(False)]
    try:
        obstacle = _what_the_planes_lack(found, function, deadline)
    except GaveUp as reason:
        obstacle = Obstacle("undecided", f"Whether its planes would do is undecided: {reason}.")
    if run.layout.outputs == 1:
        return obstacle
    return replace(obstacle, text=f"For {function.label}: {obstacle.text}")


def _what_the_planes_lack(
    found: Inspection, function: BooleanFunction, deadline: Deadline
) -> Obstacle:
    planes, cuts = found.network.planes, found.cuts
    is_deep = not found.network.has_one_hidden_layer
    if cuts is None or cuts.function != function:
        cuts = cuts_of(planes, function, deadline)
    if not cuts.complete:
        text = (
            f"No plane{' of the first layer' if is_deep else ''} cuts "
            f"{cuts.edges_required - cuts.edges_cut} of the {cuts.edges_required} "
            f"required edges, such as {cube.edge_text(cuts.uncut[0])}."
        )
        if found.collisions:
            text += " As steps, corners that share a code get the same answer from any output unit."
        return Obstacle("uncut_edges", text)
    if is_deep:
        return _what_later_layers_lack(found.network, function)
    if isinstance(fit_output(planes, function, deadline), Plane):
        text = (
            "The planes would do, but the output unit has not found its weights. Try a larger "
            f"{argument('epochs')}."
        )
        return Obstacle("output_unit", text)
    text = "Every required edge is cut, yet no output unit computes the target from these codes."
    return Obstacle("no_output_unit", text)


def _what_later_layers_lack(network: Network, function: BooleanFunction) -> Obstacle:
    _, code = distinct_rows(network.codes())
    ones, zeros = (
        code[cube.to_flags(function.n, side)] for side in (function.table, function.zeros)
    )
    if np.intersect1d(ones, zeros).size:
        text = (
            "Every required edge is cut, yet corners with different targets share a code in the "
            "first layer, so no later layer of steps can part them."
        )
        return Obstacle("no_output_unit", text)
    text = (
        "The first layer's codes tell the targets apart, but as steps the later layers do not. "
        f"A larger {argument('epochs')} or {argument('hidden')} may help."
    )
    return Obstacle("later_layers", text)
