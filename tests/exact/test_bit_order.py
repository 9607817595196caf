"""Numbers in a domain have their lowest or their highest bit first."""

import numpy as np
import pytest

from cubecut.exact.notation.domains import arithmetic_target, domain_of
from cubecut.runtime.errors import BadInput


def number(bits, order):
    digits = "".join("1" if bit > 0 else "0" for bit in bits)
    return int(digits if order == "high" else digits[::-1], 2)


@pytest.mark.parametrize("order", ["low", "high"])
@pytest.mark.parametrize("size", [3, 16])
def test_a_sum_has_its_digits_in_the_order_of_the_variables(order, size):
    domain = domain_of(f"a:{size}bits:{order}, b:{size}bits:{order}", 2 * size)
    target = arithmetic_target("a + 2 * b", domain, size + 2)
    corners = domain.sample(50, np.random.default_rng(0))
    for corner, digits in zip(corners, target.at(corners), strict=True):
        a, b = number(corner[:size], order), number(corner[size:], order)
        assert target.by_variable(corner) == {"a": a, "b": b}
        assert number(digits, order) == a + 2 * b
    assert target.names[0] == f"bit {size + 1 if order == 'high' else 0} of a + 2 * b"


def test_a_condition_follows_the_order():
    domain = domain_of("n:3bits:high, n == 6", 3)
    assert domain.corners(domain.whole).tolist() == [[1, 1, -1]]
    assert domain.input_names == ("n_2", "n_1", "n_0")


def test_mixed_orders_leave_the_digits_of_a_number_open():
    domain = domain_of("a:2bits:high, b:2bits", 4)
    assert arithmetic_target("a > b", domain, 1).at(np.array([[1, -1, 1, -1]])) == [[1]]
    with pytest.raises(BadInput, match="differ in their order of bits"):
        arithmetic_target("a + b", domain, 3)
    with pytest.raises(BadInput, match="low or high"):
        domain_of("a:2bits:big", 2)


def test_under_the_class_readout_a_number_is_a_class():
    domain = domain_of("n:4bits:high", 4)
    target = arithmetic_target("n % 3", domain, 3, "class")
    corners = domain.corners(domain.whole)
    assert target.has_classes
    assert target.at(corners).argmax(axis=1).tolist() == [number(x, "high") % 3 for x in corners]
