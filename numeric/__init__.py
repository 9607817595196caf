"""The numeric side: training sigmoid networks, and comparing them with the exact answers."""

from cubecut.numeric.comparison.diagnosis import diagnose
from cubecut.numeric.comparison.inspection import Inspection, inspect
from cubecut.numeric.data import Dataset, dataset, hold_out, point_set
from cubecut.numeric.foreign import as_network, sharpen
from cubecut.numeric.network import Network
from cubecut.numeric.representation import (
    cells,
    hidden_values,
    margins,
    probe_distances,
    separability,
    unit_lines,
)
from cubecut.numeric.starts import starting_network
from cubecut.numeric.sweeps.launch import sweep
from cubecut.numeric.sweeps.results import Sweep
from cubecut.numeric.training.run import Run
from cubecut.numeric.training.train import run_from_checkpoints, train

__all__ = [
    "Dataset",
    "Inspection",
    "Network",
    "Run",
    "Sweep",
    "as_network",
    "cells",
    "dataset",
    "diagnose",
    "hidden_values",
    "hold_out",
    "inspect",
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
