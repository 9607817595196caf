"""The report's views of hidden space in Chromium: what is drawn, against what Python computes."""

import json
from dataclasses import replace

import numpy as np
import pytest
from browser import DESK, PHONE, Page, chromium
from selenium.webdriver import Keys
from support import DATA

from cubecut import formats, numeric
from cubecut.exact import Network
from cubecut.report import write_report

BOUNDARY, LAST_BOUNDARY = "the output's boundary", "the boundary at the last epoch"
CENTRE = "(({x, y, width, height}) => [x + width / 2, y + height / 2])(e.getBBox())"
A_PIXEL = 0.3


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


@pytest.fixture
def opened(browser, tmp_path):
    def open_page(model, *target, screen=DESK, **options):
        found = numeric.inspect(model, *target, time_limit=2, **options)
        return Page(browser, write_report(found, tmp_path / "report.html"), screen)

    return open_page


class Space:
    """One picture, as it stands on the screen now."""

    def __init__(self, page, number=1):
        self.page, self.svg = page, f".space:nth-child({number}) > svg"
        self.layers = page.each(f"{self.svg} [data-layer]", "e.dataset.layer")
        self.axes = page.each(f"{self.svg} :is(.x-name, .y-name)")
        markers = page.each(f"{self.svg} [data-layer*=target] > *", f"[+e.dataset.row, {CENTRE}]")
        self.places = np.array([place for _, place in sorted(markers)])

    def rows(self, layer):
        return sorted(self.page.each(f'{self.svg} [data-layer*="{layer}"] > *', "+e.dataset.row"))

    def outline(self, layer=BOUNDARY):
        (d,) = self.page.each(f'{self.svg} [data-layer="{layer}"] path', "e.getAttribute('d')")
        return np.array([point.split(",") for point in d[1:].split("L")], float)

    def values(self, places):
        """Read off the axes, by the numbers at their ticks."""
        columns = []
        for axis, anchor in enumerate(["middle", "end"]):
            at = f"[+e.textContent, +e.getAttribute('{'xy'[axis]}')]"
            ticks = np.array(
                self.page.each(f"{self.svg} > [text-anchor={anchor}]:not([class])", at)
            )
            columns.append(np.polyval(np.polyfit(ticks[:, 1], ticks[:, 0], 1), places[:, axis]))
        return np.column_stack(columns)

    def map_from(self, values):
        """The affine map that takes these values to the screen. There must be one."""
        rows = np.column_stack([values, np.ones(len(values))])
        found = np.linalg.lstsq(rows, self.places, rcond=None)[0]
        assert abs(rows @ found - self.places).max() < A_PIXEL
        return found

    def assert_line_parts(self, answers):
        ends = self.outline()
        along = ends[np.linalg.norm(ends - ends[0], axis=1).argmax()] - ends[0]
        sides = (self.places - ends[0]) @ [along[1], -along[0]] / np.linalg.norm(along)
        is_clear = abs(sides) > A_PIXEL
        assert len(set(answers[is_clear])) == 2
        assert len(set((sides > 0)[is_clear] == answers[is_clear])) == 1


