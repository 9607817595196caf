"""Whole commands that prove the published results. An argument names a certificate of S(7) = 6."""

import sys
import tempfile
import time
from pathlib import Path

from _measure import command, heading, line, seconds
from pysat.solvers import Cadical195

from cubecut import exact
from cubecut.proofs.checker.planes.encoding import Encoding
from cubecut.proofs.checker.statement import Function, Problem

heading("Theorems")
cpu, found = min((command("solve", "parity:5")[1::2] for _ in range(3)), key=lambda run: run[0])
line("solve parity:5", f"{cpu:.1f} CPU s", "2 CPU s", cpu <= 2 and found["width"]["lower"] == 5)
line("  of that, start-up", f"{min(command('solve', 'x1')[1] for _ in range(3)):.1f} CPU s")
plain = Encoding(Problem(Function(5, None), exact.Restriction(), lambda: None), "cut_number", 4)
cpu, _ = seconds(Cadical195(plain.clauses).solve, clock=time.process_time)
line("  baseline: CaDiCaL, symmetries unbroken, no proof", f"{cpu:.0f} CPU s")

_, cpu, _, found = command("solve", "parity:6")
line("solve parity:6", f"{cpu:.0f} CPU s", "60 s", found["width"] == {"lower": 6, "upper": 6})

for claim in ("n=6, k=4) < 192", "n=6, k=3) == 160", "n=6, k=4) == 184", "n=7, k=4) <= 429"):
    _, cpu, _, found = command("verify", f"max_edges_cut({claim}", "--time-limit", 500)
    is_met = found["claims"][0]["verdict"] == "proved"
    line(f"verify max_edges_cut({claim}", f"{cpu:.0f} CPU s", "500 s", is_met)

for n in (8, 10):
    claim = f"width(parity:{n}, shortcuts=true) == {n // 2}"
    _, cpu, peak, found = command("verify", claim, "--time-limit", 600)
    line(f"verify {claim}", f"{cpu:.1f} CPU s, {peak:.0f} MB, {found['claims'][0]['verdict']}")

with tempfile.TemporaryDirectory() as folder:
    if not sys.argv[1:]:
        _, cpu, peak, _ = command("verify", "S(7) == 6", "--time-limit", 3000, "--out", folder)
        line("verify S(7) == 6", f"{cpu:.0f} CPU s, {peak:.0f} MB")
    path = Path(*sys.argv[1:] or [folder, "claim-1.json"])
    _, cpu, peak, found = command("check", path)
    figure = f"{cpu:.0f} CPU s, {peak:.0f} MB"
    is_met = found["valid"] and peak <= 500
    line(f"  check, of {path.stat().st_size / 1e6:.0f} MB", figure, "500 MB", is_met)
