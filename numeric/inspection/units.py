"""What each hidden unit does on the rows: its split, whether it is needed, and its ablation."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from cubecut.exact import Network
from cubecut.exact.geometry.arrays import Floats
from cubecut.exact.geometry.cuts import cuts_of
from cubecut.exact.geometry.hidden_layer import code_text, distinct_rows
from cubecut.exact.network_proofs.branch_and_bound.costs import SECOND, Costs
from cubecut.exact.networks import readouts
from cubecut.exact.networks.parts import Part
from cubecut.exact.targets.target import Target
from cubecut.numeric.describing.basis import Basis
from cubecut.numeric.describing.changes import LayerPair, behaviours
from cubecut.numeric.describing.needs import needs_of
from cubecut.numeric.describing.splits import splits_of
from cubecut.numeric.inspection.result import FEW_UNITS, Collision, DoesNotApply, Inspection
from cubecut.runtime.deadline import NEVER, OPTIONAL_TIME_LIMIT, Deadline
from cubecut.runtime.errors import GaveUp

MAX_COLLISIONS, MAX_COLLIDING = 100, 16
# Work is counted in values of a unit at a row.
_ALWAYS_DONE, _WORK_PER_SECOND, _QUICK = 1 << 23, 1 << 20, 1 << 15
_MOST_ON_A_CUBE, _MOST_ON_POINTS = 1 << 29, 1 << 26
_CHANGES_PER_SECOND = 1 << 24
_SHARE_FOR_PASSES, _MOST_FOR_PASSES, _FOR_A_WEIGHT = 1 / 240, 4, 20
_TOO_MANY = "there are too many rows and units for this time limit"


def require_planes(network: Network) -> None:
    if not network.hidden_layers:
        raise DoesNotApply("it has no hidden layer")
    if network.has_tied_units:
        raise DoesNotApply("its units have a value at each step or position")
    if not network.starts_with_planes:
        raise DoesNotApply("its first hidden units do not read the inputs directly")


def _listed_rows(found: Inspection) -> Target:
    rows = found.request.compared
    require_planes(found.network)
    if not rows.is_listable:
        raise DoesNotApply("the cube is too large to list")
    return rows


def _rows_to_hold(found: Inspection, deadline: Deadline) -> Target:
    """For work that keeps every unit's value at every row."""
    rows = _listed_rows(found)
    work = rows.row_count * len(found.units)
    if work > _ALWAYS_DONE:
        if work > min(_WORK_PER_SECOND * deadline.seconds, _MOST_ON_POINTS):
            raise DoesNotApply(_TOO_MANY)
        deadline.poll()
    return rows


def _for_masks(found: Inspection, deadline: Deadline) -> Deadline:
    """For work on a mask of each first-layer unit. A little of that is done whatever the time."""
    rows = _listed_rows(found)
    size, most = rows.row_count, _MOST_ON_POINTS
    if rows.is_boolean:
        size, most = 1 << rows.n, _MOST_ON_A_CUBE
    work = size * found.network.layers[0].width
    if work > most:
        raise DoesNotApply("there are too many rows and units")
    return NEVER if work <= _ALWAYS_DONE else deadline


def with_splits(found: Inspection, deadline: Deadline) -> Inspection:
    """Twins, idle steps, and what has changed since the start."""
    deadline, rows = _for_masks(found, deadline), found.request.compared
    start, first = found.request.start, found.network.layers[0]
    (splits,) = splits_of(first.W[None], first.b[None], rows, deadline)
    units = {}
    for h, twins in enumerate(splits.twins()):
        status = "idle" if found.threshold and splits.is_idle(h) else None
        units[h] = replace(found.units[h], twins=twins, status=status)
    split = Basis("listed") if rows.is_boolean else Basis.on(rows, "listed")
    found = found.with_units(units, twins=split, status=_of_statuses(found))
    return _with_changes(found, start) if start else found


