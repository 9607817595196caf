"""Enumeration, proofs and counting, each beside the plain method."""

import random
import statistics
from itertools import islice

import numpy as np
from _measure import heading, in_child, line, seconds
from scipy.optimize import linprog

from cubecut import exact
from cubecut.exact.evidence.certify import file_content
from cubecut.proofs import check


def with_highs(unit):
    X, y = unit.function.arrays()
    rows = np.column_stack([X, np.ones(len(X))]) * (1 - 2 * y[:, None])
    return linprog([1] * 7 + [0], rows, -np.ones(len(X)), bounds=[(0, None)] * 7 + [(None, None)])


heading("Enumeration")
took, classes = seconds(lambda: list(exact.threshold_functions(7, classes="np")))
line(f"n = 7: {len(classes)} np classes with least weights", f"{took:.2f} s", "10 s", took <= 10)
took, _ = seconds(lambda: list(map(with_highs, islice(classes, 0, None, 100))))
line("  baseline: one HiGHS LP each, from a 1% sample", f"{100 * took:.0f} s")
wall, peak, counts = in_child(
    "from cubecut import exact; print(exact.count_threshold_functions(8))"
)
line("n = 8: counting", f"{wall:.0f} s, {peak:.0f} MB", "600 s, 2 GB", wall <= 600 and peak <= 2000)
print(" ", counts)
wall, peak, largest = in_child(
    "from cubecut import exact; print(max(max(f.w) for f in exact.threshold_functions(8, "
    "classes='npn')))"
)
line(f"n = 8: all least weights (the largest is {largest})", f"{wall:.0f} s, {peak:.0f} MB")
rng = np.random.default_rng(0)
units = [
    exact.BooleanFunction(16, exact.Plane(rng.normal(size=16), rng.normal()).split)
    for _ in range(20)
]
results = [seconds(lambda f=f: exact.identify(f)) for f in units]
worst, least = max(took for took, _ in results), sum(found.least for _, found in results)
line(
    f"identify, 20 of 16 inputs ({least} proved least)",
    f"{worst:.2f} s at worst",
    "seconds",
    worst < 10,
)

heading("Random functions")
seeded = random.Random(0)
for n, count in ((5, 200), (6, 20)):
    solved = [
        seconds(lambda n=n: exact.solve(exact.BooleanFunction(n, seeded.getrandbits(1 << n))))
        for _ in range(count)
    ]
    times, settled = [took for took, _ in solved], sum(found.settled for _, found in solved)
    figure = f"median {statistics.median(times):.2f} s, worst {max(times):.1f} s"
    line(
        f"{n} inputs: {settled} of {count} settled",
        figure,
        "typically 60 s",
        statistics.median(times) <= 60,
    )
    worst = max(seconds(lambda found=found: check(found.certificate))[0] for _, found in solved)
    size = max(len(file_content(found.certificate)) for _, found in solved)
    line("  check", f"worst {worst:.2f} s, largest {size / 1000:.0f} kB", "120 s", worst <= 120)

heading("Counting edges")
wall, peak, counted = in_child(
    "import numpy; from cubecut import exact\n"
    "planes = [exact.Plane(w, 0.5) for w in numpy.random.default_rng(0).integers(-9, 10, "
    "(20, 24))]\n"
    "cuts = exact.count_cuts(planes); exact.output_unit(planes); print(cuts.edges_required)"
)
line(
    f"20 planes on the {counted} edges of the 24-cube",
    f"{wall:.0f} s, {peak:.0f} MB",
    "2 GB",
    peak <= 2000,
)
