import itertools

import numpy as np
import pytest

from cubecut import exact
from cubecut.exact import Network
from cubecut.exact.geometry import cube
from cubecut.exact.geometry.symmetry import Symmetry, canonical_units, stabiliser
from cubecut.exact.network_proofs.circuits.classes import CircuitClasses, _plane_of, same_solution
from cubecut.exact.notation.samples import as_target

MIXED = "(x1 ^ x2) | (x3 & x4)"


def circuit(*layers, activation="relu"):
    """From rows of weights with their bias last. Outputs do not count."""
    rows = [np.array(each, float) for each in (*layers, [[1] * len(layers[-1]) + [0]])]
    return Network.chain([(each[:, :-1], each[:, -1]) for each in rows], activation, "pm1")


def symmetries_of(target):
    function = target.function
    for order in itertools.permutations(range(function.n)):
        for signs in itertools.product((1, -1), repeat=function.n):
            symmetry = Symmetry(order, signs)
            if symmetry.apply(function).table in (function.table, function.zeros):
                yield symmetry


def moved(rows, symmetry):
    return np.column_stack([rows[:, symmetry.order] * symmetry.signs, rows[:, -1]])


def unit_values(rows, activation):
    """Without scale or orientation, in plain Python."""
    found = []
    for *w, b in rows.tolist():
        sums = [np.dot(w, x) + b for x in cube.corners(len(w)).tolist()]
        if activation == "step":
            found.append([(z > 0) != (sums[0] > 0) for z in sums])
        else:
            found.append([max(z, 0) / max(*sums, 1) for z in sums])
    return found


@pytest.mark.parametrize("activation", ["relu", "step"])
@pytest.mark.parametrize("text", ["P12", "P123", "majority:3", "0b1-101001", MIXED])
def test_the_verdict_is_that_of_trying_every_symmetry_and_its_own_one_replays(text, activation):
    target, random, verdicts = as_target(text), np.random.default_rng(0), set()
    symmetries = list(symmetries_of(target))
    for _ in range(25):
        rows = random.integers(-2, 3, (3, target.n + 1))
        signs = tuple(random.choice([-1, 1], target.n).tolist())
        any_symmetry = Symmetry(tuple(random.permutation(target.n).tolist()), signs)
        symmetry = random.choice([any_symmetry, random.choice(symmetries)])
        other = random.permutation(moved(rows, symmetry)) * random.integers(1, 4, (3, 1))
        other[0] *= random.choice([1, 1, -1])
        wanted = unit_values(other, activation)
        images = (sorted(unit_values(moved(rows, each), activation)) for each in symmetries)
        a, b = (circuit(each, activation=activation) for each in (rows, other))
        found = same_solution(a, b, target)
        assert found.verdict == ("same" if sorted(wanted) in images else "different")
        verdicts.add(found.verdict)
        if found:
            assert found.symmetry in symmetries
            image = unit_values(moved(rows, found.symmetry), activation)
            assert [wanted[j - 1] for _, (_, j) in found.units] == image
    assert "same" in verdicts and ("different" in verdicts or activation == "step")


def test_the_canonical_form_returns_its_transformation():
    function, random = as_target(MIXED).function, np.random.default_rng(1)
    for _ in range(20):
        tables = random.integers(0, 2, (4, 16))
        form = canonical_units(tables, stabiliser(function), are_splits=False)
        for place, table in zip(form.order, form.tables, strict=True):
            unit = exact.BooleanFunction(4, cube.to_mask(tables[place] > 0))
            assert form.symmetry.apply(unit).table == cube.to_mask(np.array(table) > 0)


def test_a_name_states_units_of_its_class_and_ignores_weights_that_change_no_value():
    classes, random = CircuitClasses(as_target("P123")), np.random.default_rng(2)
    for _ in range(30):
        form = classes.form(circuit([[*random.integers(-300, 300, 3), 1]]))
        plane = _plane_of(form.tables[0])
        assert classes.form(circuit([[*plane.w, plane.b]])) == form
    names = {classes.name(classes.form(circuit([row]))) for row in ([1, 1, 1, -1], [5, 2, -1, -6])}
    assert names == {"{-x1 - x2 - x3 - 1}"}


def test_inputs_that_the_target_ignores_stay_in_place():
    a, b = circuit([[0, 1, 0, 2, 0]]), circuit([[0, 2, 0, 1, 0]])
    assert same_solution(a, b, as_target("x2 & x4")).to_json()["symmetry"] == [1, 4, 3, 2]


def test_later_layers_follow_the_order_and_scale_of_earlier_ones():
    target, first = as_target("P12"), [[1, 1, 0], [1, -1, 1]]
    a = circuit(first, [[2, -1, 1]])
    assert same_solution(a, circuit([[1, -1, 1], [2, 2, 0]], [[-1, 1, 1]]), target)
    assert same_solution(a, circuit(first, [[1, -1, 1]]), target).verdict == "different"


def test_a_symmetry_must_keep_every_output():
    a, b = circuit([[1, 2, 0]]), circuit([[2, 1, 0]])
    assert same_solution(a, b, as_target(["x1 & x2", "P12"]))
    assert same_solution(a, b, as_target(["x1 & x2", "x1"])).verdict == "different"


def test_where_symmetries_are_not_tried_a_moved_copy_is_not_called_different():
    target, row = as_target("majority:7"), [2, 1, 1, 1, 1, 1, 1, 0]
    others = [row, [1, 2, 1, 1, 1, 1, 1, 0], [1, 1, 1, 1, 1, 1, 1, 0]]
    verdicts = [same_solution(circuit([row]), circuit([each]), target).verdict for each in others]
    assert verdicts == ["same", "unknown", "different"]
