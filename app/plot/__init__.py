"""Figures. Each function draws into `ax=`, an ordinary axes, or makes one, and returns it.

Figures with several panels divide that axes among them. Nothing here shows a window or changes
Matplotlib's settings; `save` writes PNG, SVG or PDF.
"""

from cubecut.plot.canvas import save
from cubecut.plot.circuits import circuit
from cubecut.plot.cubes import cube
from cubecut.plot.differences import changes
from cubecut.plot.errors import errors
from cubecut.plot.graphs import cut_table, projection
from cubecut.plot.networks import checkpoints, proof
from cubecut.plot.points import (
    hidden_space,
    hidden_strip,
    lines,
    margins,
    probe_distances,
    spaces,
    unit_values,
)
from cubecut.plot.strips import animation, strip
from cubecut.plot.sweeps import classes, solve_times, success, transfer
from cubecut.plot.timelines import accuracy, angles, distances, events, loss, timeline

__all__ = [
    "accuracy",
    "angles",
    "animation",
    "changes",
    "checkpoints",
    "circuit",
    "classes",
    "cube",
    "cut_table",
    "distances",
    "errors",
    "events",
    "hidden_space",
    "hidden_strip",
    "lines",
    "loss",
    "margins",
    "probe_distances",
    "projection",
    "proof",
    "save",
    "solve_times",
    "spaces",
    "strip",
    "success",
    "timeline",
    "transfer",
    "unit_values",
]
