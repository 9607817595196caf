import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import PATERSON

from cubecut import exact, numeric
from cubecut.exact import Network, Plane
from cubecut.proofs import check


def test_p123(p123_run):
    found = numeric.inspect(p123_run)
    assert [unit.exact_plane for unit in found.units] == [
        Plane([1, 1, 1]),
        Plane([1, 1, -1]),
        Plane([0, 0, -1]),
    ]
    assert [round(unit.angle_degrees, 1) for unit in found.units] == [5.2, 4.8, 1.1]
    assert [unit.change for unit in found.units] == ["turned", "turned", "recruited"]
    assert round(found.units[2].offset, 2) == 0.13
    assert (found.minimal, bool(check(found.certificate)), numeric.diagnose(p123_run)) == (
        True,
        True,
        (),
    )
    assert np.array_equal(found.integer_network.codes(), p123_run.final.codes(p123_run.data.X))
    assert found.solution_class in [
        member.name for member in exact.all_solutions("P123").network.classes
    ]


def test_an_idle_unit_can_be_in_use(p123_run):
    found = numeric.inspect(p123_run.network_at(8500), "P123")
    unit = found.units[2]
    assert (unit.status, unit.exact_plane, unit.angle_degrees) == ("idle", None, None)
    assert (found.correct.sigmoid, unit.correct_without, found.correct.threshold) == (8, 5, 6)
    assert found.cuts.uncut == (((-1, -1, -1), (-1, -1, 1)), ((1, 1, -1), (1, 1, 1)))
    assert [collision.code for collision in found.collisions] == ["000", "110"]
    assert (found.integer_network, found.solution_class, found.nearest.crossings > 0) == (
        None,
        None,
        True,
    )


def test_twins_are_grouped_and_one_of_them_is_needed():
    network = Network.of_weights(
        [[4, 4], [4, 4], [-5, -4], [3, 0]], [4, -4, 4, 0], [6, -4, 3, 0.1], -5
    )
    found = numeric.inspect(network, "P12")
    assert [(unit.status, unit.twins) for unit in found.units] == [
        ("needed", ()),
        ("needed", (3,)),
        ("redundant", (2,)),
        ("redundant", ()),
    ]
    assert found.minimal


def test_a_network_can_be_right_without_being_minimal():
    found = numeric.inspect(Network.of_weights([[9, 0], [0, 9]], [0, 0], [9, 9], -14), "x1 & x2")
    assert (found.units_needed, found.minimal, found.solution_class) == (2, False, None)


def test_dropped_and_kept():
    start = Network.of_weights([[4, 0], [0, 4], [0, 0]], [0, 0, -4], [9, 0, 0], -4)
    end = Network.of_weights([[4, 1], [0, 1], [0, 1]], [0, 5, -4], [9, 0, 0], -4)
    units = numeric.inspect(numeric.run_from_checkpoints([start, end], "0xa")).units
    assert [unit.change for unit in units] == ["kept", "dropped", "kept"]
    assert round(units[0].turned_degrees) == 14


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.integers(1, 6))
def test_the_needed_units_suffice_and_none_can_go(seed, hidden):
    network = numeric.starting_network(n=3, hidden=hidden, start_scale=2, rng=seed)
    reading = network.threshold_reading()
    found = numeric.inspect(network, reading.function)
    needed = [
        plane
        for plane, unit in zip(reading.planes, found.units, strict=True)
        if unit.status == "needed"
    ]
    assert found.correct.threshold == 8
    assert exact.output_unit(needed, reading.function)
    assert not any(
        exact.output_unit(needed[:i] + needed[i + 1 :], reading.function)
        for i in range(len(needed))
    )


def test_many_units():
    run = numeric.train("parity:5", hidden=48, optimizer="adam", lr=0.03, epochs=500)
    reading = run.final.threshold_reading()
    found = numeric.inspect(run.final, reading.function)
    assert found.integer_network.computes(reading.function)
    assert found.units_needed == np.count_nonzero(found.integer_network.output.w) < 20


def test_the_exact_network_of_a_constant():
    assert numeric.inspect(exact.solve("0xf").network, "0xf").minimal


def test_signs_that_doubles_get_wrong_are_decided_exactly():
    network = Network.of_weights([[1e14, 1e-5, -1e14]], [0], [1], -0.5)
    assert network.codes([[1, 1, 1], [1, -1, 1]]).ravel().tolist() == [True, False]


@pytest.mark.parametrize(
    ("target", "options", "kind"),
    [
        ("P123", {"hidden": 2}, "too_few_steps"),
        (
            "P12",
            {"init": Network.of_weights([[4, 4], [4, 4]], [4, -4], [0.1, 0], -3), "epochs": 1},
            "output_unit",
        ),
        (
            "parity:6",
            {"init": Network.of_weights(PATERSON, [0] * 5, [1] * 5, 0), "epochs": 0},
            "no_output_unit",
        ),
        (([[30, 2e4], [50, 9e4], [40, 5e4]], [0, 1, 0]), {"epochs": 5}, "saturated"),
        ("circle", {"epochs": 5}, "unfinished"),
    ],
)
def test_failures_are_explained(target, options, kind):
    run = numeric.train(target, **options)
    assert kind in [
        obstacle.kind for obstacle in numeric.diagnose(run, numeric.inspect(run, time_limit=0.3))
    ]
