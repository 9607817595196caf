"""One of each kind of result that has a table."""

from dataclasses import replace

from support import FROZEN

from cubecut import exact, numeric
from cubecut.numeric.answers.presentation import Presentation
from cubecut.study import study

AWKWARD = (r"$\no{ a_1 & 5% #~^", "[größe] θ⊕名\x01", "h1")


def results_with_tables():
    function = replace(exact.boolean_function("P123"), name='*"<--|', input_names=AWKWARD)
    plain, layered = study(function, epochs=300), study(["P12", "x1"], epochs=50, time_limit=5)
    points = numeric.train("circle:20", hidden=2, epochs=20)
    solutions = exact.all_solutions(function)
    series = numeric.inspect_checkpoints([plain.run.start, plain.run.final], "P123")
    return [
        plain,
        plain.run,
        plain.inspection,
        plain.solution,
        exact.count_cuts([exact.Plane([1, "-1/2", 0], "1/3")], function),
        exact.solve(function, activation="relu", shortcuts=True),
        exact.arrangement(exact.solve("P12").network),
        exact.search(3, 2, goal=10, workers=1),
        exact.atlas(2, out="atlas", workers=1),
        solutions,
        solutions.cut,
        layered,
        layered.run,
        series,
        numeric.diff(plain.run.start, plain.run.final),
        numeric.inspect(plain.run.final, "x1", inside=1),
        Presentation(series.final),
        numeric.hidden_values(points.final, points.data.X),
        numeric.unit_lines(points.final),
        numeric.probe_distances(points.final, [0, 0], points.data.X),
        numeric.margins(points, [0, 20]),
        numeric.Sweep.load(FROZEN / "sweep-1"),
    ]
