"""At how many inputs two networks differ, and how many of a target's were fixed and broken."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from cubecut.exact import Network
from cubecut.exact.geometry.cube import Flags
from cubecut.exact.models.reading import Reading
from cubecut.exact.network_proofs.errors import Count, count_errors
from cubecut.exact.network_proofs.prover import Prover
from cubecut.exact.networks import readouts
from cubecut.exact.targets.target import Point, Target
from cubecut.numeric.describing.functions import identity_of
from cubecut.numeric.describing.wrong_inputs import WrongInputs
from cubecut.numeric.differences.detours import with_detour
from cubecut.numeric.differences.ledger import Ledger
from cubecut.numeric.differences.result import Difference, Effect
from cubecut.numeric.inspection.request import Request
from cubecut.numeric.inspection.result import Inspection
from cubecut.numeric.inspection.sections import inspect_errors
from cubecut.runtime.deadline import Deadline
from cubecut.runtime.errors import GaveUp


def with_effect(found: Difference, target: Target, deadline: Deadline) -> Difference:
    """Only what does not follow from the counts before it is counted."""
    a, b, of = found.a.network, found.b.network, target.inputs_with_target(None)
    is_complete = target.is_complete and of == found.differ.of
    is_binary = a.outputs == 1 or (a.outputs, a.readout) == (2, "class")
    ledger = Ledger(found.differ, of, is_complete=is_complete, is_binary=is_binary)
    counted: dict[str, WrongInputs] = {}
    for name, network in (("errors_a", a), ("errors_b", b)):
        if not ledger[name].is_exact:
            counted[name] = _errors_of(network, target, deadline.share(0.5))
            ledger.enter(name, counted[name])
    if is_complete and len(counted) == 2 and not found.differ.is_exact:
        found = with_detour(found, target, counted["errors_a"], counted["errors_b"], deadline)
        ledger.enter("differ", found.differ)
    if not ledger["broken"].is_exact and a.is_provable:
        ledger.enter("broken", count_errors(Prover(b, target.where_right(a), deadline), deadline))
    counts = (ledger[name] for name in ("errors_a", "errors_b", "fixed", "broken"))
    return replace(found, targets=(*found.targets, Effect(target, *counts)))


def with_guessed_target(found: Difference, deadline: Deadline) -> Difference:
    """A function that they nearly compute may give the count. No result rests on the guess."""
    a, b = found.a.network, found.b.network
    if found.differ.is_exact or not (a.is_provable and b.is_provable) or a.outputs != b.outputs:
        return found
    with suppress(GaveUp):
        target = identity_of(a, found.scope.domain, deadline.share(0.2)).target
        if target.is_complete and target.inputs_with_target(None) == found.differ.of:
            of_a = _errors_of(a, target, deadline.share(0.5))
            if of_a.upper - of_a.lower < found.differ.upper - found.differ.lower:
                of_b = _errors_of(b, target, deadline.share(0.9))
                return with_detour(found, target, of_a, of_b, deadline)
    return found


def _errors_of(network: Network, target: Target, deadline: Deadline) -> WrongInputs:
    request = Request(Reading(network), target.in_coding(network.inputs))
    return errors_in(inspect_errors(request, deadline))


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
        np.asarray(readouts.scored(network.answers(X), network.readout, wanted)[0].all(axis=1))
        for network in (a, b)
    )
    flags = ~was_right, ~is_right, ~was_right & is_right, was_right & ~is_right
    return Effect(rows, *map(_count, flags))


def _count(flags: Flags) -> Count:
    return Count(int(flags.sum()), int(flags.sum()), len(flags))
