"""Draws cuts of cubes with more than three inputs.

Usage: python examples/larger_cubes.py [FOLDER]
"""

import sys
from pathlib import Path

from cubecut import exact, plot

folder = Path(sys.argv[1] if len(sys.argv) > 1 else "out/larger-cubes")

plot.save(plot.projection(exact.max_edges_cut(4, 3).planes), folder / "projection-4.png")
plot.save(plot.projection(exact.slicing_planes(6)), folder / "projection-6.png")
plot.save(plot.cut_table(exact.slicing_planes(10)), folder / "cut-table-10.png")
print(f"Wrote 3 figures into {folder}")
