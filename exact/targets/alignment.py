"""Matching inputs and outputs: of several targets, and of a target and a model."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cubecut.exact.domains import Cube, Rows
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.coding import Coding
from cubecut.exact.targets.gates import Gates
from cubecut.exact.targets.rows import on_rows, rows_with_target, stacked
from cubecut.exact.targets.target import Rule, Target, spread
from cubecut.runtime.errors import BadInput, listed

_MOST_NAMED, _MOST_IN_TABLES = 12, 1 << 26


def joined(targets: Sequence[Target]) -> Target:
    """All their outputs. Boolean inputs are matched by name, and the largest n holds."""
    if len(targets) == 1:
        return targets[0]
    for target in (target for target in targets if target.oracle):
        raise BadInput(f"{target.name} is too large for a table, and so must be the only target")
    if all(target.is_boolean for target in targets):
        return _joined_on_a_cube(targets)
    if all(target.is_boolean or target.rule for target in targets):
        return _joined_as_a_rule(targets)
    if any(target.is_boolean for target in targets) or len({each.n for each in targets}) > 1:
        raise BadInput("several targets must all be Boolean, or all points of one dimension")
    return stacked(targets)


def _joined_on_a_cube(targets: Sequence[Target]) -> Target:
    if _names_by_place(targets) is None:
        targets = _placed_by_name(targets)
    names = _names_by_place(targets) or {}
    positions = tuple(sorted(names))
    if len(positions) > cube.MAX_INPUTS or len(targets) << len(positions) > _MOST_IN_TABLES:
        return _joined_as_a_rule(targets)
    in_order = tuple(names[j] for j in positions)
    outputs = (
        spread(output, target.positions, positions, in_order)
        for target in targets
        for output in target.outputs
    )
    return Target(Cube(max(target.n for target in targets)), positions, tuple(outputs))


def _joined_as_a_rule(targets: Sequence[Target]) -> Target:
    n = max(target.n for target in targets)
    gates, outputs = Gates(n), []
    for target in targets:
        if target.rule:
            outputs += gates.copy_of(target.rule.circuit)
        else:
            bits = [gates.inputs[j] for j in target.reduced.positions]
            outputs += [gates.table(function, bits) for function in target.reduced.outputs]
    names = tuple(name for target in targets for name in target.names)
    return Target(Cube(n), rule=Rule(gates.circuit(outputs), names))


def _names_by_place(targets: Sequence[Target]) -> dict[int, str] | None:
    """None unless each input has one name, and each name one place."""
    pairs = {
        pair
        for target in targets
        for pair in zip(target.positions, target.outputs[0].input_names, strict=True)
    }
    return dict(pairs) if len(pairs) == len(dict(pairs)) == len({b for _, b in pairs}) else None


def _placed_by_name(targets: Sequence[Target]) -> list[Target]:
    """In the order of a target that has them all, or else in that of the alphabet."""
    own = [target.outputs[0].input_names for target in targets]
    if any(names == cube.default_names(len(names)) for names in own):
        raise BadInput(
            "the targets name their inputs differently; use x1, x2, .. in all of them, or in none"
        )
    every = sorted(
        {name for names in own for name in names}, key=lambda name: cube.natural_order(name.lower())
    )
    order = next((names for names in own if len(names) == len(every)), tuple(every))
    return [
        _moved(target, list(map(order.index, names)), len(order))
        for target, names in zip(targets, own, strict=True)
    ]


def _moved(target: Target, places: Sequence[int], n: int) -> Target:
    """On the n-cube, with the inputs at its `positions` moved to these places."""
    order = np.argsort(places)
    names = tuple(target.outputs[0].input_names[i] for i in order)
    axes = len(order) - 1 - order[::-1]

    def moved(mask: int) -> int:
        flags = cube.to_flags(len(order), mask).reshape((2,) * len(order))
        return cube.to_mask(flags.transpose(axes))

    outputs = (
        replace(f, table=moved(f.table), dont_care=moved(f.dont_care), input_names=names)
        for f in target.outputs
    )
    return Target(Cube(n), tuple(sorted(places)), tuple(outputs), classes_of=target.classes_of)


def named_like(target: Target, names: Sequence[str]) -> Target:
    """With its inputs where a model has those of the same names. Others go by position."""
    own, wanted = _lower(target.input_names), _lower(names)
    if target.stated:  # its variables fill the inputs in their order
        return target
    if own == wanted or len(set(own)) < len(own) or len(set(wanted)) < len(wanted):
        return target
    is_default = target.input_names == cube.default_names(target.n)
    has_the_same = set(wanted) == set(own)
    if target.rows:
        picks_columns = set(wanted) < set(own) and tuple(wanted) != cube.default_names(len(wanted))
        if has_the_same or (wanted and picks_columns):
            return _with_columns(target, target.rows, [own.index(name) for name in wanted])
    elif target.is_boolean:
        used = [own[j] for j in target.positions]
        if has_the_same or (set(used) <= set(wanted) and not is_default):
            return _moved(target, [wanted.index(name) for name in used], len(wanted))
    elif has_the_same and not is_default:
        raise BadInput("the model and the target have their inputs in different orders")
    if not is_default and any(a != b and a in wanted for a, b in zip(own, wanted, strict=False)):
        raise BadInput(
            f"the model's inputs are {listed(names[:_MOST_NAMED])}, and the target's are "
            f"{listed(target.input_names[:_MOST_NAMED])}; name them alike"
        )
    return target


def ordered_like(target: Target, names: Sequence[str]) -> Target:
    """With its inputs in that order, if they have those very names."""
    has_the_same = sorted(_lower(target.input_names)) == sorted(_lower(names))
    return named_like(target, names) if has_the_same else target


def _lower(names: Sequence[str]) -> list[str]:
    return [name.lower() for name in names]


def _with_columns(target: Target, rows: Rows, order: list[int]) -> Target:
    X = rows.X[:, order]
    coding = rows.coding or (Coding.of(X) if len(order) <= cube.MAX_INPUTS else None)
    picked = Rows(X, coding, tuple(rows.input_names[j] for j in order))
    moved = on_rows(picked, target.columns)
    return replace(moved, classes_of=target.classes_of, held_out_of=target.held_out_of)


def same_samples(target: Target, other: Target) -> bool:
    return len(target.names) == len(other.names) and _has_at(target, 0, other)


def place_of(target: Target, other: Target) -> int:
    """From which of its outputs on the target has the other's. If it lacks them, 0."""
    places = range(len(target.names) - len(other.names) + 1)
    return next((place for place in places if _has_at(target, place, other)), 0)


