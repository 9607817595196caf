"""An inspection's errors, against a plain listing."""

import itertools
import pickle
import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest

from cubecut import numeric, plot, proofs
from cubecut.exact.network_proofs.errors import Count
from cubecut.numeric.answers.errors import how_many
from cubecut.numeric.answers.tables import outputs_table
from cubecut.numeric.describing import where as placing
from cubecut.numeric.describing.wrong_inputs import Estimate
from cubecut.numeric.inspection import errors as counting
from cubecut.runtime.deadline import NEVER
from cubecut.runtime.errors import BadInput

STATED = {"activation": "relu", "inputs": "pm1", "readout": "logit"}


def weights(W, b, V, c):
    parts = {"0.weight": W, "0.bias": b, "2.weight": V, "2.bias": c}
    return {name: np.array(part, float) for name, part in parts.items()}


def random_network(seed, n, outputs=1):
    random = np.random.default_rng(seed)
    return weights(*(random.normal(size=s) for s in [(6, n), 6, (outputs, 6), outputs]))


def values(model, X, kept=slice(None)):
    hidden = np.maximum(X @ model["0.weight"].T + model["0.bias"], 0)
    return hidden[:, kept] @ model["2.weight"][:, kept].T + model["2.bias"]


def corners(n):
    return np.array(list(itertools.product([-1.0, 1.0], repeat=n)))


def x1_unless(n, *conditions):
    """It answers x1, but 0 where all literals of a condition hold. They count from 1."""
    W, b = np.zeros((1 + len(conditions), n)), [0.0]
    W[0, 0] = 1
    for row, literals in zip(W[1:], conditions, strict=True):
        row[np.abs(literals) - 1] = np.sign(literals)
        b.append(1 - len(literals))
    return weights(W, b, [[2] + [-4] * len(conditions)], [-1])


def meets(clause, X, names):
    """Reads a clause as a user would."""
    python = re.sub(r"(?<![<>])=", "==", clause.replace("the number of true inputs", "true"))
    rows = (dict(zip(names, row, strict=True), true=sum(row > 0)) for row in X)
    return np.array([eval(python, row) for row in rows])


def check_counts(where, wrong, every, names):
    def all_of(clauses, X):
        return np.all([meets(each, X, names) for each in clauses], axis=0)

    shared = where.shared.clauses if where.shared else ()
    assert (where.basis, where.seen) == ("all", len(wrong))
    for each in filter(None, (where.shared, *where.conditions)):
        assert each.count == all_of(each.clauses, wrong).sum()
        assert each.inputs in (None, all_of(shared + each.clauses, every).sum())
    held = [all_of(each.clauses, wrong) for each in where.conditions]
    assert where.covered == np.any(held, axis=0).sum()


@pytest.mark.parametrize("seed", range(6))
def test_the_errors_and_the_circuit_are_those_of_a_listing(seed):
    model, X = random_network(seed, 7, 2), corners(7)
    found = numeric.inspect(model, ["x1 & x2", "x3"], n=7, **STATED)
    wanted = np.column_stack([(X[:, 0] > 0) & (X[:, 1] > 0), X[:, 2] > 0])
    is_wrong = (values(model, X) > 0) != wanted
    wrong, fields = X[is_wrong.any(axis=1)], found.to_json()
    assert fields["errors"] == {"lower": len(wrong), "upper": len(wrong), "of": 128}
    assert [each["upper"] for each in fields["errors_by_output"]] == is_wrong.sum(0).tolist()
    assert sorted(found.errors.array().tolist()) == wrong.tolist()
    assert np.array_equal(list(pickle.loads(pickle.dumps(found.errors))), found.errors.array())
    assert str(len(wrong)) in str(proofs.check(found.certificate))
    check_counts(found.where, wrong, X, found.target.input_names)
    alone = values(model, X, [unit.unit - 1 for unit in found.circuit.units]) > 0
    assert (alone != wanted).any(axis=1).sum() <= found.circuit.errors <= len(wrong)
    if found.circuit.keeps == "answers":
        assert (alone == (values(model, X) > 0)).all()


