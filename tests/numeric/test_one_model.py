"""Every network gets the same kind of answer, whatever its size and its units."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cubecut import numeric
from cubecut.exact.domains import Cube, Rows
from cubecut.exact.geometry.coding import Coding
from cubecut.exact.networks.activations import ACTIVATIONS, Kinked


def xor_with_idle_units(width):
    W1 = [[8, 8], [8, 8], *[[0, 0]] * (width - 2)]
    b1, w2 = [8, -8, *[-9] * (width - 2)], [8, -8, *[0] * (width - 2)]
    return {"W1": W1, "b1": b1, "w2": w2, "b2": -4}


def test_one_more_idle_unit_changes_neither_the_type_nor_the_keys():
    narrow, wide = (numeric.inspect(xor_with_idle_units(h), "P12") for h in (512, 513))
    assert type(narrow) is type(wide)
    assert narrow.correct == wide.correct
    assert narrow.to_json().keys() == wide.to_json().keys()
    assert narrow.to_json()["units"][0] == wide.to_json()["units"][0]


def test_a_tanh_run_is_inspected_alike_with_and_without_its_target():
    run = numeric.train("P12", activation="tanh", hidden=3, epochs=1500)
    assert numeric.inspect(run).to_json() == numeric.inspect(run, "P12").to_json()


@pytest.mark.parametrize(
    ("target", "activation"), [("P123", "tanh"), ("P123", "relu"), (["P12", "P123"], "sigmoid")]
)
def test_every_run_can_be_diagnosed(target, activation):
    run = numeric.train(target, activation=activation, hidden=1, epochs=20)
    assert "too_few_units" in [obstacle.kind for obstacle in numeric.diagnose(run)]


def test_an_unused_input_changes_no_plane():
    random = np.random.default_rng(0)
    W1 = np.pad([[1.0, 1], [-1, -1]], ((0, 0), (0, 18))) + random.normal(0, 1e-3, (2, 20))

    def planes(n):
        weights = {"0.weight": np.pad(W1, ((0, 0), (0, n - 20))), "0.bias": [-1, -1]}
        weights |= {"2.weight": [[-4, -4]], "2.bias": [1]}
        found = numeric.inspect(weights, "P12", n=n, activation="relu")
        return [(unit.exact_plane.w[:20], unit.exact_plane.b) for unit in found.units]

    assert planes(20) == planes(21)


def test_one_entry_is_enough_to_read_and_train_a_new_activation(monkeypatch):
    monkeypatch.setitem(ACTIVATIONS, "bent", Kinked(name="bent", leak=0.25))
    run = numeric.train("P12", activation="bent", hidden=6, epochs=1500)
    assert numeric.inspect(run).correct.sigmoid == 4


@given(st.integers(0, 1 << 16), st.booleans())
def test_a_domain_lists_splits_samples_and_bounds_the_same_corners(seed, is_listed):
    random, domain = np.random.default_rng(seed), Cube(5)
    if is_listed:
        domain = Rows(random.choice([-1.0, 1], (12, 5)), Coding.SIGNS, tuple("abcde"))

    def inside(face):
        return set(map(tuple, domain.corners(face).tolist()))

    lower, upper = domain.split(domain.whole, int(random.integers(5)))
    assert inside(lower) | inside(upper) == inside(domain.whole)
    assert not inside(lower) & inside(upper)
    assert set(map(tuple, domain.sample(9, random).tolist())) <= inside(domain.whole)
    forms = random.normal(size=(3, 5))
    assert (
        domain.corners(lower) @ forms.T >= domain.extent(lower[None], forms[None])[0] - 1e-9
    ).all()
