"""The search against the published records. Give a folder to keep the certificates."""

import json
import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path

from _measure import heading, line

# Soiffer et al., arXiv:2602.16807: the most edges of the n-cube that k planes are known to cut.
PUBLISHED = {
    6: {4: 184, 5: 192},
    7: {4: 410, 5: 440},
    8: {4: 920, 5: 980, 6: 1018},
    9: {4: 1974, 5: 2184, 6: 2266, 7: 2298},
    10: {4: 4312, 5: 4704, 6: 4998, 7: 5088, 8: 5120},
    11: {4: 9072, 5: 10248, 6: 10816, 7: 11128, 8: 11240, 9: 11264},
    12: {9: 24552},
    13: {10: 53224},
    14: {11: 114666},
    15: {12: 245748},
}
SEEDS = range(10)


def search(*arguments):
    """Wall seconds, CPU seconds of all processes, and edges cut, for the whole command."""

    def cpu():
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        return used.ru_utime + used.ru_stime

    command = [sys.executable, "-m", "cubecut", "search", *map(str, arguments), "--json"]
    wall_before, cpu_before = time.perf_counter(), cpu()
    printed = subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout
    return time.perf_counter() - wall_before, cpu() - cpu_before, json.loads(printed)["edges_cut"]


heading("Full cuts with default options, 10 seeds")
search(6, 5)  # compiles the kernel
walls, _, edges = zip(*(search(6, 5, "--seed", seed) for seed in SEEDS), strict=True)
met = max(walls) <= 2 and set(edges) == {192}
line("(6,5): all 192 edges", f"{max(walls):.2f} s at worst", "2 s", met)
_, cpus, edges = zip(*(search(10, 8, "--seed", seed) for seed in SEEDS), strict=True)
figure = f"mean {statistics.mean(cpus):.1f}, worst {max(cpus):.1f} CPU s"
line(
    "(10,8): all 5120 edges", figure, "17 CPU s", statistics.mean(cpus) <= 17 and min(edges) == 5120
)
_, cpu, edges = search(10, 8, "--blocks", "6,1,1,1,1", "--time-limit", 30, "--workers", 1)
line("  baseline: blocks 6,1,1,1,1 alone, one seed", f"{edges} edges after {cpu:.0f} CPU s")

heading("The table, seed 0")
for n, row in PUBLISHED.items():
    for k, record in row.items():
        out = ["--out", Path(sys.argv[1], f"{n}-{k}.json")] if sys.argv[1:] else []
        limit = 600 if n <= 11 else 200
        options = "--goal", record, "--time-limit", limit, "--workers", 1
        _, cpu, edges = search(n, k, *options, *out)
        line(
            f"({n},{k})",
            f"{edges} in {cpu:.0f} CPU s",
            f"{record} in {limit} CPU s",
            edges >= record,
        )
