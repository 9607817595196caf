"""Draws a cover of the 3-cube, and cuts of larger cubes.

Usage: python examples/larger_cubes.py [FOLDER]
"""

import sys
from pathlib import Path

from cubecut import exact, plot

folder = Path(sys.argv[1] if len(sys.argv) > 1 else "out/larger-cubes")

skew = exact.planes_from(["x + y + z = 1", "x + y + z = -1", "x + y = 2z"])
plot.save(plot.cube(skew), folder / "cover-3.png")
plot.save(plot.projection(exact.max_edges_cut(4, 3).planes), folder / "projection-4.png")
plot.save(plot.projection(exact.slicing_planes(6)), folder / "projection-6.png")
plot.save(plot.cut_table(exact.slicing_planes(10)), folder / "cut-table-10.png")
print(f"Wrote 4 figures into {folder}")
