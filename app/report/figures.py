"""The still figures on a page. A study's folder holds the same files."""

from typing import NamedTuple

from cubecut import plot
from cubecut.numeric.answers.series import Series
from cubecut.numeric.inspection.findings import FEW_UNITS, Findings
from cubecut.plot.canvas import figure_bytes
from cubecut.runtime import progress


class Figures(NamedTuple):
    """As PNG, or None where one has nothing to show."""

    proof: bytes | None
    circuit: bytes | None
    checkpoints: bytes | None


def figures_of(found: Findings) -> Figures:
    is_drawn, series = not _is_told_by_its_planes(found), Series.of(found)
    progress.report("drawing the network")
    return Figures(
        figure_bytes(plot.proof(found), "png") if is_drawn else None,
        figure_bytes(plot.circuit(found), "png") if is_drawn else None,
        figure_bytes(plot.checkpoints(series), "png") if series else None,
    )


def _is_told_by_its_planes(found: Findings) -> bool:
    """As a few sigmoids under one output are, and points in their own space."""
    run = found.subject.run
    if run is None or run.layout.outputs > 1 or run.layout.shortcuts or run.sampled_from:
        return False
    return not found.target.is_boolean or (run.layout.has_steps and len(found.units) <= FEW_UNITS)
