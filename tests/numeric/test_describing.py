"""What a network computes, and what its units do, against brute force."""

from fractions import Fraction
from math import prod

import numpy as np
import pytest
from hypothesis import given
from layered_support import own_answers, random_network
from support import DATA, TOYS, corners, functions, planes

from cubecut import exact, numeric
from cubecut.exact.targets.target import Target
from cubecut.numeric.describing.names import name_of
from cubecut.numeric.describing.spectra import spectrum_of_plane, spectrum_of_table


def toy(name):
    return dict(np.load(TOYS / f"{name}.npz"))


def relus(W1, b1, w2, b2):
    return {"0.weight": W1, "0.bias": b1, "2.weight": [w2], "2.bias": [b2]}


@given(functions(1, 4, partial=False))
def test_a_name_reads_back_as_its_function(function):
    name = name_of(Target.of(function).reduced.outputs[0])
    if name.kind == "threshold":
        plane = exact.parse_plane(name.text[1:-1].replace("> 0", "= 0"), n=function.n)
        assert plane.split == function.table
    elif not name.text.startswith("["):
        assert exact.boolean_function(name.text, n=function.n) == function


@given(functions(1, 4, partial=False))
def test_a_spectrum_is_as_its_definition_says(function):
    found, X = spectrum_of_table(function, range(function.n)), corners(function.n)

    def mean(inputs):
        total = sum((2 * function(*x) - 1) * prod(x[j - 1] for j in inputs) for x in X)
        return Fraction(total, len(X))

    assert found.mean == mean([]) and all(mean([j]) == chow for j, chow in found.chow.items())
    assert all(mean(inputs) == value for inputs, value in found.fourier.items())
    for j in range(function.n):
        flips = sum(function(*x) != function(*x[:j], -x[j], *x[j + 1 :]) for x in X)
        assert found.influences.get(j + 1, 0) == Fraction(flips, len(X))


@given(planes(5))
def test_counting_by_sums_gives_the_spectrum_of_the_table(plane):
    counted = spectrum_of_plane(plane)
    listed = spectrum_of_table(exact.BooleanFunction(5, plane.split), range(5))
    assert (counted.influences, counted.mean) == (listed.influences, listed.mean)
    assert counted.chow == listed.chow


@pytest.mark.parametrize("seed", range(20))
def test_the_function_and_the_activities_of_any_small_network(seed):
    network = random_network(seed, 4, ("relu", "step", "leaky_relu"))
    found = numeric.inspect(network, time_limit=3)
    X, answers = np.array(corners(4)), np.array(own_answers(network))
    wanted = found.target.at(X) > 0
    assert found.proof and (wanted == answers[:, -wanted.shape[1] :]).all()
    sums = [z for z, _ in network.sums(network.coding.rows(X))]
    for unit in found.units:
        is_on = set((sums[unit.layer - 1][:, unit.unit - 1] > 0).tolist())
        assert unit.activity == (
            "switches" if len(is_on) > 1 else "always" if True in is_on else "never"
        )


def test_grokked_40_computes_a_parity(cubecut):
    found = cubecut("inspect", DATA / "grokked-40.npz", "--activation", "relu", "--json").json
    assert (found["function"]["table"], found["function"]["positions"]) == ("0x69", [1, 2, 3])
    (output,) = found["identity"]["outputs"]
    assert (found["proof"]["verdict"], output["name"]) == ("proved", "P123")
    assert output["fourier"] == [{"inputs": [1, 2, 3], "coefficient": -1}]


@pytest.mark.parametrize(
    ("name", "domain", "function"),
    [("majority31", None, "majority:31"), ("max3", "a:8, b:8, c:8", "max(a, b, c)")],
)
def test_toys_are_named(name, domain, function):
    found = numeric.inspect(toy(name), activation="relu", domain=domain)
    assert found.proof and found.identity.target.name == function


@pytest.mark.parametrize("n", [12, 60])
def test_one_wrong_input_leaves_a_nearest_function(n):
    weights = relus([np.eye(n)[0], np.ones(n)], [0, 1 - n], [2, -3], -1)
    found = numeric.inspect(weights, activation="relu")
    said = " ".join(found.finding)
    if n == 12:
        assert found.proof and found.identity.names[0].kind == "threshold"
    else:
        assert found.proof.counterexample == (1,) * n and "The nearest is x1" in said
        assert "They differ at exactly 1 of the 2^60 inputs" in said


def test_a_relu_is_told_by_its_weights_and_its_activity():
    found = numeric.inspect(toy("parity30-deep"), "P123", n=30, activation="relu")
    unit = found.units[59]
    assert (unit.rounded_plane.expression(), round(unit.scale, 3)) == ("x1 - x2 + x3 + 1", 1.039)
    assert all(each.reads_units for each in found.circuit.units if each.layer == 2)
    weights = relus([[1, 1], [1, 0], [1, 0]], [-1, 5, -5], [2, 0.01, 1], -1)
    table = str(numeric.inspect(weights, "x1 & x2", activation="relu").table())
    assert "always: a linear term" in table and "never" in table


def test_a_relu_that_ends_always_on_is_not_dropped():
    start, end = (
        numeric.Network.of_weights([[1, 0]], [b], [1], -2, activation="relu") for b in (0, 2)
    )
    (unit,) = numeric.inspect(numeric.run_from_checkpoints([start, end], "x1 & (x2 | 1)")).units
    assert (unit.change, unit.activity) == ("kept", "always")


def test_most_units_of_modular_addition_have_one_frequency():
    options = {"domain": "a:13, b:13", "activation": "relu", "time_limit": 3}
    found = numeric.inspect(toy("mod13"), "(a + b) % 13", **options)
    assert sum(unit.frequency is not None for unit in found.units) == 93
