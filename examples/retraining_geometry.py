"""Checks the geometric statements of S. Sur, "Retraining a small neural network" (2026).

Most are one-line claims, in retraining_claims.txt. The others take a few lines of Python each.
The exit status is 0 if every verdict is the one that docs/results.md reports.
"""

import sys
from itertools import combinations, product
from pathlib import Path

from cubecut import exact, formats
from cubecut.exact import Plane

verdicts = []


def report(statement, holds, detail="", expected=True):
    print(f"{'proved' if holds else 'refuted'}: {statement}" + (f"\n  {detail}" if detail else ""))
    verdicts.append(bool(holds) == expected)


def with_neighbours(corner):
    return 1 << corner | sum(1 << (corner ^ 1 << j) for j in range(3))


for claim in formats.read_claims(Path(__file__).with_name("retraining_claims.txt")):
    decision = exact.verify(claim)
    report(decision.claim, decision, decision.finding)

report(
    "a split with k corners and e inner edges cuts 3k - 2e edges",
    exact.for_all_splits(3, lambda s: exact.count_cuts(s.plane).edges_cut == 3 * s.k - 2 * s.e),
)

hexagons = [split.plane for split in exact.threshold_functions(3, edges=6)]
report(
    "only a corner with its three neighbours reaches 6 edges",
    {plane.split for plane in hexagons} == {with_neighbours(corner) for corner in range(8)},
)

missed = {12 - exact.count_cuts([p, q]).edges_cut for p, q in combinations(hexagons, 2) if p != -q}
report("two different hexagons miss exactly two edges", missed == {2})

tilted = Plane([2, 2, 3], 0)
tilt = min(exact.angle(tilted, diagonal) for diagonal in hexagons)
report(
    "a plane that cuts 6 edges is perpendicular to a body diagonal",
    exact.count_cuts(tilted).edges_cut != 6 or tilt == 0,
    f"{tilted} cuts 6, and is {float(tilt):.2f} degrees from the nearest diagonal",
    expected=False,
)

# Equation 6 is |b| < sum of |w|. The corner with the signs of w proves it for every plane.
grid = [Plane(row[:3], row[3]) for row in product(*[range(-3, 4)] * 3, range(-10, 11))]
report(
    f"equation 6: |b| < sum of |w| exactly if both sides have corners (for {len(grid)} planes)",
    all(plane.meets_cube == all(plane.sides) for plane in grid),
)

turn = exact.angle(Plane([1, 1, 0]), Plane([0, 1, 1]))
report("equation 11: the normals for P12 and P23 are 60 degrees apart", turn == 60)

report(
    "N equally spaced planes along the diagonal compute N-bit parity (for N up to 12)",
    all(exact.output_unit([Plane([1] * n, b) for b in range(1 - n, n, 2)]) for n in range(1, 13)),
)

subsets = [c for size in range(1, 6) for c in combinations("12345", size)]
parities = [exact.boolean_function("P" + "".join(subset), n=5) for subset in subsets]
report(
    "different parities agree at exactly half of the corners (for all 31 of 5 inputs)",
    all((f.table ^ g.table).bit_count() == 16 for f, g in combinations(parities, 2)),
)

paterson = exact.slicing_planes(6)
found = exact.output_unit(paterson)
report("Paterson's 5 planes cut all edges of the 6-cube", exact.count_cuts(paterson).complete)
report(
    "an output unit makes 6-bit parity of Paterson's planes",
    found,
    f"the codes have equal sums over {found.witness}",
    expected=False,
)

sys.exit(0 if all(verdicts) else 1)
