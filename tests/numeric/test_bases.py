"""Every figure has a basis, which is true, and which every form of the answer shows."""

import html
import json
import tracemalloc
from itertools import count

import numpy as np
import pytest
from layered_support import random_network
from support import FAULTS, TOYS, corners

from cubecut import exact, numeric, plot, report
from cubecut.exact.domains import Cube
from cubecut.exact.networks.network import Network
from cubecut.numeric.answers.counterexample import Counterexample
from cubecut.numeric.answers.presentation import Presentation
from cubecut.numeric.answers.sizes import integer_circuit
from cubecut.numeric.answers.tables import Heading
from cubecut.numeric.api import inspection
from cubecut.numeric.describing.activity import activities, activities_on_rows
from cubecut.numeric.inspection import circuits
from cubecut.numeric.inspection.minima import exact_answer
from cubecut.report.frames import view_data
from cubecut.runtime.deadline import NEVER, Deadline
from cubecut.study import study

OF_WEIGHTS_ALONE = {
    *("layer", "unit", "number", "reads", "exact_plane", "main_plane", "least", "angle_degrees"),
    *("offset", "turned_degrees", "rounded_plane", "scale", "error"),
}


def toy(name):
    return dict(np.load(TOYS / f"{name}.npz"))


def relus(W1, b1, W2, b2):
    return {"0.weight": W1, "0.bias": b1, "2.weight": W2, "2.bias": b2}


def with_holdout(target, **options):
    parts = numeric.hold_out(target, 0.25)
    return study(parts.train, test=parts.test, **options).run


def said(found):
    return " ".join(found.finding)


@pytest.fixture(scope="module")
def deep():
    return numeric.inspect(toy("parity30-deep"), "P123", n=30, activation="relu")


@pytest.fixture(scope="module")
def held_out():
    return numeric.inspect(with_holdout("xor:3", hidden=2, epochs=3000))


@pytest.fixture(scope="module")
def small():
    return numeric.inspect(random_network(3, 4, ("relu",)))


@pytest.fixture(scope="module")
def guessed():
    weights = relus([np.eye(60)[0], np.ones(60)], [0, -59], [[2, -3]], [-1])
    return numeric.inspect(weights, activation="relu", inputs="pm1")


@pytest.mark.parametrize("case", ["deep", "held_out", "small", "guessed"])
def test_all_forms_show_the_same_bases(case, request, tmp_path):
    found = request.getfixturevalue(case)
    document = json.loads(json.dumps(found.to_json(), default=str))
    assert document["bases"] == {key: vars(basis) for key, basis in found.bases.items()}
    filled = {
        k for unit in document["units"] for k, value in unit.items() if value not in (None, [])
    }
    assert {f"units.{key}" for key in filled - OF_WEIGHTS_ALONE} <= found.bases.keys()

    table, presentation = found.table(), Presentation(found)
    page = html.unescape(report.write_report(found, tmp_path / "report.html").read_text())
    headings = [each for each in table.columns if isinstance(each, Heading) and each.basis]
    assert headings
    for heading in headings:
        assert heading.basis in found.bases.values()
        assert all(mark in heading for mark in heading.basis.marks)
        assert heading in table.to_csv()
        if heading in presentation.units.columns:
            assert heading in found.describe(full=True) and heading in found._repr_html_()
        assert (f"<th>{heading}</th>" in page) == (heading in presentation.units.columns)
    pytest.importorskip("pandas")
    assert list(found.to_pandas().columns) == list(table.columns)


def test_where_a_deep_unit_is_on_holds_of_the_network_that_its_basis_names(deep):
    X = np.random.default_rng(5).choice([-1.0, 1.0], (4000, 30))
    network, kept = deep.network, sorted(deep.circuit.places)
    in_circuit = [unit for unit in deep.circuit.units if unit.on_where_in_circuit]
    assert len(in_circuit) > 1 and deep.bases["units.on_where_in_circuit"].of == "circuit"
    assert deep.bases["units.on_where"].of == "network"

    def agreement(formula, sums):
        function = exact.boolean_function(formula, n=3)
        return np.mean([function(*x) for x in X[:, :3].astype(int).tolist()] == (sums > 0))

    whole, alone = (list(each.sums(X))[1][0] for each in (network, network.only(kept)))
    columns = [unit for layer, unit in kept if layer == 2]
    for unit in in_circuit:
        assert agreement(unit.on_where_in_circuit, alone[:, columns.index(unit.unit)]) > 0.93
    for unit in deep.units[64:]:
        assert abs(unit.share_on - (whole[:, unit.unit - 1] > 0).mean()) < 0.04
        assert unit.on_where is None or agreement(unit.on_where, whole[:, unit.unit - 1]) > 0.93


