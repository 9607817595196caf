"""At how many inputs two networks differ, and how many of a target's were fixed and broken."""

from dataclasses import replace

import numpy as np

from cubecut.exact import Network
from cubecut.exact.geometry.cube import Flags
from cubecut.exact.models.reading import Reading
from cubecut.exact.network_proofs.errors import Count, count_errors
from cubecut.exact.network_proofs.prover import Prover
from cubecut.exact.networks import readouts
from cubecut.exact.targets.target import Point, Target
from cubecut.numeric.describing.wrong_inputs import WrongInputs
from cubecut.numeric.differences.ledger import Ledger
from cubecut.numeric.differences.result import Difference, Effect
from cubecut.numeric.inspection.request import Request
from cubecut.numeric.inspection.result import Inspection
from cubecut.numeric.inspection.sections import inspect_errors
from cubecut.runtime.deadline import Deadline


def with_effect(found: Difference, target: Target, deadline: Deadline) -> Difference:
    """Only what does not follow from the counts before it is counted."""
    a, b, of = found.a.network, found.b.network, target.inputs_with_target(None)
    is_complete = target.is_complete and of == found.differ.of
    is_binary = a.outputs == 1 or (a.outputs, a.readout) == (2, "class")
    ledger = Ledger(found.differ, of, is_complete=is_complete, is_binary=is_binary)
    counted: dict[str, WrongInputs] = {}
    for name, network in (("errors_a", a), ("errors_b", b)):
        if not ledger[name].is_exact:
            inspected = inspect_errors(Request(Reading(network), target), deadline.share(0.5))
            counted[name] = errors_in(inspected)
            ledger.enter(name, counted[name])
    if not ledger["broken"].is_exact and a.is_provable:
        ledger.enter("broken", count_errors(Prover(b, target.where_right(a), deadline), deadline))
    if is_complete and not found.differ.is_exact:
        for right, other in (("errors_a", "errors_b"), ("errors_b", "errors_a")):
            if not ledger[right].upper and other in counted and counted[other].is_exact:
                found = replace(
                    found, differ=replace(counted[other], coding=b.coding), through=target
                )
    counts = (ledger[name] for name in ("errors_a", "errors_b", "fixed", "broken"))
    return replace(found, targets=(*found.targets, Effect(target, *counts)))


def errors_in(inspected: Inspection) -> WrongInputs:
    assert inspected.errors is not None  # on corners
    return inspected.errors


def differences_on_points(
    a: Network, b: Network, rows: Target
) -> tuple[WrongInputs, tuple[Point, ...]]:
    """Steps are exact, and other units in doubles, as for a score on points."""
    X = rows.arrays()[0]
    unlike = a.answers(X) != b.answers(X)
    differs = np.asarray(unlike.any(axis=1))
    by_output = [differs] if a.readout == "class" else list(unlike.T)
    count, no_faces = int(differs.sum()), np.zeros((0, rows.n), np.int8)
    errors = WrongInputs(count, count, len(X), tuple(map(_count, by_output)), no_faces, ())
    return errors, tuple(map(rows.point, X[differs]))


def effect_on_points(a: Network, b: Network, rows: Target) -> Effect:
    X, wanted = rows.arrays()
    was_right, is_right = (
        readouts.scored(network.answers(X), network.readout, wanted)[0].all(axis=1)
        for network in (a, b)
    )
    flags = ~was_right, ~is_right, ~was_right & is_right, was_right & ~is_right
    return Effect(rows, *map(_count, flags))


def _count(flags: Flags) -> Count:
    return Count(int(flags.sum()), int(flags.sum()), len(flags))