def test_rare_errors_on_a_large_cube_are_counted_and_placed():
    found = numeric.inspect(x1_unless(40, [1, *range(-30, -1)]), "x1", n=40, **STATED)
    assert "wrong at exactly 1,024 of the 2^40 inputs" in " ".join(found.finding)
    assert "sampled" not in " ".join(found.finding)
    assert (found.scores.basis, found.outputs[0].correct) == ("proved", 2**40 - 1024)
    assert (len(found.where.shared.clauses), found.where.shared.inputs) == (30, 1024)
    assert (found.circuit.keeps, len(found.circuit), found.circuit.errors) == ("count", 1, 0)
    assert proofs.check(found.circuit.proof.certificate)
    assert found.right_circuit is None


def test_errors_that_are_too_many_to_list_are_counted_by_faces():
    found = numeric.inspect(x1_unless(60, [1, 2, 3, 4], [1, -5, 6, 7]), "x1", n=60, **STATED)
    where = found.where
    assert (found.errors.lower, where.basis) == (2**56 + 2**56 - 2**53, "all")
    assert where.shared.clauses == ("x1 = +1",)
    assert [each.count for each in where.conditions] == [2**56, 2**56]
    assert where.covered == where.seen == where.ones[0]
    with pytest.raises(BadInput, match="too many for one array"):
        found.errors.array()
    some = found.errors.array(first=5)
    assert len(np.unique(some, axis=0)) == 5 and (found.network(some) < 0).all()
    assert next(iter(found.errors))[0] == 1


def test_errors_that_are_not_kept_are_listed_twice(monkeypatch):
    model, X = x1_unless(10, [1, 2, 3], [1, -4, 5, 6]), corners(10)
    found = numeric.inspect(model, "x1", n=10, **STATED)
    monkeypatch.setattr(placing, "_ENTRIES_KEPT", 500)
    no_faces = replace(found.errors, faces=found.errors.faces[:0], sizes=())
    wrong = X[(values(model, X)[:, 0] > 0) != (X[:, 0] > 0)]
    for errors in (no_faces, found.errors):
        where = placing.where_of(errors, found.target, errors.coding, NEVER)
        check_counts(where, wrong, X, found.target.input_names)
        assert where.ones == tuple((wrong > 0).sum(axis=0))
    unfinished = replace(found.errors, upper=found.errors.upper + 1)
    where = placing.where_of(unfinished, found.target, unfinished.coding, NEVER)
    assert (where.basis, where.shared) == ("some", None) and "found first" in str(where)


def test_errors_on_tokens_are_told_by_their_relation():
    """One unit is max(a - b, 0), so it answers a > b where a >= b is wanted."""
    model = weights([[*range(9), *range(0, -9, -1)]], [0], [[2]], [-1])
    options = STATED | {"inputs": "01", "domain": "a:9, b:9"}
    found = numeric.inspect(model, "a >= b", **options)
    assert found.where.shared.clauses == ("a = b",)
    assert "All 9 errors have a = b, and no other input has." in found.finding
    assert np.array_equal(found.where.grid, np.eye(9))
    tokens = found.errors.by_variable()
    assert sorted(tokens["a"]) == sorted(tokens["b"]) == list(range(9))
    assert np.array_equal(plot.errors(found).images[0].get_array(), np.eye(9))


@pytest.mark.parametrize("seed", range(4))
def test_conditions_on_tokens_have_their_counts(seed):
    model, options = random_network(seed, 15), STATED | {"inputs": "01"}
    found = numeric.inspect(model, "a + b > c + 2", domain="a:5, b:5, c:5", **options)
    every = np.array(list(itertools.product(range(5), repeat=3)))
    answers = values(model, np.eye(5)[every].reshape(-1, 15))[:, 0] > 0
    check_counts(found.where, every[answers != (every @ [1, 1, -1] > 2)], every, "abc")
    assert plot.errors(found).images


