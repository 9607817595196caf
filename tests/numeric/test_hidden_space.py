from fractions import Fraction

import numpy as np
import pytest
from matplotlib.path import Path
from support import DATA, REPRESENTATIONS

from cubecut import formats, numeric
from cubecut.exact import Network
from cubecut.exact.targets.alignment import same_samples

CIRCLE = formats.read_target(DATA / "circle.csv")
FOUR = Network.from_json(REPRESENTATIONS["circle-4"]["final"])


@pytest.fixture(scope="module")
def eight():
    return numeric.train(CIRCLE, init=REPRESENTATIONS["circle-8"]["start"], loss="mse", lr=0.01)


def test_directions_and_votes():
    lines = numeric.unit_lines(FOUR).units
    assert [(round(line.direction_degrees), line.votes) for line in lines] == [
        (32, 0),
        (-44, 0),
        (141, 0),
        (-118, 0),
    ]


def test_the_polygon_gets_197():
    found = numeric.cells(FOUR)
    (polygon,) = found.polygons
    assert [type(x) for vertex in polygon for x in vertex] == [Fraction] * 8
    assert (Path(np.array(polygon, float)).contains_points(CIRCLE.X) == CIRCLE.y).sum() == 197
    assert len(found.cells) == 11


def test_separability_alone_misleads(eight):
    found = numeric.margins(eight, [0, 292, 293])
    assert 1e-6 < found.margins[0] < 1e-5
    assert (found.margins[1], found.margins[2] > 0) == (None, True)
    assert found.correct[2] == (~CIRCLE.y).sum()


@pytest.mark.parametrize("epoch", [0, 200, 292, 293, 2000])
def test_either_answer_checks_out_in_fractions(eight, epoch):
    network = eight.network_at(epoch)
    hidden = np.vectorize(Fraction)(network.hidden(CIRCLE.X))
    if found := numeric.separability(network, CIRCLE):
        margins = [
            found.plane.value(h) * (1 if y else -1) for h, y in zip(hidden, CIRCLE.y, strict=True)
        ]
        assert Fraction(min(margins)) / found.plane.weight == found.margin > 0
    else:
        assert all(CIRCLE.y[row] and weight > 0 for row, weight in found.witness_ones)
        assert all(not CIRCLE.y[row] and weight > 0 for row, weight in found.witness_zeros)
        ones, zeros = (
            [sum(w for _, w in side), *sum(w * hidden[row] for row, w in side)]
            for side in (found.witness_ones, found.witness_zeros)
        )
        assert ones == zeros


def test_opposite_points_inside_are_close_in_hidden_space(eight):
    found = numeric.probe_distances(eight.final, [0.3, 0.4], [[1.8, 0], [-0.3, -0.4], [0.4, 0.5]])
    assert np.allclose(found.input_distance, [1.5524, 1, 0.1414], atol=1e-4)
    assert found.nearest(2).rows.tolist() == [2, 1]
    assert found.hidden_distance[1] < 0.06 < 1.5 < found.hidden_distance[0]


def test_fresh_points():
    found = numeric.inspect(FOUR, CIRCLE, test=numeric.point_set("circle", 20000, rng=1))
    assert 0.93 < found.scores.on_test.correct / 20000 < 0.95


def test_point_sets_are_seeded():
    assert same_samples(numeric.dataset("spiral:50:3"), numeric.point_set("spiral", 50, rng=3))
    assert not same_samples(numeric.dataset("spiral:50:4"), numeric.dataset("spiral:50:3"))


def test_held_out_corners_become_dont_cares():
    parts = numeric.hold_out("parity:4", 0.25)
    assert (parts.train.row_count, parts.train.function.dont_care) == (
        12,
        parts.test.function.specified,
    )
