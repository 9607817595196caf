"""An inspection as JSON. It has the same keys for every network, with null where one is absent."""

from dataclasses import asdict
from typing import Any

from cubecut.exact.networks.shallow import answer_json
from cubecut.numeric.answers.details import notes
from cubecut.numeric.answers.series import Checkpoints
from cubecut.numeric.answers.verdict_json import verdict_json
from cubecut.numeric.describing.functions import Identity
from cubecut.numeric.inspection.result import Inspection

_OF_SOLVE = ("architecture", "restriction", "cut_number", "width", "solution")
_OF_A_RUN = (
    *("every_epoch", "settings", "epochs", "stopped", "events", "output_flips", "plane_events"),
    *("events_capped_at", "plateaus", "solved_at", "old_task", "final"),
)
_OF_A_SERIES = ("checkpoints", "right_on_rows_from", "proved_from")


def findings_json(found: Inspection) -> dict[str, Any]:
    network, run, series = found.network, found.request.moving_run, Checkpoints.of(found)
    return {
        **dict.fromkeys([*_OF_SOLVE, "why_unsettled", *_OF_A_RUN, *_OF_A_SERIES]),
        **_answer_json(found),
        **(run.to_json() if run else {}),
        **(series.to_json() if series else {}),
        **found.request.compared.to_json(),
        **_identity_json(found.request.identity),
        **verdict_json(found),
        "samples": found.scores.compared.of,
        "inputs": network.inputs,
        "activation": "/".join(network.activations) or "linear",
        "shortcuts": network.has_shortcuts,
        "notes": notes(found.request),
        "correct": asdict(found.correct),
        "test": _test_json(found),
        "units": [unit.to_json() for unit in found.units],
        "heads": list(map(asdict, found.attention_heads)),
        "as_steps": found.as_steps and verdict_json(found.as_steps),
        "cuts": found.cuts and found.cuts.to_json(),
        "collisions": list(map(asdict, found.collisions)),
        "integer_network": found.integer_network and answer_json(found.integer_network),
        "needed_network": found.needed_network and answer_json(found.needed_network),
        "minimal": found.minimal,
        "solution_class": found.solution_class,
        "nearest_solution": found.nearest and found.nearest.to_json(),
        "lines": found.lines and list(map(asdict, found.lines.units)),
        "separability": None if found.separability is None else found.separability.to_json(),
        "probe": found.probe and found.probe.nearest().to_json(),
        "obstacles": list(map(asdict, found.obstacles)),
        "absent": dict(found.absent),
        "undecided": list(found.undecided),
    }


def _identity_json(identity: Identity | None) -> dict[str, Any]:
    """A function that was found is given over the inputs that matter alone."""
    if identity is None:
        return {"identity": None}
    target = identity.target
    positions = {"positions": [j + 1 for j in target.positions or target.support]}
    functions = [function.to_json() | positions for function in target.outputs]
    first = functions[0] if functions else {"table": None, "name": target.name} | positions
    return {"identity": identity.to_json(), "function": first, "functions": functions}


def _answer_json(found: Inspection) -> dict[str, Any]:
    if found.answer is None:
        return {}
    fields = found.answer.to_json() | {"architecture": found.answer.architecture.to_json()}
    solution = {key: fields.pop(key) for key in ("planes", "network")}
    return fields | {"solution": solution}


def _test_json(found: Inspection) -> dict[str, Any] | None:
    own, steps = found.scores.on_test, found.threshold and found.threshold.scores.on_test
    if own is None:
        return None
    correct = {"sigmoid": own.correct, "threshold": steps and steps.correct}
    return {"samples": own.of, "seen": found.scores.test_seen, "correct": correct}
