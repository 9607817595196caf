"""Draws the picture of the glossary: a network for XOR, with its parts named.

Usage: python examples/glossary_figure.py [FOLDER]
"""

import sys
from pathlib import Path

from cubecut import exact, plot

folder = Path(sys.argv[1] if len(sys.argv) > 1 else "out/glossary")

ax = plot.cube(exact.solve("x1 ^ x2").network, "x1 ^ x2")
ax.get_legend().remove()
ax.figure.set_size_inches(8, 4.2)
labels = [
    ("corner: the input\n(-1, -1)", (-1, -1), (-2.1, -0.55), "right"),
    ("edge: two corners that\ndiffer in one input", (1, 0.55), (1.9, 0.55), "left"),
    ("plane: where unit 1\nswitches on", (0.35, -1.35), (1.9, -1.45), "left"),
    ("cut: the ends of this edge lie\non opposite sides of a plane", (1, 0), (1.9, -0.4), "left"),
    ("code: unit 1 is on here,\nand unit 2 is off", (-1.17, 1.12), (-2.1, 1.12), "right"),
]
for text, place, start, side in labels:
    arrow = {"arrowstyle": "->", "shrinkB": 7, "relpos": (side == "right", 0.5)}
    ax.annotate(text, place, start, ha=side, va="center", arrowprops=arrow)
plot.save(ax, folder / "glossary.png")
print(f"Wrote 1 figure into {folder}")
