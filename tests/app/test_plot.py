from dataclasses import replace
from itertools import combinations

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.patches import Polygon
from matplotlib.text import Text
from PIL import Image
from support import FROZEN

from cubecut import exact, numeric, plot
from cubecut.exact import Plane

CUBE = numeric.train("P123", init=exact.solve("P12").network, hidden=3, old_task="P12")
POINTS = numeric.train("circle:60", hidden=4, epochs=600)
XOR = numeric.train("P12", optimizer="adam", epochs=300, rng=1)
SWEEP = numeric.Sweep.load(FROZEN / "sweep-1")
RELU = numeric.train(["P12", "x3"], activation="relu", hidden=20, shortcuts=True, epochs=600)
SERIES = numeric.inspect_checkpoints(
    {epoch: RELU.network_at(epoch) for epoch in (0, 50, 600)}, ["P12", "x3"]
)
FIGURES = {
    "proof": lambda ax: plot.proof(SERIES.final, ax=ax),
    "counterexample": lambda ax: plot.proof(SERIES.audits[0], ax=ax),
    "circuit": lambda ax: plot.circuit(SERIES.final, ax=ax),
    "strongest units": lambda ax: plot.circuit(SERIES.audits[0], ax=ax),
    "circuit on points": lambda ax: plot.circuit(numeric.inspect(POINTS), ax=ax),
    "checkpoints": lambda ax: plot.checkpoints(SERIES, ax=ax),
    "success": lambda ax: plot.success(SWEEP, ax=ax),
    "transfer": lambda ax: plot.transfer(SWEEP, ax=ax),
    "solve times": lambda ax: plot.solve_times(SWEEP, ax=ax),
    "classes": lambda ax: plot.classes(SWEEP, ax=ax),
    "long run": lambda ax: plot.loss(numeric.train("P12", epochs=100_000), ax=ax),
    "square": lambda ax: plot.cube(XOR.final, "P12", ax=ax),
    "cube": lambda ax: plot.cube(CUBE.final, "0b01-01001", ax=ax),
    "strip": lambda ax: plot.strip(CUBE, ax=ax),
    "projection": lambda ax: plot.projection(exact.slicing_planes(6)[:4], ax=ax),
    "cut table": lambda ax: plot.cut_table(exact.slicing_planes(12)[1:], ax=ax),
    "timeline": lambda ax: plot.timeline(CUBE, ax=ax),
    "lines": lambda ax: plot.lines(POINTS.final, POINTS.data, ax=ax),
    "spaces": lambda ax: plot.spaces(XOR.final, XOR.data, ax=ax),
    "hidden strip": lambda ax: plot.hidden_strip(POINTS, ax=ax),
    "unit values": lambda ax: plot.unit_values(POINTS.final, POINTS.data, ax=ax),
    "probe": lambda ax: plot.probe_distances(POINTS.final, [0, 0], POINTS.data, ax=ax),
    "margins": lambda ax: plot.margins(POINTS, numeric.margins(POINTS, [0, 10, 600]), ax=ax),
}


@pytest.mark.parametrize("name", FIGURES)
def test_every_figure_has_a_legend_and_no_labels_overlap(name, monkeypatch):
    settings, ax = dict(matplotlib.rcParams), FIGURES[name](None)
    ax.figure.canvas.draw()
    drawn, draw = [], Text.draw
    monkeypatch.setattr(
        Text, "draw", lambda text, renderer: (drawn.append(text), draw(text, renderer))
    )
    ax.figure.canvas.draw()
    boxes = {
        text: Text.get_window_extent(text).padded(-1)
        for text in drawn
        if text.get_visible() and text.get_text()
    }
    assert len(boxes) > 3
    assert [(a, b) for a, b in combinations(boxes, 2) if boxes[a].overlaps(boxes[b])] == []
    assert ax.get_legend() or (all(panel.get_legend() for panel in ax.child_axes) and ax.child_axes)
    assert dict(matplotlib.rcParams) == settings
    own = pyplot.subplots()[1]
    assert FIGURES[name](own) is own


def test_sections_and_uncut_edges_are_drawn():
    ax = plot.cube([Plane([1, 1, 1]), Plane([1, 1, -1]), Plane([0, 0, 1], 5)])
    assert [len(patch.get_xy()) - 1 for patch in ax.patches if isinstance(patch, Polygon)] == [6, 6]
    assert sum(line.get_marker() == "x" for line in ax.lines) == 2


@pytest.mark.parametrize(
    ("suffix", "magic"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("PDF", b"%PDF")]
)
def test_formats_and_names_that_look_like_mathtext(suffix, magic, tmp_path):
    f = replace(exact.boolean_function("P12"), input_names=(r"$\no{$", "b"))
    assert (
        plot.save(plot.cube([Plane([1, 0])], f), tmp_path / f"f.{suffix}")
        .read_bytes()
        .startswith(magic)
    )


def test_the_animation_moves(tmp_path):
    with Image.open(plot.animation(CUBE, tmp_path / "run.gif", frames=4)) as gif:
        first = np.array(gif.convert("RGB"))
        gif.seek(gif.n_frames - 1)
        assert (first != np.array(gif.convert("RGB"))).any()


def test_the_circuit_shows_its_units_and_the_inputs_that_they_read():
    W1 = [[0, 1, 0, 1, 0], [0, -1, 0, -1, 0], [1, 1, 1, 1, 1]]
    weights = {"0.weight": W1, "2.weight": [[-1, -1, 0.01]], "2.bias": [1]}
    ax = plot.circuit(numeric.inspect(weights, "P24", n=5, activation="relu"))
    assert [text.get_text() for text in ax.texts] == ["x2", "x4", "1", "2", "P24"]
    assert len(ax.patches) == 6


@pytest.mark.parametrize("terms", [2, 12])
def test_a_formula_in_the_circuit_is_whole_or_absent(terms):
    pairs = list(combinations(range(1, 7), 2))[:terms]
    formula = " | ".join(f"(x{i} & x{j})" for i, j in pairs)
    found = numeric.inspect(numeric.Network.of_weights([[1] * 6], [0], [1], 0), formula, n=6)
    shown = plot.circuit(found).texts[-1].get_text()
    assert shown.replace("\n", " ") == (found.target.name if terms == 2 else "output")


def test_the_proof_stands_at_its_margin_and_a_counterexample_on_the_wrong_side():
    def marked(found):
        return plot.proof(found).lines[0].get_xdata()[0]

    assert marked(SERIES.final) == float(SERIES.final.proof.margin) > 0 > marked(SERIES.audits[0])


def test_a_curve_drops_at_the_epoch_at_which_the_old_task_is_forgotten():
    lines = {line.get_label(): line for line in plot.accuracy(CUBE).lines}
    for key, name in CUBE.layout.readings.items():
        epochs, right = lines[f"P12 (old), {name}"].get_data()
        assert epochs[np.argmax(right < 8)] == getattr(CUBE.forgotten_at, key)
