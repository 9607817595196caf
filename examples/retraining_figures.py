"""Redraws the six figures of S. Sur, "Retraining a small neural network" (2026).

Usage: python examples/retraining_figures.py [FOLDER]
"""

import sys
from pathlib import Path

from matplotlib import pyplot

from cubecut import exact, numeric, plot
from cubecut.exact import Plane

folder = Path(sys.argv[1] if len(sys.argv) > 1 else "out/retraining")

xor = exact.solve("P12").network
start = numeric.starting_network(xor, n=3, hidden=3)
turning = numeric.train("P23", init=start, old_task="P12")
building = numeric.train("P123", init=start, old_task="P12")

plot.save(plot.cube(xor, "P12"), folder / "retraining-1-square.png")
plot.save(plot.cube(start, exact.boolean_function("P12", n=3)), folder / "retraining-2-start.png")
plot.save(plot.strip(turning), folder / "retraining-3-turning.png")

hexagons = [Plane([1, 1, 1]), Plane([1, 1, -1])]
figure, sides = pyplot.subplots(1, 2, figsize=(11, 3.8), layout="constrained")
for count, ax in enumerate(sides, 1):
    plot.cube(hexagons[:count], "P123", codes=False, ax=ax)
    ax.set_title(f"{exact.count_cuts(hexagons[:count]).edges_cut} of 12 edges are cut")
plot.save(sides[0], folder / "retraining-4-hexagons.png")

plot.save(
    plot.strip(building, [0, 492, 746, 5000, 9000, 20000]), folder / "retraining-5-building.png"
)
plot.save(plot.distances(building), folder / "retraining-6-distances.png")

plot.save(plot.timeline(building), folder / "timeline.png")
plot.animation(building, folder / "building.gif", frames=24)
print(f"Wrote 8 figures into {folder}")
