"""A local search for k rows of a list that meet the needs. If there are none, it never ends."""

from collections.abc import Generator, Sequence

import numpy as np

from cubecut.proofs.checker.conditions.listing import Flags


def by_swaps(passes: Flags, needs: Sequence[int], k: int) -> Generator[None, None, list[int]]:
    """Each step makes the best swap of one row. A demand that stays unmet grows more urgent."""
    rng = np.random.default_rng(0)
    rows = passes.astype(np.float32)  # the sums are whole numbers, and so the same on any machine
    urgency = np.ones(len(needs), np.float32)
    chosen = rng.integers(len(rows), size=k)
    newest = 0
    while True:
        lacking = np.array(needs) - rows[chosen].sum(axis=0)
        if (lacking <= 0).all():
            return [int(row) for row in chosen]
        urgency[lacking > 0] += 1
        if urgency.max() > 1000:
            urgency = np.ceil(urgency / 2)
        wanted = (lacking + rows[chosen] > 0) * urgency  # a row for each one that might leave
        gains = wanted @ rows.T - (wanted * rows[chosen]).sum(axis=1, keepdims=True)
        gains[np.arange(k), chosen] = -np.inf
        if k > 1:
            gains[newest] = -np.inf
        newest, row = divmod(rng.choice(np.flatnonzero(gains == gains.max())), len(rows))
        chosen[newest] = row
        yield