def _with_changes(found: Inspection, start: Network) -> Inspection:
    """Each unit against the one that stood in its place."""
    old, new, basis = behaviours(start, found.network, found.request.compared)
    layers = list(map(LayerPair, old, new))
    units = {}
    for place, unit in enumerate(found.units):
        own, h = layers[unit.layer - 1], unit.unit - 1
        units[place] = replace(unit, change=own.change(h, h), turned_degrees=own.degrees(h, h))
    return found.with_units(units, change=basis)


def _of_statuses(found: Inspection) -> Basis:
    return Basis.on(found.request.compared, "listed", "threshold reading")


def with_needs(found: Inspection, deadline: Deadline) -> Inspection:
    """Which units the threshold reading's answers need, given new output units."""
    rows, network = _listed_rows(found), found.network
    if found.threshold is None:
        raise DoesNotApply("it has no threshold reading")
    steps = found.threshold.network.with_logits()
    if steps is None or not network.has_one_hidden_layer:
        raise DoesNotApply("it is found for one hidden layer, and not for more than two classes")
    if network.has_shortcuts and not rows.is_boolean:
        raise DoesNotApply("with shortcuts, it is found only on a cube")
    is_slow = len(found.units) > 2 * FEW_UNITS and len(found.units) * rows.row_count > _QUICK
    is_asked = deadline.seconds > OPTIONAL_TIME_LIMIT
    if is_slow and not (is_asked or found.threshold.scores.compared.is_perfect):
        raise DoesNotApply("for so many steps that are not right, it takes a longer time limit")
    try:
        X, _ = _rows_to_hold(found, deadline).arrays()
    except (GaveUp, DoesNotApply):
        return _with_open_statuses(found)
    votes = steps.layers[-1].weights[:, steps.columns(steps.layers[-1])[1]]
    is_on, answers = network.codes(X)[None], steps.answers(X)[None]
    wired = X > 0 if network.has_shortcuts else None
    (needs,) = needs_of(is_on, answers, votes[None], deadline, wired)
    needed, undecided = set(needs.needed), set(needs.undecided)
    units = {
        h: replace(unit, status="needed" if h in needed else "redundant")
        for h, unit in enumerate(found.units)
        if unit.status is None and h not in undecided
    }
    return _with_open_statuses(found.with_units(units, status=_of_statuses(found)))


def _with_open_statuses(found: Inspection) -> Inspection:
    left = sum(unit.status is None for unit in found.units)
    return found.left_open(f"whether {left} of the units are needed") if left else found


def with_ablations(found: Inspection, deadline: Deadline) -> Inspection:
    """The network's score with each unit in turn held at its mean, in doubles."""
    found.require_true_target()
    if found.network.attention_heads or found.network.has_tied_units:
        return _with_ablated_parts(found, deadline)
    rows = _rows_to_hold(found, deadline)
    network, units = found.network, {}
    if any(layer.products is not None for layer in network.layers):
        raise DoesNotApply("it is not worked out through products")
    widths = network.widths
    changes = sum(widths[number] * sum(widths[number + 1 :]) for number in network.hidden_numbers)
    if network.has_one_hidden_layer and network.outputs <= 2:
        deadline = NEVER
    elif rows.row_count * changes > _CHANGES_PER_SECOND * deadline.seconds:
        raise DoesNotApply(_TOO_MANY)
    X, wanted = rows.arrays()
    layers = [(X, X), *network.sums(X)]
    for place, unit in enumerate(deadline.polling(found.units)):
        outputs = _outputs_without(
            network, layers, network.hidden_numbers[unit.layer - 1], unit.unit - 1
        )
        is_right = readouts.are_right(outputs, network.readout, wanted).all(axis=1)
        units[place] = replace(unit, correct_without=int(is_right.sum()))
    return found.with_units(units, correct_without=Basis.on(rows, "listed"))


