"""The still figures on a page. A study's folder holds the same files."""

from typing import NamedTuple

import numpy as np

from cubecut import plot
from cubecut.numeric.answers.series import Checkpoints
from cubecut.numeric.inspection.result import FEW_UNITS, Inspection
from cubecut.plot.canvas import figure_bytes
from cubecut.runtime import progress

STILLS = ("proof", "circuit", "checkpoints", "errors")
_MOST_OUTPUTS_DRAWN = 16


class Figures(NamedTuple):
    """As PNG, or None where one has nothing to show. Some have a form for each output, from 0."""

    proof: bytes | None
    circuit: bytes | None
    checkpoints: bytes | None
    errors: bytes | None
    proof_of: dict[int, bytes]
    circuit_of: dict[int, bytes]


def figures_of(found: Inspection) -> Figures:
    is_drawn, series = not _is_told_by_its_planes(found), Checkpoints.of(found)
    progress.report("drawing the network")
    outputs = _outputs_drawn(found)
    heads = outputs if found.network.readout != "class" else []
    return Figures(
        figure_bytes(plot.proof(found), "png") if is_drawn else None,
        figure_bytes(plot.circuit(found), "png") if is_drawn else None,
        figure_bytes(plot.checkpoints(series), "png") if series else None,
        figure_bytes(plot.errors(found), "png") if is_drawn and found.where else None,
        {k: figure_bytes(plot.proof(found, output=k + 1), "png") for k in outputs},
        {k: figure_bytes(plot.circuit(found, output=k + 1), "png") for k in heads},
    )


def first_output(found: Inspection) -> int:
    """The page opens on it: one that fails, or else the first that was trained. It is from 0."""
    proof, network = found.proof, found.network
    if proof is not None and proof.counterexample and len(found.target.names) > 1:
        if network.readout == "class":
            return int(found.target.at(np.array([proof.counterexample])).argmax())
        return proof.failing[0] - 1
    wrong = (k for k, score in enumerate(found.scores.outputs) if not score.is_perfect)
    return next(wrong, found.request.kept_heads)


def _outputs_drawn(found: Inspection) -> list[int]:
    count = len(found.target.names)
    chosen = dict.fromkeys([first_output(found), *range(count)])
    return sorted(list(chosen)[:_MOST_OUTPUTS_DRAWN]) if count > 1 else []


def _is_told_by_its_planes(found: Inspection) -> bool:
    """As a few sigmoids under one output are, and points in their own space."""
    run = found.request.run
    if run is None or not run.layout.is_plain or run.sampled_from:
        return False
    return not found.target.is_boolean or (run.layout.has_steps and len(found.units) <= FEW_UNITS)