def early_epoch(page):
    epochs = page.each("#events button")
    page.go_to(int(epochs[len(epochs) // 2]))
    return page.epoch


def missed(network, X, wanted, head=0):
    return np.flatnonzero((network(X)[:, head] > 0) != (wanted[:, head] > 0)).tolist()


def corners(page):
    return np.array(page.js("JSON.parse(document.getElementById('data').textContent).X"))


@pytest.mark.parametrize("screen", [DESK, PHONE], ids=["desk", "phone"])
def test_xor_has_two_inputs_in_one_place_and_one_line(opened, screen):
    program = json.loads((DATA / "representations.json").read_text())["xor-sgd"]
    settings = {key: program[key] for key in ("loss", "optimizer", "lr", "epochs")}
    xor = formats.read_target(DATA / program["data"])
    run = numeric.train(xor, init=program["start"], **settings)
    page = opened(run, screen=screen)
    space, X = Space(page), corners(page)
    assert space.axes == ["h1", "h2"]
    assert space.values(space.places) == pytest.approx(run.final.hidden(X), abs=2e-3)
    assert np.linalg.norm(space.places[1] - space.places[2]) < 3
    space.assert_line_parts(X[:, 0] != X[:, 1])

    names = ["(0,0)", "(0,1)", "(1,0)", "(1,1)"]
    assert sorted(page.each("#view .name")) == sorted(page.each(".space .name")) == names
    boxes = page.each(".space .name", "e.getBoundingClientRect().toJSON()")
    for i, a in enumerate(boxes):
        assert all(abs(a["y"] - b["y"]) >= 13 or abs(a["x"] - b["x"]) > 40 for b in boxes[:i])
    left, right = page.box("#view"), page.box(space.svg)
    if screen == DESK:
        assert left["right"] < right["left"] and left["top"] == pytest.approx(right["top"], abs=1)
    else:
        assert page.js("document.documentElement.scrollWidth") <= PHONE[0]
        page.tap(".space .slider", 0.02)
        assert page.epoch == 0 and page.text(".space .epoch") == "epoch 0"
        assert page.box(space.svg)["bottom"] > 250
    page.assert_quiet()


@pytest.mark.parametrize("activation", ["sigmoid", "relu"])
def test_two_units_and_their_line_follow_the_slider_and_the_head(opened, activation):
    run = numeric.train(["x1 & x2", "x2 | x3"], hidden=2, activation=activation, epochs=1500)
    page = opened(run)
    X = corners(page)
    for network in (run.final, None):
        network = network or run.network_at(early_epoch(page))
        for head, name in enumerate(run.data.names):
            page.choose("#head", name)
            space, last = Space(page), network.layers[-1]
            assert space.values(space.places) == pytest.approx(network.hidden(X), abs=5e-3)
            assert space.rows("is wrong") == missed(network, X, run.data.at(X), head)
            if BOUNDARY in space.layers or network is run.final:
                logits = space.values(space.outline()) @ last.weights[head] + last.biases[head]
                assert abs(logits).max() < 5e-3 * np.linalg.norm(last.weights[head])


def test_one_unit_is_a_strip(opened):
    run = numeric.train("x1 & x2", hidden=1, epochs=3000)
    page = opened(run)
    space, X = Space(page), corners(page)
    is_one = (X > 0).all(axis=1)
    wanted = np.column_stack([run.final.hidden(X), is_one])
    assert space.values(space.places) == pytest.approx(wanted, abs=2e-3)
    space.assert_line_parts(is_one)


def test_three_units_are_a_box_that_turns(opened, p123_run):
    page = opened(p123_run)
    first, X, cube = Space(page), corners(page), page.pose
    first.map_from(p123_run.final.hidden(X))
    first.assert_line_parts(X.prod(axis=1) > 0)
    page.drag(page.point_in(first.svg), right=70)
    page.press(Keys.UP, on=first.svg)
    turned = Space(page)
    assert abs(turned.places - first.places).max() > 30 and page.pose == cube
    to_screen = turned.map_from(p123_run.final.hidden(X))

    page.go_to(8997)
    network, earlier = p123_run.network_at(8997), Space(page)
    assert earlier.map_from(network.hidden(X)) == pytest.approx(to_screen, abs=1)
    plane = np.append(network.w2, network.b2)
    for corner in earlier.outline():  # the point of the plane behind it lies on an edge of the box
        rows = np.vstack([to_screen.T, plane])
        h = np.linalg.solve(rows[:, :3], np.append(corner, 0) - rows[:, 3])
        assert np.sum(np.minimum(abs(h), abs(h - 1)) < 0.02) >= 2
    assert earlier.rows("named in the caption") and page.epoch == 8997
    page.tap("#reset")
    page.go_to(20000)
    assert Space(page).places == pytest.approx(first.places)


@pytest.mark.parametrize(("hidden", "activation"), [(4, "sigmoid"), (8, "relu")])
def test_a_projection_is_fixed_and_test_points_are_marked(opened, hidden, activation):
    run = numeric.train("circle:120", hidden=hidden, activation=activation, holdout=0.3, epochs=400)
    page = opened(run)
    X, wanted = map(np.vstack, zip(run.data.arrays(), run.test.arrays(), strict=True))
    test_rows = list(range(run.data.row_count, len(X)))
    last = Space(page)
    distances = run.final(X)[:, 0] / np.linalg.norm(run.final.w2)
    assert last.values(last.places)[:, 0] == pytest.approx(distances, abs=5e-3)
    assert last.values(last.outline())[:, 0] == pytest.approx([0, 0], abs=5e-3)
    assert "the first principal component along" in page.text(".space figcaption")
    assert last.rows("held out") == test_rows
    assert len(page.each("#view [data-layer^='held out'] rect")) == len(test_rows)
    values = [run.final.hidden(X)]

    network = run.network_at(early_epoch(page))
    early, wrong = Space(page), missed(network, X, wanted)
    assert LAST_BOUNDARY in early.layers and BOUNDARY not in early.layers
    assert early.rows("is wrong") == wrong
    unseen = len(set(wrong) & set(test_rows))
    assert unseen and page.text("#missed").endswith(f"and {unseen} of 36 held out.")
    assert abs(early.places - last.places).max() > 10
    early.places = np.vstack([last.places, early.places])
    early.map_from(np.vstack([*values, network.hidden(X)]))


def random_network(*widths, activation="relu"):
    random = np.random.default_rng(1)
    sizes = zip(widths[1:], widths, strict=False)
    arrays = [(random.normal(size=size), random.normal(size=size[0]) / 3) for size in sizes]
    return Network.chain(arrays, activation, "pm1")


def test_an_inspection_shows_each_layer_of_its_one_network(opened):
    network = random_network(5, 7, 2, 1, activation="tanh")
    network = replace(
        network, layers=(replace(network.layers[0], activation="relu"), *network.layers[1:])
    )
    page = opened(network, "majority:5")
    X, wanted = numeric.dataset("majority:5").arrays()
    assert not page.each("#player")
    wide, narrow = (values for _, values in list(network.sums(X))[:2])
    assert (
        page.text(".space h3") == "Hidden layer 1 7 units, projected Hidden layer 2 2 units, exact"
    )
    first, second = Space(page, 1), Space(page, 2)
    left, spreads, _ = np.linalg.svd(wide - wide.mean(axis=0))
    components = left[:, :2] * spreads[:2]
    assert abs(first.values(first.places)) == pytest.approx(abs(components), abs=0.01)
    assert not {BOUNDARY, LAST_BOUNDARY} & set(first.layers)
    assert second.values(second.places) == pytest.approx(narrow, abs=5e-3)
    assert first.rows("is wrong") == second.rows("is wrong") == missed(network, X, wanted)
    assert not page.each(".space .slider")
    page.assert_quiet()


def test_a_deep_run_has_a_moving_view_for_each_layer(opened):
    run = numeric.train("P123", hidden=(6, 2), activation="tanh", epochs=2000)
    page = opened(run, screen=PHONE)
    X, at_the_end = corners(page), Space(page, 2)
    network = run.network_at(early_epoch(page))
    first, second = Space(page, 1), Space(page, 2)
    first.map_from(next(network.sums(X))[1])
    assert second.axes == ["unit 2.1", "unit 2.2"]
    assert second.values(second.places) == pytest.approx(network.hidden(X), abs=8e-3)
    outputs = list(map(float, page.each("#corners td:nth-child(4)")))
    assert outputs == pytest.approx(network.probabilities(X)[:, 0], abs=6e-4)
    assert abs(second.places - at_the_end.places).max() > 10
    assert page.js("document.documentElement.scrollWidth") <= PHONE[0]
    page.assert_quiet()


def test_no_line_is_drawn_where_none_is_the_boundary(opened):
    page = opened(numeric.train("P12", hidden=2, shortcuts=True, epochs=50))
    assert BOUNDARY not in Space(page).layers + page.each(".legend button")
    assert "no line here" in page.text(".space figcaption")

    tokens = {"0.weight": np.eye(3)[:, [0, 1, 2, 0, 1, 2]], "2.weight": np.diag([1, 3, 9])}
    page = opened(tokens, "min(a, b)", domain="a:3, b:3", activation="relu", inputs="01")
    assert BOUNDARY not in Space(page).layers and "largest output wins" in page.text(".space")
    assert len(Space(page).rows("is wrong")) == 4  # class 0 is wanted at 5 inputs, and wins at 1
    page.assert_quiet()


def test_many_points_are_sampled_with_their_rare_misses(opened, tmp_path):
    page = opened(numeric.train("circle:10000", hidden=8, holdout=0.2, epochs=300))
    space = Space(page)
    assert 100 < len(space.places) <= 600 and space.rows("held out") and space.rows("is wrong")
    assert f"These {len(space.places)} are a seeded sample" in page.text("#spaces")
    assert (tmp_path / "report.html").stat().st_size < 1.6e6


def test_a_counterexample_is_among_the_rows_of_a_large_cube(opened):
    never = Network.of_weights([[1] * 16 + [0] * 14], [-15], [1], -2, "pm1", "relu")
    page = opened(never, " & ".join(f"x{j}" for j in range(1, 17)), n=30)
    space = Space(page)
    (row,) = space.rows("is wrong")
    assert space.values(space.places)[row] == pytest.approx([1, 1], abs=5e-3)
