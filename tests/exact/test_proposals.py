import numpy as np
import pytest

from cubecut.exact import Plane
from cubecut.exact.geometry.hidden_layer import values_at
from cubecut.exact.linear.proposals import propose_output
from cubecut.exact.linear.separation import Separation
from cubecut.numeric.describing import needs
from cubecut.runtime.deadline import NEVER


@pytest.mark.parametrize("seed", range(24))
def test_proposals_hold_exactly_and_agree_with_exact_pivots(seed):
    rng = np.random.default_rng(seed)
    count, units = [(30, 14), (120, 16), (4, 20)][seed % 3]
    codes = np.unique(rng.random((count, units)) < 0.5, axis=0)
    scores = (codes - 0.5) @ rng.normal(size=units) + seed % 2 * 3 * rng.normal(size=len(codes))
    found = propose_output(codes, scores > 0, NEVER)
    plain = Separation(codes.astype(np.int8), scores > 0).least_real_plane()
    assert type(found) is type(plain)
    if isinstance(found, Plane):
        assert (np.sign(values_at(found, codes)) == np.sign(scores)).all()
    else:
        on, off = (
            sum(m * np.append(codes[row], 1).astype(object) for row, m in side)
            for side in (found.on, found.off)
        )
        assert (on == off).all() and on[-1] > 0
        assert all(scores[row] > 0 for row, _ in found.on)
        assert all(scores[row] < 0 for row, _ in found.off)


@pytest.mark.parametrize("seed", range(8))
def test_strides_spare_the_units_that_single_steps_spare(seed):
    rng = np.random.default_rng(seed)
    codes, votes = rng.random((18, 24)) < 0.5, rng.normal(size=18)
    *splits, ones = (int(row @ (1 << np.arange(24))) for row in (*codes, votes @ (codes - 0.5) > 0))
    kept = set(range(18))
    for h in np.argsort(abs(votes)):
        others = frozenset(splits[g] for g in kept - {h})
        kept -= {h} if needs._has_output_unit(others, ones, 24, NEVER) else set()
    assert needs.needed_units(splits, needs.Demand((ones,), (), 24), votes.tolist(), NEVER) == (
        tuple(sorted(kept)),
        (),
    )