def _as_stated(rule: Rule) -> object:
    """Whatever the order of each gate's terms."""
    return rule.circuit.n, [(z.weights, z.constant) for z in rule.circuit.sums]


def _has_at(target: Target, place: int, other: Target) -> bool:
    if target.oracle or other.oracle:
        return target.oracle is other.oracle
    own = target.only(slice(place, place + len(other.names)))
    if own.is_boolean and other.is_boolean:
        ours, theirs = own.reduced, other.reduced
        are_alike = (ours.positions, ours.outputs) == (theirs.positions, theirs.outputs)
        return are_alike and other.n <= target.n
    if own.rule and other.rule:
        return _as_stated(own.rule) == _as_stated(other.rule)
    if own.is_boolean or other.is_boolean or not (own.rows and other.rows):
        return False
    return all(
        np.array_equal(ours, theirs)
        for column, other_column in zip(own.columns, other.columns, strict=True)
        for ours, theirs in zip(
            rows_with_target(own.rows, column),
            rows_with_target(other.rows, other_column),
            strict=True,
        )
    )


def rows_shared(target: Target, others: Sequence[Target]) -> int:
    """How many of the target's rows are also rows of the others."""
    tables = (other.in_coding(target.coding).arrays()[0] for other in others)
    seen = {row.tobytes() for X in tables for row in X}
    return sum(row.tobytes() in seen for row in target.arrays()[0])
