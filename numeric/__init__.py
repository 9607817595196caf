"""The numeric side: training networks, and comparing them with the exact answers."""

from cubecut.numeric.api.data import dataset, hold_out, point_set
from cubecut.numeric.api.hidden_space import (
    cells,
    hidden_values,
    margins,
    probe_distances,
    separability,
    unit_lines,
)
from cubecut.numeric.api.inspection import diagnose, inspect, inspect_checkpoints
from cubecut.numeric.api.networks import as_layered, as_network, starting_network
from cubecut.numeric.api.sharpening import sharpen
from cubecut.numeric.api.sweep_results import Sweep
from cubecut.numeric.api.sweeps import sweep
from cubecut.numeric.api.training import run_from_checkpoints, train
from cubecut.numeric.views.dataset import Dataset
from cubecut.numeric.views.inspection import Audit, Inspection
from cubecut.numeric.views.network import Network
from cubecut.numeric.views.runs import LayeredRun, Run

__all__ = [
    "Audit",
    "Dataset",
    "Inspection",
    "LayeredRun",
    "Network",
    "Run",
    "Sweep",
    "as_layered",
    "as_network",
    "cells",
    "dataset",
    "diagnose",
    "hidden_values",
    "hold_out",
    "inspect",
    "inspect_checkpoints",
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
