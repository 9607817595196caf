"""The JSON that a network, each of its checkpoints and its threshold reading all have."""

from dataclasses import asdict
from typing import Any

from cubecut.numeric.inspection.result import Inspection


def verdict_json(found: Inspection) -> dict[str, Any]:
    scores = found.scores
    return {
        "widths": found.network.shape,
        "readout": found.network.readout,
        "outputs": list(map(asdict, scores.outputs)),
        "basis": scores.basis,
        "bases": {key: basis.to_json() for key, basis in found.bases.items()},
        "rows": scores.on_rows and asdict(scores.on_rows),
        "proof": None if found.proof is None else found.proof.to_json(),
        **errors_json(found),
        "circuit": found.circuit and found.circuit.to_json(),
        "minimum": _minimum_json(found),
        "assumed": dict(found.request.reading.assumed),
        "hints": list(found.hints),
        "live_run": found.live_run and asdict(found.live_run),
    }


def errors_json(found: Inspection) -> dict[str, Any]:
    errors = found.errors
    return {
        "errors": errors and errors.to_json(),
        "errors_by_output": errors and [each.to_json() for each in errors.by_output],
        "errors_estimate": errors and errors.estimate and errors.estimate.to_json(),
        "errors_where": found.where and found.where.to_json(),
    }


def _minimum_json(found: Inspection) -> dict[str, Any] | None:
    if not (found.minimum and found.fewest):
        return None
    about = found.minimum.architecture.to_json() | {"statement": found.minimum.statement}
    return found.fewest.to_json() | about
