"""A frequency is named only where the target goes round."""

import numpy as np
import pytest
from support import TOYS

from cubecut import numeric, plot
from cubecut.exact.notation.domains import arithmetic_target, domain_of
from cubecut.numeric.describing.tokens import cyclic_tokens


@pytest.mark.parametrize(
    ("text", "cyclic"),
    [
        ("(a + b) % 7", "ab"),
        ("(3 * a - b) % 7", "ab"),
        ("(a * a + b) % 7", "b"),
        ("a == b", "ab"),
        ("(a + b) % 7 == 2", "ab"),
        ("(a + b) % 5", ""),
        ("a * b % 7", ""),
        ("max(a, b)", ""),
        ("a > b", ""),
        ("a + b", ""),
        ("b * b % 7", ""),
    ],
)
def test_the_tokens_in_which_a_target_is_cyclic(text, cyclic):
    target = arithmetic_target(
        text, domain_of("a:7, b:7", 14), 1 if "=" in text or ">" in text else 13
    )
    assert "".join(token.name for token in cyclic_tokens(target, target.corners())) == cyclic


def inspected(name, text, domain):
    weights = dict(np.load(TOYS / f"{name}.npz"))
    return numeric.inspect(weights, text, domain=domain, activation="relu", time_limit=8)


def test_a_sentence_and_the_heat_map_name_them():
    found = inspected("mod13", "(a + b) % 13", "a:13, b:13")
    said = " ".join(found.finding)
    assert "The frequencies in use are 1, 2, 3, 4, 5 and 6" in said
    assert "93 of its 96 units" in said
    (side,) = plot.circuit(found).child_axes
    kept = sorted({unit.frequency for unit in found.circuit.units} - {None})
    assert [int(label.get_text()) for label in side.get_yticklabels()] == kept


def test_a_maximum_has_none():
    found = inspected("max3", "max(a, b, c)", "a:8, b:8, c:8")
    assert all(unit.responses and unit.frequency is None for unit in found.units)
    assert "frequenc" not in found.describe(full=True) and not plot.circuit(found).child_axes