def test_a_weighted_game_is_found_with_its_own_influences(cubecut):
    identity = cubecut("inspect", FAULTS / "board.json", "--json").json["identity"]
    assert (identity["basis"]["how"], identity["basis"]["of"]) == ("proved", "network")
    assert identity["name"].startswith("[41x1 + 41x2 + 37x3")
    shares = [
        np.divide(*map(int, text.split("/"))) for text in identity["outputs"][0]["influences"]
    ]
    assert [round(shares[x - 1], 4) for x in (1, 3, 6, 7, 10)] == [
        *(0.1224, 0.1123, 0.0810, 0.0597, 0.0473)
    ]


def test_the_figures_of_a_guess_are_not_the_networks(guessed):
    identity = guessed.to_json()["identity"]
    assert identity["basis"]["of"] == "guess" and identity["nearest"]["differs_at"] == (1,) * 60
    assert "of the guess, and not of the network. Influences" in said(guessed)
    assert "the target is" not in said(guessed)


def test_a_search_that_the_clock_cuts_short_is_open(monkeypatch):
    expired = Deadline(10).within(0)
    search = inspection.identity_of
    monkeypatch.setattr(inspection, "identity_of", lambda net, on, _: search(net, on, expired))
    found = numeric.inspect(toy("majority31"), activation="relu", inputs="pm1")
    assert "what it computes" in found.undecided and "No simple function" not in said(found)


def test_checkpoints_without_a_target_are_not_said_to_learn(cubecut):
    for epoch, bias in enumerate((1, -1)):
        np.savez(f"epoch{epoch}.npz", **relus([[1, 1]], [bias], [[2]], [-1]))
    words = cubecut("inspect", "epoch0.npz", "epoch1.npz", "--activation", "relu").words
    assert "Did it learn? That takes a target" in words and "is right at all" not in words


def test_units_and_inputs_have_different_names(cubecut):
    words = cubecut("inspect", FAULTS / "h_names.json", FAULTS / "h_names.csv").words
    assert "h1' = relu(h2 - h1)" in words and "h1 =" not in words
    function = exact.BooleanFunction(2, 0b0110, input_names=("h1", "y"))
    latex = exact.solve(function).table().to_latex()
    assert "h_{1}' =" in latex and "y' =" in latex


def test_held_out_corners_are_no_dont_cares(held_out):
    view = view_data(held_out)
    (seen,), (unseen,) = view["targets"], view["heldOut"]
    assert np.count_nonzero(unseen) == 2 and not view["hasDontCares"]
    assert np.add(seen, unseen).tolist() == [np.prod(x) for x in corners(3)]
    assert "don't-care" not in " ".join(Presentation(held_out).introduction)
    legend = plot.strip(with_holdout("xor:3", epochs=5)).get_legend()
    labels = [text.get_text() for text in legend.texts]
    assert "held out, target 1" in labels and "don't-care" not in labels


def test_a_minimum_for_the_training_rows_says_so(held_out):
    assert held_out.bases["width"].training_rows_only
    assert not held_out.bases["minimum"].training_rows_only
    assert Presentation(held_out).headline[-1].short.endswith("on the training rows alone.")


def test_the_first_answer_for_points_has_the_test_score():
    found = numeric.inspect(with_holdout("circle", epochs=50))
    test = found.scores.on_test
    assert (
        f"Of {test.of} test points, it gets {test.correct}" in Presentation(found).headline[0].short
    )


