"""The numeric side: training networks, and comparing them with the exact answers."""

from cubecut.exact import Network
from cubecut.numeric.answers import differences as _differences  # noqa: F401
from cubecut.numeric.answers import inside as _inside  # noqa: F401
from cubecut.numeric.answers import screens as screens  # these give results their words
from cubecut.numeric.answers import sweeps as _sweeps  # noqa: F401
from cubecut.numeric.answers.series import Checkpoints
from cubecut.numeric.api.data import dataset, hold_out, point_set
from cubecut.numeric.api.differences import diff
from cubecut.numeric.api.hidden_space import (
    cells,
    hidden_values,
    margins,
    probe_distances,
    unit_lines,
)
from cubecut.numeric.api.inside import interchange, separability
from cubecut.numeric.api.inspection import diagnose, inspect, inspect_checkpoints
from cubecut.numeric.api.networks import as_network, starting_network
from cubecut.numeric.api.sharpening import sharpen
from cubecut.numeric.api.sweeps import sweep
from cubecut.numeric.api.training import run_from_checkpoints, train
from cubecut.numeric.differences.result import Difference
from cubecut.numeric.inspection.result import Inspection
from cubecut.numeric.runs.run import Run
from cubecut.numeric.sweeps.results import Sweep

__all__ = [
    "Checkpoints",
    "Difference",
    "Inspection",
    "Network",
    "Run",
    "Sweep",
    "as_network",
    "cells",
    "dataset",
    "diagnose",
    "diff",
    "hidden_values",
    "hold_out",
    "inspect",
    "inspect_checkpoints",
    "interchange",
    "margins",
    "point_set",
    "probe_distances",
    "run_from_checkpoints",
    "separability",
    "sharpen",
    "starting_network",
    "sweep",
    "train",
    "unit_lines",
]
