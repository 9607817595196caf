"""Reruns the five programs of the chapter "Hidden Representations", and redraws its six figures.

Usage: python examples/hidden_representations.py [FOLDER]
"""

import json
import sys
from pathlib import Path

from cubecut import formats, numeric, plot

folder = Path(sys.argv[1] if len(sys.argv) > 1 else "out/hidden-representations")
data = Path(__file__).with_name("data")

programs = json.loads((data / "representations.json").read_text())
runs, probes = {}, {}
for name, program in programs.items():
    settings = {key: program[key] for key in ("loss", "optimizer", "lr", "epochs")}
    runs[name] = numeric.train(
        formats.read_target(data / program["data"]), init=program["start"], **settings
    )
    probes[name] = [probe["x"] for probe in program["probes"]]

print("7.3  XOR after the hidden layer")
run = runs["xor-sgd"]
print(numeric.hidden_values(run.final, run.data.X).table())
print(f"The classes are {numeric.separability(run.final, run.data)}.")
plot.save(plot.spaces(run.final, run.data), folder / "hidden-1-spaces.png")
plot.save(plot.hidden_space(run.final, run.data), folder / "hidden-2-xor.png")

print("\n7.4  Four units around a circle")
run = runs["circle-4-short"]
print(numeric.hidden_values(run.final, probes["circle-4-short"]).table())
plot.save(plot.unit_values(run.final, run.data), folder / "hidden-3-units.png")

print("\n7.5  A representation forms")
run, epochs = runs["xor-adam"], [0, 200, 1000, 5000]
print(numeric.margins(run, epochs).table())
plot.save(plot.hidden_strip(run, epochs), folder / "hidden-4-forming.png")

print("\n7.6  What each unit detects")
run = runs["circle-4"]
print(numeric.unit_lines(run.final).table())
correct, (polygon,) = numeric.inspect(run).correct, numeric.cells(run.final).polygons
points = run.data.row_count
print(f"Right of {points}: the network {correct.sigmoid}, its polygon {correct.threshold}.")
print("The polygon:", " ".join(f"({float(x):.3f}, {float(y):.3f})" for x, y in polygon))
plot.save(plot.lines(run.final, run.data), folder / "hidden-5-lines.png")

print("\n7.7  Distances from a probe")
run, (probe, *others) = runs["circle-8"], probes["circle-8"]
print(numeric.probe_distances(run.final, probe, others).table())
plot.save(plot.probe_distances(run.final, probe, run.data), folder / "hidden-6-probe.png")

print("\nSeparable is not the same as learned")
print(numeric.margins(run, [0, 100, 292, 293, 2000]).table())
plot.save(plot.margins(run), folder / "margins.png")
print(f"\nWrote 7 figures into {folder}")