@pytest.mark.parametrize("spare", [0, 1])
def test_a_proved_network_bounds_the_minimum_in_every_form(spare):
    w = np.array([1, 2, 3, 4, 5, 6, 7, 8])
    rows, votes = [w, -w] + [w] * spare, [0.5 if spare else 1, 1] + [0.5] * spare
    weights = relus(rows, [-2] * len(rows), [votes], [-9])
    found = numeric.inspect(weights, activation="relu", inputs="pm1")
    assert found.fewest == exact.Bounds(2, 2) and found.to_json()["minimum"]["upper"] == 2
    texts = [
        said(found),
        integer_circuit(found)[0],
        Presentation(found).headline[-1].short,
    ]
    assert not any("at least 2" in text for text in texts)


@pytest.mark.parametrize(("hidden", "kind"), [(1, "too_few_units"), (2, "too_few_steps")])
def test_too_few_units_is_said_by_the_networks_own_minimum(hidden, kind):
    kinds = {each.kind for each in numeric.diagnose(numeric.train("P123", hidden=hidden, epochs=9))}
    assert kinds & {"too_few_units", "too_few_steps"} == {kind}


def test_relus_get_no_minimum_for_steps():
    found = numeric.inspect(
        relus([[1, -1], [-1, 1]], [0, 0], [[1, 1]], [-1]), "P12", activation="relu"
    )
    assert exact_answer(found.request, NEVER) is None
    assert found.answer.architecture.activation == "relu"


def test_never_on_is_exact():
    W, b = np.array([[1, 2.0**-60, -1]]), np.zeros(1)
    network = Network.chain([(W, b), (np.ones((1, 1)), b)], "relu")
    assert activities_on_rows(network, np.array([[1.0, 1, 1], [2, 0.5, 2]])) == ["always"]
    # In doubles, the second layer's sum is 0 wherever x1 is true.
    first = np.array([[1.0], [0], [1]]), np.array([0, 2.0**-60, 0])
    layers = [first, (np.array([[1.0, 1, -1]]), b), (np.ones((1, 1)), b)]
    network = Network.chain(layers, "relu", "pm1")
    assert activities(network, np.array([[1.0], [-1]]), Cube(1), NEVER)[-1] == "always"


def test_the_activities_of_many_units_take_linear_memory():
    random, width = np.random.default_rng(0), 6000
    first = random.normal(size=(width, 40)), np.full(width, -12.0)
    network = Network.chain([first, (np.ones((1, width)), np.zeros(1))], "relu", "pm1")
    tracemalloc.start()
    words = activities(network, np.ones((1, 40)), Cube(40), NEVER)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert set(words) == {"switches"} and peak < 8 * width * width


def test_a_mean_is_said_to_be_rounded(cubecut):
    outcome = cubecut("inspect", FAULTS / "small_mean.json", "x1 ^ x2", "--ablation", "mean")
    assert "held at their rounded means" in outcome.words and "2 suffice" in outcome.words


@pytest.mark.parametrize("polls", [1, 8, 20, 50, 10**6])
def test_short_of_time_no_output_needs_more_than_all(polls, monkeypatch):
    search, calls = circuits.find_circuit, count()

    def hurried(*arguments, known=None, **options):
        with monkeypatch.context() as patch:
            if known is not None:
                patch.setattr(Deadline, "is_over", property(lambda _: next(calls) > polls))
            return search(*arguments, known=known, **options)

    monkeypatch.setattr(circuits, "find_circuit", hurried)
    weights = relus([[1, 0], [0, 1], [1, 1]], [0, 0, 0], [[2, 0, 0], [0, 2, 0]], [-1, -1])
    found = numeric.inspect(weights, ["x1", "x2"], activation="relu", inputs="pm1")
    heads = found.circuit.by_output
    assert all(len(own) == 1 for own in heads.values())
    assert (len(heads) < 2) == (circuits.CIRCUITS_OF_HEADS in found.undecided)
    title = plot.circuit(found, output=2).get_title()
    assert ("for x2" if 2 in heads else "of all outputs") in title


def test_a_counterexample_on_tokens_is_given_by_variable():
    found = numeric.inspect(toy("mod13"), "(a * b) % 13", domain="a:13, b:13", activation="relu")
    text, scope = Counterexample.of(found).as_python, {}
    exec(text, scope)
    assert text.startswith("# a = ") and "0, 0, 0" not in text + said(found)
    assert tuple(scope["x"]) == found.proof.input
