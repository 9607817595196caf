"""The side of a plane on which a row lies is exact, and a plain tie costs no fractions."""

from fractions import Fraction

import numpy as np
import pytest
from support import corners

from cubecut.exact.networks import signs as module

X = np.array(corners(4), float)
THIRD = Fraction(1, 3)


@pytest.mark.parametrize("seed", range(30))
def test_signs_are_those_of_fractions(seed):
    random = np.random.default_rng(seed)
    sizes = [1.0, 0.1, 0.3, float(np.float32(0.3)), 2.0**53, 2.0**-60, 2.0**-1074, 1e100, THIRD]
    chosen = np.array(sizes, object)[random.integers(0, len(sizes), (40, 2))]
    planes = chosen[:, [0, 0, 1, 1, seed % 2]] * random.integers(-2, 3, (40, 5)).astype(object)
    planes = planes if seed % 3 else planes.astype(float)
    rows = X if seed % 5 else X / 10
    sums = [
        [sum(Fraction(w) * Fraction(x) for w, x in zip(p, [*row, 1], strict=True)) for p in planes]
        for row in rows
    ]
    assert (module.exact_signs(rows, planes[:, :4], planes[:, 4]) == np.sign(sums)).all()


def test_ties_of_some_units_take_no_fractions_for_the_sake_of_others(monkeypatch):
    W = np.array([[1, 1, 0, 0], np.float32([0.3, 0.3, 0, 0]), [0.1, 0.7, 1 / 3, 1e-9]])
    monkeypatch.setattr(module, "Fraction", None)
    signs = module.exact_signs(X, W, np.zeros(3))
    assert (signs == 0).sum(axis=0).tolist() == [8, 8, 0]