def test_a_hopeless_count_has_bounds_and_an_estimate():
    found = numeric.inspect(random_network(0, 64), "P123", n=64, **STATED)
    errors, text = found.errors, " ".join(found.finding)
    low, high = errors.estimate.interval
    assert "out of reach" in text and len(found.certificate.document["claims"]) == 1
    assert 1 <= errors.lower <= low < errors.estimate.count < high <= errors.upper
    assert "exactly" not in text and "Clopper-Pearson" in text
    assert (found.scores.basis, found.where.basis, found.circuit) == ("sampled", "sampled", None)


def test_a_right_network_has_no_errors():
    found = numeric.inspect(x1_unless(30), "x1", n=30, **STATED)
    assert found.to_json()["errors"] == {"lower": 0, "upper": 0, "of": 2**30}
    assert found.errors.array().shape == (0, 30) and found.circuit.keeps == "target"
    with pytest.raises(BadInput, match="no errors to draw"):
        plot.errors(found)


@pytest.mark.parametrize("wrong", [0, 1, 40, 500])
def test_the_interval_is_clopper_and_pearsons(wrong):
    ends = binomtest(wrong, 500).proportion_ci(method="exact")
    assert np.allclose(np.array(Estimate(wrong, 500, 2**40).interval) / 2**40, ends)


def test_long_bounds_are_rounded_outwards():
    text = how_many(Count(1239 * 10**20, 4561 * 10**20, 2**100))
    assert text == "no fewer than 1.23e+23 and no more than 4.57e+23 of the 2^100 inputs"
    assert how_many(Count(3 << 200, 3 << 200, 2**300)) == "exactly 3 * 2^200 of the 2^300 inputs"


def test_checkpoints_have_their_counts():
    models = {10 * k: x1_unless(30, list(range(1, k + 1))) for k in (2, 10, 30)}
    models[400] = models[300] | {"2.weight": np.array([[2.0, 0]])}
    series = numeric.inspect_checkpoints(models, "x1", n=30, **STATED)
    counts = [2**28, 2**20, 1, 0]
    assert [each["errors"]["upper"] for each in series.to_json()["checkpoints"]] == counts
    assert [row[1] for row in series.table().rows] == counts
    assert "from 268,435,456 at epoch 20 to 1 at epoch 300" in " ".join(series.summary)
    panel = plot.checkpoints(series).child_axes[1]
    *heights, last = panel.lines[0].get_ydata()
    assert np.allclose(heights, np.log10(counts[:3])) and last == panel.get_yticks()[0]


def test_a_sample_that_misses_the_errors_is_not_given_as_a_score(monkeypatch):
    monkeypatch.setattr(counting, "_work_for", lambda *_: 0)
    found = numeric.inspect(x1_unless(40, [1, *range(-30, -1)]), "x1", n=40, **STATED)
    text = " ".join(found.finding)
    assert "is right at" not in text and "From none in a random sample" in text


def test_errors_at_random_places_get_no_condition():
    X, random = corners(9), np.random.default_rng(0)
    y = (X[:, 0] > 0) ^ (random.random(len(X)) < 0.04)
    where = numeric.inspect(x1_unless(9), (X, y.astype(int)), **STATED).where
    assert where.seen > 10 and not where.is_telling
    assert sorted(where.examples.tolist()) == X[y != (X[:, 0] > 0)].tolist()


def test_errors_under_a_condition_are_counted_for_each_output():
    model, X = random_network(1, 12, 2), corners(12)
    X = X[(X > 0).sum(axis=1) <= 3]
    found = numeric.inspect(model, ["x1", "x2"], n=12, domain="sum <= 3", **STATED)
    is_wrong = (values(model, X) > 0) != (X[:, :2] > 0)
    assert [row[-1] for row in outputs_table(found).rows] == is_wrong.sum(axis=0).tolist()
    assert sorted(found.errors.array().tolist()) == X[is_wrong.any(axis=1)].tolist()


def test_no_work_goes_into_frequent_errors_that_depend_on_many_inputs(monkeypatch):
    monkeypatch.setattr(counting, "count_errors", None)
    assert numeric.inspect(random_network(0, 64), "P123", n=64, **STATED).errors.lower == 1
