"""The atlas beside plain SAT. With the argument 5 it computes that atlas too, in over an hour."""

import sys
import tempfile
import time
from functools import partial

import numpy as np
from _measure import heading, line, seconds
from pysat.solvers import Cadical195

from cubecut import exact
from cubecut.exact.atlases.classes import npn_classes
from cubecut.exact.atlases.rows import compute_rows
from cubecut.proofs.checker.planes.encoding import Encoding
from cubecut.proofs.checker.statement import Function, Problem

cpu_seconds = partial(seconds, clock=time.process_time)


def with_plain_sat(table):
    problem = Problem(Function(5, (table, table ^ 0xFFFFFFFF)), exact.Restriction(), lambda: None)
    k = 0
    for quantity in ("cut_number", "width"):
        while not Cadical195(Encoding(problem, quantity, k).clauses).solve():
            k += 1


heading("Atlas")
for n in [4, *map(int, sys.argv[1:])]:
    with tempfile.TemporaryDirectory() as folder:
        took, _ = cpu_seconds(lambda n=n: exact.atlas(n, out=folder, workers=1))
    line(f"N = {n}", f"{took:.0f} CPU s", "seconds" if n == 4 else "7200 s")
listing, classes = cpu_seconds(lambda: npn_classes(5))
tables, rng = classes.tables.tolist(), np.random.default_rng(0)
runs = [tables[start : start + 300] for start in rng.integers(len(tables) - 300, size=20)]
compute_rows(5, [0], [1])  # builds the catalogue
took, _ = cpu_seconds(lambda: [compute_rows(5, run, [1] * len(run)) for run in runs])
minutes = (listing + took * len(tables) / sum(map(len, runs))) / 60
line("N = 5, from a 1% sample of rows", f"{minutes:.0f} CPU min", "120 CPU min", minutes <= 120)
sample = rng.choice(tables, 200).tolist()
took, _ = cpu_seconds(lambda: list(map(with_plain_sat, sample)))
line("  baseline: plain SAT, from 200 classes", f"{took * len(tables) / 200 / 60:.0f} CPU min")