def _with_ablated_parts(found: Inspection, deadline: Deadline) -> Inspection:
    """Each score takes a whole pass. Heads come first, and get one alone among the heads too."""
    network, rows = found.network, found.request.compared
    heads, every = network.attention_heads, set(network.parts)
    if not rows.is_listable:
        raise DoesNotApply("the cube is too large to list")
    a_pass = rows.row_count * Costs.of(network).corner + _FOR_A_WEIGHT * network.size
    passes = min(deadline.seconds * _SHARE_FOR_PASSES, _MOST_FOR_PASSES) * SECOND / a_pass
    if passes < 2 * len(heads) + 1:
        raise DoesNotApply(_TOO_MANY)
    X, wanted = rows.arrays()
    means = [X.mean(axis=0), *(values.mean(axis=0) for _, values in network.sums(X))]

    def score_without(parts: Iterable[Part]) -> int:
        deadline.poll()
        outputs = network.only(every.difference(parts), means)(X)
        return int(readouts.are_right(outputs, network.readout, wanted).all(axis=1).sum())

    scores = {head: (score_without([head]), score_without(set(heads) - {head})) for head in heads}
    found, units = replace(found, head_scores=scores), {}
    if passes > 2 * len(heads) + len(found.units):
        for place, unit in enumerate(found.units):
            units[place] = replace(unit, correct_without=score_without([(unit.layer, unit.unit)]))
    return found.with_units(units, correct_without=Basis.on(rows, "listed"))


def _outputs_without(
    network: Network, layers: list[tuple[Floats, Floats]], number: int, unit: int
) -> Floats:
    """`layers` has the sums and values of each, from the inputs on. Only changes are passed on."""
    own = layers[number][1][:, unit : unit + 1]
    changes = {number: (own.sum() / max(len(own), 1) - own, slice(unit, unit + 1))}
    for later, layer in enumerate(network.layers[number:], number + 1):
        sums, values = layers[later]
        for source, columns in network.columns(layer).items():
            if source in changes:
                change, changed_units = changes[source]
                sums = sums + change @ layer.weights[:, columns][:, changed_units].T
        changes[later] = layer.operation(sums) - values, slice(None)
    return sums


def _require_codes_decide(found: Inspection) -> None:
    """That the first layer's planes are all that the later layers see of the inputs."""
    found.require_true_target()
    network = found.network
    if network.has_shortcuts:
        raise DoesNotApply("with shortcuts, the outputs see more than the planes")
    if not (network.has_one_hidden_layer or found.threshold):
        raise DoesNotApply("later layers of its kind can part what the first planes do not")


def with_cuts(found: Inspection, deadline: Deadline) -> Inspection:
    deadline, function = _for_masks(found, deadline), found.request.compared.function
    _require_codes_decide(found)
    if function is None:
        raise DoesNotApply("they are counted for one output on a cube")
    if found.target.stated and not function.edges_required:
        raise DoesNotApply("the domain has no edges whose ends differ in target")
    return replace(found, cuts=cuts_of(found.network.planes, function, deadline))


def with_collisions(found: Inspection, deadline: Deadline) -> Inspection:
    _require_codes_decide(found)
    rows = _rows_to_hold(found, deadline)
    X, wanted = rows.arrays()
    is_on = found.network.codes(X)
    first, group = distinct_rows(is_on)
    collisions: dict[int, Collision] = {}
    for column in wanted.T:
        mixed_groups = np.intersect1d(group[column > 0], group[column < 0])
        for mixed in mixed_groups[: MAX_COLLISIONS - len(collisions)]:
            ones, zeros = (
                tuple(map(rows.point, X[(group == mixed) & (column == side)][:MAX_COLLIDING]))
                for side in (1, -1)
            )
            collisions[mixed] = Collision(code_text(is_on[first[mixed]]), ones, zeros)
    return replace(found, collisions=tuple(collisions.values()))
